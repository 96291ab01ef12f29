#![doc = include_str!("../README.md")]
//!
//! The normal model takes conjugate steps on sufficient statistics. The others run
//! [`Posterior`](mcmc_kernels::real::Posterior), fitted at the mode.

mod density;
mod design;
mod eigen;
mod error;
mod gram;
mod likelihood;
mod mode;
mod model;
mod normal;
mod prior;
mod regression;
mod scales;
mod sparse;
mod student;

pub use error::RegressionError;
pub use mcmc_kernels;
pub use mcmc_kernels::run::{Draws, Report, Settings};
pub use model::Model;
pub use prior::{NormalPrior, Prior, SigmaPrior};
pub use regression::{Family, MAX_COEFFICIENTS, Regression};
