//! Choosing an engine for a model, and running it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use markov_core::{Stream, Streams};
use mcmc_kernels::run::{Derived, Doubt, Monitor, Sampler, Settings, run_observed};
use mcmc_kernels::{Kernel, SiteKernel};

use crate::chains::{Engine, PACK_CHAINS, Symmetry};
use crate::error::ensure_at_most;
use crate::marginals::Tally;
use crate::one_lane::OneLane;
use crate::packed::{Layout, Packed, PackedRule};
use crate::scalar::{Starter, starter};
use crate::{
    Chains, Coin, MAX_GRAPH_SIZE, Marginals, Model, Rule, Sampled, Scan, SiteState, SitesError,
    Start, ensure_memory,
};

/// A lattice packs its sites into lanes once it has this many for each chain. Below that, its
/// lines are too short, and chains fill the lanes better.
const SITES_PER_CHAIN: usize = 256;
/// From this many sites, four chains on a lattice cost less than a word of chains.
const FEW_CHAINS_FROM: usize = 4096;

/// How long a run is given when it cannot count as converged anyway.
const DOUBTED_TIME: Duration = Duration::from_secs(5);

enum Moves<'a> {
    Packed(Arc<dyn PackedRule + 'a>),
    Scalar(Starter<'a>),
}

/// A model with its moves, ready to run.
pub struct SiteSampler<'a> {
    model: &'a dyn Model,
    moves: Moves<'a>,
    symmetry: Option<Symmetry>,
    marginals: bool,
    doubt: Option<String>,
}

impl<'a> SiteSampler<'a> {
    /// Sweeps with a tuned rule: on the packed engine for [`Scan::Auto`], and otherwise on one lane.
    ///
    /// # Errors
    /// Fails if a lattice has to be listed, and is too large.
    pub fn with_rule(
        model: &'a dyn Model,
        rule: impl Rule + 'a,
        scan: Scan,
    ) -> Result<Self, SitesError> {
        match scan {
            Scan::Auto => Ok(Self::new(model, Moves::Packed(Arc::new(rule)))),
            _ => Ok(Self::with_kernel(model, OneLane::unaided(model, rule)?, scan)),
        }
    }

