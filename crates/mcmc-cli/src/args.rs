//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand, value_parser};
use mcmc_kernels::run::Settings;

use crate::chain::ChainCommand;
use crate::checkpoint::{CheckpointArgs, ResumeArgs};
use crate::coloring::{ColoringArgs, ColoringKernel};
use crate::completions::CompletionsArgs;
use crate::count::CountArgs;
use crate::device::DeviceArg;
use crate::diagnose::DiagnoseArgs;
use crate::fit::FitArgs;
use crate::hardcore::{HardcoreArgs, HardcoreKernel};
use crate::inspect::InspectArgs;
use crate::moves::MoveArgs;
use crate::restore::RestoreArgs;
use crate::spins::{IsingArgs, PottsArgs, SpinKernel};
use crate::topics::TopicsArgs;

const EXIT_STATUS: &str = "\
Example:
  mcmc sample hardcore torus:256x256 --lambda 1

Exit status:
  0 done; 1 could not read or write; 2 bad arguments or input; 3 ran, but cannot be trusted";

/// Markov chain Monte Carlo for discrete problems: right, or says that it is not.
#[derive(Parser)]
#[command(name = "mcmc", version, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Print one JSON object instead of a table
    #[arg(long, global = true, help_heading = "Everywhere")]
    pub json: bool,

    /// Fixes every random choice [default: a fresh one, which is printed]
    #[arg(long, global = true, value_name = "N", help_heading = "Everywhere")]
    pub seed: Option<u64>,

    /// Never changes a result [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = "Everywhere")]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Estimate a model's averages, and draw samples from it
    #[command(subcommand, after_help = "Example:\n  mcmc sample hardcore torus:256x256 --lambda 1")]
    Sample(SampleModel),

    /// Find ln Z, and so the number of independent sets or colourings
    #[command(subcommand, after_help = "Example:\n  mcmc count hardcore grid:16x16")]
    Count(CountModel),

    /// Check a kernel exactly, on a graph small enough to list every state
    #[command(subcommand, after_help = "Example:\n  mcmc audit hardcore grid:3x3")]
    Audit(AuditModel),

    /// Say what was read from a graph, or write it in another format
    #[command(after_help = "Example:\n  mcmc graph friends.csv --out friends.graphml")]
    Graph(InspectArgs),

    /// Analyse, simulate or fit a finite chain
    #[command(subcommand, after_help = "Example:\n  mcmc chain analyze weather.csv")]
    Chain(ChainCommand),

    /// Say whether any sampler's draws have converged, and merge shards
    #[command(after_help = "Example:\n  mcmc diagnose output_1.csv output_2.csv")]
    Diagnose(DiagnoseArgs),

    /// Estimate a column's mean and spread, or a regression on other columns
    #[command(
        after_help = "Example:\n  mcmc fit wells.csv --response switched --predictors distance,arsenic --family logistic"
    )]
    Fit(FitArgs),

    /// Find the topics of some documents
    #[command(after_help = "Example:\n  mcmc topics speeches.txt --topics 20 --out speeches")]
    Topics(Box<TopicsArgs>),

    /// Remove the noise from a picture, and fill a masked region
    #[command(
        after_help = "Example:\n  mcmc restore scan.png --out clean.png --uncertainty doubt.png"
    )]
    Restore(RestoreArgs),

    /// Finish a run from its checkpoint, or extend a finished one
    #[command(after_help = "Example:\n  mcmc resume run.ckpt --sweeps 200000")]
    Resume(ResumeArgs),

    /// Print a script with which a shell completes these commands and options
    #[command(
        after_help = "Example:\n  mcmc completions bash > ~/.local/share/bash-completion/completions/mcmc"
    )]
    Completions(CompletionsArgs),
}

impl Command {
    /// The options of chains that run until they converge.
    pub(crate) fn chains(&self) -> Option<&RunArgs> {
        match self {
            Self::Sample(
                SampleModel::Hardcore { sample, .. }
                | SampleModel::Coloring { sample, .. }
                | SampleModel::Ising { sample, .. }
                | SampleModel::Potts { sample, .. },
            ) => Some(&sample.run),
            Self::Fit(fit) => Some(&fit.run),
            _ => None,
        }
    }

    /// The options for checkpoints, if one is asked for.
    pub(crate) fn checkpoint(&self) -> Option<&CheckpointArgs> {
        let options = match self {
            Self::Topics(topics) => &topics.saving,
            _ => &self.chains()?.saving,
        };
        Some(options).filter(|options| options.is_wanted())
    }
}

