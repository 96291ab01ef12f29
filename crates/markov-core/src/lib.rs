#![doc = include_str!("../README.md")]
//!
//! [`TransitionMatrix`] and [`RateMatrix`] are both a [`Chain`], whose page lists every method.
//! [`Counts`] fits a chain to sequences. States are numbered from 0.
//!
//! Stationary laws, hitting times and hitting probabilities have a small *relative* error in every
//! entry, however nearly the chain falls apart: they come from an elimination that never subtracts.
//! A chain too large for that is solved by an iteration that checks itself, and fails rather than guess.
//!
//! The `spectrum` feature adds `Chain::spectral_gap`, and with it an eigensolver.

mod chain;
mod classes;
mod dirichlet;
mod distribution;
mod error;
mod evolution;
mod fit;
mod hitting;
mod lookup;
mod path;
mod rates;
mod rows;
mod solve;
#[cfg(feature = "spectrum")]
mod spectrum;
mod stationary;
mod streams;
mod wide;

pub use chain::{Chain, Continuous, Discrete, MAX_STATES, RateMatrix, Time, TransitionMatrix};
pub use classes::Class;
pub use dirichlet::{Dirichlet, ln_rising};
pub use distribution::{Distribution, SUM_TOLERANCE};
pub use error::{ChainError, WeightError};
pub use evolution::MAX_DENSE_STATES;
pub use fit::Counts;
pub use hitting::Absorption;
pub use path::{Jumps, Path};
pub use streams::{Stream, Streams};
pub use {ndarray, rand};
