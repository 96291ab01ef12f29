//! The one loop that sweeps chains on threads, in slices short enough to watch the clock between.

use std::ops::Range;
use std::time::{Duration, Instant};

use ndarray::{ArrayView3, Axis};
use rayon::prelude::*;

use super::{Doubt, Monitor, Observer, Pack, Progress, Settings, Stage};
use crate::Fault;

/// Slices grow until they last about this long. Their length never changes a result.
const SLICE_TIME: Duration = Duration::from_millis(50);
/// A slice holds at most about this many measured numbers.
const SLICE_VALUES: usize = 1 << 16;
/// The share of the time limit after which a warm-up gives way, so that there are draws to show.
const WARMUP_SHARE: f64 = 0.9;

pub(super) struct Driver<'a> {
    pub monitor: &'a mut dyn Monitor,
    /// The numbers measured for each chain.
    quantities: usize,
    began: Instant,
    limit: Option<Duration>,
    slice: u64,
    /// The stage in which the time last ran out.
    late: Option<Stage>,
    stopped: bool,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        settings: &Settings,
        quantities: usize,
        monitor: &'a mut dyn Monitor,
    ) -> Self {
        let (began, limit) = (Instant::now(), settings.time_limit());
        Self { monitor, quantities, began, limit, slice: 1, late: None, stopped: false }
    }

    /// Why some stage was cut short, if one was.
    pub(super) fn interruption(&self) -> Option<Doubt> {
        if self.stopped { Some(Doubt::Stopped) } else { self.late.map(|_| Doubt::OutOfTime) }
    }

    /// How many times the time since `then` fits between then and the limit.
    pub(super) fn room_since(&self, then: Instant) -> f64 {
        let left = self.limit.unwrap_or(Duration::MAX).saturating_sub(then - self.began);
        left.as_secs_f64() / then.elapsed().as_secs_f64()
    }

    /// Whether a stage has to end where it is.
    pub(super) fn has_cut(&self, stage: Stage) -> bool {
        self.stopped || self.late == Some(stage)
    }

    /// Makes the first few of `sweeps`, measuring after every `stride`. Returns where it stopped.
    pub(super) fn slice<P: Pack, O: Observer<P>>(
        &mut self,
        stage: Stage,
        (packs, observers): (&mut [P], &mut [O]),
        sweeps: Range<u64>,
        stride: u64,
        record: impl FnOnce(&mut dyn Monitor, ArrayView3<'_, f64>),
    ) -> Result<u64, Fault> {
        let chains: usize = packs.iter().map(Pack::chains).sum();
        let most_draws = SLICE_VALUES.div_ceil(chains * self.quantities.max(1)) as u64;
        let began = Instant::now();
        let length =
            self.slice.min(sweeps.end - sweeps.start).min(most_draws.saturating_mul(stride));
        let slice = sweeps.start..sweeps.start + length;
        let draws = (slice.end / stride - slice.start / stride) as usize;
        let measured = sweep_all(packs, observers, &slice, stride, self.quantities)?;
        let views = packs.iter().zip(&measured).map(|(pack, values)| {
            ArrayView3::from_shape((draws, pack.chains(), self.quantities), values)
                .expect("each draw is whole")
        });
        let joined =
            ndarray::concatenate(Axis(1), &views.collect::<Vec<_>>()).expect("packs keep in step");
        record(self.monitor, joined.view());

        let pace = SLICE_TIME.as_secs_f64() / began.elapsed().as_secs_f64();
        self.slice = ((length as f64 * pace) as u64).clamp(1, self.slice.saturating_mul(8));
        let progress = Progress { stage, sweeps: slice.end, goal: sweeps.end };
        self.stopped = self.monitor.progress(progress).is_break();
        let share = if stage == Stage::Warmup { WARMUP_SHARE } else { 1.0 };
        let late =
            |limit: Duration| self.began.elapsed().as_secs_f64() > share * limit.as_secs_f64();
        if slice.end < sweeps.end && self.limit.is_some_and(late) {
            self.late = Some(stage);
        }
        Ok(slice.end)
    }
}

/// Takes every pack through `sweeps`, and returns what each measured.
fn sweep_all<P: Pack, O: Observer<P>>(
    packs: &mut [P],
    observers: &mut [O],
    sweeps: &Range<u64>,
    stride: u64,
    quantities: usize,
) -> Result<Vec<Vec<f64>>, Fault> {
    let sweep_one = |(pack, observer): (&mut P, &mut O)| {
        let mut values = Vec::new();
        let mut until_draw = stride - sweeps.start % stride;
        for _ in sweeps.clone() {
            pack.sweep()?;
            until_draw -= 1;
            if until_draw == 0 {
                until_draw = stride;
                let filled = values.len();
                values.resize(filled + pack.chains() * quantities, f64::NAN);
                pack.measure(&mut values[filled..]);
                observer.observe(pack);
            }
        }
        pack.check().map(|()| values)
    };
    // The scope moves a lone pack onto the pool too, where splitting a sweep is cheap.
    let results: Vec<_> = rayon::scope(|_| {
        packs.par_iter_mut().zip(observers).with_max_len(1).map(sweep_one).collect()
    });
    results.into_iter().collect()
}
