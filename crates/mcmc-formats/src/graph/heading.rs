//! Where the edges of a table begin, and which columns hold them.

use crate::read::{Fault, MAX_TITLES, Parsed, Row, excerpt, is_number, refuse};

const SOURCES: [&str; 9] =
    ["source", "src", "from", "origin", "start", "tail", "sender", "parent", "orig"];
const TARGETS: [&str; 12] = [
    "target",
    "tgt",
    "dst",
    "dest",
    "destination",
    "to",
    "end",
    "head",
    "receiver",
    "recipient",
    "child",
    "trg",
];
/// Titles of a first column that only counts the edges.
const SERIALS: [&str; 4] = ["id", "index", "edge", "row"];
pub(super) struct Heading {
    /// The rows above the header, or above the first edge if there is none.
    pub titles: usize,
    pub header: bool,
    pub ends: [usize; 2],
    pub weight: usize,
    /// Whether the header, or which of its columns are the ends, was told from its shape alone.
    pub guessed: bool,
    /// Whether the first column is an index with no title, which tells the header from an edge.
    pub indexed: bool,
}

pub(super) fn ambiguous(line: usize, [a, b]: [&str; 2]) -> Fault {
    let (a, b) = (excerpt(a), excerpt(b));
    Fault::new(
        line,
        format!(
            "{a} and {b} could be a header or an edge; say which with --header yes or --header no"
        ),
    )
}

/// A column's title without letter case, punctuation and filler: `FromNodeId` is `from`.
fn stem(title: &str) -> String {
    let letters: String = title.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    ["node", "vertex", "name", "id"].iter().fold(letters, |stem, filler| stem.replace(filler, ""))
}

fn column(row: &Row<'_>, words: &[&str]) -> Option<usize> {
    let rank = |at| {
        let stem = stem(row.cell(at));
        Some((words.iter().position(|&word| word == stem)?, at))
    };
    let worded = |&at: &usize| row.cell(at).contains(char::is_alphabetic);
    row.filled().filter(worded).filter_map(rank).min().map(|(_, at)| at)
}

pub(super) fn titled_ends(row: &Row<'_>) -> Option<[usize; 2]> {
    Some([column(row, &SOURCES)?, column(row, &TARGETS)?])
}

/// Whether a row has only words, and one of its first `columns` stands over nothing but numbers.
fn heads_numbers(row: &Row<'_>, below: &[Row<'_>], columns: usize) -> bool {
    let numeric = |at: usize| {
        let mut cells =
            below.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    // A stray word in a row of numbers is a name or a slip, not a header.
    !row.filled().any(|at| is_number(row.cell(at))) && row.filled().take(columns).any(numeric)
}

/// Whether a row has the titles that pandas gives to columns with none: 0, 1, 2, …
fn numbers_columns(row: &Row<'_>) -> bool {
    row.texts().enumerate().all(|(at, title)| title == at.to_string())
}

/// Whether a row's first cell is empty above whole numbers, as pandas and R write an index.
fn heads_index(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let indexed =
        |other: &Row<'_>| other.cell(0).parse::<u64>().is_ok() || other.cells == row.cells;
    row.cell(0).is_empty() && !below.is_empty() && below.iter().all(indexed)
}

/// Whether a row with two cells or more is a header as pandas or R writes it by default.
fn heads_frame(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    if heads_index(row, below) {
        return numbers_columns(row) || !row.texts().any(is_number);
    }
    let named = |at: usize| below.iter().all(|other| !is_number(other.cell(at)));
    numbers_columns(row) && row.cell(0) == "0" && !below.is_empty() && (named(0) || named(1))
}

/// Two titles like `gene1` and `gene2`, unless the names below are of the same pattern.
fn paired_ends(row: &Row<'_>, below: &[Row<'_>]) -> Option<[usize; 2]> {
    let titles: Vec<_> =
        row.filled().take(20).map(|at| (at, row.cell(at).to_lowercase())).collect();
    titles.iter().find_map(|(first, title)| {
        [('1', '2'), ('a', 'b')].into_iter().find_map(|(one, two)| {
            let shared =
                title.strip_suffix(one).filter(|shared| shared.len() >= 4 && !is_number(shared))?;
            let (second, _) =
                titles.iter().find(|(_, title)| title.strip_suffix(two) == Some(shared))?;
            let alike = |row: &Row<'_>| {
                row.cells.iter().any(|cell| cell.to_lowercase().starts_with(shared))
            };
            (!below.is_empty() && !below.iter().any(alike)).then_some([*first, *second])
        })
    })
}

/// Whether a row has at most `spare` more cells than the rows below. A title's words may be more.
fn fits(row: &Row<'_>, below: &[Row<'_>], spare: usize) -> bool {
    below.is_empty() || below.iter().any(|other| other.width() + spare >= row.width())
}

