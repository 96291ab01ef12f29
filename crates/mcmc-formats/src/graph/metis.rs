//! METIS: a header, then a line of neighbours for each vertex, blank if it has none.

use std::io::{self, Write};

use super::builder::{Builder, claimed};
use super::write::Written;
use super::{GraphFile, name_comments};
use crate::read::{Parsed, excerpt, index, lines, push, real, refuse, whole};

struct Header {
    vertices: u64,
    edges: u64,
    /// How many sizes and weights come before a vertex's neighbours.
    leading: u64,
    edge_weights: bool,
}

impl Header {
    fn new(text: &str, line: usize) -> Parsed<Self> {
        let mut words = text.split_whitespace();
        let vertices = claimed(words.next().unwrap_or(""), "vertices", line)?;
        let edges = claimed(words.next().unwrap_or(""), "edges", line)?;
        let code = words.next().unwrap_or("0");
        let Ok(bits @ 0..8) = u64::from_str_radix(code, 2) else {
            refuse!(
                line,
                "the format code must be up to three digits 0 or 1, not {}",
                excerpt(code)
            );
        };
        let weights = whole(words.next().unwrap_or("1"), "number of vertex weights", line)?.max(1);
        let leading = (bits >> 2).saturating_add((bits >> 1 & 1) * weights);
        Ok(Self { vertices, edges, leading, edge_weights: bits & 1 == 1 })
    }
}

pub(super) fn read(text: &str, mut graph: Builder) -> Parsed<GraphFile> {
    let mut content = lines(text).filter(|(_, text)| !text.starts_with('%'));
    let (top, header) = content.find(|(_, text)| !text.is_empty()).unwrap_or((1, ""));
    let Header { vertices, edges, leading, edge_weights } = Header::new(header, top)?;
    let mut vertex_lines = Vec::new();
    for (vertex, (line, text)) in (0..vertices as u32).zip(content.by_ref()) {
        push(&mut vertex_lines, line, line)?;
        let mut words = text.split_whitespace();
        for _ in 0..leading {
            real(words.next().unwrap_or(""), "vertex's weight", line)?;
        }
        while let Some(word) = words.next() {
            let neighbor = index(word, "vertex", vertices, line)? as u32;
            let weight = if edge_weights { words.next() } else { Some("") };
            let Some(weight) = weight else { refuse!(line, "the last neighbour has no weight") };
            graph.edge(vertex, neighbor, weight, line)?;
        }
    }
    if let Some((line, _)) = content.find(|(_, text)| !text.is_empty()) {
        refuse!(
            line,
            "the header promises {vertices} vertices, but there are more lines; for an edge list, use --format edges"
        );
    }
    let mut arcs: Vec<_> = graph.listed().iter().copied().filter(|(a, b)| a != b).collect();
    let (pairs, loops) = (arcs.len() / 2, graph.listed().len() - arcs.len());
    // Writers disagree on whether a loop counts as an edge, as half of one or not at all.
    let counted = (pairs as u64..=(pairs + loops) as u64).contains(&edges);
    if (vertex_lines.len() as u64) < vertices {
        let short = format!(
            "the header promises {vertices} vertices, but {} have a line",
            vertex_lines.len()
        );
        if !counted {
            refuse!(top, "{short}; is the file cut short?");
        }
        // Editors strip blank lines from the end.
        graph.notes.push(format!("{short}: the rest are isolated"));
    }
    arcs.sort_unstable();
    if let Some(&(a, b)) = arcs.iter().find(|&&(a, b)| arcs.binary_search(&(b, a)).is_err()) {
        let (line, a, b) = (vertex_lines[a as usize], a + 1, b + 1);
        refuse!(line, "vertex {a} lists {b} as a neighbour, but {b} does not list {a}");
    }
    drop(arcs);
    let names = name_comments::read(text, '%', vertices, &mut graph.notes)?;
    let mut graph = graph.finish(names)?;
    // That each edge is listed from both ends is no repeat.
    graph.repeated_edges = pairs - graph.edges.len();
    if !counted && ![graph.edges.len() as u64, 2 * pairs as u64].contains(&edges) {
        refuse!(top, "the header promises {edges} edges, but {pairs} are listed");
    }
    Ok(graph)
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    name_comments::write(out, '%', graph.names)?;
    writeln!(out, "{} {}", graph.names.count(), graph.edges.len())?;
    let mut arcs: Vec<_> = graph.edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
    arcs.sort_unstable();
    let mut arcs = arcs.into_iter().peekable();
    (0..graph.names.count()).try_for_each(|vertex| {
        let mut gap = "";
        while let Some((_, neighbor)) = arcs.next_if(|&(from, _)| from as usize == vertex) {
            write!(out, "{}{}", std::mem::replace(&mut gap, " "), neighbor + 1)?;
        }
        writeln!(out)
    })
}
