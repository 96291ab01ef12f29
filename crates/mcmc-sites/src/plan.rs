//! Choosing the engine for a model's moves, and starting chains on it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use markov_core::Streams;
use mcmc_kernels::run::{Derived, Sampler};

use crate::chains::{PACK_CHAINS, Symmetry};
use crate::device::{Program, Remote};
use crate::engine::AnyEngine;
use crate::error::ensure_at_most;
use crate::packed::{Layout, Packed, PackedRule};
use crate::path::Placed;
use crate::scalar::{Starter, Sweep};
use crate::{Chains, Coin, MAX_GRAPH_SIZE, Model, SitesError, Start, ensure_memory};

/// A lattice packs its sites into lanes once it has this many for each chain. Below that, its
/// lines are too short, and chains fill the lanes better.
const SITES_PER_CHAIN: usize = 256;
/// From this many sites, four chains on a lattice cost less than a word of chains.
const FEW_CHAINS_FROM: usize = 4096;

#[derive(Clone)]
pub(crate) enum Moves<'a> {
    Packed(Arc<dyn PackedRule + 'a>),
    Softened(Arc<Sweep<'a, Placed>>),
    Scalar(Starter<'a>),
    Device(Arc<dyn Program>),
}

/// What a run will ask of its engine.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    /// By default, what suits the engine.
    pub chains: Option<usize>,
    /// The most states that each chain holds at once.
    pub copies: usize,
    pub marginals: bool,
}

/// A model whose engine is settled.
pub(crate) struct Plan<'a> {
    pub model: &'a dyn Model,
    pub patience: Option<u64>,
    moves: Moves<'a>,
    symmetry: Option<Symmetry>,
    chains: usize,
    pub sites_as_lanes: bool,
    starts: Vec<Start>,
    /// By the number of chains in a pack.
    layouts: Mutex<HashMap<usize, Arc<Layout>>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        model: &'a dyn Model,
        moves: Moves<'a>,
        symmetry: Option<Symmetry>,
        starts: Vec<Start>,
        needs: Needs,
    ) -> Result<Self, SitesError> {
        let sites = model.sites();
        let rule = if let Moves::Packed(rule) = &moves { Some(&**rule) } else { None };
        let uniform = |rule: &dyn PackedRule| {
            rule.marks().is_none() && rule.coins().iter().all(|coin| matches!(coin, Coin::Same(_)))
        };
        let can_pack_sites =
            sites.lattice().is_some() && model.pinned().is_none() && rule.is_some_and(uniform);
        let (remote, large) =
            (matches!(moves, Moves::Device(_)), sites.vertices() >= FEW_CHAINS_FROM);
        let few = if remote { large } else { rule.is_none() || can_pack_sites && large };
        let chains = needs.chains.unwrap_or(if few { 4 } else { PACK_CHAINS });
        let sites_as_lanes =
            remote || can_pack_sites && sites.vertices() / SITES_PER_CHAIN >= chains;
        let planes = rule.map(PackedRule::planes).or(remote.then_some(1));
        let (layouts, patience) = (Mutex::default(), None);
        let plan =
            Self { model, patience, moves, symmetry, chains, sites_as_lanes, starts, layouts };
        ensure_memory(plan.bytes(planes, needs))?;
        if !sites_as_lanes {
            if let Some(planes) = planes {
                // Cells are numbered in 32 bits, padding included.
                let limit = 2 * MAX_GRAPH_SIZE / planes as u64;
                ensure_at_most(sites.vertices() as f64, limit, "vertices for this many values")?;
            }
            sites.graph()?;
        }
        if plan.starts.is_empty() { Err(SitesError::NoStart) } else { Ok(plan) }
    }

    /// A generous estimate of the memory that a run needs, given the planes of a packed rule.
    fn bytes(&self, planes: Option<usize>, needs: Needs) -> f64 {
        let sites = self.model.sites();
        let (vertices, values) = (sites.vertices() as f64, self.model.values() as f64);
        let (lanes, bits) = match planes {
            Some(planes) if self.sites_as_lanes => (self.chains as f64, 1.3 * planes as f64),
            Some(planes) => (self.chains.next_multiple_of(8) as f64, 2.0 * planes as f64),
            None => (self.chains as f64, 32.0),
        };
        let lists =
            if self.sites_as_lanes { 0.0 } else { 32.0 * vertices + 16.0 * sites.edges() as f64 };
        let marginals =
            if needs.marginals { 4.0 * lanes * (values - 1.0) + 16.0 * values + 64.0 } else { 0.0 };
        lists + vertices * (needs.copies as f64 * lanes * bits / 8.0 + marginals)
    }

    fn engine(&self, chains: Range<usize>, streams: Streams) -> AnyEngine<'a> {
        let (model, sites) = (self.model, self.model.sites());
        let stream = |tile: usize| streams.tile(chains.start, 1 + tile);
        let listed = || {
            let start = &self.starts[chains.start % self.starts.len()];
            (0..sites.vertices()).map(|site| start.value(sites, site)).collect()
        };
        let rule = match &self.moves {
            Moves::Scalar(starter) => return AnyEngine::Other(starter(listed(), stream(0))),
            Moves::Softened(sweep) => {
                return AnyEngine::Softened(Box::new(sweep.start(listed(), stream(0))));
            }
            Moves::Device(program) => {
                let starts: Vec<&Start> =
                    chains.clone().map(|chain| &self.starts[chain % self.starts.len()]).collect();
                let resident = program.start(sites, &starts, stream(0));
                return AnyEngine::Other(Box::new(Remote::new(
                    resident,
                    starts.len(),
                    sites.vertices(),
                )));
            }
            Moves::Packed(rule) => rule,
        };
        let layout = || {
            Arc::new(match sites.lattice().filter(|_| self.sites_as_lanes) {
                Some(lattice) => Layout::sites_as_lanes(lattice, sites.classes(), rule.planes()),
                None => Layout::chains_as_lanes(model, &**rule, chains.len()),
            })
        };
        let mut layouts = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        let layout = Arc::clone(layouts.entry(chains.len()).or_insert_with(layout));
        drop(layouts);
        let mut packed = Packed::new(model, Arc::clone(rule), layout, stream);
        for (number, start) in self.starts.iter().enumerate() {
            let members = chains.clone().filter(|chain| chain % self.starts.len() == number);
            let mask = members.fold(0, |mask, chain| mask | 1 << (chain - chains.start));
            packed.start(mask, start, sites);
        }
        AnyEngine::Packed(Box::new(packed))
    }
}

