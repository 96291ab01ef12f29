//! Matrices from files and to them, and figures by the names of their states.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use markov_core::{Chain, Time};
use mcmc_formats::{Entries, MatrixFile, MatrixFormat, MatrixOptions, Names, write_matrix};
use serde_json::{Map, Value};

use crate::files::{Output, TableArgs, extension};
use crate::outcome::Outcome;
use crate::text::{counted, grouped, printable, significant, table};

/// The most rows of a table for a person. JSON has them all.
const SHOWN: usize = 30;
/// The most states of a matrix that is printed, and of one whose zeros are spelt out in JSON.
const PRINTED: usize = 12;
const SPELT_OUT: usize = 200;
/// The most states of a matrix that is written with all its zeros.
const WRITTEN_DENSE: usize = 20_000;

#[derive(Args)]
pub(crate) struct MatrixArgs {
    /// A table (CSV or the like), Matrix Market or .npy; .gz too, or - for standard input
    pub matrix: PathBuf,

    /// The entries are rates in continuous time
    #[arg(long)]
    pub rates: bool,

    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Args)]
pub(crate) struct ReadingArgs {
    /// Divide each row by its sum, as for counts
    #[arg(long)]
    normalize: bool,

    /// Make this state one that is never left; give it once for each
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    absorbing: Vec<String>,

    /// The matrix's format: csv, mtx or npy [default: by its extension]
    #[arg(long, value_parser = |word: &str| MatrixFormat::named(word).ok_or("it must be csv, mtx or npy"))]
    format: Option<MatrixFormat>,

    #[command(flatten)]
    pub table: TableArgs,
}

/// A chain, with the names that its user knows.
pub(crate) struct Named<T> {
    pub chain: Chain<T>,
    pub names: Names,
}

impl ReadingArgs {
    pub(crate) fn read<T: Time>(&self, path: &Path, outcome: &mut Outcome) -> Result<Named<T>> {
        let options = MatrixOptions {
            format: self.format,
            separator: self.table.separator(),
            header: self.table.header,
            normalize: self.normalize,
            absorbing: self.absorbing.clone(),
            rates: T::CONTINUOUS,
        };
        let MatrixFile { names, entries, notes } = MatrixFile::read(path, &options)?;
        let chain = match entries {
            Entries::Dense(matrix) => Chain::new(matrix),
            Entries::Sparse(entries) => Chain::from_entries(
                names.count(),
                entries.into_iter().map(|(from, to, value)| (from as usize, to as usize, value)),
            ),
        };
        let time = if T::CONTINUOUS { ", in continuous time" } else { "" };
        outcome.line(format!(
            "matrix  {}: {}{time}",
            path.display(),
            counted(names.count(), "state", "states")
        ));
        outcome.notes("notes", &notes);
        Ok(Named { chain: chain.with_context(|| path.display().to_string())?, names })
    }

    pub(crate) fn is_for_a_matrix(&self) -> bool {
        self.normalize
            || !self.absorbing.is_empty()
            || self.format.is_some()
            || self.table.header.is_some()
    }
}

/// The state that an option names: exactly, or else in another letter case.
pub(crate) fn find(names: &Names, option: &str, name: &str) -> Result<usize> {
    let states = || 0..names.count();
    let alike: Vec<usize> = match states().find(|&state| names.get(state) == name) {
        Some(state) => vec![state],
        None => states()
            .filter(|&state| names.get(state).to_lowercase() == name.to_lowercase())
            .collect(),
    };
    match alike[..] {
        [state] => Ok(state),
        _ => bail!(
            "{option}: there is no state called {name:?}; the states are {}",
            listed(names, &states().collect::<Vec<_>>())
        ),
    }
}

/// The first few names.
pub(crate) fn listed(names: &Names, states: &[usize]) -> String {
    let first: Vec<String> =
        states.iter().take(10).map(|&state| printable(&names.get(state))).collect();
    let more = if states.len() > first.len() {
        format!(" and {} more", grouped(states.len() - first.len()))
    } else {
        String::new()
    };
    first.join(", ") + &more
}

