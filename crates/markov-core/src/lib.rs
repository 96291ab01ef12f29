//! Finite Markov chains: validated distributions and transition matrices, simulation by the
//! initiation function ψ and the update function φ, and the structure of a chain.
//!
//! ```
//! use markov_core::{Distribution, Streams, TransitionMatrix, ndarray::array};
//!
//! let weather = TransitionMatrix::new(array![[0.75, 0.25], [0.5, 0.5]])?;
//! let start = Distribution::point(2, 0)?;
//! let week: Vec<usize> = weather.path(&start, Streams::new(1).chain(0))?.take(7).collect();
//! assert_eq!(week[0], 0);
//!
//! let stationary = weather.stationary()?;
//! assert!((stationary.probabilities()[0] - 2.0 / 3.0).abs() < 1e-15);
//! # Ok::<(), markov_core::ChainError>(())
//! ```
//!
//! States are numbered from 0. The `spectrum` feature adds `TransitionMatrix::spectral_gap`,
//! and with it an eigensolver.

mod classes;
mod distribution;
mod error;
mod matrix;
mod mixing;
mod path;
#[cfg(feature = "spectrum")]
mod spectrum;
mod stationary;
mod streams;

pub use classes::Class;
pub use distribution::{Distribution, SUM_TOLERANCE};
pub use error::{ChainError, WeightError};
pub use matrix::TransitionMatrix;
pub use path::Path;
pub use streams::{Stream, Streams};
pub use {ndarray, rand};
