//! A checked regression, and sampling it.

use std::ops::Range;

use mcmc_kernels::markov_core::Streams;
use mcmc_kernels::real::{Posterior, PosteriorError, dot, normal};
use mcmc_kernels::run::{Draws, Monitor, Settings, draws_monitored};
use ndarray::Array2;

use crate::design::Design;
use crate::mode::Mode;
use crate::normal::Conjugate;
use crate::{Family, NormalPrior, Regression, RegressionError, SigmaPrior};

/// Under a flat prior, σ has a finite variance only with so many more rows than coefficients.
const SPARE_ROWS: usize = 4;
/// Further chains start this many standard deviations from the mode.
const SCATTER: [f64; 2] = [2.0, -2.0];
/// Or nearer, if the log density falls by more than this for each coefficient: twice as far as if normal.
const DEEPEST: f64 = 4.0;
/// With fewer coefficients a gradient costs more than it gains, and with more it is always worth it.
const PROBED: Range<usize> = 8..32;
/// In between it is used if, over so many draws from the normal law at the mode, the logarithm of
/// the posterior's ratio to that law has a larger standard deviation than this.
const PROBES: usize = 32;
const UNEVEN: f64 = 0.6;

/// A regression that has a posterior. Its parameters are `intercept`, each predictor, and for the
/// families that have them `sigma` and `nu`.
#[derive(Clone, Debug)]
pub struct Model {
    design: Design,
    /// From the heaviest.
    modes: Vec<Mode>,
}

impl Model {
    pub(crate) fn new(regression: Regression) -> Result<Self, RegressionError> {
        let design = Design::new(regression)?;
        let free = if design.prior_rows.is_empty() { design.columns.len() } else { 0 };
        let needed = match (design.family.has_sigma(), design.sigma_prior) {
            (true, SigmaPrior::Flat) => free + SPARE_ROWS,
            _ => free,
        };
        if design.rows() < needed {
            return Err(RegressionError::TooFewRows { rows: design.rows(), needed });
        }
        Ok(Self { modes: Mode::find(&design)?, design })
    }

    /// Each coefficient's prior.
    #[must_use]
    pub fn priors(&self) -> &[NormalPrior] {
        &self.design.priors
    }

    /// The prior of σ, if the family has one.
    #[must_use]
    pub fn sigma_prior(&self) -> Option<SigmaPrior> {
        self.design.family.has_sigma().then_some(self.design.sigma_prior)
    }

    /// For the Poisson family: how many times more the counts vary about the fit than the family
    /// allows. Far above 1, the posterior is too sure of itself.
    #[must_use]
    pub fn dispersion(&self) -> Option<f64> {
        let (design, theta) = (&self.design, &self.modes[0].theta);
        let spare = design
            .rows()
            .checked_sub(theta.len())
            .filter(|&spare| spare > 0 && design.family == Family::Poisson)?;
        let means = design.predictions(theta).into_iter().map(libm::exp);
        Some(
            means.zip(&design.response).map(|(mean, y)| (y - mean).powi(2) / mean).sum::<f64>()
                / spare as f64,
        )
    }

    /// The parameters' names.
    #[must_use]
    pub fn names(&self) -> &[String] {
        &self.design.names
    }

    /// Runs chains until they converge.
    ///
    /// # Errors
    /// Fails if they do not, or on unusable settings.
    pub fn sample(&self, settings: &Settings) -> Result<Draws, RegressionError> {
        Ok(self.run(settings, &mut ())?.trusted().map_err(PosteriorError::from)?)
    }

    /// Runs chains, and gives their draws whatever the verdict.
    ///
    /// # Errors
    /// Fails on unusable settings.
    pub fn run(
        &self,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Draws, RegressionError> {
        if self.design.family == Family::Normal {
            let sampler = Conjugate::new(&self.design, &self.modes[0]);
            return Ok(draws_monitored(&&sampler, settings, monitor).map_err(PosteriorError::from)?);
        }
        Ok(self.posterior().run(settings, monitor)?)
    }

    /// Of θ, and then of any σ in standard units, and ν.
    fn posterior(&self) -> Posterior<'_> {
        let (design, mode) = (&self.design, &self.modes[0]);
        let size = mode.theta.len();
        let unit = design.response_units.scale;
        let report = move |x: &[f64], to: &mut [f64]| {
            design.coefficients(&x[..size], to);
            to[size..].copy_from_slice(&x[size..]);
            to[size..].iter_mut().take(1).for_each(|sigma| *sigma *= unit);
        };
        let start_at = |mode: &Mode| self.point(mode, vec![0.0; size]);
        let (start, sloped) = (start_at(mode), self.needs_gradient());
        let columns = mode.precision.inverse_columns();
        let covariance = Array2::from_shape_fn((start.len(), start.len()), |(a, b)| {
            match (a.checked_sub(size), b.checked_sub(size)) {
                (None, None) => dot(&columns[a], &columns[b]),
                (Some(a), Some(b)) => mode.spread.covariance[a][b],
                _ => 0.0,
            }
        });
        let mut posterior = Posterior::new(|x| design.log_density(x, None), start.clone())
            .reporting(design.names.clone(), report)
            .with_covariance(covariance.view());
        if sloped {
            posterior = posterior.with_gradient(|x, slopes| design.log_density(x, Some(slopes)));
        }
        for (index, low) in (size..start.len()).zip([0.0, 1.0]) {
            posterior = posterior.bounded(index, low, f64::INFINITY);
        }
        if self.modes.len() > 1 {
            return self.modes[1..].iter().map(start_at).fold(posterior, Posterior::or_start);
        }
        // A path cannot leave a start that is far up a wall, as e^η can be.
        let least = sloped.then(|| design.log_density(&start, None) - DEEPEST * size as f64);
        let suits = |x: &Vec<f64>| least.is_none_or(|least| design.log_density(x, None) >= least);
        SCATTER.into_iter().fold(posterior, |posterior, distance| {
            let at = |halvings| self.point(mode, vec![distance * 0.5_f64.powi(halvings); size]);
            posterior.or_start((0..60).map(at).find(suits).unwrap_or_else(|| start.clone()))
        })
    }

    /// The parameters where θ is so many standard deviations from a mode, in independent directions.
    fn point(&self, mode: &Mode, mut offsets: Vec<f64>) -> Vec<f64> {
        mode.precision.solve_transposed(&mut offsets);
        let theta = mode.theta.iter().zip(offsets).map(|(theta, offset)| theta + offset);
        theta
            .chain(mode.spread.values.into_iter().take(self.design.family.further().len()))
            .collect()
    }

    /// Whether draws from the normal law at the mode would too often be refused.
    fn needs_gradient(&self) -> bool {
        let (mode, size) = (&self.modes[0], self.design.columns.len());
        if !PROBED.contains(&size) {
            return size >= PROBED.end;
        }
        let mut rng = Streams::new(0).chain(0);
        let log_weights = [(); PROBES].map(|()| {
            let offsets: Vec<f64> = (0..size).map(|_| normal(&mut rng)).collect();
            dot(&offsets, &offsets) / 2.0
                + self.design.log_density(&self.point(mode, offsets), None)
        });
        let mean = log_weights.iter().sum::<f64>() / PROBES as f64;
        let squares: f64 = log_weights.iter().map(|log| (log - mean).powi(2)).sum();
        !squares.is_finite() || (squares / PROBES as f64).sqrt() > UNEVEN
    }
}
