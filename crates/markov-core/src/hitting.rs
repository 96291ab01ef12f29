//! Hitting times, hitting probabilities and absorption.

use ndarray::Array2;

use crate::rows::Rows;
use crate::solve::System;
use crate::wide::Wide;
use crate::{Chain, ChainError, Time};

/// The most pairs of a transient state and a closed class that an [`Absorption`] holds.
const MAX_PAIRS: usize = 1 << 27;

/// Where the chain ends up from each transient state, and how soon.
#[derive(Clone, Debug, PartialEq)]
pub struct Absorption {
    /// The transient states, in increasing order.
    pub states: Vec<usize>,
    /// For each, the mean number of steps, or the mean time, until a closed class is entered.
    pub mean_times: Vec<f64>,
    /// A row for each, with the probability of each [closed class](Chain::closed_classes).
    pub probabilities: Array2<f64>,
}

impl<T: Time> Chain<T> {
    /// The mean number of steps, or the mean time, from each state until one of `targets` is
    /// reached. It is 0 in a target, and infinite wherever the chain may never arrive.
    ///
    /// # Errors
    /// Fails on a state out of range, a finite time above 1e308, or with [`ChainError::Unsolved`].
    pub fn hitting_times(&self, targets: &[usize]) -> Result<Vec<f64>, ChainError> {
        let is_target = self.marked(targets)?;
        // The time is infinite from wherever a closed class without a target can be reached.
        let traps = self
            .closed_classes()
            .filter(|class| !class.states.iter().any(|&state| is_target[state]));
        let trapped: Vec<usize> = traps.map(|class| class.states[0]).collect();
        let endless = if trapped.is_empty() {
            vec![false; self.states()]
        } else {
            reaching(&self.rows.transposed(), &trapped, &is_target)
        };
        let states: Vec<usize> =
            (0..self.states()).filter(|&state| !is_target[state] && !endless[state]).collect();
        let mut times: Vec<f64> =
            endless.into_iter().map(|endless| if endless { f64::INFINITY } else { 0.0 }).collect();
        states.iter().zip(self.mean_times(&states)?).for_each(|(&state, time)| times[state] = time);
        Ok(times)
    }

    /// The probability, from each state, of reaching one of `targets` before any of `avoided`.
    ///
    /// # Errors
    /// Fails on a state out of range, or with [`ChainError::Unsolved`]. A state in both lists is a target.
    pub fn hitting_probabilities(
        &self,
        targets: &[usize],
        avoided: &[usize],
    ) -> Result<Vec<f64>, ChainError> {
        let (is_target, is_avoided) = (self.marked(targets)?, self.marked(avoided)?);
        self.probabilities_of(&self.rows.transposed(), targets, &is_target, &is_avoided)
    }

    /// Where and when the chain is absorbed.
    ///
    /// # Errors
    /// As [`Chain::hitting_times`], or if the table of probabilities would take over a gigabyte.
    pub fn absorption(&self) -> Result<Absorption, ChainError> {
        let (states, closed) = (self.transient_states(), self.closed_classes().count());
        ChainError::check_limit(
            "with so many closed classes, the transient part",
            states.len(),
            MAX_PAIRS / closed,
        )?;
        let mut probabilities = Array2::from_elem((states.len(), closed), 1.0);
        if closed > 1 && !states.is_empty() {
            let (transposed, none) = (self.rows.transposed(), vec![false; self.states()]);
            for (class, mut column) in self.closed_classes().zip(probabilities.columns_mut()) {
                let found = self.probabilities_of(
                    &transposed,
                    &class.states,
                    &self.marked(&class.states)?,
                    &none,
                )?;
                column
                    .iter_mut()
                    .zip(&states)
                    .for_each(|(probability, &state)| *probability = found[state]);
            }
        }
        Ok(Absorption { mean_times: self.mean_times(&states)?, states, probabilities })
    }

    /// The mean time until `states` are left, which must be certain.
    fn mean_times(&self, states: &[usize]) -> Result<Vec<f64>, ChainError> {
        let system = System::new(&self.rows, states);
        let stays = system.leaving.iter().map(|&leaving| Wide::ONE / leaving.into()).collect();
        let times: Vec<f64> = system.sums(stays)?.into_iter().map(Wide::to_f64).collect();
        if times.iter().all(|time| time.is_finite()) {
            Ok(times)
        } else {
            Err(ChainError::Numerical("a mean time above 1e308"))
        }
    }

    fn probabilities_of(
        &self,
        transposed: &Rows,
        targets: &[usize],
        is_target: &[bool],
        is_avoided: &[bool],
    ) -> Result<Vec<f64>, ChainError> {
        // Leaving out the states that cannot arrive makes their probabilities exactly zero.
        let hopeful = reaching(transposed, targets, is_avoided);
        let states: Vec<usize> =
            (0..self.states()).filter(|&state| hopeful[state] && !is_target[state]).collect();
        let system = System::new(&self.rows, &states);
        let arriving = |state| {
            self.rows
                .row(state)
                .filter(|&(to, _)| is_target[to])
                .map(|(_, value)| value)
                .sum::<f64>()
        };
        let gains = states
            .iter()
            .zip(&system.leaving)
            .map(|(&state, leaving)| (arriving(state) / leaving).into())
            .collect();
        let mut probabilities: Vec<f64> =
            is_target.iter().map(|&target| f64::from(target)).collect();
        states
            .iter()
            .zip(system.sums(gains)?)
            .for_each(|(&state, found)| probabilities[state] = found.to_f64().min(1.0));
        Ok(probabilities)
    }

    fn marked(&self, states: &[usize]) -> Result<Vec<bool>, ChainError> {
        let mut marks = vec![false; self.states()];
        for &state in states {
            *marks
                .get_mut(state)
                .ok_or(ChainError::NoSuchState { state, states: self.states() })? = true;
        }
        Ok(marks)
    }
}

/// The states from which one of `goals` can be reached without passing a `blocked` state.
fn reaching(transposed: &Rows, goals: &[usize], blocked: &[bool]) -> Vec<bool> {
    let (mut found, mut open) = (vec![false; transposed.count()], goals.to_vec());
    goals.iter().for_each(|&goal| found[goal] = true);
    while let Some(state) = open.pop() {
        let sources = transposed.row(state).map(|(source, _)| source);
        open.extend(
            sources
                .filter(|&source| !blocked[source] && !std::mem::replace(&mut found[source], true)),
        );
    }
    found
}
