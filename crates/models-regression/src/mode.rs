//! The posterior's mode, by reweighted least squares.

use mcmc_kernels::Choices;
use mcmc_kernels::markov_core::Streams;
use mcmc_kernels::real::{Cholesky, dot};
use ndarray::Array2;

use crate::design::Design;
use crate::scales::median;
use crate::student::Spread;
use crate::{Family, RegressionError, likelihood};

const MAX_STEPS: usize = 200;
/// A search ends once a step promises less log density than this.
const TOLERANCE: f64 = 1e-9;
/// If so many such steps still move some η this far, the mode is at infinity.
const RUNAWAY: (usize, f64) = (4, 0.1);
/// A σ below this share of the response's spread is taken for rounding.
const LEAST_SIGMA: f64 = 1e-13;
/// The degrees of freedom that the search assumes, where they are to be estimated.
const FIRST_FREEDOM: f64 = 4.0;
/// A precision costs about as much as a rough step for every so many coefficients, and serves as many.
const REUSE: usize = 8;
/// The most random subsets that a search begins from, and the rows times coefficients squared that all may cost.
const MAX_SUBSETS: usize = 30;
const SEARCH_WORK: usize = 500_000;
/// A mode is dropped if its log mass is about this far below the best's. The most that are kept.
const NEGLIGIBLE: f64 = 15.0;
const MAX_MODES: usize = 4;

/// The mode of θ, and about σ. Near it, θ is normal with the precision whose factor is given.
#[derive(Clone, Debug)]
pub(crate) struct Mode {
    pub theta: Vec<f64>,
    pub sigma: f64,
    pub precision: Cholesky,
    /// For Student's t.
    pub spread: Spread,
}

impl Mode {
    /// The modes that may hold some of the posterior, from the heaviest. Only Student's has several.
    pub(crate) fn find(design: &Design) -> Result<Vec<Self>, RegressionError> {
        let gram = design.gram(&vec![1.0; design.rows()]);
        if design.prior_rows.is_empty() {
            design.ensure_independent(&gram)?;
        }
        match design.family {
            Family::Normal => Ok(vec![with_sigma(design, &gram, None, design.first_guess())?]),
            Family::Student(freedom) => of_student(design, &gram, freedom),
            Family::Logistic | Family::Poisson => Ok(vec![newton(design)?]),
        }
    }
}

