//! Scans over sites.

use mcmc_kernels::{Kernel, RandomScan, SiteKernel, SystematicScan};

use crate::Sites;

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
