//! The runner's bookkeeping, determinism and verdicts.

use std::ops::ControlFlow;
use std::time::Duration;

use mcmc_kernels::markov_core::ndarray::ArrayView3;
use mcmc_kernels::run::*;
use mcmc_kernels::{Choices, Fault, Kernel};

/// A phase that is left with a given chance, beside a die that is thrown at every step.
struct Phases([f64; 2]);

impl<R: Choices> Kernel<R> for Phases {
    type State = [usize; 2];
    fn step(&self, [phase, die]: &mut [usize; 2], rng: &mut R) -> Result<(), Fault> {
        *phase ^= usize::from(rng.coin(self.0[*phase]));
        *die = rng.index(1000);
        Ok(())
    }
}

fn phases(leaving: [f64; 2]) -> KernelSampler<'static, [usize; 2]> {
    KernelSampler::new(Phases(leaving), vec![[0, 0], [1, 0]])
        .watch("x", |&[phase, die]| phase as f64 + die as f64 / 1e4)
}

fn fixed(chains: usize, warmup: u64, sweeps: u64, thin: u64) -> Settings {
    Settings {
        chains: Some(chains),
        warmup: Some(warmup),
        sweeps: Some(sweeps),
        thin,
        ..Settings::seeded(1)
    }
}

#[derive(Default)]
struct Keep(Vec<Vec<f64>>);

impl Monitor for Keep {
    fn draws(&mut self, draws: ArrayView3<'_, f64>) {
        self.0.extend(draws.outer_iter().map(|draw| draw.iter().copied().collect()));
    }
}

fn draws(settings: &Settings) -> (Report, Vec<Vec<f64>>) {
    let mut keep = Keep::default();
    (run_observed(&phases([0.2, 0.2]), settings, |_| (), &mut keep).unwrap().report, keep.0)
}

#[test]
fn warm_up_and_thinning_select_from_one_path() {
    let all = draws(&fixed(2, 0, 50, 1)).1;
    assert_eq!(draws(&fixed(2, 20, 30, 1)).1, all[20..]);
    assert_eq!(draws(&fixed(2, 0, 10, 4)).1, [all[3].clone(), all[7].clone()]);
    let automatic = |thin| draws(&Settings { warmup: None, ..fixed(2, 0, 500, thin) }).1;
    assert_eq!(automatic(5), automatic(1).into_iter().skip(4).step_by(5).collect::<Vec<_>>());
}

#[test]
fn chains_share_nothing() {
    let (few, many) = (draws(&fixed(2, 5, 50, 1)).1, draws(&fixed(4, 5, 50, 1)).1);
    assert!(few.iter().zip(&many).all(|(few, many)| few[..] == many[..2]));
    // Chains 0 and 2 have the same start.
    assert!(many.iter().filter(|draw| draw[0] == draw[2]).count() < 5);
    assert_ne!(many, draws(&Settings { shard: 1, ..fixed(4, 5, 50, 1) }).1);
}

#[test]
fn threads_change_nothing() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draws(&Settings::seeded(3)))
    };
    assert_eq!(on(1).0.verdict, Ok(()));
    assert!(on(1) == on(2) && on(1) == on(7));
}

#[test]
fn a_long_run_still_averages_every_draw() {
    let (report, all) = draws(&fixed(3, 10, 100_001, 1));
    let (all, x) = (all.concat(), report.estimate("x").unwrap());
    let count = all.len() as f64;
    let mean = all.iter().sum::<f64>() / count;
    let variance = all.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0);
    assert!((x.mean - mean).abs() < 1e-12 && (x.sd - variance.sqrt()).abs() < 1e-12);
    // The phase has variance 1/4 and autocorrelation time 4. The standard error is itself known
    // to 1.5%, so 10% is over six standard deviations.
    assert!((x.mcse.unwrap() * count.sqrt() - 1.0).abs() < 0.1);
    assert!((report.autocorrelation_time().unwrap() / 4.0 - 1.0).abs() < 0.2);
}

fn verdict(leaving: [f64; 2], settings: &Settings) -> Result<(), Doubt> {
    run(&phases(leaving), settings).unwrap().report.verdict
}

