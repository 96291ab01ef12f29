//! A weight for each state.

use std::path::Path;

use super::figures::{check_commas, is_figure};
use super::state_names;
use crate::read::{
    MAX_TITLES, Parsed, Row, Rows, Source, excerpt, figure, is_fraction, is_missing, refuse,
};
use crate::{ReadError, Separator};

/// Weights as a column, a row, rows of `name,weight`, or names above a row of weights.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightFile {
    /// The states, if the file names them.
    pub names: Option<Vec<String>>,
    /// Finite and not negative, in the order of the file.
    pub weights: Vec<f64>,
}

impl WeightFile {
    /// Reads a file, which may be compressed with gzip, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if it cannot be read, or is malformed or ambiguous.
    pub fn read(path: &Path, separator: Option<Separator>) -> Result<Self, ReadError> {
        Source::open(path)?.parse(|text| parse(text, separator))
    }

    /// Reads the content of a file called `name`.
    ///
    /// # Errors
    /// As for [`WeightFile::read`].
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        separator: Option<Separator>,
    ) -> Result<Self, ReadError> {
        Source::from_bytes(name, bytes)?.parse(|text| parse(text, separator))
    }
}

fn cells<'a>(row: &'a Row<'_>) -> Vec<(&'a str, usize)> {
    row.texts().map(|cell| (cell, row.line)).collect()
}

/// Refuses to take for a header what may be a row whose weight is missing or has a slip.
/// It is the last of the rows `above` the weights.
fn check_header(above: &[Row<'_>], width: usize) -> Parsed<()> {
    let [higher @ .., row] = above else { return Ok(()) };
    let last = row.texts().last().unwrap_or("");
    if row.width() < width && !last.contains(' ') {
        refuse!(row.line, "{} has no weight; if it is a title, put # before it", excerpt(last));
    }
    let headed = higher.last().is_some_and(|header| width > 1 && header.width() == width);
    // A spreadsheet's errors begin with `#`.
    let slip = last.starts_with(|c: char| c.is_numeric() || c == '#' && last != "#")
        && !last.contains(' ')
        || headed && last.split(' ').any(is_figure);
    if row.width() == width && (slip || is_missing(last)) {
        figure(last, "weight", row.line)?;
    }
    Ok(())
}

/// Whether the rows begin as pandas and R write a column: no title for the names, and 0 or a word.
fn has_index(rows: &[Row<'_>]) -> bool {
    let [top, next, ..] = rows else { return false };
    let [corner, title] = &top.cells[..] else { return false };
    corner.is_empty()
        && (title == "0" || !is_figure(title))
        && next.cells.len() == 2
        && next.width() == 2
}

fn parse(text: &str, separator: Option<Separator>) -> Parsed<WeightFile> {
    let mut reader = Rows::new(text, separator);
    let rows = reader.all()?;
    if let Some(line) = reader.doubtful_comment {
        refuse!(
            line,
            "this could be a comment or a weight; quote the name, or put a blank after the #"
        );
    }
    let numbers = |row: &Row<'_>| row.texts().all(is_figure);
    let weighs =
        |row: &Row<'_>| numbers(row) || row.width() == 2 && row.texts().skip(1).all(is_figure);
    let indexed = has_index(&rows);
    let Some(start) =
        indexed.then_some(1).or_else(|| rows.iter().take(MAX_TITLES + 2).position(weighs))
    else {
        refuse!(
            rows.last().map(|row| row.line),
            "expected a weight a line, a row of weights, or rows of name,weight"
        );
    };
    check_commas(&rows[start..])?;
    let above = start.checked_sub(1).map(|at| &rows[at]);
    let (names, weights) = match &rows[start..] {
        [row] if !indexed && numbers(row) && row.width() > 1 => {
            match above.filter(|above| above.width() > 1) {
                Some(above) => (Some(cells(above)), cells(row)),
                None => (None, cells(row)),
            }
        }
        [top, row] if numbers(row) && top.width() > 2 => (Some(cells(top)), cells(row)),
        [top, row]
            if above.is_none()
                && [top, row].iter().all(|row| row.width() == 2 && numbers(row))
                && !top.texts().any(is_fraction) =>
        {
            if !row.texts().take(1).all(is_fraction) {
                refuse!(
                    top.line,
                    "the names could be the first row or the first column; write rows under a header name,weight"
                );
            }
            (Some(cells(top)), cells(row))
        }
        body => {
            let width = body[0].width().min(2);
            if let Some(row) = body.iter().find(|row| row.width() != width) {
                let expected = if width == 1 { "a weight" } else { "a name and a weight" };
                refuse!(
                    row.line,
                    "expected {expected}, but the cells are {}; see also --separator",
                    row.width()
                );
            }
            if !indexed {
                check_header(&rows[..start], width)?;
            }
            let column = |at: usize| body.iter().map(|row| cells(row)[at]).collect::<Vec<_>>();
            ((width == 2).then(|| column(0)), column(width - 1))
        }
    };
    if let Some(names) = &names
        && names.len() != weights.len()
    {
        refuse!(weights[0].1, "there are {} names above {} weights", names.len(), weights.len());
    }
    let weight = |(cell, line)| match figure(cell, "weight", line)? {
        weight if weight < 0.0 => refuse!(line, "the weight {weight:?} is negative"),
        weight => Ok(weight.abs()),
    };
    Ok(WeightFile {
        names: names.map(|names| state_names(names.into_iter())).transpose()?,
        weights: weights.into_iter().map(weight).collect::<Parsed<_>>()?,
    })
}
