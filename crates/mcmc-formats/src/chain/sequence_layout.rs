//! Whether a file of observations is a column, a table, or a sequence a line.

use foldhash::{HashMap, HashSet};

use super::SequenceOptions;
use super::layout::usual_width;
use crate::graph::disguised;
use crate::read::{
    MAX_TITLES, Parsed, Row, SAMPLE, as_number, distinct, excerpt, is_fraction, is_missing,
    is_number, listing, position, refuse,
};

/// Comments that settle what the content of a file that we write would leave open.
pub(super) const STATE_A_LINE: &str = "# A state a line, and no header.";
pub(super) const PATH_A_LINE: &str = "# A path a line, and no header.";
pub(super) const NONE_MISSING: &str = "# No value is missing.";
/// Lines of so few words could be the name of one state, or the rows of a table.
pub(super) const SHORT_LINE: usize = 3;

/// Fewer fractions than this may be the levels of a scale, however seldom each is seen.
const FEW_LEVELS: usize = 8;

/// Whether a cell has decimals. `1/2` is more likely a genotype.
pub(super) fn is_measured(cell: &str) -> bool {
    !cell.contains('/') && is_fraction(cell)
}

pub(super) fn declares(text: &str, comment: &str) -> bool {
    text.starts_with('#') && text.lines().take(2).any(|line| line == comment)
}

pub(super) fn is_title(cell: &str) -> bool {
    ["state", "states", "status", "sequence", "value"]
        .iter()
        .any(|title| cell.eq_ignore_ascii_case(title))
}

pub(super) fn is_word(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !is_missing(cell)
}

pub(super) enum Shape {
    /// A state a row, and nothing else. `doubtful` is whether the first could be a header.
    Column { doubtful: bool },
    /// A state a row, among `width` cells.
    Table { state: usize, group: Option<usize>, width: usize },
    /// A sequence a row.
    Lines,
}

pub(super) struct Layout {
    pub titles: usize,
    pub header: bool,
    pub shape: Shape,
}

fn recurs(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let cells: HashSet<_> = row.texts().collect();
    below.iter().flat_map(Row::texts).any(|cell| cells.contains(cell))
}

