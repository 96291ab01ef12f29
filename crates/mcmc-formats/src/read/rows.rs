//! The rows of a table, however it is separated.
//!
//! The `csv` crate cannot take a run of blanks as one separator, nor a quote after a blank.

use std::borrow::Cow;

use super::limits::{MAX_CELLS, MAX_ROWS};
use super::{Parsed, out_of_memory, push, refuse};

/// How many rows are looked at to find the header.
pub(crate) const SAMPLE: usize = 200;
/// A sample ends early once it has so many cells, but not before its third row.
const SAMPLE_CELLS: usize = 1 << 21;
/// How many rows may stand above a header.
pub(crate) const MAX_TITLES: usize = 10;

/// Whether a sample of up to [`SAMPLE`] rows may have ended before the file did.
pub(crate) fn is_cut(sample: &[Row<'_>]) -> bool {
    sample.len() == SAMPLE
        || sample.iter().map(|row| row.cells.len()).sum::<usize>() >= SAMPLE_CELLS
}

pub(crate) fn title_note(line: usize) -> String {
    format!("the text above line {line} is taken as a title")
}

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// Any run of spaces and tabs.
    Blanks,
    /// One tab.
    Tab,
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// `|`
    Pipe,
}

/// Rarest within a cell first, which settles a tie such as `1;2;0,5`.
pub(crate) const MARKS: [Separator; 4] =
    [Separator::Tab, Separator::Semicolon, Separator::Pipe, Separator::Comma];

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Blanks => b' ',
            Self::Tab => b'\t',
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Pipe => b'|',
        }
    }

    /// The mark that splits the most of the first lines, if it splits half of them.
    fn sniff(text: &str) -> Self {
        let sample = outlines(text, 200);
        // Tables of numbers mix tabs and spaces freely.
        let numeric = |line: &String| {
            let words = line.split_ascii_whitespace().take(2);
            words.filter(|word| word.parse::<f64>().is_ok()).count() == 2 && !line.contains("\t\t")
        };
        // Nor does a comma separate in `a b 0,5` or `(0,0) (0,1)`.
        let bracketed = |word: &str| {
            word.starts_with('(') && word.ends_with(')') && word.matches(')').count() == 1
        };
        let spaced = |line: &String| match line.split(' ').take(4).collect::<Vec<_>>()[..] {
            [a, b, ..] if bracketed(a) && bracketed(b) => true,
            [a, b, number] => {
                !format!("{a}{b}").contains([',', ';', '|', '\t'])
                    && number.replacen(',', ".", 1).parse::<f64>().is_ok()
            }
            _ => false,
        };
        if sample.iter().all(numeric) || sample.iter().all(spaced) {
            return Self::Blanks;
        }
        let split = |separator: Self| {
            // A tab at either end may be mere indentation.
            let splits = |line: &&String| line.trim().as_bytes().contains(&separator.byte());
            sample.iter().filter(splits).count()
        };
        let best = MARKS.into_iter().rev().max_by_key(|&mark| split(mark));
        let enough = |&mark: &Self| match split(mark) {
            0 => false,
            lines => 2 * lines >= sample.len() || lines >= split(Self::Blanks),
        };
        best.filter(enough).unwrap_or(Self::Blanks)
    }
}

/// The first rows, with each quoted cell, which may span lines, reduced to a quote.
fn outlines(text: &str, count: usize) -> Vec<String> {
    let (mut rows, mut row, mut quoted) = (Vec::new(), String::new(), false);
    for line in text.lines() {
        if rows.len() == count {
            break;
        } else if !quoted && (line.trim().is_empty() || is_comment(line.trim())) {
            continue;
        }
        for c in line.chars() {
            if quoted {
                quoted = c != '"';
            } else {
                quoted = c == '"'
                    && row.chars().next_back().is_none_or(|last| " \t,;|\"".contains(last));
                row.push(c);
            }
        }
        if !quoted {
            // NetworkX ends a line with a dictionary, whose commas separate nothing.
            row.truncate(row.find(" {'").unwrap_or(row.len()));
            rows.push(std::mem::take(&mut row));
        }
    }
    rows
}

