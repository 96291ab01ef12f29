#![doc = include_str!("../README.md")]
//!
//! A [`Kernel`] takes its randomness through [`Choices`]. Given a generator, it samples, and the
//! [runner](run) drives it until its chains converge. Given [`Branches`], the same code is walked
//! along every branch, and the [`Audit`] gets its exact transition matrix.
//!
//! | To | Use |
//! |---|---|
//! | state a law | [`Target`], [`SiteTarget`], [`Weights`] |
//! | move the whole state | [`Hastings`] with a [`Proposal`]; [`StateGraph`]; [`hastings_matrix`] |
//! | move one site of E^Λ | [`SiteGibbs`], [`SiteHastings`]; then [`RandomScan`] or [`SystematicScan`] |
//! | sample a density on real vectors | [`real`] |
//! | combine kernels | [`Compose`], [`Mix`], [`Repeat`] |
//! | run chains | [`run::run`] on [`run::KernelSampler`] |
//! | temper them, or estimate ln Z | [`path::Tempered`], [`path::anneal`] |
//! | get exact samples | [`perfect::ChainCoupling`], or [`perfect::Past`] with a [`perfect::Coupling`] |

mod audit;
mod choices;
mod combine;
mod finite;
mod hastings;
mod kernel;
pub mod path;
pub mod perfect;
pub mod real;
pub mod run;
mod scan;
mod site;
pub mod stored;

pub use audit::{Audit, AuditError, Branches, MAX_AUDIT_STATES};
pub use choices::Choices;
pub use combine::{Compose, Mix, Repeat};
pub use finite::{StateGraph, StateGraphError, Weights, hastings_matrix};
pub use hastings::{Hastings, Proposal, Proposed, accept};
pub use kernel::{Fault, Kernel, Target};
pub use scan::{RandomScan, SystematicScan};
pub use site::{OtherValue, SiteGibbs, SiteHastings, SiteKernel, SiteProposal, SiteTarget, Value};
pub use {markov_core, mcmc_diagnostics, ndarray, rand};
