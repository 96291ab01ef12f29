#![doc = include_str!("../README.md")]
//!
//! | Model | π(s) ∝ | Values |
//! |---|---|---|
//! | Ising | exp(β (Σ Jᵤᵥ sᵤsᵥ + Σ hᵥ sᵥ)) | 0 is the spin -1, and 1 is +1 |
//! | Potts | exp(β (Σ Jᵤᵥ \[sᵤ = sᵥ\] + Σ hᵥ(sᵥ))) | 0 to q - 1 |

mod choice;
mod clusters;
mod error;
mod kernels;
mod model;
mod observables;
mod path;
mod perfect;
pub mod restore;
mod rules;
mod sampling;

pub use error::PottsError;
pub use mcmc_kernels::Value;
pub use mcmc_kernels::run::{Report, Settings};
pub use mcmc_sites::{Count, CountMethod, Counting, Marginal, Samples, Scan, Sites, count};
pub use model::{Kind, MAX_VALUES, Potts};
pub use sampling::{Method, Update};
pub use {mcmc_kernels, mcmc_sites, petgraph};
