//! Where the edges of a table begin, and which columns hold them.

use crate::read::{Fault, Parsed, Row, excerpt};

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
/// How many rows may stand above a header.
const MAX_TITLES: usize = 10;

pub(super) struct Heading {
    /// The rows above the header, or above the first edge if there is none.
    pub titles: usize,
    pub header: bool,
    pub ends: [usize; 2],
    pub weight: usize,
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
    words.iter().find_map(|word| row.filled().find(|&at| stem(row.cell(at)) == *word))
}

fn titled_ends(row: &Row<'_>) -> Option<[usize; 2]> {
    Some([column(row, &SOURCES)?, column(row, &TARGETS)?])
}

fn is_number(cell: &str) -> bool {
    cell.replacen(',', ".", 1).parse::<f64>().is_ok_and(f64::is_finite)
}

/// Whether a row has words where all the rows below it have numbers.
fn heads_numbers(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let numeric = |at: usize| {
        let mut cells =
            below.iter().map(|row| row.cell(at)).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    // A stray word in a row of numbers is a name or a slip, not a header.
    !row.filled().any(|at| is_number(row.cell(at))) && row.filled().any(numeric)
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

impl Heading {
    /// Judges by the first rows. `header` is what the user said, if anything.
    pub(super) fn new(rows: &[Row<'_>], header: Option<bool>) -> Parsed<Self> {
        let margin =
            |rows: &[Row<'_>]| rows.iter().filter_map(|row| row.filled().next()).min().unwrap_or(0);
        let bare = |titles: usize| {
            let first = margin(&rows[titles..]);
            Self { titles, header: false, ends: [first, first + 1], weight: first + 2 }
        };
        if header == Some(false) || rows.is_empty() {
            return Ok(bare(0));
        }
        let width = |at: usize| rows[at].filled().count();
        let top = || 0..rows.len().min(MAX_TITLES + 1);
        let ends =
            |at: usize| titled_ends(&rows[at]).or_else(|| paired_ends(&rows[at], &rows[at + 1..]));
        // A title may have the very words, as in "Flights from Oslo to Rome".
        let fits = |at: usize| {
            at + 1 == rows.len() || (at + 1..rows.len()).any(|below| width(below) + 1 >= width(at))
        };
        if let Some((at, ends)) = top().filter(|&at| fits(at)).find_map(|at| Some((at, ends(at)?)))
        {
            let row = &rows[at];
            let set_apart = at > 0 && rows[at - 1].line + 1 < row.line;
            let is_title = |above: usize| {
                width(above) == 1
                    || heads_numbers(&rows[above], &rows[at + 1..])
                    || width(above) != width(at) && at <= 3
                    || set_apart && at <= 3
            };
            if header.is_none() && !(0..at).all(is_title) {
                return Err(ambiguous(row.line, ends.map(|end| row.cell(end))));
            }
            return Self::under(rows, at, ends);
        }
        let first = top().find(|&at| width(at) > 1).unwrap_or(0);
        let wordy = |at: usize| !rows[at].filled().any(|column| is_number(rows[at].cell(column)));
        let heads = |at: usize| heads_numbers(&rows[at], &rows[at + 1..]);
        // Rows of words above rows of numbers: the last is the header, and the others are titles.
        let last = top()
            .take_while(|&at| wordy(at) || width(at) == 1)
            .filter(|&at| at <= first + 1)
            .find(|&at| heads(at));
        let titles = last.unwrap_or(first);
        let mut filled = rows[titles].filled();
        Ok(match (filled.next(), filled.next()) {
            (Some(a), Some(b)) if last.is_some() || header.is_some() => {
                Self::under(rows, titles, [a, b])?
            }
            _ => bare(last.map_or(0, |title| title + 1)),
        })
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
        Ok(Self { titles: at, header: true, ends, weight })
    }
}
