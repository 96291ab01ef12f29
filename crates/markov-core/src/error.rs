//! What can be wrong with a distribution or a chain.

/// Why a list of numbers is not a distribution.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WeightError {
    /// The list is empty.
    #[error("there are no states")]
    Empty,
    /// An entry is negative, infinite or NaN.
    #[error("entry {index} is {value}, which is no weight")]
    Entry {
        /// Its position, from 0.
        index: usize,
        /// The entry.
        value: f64,
    },
    /// Every weight is zero.
    #[error("every weight is zero")]
    AllZero,
    /// Probabilities miss 1 by more than [`SUM_TOLERANCE`](crate::SUM_TOLERANCE).
    #[error("the probabilities sum to {0}, not 1")]
    Sum(f64),
}

/// Why a chain cannot be built, or a question about it has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ChainError {
    /// A distribution is invalid.
    #[error(transparent)]
    Weights(#[from] WeightError),
    /// The matrix is not square.
    #[error("the matrix has {rows} rows and {columns} columns, but must be square")]
    NotSquare {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// A row is not a distribution.
    #[error("row {row}: {cause}")]
    Row {
        /// The row, from 0.
        row: usize,
        /// What is wrong with it.
        cause: WeightError,
    },
    /// Two arguments disagree on the number of states.
    #[error("expected {expected} states, but found {found}")]
    Size {
        /// The chain's number of states.
        expected: usize,
        /// The argument's.
        found: usize,
    },
    /// A state is out of range.
    #[error("there is no state {state} among {states}")]
    NoSuchState {
        /// The state asked for.
        state: usize,
        /// The number of states.
        states: usize,
    },
    /// The chain has several closed classes, and so no single stationary law.
    #[error("the chain has {0} closed classes, each with a stationary law of its own")]
    ManyClosedClasses(usize),
    /// The answer exists but could not be computed reliably.
    #[error("{0} could not be computed in double precision")]
    Numerical(&'static str),
}
