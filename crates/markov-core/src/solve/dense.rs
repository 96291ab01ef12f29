//! The elimination of Grassmann, Taksar and Heyman (GTH), by blocks.
//!
//! Removing a state redirects the moves into it along its own moves. A pivot is the sum of what is
//! left of its row, never one minus something, so nothing is subtracted. Halving the rows
//! recursively puts nearly all the work in matrix products.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::wide::Wide;

/// Blocks this small are done row by row.
const BASE: usize = 8;
/// A product that underflows is lost. That is harmless while every state's flow is this far above it.
const LEAST_FLOW: f64 = 1e-280;

pub(super) struct Dense {
    /// Left of the diagonal: the moves into each state when it was removed. Right of it: where that
    /// state's moves led, summing to 1 with the leak in the last column. The diagonal is unused.
    matrix: Array2<f64>,
    pivots: Vec<f64>,
}

impl Dense {
    /// `matrix` has the moves, and one more column for the leaks.
    pub(super) fn new(mut matrix: Array2<f64>) -> Self {
        let mut pivots = vec![0.0; matrix.nrows()];
        eliminate(matrix.view_mut(), &mut pivots);
        Self { matrix, pivots }
    }

    /// The stationary law without leaks, up to a factor. `None` if doubles lacked the range.
    pub(super) fn visits(&self) -> Option<Vec<Wide>> {
        let last = self.pivots.len() - 1;
        let mut visits = ndarray::Array1::zeros(last + 1);
        for state in (0..=last).rev() {
            let here = if state == last { 1.0 } else { visits[state] / self.pivots[state] };
            visits[state] = here;
            visits.slice_mut(s![..state]).scaled_add(here, &self.matrix.slice(s![state, ..state]));
        }
        in_range(visits.as_slice()?, &self.pivots[..last])
            .then(|| visits.iter().map(|&visits| visits.into()).collect())
    }

    /// Solves x = gains + moves · x. `None` if doubles lacked the range.
    pub(super) fn sums(&self, gains: &[Wide]) -> Option<Vec<Wide>> {
        let (size, unit) = (gains.len(), Wide::largest(gains));
        if unit == Wide::ZERO {
            return Some(gains.to_vec());
        }
        let mut sums: ndarray::Array1<f64> =
            gains.iter().map(|&gain| (gain / unit).to_f64()).collect();
        for state in 0..size {
            sums[state] = (sums[state]
                + self.matrix.slice(s![state, ..state]).dot(&sums.slice(s![..state])))
                / self.pivots[state];
        }
        for state in (0..size).rev() {
            sums[state] +=
                self.matrix.slice(s![state, state + 1..size]).dot(&sums.slice(s![state + 1..]));
        }
        in_range(sums.as_slice()?, &self.pivots)
            .then(|| sums.iter().map(|&sum| unit * sum.into()).collect())
    }
}

fn in_range(solution: &[f64], pivots: &[f64]) -> bool {
    let least = LEAST_FLOW * solution.iter().sum::<f64>();
    least.is_finite()
        && solution
            .iter()
            .zip(pivots.iter().chain([&1.0]))
            .all(|(value, pivot)| value * pivot >= least)
}

/// Removes the states of these rows. Row k's own column is column k.
fn eliminate(mut rows: ArrayViewMut2<'_, f64>, pivots: &mut [f64]) {
    if pivots.len() <= BASE {
        for (state, pivot) in pivots.iter_mut().enumerate() {
            let (mut done, mut later) = rows.view_mut().split_at(Axis(0), state + 1);
            let mut exits = done.slice_mut(s![state, state + 1..]);
            *pivot = exits.sum();
            exits /= pivot.max(f64::MIN_POSITIVE);
            for mut row in later.rows_mut() {
                let entering = row[state];
                row.slice_mut(s![state + 1..]).scaled_add(entering, &exits);
            }
        }
        return;
    }
    let half = (pivots.len() / 2).next_multiple_of(BASE);
    let ((mut top, bottom), (top_pivots, bottom_pivots)) =
        (rows.split_at(Axis(0), half), pivots.split_at_mut(half));
    eliminate(top.view_mut(), top_pivots);
    let ((within, exits), (mut entering, mut rest)) =
        (top.view().split_at(Axis(1), half), bottom.split_at(Axis(1), half));
    pass_on(entering.view_mut(), within);
    general_mat_mul(1.0, &entering, &exits, 1.0, &mut rest);
    eliminate(rest, bottom_pivots);
}

/// Carries moves into removed states on to the later removed states, by the upper triangle of `within`.
fn pass_on(mut entering: ArrayViewMut2<'_, f64>, within: ArrayView2<'_, f64>) {
    let size = within.nrows();
    if size <= BASE {
        let onward: [[f64; BASE]; BASE] =
            std::array::from_fn(|from| std::array::from_fn(|to| within[[from, to]]));
        for mut row in entering.rows_mut() {
            let row: &mut [f64; BASE] = row
                .as_slice_mut()
                .and_then(|row| row.try_into().ok())
                .expect("blocks are multiples of the base");
            for from in 0..BASE {
                (from + 1..BASE).for_each(|to| row[to] += row[from] * onward[from][to]);
            }
        }
        return;
    }
    let half = (size / 2).next_multiple_of(BASE);
    let (mut first, mut second) = entering.split_at(Axis(1), half);
    pass_on(first.view_mut(), within.slice(s![..half, ..half]));
    general_mat_mul(1.0, &first, &within.slice(s![..half, half..]), 1.0, &mut second);
    pass_on(second, within.slice(s![half.., half..]));
}
