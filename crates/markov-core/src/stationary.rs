//! Stationary laws, detailed balance and the reversed chain.

use crate::solve::System;
use crate::wide::Wide;
use crate::{Chain, ChainError, Class, Distribution, Time};

/// The relative difference below which two flows of probability count as equal.
const FLOW_TOLERANCE: f64 = 1e-9;

impl<T: Time> Chain<T> {
    /// The one stationary law of a chain with one closed class. Transient states have 0.
    ///
    /// # Errors
    /// Fails if there are several closed classes, or as [`Chain::stationary_laws`] does.
    pub fn stationary(&self) -> Result<Distribution, ChainError> {
        let closed: Vec<&Class> = self.closed_classes().collect();
        let [class] = closed[..] else { return Err(ChainError::ManyClosedClasses(closed.len())) };
        let mut weights = vec![0.0; self.states()];
        class
            .states
            .iter()
            .zip(relative(&self.masses(class)?))
            .for_each(|(&state, mass)| weights[state] = mass);
        Ok(Distribution::from_weights(weights)?)
    }

    /// The stationary law of each [closed class](Chain::closed_classes), on that class's states in order.
    ///
    /// Every entry has a small relative error, unless it is below the range of an `f64`.
    ///
    /// # Errors
    /// Fails with [`ChainError::Unsolved`] rather than give an answer that cannot be vouched for.
    pub fn stationary_laws(&self) -> Result<Vec<Distribution>, ChainError> {
        self.closed_classes()
            .map(|class| Ok(Distribution::from_weights(relative(&self.masses(class)?))?))
            .collect()
    }

    fn masses(&self, class: &Class) -> Result<Vec<Wide>, ChainError> {
        if class.states.len() == 1 {
            Ok(vec![Wide::ONE])
        } else {
            System::new(&self.rows, &class.states).stationary()
        }
    }

    /// Whether `law` is stationary: as much flows into each state as out of it, to nine digits.
    ///
    /// # Errors
    /// Fails if `law` has another number of states.
    pub fn is_invariant(&self, law: &Distribution) -> Result<bool, ChainError> {
        self.check_size(law)?;
        let (mass, mut flows) = (law.probabilities(), vec![(0.0, 0.0); self.states()]);
        for (from, to, value) in self.rows.entries().filter(|(from, to, _)| from != to) {
            flows[from].0 += mass[from] * value;
            flows[to].1 += mass[from] * value;
        }
        Ok(flows.into_iter().all(|(out, into)| balanced(out, into)))
    }

    /// Whether detailed balance with `law`, πᵢPᵢⱼ = πⱼPⱼᵢ, holds to nine digits.
    ///
    /// # Errors
    /// Fails if `law` has another number of states.
    pub fn has_detailed_balance(&self, law: &Distribution) -> Result<bool, ChainError> {
        self.check_size(law)?;
        let mass = law.probabilities();
        Ok(self.rows.entries().all(|(from, to, value)| {
            balanced(mass[from] * value, mass[to] * self.rows.get(to, from))
        }))
    }

    /// Whether the chain is in detailed balance, to nine digits, with some law that is positive on
    /// every state. A chain with transient states is not. No stationary law needs to be found.
    #[must_use]
    pub fn is_reversible(&self) -> bool {
        // Detailed balance along a spanning tree fixes the law, and every other move must agree.
        let (mut masses, mut open) =
            (vec![Wide::ZERO; self.states()], std::collections::VecDeque::new());
        for root in 0..self.states() {
            if masses[root] == Wide::ZERO {
                masses[root] = Wide::ONE;
                open.push_back(root);
            }
            while let Some(from) = open.pop_front() {
                for (to, forth) in self.rows.row(from) {
                    let back = self.rows.get(to, from);
                    let implied = masses[from] * forth.into() / back.into();
                    if back > 0.0 && masses[to] == Wide::ZERO {
                        masses[to] = implied;
                        open.push_back(to);
                    } else if back == 0.0
                        || !balanced((implied / masses[to]).to_f64().min(2.0), 1.0)
                    {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// The stationary chain run backwards in time, with entries πⱼPⱼᵢ / πᵢ. States keep their names.
    ///
    /// # Errors
    /// Fails if there are transient states, or as [`Chain::stationary_laws`] does.
    pub fn reversed(&self) -> Result<Self, ChainError> {
        let mut masses = vec![Wide::ZERO; self.states()];
        for class in self.classes() {
            let found =
                if class.closed { self.masses(class)? } else { return Err(ChainError::Transient) };
            class.states.iter().zip(found).for_each(|(&state, mass)| masses[state] = mass);
        }
        let transposed = self.rows.transposed();
        let entries = transposed.entries().map(|(from, to, value)| {
            (from, to, (masses[to] * value.into() / masses[from]).to_f64())
        });
        self.sibling(crate::rows::Rows::from_entries(self.states(), entries)?)
    }
}

/// Masses as shares of the largest.
fn relative(masses: &[Wide]) -> impl Iterator<Item = f64> {
    let largest = Wide::largest(masses);
    masses.iter().map(move |&mass| (mass / largest).to_f64())
}

fn balanced(a: f64, b: f64) -> bool {
    // Flows near the underflow threshold have lost their digits.
    (a - b).abs() <= FLOW_TOLERANCE * a.max(b) + f64::MIN_POSITIVE
}
