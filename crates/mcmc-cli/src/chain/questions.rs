//! The further questions that `analyze`, `fit` and `hastings` can be asked.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use markov_core::{ChainError, Distribution, RateMatrix, Time, TransitionMatrix};
use mcmc_formats::{MAX_DIAGRAM_STATES, Names};

use super::analysis::{Analysis, vouched};
use super::matrix::{self, Named, by_name, figure, find, listed, state_table};
use super::pictures;
use crate::files::{Output, extension};
use crate::outcome::Outcome;
use crate::text::{counted, printable, significant};

/// Up to this many states, the gap and the mixing time are given unasked.
const MIXING_STATES: usize = 500;

#[derive(Args)]
#[command(next_help_heading = "Further questions")]
pub(crate) struct Questions {
    /// Give the mean time and the probability of reaching this state; repeat it for a set
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    hit: Vec<String>,

    /// Give the law after N steps from --start
    #[arg(long, value_name = "N")]
    steps: Option<u64>,

    /// With --rates, give the law after this time from --start
    #[arg(long, value_name = "T", conflicts_with = "steps", allow_negative_numbers = true)]
    pub time: Option<f64>,

    /// Where --steps, --time and --plot begin [default: the first state; several for --plot]
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    start: Option<String>,

    /// Give the spectral gap and the mixing time past 500 states too, which takes cubic time
    #[arg(long)]
    mixing: bool,

    /// Write the reversed chain's matrix
    #[arg(long, value_name = "MATRIX")]
    reversed: Option<PathBuf>,

    /// Draw the states and moves of a small chain
    #[arg(long, value_name = "FILE.svg")]
    diagram: Option<PathBuf>,

    /// Plot the distance from the stationary law over time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// What differs between a chain in steps and one in continuous time.
pub(crate) trait Evolving {
    fn law_after(&self, start: &Distribution, span: f64) -> Result<Distribution, ChainError>;

    /// A span in which little happens.
    fn tick(&self) -> f64;

    fn describe_mixing(&self, asked: bool, outcome: &mut Outcome);
}

impl Evolving for TransitionMatrix {
    fn law_after(&self, start: &Distribution, span: f64) -> Result<Distribution, ChainError> {
        self.distribution_after(start, span as u64)
    }

    fn tick(&self) -> f64 {
        1.0
    }

    fn describe_mixing(&self, asked: bool, outcome: &mut Outcome) {
        let found = (asked || self.states() <= MIXING_STATES)
            .then(|| rayon::join(|| self.spectral_gap(), || self.mixing_time(0.25)));
        outcome.field("spectral_gap", found.as_ref().and_then(|(gap, _)| gap.clone().ok()));
        outcome
            .field("mixing_time", found.as_ref().and_then(|(_, time)| time.clone().ok().flatten()));
        if let Some((gap, time)) = found.filter(|_| self.has_limit()) {
            let unknown = |error: ChainError| format!("unknown: {error}");
            let steps = |time: Option<u64>| {
                format!("{} to total variation 1/4", counted(time.unwrap_or(0), "step", "steps"))
            };
            outcome.line(format!(
                "\nspectral gap  {}",
                gap.map_or_else(unknown, |gap| significant(gap, 6))
            ));
            outcome.line(format!("mixing time   {}", time.map_or_else(unknown, steps)));
        }
    }
}

impl Evolving for RateMatrix {
    fn law_after(&self, start: &Distribution, span: f64) -> Result<Distribution, ChainError> {
        self.distribution_at(start, span)
    }

    fn tick(&self) -> f64 {
        0.25 / (0..self.states())
            .map(|state| self.exit_rate(state))
            .reduce(f64::max)
            .filter(|&rate| rate > 0.0)
            .unwrap_or(1.0)
    }

    fn describe_mixing(&self, _: bool, _: &mut Outcome) {}
}

/// The questions, checked against a chain's names, with their files begun.
pub(crate) struct Asked<'a> {
    questions: &'a Questions,
    targets: Vec<usize>,
    start: Option<usize>,
    outputs: [Option<Output>; 3],
}