#[test]
fn chains_stuck_in_their_phases_are_caught_however_many_there_are() {
    for chains in [2, 4, 64] {
        assert!(matches!(
            verdict([0.0; 2], &fixed(chains, 100, 5000, 1)),
            Err(Doubt::Shortfall { .. })
        ));
    }
    assert_eq!(verdict([0.0; 2], &fixed(1, 100, 5000, 1)), Err(Doubt::Apart("x".into())));
    assert_eq!(verdict([0.2; 2], &fixed(1, 100, 50_000, 1)), Ok(()));
}

#[test]
fn a_phase_left_slowly_in_the_warm_up_is_not_forgotten() {
    // After the warm-up every chain is in phase 0, and R-hat and ESS are perfect.
    assert_eq!(
        verdict([0.0, 1e-4], &fixed(16, 200_000, 2000, 1)),
        Err(Doubt::SlowStart("x".into()))
    );
    assert_eq!(verdict([0.0, 0.5], &fixed(16, 200, 2000, 1)), Ok(()));
}

#[test]
fn many_short_chains_pass_by_nested_rhat() {
    let report = run(&phases([0.2; 2]), &fixed(1024, 100, 40, 1)).unwrap().report;
    assert_eq!((report.nested_groups, report.verdict), (Some(4), Ok(())));
}

#[test]
fn constants_and_rare_events_prove_nothing() {
    let dice = || {
        KernelSampler::new(Phases([0.0; 2]), vec![[0, 0]]).watch("phase", |state| state[0] as f64)
    };
    let verdict = |sampler| run(&sampler, &fixed(4, 0, 2000, 1)).unwrap().report.verdict;
    assert_eq!(verdict(dice()), Err(Doubt::Frozen));
    assert_eq!(verdict(dice().watch("rare", |state| f64::from(state[1] == 0))), Err(Doubt::Frozen));
    assert_eq!(verdict(dice().watch("die", |state| state[1] as f64)), Ok(()));
    assert!(matches!(verdict(dice().watch("broken", |_| f64::NAN)), Err(Doubt::Shortfall { .. })));
}

#[test]
fn a_frozen_run_gives_up_before_its_time() {
    let frozen =
        KernelSampler::new(Phases([0.0; 2]), vec![[0, 0]]).watch("phase", |state| state[0] as f64);
    struct Cut(bool);
    impl Monitor for Cut {
        fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
            self.0 = progress.sweeps < progress.goal;
            ControlFlow::Continue(())
        }
    }
    let (settings, mut cut) =
        (Settings { max_time: Some(Duration::from_secs(5)), ..Settings::seeded(1) }, Cut(true));
    let report = run_observed(&frozen, &settings, |_| (), &mut cut).unwrap().report;
    // It stopped at a check, and not wherever the time ran out.
    assert_eq!((report.verdict, cut.0), (Err(Doubt::Frozen), false));
}

#[test]
fn an_interrupted_run_never_passes() {
    struct StopAt(u64);
    impl Monitor for StopAt {
        fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
            if progress.sweeps >= self.0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }
    }
    let endless = fixed(4, 100, u64::MAX, 1);
    let stopped = run_observed(&phases([0.2; 2]), &endless, |_| (), &mut StopAt(50_000)).unwrap();
    assert_eq!(stopped.report.verdict, Err(Doubt::Stopped));
    for settings in [endless, Settings::seeded(1)] {
        assert!(
            verdict([0.0; 2], &Settings { max_time: Some(Duration::from_millis(20)), ..settings })
                .is_err()
        );
    }
}

#[test]
fn unusable_settings_are_refused() {
    let error = |settings| run(&phases([0.5; 2]), &settings).err().unwrap();
    assert_eq!(error(fixed(0, 0, 10, 1)), RunError::Chains(0));
    assert_eq!(error(fixed(1, 0, 10, 0)), RunError::Thin);
    assert_eq!(error(fixed(1, 0, 3, 4)), RunError::NoDraws { sweeps: 3, thin: 4 });
    assert!(matches!(error(Settings { ess: f64::NAN, ..Settings::seeded(1) }), RunError::Ess(_)));
}

#[test]
fn a_long_run_counts_the_rare_events_that_thinning_would_lose() {
    let sampler = KernelSampler::new(Phases([1e-4, 1.0]), vec![[0, 0]])
        .watch("phase", |state| state[0] as f64);
    let report = run(&sampler, &Settings::seeded(1)).unwrap().report;
    let phase = report.estimate("phase").unwrap();
    assert_eq!(report.verdict, Ok(()));
    assert!((phase.mean - 1e-4).abs() < 5.0 * phase.mcse.unwrap());
}
