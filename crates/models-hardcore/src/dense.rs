//! The Gibbs update for dense graphs, where nearly every vertex is blocked and changes are rare.

use mcmc_kernels::{Choices, Fault, SiteKernel, Value};
use mcmc_sites::{Chance, Graph, Law, Model, SitesError};

use crate::HardCore;

pub(crate) struct DenseGibbs<'a> {
    graph: &'a Graph,
    pinned: &'a [bool],
    /// The chance that each vertex is occupied, if it is free.
    chances: Vec<Chance>,
}

pub(crate) struct State {
    values: Vec<Value>,
    /// Each vertex's occupied neighbours, and one more if it is pinned. Empty until the first update.
    blockers: Vec<u32>,
}

impl From<Vec<Value>> for State {
    fn from(values: Vec<Value>) -> Self {
        Self { values, blockers: Vec::new() }
    }
}

impl AsRef<[Value]> for State {
    fn as_ref(&self) -> &[Value] {
        &self.values
    }
}

impl<'a> DenseGibbs<'a> {
    pub(crate) fn new<N: Sync>(model: &'a HardCore<N>) -> Result<Self, SitesError> {
        let graph = model.sites().graph()?;
        let chances = (0..graph.vertices()).map(|site| Chance::from_odds(model.lambda(site)));
        Ok(Self { graph, pinned: model.pinned().unwrap_or_default(), chances: chances.collect() })
    }

    /// Kept out of line, so that passing over the blocked vertices is a tight loop.
    #[inline(never)]
    fn redraw<R: Choices + ?Sized>(
        &self,
        site: usize,
        value: &mut Value,
        blockers: &mut [u32],
        rng: &mut R,
    ) {
        let (rare, inverted) = self.chances[site].rarer();
        let new = Value::from(rng.coin(rare) != inverted);
        let change = new.wrapping_sub(std::mem::replace(value, new));
        if change == 0 {
            return;
        }
        let mut tell =
            |&other: &u32| blockers[other as usize] = blockers[other as usize].wrapping_add(change);
        // The bounds checks keep the compiler from unrolling this by itself.
        let (eights, rest) = self.graph.neighbors(site).as_chunks::<8>();
        eights.iter().for_each(|eight| eight.iter().for_each(&mut tell));
        rest.iter().for_each(tell);
    }

    fn blockers(&self, values: &[Value]) -> Vec<u32> {
        let of_site = |site| {
            let near = self.graph.neighbors(site).iter().map(|&other| values[other as usize]);
            near.sum::<u32>() + u32::from(self.pinned.get(site) == Some(&true))
        };
        (0..values.len()).map(of_site).collect()
    }
}

impl<R: Choices + ?Sized> SiteKernel<R> for DenseGibbs<'_> {
    type State = State;

    fn sites(&self) -> usize {
        self.chances.len()
    }

    fn update(&self, state: &mut State, site: usize, rng: &mut R) -> Result<(), Fault> {
        self.update_each(state, std::iter::once(site), rng)
    }

    #[inline]
    fn update_each(
        &self,
        state: &mut State,
        sites: impl Iterator<Item = usize>,
        rng: &mut R,
    ) -> Result<(), Fault> {
        if state.blockers.is_empty() {
            state.blockers = self.blockers(&state.values);
        }
        let blockers = state.blockers.as_mut_slice();
        for site in sites {
            if blockers[site] == 0 {
                self.redraw(site, &mut state.values[site], blockers, rng);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mcmc_kernels::markov_core::Streams;
    use mcmc_sites::{Scan, Sites, audit_gibbs, audit_kernel};

    use super::*;
    use crate::Fugacity;

    #[test]
    fn it_is_the_generic_gibbs_kernel_and_its_counts_equal_a_recount() {
        let mut model =
            HardCore::on(Sites::named("petersen", 0).unwrap(), Fugacity::new(2.5).unwrap());
        model.set_fugacity(3, Fugacity::new(0.2).unwrap()).unwrap();
        [(0, true), (7, false)]
            .into_iter()
            .for_each(|(site, occupied)| model.pin(site, occupied).unwrap());
        let tuned = audit_kernel(&model, || DenseGibbs::new(&model), Scan::Random).unwrap();
        let errors = tuned.matrix().to_array()
            - audit_gibbs(&model, Scan::Random).unwrap().matrix().to_array();
        assert!(errors.iter().all(|error| error.abs() < 1e-14));

        let (kernel, mut rng) = (DenseGibbs::new(&model).unwrap(), Streams::new(1).chain(0));
        let mut state = State::from((0..10).map(|site| Value::from(site == 0)).collect::<Vec<_>>());
        for step in 0..500 {
            kernel.update(&mut state, step % 10, &mut rng).unwrap();
            assert_eq!(state.blockers, kernel.blockers(&state.values));
        }
    }
}
