//! The exact transition matrix of a kernel, from its real code.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use markov_core::{ChainError, Class, Distribution, TransitionMatrix};
use ndarray::{Array1, Array2};

use crate::{Choices, Fault, Kernel, Target};

/// The most states that an [`Audit`] takes. Its matrix is dense, and eigenvalues cost cubic time.
pub const MAX_AUDIT_STATES: usize = 4096;

/// The most choices that are replayed for one part of a step from one state.
const MAX_CHOICES: usize = 1 << 24;

/// What a kernel does on a space small enough to list, found without sampling.
#[derive(Clone, Debug)]
pub struct Audit {
    matrix: TransitionMatrix,
    target: Distribution,
    ln_z: f64,
}

/// Why a kernel cannot be audited.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The space is too large.
    #[error("there are more than {MAX_AUDIT_STATES} states, which is the audit's limit")]
    TooManyStates,
    /// A state is listed twice.
    #[error("the state {0} is listed twice")]
    Repeated(String),
    /// The kernel left the listed states.
    #[error("the kernel can go from {from} to {to}, which is not among the states")]
    Escapes {
        /// The listed state.
        from: String,
        /// The other.
        to: String,
    },
    /// A step has too many branches, or loops until it is lucky.
    #[error("one step makes over {MAX_CHOICES} choices on its branches; split it into parts")]
    TooManyBranches,
    /// The kernel failed on some branch.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The weights, or the probabilities that the kernel asked for, are no distribution.
    #[error(transparent)]
    Chain(#[from] ChainError),
}

impl Audit {
    /// Walks every branch of `kernel` from each of `states`, which should be all that `target` allows.
    ///
    /// # Errors
    /// Fails if the kernel faults or leaves the states, or past [`MAX_AUDIT_STATES`].
    pub fn new<S, K, T>(kernel: &K, target: &T, states: &[S]) -> Result<Self, AuditError>
    where
        S: Clone + Debug + Eq + Hash,
        K: Kernel<Branches, State = S> + ?Sized,
        T: Target<State = S> + ?Sized,
    {
        if states.len() > MAX_AUDIT_STATES {
            return Err(AuditError::TooManyStates);
        }
        let logs: Vec<f64> = states.iter().map(|state| target.log_weight(state)).collect();
        let target = Distribution::from_log_weights(&logs).map_err(ChainError::from)?;
        let largest = logs.iter().copied().fold(f64::MIN, f64::max);
        let ln_z = largest + logs.iter().map(|log| (log - largest).exp()).sum::<f64>().ln();
        let matrix = TransitionMatrix::new(exact_matrix(kernel, states)?)?;
        Ok(Self { matrix, target, ln_z })
    }

    /// The transition matrix, with the states in the order given.
    #[must_use]
    pub fn matrix(&self) -> &TransitionMatrix {
        &self.matrix
    }

    /// The normalised target π.
    #[must_use]
    pub fn target(&self) -> &Distribution {
        &self.target
    }

    /// The logarithm of Z, the sum of the weights.
    #[must_use]
    pub fn ln_z(&self) -> f64 {
        self.ln_z
    }

    /// The communicating classes.
    #[must_use]
    pub fn classes(&self) -> &[Class] {
        self.matrix.classes()
    }

    /// Whether the kernel keeps π.
    #[must_use]
    pub fn is_invariant(&self) -> bool {
        self.matrix.is_invariant(&self.target) == Ok(true)
    }

    /// Whether the kernel is in detailed balance with π.
    #[must_use]
    pub fn is_reversible(&self) -> bool {
        self.matrix.has_detailed_balance(&self.target) == Ok(true)
    }

    /// Whether every state can reach every other.
    #[must_use]
    pub fn is_irreducible(&self) -> bool {
        self.matrix.is_irreducible()
    }

    /// Whether the chain converges to π from every start: invariant, irreducible and aperiodic.
    #[must_use]
    pub fn is_ergodic(&self) -> bool {
        self.is_invariant() && self.is_irreducible() && self.matrix.has_limit()
    }
}

