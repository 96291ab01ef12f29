//! Swendsen and Wang's update: bind content edges at random, and redraw each cluster as a whole.

use mcmc_kernels::{Choices, Fault, Kernel, SiteKernel, Value};
use mcmc_sites::Law;

use crate::kernels::{Local, pick_by_logs};
use crate::{Method, Potts, PottsError};

pub(crate) struct SwendsenWang<'a, N> {
    model: &'a Potts<N>,
    /// For each vertex in order, its edge to the nearest earlier neighbour, or to itself if it has none.
    /// Such an edge joins a vertex that is still alone, which takes no search.
    first: Bonds,
    others: Bonds,
    /// Single sites, to follow the clusters.
    then: Option<Local<'a, N>>,
}

/// Edges in blocks of 64, which share their tosses if they have the same chance.
#[derive(Default)]
struct Bonds {
    /// The later end, and the earlier.
    ends: Vec<[u32; 2]>,
    chances: Vec<f64>,
    /// For each block: the edges that bind ends which differ, those that can bind at all, and their common chance.
    blocks: Vec<(u64, u64, Option<f64>)>,
}

/// The values, with room for the clusters.
pub(crate) struct State {
    values: Vec<Value>,
    /// A vertex's parent is an earlier vertex of its cluster, or itself.
    parents: Vec<u32>,
    /// What is added to each vertex's value.
    turns: Vec<Value>,
}

impl From<Vec<Value>> for State {
    fn from(values: Vec<Value>) -> Self {
        Self { parents: vec![0; values.len()], turns: vec![0; values.len()], values }
    }
}

impl AsRef<[Value]> for State {
    fn as_ref(&self) -> &[Value] {
        &self.values
    }
}

impl Bonds {
    fn push(&mut self, later: usize, earlier: u32, gain: f64) {
        let (chance, bit) = (-libm::expm1(-gain.abs()), self.ends.len() % 64);
        if bit == 0 {
            self.blocks.push((0, 0, None));
        }
        let (repelling, possible, common) = self.blocks.last_mut().expect("a block was begun");
        if chance > 0.0 {
            *common = Some(chance).filter(|_| *possible == 0 || *common == Some(chance));
            (*repelling, *possible) =
                (*repelling | u64::from(gain < 0.0) << bit, *possible | 1 << bit);
        }
        self.ends.push([later as u32, earlier]);
        self.chances.push(chance);
    }

    /// Calls `each` with every block's edges, and those of them that are bound.
    #[inline(always)]
    fn bind<R: Choices + ?Sized>(
        &self,
        values: &[Value],
        rng: &mut R,
        mut each: impl FnMut(&[[u32; 2]], u64),
    ) {
        for ((ends, chances), &(repelling, possible, common)) in
            self.ends.chunks(64).zip(self.chances.chunks(64)).zip(&self.blocks)
        {
            let agree = bits(ends, |&[a, b]| values[a as usize] == values[b as usize]);
            let content = (agree ^ repelling) & possible;
            let one_by_one = |rng: &mut R| {
                ones(content).map(|bit| u64::from(rng.coin(chances[bit])) << bit).sum()
            };
            each(
                ends,
                match common {
                    Some(chance) => rng.coins(chance, content),
                    None => one_by_one(rng),
                },
            );
        }
    }
}

/// A bit for each of up to 64 items. Whole bytes unroll, and their bits do not wait for one another.
#[inline(always)]
fn bits<T>(items: &[T], holds: impl Fn(&T) -> bool) -> u64 {
    let byte = |items: &[T]| {
        items.iter().enumerate().fold(0, |bits, (bit, item)| bits | u64::from(holds(item)) << bit)
    };
    let (eights, rest) = items.as_chunks::<8>();
    eights
        .iter()
        .enumerate()
        .fold(byte(rest).unbounded_shl(8 * eights.len() as u32), |bits, (at, eight)| {
            bits | byte(eight) << (8 * at)
        })
}

#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}

/// Rem's union, which climbs from both ends and shortens the paths as it goes.
#[inline(always)]
fn unite(parents: &mut [u32], [mut a, mut b]: [u32; 2]) {
    loop {
        let (above_a, above_b) = (parents[a as usize], parents[b as usize]);
        if above_a == above_b {
            return;
        }
        let (high, low) = if above_a > above_b { (a, b) } else { (b, a) };
        parents[high as usize] = above_a.min(above_b);
        (a, b) = (above_a.max(above_b), low);
    }
}

