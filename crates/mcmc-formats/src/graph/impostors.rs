//! Nearly any text would pass for an edge list, so what plainly is something else is refused.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::GraphFormat;
use crate::read::{Parsed, Row, SAMPLE, excerpt, is_cut, is_fraction, lines, refuse};

/// Judges by the text and its first `rows`, at most [`SAMPLE`] of them.
pub(super) fn refuse_other_formats(text: &str, rows: &[Row<'_>]) -> Parsed<()> {
    if let Some((line, format)) = disguised(text) {
        refuse!(line, "this looks like {format}; use --format {}", format.words()[0]);
    }
    let [first, rest @ ..] = rows else { return Ok(()) };
    if ["*vertices", "*network"].contains(&first.cell(0).to_lowercase().as_str()) {
        refuse!(first.line, "this looks like Pajek's format, which is not read; export GraphML");
    }
    let layout = match (first.cell(0), first.cell(1)) {
        (_, "->" | "--" | "-" | "<->" | "→") if first.cells.len() > 2 => {
            Some("a sign between its vertices")
        }
        (a, _) if a.starts_with('(') && !a.contains(')') => {
            Some("names in brackets, which need quotes")
        }
        _ if rows.iter().all(|row| row.cell(0).ends_with(':')) => {
            Some("a vertex and all its neighbours")
        }
        _ => None,
    };
    if let Some(layout) = layout {
        refuse!(
            first.line,
            "expected two names, but the row seems to have {layout}; --format edges reads it as it is"
        );
    }
    let cut = is_cut(rows);
    // A first row and column may hold names.
    let bits = |row: &Row<'_>| {
        let square = (rest.len()..=rows.len()).contains(&row.cells.len())
            || cut && row.cells.len() >= SAMPLE;
        square
            && row.cells.len() > 3
            && row.cells[1..].iter().all(|cell| matches!(cell.parse::<f64>(), Ok(0.0 | 1.0)))
    };
    // Whatever its entries, a matrix may show itself by the same names above and beside it.
    let labelled = first.cell(0).is_empty()
        && (first.cells.len() == rows.len() || cut)
        && rest.iter().zip(1..).all(|(row, at)| row.cell(0) == first.cell(at));
    if rest.len() >= 3 && (labelled || rest.iter().all(bits)) || is_weight_matrix(rows) {
        refuse!(
            first.line,
            "this looks like an adjacency matrix; if it is an edge list, use --format edges"
        );
    }
    Ok(())
}

/// A square of numbers with zeros down its diagonal, or one that is symmetric and wider than a weighted edge.
fn is_weight_matrix(rows: &[Row<'_>]) -> bool {
    let (side, cut) = (rows.len(), is_cut(rows));
    let square = |row: &Row<'_>| row.cells.len() == side || cut && row.cells.len() > side;
    let entry = |row: usize, column| rows[row].cell(column).parse::<f64>().ok();
    let mut pairs = (0..side).flat_map(|row| (0..=row).map(move |column| (row, column)));
    side >= 3
        && rows.iter().all(square)
        && ((0..side).all(|at| entry(at, at) == Some(0.0))
            || side > 3 && pairs.all(|(a, b)| entry(a, b).is_some() && entry(a, b) == entry(b, a)))
}

/// Among rows of two words, a third word is more likely part of a name than a column of its own.
pub(super) fn refuse_split_names(rows: &[Row<'_>]) -> Parsed<()> {
    let wordy = |row: &&Row<'_>| (0..3).all(|at| row.cell(at).starts_with(char::is_alphabetic));
    match rows.iter().find(wordy) {
        Some(row) if rows.iter().any(|row| row.cells.len() == 2) => refuse!(
            row.line,
            "this row has more words than others, so a name seems to have blanks; quote it, or use --format edges to read only the first two words"
        ),
        _ => Ok(()),
    }
}

/// Any table has two columns, but those of measurements seldom name anything.
pub(super) fn refuse_measurements(rows: &[Row<'_>], ends: [usize; 2]) -> Parsed<()> {
    let measured = |row: &Row<'_>| {
        let mut cells = ends.into_iter().map(|end| row.cell(end));
        // `1/2` is a port of a switch, and `1,2` a site of a lattice.
        let cell = cells.find(|cell| cell.contains('.') && is_fraction(cell))?;
        Some((row.line, excerpt(cell)))
    };
    let found: Vec<_> = rows.iter().filter_map(measured).collect();
    match &found[..] {
        [(line, cell), _, _, ..] if 3 * found.len() >= rows.len() => refuse!(
            *line,
            "{cell} and others look like measurements rather than names; if they are vertices, use --format edges"
        ),
        _ => Ok(()),
    }
}

/// Rows of many lengths list neighbours, of which an edge list would keep only the first.
pub(super) fn refuse_ragged(rows: &[Row<'_>]) -> Parsed<()> {
    // What follows an edge may be a dictionary, or a remark in words.
    let numbered = |row: &&Row<'_>| row.texts().all(|cell| cell.starts_with(char::is_numeric));
    let rows = rows.iter().filter(numbered);
    let lengths: HashSet<_> = rows.clone().map(|row| row.cells.len()).collect();
    match rows.max_by_key(|row| (row.cells.len(), Reverse(row.line))) {
        Some(row) if lengths.len() > 3 => refuse!(
            row.line,
            "this row has {} cells and others have fewer, as in lists of neighbours; use --format metis for those, or --format edges to read only the first two",
            row.cells.len()
        ),
        _ => Ok(()),
    }
}

/// GEXF would pass for GraphML, as both are XML.
pub(super) fn refuse_gexf(text: &str) -> Parsed<()> {
    let tags = text.trim_start().strip_prefix('<').unwrap_or("");
    let root = tags.split('<').find(|tag| !tag.starts_with(['?', '!']));
    if root.is_some_and(|tag| tag.split([' ', '\t', '\n', '>']).next() == Some("gexf")) {
        refuse!(None, "this looks like GEXF, which is not read; export GraphML");
    }
    Ok(())
}

/// The format that a supposed table plainly has instead, and the line that shows it.
pub(crate) fn disguised(text: &str) -> Option<(usize, GraphFormat)> {
    let content = lines(text).filter(|(_, text)| !text.is_empty());
    content.take(SAMPLE).find_map(|(line, text)| {
        let words: Vec<&str> = text.split_whitespace().take(5).collect();
        let counts = |words: [&str; 2]| words.iter().all(|word| word.parse::<u64>().is_ok());
        let format = match words[..] {
            ["p", "edge" | "edges" | "col" | "sp", n, m] if counts([n, m]) => GraphFormat::Dimacs,
            ["p", "tw" | "td" | "ds" | "cep", n, m] if counts([n, m]) => GraphFormat::Pace,
            ["%%MatrixMarket" | "%MatrixMarket", ..] => GraphFormat::MatrixMarket,
            ["<?xml" | "<graphml" | "<graphml>", ..] => GraphFormat::GraphMl,
            ["graph" | "node", "[", ..] => GraphFormat::Gml,
            ["graph" | "digraph" | "strict", ..]
                if text.contains('{') && !text.contains("{'") && !text.contains("{}") =>
            {
                GraphFormat::Dot
            }
            _ if text.starts_with(">>graph6<<") => GraphFormat::Graph6,
            _ => return None,
        };
        Some((line, format))
    })
}
