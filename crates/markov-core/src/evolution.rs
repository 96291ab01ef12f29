//! How a distribution moves: after so many steps, and towards the stationary law.

use ndarray::{Array1, Array2, ArrayView1};

use crate::distribution::total_variation;
use crate::{ChainError, Distribution, TransitionMatrix};

/// The most states for an answer that needs dense powers or all eigenvalues, and so cubic time.
pub const MAX_DENSE_STATES: usize = 4096;

/// How many entries of a matrix product cost as much as one sparse entry.
const DENSE_ADVANTAGE: f64 = 15.0;

impl TransitionMatrix {
    /// The laws after 0, 1, 2, … steps from `start`, without end. A step costs a pass over the entries.
    ///
    /// # Errors
    /// Fails if `start` has another number of states.
    pub fn distributions(
        &self,
        start: &Distribution,
    ) -> Result<impl Iterator<Item = Distribution> + use<'_>, ChainError> {
        self.check_size(start)?;
        Ok(std::iter::successors(Some(start.clone()), |law| self.advance(law, 1).ok()))
    }

    /// The law after `steps` steps from `start`. A chain of up to [`MAX_DENSE_STATES`] takes time
    /// that is logarithmic in the steps.
    ///
    /// # Errors
    /// Fails if `start` has another number of states.
    pub fn distribution_after(
        &self,
        start: &Distribution,
        steps: u64,
    ) -> Result<Distribution, ChainError> {
        self.check_size(start)?;
        if !self.prefers_powers(steps as f64) {
            return self.advance(start, steps);
        }
        let (mut law, mut power) = (start.probabilities().to_owned(), self.to_array());
        for bit in 0..=steps.ilog2() {
            if bit > 0 {
                power = product(&power, &power);
            }
            if steps >> bit & 1 == 1 {
                law = law.dot(&power);
            }
        }
        Ok(Distribution::from_weights(law)?)
    }

    /// Whether squaring the dense matrix is quicker than taking so many steps.
    pub(crate) fn prefers_powers(&self, steps: f64) -> bool {
        let squaring =
            (self.states() as f64).powi(3) * (steps + 2.0).log2() / DENSE_ADVANTAGE + 1000.0;
        self.states() <= MAX_DENSE_STATES && squaring < steps * self.rows.values.len() as f64
    }

    fn advance(&self, start: &Distribution, steps: u64) -> Result<Distribution, ChainError> {
        let (mut law, mut next) = (start.probabilities().to_vec(), vec![0.0; self.states()]);
        for _ in 0..steps {
            self.rows.left_multiply(&law, &mut next);
            std::mem::swap(&mut law, &mut next);
        }
        Ok(Distribution::from_weights(law)?)
    }

    /// The total variation distance from the stationary law after 0, 1, 2, … steps from `start`.
    ///
    /// # Errors
    /// Fails if `start` has another number of states, or as [`Chain::stationary`](crate::Chain::stationary) does.
    pub fn distances(
        &self,
        start: &Distribution,
    ) -> Result<impl Iterator<Item = f64> + use<'_>, ChainError> {
        let stationary = self.stationary()?;
        Ok(self
            .distributions(start)?
            .map(move |law| total_variation(law.probabilities(), stationary.probabilities())))
    }

    /// The fewest steps after which the chain is within total variation `distance` of its
    /// stationary law from every start. `None` if it is periodic or has several closed classes.
    ///
    /// A mixing time of t costs about 2 log₂ t matrix products.
    ///
    /// # Errors
    /// Fails past [`MAX_DENSE_STATES`], or if 2⁶³ steps do not bring the chain that close.
    pub fn mixing_time(&self, distance: f64) -> Result<Option<u64>, ChainError> {
        ChainError::check(distance >= 1e-12, "the distance must be at least 1e-12", distance)?;
        if !self.has_limit() {
            return Ok(None);
        }
        ChainError::check_limit("the mixing time", self.states(), MAX_DENSE_STATES)?;
        let stationary = self.stationary()?;
        let mixed =
            |power: &Array2<f64>| worst_distance(power, stationary.probabilities()) <= distance;
        if mixed(&Array2::eye(self.states())) {
            return Ok(Some(0));
        }
        // Distance never grows with time, so square until mixed and then bisect.
        let (mut powers, mut power) = (Vec::new(), self.to_array());
        while !mixed(&power) {
            if powers.len() == 63 {
                return Err(ChainError::Numerical("a mixing time above 9e18 steps"));
            }
            let square = product(&power, &power);
            powers.push(std::mem::replace(&mut power, square));
        }
        let Some(mut unmixed) = powers.pop() else { return Ok(Some(1)) };
        let mut steps = 1 << powers.len();
        while let Some(power) = powers.pop() {
            let longer = product(&unmixed, &power);
            if !mixed(&longer) {
                (unmixed, steps) = (longer, steps + (1 << powers.len()));
            }
        }
        Ok(Some(steps + 1))
    }
}

/// The product of two stochastic matrices. Rows are rescaled, or squaring would double their
/// rounding error each time.
pub(crate) fn product(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    let mut product = a.dot(b);
    let sums: Array1<f64> = product.rows().into_iter().map(|row| row.sum()).collect();
    product /= &sums.insert_axis(ndarray::Axis(1));
    product
}

fn worst_distance(rows: &Array2<f64>, law: ArrayView1<'_, f64>) -> f64 {
    rows.rows().into_iter().map(|row| total_variation(row, law)).fold(0.0, f64::max)
}
