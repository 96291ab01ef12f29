//! Where the header, the labels and the numbers of a matrix are in a table.

use foldhash::{HashMap, HashSet};

use super::figures::is_figure;
use crate::read::{
    MAX_TITLES, Parsed, Row, distinct, excerpt, is_fraction, refuse, serial, title_note,
};

pub(super) struct Layout<'a> {
    pub header: Option<&'a Row<'a>>,
    /// The rows of numbers. There is at least one.
    pub body: &'a [Row<'a>],
    /// The column that names the rows.
    pub labels: Option<usize>,
    /// The columns of numbers.
    pub columns: Vec<usize>,
}

pub(super) fn usual_width(rows: &[Row<'_>]) -> usize {
    let mut counts = HashMap::<usize, usize>::default();
    rows.iter().for_each(|row| *counts.entry(row.width()).or_default() += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width)
}

fn first<'a>(row: &'a Row<'_>) -> &'a str {
    row.texts().next().unwrap_or("")
}

/// Whether each row begins with another of the `names`.
fn labelled_from<'a>(names: impl Iterator<Item = &'a str>, rows: &'a [Row<'_>]) -> bool {
    let mut names: HashSet<_> = names.collect();
    rows.iter().all(|row| names.remove(first(row)))
}

/// Whether a row that looks like numbers names the columns. `rival` is whether words above could.
fn names_columns(row: &Row<'_>, below: &[Row<'_>], rival: bool) -> bool {
    let (width, usual) = (row.width(), usual_width(below));
    let cornered = !is_figure(first(row)) && labelled_from(row.texts().skip(1), below);
    // A matrix of rates may have a blank diagonal, which makes its rows a cell narrower.
    let covers = below.iter().flat_map(Row::filled).all(|column| !row.cell(column).is_empty());
    let indented = width + 1 == usual || width == usual && width > 2 && !covers;
    let cornerless = indented && labelled_from(row.texts(), below);
    let whole = row.texts().all(|cell| cell.parse::<i64>().is_ok()) && distinct(row.texts());
    let spare = below.len() == width && (covers || usual == width + 1);
    let unlike =
        || width > 2 && serial(row.texts()) && below.iter().flat_map(Row::texts).any(is_fraction);
    // `0,1` or `1,0,0` would be a good row of the matrix.
    let stochastic =
        width == usual && row.texts().filter(|&cell| cell != "0").eq(["1"]) && !serial(row.texts());
    !below.is_empty()
        && (cornered || cornerless || whole && !rival && !stochastic && (spare || unlike()))
}

impl<'a> Layout<'a> {
    /// `told` is whether the user says that there is a header.
    pub(super) fn new(
        rows: &'a [Row<'a>],
        told: Option<bool>,
        notes: &mut Vec<String>,
    ) -> Parsed<Self> {
        let Some(last) = rows.iter().rposition(|row| row.texts().any(is_figure)) else {
            refuse!(None, "there are no numbers in the file");
        };
        let (rows, footer) = rows.split_at(last + 1);
        if let Some(row) = footer.first() {
            notes.push(format!("the text from line {} on is passed over", row.line));
        }
        let usual = usual_width(&rows[rows.len() / 2..]);
        let numeric = |&at: &usize| {
            let row = &rows[at];
            let width = row.width();
            // `Table 1` is a title.
            let titular = !is_figure(first(row)) && (width == 1 || width == 2 && usual > 3);
            // A slip in a row of fractions, or in that of a known state, does not make it a header.
            let known = || {
                rows[..at]
                    .iter()
                    .any(|above| above.width() > 1 && above.texts().any(|cell| cell == first(row)))
            };
            let slipped = || row.texts().any(is_fraction) || row.texts().any(is_figure) && known();
            !titular && row.texts().skip(1).all(is_figure) || width == usual && slipped()
        };
        let Some(mut start) = (0..rows.len().min(MAX_TITLES + 2)).find(numeric) else {
            let row = &rows[rows.len().min(2) - 1];
            let word = row.texts().skip(1).find(|cell| !is_figure(cell)).unwrap_or(first(row));
            refuse!(
                row.line,
                "expected a row of numbers, but it has {}; see also --separator",
                excerpt(word)
            );
        };
        let fits = |row: &Row<'_>| {
            row.width().abs_diff(usual) <= 1
                && (row.width() > 1 || usual == 1 || rows.len() == start + 1)
        };
        let mut header = rows[..start].iter().rposition(fits).filter(|_| told != Some(false));
        let promised = told == Some(true) && header.is_none();
        if promised
            || told != Some(false)
                && names_columns(&rows[start], &rows[start + 1..], header.is_some())
        {
            if !promised && is_figure(first(&rows[start])) {
                notes
                    .push(format!("line {} is taken as the names of the states", rows[start].line));
            }
            (header, start) = (Some(start), start + 1);
        }
        let (top, body) = (header.unwrap_or(start), &rows[start..]);
        if top > 0 {
            notes.push(title_note(rows[top].line));
        }
        if top + 1 < start {
            notes.push(format!("line {} has no numbers and is passed over", rows[top + 1].line));
        }
        let mut used = vec![false; body.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
        body.iter().flat_map(Row::filled).for_each(|column| used[column] = true);
        let mut columns: Vec<usize> = (0..used.len()).filter(|&column| used[column]).collect();
        let Some(&left) = columns.first() else {
            refuse!(rows[top].line, "no rows follow the header")
        };
        let header = header.map(|at| &rows[at]);
        let cells = body.iter().map(|row| row.cell(left));
        let words = cells.clone().filter(|cell| !cell.is_empty() && !is_figure(cell)).count();
        let labelled = 2 * words > body.len()
            || body.len() < columns.len()
                && match header {
                    Some(header)
                        if header.width() < usual_width(body)
                            || header.width() < columns.len() && header.cell(left).is_empty() =>
                    {
                        !cells.clone().any(is_fraction) || labelled_from(header.texts(), body)
                    }
                    Some(header) => {
                        labelled_from(header.texts().skip(1), body)
                            || body.len() > 2 && serial(cells)
                    }
                    None => {
                        body.len() + 1 == columns.len()
                            && serial(cells)
                            && (body.len() > 2 || body.len() == 2 && body[0].cell(left) == "1")
                    }
                };
        let labels = labelled.then(|| columns.remove(0));
        Ok(Self { header, body, labels, columns })
    }
}
