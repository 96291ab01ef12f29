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
    /// No state has this name.
    #[error("there is no state called {0:?}")]
    NoSuchName(String),
    /// Two states have this name.
    #[error("two states are called {0:?}")]
    RepeatedName(String),
    /// The diagonal of a rate matrix is neither 0 nor minus the rest of its row.
    #[error("row {row}: the diagonal is {diagonal}, but the rates of leaving sum to {leaving}")]
    Diagonal {
        /// The row, from 0.
        row: usize,
        /// Its diagonal entry.
        diagonal: f64,
        /// The sum of its other entries.
        leaving: f64,
    },
    /// The question has no answer for a chain with transient states.
    #[error("the chain has transient states")]
    Transient,
    /// The sequences never leave these states, so nothing is known of their rows.
    #[error("the sequences never leave the states {0:?}, so their rows are unknown")]
    NeverLeft(Vec<usize>),
    /// A number is out of its range.
    #[error("{what}, but it is {value}")]
    Parameter {
        /// What was required.
        what: &'static str,
        /// What was given.
        value: f64,
    },
    /// The chain has too many states for this question.
    #[error("{what} is limited to {limit} states")]
    TooLarge {
        /// What was asked for.
        what: &'static str,
        /// The most states.
        limit: usize,
    },
    /// The chain fills in too much to be eliminated, and mixes too slowly for an iteration to be vouched for.
    #[error(
        "the chain is too entangled to eliminate, and too slow for an iterative answer to be trusted"
    )]
    Unsolved,
    /// The answer exists, but is beyond the range or precision of an `f64`.
    #[error("{0} could not be computed in double precision")]
    Numerical(&'static str),
}

impl ChainError {
    pub(crate) fn check_limit(what: &'static str, states: usize, limit: usize) -> Result<(), Self> {
        if states <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }

    pub(crate) fn check(holds: bool, what: &'static str, value: f64) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Parameter { what, value }) }
    }
}
