//! Stationary laws and hitting times to a small relative error, by every method, against closed forms.

use markov_core::ndarray::array;
use markov_core::rand::RngExt;
use markov_core::{ChainError, RateMatrix, Streams, TransitionMatrix};

#[track_caller]
fn assert_close(
    found: impl IntoIterator<Item = f64>,
    expected: impl IntoIterator<Item = f64>,
    tolerance: f64,
) {
    let (found, expected): (Vec<f64>, Vec<f64>) =
        (found.into_iter().collect(), expected.into_iter().collect());
    assert_eq!(found.len(), expected.len());
    for (state, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert!(
            found == expected || (found - expected).abs() <= tolerance * expected + 1e-300,
            "state {state}: {found:e} is not {expected:e}"
        );
    }
}

/// A chain from its moves; the rest of each row stays put.
fn chain(states: usize, moves: impl IntoIterator<Item = (usize, usize, f64)>) -> TransitionMatrix {
    let moves: Vec<_> = moves.into_iter().collect();
    let mut stays = vec![1.0; states];
    moves.iter().for_each(|&(from, _, p)| stays[from] -= p);
    TransitionMatrix::from_entries(
        states,
        moves.into_iter().chain(stays.into_iter().enumerate().map(|(i, p)| (i, i, p))),
    )
    .unwrap()
}

fn stationary(chain: &TransitionMatrix) -> Vec<f64> {
    chain.stationary().unwrap().probabilities().to_vec()
}

/// A line that drifts towards both its ends.
fn two_wells(states: usize) -> TransitionMatrix {
    let up = |state| if state < states / 2 { 0.05 } else { 0.45 };
    chain(states, (1..states).flat_map(|i| [(i - 1, i, up(i - 1)), (i, i - 1, 0.5 - up(i))]))
}

#[test]
fn two_wells_share_the_mass_however_high_the_barrier() {
    // From 700 states on, the barrier is beyond the range of a double.
    for states in [60, 700, 100_000] {
        let height = |state: usize| state.min(states - 1 - state) as i32;
        assert_close(
            stationary(&two_wells(states)),
            (0..states).map(|i| 4.0 / 9.0 * 9.0_f64.powi(-height(i))),
            1e-10,
        );
    }
    let law = stationary(&two_wells(60));
    // The time to step down from k is the mass from k up, over the flow from k down.
    let down =
        |k: usize| law[k..].iter().sum::<f64>() / (law[k] * if k < 30 { 0.45 } else { 0.05 });
    let times = two_wells(60).hitting_times(&[0]).unwrap();
    assert_close(times.iter().copied(), (0..60).map(|state| (1..=state).map(down).sum()), 1e-13);
    assert!((1.2e29..1.4e29).contains(&times[59]));
    assert!(matches!(two_wells(700).hitting_times(&[0]), Err(ChainError::Numerical(_))));
    assert!(two_wells(700).is_reversible());
    assert_close(two_wells(700).reversed().unwrap().to_array(), two_wells(700).to_array(), 1e-12);
}

/// Flows round directed cycles balance at every state, so dividing them by any masses gives rates
/// with exactly that stationary law, and no detailed balance.
fn from_cycles(masses: &[f64], cycles: impl IntoIterator<Item = (Vec<usize>, f64)>) -> RateMatrix {
    let flows = |(cycle, flow): (Vec<usize>, f64)| {
        (0..cycle.len()).map(move |i| (cycle[i], cycle[(i + 1) % cycle.len()], flow))
    };
    let rates = cycles.into_iter().flat_map(flows).filter(|(from, to, _)| from != to);
    RateMatrix::from_entries(
        masses.len(),
        rates.map(|(from, to, flow)| (from, to, flow / masses[from])),
    )
    .unwrap()
}

