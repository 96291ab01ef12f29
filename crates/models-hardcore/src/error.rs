//! What can go wrong.

use mcmc_kernels::run::Doubt;
use mcmc_sites::SitesError;

/// Why a hard-core model cannot be built or sampled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HardCoreError {
    /// The graph, a node or the run is unusable.
    #[error(transparent)]
    Sites(#[from] SitesError),
    /// Two neighbours would both be pinned as occupied.
    #[error("the neighbours {0} and {1} cannot both be occupied")]
    AdjacentPins(String, String),
    /// The chosen kernel and scan would not reach every configuration.
    #[error("this chain cannot be relied on to reach every configuration: {0}")]
    Reducible(&'static str),
    /// The chains ran, but cannot be trusted.
    #[error("the chains did not converge: {0}")]
    NotConverged(#[from] Doubt),
}
