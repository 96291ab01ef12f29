//! Compressed sparse rows: how every matrix is held.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use crate::ChainError;

/// The nonzero entries of a square matrix, row by row and in order of column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rows {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl Rows {
    pub(crate) fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { offsets, columns: Vec::with_capacity(entries), values: Vec::with_capacity(entries) }
    }

    #[inline]
    pub(crate) fn push(&mut self, column: usize, value: f64) {
        if value != 0.0 {
            self.columns.push(column as u32);
            self.values.push(value);
        }
    }

    #[inline]
    pub(crate) fn end_row(&mut self) {
        self.offsets.push(self.values.len());
    }

    pub(crate) fn from_dense(matrix: ArrayView2<'_, f64>) -> Self {
        let mut rows = Self::with_capacity(
            matrix.nrows(),
            matrix.fold(0, |count, &value| count + usize::from(value != 0.0)),
        );
        for row in matrix.rows() {
            row.iter().enumerate().for_each(|(column, &value)| rows.push(column, value));
            rows.end_row();
        }
        rows
    }

    /// Entries may come in any order, and those in one place add up. A negative one or NaN is kept
    /// apart, so that it is still there to be refused.
    pub(crate) fn from_entries(
        states: usize,
        entries: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, ChainError> {
        let narrow = |(from, to, value): (usize, usize, f64)| match from.max(to) {
            state if state >= states => Err(ChainError::NoSuchState { state, states }),
            _ => Ok(((from as u64) << 32 | to as u64, value)),
        };
        let mut entries: Vec<(u64, f64)> =
            entries.into_iter().map(narrow).collect::<Result<_, _>>()?;
        entries.sort_by_key(|entry| entry.0);
        let mut rows = Self::with_capacity(states, entries.len());
        for same in entries.chunk_by(|a, b| a.0 == b.0 && a.1 >= 0.0 && b.1 >= 0.0) {
            rows.offsets.resize((same[0].0 >> 32) as usize + 1, rows.values.len());
            rows.push(same[0].0 as u32 as usize, same.iter().map(|entry| entry.1).sum());
        }
        rows.offsets.resize(states + 1, rows.values.len());
        Ok(rows)
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub(crate) fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        let span = self.span(row);
        self.columns[span.clone()]
            .iter()
            .zip(&self.values[span])
            .map(|(&column, &value)| (column as usize, value))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.count()).flat_map(|from| self.row(from).map(move |(to, value)| (from, to, value)))
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        assert!(column < self.count(), "there is no state {column} among {}", self.count());
        let span = self.span(row);
        self.columns[span.clone()]
            .binary_search(&(column as u32))
            .map_or(0.0, |at| self.values[span.start + at])
    }

    /// The sum of a row without its diagonal. This stands in for 1 - Pᵢᵢ, which would cancel.
    pub(crate) fn leaving(&self, row: usize) -> f64 {
        self.row(row).filter(|&(column, _)| column != row).map(|(_, value)| value).sum()
    }

    pub(crate) fn to_dense(&self) -> Array2<f64> {
        let mut matrix = Array2::zeros((self.count(), self.count()));
        self.entries().for_each(|(from, to, value)| matrix[[from, to]] = value);
        matrix
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.count() + 2];
        self.columns.iter().for_each(|&column| offsets[column as usize + 2] += 1);
        (2..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
        let (mut columns, mut values) = (vec![0; self.values.len()], vec![0.0; self.values.len()]);
        self.entries().for_each(|(from, to, value)| {
            let at = &mut offsets[to + 1];
            (columns[*at], values[*at]) = (from as u32, value);
            *at += 1;
        });
        offsets.pop();
        Self { offsets, columns, values }
    }

    /// Sets `product` to the row vector times the matrix.
    pub(crate) fn left_multiply(&self, vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        for (from, &mass) in vector.iter().enumerate().filter(|&(_, &mass)| mass != 0.0) {
            self.row(from).for_each(|(to, value)| product[to] += mass * value);
        }
    }
}
