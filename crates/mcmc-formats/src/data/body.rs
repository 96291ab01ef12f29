//! Which rows below the header are observations.

use super::header::Header;
use super::levels::Levels;
use super::numbers::{Numbers, check_marks};
use super::{Column, DataFile, Values};
use crate::Separator;
use crate::read::{
    Fault, MAX_TITLES, Parsed, Row, Rows, checked_name, excerpt, is_missing, is_number, lines,
    push, refuse,
};

/// What a spreadsheet calls a row that sums up the others.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "all", "mean", "average"];

enum Collector {
    Numbers(Numbers),
    Levels(Box<Levels>),
}

/// One reading of the rows.
#[derive(Default)]
struct Pass {
    lines: Vec<usize>,
    incomplete: usize,
    /// How often each wanted column was the first to be missing.
    gaps: Vec<usize>,
    notes: Vec<String>,
}

pub(super) fn read(text: &str, header: &Header<'_>, places: &[usize]) -> Parsed<DataFile> {
    // A column is read as numbers until it shows text, which is nearly always in its first row.
    // Starting again then is cheaper than keeping the text of every number.
    let mut textual = vec![false; places.len()];
    loop {
        let start = |&textual: &bool| {
            if textual {
                Collector::Levels(Box::default())
            } else {
                Collector::Numbers(Numbers::default())
            }
        };
        let mut collectors: Vec<_> = textual.iter().map(start).collect();
        let mut pass =
            Pass { gaps: vec![0; places.len()], notes: header.notes.clone(), ..Pass::default() };
        match pass.run(header, places, &mut collectors)? {
            Some(column) => textual[column] = true,
            None => return pass.finish(text, header, places, collectors),
        }
    }
}

impl Pass {
    /// Reads every row, unless it finds a column that is not numbers after all.
    fn run(
        &mut self,
        header: &Header<'_>,
        places: &[usize],
        collectors: &mut [Collector],
    ) -> Parsed<Option<usize>> {
        let (mut rows, mut row) = (header.body.clone(), Row::default());
        let (mut repeated, mut summary) = (None, None);
        // A lone column of text may well have its own name as a value.
        let repeatable = header.width > 1 || matches!(collectors, [Collector::Numbers(_)]);
        while rows.read(&mut row)? {
            if repeatable && row.cells == header.row.cells && !row.texts().all(is_number) {
                repeated.get_or_insert(row.line);
                continue;
            } else if summary.is_none() && !self.lines.is_empty() && is_foot(header, &row, &rows) {
                let first = excerpt(row.texts().next().unwrap_or(""));
                self.notes.push(format!(
                    "the foot of the table is passed over, from {first} on line {}",
                    row.line
                ));
                break;
            } else if !header.holds(&row) {
                return Err(misfit(header, &row));
            } else if let Some(column) =
                places.iter().position(|&at| is_missing(row.cell(at).trim()))
            {
                self.gaps[column] += 1;
                self.incomplete += 1;
                continue;
            }
            if summary.is_none() {
                summary = summary_label(header, &row).map(|label| (excerpt(label), row.line));
            }
            for (column, (collector, &at)) in collectors.iter_mut().zip(places).enumerate() {
                let cell = row.cell(at).trim();
                match collector {
                    Collector::Numbers(numbers) => {
                        if !numbers.push(cell, row.line)? {
                            return Ok(Some(column));
                        }
                    }
                    Collector::Levels(levels) => {
                        levels.push(cell, row.line).map_err(in_column(header.name(at)))?;
                    }
                }
            }
            push(&mut self.lines, row.line, row.line)?;
        }
        self.notes.extend(
            repeated.map(|line| format!("the header is repeated on line {line}, and passed over")),
        );
        self.notes.extend(summary.map(|(label, line)| {
            format!("line {line} is called {label}, but is kept as data; if it sums up other rows, remove it")
        }));
        self.notes.extend(rows.comment_note());
        Ok(None)
    }

    fn finish(
        mut self,
        text: &str,
        header: &Header<'_>,
        places: &[usize],
        collectors: Vec<Collector>,
    ) -> Parsed<DataFile> {
        let Some(last) = self.lines.last() else {
            let worst = self.gaps.iter().zip(places).max().filter(|_| self.incomplete > 0);
            let Some((gaps, &at)) = worst else {
                refuse!(header.row.line, "no rows follow the header");
            };
            let (name, rows) = (excerpt(header.name(at)), self.incomplete);
            refuse!(None, "no row is complete: {name} is missing in at least {gaps} of {rows}");
        };
        if header.row.cells.len() == 1 && text.contains("\"\"") {
            // This is how a column with no neighbours shows a missing value; an empty line is nothing.
            self.incomplete +=
                lines(text).skip(header.row.line).filter(|&(_, text)| text == "\"\"").count();
        }
        let numeric =
            collectors.iter().zip(places).filter_map(|(collector, &at)| match collector {
                Collector::Numbers(numbers) => Some((header.name(at), numbers)),
                Collector::Levels(_) => None,
            });
        let numeric: Vec<_> = numeric.collect();
        check_marks(&numeric, &mut self.notes)?;
        if let Some((name, _)) = numeric.iter().find(|(_, numbers)| numbers.ends_with_sum()) {
            self.notes.push(format!(
                "line {last} has the sum of {}, but is kept as data; if it is a total, remove it",
                excerpt(name)
            ));
        }
        let column = |(collector, &at)| {
            let name = checked_name(header.name(at), header.row.line)?;
            let values = match collector {
                Collector::Numbers(numbers) => Values::Numbers(numbers.values),
                Collector::Levels(levels) => {
                    levels.finish(&name, &mut self.notes).map_err(in_column(&name))?
                }
            };
            Ok(Column { name, values })
        };
        let columns = collectors.into_iter().zip(places).map(column).collect::<Parsed<_>>()?;
        Ok(DataFile { columns, lines: self.lines, incomplete: self.incomplete, notes: self.notes })
    }
}

/// Adds the column to a fault's place.
pub(super) fn in_column(name: &str) -> impl Fn(Fault) -> Fault {
    move |fault| Fault::new(fault.line, format!("in column {}, {}", excerpt(name), fault.cause))
}

fn summary_label<'a>(header: &Header<'_>, row: &'a Row<'_>) -> Option<&'a str> {
    let label = row.texts().next()?.trim_end_matches(':');
    (header.width > 1 && SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(label)))
        .then_some(label)
}

/// Whether only totals and remarks are left, from this row on.
fn is_foot(header: &Header<'_>, row: &Row<'_>, rest: &Rows<'_>) -> bool {
    let closing = |row: &Row<'_>| {
        // A row with every other cell empty is an incomplete one, unless it reads like a sentence.
        let remark = || {
            let first = row.cell(0);
            !is_number(first) && (!header.holds(row) || first.contains(": "))
        };
        summary_label(header, row).is_some()
            || header.width > 1 && row.cell(1).is_empty() && row.width() == 1 && remark()
    };
    closing(row)
        && rest
            .peek(MAX_TITLES)
            .is_ok_and(|rest| rest.len() < MAX_TITLES && rest.iter().all(closing))
}

pub(crate) fn misfit(header: &Header<'_>, row: &Row<'_>) -> Fault {
    let (cells, width) = (row.cells.len(), header.width);
    let advice = match header.body.separator() {
        _ if cells < width => "write NA for a missing value",
        Separator::Comma => "quote a value that has a comma",
        Separator::Blanks => "quote a value that has a blank",
        _ => "quote a value that has the separator",
    };
    Fault::new(
        row.line,
        format!("the table has {width} columns, but the row has {cells}; {advice}"),
    )
}
