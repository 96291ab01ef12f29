//! The sizes of the predictors that the default prior is scaled to.
//!
//! A plain standard deviation would make that prior far too tight for a predictor with an outlier
//! or a long tail, and for one that others nearly explain, such as the square of a year.

use mcmc_kernels::real::{Cholesky, dot};

use crate::design::Design;

/// A row is central unless a predictor lies this many robust standard deviations from its median.
const FAR: f64 = 4.0;
/// The median absolute deviation of a standard normal law.
const NORMAL_MAD: f64 = 0.6745;

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The value beside a column's first, if it has just two.
pub(crate) fn other_value(column: &[f64]) -> Option<f64> {
    let &other = column.iter().find(|&&x| x != column[0])?;
    column.iter().all(|&x| x == other || x == column[0]).then_some(other)
}

impl Design {
    /// 1 for each central row, and 0 for the others. At least half are central.
    pub(crate) fn central_rows(&self) -> Vec<f64> {
        let mut distances = vec![0.0; self.rows()];
        for column in &self.columns {
            let center = median(column.iter().copied());
            let spread = median(column.iter().map(|x| (x - center).abs())) / NORMAL_MAD;
            for (distance, x) in distances.iter_mut().zip(column).filter(|_| spread > 0.0) {
                *distance = ((x - center).abs() / spread).max(*distance);
            }
        }
        let limit = median(distances.iter().copied()).max(FAR);
        distances.into_iter().map(|distance| f64::from(distance <= limit)).collect()
    }

    /// For each column, over the central rows: its mean, and the spread that the others leave it.
    pub(crate) fn typical_sizes(&self) -> Vec<(f64, f64)> {
        let central = self.central_rows();
        let (rows, gram) = (central.iter().sum::<f64>(), self.gram(&central));
        let inverse = Cholesky::new(self.columns.len(), |a, b| gram[[a, b]])
            .map(|factor| factor.inverse_columns());
        let of_column = |(at, column): (usize, &Vec<f64>)| {
            // Where the predictors are collinear, each keeps the spread of all its rows.
            let left = inverse
                .as_ref()
                .map_or(1.0, |inverse| 1.0 / (rows * dot(&inverse[at], &inverse[at])).sqrt());
            // A rare level has a small spread, but no larger an effect on the log odds than another.
            let widening = other_value(column)
                .filter(|_| !self.family.has_sigma())
                .map_or(1.0, |other| (other - column[0]).abs() / 2.0);
            (dot(column, &central) / rows, left * widening)
        };
        self.columns.iter().enumerate().map(of_column).collect()
    }
}
