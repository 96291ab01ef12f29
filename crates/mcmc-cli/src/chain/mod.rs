//! `mcmc chain`: finite chains.

mod analysis;
mod analyze;
mod fit;
mod hastings;
mod matrix;
mod pictures;
mod questions;
mod simulate;

use anyhow::Result;
use clap::Subcommand;

use crate::args::Cli;
use crate::outcome::Outcome;

#[derive(Subcommand)]
pub(crate) enum ChainCommand {
    /// Classes, periods, stationary laws, absorption, hitting times and mixing
    #[command(
        alias = "analyse",
        after_help = "Example:\n  mcmc chain analyze ratings.csv --absorbing D --steps 10 --start BBB"
    )]
    Analyze(analyze::AnalyzeArgs),

    /// Paths of the chain, and how often they visit each state
    #[command(
        after_help = "Example:\n  mcmc chain simulate weather.csv --steps 365 --start sun --out year.txt"
    )]
    Simulate(simulate::SimulateArgs),

    /// The most likely chain for observed sequences, with intervals
    #[command(
        after_help = "Example:\n  mcmc chain fit days.csv --column weather --out weather.csv"
    )]
    Fit(fit::FitArgs),

    /// The chain that Hastings' rule makes from a target and a proposal
    #[command(
        after_help = "Example:\n  mcmc chain hastings weights.txt --graph path:4 --kernel metropolis"
    )]
    Hastings(hastings::HastingsArgs),
}

pub(crate) fn run(command: &ChainCommand, cli: &Cli) -> Result<Outcome> {
    match command {
        ChainCommand::Analyze(args) => analyze::run(args, cli.json),
        ChainCommand::Simulate(args) => simulate::run(args, cli.seed, cli.json),
        ChainCommand::Fit(args) => fit::run(args, cli.json),
        ChainCommand::Hastings(args) => hastings::run(args, cli.json),
    }
}