impl<'a, N> SwendsenWang<'a, N> {
    pub(crate) fn new(model: &'a Potts<N>, method: Method) -> Result<Self, PottsError> {
        let (graph, mut first, mut others) =
            (model.sites().graph()?, Bonds::default(), Bonds::default());
        for site in 0..graph.vertices() {
            let edges = graph
                .neighbors(site)
                .iter()
                .zip(graph.positions(site))
                .filter(|&(&other, _)| (other as usize) < site);
            let mut earlier = edges.rev().map(|(&other, position)| {
                (other, model.beta * model.gap() * model.coupling(position))
            });
            if model.values() > 2 && earlier.clone().any(|(_, gain)| gain < 0.0) {
                return Err(PottsError::Unsuitable(
                    "with more than two colours, Swendsen-Wang needs βJ ≥ 0 on every edge",
                ));
            }
            let (nearest, gain) = earlier.next().unwrap_or((site as u32, 0.0));
            first.push(site, nearest, gain);
            earlier.for_each(|(other, gain)| others.push(site, other, gain));
        }
        let then = (method == Method::Hybrid).then(|| Local::new(model, Method::Gibbs, false));
        Ok(Self { model, first, others, then: then.transpose()? })
    }

    /// Draws each cluster's turn by its fields. One with a pinned vertex gets none.
    fn weigh<R: Choices + ?Sized>(
        &self,
        State { values, parents, turns }: &mut State,
        rng: &mut R,
    ) {
        let count = self.model.values();
        let mut logs = vec![0.0; values.len() * count];
        for site in (0..values.len()).rev() {
            // Every later vertex of the cluster has been added by now.
            let (parent, (earlier, own)) =
                (parents[site] as usize, logs.split_at_mut(site * count));
            let own = &mut own[..count];
            for (log, value) in
                own.iter_mut().zip((values[site]..count as Value).chain(0..values[site]))
            {
                *log += self.model.site_log_weight(site, value);
            }
            if parent == site {
                turns[site] = pick_by_logs(own, rng);
            } else {
                earlier[parent * count..].iter_mut().zip(own).for_each(|(sum, log)| *sum += *log);
            }
        }
    }

    /// Binds the edges, and gives each cluster a new value.
    fn redraw<R: Choices + ?Sized>(&self, state: &mut State, rng: &mut R) {
        let (count, parents) = (self.model.values() as Value, state.parents.as_mut_slice());
        self.first.bind(&state.values, rng, |ends, bound| {
            for (bit, &[site, other]) in ends.iter().enumerate() {
                parents[site as usize] = std::hint::select_unpredictable(
                    bound >> bit & 1 == 1,
                    parents[other as usize],
                    site,
                );
            }
        });
        self.others.bind(&state.values, rng, |ends, bound| {
            ones(bound).for_each(|bit| unite(parents, ends[bit]))
        });
        if self.model.is_symmetric() {
            for ((parents, turns), first) in
                state.parents.chunks(64).zip(state.turns.chunks_mut(64)).zip((0..).step_by(64))
            {
                let roots = parents
                    .iter()
                    .zip(first..first + parents.len() as u32)
                    .rfold(0, |bits, (&parent, site)| 2 * bits + u64::from(parent == site));
                let flips = if count == 2 { rng.coins(0.5, roots) } else { 0 };
                ones(roots).for_each(|bit| {
                    turns[bit] = if count == 2 {
                        (flips >> bit & 1) as Value
                    } else {
                        rng.index(count as usize) as Value
                    }
                });
            }
        } else {
            self.weigh(state, rng);
        }
        let turns = state.turns.as_mut_slice();
        state
            .parents
            .iter()
            .enumerate()
            .for_each(|(site, &parent)| turns[site] = turns[parent as usize]);
        for (value, turn) in state.values.iter_mut().zip(turns) {
            *value = if *value + *turn >= count { *value + *turn - count } else { *value + *turn };
        }
    }
}

impl<N, R: Choices + ?Sized> Kernel<R> for SwendsenWang<'_, N> {
    type State = State;

    fn step(&self, state: &mut State, rng: &mut R) -> Result<(), Fault> {
        self.redraw(state, rng);
        let sites = 0..state.values.len();
        self.then.as_ref().map_or(Ok(()), |local| local.update_each(&mut state.values, sites, rng))
    }

    fn parts(&self) -> usize {
        1 + self.then.as_ref().map_or(0, |_| self.model.sites().vertices())
    }

    fn step_part(&self, part: usize, state: &mut State, rng: &mut R) -> Result<(), Fault> {
        match self.then.as_ref().zip(part.checked_sub(1)) {
            Some((local, site)) => local.update(&mut state.values, site, rng)?,
            None => self.redraw(state, rng),
        }
        Ok(())
    }
}
