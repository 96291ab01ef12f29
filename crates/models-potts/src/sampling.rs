//! Getting estimates, samples and marginals.

use std::fmt::Debug;
use std::hash::Hash;

use mcmc_kernels::Audit;
use mcmc_kernels::run::Settings;
use mcmc_sites::{
    Law, Marginal, Samples, Scan, SiteSampler, SitesError, Twin, audit_kernel, audit_rule,
    audit_sweep,
};

use crate::clusters::SwendsenWang;
use crate::kernels::Local;
use crate::rules::Rules;
use crate::{Potts, PottsError};

/// A way of updating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Draws a vertex's value afresh, given its neighbours.
    Gibbs,
    /// Proposes another value for a vertex.
    Metropolis,
    /// Redraws whole clusters. It has no scan.
    SwendsenWang,
    /// Clusters, and then a Gibbs sweep. Among q values, a stray vertex would otherwise wait q
    /// sweeps to draw that of its neighbours. It has no scan.
    Hybrid,
    /// Single sites, on a ladder of smaller β. It has no scan.
    Tempering,
}

/// Which kernel to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// Clusters for an unfrustrated model that is critical or ordered, and otherwise single sites;
    /// then tempering, if the chains disagree.
    #[default]
    Auto,
    /// This one.
    Only(Method),
}

impl<N: Copy + Debug + Eq + Hash + Sync> Potts<N> {
    /// Runs chains until they converge, and then yields practically independent states without end.
    ///
    /// # Errors
    /// Fails if the chains do not converge, or the run cannot be made.
    pub fn sample(&self, settings: &Settings) -> Result<Samples<'_, N>, PottsError> {
        self.sampler(Update::Auto, Scan::Auto)?.0.trusted_samples(settings, &self.ids)
    }

    /// The probability of each value at each node, in the graph's order.
    ///
    /// # Errors
    /// As [`Potts::sample`].
    pub fn marginals(&self, settings: &Settings) -> Result<Vec<(N, Vec<Marginal>)>, PottsError> {
        self.sampler(Update::Auto, Scan::Auto)?.0.trusted_marginals(settings, &self.ids)
    }

    /// A sampler with the chosen moves, and which kernel that is. If the law treats all values
    /// alike, every sweep ends with a global flip or rotation of them.
    ///
    /// # Errors
    /// Refuses a kernel that does not suit the model, or that can cycle under the scan.
    pub fn sampler(
        &self,
        update: Update,
        scan: Scan,
    ) -> Result<(SiteSampler<'_>, Method), PottsError> {
        let method = self.method(update, scan)?;
        if method == Method::Metropolis && self.values() == 2 && scan != Scan::Auto {
            self.check_metropolis(scan)?;
        }
        let sampler = match (method, self.is_packed(method, scan), self.values()) {
            (Method::Tempering, ..) => SiteSampler::tempered(self, scan)?,
            (Method::SwendsenWang | Method::Hybrid, ..) => {
                SiteSampler::with_sweep(self, SwendsenWang::new(self, method)?)
            }
            (_, true, 2) => {
                SiteSampler::with_rule(self, Rules::new(self).two_values(1.0, method), scan)?
            }
            (_, true, _) => SiteSampler::with_rule(self, Rules::new(self).many_values(1.0), scan)?,
            _ => {
                SiteSampler::with_kernel(self, Local::new(self, method, scan == Scan::Auto)?, scan)
            }
        };
        let sampler = sampler.or_unpacked(Twin::Reading, move || Local::new(self, method, true));
        let automatic = update == Update::Auto && scan == Scan::Auto && !self.stalls_metropolis();
        let sampler = if automatic { sampler.or_tempered() } else { sampler };
        Ok((if self.is_symmetric() { sampler.with_rotations() } else { sampler }, method))
    }

    /// The exact matrix of what [`Potts::sampler`] runs, checked against the law, and which kernel
    /// that is. Global flips are left out: they change the chain's reading, not the chain.
    ///
    /// # Errors
    /// Fails if there are more states than the audit's limit, or the kernel does not suit the model.
    pub fn audit(&self, update: Update, scan: Scan) -> Result<(Audit, Method), PottsError> {
        mcmc_sites::Field::states(self)?;
        let method = self.method(update, scan)?;
        let audit = match (method, self.is_packed(method, scan), self.values()) {
            (Method::Tempering, ..) => Err(SitesError::Tempering),
            (Method::SwendsenWang | Method::Hybrid, ..) => {
                SwendsenWang::new(self, method).map(|kernel| audit_sweep(self, || Ok(kernel)))?
            }
            (_, true, 2) => audit_rule(self, Rules::new(self).two_values(1.0, method), scan),
            (_, true, _) => audit_rule(self, Rules::new(self).many_values(1.0), scan),
            _ => audit_kernel(self, || Local::new(self, method, scan == Scan::Auto), scan),
        };
        Ok((audit?, method))
    }

    fn method(&self, update: Update, scan: Scan) -> Result<Method, PottsError> {
        match update {
            Update::Auto => self.automatic(scan),
            Update::Only(Method::SwendsenWang | Method::Hybrid) if scan != Scan::Auto => {
                Err(PottsError::Unsuitable(
                    "Swendsen-Wang updates all vertices at once, so it has no scan",
                ))
            }
            Update::Only(method) => Ok(method),
        }
    }
}
