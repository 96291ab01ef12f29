//! Chains that can follow any law on a model's path.

use std::ops::Range;
use std::sync::Arc;

use markov_core::Streams;
use mcmc_kernels::path::{Energy, Origin, Replicas};
use mcmc_kernels::run::{Derived, Pack, Sampler};
use mcmc_kernels::stored::{Archive, StoredError};
use mcmc_kernels::{Fault, Value};

use super::RulePath;
use super::softened::Softened;
use crate::chains::{Edges, Symmetry};
use crate::checks::checked_starts;
use crate::engine::AnyEngine;
use crate::plan::{Moves, Needs, Plan};
use crate::scalar::Sweep;
use crate::{Chains, Model, SitesError, Start};

/// After log₂ n and so many more sweeps at place 0, a site that was never drawn afresh is left in
/// one chain of sixteen million.
const FRESH_SWEEPS: u64 = 24;
/// A sweep over this many sites and edges of one unpacked chain is worth another thread's while.
const HEAVY_WORK: usize = 2048;
/// The packed engine does about this many in the time of one.
const PACKED_GAIN: usize = 64;

enum Way<'a> {
    Packed(Box<dyn RulePath + 'a>),
    Softened(Arc<Softened<'a>>),
}

/// A model's path, with the engine that walks it.
pub(crate) struct Route<'a> {
    plan: Plan<'a>,
    way: Arc<Way<'a>>,
    has_starts: bool,
}

impl<'a> Route<'a> {
    pub(crate) fn new(
        model: &'a dyn Model,
        symmetry: Option<Symmetry>,
        needs: Needs,
    ) -> Result<Self, SitesError> {
        let way = match model.path() {
            Some(path) => Way::Packed(path),
            None => Way::Softened(Arc::new(Softened::new(model)?)),
        };
        let moves = match &way {
            Way::Packed(path) => Moves::Packed(path.rule(1.0).0),
            Way::Softened(kernel) => {
                Moves::Softened(Sweep::new(Arc::clone(kernel) as _, 1, model.sites()))
            }
        };
        let mut starts = checked_starts(model)?;
        let has_starts = !starts.is_empty();
        if !has_starts {
            // Below the top, only the sites' own weights forbid anything.
            let first_allowed = |site| {
                let allowed = |&value: &Value| model.site_log_weight(site, value).is_finite();
                (0..model.values() as Value).find(allowed).ok_or(SitesError::NoStart)
            };
            let values = (0..model.sites().vertices()).map(first_allowed);
            starts.push(Start::BySite(values.collect::<Result<_, _>>()?));
        }
        let plan = Plan::new(model, moves, symmetry, starts, needs)?;
        Ok(Self { plan, way: Arc::new(way), has_starts })
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin {
            ln_z: match &*self.way {
                Way::Packed(path) => path.ln_z(),
                Way::Softened(kernel) => kernel.ln_z(),
            },
            sweeps: u64::from(self.plan.model.sites().vertices().ilog2()) + FRESH_SWEEPS,
            has_starts: self.has_starts,
        }
    }
}

impl<'a> Sampler for Route<'a> {
    type Pack = Replica<'a>;

    fn quantities(&self) -> Vec<String> {
        self.plan.quantities()
    }

    fn derived(&self) -> Derived<'_> {
        self.plan.derived()
    }

    fn starts(&self) -> usize {
        self.plan.starts()
    }

    fn packs(&self, chains: Range<usize>, streams: Streams) -> Vec<Replica<'a>> {
        let mut next = chains.start;
        let replica = |chains: Chains<'a>| {
            let first = next;
            next += chains.chains;
            Replica { chains, way: Arc::clone(&self.way), streams, first }
        };
        self.plan.packs(chains, streams).into_iter().map(replica).collect()
    }

    fn default_chains(&self) -> usize {
        self.plan.default_chains()
    }

    fn has_one_state(&self) -> bool {
        self.plan.has_one_state()
    }
}

pub(crate) struct Replica<'a> {
    pub chains: Chains<'a>,
    way: Arc<Way<'a>>,
    streams: Streams,
    /// The number of the first chain.
    first: usize,
}

impl Pack for Replica<'_> {
    fn chains(&self) -> usize {
        self.chains.chains
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        self.chains.sweep()
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        self.chains.store(archive)
    }

    fn measure(&self, draws: &mut [f64]) {
        self.chains.measure(draws);
    }
}

impl Replicas for Replica<'_> {
    fn move_to(&mut self, place: f64) {
        match (&mut self.chains.engine, &*self.way) {
            (AnyEngine::Packed(packed), Way::Packed(path)) => {
                packed.follow(self.chains.model, path.rule(place).0, place);
            }
            (AnyEngine::Softened(scalar), _) => scalar.state.place = place,
            _ => unreachable!("the route chose the engine"),
        }
    }

    fn fork(&self, place: f64, branch: u64) -> Self {
        let (model, chains, first) = (self.chains.model, self.chains.chains, self.first);
        let stream = |tile| self.streams.branch(branch).tile(first, 1 + tile);
        let engine = match &self.chains.engine {
            AnyEngine::Packed(packed) => AnyEngine::Packed(Box::new(packed.fork(model, stream))),
            AnyEngine::Softened(scalar) => AnyEngine::Softened(Box::new(scalar.fork(stream(0)))),
            AnyEngine::Other(_) => unreachable!("the route chose the engine"),
        };
        // A fork is never measured, so it needs neither the symmetry nor the watched site.
        let chains = Chains { model, engine, chains, symmetry: None, sweeps: 0, watched: None };
        let mut fork = Self { chains, way: Arc::clone(&self.way), streams: self.streams, first };
        fork.move_to(place);
        fork
    }

    fn energies(&self, energies: &mut [Energy]) {
        match &*self.way {
            Way::Packed(path) => path.energies(&self.chains, energies),
            Way::Softened(kernel) => {
                if let Edges::Unpacked(state) = self.chains.edges() {
                    energies[0] = kernel.energy(state);
                }
            }
        }
        if let Some(log_weight) = self.chains.model.variety_log_weight() {
            for (energy, used) in energies.iter_mut().zip(self.chains.varieties()) {
                energy.linear += log_weight(used);
            }
        }
    }

    fn exchange(&mut self, other: &mut Self, chains: u64) {
        match (&mut self.chains.engine, &mut other.chains.engine) {
            _ if chains == 0 => {}
            (AnyEngine::Packed(own), AnyEngine::Packed(other)) => own.exchange(other, chains),
            (AnyEngine::Softened(own), AnyEngine::Softened(other)) => {
                std::mem::swap(&mut own.state.values, &mut other.state.values);
            }
            _ => unreachable!("the route chose the engine"),
        }
    }

    fn is_heavy(&self) -> bool {
        let sites = self.chains.model.sites();
        let gain = if matches!(*self.way, Way::Packed(_)) { PACKED_GAIN } else { 1 };
        (sites.vertices() + sites.edges()) * self.chains.chains >= HEAVY_WORK * gain
    }
}