pub(crate) fn is_comment(line: &str) -> bool {
    // A spreadsheet's errors are cells.
    const ERRORS: [&str; 6] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"];
    matches!(line.as_bytes(), [b'#' | b'%', ..] | [b'/', b'/', ..])
        && !ERRORS.iter().any(|error| line.starts_with(error))
}

/// The cells of a row, unquoted or trimmed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row<'a> {
    pub line: usize,
    pub cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    /// A cell, which is empty if the row is too short.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The cells that are not empty.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    /// How many cells are not empty.
    pub(crate) fn width(&self) -> usize {
        self.texts().count()
    }

    /// The columns that are not empty.
    pub(crate) fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }
}

/// Reads rows, passing over empty ones and lines that begin with `#`, `%` or `//`.
/// A clone looks ahead.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    rest: &'a str,
    line: usize,
    separator: Separator,
    /// The first comment so far that could as well be a row, like `#rust,#go`.
    pub doubtful_comment: Option<usize>,
}

impl<'a> Rows<'a> {
    /// Without a `separator`, it is that of Excel's `sep=` line, or what the first lines suggest.
    pub(crate) fn new(text: &'a str, separator: Option<Separator>) -> Self {
        let declared = MARKS.into_iter().find_map(|mark| {
            Some((mark, text.strip_prefix(&format!("sep={}\n", char::from(mark.byte())))?))
        });
        let (rest, line) = declared.map_or((text, 1), |(_, rest)| (rest, 2));
        let separator = separator.or(declared.map(|(mark, _)| mark));
        let separator = separator.unwrap_or_else(|| Separator::sniff(rest));
        Self { rest, line, separator, doubtful_comment: None }
    }

    /// The cells that `text` opens with, even if they look like a comment, and the rows after them.
    pub(crate) fn headed(
        text: &'a str,
        line: usize,
        separator: Separator,
    ) -> Parsed<(Row<'a>, Self)> {
        let mut rows = Self::resumed(text, line, separator);
        let mut row = Row { line, cells: Vec::new() };
        rows.skip_padding();
        rows.read_cells(&mut row.cells)?;
        Ok((row, rows))
    }

    /// The rows of `text`, which begins on `line`.
    pub(crate) fn resumed(text: &'a str, line: usize, separator: Separator) -> Self {
        Self { rest: text, line, separator, doubtful_comment: None }
    }

    /// How many bytes are left, and the line on which they begin.
    pub(crate) fn left(&self) -> (usize, usize) {
        (self.rest.len(), self.line)
    }

    /// Whether the next row opens with a quote.
    pub(crate) fn at_quote(&self) -> bool {
        self.rest.trim_start().starts_with('"')
    }

    /// Points at the first comment that could as well be a row.
    pub(crate) fn comment_note(&self) -> Option<String> {
        let line = self.doubtful_comment?;
        Some(format!("line {line} is taken as a comment; if it is not, quote its first cell"))
    }

    pub(crate) fn separator(&self) -> Separator {
        self.separator
    }

