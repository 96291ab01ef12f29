//! What can go wrong with sites, and with sampling on them.

use mcmc_kernels::path::Annealed;
use mcmc_kernels::perfect::NotCoalesced;
use mcmc_kernels::run::RunError;
use mcmc_kernels::{AuditError, Value};

/// Why sites cannot be built, sampled or audited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SitesError {
    /// There are no vertices.
    #[error("the graph has no vertices")]
    Empty,
    /// An edge joins a vertex to itself.
    #[error("vertex {0} is joined to itself, but the graph must be simple")]
    Loop(usize),
    /// An edge names a vertex out of range.
    #[error("there is no vertex {vertex} among {vertices}")]
    NoSuchVertex {
        /// The vertex named.
        vertex: usize,
        /// The number of vertices.
        vertices: usize,
    },
    /// A node id is not in the user's graph.
    #[error("the graph has no node {0}")]
    NoSuchNode(String),
    /// A graph's name or shape is malformed.
    #[error("{0}")]
    Shape(String),
    /// A size is past a stated limit.
    #[error("that is more than the limit of {limit} {what}")]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// The most allowed.
        limit: u64,
    },
    /// The system will not give the memory needed.
    #[error("that needs about {:.1} GB, which is more memory than there is", bytes / 1e9)]
    Memory {
        /// The estimate of what is needed.
        bytes: f64,
    },
    /// The frontier of an exact sum has too many states.
    #[error(
        "the best order found has a frontier of {width} vertices, whose states are past the exact \
         method's limit of {} GB and {} seconds",
        crate::MAX_EXACT_BYTES as f64 / 1e9,
        crate::MAX_EXACT_SECONDS
    )]
    TooWide {
        /// The most vertices on the frontier.
        width: usize,
    },
    /// A law gave a log weight that cannot be summed.
    #[error("a log weight must be -∞ or at most 1e290 in size, but one is {0:e}")]
    LogWeight(f64),
    /// The model gave no state to start from.
    #[error("the model has no state to start from")]
    NoStart,
    /// One of the model's starts is no state of its law.
    #[error("the model's start {number} {cause}")]
    BadStart {
        /// Its place among the starts, from 0.
        number: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A rule does not fit its law, or itself.
    #[error("the rule {0}")]
    BadRule(String),
    /// An edge weighs differently from its two ends.
    #[error(
        "the edge {sites:?} with the values {values:?} must weigh the same when both are reversed"
    )]
    Asymmetric {
        /// Its ends.
        sites: [usize; 2],
        /// Their values.
        values: [Value; 2],
    },
    /// A rule was asked to scan site by site under a law that weighs variety.
    #[error(
        "a rule keeps a weight on the number of distinct values only when it sweeps class by class"
    )]
    VarietyNeedsClasses,
    /// A count was not finished in time. This is its best estimate, if it had any.
    #[error("the time ran out before ln Z was known well enough")]
    OutOfTime(Option<Annealed>),
    /// Tempering was asked to take a scan, or to be audited.
    #[error("tempering runs many chains together, so it has neither a scan nor an audit")]
    Tempering,
    /// A [device](crate::device::Device) was given a model or moves that it cannot run.
    #[error("this device needs {0}")]
    NotForDevice(&'static str),
    /// The run could not be made.
    #[error(transparent)]
    Run(#[from] RunError),
    /// Perfect samples were not finished in time.
    #[error(transparent)]
    NotCoalesced(#[from] NotCoalesced),
    /// The audit could not be made.
    #[error(transparent)]
    Audit(#[from] AuditError),
}

/// Asks the system for `bytes` without touching them, so that a job too large fails before it starts.
///
/// # Errors
/// Fails if the allocator refuses.
pub fn ensure_memory(bytes: f64) -> Result<(), SitesError> {
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes as usize).is_ok();
    // The optimiser may otherwise drop an unused allocation, and assume that it succeeded.
    std::hint::black_box(&probe);
    if granted { Ok(()) } else { Err(SitesError::Memory { bytes }) }
}

pub(crate) fn ensure_at_most(count: f64, limit: u64, what: &'static str) -> Result<(), SitesError> {
    if count <= limit as f64 { Ok(()) } else { Err(SitesError::TooLarge { what, limit }) }
}
