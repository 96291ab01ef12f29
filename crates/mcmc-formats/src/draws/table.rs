//! Draws as a table: a draw a row, perhaps with the numbers of its chain and of itself.

use foldhash::HashSet;

use super::{DrawOptions, Part, numbered, stan};
use crate::data::Header;
use crate::graph::disguised;
use crate::read::{
    Fault, Interner, Parsed, Row, Rows, checked_name, could_group, excerpt, figure, grouping_doubt,
    is_missing, is_number, listing, position, push, refuse, serial,
};

/// Titles that number the rows: the chain's, then the draw's. Only the first family that a file
/// uses counts, so beside `.chain` a parameter may be called `draw`.
const COUNTERS: [&[&str]; 3] = [
    &[".chain", ".iteration", ".draw"],
    &["chain__", "iter__", "draw__"],
    &["chain", "iteration", "iter", "draw"],
];

/// How many rows must be without a number for a column to be left out.
const WITNESSES: usize = 50;

/// What each column is.
struct Columns {
    titles: Vec<String>,
    chain: Option<usize>,
    draw: Option<usize>,
    divergent: Option<usize>,
    parameters: Vec<usize>,
}

pub(super) fn parse(text: &str, options: DrawOptions) -> Parsed<Part> {
    if let (None, Some((line, format))) = (options.header, disguised(text)) {
        refuse!(
            line,
            "this looks like {format}; if it is a table of draws, use --header yes or --header no"
        );
    }
    let mut part = Part::default();
    let (titles, line, mut rows) = titles(text, options, &mut part.notes)?;
    let columns = Columns::new(titles, line, &rows.peek(WITNESSES)?, &mut part.notes)?;
    part.names = columns.parameters.iter().map(|&at| columns.titles[at].clone()).collect();

    let (mut labels, mut cells, mut row) =
        (Interner::for_text(text), Cells::default(), Row::default());
    let (mut places, mut lines, mut divergent) = (Vec::new(), Vec::new(), Vec::new());
    while rows.read(&mut row)? {
        // A spreadsheet quotes comments.
        if row.cell(0).starts_with("# ") || row.cell(0) == "#" {
            continue;
        }
        columns.check(&row)?;
        let mut number = |at: usize| {
            cells.number(&row.cells[at], row.line).map_err(|fault| {
                Fault::new(
                    fault.line,
                    format!("in {}, {}", excerpt(&columns.titles[at]), fault.cause),
                )
            })
        };
        for &at in &columns.parameters {
            push(&mut part.values, number(at)?, row.line)?;
        }
        divergent.extend(columns.divergent.map(&mut number).transpose()?.map(|flag| flag > 0.0));
        let draw = columns.draw.map_or(Ok(lines.len() as f64), &mut number)?;
        let chain = columns.chain.map_or("1", |at| row.cell(at));
        if is_missing(chain) || !draw.is_finite() {
            refuse!(row.line, "the number of the chain or of the draw is missing");
        }
        // NumPy writes chain 1 as 1.000e+00.
        let plain = chain.contains('.').then(|| chain.parse::<f64>().ok()).flatten();
        let plain = plain.map(|number| number.to_string());
        let chain = labels.number(plain.as_deref().unwrap_or(chain), row.line)?;
        push(&mut places, (chain, draw), row.line)?;
        push(&mut lines, row.line, row.line)?;
    }
    cells.check()?;

    let warmup = stan::warmup_rows(text, &lines);
    if warmup == lines.len() {
        refuse!(None, "there are no draws{}", if warmup > 0 { " after the warm-up" } else { "" });
    } else if warmup > 0 {
        part.notes.push(format!("{warmup} saved warm-up rows are dropped"));
    }
    let (labels, order) = labels.into_sorted();
    part.chains = labels.into_iter().map(|label| (label, Vec::new())).collect();
    for (row, &(chain, _)) in places.iter().enumerate().skip(warmup) {
        part.chains[order[chain as usize] as usize].1.push(row);
    }
    part.chains.retain(|(_, rows)| !rows.is_empty());
    if columns.draw.is_some() {
        for (label, rows) in &mut part.chains {
            put_in_order(label, rows, |row| (places[row].1, lines[row]))?;
        }
    }
    part.divergent = columns.divergent.map(|_| divergent);
    Ok(part)
}

/// The title of each column, their line, and the rows of draws.
fn titles<'a>(
    text: &'a str,
    options: DrawOptions,
    notes: &mut Vec<String>,
) -> Parsed<(Vec<String>, usize, Rows<'a>)> {
    let mut wanted = [COUNTERS.concat(), vec![stan::LOG_DENSITY]].concat();
    let mut header = Header::find(text, &wanted, options.separator)?;
    let numeric =
        |row: &Row<'_>| row.texts().all(|cell| cell.parse::<f64>().is_ok() || is_number(cell));
    // NumPy writes its header as a comment.
    if let Some(comment) = text.lines().next().and_then(|line| line.strip_prefix('#'))
        && numeric(&header.row)
    {
        wanted.extend(comment.split([' ', '\t', ',', ';']).find(|word| !word.is_empty()));
        header = Header::find(text, &wanted, options.separator)?;
    }
    let (row, line) = (&header.row, header.row.line);
    // pandas calls unnamed columns 0, 1, 2 and so on.
    let counts = row.width() > 1 && serial(row.texts());
    if options.header.unwrap_or(counts || !numeric(row)) {
        if counts && options.header.is_none() {
            notes.push(format!(
                "line {line} is taken as the header; if it is a draw, use --header no"
            ));
        }
        notes.append(&mut header.notes);
        let row_names = (0..header.shift).map(|_| Ok(String::new()));
        let titles = row.cells.iter().map(|cell| checked_name(cell.trim(), line));
        let mut titles: Vec<String> = row_names.chain(titles).collect::<Parsed<_>>()?;
        titles.truncate(header.width);
        return Ok((titles, line, header.body));
    }
    notes.push("there is no header, so every column is a parameter of one chain".into());
    let rows = Rows::new(text, options.separator);
    let width = rows.peek(1)?.first().and_then(|row| row.filled().last()).map_or(0, |at| at + 1);
    Ok((numbered(width), line, rows))
}

