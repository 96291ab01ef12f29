//! Bayesian regression: normal, Student, logistic and Poisson. Without predictors, it estimates the
//! mean and spread of one column.
//!
//! ```
//! use models_regression::{Family, Regression, Settings};
//!
//! let model = Regression::new(Family::Normal, "weight", [61.0, 72.0, 58.0, 80.0, 69.0, 77.0])
//!     .numeric("height", [163.0, 178.0, 160.0, 185.0, 171.0, 183.0])
//!     .model()?;
//! let draws = model.sample(&Settings::seeded(1))?;
//! let slope = draws.report.estimate("height").ok_or("no such name")?;
//! assert!(slope.q5 > 0.5 && slope.q95 < 1.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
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
