//! Names in formats that only number their vertices: comments such as `c vertex 2 "Bo"`.

use std::io::{self, Write};

use foldhash::HashSet;

use super::{Parsed, checked_name, lines};
use crate::Names;
use crate::names::{from_xml_text, xml_text};

pub(crate) fn write(out: &mut dyn Write, mark: char, names: &Names) -> io::Result<()> {
    let Names::Listed(names) = names else { return Ok(()) };
    (1..).zip(names).try_for_each(|(number, name)| write_one(out, mark, number, name))
}

pub(crate) fn write_one(
    out: &mut dyn Write,
    mark: char,
    number: usize,
    name: &str,
) -> io::Result<()> {
    writeln!(out, "{mark} vertex {number} \"{}\"", xml_text(name))
}

/// The line, number and name of each such comment in the comments that open the file.
pub(crate) fn find(text: &str, mark: char) -> impl Iterator<Item = (usize, u64, String)> {
    let opening =
        lines(text).take_while(move |(_, text)| text.is_empty() || text.starts_with(mark));
    opening.filter_map(move |(line, text)| {
        let (number, name) =
            text.strip_prefix(mark)?.strip_prefix(" vertex ")?.split_once(" \"")?;
        Some((line, number.parse().ok()?, from_xml_text(name.strip_suffix('"')?).into()))
    })
}

/// The names, if the comments give each vertex its own. Otherwise they are only comments.
pub(crate) fn read(
    text: &str,
    mark: char,
    vertices: u64,
    notes: &mut Vec<String>,
) -> Parsed<Names> {
    let found: Vec<_> = find(text, mark).collect();
    let distinct = found.iter().map(|(_, _, name)| name).collect::<HashSet<_>>().len();
    if distinct == found.len() && found.iter().map(|&(_, number, _)| number).eq(1..=vertices) {
        let names = found.iter().map(|(line, _, name)| checked_name(name, *line));
        return names.collect::<Parsed<_>>().map(Names::Listed);
    }
    if !found.is_empty() {
        notes
            .push("the comments do not name each vertex once, so the numbers are the names".into());
    }
    Ok(Names::Numbered(vertices as usize))
}
