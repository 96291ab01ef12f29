//! Priors.

use crate::RegressionError;

/// What is believed before the data. A Student model's degrees of freedom, if they are
/// estimated, are 1 + Gamma(2, rate 0.1) under each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Prior {
    /// Weakly informative, and scaled to the data. With s the response's standard deviation (1 for
    /// logistic and Poisson), a coefficient is normal about 0 with sd 2.5 s over the spread that
    /// the other predictors leave its own. The intercept at the predictors' means has sd 2.5 s about
    /// the response's mean (its logarithm for Poisson, and 0 for logistic). σ is exponential with mean s.
    ///
    /// Rows with a predictor far out are left out of those means and spreads.
    #[default]
    Auto,
    /// Flat on the coefficients and on σ.
    Flat,
    /// Every coefficient is normal about 0, in the data's own units.
    Normal {
        /// Their standard deviation. Infinity is flat.
        sd: f64,
        /// The prior of σ, where there is one.
        sigma: SigmaPrior,
    },
}

/// A prior for the residual scale σ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SigmaPrior {
    /// Flat on σ itself.
    Flat,
    /// Exponential, with this mean.
    Exponential(f64),
    /// The positive half of a normal with this standard deviation.
    HalfNormal(f64),
    /// The positive half of a Cauchy with this scale.
    HalfCauchy(f64),
    /// ln σ is normal about 0, with this standard deviation.
    LogNormal(f64),
}

impl SigmaPrior {
    pub(crate) fn check(self) -> Result<Self, RegressionError> {
        match self {
            Self::Exponential(scale)
            | Self::HalfNormal(scale)
            | Self::HalfCauchy(scale)
            | Self::LogNormal(scale)
                if !(scale > 0.0 && scale.is_finite()) =>
            {
                Err(RegressionError::Scale("the scale of σ's prior", scale))
            }
            _ => Ok(self),
        }
    }

    #[inline]
    pub(crate) fn log_density(self, sigma: f64) -> f64 {
        let squared = |x: f64| x * x;
        match self {
            Self::Flat => 0.0,
            Self::Exponential(mean) => -sigma / mean,
            Self::HalfNormal(sd) => -squared(sigma / sd) / 2.0,
            Self::HalfCauchy(scale) => -libm::log1p(squared(sigma / scale)),
            Self::LogNormal(sd) => {
                let log = libm::log(sigma);
                -squared(log / sd) / 2.0 - log
            }
        }
    }

    /// The slope of the log density.
    pub(crate) fn slope(self, sigma: f64) -> f64 {
        match self {
            Self::Flat => 0.0,
            Self::Exponential(mean) => -1.0 / mean,
            Self::HalfNormal(sd) => -sigma / sd / sd,
            Self::HalfCauchy(scale) => -2.0 / (sigma + scale / sigma * scale),
            Self::LogNormal(sd) => -(libm::log(sigma) / sd / sd + 1.0) / sigma,
        }
    }
}

/// The prior of one coefficient, in the data's units.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalPrior {
    /// The coefficient.
    pub name: String,
    /// The mean.
    pub mean: f64,
    /// The standard deviation. Infinity is flat.
    pub sd: f64,
    /// Whether this is of the intercept at the predictors' means, rather than at 0.
    pub centered: bool,
}
