//! Finding proper colourings to start from, or proving that there are none.
//!
//! A vertex with more colours than neighbours can always be coloured last, so such vertices are
//! peeled off. Each connected part of what remains is searched by DSATUR, and then by tabu search.

mod clique;
mod dsatur;
mod part;
mod tabu;

use std::fmt;

use mcmc_kernels::Choices;
use mcmc_kernels::markov_core::Streams;
use mcmc_sites::{Graph, Sites, Start};

pub(crate) use self::clique::has_clique;
use self::dsatur::Outcome;
use self::part::Part;
use crate::lists::Lists;
use crate::{Color, ColoringError};

const BLANK: Color = Color::MAX;
/// The work, in neighbours visited, of a first and a last exhaustive search. Work rather than time
/// bounds them, so that every machine gives the same answer.
const BACKTRACKING: [u64; 2] = [200_000, 30_000_000];

/// Why a graph has no proper colouring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// So many vertices are all neighbours, and there are fewer colours.
    Clique(usize),
    /// A complete search found none.
    Exhausted,
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clique(size) => write!(
                f,
                "{size} vertices are all neighbours of one another, and so need {size} colours"
            ),
            Self::Exhausted => write!(f, "a complete search found no proper colouring"),
        }
    }
}

/// Four colourings that lie far apart. Two use few colours, as an ordered phase does.
pub(crate) fn starts(sites: &Sites, lists: &Lists) -> Result<Vec<Start>, ColoringError> {
    let (colors, symmetric) = (lists.colors, lists.are_full());
    let rotated = |coloring: &[Color], number: usize| {
        let turn = if symmetric { (number * colors.div_ceil(4)) as Color } else { 0 };
        coloring.iter().map(|color| (color + turn) % colors as Color).collect()
    };
    let by_class = |number| {
        Start::ByClass(rotated(&(0..sites.classes() as Color).collect::<Vec<_>>(), number))
    };
    let classes_suffice = symmetric && sites.classes() <= colors;
    if classes_suffice && sites.lattice().is_some() && colors >= sites.max_degree() + 2 {
        // There is room to disorder quickly, and a large lattice need not be listed.
        return Ok((0..4).map(by_class).collect());
    }
    let graph = sites.graph()?;
    let (peeled, core) = peel(graph, lists, 1);
    let mut rng = Streams::new(0).chain(0);
    let mut base = vec![BLANK; graph.vertices()];
    if classes_suffice {
        core.iter()
            .for_each(|&vertex| base[vertex as usize] = sites.class_of(vertex as usize) as Color);
    } else {
        for part in Part::split(graph, lists, &core) {
            let part = part?;
            part.vertices
                .iter()
                .zip(search(&part, &mut rng)?)
                .for_each(|(&vertex, color)| base[vertex as usize] = color);
        }
    }
    let start = |number: usize| {
        let mut coloring = base.clone();
        for vertex in peeled.iter().rev().map(|&vertex| vertex as usize) {
            let first = match number {
                0 => 0,
                1 if symmetric => 0,
                1 => lists.size(vertex) - 1,
                _ => rng.index(lists.size(vertex)),
            };
            coloring[vertex] = free_color(graph, lists, &coloring, vertex, first);
        }
        Start::BySite(rotated(&coloring, number))
    };
    Ok((0..4).map(start).collect())
}

fn search(part: &Part<'_>, rng: &mut impl Choices) -> Result<Vec<Color>, ColoringError> {
    let exhaustive = |work| match dsatur::search(part, work) {
        Outcome::Found(coloring) => Some(Ok(coloring)),
        Outcome::Exhausted => Some(Err(ColoringError::NoneExists(Proof::Exhausted))),
        Outcome::GaveUp => None,
    };
    let first = exhaustive(BACKTRACKING[0]);
    if !matches!(first, Some(Ok(_))) && has_clique(&part.graph, part.colors() + 1) {
        return Err(ColoringError::NoneExists(Proof::Clique(part.colors() + 1)));
    }
    first
        .or_else(|| tabu::search(part, rng).map(Ok))
        .or_else(|| exhaustive(BACKTRACKING[1]))
        .unwrap_or(Err(ColoringError::NoneFound))
}

/// The first colour that no neighbour has, going round the vertex's list from number `first`.
fn free_color(
    graph: &Graph,
    lists: &Lists,
    coloring: &[Color],
    vertex: usize,
    first: usize,
) -> Color {
    let mut taken: smallvec::SmallVec<[Color; 16]> =
        graph.neighbors(vertex).iter().map(|&other| coloring[other as usize]).collect();
    taken.sort_unstable();
    let mut candidates =
        (first..lists.size(vertex)).chain(0..first).map(|index| lists.nth(vertex, index));
    candidates
        .find(|color| taken.binary_search(color).is_err())
        .expect("a peeled vertex has a colour to spare")
}

/// Removes, for as long as there are any, vertices with at least `spare` more colours than
/// remaining neighbours. Returns those in order, and the others.
pub(crate) fn peel(graph: &Graph, lists: &Lists, spare: usize) -> (Vec<u32>, Vec<u32>) {
    let excess =
        |vertex| (graph.neighbors(vertex).len() + spare).saturating_sub(lists.size(vertex));
    let mut excess: Vec<usize> = (0..graph.vertices()).map(excess).collect();
    let vertices = 0..graph.vertices() as u32;
    let mut peeled: Vec<u32> =
        vertices.clone().filter(|&vertex| excess[vertex as usize] == 0).collect();
    let mut done = 0;
    while let Some(&vertex) = peeled.get(done) {
        done += 1;
        for &other in graph.neighbors(vertex as usize) {
            let excess = &mut excess[other as usize];
            peeled.extend((*excess == 1).then_some(other));
            *excess = excess.saturating_sub(1);
        }
    }
    (peeled, vertices.filter(|&vertex| excess[vertex as usize] > 0).collect())
}
