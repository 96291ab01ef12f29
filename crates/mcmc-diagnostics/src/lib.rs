//! Convergence diagnostics for the draws of any sampler, as defined by Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021): rank-normalised split and folded R-hat, bulk and tail effective
//! sample size (ESS), and the Monte Carlo standard error (MCSE) of the mean.
//!
//! Draws of one quantity are a matrix with a row for each chain. A figure that the draws cannot
//! support is [`Undefined`], with the reason, and never passes.
//!
//! ```
//! use mcmc_diagnostics::{Summary, Undefined, ndarray::Array2};
//!
//! // Two chains that drift together have not converged, although their means agree.
//! let drift = Array2::from_shape_fn((2, 50), |(_, i)| i as f64);
//! let summary = Summary::new(drift.view())?;
//! assert!(summary.rhat? > 1.8);
//! assert!(summary.check(400.0).is_err());
//!
//! let constant = Array2::from_elem((4, 50), 0.1);
//! assert_eq!(Summary::new(constant.view())?.ess_bulk, Err(Undefined::Constant));
//! # Ok::<(), Undefined>(())
//! ```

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
