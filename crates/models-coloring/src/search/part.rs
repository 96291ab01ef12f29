//! A connected part of the graph that has to be searched, renumbered from 0.

use mcmc_sites::{Graph, SitesError, ensure_memory};

use crate::Color;
use crate::lists::Lists;

pub(super) struct Part<'a> {
    pub graph: Graph,
    /// The numbers that the vertices have in the whole graph.
    pub vertices: Vec<u32>,
    lists: &'a Lists,
}

impl<'a> Part<'a> {
    /// The connected parts of the subgraph on `core`.
    pub(super) fn split(
        graph: &'a Graph,
        lists: &'a Lists,
        core: &'a [u32],
    ) -> impl Iterator<Item = Result<Self, SitesError>> {
        const OUTSIDE: u32 = u32::MAX;
        const UNSEEN: u32 = u32::MAX - 1;
        let mut numbers = vec![OUTSIDE; graph.vertices()];
        core.iter().for_each(|&vertex| numbers[vertex as usize] = UNSEEN);
        core.iter().filter_map(move |&root| {
            if numbers[root as usize] != UNSEEN {
                return None;
            }
            numbers[root as usize] = 0;
            let (mut vertices, mut edges, mut done) = (vec![root], Vec::new(), 0);
            while let Some(&vertex) = vertices.get(done) {
                for &other in graph.neighbors(vertex as usize) {
                    let number = &mut numbers[other as usize];
                    if *number == UNSEEN {
                        *number = vertices.len() as u32;
                        vertices.push(other);
                    }
                    edges.extend(((*number as usize) < done).then_some((*number as usize, done)));
                }
                done += 1;
            }
            // Both searches keep a number or two for each vertex and colour.
            let room = ensure_memory(16.0 * vertices.len() as f64 * lists.colors as f64);
            Some(
                room.and_then(|()| Graph::from_edges(done, edges.iter().copied()))
                    .map(|graph| Self { graph, vertices, lists }),
            )
        })
    }

    pub(super) fn colors(&self) -> usize {
        self.lists.colors
    }

    pub(super) fn list(&self, vertex: usize) -> impl ExactSizeIterator<Item = Color> {
        let vertex = self.vertices[vertex] as usize;
        (0..self.lists.size(vertex)).map(move |index| self.lists.nth(vertex, index))
    }

    pub(super) fn allows(&self, vertex: usize, color: Color) -> bool {
        self.lists.allows(self.vertices[vertex] as usize, color)
    }

    /// Whether all colours are interchangeable.
    pub(super) fn is_symmetric(&self) -> bool {
        self.vertices.iter().all(|&vertex| self.lists.of(vertex as usize).is_none())
    }
}
