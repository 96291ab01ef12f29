//! Which line names the columns, and what separates them.
//!
//! Each of the first lines is tried with each separator. The wanted names settle what the look of
//! a file cannot: a title is full of commas and blanks, and `1,5` may be one cell or two.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::Separator;
use crate::read::{
    Fault, MARKS, MAX_TITLES, Parsed, Row, Rows, SAMPLE, distinct, excerpt, is_comment, is_number,
    listing, position, refuse, serial, title_note,
};

/// How many rows below a line are held against it.
const WITNESSES: usize = 30;
/// The most columns that `.` stands for.
const MAX_REST: usize = 10_000;

pub(crate) struct Header<'a> {
    pub row: Row<'a>,
    /// The rows that follow.
    pub body: Rows<'a>,
    /// 1 if each row opens with a name that has no title, as from R's `write.table`.
    pub shift: usize,
    /// How many cells a row needs to reach the last title.
    pub width: usize,
    pub notes: Vec<String>,
    commented: bool,
    sample: Vec<Row<'a>>,
}

impl<'a> Header<'a> {
    fn new(text: &'a str, line: usize, separator: Separator, commented: bool) -> Option<Self> {
        let (row, body) = Rows::headed(text, line, separator).ok()?;
        let width = row.filled().last()? + 1;
        Some(Self { row, body, shift: 0, width, notes: Vec::new(), commented, sample: Vec::new() })
    }

    pub(crate) fn find(text: &'a str, wanted: &[&str], told: Option<Separator>) -> Parsed<Self> {
        let likely = Rows::new(text, told).separator();
        let separators = MARKS.into_iter().chain([Separator::Blanks]);
        let mut rivals = Vec::new();
        for separator in separators.filter(|&separator| told.is_none_or(|told| told == separator)) {
            let mut above: Vec<Row<'_>> = Vec::new();
            for mut header in candidates(text, separator) {
                let named = header.matches(wanted) > 0;
                let plain = separator == likely && !header.commented;
                if named || plain {
                    header.look_below();
                }
                let named = named && (plain || header.fits()) && !header.is_observation(&above);
                above.extend((!header.commented).then(|| header.row.clone()));
                if named || plain {
                    rivals.push((named, header));
                }
            }
        }
        // The first of the best, since marks come in the order that settles a tie.
        let best =
            rivals.into_iter().min_by_key(|(named, header)| Reverse(header.merit(*named, wanted)));
        let Some((_, mut header)) = best else {
            Rows::new(text, told).peek(1)?;
            refuse!(None, "the file is empty");
        };
        let (line, separator) = (header.row.line, header.body.separator());
        if told.is_none() && header.counts_or_has_decimals() {
            refuse!(
                header.sample[0].line,
                "the commas could mark decimals or follow row numbers; use --separator tab for decimals, or --separator comma"
            );
        }
        let top = Rows::new(text, Some(separator)).peek(1);
        if !top.is_ok_and(|top| top.iter().all(|row| row.line >= line)) {
            header.notes.push(title_note(line));
        }
        if header.shift > 0 {
            header.notes.push(
                "the header is a cell short, so the first column is taken as row names".into(),
            );
        }
        Ok(header)
    }

    /// The title of a column, counted with any row names.
    pub(crate) fn name(&self, place: usize) -> &str {
        self.row.cell(place - self.shift).trim()
    }

    /// Whether a row has a cell for each title, and nothing beyond the header.
    pub(crate) fn holds(&self, row: &Row<'_>) -> bool {
        row.cells.len() >= self.width
            && row.cells.iter().skip(self.row.cells.len() + self.shift).all(|cell| cell.is_empty())
    }

    /// Where each wanted column is in a row.
    pub(crate) fn places(&self, wanted: &[&str]) -> Parsed<Vec<usize>> {
        let (titles, line, mut places) = (self.titles(), self.row.line, Vec::new());
        let is_rest = |name: &str| name == "." && !titles.contains(&".");
        let named: HashSet<usize> =
            wanted.iter().filter_map(|name| position(&titles, name.trim())).collect();
        let rest = (0..titles.len()).filter(|at| !named.contains(at) && !titles[*at].is_empty());
        let mut names = Vec::new();
        for name in wanted.iter().map(|name| name.trim()) {
            if !is_rest(name) {
                names.push(name);
            } else if rest.clone().count() > MAX_REST {
                refuse!(line, "'.' stands for more than the limit of {MAX_REST} columns");
            } else {
                names.extend(rest.clone().map(|at| titles[at]));
            }
        }
        for name in names {
            let Some(at) = position(&titles, name).filter(|_| !name.is_empty()) else {
                return Err(self.unknown(name));
            };
            if titles[at + 1..].contains(&titles[at]) {
                refuse!(line, "two columns are called {}", excerpt(titles[at]));
            } else if places.contains(&(at + self.shift)) {
                refuse!(None, "the column {} is asked for twice", excerpt(titles[at]));
            }
            places.push(at + self.shift);
        }
        Ok(places)
    }

