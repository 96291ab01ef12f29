//! The warm-up: rounds of doubling length, until one looks stationary.

use ndarray::{ArrayView3, Axis, s};

use super::driver::Driver;
use super::{Pack, Stage};
use crate::{Fault, stored_fields};

/// The length of the first round, and the draws taken in every round. The schedule ignores the
/// run's thinning, so that thinning never changes the chains.
const ROUND_DRAWS: u64 = 32;
/// A round with R-hat below this is several autocorrelation times long, and free of drift.
pub(super) const SETTLED_RHAT: f64 = 1.1;

/// How long a warm-up is.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u64),
    /// As long as is needed, up to this.
    AtMost(u64),
}

/// How the chains left their starts.
#[derive(Default)]
pub(super) struct Warmup {
    pub sweeps: u64,
    /// Whether it ended because the chains looked stationary.
    pub settled: bool,
    /// The chains, and the numbers measured for each.
    shape: (usize, usize),
    draws: Vec<f64>,
    /// The sweeps that each draw stands for.
    pub strides: Vec<u64>,
    /// The sweeps and the draws before the present round.
    round: (u64, usize),
}

stored_fields!(Warmup: sweeps, settled, shape, draws, strides, round);

impl Warmup {
    pub(super) fn new(chains: usize, quantities: usize) -> Self {
        Self { shape: (chains, quantities), ..Self::default() }
    }

    /// Shaped (draw, chain, quantity).
    pub(super) fn draws(&self) -> ArrayView3<'_, f64> {
        let shape = (self.strides.len(), self.shape.0, self.shape.1);
        ArrayView3::from_shape(shape, &self.draws).expect("every draw has the same shape")
    }

    /// Makes one slice of sweeps, unless the warm-up is over. The first so many quantities are `watched`.
    pub(super) fn advance<P: Pack>(
        &mut self,
        driver: &mut Driver<'_>,
        packs: &mut [P],
        length: Length,
        watched: usize,
    ) -> Result<bool, Fault> {
        let (Length::Fixed(end) | Length::AtMost(end)) = length;
        let round_end = |start: u64| start.saturating_add(start.max(ROUND_DRAWS)).min(end);
        let cut = driver.has_cut(Stage::Warmup);
        if cut || self.sweeps >= round_end(self.round.0) {
            self.settled = matches!(length, Length::AtMost(_))
                && self.round.0 > 0
                && packs.iter().all(Pack::is_tuned)
                && settled(self.draws().slice(s![self.round.1.., .., ..watched]));
            let goes_on = !cut && !self.settled && self.sweeps < end;
            packs.iter_mut().for_each(|pack| pack.end_round(goes_on));
            if !goes_on {
                return Ok(false);
            }
            self.round = (self.sweeps, self.strides.len());
        }
        let (stride, observers) =
            (self.round.0.max(ROUND_DRAWS) / ROUND_DRAWS, &mut vec![(); packs.len()]);
        let sweeps = self.sweeps..round_end(self.round.0);
        self.sweeps =
            driver.slice(Stage::Warmup, (packs, observers), sweeps, stride, |_, draws| {
                self.draws.extend(draws);
                self.strides.extend(std::iter::repeat_n(stride, draws.len_of(Axis(0))));
            })?;
        Ok(true)
    }
}

fn settled(round: ArrayView3<'_, f64>) -> bool {
    // The worst of very many quantities is higher by chance alone.
    let quantities = round.len_of(Axis(2)) as f64;
    let limit = 1.0 + (SETTLED_RHAT - 1.0) * (libm::log(quantities) / libm::log(50.0)).max(1.0);
    // Undefined figures are left to the verdict: more warm-up would not define them.
    round
        .axis_iter(Axis(2))
        .all(|draws| !mcmc_diagnostics::rhat(draws.t()).is_ok_and(|rhat| rhat >= limit))
}
