//! Numbering the vertices of formats that name them.

use foldhash::{HashMap, HashSet};

use super::GraphFile;
use super::builder::{Builder, within_limit};
use crate::Names;
use crate::names::flaw;
use crate::read::{Parsed, excerpt, refuse};

const UNSEEN: u32 = u32::MAX;

/// The number that is written exactly so, since `01` is another name than `1`.
fn as_number(name: &str) -> Option<u64> {
    let plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    plain.then(|| name.parse().ok()).flatten()
}

pub(super) fn checked_name(name: &str, line: usize) -> Parsed<String> {
    match flaw(name) {
        Some(flaw) => refuse!(line, "the name {} {flaw}", excerpt(name)),
        None => Ok(name.into()),
    }
}

/// Numbers names as they come. Looking them up is most of the time that a large file takes, so
/// the common kinds have tables that cost one cache miss each.
#[derive(Default)]
pub(super) struct Vertices {
    names: Vec<String>,
    /// Numbers below this index `small`, which so stays in proportion to the file.
    small_limit: u64,
    small: Vec<u32>,
    short: HashMap<[u8; 20], u32>,
    long: HashMap<String, u32>,
}

impl Vertices {
    pub(super) fn for_text(text: &str) -> Self {
        Self { small_limit: text.len() as u64 / 4, ..Self::default() }
    }

    pub(super) fn number(&mut self, name: &str, line: usize) -> Parsed<u32> {
        let slot = if let Some(number) = as_number(name).filter(|&n| n < self.small_limit) {
            self.small.resize(self.small.len().max(number as usize + 1), UNSEEN);
            &mut self.small[number as usize]
        } else if name.len() <= 20 {
            // No UTF-8 has this byte.
            let mut key = [0xff; 20];
            key[..name.len()].copy_from_slice(name.as_bytes());
            self.short.entry(key).or_insert(UNSEEN)
        } else if let Some(&vertex) = self.long.get(name) {
            return Ok(vertex);
        } else {
            self.long.entry(name.into()).or_insert(UNSEEN)
        };
        if *slot == UNSEEN {
            *slot = within_limit(self.names.len() as u64 + 1, "vertices", line)? as u32 - 1;
            self.names.push(checked_name(name, line)?);
        }
        Ok(*slot)
    }

    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    /// Names that are all numbers are put in order, so that the order of the edges does not matter.
    pub(super) fn finish(self, mut graph: Builder) -> Parsed<GraphFile> {
        let mut names = self.names;
        drop((self.small, self.short, self.long));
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
