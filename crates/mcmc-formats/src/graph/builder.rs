//! From edges as they are listed to a simple graph.

use super::{GraphFile, GraphFormat, MAX_SIZE};
use crate::Names;
use crate::read::{Parsed, excerpt, push, real, refuse, whole};

/// A size that a header claims, checked before anything depends on it.
pub(super) fn claimed(text: &str, what: &str, line: usize) -> Parsed<u64> {
    within_limit(whole(text, &format!("number of {what}"), line)?, what, line)
}

pub(super) fn within_limit(count: u64, what: &str, line: usize) -> Parsed<u64> {
    if count > MAX_SIZE {
        refuse!(line, "that is more than the limit of {MAX_SIZE} {what}");
    }
    Ok(count)
}

pub(super) struct Builder {
    format: GraphFormat,
    /// Loops and repeats among them.
    listed: Vec<(u32, u32)>,
    /// The weight and line of each, if weights are kept.
    weights: Option<Vec<(f64, usize)>>,
    pub notes: Vec<String>,
}

impl Builder {
    pub(super) fn new(format: GraphFormat, weights: bool) -> Self {
        Self { format, listed: Vec::new(), weights: weights.then(Vec::new), notes: Vec::new() }
    }

    pub(super) fn keeps_weights(&self) -> bool {
        self.weights.is_some()
    }

    pub(super) fn listed(&self) -> &[(u32, u32)] {
        &self.listed
    }

    /// Adds an edge. Its `weight`, empty if it has none, is looked at only if weights are kept.
    pub(super) fn edge(&mut self, a: u32, b: u32, weight: &str, line: usize) -> Parsed<()> {
        let wanted = self.keeps_weights() && a != b;
        let weight = if wanted { real(weight, "edge's weight", line)? } else { 0.0 };
        self.weighted_edge(a, b, weight, line)
    }

    pub(super) fn weighted_edge(&mut self, a: u32, b: u32, weight: f64, line: usize) -> Parsed<()> {
        within_limit(self.listed.len() as u64 + 1, "edges", line)?;
        push(&mut self.listed, (a, b), line)?;
        self.weights.as_mut().map_or(Ok(()), |weights| push(weights, (weight, line), line))
    }

    /// Gives vertex v the number `places[v]`.
    pub(super) fn renumber(&mut self, places: &[u32]) {
        for (a, b) in &mut self.listed {
            (*a, *b) = (places[*a as usize], places[*b as usize]);
        }
    }

    pub(super) fn finish(self, names: Names) -> Parsed<GraphFile> {
        let Self { format, listed: mut edges, weights, notes } = self;
        if names.count() == 0 {
            refuse!(None, "the graph has no vertices");
        }
        edges.iter_mut().for_each(|(a, b)| (*a, *b) = (*a.min(b), *a.max(b)));
        let weights = weights.map(|weights| merge_weights(&edges, weights, &names)).transpose()?;
        let proper = edges.iter().filter(|(a, b)| a != b).count();
        edges.sort_unstable_by_key(|&(a, b)| u64::from(a) << 32 | u64::from(b));
        edges.dedup();
        let distinct = edges.len();
        edges.retain(|(a, b)| a != b);
        edges.shrink_to_fit();
        let (self_loops, repeated_edges) = (distinct - edges.len(), proper - edges.len());
        Ok(GraphFile {
            format,
            names,
            edges,
            weights,
            self_loops,
            repeated_edges,
            header: None,
            notes,
        })
    }
}

/// An edge as listed, with its weight and line.
type Record = ((u32, u32), (f64, usize));

/// The weights of the distinct proper edges, in increasing order of edge.
fn merge_weights(
    edges: &[(u32, u32)],
    weights: Vec<(f64, usize)>,
    names: &Names,
) -> Parsed<Vec<f64>> {
    let mut records: Vec<_> =
        edges.iter().copied().zip(weights).filter(|((a, b), _)| a != b).collect();
    records.sort_unstable_by_key(|&(edge, (_, line))| (edge, line));
    let merge = |repeats: &[Record]| {
        let ((a, b), (weight, first)) = repeats[0];
        if let Some(&(_, (other, line))) = repeats.iter().find(|(_, (other, _))| *other != weight) {
            let [a, b] = [a, b].map(|end| excerpt(&names.get(end as usize)));
            refuse!(line, "the edge from {a} to {b} weighs {other}, but {weight} on line {first}");
        }
        Ok(weight)
    };
    records.chunk_by(|one, other| one.0 == other.0).map(merge).collect()
}
