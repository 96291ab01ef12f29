//! Posteriors against closed forms, quadrature and the model's own law; and data that have none.
//!
//! Every test is seeded, and each comparison has a false alarm rate of 1e-6 or less.

use models_regression::mcmc_kernels::markov_core::{Stream, Streams};
use models_regression::mcmc_kernels::rand::RngExt;
use models_regression::mcmc_kernels::real::rand_distr::{Exp1, Gamma, Poisson, StudentT};
use models_regression::mcmc_kernels::real::{monte_carlo, normal};
use models_regression::{Family, Prior, Regression, RegressionError, Report, Settings, SigmaPrior};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::digamma;

const X: [f64; 12] = [-1.9, -1.2, -0.8, -0.5, -0.1, 0.0, 0.3, 0.6, 0.9, 1.3, 1.7, 2.4];
const Y: [f64; 12] = [-2.1, -0.4, -1.5, 0.2, 0.9, -0.3, 1.8, 0.7, 2.9, 1.6, 3.8, 3.1];

fn sample(regression: Regression) -> Report {
    regression
        .model()
        .unwrap()
        .sample(&Settings { ess: 20_000.0, ..Settings::seeded(1) })
        .unwrap()
        .report
}

#[track_caller]
fn assert_mean(report: &Report, name: &str, mean: f64) {
    let found = report.estimate(name).unwrap();
    assert!(
        (found.mean - mean).abs() < 5.0 * found.mcse.unwrap(),
        "{name}: {found:?} is not {mean}"
    );
}

#[test]
fn a_flat_prior_gives_students_t_in_any_units() {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / 12.0;
    let sum = |a: &[f64], b: &[f64]| {
        a.iter().zip(b).map(|(x, y)| (x - mean(a)) * (y - mean(b))).sum::<f64>()
    };
    let slope = sum(&X, &Y) / sum(&X, &X);
    let squares = sum(&Y, &Y) - slope * sum(&X, &Y);
    // Flat on σ rather than on its logarithm, there are 12 - 2 - 1 degrees of freedom.
    let law = StudentsT::new(slope, (squares / 9.0 / sum(&X, &X)).sqrt(), 9.0).unwrap();
    let sigma = (squares / 2.0).sqrt() * 6.0 / libm::tgamma(4.5);
    for (shift, unit) in [(0.0, 1.0), (1e7, 1e-60), (-300.0, 1e60)] {
        let regression = Regression::new(Family::Normal, "y", Y.map(|y| unit * y));
        let report = sample(regression.numeric("x", X.map(|x| x + shift)).prior(Prior::Flat));
        assert_mean(&report, "x", unit * slope);
        assert_mean(&report, "intercept", unit * (mean(&Y) - slope * (mean(&X) + shift)));
        assert_mean(&report, "sigma", unit * sigma);
        // Five errors of a tail probability of 5%, from 10,000 draws.
        assert!((law.cdf(report.estimate("x").unwrap().q95 / unit) - 0.95).abs() < 0.011);
    }
}

#[test]
fn the_default_prior_is_the_one_that_is_printed() {
    // Separated classes leave the prior alone to hold the slope.
    let x = X.map(|x| 10.0 + 4.0 * x);
    let model =
        Regression::new(Family::Logistic, "y", X.map(|x| f64::from(x > 0.4))).numeric("x", x);
    let priors = model.clone().model().unwrap().priors().to_vec();
    let center = x.iter().sum::<f64>() / 12.0;
    let (mut z, mut slope) = (0.0, 0.0);
    for (a, b) in (-200..200)
        .flat_map(|a| (-200..200).map(move |b| (f64::from(a) / 30.0, f64::from(b) / 30.0)))
    {
        let (level, tilt) = (priors[0].mean + a * priors[0].sd, priors[1].mean + b * priors[1].sd);
        let against = |(x, raw): (&f64, f64)| {
            (level + tilt * (x - center)) * if raw > 0.4 { -1.0 } else { 1.0 }
        };
        let likelihood: f64 = x.iter().zip(X).map(|row| 1.0 / (1.0 + against(row).exp())).product();
        let weight = likelihood * (-(a * a + b * b) / 2.0).exp();
        (z, slope) = (z + weight, slope + weight * tilt);
    }
    assert!(priors[0].centered);
    assert_mean(&sample(model), "x", slope / z);
}

