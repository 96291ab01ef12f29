//! The engine for kernels that cannot be packed: one chain, one site at a time.

use std::ops::Range;
use std::sync::Arc;

use markov_core::Stream;
use mcmc_kernels::{Fault, Kernel, Value};

use crate::Sites;
use crate::chains::{Engine, PACK_CHAINS};

/// What the chains of a sampler share.
pub(crate) struct Sweep<'a> {
    kernel: Box<dyn Kernel<Stream, State = Vec<Value>> + Send + Sync + 'a>,
    steps: usize,
    by_class: Vec<Vec<u32>>,
}

impl<'a> Sweep<'a> {
    /// A sweep is `steps` steps of `kernel`.
    pub(crate) fn new(
        kernel: Box<dyn Kernel<Stream, State = Vec<Value>> + Send + Sync + 'a>,
        steps: usize,
        sites: &Sites,
    ) -> Self {
        let mut by_class = vec![Vec::new(); sites.classes()];
        (0..sites.vertices()).for_each(|site| by_class[sites.class_of(site)].push(site as u32));
        Self { kernel, steps, by_class }
    }
}

pub(crate) struct Scalar<'a> {
    pub sweep: Arc<Sweep<'a>>,
    pub state: Vec<Value>,
    pub rng: Stream,
}

impl Engine for Scalar<'_> {
    fn sweep(&mut self) -> Result<(), Fault> {
        (0..self.sweep.steps)
            .try_for_each(|_| self.sweep.kernel.step(&mut self.state, &mut self.rng))
    }

    fn count(&self, value: Value, classes: Range<usize>, counts: &mut [u64; PACK_CHAINS]) {
        for class in self.sweep.by_class.iter().take(classes.end).skip(classes.start) {
            counts[0] += class
                .iter()
                .map(|&site| u64::from(self.state[site as usize] == value))
                .sum::<u64>();
        }
    }

    fn read(&self, _: usize, state: &mut [Value]) {
        state.copy_from_slice(&self.state);
    }

    fn slots(&self) -> usize {
        self.state.len()
    }

    fn tally(&self, value: Value, tally: &mut [u32]) {
        tally
            .iter_mut()
            .zip(&self.state)
            .for_each(|(count, &found)| *count += u32::from(found == value));
    }

    fn read_tally(&self, _: usize, tally: &[u32], by_site: &mut [u32]) {
        by_site.copy_from_slice(tally);
    }
}