/// Equal blocks, each tangled by random cycles, and joined in a ring by single flows of `coupling`.
fn blocks(count: usize, size: usize, tangle: usize, coupling: f64) -> (RateMatrix, Vec<f64>) {
    let mut rng = Streams::new(1).chain(0);
    let mut masses: Vec<f64> = (0..count * size)
        .map(|state| (1.0 + rng.random::<f64>()) * 1e-3_f64.powi((state / size % 5) as i32))
        .collect();
    let total: f64 = masses.iter().sum();
    masses.iter_mut().for_each(|mass| *mass /= total);
    let mut cycles = vec![((0..count).map(|block| block * size).collect(), coupling)];
    for block in (0..count).flat_map(|block| std::iter::repeat_n(block, tangle)) {
        let mut cycle: Vec<usize> = (block * size..(block + 1) * size).collect();
        (1..size).for_each(|i| cycle.swap(i, rng.random_range(0..=i)));
        cycles.push((cycle, (0.5 + rng.random::<f64>()) * 7.0_f64.powi(block as i32 % 3)));
    }
    (from_cycles(&masses, cycles), masses)
}

#[test]
fn nearly_decomposable_chains_keep_every_entry() {
    for (count, size, tangle, coupling, tolerance) in [
        (2, 150, 150, 1e-40, 1e-12), // dense
        (3, 500, 3, 1e-100, 1e-12),  // sparse, with a dense finish
        (1, 50_000, 6, 1.0, 1e-9),   // iterated
        (2, 20_000, 6, 1e-15, 1e-9), // iterated, with the blocks' masses set exactly
        (2, 20_000, 6, 1.0, 1e-9),   // as slow, although no entry is small
        (30, 3000, 5, 1e-30, 1e-9),
        (5000, 10, 2, 1e-20, 1e-11), // banded
    ] {
        let (chain, masses) = blocks(count, size, tangle, coupling);
        assert_close(chain.stationary().unwrap().probabilities().to_vec(), masses, tolerance);
    }
}

#[test]
fn a_dense_chain_beyond_the_range_of_a_double_falls_back_to_wide_numbers() {
    // Two cliques, joined by a path with three barriers of 1e-200 each way.
    let clique = |first: usize| {
        (first..first + 50).flat_map(move |a| {
            (first..first + 50).filter(move |&b| a != b).map(move |b| (a, b, 0.01))
        })
    };
    let path = [(49, 100), (100, 101), (101, 102), (50, 104), (104, 103), (103, 102)];
    let wells = chain(
        105,
        clique(0).chain(clique(50)).chain(
            path.into_iter().flat_map(|(low, high)| [(low, high, 1e-200), (high, low, 0.25)]),
        ),
    );
    assert_close(
        stationary(&wells).into_iter().take(101),
        [0.01; 100].into_iter().chain([4e-202]),
        1e-13,
    );
}

#[test]
fn large_periodic_and_planar_chains_are_solved() {
    let mut rng = Streams::new(2).chain(0);
    let layered = (0..4).map(|_| {
        let mut order: Vec<usize> = (0..9000).collect();
        (1..9000).for_each(|i| order.swap(i, rng.random_range(0..=i)));
        // Each step goes from one third of the states to the third before.
        (
            order
                .into_iter()
                .flat_map(|i| [18_000 + i, 9000 + (i * 7) % 9000, (i * 11) % 9000])
                .collect(),
            1.0,
        )
    });
    let (periodic, flat) = (from_cycles(&[1.0; 27_000], layered), [1.0 / 27_000.0; 27_000]);
    assert_close(periodic.stationary().unwrap().probabilities().to_vec(), flat, 1e-9);

    let side = 120;
    let masses: Vec<f64> = (0..side * side).map(|_| 1.0 + rng.random::<f64>()).collect();
    let corners =
        (0..side - 1).flat_map(|row| (0..side - 1).map(move |column| row * side + column));
    let squares =
        corners.map(|at| (vec![at, at + 1, at + side + 1, at + side], 1.0 + rng.random::<f64>()));
    let (grid, total) = (from_cycles(&masses, squares), masses.iter().sum::<f64>());
    assert_close(
        grid.stationary().unwrap().probabilities().to_vec(),
        masses.iter().map(|mass| mass / total),
        1e-9,
    );
    assert_return_time(&grid, 77, masses[77] / total);
}

/// Checks the hitting times' own equations, and Kac's formula: a return takes 1 / (π · exit rate).
#[track_caller]
fn assert_return_time(chain: &RateMatrix, state: usize, mass: f64) {
    let times = chain.hitting_times(&[state]).unwrap();
    let onward = |from: usize| {
        (1.0 + chain.row(from).map(|(to, rate)| rate * times[to]).sum::<f64>())
            / chain.exit_rate(from)
    };
    assert_close([onward(state)], [1.0 / (mass * chain.exit_rate(state))], 1e-9);
    assert_close(
        times.iter().copied(),
        (0..chain.states()).map(|from| if from == state { 0.0 } else { onward(from) }),
        1e-9,
    );
}