impl<'a> Sampler for Plan<'a> {
    type Pack = Chains<'a>;

    fn quantities(&self) -> Vec<String> {
        self.model.quantities()
    }

    fn derived(&self) -> Derived<'_> {
        self.model.derived()
    }

    fn starts(&self) -> usize {
        self.starts.len()
    }

    fn packs(&self, chains: Range<usize>, streams: Streams) -> Vec<Chains<'a>> {
        let size = match &self.moves {
            Moves::Packed(_) if !self.sites_as_lanes => PACK_CHAINS,
            Moves::Device(program) => program.pack_size(),
            _ => 1,
        };
        let pack = |first: usize| {
            let members = first..chains.end.min(first + size);
            let engine = self.engine(members.clone(), streams);
            Chains {
                model: self.model,
                chains: members.len(),
                watched: self.model.watched_site().map(|site| engine.locate(site)),
                engine,
                symmetry: self.symmetry.map(|symmetry| (symmetry, streams.chain(first))),
                sweeps: 0,
            }
        };
        chains.clone().step_by(size).map(pack).collect()
    }

    fn default_chains(&self) -> usize {
        self.chains
    }

    fn has_one_state(&self) -> bool {
        self.model.has_one_state()
    }

    fn patience(&self) -> Option<u64> {
        self.patience
    }
}
