//! Kernels that change one site of a product space E^Λ.

use smallvec::SmallVec;

use crate::kernel::{allowed, checked};
use crate::{Choices, Fault, Proposed};

/// An element of E, numbered from 0.
pub type Value = u32;

/// A target on E^Λ, given by the conditional weights at each site.
pub trait SiteTarget {
    /// The number of sites, |Λ|.
    fn sites(&self) -> usize;

    /// The number of values, |E|.
    fn values(&self) -> usize;

    /// The log weight of `state` with `value` put at `site`, plus any constant that does not
    /// depend on `value`.
    fn log_weight_at(&self, state: &[Value], site: usize, value: Value) -> f64;
}

impl<T: SiteTarget + ?Sized> SiteTarget for &T {
    fn sites(&self) -> usize {
        (**self).sites()
    }

    fn values(&self) -> usize {
        (**self).values()
    }

    fn log_weight_at(&self, state: &[Value], site: usize, value: Value) -> f64 {
        (**self).log_weight_at(state, site, value)
    }
}

/// A move P⁽ᵐ⁾ for each site m. A [scan](crate::RandomScan) makes a [`Kernel`](crate::Kernel) of them.
pub trait SiteKernel<R: ?Sized> {
    /// A value for each site, with any caches.
    type State;

    /// The number of sites.
    fn sites(&self) -> usize;

    /// Updates one site in place.
    ///
    /// # Errors
    /// Fails, leaving the state as it was, if the target or a proposal misbehaves.
    fn update(&self, state: &mut Self::State, site: usize, rng: &mut R) -> Result<(), Fault>;

    /// Updates each of `sites` in turn. Override it only to take work out of the loop.
    ///
    /// # Errors
    /// As [`SiteKernel::update`].
    fn update_each(
        &self,
        state: &mut Self::State,
        mut sites: impl Iterator<Item = usize>,
        rng: &mut R,
    ) -> Result<(), Fault>
    where
        Self: Sized,
    {
        sites.try_for_each(|site| self.update(state, site, rng))
    }
}

/// Draws a site's value from π given all other sites. It never rejects.
#[derive(Clone, Debug)]
pub struct SiteGibbs<T>(pub T);

impl<R: Choices + ?Sized, T: SiteTarget> SiteKernel<R> for SiteGibbs<T> {
    type State = Vec<Value>;

    fn sites(&self) -> usize {
        self.0.sites()
    }

    fn update(&self, state: &mut Vec<Value>, site: usize, rng: &mut R) -> Result<(), Fault> {
        let mut weights = SmallVec::<[f64; 32]>::new();
        for value in 0..self.0.values() as Value {
            weights.push(checked(self.0.log_weight_at(state, site, value), || place(site, value))?);
        }
        let present = weights.get(state[site] as usize).copied().unwrap_or(f64::NEG_INFINITY);
        let present = allowed(present, || place(site, state[site]))?;
        let largest = weights.iter().copied().fold(present, f64::max);
        weights.iter_mut().for_each(|weight| *weight = libm::exp(*weight - largest));
        state[site] = rng.pick(&weights) as Value;
        Ok(())
    }
}

/// A way R⁽ᵐ⁾ of suggesting a new value for one site.
pub trait SiteProposal<R: ?Sized> {
    /// Draws a candidate below `values` for `site`.
    fn propose(&self, state: &[Value], site: usize, values: usize, rng: &mut R) -> Proposed<Value>;
}

/// Metropolis' proposal: one of the |E| - 1 other values, uniformly.
#[derive(Clone, Copy, Debug)]
pub struct OtherValue;

impl<R: Choices + ?Sized> SiteProposal<R> for OtherValue {
    #[inline]
    fn propose(&self, state: &[Value], site: usize, values: usize, rng: &mut R) -> Proposed<Value> {
        if values < 2 {
            return Proposed::symmetric(state[site]);
        }
        let other = rng.index(values - 1) as Value;
        Proposed::symmetric(other + Value::from(other >= state[site]))
    }
}

/// Proposes a value for a site, and accepts it by Hastings' rule.
#[derive(Clone, Debug)]
pub struct SiteHastings<T, P> {
    target: T,
    proposal: P,
}

impl<T, P> SiteHastings<T, P> {
    /// Corrects `proposal` so that it keeps `target`.
    pub fn new(target: T, proposal: P) -> Self {
        Self { target, proposal }
    }
}

impl<T> SiteHastings<T, OtherValue> {
    /// The single-site Metropolis kernel.
    ///
    /// With two values it proposes without randomness, so a systematic scan of it can be
    /// reducible. [Audit](crate::Audit) a small instance.
    pub fn metropolis(target: T) -> Self {
        Self::new(target, OtherValue)
    }
}

impl<R: Choices + ?Sized, T: SiteTarget, P: SiteProposal<R>> SiteKernel<R> for SiteHastings<T, P> {
    type State = Vec<Value>;

    fn sites(&self) -> usize {
        self.target.sites()
    }

    fn update(&self, state: &mut Vec<Value>, site: usize, rng: &mut R) -> Result<(), Fault> {
        let values = self.target.values();
        let log_weight = |value: Value| {
            if (value as usize) < values {
                self.target.log_weight_at(state, site, value)
            } else {
                f64::NEG_INFINITY
            }
        };
        let old = allowed(log_weight(state[site]), || place(site, state[site]))?;
        let proposed = self.proposal.propose(state, site, values, rng);
        let new = checked(log_weight(proposed.candidate), || place(site, proposed.candidate))?;
        if proposed.accepted(old, new, rng)? {
            state[site] = proposed.candidate;
        }
        Ok(())
    }
}

fn place(site: usize, value: Value) -> String {
    format!("value {value} at site {site}")
}
