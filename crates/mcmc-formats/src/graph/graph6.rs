//! Brendan McKay's graph6 and sparse6: a graph a line, in characters that carry six bits each.
//!
//! petgraph reads graph6 too, but panics on bad input.

use std::io::{self, Write};

use super::GraphFile;
use super::builder::{Builder, within_limit};
use super::write::Written;
use crate::Names;
use crate::read::{Parsed, lines, refuse};

/// The most vertices that are written. The format has a bit for every pair, so this is 358 MB.
pub(super) const MAX_WRITTEN: usize = 1 << 16;

const ZERO: u8 = b'?';

/// The bits of some characters, highest first.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn take(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |number, _| {
            let bit = (self.bytes.get(self.at / 6)? - ZERO) >> (5 - self.at % 6) & 1;
            self.at += 1;
            Some(number << 1 | u64::from(bit))
        })
    }
}

pub(super) fn read(text: &str, mut graph: Builder) -> Parsed<GraphFile> {
    let bare = lines(text).map(|(line, text)| {
        (line, text.trim_start_matches(">>graph6<<").trim_start_matches(">>sparse6<<"))
    });
    let mut graphs = bare.filter(|(_, text)| !text.is_empty());
    let (line, text) = graphs.next().unwrap_or((1, ""));
    let (sparse, text) = text.strip_prefix(':').map_or((false, text), |text| (true, text));
    if let Some(stray) = text.chars().find(|c| !('?'..='~').contains(c)) {
        refuse!(line, "graph6 has only the characters from ? to ~, but here is {stray:?}");
    }
    let (marks, width) = match text.as_bytes() {
        [b'~', b'~', ..] => (2, 36),
        [b'~', ..] => (1, 18),
        _ => (0, 6),
    };
    let mut bits = Bits { bytes: text.as_bytes(), at: 6 * marks };
    let Some(vertices) = bits.take(width) else {
        refuse!(line, "the line ends within the number of vertices");
    };
    within_limit(vertices, "vertices", line)?;
    let read_edges = if sparse { read_sparse } else { read_dense };
    read_edges(bits, vertices, &mut graph, line)?;
    if let more @ 1.. = graphs.count() {
        graph.notes.push(format!("this is the first of {} graphs in the file", more + 1));
    }
    graph.finish(Names::Numbered(vertices as usize))
}

fn read_dense(mut bits: Bits<'_>, vertices: u64, graph: &mut Builder, line: usize) -> Parsed<()> {
    let needed = (vertices * vertices.saturating_sub(1) / 2).div_ceil(6);
    let found = bits.bytes.len() - bits.at / 6;
    if found as u64 != needed {
        refuse!(
            line,
            "{vertices} vertices need {needed} characters of edges, but there are {found}"
        );
    }
    let pairs = (0..vertices as u32).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.filter(|_| bits.take(1) == Some(1)).try_for_each(|(a, b)| graph.edge(a, b, "", line))
}

fn read_sparse(mut bits: Bits<'_>, vertices: u64, graph: &mut Builder, line: usize) -> Parsed<()> {
    let width = u64::BITS - vertices.saturating_sub(1).leading_zeros();
    let mut vertex = 0;
    while let (Some(step), Some(other)) = (bits.take(1), bits.take(width)) {
        vertex += step;
        if other > vertex {
            vertex = other;
        } else if vertex < vertices {
            graph.edge(other as u32, vertex as u32, "", line)?;
        }
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    let n = graph.names.count();
    let mut digits = if n < 63 {
        vec![n as u8]
    } else {
        vec![63, (n >> 12) as u8, (n >> 6 & 63) as u8, (n & 63) as u8]
    };
    let (start, pairs_below) = (digits.len(), |b: usize| b * b.saturating_sub(1) / 2);
    digits.resize(start + pairs_below(n).div_ceil(6), 0);
    for &(a, b) in graph.edges {
        let at = pairs_below(a.max(b) as usize) + a.min(b) as usize;
        digits[start + at / 6] |= 32 >> (at % 6);
    }
    digits.iter_mut().for_each(|digit| *digit += ZERO);
    out.write_all(&digits)?;
    writeln!(out)
}