/// Draws parameters and data from a model, and then parameters from the posterior under `assumed`.
/// They must have the same law, and explain the data equally well.
fn keeps_the_joint_law(family: Family, assumed: Prior) -> bool {
    let change = |figure: usize, rng: &mut Stream| {
        let nu = 1.0 + rng.sample(Gamma::new(2.0, 10.0).unwrap());
        let truth = [0.7 * normal(rng), 0.7 * normal(rng), rng.sample(Exp1), nu];
        let eta = |[a, b, ..]: [f64; 4], x: f64| a + b * (x + 1.0);
        let y = X.map(|x| match family {
            Family::Normal => eta(truth, x) + truth[2] * normal(rng),
            Family::Student(_) => eta(truth, x) + truth[2] * rng.sample(StudentT::new(nu).unwrap()),
            Family::Logistic => {
                f64::from(rng.random::<f64>() * (1.0 + (-eta(truth, x)).exp()) < 1.0)
            }
            Family::Poisson => rng.sample(Poisson::new(eta(truth, x).exp()).unwrap()),
        });
        let model = match Regression::new(family, "y", y)
            .numeric("x", X.map(|x| x + 1.0))
            .prior(assumed)
            .model()
        {
            // Leaving out data by what they are does not change the posterior of the rest.
            Err(RegressionError::ConstantResponse(_)) => return 0.0,
            model => model.unwrap(),
        };
        // The chain starts at the mode with ν = 4, and has to forget that.
        let settings = Settings {
            chains: Some(3),
            warmup: Some(0),
            sweeps: Some(400),
            thin: 400,
            ..Settings::seeded(rng.random())
        };
        let draws = model.run(&settings, &mut ()).unwrap().values;
        let drawn = std::array::from_fn(|at| draws.get([0, 0, at]).copied().unwrap_or(truth[at]));
        let of = |parameters: [f64; 4]| match figure {
            0 => parameters[0].abs() + parameters[1].abs(),
            1 => parameters[0] + parameters[2].ln() + parameters[3].ln(),
            _ => X.iter().zip(y).map(|(&x, y)| (y - eta(parameters, x)).abs()).sum::<f64>().ln(),
        };
        of(drawn) - of(truth)
    };
    (0..3).all(|figure| {
        let found = monte_carlo(2000, Streams::new(1), |rng| change(figure, rng)).unwrap();
        found.mean.abs() < 5.0 * found.mcse.unwrap()
    })
}

#[test]
fn every_family_keeps_the_joint_law_and_not_under_another_prior() {
    let prior = |sd| Prior::Normal { sd, sigma: SigmaPrior::Exponential(1.0) };
    for family in [Family::Normal, Family::Student(None), Family::Logistic, Family::Poisson] {
        assert!(keeps_the_joint_law(family, prior(0.7)), "{family:?}");
        assert!(!keeps_the_joint_law(family, prior(0.3)), "{family:?}");
    }
}

#[test]
fn the_default_prior_yields_to_the_data_where_a_standard_deviation_misleads() {
    let rows = || (1..=50).map(f64::from);
    let column = |of: fn(f64) -> f64| rows().map(of).collect::<Vec<_>>();
    let curved =
        Regression::new(Family::Normal, "y", column(|t| 0.05 * (t - 25.0).powi(2) + (t * t).sin()))
            .numeric("year", column(|t| 1970.0 + t))
            .numeric("x", column(|t| (1970.0 + t).powi(2)));
    // One far row holds a mode of its own, with no slope.
    let mistyped = Regression::new(Family::Student(None), "y", column(|t| 2.0 * t + (t * t).sin()))
        .numeric("x", column(|t| if t == 7.0 { 9999.0 } else { t }));
    for (regression, slope) in [(curved, 0.05), (mistyped, 2.0)] {
        assert!((sample(regression).estimate("x").unwrap().mean / slope - 1.0).abs() < 0.05);
    }
    // Nor does one far row separate the classes.
    let overlapping = Regression::new(
        Family::Logistic,
        "y",
        column(|t| f64::from(t + 20.0 * (t * t).sin() > 25.0)),
    );
    overlapping
        .numeric("x", column(|t| if t == 50.0 { 1e7 } else { t }))
        .prior(Prior::Flat)
        .model()
        .unwrap();
}