impl Heading {
    /// Judges by the first rows. `header` is what the user said, if anything.
    pub(super) fn new(rows: &[Row<'_>], header: Option<bool>) -> Parsed<Self> {
        if header == Some(false) || rows.is_empty() {
            return Ok(Self::bare(rows, 0));
        }
        let known = (0..rows.len().min(MAX_TITLES + 1)).find_map(|at| {
            let (row, below) = (&rows[at], &rows[at + 1..]);
            let ends = titled_ends(row).or_else(|| paired_ends(row, below))?;
            fits(row, below, 1).then_some((at, ends))
        });
        let Some((at, ends)) = known else { return Self::by_shape(rows, header.is_some()) };
        let row = &rows[at];
        // Otherwise the rows above may be edges, and this one too.
        let is_title = |above: &Row<'_>| {
            let unlike = above.width() != row.width() || rows[at - 1].line + 1 < row.line;
            above.width() == 1 || heads_numbers(above, &rows[at + 1..], 2) || unlike && at <= 3
        };
        if header.is_none() && !rows[..at].iter().all(is_title) {
            return Err(ambiguous(row.line, ends.map(|end| row.cell(end))));
        }
        Self::under(rows, at, ends)
    }

    /// For a table with no titles that we know. `promised` is whether the user says it has a header.
    fn by_shape(rows: &[Row<'_>], promised: bool) -> Parsed<Self> {
        let first = rows.iter().take(MAX_TITLES + 1).position(|row| row.width() > 1).unwrap_or(0);
        let wordy = |row: &Row<'_>| !row.filled().any(|at| is_number(row.cell(at)));
        let heads = |&at: &usize| {
            // A row like the one above it needs more than a stray word in a late column.
            let like_above = at > first && rows[at].width() == rows[first].width();
            heads_numbers(&rows[at], &rows[at + 1..], if like_above { 2 } else { usize::MAX })
        };
        let above_numbers =
            (0..rows.len().min(first + 2)).take_while(|&at| wordy(&rows[at])).find(heads);
        let at = above_numbers.unwrap_or(first);
        let row = &rows[at];
        let serial = |&at: &usize| {
            row.width() > 2 && SERIALS.contains(&row.cell(at).to_lowercase().as_str())
        };
        let mut columns = row.filled().skip_while(serial);
        let below = &rows[at + 1..];
        let is_header =
            promised || (above_numbers.is_some() || heads_frame(row, below)) && fits(row, below, 0);
        if let (true, Some(a), Some(b)) = (is_header, columns.next(), columns.next()) {
            return Ok(Self {
                guessed: !promised || row.width() > 2,
                ..Self::under(rows, at, [a, b])?
            });
        }
        if above_numbers.is_some() {
            return Ok(Self::bare(rows, at + 1));
        }
        if row.cell(0).is_empty()
            && row.width() > 1
            && below.iter().any(|row| !row.cell(0).is_empty())
        {
            refuse!(row.line, "the first cell is empty; if the row is a header, use --header yes");
        }
        let top = &rows[0];
        if first > 0 && wordy(top) && top.cells.len() > 1 {
            let name = excerpt(top.cell(top.filled().next().unwrap_or(0)));
            refuse!(
                top.line,
                "{name} could be a title or a vertex; put # before a title, or use --header no"
            );
        }
        let phrases = rows[..first]
            .iter()
            .all(|row| row.cells.len() == 1 && wordy(row) && row.cell(0).contains(' '));
        Ok(Self::bare(rows, if phrases { first } else { 0 }))
    }

    /// No header: the edges are in the first columns that are not empty.
    fn bare(rows: &[Row<'_>], titles: usize) -> Self {
        let first = rows[titles..].iter().filter_map(|row| row.filled().next()).min().unwrap_or(0);
        Self {
            titles,
            header: false,
            ends: [first, first + 1],
            weight: first + 2,
            guessed: false,
            indexed: false,
        }
    }

    fn under(rows: &[Row<'_>], at: usize, ends: [usize; 2]) -> Parsed<Self> {
        let row = &rows[at];
        let weight = column(row, &["weight", "weights"]).unwrap_or(ends[0].max(ends[1]) + 1);
        // R's `write.table` counts the rows in a column that has no title.
        let counted = |(number, below): (usize, &Row<'_>)| {
            below.filled().count() == row.cells.len() + 1 && below.cell(0) == number.to_string()
        };
        if rows.len() > at + 2 && (1..).zip(&rows[at + 1..]).all(counted) {
            let cause = "the rows have a column more than the header, and the first may only count them; give it a title";
            return Err(Fault::new(row.line, cause));
        }
        let indexed = heads_index(row, &rows[at + 1..]);
        Ok(Self { titles: at, header: true, ends, weight, guessed: false, indexed })
    }
}
