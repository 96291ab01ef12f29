//! The spectral gap.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::matrix_free::LinOp;
use faer::matrix_free::eigen::{PartialEigenParams, partial_eigen, partial_eigen_scratch};
use faer::{Col, Mat, MatMut, MatRef, Par, Side, c64};
use rand::RngExt;

use crate::rows::Rows;
use crate::{ChainError, MAX_DENSE_STATES, Streams, TransitionMatrix};

/// Eigenvalues are right to about 1e-15, so a smaller gap than this has lost its digits.
const LEAST_GAP: f64 = 1e-12;
/// A restarted search can settle on a lesser eigenvalue, so several have to converge.
const SOUGHT: usize = 4;

impl TransitionMatrix {
    /// The absolute spectral gap: 1 minus the second largest modulus of an eigenvalue.
    ///
    /// It is exactly 0 for a chain that is periodic or has several closed classes. Past
    /// [`MAX_DENSE_STATES`] it comes from Arnoldi's iteration, which needs the leading eigenvalues
    /// to stand apart from the rest.
    ///
    /// # Errors
    /// Fails if the eigensolver does not converge, the gap is below 1e-12, or rounding could
    /// change its sixth digit, as it can in a chain that is far from reversible.
    pub fn spectral_gap(&self) -> Result<f64, ChainError> {
        if !self.has_limit() {
            return Ok(0.0);
        }
        // Scaling by the root of the stationary law makes a reversible chain symmetric, and takes
        // the drift out of any other, which would make its eigenvalues very sensitive.
        let symmetric = self.is_reversible();
        let reversed = if symmetric { None } else { self.reversed().ok() };
        let back = reversed.as_ref().or(symmetric.then_some(self));
        let scaled = |(from, to, p): (usize, usize, f64)| {
            back.map_or(p, |back| p.sqrt() * back.rows.get(to, from).sqrt())
        };
        let rows = Rows { values: self.rows.entries().map(scaled).collect(), ..self.rows.clone() };
        let gap = |attempt| {
            let small = self.states() <= MAX_DENSE_STATES;
            let mut moduli = if small {
                all_moduli(&rows, symmetric, attempt)
            } else {
                leading_moduli(&rows, attempt)
            }?;
            moduli.sort_by(|a, b| b.total_cmp(a));
            Some(1.0 - moduli.get(1).unwrap_or(&0.0))
        };
        // Rounding can still move an eigenvalue far. A second attempt, disturbed more, shows if it has.
        let stable = |first: &f64| {
            symmetric
                || gap(1).is_some_and(|second| (first - second).abs() <= 1e-6 * first.abs() + 1e-13)
        };
        match gap(0).filter(stable) {
            Some(gap) if gap > LEAST_GAP => Ok(gap),
            Some(_) => Err(ChainError::Numerical("a spectral gap below 1e-12")),
            None => Err(ChainError::Numerical("the spectral gap")),
        }
    }
}

fn all_moduli(rows: &Rows, symmetric: bool, attempt: usize) -> Option<Vec<f64>> {
    let mut dense = rows.to_dense();
    if !symmetric {
        // Even the first attempt has noise at the level of rounding: on exact zeros the solver can stall.
        let (mut rng, noise) = (Streams::new(0).chain(attempt), [2e-16, 2e-14][attempt]);
        dense.mapv_inplace(|entry| entry + noise * (rng.random::<f64>() - 0.5));
    }
    let matrix = MatRef::from_row_major_slice(dense.as_slice()?, rows.count(), rows.count());
    Some(if symmetric {
        matrix.self_adjoint_eigenvalues(Side::Lower).ok()?.iter().map(|value| value.abs()).collect()
    } else {
        matrix.eigenvalues().ok()?.iter().map(|value| value.re.hypot(value.im)).collect()
    })
}

fn leading_moduli(rows: &Rows, attempt: usize) -> Option<Vec<f64>> {
    let (size, operator) = (rows.count(), Operator(rows));
    let restarts =
        (2e9 / (size as f64 * 900.0 + rows.values.len() as f64 * 20.0)).clamp(5.0, 500.0) as usize;
    let params = PartialEigenParams {
        min_dim: 12,
        max_dim: 32,
        max_restarts: restarts,
        ..Default::default()
    };
    let mut rng = Streams::new(0).chain(attempt);
    let start = Col::from_fn(size, |_| rng.random::<f64>());
    let (mut vectors, mut values) = (Mat::<c64>::zeros(size, SOUGHT), [c64::new(0.0, 0.0); SOUGHT]);
    let mut memory = MemBuffer::new(partial_eigen_scratch(&operator, SOUGHT, Par::Seq, params));
    let stack = MemStack::new(&mut memory);
    let found = partial_eigen(
        vectors.as_mut(),
        &mut values,
        &operator,
        start.as_ref(),
        1e-13,
        Par::Seq,
        stack,
        params,
    );
    // The solver's word is not taken for it: each pair must have a small residual.
    let holds = |(vector, value): (faer::ColRef<'_, c64>, &c64)| {
        let image = |state| rows.row(state).map(|(to, p)| vector[to] * p).sum::<c64>();
        Col::from_fn(size, |state| image(state) - vector[state] * value).norm_l2()
            < 1e-10 * vector.norm_l2()
    };
    let moduli: Vec<f64> = values.iter().map(|value| value.re.hypot(value.im)).collect();
    let has_one = moduli.iter().any(|modulus| (modulus - 1.0).abs() < 1e-10);
    (found.n_converged_eigen >= SOUGHT && has_one && vectors.col_iter().zip(&values).all(holds))
        .then_some(moduli)
}

#[derive(Debug)]
struct Operator<'a>(&'a Rows);

impl LinOp<f64> for Operator<'_> {
    fn apply_scratch(&self, _: usize, _: Par) -> StackReq {
        StackReq::EMPTY
    }

    fn nrows(&self) -> usize {
        self.0.count()
    }

    fn ncols(&self) -> usize {
        self.0.count()
    }

    fn apply(
        &self,
        mut images: MatMut<'_, f64>,
        vectors: MatRef<'_, f64>,
        _: Par,
        _: &mut MemStack,
    ) {
        for (column, vector) in vectors.col_iter().enumerate() {
            (0..self.0.count()).for_each(|from| {
                images[(from, column)] = self.0.row(from).map(|(to, p)| p * vector[to]).sum()
            });
        }
    }

    fn conj_apply(
        &self,
        images: MatMut<'_, f64>,
        vectors: MatRef<'_, f64>,
        par: Par,
        stack: &mut MemStack,
    ) {
        self.apply(images, vectors, par, stack);
    }
}
