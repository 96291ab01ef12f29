//! The linear systems of a chain, solved to a small relative error in every entry.
//!
//! | Method | For | Why it is right |
//! |---|---|---|
//! | [`sparse`] elimination, finished by a [`dense`] one | small, dense, banded and planar chains | it never subtracts |
//! | [`balance`] and [`bounds`] iterations | large chains that would fill in | each checks its own answer |

mod balance;
mod bounds;
mod dense;
mod sparse;

use self::sparse::Factors;
use crate::ChainError;
use crate::rows::Rows;
use crate::wide::Wide;

/// Up to this size elimination is quick whatever the pattern.
const ALWAYS_DIRECT: usize = 2000;
/// A chain whose moves all stay this close to the diagonal, round a circle, hardly fills in.
const NARROW_BAND: usize = 64;
/// The relative error at which an iteration stops.
const TOLERANCE: f64 = 1e-10;

/// Some states of a chain, renumbered from 0, with only the moves that change the state.
pub(crate) struct System {
    /// The chance that the next such move is to each other state of the system.
    moves: Rows,
    /// The chance that it is out of the system.
    leaks: Vec<f64>,
    /// The probability or rate of such a move.
    pub leaving: Vec<f64>,
}

/// How long an iteration may take, in sweeps.
#[derive(Clone, Copy)]
struct Patience {
    sweeps: usize,
    /// The share of each state's value that stays put in a sweep. Some breaks any period.
    laziness: f64,
}

impl System {
    /// `states` must be in increasing order.
    pub(crate) fn new(rows: &Rows, states: &[usize]) -> Self {
        let mut numbers = vec![u32::MAX; rows.count()];
        states.iter().enumerate().for_each(|(number, &state)| numbers[state] = number as u32);
        let mut moves = Rows::with_capacity(
            states.len(),
            states.iter().map(|&state| rows.span(state).len()).sum(),
        );
        let (mut leaks, mut leaving) =
            (Vec::with_capacity(states.len()), Vec::with_capacity(states.len()));
        for &from in states {
            let (total, mut leak) = (rows.leaving(from), 0.0);
            for (to, value) in rows.row(from).filter(|&(to, _)| to != from) {
                match numbers[to] {
                    u32::MAX => leak += value / total,
                    number => moves.push(number as usize, value / total),
                }
            }
            moves.end_row();
            leaks.push(leak);
            leaving.push(total);
        }
        Self { moves, leaks, leaving }
    }

    fn size(&self) -> usize {
        self.leaks.len()
    }

    /// Weights in proportion to the stationary law. The system must be one closed class of several states.
    pub(crate) fn stationary(&self) -> Result<Vec<Wide>, ChainError> {
        let visits =
            self.first_that_works(|patience| balance::visits(self, patience), Factors::visits)?;
        Ok(visits
            .into_iter()
            .zip(&self.leaving)
            .map(|(visits, &leaving)| visits / leaving.into())
            .collect())
    }

    /// The expected sum, from each state, of the gains at the states that are moved from until the
    /// chain leaks out. Every state must be able to leak out, and to gain something.
    pub(crate) fn sums(&self, gains: Vec<Wide>) -> Result<Vec<Wide>, ChainError> {
        if gains.is_empty() {
            return Ok(gains);
        }
        self.first_that_works(
            |patience| bounds::sums(self, &gains, patience),
            |factors| factors.sums(gains.clone()),
        )
    }

    fn first_that_works<A>(
        &self,
        iterate: impl Fn(Patience) -> Option<A>,
        substitute: impl Fn(&Factors) -> Option<A>,
    ) -> Result<A, ChainError> {
        let (size, entries) = (self.size(), self.moves.values.len());
        let narrow = |(from, to, _): (usize, usize, f64)| {
            from.abs_diff(to).min(size - from.abs_diff(to)) <= NARROW_BAND
        };
        let direct = size <= ALWAYS_DIRECT
            || entries / size >= size / 10
            || self.moves.entries().all(narrow);
        let quick =
            |laziness| if direct { None } else { iterate(Patience { sweeps: 400, laziness }) };
        // The dense finish works in plain doubles. If their range was not enough, go without it.
        let eliminate = || {
            substitute(&Factors::new(self, true)?)
                .or_else(|| substitute(&Factors::new(self, false)?))
        };
        let patient = || {
            iterate(Patience {
                sweeps: (2e10 / (entries + 10 * size) as f64) as usize,
                laziness: 0.1,
            })
        };
        quick(0.0)
            .or_else(|| quick(0.3))
            .or_else(eliminate)
            .or_else(patient)
            .ok_or(ChainError::Unsolved)
    }
}

/// Follows an iteration's error, and says when it will not reach [`TOLERANCE`] in time.
struct Outlook {
    sweeps: usize,
    /// The error at the last checkpoint.
    earlier: f64,
}

impl Outlook {
    fn new(patience: Patience) -> Self {
        Self { sweeps: patience.sweeps, earlier: f64::INFINITY }
    }

    /// The sweeps between checkpoints.
    fn span(&self) -> usize {
        (self.sweeps / 20).max(20)
    }

    fn is_due(&self, sweep: usize) -> bool {
        sweep.is_multiple_of(self.span())
    }

    fn is_hopeless(&mut self, sweep: usize, error: f64) -> bool {
        let span = self.span();
        if !self.is_due(sweep) {
            return sweep >= self.sweeps;
        }
        let gain = (std::mem::replace(&mut self.earlier, error) / error).ln();
        let on_course = gain * self.sweeps.saturating_sub(sweep) as f64 / span as f64
            > (error / TOLERANCE).ln();
        sweep >= self.sweeps || sweep > span && !on_course
    }
}
