//! The log posterior density of the families that need every row, and its gradient.

use crate::Family;
use crate::design::Design;
use crate::likelihood::{self, Gradient};

/// The rate of the gamma prior on the degrees of freedom.
pub(crate) const FREEDOM_RATE: f64 = 0.1;

impl Design {
    /// Of θ, and then of any σ in standard units, and ν.
    #[inline]
    pub(crate) fn log_density(&self, x: &[f64], mut gradient: Gradient<'_>) -> f64 {
        let (size, unit) = (self.columns.len(), self.response_units.scale);
        let (theta, further) = x.split_at(size);
        let rest = match self.family {
            Family::Student(fixed) => {
                let (sigma, nu) = (further[0], fixed.unwrap_or_else(|| further[1]));
                let of_nu = fixed.map_or_else(|| libm::log(nu - 1.0) - FREEDOM_RATE * nu, |_| 0.0);
                let log = likelihood::of_student(self, theta, sigma, nu, gradient.as_deref_mut());
                if let Some(gradient) = &mut gradient {
                    let slopes = [
                        unit * self.sigma_prior.slope(sigma * unit),
                        1.0 / (nu - 1.0) - FREEDOM_RATE,
                    ];
                    gradient[size..].iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
                }
                log + self.sigma_prior.log_density(sigma * unit) + of_nu
            }
            _ => likelihood::of_counts(self, theta, gradient.as_deref_mut()),
        };
        if let Some(gradient) = gradient {
            self.add_prior_gradient(theta, gradient);
            // As with the likelihood, only a point that is absurdly far out can overflow.
            if !gradient.iter().all(|slope| slope.is_finite()) {
                return f64::NEG_INFINITY;
            }
        }
        self.log_prior(theta) + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Prior, Regression, SigmaPrior};

    /// Several stretches of rows, with dense columns and listed ones, whose rare value may come first.
    fn design(family: Family, prior: Prior) -> Design {
        let column = |of: &dyn Fn(f64) -> f64| (0..1101).map(f64::from).map(of).collect::<Vec<_>>();
        let response = column(&|row| f64::from(libm::sin(row * row) > 0.3));
        let mut regression = Regression::new(family, "y", response).prior(prior);
        for at in (1..=6).map(f64::from) {
            regression = regression
                .numeric(&format!("x{at}"), column(&|row| at + libm::cos(at * row)))
                .numeric(
                    &format!("m{at}"),
                    column(&|row| f64::from(row % (17.0 * at) == at - 1.0)),
                );
        }
        Design::new(regression).unwrap()
    }

    fn point(design: &Design, further: [f64; 2]) -> Vec<f64> {
        let theta = (0..design.columns.len()).map(|at| libm::sin(at as f64 + 1.0) / 4.0);
        theta.chain(further).take(design.names.len()).collect()
    }

    #[test]
    fn listed_columns_count_as_dense_ones() {
        let design = design(Family::Poisson, Prior::Flat);
        assert_eq!((design.columns.len(), design.sparse.dense.len()), (13, 7));
        let theta = point(&design, [0.0; 2]);
        let rows = design.predictions(&theta).into_iter().zip(&design.response);
        let plain: f64 = rows.map(|(eta, y)| y * eta - libm::exp(eta)).sum();
        assert!((design.log_density(&theta, None) / plain - 1.0).abs() < 1e-13);
    }

    #[test]
    fn gradients_are_finite_differences() {
        use SigmaPrior::{HalfCauchy, HalfNormal, LogNormal};
        let priors = [HalfNormal(0.2), HalfCauchy(0.3), LogNormal(0.4)]
            .map(|sigma| Prior::Normal { sd: 0.5, sigma });
        let students = [Family::Student(None), Family::Student(Some(0.7))];
        for family in [Family::Logistic, Family::Poisson].into_iter().chain(students) {
            let priors = [Prior::Auto, Prior::Flat].into_iter().chain(priors);
            for (prior, nu) in priors.zip([1.2, 3.0, 9.0, 31.0, 200.0]) {
                let design = design(family, prior);
                let x = point(&design, [0.8, nu]);
                let mut slopes = vec![f64::NAN; x.len()];
                assert_eq!(design.log_density(&x, Some(&mut slopes)), design.log_density(&x, None));
                for (index, slope) in slopes.into_iter().enumerate() {
                    let [above, below] = [1e-5, -1e-5].map(|nudge| {
                        let mut x = x.clone();
                        x[index] += nudge;
                        design.log_density(&x, None)
                    });
                    let error = (above - below) / 2e-5 - slope;
                    assert!(error.abs() < 1e-4, "{family:?}, {prior:?}, {index}: {error}");
                }
            }
        }
    }
}
