//! Running chains as a model sees them, whichever engine holds them.

use markov_core::Stream;
use mcmc_kernels::run::Pack;
use mcmc_kernels::stored::{Archive, Stored, StoredError};
use mcmc_kernels::{Choices, Fault, Value};

use crate::Model;
use crate::engine::{AnyEngine, Engine, Place};
use crate::lattice::Point;

/// The most chains in one pack: a word's worth.
pub(crate) const PACK_CHAINS: usize = 64;
/// The most phases that sites have.
const PHASES: usize = 4;
/// The stream's words that are set aside for one sweep's shifts; about 384 are needed.
const SHIFT_WORDS: u128 = 1 << 10;

/// What a model can learn of its edges, in the form that is cheap for the engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edges<'a> {
    /// For each packed chain, the edges whose ends agree, or that are [marked](crate::Rule::marks) and do not.
    Content(Vec<u64>),
    /// The state of the one chain, before any shift or rotation.
    Unpacked(&'a [Value]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symmetry {
    /// Of the sites, round a lattice.
    Shifts,
    /// Of the values, modulo their number.
    Rotations,
}

/// Up to 64 chains of one model.
pub struct Chains<'a> {
    pub(crate) model: &'a dyn Model,
    pub(crate) engine: AnyEngine<'a>,
    pub(crate) chains: usize,
    /// The symmetries among the moves, and their source. The stored states stay as they are, and
    /// each sweep's symmetry is applied as they are read.
    pub(crate) symmetry: Option<(Symmetry, Stream)>,
    pub(crate) sweeps: u64,
    pub(crate) watched: Option<Place>,
}

/// How many sites have some value, in each phase of each chain.
#[derive(Clone, Debug)]
pub struct PhaseCounts {
    /// The row after the phases counts the sites outside them.
    counts: [[u64; PACK_CHAINS]; PHASES + 1],
    phases: usize,
    turns: [u8; PACK_CHAINS],
}

impl PhaseCounts {
    /// The count in the first [phase](crate::Sites::phases), less that in the second.
    #[must_use]
    #[inline]
    pub fn imbalance(&self, chain: usize) -> i64 {
        self.in_phase(chain, 0) as i64 - self.in_phase(chain, 1) as i64
    }

    /// The count over all sites.
    #[must_use]
    #[inline]
    pub fn total(&self, chain: usize) -> u64 {
        self.counts.iter().map(|counts| counts[chain]).sum()
    }

    #[inline]
    fn in_phase(&self, chain: usize, phase: usize) -> u64 {
        let stored = phase + usize::from(self.turns[chain]);
        self.counts[if stored < self.phases { stored } else { stored - self.phases }][chain]
    }

    /// The largest count in a phase, less the smallest.
    #[must_use]
    #[inline]
    pub fn spread(&self, chain: usize) -> u64 {
        let counts = self.counts[..self.phases].iter().map(|counts| counts[chain]);
        counts.clone().max().unwrap_or(0) - counts.min().unwrap_or(0)
    }
}

