//! Observed sequences of states.

use std::path::Path;

use super::sequence_layout::{Layout, NONE_MISSING, Shape, declares};
use crate::names::unguarded;
use crate::read::{
    Interner, Parsed, Row, Rows, SAMPLE, Source, excerpt, is_missing, is_number, lines, push,
    refuse, title_note,
};
use crate::{Names, ReadError, Separator};

/// How to read sequences. What is left as `None` is told from the file.
#[derive(Clone, Debug, Default)]
pub struct SequenceOptions {
    /// The column of a table that holds the states: its title, or its number from 1.
    pub column: Option<String>,
    /// The column that says which sequence a row belongs to.
    pub group: Option<String>,
    /// What separates the cells of a row.
    pub separator: Option<Separator>,
    /// Whether there is a header row.
    pub header: Option<bool>,
}

/// Sequences in which each state was seen right after the one before it.
#[derive(Clone, Debug, PartialEq)]
pub struct SequenceFile {
    /// The states, sorted: by size if all are whole numbers.
    pub names: Names,
    /// In the order of their first states in the file. None is empty.
    pub sequences: Vec<Vec<u32>>,
    /// What the reader decided or passed over, for the user to see.
    pub notes: Vec<String>,
}

impl SequenceFile {
    /// Reads a file, which may be compressed with gzip, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if it cannot be read, is malformed or ambiguous, or has no states.
    pub fn read(path: &Path, options: &SequenceOptions) -> Result<Self, ReadError> {
        Source::open(path)?.parse(|text| parse(text, options))
    }

    /// Reads the content of a file called `name`.
    ///
    /// # Errors
    /// As for [`SequenceFile::read`].
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &SequenceOptions,
    ) -> Result<Self, ReadError> {
        Source::from_bytes(name, bytes)?.parse(|text| parse(text, options))
    }
}

struct Collector {
    states: Interner,
    sequences: Vec<Vec<u32>>,
    /// Whether `NA` is a state.
    literal: bool,
    /// Whether a spreadsheet's apostrophe may stand before a name.
    guarded: bool,
    /// The first line with a missing value, and how many there are.
    missing: Option<(usize, usize)>,
}

impl Collector {
    /// Adds to the `open` sequence, begins one, or ends it at a missing value.
    #[inline]
    fn push(&mut self, open: &mut Option<usize>, cell: &str, line: usize) -> Parsed<()> {
        if is_missing(cell) && (!self.literal || cell.is_empty()) {
            self.missing.get_or_insert((line, 0)).1 += 1;
            *open = None;
            return Ok(());
        }
        let state = self.states.number(if self.guarded { unguarded(cell) } else { cell }, line)?;
        let at = *open.get_or_insert(self.sequences.len());
        if at == self.sequences.len() {
            push(&mut self.sequences, Vec::new(), line)?;
        }
        push(&mut self.sequences[at], state, line)
    }

    fn column<'a>(
        &mut self,
        text: &str,
        rows: &mut Rows<'a>,
        header: Option<&Row<'a>>,
    ) -> Parsed<()> {
        // This is how a column with no neighbours shows a missing value; an empty line is nothing.
        let searched = if text.contains("\"\"") { text } else { "" };
        let mut gaps = lines(searched).filter(|&(_, text)| text == "\"\"").peekable();
        let (mut row, mut open) = (Row::default(), None);
        while rows.read(&mut row)? {
            while let Some((line, _)) = gaps.next_if(|&(line, _)| line < row.line) {
                self.push(&mut open, "", line)?;
            }
            let mut cells = row.texts();
            let (Some(cell), None) = (cells.next(), cells.next()) else {
                refuse!(
                    row.line,
                    "the rows above have one state each, but this has {}; quote a name with blanks, or see --separator",
                    row.width()
                );
            };
            if header.is_some_and(|header| header.cells == row.cells) {
                open = None;
            } else {
                self.push(&mut open, cell, row.line)?;
            }
        }
        Ok(())
    }

    fn lines(&mut self, rows: &mut Rows<'_>, sample: &[Row<'_>]) -> Parsed<()> {
        let unused = |at: usize| {
            sample.len() > 1
                && sample.iter().all(|row| row.cells.get(at).is_some_and(|cell| cell.is_empty()))
        };
        let mut row = Row::default();
        while rows.read(&mut row)? {
            let (mut open, end) = (None, row.filled().last().map_or(0, |last| last + 1));
            for at in (0..end).filter(|&at| !row.cell(at).is_empty() || !unused(at)) {
                self.push(&mut open, row.cell(at), row.line)?;
            }
        }
        Ok(())
    }

    fn finish(self, mut notes: Vec<String>) -> Parsed<SequenceFile> {
        let ((names, places), mut sequences) = (self.states.into_sorted(), self.sequences);
        if names.is_empty() {
            refuse!(None, "there are no states in the file");
        }
        if let Some((line, count)) = self.missing {
            notes.push(format!(
                "missing values, across which no transition is counted: {count}, from line {line}"
            ));
        }
        sequences.iter_mut().flatten().for_each(|state| *state = places[*state as usize]);
        let names = Names::from_list(names);
        notes.extend(names.lookalikes("states"));
        Ok(SequenceFile { names, sequences, notes })
    }
}

