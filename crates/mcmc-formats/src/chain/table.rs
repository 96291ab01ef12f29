//! A matrix as delimited text.

use ndarray::Array2;

use super::figures::{Digits, check_commas, is_figure};
use super::layout::{Layout, usual_width};
use super::row_sums::{Draft, entry_flaw};
use super::{Entries, MatrixFile, MatrixOptions, state_names};
use crate::read::{Fault, Parsed, Row, Rows, excerpt, figure, listing, position, refuse, serial};
use crate::{Names, Separator};

/// How many rows a table may lack, which keeps its memory in proportion to the file.
const MAX_MISSING: usize = 1000;

pub(super) fn read(text: &str, options: &MatrixOptions) -> Parsed<MatrixFile> {
    let mut reader = Rows::new(text, options.separator);
    let rows = reader.all()?;
    let mut notes = Vec::new();
    let mut layout = Layout::new(&rows, options.header, &mut notes)?;
    check_widths(&layout, options)?;
    // With blanks, a title has cells too, and nothing below bears out that they are names.
    if let (Separator::Blanks, None, None, Some(header)) =
        (reader.separator(), options.header, layout.labels, layout.header)
        && !header.texts().any(is_figure)
    {
        notes.push(format!(
            "line {} is taken as the names of the states; if it is a title, use --header no",
            header.line
        ));
    }
    if options.normalize || options.rates {
        check_commas(layout.body)?;
    }
    let mut titles = column_names(&layout)?;
    if let Some(titles) = &mut titles {
        drop_totals(&mut layout, titles, &mut notes);
    }
    let (body, columns, states) = (layout.body, &layout.columns, layout.columns.len());
    if body.len() > states || states - body.len() > MAX_MISSING + options.absorbing.len() {
        refuse!(
            body.get(states).map(|row| row.line),
            "a chain's matrix is square, but this one is {} by {states}; see also --header and --separator",
            body.len()
        );
    }
    let (names, places) = match_rows(&layout, titles, &mut notes)?;
    // The matrix is in proportion to the file only if the rows are as long as they should be.
    if let Some(row) = body.iter().find(|row| row.cells.len() + 1 < states) {
        refuse!(row.line, "the row has {} cells, but there are {states} states", row.width());
    }
    let (mut matrix, mut lines) = (Array2::zeros((states, states)), vec![None; states]);
    for (row, &from) in body.iter().zip(&places) {
        if lines[from].replace(row.line).is_some() {
            refuse!(row.line, "the state {} has a second row", excerpt(&names.get(from)));
        }
        for (to, (entry, &column)) in matrix.row_mut(from).iter_mut().zip(columns).enumerate() {
            let cell = row.cell(column);
            if options.rates && from == to && matches!(cell, "" | "-" | "–" | "—") {
                continue;
            }
            let placed = |cause| Fault::new(row.line, format!("in column {}, {cause}", column + 1));
            *entry = figure(cell, "entry", row.line).map_err(|fault| placed(fault.cause))?;
            if let Some(flaw) = entry_flaw(*entry, from == to, options) {
                return Err(placed(format!("the entry {flaw}")));
            }
        }
    }
    let file = MatrixFile { names, entries: Entries::Dense(matrix), notes };
    Draft { file, lines }.finish(options, || {
        let mut digits = vec![Digits::default(); states];
        for (row, &from) in body.iter().zip(&places) {
            columns.iter().for_each(|&column| digits[from].add(row.cell(column)));
        }
        Ok(Digits::slacks(&digits))
    })
}

fn check_widths(layout: &Layout<'_>, options: &MatrixOptions) -> Parsed<()> {
    let (usual, label) = (usual_width(layout.body), usize::from(layout.labels.is_some()));
    // A gap within a row is reported later, with its column.
    let odd = |row: &&Row<'_>| {
        let short = row.width() < usual
            && layout.columns.last().is_some_and(|&last| row.cells.len() <= last);
        (short
            || row.width() > usual
                && usual + 1 == layout.columns.len() + label
                && layout.body.len() > 2)
            && !(options.rates && row.width().abs_diff(usual) == 1)
    };
    if let Some(row) = layout.body.iter().find(odd) {
        refuse!(row.line, "the row has {} cells, but others have {usual}", row.width());
    }
    Ok(())
}

fn column_names(layout: &Layout<'_>) -> Parsed<Option<Vec<String>>> {
    let Some(header) = layout.header else { return Ok(None) };
    let (width, states) = (header.width(), layout.columns.len());
    let corner = usize::from(layout.labels.is_some() && width > states);
    if width - corner != states {
        refuse!(
            header.line,
            "the header names {} states, but the rows have {states} entries; if it is a title, use --header no",
            width - corner
        );
    }
    state_names(header.texts().skip(corner).map(|cell| (cell, header.line))).map(Some)
}

/// Leaves out a last column that is called a total and is one, and a last row so called that is no state.
fn drop_totals(layout: &mut Layout<'_>, titles: &mut Vec<String>, notes: &mut Vec<String>) {
    let total = |name: &str| ["total", "sum", "all"].contains(&name.to_lowercase().as_str());
    let [columns @ .., last] = &layout.columns[..] else { return };
    let adds_up = |row: &Row<'_>| {
        let value = |&column: &usize| figure(row.cell(column), "", 0).unwrap_or(f64::NAN);
        // A state that is entered half of the time is no total.
        value(last) != 0.5
            && (columns.iter().map(value).sum::<f64>() - value(last)).abs() <= 0.02 * value(last)
    };
    let column = titles.last().is_some_and(|title| total(title)) && layout.body.iter().all(adds_up);
    if column {
        titles.pop();
        layout.columns.pop();
        notes.push("the column of totals is passed over".into());
    }
    if let (Some(labels), [rest @ .., row]) = (layout.labels, layout.body)
        && total(row.cell(labels))
        && position(titles, row.cell(labels)).is_none()
        && !rest.is_empty()
    {
        layout.body = rest;
        notes.push("the row of totals is passed over".into());
    }
}

/// The names of the states, and the state of each row.
fn match_rows(
    layout: &Layout<'_>,
    titles: Option<Vec<String>>,
    notes: &mut Vec<String>,
) -> Parsed<(Names, Vec<usize>)> {
    let (body, states) = (layout.body, layout.columns.len());
    let labels =
        layout.labels.map(|at| state_names(body.iter().map(|row| (row.cell(at), row.line))));
    let in_order = (0..body.len()).collect();
    let (titles, labels) = match (titles, labels.transpose()?) {
        (None, None) => return Ok((Names::Numbered(states), in_order)),
        (None, Some(labels)) if labels.len() < states => {
            refuse!(
                None,
                "there are {} rows and {states} columns; name the columns in a header",
                labels.len()
            )
        }
        (Some(names), None) | (None, Some(names)) => {
            return Ok((Names::from_list(names), in_order));
        }
        (Some(titles), Some(labels)) => (titles, labels),
    };
    let places: Vec<_> = labels.iter().map(|label| position(&titles, label)).collect();
    if places.iter().all(Option::is_none) && serial(labels.iter().map(String::as_str)) {
        notes.push(
            "the first column only counts the rows, which are taken in the order of the columns"
                .into(),
        );
        return Ok((Names::from_list(titles), in_order));
    }
    if let Some(at) = places.iter().position(Option::is_none) {
        let known = listing(titles.iter().map(String::as_str));
        refuse!(
            body[at].line,
            "the row {} has no column; the columns are {known}",
            excerpt(&labels[at])
        );
    }
    Ok((Names::from_list(titles), places.into_iter().flatten().collect()))
}