#[test]
fn hitting_times_agree_with_the_stationary_law() {
    for (count, size, tangle, coupling) in
        [(2, 150, 150, 1e-40), (3, 500, 3, 1e-100), (1, 50_000, 6, 1.0), (3000, 10, 2, 1e-20)]
    {
        let (chain, masses) = blocks(count, size, tangle, coupling);
        assert_return_time(&chain, 5, masses[5]);
    }
}

#[test]
fn an_answer_that_cannot_be_vouched_for_is_withheld() {
    let (chain, masses) = blocks(2, 9000, 12, 1e-15);
    match chain.hitting_times(&[5]) {
        Ok(_) => assert_return_time(&chain, 5, masses[5]),
        Err(error) => assert_eq!(error, ChainError::Unsolved),
    }
}

#[test]
fn absorption_times_and_probabilities() {
    let split =
        TransitionMatrix::new(array![[1.0, 0.0, 0.0], [0.25, 0.25, 0.5], [0.0, 0.0, 1.0]]).unwrap();
    let leaky =
        TransitionMatrix::new(array![[1.0, 0.0, 0.0], [1e-20, 1.0, 3e-20], [0.0, 0.0, 1.0]])
            .unwrap();
    for (chain, left, time) in [(split, 1.0 / 3.0, 4.0 / 3.0), (leaky, 0.25, 2.5e19)] {
        let absorption = chain.absorption().unwrap();
        assert_eq!(absorption.states, [1]);
        assert_close(
            absorption.probabilities.into_iter().chain(absorption.mean_times),
            [left, 1.0 - left, time],
            1e-15,
        );
        assert_eq!(chain.hitting_times(&[0]).unwrap(), [0.0, f64::INFINITY, f64::INFINITY]);
        assert_close(chain.hitting_probabilities(&[0], &[]).unwrap(), [1.0, left, 0.0], 1e-15);
        assert_eq!(chain.stationary_laws().unwrap().len(), 2);
        assert_eq!(chain.reversed().unwrap_err(), ChainError::Transient);
    }
    // A target that must be passed makes the time finite, whatever lies beyond it.
    assert_eq!(
        chain(3, [(0, 1, 0.5), (1, 2, 1.0)]).hitting_times(&[1]).unwrap(),
        [2.0, 0.0, f64::INFINITY]
    );
}

#[test]
fn the_gamblers_ruin_keeps_its_tiny_probabilities() {
    let game = chain(301, (1..300).flat_map(|i| [(i, i + 1, 0.1), (i, i - 1, 0.9)]));
    let wins = (0..=300).map(|i| (9.0_f64.powi(i) - 1.0) / (9.0_f64.powi(300) - 1.0));
    assert_close(game.hitting_probabilities(&[300], &[]).unwrap(), wins, 1e-12);
    let halfway = game.hitting_probabilities(&[200], &[100]).unwrap();
    assert_close(
        [halfway[50], halfway[101], halfway[250]],
        [0.0, 8.0 / (9.0_f64.powi(100) - 1.0), 1.0],
        1e-12,
    );
}

#[test]
fn a_large_tangle_with_tiny_leaks_is_absorbed_in_proportion() {
    let (tangle, masses) = blocks(1, 30_000, 6, 1.0);
    let moves =
        (0..30_000).flat_map(|from| tangle.row(from).map(move |(to, rate)| (from, to, rate)));
    let leaky =
        RateMatrix::from_entries(30_002, moves.chain([(3, 30_000, 1e-20), (4, 30_001, 3e-20)]))
            .unwrap();
    let (absorption, flows) = (leaky.absorption().unwrap(), [masses[3] * 1e-20, masses[4] * 3e-20]);
    assert_close(absorption.mean_times, [1.0 / (flows[0] + flows[1]); 30_000], 1e-9);
    assert_close(
        absorption.probabilities.column(0).to_vec(),
        [flows[0] / (flows[0] + flows[1]); 30_000],
        1e-9,
    );
}
