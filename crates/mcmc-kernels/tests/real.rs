//! Densities with known answers, and the ways in which samplers go wrong on them.
//!
//! Every test is seeded, and each comparison has a false alarm rate of 1e-6 or less.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mcmc_kernels::markov_core::{Stream, Streams};
use mcmc_kernels::ndarray::{Array1, Array2, s};
use mcmc_kernels::rand::RngExt;
use mcmc_kernels::real::{
    Gibbs, Metropolis, Point, Posterior, PosteriorError, RandomWalk, Rejection, Slice, monte_carlo,
    normal,
};
use mcmc_kernels::run::{Draws, KernelSampler, RunError, Settings, draws};
use mcmc_kernels::{Fault, Kernel};

const SEEDED: fn() -> Settings = || Settings::seeded(1);

#[track_caller]
fn assert_law(draws: &Draws, name: &str, mean: f64, sd: f64) {
    let found = draws.report.estimate(name).unwrap();
    assert_eq!(draws.report.verdict, Ok(()));
    assert!((found.mean - mean).abs() < 5.0 * found.mcse.unwrap(), "{found:?}");
    assert!((found.sd / sd - 1.0).abs() < 0.25, "{found:?}");
}

fn standard(x: &[f64]) -> f64 {
    -x.iter().map(|x| x * x).sum::<f64>() / 2.0
}

#[test]
fn any_scale_and_correlation_is_learnt() {
    let tiny = Posterior::new(|x| standard(&[x[0] / 1e-8]), [0.0]).sample(&SEEDED()).unwrap();
    assert_law(&tiny, "x1", 0.0, 1e-8);
    // Scales from 1e-6 to 1e6, fifty deviations away, and neighbours correlated by 0.9999.
    let skewed = |x: &[f64]| {
        let z: [f64; 5] = std::array::from_fn(|at| x[at] * 1e3_f64.powi(2 - at as i32) - 50.0);
        standard(&z[..1])
            + z.windows(2).map(|z| standard(&[z[1] - 0.9999 * z[0]]) / 1.9999e-4).sum::<f64>()
    };
    let found = Posterior::new(skewed, [0.0; 5]).sample(&SEEDED()).unwrap();
    assert_law(&found, "x1", 5e-5, 1e-6);
    assert_law(&found, "x5", 5e7, 1e6);
    assert!(found.report.autocorrelation_time().unwrap() < 5.0);
}

#[test]
fn bounds_bring_their_jacobians() {
    // Gamma(3, 1), 1 less an exponential, and Beta(1/2, 2) stretched over (2, 6).
    let log_density =
        |x: &[f64]| 2.0 * x[0].ln() - x[0] + x[1] - (x[2] - 2.0).ln() / 2.0 + (6.0 - x[2]).ln();
    let posterior = Posterior::new(log_density, [1.0, 0.0, 3.0]).names(["a", "b", "c"]);
    let posterior = posterior.positive(0).bounded(1, f64::NEG_INFINITY, 1.0).bounded(2, 2.0, 6.0);
    let found = posterior.sample(&SEEDED()).unwrap();
    assert_law(&found, "a", 3.0, 3.0_f64.sqrt());
    assert_law(&found, "b", 0.0, 1.0);
    assert_law(&found, "c", 2.8, 0.855);
}

#[test]
fn heavy_tails_and_bends_get_their_weight() {
    let cauchy = Posterior::new(|x| -(x[0] * x[0]).ln_1p(), [0.0]);
    let beyond = cauchy.reporting(["beyond"], |x, to| to[0] = f64::from(x[0].abs() > 20.0));
    assert_law(
        &beyond.sample(&Settings { ess: 2e4, ..SEEDED() }).unwrap(),
        "beyond",
        0.031_80,
        0.1755,
    );
    let banana = |x: &[f64]| standard(&[x[0] / 10.0, x[1] + 0.03 * (x[0] * x[0] - 100.0)]);
    let found =
        Posterior::new(banana, [0.0; 2]).sample(&Settings { ess: 1e4, ..SEEDED() }).unwrap();
    assert_law(&found, "x2", 0.0, 19.0_f64.sqrt());
}

#[test]
fn tempering_weighs_separate_modes() {
    let mixture = |x: &[f64]| {
        let light = 0.3_f64.ln() + standard(&[x[0] + 20.0, x[1] + 20.0]);
        let heavy = 2.8_f64.ln() + 4.0 * standard(&[x[0] - 20.0, x[1] - 20.0]);
        light.max(heavy) + (-(light - heavy).abs()).exp().ln_1p()
    };
    let start = || {
        Posterior::new(mixture, [-20.0; 2])
            .reporting(["heavy"], |x, to| to[0] = f64::from(x[0] > 0.0))
    };
    for posterior in [start().tempered(None), start().or_start([20.0; 2])] {
        let found = posterior.sample(&SEEDED()).unwrap();
        assert!(found.report.tempering.is_some());
        assert_law(&found, "heavy", 0.7, 0.21_f64.sqrt());
    }
}

