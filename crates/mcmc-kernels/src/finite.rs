//! Targets and proposals on states that can be listed.

use markov_core::{ChainError, Distribution, TransitionMatrix, WeightError};

use crate::hastings::acceptance;
use crate::{Choices, Proposal, Proposed, Target};

/// A target on the states `0..k`, given by a weight for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    logs: Vec<f64>,
}

impl Weights {
    /// Checks the weights, which need not sum to 1.
    ///
    /// # Errors
    /// Fails on a negative or non-finite weight, or if none is positive.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Result<Self, WeightError> {
        let weights: Vec<f64> = weights.into_iter().collect();
        Distribution::from_weights(weights.iter().copied())?;
        Ok(Self { logs: weights.into_iter().map(libm::log).collect() })
    }

    fn check_size(&self, states: usize) -> Result<(), ChainError> {
        let found = self.logs.len();
        if found == states { Ok(()) } else { Err(ChainError::Size { expected: states, found }) }
    }
}

impl Target for Weights {
    type State = usize;

    fn log_weight(&self, &state: &usize) -> f64 {
        self.logs.get(state).copied().unwrap_or(f64::NEG_INFINITY)
    }
}

/// Row i of the matrix is the law of the candidate from state i.
impl<R: Choices + ?Sized> Proposal<R> for TransitionMatrix {
    type State = usize;

    fn propose(&self, &from: &usize, rng: &mut R) -> Proposed<usize> {
        let row: smallvec::SmallVec<[f64; 32]> = self.row(from).map(|(_, p)| p).collect();
        let (candidate, forth) = self.row(from).nth(rng.pick(&row)).expect("a row is not empty");
        Proposed { candidate, log_ratio: log_ratio(self, from, candidate, forth) }
    }
}

fn log_ratio(proposal: &TransitionMatrix, from: usize, to: usize, forth: f64) -> f64 {
    libm::log(proposal.probability(to, from)) - libm::log(forth)
}

/// Hastings' matrix: Pᵢⱼ = min(Rᵢⱼ, Rⱼᵢ πⱼ / πᵢ) for i ≠ j, and the rest of a row on its diagonal.
///
/// A state of weight zero is never entered, and accepts every move to a state of positive weight.
///
/// # Errors
/// Fails if the target and the proposal differ in their number of states.
pub fn hastings_matrix(
    target: &Weights,
    proposal: &TransitionMatrix,
) -> Result<TransitionMatrix, ChainError> {
    let states = proposal.states();
    target.check_size(states)?;
    let mut entries = Vec::new();
    for from in 0..states {
        for (to, forth) in proposal.row(from) {
            let accepted = match (target.logs[from], target.logs[to]) {
                (_, f64::NEG_INFINITY) => 0.0,
                (f64::NEG_INFINITY, _) => 1.0,
                (old, new) => acceptance(new - old + log_ratio(proposal, from, to, forth)),
            };
            // The logarithms round. A balanced move must not leave a sliver on the diagonal,
            // which would make a periodic chain look aperiodic.
            let accepted = if accepted > 1.0 - 1e-14 { 1.0 } else { accepted };
            entries.extend([(from, to, forth * accepted), (from, from, forth * (1.0 - accepted))]);
        }
    }
    TransitionMatrix::from_entries(states, entries)
}

/// A connected, undirected graph whose vertices are the states, and whose edges are the moves.
#[derive(Clone, Debug)]
pub struct StateGraph {
    neighbors: Vec<Vec<usize>>,
}

/// Why edges do not give a proposal on a graph of states.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StateGraphError {
    /// An edge joins a state to itself.
    #[error("state {0} is joined to itself")]
    Loop(usize),
    /// No edges lead from state 0 to this one.
    #[error("no path leads from state 0 to state {0}")]
    Disconnected(usize),
    /// A state is out of range, or the sizes disagree.
    #[error(transparent)]
    Chain(#[from] ChainError),
}

impl StateGraph {
    /// Joins the states `0..states`. Repeated edges count once.
    ///
    /// # Errors
    /// Fails on a loop, a state out of range, or a graph that is empty or not connected.
    pub fn new(
        states: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, StateGraphError> {
        let mut neighbors = vec![Vec::new(); states];
        for (a, b) in edges {
            if a.max(b) >= states {
                return Err(ChainError::NoSuchState { state: a.max(b), states }.into());
            }
            if a == b {
                return Err(StateGraphError::Loop(a));
            }
            neighbors[a].push(b);
            neighbors[b].push(a);
        }
        for list in &mut neighbors {
            list.sort_unstable();
            list.dedup();
        }
        let graph = Self { neighbors };
        match graph.proposal(|_| 0.0)?.classes().get(1) {
            Some(apart) => Err(StateGraphError::Disconnected(apart.states[0])),
            None => Ok(graph),
        }
    }

    /// Proposes a uniform neighbour: Rᵢⱼ = 1 / degree(i). It still needs the Hastings step.
    #[must_use]
    pub fn metropolis_proposal(&self) -> TransitionMatrix {
        self.proposal(|_| 0.0).expect("the constructor built this matrix")
    }

    /// Proposes a neighbour in proportion to its weight. It still needs the Hastings step.
    ///
    /// A state whose neighbours all have weight zero proposes itself.
    ///
    /// # Errors
    /// Fails if the target has another number of states.
    pub fn gibbs_proposal(&self, target: &Weights) -> Result<TransitionMatrix, ChainError> {
        target.check_size(self.neighbors.len())?;
        self.proposal(|state| target.logs[state])
    }

    fn proposal(&self, log_weight: impl Fn(usize) -> f64) -> Result<TransitionMatrix, ChainError> {
        let states = self.neighbors.len();
        let mut entries = Vec::new();
        for (from, neighbors) in self.neighbors.iter().enumerate() {
            let logs: Vec<f64> = neighbors.iter().map(|&to| log_weight(to)).collect();
            match Distribution::from_log_weights(&logs) {
                Ok(law) => entries.extend(
                    neighbors.iter().zip(law.probabilities()).map(|(&to, &p)| (from, to, p)),
                ),
                Err(_) => entries.push((from, from, 1.0)),
            }
        }
        TransitionMatrix::from_entries(states, entries)
    }
}
