//! Transition matrices, and the update function φ.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};

use crate::distribution::{cuts, locate, validate};
use crate::{ChainError, Distribution, WeightError};

/// The transition matrix P of a finite chain: row i is the law of the state after state i.
#[derive(Clone, Debug)]
pub struct TransitionMatrix {
    states: usize,
    entries: Vec<f64>,
    cuts: OnceLock<Vec<f64>>,
}

impl TransitionMatrix {
    /// Checks that the matrix is square and that each row is a distribution.
    ///
    /// # Errors
    /// Names the first row that [`Distribution::new`] would refuse.
    pub fn new(matrix: Array2<f64>) -> Result<Self, ChainError> {
        let (rows, columns) = matrix.dim();
        if rows != columns {
            return Err(ChainError::NotSquare { rows, columns });
        }
        if rows == 0 {
            return Err(WeightError::Empty.into());
        }
        let mut entries: Vec<f64> = matrix.into_iter().collect();
        for (row, probabilities) in entries.chunks_mut(rows).enumerate() {
            validate(probabilities).map_err(|cause| ChainError::Row { row, cause })?;
        }
        Ok(Self { states: rows, entries, cuts: OnceLock::new() })
    }

    /// The number of states.
    #[must_use]
    pub fn states(&self) -> usize {
        self.states
    }

    /// The probability Pᵢⱼ of a step from i to j.
    ///
    /// # Panics
    /// If either state is out of range.
    #[must_use]
    pub fn probability(&self, from: usize, to: usize) -> f64 {
        self.view()[[from, to]]
    }

    /// The possible steps out of a state with their probabilities, in order of destination.
    ///
    /// # Panics
    /// If the state is out of range.
    pub fn row(&self, from: usize) -> impl Iterator<Item = (usize, f64)> {
        let row = &self.entries[from * self.states..][..self.states];
        row.iter().copied().enumerate().filter(|&(_, p)| p > 0.0)
    }

    /// All the entries.
    #[must_use]
    pub fn to_array(&self) -> Array2<f64> {
        self.view().to_owned()
    }

    /// The update function φ: [ψ](Distribution::psi) of the row of `state`.
    ///
    /// # Panics
    /// If the state is out of range.
    #[must_use]
    pub fn phi(&self, state: usize, u: f64) -> usize {
        let all =
            self.cuts.get_or_init(|| self.entries.chunks(self.states).flat_map(cuts).collect());
        locate(&all[state * self.states..][..self.states], u)
    }

    pub(crate) fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.states, self.states), &self.entries)
            .expect("the matrix is square")
    }

    pub(crate) fn check_size(&self, law: &Distribution) -> Result<(), ChainError> {
        if law.states() == self.states {
            Ok(())
        } else {
            Err(ChainError::Size { expected: self.states, found: law.states() })
        }
    }
}
