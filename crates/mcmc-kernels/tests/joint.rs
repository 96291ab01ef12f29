//! Joint-distribution tests of the kernels on real vectors.
//!
//! Parameters and data are drawn from a model, and the parameters then take some steps given the
//! data. If the kernel is right, they still have the model's law. Each test compares six means to
//! five standard errors: a false alarm rate below 4e-6.

use mcmc_kernels::Kernel;
use mcmc_kernels::markov_core::{Stream, Streams};
use mcmc_kernels::ndarray::array;
use mcmc_kernels::rand::RngExt;
use mcmc_kernels::real::rand_distr::{Exp1, Gamma, Poisson};
use mcmc_kernels::real::{
    Gibbs, Independence, Metropolis, Multiplicative, Point, Posterior, RandomWalk, RealProposal,
    Slice, monte_carlo,
};
use mcmc_kernels::run::Settings;

/// a and b are Gamma(3, 1), and y is Poisson(a b).
fn log_density(y: f64) -> impl Fn(&[f64]) -> f64 + Copy + Send + Sync {
    move |x| match x[0] > 0.0 && x[1] > 0.0 {
        true => (2.0 + y) * (x[0] * x[1]).ln() - x[0] - x[1] - x[0] * x[1],
        false => f64::NEG_INFINITY,
    }
}

fn gamma(shape: f64, rate: f64, rng: &mut Stream) -> f64 {
    rng.sample(Gamma::new(shape, 1.0 / rate).unwrap())
}

/// Whether `moved(parameters, y)` keeps the joint law. It must move.
fn keeps_the_law(
    draws: u64,
    moved: impl Fn([f64; 2], f64, &mut Stream) -> [f64; 2] + Sync,
) -> bool {
    // The log likelihood catches a kernel that ignores the data.
    let figures: [fn([f64; 2], f64) -> f64; 6] = [
        |[a, _], _| a,
        |[_, b], _| b.ln(),
        |[a, b], _| (a * b).ln(),
        |[a, b], _| (a / b).ln().powi(2),
        |[a, b], y| y * (a * b).ln() - a * b,
        |[a, b], y| ((y + 1.0) / (a * b)).ln().abs(),
    ];
    figures.iter().all(|figure| {
        let change = monte_carlo(draws, Streams::new(1), |rng| {
            let before = [(); 2].map(|()| gamma(3.0, 1.0, rng));
            let y = rng.sample(Poisson::new(before[0] * before[1]).unwrap());
            figure(moved(before, y, rng), y) - figure(before, y)
        });
        let change = change.unwrap();
        change.mean.abs() < 5.0 * change.mcse.expect("the kernel moves")
    })
}

fn kernel_keeps_the_law<K: Kernel<Stream, State = Point>>(
    kernel: impl Fn(f64) -> K + Sync,
) -> bool {
    keeps_the_law(20_000, |start, y, rng| {
        let (kernel, mut point) = (kernel(y), Point::from(start));
        (0..8).for_each(|_| kernel.step(&mut point, rng).unwrap());
        [point[0], point[1]]
    })
}

/// Declares any proposal symmetric.
struct Uncorrected<P>(P);

impl<P: RealProposal<Stream>> RealProposal<Stream> for Uncorrected<P> {
    fn propose(&self, from: &[f64], to: &mut [f64], rng: &mut Stream) -> f64 {
        self.0.propose(from, to, rng);
        0.0
    }
}

/// Draws again until the candidate is positive.
struct Redrawn;

impl RealProposal<Stream> for Redrawn {
    fn propose(&self, from: &[f64], to: &mut [f64], rng: &mut Stream) -> f64 {
        while RandomWalk(1.5).propose(from, to, rng) == 0.0 && to.iter().any(|&x| x <= 0.0) {}
        0.0
    }
}

#[test]
fn random_walk() {
    assert!(kernel_keeps_the_law(|y| Metropolis::new(log_density(y), RandomWalk(1.5))));
    assert!(!kernel_keeps_the_law(|y| Metropolis::new(log_density(y), Redrawn)));
}

#[test]
fn multiplicative() {
    assert!(kernel_keeps_the_law(|y| Metropolis::new(log_density(y), Multiplicative(0.4))));
    assert!(!kernel_keeps_the_law(|y| Metropolis::new(
        log_density(y),
        Uncorrected(Multiplicative(0.4))
    )));
}

