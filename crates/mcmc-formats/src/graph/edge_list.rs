//! Edge lists: an edge a row, with any separator, and perhaps a header and more columns.

use std::io::{self, Write};

use super::builder::Builder;
use super::heading::{Heading, ambiguous, titled_ends};
use super::impostors::{
    refuse_measurements, refuse_other_formats, refuse_ragged, refuse_split_names,
};
use super::vertices::Vertices;
use super::write::Written;
use super::{GraphFile, GraphOptions, name_comments};
use crate::Separator;
use crate::names::{guarded, table_cell, unguarded};
use crate::read::{Parsed, Row, Rows, SAMPLE, excerpt, is_missing, is_number, refuse, title_note};

/// The header that we write. It is never in doubt, whatever the vertices are called.
const HEADER: [&str; 2] = ["source", "target"];
/// Opens what we write with blanks, where other programs expect no header.
const NO_HEADER: &str = "# An edge a line, and no header.";

pub(super) fn read(text: &str, options: GraphOptions, mut graph: Builder) -> Parsed<GraphFile> {
    let told = options.header.or(text.starts_with(NO_HEADER).then_some(false));
    let mut rows = Rows::new(text, options.separator);
    let blanks = rows.separator() == Separator::Blanks;
    let sample = rows.peek(SAMPLE);
    let doubted =
        options.format.is_none() && !text.starts_with(NO_HEADER) && !text.starts_with(HEADER[0]);
    if doubted {
        refuse_other_formats(text, sample.as_deref().unwrap_or_default())?;
    }
    let sample = sample?;
    let Heading { titles, header, ends, weight, guessed, indexed } = Heading::new(&sample, told)?;
    if blanks && !header && options.format.is_none() {
        // The first row may be a title, which `check_first_edge` judges.
        refuse_split_names(sample.get(titles + 1..).unwrap_or_default())?;
    }
    if doubted && !(header && titled_ends(&sample[titles]).is_some()) {
        let edges = &sample[titles + usize::from(header)..];
        refuse_measurements(edges, ends)?;
        refuse_ragged(edges)?;
    }
    let mut row = Row::default();
    for _ in 0..titles + usize::from(header) {
        rows.read(&mut row)?;
    }
    if titles > 0 {
        graph.notes.push(title_note(sample[titles].line));
    }
    let header = header.then(|| ends.map(|end| row.cell(end)).map(String::from));
    if let (true, Some(header)) = (guessed, &header) {
        let [a, b] = header.each_ref().map(|title| excerpt(title));
        graph
            .notes
            .push(format!("{a} and {b} are taken as the titles of the two columns of vertices"));
    }
    let mut vertices = Vertices::for_text(text);
    for (line, _, name) in name_comments::find(text, '#') {
        vertices.number(&name, line)?;
    }
    let (body, mut alone) = (rows.clone(), Vec::new());
    // Whether a row like the header is an edge, once there is such a row.
    let mut joins_titles = None;
    while rows.read(&mut row)? {
        let (line, cells) = (row.line, ends.map(|end| row.cell(end)));
        let cells = if blanks { cells } else { cells.map(unguarded) };
        if blanks && header.is_none() {
            check_dictionary(&row)?;
        }
        // Files that were joined repeat their header.
        if header.as_ref().is_some_and(|header| *header == cells) {
            if !indexed && joins_titles.is_none() {
                let edge = could_be_edge(cells, body.clone(), ends)?;
                graph.notes.extend(
                    edge.then(|| {
                        format!("line {line} is like the header, and is taken as an edge")
                    }),
                );
                joins_titles = Some(edge);
            }
            if !joins_titles.unwrap_or_else(|| !row.cell(0).is_empty()) {
                continue;
            }
        }
        match cells {
            ["", ""] => refuse!(line, "an edge needs two vertices, but both cells are empty"),
            [a, ""] if ends[1] < row.cells.len() && row.filled().count() == 1 => {
                vertices.number(a, line)?;
                alone.push(line);
            }
            [a, ""] | ["", a] => {
                refuse!(line, "an edge needs two vertices, but the row has only {}", excerpt(a))
            }
            [a, b] => {
                let (a, b) = (vertices.number(a, line)?, vertices.number(b, line)?);
                let weight = if graph.keeps_weights() { weight_of(&row, weight) } else { "" };
                graph.edge(a, b, weight, line)?;
            }
        }
    }
    if let [first, ..] = alone[..] {
        let count = alone.len();
        graph
            .notes
            .push(format!("rows that name a vertex and no edge: {count}, from line {first}"));
    }
    if let Some(name) = vertices.names().iter().find(|name| is_missing(name)) {
        graph.notes.push(format!(
            "{} is taken as a vertex; if it is a missing value, remove its rows",
            excerpt(name)
        ));
    }
    if let Some(line) = rows.doubtful_comment {
        graph.notes.push(format!(
            "line {line} is taken as a comment; if it is an edge, quote its first name"
        ));
    } else if vertices.names().iter().any(|name| name.starts_with(['#', '%'])) {
        graph
            .notes
            .push("a line that begins with # or % is a comment, unless the name is quoted".into());
    }
    if let (None, [first, below @ ..]) = (told, &sample[titles..]) {
        let cells = ends.map(|end| first.cell(end));
        if header.is_none() {
            // Lists with blanks seldom have a header, but a title's words make a row of another width.
            let usual = blanks && below.iter().any(|row| row.cells.len() == first.cells.len());
            check_first_edge(first.line, cells, usual, &mut graph)?;
        } else if !indexed
            && (blanks || cells != HEADER)
            && vertices.names().iter().any(|name| cells.contains(&name.as_str()))
        {
            return Err(ambiguous(first.line, cells));
        }
    }
    let mut graph = GraphFile { header, ..vertices.finish(graph)? };
    graph.notes.extend(graph.names.lookalikes("vertices"));
    Ok(graph)
}