fn exact_matrix<S, K>(kernel: &K, states: &[S]) -> Result<Array2<f64>, AuditError>
where
    S: Clone + Debug + Eq + Hash,
    K: Kernel<Branches, State = S> + ?Sized,
{
    let mut numbers = HashMap::new();
    for (number, state) in states.iter().enumerate() {
        if numbers.insert(state, number).is_some() {
            return Err(AuditError::Repeated(format!("{state:?}")));
        }
    }
    // Row j holds the chance of being at j from each start, so a branch adds one row to another.
    let mut reached = Array2::eye(states.len());
    let mut next = reached.clone();
    for part in 0..kernel.parts() {
        next.fill(0.0);
        for (from, start) in states.iter().enumerate() {
            let mut row = Array1::<f64>::zeros(states.len());
            Branches::walk(|branches| {
                let mut state = start.clone();
                kernel.step_part(part, &mut state, branches)?;
                let escaped =
                    || AuditError::Escapes { from: format!("{start:?}"), to: format!("{state:?}") };
                row[*numbers.get(&state).ok_or_else(escaped)?] += branches.probability;
                Ok(())
            })?;
            for (to, &p) in row.iter().enumerate().filter(|&(_, &p)| p != 0.0) {
                next.row_mut(to)
                    .zip_mut_with(&reached.row(from), |sum, &before| *sum += possible(p, before));
            }
        }
        std::mem::swap(&mut reached, &mut next);
    }
    Ok(reached.reversed_axes())
}

/// A product of probabilities. One that is possible stays so, since underflow would split classes.
fn possible(a: f64, b: f64) -> f64 {
    if b == 0.0 { 0.0 } else { (a * b).max(f64::from_bits(1)) }
}

/// The audit's stand-in for a generator. It replays a step once for each sequence of outcomes.
#[derive(Debug)]
pub struct Branches {
    /// The outcome taken at each choice of the present branch, and how many that choice has.
    taken: Vec<(usize, usize)>,
    depth: usize,
    probability: f64,
    choices_made: usize,
}

impl Branches {
    /// Calls `step` once for each sequence of outcomes that its choices can have.
    ///
    /// # Errors
    /// Fails if `step` does, or has too many branches.
    pub fn walk(
        mut step: impl FnMut(&mut Self) -> Result<(), AuditError>,
    ) -> Result<(), AuditError> {
        let mut branches = Self { taken: Vec::new(), depth: 0, probability: 1.0, choices_made: 0 };
        loop {
            step(&mut branches)?;
            if !branches.advance()? {
                return Ok(());
            }
        }
    }

    fn choose(&mut self, outcomes: usize) -> usize {
        self.choices_made += 1;
        if self.choices_made > MAX_CHOICES {
            // Cycling through the outcomes lets a retry loop end, so that the error can be told.
            return self.choices_made % outcomes;
        }
        if self.depth == self.taken.len() {
            self.taken.push((0, outcomes));
        }
        self.depth += 1;
        self.taken[self.depth - 1].0
    }

    /// Moves to the next branch, like an odometer. False after the last.
    fn advance(&mut self) -> Result<bool, AuditError> {
        if self.choices_made > MAX_CHOICES {
            return Err(AuditError::TooManyBranches);
        }
        (self.depth, self.probability) = (0, 1.0);
        while let Some((outcome, outcomes)) = self.taken.pop() {
            if outcome + 1 < outcomes {
                self.taken.push((outcome + 1, outcomes));
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Choices for Branches {
    fn coin(&mut self, p: f64) -> bool {
        if p > 0.0 && p < 1.0 { self.pick(&[1.0 - p, p]) == 1 } else { p >= 1.0 }
    }

    fn index(&mut self, count: usize) -> usize {
        self.probability /= count as f64;
        self.choose(count)
    }

    fn pick(&mut self, weights: &[f64]) -> usize {
        let possible = || weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
        let outcome = self.choose(possible().count().max(1));
        let (index, weight) = possible().nth(outcome).unwrap_or((0, &f64::NAN));
        let share = weight / weights.iter().sum::<f64>();
        self.probability =
            if share.is_nan() { share } else { self::possible(share, self.probability) };
        index
    }
}
