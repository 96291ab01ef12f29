//! The data and the prior in standard units, where the coefficients θ are all of like size.
//!
//! Each predictor is scaled, and centred if there is an intercept. So is a response that has a σ.

use mcmc_kernels::real::{Cholesky, NotPositive, dot};
use ndarray::Array2;

use crate::sparse::Sparse;
use crate::{Family, NormalPrior, Prior, Regression, RegressionError, SigmaPrior};

/// The default prior's standard deviation in standard units.
const WEAK_SD: f64 = 2.5;

/// A column is `center + scale` times its standard form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    pub center: f64,
    pub scale: f64,
}

impl Units {
    const PLAIN: Self = Self { center: 0.0, scale: 1.0 };

    /// Rewrites a column, which must not end up all zero, in standard units.
    fn standardize(values: &mut [f64], centered: bool) -> Self {
        let rows = values.len() as f64;
        // Measuring from the first value keeps the digits of a column that lies far from 0.
        let center = match centered {
            true => values[0] + values.iter().map(|x| x - values[0]).sum::<f64>() / rows,
            false => 0.0,
        };
        let largest = values.iter().fold(0.0, |largest, x| (x - center).abs().max(largest));
        values.iter_mut().for_each(|x| *x = (*x - center) / largest);
        let spread = (dot(values, values) / (rows - f64::from(centered))).sqrt();
        values.iter_mut().for_each(|x| *x /= spread);
        Self { center, scale: largest * spread }
    }
}

/// Under the prior, `factors` · θ - `mean` is standard normal, where θ is taken from `first` on.
#[derive(Clone, Debug)]
pub(crate) struct PriorRow {
    pub first: usize,
    pub factors: Vec<f64>,
    mean: f64,
}

impl PriorRow {
    /// What a step in θ adds to that number.
    #[inline]
    pub(crate) fn change(&self, step: &[f64]) -> f64 {
        dot(&self.factors, &step[self.first..])
    }

    #[inline]
    fn excess(&self, theta: &[f64]) -> f64 {
        self.change(theta) - self.mean
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub family: Family,
    pub names: Vec<String>,
    pub response_name: String,
    pub response: Vec<f64>,
    pub response_units: Units,
    /// The intercept's ones come first, if there is one.
    pub columns: Vec<Vec<f64>>,
    pub sparse: Sparse,
    units: Vec<Units>,
    intercept: bool,
    pub priors: Vec<NormalPrior>,
    pub sigma_prior: SigmaPrior,
    /// None if the prior is flat.
    pub prior_rows: Vec<PriorRow>,
}

impl Design {
    pub(crate) fn new(regression: Regression) -> Result<Self, RegressionError> {
        let names = regression.names();
        let Regression {
            family, response: (response_name, mut response), intercept, prior, ..
        } = regression;
        let response_units = if family.has_sigma() {
            Units::standardize(&mut response, intercept)
        } else {
            Units::PLAIN
        };
        let ones = intercept.then(|| (Units::PLAIN, vec![1.0; response.len()]));
        let standard = |(_, mut values): (String, Vec<f64>)| {
            (Units::standardize(&mut values, intercept), values)
        };
        let (units, columns): (_, Vec<_>) =
            ones.into_iter().chain(regression.predictors.into_iter().map(standard)).unzip();
        let mut design = Self {
            family,
            names,
            response_name,
            response,
            response_units,
            sparse: Sparse::new(&columns),
            columns,
            units,
            intercept,
            priors: Vec::new(),
            sigma_prior: SigmaPrior::Flat,
            prior_rows: Vec::new(),
        };
        design.set_prior(prior)?;
        Ok(design)
    }

    fn set_prior(&mut self, prior: Prior) -> Result<(), RegressionError> {
        let Units { center, scale } = self.response_units;
        let (sd, sigma) = match prior {
            Prior::Auto => (None, SigmaPrior::Exponential(scale)),
            Prior::Flat => (Some(f64::INFINITY), SigmaPrior::Flat),
            Prior::Normal { sd, sigma } if sd > 0.0 => (Some(sd), sigma.check()?),
            Prior::Normal { sd, .. } => return Err(RegressionError::Scale("the prior's sd", sd)),
        };
        self.sigma_prior = sigma;
        let typical = if sd.is_none() { self.typical_sizes() } else { Vec::new() };
        for (at, units) in self.units.iter().enumerate() {
            let is_intercept = self.intercept && at == 0;
            let centered = is_intercept && sd.is_none();
            let mean = if centered { center + scale * self.first_guess()[0] } else { 0.0 };
            let spread = || if centered { 1.0 } else { units.scale * typical[at].1 };
            let sd = sd.unwrap_or_else(|| WEAK_SD * scale / spread());
            self.priors.push(NormalPrior { name: self.names[at].clone(), mean, sd, centered });
            if sd.is_finite() {
                // The row is this coefficient as a function of θ, less the mean, over the sd.
                let factor = |(other, theirs): (usize, &Units)| match other == at {
                    true => scale / units.scale / sd,
                    false if centered => scale * typical[other].0 / sd,
                    false => -scale * theirs.center / theirs.scale / sd,
                };
                let offset = if is_intercept { (mean - center) / sd } else { 0.0 };
                let length = if is_intercept { self.units.len() } else { 1 };
                let factors = self.units.iter().enumerate().skip(at).take(length).map(factor);
                self.prior_rows.push(PriorRow {
                    first: at,
                    factors: factors.collect(),
                    mean: offset,
                });
            }
        }
        Ok(())
    }

