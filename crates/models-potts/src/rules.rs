//! The tuned updates for couplings of one size, on bit planes.

use mcmc_sites::{Chance, Coin, Lanes, Law, Rule};

use crate::{MAX_VALUES, Method, Potts};

const MAX_PLANES: usize = MAX_VALUES.ilog2() as usize;
/// Enough binary digits for twice any degree, and a sign.
const MAX_DIGITS: usize = 33;
/// Where a flip costs less than this, Metropolis would nearly always make it, and a sweep in fixed
/// order would cycle. The spin is drawn afresh there instead, which makes the chain ergodic.
const LEAST_COST: f64 = 0.1;

/// Adds one, at binary digit `digit`, in some lanes of a counter.
#[inline(always)]
fn add<L: Lanes>(counter: &mut [L::Bits], digit: usize, mut carry: L::Bits) {
    for bits in &mut counter[digit..] {
        (*bits, carry) = (*bits ^ carry, *bits & carry);
    }
}

/// The lanes of a counter that hold `number`.
#[inline(always)]
fn equal<L: Lanes>(lanes: &L, counter: &[L::Bits], number: usize) -> L::Bits {
    let mut equal = lanes.splat(true);
    for (digit, &bits) in counter.iter().enumerate() {
        equal = equal & if number >> digit & 1 == 1 { bits } else { !bits };
    }
    equal
}

/// The log weight that a content edge gains, and the edges that are content when their ends differ.
fn edges<N>(model: &Potts<N>) -> (f64, Option<Vec<bool>>) {
    let (gain, marks) =
        (model.beta * model.gap() * model.coupling(0), model.marks().map(Iterator::collect));
    (if marks.is_some() { gain.abs() } else { gain }, marks)
}

/// Gibbs or Metropolis for two values. Each spin has a side that its neighbours and field favour,
/// and a coin says when it goes against that.
pub(crate) struct TwoValues {
    /// By the neighbours for 1, less those for 0, plus the largest degree.
    cases: Vec<Case>,
    coins: Vec<Coin>,
    marks: Option<Vec<bool>>,
    /// Without a field, opposite cases share a coin.
    mirrored: bool,
}

#[derive(Clone, Copy)]
struct Case {
    favours_one: bool,
    /// Whether a spin on the other side needs the coin too, rather than crossing for sure.
    heat_bath: bool,
}

impl TwoValues {
    pub(crate) fn new<N>(model: &Potts<N>, method: Method) -> Self {
        let ((gain, marks), degree) = (edges(model), model.sites().max_degree() as i64);
        let bias = model.field(0).map_or(0.0, |field| model.beta * (field[1] - field[0]));
        let case = |lead: i64| {
            let log_odds = gain * lead as f64 + bias;
            let (heat_bath, odds) = (
                method == Method::Gibbs || log_odds.abs() < LEAST_COST,
                libm::exp(-log_odds.abs()),
            );
            (
                Case { favours_one: log_odds > 0.0, heat_bath },
                Coin::Same(if heat_bath { Chance::from_odds(odds) } else { Chance::new(odds) }),
            )
        };
        let (cases, coins) = (-degree..=degree).map(case).unzip();
        Self { cases, coins, marks, mirrored: bias == 0.0 }
    }
}

impl Rule for TwoValues {
    fn coins(&self) -> &[Coin] {
        &self.coins
    }

    fn marks(&self) -> Option<&[bool]> {
        self.marks.as_deref()
    }

