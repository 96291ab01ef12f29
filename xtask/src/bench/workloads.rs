//! What a row of the table is, and the order of the rows.

use super::{chains, continuous, counting, draws, models, topics, wide};
use crate::python::Environment;

pub(super) struct Workload {
    pub name: String,
    pub unit: &'static str,
    pub ours: Ours,
    pub against: Against,
    /// The least ratio of their cost to ours.
    pub target: Option<f64>,
}

/// What is measured, with the arguments of `mcmc`.
pub(super) enum Ours {
    /// Nanoseconds for each site update.
    PerUpdate(String),
    /// Microseconds for each effective sample of the slowest watched quantity.
    PerEffectiveSample(String),
    /// Nanoseconds for each edge of a graph that is first written to a file.
    Reading {
        graph: String,
        extension: &'static str,
    },
    /// The same for the energy.
    PerEffectiveEnergy(String),
    /// Nanoseconds for each update, where `{}` stands for the graph with weights between -2 and 2.
    Weighted {
        graph: &'static str,
        args: String,
    },
    /// What a Python driver prints after running `mcmc` itself. NaN if it is not installed.
    Driven(Peer),
    /// What `benches/chains.rs` prints for these arguments.
    Library(String),
    /// Microseconds for each unit of the least bulk ESS, on the continuous target of this name.
    Continuous(&'static str),
    /// Nanoseconds for each step of a path of the named input, through the command.
    PerStep {
        input: &'static str,
        steps: u64,
    },
    Milliseconds(String),
    /// Milliseconds, where `{}` stands for the graph as an edge list in a random order.
    Shuffled {
        graph: String,
        args: String,
    },
    /// The peak memory of a command, after any input of that name has been written for it.
    Megabytes(String, Option<&'static str>),
    /// Nanoseconds for each token update of a topic model.
    PerToken(topics::Fit),
    /// Its peak memory for each token, besides the table of counts.
    BytesPerToken(topics::Fit),
}

pub(super) enum Against {
    Peer(Peer),
    Continuous(continuous::Rival, &'static str),
    Topics(topics::Rival, topics::Fit),
    Ours(&'static str, Ours),
    Limit(f64),
}

pub(super) struct Peer {
    pub name: &'static str,
    pub environment: Environment,
    /// The driver in `benches/peers`, and its arguments.
    pub args: String,
}

pub(super) fn all() -> Vec<Workload> {
    [
        models::hardcore(),
        models::coloring(),
        chains::graph_files(),
        chains::finite_chains(),
        models::spins(),
        models::pictures(),
        counting::exact(),
        counting::sampled(),
        continuous::rows(),
        draws::rows(),
        topics::rows(),
        wide::rows(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
