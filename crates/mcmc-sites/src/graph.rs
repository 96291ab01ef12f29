//! Simple undirected graphs as flat neighbour arrays.

use crate::error::ensure_at_most;
use crate::{SitesError, ensure_memory};

/// The most vertices, and the most edges, of a graph whose neighbours are listed.
pub const MAX_GRAPH_SIZE: u64 = 1 << 30;

/// A simple undirected graph on the vertices `0..n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    offsets: Vec<u32>,
    neighbors: Vec<u32>,
}

impl Graph {
    /// Builds the graph with these edges, which are gone through twice. Repeats count once.
    ///
    /// # Errors
    /// Fails on a loop, a vertex out of range, no vertices, or a size past [`MAX_GRAPH_SIZE`] or memory.
    pub fn from_edges(
        vertices: usize,
        edges: impl Iterator<Item = (usize, usize)> + Clone,
    ) -> Result<Self, SitesError> {
        if vertices == 0 {
            return Err(SitesError::Empty);
        }
        Self::ensure_room(vertices as f64, edges.size_hint().0 as f64)?;
        let mut offsets = vec![0_u32; vertices + 1];
        for (count, (a, b)) in edges.clone().enumerate() {
            ensure_at_most(count as f64 + 1.0, MAX_GRAPH_SIZE, "edges")?;
            if a.max(b) >= vertices {
                return Err(SitesError::NoSuchVertex { vertex: a.max(b), vertices });
            }
            if a == b {
                return Err(SitesError::Loop(a));
            }
            offsets[a] += 1;
            offsets[b] += 1;
        }
        // Each offset begins at the end of its list, and steps back as the list fills.
        for vertex in 0..vertices {
            offsets[vertex + 1] += offsets[vertex];
        }
        let mut neighbors = vec![0; offsets[vertices] as usize];
        edges.for_each(|(a, b)| {
            for (from, to) in [(a, b), (b, a)] {
                offsets[from] -= 1;
                neighbors[offsets[from] as usize] = to as u32;
            }
        });
        let mut graph = Self { offsets, neighbors };
        graph.sort_and_merge();
        Ok(graph)
    }

    /// Checks a size against the limits and the memory, before anything is built.
    ///
    /// # Errors
    /// Fails past [`MAX_GRAPH_SIZE`], or if the graph and a sampler on it would not fit.
    pub(crate) fn ensure_room(vertices: f64, edges: f64) -> Result<(), SitesError> {
        ensure_at_most(vertices, MAX_GRAPH_SIZE, "vertices")?;
        ensure_at_most(edges, MAX_GRAPH_SIZE, "edges")?;
        ensure_memory(32.0 * vertices + 24.0 * edges)
    }

    fn sort_and_merge(&mut self) {
        let (vertices, mut kept) = (self.vertices(), 0);
        for vertex in 0..vertices {
            let list = self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize;
            self.neighbors[list.clone()].sort_unstable();
            let first = kept;
            self.offsets[vertex] = first as u32;
            for at in list {
                if kept == first || self.neighbors[kept - 1] != self.neighbors[at] {
                    self.neighbors[kept] = self.neighbors[at];
                    kept += 1;
                }
            }
        }
        self.offsets[vertices] = kept as u32;
        self.neighbors.truncate(kept);
        self.neighbors.shrink_to_fit();
    }

    /// The number of vertices.
    #[must_use]
    #[inline]
    pub fn vertices(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Each edge once, smaller end first, in increasing order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let from =
            |a| self.neighbors(a).iter().map(move |&b| (a, b as usize)).filter(|(a, b)| a < b);
        (0..self.vertices()).flat_map(from)
    }

    /// The number of edges.
    #[must_use]
    pub fn edge_count(&self) -> usize {
        self.neighbors.len() / 2
    }

    /// The neighbours of a vertex, in increasing order.
    ///
    /// # Panics
    /// If the vertex is out of range.
    #[must_use]
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> &[u32] {
        &self.neighbors[self.positions(vertex)]
    }

    /// Where a vertex's neighbours lie among those of all vertices, so that an array of twice as
    /// many entries as edges can hold something for each.
    ///
    /// # Panics
    /// If the vertex is out of range.
    #[must_use]
    #[inline]
    pub fn positions(&self, vertex: usize) -> std::ops::Range<usize> {
        self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize
    }

    /// The [position](Graph::positions) of `to` among the neighbours of `from`, if it is one.
    #[must_use]
    pub fn position(&self, from: usize, to: usize) -> Option<usize> {
        Some(
            self.positions(from).start
                + self.neighbors(from).binary_search(&u32::try_from(to).ok()?).ok()?,
        )
    }

    /// The most neighbours that a vertex has.
    #[must_use]
    pub fn max_degree(&self) -> usize {
        self.offsets.windows(2).map(|list| list[1] - list[0]).max().unwrap_or(0) as usize
    }

    /// A class for each vertex, different from its neighbours'. Greedy in breadth-first order, so
    /// a bipartite graph gets its two sides.
    pub(crate) fn classes(&self) -> Vec<u32> {
        const UNSEEN: u32 = u32::MAX;
        const QUEUED: u32 = u32::MAX - 1;
        let mut classes = vec![UNSEEN; self.vertices()];
        let mut last_barred_for = vec![UNSEEN; self.max_degree() + 1];
        let mut queue = std::collections::VecDeque::new();
        for root in 0..self.vertices() {
            if classes[root] == UNSEEN {
                queue.push_back(root as u32);
            }
            while let Some(vertex) = queue.pop_front() {
                for &neighbor in self.neighbors(vertex as usize) {
                    match classes[neighbor as usize] {
                        UNSEEN => {
                            classes[neighbor as usize] = QUEUED;
                            queue.push_back(neighbor);
                        }
                        QUEUED => {}
                        class => last_barred_for[class as usize] = vertex,
                    }
                }
                classes[vertex as usize] =
                    last_barred_for.iter().take_while(|&&last| last == vertex).count() as u32;
            }
        }
        classes
    }
}
