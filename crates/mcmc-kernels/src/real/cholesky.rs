//! The little linear algebra that proposals need. Sums run in a fixed order, so seeded draws do
//! not depend on the processor.

/// The sum of the products of two slices, as far as the shorter goes.
#[inline(always)]
#[must_use]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let chunked = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    a_rest.iter().zip(b_rest).fold(chunked, |sum, (a, b)| sum + a * b)
}

/// A matrix is not positive definite: to rounding, this row is a combination of the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the matrix is not positive definite, from row {0} on")]
pub struct NotPositive(pub usize);

/// The lower triangular factor L of a positive definite matrix L Lᵀ.
#[derive(Clone, Debug, PartialEq)]
pub struct Cholesky {
    size: usize,
    /// The rows, each up to the diagonal.
    entries: Vec<f64>,
}

crate::stored_fields!(Cholesky: size, entries);

/// A pivot below this share of its diagonal entry is mostly rounding.
const LEAST_PIVOT: f64 = 1e-13;

impl Cholesky {
    /// Factors the symmetric matrix that has `entry(row, column)` on and below its diagonal.
    ///
    /// # Errors
    /// Fails unless it is finite and positive definite.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Result<Self, NotPositive> {
        let mut factor = Self { size: 0, entries: Vec::with_capacity(size * (size + 1) / 2) };
        for row in 0..size {
            let mut left: Vec<f64> = (0..row).map(|column| entry(row, column)).collect();
            factor.solve(&mut left);
            let pivot = entry(row, row) - dot(&left, &left);
            if !(pivot > LEAST_PIVOT * entry(row, row) && pivot.is_finite()) {
                return Err(NotPositive(row));
            }
            factor.entries.extend(left.into_iter().chain([pivot.sqrt()]));
            factor.size += 1;
        }
        Ok(factor)
    }

    /// The factor that has these entries on and below its diagonal.
    pub(super) fn from_entries(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let places = (0..size).flat_map(|row| (0..=row).map(move |column| (row, column)));
        Self { size, entries: places.map(|(row, column)| entry(row, column)).collect() }
    }

    /// A row of L, up to the diagonal.
    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * (row + 1) / 2..][..=row]
    }

    /// The logarithm of the determinant of L Lᵀ.
    pub(super) fn ln_determinant(&self) -> f64 {
        (0..self.size).map(|row| 2.0 * libm::log(self.row(row)[row])).sum()
    }

    /// Sets `to` to `origin` + L z.
    #[inline]
    pub(super) fn apply(&self, origin: &[f64], z: &[f64], to: &mut [f64]) {
        let mut rest = &self.entries[..];
        for (length, (to, origin)) in (1..).zip(to.iter_mut().zip(origin)) {
            let row;
            (row, rest) = rest.split_at(length);
            *to = origin + dot(row, z);
        }
    }

    /// Replaces x with Lᵀ x.
    pub(super) fn apply_transposed(&self, x: &mut [f64]) {
        for at in 0..self.size {
            let factor = std::mem::take(&mut x[at]);
            x.iter_mut().zip(self.row(at)).for_each(|(x, entry)| *x += entry * factor);
        }
    }

    /// Replaces x with L⁻¹ x.
    pub fn solve(&self, x: &mut [f64]) {
        for at in 0..self.size {
            let row = self.row(at);
            x[at] = (x[at] - dot(&row[..at], x)) / row[at];
        }
    }

    /// Replaces x with L⁻ᵀ x.
    pub fn solve_transposed(&self, x: &mut [f64]) {
        for at in (0..self.size).rev() {
            let row = self.row(at);
            let solved = x[at] / row[at];
            x[..at].iter_mut().zip(row).for_each(|(x, entry)| *x -= entry * solved);
            x[at] = solved;
        }
    }

    /// The columns of L⁻¹.
    #[must_use]
    pub fn inverse_columns(&self) -> Vec<Vec<f64>> {
        let column = |column| {
            let mut unit: Vec<f64> = (0..self.size).map(|row| f64::from(row == column)).collect();
            self.solve(&mut unit);
            unit
        };
        (0..self.size).map(column).collect()
    }
}