#[test]
fn levels_become_indicators() {
    let (levels, codes) = (["a", "b", "c"].map(String::from).to_vec(), [0, 1, 2].repeat(4));
    let groups =
        Regression::new(Family::Normal, "y", Y).categorical("g", levels, codes).prior(Prior::Flat);
    let mean = |group: usize| Y[group..].iter().step_by(3).sum::<f64>() / 4.0;
    assert_mean(&sample(groups.clone()), "g[c]", mean(2) - mean(0));
    assert_mean(&sample(groups.without_intercept()), "g[a]", mean(0));
}

#[test]
fn many_rare_levels_get_their_skewed_posteriors() {
    // Under a flat prior, a level's mean is gamma: its total count is the shape, and its rows the rate.
    let codes: Vec<u32> = (0..180).map(|row| row % 60).collect();
    let counts: Vec<f64> =
        (0..180).map(|row| f64::from(if row < 60 { 1 + row % 4 } else { 0 })).collect();
    let levels = (0..60).map(|level| level.to_string()).collect();
    let regression = Regression::new(Family::Poisson, "y", counts).categorical("g", levels, codes);
    let report = sample(regression.prior(Prior::Flat));
    assert_mean(&report, "intercept", digamma(1.0) - 3.0_f64.ln());
    for level in [1, 30, 56, 59] {
        let mean = digamma(f64::from(1 + level % 4)) - digamma(1.0);
        assert_mean(&report, &format!("g[{level}]"), mean);
    }
}

#[test]
fn a_student_fit_needs_little_warm_up_however_long_or_wide() {
    for (rows, width) in [(20_000, 1), (600, 60)] {
        let mut rng = Streams::new(1).chain(0);
        let mut column = || (0..rows).map(|_| normal(&mut rng)).collect::<Vec<_>>();
        let regression = Regression::new(Family::Student(None), "y", column());
        let regression =
            (0..width).fold(regression, |so_far, at| so_far.numeric(&at.to_string(), column()));
        let report = regression.model().unwrap().sample(&Settings::seeded(1)).unwrap().report;
        assert!(report.warmup <= 1024 && report.sweeps <= 2048, "{rows}: {report:?}");
    }
}

#[test]
fn data_without_a_posterior_are_refused_by_cause() {
    let flat =
        |family, y: [f64; 12]| Regression::new(family, "y", y).numeric("x", X).prior(Prior::Flat);
    let refusal = |regression: Regression| regression.model().unwrap_err().to_string();
    let (twice, marked) = (X.map(|x| 2.0 * x + 1.0), X.map(|x| f64::from(x > 1.0)));
    let mixed = [0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0];
    let tied = std::array::from_fn(|row| if row < 9 { 3.0 } else { Y[row] });
    for (regression, words) in [
        (
            flat(Family::Normal, Y).numeric("z", Y.map(f64::abs)).numeric("w", twice),
            "w is a combination of x,",
        ),
        (flat(Family::Logistic, marked), "separated by x:"),
        (flat(Family::Logistic, mixed).numeric("m", marked), "separated by m:"),
        (flat(Family::Poisson, mixed.map(|y| 1.0 - y)).numeric("m", marked), "separated by m:"),
        (flat(Family::Normal, [3.0; 12]), "y is the same in every row"),
        (flat(Family::Normal, twice).prior(Prior::Auto), "exactly in all rows"),
        (flat(Family::Student(None), tied), "exactly in too many rows"),
        (flat(Family::Logistic, Y), "y must be 0 or 1, but it is -2.1"),
        (flat(Family::Poisson, Y.map(f64::abs)), "must be a count"),
        (flat(Family::Normal, Y).numeric("k", [1.0; 12]), "k is the same"),
        (flat(Family::Normal, Y).numeric("sigma", twice), "both be called sigma"),
        (flat(Family::Normal, Y).numeric("z", [1.0, f64::NAN]), "z has 2 values"),
        (
            Regression::new(Family::Normal, "y", [1.0, 2.0, 4.0]).prior(Prior::Flat),
            "at least 5 rows",
        ),
    ] {
        let message = refusal(regression);
        assert!(message.contains(words), "{message}");
    }
    // The default prior has a posterior where the flat one has none.
    let report = sample(flat(Family::Normal, Y).numeric("w", twice).prior(Prior::Auto));
    assert!(report.estimate("w").unwrap().sd > 0.5);
}