    #[inline(always)]
    fn update<L: Lanes>(&self, lanes: &mut L) {
        let (degree, none, own) = (lanes.degree(), lanes.splat(false), lanes.own(0));
        let counter = &mut [none; MAX_DIGITS][..(usize::BITS - degree.leading_zeros()) as usize];
        for index in 0..degree {
            add::<L>(counter, 0, lanes.neighbor(index, 0) ^ lanes.marked(index));
        }
        let mut new = none;
        for ones in 0..=degree / 2 {
            let (mut waiting, mut number) = (none, 0);
            for side in 0..if 2 * ones == degree { 1 } else { 2 } {
                let ones = if side == 0 { ones } else { degree - ones };
                if side == 1 && !self.mirrored {
                    new = new ^ lanes.coin(number, std::mem::replace(&mut waiting, none));
                }
                number = self.cases.len() / 2 + 2 * ones - degree;
                let (Case { favours_one, heat_bath }, here) =
                    (self.cases[number], equal(lanes, counter, ones));
                new = new ^ (here & lanes.splat(favours_one));
                waiting =
                    waiting | (here & (lanes.splat(heat_bath) | !(own ^ lanes.splat(favours_one))));
            }
            new = new ^ lanes.coin(number, waiting);
        }
        lanes.set(0, new);
    }
}

/// Metropolis for more values, without fields. It proposes a uniform string of bits, and one that is
/// no other value changes nothing. A loss of k content edges passes a coin for each binary digit of k.
pub(crate) struct ManyValues {
    values: usize,
    planes: usize,
    /// A fair coin, and then one for each digit.
    coins: Vec<Coin>,
    marks: Option<Vec<bool>>,
    /// Whether unmarked edges prefer their ends to differ.
    repelling: bool,
}

impl ManyValues {
    pub(crate) fn new<N>(model: &Potts<N>) -> Self {
        let ((gain, marks), values) = (edges(model), model.values());
        let digits = 0..usize::BITS - model.sites().max_degree().leading_zeros();
        let chances = [0.5]
            .into_iter()
            .chain(digits.map(|digit| libm::exp(-libm::scalbn(gain.abs(), digit as i32))));
        let coins = chances.map(|p| Coin::Same(Chance::new(p))).collect();
        Self {
            values,
            planes: values.next_power_of_two().ilog2() as usize,
            coins,
            marks,
            repelling: gain < 0.0,
        }
    }

    #[inline(always)]
    fn update_with<L: Lanes>(&self, lanes: &mut L, proposed: &mut [L::Bits]) {
        let (degree, none) = (lanes.degree(), lanes.splat(false));
        let mut accepted = mcmc_sites::propose(lanes, 0, self.values, proposed);
        // The counter starts at minus the degree, and ends as the loss, with its sign in the last digit.
        let digits = (usize::BITS - degree.leading_zeros()) as usize;
        let counter = &mut [none; MAX_DIGITS][..=digits];
        counter
            .iter_mut()
            .enumerate()
            .for_each(|(digit, bits)| *bits = lanes.splat(degree.wrapping_neg() >> digit & 1 == 1));
        for index in 0..degree {
            let (mut differed, mut would_differ) = (none, none);
            for (plane, &bit) in proposed.iter().enumerate() {
                let other = lanes.neighbor(index, plane);
                (differed, would_differ) =
                    (differed | (lanes.own(plane) ^ other), would_differ | (bit ^ other));
            }
            let repels = lanes.marked(index) ^ lanes.splat(self.repelling);
            add::<L>(counter, 0, !(differed ^ repels));
            add::<L>(counter, 0, would_differ ^ repels);
        }
        for digit in 0..digits {
            let tested = accepted & counter[digit] & !counter[digits];
            accepted = accepted ^ tested ^ lanes.coin(1 + digit, tested);
        }
        mcmc_sites::take(lanes, proposed, accepted);
    }
}

impl Rule for ManyValues {
    #[inline(always)]
    fn planes(&self) -> usize {
        self.planes
    }

    fn coins(&self) -> &[Coin] {
        &self.coins
    }

    fn marks(&self) -> Option<&[bool]> {
        self.marks.as_deref()
    }

    #[inline(always)]
    fn update<L: Lanes>(&self, lanes: &mut L) {
        let blank = lanes.splat(false);
        self.update_with(lanes, &mut [blank; MAX_PLANES][..self.planes]);
    }
}
