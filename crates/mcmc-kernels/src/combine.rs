//! Kernels made of kernels. Each keeps any target that its ingredients keep.

use markov_core::{Distribution, WeightError};

use crate::{Choices, Fault, Kernel};

/// A step of the first kernel, then a step of the second.
#[derive(Clone, Debug)]
pub struct Compose<A, B>(pub A, pub B);

impl<R: ?Sized, A: Kernel<R>, B: Kernel<R, State = A::State>> Kernel<R> for Compose<A, B> {
    type State = A::State;

    fn step(&self, state: &mut A::State, rng: &mut R) -> Result<(), Fault> {
        self.0.step(state, rng)?;
        self.1.step(state, rng)
    }

    fn parts(&self) -> usize {
        self.0.parts() + self.1.parts()
    }

    fn step_part(&self, part: usize, state: &mut A::State, rng: &mut R) -> Result<(), Fault> {
        match part.checked_sub(self.0.parts()) {
            None => self.0.step_part(part, state, rng),
            Some(part) => self.1.step_part(part, state, rng),
        }
    }
}

/// A step of one of two kernels, chosen by a coin that ignores the state.
#[derive(Clone, Debug)]
pub struct Mix<A, B> {
    first: A,
    second: B,
    chance_of_first: f64,
}

impl<A, B> Mix<A, B> {
    /// Chooses between two kernels in proportion to their weights.
    ///
    /// # Errors
    /// Fails on a negative or non-finite weight, or if both are zero.
    pub fn new(first: A, second: B, weights: [f64; 2]) -> Result<Self, WeightError> {
        Ok(Self {
            first,
            second,
            chance_of_first: Distribution::from_weights(weights)?.probabilities()[0],
        })
    }
}

impl<R: Choices + ?Sized, A: Kernel<R>, B: Kernel<R, State = A::State>> Kernel<R> for Mix<A, B> {
    type State = A::State;

    fn step(&self, state: &mut A::State, rng: &mut R) -> Result<(), Fault> {
        if rng.coin(self.chance_of_first) {
            self.first.step(state, rng)
        } else {
            self.second.step(state, rng)
        }
    }
}

/// A fixed number of steps of one kernel.
#[derive(Clone, Debug)]
pub struct Repeat<K>(pub K, pub usize);

impl<R: ?Sized, K: Kernel<R>> Kernel<R> for Repeat<K> {
    type State = K::State;

    fn step(&self, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        (0..self.1).try_for_each(|_| self.0.step(state, rng))
    }

    fn parts(&self) -> usize {
        self.1 * self.0.parts()
    }

    fn step_part(&self, part: usize, state: &mut K::State, rng: &mut R) -> Result<(), Fault> {
        self.0.step_part(part % self.0.parts(), state, rng)
    }
}
