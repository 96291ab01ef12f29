//! A bounding chain on the packed engine.

use markov_core::Streams;
use mcmc_kernels::perfect::Coupling;
use mcmc_kernels::run::{Pack, Sampler};

use crate::engine::AnyEngine;
use crate::plan::Plan;
use crate::{Chains, UNKNOWN};

/// The chains of a pack, each standing for every state that agrees with it where it is known.
pub(super) struct Bounds<'s, 'a> {
    /// Starts chains at [`UNKNOWN`], wherever they are not pinned.
    plan: &'s Plan<'a>,
    pub pack: Chains<'a>,
}

impl<'s, 'a> Bounds<'s, 'a> {
    /// `lanes` chains must make one pack.
    pub(super) fn new(plan: &'s Plan<'a>, lanes: usize) -> Self {
        Self { plan, pack: plan.packs(0..lanes, Streams::new(0)).swap_remove(0) }
    }
}

impl Coupling for Bounds<'_, '_> {
    fn restart(&mut self) {
        if self.pack.sweeps > 0 {
            *self = Self::new(self.plan, self.pack.chains);
        }
    }

    fn begin_epoch(&mut self, streams: Streams) {
        let AnyEngine::Packed(packed) = &mut self.pack.engine else {
            unreachable!("the plan has a packed rule")
        };
        **packed = packed.fork(self.plan.model, |tile| streams.tile(0, tile));
    }

    fn step(&mut self) {
        self.pack.sweep().expect("only a weight on variety can fault, and there is none");
    }

    fn has_coalesced(&self) -> bool {
        self.pack.totals(UNKNOWN).all(|sites| sites == 0)
    }
}
