//! Fitting σ and ν at a mode of θ, so that chains start where the posterior is, and know its shape.

use crate::Family;
use crate::density::FREEDOM_RATE;
use crate::design::Design;

const MAX_STEPS: usize = 30;
/// The search ends once a step promises less log density than this.
const TOLERANCE: f64 = 0.01;

/// ψ(x + ½) - ψ(x), where ψ is the slope of ln Γ. Its relative error is below 1e-10.
pub(crate) fn digamma_gap(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < 16.0 {
        (sum, x) = (sum + 0.5 / (x * (x + 0.5)), x + 1.0);
    }
    let r = 1.0 / (x * x);
    sum + 0.5 / x + r * (1.0 / 8.0 - r * (1.0 / 64.0 - r * (1.0 / 128.0 - r * 17.0 / 2048.0)))
}

/// The most likely σ and ν, and the covariance of ln σ and ln(ν - 1) there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spread {
    pub values: [f64; 2],
    pub covariance: [[f64; 2]; 2],
}

impl Spread {
    /// Fisher's scoring from `values`, of which ν stays if it is fixed.
    pub(crate) fn fit(design: &Design, theta: &[f64], mut values: [f64; 2]) -> Self {
        let (size, free) = (theta.len(), design.family.further().len());
        let mut gradient = vec![0.0; size + 2];
        // With no more rows than coefficients a fit is always exact, and says nothing of either.
        for _ in (0..MAX_STEPS).filter(|_| design.rows() > size) {
            let [sigma, nu] = values;
            let x = [theta, &values[..free]].concat();
            if !design.log_density(&x, Some(&mut gradient[..x.len()])).is_finite() {
                break;
            }
            // Each logarithm has its Jacobian, and the room for θ grows with σ to the power of its size.
            let slopes =
                [sigma * gradient[size] + (1 + size) as f64, (nu - 1.0) * gradient[size + 1] + 1.0];
            let step = covariance(design, nu).map(|[a, b]| a * slopes[0] + b * slopes[1]);
            if step[0] * slopes[0] + step[1] * slopes[1] < TOLERANCE {
                break;
            }
            let longest = step[0].abs().max(step[1].abs()).max(1.0);
            let [of_sigma, of_nu] = step.map(|step| libm::exp(step / longest));
            values = [sigma * of_sigma, if free == 2 { 1.0 + (nu - 1.0) * of_nu } else { nu }];
        }
        Self { values, covariance: covariance(design, values[1]) }
    }
}

/// The inverse of the expected information, with about that of the priors.
fn covariance(design: &Design, nu: f64) -> [[f64; 2]; 2] {
    let rows = design.rows().saturating_sub(design.columns.len()) as f64;
    let of_sigma = rows * 2.0 * nu / (nu + 3.0) + 1.0;
    if design.family != Family::Student(None) {
        return [[1.0 / of_sigma, 0.0], [0.0; 2]];
    }
    let (half, nudge) = (nu / 2.0, 1e-5 * nu);
    let bend = (digamma_gap(half - nudge) - digamma_gap(half + nudge)) / (2.0 * nudge);
    let of_row = bend / 4.0 - (nu + 5.0) / (2.0 * nu * (nu + 1.0) * (nu + 3.0));
    let between = -rows * 2.0 * (nu - 1.0) / ((nu + 1.0) * (nu + 3.0));
    let of_nu = rows * of_row * (nu - 1.0).powi(2) + (FREEDOM_RATE * (nu - 1.0)).max(1.0);
    let determinant = of_sigma * of_nu - between * between;
    [[of_nu, -between], [-between, of_sigma]].map(|row| row.map(|entry| entry / determinant))
}