    /// Puts the next row in `row`, whose memory is reused. False at the end.
    pub(crate) fn read(&mut self, row: &mut Row<'a>) -> Parsed<bool> {
        while !self.rest.is_empty() {
            row.cells.clear();
            row.line = self.line;
            self.skip_padding();
            if !is_comment(self.rest) {
                self.read_cells(&mut row.cells)?;
            } else if self.separator != Separator::Blanks {
                let comment = self.rest.lines().next().unwrap_or("");
                if comment[1..].starts_with(char::is_alphanumeric)
                    && comment.as_bytes().contains(&self.separator.byte())
                {
                    self.doubtful_comment.get_or_insert(self.line);
                }
            }
            self.end_line();
            if row.filled().next().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// As [`Rows::read`] for cells of prose, where `#` opens no comment and a lone `""` is a row.
    pub(crate) fn read_prose(&mut self, row: &mut Row<'a>) -> Parsed<bool> {
        while !self.rest.is_empty() {
            row.cells.clear();
            row.line = self.line;
            self.skip_padding();
            let quoted = self.rest.starts_with('"');
            self.read_cells(&mut row.cells)?;
            self.end_line();
            if row.filled().next().is_some() || quoted && row.cells.len() == 1 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Up to `count` of the rows to come, which are left to be read.
    pub(crate) fn peek(&self, count: usize) -> Parsed<Vec<Row<'a>>> {
        self.sample(count, Self::read).collect()
    }

    /// The same rows one by one, as `read` finds them. Very wide rows are fewer.
    pub(crate) fn sample(
        &self,
        count: usize,
        read: fn(&mut Self, &mut Row<'a>) -> Parsed<bool>,
    ) -> impl Iterator<Item = Parsed<Row<'a>>> + use<'a> {
        let (mut ahead, mut cells) = (self.clone(), 0);
        (0..count).map_while(move |at| {
            let mut row = Row::default();
            let found = (at < 3 || cells < SAMPLE_CELLS).then(|| read(&mut ahead, &mut row))?;
            cells += row.cells.len();
            found.map(|found| found.then_some(row)).transpose()
        })
    }

    /// Reads all the rows that are left.
    pub(crate) fn all(&mut self) -> Parsed<Vec<Row<'a>>> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while self.read(&mut row)? {
            let (line, mut cells) = (row.line, Vec::new());
            if rows.len() == MAX_ROWS {
                refuse!(line, "the table has more than the limit of {MAX_ROWS} rows");
            } else if cells.try_reserve_exact(row.cells.len()).is_err() {
                // Even the message may need their memory.
                drop(rows);
                return Err(out_of_memory(line));
            }
            cells.append(&mut row.cells);
            push(&mut rows, Row { line, cells }, line)?;
        }
        Ok(rows)
    }

    fn end_line(&mut self) {
        let end = self.rest.bytes().position(|byte| byte == b'\n');
        self.rest = end.map_or("", |end| &self.rest[end + 1..]);
        self.line += 1;
    }

    fn skip_padding(&mut self) {
        let pads = |&byte: &u8| byte == b' ' || byte == b'\t' && self.separator != Separator::Tab;
        self.rest = &self.rest[self.rest.bytes().take_while(pads).count()..];
    }

    fn read_cells(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Parsed<()> {
        let (mark, blanks) = (self.separator.byte(), self.separator == Separator::Blanks);
        let ends = |byte: u8| byte == mark || byte == b'\n' || blanks && byte == b'\t';
        loop {
            if self.rest.starts_with('"') {
                push(cells, self.quoted()?, self.line)?;
                if !blanks {
                    self.skip_padding();
                }
                if !self.rest.bytes().next().is_none_or(ends) {
                    refuse!(self.line, "text follows a closing quote; a quote within is \"\"");
                }
            } else {
                let end = self.rest.bytes().position(ends).unwrap_or(self.rest.len());
                let (cell, rest) = self.rest.split_at(end);
                if blanks && matches!(cell, "" | "#") {
                    return Ok(());
                }
                push(cells, cell.trim().into(), self.line)?;
                self.rest = rest;
            }
            if self.rest.bytes().next().is_none_or(|byte| byte == b'\n') {
                return Ok(());
            }
            self.rest = &self.rest[1..];
            self.skip_padding();
            if cells.len() == MAX_CELLS {
                refuse!(self.line, "the row has more than the limit of {MAX_CELLS} cells");
            }
        }
    }

    fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        let (inside, mut end) = (&self.rest[1..], 0);
        loop {
            let Some(quote) = inside[end..].find('"') else {
                refuse!(self.line, "a quote is opened and never closed");
            };
            end += quote;
            if !inside[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        let cell = &inside[..end];
        self.rest = &inside[end + 1..];
        self.line += cell.matches('\n').count();
        Ok(if cell.contains('"') { cell.replace("\"\"", "\"").into() } else { cell.into() })
    }
}
