//! Chains on a device, as an engine.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use mcmc_kernels::stored::{Archive, Stored, StoredError};
use mcmc_kernels::{Fault, Value};

use super::{Census, Resident};
use crate::chains::{Edges, PACK_CHAINS};
use crate::engine::{Engine, Place, tally_state};

pub(crate) struct Remote {
    resident: Mutex<Box<dyn Resident>>,
    chains: usize,
    vertices: usize,
    /// Since the last sweep.
    census: OnceLock<Vec<Census>>,
    /// Looking cannot fail, so a failure waits here for [`Engine::check`].
    fault: OnceLock<Fault>,
}

impl Remote {
    pub(crate) fn new(resident: Box<dyn Resident>, chains: usize, vertices: usize) -> Self {
        let (census, fault) = Default::default();
        Self { resident: Mutex::new(resident), chains, vertices, census, fault }
    }

    fn ask<T>(&self, ask: impl FnOnce(&mut dyn Resident) -> Result<T, Fault>) -> Option<T> {
        let mut resident = self.resident.lock().unwrap_or_else(PoisonError::into_inner);
        self.check().and_then(|()| ask(&mut **resident)).map_err(|fault| self.fault.set(fault)).ok()
    }

    fn census(&self) -> &[Census] {
        let blank = || vec![Census::default(); self.chains];
        self.census.get_or_init(|| self.ask(|resident| resident.census()).unwrap_or_else(blank))
    }

    fn state(&self, chain: usize) -> Vec<Value> {
        let mut state = vec![0; self.vertices];
        self.read(chain, &mut state);
        state
    }
}

impl Stored for Remote {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        self.census.take();
        self.ask(|resident| resident.store(archive)).unwrap_or(Err(StoredError::Device))
    }
}

impl Engine for Remote {
    fn sweep(&mut self) -> Result<(), Fault> {
        self.census.take();
        self.ask(|resident| resident.sweep());
        self.check()
    }

    fn check(&self) -> Result<(), Fault> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    fn count(&self, value: Value, classes: Range<usize>, counts: &mut [u64; PACK_CHAINS]) {
        for (count, census) in counts.iter_mut().zip(self.census()) {
            let classes = census.classes.iter().take(classes.end).skip(classes.start);
            *count += classes.filter_map(|class| class.get(value as usize)).sum::<u64>();
        }
    }

    fn edges(&self) -> Edges<'_> {
        Edges::Content(self.census().iter().map(|census| census.agreeing).collect())
    }

    fn varieties(&self, _values: usize) -> [usize; PACK_CHAINS] {
        let variety = |census: &Census| {
            (0..2).filter(|&value| census.classes.iter().any(|class| class[value] > 0)).count()
        };
        std::array::from_fn(|chain| self.census().get(chain).map_or(0, variety))
    }

    fn locate(&self, site: usize) -> Place {
        (0, site)
    }

    fn value(&self, chain: usize, (_, site): Place) -> Value {
        self.state(chain)[site]
    }

    fn read(&self, chain: usize, state: &mut [Value]) {
        self.ask(|resident| resident.read(chain, state));
    }

    fn slots(&self) -> usize {
        self.chains * self.vertices
    }

    fn tally(&self, tallies: &mut [Vec<u32>]) {
        for chain in 0..self.chains {
            tally_state(tallies, chain * self.vertices, &self.state(chain));
        }
    }

    fn read_tally(&self, chain: usize, tally: &[u32], by_site: &mut [u32]) {
        by_site.copy_from_slice(&tally[chain * self.vertices..][..self.vertices]);
    }
}
