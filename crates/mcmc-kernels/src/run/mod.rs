//! The runner: warm-up, thinning, threads, observers and stopping, for every sampler.
//!
//! ```
//! use mcmc_kernels::run::{KernelSampler, Settings, run};
//! use mcmc_kernels::{Hastings, StateGraph, Weights};
//!
//! let path = StateGraph::new(4, [(0, 1), (1, 2), (2, 3)])?;
//! let kernel = Hastings::new(Weights::new([0.1, 0.2, 0.3, 0.4])?, path.metropolis_proposal());
//! let sampler = KernelSampler::new(kernel, vec![0, 3]).watch("state", |&state| state as f64);
//!
//! let report = run(&sampler, &Settings::seeded(1))?.report;
//! report.verdict.clone()?;
//! let state = report.estimate("state").ok_or("not watched")?;
//! assert!((state.mean - 2.0).abs() < 5.0 * state.mcse?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The warm-up doubles until its latter half looks stationary. Sampling then doubles until the
//! [verdict](Report::verdict) is good. Chains run on rayon's threads, and the clock only decides
//! when to give up, so a seed fixes the result. A [`Monitor`] can keep checkpoints, and resume from one.

mod course;
mod draws;
mod driver;
mod independent;
mod kernel_sampler;
mod report;
mod sampler;
mod settings;
mod trace;
mod verdict;
mod warmup;

use std::time::Instant;

use ndarray::Array3;

use self::course::Course;
pub use self::draws::{Draws, draws, draws_monitored};
use self::driver::Driver;
pub use self::independent::Independent;
pub use self::kernel_sampler::{KernelChain, KernelSampler};
pub use self::report::{Doubt, Estimate, Figure, Report};
pub use self::sampler::{Derived, Formula, Monitor, Observer, Pack, Progress, Sampler, Stage};
pub use self::settings::{DEFAULT_TIME, MAX_CHAINS, RunError, Settings};
use self::verdict::Judge;

/// The draws that each chain makes before the first check.
const FIRST_CHECK: u64 = 128;

/// A finished run.
#[derive(Debug)]
pub struct Run<P, O = ()> {
    /// The estimates, and whether to trust them.
    pub report: Report,
    /// The evenly spaced draws that rank diagnostics are from, shaped (chain, draw, quantity).
    pub kept: Array3<f64>,
    /// The chains in order, where they stopped.
    pub packs: Vec<P>,
    /// Each pack's observer.
    pub observers: Vec<O>,
}

/// Runs chains as `settings` ask. Read the [verdict](Report::verdict) before the estimates.
///
/// # Errors
/// Fails on unusable settings, or if a kernel faults.
pub fn run<S: Sampler>(sampler: &S, settings: &Settings) -> Result<Run<S::Pack>, RunError> {
    run_observed(sampler, settings, |_| (), &mut ())
}

/// As [`run`], with an observer made for each pack, and a monitor of the whole. Neither changes
/// the chains.
///
/// # Errors
/// As [`run`].
pub fn run_observed<S: Sampler, O: Observer<S::Pack>>(
    sampler: &S,
    settings: &Settings,
    observer: impl FnMut(&S::Pack) -> O,
    monitor: &mut dyn Monitor,
) -> Result<Run<S::Pack, O>, RunError> {
    settings.check()?;
    let (names, derived) = (sampler.quantities(), sampler.derived());
    let quantities = [names.len(), names.len() + derived.moments];
    let mut course = Course::new(sampler, settings, observer, quantities);
    monitor.restore(&mut course)?;
    let mut driver = Driver::new(settings, quantities[1], monitor);

    while course.warm(&mut driver)? {
        let last = driver.interruption().is_some();
        driver.monitor.checkpoint(&mut course, last);
    }
    // What follows a warm-up that was cut short is only for show, and no place to go on from.
    let resumable = driver.interruption().is_none();
    let patience = sampler.patience().filter(|_| settings.sweeps.is_none() && resumable);
    let unsettled = patience.is_some() && settings.warmup.is_none() && !course.warmup.settled;
    let first_check = FIRST_CHECK.saturating_mul(settings.thin);
    let next_check =
        first_check.saturating_mul(course.sweeps.div_ceil(first_check).next_power_of_two());
    // The draws of chains that are given up would only be taken back.
    let mut goal = if unsettled { 0 } else { settings.sweeps.unwrap_or(next_check) };
    let sampling_began = Instant::now();
    let mut report = loop {
        while course.sweeps < goal && !driver.has_cut(Stage::Sampling) {
            course.sample(&mut driver, goal)?;
            if resumable {
                driver.monitor.checkpoint(&mut course, false);
            }
        }
        let judge = Judge::new(sampler, settings, &names, &course.warmup, &course.scouts);
        let mut report = judge.report(&course.trace, course.sweeps, driver.interruption());
        sampler.review(&course.packs, &mut report);
        if driver.interruption().is_some() || settings.sweeps.is_some() {
            break report;
        }
        if unsettled
            || patience.is_some_and(|most| course.sweeps >= most) && verdict::disagree(&report)
        {
            report.verdict =
                Err(Doubt::Stuck(if unsettled { report.warmup } else { report.sweeps }));
        }
        if matches!(report.verdict, Ok(()) | Err(Doubt::Stuck(_) | Doubt::Sampler(_))) {
            break report;
        }
        let room = driver.room_since(sampling_began);
        let frozen = |quantity| course.trace.stays_frozen(quantity, room);
        if patience.is_none() && !sampler.has_one_state() && (0..names.len()).all(frozen) {
            break Report { verdict: Err(Doubt::Frozen), ..report };
        }
        goal = goal.saturating_mul(2);
    };
    if resumable {
        driver.monitor.checkpoint(&mut course, true);
    }
    let Course { packs, observers, trace, .. } = course;
    report.derived =
        derived.formulas.iter().map(|(name, formula)| trace.figure(name, formula)).collect();
    Ok(Run { report, kept: trace.all_kept(names.len()), packs, observers })
}