    fn unknown(&self, name: &str) -> Fault {
        let alike: Vec<_> = self.row.texts().filter(|title| same(title, name)).collect();
        let (name, titles) = (excerpt(name), listing(self.row.texts()));
        let cause = if alike.len() > 1 {
            format!("{name} could be any of the columns {}", listing(alike.into_iter()))
        } else if self.row.texts().all(is_number) {
            format!("there is no column {name}: the file needs a header, but begins with {titles}")
        } else if titles.contains(char::REPLACEMENT_CHARACTER) {
            format!("there is no column {name} among {titles}; save the file as UTF-8")
        } else {
            format!("there is no column {name}; the columns are {titles}")
        };
        Fault::new(self.row.line, cause)
    }

    fn titles(&self) -> Vec<&str> {
        self.row.cells.iter().map(|cell| cell.trim()).collect()
    }

    fn matches(&self, wanted: &[&str]) -> usize {
        wanted.iter().filter(|name| self.row.texts().any(|title| same(title, name))).count()
    }

    /// Takes a sample of the rows, and sees whether they open with names.
    fn look_below(&mut self) {
        // A malformed row is reported when the body is read.
        self.sample = self.body.sample(WITNESSES, Rows::read).map_while(Result::ok).collect();
        let (titles, sample) = (self.row.cells.len(), &self.sample);
        let names = sample.iter().map(|row| row.cell(0));
        let longer = sample.iter().all(|row| row.cells.len() == titles + 1)
            && sample.iter().any(|row| !row.cell(titles).is_empty());
        // A decimal comma or a blank within a value makes a row longer too.
        let split = titles == 1
            || self.body.separator() == Separator::Comma && names.clone().any(is_number);
        if longer && distinct(names.clone()) && (!split || self.body.at_quote() || serial(names)) {
            (self.shift, self.width) = (1, self.width + 1);
        }
    }

    fn fits(&self) -> bool {
        2 * self.sample.iter().filter(|row| self.holds(row)).count() >= self.sample.len().max(1)
    }

    /// Whether this is rather a row of data, one of whose values was asked for as a column.
    fn is_observation(&self, above: &[Row<'_>]) -> bool {
        let others = above.iter().chain(&self.sample);
        let others: Vec<_> =
            others.filter(|row| self.width == 1 || row.cells != self.row.cells).collect();
        let recurs = |at| others.iter().any(|row| row.cell(at) == self.row.cell(at));
        above.iter().any(|row| row.width() == self.row.width())
            && (self.row.texts().any(is_number) || self.row.filled().any(recurs))
    }

    fn merit(&self, named: bool, wanted: &[&str]) -> impl Ord + use<> {
        let marked = self.width > 1 && self.body.separator() != Separator::Blanks;
        // Without a name to go by, a header is known by its words.
        let wordy = named || !self.row.texts().any(is_number);
        let matches = if named { self.matches(wanted) } else { 0 };
        (named, wordy, self.fits(), matches, !self.commented, marked, self.width, self.shift == 0)
    }

    /// Whether one title stands over `1,5`, `2,3`, `3,8` and so on.
    fn counts_or_has_decimals(&self) -> bool {
        (self.shift, self.width, self.body.separator()) == (1, 2, Separator::Comma)
            && !self.body.at_quote()
            && self.sample.iter().all(|row| is_number(&row.cells.join(",")))
    }
}

fn same(title: &str, name: &str) -> bool {
    title.trim().to_lowercase() == name.trim().to_lowercase()
}

/// The first lines as headers. NumPy writes its header as a comment, and `% fat` looks like one.
fn candidates(text: &str, separator: Separator) -> Vec<Header<'_>> {
    let (mut found, mut rest, mut rows) = (Vec::new(), text, 0);
    for (line, content) in (1..=SAMPLE).zip(text.split_inclusive('\n')) {
        let commented = is_comment(content.trim_start());
        if let Some(header) = Header::new(rest, line, separator, commented) {
            rows += usize::from(!commented);
            found.push(header);
        }
        found.extend(
            rest.strip_prefix('#').and_then(|rest| Header::new(rest, line, separator, true)),
        );
        if rows > MAX_TITLES {
            break;
        }
        rest = &rest[content.len()..];
    }
    found
}
