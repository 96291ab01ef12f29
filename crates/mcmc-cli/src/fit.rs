//! `mcmc fit`: a regression on a table of data.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use mcmc_formats::{Column, DataFile, Values};
use models_regression::{
    Family, Model, NormalPrior, Prior, Regression, RegressionError, SigmaPrior,
};
use serde_json::{Map, Value, json};

use crate::args::RunArgs;
use crate::files::{Output, SeparatorArg};
use crate::outcome::Outcome;
use crate::page::{Chains, coefficients};
use crate::report;
use crate::text::{counted, printable, significant};
use crate::watcher::{ensure_csv, watch};

#[derive(Args)]
#[command(
    mut_arg("chains", |arg| arg.help("[default: 4]")),
    mut_arg("warmup", |arg| arg.help("Iterations that each chain discards [default: until the chains settle]")),
    mut_arg("sweeps", |arg| arg.long("iterations").help("Iterations of each chain after the warm-up [default: until converged]")),
    mut_arg("thin", |arg| arg.help("Keep every Nth iteration")),
    mut_arg("max_seconds", |arg| arg.help("When to give up [default: 60, without --iterations]")),
)]
pub(crate) struct FitArgs {
    /// A table with a header row, or - for standard input
    data: PathBuf,

    /// The column to explain
    #[arg(long, value_name = "NAME")]
    response: String,

    /// The columns that explain it, or . for all the others; one of text becomes indicators. Put a
    /// name with a comma in "" [default: none, which gives the response's mean and spread]
    #[arg(long, value_name = "A,B")]
    predictors: Vec<String>,

    /// How the response scatters
    #[arg(long, default_value = "normal", ignore_case = true)]
    family: FamilyArg,

    /// The degrees of freedom of --family student [default: estimated, as nu]
    #[arg(long, value_name = "NU", allow_negative_numbers = true)]
    df: Option<f64>,

    /// What is believed before the data
    #[arg(long, default_value = "auto", ignore_case = true)]
    prior: PriorArg,

    /// Leave out the intercept
    #[arg(long)]
    no_intercept: bool,

    /// What separates the table's columns [default: told from the file]
    #[arg(long, ignore_case = true)]
    separator: Option<SeparatorArg>,

    /// Write every draw as CSV
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    draws: Option<PathBuf>,

