//! What a sampler needs from a model besides its law.

use mcmc_kernels::Value;
use mcmc_kernels::run::Derived;

use crate::{Chains, Law, RulePath, Sites};

/// A [`Law`], with where its chains start and what to watch.
pub trait Model: Law + Sync {
    /// The names of the watched quantities.
    fn quantities(&self) -> Vec<String>;

    /// Figures to work out from the means, and the further moments that they need.
    fn derived(&self) -> Derived<'_> {
        Derived::default()
    }

    /// Writes the first chain's quantities and moments, then the second's, and so on. What is
    /// left unwritten is NaN, which fails the verdict.
    fn measure(&self, chains: &Chains<'_>, draws: &mut [f64]);

    /// A few allowed states that lie far apart. Chains take them in turn.
    fn starts(&self) -> Vec<Start>;

    /// For each site, whether it keeps its starting value; `None` if no site does.
    fn pinned(&self) -> Option<&[bool]> {
        None
    }

    /// A site whose value [`Model::measure`] reads, through [`Chains::watched_value`].
    fn watched_site(&self) -> Option<usize> {
        None
    }

    /// Whether the law is known to allow just one state.
    fn has_one_state(&self) -> bool {
        false
    }

    /// Whether the law is proved to allow no state at all.
    fn has_no_state(&self) -> bool {
        false
    }

    /// Tuned rules for tempering and annealing, if the model has them.
    fn path(&self) -> Option<Box<dyn RulePath + '_>> {
        None
    }

    /// A place on the path up to which single-site moves mix quickly. Ladders reach down to it.
    fn easy_place(&self) -> f64 {
        0.0
    }
}

/// A state to start from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// A value for each [class](Sites::class_of). This never lists a lattice's sites.
    ByClass(Vec<Value>),
    /// A value for each site.
    BySite(Vec<Value>),
}

impl Start {
    /// The same value at every site.
    #[must_use]
    pub fn uniform(sites: &Sites, value: Value) -> Self {
        Self::ByClass(vec![value; sites.classes()])
    }

    /// The value of a site.
    #[must_use]
    pub fn value(&self, sites: &Sites, site: usize) -> Value {
        match self {
            Self::ByClass(values) => values[sites.class_of(site)],
            Self::BySite(values) => values[site],
        }
    }
}