    /// Sweeps with any site kernel, such as [`SiteGibbs`](mcmc_kernels::SiteGibbs) on the model's
    /// [`Field`](crate::Field).
    pub fn with_kernel<K>(model: &'a dyn Model, kernel: K, scan: Scan) -> Self
    where
        K: SiteKernel<Stream, State: SiteState> + Send + Sync + 'a,
    {
        let sites = model.sites();
        let steps = if scan == Scan::Random { sites.vertices() } else { 1 };
        let moves = Moves::Scalar(starter(scan.kernel(kernel, sites), steps, sites));
        Self::new(model, moves)
    }

    /// Takes a step of any kernel for a sweep, as for one that moves whole clusters.
    pub fn with_sweep<K>(model: &'a dyn Model, kernel: K) -> Self
    where
        K: Kernel<Stream, State: SiteState> + Send + Sync + 'a,
    {
        Self::new(model, Moves::Scalar(starter(Box::new(kernel), 1, model.sites())))
    }

    fn new(model: &'a dyn Model, moves: Moves<'a>) -> Self {
        Self { model, moves, symmetry: None, marginals: false, doubt: None }
    }

    /// Declares that the chain is not known to reach every state. No run of it then counts as
    /// converged, and by default it gives up sooner.
    #[must_use]
    pub fn with_doubt(self, reason: String) -> Self {
        Self { doubt: Some(reason), ..self }
    }

    /// Declares that the law is the same at every site. On a periodic lattice whose sublattices fit
    /// its sides, each sweep then ends with a uniform shift, which swaps ordered phases.
    #[must_use]
    pub fn with_shifts(self) -> Self {
        let can_shift = self.model.sites().lattice().is_some_and(|lattice| lattice.can_shift());
        Self { symmetry: can_shift.then_some(Symmetry::Shifts), ..self }
    }

    /// Declares that the law treats all values alike. Each sweep then ends by adding one uniform
    /// number to them all, modulo their number, in place of any shift: for two values, a global flip.
    #[must_use]
    pub fn with_rotations(self) -> Self {
        Self { symmetry: Some(Symmetry::Rotations), ..self }
    }

    /// Also estimates the law of every single site.
    #[must_use]
    pub fn with_marginals(self) -> Self {
        Self { marginals: true, ..self }
    }

    /// Whether lattice shifts are among the moves.
    #[must_use]
    pub fn shifts(&self) -> bool {
        self.symmetry == Some(Symmetry::Shifts)
    }

    /// Runs the chains. Read the report's verdict before its estimates.
    ///
    /// # Errors
    /// Fails on unusable settings, if the chains would not fit in memory, or if a kernel faults.
    pub fn run(&self, settings: &Settings) -> Result<Sampled<'a>, SitesError> {
        self.run_monitored(settings, &mut ())
    }

    /// As [`SiteSampler::run`], passing draws and progress to `monitor`.
    ///
    /// # Errors
    /// As [`SiteSampler::run`].
    pub fn run_monitored(
        &self,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Sampled<'a>, SitesError> {
        settings.check()?;
        let sites = self.model.sites();
        let few = matches!(self.moves, Moves::Scalar(_))
            || self.can_pack_sites() && sites.vertices() >= FEW_CHAINS_FROM;
        let chains = settings.chains.unwrap_or(if few { 4 } else { PACK_CHAINS });
        let sites_as_lanes = self.can_pack_sites() && sites.vertices() / SITES_PER_CHAIN >= chains;
        ensure_memory(self.bytes(chains, sites_as_lanes))?;
        if !sites_as_lanes {
            if let Moves::Packed(rule) = &self.moves {
                // Cells are numbered in 32 bits, padding included.
                ensure_at_most(
                    sites.vertices() as f64,
                    2 * MAX_GRAPH_SIZE / rule.planes() as u64,
                    "vertices for this many values",
                )?;
            }
            sites.graph()?;
        }
        let starts = Some(self.model.starts())
            .filter(|starts| !starts.is_empty())
            .ok_or(SitesError::NoStart)?;
        let plan =
            Plan { sampler: self, chains, sites_as_lanes, starts, layouts: RefCell::default() };
        let hopeless = self.doubt.is_some() && settings.sweeps.is_none();
        let settings = &Settings {
            max_time: settings.max_time.or(hopeless.then_some(DOUBTED_TIME)),
            ..settings.clone()
        };
        let run = run_observed(
            &plan,
            settings,
            |pack| self.marginals.then(|| Tally::new(pack)),
            monitor,
        )?;
        let mut sampled = Sampled { report: run.report, marginals: None, packs: run.packs };
        if self.marginals {
            let tallies = run.observers.iter().flatten();
            let marginals =
                Marginals::new(self.model, sampled.packs.iter().zip(tallies), plan.starts.len());
            sampled.report.verdict = sampled.report.verdict.and(marginals.verdict());
            sampled.marginals = Some(marginals);
        }
        if let Some(reason) = &self.doubt {
            sampled.report.verdict = Err(Doubt::Unproven(reason.clone()));
        }
        Ok(sampled)
    }

    fn can_pack_sites(&self) -> bool {
        let uniform = |rule: &dyn PackedRule| {
            rule.marks().is_none() && rule.coins().iter().all(|coin| matches!(coin, Coin::Same(_)))
        };
        self.model.sites().lattice().is_some()
            && self.model.pinned().is_none()
            && matches!(&self.moves, Moves::Packed(rule) if uniform(&**rule))
    }

    /// A generous estimate of the memory that a run needs.
    fn bytes(&self, chains: usize, sites_as_lanes: bool) -> f64 {
        let sites = self.model.sites();
        let (vertices, values) = (sites.vertices() as f64, self.model.values() as f64);
        let (lanes, bits) = match &self.moves {
            Moves::Packed(rule) if sites_as_lanes => (chains as f64, 1.3 * rule.planes() as f64),
            Moves::Packed(rule) => (chains.next_multiple_of(8) as f64, 2.0 * rule.planes() as f64),
            Moves::Scalar(_) => (chains as f64, 32.0),
        };
        let lists =
            if sites_as_lanes { 0.0 } else { 32.0 * vertices + 16.0 * sites.edges() as f64 };
        let marginals =
            if self.marginals { 4.0 * lanes * (values - 1.0) + 16.0 * values + 64.0 } else { 0.0 };
        lists + vertices * (lanes * bits / 8.0 + marginals)
    }
}

/// A sampler whose engine is settled.
struct Plan<'s, 'a> {
    sampler: &'s SiteSampler<'a>,
    chains: usize,
    sites_as_lanes: bool,
    starts: Vec<Start>,
    /// By the number of chains in a pack.
    layouts: RefCell<HashMap<usize, Arc<Layout>>>,
}

impl<'a> Plan<'_, 'a> {
    fn engine(&self, chains: Range<usize>, streams: Streams) -> Box<dyn Engine + 'a> {
        let (model, sites) = (self.sampler.model, self.sampler.model.sites());
        match &self.sampler.moves {
            Moves::Scalar(starter) => {
                let start = &self.starts[chains.start % self.starts.len()];
                let state = (0..sites.vertices()).map(|site| start.value(sites, site)).collect();
                starter(state, streams.tile(chains.start, 1))
            }
            Moves::Packed(rule) => {
                let mut layouts = self.layouts.borrow_mut();
                let layout = layouts.entry(chains.len()).or_insert_with(|| {
                    Arc::new(match sites.lattice().filter(|_| self.sites_as_lanes) {
                        Some(lattice) => {
                            Layout::sites_as_lanes(lattice, sites.classes(), rule.planes())
                        }
                        None => Layout::chains_as_lanes(model, &**rule, chains.len()),
                    })
                });
                let mut packed = Packed::new(model, Arc::clone(rule), Arc::clone(layout), |tile| {
                    streams.tile(chains.start, 1 + tile)
                });
                for (number, start) in self.starts.iter().enumerate() {
                    let members =
                        chains.clone().filter(|chain| chain % self.starts.len() == number);
                    packed.start(
                        members.fold(0, |mask, chain| mask | 1 << (chain - chains.start)),
                        start,
                        sites,
                    );
                }
                Box::new(packed)
            }
        }
    }
}

