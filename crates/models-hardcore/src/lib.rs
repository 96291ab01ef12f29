#![doc = include_str!("../README.md")]
//!
//! [`HardCore::sample`] and [`HardCore::occupation`] fail unless their chains converge.
//! [`HardCore::sampler`] chooses the kernel and scan, and [`HardCore::audit`] proves a choice on a
//! small graph. [`HardCore::perfect_samples`] are exact.

mod dense;
mod error;
mod fugacity;
mod model;
mod path;
mod perfect;
mod rules;
mod sampling;

pub use error::HardCoreError;
pub use fugacity::{Fugacity, FugacityError};
pub use mcmc_kernels::run::{Report, Settings};
pub use mcmc_sites::{Count, CountMethod, Counting, Marginal, Scan, Sites, count};
pub use model::HardCore;
pub use sampling::{Samples, Update};
pub use {mcmc_kernels, mcmc_sites, petgraph};
