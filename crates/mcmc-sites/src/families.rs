//! Graphs that are given by name.

use std::collections::HashSet;

use markov_core::Streams;
use mcmc_kernels::Choices;

use crate::{Graph, Lattice, Sites, SitesError, Tiling};

const FORMS: [&str; 12] = [
    "grid:8x8",
    "torus:256x256",
    "king:8x8",
    "triangular:9x9",
    "path:10",
    "cycle:10",
    "complete:5",
    "bipartite:3x4",
    "rook:4x4",
    "hypercube:3",
    "petersen",
    "regular:1000,3",
];

impl Sites {
    /// The graph with a name such as `grid:8x8`. Only `regular` uses the seed.
    ///
    /// | Name | Graph |
    /// |---|---|
    /// | `grid:AxB`, `torus:AxB` | A rows of B sites, open or periodic; a third side gives a cube |
    /// | `king:AxB`, `triangular:AxB` | with both diagonals, open; with one, periodic |
    /// | `path:N`, `cycle:N`, `complete:N` | on N vertices |
    /// | `bipartite:AxB` | the first A vertices, each joined to the other B |
    /// | `rook:AxB` | cells joined by row and by column |
    /// | `hypercube:D`, `petersen` | |
    /// | `regular:N,D` | random, with N vertices of degree D |
    ///
    /// # Errors
    /// Fails on a malformed name, or a size past the limits or the memory.
    pub fn named(name: &str, seed: u64) -> Result<Self, SitesError> {
        let name = name.to_ascii_lowercase();
        let (family, sizes) = name.split_once(':').unwrap_or((&name, ""));
        let Some(form) = form_of(family) else {
            return Err(SitesError::Shape(format!(
                "no graph has that name; the forms are {}",
                FORMS.join(", ")
            )));
        };
        let malformed =
            || SitesError::Shape(format!("write the size in whole numbers, as in {form}"));
        let size = |text: &str| match text.trim().parse::<usize>() {
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Ok(usize::MAX),
            parsed => parsed.map_err(|_| malformed()),
        };
        let sizes = match (family, sizes) {
            (_, "") => Vec::new(),
            ("regular", _) => sizes.split(',').map(size).collect::<Result<_, _>>()?,
            _ => sizes.split('x').map(size).collect::<Result<_, _>>()?,
        };
        Ok(match (family, sizes.as_slice()) {
            ("grid", [_, _] | [_, _, _]) | ("path", [_]) => {
                Lattice::open(Tiling::Square, &sizes)?.into()
            }
            ("torus", [_, _] | [_, _, _]) | ("cycle", [_]) => {
                Lattice::periodic(Tiling::Square, &sizes)?.into()
            }
            ("king", [_, _]) => Lattice::open(Tiling::King, &sizes)?.into(),
            ("triangular", [_, _]) => Lattice::periodic(Tiling::Triangular, &sizes)?.into(),
            ("complete", &[n]) => rook(1, n)?.into(),
            ("rook", &[rows, columns]) => rook(rows, columns)?.into(),
            ("bipartite", &[left, right]) => bipartite(left, right)?.into(),
            ("hypercube", &[dimensions]) => hypercube(dimensions)?.into(),
            ("petersen", []) => petersen()?.into(),
            ("regular", &[n, degree]) => regular(n, degree, seed)?.into(),
            _ => return Err(malformed()),
        })
    }

    /// Whether `name` begins as one of the families of [`Sites::named`] does.
    #[must_use]
    pub fn is_family(name: &str) -> bool {
        form_of(&name.split(':').next().unwrap_or(name).to_ascii_lowercase()).is_some()
    }
}

fn form_of(family: &str) -> Option<&'static str> {
    FORMS.into_iter().find(|form| form.split(':').next() == Some(family))
}

fn rook(rows: usize, columns: usize) -> Result<Graph, SitesError> {
    let cells = rows as f64 * columns as f64;
    Graph::ensure_room(cells, cells * (rows as f64 + columns as f64 - 2.0) / 2.0)?;
    let cells = rows * columns;
    let later = |a: usize| {
        (a + 1..(a / columns + 1) * columns).chain((a + columns..cells).step_by(columns))
    };
    Graph::from_edges(cells, (0..cells).flat_map(|a| later(a).map(move |b| (a, b))))
}

fn bipartite(left: usize, right: usize) -> Result<Graph, SitesError> {
    Graph::ensure_room(left as f64 + right as f64, left as f64 * right as f64)?;
    Graph::from_edges(
        left + right,
        (0..left).flat_map(|a| (left..left + right).map(move |b| (a, b))),
    )
}

fn hypercube(dimensions: usize) -> Result<Graph, SitesError> {
    let corners = (dimensions as f64).exp2();
    Graph::ensure_room(corners, corners * dimensions as f64 / 2.0)?;
    let from =
        |a: usize| (0..dimensions).map(move |axis| (a, a | 1 << axis)).filter(|(a, b)| a != b);
    Graph::from_edges(1 << dimensions, (0..1 << dimensions).flat_map(from))
}

fn petersen() -> Result<Graph, SitesError> {
    Graph::from_edges(
        10,
        (0..5).flat_map(|i| [(i, (i + 1) % 5), (i, i + 5), (i + 5, (i + 2) % 5 + 5)]),
    )
}

fn regular(n: usize, degree: usize, seed: u64) -> Result<Graph, SitesError> {
    if degree >= n || n % 2 == 1 && degree % 2 == 1 {
        let need = "regular:N,D needs D below N, and N or D even";
        return Err(SitesError::Shape(format!(
            "no graph has {n} vertices of degree {degree}: {need}"
        )));
    }
    Graph::ensure_room(n as f64, n as f64 * degree as f64 / 2.0)?;
    // A tile that no sampler reaches keeps the graph independent of a run with the same seed.
    let mut rng = Streams::new(seed).tile(0, u32::MAX as usize);
    // Pairing seldom finishes on a dense graph, so that is drawn as its complement.
    let sparse = degree.min(n - 1 - degree);
    let edges = loop {
        if let Some(edges) = pair_at_random(n, sparse, &mut rng) {
            break edges;
        }
    };
    if sparse == degree {
        return Graph::from_edges(n, edges.iter().map(|&(a, b)| (a as usize, b as usize)));
    }
    let pairs = (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b)));
    Graph::from_edges(n, pairs.filter(|&(a, b)| !edges.contains(&(a as u32, b as u32))))
}

/// Steger and Wormald's method: join random pairs of half-edges that make no loop or repeat.
/// It is uniform in the limit of many vertices. `None` if the last few cannot be joined.
fn pair_at_random(n: usize, degree: usize, rng: &mut impl Choices) -> Option<HashSet<(u32, u32)>> {
    let mut loose: Vec<u32> =
        (0..n as u32).flat_map(|vertex| std::iter::repeat_n(vertex, degree)).collect();
    let mut edges = HashSet::with_capacity(loose.len() / 2);
    let mut misses = 0;
    while !loose.is_empty() {
        let (i, j) = (rng.index(loose.len()), rng.index(loose.len()));
        let (a, b) = (loose[i].min(loose[j]), loose[i].max(loose[j]));
        if a != b && edges.insert((a, b)) {
            loose.swap_remove(i.max(j));
            loose.swap_remove(i.min(j));
            misses = 0;
        } else if misses > 100 + 10 * loose.len() {
            return None;
        } else {
            misses += 1;
        }
    }
    Some(edges)
}
