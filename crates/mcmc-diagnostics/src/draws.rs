//! Checking draws, and splitting each chain in two.

use ndarray::{Array2, ArrayView2, s};

/// With fewer draws, half a chain has no variance.
const MIN_DRAWS: usize = 4;

/// Why draws do not support a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Undefined {
    /// There is not a single draw.
    #[error("undefined, because there are no draws")]
    Empty,
    /// The chains have fewer than four draws each.
    #[error("undefined, because each chain has {0} of the {MIN_DRAWS} draws needed")]
    TooShort(usize),
    /// A draw is NaN or infinite.
    #[error("undefined, because draw {} of chain {} is not finite", draw + 1, chain + 1)]
    NotFinite {
        /// The chain, from 0.
        chain: usize,
        /// The draw, from 0.
        draw: usize,
    },
    /// All draws are equal.
    #[error("undefined, because the draws are constant")]
    Constant,
    /// Neither the 5% nor the 95% quantile has any draw above it.
    #[error("undefined, because nearly all draws share the largest value")]
    NoTails,
    /// Nested R-hat was asked for without at least one group, and two chains for each.
    #[error("undefined, because some group has fewer than two chains")]
    SmallGroups,
    /// A quantile was asked for outside [0, 1].
    #[error("undefined, because a quantile's level must be between 0 and 1")]
    Level,
}

pub(crate) fn check_finite(draws: ArrayView2<'_, f64>) -> Result<(), Undefined> {
    if draws.is_empty() {
        return Err(Undefined::Empty);
    }
    match draws.indexed_iter().find(|(_, x)| !x.is_finite()) {
        Some(((chain, draw), _)) => Err(Undefined::NotFinite { chain, draw }),
        None => Ok(()),
    }
}

/// Rows 2c and 2c + 1 are the halves of chain c. An odd chain loses its middle draw.
pub(crate) fn split(draws: ArrayView2<'_, f64>) -> Result<Array2<f64>, Undefined> {
    check_finite(draws)?;
    let (chains, length) = draws.dim();
    if length < MIN_DRAWS {
        return Err(Undefined::TooShort(length));
    }
    let half = length / 2;
    let mut halves = Array2::zeros((2 * chains, half));
    halves.slice_mut(s![0..;2, ..]).assign(&draws.slice(s![.., ..half]));
    halves.slice_mut(s![1..;2, ..]).assign(&draws.slice(s![.., length - half..]));
    if is_constant(halves.view()) { Err(Undefined::Constant) } else { Ok(halves) }
}

/// Exact equality: any threshold would depend on the unit of the draws.
pub(crate) fn is_constant(draws: ArrayView2<'_, f64>) -> bool {
    draws.iter().all(|&x| x == draws[[0, 0]])
}

/// Draws moved to start at 0 and scaled into [-1, 1], so that their squares neither cancel,
/// overflow nor underflow. The originals are `origin + scale * values`.
pub(crate) struct Standardised {
    pub values: Array2<f64>,
    pub origin: f64,
    pub scale: f64,
}

impl Standardised {
    pub(crate) fn new(draws: ArrayView2<'_, f64>) -> Self {
        let origin = draws[[0, 0]];
        let scale = draws.fold(f64::MIN_POSITIVE, |most, x| most.max((x - origin).abs()));
        Self { values: draws.mapv(|x| (x - origin) / scale), origin, scale }
    }

    pub(crate) fn mean(&self) -> f64 {
        self.origin + self.scale * (self.values.sum() / self.values.len() as f64)
    }

    pub(crate) fn sd(&self) -> f64 {
        self.scale * moments(self.values.iter().copied()).1.sqrt()
    }
}

/// The mean and the unbiased variance.
pub(crate) fn moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    // Measuring from the first value gives equal values a variance of exactly 0.
    let origin = values.clone().next().unwrap_or(0.0);
    let (count, sum) = values.clone().fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + (x - origin)));
    let mean = origin + sum / count;
    (mean, values.map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0))
}