fn parse(text: &str, options: &SequenceOptions) -> Parsed<SequenceFile> {
    let mut rows = Rows::new(text, options.separator);
    let (sample, blanks) = (rows.peek(SAMPLE)?, rows.separator() == Separator::Blanks);
    if sample.is_empty() {
        refuse!(None, "the file is empty");
    }
    let Layout { titles, header, shape } = Layout::new(text, &sample, blanks, options)?;
    let (top, mut row) = (&sample[titles], Row::default());
    for _ in 0..titles + usize::from(header) {
        rows.read(&mut row)?;
    }
    let mut notes = Vec::from_iter((titles > 0).then(|| title_note(top.line)));
    let mut found = Collector {
        states: Interner::for_text(text),
        sequences: Vec::new(),
        literal: declares(text, NONE_MISSING),
        guarded: header || !blanks,
        missing: None,
    };
    // Files that were joined repeat their header, but a row of numbers is an observation.
    let repeatable = header && !top.cells.iter().all(|cell| is_number(cell));
    match shape {
        Shape::Lines => found.lines(&mut rows, &sample[titles..])?,
        Shape::Column { doubtful } => {
            let first = top.texts().next().unwrap_or("");
            let repeatable = repeatable && !found.literal;
            found.column(text, &mut rows, repeatable.then_some(top))?;
            let once = |sequences: &[Vec<u32>]| {
                !sequences.iter().flatten().skip(1).any(|&state| state == 0)
            };
            if doubtful && once(&found.sequences) {
                notes.push(format!(
                    "{} on line {} is taken as a state; if it is a header, use --header yes",
                    excerpt(first),
                    top.line
                ));
            } else if header && options.header.is_none() && !first.eq_ignore_ascii_case("state") {
                notes.push(format!(
                    "{} is taken as a header; if it is a state, use --header no",
                    excerpt(first)
                ));
            }
        }
        Shape::Table { width: 1, .. } => {
            found.column(text, &mut rows, repeatable.then_some(top))?
        }
        Shape::Table { state, group, width } => {
            let (mut groups, mut open) = (Interner::for_text(text), vec![None]);
            while rows.read(&mut row)? {
                let cells = row.cells.len();
                let long = cells > width && row.cells[width..].iter().any(|cell| !cell.is_empty());
                // With a cell too many or too few, the state may be in another column.
                if long || cells < width && (blanks || cells == 1 || cells <= state) {
                    refuse!(
                        row.line,
                        "the row has {cells} cells, but the table has {width} columns"
                    );
                } else if repeatable && row.cells == top.cells {
                    open.fill(None);
                    continue;
                }
                let at = match group.map(|group| row.cell(group)) {
                    Some("") => refuse!(row.line, "the group is missing"),
                    Some(name) => groups.number(name, row.line)? as usize,
                    None => 0,
                };
                open.resize(open.len().max(at + 1), None);
                found.push(&mut open[at], row.cell(state), row.line)?;
            }
            if header && top.texts().any(|title| title == "time") && options.column.is_none() {
                notes.push("the times are passed over".into());
            }
        }
    }
    notes.extend(rows.comment_note());
    found.finish(notes)
}
