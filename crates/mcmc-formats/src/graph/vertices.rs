//! Numbering the vertices of formats that name them.

use foldhash::HashSet;

use super::GraphFile;
use super::builder::Builder;
use crate::Names;
use crate::read::{Interner, Parsed, as_number, checked_name, excerpt, refuse};

pub(super) type Vertices = Interner;

impl Vertices {
    /// Names that are all numbers are put in order, so that the order of the edges does not matter.
    pub(super) fn finish(self, mut graph: Builder) -> Parsed<GraphFile> {
        let mut names = self.into_names();
        let numbers = names.iter().zip(0..).map(|(name, vertex)| Some((as_number(name)?, vertex)));
        let Some(mut order) = numbers.collect::<Option<Vec<(u64, usize)>>>() else {
            return graph.finish(Names::Listed(names));
        };
        order.sort_unstable();
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&(_, vertex), place)| places[vertex] = place);
        graph.renumber(&places);
        if order.iter().zip(1..).all(|(&(number, _), place)| number == place) {
            return graph.finish(Names::Numbered(order.len()));
        }
        let sorted = order.iter().map(|&(_, vertex)| std::mem::take(&mut names[vertex]));
        graph.finish(Names::Listed(sorted.collect()))
    }
}

/// The nodes of a format that declares each once, before or after its edges.
pub(super) struct Nodes {
    ids: Vertices,
    /// For each, the line of its first mention until it is declared.
    undeclared: Vec<Option<usize>>,
    labels: Vec<Option<(String, usize)>>,
}

impl Nodes {
    pub(super) fn for_text(text: &str) -> Self {
        Self { ids: Vertices::for_text(text), undeclared: Vec::new(), labels: Vec::new() }
    }

    pub(super) fn mention(&mut self, id: &str, line: usize) -> Parsed<u32> {
        let node = self.ids.number(id, line)?;
        self.undeclared.resize(self.ids.names.len(), Some(line));
        self.labels.resize(self.ids.names.len(), None);
        Ok(node)
    }

    pub(super) fn declare(&mut self, id: &str, line: usize) -> Parsed<u32> {
        let node = self.mention(id, line)?;
        if self.undeclared[node as usize].take().is_none() {
            refuse!(line, "a second node has the id {}", excerpt(id));
        }
        Ok(node)
    }

    pub(super) fn label(&mut self, node: u32, label: &str, line: usize) {
        self.labels[node as usize] = Some((label.into(), line));
    }

    /// Labels are the names if the ids are mere serial numbers and each node has a label of its own.
    pub(super) fn finish(mut self, mut graph: Builder) -> Parsed<GraphFile> {
        let mut missing = self.undeclared.iter().zip(&self.ids.names);
        if let Some((&line, id)) = missing.find(|(line, _)| line.is_some()) {
            refuse!(line, "an edge ends at {}, but no node has that id", excerpt(id));
        }
        let serial = |id: &String| id.trim_start_matches('n').parse::<i64>().is_ok();
        let labels = self.labels.iter().flatten();
        let distinct = labels.clone().map(|(label, _)| label).collect::<HashSet<_>>().len();
        if distinct > 0 && self.ids.names.iter().all(serial) {
            if distinct == self.labels.len() {
                let names = labels.map(|(label, line)| checked_name(label, *line));
                self.ids.names = names.collect::<Parsed<_>>()?;
            } else {
                graph
                    .notes
                    .push("some labels are missing or shared, so the ids are the names".into());
            }
        }
        self.ids.finish(graph)
    }
}
