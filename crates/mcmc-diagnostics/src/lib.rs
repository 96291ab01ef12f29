#![doc = include_str!("../README.md")]
//!
//! Draws of one quantity are a matrix with a row for each chain. A figure that the draws cannot
//! support is [`Undefined`], with the reason, and never passes.

mod autocovariance;
mod draws;
mod ess;
mod ranks;
mod rhat;
mod summary;

pub use autocovariance::autocorrelation;
pub use draws::Undefined;
pub use ess::{Ess, mcse_mean};
pub use ndarray;
pub use ranks::quantile;
pub use rhat::{nested_rhat, rhat};
pub use summary::{RHAT_LIMIT, Shortfall, Summary};
