//! Targets on real vectors, given by a log density that need not be normalised.
//!
//! ```
//! use mcmc_kernels::{real::Posterior, run::Settings};
//!
//! let gamma = |x: &[f64]| 2.0 * x[0].ln() - x[0];
//! let draws = Posterior::new(gamma, [1.0]).positive(0).sample(&Settings::seeded(1))?;
//! let x = draws.report.estimate("x1").ok_or("no such name")?;
//! assert!((x.mean - 3.0).abs() < 5.0 * x.mcse?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | sample with nothing to tune | [`Posterior`] |
//! | sample many parameters, given a gradient and a rough covariance | [`Posterior::with_gradient`] |
//! | choose the proposal | [`Metropolis`] with [`RandomWalk`], [`Multiplicative`], [`Independence`] or any [`RealProposal`] |
//! | use known conditionals | [`Gibbs`], with [`Metropolis`] or [`Slice`] for the others |
//! | run such a kernel | [`draws`](crate::run::draws) on [`KernelSampler::watch_coordinates`](crate::run::KernelSampler::watch_coordinates) |
//! | draw independently | [`Rejection`], [`monte_carlo`] |
//!
//! A log density of -∞ means forbidden. NaN and +∞ are [faults](crate::Fault), which name the point.

mod adaptive;
mod cholesky;
mod direct;
mod gibbs;
mod hamiltonian;
mod law;
mod metropolis;
mod point;
mod posterior;
mod proposals;
mod slice;

pub use rand_distr;

pub use self::cholesky::{Cholesky, NotPositive, dot};
pub use self::direct::{Rejection, monte_carlo};
pub use self::gibbs::Gibbs;
pub use self::metropolis::Metropolis;
pub use self::point::Point;
pub use self::posterior::{MAX_DIMENSION, Posterior, PosteriorError};
pub use self::proposals::{Independence, Multiplicative, RandomWalk, RealProposal};
pub use self::slice::Slice;

/// A standard normal number.
#[inline(always)]
pub fn normal<R: rand::Rng + ?Sized>(rng: &mut R) -> f64 {
    rand_distr::Distribution::sample(&rand_distr::StandardNormal, rng)
}
