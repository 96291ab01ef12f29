//! What every engine offers: packed, scalar, or on another device.

use std::ops::{Deref, Range};

use mcmc_kernels::stored::Stored;
use mcmc_kernels::{Fault, Value};

use crate::chains::{Edges, PACK_CHAINS};
use crate::packed::Packed;
use crate::path::Placed;
use crate::scalar::Scalar;

/// Where an engine keeps a site.
pub(crate) type Place = (usize, usize);

/// Holds the states of a pack of chains, and sweeps them.
pub(crate) trait Engine: Stored + Send + Sync {
    fn sweep(&mut self) -> Result<(), Fault>;

    /// Fails if what was last counted or read is not to be believed.
    fn check(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Adds, for each chain, how many sites of these classes have `value`.
    fn count(&self, value: Value, classes: Range<usize>, counts: &mut [u64; PACK_CHAINS]);

    /// Counts all values in one pass, if that is quicker than counting each.
    fn histogram(&self, _values: usize, _phases: usize) -> Option<Histogram> {
        None
    }

    fn edges(&self) -> Edges<'_>;

    /// How many distinct values, of the `values` possible, each chain has.
    fn varieties(&self, values: usize) -> [usize; PACK_CHAINS];

    /// Finds a site, which may take as long as reading a state.
    fn locate(&self, site: usize) -> Place;

    fn value(&self, chain: usize, place: Place) -> Value;

    fn read(&self, chain: usize, state: &mut [Value]);

    /// The length of a tally, which has a slot for each site of each chain, and perhaps more.
    fn slots(&self) -> usize;

    /// Adds 1 to each slot in the tally of its value. The first tally is that of value 1.
    fn tally(&self, tallies: &mut [Vec<u32>]);

    /// Copies one chain's part of a tally, in site order.
    fn read_tally(&self, chain: usize, tally: &[u32], by_site: &mut [u32]);
}

/// An engine, by its type where a path has to reach into it.
pub(crate) enum AnyEngine<'a> {
    Packed(Box<Packed<'a>>),
    Softened(Box<Scalar<'a, Placed>>),
    Other(Box<dyn Engine + 'a>),
}

impl<'a> Deref for AnyEngine<'a> {
    type Target = dyn Engine + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Packed(engine) => &**engine,
            Self::Softened(engine) => &**engine,
            Self::Other(engine) => &**engine,
        }
    }
}

/// Counts one value at one slot, in the tallies of every value but 0.
#[inline(always)]
pub(crate) fn tally_one(tallies: &mut [Vec<u32>], slot: usize, value: Value) {
    if let Some(tally) = tallies.get_mut((value as usize).wrapping_sub(1)) {
        tally[slot] += 1;
    }
}

/// Counts an unpacked state, whose slots begin at `first`.
pub(crate) fn tally_state(tallies: &mut [Vec<u32>], first: usize, state: &[Value]) {
    if let [ones] = tallies {
        ones[first..].iter_mut().zip(state).for_each(|(count, &value)| *count += value);
    } else {
        (first..).zip(state).for_each(|(slot, &value)| tally_one(tallies, slot, value));
    }
}

/// How many sites have each value: for each phase and then the other sites, by value and chain.
pub(crate) struct Histogram(Vec<Vec<u64>>);

impl Histogram {
    pub(crate) fn new(values: usize, phases: usize, chains: usize) -> Self {
        Self(vec![vec![0; values * chains]; phases + 1])
    }

    /// The counts that a class adds to.
    pub(crate) fn of_class(&mut self, class: usize) -> &mut [u64] {
        let last = self.0.len() - 1;
        &mut self.0[class.min(last)]
    }
}
