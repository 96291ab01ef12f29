//! Seeded inputs for the benchmarks. `peers/chains.py` makes its own by the same recipes.

use markov_core::rand::RngExt;
use markov_core::{Streams, TransitionMatrix};

/// `denseN` has uniform weights everywhere. `sparseN` is a ring with seven random jumps from each state.
///
/// # Panics
/// On any other name.
#[must_use]
pub fn chain(name: &str) -> TransitionMatrix {
    let (kind, states) =
        name.split_at(name.find(|c: char| c.is_ascii_digit()).expect("the name has a size"));
    let (states, mut rng): (usize, _) =
        (states.parse().expect("the size is a number"), Streams::new(1).chain(0));
    let row = |from: usize| {
        let weights: Vec<(usize, f64)> = match kind {
            "dense" => (0..states).map(|to| (to, rng.random())).collect(),
            "sparse" => {
                let jump = |number| {
                    (
                        (from + if number == 0 { 1 } else { rng.random_range(2..states) }) % states,
                        rng.random_range(0.1..1.0),
                    )
                };
                (0..8).map(jump).collect()
            }
            _ => panic!("there is no input {name}"),
        };
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.into_iter().map(move |(to, weight)| (from, to, weight / total))
    };
    TransitionMatrix::from_entries(states, (0..states).flat_map(row)).expect("the rows sum to 1")
}
