//! Results by the user's node ids, given only by chains that converged.

use std::fmt::Debug;
use std::hash::Hash;

use mcmc_kernels::Value;
use mcmc_kernels::run::{Doubt, Report, Settings};

use crate::{Marginal, NodeIds, SiteSampler, SitesError, States};

impl<'a> SiteSampler<'a> {
    /// Runs the chains, and goes on to samples if they converged.
    ///
    /// # Errors
    /// Fails with the run's [`Doubt`], or as [`SiteSampler::run`] does.
    pub fn trusted_samples<N, E>(
        &self,
        settings: &Settings,
        ids: &'a NodeIds<N>,
    ) -> Result<Samples<'a, N>, E>
    where
        E: From<SitesError> + From<Doubt>,
    {
        let sampled = self.run(settings)?.trusted()?;
        Ok(Samples { report: sampled.report.clone(), states: sampled.into_states()?, ids })
    }

    /// Runs the chains, and gives each node's probability of each value if they converged.
    ///
    /// # Errors
    /// As [`SiteSampler::trusted_samples`].
    pub fn trusted_marginals<N, E>(
        self,
        settings: &Settings,
        ids: &NodeIds<N>,
    ) -> Result<Vec<(N, Vec<Marginal>)>, E>
    where
        N: Copy + Debug + Eq + Hash,
        E: From<SitesError> + From<Doubt>,
    {
        let sampled = self.with_marginals().run(settings)?.trusted()?;
        let (marginals, model) =
            (sampled.marginals.expect("they were asked for"), sampled.packs[0].measured().model);
        let of_site =
            |site| (0..model.values() as Value).map(|value| marginals.get(site, value)).collect();
        Ok(ids.keyed((0..model.sites().vertices()).map(of_site)))
    }
}

/// Endless random states, each as every node with its value, in the graph's order. They end only
/// if a kernel faults.
pub struct Samples<'a, N> {
    report: Report,
    states: States<'a>,
    ids: &'a NodeIds<N>,
}

impl<N> Samples<'_, N> {
    /// The estimates from the run that came before the samples.
    #[must_use]
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl<N: Copy + Debug + Eq + Hash> Iterator for Samples<'_, N> {
    type Item = Vec<(N, Value)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.ids.keyed(self.states.next()?.ok()?))
    }
}
