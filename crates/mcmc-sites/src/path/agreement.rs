//! The rule for edges that ask only whether their ends agree.

use std::sync::Arc;

use crate::{Chance, Coin, Lanes, Law, Rule, add_one, planes_for, propose, take};

const MAX_PLANES: usize = 32;
/// Enough binary digits for twice any degree, and a sign.
const MAX_DIGITS: usize = 33;

/// Metropolis where every edge gains the same log weight when its ends agree: the Potts model, and
/// colourings whose constraint is soft.
///
/// It proposes a uniform string of bits, and one that is no other value changes nothing. A loss of
/// k content edges passes a coin for each binary digit of k.
#[derive(Clone, Debug)]
pub struct Agreement {
    values: usize,
    planes: usize,
    /// A fair coin, and then one for each digit.
    coins: Vec<Coin>,
    marks: Option<Arc<[bool]>>,
    /// Whether unmarked edges prefer their ends to differ.
    repelling: bool,
}

impl Agreement {
    /// The rule for a law's sites and values. A `gain` of -∞ forbids ends to agree. A
    /// [marked](Rule::marks) edge gains when its ends differ instead.
    #[must_use]
    pub fn new(law: &(impl Law + ?Sized), gain: f64, marks: Option<Arc<[bool]>>) -> Self {
        let values = law.values();
        let digits = 0..usize::BITS - law.sites().max_degree().leading_zeros();
        let chances = [0.5]
            .into_iter()
            .chain(digits.map(|digit| libm::exp(-libm::scalbn(gain.abs(), digit as i32))));
        let coins = chances.map(|p| Coin::Same(Chance::new(p))).collect();
        Self { values, planes: planes_for(values), coins, marks, repelling: gain < 0.0 }
    }

    #[inline(always)]
    fn update_with<L: Lanes>(&self, lanes: &mut L, proposed: &mut [L::Bits]) {
        let (degree, none) = (lanes.degree(), lanes.splat(false));
        let mut accepted = propose(lanes, 0, self.values, proposed);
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
            add_one::<L>(counter, !(differed ^ repels));
            add_one::<L>(counter, would_differ ^ repels);
        }
        for digit in 0..digits {
            let tested = accepted & counter[digit] & !counter[digits];
            accepted = accepted ^ tested ^ lanes.coin(1 + digit, tested);
        }
        take(lanes, proposed, accepted);
    }
}

impl Rule for Agreement {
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
