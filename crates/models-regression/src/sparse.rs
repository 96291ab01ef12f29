//! Indicators of rare levels, kept as lists of the rows that have them.

use crate::likelihood::STRETCH;
use crate::scales::other_value;

/// A column is listed if at most one row in so many has its rarer value.
const RARE: usize = 16;
/// With fewer columns, they are a small part of the work.
const FEWEST: usize = 8;

/// A column that is `usual`, but for `gap` more in a few rows.
#[derive(Clone, Debug)]
struct Indicator {
    column: usize,
    usual: f64,
    gap: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    /// The columns that are not listed.
    pub dense: Vec<usize>,
    indicators: Vec<Indicator>,
    /// For each stretch of rows: the row within it, and the indicator that it has.
    marks: Vec<Vec<(u16, u16)>>,
}

impl Sparse {
    pub(crate) fn new(columns: &[Vec<f64>]) -> Self {
        let rows = columns[0].len();
        let marks = vec![Vec::new(); rows.div_ceil(STRETCH)];
        let mut sparse = Self { dense: Vec::new(), indicators: Vec::new(), marks };
        for (column, values) in columns.iter().enumerate() {
            let rare = |&(_, rare): &(f64, f64)| {
                RARE * values.iter().filter(|&&x| x == rare).count() <= rows
            };
            let other = (columns.len() >= FEWEST).then(|| other_value(values)).flatten();
            let orders = other.into_iter().flat_map(|x| [(values[0], x), (x, values[0])]);
            let Some((usual, rare)) = orders.into_iter().find(rare) else {
                sparse.dense.push(column);
                continue;
            };
            for row in (0..rows).filter(|&row| values[row] == rare) {
                let mark = ((row % STRETCH) as u16, sparse.indicators.len() as u16);
                sparse.marks[row / STRETCH].push(mark);
            }
            sparse.indicators.push(Indicator { column, usual, gap: rare - usual });
        }
        // Neighbours then seldom wait for the same sum.
        sparse.marks.iter_mut().for_each(|marks| marks.sort_unstable());
        sparse
    }

    /// What the listed columns give η in a row that has none of their rare values.
    #[inline(always)]
    pub(crate) fn usual(&self, theta: &[f64]) -> f64 {
        self.indicators.iter().fold(0.0, |sum, one| sum + one.usual * theta[one.column])
    }

    /// Adds what the rare values give the η of a stretch.
    #[inline(always)]
    pub(crate) fn add_rare(&self, stretch: usize, theta: &[f64], etas: &mut [f64]) {
        for &(row, number) in &self.marks[stretch] {
            let Indicator { column, gap, .. } = self.indicators[usize::from(number)];
            etas[usize::from(row)] += gap * theta[column];
        }
    }

    /// Adds the rare values' part of the gradient, given the slopes in the η of a stretch.
    #[inline(always)]
    pub(crate) fn project_rare(&self, stretch: usize, slopes: &[f64], gradient: &mut [f64]) {
        for &(row, number) in &self.marks[stretch] {
            let Indicator { column, gap, .. } = self.indicators[usize::from(number)];
            gradient[column] += gap * slopes[usize::from(row)];
        }
    }

    /// Adds the usual values' part, given the sum of the slopes in every η.
    #[inline(always)]
    pub(crate) fn project_usual(&self, slope: f64, gradient: &mut [f64]) {
        self.indicators.iter().for_each(|one| gradient[one.column] += one.usual * slope);
    }
}