#[derive(Subcommand)]
pub(crate) enum SampleModel {
    /// Independent sets s, with weight λ^|s|
    #[command(
        after_help = "Example:\n  mcmc sample hardcore grid:8x8 --lambda 2 --samples 100 --out sets.csv"
    )]
    Hardcore {
        #[command(flatten)]
        model: HardcoreArgs,
        #[command(flatten)]
        moves: MoveArgs<HardcoreKernel>,
        #[command(flatten)]
        sample: SampleArgs,
    },
    /// Proper colourings: no two neighbours have the same colour
    #[command(
        alias = "colouring",
        after_help = "Example:\n  mcmc sample coloring petersen --colors 4 --out petersen.svg"
    )]
    Coloring {
        #[command(flatten)]
        model: ColoringArgs,
        #[command(flatten)]
        moves: MoveArgs<ColoringKernel>,
        #[command(flatten)]
        sample: SampleArgs,
    },
    /// Spins s = ±1, with weight exp(β (Σ J s s' + h Σ s))
    #[command(
        after_help = "Example:\n  mcmc sample ising torus:64x64 --beta 0.3:0.6:16 --plot energy.svg"
    )]
    Ising {
        #[command(flatten)]
        model: IsingArgs,
        #[command(flatten)]
        moves: MoveArgs<SpinKernel>,
        #[command(flatten)]
        sample: SampleArgs,
    },
    /// Colours, with weight exp(β Σ J δ(s, s'))
    #[command(
        after_help = "Example:\n  mcmc sample potts torus:128x128 --colors 3 --beta 1 --out potts.png"
    )]
    Potts {
        #[command(flatten)]
        model: PottsArgs,
        #[command(flatten)]
        moves: MoveArgs<SpinKernel>,
        #[command(flatten)]
        sample: SampleArgs,
    },
}

#[derive(Subcommand)]
pub(crate) enum CountModel {
    /// Independent sets s, with weight λ^|s|
    #[command(after_help = "Example:\n  mcmc count hardcore torus:32x32 --error 0.02")]
    Hardcore {
        #[command(flatten)]
        model: HardcoreArgs,
        #[command(flatten)]
        count: CountArgs,
    },
    /// Proper colourings: no two neighbours have the same colour
    #[command(
        alias = "colouring",
        after_help = "Example:\n  mcmc count coloring petersen --colors 3"
    )]
    Coloring {
        #[command(flatten)]
        model: ColoringArgs,
        #[command(flatten)]
        count: CountArgs,
    },
    /// Spins s = ±1, with weight exp(β (Σ J s s' + h Σ s))
    #[command(after_help = "Example:\n  mcmc count ising torus:8x8 --beta 2 --glass")]
    Ising {
        #[command(flatten)]
        model: IsingArgs,
        #[command(flatten)]
        count: CountArgs,
    },
    /// Colours, with weight exp(β Σ J δ(s, s'))
    #[command(after_help = "Example:\n  mcmc count potts grid:8x8 --colors 3 --beta 1")]
    Potts {
        #[command(flatten)]
        model: PottsArgs,
        #[command(flatten)]
        count: CountArgs,
    },
}

#[derive(Subcommand)]
pub(crate) enum AuditModel {
    /// Independent sets s, with weight λ^|s|
    #[command(
        after_help = "Example:\n  mcmc audit hardcore grid:3x3 --kernel metropolis --scan systematic"
    )]
    Hardcore {
        #[command(flatten)]
        model: HardcoreArgs,
        #[command(flatten)]
        moves: MoveArgs<HardcoreKernel>,
    },
    /// Proper colourings: no two neighbours have the same colour
    #[command(
        alias = "colouring",
        after_help = "Example:\n  mcmc audit coloring complete:3 --colors 3 --kernel gibbs"
    )]
    Coloring {
        #[command(flatten)]
        model: ColoringArgs,
        #[command(flatten)]
        moves: MoveArgs<ColoringKernel>,
    },
    /// Spins s = ±1, with weight exp(β (Σ J s s' + h Σ s))
    #[command(after_help = "Example:\n  mcmc audit ising torus:3x3 --beta 0.4")]
    Ising {
        #[command(flatten)]
        model: IsingArgs,
        #[command(flatten)]
        moves: MoveArgs<SpinKernel>,
    },
    /// Colours, with weight exp(β Σ J δ(s, s'))
    #[command(after_help = "Example:\n  mcmc audit potts cycle:5 --colors 3 --beta 1")]
    Potts {
        #[command(flatten)]
        model: PottsArgs,
        #[command(flatten)]
        moves: MoveArgs<SpinKernel>,
    },
}