#[test]
fn the_funnel_is_right_or_not_converged() {
    let funnel = |x: &[f64]| -x[0] * x[0] / 18.0 - 4.5 * x[0] + (-x[0]).exp() * standard(&x[1..]);
    let settings = Settings { max_time: Some(Duration::from_secs(2)), ..SEEDED() };
    match Posterior::new(funnel, [1.0; 10]).sample(&settings) {
        Ok(found) => assert_law(&found, "x1", 0.0, 3.0),
        Err(error) => assert!(matches!(error, PosteriorError::NotConverged(_)), "{error}"),
    }
}

#[test]
fn an_improper_density_does_not_converge() {
    let settings = Settings { sweeps: Some(20_000), ..SEEDED() };
    let flat = Posterior::new(|_| 0.0, [0.0; 2]).sample(&settings);
    assert!(matches!(flat, Err(PosteriorError::NotConverged(_))), "{flat:?}");
    let endless = Posterior::new(|x| -x[0].ln_1p(), [1.0]).positive(0).sample(&SEEDED());
    assert!(endless.unwrap_err().to_string().contains("improper"));
    // A slice's bracket stops growing.
    let mut point = Point::from([0.0]);
    Slice::new(|_| 0.0, 0, 1.0).step(&mut point, &mut Streams::new(1).chain(0)).unwrap();
    assert!(point[0].abs() <= 64.0);
}

#[test]
fn faults_name_their_point_and_leave_the_state() {
    let root = |x: &[f64]| x[0].sqrt() - x[0];
    let Err(PosteriorError::Run(RunError::Fault(Fault::LogWeight { place, value }))) =
        Posterior::new(root, [1.0]).sample(&SEEDED())
    else {
        panic!("NaN was not reported")
    };
    assert!(place.starts_with("[-") && value.is_nan());
    let (mut point, mut rng) = (Point::from([1.0]), Streams::new(1).chain(0));
    let (walk, slice) = (Metropolis::new(root, RandomWalk(9.0)), Slice::new(root, 0, 9.0));
    for kernel in [&walk as &dyn Kernel<Stream, State = Point>, &slice] {
        assert!((0..99).any(|_| kernel.step(&mut point, &mut rng).is_err()) && point[0] >= 0.0);
    }
    let broken = Gibbs::default().coordinate(0, |_, _| f64::NAN);
    assert!(matches!(broken.step(&mut point, &mut rng), Err(Fault::NotFinite(_))));
    assert_eq!(Slice::new(root, 3, 1.0).step(&mut point, &mut rng), Err(Fault::Coordinate(3, 1)));
}

#[test]
fn a_bad_start_is_refused_before_any_step() {
    let calls = AtomicU64::new(0);
    let forbidden = |_: &[f64]| (calls.fetch_add(1, Ordering::Relaxed), f64::NEG_INFINITY).1;
    let error = Posterior::new(forbidden, [2.0]).sample(&SEEDED()).unwrap_err();
    assert_eq!(error.to_string(), "the chain cannot be at [2.0], which has weight zero");
    assert_eq!(calls.load(Ordering::Relaxed), 1);
    let step = Metropolis::new(forbidden, RandomWalk(1.0))
        .step(&mut [2.0].into(), &mut Streams::new(1).chain(0));
    assert!(matches!(step, Err(Fault::Forbidden(_))));
    let refusal = |posterior: Posterior<'_>| posterior.sample(&SEEDED()).unwrap_err().to_string();
    assert!(refusal(Posterior::new(standard, [0.0]).positive(0)).contains("not strictly between"));
    assert!(refusal(Posterior::new(standard, [f64::NAN])).contains("starts at NaN"));
    assert!(refusal(Posterior::new(standard, [1.0]).positive(1)).contains("no parameter 1"));
    assert!(refusal(Posterior::new(standard, [1.0]).or_start([1.0; 2])).contains("2 entries"));
    assert!(refusal(Posterior::new(standard, [])).contains("there are 0"));
}