pub(crate) fn name_list(names: &Names, states: impl IntoIterator<Item = usize>) -> Value {
    states.into_iter().map(|state| names.get(state).into_owned()).collect()
}

/// A JSON object from names to figures.
pub(crate) fn by_name<V: Into<Value>>(
    names: &Names,
    figures: impl IntoIterator<Item = (usize, V)>,
) -> Value {
    Value::Object(
        figures
            .into_iter()
            .map(|(state, figure)| (names.get(state).into_owned(), figure.into()))
            .collect::<Map<_, _>>(),
    )
}

/// A table with a row for each of the first few states.
pub(crate) fn state_table(
    names: &Names,
    states: &[usize],
    header: &[String],
    cells: impl Fn(usize) -> Vec<String>,
) -> String {
    let row = |(place, &state): (usize, &usize)| {
        [vec![printable(&names.get(state))], cells(place)].concat()
    };
    let rows: Vec<Vec<String>> = std::iter::once(header.to_vec())
        .chain(states.iter().enumerate().take(SHOWN).map(row))
        .collect();
    let more = if states.len() > SHOWN {
        format!("\n… and {} more; --json has them all", grouped(states.len() - SHOWN))
    } else {
        String::new()
    };
    format!("\n{}{more}", table(&rows))
}

/// A probability or a time.
pub(crate) fn figure(value: f64) -> String {
    if value.is_infinite() { "infinite".into() } else { significant(value, 6) }
}

/// Adds a matrix as {from: {to: x}}, and prints it if it is small. A row that is `None` is unknown.
pub(crate) fn describe<V: Copy + Default + Into<Value>>(
    outcome: &mut Outcome,
    (key, json): (&str, bool),
    names: &Names,
    row: impl Fn(usize) -> Option<Vec<(usize, V)>>,
    cell: impl Fn(V) -> String,
) {
    let states: Vec<usize> = (0..names.count()).collect();
    let full = |from| {
        let mut full: Vec<(usize, V)> = states.iter().map(|&to| (to, V::default())).collect();
        row(from)?.into_iter().for_each(|(to, value)| full[to].1 = value);
        Some(full)
    };
    if json {
        let entries = |from| if states.len() <= SPELT_OUT { full(from) } else { row(from) };
        outcome.field(
            key,
            by_name(
                names,
                states.iter().map(|&from| (from, entries(from).map(|row| by_name(names, row)))),
            ),
        );
    } else if states.len() <= PRINTED {
        let header: Vec<String> = [key.to_owned()]
            .into_iter()
            .chain(states.iter().map(|&to| printable(&names.get(to))))
            .collect();
        let cells = |from| {
            full(from).map_or(vec!["?".into(); states.len()], |row| {
                row.into_iter().map(|(_, value)| cell(value)).collect()
            })
        };
        outcome.line(state_table(names, &states, &header, cells));
    }
}

/// Checks that a matrix can go in a file of this name, before the work.
pub(crate) fn check_output(path: Option<&Path>, states: usize) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let ending = extension(path);
    ensure!(
        ["csv", "txt", "mtx", "mm", "npy"].contains(&ending.as_str()),
        "{}: the name must end in .csv, .mtx or .npy",
        path.display()
    );
    let sparse = MatrixFormat::of(path) == MatrixFormat::MatrixMarket;
    ensure!(
        sparse || states <= WRITTEN_DENSE,
        "{}: past {WRITTEN_DENSE} states, write .mtx, which leaves out the zeros",
        path.display()
    );
    Ok(())
}

pub(crate) fn write<T: Time>(
    output: Option<Output>,
    chain: &Chain<T>,
    names: &Names,
    what: &str,
    outcome: &mut Outcome,
) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    outcome.line(format!("Wrote {what} to {}.", output.path.display()));
    let row = |from| {
        let mut row: Vec<(usize, f64)> = chain.row(from).collect();
        if T::CONTINUOUS && !row.is_empty() {
            row.insert(
                row.partition_point(|&(to, _)| to < from),
                (from, -row.iter().map(|(_, rate)| rate).sum::<f64>()),
            );
        }
        row
    };
    let format = MatrixFormat::of(&output.path);
    output.complete(|file| write_matrix(file, format, names, row))
}