#[derive(Args, Clone)]
#[command(group = ArgGroup::new("sample_use").args(["out", "perfect"]).multiple(true))]
pub(crate) struct SampleArgs {
    #[command(flatten)]
    pub run: RunArgs,

    /// Draw exact, independent samples by coupling from the past, or exit 3 if the time runs out
    #[arg(long, conflicts_with_all = ["chains", "warmup", "sweeps", "thin", "ess", "kernel", "scan", "checkpoint"], help_heading = "Chains")]
    pub perfect: bool,

    /// Where the chains run. A GPU gives other bytes for a seed than the CPU does
    #[arg(long, default_value = "cpu", ignore_case = true, help_heading = "Chains")]
    pub device: DeviceArg,

    /// Write N practically independent states to --out [default: 1]. With --perfect, also how
    /// many the estimates are from [default: 1024, or fewer on a large graph]
    #[arg(long, value_name = "N", requires = "sample_use", value_parser = value_parser!(u64).range(1..), help_heading = "Files")]
    pub samples: Option<u64>,

    /// .csv or .npy, with a state in each row; or .png or .svg, which draw one state. For a
    /// range of the parameter, .csv gets the table
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    pub out: Option<PathBuf>,

    /// Write each vertex's probabilities as CSV
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    pub marginals: Option<PathBuf>,

    /// Write every draw of the watched quantities as CSV
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    pub draws: Option<PathBuf>,

    /// Write one self-contained page with the verdict, the table and plots
    #[arg(long, value_name = "FILE.html", value_parser = crate::page::file_name, help_heading = "Files")]
    pub report: Option<PathBuf>,

    /// For a range of the parameter, plot the curve
    #[arg(long, value_name = "FILE.svg", help_heading = "Files")]
    pub plot: Option<PathBuf>,

    /// The quantity to plot [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Files")]
    pub quantity: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Chains")]
pub(crate) struct RunArgs {
    /// [default: 64 where they share a word, otherwise 4]
    #[arg(long, value_name = "N")]
    chains: Option<usize>,

    /// Sweeps that each chain discards [default: until the chains settle]
    #[arg(long, value_name = "N")]
    warmup: Option<u64>,

    /// Sweeps of each chain after the warm-up [default: until converged]
    #[arg(long, value_name = "N")]
    sweeps: Option<u64>,

    /// Measure every Nth sweep
    #[arg(long, value_name = "N", default_value_t = 1)]
    thin: u64,

    /// The bulk effective sample size that every watched quantity must reach
    #[arg(long, value_name = "N", default_value_t = 1000.0, allow_negative_numbers = true)]
    ess: f64,

    /// When to give up [default: 60, without --sweeps]
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    max_seconds: Option<Duration>,

    /// Runs with one seed and different shards share no random stream. auto takes the number from
    /// Slurm or MPI, and {shard} in an output's name is filled in
    #[arg(long, value_name = "I|auto", default_value_t = 0)]
    pub shard: u64,

    #[command(flatten)]
    saving: CheckpointArgs,
}

impl RunArgs {
    pub(crate) fn settings(&self, seed: Option<u64>) -> Settings {
        let seed = seed_or_fresh(seed);
        let Self { chains, warmup, sweeps, thin, ess, max_seconds: max_time, shard, .. } = *self;
        Settings { seed, shard, chains, warmup, sweeps, thin, ess, max_time }
    }
}

/// A fresh seed stays below 2^53, so that every reader of JSON keeps it exactly.
pub(crate) fn seed_or_fresh(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| rand::random::<u64>() >> 16)
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse::<f64>()
        .ok()
        .filter(|&seconds| seconds > 0.0)
        .ok_or("it must be a positive number")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn check_examples(command: &clap::Command, name: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let example = help.lines().map(str::trim).find(|line| line.starts_with(name));
        let words = example.unwrap_or_else(|| panic!("{name} has no example")).split(' ');
        Cli::try_parse_from(words.take_while(|&word| word != ">")).map(drop).unwrap();
        for inner in command.get_subcommands() {
            check_examples(inner, &format!("{name} {}", inner.get_name()));
        }
    }

    #[test]
    fn every_help_has_an_example_that_parses() {
        check_examples(&Cli::command(), "mcmc");
    }
}
