//! The `mcmc` command: arguments in; tables, pictures and JSON out.

mod args;
mod audit;
mod chain;
mod checkpoint;
mod coloring;
mod completions;
mod count;
mod curve;
mod device;
mod diagnose;
mod files;
mod fit;
mod graph;
mod hardcore;
mod inspect;
mod invocation;
mod moves;
mod outcome;
mod page;
mod perfect;
mod presentation;
mod progress;
mod report;
mod restore;
mod sample;
mod shard;
mod spins;
mod text;
mod topics;
mod watcher;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::args::{AuditModel, Cli, Command, CountModel, SampleModel};
use crate::outcome::Outcome;

fn main() -> ExitCode {
    let arguments = match shard::resolve(std::env::args_os().collect()) {
        Ok(arguments) => arguments,
        Err(error) => return outcome::conclude(Err(error), false).into(),
    };
    let mut cli = Cli::parse_from(&arguments);
    let result = start(&mut cli, arguments[1..].to_vec());
    outcome::conclude(result, cli.json).into()
}

/// Settles which command this is, and runs it under a keeper of checkpoints if it has one.
fn start(cli: &mut Cli, mut arguments: Vec<OsString>) -> Result<Outcome> {
    let keeper = match (&cli.command, cli.command.checkpoint()) {
        (Command::Resume(resume), _) => {
            let keeper;
            (arguments, *cli, keeper) = resume.open(cli)?;
            Some(keeper)
        }
        (_, Some(saving)) => {
            let seed = *cli.seed.insert(args::seed_or_fresh(cli.seed));
            invocation::set(&mut arguments, "--seed", seed);
            saving.keeper(&arguments)?
        }
        _ => None,
    };
    invocation::record(arguments);
    match keeper {
        Some(keeper) => checkpoint::keep(keeper, cli.json, || run(cli)),
        None => run(cli),
    }
}

fn run(cli: &Cli) -> Result<Outcome> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .context("--threads")?;
    }
    let seed = cli.seed;
    match &cli.command {
        Command::Sample(model) => match model {
            SampleModel::Hardcore { model, moves, sample } => model.sample(moves, sample, seed),
            SampleModel::Coloring { model, moves, sample } => model.sample(moves, sample, seed),
            SampleModel::Ising { model, moves, sample } => {
                model.spins().sample(moves, sample, seed)
            }
            SampleModel::Potts { model, moves, sample } => {
                model.spins().sample(moves, sample, seed)
            }
        },
        Command::Count(model) => match model {
            CountModel::Hardcore { model, count } => model.count(count, seed),
            CountModel::Coloring { model, count } => model.count(count, seed),
            CountModel::Ising { model, count } => model.spins().count(count, seed),
            CountModel::Potts { model, count } => model.spins().count(count, seed),
        },
        Command::Audit(model) => match model {
            AuditModel::Hardcore { model, moves } => model.audit(moves),
            AuditModel::Coloring { model, moves } => model.audit(moves),
            AuditModel::Ising { model, moves } => model.spins().audit(moves),
            AuditModel::Potts { model, moves } => model.spins().audit(moves),
        },
        Command::Chain(command) => chain::run(command, cli),
        Command::Completions(args) => args.run(),
        Command::Diagnose(args) => args.run(seed),
        Command::Fit(args) => args.run(seed),
        Command::Topics(args) => args.run(seed),
        Command::Resume(_) => unreachable!("it has given way to the command that it resumes"),
        Command::Graph(args) => inspect::run(args),
        Command::Restore(args) => restore::run(args, seed),
    }
}
