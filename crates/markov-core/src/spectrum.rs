//! The spectral gap.

use faer::{Mat, Side};

use crate::{ChainError, TransitionMatrix};

impl TransitionMatrix {
    /// The absolute spectral gap: 1 minus the second largest modulus of an eigenvalue.
    ///
    /// It is exactly 0 for a chain that is periodic or has several closed classes.
    ///
    /// # Errors
    /// Fails if the eigensolver does not converge, or the gap is lost in rounding.
    pub fn spectral_gap(&self) -> Result<f64, ChainError> {
        if !self.has_limit() {
            return Ok(0.0);
        }
        let n = self.states();
        let failed = ChainError::Numerical("the spectral gap");
        let p = |i, j| self.probability(i, j);
        let moduli = if self.is_reversible(&self.stationary()?)? {
            // Detailed balance makes P similar to this symmetric matrix.
            Mat::from_fn(n, n, |i, j| p(i, j).sqrt() * p(j, i).sqrt())
                .self_adjoint_eigenvalues(Side::Lower)
                .map(|values| values.iter().map(|value| value.abs()).collect())
        } else {
            Mat::from_fn(n, n, p)
                .eigenvalues()
                .map(|values| values.iter().map(|value| value.re.hypot(value.im)).collect())
        };
        let mut moduli: Vec<f64> = moduli.map_err(|_| failed.clone())?;
        moduli.sort_by(|a, b| b.total_cmp(a));
        let gap = 1.0 - moduli.get(1).unwrap_or(&0.0);
        if gap > 1e-12 { Ok(gap) } else { Err(failed) }
    }
}