/// Whether some column shares no value with the others, as is usual in a table.
fn has_own_column(rows: &[Row<'_>]) -> bool {
    let (mut homes, mut mixed) = (HashMap::default(), HashSet::default());
    for (column, cell) in rows.iter().flat_map(|row| row.texts().enumerate()) {
        let home = *homes.entry(cell).or_insert(column);
        if home != column {
            mixed.extend([home, column]);
        }
    }
    mixed.len() < usual_width(rows)
}

impl Layout {
    /// Judges by the first `rows`, of which there is one at least.
    pub(super) fn new(
        text: &str,
        rows: &[Row<'_>],
        blanks: bool,
        options: &SequenceOptions,
    ) -> Parsed<Self> {
        if let Some(column) = &options.column {
            return Self::table(rows, column, options);
        }
        let bare = |shape| Ok(Self { titles: 0, header: false, shape });
        if options.group.is_none() && declares(text, STATE_A_LINE) {
            return bare(Shape::Column { doubtful: false });
        } else if options.group.is_none() && declares(text, PATH_A_LINE) {
            return bare(Shape::Lines);
        }
        let ours = |row: &Row<'_>| {
            let titles: Vec<_> = row.texts().take(4).map(str::to_lowercase).collect();
            matches!(&*titles.join(","), "path,state" | "state,time" | "path,state,time")
        };
        let told = options.header;
        if options.group.is_some()
            || told != Some(false) && rows.iter().take(MAX_TITLES + 1).any(ours)
        {
            return Self::table(rows, "state", options);
        }
        let check_content = || match told {
            None => refuse_other_content(text, rows),
            Some(_) => Ok(()),
        };
        let usual = usual_width(rows);
        let title = |&at: &usize| {
            let row = &rows[at];
            let prose = row.width() == 1 && row.texts().all(|cell| cell.contains(' ')) && !blanks;
            let unlike = if usual == 1 { row.width() > 1 || prose } else { prose };
            told != Some(false)
                && unlike
                && row.texts().any(is_word)
                && rows.len() > at + 2
                && !rows[at + 1..].iter().any(|other| other.cells == row.cells)
                && !row
                    .texts()
                    .collect::<HashSet<_>>()
                    .is_subset(&rows[at + 1..].iter().flat_map(Row::texts).collect())
        };
        let titles = (0..rows.len().min(MAX_TITLES)).take_while(title).count();
        let (top, below) = (&rows[titles], &rows[titles + 1..]);
        let lone = !below.is_empty() && !recurs(top, below) && distinct(top.texts());
        if rows[titles..].iter().all(|row| row.width() == 1) {
            let numbers =
                below.iter().flat_map(Row::texts).all(|cell| is_number(cell) || is_missing(cell));
            let wordy = lone && top.texts().all(is_word);
            // pandas gives the title 0 to a column that has none.
            let mut states = below.iter().flat_map(Row::texts).filter(|cell| !is_missing(cell));
            let series = top.texts().eq(["0"]) && !numbers && states.all(is_word);
            let header = told
                .unwrap_or(series || wordy && (numbers || titles > 0) || top.texts().all(is_title));
            if !top.texts().all(is_title) {
                check_content()?;
            }
            return Ok(Self {
                titles,
                header,
                shape: Shape::Column { doubtful: told.is_none() && !header && wordy },
            });
        }
        let even = below.iter().all(|row| row.cells.len() == top.cells.len());
        let tabular = even && (!blanks || top.width() <= SHORT_LINE);
        let headed = lone
            && top.texts().all(|cell| !is_number(cell))
            && (even && !blanks || below.len() > 1 && has_own_column(below));
        if told == Some(true) || told.is_none() && headed {
            refuse!(
                top.line,
                "choose the states with --column, from {}; for a sequence a line, use --header no",
                listing(top.texts())
            );
        }
        check_content()?;
        if told.is_none() && tabular && below.len() > 1 && has_own_column(&rows[titles..]) {
            refuse!(
                top.line,
                "this could be a table or a sequence a line; use --header no, and for a table --column with a number"
            );
        }
        if blanks && options.separator.is_none() {
            check_phrases(&rows[titles..])?;
        }
        Ok(Self { titles, header: false, shape: Shape::Lines })
    }

    fn table(rows: &[Row<'_>], column: &str, options: &SequenceOptions) -> Parsed<Self> {
        let (header, usual) = (options.header != Some(false), usual_width(rows));
        let top = &rows[..rows.len().min(MAX_TITLES + 1)];
        let full = |row: &Row<'_>| row.width() + 1 >= usual && (row.width() > 1 || usual == 1);
        let names = |row: &Row<'_>| position(&row.cells, column).is_some();
        let titles = top
            .iter()
            .position(|row| names(row) && full(row))
            .or_else(|| top.iter().position(names));
        let titles = titles.or_else(|| top.iter().position(full)).filter(|_| header).unwrap_or(0);
        let (row, below) = (&rows[titles], &rows[titles + 1..]);
        // R's `write.table` counts the rows in a column that has no title.
        let shift = usize::from(
            header
                && !below.is_empty()
                && below.iter().all(|other| other.width() == row.cells.len() + 1),
        );
        let find = |name: &str| {
            let named = position(&row.cells, name).filter(|_| header);
            let numbered =
                as_number(name).filter(|number| (1..=row.cells.len() as u64).contains(number));
            match (named, numbered) {
                (Some(at), _) if row.texts().filter(|&cell| cell == row.cell(at)).count() > 1 => {
                    refuse!(row.line, "two columns are called {}", excerpt(name))
                }
                (Some(at), _) => Ok(at + shift),
                (_, Some(_)) if options.header.is_none() => {
                    refuse!(
                        row.line,
                        "to choose a column by its number, add --header yes or --header no"
                    )
                }
                (_, Some(number)) => Ok(number as usize - 1 + shift),
                _ if header => refuse!(
                    row.line,
                    "there is no column {}; --column and --group take one of {}",
                    excerpt(name),
                    listing(row.texts())
                ),
                _ => refuse!(
                    row.line,
                    "with no header, the columns are 1 to {}, not {}",
                    row.cells.len(),
                    excerpt(name)
                ),
            }
        };
        let state = find(column)?;
        let paths =
            || find("path").ok().filter(|&at| at != state && column.eq_ignore_ascii_case("state"));
        let group = options.group.as_deref().map(find).transpose()?.or_else(paths);
        if group == Some(state) {
            refuse!(row.line, "--column and --group name the same column");
        }
        Ok(Self {
            titles,
            header,
            shape: Shape::Table { state, group, width: row.cells.len() + shift },
        })
    }
}

/// Any words would pass for states, so what plainly is something else is refused.
fn refuse_other_content(text: &str, rows: &[Row<'_>]) -> Parsed<()> {
    if let Some((line, format)) = disguised(text) {
        refuse!(line, "this looks like {format}; if it is a sequence a line, use --header no");
    }
    let cells = rows.iter().flat_map(|row| row.texts().map(|cell| (cell, row.line)));
    let cells = cells.take(SAMPLE);
    let mut fractions = cells.clone().filter(|&(cell, _)| is_measured(cell));
    let kinds = fractions.clone().map(|(cell, _)| cell).collect::<HashSet<_>>().len();
    // States come again and again, even if they are called 0.5 and 1.5.
    match fractions.next() {
        Some((cell, line)) if kinds >= FEW_LEVELS && 3 * kinds >= cells.count() => refuse!(
            line,
            "{} and others look like measurements or a matrix rather than states; to read it so, use --header yes or --header no, and for a table --column",
            excerpt(cell)
        ),
        _ => Ok(()),
    }
}

/// `light rain` on a line could be one state or two.
fn check_phrases(rows: &[Row<'_>]) -> Parsed<()> {
    let lines: HashSet<_> = rows.iter().map(|row| &row.cells).collect();
    let short = rows.iter().all(|row| row.width() <= SHORT_LINE);
    let singles = rows.iter().filter(|row| row.width() == 1).count();
    let phrase =
        |row: &&Row<'_>| row.width() > 1 && row.texts().any(|cell| cell.len() > 1 && is_word(cell));
    if let Some(row) = rows.iter().find(phrase)
        && (short && lines.len() < rows.len() || 2 * singles >= rows.len())
    {
        refuse!(
            row.line,
            "{} could be one state or a sequence; use --separator tab for a state a line, or --separator blanks",
            excerpt(&row.cells.join(" "))
        );
    }
    Ok(())
}