/// Whether one of the `titles` is a number, or a vertex in a row that is not just the two of them.
fn could_be_edge(titles: [&str; 2], mut rows: Rows<'_>, ends: [usize; 2]) -> Parsed<bool> {
    let (mut row, mut found) = (Row::default(), titles.into_iter().any(is_number));
    while !found && rows.read(&mut row)? {
        let cells = ends.map(|end| unguarded(row.cell(end)));
        found = cells != titles && cells.iter().any(|cell| titles.contains(cell));
    }
    Ok(found)
}

/// NetworkX writes its dictionary after two names, and does not quote those that have blanks.
fn check_dictionary(row: &Row<'_>) -> Parsed<()> {
    let opens = |at: &usize| row.cell(*at) == "{}" || row.cell(*at).starts_with("{'");
    if let Some(words @ 3..) = (2..row.cells.len()).find(opens) {
        refuse!(
            row.line,
            "there are {words} words before the {{…}}, so a name seems to have blanks; quote it, or write the file with tabs or commas"
        );
    }
    Ok(())
}

/// The cell of the weight, or the weight in the dictionary that NetworkX writes there.
fn weight_of<'a>(row: &'a Row<'_>, column: usize) -> &'a str {
    if !row.cell(column).starts_with('{') {
        return row.cell(column);
    }
    let mut from_key = row.cells[column..].iter().skip_while(|cell| !cell.ends_with("'weight':"));
    from_key.nth(1).map_or("", |cell| cell.trim_end_matches([',', '}']))
}

/// Two words that never come again may be a header that we do not know.
fn check_first_edge(line: usize, cells: [&str; 2], usual: bool, graph: &mut Builder) -> Parsed<()> {
    let [(0, 1), rest @ ..] = graph.listed() else { return Ok(()) };
    let words = cells.iter().all(|cell| cell.starts_with(char::is_alphabetic));
    if !words || rest.is_empty() || rest.iter().any(|&(a, b)| a.min(b) < 2) {
        return Ok(());
    }
    // In a matching no name comes again.
    let matching = rest.iter().zip(1..).all(|(&edge, row)| edge == (2 * row, 2 * row + 1));
    if !usual && !matching {
        return Err(ambiguous(line, cells));
    }
    graph
        .notes
        .push(format!("line {line} is taken as an edge; if it is a header, use --header yes"));
    Ok(())
}

pub(super) fn write(
    out: &mut dyn Write,
    graph: Written<'_>,
    separator: Separator,
) -> io::Result<()> {
    let (blanks, mark) = (separator == Separator::Blanks, char::from(separator.byte()));
    let name = |vertex: u32| graph.names.get(vertex as usize);
    let cell = |vertex: u32| {
        let name = name(vertex);
        table_cell(&if blanks { name.as_ref().into() } else { guarded(&name) }, blanks)
    };
    let mut joined = vec![false; graph.names.count()];
    graph.edges.iter().flat_map(|&(a, b)| [a, b]).for_each(|end| joined[end as usize] = true);
    let mut isolated = (0..joined.len() as u32).filter(|&vertex| !joined[vertex as usize]);
    if blanks {
        writeln!(out, "{NO_HEADER}")?;
        isolated.try_for_each(|vertex| {
            name_comments::write_one(out, '#', vertex as usize + 1, &name(vertex))
        })?;
    } else {
        writeln!(out, "{}{mark}{}", HEADER[0], HEADER[1])?;
        // A tab at the end of a line is easily lost.
        let none = if separator == Separator::Tab { "\"\"" } else { "" };
        isolated.try_for_each(|vertex| writeln!(out, "{}{mark}{none}", cell(vertex)))?;
    }
    graph.edges.iter().try_for_each(|&(a, b)| {
        let (a, b) = (cell(a), cell(b));
        let (a, b) = if [&*a, &*b] == HEADER { (b, a) } else { (a, b) };
        writeln!(out, "{a}{mark}{b}")
    })
}
