//! `mcmc chain hastings`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use markov_core::Discrete;
use mcmc_formats::{Names, WeightFile};
use mcmc_kernels::{StateGraph, StateGraphError, Weights, hastings_matrix};

use super::matrix::{self, Named, ReadingArgs};
use super::questions::Questions;
use crate::graph::GraphArgs;
use crate::outcome::Outcome;
use crate::text::significant;

#[derive(Args)]
#[command(group = ArgGroup::new("moves").required(true))]
pub(crate) struct HastingsArgs {
    /// The target's weights, which need not sum to 1: a number a line, or rows of name,weight
    weights: PathBuf,

    /// The proposal's matrix
    #[arg(long, value_name = "MATRIX", group = "moves")]
    proposal: Option<PathBuf>,

    /// A connected graph whose vertices are the states: a file, or a name such as path:4
    #[arg(long, group = "moves", requires = "kernel")]
    graph: Option<String>,

    /// How a neighbour in --graph is proposed
    #[arg(long, conflicts_with = "proposal", ignore_case = true)]
    kernel: Option<KernelArg>,

    /// The seed of a random graph [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "proposal")]
    graph_seed: Option<u64>,

    #[command(flatten)]
    reading: ReadingArgs,

    /// Write the matrix: .csv, .mtx or .npy
    #[arg(long, value_name = "MATRIX")]
    out: Option<PathBuf>,

    #[command(flatten)]
    questions: Questions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum KernelArg {
    /// In proportion to its weight
    Gibbs,
    /// Uniformly
    Metropolis,
}

pub(crate) fn run(args: &HastingsArgs, json: bool) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let file = WeightFile::read(&args.weights, args.reading.table.separator())?;
    let target = |names| matched(file, names).with_context(|| args.weights.display().to_string());
    let (proposal, (target, names), input) = if let Some(path) = &args.proposal {
        let Named { chain, names } = args.reading.read::<Discrete>(path, &mut outcome)?;
        (chain, target(names)?, Some(path.clone()))
    } else {
        ensure!(
            !args.reading.is_for_a_matrix(),
            "--normalize, --absorbing, --format and --header are for --proposal"
        );
        let graph =
            GraphArgs::plain(args.graph.clone().unwrap_or_default(), args.graph_seed).load()?;
        graph.describe(&mut outcome);
        let (target, names) = target(graph.names.clone())?;
        let moves =
            StateGraph::new(names.count(), graph.sites.graph()?.edges()).map_err(|error| {
                match error {
                    StateGraphError::Disconnected(state) => anyhow!(
                        "the graph must be connected, but no path joins {:?} to {:?}",
                        names.get(0),
                        names.get(state)
                    ),
                    other => other.into(),
                }
            })?;
        let proposal = if args.kernel == Some(KernelArg::Gibbs) {
            moves.gibbs_proposal(&target)?
        } else {
            moves.metropolis_proposal()
        };
        (proposal, (target, names), graph.input().map(PathBuf::from))
    };
    let inputs = [Some(args.weights.as_path()), input.as_deref()].into_iter().flatten();
    let (asked, out) = args.questions.check::<Discrete>(&names, args.out.as_deref(), inputs)?;
    let named = Named { chain: hastings_matrix(&target, &proposal)?, names };
    asked.answer(&named, json, &mut outcome)?;
    if named.chain.closed_classes().count() > 1 {
        outcome.line("\nThe proposal does not connect the states both ways, so this chain does NOT converge to the target.");
    }
    matrix::describe(
        &mut outcome,
        ("matrix", json),
        &named.names,
        |from| Some(named.chain.row(from).collect()),
        |p| significant(p, 4),
    );
    matrix::write(out, &named.chain, &named.names, "the matrix", &mut outcome)?;
    Ok(outcome)
}

/// Puts the weights in the order of the states: by name if both sides have names, and otherwise as they come.
fn matched(file: WeightFile, states: Names) -> Result<(Weights, Names)> {
    ensure!(
        file.weights.len() == states.count(),
        "there are {} weights for {} states",
        file.weights.len(),
        states.count()
    );
    let Some(names) = file.names else { return Ok((Weights::new(file.weights)?, states)) };
    let by_name: HashMap<&str, f64> =
        names.iter().map(String::as_str).zip(file.weights.iter().copied()).collect();
    let missing = (0..states.count()).find(|&state| !by_name.contains_key(&*states.get(state)));
    match (missing, &states) {
        (None, _) => Ok((
            Weights::new((0..states.count()).map(|state| by_name[&*states.get(state)]))?,
            states,
        )),
        (Some(_), Names::Numbered(_)) => Ok((Weights::new(file.weights)?, Names::Listed(names))),
        (Some(state), _) => bail!("there is no weight for the state {:?}", states.get(state)),
    }
}
