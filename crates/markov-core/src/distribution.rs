//! Distributions on listed states, and the initiation function ψ.

use ndarray::{Array1, ArrayView1};
use rand::{Rng, RngExt};

use crate::{ChainError, WeightError};

/// How far probabilities may sum from 1. The slack is divided away.
pub const SUM_TOLERANCE: f64 = 1e-9;

/// A probability distribution μ on the states `0..k`.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    probabilities: Array1<f64>,
    cuts: Vec<f64>,
}

impl Distribution {
    /// Checks probabilities that should sum to 1.
    ///
    /// # Errors
    /// Fails on a negative or non-finite entry, or a sum further from 1 than [`SUM_TOLERANCE`].
    pub fn new(probabilities: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let mut probabilities: Vec<f64> = probabilities.into_iter().collect();
        validate(&mut probabilities)?;
        Ok(Self { cuts: cuts(&probabilities).collect(), probabilities: probabilities.into() })
    }

    /// The distribution proportional to `weights`.
    ///
    /// # Errors
    /// Fails on a negative or non-finite weight, or if none is positive.
    pub fn from_weights(weights: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let weights: Vec<f64> = weights.into_iter().collect();
        let mut total = checked_sum(&weights)?;
        if total == 0.0 {
            return Err(WeightError::AllZero);
        }
        let mut scale = 1.0;
        if total.is_infinite() {
            scale = f64::EPSILON;
            total = weights.iter().map(|w| w * scale).sum();
        }
        Self::new(weights.iter().map(|w| w * scale / total))
    }

    /// The distribution proportional to `exp(log_weights)`, where -∞ means forbidden.
    ///
    /// # Errors
    /// Fails on NaN or +∞, or if every state is forbidden.
    pub fn from_log_weights(log_weights: &[f64]) -> Result<Self, WeightError> {
        if let Some(index) = log_weights.iter().position(|&w| w.is_nan() || w == f64::INFINITY) {
            let value = log_weights[index];
            return Err(WeightError::Entry { index, value });
        }
        let largest = log_weights.iter().copied().fold(f64::MIN, f64::max);
        Self::from_weights(log_weights.iter().map(|w| libm::exp(w - largest)))
    }

    /// All the mass on one of `states` states.
    ///
    /// # Errors
    /// Fails unless `state < states`.
    pub fn point(states: usize, state: usize) -> Result<Self, ChainError> {
        if state >= states {
            return Err(ChainError::NoSuchState { state, states });
        }
        Ok(Self::new((0..states).map(|i| f64::from(i == state)))?)
    }

    /// The number of states.
    #[must_use]
    pub fn states(&self) -> usize {
        self.probabilities.len()
    }

    /// The probability of each state.
    #[must_use]
    pub fn probabilities(&self) -> ArrayView1<'_, f64> {
        self.probabilities.view()
    }

    /// The initiation function ψ: the state i with μ₀ + … + μᵢ₋₁ ≤ u < μ₀ + … + μᵢ.
    ///
    /// It is monotone in u and never gives a state of probability zero, not even for u = 1.
    /// A u outside [0, 1] counts as the nearer end.
    #[must_use]
    pub fn psi(&self, u: f64) -> usize {
        locate(&self.cuts, u)
    }

    /// Draws a state as ψ(U), with U uniform on 53 bits.
    pub fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        self.psi(rng.random())
    }

    /// The total variation distance: the most that the two differ on any set of states.
    ///
    /// # Errors
    /// Fails if they differ in their number of states.
    pub fn distance(&self, other: &Self) -> Result<f64, ChainError> {
        if self.states() != other.states() {
            return Err(ChainError::Size { expected: self.states(), found: other.states() });
        }
        Ok(total_variation(self.probabilities(), other.probabilities()))
    }
}

pub(crate) fn total_variation(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    a.iter().zip(b).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0
}

/// Checks that `probabilities` form a distribution, and divides away the slack in their sum.
pub(crate) fn validate(probabilities: &mut [f64]) -> Result<(), WeightError> {
    let sum = checked_sum(probabilities)?;
    let slack = (sum - 1.0).abs();
    if slack > SUM_TOLERANCE {
        return Err(WeightError::Sum(sum));
    }
    // Rounding in the sum itself is no reason to alter what the user wrote.
    if slack > probabilities.len() as f64 * f64::EPSILON {
        probabilities.iter_mut().for_each(|p| *p /= sum);
    }
    Ok(())
}

pub(crate) fn checked_sum(weights: &[f64]) -> Result<f64, WeightError> {
    if weights.is_empty() {
        return Err(WeightError::Empty);
    }
    match weights.iter().position(|w| !(0.0..f64::INFINITY).contains(w)) {
        Some(index) => Err(WeightError::Entry { index, value: weights[index] }),
        None => Ok(weights.iter().sum()),
    }
}

/// The upper end of each state's interval. The last possible state's never ends, so neither
/// rounding nor u = 1 can step past it.
pub(crate) fn cuts(probabilities: &[f64]) -> impl Iterator<Item = f64> {
    let last = probabilities.iter().rposition(|&p| p > 0.0).unwrap_or(0);
    probabilities.iter().enumerate().scan(0.0, move |sum, (i, p)| {
        *sum += p;
        Some(if i < last { *sum } else { f64::INFINITY })
    })
}

/// The interval among `cuts` that holds `u`.
pub(crate) fn locate(cuts: &[f64], u: f64) -> usize {
    let u = if u > 0.0 { u.min(1.0) } else { 0.0 };
    cuts.partition_point(|&cut| cut <= u)
}
