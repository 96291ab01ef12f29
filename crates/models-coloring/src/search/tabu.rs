//! Tabu search over improper colourings: recolour the clashing vertex that helps most, and for a
//! while forbid its way back.

use mcmc_kernels::Choices;

use super::Part;
use crate::Color;

/// The moves that are weighed before giving up.
const WORK: usize = 300_000_000;
/// The most clashing vertices that are weighed for one move, so that a large graph gets many moves.
const CANDIDATES: usize = 200;

pub(super) fn search(part: &Part<'_>, rng: &mut impl Choices) -> Option<Vec<Color>> {
    let (graph, colors) = (&part.graph, part.colors());
    let at = |vertex: usize, color: Color| vertex * colors + color as usize;
    // For each vertex and colour: the neighbours that have it, and the move until which it is tabu.
    let (mut clashes, mut tabu) =
        (vec![0_i32; graph.vertices() * colors], vec![0_usize; graph.vertices() * colors]);
    let mut coloring = Vec::with_capacity(graph.vertices());
    for vertex in 0..graph.vertices() {
        let color = part
            .list(vertex)
            .min_by_key(|&color| (clashes[at(vertex, color)], rng.index(colors)))?;
        graph.neighbors(vertex).iter().for_each(|&other| clashes[at(other as usize, color)] += 1);
        coloring.push(color);
    }
    // Every clashing vertex is in `suspects`. Others are dropped when they are next looked at.
    let (mut suspects, mut listed): (Vec<usize>, _) =
        ((0..graph.vertices()).collect(), vec![true; graph.vertices()]);
    let mut total: i32 =
        (0..graph.vertices()).map(|vertex| clashes[at(vertex, coloring[vertex])]).sum::<i32>() / 2;
    let (mut fewest, mut work, mut moves) = (total, 0, 0);
    while total > 0 && work < WORK {
        moves += 1;
        let (mut best, mut ties, mut looked) = (None::<(i32, usize, Color)>, 0, 0);
        while looked < suspects.len().min(CANDIDATES) {
            if suspects.len() > CANDIDATES {
                let other = looked + rng.index(suspects.len() - looked);
                suspects.swap(looked, other);
            }
            let vertex = suspects[looked];
            let now = clashes[at(vertex, coloring[vertex])];
            if now == 0 {
                listed[suspects.swap_remove(looked)] = false;
                continue;
            }
            looked += 1;
            for color in part.list(vertex).filter(|&color| color != coloring[vertex]) {
                let change = clashes[at(vertex, color)] - now;
                let least = best.map_or(i32::MAX, |(least, ..)| least);
                if change <= least && (tabu[at(vertex, color)] < moves || total + change < fewest) {
                    ties = if change < least { 1 } else { ties + 1 };
                    if ties == 1 || rng.index(ties) == 0 {
                        best = Some((change, vertex, color));
                    }
                }
            }
        }
        work += looked * colors + 50;
        let Some((change, vertex, color)) = best else { continue };
        let old = std::mem::replace(&mut coloring[vertex], color);
        tabu[at(vertex, old)] = moves + rng.index(10) + looked * 3 / 5;
        for other in graph.neighbors(vertex).iter().map(|&other| other as usize) {
            clashes[at(other, old)] -= 1;
            clashes[at(other, color)] += 1;
            if coloring[other] == color && !std::mem::replace(&mut listed[other], true) {
                suspects.push(other);
            }
        }
        total += change;
        (fewest, work) = (fewest.min(total), work + graph.neighbors(vertex).len());
    }
    (total == 0).then_some(coloring)
}