#[test]
fn independence() {
    let exponentials = Independence::new(
        |to: &mut [f64], rng: &mut Stream| to.fill_with(|| 3.0 * rng.sample::<f64, _>(Exp1)),
        |x| -(x[0] + x[1]) / 3.0,
    );
    assert!(kernel_keeps_the_law(|y| Metropolis::new(log_density(y), exponentials)));
    assert!(!kernel_keeps_the_law(|y| Metropolis::new(log_density(y), Uncorrected(exponentials))));
}

#[test]
fn gibbs() {
    let given = |y: f64, other: usize| {
        move |x: &[f64], rng: &mut Stream| gamma(3.0 + y, 1.0 + x[other], rng)
    };
    assert!(kernel_keeps_the_law(|y| Gibbs::default()
        .coordinate(0, given(y, 1))
        .coordinate(1, given(y, 0))));
    // Both are drawn from the old values.
    assert!(!kernel_keeps_the_law(|y| {
        Gibbs::default()
            .block(move |x, rng| (x[0], x[1]) = (given(y, 1)(x, rng), given(y, 0)(x, rng)))
    }));
}

#[test]
fn slice_and_metropolis_within_gibbs() {
    // Each step leaves out other terms, so a density cached by one would be wrong for the next.
    let of = |y: f64, own: usize| {
        move |x: &[f64]| match x[own] > 0.0 {
            true => (2.0 + y) * x[own].ln() - x[own] - x[0] * x[1],
            false => f64::NEG_INFINITY,
        }
    };
    let sweep = |first: f64, second: f64| {
        Gibbs::default()
            .then(Slice::new(of(first, 0), 0, 0.5))
            .then(Metropolis::new(of(second, 1), RandomWalk(1.0)).on(1..2))
    };
    assert!(kernel_keeps_the_law(|y| sweep(y, y)));
    assert!(!kernel_keeps_the_law(|y| sweep(y + 0.5, y)));
}

#[test]
fn the_default_at_every_stage_of_its_tuning() {
    let default = |warmup, jacobian: f64| {
        keeps_the_law(1200, |start, y, rng| {
            let settings = Settings {
                chains: Some(1),
                warmup: Some(warmup),
                sweeps: Some(300),
                thin: 300,
                ..Settings::seeded(rng.random())
            };
            let log_density = |x: &[f64]| log_density(y)(x) - jacobian * (x[0] * x[1]).ln();
            let posterior = Posterior::new(log_density, start).positive(0).bounded(1, 0.0, 1e3);
            let draws = posterior.run(&settings, &mut ()).unwrap().values;
            [draws[[0, 0, 0]], draws[[0, 0, 1]]]
        })
    };
    // These freeze it with axis steps alone, with partial moves, and fitted.
    assert!([0, 100, 500].into_iter().all(|warmup| default(warmup, 0.0)));
    assert!(!default(500, 1.0));
}

#[test]
fn hamiltonian_paths_before_and_after_tuning() {
    // The slopes only steer a path, so a kernel is wrong if it accepts by another density.
    let paths = |draws, (warmup, sweeps), power: f64| {
        keeps_the_law(draws, |start, y, rng| {
            let settings = Settings {
                chains: Some(2),
                warmup: Some(warmup),
                sweeps: Some(sweeps),
                thin: sweeps,
                ..Settings::seeded(rng.random())
            };
            let gradient = |x: &[f64], slopes: &mut [f64]| {
                slopes.copy_from_slice(&[0, 1].map(|at| (2.0 + y) / x[at] - 1.0 - x[1 - at]));
                power * log_density(y)(x)
            };
            // The fit is round the first start, so the second chain's moves do not depend on its own.
            // It is poor, so that the kicks matter.
            let posterior =
                Posterior::new(log_density(y), [0.7 * (y + 1.0).sqrt(); 2]).or_start(start);
            let posterior = posterior.positive(0).bounded(1, 0.0, 1e3).with_gradient(gradient);
            let posterior = posterior.with_covariance(array![[0.1, 0.03], [0.03, 0.3]].view());
            let draws = posterior.run(&settings, &mut ()).unwrap().values;
            [draws[[1, 0, 0]], draws[[1, 0, 1]]]
        })
    };
    assert!(paths(8000, (0, 4), 1.0) && paths(500, (40, 20), 1.0));
    assert!(!paths(8000, (0, 4), 0.8));
}