#[test]
fn a_step_finds_one_density_and_tuning_does_not_leak() {
    let calls = AtomicU64::new(0);
    let counted = |x: &[f64]| (calls.fetch_add(1, Ordering::Relaxed), standard(x)).1;
    let fixed = |chains, warmup| Settings {
        chains: Some(chains),
        warmup: Some(warmup),
        sweeps: Some(30),
        ..SEEDED()
    };
    let run = |settings| Posterior::new(counted, [0.0; 3]).run(&settings, &mut ()).unwrap().values;
    assert_eq!(run(fixed(4, 20)).dim(), (4, 30, 3));
    assert_eq!(calls.load(Ordering::Relaxed), 1 + 4 * 50);
    assert_eq!(run(fixed(2, 2000)), run(fixed(5, 2000)).slice(s![..2, .., ..]));

    let walk = Metropolis::new(counted, RandomWalk(1.0));
    let sampler = KernelSampler::new(walk, vec![[0.0].into()]).watch_coordinates(["x"]);
    calls.store(0, Ordering::Relaxed);
    assert_eq!(draws(&sampler, &fixed(4, 20)).unwrap().of("x").unwrap().dim(), (4, 30));
    assert_eq!(calls.load(Ordering::Relaxed), 4 * 51);
}

#[test]
fn a_gradient_makes_many_parameters_cheap_and_corrects_a_rough_fit() {
    // Each is Gamma(9, 1), whose logarithm has a variance of 0.12 about 2.14.
    let (size, calls) = (200, AtomicU64::new(0));
    let log_density = |x: &[f64]| x.iter().map(|x| 8.0 * x.ln() - x).sum();
    let gradient = |x: &[f64], slopes: &mut [f64]| {
        calls.fetch_add(1, Ordering::Relaxed);
        slopes.iter_mut().zip(x).for_each(|(slope, x)| *slope = 8.0 / x - 1.0);
        log_density(x)
    };
    let variances =
        Array2::from_diag(&(0..size).map(|at| [0.01, 0.5][at % 2]).collect::<Array1<_>>());
    let posterior =
        (0..size).fold(Posterior::new(log_density, vec![6.0; size]), Posterior::positive);
    let posterior = posterior.with_gradient(gradient).with_covariance(variances.view());
    let report = |x: &[f64], to: &mut [f64]| to.copy_from_slice(&[x[0], x[1], x.iter().sum()]);
    let found = posterior.reporting(["a", "b", "sum"], report).sample(&SEEDED()).unwrap();
    assert_law(&found, "a", 9.0, 3.0);
    assert_law(&found, "b", 9.0, 3.0);
    assert_law(&found, "sum", 1800.0, 1800.0_f64.sqrt());
    assert!(calls.load(Ordering::Relaxed) < 50_000, "{calls:?}");
}

#[test]
fn a_path_stops_at_a_forbidden_point_and_reports_nan() {
    let beyond_zero = |log: f64, slope: f64| {
        let gradient = move |x: &[f64], slopes: &mut [f64]| {
            slopes[0] = if x[0] > 0.0 { -x[0] } else { slope };
            if x[0] > 0.0 { standard(x) } else { log }
        };
        Posterior::new(move |x| gradient(x, &mut [0.0]), [1.0]).with_gradient(gradient)
    };
    let run = |log, slope| {
        beyond_zero(log, slope).with_covariance(Array2::eye(1).view()).sample(&SEEDED())
    };
    assert_law(&run(f64::NEG_INFINITY, f64::NAN).unwrap(), "x1", 0.797_88, 0.6028);
    for (log, slope, words) in
        [(f64::NAN, 0.0, "] is NaN"), (0.0, f64::NAN, "slope in parameter 0")]
    {
        let message = run(log, slope).unwrap_err().to_string();
        assert!(message.contains("[-") && message.contains(words), "{message}");
    }
    assert_eq!(beyond_zero(0.0, 0.0).sample(&SEEDED()), Err(PosteriorError::NoCovariance));
}

#[test]
fn rejection_is_exact_under_its_envelope_and_an_error_above_it() {
    let beta = |bound: f64| {
        let uniform = |rng: &mut Stream| rng.random::<f64>();
        Rejection::new(|x: &f64| (x * x * (1.0 - x)).ln(), uniform, move |_| bound.ln())
    };
    let found =
        monte_carlo(100_000, Streams::new(1), |rng| beta(4.0 / 27.0).sample(rng).unwrap()).unwrap();
    assert!((found.mean - 0.6).abs() < 5.0 * found.mcse.unwrap() && (found.sd - 0.2).abs() < 0.003);
    let mut rng = Streams::new(1).chain(0);
    assert!((0..99).any(|_| matches!(beta(0.1).sample(&mut rng), Err(Fault::Envelope { .. }))));
    assert!(monte_carlo(9, Streams::new(1), |rng| normal(rng).ln()).is_err());
}

#[test]
fn seeded_output_is_pinned() {
    let settings = Settings { warmup: Some(1000), sweeps: Some(10), ..SEEDED() };
    let values =
        Posterior::new(standard, [1.0; 2]).positive(0).run(&settings, &mut ()).unwrap().values;
    assert_eq!(values[[3, 9, 1]], -2.426_023_775_512_020_6);
}