impl Chains<'_> {
    /// Counts the sites that have `value` before any [rotation](Chains::rotations).
    #[must_use]
    pub fn count(&self, value: Value) -> PhaseCounts {
        let mut found = self.no_counts();
        for phase in 0..found.phases {
            self.engine.count(value, phase..phase + 1, &mut found.counts[phase]);
        }
        self.engine.count(value, found.phases..usize::MAX, &mut found.counts[found.phases]);
        found
    }

    /// Visits the [count](Chains::count) of each value in turn, which takes one pass if there are many.
    pub fn for_each_count(&self, mut visit: impl FnMut(Value, &PhaseCounts)) {
        let (values, phases) = (self.model.values(), self.model.sites().phases());
        let Some(mut histogram) = self.engine.histogram(values, phases) else {
            return (0..values as Value).for_each(|value| visit(value, &self.count(value)));
        };
        let mut found = self.no_counts();
        for value in 0..values {
            for (class, counts) in found.counts[..=phases].iter_mut().enumerate() {
                counts[..self.chains].copy_from_slice(
                    &histogram.of_class(class)[value * self.chains..][..self.chains],
                );
            }
            visit(value as Value, &found);
        }
    }

    /// Zeros, with the turn that each chain's shift gives its phases.
    #[inline(always)]
    fn no_counts(&self) -> PhaseCounts {
        let sites = self.model.sites();
        let phases = sites.phases();
        let mut found =
            PhaseCounts { counts: [[0; PACK_CHAINS]; PHASES + 1], phases, turns: [0; PACK_CHAINS] };
        if let (Some(lattice), Some(shifts)) = (sites.lattice(), self.shifts()) {
            found
                .turns
                .iter_mut()
                .zip(shifts)
                .for_each(|(turn, shift)| *turn = lattice.phase(shift) as u8);
        }
        found
    }

    /// How many sites of each chain have `value`: [`Chains::count`] without its phases, and quicker.
    pub fn totals(&self, value: Value) -> impl Iterator<Item = u64> {
        let mut counts = [0; PACK_CHAINS];
        self.engine.count(value, 0..usize::MAX, &mut counts);
        counts.into_iter().take(self.chains)
    }

    /// The state of the edges.
    #[must_use]
    pub fn edges(&self) -> Edges<'_> {
        self.engine.edges()
    }

    /// What has to be added to each chain's values, modulo their number. It is 0 unless
    /// [rotations](crate::SiteSampler::with_rotations) are among the moves.
    pub fn rotations(&self) -> impl Iterator<Item = Value> {
        let (mut rng, values) = (self.source_of(Symmetry::Rotations), self.model.values());
        (0..self.chains).map(move |_| rng.as_mut().map_or(0, |rng| rng.index(values) as Value))
    }

    /// The stream of a symmetry at this sweep. It depends on the sweep's number alone, so looking changes nothing.
    fn source_of(&self, wanted: Symmetry) -> Option<Stream> {
        let mut rng = self.symmetry.as_ref().filter(|(symmetry, _)| *symmetry == wanted)?.1.clone();
        rng.set_word_pos(u128::from(self.sweeps) * SHIFT_WORDS);
        Some(rng)
    }

    /// How many distinct values each chain has.
    pub fn varieties(&self) -> impl Iterator<Item = usize> {
        self.engine.varieties(self.model.values()).into_iter().take(self.chains)
    }

    /// The value of the model's [watched site](Model::watched_site) in one chain, before any shift.
    #[must_use]
    pub fn watched_value(&self, chain: usize) -> Option<Value> {
        self.watched.filter(|_| chain < self.chains).map(|place| self.engine.value(chain, place))
    }

    /// The value of every site of one chain.
    ///
    /// # Panics
    /// If the chain is out of range.
    #[must_use]
    pub fn state(&self, chain: usize) -> Vec<Value> {
        assert!(chain < self.chains, "there is no chain {chain} among {}", self.chains);
        let sites = self.model.sites();
        let mut state = vec![0; sites.vertices()];
        self.engine.read(chain, &mut state);
        if let (Some(lattice), Some(shift)) =
            (sites.lattice(), self.shifts().and_then(|mut all| all.nth(chain)))
        {
            lattice.shift(&mut state, shift);
        }
        if let Some(turn @ 1..) = self.rotations().nth(chain) {
            let values = self.model.values() as Value;
            state.iter_mut().for_each(|value| {
                *value = (*value + turn).min((*value + turn).wrapping_sub(values))
            });
        }
        state
    }

    /// Each chain's uniform shift.
    fn shifts(&self) -> Option<impl Iterator<Item = Point>> {
        let (mut rng, lattice) = (self.source_of(Symmetry::Shifts)?, self.model.sites().lattice()?);
        let mut along =
            move |axis| if lattice.side(axis) == 1 { 0 } else { rng.index(lattice.side(axis)) };
        Some((0..self.chains).map(move |_| [along(0), along(1), along(2)]))
    }
}

impl Pack for Chains<'_> {
    fn chains(&self) -> usize {
        self.chains
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        self.sweeps += 1;
        match &mut self.engine {
            AnyEngine::Packed(engine) => engine.sweep(),
            AnyEngine::Softened(engine) => engine.sweep(),
            AnyEngine::Other(engine) => engine.sweep(),
        }
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        self.sweeps.store(archive)?;
        match &mut self.engine {
            AnyEngine::Packed(engine) => engine.store(archive),
            AnyEngine::Softened(engine) => {
                let place = engine.state.place;
                engine.store(archive).map(|()| engine.state.place = place)
            }
            AnyEngine::Other(engine) => engine.store(archive),
        }
    }

    fn measure(&self, draws: &mut [f64]) {
        self.model.measure(self, draws);
    }

    fn check(&self) -> Result<(), Fault> {
        self.engine.check()
    }
}
