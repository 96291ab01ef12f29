#![doc = include_str!("../README.md")]
//!
//! [`Sites`] are any petgraph graph or a named family such as `torus:256x256`. A model on them
//! states its [`Law`] once and its tuned [`Rule`] once. A [`SiteSampler`] fills the rule's
//! [`Lanes`] with the sites of a lattice, or with independent chains on any graph; [`audit_rule`] runs
//! the same rule on one lane and checks it against the law exactly.

mod audit;
mod chains;
mod checks;
mod count;
pub mod device;
mod engine;
mod error;
mod exact;
mod families;
mod graph;
mod lanes;
mod lattice;
mod law;
mod marginals;
mod model;
mod node_ids;
mod one_lane;
mod packed;
mod path;
mod perfect;
mod plan;
mod sampled;
mod sampler;
mod scalar;
mod scan;
mod sites;
mod trusted;
mod twin;

pub use audit::{audit_gibbs, audit_kernel, audit_rule, audit_sweep};
pub use chains::{Chains, Edges, PhaseCounts};
pub use count::{Count, CountMethod, CountProgress, Counting, count, count_monitored};
pub use error::{SitesError, ensure_memory};
pub use exact::{Exact, ExactPlan, MAX_EXACT_BYTES, MAX_EXACT_SECONDS, MAX_EXACT_SIZE};
pub use graph::{Graph, MAX_GRAPH_SIZE};
pub use lanes::{Chance, Coin, Lanes, Rule, add_one, planes_for, propose, take};
pub use lattice::{Lattice, MAX_LATTICE_SITES, Tiling};
pub use law::{Field, Law, MAX_AUDIT_SITES};
pub use marginals::{Marginal, Marginals};
pub use mcmc_kernels::run::{Doubt, Report, Settings};
pub use mcmc_kernels::{Audit, Value};
pub use model::{Model, Start};
pub use node_ids::NodeIds;
pub use num_bigint::{self, BigUint};
pub use packed::deposit;
pub use path::{Agreement, AnyRule, RulePath};
pub use perfect::{Frequencies, PerfectSample, PerfectSampler, SiteCoupling, UNKNOWN};
pub use sampled::{Sampled, States};
pub use sampler::{MAX_AUTO_TEMPERED, SiteSampler};
pub use scalar::SiteState;
pub use scan::Scan;
pub use sites::Sites;
pub use trusted::Samples;
pub use twin::Twin;
pub use {fearless_simd, mcmc_kernels, petgraph};
