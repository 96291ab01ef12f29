//! `mcmc chain fit`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use markov_core::{ChainError, Counts, Discrete};
use mcmc_formats::{Names, SequenceFile, SequenceOptions};
use rayon::prelude::*;
use serde_json::Value;

use super::matrix::{self, Named, by_name, find, listed, name_list};
use super::questions::Questions;
use crate::files::TableArgs;
use crate::outcome::Outcome;
use crate::text::{counted, grouped, printable, significant, table};

/// The most kinds of step that get intervals, and the most whose intervals are printed.
const MAX_INTERVALS: usize = 50_000;
const SHOWN_INTERVALS: usize = 36;

#[derive(Args)]
pub(crate) struct FitArgs {
    /// A state a line, a sequence a line, or a table; .gz too, or - for standard input
    sequences: PathBuf,

    /// The table's column of states
    #[arg(long, value_name = "NAME")]
    column: Option<String>,

    /// The table's column that tells one sequence from another
    #[arg(long, value_name = "NAME")]
    group: Option<String>,

    #[command(flatten)]
    table: TableArgs,

    /// Declare that this state is never left; give it once for each
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    absorbing: Vec<String>,

    /// The Dirichlet prior's concentration on each step, for the intervals
    #[arg(long, value_name = "A", default_value_t = 0.5, allow_negative_numbers = true)]
    prior: f64,

    /// The posterior probability of an interval
    #[arg(long, value_name = "P", default_value_t = 0.95, allow_negative_numbers = true)]
    level: f64,

    /// Write the most likely matrix: .csv, .mtx or .npy
    #[arg(long, value_name = "MATRIX")]
    out: Option<PathBuf>,

    #[command(flatten)]
    questions: Questions,
}

pub(crate) fn run(args: &FitArgs, json: bool) -> Result<Outcome> {
    let (column, group) = (args.column.clone(), args.group.clone());
    let options = SequenceOptions {
        column,
        group,
        separator: args.table.separator(),
        header: args.table.header,
    };
    let SequenceFile { names, sequences, notes } = SequenceFile::read(&args.sequences, &options)?;
    let counts = Counts::new(names.count(), &sequences)?;
    counts.interval(0, 0, args.prior, args.level).context("--prior or --level")?;
    let absorbing: Vec<usize> = args
        .absorbing
        .iter()
        .map(|name| find(&names, "--absorbing", name))
        .collect::<Result<_>>()?;
    let (asked, out) = args.questions.check::<Discrete>(
        &names,
        args.out.as_deref(),
        [args.sequences.as_path()],
    )?;

    let mut outcome = Outcome::default();
    let steps: u64 = (0..names.count()).map(|from| counts.total(from)).sum();
    ensure!(
        steps > 0,
        "{}: there is no step to fit, since no sequence has two states",
        args.sequences.display()
    );
    let sizes = [
        counted(sequences.len(), "sequence", "sequences"),
        counted(steps, "step", "steps"),
        counted(names.count(), "state", "states"),
    ];
    outcome.line(format!("data    {}: {}", args.sequences.display(), sizes.join(", ")));
    outcome.notes("notes", &notes);
    outcome.fields(serde_json::json!({"sequences": sequences.len(), "steps": steps, "prior": args.prior, "level": args.level}));
    outcome.field("never_left", name_list(&names, counts.never_left()));

    let unknown = match counts.maximum_likelihood(&absorbing) {
        Ok(chain) => Ok(Named { chain, names: names.clone() }),
        Err(ChainError::NeverLeft(states)) => Err(states),
        Err(other) => return Err(other.into()),
    };
    if let Ok(named) = &unknown {
        asked.answer(named, json, &mut outcome)?;
    }
    matrix::describe(
        &mut outcome,
        ("counts", json),
        &names,
        |from| Some(counts.row(from).collect()),
        grouped,
    );
    let likeliest = |from| match counts.total(from) {
        _ if absorbing.contains(&from) => Some(vec![(from, 1.0)]),
        0 => None,
        total => {
            Some(counts.row(from).map(|(to, count)| (to, count as f64 / total as f64)).collect())
        }
    };
    matrix::describe(&mut outcome, ("matrix", json), &names, likeliest, |p| significant(p, 4));
    describe_intervals(args, &counts, &names, json, &mut outcome)?;
    match unknown {
        Ok(named) => matrix::write(out, &named.chain, &names, "the matrix", &mut outcome)?,
        Err(states) => {
            let why = format!(
                "the data never leave {}, so nothing is known of what follows there",
                listed(&names, &states)
            );
            let cure = "If such a state is an end, say so with --absorbing STATE";
            ensure!(
                out.is_none() && !args.questions.any(),
                "there is no whole matrix: {why}.\n{cure}."
            );
            outcome.line(format!("\nThe chain is not analysed: {why}. {cure}."));
            outcome.field("states", name_list(&names, 0..names.count()));
            for key in [
                "irreducible",
                "reversible",
                "transient",
                "mean_steps_to_absorption",
                "closed_classes",
            ] {
                outcome.field(key, Value::Null);
            }
        }
    }
    Ok(outcome)
}

/// Intervals for every step of a small chain, and otherwise for the steps that were seen.
fn describe_intervals(
    args: &FitArgs,
    counts: &Counts,
    names: &Names,
    json: bool,
    outcome: &mut Outcome,
) -> Result<()> {
    let (states, most) = (counts.states(), if json { MAX_INTERVALS } else { SHOWN_INTERVALS });
    let destinations = |from| match states.saturating_mul(states) <= most {
        true if counts.total(from) > 0 => (0..states).collect(),
        _ => counts.row(from).map(|(to, _)| to).collect::<Vec<_>>(),
    };
    let steps: Vec<(usize, usize)> = (0..states)
        .flat_map(|from| destinations(from).into_iter().map(move |to| (from, to)))
        .take(most + 1)
        .collect();
    if steps.len() > most {
        outcome.field("intervals", Value::Null);
        outcome.line("\nThere are too many kinds of step to show; --json has their counts, probabilities and intervals.");
        return Ok(());
    }
    let interval = |&(from, to): &(usize, usize)| {
        Ok((from, to, counts.interval(from, to, args.prior, args.level)?))
    };
    let intervals: Vec<(usize, usize, [f64; 2])> =
        steps.par_iter().map(interval).collect::<Result<_>>()?;
    let row = |row: &[(usize, usize, [f64; 2])]| {
        (row[0].0, by_name(names, row.iter().map(|&(_, to, ends)| (to, ends.to_vec()))))
    };
    outcome.field("intervals", by_name(names, intervals.chunk_by(|a, b| a.0 == b.0).map(row)));
    let line = |&(from, to, ends): &(usize, usize, [f64; 2])| {
        let step = format!("{} → {}", printable(&names.get(from)), printable(&names.get(to)));
        [step].into_iter().chain(ends.map(|end| significant(end, 3))).collect()
    };
    let header = vec![
        format!(
            "{}% interval, prior {}",
            significant(100.0 * args.level, 3).trim_end_matches(".0"),
            args.prior
        ),
        "from".into(),
        "to".into(),
    ];
    outcome.line(format!(
        "\n{}",
        table(&std::iter::once(header).chain(intervals.iter().map(line)).collect::<Vec<_>>())
    ));
    Ok(())
}
