//! DIMACS, and PACE, which is the same without the letter before an edge.

use std::io::{self, Write};

use super::builder::{Builder, claimed, within_limit};
use super::write::Written;
use super::{GraphFile, name_comments};
use crate::read::{Parsed, excerpt, index, lines, refuse};

/// The `p` line.
#[derive(Clone, Copy)]
struct Problem {
    line: usize,
    vertices: u64,
    edges: u64,
}

pub(super) fn read(text: &str, mut graph: Builder) -> Parsed<GraphFile> {
    let mut problem = None;
    for (line, text) in lines(text) {
        let mut words = text.split_whitespace().peekable();
        let letter = words.next_if(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
        match (letter.unwrap_or("e").as_bytes(), problem) {
            _ if text.is_empty() => {}
            // The last is the mark with which DOS ended a file.
            ([b'c' | b'C' | b'#' | b'%' | 0x1a, ..], _) => {}
            (b"p" | b"P", None) => {
                problem = Some(Problem::new(&words.take(4).collect::<Vec<_>>(), line)?)
            }
            (b"p" | b"P", Some(_)) => refuse!(line, "there is a second 'p' line"),
            (_, None) => refuse!(
                line,
                "expected 'p edge VERTICES EDGES' before {}; for a plain edge list, use --format edges",
                excerpt(text)
            ),
            (b"e" | b"E" | b"a" | b"A", Some(Problem { vertices, .. })) => {
                let mut end = || index(words.next().unwrap_or(""), "vertex", vertices, line);
                let (a, b) = (end()? as u32, end()? as u32);
                graph.edge(a, b, words.next().unwrap_or(""), line)?;
            }
            // Vertex weights, geometry, a generator's parameters, and precoloured vertices.
            (b"n" | b"N" | b"d" | b"v" | b"x" | b"f", _) => {}
            _ => refuse!(line, "expected an edge such as 'e 1 2', but found {}", excerpt(text)),
        }
    }
    let Some(Problem { line, vertices, edges }) = problem else {
        refuse!(None, "there is no line 'p edge VERTICES EDGES'");
    };
    let listed = graph.listed().len() as u64;
    let names = name_comments::read(text, 'c', vertices, &mut graph.notes)?;
    let mut graph = graph.finish(names)?;
    let mismatch = format!("the header promises {edges} edges, but {listed} are listed");
    // Some headers count both directions of edges that are listed once.
    if 2 * listed == edges && listed > 0 && graph.repeated_edges == 0 {
        graph.notes.push(format!("{mismatch}: it is taken to count each twice"));
    } else if listed < edges {
        refuse!(line, "{mismatch}; is the file cut short?");
    } else if listed > edges && graph.edges.len() as u64 != edges {
        graph.notes.push(mismatch);
    }
    Ok(graph)
}

impl Problem {
    fn new(words: &[&str], line: usize) -> Parsed<Self> {
        let vertices = |text| claimed(text, "vertices", line);
        let (vertices, edges) = match *words {
            [kind @ ("cnf" | "wcnf" | "hs"), ..] => refuse!(line, "'p {kind}' is not a graph"),
            // PACE's two-layer graphs give the size of each layer.
            ["ocr", fixed, free, edges, ..] => {
                (within_limit(vertices(fixed)? + vertices(free)?, "vertices", line)?, edges)
            }
            [_, count, edges, ..] => (vertices(count)?, edges),
            _ => refuse!(line, "expected 'p edge VERTICES EDGES'"),
        };
        Ok(Self { line, vertices, edges: claimed(edges, "edges", line)? })
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    graph: Written<'_>,
    kind: &str,
    letter: &str,
) -> io::Result<()> {
    name_comments::write(out, 'c', graph.names)?;
    writeln!(out, "p {kind} {} {}", graph.names.count(), graph.edges.len())?;
    graph.edges.iter().try_for_each(|(a, b)| writeln!(out, "{letter}{} {}", a + 1, b + 1))
}