impl Questions {
    /// Also begins the command's own `out`.
    pub(crate) fn check<'a, T: Time>(
        &self,
        names: &Names,
        out: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<(Asked<'_>, Option<Output>)> {
        ensure!(T::CONTINUOUS || self.time.is_none(), "--time is for --rates; use --steps");
        ensure!(
            !T::CONTINUOUS || self.steps.is_none(),
            "--steps is for discrete time; with --rates use --time"
        );
        ensure!(
            !T::CONTINUOUS || !self.mixing,
            "--mixing is for discrete time; with --rates use --plot"
        );
        ensure!(self.steps.is_none_or(|steps| steps <= 1 << 53), "--steps is limited to 2^53");
        let has_use = self.steps.is_some() || self.time.is_some() || self.plot.is_some();
        ensure!(self.start.is_none() || has_use, "--start is for --steps, --time or --plot");
        ensure!(
            self.diagram.is_none() || names.count() <= MAX_DIAGRAM_STATES,
            "--diagram is limited to {MAX_DIAGRAM_STATES} states"
        );
        for path in [&self.diagram, &self.plot].into_iter().flatten() {
            ensure!(extension(path) == "svg", "{}: the name must end in .svg", path.display());
        }
        [out, self.reversed.as_deref()]
            .into_iter()
            .try_for_each(|path| matrix::check_output(path, names.count()))?;
        let targets =
            self.hit.iter().map(|name| find(names, "--hit", name)).collect::<Result<_>>()?;
        let start = self.start.as_ref().map(|name| find(names, "--start", name)).transpose()?;
        let [out, outputs @ ..] = Output::create_all(
            [out, self.reversed.as_deref(), self.diagram.as_deref(), self.plot.as_deref()],
            inputs,
        )?;
        Ok((Asked { questions: self, targets, start, outputs }, out))
    }

    pub(crate) fn any(&self) -> bool {
        let files = [&self.reversed, &self.diagram, &self.plot].into_iter().any(Option::is_some);
        files || !self.hit.is_empty() || self.steps.is_some() || self.mixing
    }
}

impl Asked<'_> {
    pub(crate) fn answer<T: Time>(
        self,
        named: &Named<T>,
        json: bool,
        outcome: &mut Outcome,
    ) -> Result<()>
    where
        markov_core::Chain<T>: Evolving,
    {
        let Named { chain, names } = named;
        let analysis = Analysis::describe(named, json, outcome);
        chain.describe_mixing(self.questions.mixing, outcome);
        let states: Vec<usize> = (0..chain.states()).collect();
        let keyed =
            |figures: &[f64]| json.then(|| by_name(names, figures.iter().copied().enumerate()));
        if !self.targets.is_empty() {
            let found = chain
                .hitting_times(&self.targets)
                .and_then(|times| Ok([times, chain.hitting_probabilities(&self.targets, &[])?]));
            let found = vouched(outcome, "hitting", found);
            for (key, figures) in ["hitting_times", "hitting_probabilities"].into_iter().zip(0..) {
                outcome.field(key, found.as_ref().and_then(|found| keyed(&found[figures])));
            }
            if let Some(found) = found {
                let header = [
                    "from".to_owned(),
                    format!("mean time to {}", listed(names, &self.targets)),
                    "probability".to_owned(),
                ];
                outcome.line(state_table(names, &states, &header, |state| {
                    found.iter().map(|figures| figure(figures[state])).collect()
                }));
            }
        }
        if let Some(span) = self.questions.time.or(self.questions.steps.map(|steps| steps as f64)) {
            let start = self.start.unwrap_or(0);
            let law = chain.law_after(&Distribution::point(chain.states(), start)?, span)?;
            let distance = analysis.limit(named, start).and_then(|limit| limit.distance(&law).ok());
            outcome.field("distribution", keyed(&law.probabilities().to_vec()));
            outcome.field("distance_to_stationarity", distance);
            let when = if T::CONTINUOUS {
                format!("at time {span}")
            } else {
                format!("after {}", counted(span, "step", "steps"))
            };
            let header =
                ["state".to_owned(), format!("{when} from {}", printable(&names.get(start)))];
            outcome.line(state_table(names, &states, &header, |state| {
                vec![figure(law.probabilities()[state])]
            }));
            outcome.line(distance.map_or(String::new(), |distance| {
                format!(
                    "That is {} from stationarity, in total variation.",
                    significant(distance, 3)
                )
            }));
        }
        let [reversed, diagram, plot] = self.outputs;
        if reversed.is_some() {
            matrix::write(
                reversed,
                &chain.reversed().map_err(|error| anyhow::anyhow!("--reversed: {error}"))?,
                names,
                "the reversed chain",
                outcome,
            )?;
        }
        pictures::diagram(diagram, named, &analysis, outcome)?;
        pictures::convergence(plot, named, &analysis, self.start, outcome)
    }
}
