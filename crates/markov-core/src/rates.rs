//! Chains in continuous time.

use ndarray::Array2;

use crate::distribution::checked_sum;
use crate::evolution::product;
use crate::rows::Rows;
use crate::{
    ChainError, Distribution, MAX_DENSE_STATES, RateMatrix, SUM_TOLERANCE, TransitionMatrix,
    WeightError,
};

/// The most entries that are visited for one law of a large chain: a few minutes' work.
const MAX_WORK: f64 = 1e11;

/// Checks the rows of a rate matrix.
pub(crate) fn without_diagonal(rows: &Rows) -> Result<Rows, ChainError> {
    let mut rates = Rows::with_capacity(rows.count(), rows.values.len());
    for row in 0..rows.count() {
        let mut diagonal = 0.0;
        for (index, value) in rows.row(row) {
            if index == row {
                diagonal += value;
            } else if checked_sum(&[value]).is_ok() {
                rates.push(index, value);
            } else {
                return Err(ChainError::Row { row, cause: WeightError::Entry { index, value } });
            }
        }
        rates.end_row();
        let leaving = rates.leaving(row);
        if !(leaving.is_finite()
            && (diagonal == 0.0 || (diagonal + leaving).abs() <= SUM_TOLERANCE * leaving))
        {
            return Err(ChainError::Diagonal { row, diagonal, leaving });
        }
    }
    Ok(rates)
}

impl RateMatrix {
    /// The total rate at which a state is left.
    ///
    /// # Panics
    /// If the state is out of range.
    #[must_use]
    pub fn exit_rate(&self, state: usize) -> f64 {
        self.rows.leaving(state)
    }

    /// The transition matrix over a span of time, P(t) = exp(tQ). States keep their names.
    ///
    /// It is a sum and product of non-negative terms, so no entry is negative, and stiff rates do no harm.
    ///
    /// # Errors
    /// Fails on a negative or infinite time, or past [`MAX_DENSE_STATES`].
    pub fn transition_matrix(&self, time: f64) -> Result<TransitionMatrix, ChainError> {
        ChainError::check_limit("P(t)", self.states(), MAX_DENSE_STATES)?;
        let (steps, mean) = self.uniformized(time)?;
        let squarings = mean.log2().ceil().max(0.0) as i32;
        let (step, mut power) = (steps.to_array(), Array2::eye(self.states()));
        let mut sum = Array2::zeros(power.dim());
        for (count, weight) in poisson(libm::scalbn(mean, -squarings)).enumerate() {
            if count > 0 {
                power = product(&power, &step);
            }
            sum.scaled_add(weight, &power);
        }
        self.sibling(Rows::from_dense(
            (0..squarings).fold(sum, |matrix, _| product(&matrix, &matrix)).view(),
        ))
    }

    /// The law after a span of time from `start`. A sparse chain stays sparse.
    ///
    /// # Errors
    /// Fails on a negative or infinite time, a `start` of another size, or if a chain past
    /// [`MAX_DENSE_STATES`] could make too many jumps in that time to follow.
    pub fn distribution_at(
        &self,
        start: &Distribution,
        time: f64,
    ) -> Result<Distribution, ChainError> {
        self.check_size(start)?;
        let (steps, mean) = self.uniformized(time)?;
        if steps.prefers_powers(mean / 3.0) || mean * steps.rows.values.len() as f64 > MAX_WORK {
            return self.transition_matrix(time)?.distribution_after(start, 1);
        }
        let mut sum = ndarray::Array1::zeros(self.states());
        poisson(mean)
            .zip(steps.distributions(start)?)
            .for_each(|(weight, law)| sum.scaled_add(weight, &law.probabilities()));
        Ok(Distribution::from_weights(sum)?)
    }

    /// A chain whose steps, at the ticks of a Poisson clock, make this one; and the mean ticks in `time`.
    fn uniformized(&self, time: f64) -> Result<(TransitionMatrix, f64), ChainError> {
        // The margin keeps the subtraction on the diagonal harmless.
        let clock = 1.25
            * (0..self.states())
                .map(|state| self.exit_rate(state))
                .fold(f64::MIN_POSITIVE, f64::max);
        ChainError::check(
            time >= 0.0 && (time * clock).is_finite(),
            "the time must be finite and not negative",
            time,
        )?;
        let stays =
            (0..self.states()).map(|state| (state, state, 1.0 - self.exit_rate(state) / clock));
        let moves = self.rows.entries().map(|(from, to, rate)| (from, to, rate / clock));
        Ok((TransitionMatrix::from_entries(self.states(), moves.chain(stays))?, clock * time))
    }
}

/// The Poisson probabilities of 0, 1, 2, …, until the rest is negligible.
fn poisson(mean: f64) -> impl Iterator<Item = f64> {
    let mode = mean.floor();
    let log_weight = move |count: f64| {
        if count == 0.0 {
            -mean
        } else {
            count * libm::log(mean) - mean - libm::lgamma(count + 1.0)
        }
    };
    (0_u64..)
        .map(move |count| (count as f64, libm::exp(log_weight(count as f64))))
        .take_while(move |&(count, weight)| count <= mode + 20.0 || weight > 1e-20)
        .map(|(_, weight)| weight)
}
