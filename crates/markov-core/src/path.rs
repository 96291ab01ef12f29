//! Simulation.

use rand::{Rng, RngExt};

use crate::{ChainError, Distribution, TransitionMatrix};

/// The endless path X₀ = ψ(U₀), Xₙ = φ(Xₙ₋₁, Uₙ). It takes one uniform a step.
#[derive(Clone, Debug)]
pub struct Path<'a, R> {
    matrix: &'a TransitionMatrix,
    start: &'a Distribution,
    state: Option<usize>,
    rng: R,
}

impl TransitionMatrix {
    /// Simulates the chain from the initial distribution `start`.
    ///
    /// # Errors
    /// Fails if `start` has another number of states.
    pub fn path<'a, R: Rng>(
        &'a self,
        start: &'a Distribution,
        rng: R,
    ) -> Result<Path<'a, R>, ChainError> {
        self.check_size(start)?;
        Ok(Path { matrix: self, start, state: None, rng })
    }
}

impl<R: Rng> Iterator for Path<'_, R> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let u = self.rng.random();
        self.state = Some(match self.state {
            None => self.start.psi(u),
            Some(state) => self.matrix.phi(state, u),
        });
        self.state
    }
}
