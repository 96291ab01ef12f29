#![doc = include_str!("../README.md")]
//!
//! A token's topic is redrawn in proportion to (n_dk + α_k)(n_kw + β) / (n_k + Vβ), with every
//! count leaving that token out. α is for each topic, not their sum. The weights are `f32`, so a
//! draw is within about K · 2⁻²² of its law in total variation; nothing else is approximate.
//!
//! A chain explores one mode of the posterior: another seed may find other topics.

mod chain;
mod corpus;
mod error;
mod fit;
mod gibbs;
mod histograms;
mod inference;
mod lda;
mod model;
mod quality;
mod table;

pub use chain::Chain;
pub use corpus::{Corpus, MAX_TOKENS};
pub use error::LdaError;
pub use fit::Fit;
pub use lda::{DEFAULT_SWEEPS, Lda, MAX_PARTS, MAX_TOPICS, Method, PRIOR_RANGE};
pub use mcmc_kernels;
pub use mcmc_kernels::markov_core::Dirichlet;
pub use mcmc_kernels::run::Settings;
pub use model::TopicModel;

/// A word's number in the vocabulary, from 0.
pub type Word = u32;
/// A topic's number, from 0.
pub type Topic = u16;