/// One far row can hold a mode of its own, so the search also begins from fits that leave rows out.
fn of_student(
    design: &Design,
    gram: &Array2<f64>,
    fixed: Option<f64>,
) -> Result<Vec<Mode>, RegressionError> {
    let (rows, zero, mut rng) = (design.rows(), design.first_guess(), Streams::new(0).chain(0));
    let random = (0..(SEARCH_WORK / (rows * zero.len().pow(2))).min(MAX_SUBSETS)).map(|_| {
        let mut chosen = vec![0.0; rows];
        (0..zero.len() + 2).for_each(|_| chosen[rng.index(rows)] = 1.0);
        chosen
    });
    let mut found: Vec<(f64, Mode)> = Vec::new();
    for chosen in [vec![1.0; rows], design.central_rows()].into_iter().chain(random) {
        // The few rows must outweigh the prior.
        let weights: Vec<f64> = chosen.iter().map(|chosen| 1e4 * chosen).collect();
        let slopes: Vec<f64> =
            weights.iter().zip(&design.response).map(|(weight, y)| weight * y).collect();
        let Some((start, ..)) = step(design, &zero, &design.gram(&weights), &slopes) else {
            continue;
        };
        // The heaviest tails that are allowed are the first to let σ fall to 0.
        let mut mode = with_sigma(design, gram, Some(fixed.unwrap_or(1.0)), start)?;
        if fixed.is_none() {
            mode = with_sigma(design, gram, Some(FIRST_FREEDOM), mode.theta)?;
        }
        let apart = |(_, other): &(f64, Mode)| {
            let gaps = design.predictions(&moved(&mode.theta, &other.theta, -1.0));
            dot(&gaps, &gaps).sqrt() > mode.sigma.min(other.sigma)
        };
        if found.iter().all(apart) {
            let freedom = fixed.unwrap_or(FIRST_FREEDOM);
            let height = likelihood::of_student(design, &mode.theta, mode.sigma, freedom, None)
                + design.log_prior(&mode.theta);
            found.push((height + (zero.len() + 1) as f64 * libm::log(mode.sigma), mode));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = found.first().ok_or(RegressionError::Range)?.0 - NEGLIGIBLE;
    found.retain(|mode| mode.0 >= least);
    let alone = found.len() == 1;
    let modes = found.into_iter().take(MAX_MODES);
    Ok(modes.map(|mode| refined(design, mode.1, fixed.unwrap_or(FIRST_FREEDOM), alone)).collect())
}

/// Fits σ and ν to a mode that was found with this `freedom`, and the precision to them. θ follows
/// if the mode is `alone`: otherwise it might leave for another.
fn refined(design: &Design, mut mode: Mode, freedom: f64, alone: bool) -> Mode {
    mode.spread = Spread::fit(design, &mode.theta, [mode.sigma, freedom]);
    let [sigma, nu] = mode.spread.values;
    let residuals = moved(&design.response, &design.predictions(&mode.theta), -1.0);
    let (weights, slopes) = reweighted(&residuals, sigma, Some(nu));
    // The weights overstate the curvature by this much on average.
    let information = design.gram(&weights) * ((nu + 1.0) / (nu + 3.0) / (sigma * sigma));
    if let Some((step, _, precision)) = step(design, &mode.theta, &information, &slopes) {
        mode.theta = moved(&mode.theta, &step, f64::from(alone) * (nu + 1.0) / (nu + 3.0));
        mode.precision = precision;
    }
    mode
}

/// Each row's weight, and the log likelihood's slope in its η.
fn reweighted(residuals: &[f64], sigma: f64, freedom: Option<f64>) -> (Vec<f64>, Vec<f64>) {
    let of_row = |residual: &f64| {
        let weight = freedom.map_or(1.0, |nu| (nu + 1.0) / (nu + (residual / sigma).powi(2)));
        (weight, weight * residual / (sigma * sigma))
    };
    residuals.iter().map(of_row).unzip()
}

/// Newton's step for a likelihood with this information, and these slopes in each η. Also gives
/// twice the gain that it promises.
fn step(
    design: &Design,
    theta: &[f64],
    information: &Array2<f64>,
    slopes: &[f64],
) -> Option<(Vec<f64>, f64, Cholesky)> {
    let prior = design.prior_precision();
    let precision = Cholesky::new(theta.len(), |a, b| information[[a, b]] + prior[[a, b]]).ok()?;
    let (step, gain) = solved(design, theta, &precision, slopes);
    gain.is_finite().then_some((step, gain, precision))
}

/// The gradient over a precision, and its product with the gradient.
fn solved(design: &Design, theta: &[f64], precision: &Cholesky, slopes: &[f64]) -> (Vec<f64>, f64) {
    let mut step = design.projections(slopes);
    step.iter_mut().zip(design.prior_gradient(theta)).for_each(|(step, slope)| *step += slope);
    precision.solve(&mut step);
    let gain = dot(&step, &step);
    precision.solve_transposed(&mut step);
    (step, gain)
}

/// A step in the direction that an outdated precision gives, as far as is best under these weights.
fn rough_step(
    design: &Design,
    theta: &[f64],
    precision: Cholesky,
    (weights, variance): (&[f64], f64),
    slopes: &[f64],
) -> Option<(Vec<f64>, f64, Cholesky)> {
    let (step, gain) = solved(design, theta, &precision, slopes);
    let changes = design.predictions(&step);
    let of_rows: f64 = changes.iter().zip(weights).map(|(change, w)| w * change * change).sum();
    let of_prior = design.prior_rows.iter().map(|row| row.change(&step).powi(2));
    let share = gain / (of_rows / variance + of_prior.sum::<f64>());
    share.is_finite().then(|| (step.iter().map(|x| share * x).collect(), share * gain, precision))
}

fn moved(theta: &[f64], step: &[f64], share: f64) -> Vec<f64> {
    theta.iter().zip(step).map(|(theta, step)| theta + share * step).collect()
}

/// Both log likelihoods are concave, so halving a step that overshoots is enough.
fn newton(design: &Design) -> Result<Mode, RegressionError> {
    let log_density = |theta: &[f64]| design.log_density(theta, None);
    let (mut theta, mut last_step, mut idle) = (design.first_guess(), Vec::new(), 0);
    for _ in 0..MAX_STEPS {
        let of_row = |(eta, y): (f64, &f64)| match design.family {
            Family::Poisson => (y - libm::exp(eta), libm::exp(eta)),
            _ => {
                let [one, zero] = [-eta, eta].map(|against| 1.0 / (1.0 + libm::exp(against)));
                (y * zero - (1.0 - y) * one, one * zero)
            }
        };
        let (slopes, weights): (Vec<f64>, Vec<f64>) =
            design.predictions(&theta).into_iter().zip(&design.response).map(of_row).unzip();
        let Some((step, gain, precision)) = step(design, &theta, &design.gram(&weights), &slopes)
        else {
            break;
        };
        let before = log_density(&theta);
        // Near the mode the gain is lost in rounding, and a whole step is safe.
        let improves =
            |share: &f64| gain < 1e-3 || log_density(&moved(&theta, &step, *share)) > before;
        let share = (0..60).map(|halvings| 0.5_f64.powi(halvings)).find(improves);
        let runs_away = || design.predictions(&step).iter().any(|change| change.abs() > RUNAWAY.1);
        if share.is_none() || gain < TOLERANCE {
            if !(design.prior_rows.is_empty() && runs_away()) {
                return Ok(Mode { theta, sigma: 1.0, precision, spread: Spread::default() });
            }
            idle += 1;
        }
        (theta, last_step) = (moved(&theta, &step, share.unwrap_or(0.0)), step);
        if idle == RUNAWAY.0 {
            break;
        }
    }
    if design.prior_rows.is_empty() && !last_step.is_empty() {
        let mut names = design.named(&last_step);
        names.retain(|name| name != "intercept");
        return Err(RegressionError::Separated(names));
    }
    Err(RegressionError::Range)
}

/// Takes turns at θ and σ. With degrees of freedom, it weighs down the rows that lie far out.
fn with_sigma(
    design: &Design,
    gram: &Array2<f64>,
    freedom: Option<f64>,
    mut theta: Vec<f64>,
) -> Result<Mode, RegressionError> {
    let (rows, mut residuals) =
        (design.rows() as f64, moved(&design.response, &design.predictions(&theta), -1.0));
    let usual = median(residuals.iter().map(|residual| residual.abs()));
    let mut sigma =
        if freedom.is_some() && rows > 2.0 * theta.len() as f64 { usual.max(1e-6) } else { 1.0 };
    let name = || design.response_name.clone();
    let exact =
        || RegressionError::ExactFit(name(), if freedom.is_some() { "too many" } else { "all" });
    // With no more rows than coefficients a fit is always exact, and only the prior holds σ up.
    let spare = rows - theta.len() as f64;
    let (lifetime, mut outdated) = (1 + theta.len() / REUSE, None);
    for count in 1.. {
        let (weights, slopes) = reweighted(&residuals, sigma, freedom);
        let variance = sigma * sigma;
        let rough = outdated
            .take()
            .and_then(|old| rough_step(design, &theta, old, (&weights, variance), &slopes));
        let is_rough = rough.is_some();
        let whole = || {
            let gram = if freedom.is_some() { design.gram(&weights) } else { gram.clone() };
            step(design, &theta, &(gram / variance), &slopes)
        };
        let failed = || if sigma < 1e-3 { exact() } else { RegressionError::Range };
        let (step, gain, precision) = rough.or_else(whole).ok_or_else(failed)?;
        theta = moved(&theta, &step, 1.0);
        residuals = moved(&design.response, &design.predictions(&theta), -1.0);
        let squares: f64 = residuals.iter().zip(&weights).map(|(r, w)| w * r * r).sum();
        let next = if spare > 0.0 { (squares / spare).sqrt() } else { sigma };
        if next < LEAST_SIGMA {
            return Err(exact());
        }
        let settled = (next / sigma - 1.0).abs() < 1e-3 && gain < 1e-4;
        if settled && !is_rough || count == MAX_STEPS {
            // A σ that is still falling steadily is on its way to 0.
            return if next < 0.99 * sigma {
                Err(exact())
            } else {
                Ok(Mode { theta, sigma, precision, spread: Spread::default() })
            };
        }
        // Only a whole step can show that the search is over.
        outdated = (freedom.is_some() && !settled && count % lifetime != 0).then_some(precision);
        sigma = next;
    }
    unreachable!("the steps are limited")
}
