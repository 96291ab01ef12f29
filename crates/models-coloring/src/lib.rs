#![doc = include_str!("../README.md")]
//!
//! Single-site moves cannot leave any of those six colourings, so [`Coloring::sample`] took Kempe
//! moves. [`Coloring::ergodicity`] says what is known of a kernel on a graph. Where none is
//! guaranteed to reach every colouring, the constraint is softened, and the chains are tempered.

mod ergodicity;
mod error;
mod heat_bath;
mod kernels;
mod lists;
mod model;
mod path;
mod perfect;
mod reach;
mod rule;
mod sampling;
mod search;
mod state;

pub use ergodicity::{Answer, Ergodicity};
pub use error::ColoringError;
pub use mcmc_kernels::run::{Report, Settings};
pub use mcmc_sites::{Count, CountMethod, Counting, Marginal, Samples, Scan, Sites, count};
pub use model::{Coloring, MAX_COLORS, Weight};
pub use sampling::{Method, Update};
pub use search::Proof;
pub use {mcmc_kernels, mcmc_sites, petgraph};

/// A colour, numbered from 0.
pub type Color = mcmc_kernels::Value;
