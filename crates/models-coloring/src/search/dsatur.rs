//! DSATUR with backtracking: always colour the vertex that has the fewest colours left.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{BLANK, Part};
use crate::Color;

pub(super) enum Outcome {
    Found(Vec<Color>),
    /// Every possibility was tried.
    Exhausted,
    GaveUp,
}

struct Search<'a> {
    part: &'a Part<'a>,
    coloring: Vec<Color>,
    /// For each vertex and colour, the neighbours that took it while the vertex was blank.
    blockers: Vec<u32>,
    options: Vec<u32>,
    blank: BTreeSet<(u32, Reverse<u32>, u32)>,
}

/// Gives up once backtracking has visited `work` neighbours, beyond undoing each vertex once.
pub(super) fn search(part: &Part<'_>, mut work: u64) -> Outcome {
    let (vertices, colors, symmetric) = (part.graph.vertices(), part.colors(), part.is_symmetric());
    let options = (0..vertices).map(|vertex| part.list(vertex).len() as u32).collect();
    let mut search = Search {
        part,
        coloring: vec![BLANK; vertices],
        blockers: vec![0; vertices * colors],
        options,
        blank: BTreeSet::new(),
    };
    search.blank = (0..vertices).map(|vertex| search.key(vertex)).collect();
    // Each coloured vertex in order, with the number of colours in use before it.
    let mut trail: Vec<(usize, Color)> = Vec::new();
    let mut in_use = 0;
    work += 2 * part.graph.edge_count() as u64;
    while let Some((.., next)) = search.blank.pop_first() {
        let (mut vertex, mut least) = (next as usize, 0);
        loop {
            // Unused colours are interchangeable, so one of them stands for all.
            let candidates = part.list(vertex).take_while(|&color| !symmetric || color <= in_use);
            let mut free = candidates.filter(|&color| {
                color >= least && search.blockers[vertex * colors + color as usize] == 0
            });
            if let Some(color) = free.next() {
                trail.push((vertex, in_use));
                in_use = in_use.max(color + 1);
                search.coloring[vertex] = color;
                search.block(vertex, color, 1);
                break;
            }
            search.blank.insert(search.key(vertex));
            let Some(last) = trail.pop() else { return Outcome::Exhausted };
            (vertex, in_use) = last;
            let Some(left) = work.checked_sub(part.graph.neighbors(vertex).len() as u64) else {
                return Outcome::GaveUp;
            };
            work = left;
            let color = std::mem::replace(&mut search.coloring[vertex], BLANK);
            search.block(vertex, color, -1);
            least = color + 1;
        }
    }
    Outcome::Found(search.coloring)
}

impl Search<'_> {
    fn key(&self, vertex: usize) -> (u32, Reverse<u32>, u32) {
        (
            self.options[vertex],
            Reverse(self.part.graph.neighbors(vertex).len() as u32),
            vertex as u32,
        )
    }

    /// Counts or uncounts a vertex's colour against its blank neighbours.
    fn block(&mut self, vertex: usize, color: Color, change: i32) {
        for other in self.part.graph.neighbors(vertex).iter().map(|&other| other as usize) {
            if self.coloring[other] == BLANK && self.part.allows(other, color) {
                let blockers = &mut self.blockers[other * self.part.colors() + color as usize];
                let was_free = *blockers == 0;
                *blockers = blockers.wrapping_add_signed(change);
                if was_free || *blockers == 0 {
                    self.blank.remove(&self.key(other));
                    self.options[other] = self.options[other].wrapping_add_signed(-change);
                    self.blank.insert(self.key(other));
                }
            }
        }
    }
}
