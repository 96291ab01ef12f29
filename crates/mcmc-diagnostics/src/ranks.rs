//! Quantiles and normal scores, from one sort.

use ndarray::{Array2, ArrayView2};
use statrs::function::erf::erfc_inv;

use crate::Undefined;
use crate::draws::check_finite;

/// The quantile of all draws at `level`, interpolated linearly (R's type 7).
///
/// # Errors
/// Undefined if there are no draws, one is not finite, or the level is outside [0, 1].
pub fn quantile(draws: ArrayView2<'_, f64>, level: f64) -> Result<f64, Undefined> {
    check_finite(draws)?;
    if !(0.0..=1.0).contains(&level) {
        return Err(Undefined::Level);
    }
    Ok(Sorted::new(draws).quantile(level))
}

/// Draws in increasing order, each with its place in the matrix.
pub(crate) struct Sorted {
    shape: (usize, usize),
    entries: Vec<(f64, usize)>,
}

impl Sorted {
    pub(crate) fn new(draws: ArrayView2<'_, f64>) -> Self {
        let mut entries: Vec<(f64, usize)> = draws.iter().copied().zip(0..).collect();
        entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self { shape: draws.dim(), entries }
    }

    /// The same draws, read as a matrix of another shape.
    pub(crate) fn reshaped(self, shape: (usize, usize)) -> Self {
        Self { shape, ..self }
    }

    pub(crate) fn quantile(&self, level: f64) -> f64 {
        let position = level * (self.entries.len() - 1) as f64;
        let below = self.entries[position.floor() as usize].0;
        let above = self.entries[position.ceil() as usize].0;
        below + position.fract() * (above - below)
    }

    /// The distances from the median.
    pub(crate) fn folded(&self) -> Self {
        let count = self.entries.len();
        let median = self.entries[(count - 1) / 2].0.midpoint(self.entries[count / 2].0);
        let mut entries: Vec<_> =
            self.entries.iter().map(|&(x, place)| ((x - median).abs(), place)).collect();
        // These are two sorted runs, which the stable sort merges in linear time.
        let lower = self.entries.partition_point(|&(x, _)| x < median);
        entries[..lower].reverse();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { shape: self.shape, entries }
    }

    /// Φ⁻¹((rank - 3/8) / (count + 1/4)) for each draw. Ties share their average rank.
    pub(crate) fn normal_scores(&self) -> Array2<f64> {
        let mut scores = vec![0.0; self.entries.len()];
        let mut before = 0;
        for tied in self.entries.chunk_by(|a, b| a.0 == b.0) {
            let rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
            let level = (rank - 0.375) / (scores.len() as f64 + 0.25);
            let score = -std::f64::consts::SQRT_2 * erfc_inv(2.0 * level);
            tied.iter().for_each(|&(_, place)| scores[place] = score);
            before += tied.len();
        }
        Array2::from_shape_vec(self.shape, scores).expect("there is a score for each draw")
    }
}
