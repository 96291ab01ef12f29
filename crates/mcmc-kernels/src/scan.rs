//! The order in which sites are updated.

use crate::{Choices, Fault, Kernel, SiteKernel};

/// A step updates one uniformly chosen site. It is reversible when each site's move is.
#[derive(Clone, Debug)]
pub struct RandomScan<K>(pub K);

impl<R: Choices + ?Sized, K: SiteKernel<R>> Kernel<R> for RandomScan<K> {
    type State = K::State;

    #[inline]
    fn step(&self, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        match self.0.sites() {
            0 => Ok(()),
            sites => self.0.update(state, rng.index(sites), rng),
        }
    }
}

/// A step updates the sites in a fixed order. It keeps π, but is not reversible.
#[derive(Clone, Debug)]
pub struct SystematicScan<K> {
    kernel: K,
    order: Option<Vec<usize>>,
}

impl<K> SystematicScan<K> {
    /// Visits every site, in increasing order.
    pub fn new(kernel: K) -> Self {
        Self { kernel, order: None }
    }

    /// Visits the sites in `order`, all of which the kernel must have.
    pub fn in_order(kernel: K, order: Vec<usize>) -> Self {
        Self { kernel, order: Some(order) }
    }
}

impl<R: ?Sized, K: SiteKernel<R>> Kernel<R> for SystematicScan<K> {
    type State = K::State;

    fn step(&self, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        match &self.order {
            Some(order) => self.kernel.update_each(state, order.iter().copied(), rng),
            None => self.kernel.update_each(state, 0..self.kernel.sites(), rng),
        }
    }

    fn parts(&self) -> usize {
        self.order.as_ref().map_or(self.kernel.sites(), Vec::len)
    }

    #[inline]
    fn step_part(&self, part: usize, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        self.kernel.update(state, self.order.as_ref().map_or(part, |order| order[part]), rng)
    }
}
