//! Xᵀ W X, which is most of the work of finding a wide model's mode.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use crate::design::Design;

/// Stretches of rows stay in the cache, and summing by stretches rounds less.
const STRETCH: usize = 512;
/// So many rows and columns of the product are summed together, in registers.
const DOWN: usize = 4;
const ACROSS: usize = 2;

/// The products of each of some slices with each of others, all of one length.
#[inline(always)]
fn products(left: [&[f64]; DOWN], right: [&[f64]; ACROSS]) -> [[f64; ACROSS]; DOWN] {
    let (length, mut sums) = (left[0].len(), [[[0.0; 4]; ACROSS]; DOWN]);
    let lefts = left.map(|values| &values.as_chunks::<4>().0[..length / 4]);
    let rights = right.map(|values| &values.as_chunks::<4>().0[..length / 4]);
    for at in 0..length / 4 {
        for (sums, left) in sums.iter_mut().zip(lefts) {
            for (sums, right) in sums.iter_mut().zip(rights) {
                let (left, right) = (left[at], right[at]);
                for lane in 0..4 {
                    sums[lane] += left[lane] * right[lane];
                }
            }
        }
    }
    // Were the compiler to see how the lanes are joined, it would vectorise across the products.
    let sums = std::hint::black_box(sums);
    std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            let ([a, b, c, d], rest) = (sums[row][column], length / 4 * 4..length);
            rest.fold((a + c) + (b + d), |sum, at| sum + left[row][at] * right[column][at])
        })
    })
}

impl Design {
    /// Xᵀ W X, where W has the weights on its diagonal.
    pub(crate) fn gram(&self, weights: &[f64]) -> Array2<f64> {
        let size = self.columns.len();
        // Blocks overhang the matrix, where they repeat its last column.
        let mut lower = Array2::<f64>::zeros((size + DOWN, size + ACROSS));
        let mut weighted = [[0.0; STRETCH]; DOWN];
        for (first, weights) in (0..).step_by(STRETCH).zip(weights.chunks(STRETCH)) {
            let column = |at: usize| &self.columns[at.min(size - 1)][first..][..weights.len()];
            for top in (0..size).step_by(DOWN) {
                for (row, weighted) in (top..).zip(&mut weighted) {
                    let rows = weighted.iter_mut().zip(weights).zip(column(row));
                    rows.for_each(|((weighted, weight), x)| *weighted = weight * x);
                }
                let left = weighted.each_ref().map(|weighted| &weighted[..weights.len()]);
                for side in (0..size.min(top + DOWN)).step_by(ACROSS) {
                    let right = std::array::from_fn(|at| column(side + at));
                    let block = dispatch!(Level::new(), _ => products(left, right));
                    for (row, sums) in (top..).zip(block) {
                        (side..).zip(sums).for_each(|(at, sum)| lower[[row, at]] += sum);
                    }
                }
            }
        }
        Array2::from_shape_fn((size, size), |(a, b)| lower[[a.max(b), a.min(b)]])
    }
}