    pub(crate) fn rows(&self) -> usize {
        self.response.len()
    }

    /// θ with no effect of any predictor.
    pub(crate) fn first_guess(&self) -> Vec<f64> {
        let mut theta = vec![0.0; self.columns.len()];
        if self.intercept && self.family == Family::Poisson {
            theta[0] = libm::log(self.response.iter().sum::<f64>() / self.rows() as f64);
        }
        theta
    }

    /// Writes the coefficients in the data's units.
    #[inline]
    pub(crate) fn coefficients(&self, theta: &[f64], to: &mut [f64]) {
        self.changes(theta, to);
        to[0] += self.response_units.center;
    }

    /// Writes what a change of θ does to the coefficients.
    #[inline]
    pub(crate) fn changes(&self, theta: &[f64], to: &mut [f64]) {
        let (scale, mut at_means) = (self.response_units.scale, 0.0);
        for ((to, theta), units) in to.iter_mut().zip(theta).zip(&self.units) {
            *to = theta * (scale / units.scale);
            at_means += *to * units.center;
        }
        // Without an intercept, every center is 0.
        to[0] -= at_means;
    }

    /// X θ.
    pub(crate) fn predictions(&self, theta: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows()];
        for (column, theta) in self.columns.iter().zip(theta) {
            sums.iter_mut().zip(column).for_each(|(sum, x)| *sum += theta * x);
        }
        sums
    }

    /// Xᵀ v.
    pub(crate) fn projections(&self, vector: &[f64]) -> Vec<f64> {
        self.columns.iter().map(|column| dot(column, vector)).collect()
    }

    #[inline]
    pub(crate) fn log_prior(&self, theta: &[f64]) -> f64 {
        self.prior_rows.iter().map(|row| row.excess(theta)).map(|z| -z * z / 2.0).sum()
    }

    pub(crate) fn prior_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; theta.len()];
        self.add_prior_gradient(theta, &mut gradient);
        gradient
    }

    pub(crate) fn add_prior_gradient(&self, theta: &[f64], gradient: &mut [f64]) {
        for row in &self.prior_rows {
            let (excess, slopes) = (row.excess(theta), gradient[row.first..].iter_mut());
            slopes.zip(&row.factors).for_each(|(slope, factor)| *slope -= excess * factor);
        }
    }

    pub(crate) fn prior_precision(&self) -> Array2<f64> {
        let mut precision = Array2::zeros((self.columns.len(), self.columns.len()));
        for PriorRow { first, factors, .. } in &self.prior_rows {
            for (a, left) in (*first..).zip(factors) {
                (*first..).zip(factors).for_each(|(b, right)| precision[[a, b]] += left * right);
            }
        }
        precision
    }

    /// Refuses predictors of which one is a combination of others, given Xᵀ X.
    pub(crate) fn ensure_independent(&self, gram: &Array2<f64>) -> Result<(), RegressionError> {
        let factor = |size| Cholesky::new(size, |row, column| gram[[row, column]]);
        let Err(NotPositive(first)) = factor(self.columns.len()) else { return Ok(()) };
        let mut shares: Vec<f64> = (0..first).map(|column| gram[[first, column]]).collect();
        if let Ok(earlier) = factor(first) {
            earlier.solve(&mut shares);
            earlier.solve_transposed(&mut shares);
        }
        Err(RegressionError::Collinear {
            name: self.names[first].clone(),
            others: self.named(&shares),
        })
    }

    /// The coefficients that matter to a direction of θ.
    pub(crate) fn named(&self, direction: &[f64]) -> Vec<String> {
        let largest = direction.iter().fold(0.0, |largest, part| part.abs().max(largest));
        let named = self.names.iter().zip(direction);
        named
            .filter(|(_, part)| part.abs() > 1e-3 * largest)
            .map(|(name, _)| name.clone())
            .collect()
    }
}