impl Columns {
    fn new(
        titles: Vec<String>,
        line: usize,
        sample: &[Row<'_>],
        notes: &mut Vec<String>,
    ) -> Parsed<Self> {
        let mut seen = HashSet::default();
        if let Some(title) = titles.iter().find(|title| !title.is_empty() && !seen.insert(*title)) {
            refuse!(line, "two columns are called {}", excerpt(title));
        }
        let find = |title: &&str| position(&titles, title);
        let family =
            COUNTERS.iter().find(|family| family.iter().any(|title| find(title).is_some()));
        let chain = family.and_then(|family| find(&family[0]));
        let mut draws: Vec<usize> =
            family.iter().flat_map(|family| &family[1..]).filter_map(find).collect();
        // Stan numbers no rows, so there such a column is the model's.
        if chain.is_none() && find(&stan::LOG_DENSITY).is_some() {
            draws.retain(|&at| titles[at].starts_with('.'));
        }
        let (mut parameters, mut statistics) = (Vec::new(), Vec::new());
        for (at, title) in titles.iter().enumerate() {
            if chain == Some(at) || draws.contains(&at) {
                continue;
            } else if title.is_empty() || title == "Unnamed: 0" {
                notes.push(format!("column {} has no name, and is left out", at + 1));
            } else if stan::is_statistic(title) {
                statistics.push(title.as_str());
            } else if !sample.is_empty() && sample.iter().all(|row| is_text(row.cell(at))) {
                notes.push(format!(
                    "the column {} holds no numbers, and is left out",
                    excerpt(title)
                ));
            } else {
                parameters.push(at);
            }
        }
        if parameters.is_empty() {
            refuse!(
                line,
                "no column is a parameter: {}",
                listing(titles.iter().map(|title| &**title))
            );
        } else if !statistics.is_empty() {
            let statistics = listing(statistics.into_iter()).replace('"', "");
            notes.push(format!("sampler statistics are left out: {statistics}"));
        }
        let divergent = find(&"divergent__");
        Ok(Self { titles, chain, draw: draws.first().copied(), divergent, parameters })
    }

    fn check(&self, row: &Row<'_>) -> Parsed<()> {
        let (cells, width) = (row.cells.len(), self.titles.len());
        if cells < width || row.cells[width..].iter().any(|cell| !cell.is_empty()) {
            refuse!(row.line, "the table has {width} columns, but the row has {cells}");
        } else if row.cells.iter().zip(&self.titles).all(|(cell, title)| cell == title) {
            refuse!(row.line, "the header comes again; give each run as a file of its own");
        }
        Ok(())
    }
}

/// Whether a cell is not even a misspelt number.
fn is_text(cell: &str) -> bool {
    !cell.contains(char::is_numeric) && Cells::default().number(cell, 0).is_err()
}

/// Reads cells as numbers, and remembers enough to tell what a comma in them means.
#[derive(Default)]
struct Cells {
    first_comma: Option<(String, usize)>,
    decimal_commas: bool,
    points: bool,
}

impl Cells {
    /// NaN and the infinities are kept: they are a fault of the run, which the verdict reports.
    fn number(&mut self, cell: &str, line: usize) -> Parsed<f64> {
        self.points = self.points || cell.contains('.');
        match cell.parse::<f64>() {
            Ok(number) if number.is_normal() => return Ok(number),
            Ok(number) if !cell.contains(|c: char| c.is_ascii_digit()) => return Ok(number),
            _ if cell == "NA" => return Ok(f64::NAN),
            _ if cell.eq_ignore_ascii_case("true") => return Ok(1.0),
            _ if cell.eq_ignore_ascii_case("false") => return Ok(0.0),
            _ => {}
        }
        if cell.contains(',') {
            self.first_comma.get_or_insert_with(|| (cell.into(), line));
            self.decimal_commas |= !could_group(cell, ',');
        }
        figure(cell, "value", line)
    }

    fn check(&self) -> Parsed<()> {
        match &self.first_comma {
            Some((cell, line)) if self.points || !self.decimal_commas => {
                Err(Fault::new(*line, grouping_doubt(cell)))
            }
            _ => Ok(()),
        }
    }
}

/// Sorts a chain's rows by their numbers, which must then rise in equal steps.
/// `place` gives a row's number and line.
fn put_in_order(
    label: &str,
    rows: &mut [usize],
    place: impl Fn(usize) -> (f64, usize),
) -> Parsed<()> {
    rows.sort_by(|&a, &b| place(a).0.total_cmp(&place(b).0));
    let pairs = || rows.windows(2).map(|pair| (place(pair[0]), place(pair[1])));
    let step = pairs().map(|(a, b)| b.0 - a.0).fold(f64::INFINITY, f64::min);
    let label = label.escape_debug();
    for ((before, earlier), (draw, line)) in pairs() {
        if draw == before {
            refuse!(
                line,
                "draw {draw} of chain {label} is on line {earlier} too; give each chain its own number in a column \"chain\", or its own file"
            );
        } else if step > 0.0 && draw - before > 1.5 * step {
            refuse!(line, "chain {label} has a gap: draw {draw} follows draw {before}");
        }
    }
    Ok(())
}
