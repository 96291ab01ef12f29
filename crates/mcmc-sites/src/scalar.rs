//! The engine for kernels that cannot be packed: one chain, one site at a time.

use std::ops::Range;
use std::sync::Arc;

use markov_core::Stream;
use mcmc_kernels::stored::{Archive, Stored, StoredError};
use mcmc_kernels::{Fault, Kernel, Value};

use crate::Sites;
use crate::chains::{Edges, PACK_CHAINS};
use crate::engine::{Engine, Histogram, Place, tally_state};
use crate::law::variety;

/// The state of a site kernel: a value for each site, and any caches that follow from those.
pub trait SiteState: From<Vec<Value>> + AsRef<[Value]> + Send + Sync {}

impl<S: From<Vec<Value>> + AsRef<[Value]> + Send + Sync> SiteState for S {}

/// Starts chains of one kernel, whatever the type of its state.
pub(crate) type Starter<'a> =
    Arc<dyn Fn(Vec<Value>, Stream) -> Box<dyn Engine + 'a> + Send + Sync + 'a>;

type Step<'a, S> = dyn Kernel<Stream, State = S> + Send + Sync + 'a;

/// A sweep is `steps` steps of `kernel`.
pub(crate) fn starter<'a, S: SiteState + 'a>(
    kernel: Box<Step<'a, S>>,
    steps: usize,
    sites: &Sites,
) -> Starter<'a> {
    let sweep = Sweep::new(kernel.into(), steps, sites);
    Arc::new(move |values, rng| Box::new(sweep.start(values, rng)))
}

/// What the chains of a sampler share.
pub(crate) struct Sweep<'a, S> {
    kernel: Arc<Step<'a, S>>,
    steps: usize,
    /// The sites, class by class.
    by_class: Vec<u32>,
    /// Where each class begins among them, and where the last ends.
    bounds: Vec<usize>,
}

impl<'a, S: SiteState> Sweep<'a, S> {
    pub(crate) fn new(kernel: Arc<Step<'a, S>>, steps: usize, sites: &Sites) -> Arc<Self> {
        let mut by_class = vec![Vec::new(); sites.classes()];
        (0..sites.vertices()).for_each(|site| by_class[sites.class_of(site)].push(site as u32));
        let ends = by_class
            .iter()
            .scan(0, |end, class| Some(*end + class.len()).inspect(|&next| *end = next));
        let bounds = std::iter::once(0).chain(ends).collect();
        Arc::new(Self { kernel, steps, by_class: by_class.concat(), bounds })
    }

    fn sites_of(&self, classes: Range<usize>) -> &[u32] {
        let bound = |class: usize| self.bounds[class.min(self.bounds.len() - 1)];
        &self.by_class[bound(classes.start)..bound(classes.end)]
    }

    pub(crate) fn start(self: &Arc<Self>, values: Vec<Value>, rng: Stream) -> Scalar<'a, S> {
        Scalar { sweep: Arc::clone(self), state: values.into(), rng }
    }
}

pub(crate) struct Scalar<'a, S> {
    sweep: Arc<Sweep<'a, S>>,
    pub state: S,
    rng: Stream,
}

impl<S: SiteState> Scalar<'_, S> {
    /// The same values on another stream.
    pub(crate) fn fork(&self, rng: Stream) -> Self {
        self.sweep.start(self.state.as_ref().to_vec(), rng)
    }
}

impl<S: SiteState> Stored for Scalar<'_, S> {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        let mut values = self.state.as_ref().to_vec();
        archive.all([&mut &mut values[..], &mut self.rng])?;
        if archive.is_reading() {
            self.state = values.into();
        }
        Ok(())
    }
}

impl<S: SiteState> Engine for Scalar<'_, S> {
    fn sweep(&mut self) -> Result<(), Fault> {
        (0..self.sweep.steps)
            .try_for_each(|_| self.sweep.kernel.step(&mut self.state, &mut self.rng))
    }

    fn edges(&self) -> Edges<'_> {
        Edges::Unpacked(self.state.as_ref())
    }

    fn varieties(&self, values: usize) -> [usize; PACK_CHAINS] {
        let state = self.state.as_ref();
        if values > 8 * state.len() {
            return [variety(state.iter().copied()); PACK_CHAINS];
        }
        let mut unseen = vec![true; values];
        let firsts = state.iter().filter(|&&value| std::mem::take(&mut unseen[value as usize]));
        [firsts.take(values).count(); PACK_CHAINS]
    }

    fn locate(&self, site: usize) -> Place {
        (site, 0)
    }

    fn value(&self, _: usize, (site, _): Place) -> Value {
        self.state.as_ref()[site]
    }

    fn count(&self, value: Value, classes: Range<usize>, counts: &mut [u64; PACK_CHAINS]) {
        let (sites, state) = (self.sweep.sites_of(classes), self.state.as_ref());
        counts[0] +=
            sites.iter().map(|&site| u64::from(state[site as usize] == value)).sum::<u64>();
    }

    fn histogram(&self, values: usize, phases: usize) -> Option<Histogram> {
        // With two values, increments of one counter would wait for each other.
        let (mut histogram, state) =
            ((values > 2).then(|| Histogram::new(values, phases, 1))?, self.state.as_ref());
        for class in 0..=phases {
            let sites =
                self.sweep.sites_of(class..if class < phases { class + 1 } else { usize::MAX });
            let counts = histogram.of_class(class);
            sites.iter().for_each(|&site| counts[state[site as usize] as usize] += 1);
        }
        Some(histogram)
    }

    fn read(&self, _: usize, state: &mut [Value]) {
        state.copy_from_slice(self.state.as_ref());
    }

    fn slots(&self) -> usize {
        self.state.as_ref().len()
    }

    fn tally(&self, tallies: &mut [Vec<u32>]) {
        tally_state(tallies, 0, self.state.as_ref());
    }

    fn read_tally(&self, _: usize, tally: &[u32], by_site: &mut [u32]) {
        by_site.copy_from_slice(tally);
    }
}
