//! Hastings' acceptance rule, and the kernel made from it and a proposal.

use std::fmt::Debug;

use crate::kernel::{allowed, checked};
use crate::{Choices, Fault, Kernel, Target};

/// Accepts with probability min(1, r), given ln r. A tuned kernel whose ratio cannot be NaN
/// may toss the same coin itself, by [`Choices::decay`].
///
/// # Errors
/// Fails on NaN, which a comparison would silently take for yes or no.
#[inline]
pub fn accept<R: Choices + ?Sized>(log_ratio: f64, rng: &mut R) -> Result<bool, Fault> {
    if log_ratio.is_nan() {
        Err(Fault::Ratio)
    } else {
        Ok(log_ratio >= 0.0 || rng.decay(-log_ratio))
    }
}

#[inline]
pub(crate) fn acceptance(log_ratio: f64) -> f64 {
    if log_ratio >= 0.0 { 1.0 } else { libm::exp(log_ratio) }
}

/// A candidate j drawn from i, with its Hastings term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proposed<S> {
    /// The candidate.
    pub candidate: S,
    /// ln(Rⱼᵢ / Rᵢⱼ): how much likelier the way back is than the way there.
    pub log_ratio: f64,
}

impl<S> Proposed<S> {
    /// A candidate of a proposal that is declared to have Rᵢⱼ = Rⱼᵢ.
    pub fn symmetric(candidate: S) -> Self {
        Self { candidate, log_ratio: 0.0 }
    }

    /// Whether to move here, given the log weights of the present state and of this one.
    #[inline]
    pub(crate) fn accepted<R: Choices + ?Sized>(
        &self,
        old: f64,
        new: f64,
        rng: &mut R,
    ) -> Result<bool, Fault> {
        Ok(new > f64::NEG_INFINITY && accept(new - old + self.log_ratio, rng)?)
    }
}

/// A way R of suggesting the next state.
pub trait Proposal<R: ?Sized> {
    /// What is proposed.
    type State;

    /// Draws a candidate from `state`.
    fn propose(&self, state: &Self::State, rng: &mut R) -> Proposed<Self::State>;
}

/// Proposes j from i, and accepts with probability min(1, πⱼRⱼᵢ / πᵢRᵢⱼ). Reversible for π.
#[derive(Clone, Debug)]
pub struct Hastings<T, P> {
    target: T,
    proposal: P,
}

impl<T, P> Hastings<T, P> {
    /// Corrects `proposal` so that it keeps `target`.
    pub fn new(target: T, proposal: P) -> Self {
        Self { target, proposal }
    }
}

impl<R, T, P> Kernel<R> for Hastings<T, P>
where
    R: Choices + ?Sized,
    T: Target<State: Debug>,
    P: Proposal<R, State = T::State>,
{
    type State = T::State;

    fn step(&self, state: &mut T::State, rng: &mut R) -> Result<(), Fault> {
        let old = allowed(self.target.log_weight(state), || format!("{state:?}"))?;
        let proposed = self.proposal.propose(state, rng);
        let candidate = &proposed.candidate;
        let new = checked(self.target.log_weight(candidate), || format!("{candidate:?}"))?;
        if proposed.accepted(old, new, rng)? {
            *state = proposed.candidate;
        }
        Ok(())
    }
}
