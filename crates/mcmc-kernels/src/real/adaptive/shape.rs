//! The fitted distribution: a mean and covariance, which define whitened coordinates z, and a
//! multivariate Student's t in those.

use markov_core::Stream;
use rand::RngExt;
use rand_distr::Gamma;

use crate::real::{Cholesky, dot};
use crate::stored::{Archive, Stored, StoredError};
use crate::stored_fields;

/// The scales that are tried, beside the one that matches the draws' median radius.
const WIDENINGS: [f64; 3] = [1.0, 1.3, 2.0];
const WIDE_FREEDOM: f64 = 2.0;

#[derive(Clone)]
pub(in crate::real) struct Shape {
    pub center: Vec<f64>,
    /// u = center + factor · z.
    pub factor: Cholesky,
    /// What a unit step in each coordinate of u adds to z.
    pub axes: Vec<Vec<f64>>,
    pub tails: Tails,
    /// Far heavier ones, for what the warm-up has not seen.
    pub wide: Tails,
}

stored_fields!(Shape: center, factor, axes, tails);

impl Shape {
    pub(in crate::real) fn new(center: Vec<f64>, factor: Cholesky) -> Self {
        let dimension = center.len() as f64;
        let freedom = most_freedom(dimension);
        let tails = Tails::new(dimension, freedom, freedom);
        let wide = Tails::new(dimension, WIDE_FREEDOM, WIDE_FREEDOM);
        Self { center, axes: factor.inverse_columns(), factor, tails, wide }
    }

    pub(in crate::real) fn whiten(&self, u: &[f64], z: &mut [f64]) {
        z.iter_mut().zip(u).zip(&self.center).for_each(|((z, u), center)| *z = u - center);
        self.factor.solve(z);
    }

    /// The shape that has the second moments of (1, z) whose factor is `moments`.
    pub(super) fn refitted(&self, moments: &Cholesky) -> Option<Self> {
        let size = self.center.len();
        let (mean, mut center): (Vec<f64>, _) =
            ((1..=size).map(|row| moments.row(row)[0]).collect(), vec![0.0; size]);
        self.factor.apply(&self.center, &mean, &mut center);
        let factor = Cholesky::from_entries(size, |row, column| {
            let inner = (column..=row).map(|at| moments.row(at + 1)[column + 1]);
            self.factor.row(row)[column..].iter().zip(inner).map(|(a, b)| a * b).sum()
        });
        let shape = Self::new(center, factor);
        let sound = |at: usize| {
            shape.center[at].is_finite() && dot(&shape.axes[at], &shape.axes[at]).is_normal()
        };
        (0..size).all(sound).then_some(shape)
    }
}

/// Even a normal target gets tails no lighter than this. In more dimensions it takes more freedom
/// to keep the radius from scattering.
fn most_freedom(dimension: f64) -> f64 {
    16.0 + 3.0 * dimension
}

/// The density (1 + |z|² / width) to the power -(freedom + dimension) / 2.
#[derive(Clone)]
pub(in crate::real) struct Tails {
    dimension: f64,
    freedom: f64,
    width: f64,
    power: f64,
    /// z is normal given a precision, which has these laws, up to a rate: alone, and given z.
    alone: Gamma<f64>,
    given: Gamma<f64>,
}

impl Stored for Tails {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.all([&mut self.freedom, &mut self.width])?;
        let sound =
            (self.freedom > 0.0).then(|| Self::new(self.dimension, self.freedom, self.width));
        sound.map(|tails| *self = tails).ok_or(StoredError::Misfit("a proposal"))
    }
}

impl Tails {
    fn new(dimension: f64, freedom: f64, width: f64) -> Self {
        let power = (freedom + dimension) / 2.0;
        let gamma = |shape| Gamma::new(shape, 2.0).expect("the shape is positive");
        Self { dimension, freedom, width, power, alone: gamma(freedom / 2.0), given: gamma(power) }
    }

    /// The tails under which draws, given as (|z|², log density), have the most even weights.
    pub(super) fn fitted(dimension: usize, draws: &[(f64, f64)]) -> Option<Self> {
        let mut radii: Vec<f64> = draws.iter().map(|draw| draw.0).collect();
        radii.sort_by(f64::total_cmp);
        let median = radii.get(radii.len() / 2).filter(|median| median.is_normal())?;
        let (dimension, most) = (dimension as f64, most_freedom(dimension as f64));
        // Wilson and Hilferty's median of χ².
        let chi_median = |freedom: f64| freedom * (1.0 - 2.0 / (9.0 * freedom)).powi(3);
        let scored = |(freedom, widening): (f64, f64)| {
            let width = widening * median * chi_median(freedom) / chi_median(dimension);
            let tails = Self::new(dimension, freedom, width);
            let log_peak = libm::lgamma(tails.power)
                - libm::lgamma(freedom / 2.0)
                - dimension / 2.0 * libm::log(width);
            // The mean root of the weight: the weight itself would hang on one draw.
            let root = |&(radius, log): &(f64, f64)| {
                libm::exp((log - draws[0].1 - log_peak + tails.log_ratio(0.0, radius)) / 2.0)
            };
            (draws.iter().map(root).sum::<f64>(), tails)
        };
        let freedoms = [2.0, 4.0, most / 4.0, most / 2.0, most];
        let choices = freedoms.into_iter().flat_map(|freedom| WIDENINGS.map(|by| (freedom, by)));
        let usable = choices.map(scored).filter(|(score, _)| score.is_normal());
        usable.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tails)| tails)
    }

    /// The log density at one squared radius, less that at another.
    #[inline]
    pub(super) fn log_ratio(&self, from: f64, to: f64) -> f64 {
        self.power * libm::log((self.width + to) / (self.width + from))
    }

    /// The standard deviation for a fresh draw, or for one that shares its precision with a point
    /// at this squared radius.
    #[inline]
    pub(super) fn scale(&self, radius: Option<f64>, rng: &mut Stream) -> f64 {
        let law = if radius.is_some() { &self.given } else { &self.alone };
        ((self.width + radius.unwrap_or(0.0)) / rng.sample(law)).sqrt()
    }
}
