//! Scans over sites, and the audit of a site kernel under each.

use mcmc_kernels::{Audit, Branches, Kernel, RandomScan, SiteKernel, SystematicScan, Value};

use crate::{Field, Law, Sites, SitesError};

/// The order in which sites are updated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scan {
    /// Class by class. Only this runs on the packed engine.
    #[default]
    Auto,
    /// A uniform site at each step.
    Random,
    /// In vertex order.
    Systematic,
}

impl Scan {
    /// The kernel whose step is one site for a random scan, and otherwise one sweep.
    pub(crate) fn kernel<'a, R, K>(
        self,
        kernel: K,
        sites: &Sites,
    ) -> Box<dyn Kernel<R, State = K::State> + Send + Sync + 'a>
    where
        R: mcmc_kernels::Choices,
        K: SiteKernel<R> + Send + Sync + 'a,
    {
        match self {
            Self::Random => Box::new(RandomScan(kernel)),
            Self::Systematic => Box::new(SystematicScan::new(kernel)),
            Self::Auto => {
                let mut order: Vec<usize> = (0..sites.vertices()).collect();
                order.sort_by_cached_key(|&site| sites.class_of(site));
                Box::new(SystematicScan::in_order(kernel, order))
            }
        }
    }
}

/// Audits a site kernel against a law. A step is one site for a random scan, and otherwise one
/// sweep. The states are those of [`Field::states`], in that order.
///
/// The kernel is made only once the instance is known to be small enough.
///
/// # Errors
/// Fails if there are too many states, or the kernel faults or leaves them.
pub fn audit<K>(
    law: &(impl Law + ?Sized),
    kernel: impl FnOnce() -> Result<K, SitesError>,
    scan: Scan,
) -> Result<Audit, SitesError>
where
    K: SiteKernel<Branches, State = Vec<Value>> + Send + Sync,
{
    let states = Field::states(law)?;
    Ok(Audit::new(&*scan.kernel(kernel()?, law.sites()), &Field::new(law)?, &states)?)
}