impl<'a> Sampler for Plan<'_, 'a> {
    type Pack = Chains<'a>;

    fn quantities(&self) -> Vec<String> {
        self.sampler.model.quantities()
    }

    fn derived(&self) -> Derived<'_> {
        self.sampler.model.derived()
    }

    fn starts(&self) -> usize {
        self.starts.len()
    }

    fn packs(&self, chains: Range<usize>, streams: Streams) -> Vec<Chains<'a>> {
        let shared = matches!(self.sampler.moves, Moves::Packed(_)) && !self.sites_as_lanes;
        let size = if shared { PACK_CHAINS } else { 1 };
        let pack = |first: usize| {
            let members = first..chains.end.min(first + size);
            let engine = self.engine(members.clone(), streams);
            Chains {
                model: self.sampler.model,
                chains: members.len(),
                watched: self.sampler.model.watched_site().map(|site| engine.locate(site)),
                engine,
                symmetry: self.sampler.symmetry.map(|symmetry| (symmetry, streams.chain(first))),
                sweeps: 0,
            }
        };
        chains.clone().step_by(size).map(pack).collect()
    }

    fn default_chains(&self) -> usize {
        self.chains
    }

    fn has_one_state(&self) -> bool {
        self.sampler.model.has_one_state()
    }
}
