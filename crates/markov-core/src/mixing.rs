//! The mixing time.

use ndarray::{Array2, ArrayView1};

use crate::{ChainError, TransitionMatrix};

impl TransitionMatrix {
    /// The fewest steps after which the chain is within total variation `distance` of its
    /// stationary law from every start. `None` if it is periodic or has several closed classes.
    ///
    /// A mixing time of t costs about 2 log₂ t matrix products.
    ///
    /// # Errors
    /// Fails if 2⁶³ steps do not bring the chain that close.
    pub fn mixing_time(&self, distance: f64) -> Result<Option<u64>, ChainError> {
        if !self.has_limit() {
            return Ok(None);
        }
        let stationary = self.stationary()?;
        let mixed =
            |power: &Array2<f64>| worst_distance(power, stationary.probabilities()) <= distance;
        let mut unmixed = Array2::eye(self.states());
        if mixed(&unmixed) {
            return Ok(Some(0));
        }
        // Distance never grows with time, so square until mixed and then bisect.
        let mut powers = Vec::new();
        let mut power = self.to_array();
        while !mixed(&power) {
            if powers.len() == 63 {
                return Err(ChainError::Numerical("the mixing time"));
            }
            let square = product(&power, &power);
            powers.push(std::mem::replace(&mut power, square));
        }
        let mut steps = 0;
        while let Some(power) = powers.pop() {
            let longer = if steps == 0 { power } else { product(&unmixed, &power) };
            if !mixed(&longer) {
                unmixed = longer;
                steps += 1 << powers.len();
            }
        }
        Ok(Some(steps + 1))
    }
}

/// The product of two stochastic matrices. Rows are rescaled, or squaring would double their
/// rounding error each time.
fn product(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    let mut product = a.dot(b);
    for mut row in product.rows_mut() {
        row /= row.sum();
    }
    product
}

fn worst_distance(rows: &Array2<f64>, law: ArrayView1<'_, f64>) -> f64 {
    let distance = |row: ArrayView1<'_, f64>| {
        row.iter().zip(law).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0
    };
    rows.rows().into_iter().map(distance).fold(0.0, f64::max)
}
