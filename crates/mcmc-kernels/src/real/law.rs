//! A density as the default sampler sees it: on coordinates u that have no bounds.

use crate::Fault;
use crate::kernel::checked;

pub(super) type LogDensity<'a> = Box<dyn Fn(&[f64]) -> f64 + Sync + 'a>;
pub(super) type Gradient<'a> = Box<dyn Fn(&[f64], &mut [f64]) -> f64 + Sync + 'a>;
pub(super) type Reporter<'a> = Box<dyn Fn(&[f64], &mut [f64]) + Sync + 'a>;

/// An open interval for one parameter. Either end may be infinite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub index: usize,
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    pub(super) fn contain(&self, x: f64) -> bool {
        self.low < x && x < self.high
    }

    /// Whether a parameter is nearly as close to a bound, or as large, as a double can be.
    fn is_at_limit(&self, u: f64, x: f64) -> bool {
        let touches = |bound: f64| bound.is_finite() && (x - bound).abs() <= 1e-14 * bound.abs();
        u.abs() > 650.0 && (self.low.is_finite() || self.high.is_finite())
            || touches(self.low)
            || touches(self.high)
    }

    /// The parameter, and the logarithm of dx/du up to a constant.
    #[inline]
    fn parameter(&self, u: f64) -> (f64, f64) {
        match (self.low.is_finite(), self.high.is_finite()) {
            (false, false) => (u, 0.0),
            (true, false) => (self.low + libm::exp(u), u),
            (false, true) => (self.high - libm::exp(u), u),
            (true, true) => {
                // Measured from the nearer end, x keeps its digits.
                let odds = libm::exp(-u.abs());
                let gap = (self.high - self.low) * (odds / (1.0 + odds));
                let x = if u < 0.0 { self.low + gap } else { self.high - gap };
                (x, -u.abs() - 2.0 * libm::log1p(odds))
            }
        }
    }

    /// The slope in u of the log density with its Jacobian, given the slope in x without.
    fn slope(&self, x: f64, slope: f64) -> f64 {
        let (above, below) = (x - self.low, self.high - x);
        match (self.low.is_finite(), self.high.is_finite()) {
            (false, false) => slope,
            (true, false) => slope * above + 1.0,
            (false, true) => 1.0 - slope * below,
            (true, true) => (slope * above * below + below - above) / (self.high - self.low),
        }
    }

    pub(super) fn coordinate(&self, x: f64) -> f64 {
        match (self.low.is_finite(), self.high.is_finite()) {
            (false, false) => x,
            (true, false) => libm::log(x - self.low),
            (false, true) => libm::log(self.high - x),
            (true, true) => libm::log(x - self.low) - libm::log(self.high - x),
        }
    }
}

pub(super) struct Law<'a> {
    pub log_density: LogDensity<'a>,
    pub bounds: Vec<Bounds>,
    pub reporter: Option<Reporter<'a>>,
}

impl Law<'_> {
    /// The log density of u, with its Jacobian. Sets x to the parameters.
    #[inline]
    pub(super) fn at(&self, u: &[f64], x: &mut [f64]) -> Result<f64, Fault> {
        self.transformed(u, x, &self.log_density)
    }

    /// The same by way of `gradient`. Unless the point is forbidden, sets the slopes in u.
    pub(super) fn sloped_at(
        &self,
        gradient: &Gradient<'_>,
        u: &[f64],
        x: &mut [f64],
        slopes: &mut [f64],
    ) -> Result<f64, Fault> {
        let log = self.transformed(u, x, |x| gradient(x, slopes))?;
        if log > f64::NEG_INFINITY {
            if let Some(index) = slopes.iter().position(|slope| slope.is_nan()) {
                let place = format!("{x:?} has a slope in parameter {index} that");
                return Err(Fault::LogWeight { place, value: f64::NAN });
            }
            for bounds in &self.bounds {
                slopes[bounds.index] = bounds.slope(x[bounds.index], slopes[bounds.index]);
            }
        }
        Ok(log)
    }

    #[inline]
    pub(super) fn is_at_limit(&self, u: &[f64], x: &[f64]) -> bool {
        self.bounds.iter().any(|bounds| bounds.is_at_limit(u[bounds.index], x[bounds.index]))
    }

    pub(super) fn report(&self, x: &[f64], draws: &mut [f64]) {
        match &self.reporter {
            Some(report) => report(x, draws),
            None => draws.copy_from_slice(x),
        }
    }

    #[inline]
    fn transformed(
        &self,
        u: &[f64],
        x: &mut [f64],
        log_density: impl FnOnce(&[f64]) -> f64,
    ) -> Result<f64, Fault> {
        x.copy_from_slice(u);
        let (mut jacobian, mut inside) = (0.0, u.iter().fold(true, |all, u| all & u.is_finite()));
        for bounds in &self.bounds {
            let (parameter, log) = bounds.parameter(u[bounds.index]);
            // Rounding may reach an end, where the density need not be defined.
            (x[bounds.index], jacobian) = (parameter, jacobian + log);
            inside &= bounds.contain(parameter);
        }
        if !inside {
            return Ok(f64::NEG_INFINITY);
        }
        Ok(checked(log_density(x), || format!("{x:?}"))? + jacobian)
    }
}

/// The law at the bottom of a ladder: each coordinate has a Student's t with 4 degrees of freedom.
pub(super) struct Reference {
    pub centers: Vec<f64>,
    pub scales: Vec<f64>,
}

impl Reference {
    pub(super) fn log_density(&self, u: &[f64]) -> f64 {
        let scaled = u.iter().zip(&self.centers).zip(&self.scales).map(|((u, c), s)| (u - c) / s);
        scaled.map(|x| -2.5 * libm::log1p(x * x / 4.0)).sum()
    }
}

#[test]
fn slopes_go_through_every_kind_of_bounds() {
    let ends = [(f64::NEG_INFINITY, 1.0), (-2.0, f64::INFINITY), (2.0, 5.0), (-1.0, 0.5)];
    let bounds = ends.iter().enumerate().map(|(index, &(low, high))| Bounds { index, low, high });
    let log_density = |x: &[f64]| libm::sin(x.iter().sum());
    let law = Law { log_density: Box::new(log_density), bounds: bounds.collect(), reporter: None };
    let gradient: Gradient<'_> = Box::new(|x, slopes| {
        slopes.fill(libm::cos(x.iter().sum()));
        log_density(x)
    });
    let (u, mut x, mut slopes) = ([0.3, -0.7, 1.1, -0.4, 0.9], [0.0; 5], [0.0; 5]);
    assert_eq!(law.sloped_at(&gradient, &u, &mut x, &mut slopes), law.at(&u, &mut x));
    for (index, slope) in slopes.into_iter().enumerate() {
        let [above, below] = [1e-6, -1e-6].map(|nudge| {
            let mut u = u;
            u[index] += nudge;
            law.at(&u, &mut x).unwrap()
        });
        assert!(((above - below) / 2e-6 - slope).abs() < 1e-8, "{index}");
    }
}
