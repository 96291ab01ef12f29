//! Choosing a chain, and getting samples and marginals from it.

use std::fmt::Debug;
use std::hash::Hash;

use mcmc_kernels::Audit;
use mcmc_kernels::run::{Report, Settings};
use mcmc_sites::{Law, Marginal, NodeIds, Scan, SiteSampler, SitesError, Twin};

use crate::dense::DenseGibbs;
use crate::rules::Dynamics;
use crate::{HardCore, HardCoreError};

/// How a vertex is updated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// Gibbs, with lattice shifts where they are symmetries, and tempering if the chains disagree.
    #[default]
    Auto,
    /// Draws the vertex afresh, given its neighbours.
    Gibbs,
    /// Proposes to flip the vertex.
    Metropolis,
    /// Gibbs on a ladder of smaller fugacities, with lattice shifts. It has no scan.
    Tempering,
}

impl<N: Copy + Debug + Eq + Hash + Sync> HardCore<N> {
    /// Runs chains until they converge, and then yields practically independent sets without end.
    ///
    /// # Errors
    /// Fails if the chains do not converge, or the run cannot be made.
    pub fn sample(&self, settings: &Settings) -> Result<Samples<'_, N>, HardCoreError> {
        self.sampler(Update::Auto, Scan::Auto)?.trusted_samples(settings, &self.ids).map(Samples)
    }

    /// The probability that each node is occupied, in the graph's order.
    ///
    /// # Errors
    /// As [`HardCore::sample`].
    pub fn occupation(&self, settings: &Settings) -> Result<Vec<(N, Marginal)>, HardCoreError> {
        let marginals = self
            .sampler(Update::Auto, Scan::Auto)?
            .trusted_marginals::<N, HardCoreError>(settings, &self.ids)?;
        Ok(marginals.into_iter().map(|(node, by_value)| (node, by_value[1])).collect())
    }

    /// A sampler with the chosen moves. Its results are by site number; see [`HardCore::node_ids`].
    ///
    /// # Errors
    /// Refuses Metropolis where λ = 1 can make it reducible, and a lattice too large for the scan.
    pub fn sampler(&self, update: Update, scan: Scan) -> Result<SiteSampler<'_>, HardCoreError> {
        if update == Update::Metropolis && scan != Scan::Auto {
            self.check_metropolis(scan)?;
        }
        let sampler = match update {
            Update::Tempering => SiteSampler::tempered(self, scan)?,
            Update::Metropolis => SiteSampler::with_rule(self, self.rule(update, scan)?, scan)?,
            Update::Auto | Update::Gibbs => {
                SiteSampler::with_rule(self, self.rule(update, scan)?, scan)?
                    .or_unpacked(Twin::Counting, || DenseGibbs::new(self))
            }
        };
        let automatic = update == Update::Auto && scan == Scan::Auto;
        let sampler = if automatic { sampler.or_tempered() } else { sampler };
        Ok(if matches!(update, Update::Auto | Update::Tempering) && self.is_homogeneous() {
            sampler.with_shifts()
        } else {
            sampler
        })
    }

    /// The exact matrix of the rule that [`HardCore::sampler`] runs, checked against the law.
    /// Lattice shifts are left out: they move the chain's reading, not the chain.
    ///
    /// # Errors
    /// Fails if there are more configurations than the audit's limit.
    pub fn audit(&self, update: Update, scan: Scan) -> Result<Audit, HardCoreError> {
        Ok(mcmc_sites::audit_rule(self, self.rule(update, scan)?, scan)?)
    }

    /// Translates between node ids and site numbers.
    #[must_use]
    pub fn node_ids(&self) -> &NodeIds<N> {
        &self.ids
    }

    fn rule(&self, update: Update, scan: Scan) -> Result<Dynamics, SitesError> {
        match update {
            Update::Auto | Update::Gibbs => Ok(Dynamics::gibbs(self)),
            Update::Metropolis => Ok(Dynamics::metropolis(self, scan)),
            Update::Tempering => Err(SitesError::Tempering),
        }
    }

    fn check_metropolis(&self, scan: Scan) -> Result<(), HardCoreError> {
        let graph = self.sites().graph()?;
        // Close to 1 the chain is irreducible in name only.
        let certain = |site| self.is_free(site) && (self.lambda(site) - 1.0).abs() < 0.005;
        let alone = |site| !graph.neighbors(site).iter().any(|&other| self.is_free(other as usize));
        let mut sites = 0..graph.vertices();
        match scan {
            Scan::Systematic if sites.any(certain) => Err(HardCoreError::Reducible(
                "at or very near λ = 1 Metropolis accepts every allowed flip, so a sweep in fixed order is deterministic",
            )),
            Scan::Random if sites.all(|site| certain(site) && alone(site)) => {
                Err(HardCoreError::Reducible(
                    "at or very near λ = 1 and with no edges every Metropolis step flips a vertex, so the chain has period 2",
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Endless random independent sets, each as its nodes in the graph's order.
pub struct Samples<'a, N>(mcmc_sites::Samples<'a, N>);

impl<N> Samples<'_, N> {
    /// The estimates from the run that came before the samples.
    #[must_use]
    pub fn report(&self) -> &Report {
        self.0.report()
    }
}

impl<N: Copy + Debug + Eq + Hash> Iterator for Samples<'_, N> {
    type Item = Vec<N>;

    fn next(&mut self) -> Option<Vec<N>> {
        Some(
            self.0
                .next()?
                .into_iter()
                .filter(|&(_, value)| value == 1)
                .map(|(node, _)| node)
                .collect(),
        )
    }
}