    /// Write one self-contained page with the verdict, the table and plots
    #[arg(long, value_name = "FILE.html", value_parser = crate::page::file_name, help_heading = "Files")]
    report: Option<PathBuf>,

    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FamilyArg {
    /// Normal about the prediction, with standard deviation sigma
    #[value(alias = "gaussian")]
    Normal,
    /// Student's t about it, which outliers sway less
    Student,
    /// 0 or 1, or two words; the prediction is the log odds
    Logistic,
    /// A count; the prediction is the logarithm of its mean
    Poisson,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum PriorArg {
    /// Weakly informative, and scaled to the data
    Auto,
    /// Flat on the coefficients and on sigma
    Flat,
}

impl FitArgs {
    pub(crate) fn run(&self, seed: Option<u64>) -> Result<Outcome> {
        let settings = self.run.settings(seed);
        settings.check()?;
        ensure!(
            self.df.is_none() || self.family == FamilyArg::Student,
            "--df is for --family student"
        );
        ensure_csv("--draws", self.draws.as_deref())?;
        let [draws, page] = Output::create_all(
            [self.draws.as_deref(), self.report.as_deref()],
            [self.data.as_path()],
        )?;
        let wanted: Vec<&str> = [self.response.trim()]
            .into_iter()
            .chain(self.predictors.iter().flat_map(|list| split(list)))
            .collect();
        let DataFile { mut columns, lines, incomplete, mut notes } =
            DataFile::read(&self.data, &wanted, self.separator.map(SeparatorArg::separator))?;

        columns.retain(|Column { name, values }| {
            let distinct =
                matches!(values, Values::Levels { names, .. } if names.len() == lines.len());
            let skipped = distinct
                && !wanted.iter().any(|asked| asked.trim().to_lowercase() == name.to_lowercase());
            notes
                .extend(skipped.then(|| {
                    format!("{name:?} has another text in every row, so . leaves it out")
                }));
            !skipped
        });

        let mut outcome = Outcome::default();
        self.describe(&mut outcome, &columns, lines.len(), incomplete);
        let model = self
            .regression(columns, &mut notes)?
            .model()
            .map_err(|error| self.explain(error, &lines))?;
        notes.extend(model.dispersion().filter(|&times| times > 2.0).map(|times| {
            format!("the counts vary {} times as much as Poisson counts do, so this model's intervals are too narrow", significant(times, 2))
        }));
        outcome.notes("notes", &notes);
        describe_prior(&mut outcome, &model);

        let (found, written) =
            watch(&settings, model.names(), draws, |monitor| model.run(&settings, monitor))?;
        let stuck = "If the chains are stuck, use fewer --predictors, or --prior auto.";
        report::describe(&mut outcome, &found.report, &settings, "iteration", stuck);
        written.into_iter().for_each(|line| outcome.line(line));
        let picture = coefficients(&found.report, model.priors().len());
        Chains::new(found.report, found.values, &settings, "iteration").write(
            page,
            &mut outcome,
            Some(picture),
        )?;
        Ok(outcome)
    }

    fn regression(&self, mut columns: Vec<Column>, notes: &mut Vec<String>) -> Result<Regression> {
        let family = match self.family {
            FamilyArg::Normal => Family::Normal,
            FamilyArg::Student => Family::Student(self.df),
            FamilyArg::Logistic => Family::Logistic,
            FamilyArg::Poisson => Family::Poisson,
        };
        let Column { name, values } = columns.remove(0);
        let response = match values {
            Values::Numbers(numbers) => numbers,
            Values::Levels { names, codes } if family == Family::Logistic && names.len() <= 2 => {
                let one =
                    (0..names.len()).max_by_key(|&code| names[code].to_lowercase()).unwrap_or(0);
                notes.extend(
                    names.get(1 - one).map(|zero| {
                        format!("in {name:?}, {:?} is 1 and {zero:?} is 0", names[one])
                    }),
                );
                codes.into_iter().map(|code| f64::from(code as usize == one)).collect()
            }
            Values::Levels { names, .. } => bail!(
                "the response {name:?} is text, such as {:?}. Only --family logistic takes that, and only with two different words",
                names[0]
            ),
        };
        let mut regression = Regression::new(family, &name, response);
        for Column { name, values } in columns {
            regression = match values {
                Values::Numbers(numbers) => regression.numeric(&name, numbers),
                Values::Levels { names, codes } => regression.categorical(&name, names, codes),
            };
        }
        let regression =
            regression.prior(if self.prior == PriorArg::Flat { Prior::Flat } else { Prior::Auto });
        Ok(if self.no_intercept { regression.without_intercept() } else { regression })
    }

    fn describe(&self, outcome: &mut Outcome, columns: &[Column], rows: usize, incomplete: usize) {
        let family = self
            .family
            .to_possible_value()
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default();
        let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        outcome.fields(json!({
            "family": family,
            "response": names[0],
            "predictors": names[1..],
            "rows": rows,
            "rows_dropped": incomplete,
        }));
        let response = printable(names[0]);
        outcome.line(match names[1..].join(", ") {
            none if none.is_empty() => format!("model   {response} alone, {family}"),
            predictors => {
                format!("model   {family} regression of {response} on {}", printable(&predictors))
            }
        });
        let dropped = match incomplete {
            0 => String::new(),
            _ => format!(
                ", after dropping {} with a missing value",
                counted(incomplete, "row", "rows")
            ),
        };
        outcome.line(format!(
            "data    {}: {}{dropped}",
            self.data.display(),
            counted(rows, "row", "rows")
        ));
    }

    /// `lines` has the file's line for each row.
    fn explain(&self, error: RegressionError, lines: &[usize]) -> anyhow::Error {
        let (file, cause) = (self.data.display(), printable(&error.to_string()));
        match error {
            RegressionError::Value { row, .. } => anyhow!("{file}, line {}: {cause}", lines[row]),
            RegressionError::Collinear { .. } | RegressionError::Separated(_) => {
                anyhow!("{file}: {cause}.\nLeave out a predictor, or use --prior auto.")
            }
            RegressionError::TooFewRows { .. } if self.prior == PriorArg::Flat => {
                anyhow!("{file}: {cause}.\nWith --prior auto, two will do.")
            }
            _ => anyhow!("{file}: {cause}"),
        }
    }
}

/// The names in a list, whose commas count only outside quotes.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let separates = move |letter| {
        quoted ^= letter == '"';
        letter == ',' && !quoted
    };
    list.split(separates).map(|name| name.trim().trim_matches('"'))
}

fn describe_prior(outcome: &mut Outcome, model: &Model) {
    let normal = |NormalPrior { mean, sd, centered, .. }: &NormalPrior| {
        let at =
            if *centered && model.priors().len() > 1 { ", at the predictors' means" } else { "" };
        let text = format!("normal({}, sd {}){at}", significant(*mean, 4), significant(*sd, 4));
        if sd.is_finite() { text } else { "flat".to_owned() }
    };
    let sigma = model.sigma_prior().map(|prior| match prior {
        SigmaPrior::Exponential(mean) => format!("exponential(mean {})", significant(mean, 4)),
        _ => "flat".to_owned(),
    });
    let nu = "1 + gamma(shape 2, mean 20)".to_owned();
    let priors = model.priors().iter().map(normal).chain(sigma).chain([nu]);
    let priors: Vec<(&String, String)> = model.names().iter().zip(priors).collect();
    if priors.iter().all(|(_, prior)| prior == "flat") {
        outcome.line("prior   flat");
    } else {
        for (number, (name, prior)) in priors.iter().enumerate() {
            let title = if number == 0 { "prior" } else { "" };
            outcome.line(format!("{title:8}{} ~ {prior}", printable(name)));
        }
    }
    let priors = priors.into_iter().map(|(name, prior)| (name.clone(), Value::from(prior)));
    outcome.field("prior", priors.collect::<Map<_, _>>());
}
