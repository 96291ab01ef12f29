//! Stationary laws, invariance and detailed balance.

use ndarray::{Array1, Axis, s};

use crate::{ChainError, Distribution, TransitionMatrix};

/// The relative difference below which two flows of probability count as equal.
const FLOW_TOLERANCE: f64 = 1e-9;

impl TransitionMatrix {
    /// The one stationary law of a chain with one closed class.
    ///
    /// The elimination of Grassmann, Taksar and Heyman never subtracts, so every entry has a
    /// small relative error even when the chain nearly falls apart.
    ///
    /// # Errors
    /// Fails if there are several closed classes.
    pub fn stationary(&self) -> Result<Distribution, ChainError> {
        let mut closed = self.classes();
        closed.retain(|class| class.closed);
        let [class] = closed.as_slice() else {
            return Err(ChainError::ManyClosedClasses(closed.len()));
        };
        let states = &class.states;
        let mut rates = self.view().select(Axis(0), states).select(Axis(1), states);
        let mut leaving = vec![0.0; states.len()];
        for k in (1..states.len()).rev() {
            leaving[k] = rates.slice(s![k, ..k]).sum();
            let exits = &rates.slice(s![k, ..k]) / leaving[k];
            for mut row in rates.slice_mut(s![..k, ..]).rows_mut() {
                let entering = row[k];
                row.slice_mut(s![..k]).scaled_add(entering, &exits);
            }
        }
        let mut mass = Array1::zeros(states.len());
        mass[0] = 1.0;
        for k in 1..states.len() {
            let entering = mass.slice(s![..k]).dot(&rates.slice(s![..k, k]));
            // Keeping the largest mass at 1 lets a law span more than a double's range.
            if entering > leaving[k] {
                mass *= leaving[k] / entering;
                mass[k] = 1.0;
            } else {
                mass[k] = entering / leaving[k];
            }
        }
        let mut weights = vec![0.0; self.states()];
        states.iter().zip(mass).for_each(|(&state, mass)| weights[state] = mass);
        Distribution::from_weights(weights).map_err(|_| ChainError::Numerical("the stationary law"))
    }

    /// Whether πP = π: as much flows into each state as out of it, to nine digits.
    ///
    /// # Errors
    /// Fails if `law` has another number of states.
    pub fn is_invariant(&self, law: &Distribution) -> Result<bool, ChainError> {
        self.check_size(law)?;
        let mut flows = vec![(0.0, 0.0); self.states()];
        for (from, mass) in law.probabilities().into_iter().enumerate() {
            for (to, p) in self.row(from).filter(|&(to, _)| to != from) {
                flows[from].0 += mass * p;
                flows[to].1 += mass * p;
            }
        }
        Ok(flows.into_iter().all(|(out, into)| balanced(out, into)))
    }

    /// Whether detailed balance, πᵢPᵢⱼ = πⱼPⱼᵢ, holds to nine digits.
    ///
    /// # Errors
    /// Fails if `law` has another number of states.
    pub fn is_reversible(&self, law: &Distribution) -> Result<bool, ChainError> {
        self.check_size(law)?;
        let mass = law.probabilities();
        Ok((0..self.states()).all(|i| {
            self.row(i).all(|(j, p)| balanced(mass[i] * p, mass[j] * self.probability(j, i)))
        }))
    }
}

fn balanced(a: f64, b: f64) -> bool {
    // Flows near the underflow threshold have lost their digits.
    (a - b).abs() <= FLOW_TOLERANCE * a.max(b) + f64::MIN_POSITIVE
}
