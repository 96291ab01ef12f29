//! Fitting a chain to sequences.

use crate::dirichlet::{beta_interval, check_concentration};
use crate::rows::Rows;
use crate::{ChainError, Dirichlet, MAX_STATES, TransitionMatrix, WeightError};

/// How often each step was seen. Only the steps that were seen are stored.
///
/// ```
/// use markov_core::Counts;
///
/// let counts = Counts::new(2, &[vec![0, 1, 0], vec![1, 1]])?;
/// assert_eq!(counts.maximum_likelihood(&[])?.probability(1, 0), 0.5);
/// let [low, high] = counts.interval(1, 0, 0.5, 0.95)?;
/// assert!(low < 0.1 && high > 0.9);
/// # Ok::<(), markov_core::ChainError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    rows: Rows,
    totals: Vec<f64>,
}

impl Counts {
    /// Counts the steps within each sequence, and none from one sequence to the next.
    ///
    /// # Errors
    /// Fails on a state that is not below `states`, or on no states or more than [`MAX_STATES`].
    pub fn new(states: usize, sequences: &[impl AsRef<[u32]>]) -> Result<Self, ChainError> {
        ChainError::check_limit("a chain", states, MAX_STATES)?;
        if states == 0 {
            return Err(WeightError::Empty.into());
        }
        let sequences = sequences.iter().map(AsRef::as_ref);
        let highest = sequences
            .clone()
            .map(|sequence| sequence.iter().copied().fold(0, u32::max))
            .max()
            .unwrap_or(0) as usize;
        if highest >= states {
            return Err(ChainError::NoSuchState { state: highest, states });
        }
        let length: usize = sequences.clone().map(<[u32]>::len).sum();
        let rows = if states.saturating_mul(states) <= length.max(1 << 12) {
            let mut table = vec![0_u64; states * states];
            for sequence in sequences {
                sequence
                    .windows(2)
                    .for_each(|step| table[step[0] as usize * states + step[1] as usize] += 1);
            }
            let seen = table.iter().enumerate().filter(|&(_, &count)| count > 0);
            Rows::from_entries(
                states,
                seen.map(|(at, &count)| (at / states, at % states, count as f64)),
            )?
        } else {
            let steps = sequences.flat_map(|sequence| sequence.windows(2));
            let mut steps: Vec<u64> =
                steps.map(|step| u64::from(step[0]) << 32 | u64::from(step[1])).collect();
            steps.sort_unstable();
            let entry = |same: &[u64]| {
                ((same[0] >> 32) as usize, same[0] as u32 as usize, same.len() as f64)
            };
            Rows::from_entries(states, steps.chunk_by(|a, b| a == b).map(entry))?
        };
        Ok(Self {
            totals: (0..states)
                .map(|state| rows.row(state).map(|(_, count)| count).sum())
                .collect(),
            rows,
        })
    }

    /// The number of states.
    #[must_use]
    pub fn states(&self) -> usize {
        self.rows.count()
    }

    /// The steps seen from a state, with their counts, in order of destination.
    ///
    /// # Panics
    /// If the state is out of range.
    pub fn row(&self, from: usize) -> impl ExactSizeIterator<Item = (usize, u64)> + Clone {
        self.rows.row(from).map(|(to, count)| (to, count as u64))
    }

    /// The number of steps seen from a state.
    ///
    /// # Panics
    /// If the state is out of range.
    #[must_use]
    pub fn total(&self, from: usize) -> u64 {
        self.totals[from] as u64
    }

    /// The states from which no step was seen, not even to themselves.
    #[must_use]
    pub fn never_left(&self) -> Vec<usize> {
        (0..self.states()).filter(|&state| self.totals[state] == 0.0).collect()
    }

    /// The most likely chain: each row of counts over its sum. The states in `absorbing` are
    /// declared to stay for ever, whatever was seen.
    ///
    /// # Errors
    /// Fails with [`ChainError::NeverLeft`] rather than invent a row for any other state without steps.
    pub fn maximum_likelihood(&self, absorbing: &[usize]) -> Result<TransitionMatrix, ChainError> {
        let mut stays = vec![false; self.states()];
        for &state in absorbing {
            *stays
                .get_mut(state)
                .ok_or(ChainError::NoSuchState { state, states: self.states() })? = true;
        }
        let unknown: Vec<usize> =
            self.never_left().into_iter().filter(|&state| !stays[state]).collect();
        if !unknown.is_empty() {
            return Err(ChainError::NeverLeft(unknown));
        }
        let mut rows = Rows::with_capacity(self.states(), self.rows.values.len());
        for (from, stays) in stays.into_iter().enumerate() {
            if stays {
                rows.push(from, 1.0);
            } else {
                self.rows
                    .row(from)
                    .for_each(|(to, count)| rows.push(to, count / self.totals[from]));
            }
            rows.end_row();
        }
        TransitionMatrix::checked(rows)
    }

    /// The posterior of one row, under a Dirichlet prior with concentration `prior` on every step.
    /// Jeffreys' prior is 1/2, and the uniform one is 1.
    ///
    /// # Errors
    /// Fails on a state out of range, or a prior that is not positive.
    pub fn posterior(&self, from: usize, prior: f64) -> Result<Dirichlet, ChainError> {
        self.check(from, prior)?;
        let mut alphas = vec![prior; self.states()];
        self.rows.row(from).for_each(|(to, count)| alphas[to] += count);
        Dirichlet::new(alphas)
    }

    /// The central interval of the [posterior](Counts::posterior) for one step's probability,
    /// without listing the whole row.
    ///
    /// # Errors
    /// As [`Counts::posterior`], or unless 0 < level < 1.
    pub fn interval(
        &self,
        from: usize,
        to: usize,
        prior: f64,
        level: f64,
    ) -> Result<[f64; 2], ChainError> {
        self.check(from.max(to), prior)?;
        let count = self.rows.get(from, to);
        beta_interval(
            count + prior,
            self.totals[from] - count + prior * (self.states() - 1) as f64,
            level,
        )
    }

    fn check(&self, state: usize, prior: f64) -> Result<(), ChainError> {
        if state < self.states() {
            check_concentration(prior)
        } else {
            Err(ChainError::NoSuchState { state, states: self.states() })
        }
    }
}
