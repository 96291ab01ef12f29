//! ln Z of a model: exactly where that is cheap enough, and otherwise with an error bar.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use mcmc_kernels::path::{AnnealError, Annealed, Annealing, anneal};
use num_bigint::BigUint;

use crate::chains::PACK_CHAINS;
use crate::path::Route;
use crate::plan::Needs;
use crate::{Exact, ExactPlan, Model, SitesError};

/// [`CountMethod::Auto`] sums exactly if that is predicted to take no longer than this, nor than
/// half of any time limit.
const AUTO_EXACT_SECONDS: f64 = 10.0;

/// How to find ln Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CountMethod {
    /// Exactly, if that is predicted to take under ten seconds.
    #[default]
    Auto,
    /// By dynamic programming; see [`ExactPlan`].
    Exact,
    /// By [annealing](anneal) along the model's [path](Model::path).
    Estimate,
}

/// The choices for a count. Start from [`Counting::seeded`] and change what you need.
#[derive(Clone, Debug, PartialEq)]
pub struct Counting {
    /// The method.
    pub method: CountMethod,
    /// The seed and the wanted error of an estimate, and when either method gives up.
    pub annealing: Annealing,
}

impl Counting {
    /// Exactly, or else to a standard error of 0.01.
    #[must_use]
    pub fn seeded(seed: u64) -> Self {
        Self { method: CountMethod::Auto, annealing: Annealing::seeded(seed) }
    }
}

/// The sum Z of the weights of all states.
#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    /// Known exactly.
    Exact(Exact),
    /// Known to within the wanted error.
    Estimate(Annealed),
}

impl Count {
    /// ln Z, which is -∞ if no state is allowed.
    #[must_use]
    pub fn ln_z(&self) -> f64 {
        let (Self::Exact(Exact { ln_z, .. }) | Self::Estimate(Annealed { ln_z, .. })) = self;
        *ln_z
    }

    /// The standard error of ln Z, which is 0 if it is exact.
    #[must_use]
    pub fn error(&self) -> f64 {
        if let Self::Estimate(annealed) = self { annealed.error } else { 0.0 }
    }

    /// Z itself, if it is exact and counts states.
    #[must_use]
    pub fn states(&self) -> Option<&BigUint> {
        if let Self::Exact(exact) = self { exact.count.as_ref() } else { None }
    }
}

/// How far a count has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CountProgress {
    /// This share of an exact sum is done.
    Summed(f64),
    /// This is the best estimate so far.
    Estimated(Annealed),
}

/// Finds ln Z, and so the number of independent sets or colourings.
///
/// # Errors
/// [`SitesError::OutOfTime`] holds the best estimate, if the wanted error was not reached.
/// [`CountMethod::Exact`] fails as [`ExactPlan::new`] does.
pub fn count(model: &dyn Model, settings: &Counting) -> Result<Count, SitesError> {
    count_monitored(model, settings, &mut |_| {})
}

/// As [`count`], telling `progress` how far it has come.
///
/// # Errors
/// As [`count`].
pub fn count_monitored(
    model: &dyn Model,
    Counting { method, annealing }: &Counting,
    progress: &mut dyn FnMut(CountProgress),
) -> Result<Count, SitesError> {
    annealing.check()?;
    let (began, limit) = (Instant::now(), annealing.max_time.unwrap_or(Duration::MAX));
    let affordable = AUTO_EXACT_SECONDS.min(limit.as_secs_f64() / 2.0);
    let plan = (*method != CountMethod::Estimate).then(|| ExactPlan::new(model));
    let chosen = |plan: &ExactPlan| *method == CountMethod::Exact || plan.seconds() <= affordable;
    let mut keep_going = |share| {
        progress(CountProgress::Summed(share));
        if began.elapsed() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let summed = plan.filter(|plan| plan.as_ref().ok().is_none_or(chosen));
    match summed.map(|plan| plan?.run(&mut keep_going)) {
        Some(Ok(exact)) => return exact.map(Count::Exact).ok_or(SitesError::OutOfTime(None)),
        Some(Err(fault @ (SitesError::LogWeight(_) | SitesError::Asymmetric { .. }))) => {
            return Err(fault);
        }
        _ if model.has_no_state() => {
            return Ok(Count::Exact(Exact { ln_z: f64::NEG_INFINITY, count: Some(BigUint::ZERO) }));
        }
        Some(Err(refusal)) if *method == CountMethod::Exact => return Err(refusal),
        _ => {}
    }
    let needs =
        Needs { chains: Some(PACK_CHAINS), copies: rayon::current_num_threads(), marginals: false };
    let route = Route::new(model, None, needs)?;
    let max_time = annealing.max_time.map(|limit| limit.saturating_sub(began.elapsed()));
    let settings = Annealing { max_time, ..annealing.clone() };
    let mut progress = |&best: &Annealed| progress(CountProgress::Estimated(best));
    match anneal(&route, route.origin(), &settings, &mut progress) {
        Ok(annealed) => Ok(Count::Estimate(annealed)),
        Err(AnnealError::Run(error)) => Err(error.into()),
        Err(AnnealError::OutOfTime(best)) => Err(SitesError::OutOfTime(best)),
    }
}
