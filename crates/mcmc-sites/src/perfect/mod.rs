//! Perfect samples of a model on sites.

mod bounds;
mod draw;
mod frequencies;

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use markov_core::Stream;
use mcmc_kernels::perfect::Coupling;
use mcmc_kernels::run::{Report, Settings};
use mcmc_kernels::{Fault, Kernel, Value};

use self::bounds::Bounds;
use self::draw::Job;
pub use self::draw::PerfectSample;
pub use self::frequencies::Frequencies;
use crate::chains::PACK_CHAINS;
use crate::engine::AnyEngine;
use crate::packed::PackedRule;
use crate::plan::{Moves, Needs, Plan};
use crate::scalar::starter;
use crate::{Chains, Model, NodeIds, Rule, SitesError, Start, ensure_memory};

/// In a bounding chain for two values, a site that may have either. It sets plane 1 alone.
pub const UNKNOWN: Value = 2;

/// By default the samples have about this many sites in all, on the packed engine and off it.
const DEFAULT_SITES: [usize; 2] = [1 << 24, 1 << 19];

/// A coupling of one chain on sites, for a model whose bounds do not fit two bit planes.
pub trait SiteCoupling: Coupling {
    /// The state that all have come to. `None` rejects it, by `rng`, for a law with a weight that
    /// the chain leaves out.
    fn take_sample(&mut self, rng: &mut Stream) -> Option<Vec<Value>>;
}

enum Method<'a> {
    Packed(Arc<dyn PackedRule + 'a>),
    Scalar(Box<dyn Fn() -> Box<dyn SiteCoupling + 'a> + Send + Sync + 'a>),
}

/// A model with its bounding chain, ready for [coupling from the past](mcmc_kernels::perfect).
pub struct PerfectSampler<'a> {
    model: &'a dyn Model,
    method: Method<'a>,
}

impl<'a> PerfectSampler<'a> {
    /// For two values, on the packed engine. The rule has two planes, and gives a site [`UNKNOWN`]
    /// unless its new value is the same whatever the unknown sites have. **Which lanes toss a coin
    /// must not depend on the state**, or a replay would deal the coins differently.
    ///
    /// # Errors
    /// Fails if the law weighs variety.
    pub fn with_rule(model: &'a dyn Model, rule: impl Rule + 'a) -> Result<Self, SitesError> {
        match model.variety_log_weight() {
            Some(_) => Err(SitesError::VarietyNeedsClasses),
            None => Ok(Self { model, method: Method::Packed(Arc::new(rule)) }),
        }
    }

    /// For any bounding chain, of which `coupling` makes one for each sample. A step is a sweep.
    pub fn with_coupling<C: SiteCoupling + 'a>(
        model: &'a dyn Model,
        coupling: impl Fn() -> C + Send + Sync + 'a,
    ) -> Self {
        Self { model, method: Method::Scalar(Box::new(move || Box::new(coupling()))) }
    }

    /// A number of samples for estimates: 1024, or as few as 4 on a large graph.
    #[must_use]
    pub fn default_samples(&self) -> u64 {
        let sites = DEFAULT_SITES[usize::from(matches!(self.method, Method::Scalar(_)))];
        (sites / self.model.sites().vertices()).clamp(4, 1024) as u64
    }

    /// Independent states with exactly the model's law, each as every node with its value.
    ///
    /// # Errors
    /// As [`PerfectSampler::run`]. It then gives none.
    pub fn samples<N: Copy + Debug + Eq + Hash>(
        &self,
        count: usize,
        settings: &Settings,
        ids: &NodeIds<N>,
    ) -> Result<Vec<Vec<(N, Value)>>, SitesError> {
        let vertices = self.model.sites().vertices() as f64;
        ensure_memory(count as f64 * (24.0 + vertices * size_of::<(N, Value)>() as f64))?;
        let mut samples = Vec::new();
        self.run(count as u64, settings, |sample| {
            samples.push(ids.keyed(sample.state()));
            Ok::<_, SitesError>(())
        })?;
        Ok(samples)
    }

    /// Hands `count` samples to `take` in order, and gives the estimates from them. The report's
    /// `sweeps` is the furthest that any went back. Of the settings, seed, shard and time limit apply.
    ///
    /// # Errors
    /// Fails if `take` does, if the chains would not fit in memory, or with
    /// [`SitesError::NotCoalesced`] if the time runs out. Discard the samples taken before that:
    /// they are the quick ones, and so biased.
    pub fn run<E: From<SitesError>>(
        &self,
        count: u64,
        settings: &Settings,
        mut take: impl FnMut(PerfectSample<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        let (model, sites) = (self.model, self.model.sites());
        let vertices = sites.vertices() as f64;
        match &self.method {
            Method::Packed(rule) => {
                let chains = count.clamp(1, PACK_CHAINS as u64) as usize;
                let needs = Needs { chains: Some(chains), copies: 1, marginals: false };
                let moves = Moves::Packed(Arc::clone(rule));
                let plan = Plan::new(model, moves, None, vec![self.unknown()?], needs)?;
                let lanes = if plan.sites_as_lanes { 1 } else { chains };
                Job { model, settings, count, lanes, bytes: vertices * lanes as f64 }.run(
                    || Box::new(Bounds::new(&plan, lanes)),
                    |bounds, _| Some(bounds.pack),
                    &mut take,
                )
            }
            Method::Scalar(coupling) => {
                let bytes = 64.0 * vertices + 32.0 * model.values() as f64;
                let (hold, site) = (starter(Box::new(Still), 0, sites), model.watched_site());
                let finish = |mut coupling: Box<dyn SiteCoupling + 'a>, mut rng| {
                    let engine = AnyEngine::Other(hold(coupling.take_sample(&mut rng)?, rng));
                    let watched = site.map(|site| engine.locate(site));
                    Some(Chains { model, engine, chains: 1, symmetry: None, sweeps: 0, watched })
                };
                Job { model, settings, count, lanes: 1, bytes }.run(coupling, finish, &mut take)
            }
        }
    }

    /// The bound that every state meets.
    fn unknown(&self) -> Result<Start, SitesError> {
        let sites = self.model.sites();
        let Some(pinned) = self.model.pinned() else {
            return Ok(Start::ByClass(vec![UNKNOWN; sites.classes()]));
        };
        let start = self.model.starts().pop().ok_or(SitesError::NoStart)?;
        let value = |site| if pinned[site] { start.value(sites, site) } else { UNKNOWN };
        Ok(Start::BySite((0..sites.vertices()).map(value).collect()))
    }
}

/// The kernel of a chain that only holds a sample, for the model to measure.
struct Still;

impl Kernel<Stream> for Still {
    type State = Vec<Value>;

    fn step(&self, _: &mut Vec<Value>, _: &mut Stream) -> Result<(), Fault> {
        Ok(())
    }
}
