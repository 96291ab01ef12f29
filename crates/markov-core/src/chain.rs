//! A validated chain, and the names of its states.

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use ndarray::Array2;

use crate::distribution::validate;
use crate::lookup::Lookup;
use crate::rows::Rows;
use crate::{ChainError, Class, Distribution, WeightError};

/// The most states of a chain.
pub const MAX_STATES: usize = 1 << 30;

/// A chain that moves in steps. Row i of its matrix P is the law of the state after state i.
pub type TransitionMatrix = Chain<Discrete>;

/// A chain in continuous time. Entry (i, j) of its matrix Q is the rate of jumps from i to j.
pub type RateMatrix = Chain<Continuous>;

/// The time of a [`TransitionMatrix`].
#[derive(Clone, Copy, Debug)]
pub struct Discrete;

/// The time of a [`RateMatrix`].
#[derive(Clone, Copy, Debug)]
pub struct Continuous;

/// [`Discrete`] or [`Continuous`].
pub trait Time: Send + Sync {
    /// Whether the entries are rates.
    const CONTINUOUS: bool;
}

impl Time for Discrete {
    const CONTINUOUS: bool = false;
}

impl Time for Continuous {
    const CONTINUOUS: bool = true;
}

/// A finite Markov chain. Only its positive entries are stored, so a sparse chain stays sparse.
#[derive(Clone, Debug)]
pub struct Chain<T> {
    /// A rate matrix keeps no diagonal.
    pub(crate) rows: Rows,
    pub(crate) names: Option<Arc<Names>>,
    pub(crate) classes: OnceLock<Vec<Class>>,
    pub(crate) lookup: OnceLock<Lookup>,
    time: PhantomData<T>,
}

#[derive(Debug)]
pub(crate) struct Names {
    names: Vec<String>,
    states: HashMap<String, usize>,
}

impl<T: Time> Chain<T> {
    /// Checks a square matrix.
    ///
    /// Each row of a [`TransitionMatrix`] must be a [`Distribution`]. A [`RateMatrix`] must have no
    /// negative rate, and on its diagonal either 0 or minus the sum of the rest of the row.
    ///
    /// # Errors
    /// Names the first row that is wrong.
    pub fn new(matrix: Array2<f64>) -> Result<Self, ChainError> {
        match matrix.dim() {
            (rows, columns) if rows != columns => Err(ChainError::NotSquare { rows, columns }),
            _ => Self::checked(Rows::from_dense(matrix.view())),
        }
    }

    /// Checks a sparse matrix, given as (from, to, value) in any order. Values in one place add up.
    ///
    /// # Errors
    /// As [`Chain::new`], or if a state is out of range or there are more than [`MAX_STATES`].
    pub fn from_entries(
        states: usize,
        entries: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, ChainError> {
        ChainError::check_limit("a chain", states, MAX_STATES)?;
        Self::checked(Rows::from_entries(states, entries)?)
    }

    pub(crate) fn checked(mut rows: Rows) -> Result<Self, ChainError> {
        if rows.count() == 0 {
            return Err(WeightError::Empty.into());
        }
        if T::CONTINUOUS {
            rows = crate::rates::without_diagonal(&rows)?;
        } else {
            for row in 0..rows.count() {
                let span = rows.span(row);
                validate(&mut rows.values[span.clone()]).map_err(|cause| ChainError::Row {
                    row,
                    cause: match cause {
                        WeightError::Entry { index, value } => WeightError::Entry {
                            index: rows.columns[span.start + index] as usize,
                            value,
                        },
                        WeightError::Empty => WeightError::Sum(0.0),
                        other => other,
                    },
                })?;
            }
        }
        Ok(Self {
            rows,
            names: None,
            classes: OnceLock::new(),
            lookup: OnceLock::new(),
            time: PhantomData,
        })
    }

    /// Another chain on the same states.
    pub(crate) fn sibling<U: Time>(&self, rows: Rows) -> Result<Chain<U>, ChainError> {
        Ok(Chain { names: self.names.clone(), ..Chain::checked(rows)? })
    }

    /// Names the states, in order. Names are text, and never taken for numbers.
    ///
    /// # Errors
    /// Fails unless there is a different name for each state.
    pub fn with_names(
        self,
        names: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self, ChainError> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        self.check_states(names.len())?;
        let mut states = HashMap::with_capacity(names.len());
        for (state, name) in names.iter().enumerate() {
            if states.insert(name.clone(), state).is_some() {
                return Err(ChainError::RepeatedName(name.clone()));
            }
        }
        Ok(Self { names: Some(Arc::new(Names { names, states })), ..self })
    }

    /// The number of states.
    #[must_use]
    pub fn states(&self) -> usize {
        self.rows.count()
    }

    /// The name of a state, or its number if the states have none.
    ///
    /// # Panics
    /// May panic if the state is out of range.
    #[must_use]
    pub fn name(&self, state: usize) -> Cow<'_, str> {
        self.names
            .as_ref()
            .map_or_else(|| state.to_string().into(), |names| names.names[state].as_str().into())
    }

    /// The state with a [name](Chain::name).
    ///
    /// # Errors
    /// Fails if there is none.
    pub fn state(&self, name: &str) -> Result<usize, ChainError> {
        let state = match &self.names {
            Some(names) => names.states.get(name).copied(),
            None => name.parse().ok().filter(|&state| state < self.states()),
        };
        state.ok_or_else(|| ChainError::NoSuchName(name.into()))
    }

    /// The positive entries of a row, in order of destination.
    ///
    /// # Panics
    /// If the state is out of range.
    pub fn row(&self, from: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        self.rows.row(from)
    }

    /// The whole matrix, which takes memory for every pair of states.
    #[must_use]
    pub fn to_array(&self) -> Array2<f64> {
        let mut matrix = self.rows.to_dense();
        if T::CONTINUOUS {
            (0..self.states()).for_each(|state| matrix[[state, state]] -= self.rows.leaving(state));
        }
        matrix
    }

    pub(crate) fn check_size(&self, law: &Distribution) -> Result<(), ChainError> {
        self.check_states(law.states())
    }

    fn check_states(&self, found: usize) -> Result<(), ChainError> {
        if found == self.states() {
            Ok(())
        } else {
            Err(ChainError::Size { expected: self.states(), found })
        }
    }
}

impl TransitionMatrix {
    /// The probability Pᵢⱼ of a step from i to j.
    ///
    /// # Panics
    /// If either state is out of range.
    #[must_use]
    pub fn probability(&self, from: usize, to: usize) -> f64 {
        self.rows.get(from, to)
    }
}
