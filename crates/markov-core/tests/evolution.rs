//! Laws over time, in discrete and continuous time, against closed forms.

use markov_core::ndarray::array;
use markov_core::{ChainError, Distribution, Path, RateMatrix, Streams, TransitionMatrix};

fn first(states: usize) -> Distribution {
    Distribution::point(states, 0).unwrap()
}

#[test]
fn two_states_approach_their_law_geometrically() {
    let slow = TransitionMatrix::new(array![[1.0 - 1e-6, 1e-6], [3e-6, 1.0 - 3e-6]]).unwrap();
    let distance = |steps: u64| 0.25 * (steps as f64 * (-4e-6_f64).ln_1p()).exp();
    for steps in [0, 1, 7, 1000, 123_456, u64::MAX] {
        let law = slow.distribution_after(&first(2), steps).unwrap();
        assert!((law.probabilities()[0] - 0.75 - distance(steps)).abs() < 1e-13, "{steps}");
    }
    assert!(
        slow.distances(&first(2))
            .unwrap()
            .zip(0..100)
            .all(|(found, steps)| (found - distance(steps)).abs() < 1e-14)
    );
    assert!(matches!(slow.distribution_after(&first(3), 1), Err(ChainError::Size { .. })));
}

#[test]
fn the_reversed_chain_turns_the_other_way_and_keeps_its_names() {
    let turn =
        TransitionMatrix::new(array![[0.0, 1.0, 0.0], [0.5, 0.0, 0.5], [1.0, 0.0, 0.0]]).unwrap();
    let reversed = turn.with_names(["3", "1", "2"]).unwrap().reversed().unwrap();
    let expected = array![[0.0, 0.5, 0.5], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    assert!((reversed.to_array() - expected).iter().all(|error| error.abs() < 1e-15));
    assert_eq!((reversed.state("1"), reversed.name(0).as_ref()), (Ok(1), "3"));
    assert_eq!(reversed.state("0"), Err(ChainError::NoSuchName("0".into())));
    assert_eq!(
        reversed.with_names(["a", "b", "a"]).unwrap_err(),
        ChainError::RepeatedName("a".into())
    );
}

#[test]
fn sparse_entries_add_up_but_never_cancel() {
    let chain =
        TransitionMatrix::from_entries(2, [(1, 0, 1.0), (0, 1, 0.25), (0, 0, 0.5), (0, 1, 0.25)])
            .unwrap();
    assert_eq!(chain.to_array(), array![[0.5, 0.5], [1.0, 0.0]]);
    assert!(matches!(
        TransitionMatrix::from_entries(1, [(0, 0, 1.5), (0, 0, -0.5)]),
        Err(ChainError::Row { row: 0, .. })
    ));
    assert!(matches!(
        TransitionMatrix::from_entries(2, [(0, 0, 1.0)]),
        Err(ChainError::Row { row: 1, .. })
    ));
    assert!(matches!(
        TransitionMatrix::from_entries(1, [(0, 1, 1.0)]),
        Err(ChainError::NoSuchState { .. })
    ));
    assert!(matches!(
        TransitionMatrix::from_entries(usize::MAX, []),
        Err(ChainError::TooLarge { .. })
    ));
}

#[test]
fn paths_are_the_same_however_they_are_taken() {
    let ring = TransitionMatrix::from_entries(
        7,
        (0..7).flat_map(|i| [(i, (i + 1) % 7, 0.3), (i, (i + 3) % 7, 0.7)]),
    )
    .unwrap();
    let path = |number| ring.path(&first(7), Streams::new(1).chain(number)).unwrap();
    let expected: Vec<u32> =
        (0..3).flat_map(|number| path(number).take(50)).map(|state| state as u32).collect();
    let (mut filled, mut together) = (vec![0; 50], vec![0; 150]);
    let mut single = path(0);
    filled.chunks_mut(7).for_each(|chunk| single.fill(chunk));
    Path::fill_together(&mut [0, 1, 2].map(path), &mut together);
    assert_eq!((&filled[..], &together), (&expected[..50], &expected));
}

#[test]
fn two_states_in_continuous_time_even_when_stiff() {
    for (up, down) in [(1.0, 3.0), (1e-9, 1e9)] {
        let rates = RateMatrix::new(array![[-up, up], [down, 0.0]]).unwrap();
        assert_eq!(rates.to_array(), array![[-up, up], [down, -down]]);
        for time in [0.0, 1e-12, 0.3, 50.0, 1e15] {
            let moved = up / (up + down) * -(-(up + down) * time).exp_m1();
            let found = [
                rates.transition_matrix(time).unwrap().probability(0, 1),
                rates.distribution_at(&first(2), time).unwrap().probabilities()[1],
            ];
            assert!(
                found.iter().all(|found| (found - moved).abs() <= 1e-12 * moved),
                "{up} {time}: {found:?}"
            );
        }
        assert!(
            (rates.stationary().unwrap().probabilities()[1] * (up + down) / up - 1.0).abs() < 1e-15
        );
        assert!(rates.has_limit() && rates.transition_matrix(-1.0).is_err());
    }
    assert!(matches!(
        RateMatrix::new(array![[-1.0, 2.0], [0.0, 0.0]]),
        Err(ChainError::Diagonal { row: 0, .. })
    ));
    assert!(matches!(
        RateMatrix::new(array![[0.0, 0.0], [-1.0, 1.0]]),
        Err(ChainError::Row { row: 1, .. })
    ));
}

#[test]
fn a_long_sparse_counter_is_poisson() {
    let counter = RateMatrix::from_entries(10_000, (1..10_000).map(|i| (i - 1, i, 2.0))).unwrap();
    let law = counter.distribution_at(&first(10_000), 500.0).unwrap();
    let moment = |power| {
        law.probabilities()
            .iter()
            .enumerate()
            .map(|(count, p)| p * (count as f64 - 1000.0).powi(power))
            .sum::<f64>()
    };
    assert!(moment(1).abs() < 1e-8 && (moment(2) - 1000.0).abs() < 1e-6);
    assert_eq!(counter.hitting_times(&[9999]).unwrap()[0], 4999.5);
    assert!(matches!(counter.transition_matrix(1.0), Err(ChainError::TooLarge { .. })));
    assert_eq!(counter.jumps(&first(10_000), Streams::new(1).chain(0)).unwrap().count(), 10_000);
}

#[test]
fn simulated_jumps_have_the_law_of_their_time() {
    // Each share is within 0.012 but with probability 2e^-14.4, by Hoeffding's bound.
    let rates = array![[0.0, 1.0, 3.0], [0.5, 0.0, 0.0], [1.0, 1.0, 0.0]];
    let (chain, faster) =
        (RateMatrix::new(rates.clone()).unwrap(), RateMatrix::new(rates * 1.3).unwrap());
    let mut shares = [0.0; 3];
    for path in 0..50_000 {
        let jumps = chain.jumps(&first(3), Streams::new(1).chain(path)).unwrap();
        shares[jumps.take_while(|&(time, _)| time <= 0.3).last().unwrap().1] += 1.0 / 50_000.0;
    }
    let fits = |chain: &RateMatrix| {
        chain
            .distribution_at(&first(3), 0.3)
            .unwrap()
            .probabilities()
            .iter()
            .zip(shares)
            .all(|(p, share)| (p - share).abs() < 0.012)
    };
    assert!(fits(&chain) && !fits(&faster));
}

#[cfg(feature = "spectrum")]
#[test]
fn a_large_chain_gets_its_gap_without_a_dense_matrix() {
    // Thirteen bits, each redrawn at its own rate: the eigenvalues are 1 minus the sums of rates.
    let rate = |bit: usize| (bit + 1) as f64 / 100.0;
    let row = move |from: usize| {
        (0..13)
            .flat_map(move |bit| [0, 1 << bit].map(|flip| (from, from ^ flip, rate(bit) / 2.0)))
            .chain([(from, from, 0.09)])
    };
    let bits = TransitionMatrix::from_entries(1 << 13, (0..1 << 13).flat_map(row)).unwrap();
    assert!((bits.spectral_gap().unwrap() - 0.01).abs() < 1e-10);
    assert!(matches!(bits.mixing_time(0.25), Err(ChainError::TooLarge { .. })));
}

#[test]
fn a_long_fill_is_the_plain_path_whether_or_not_its_guesses_meet_it() {
    // Paths that share their uniforms meet at once, slowly, and never.
    for stay in [0.0, 0.997, 1.0] {
        let moves = (0..7).flat_map(|i| {
            [(i, (i + 1) % 7, stay), (i, 0, (1.0 - stay) / 2.0), (i, 3, (1.0 - stay) / 2.0)]
        });
        let chain = TransitionMatrix::from_entries(7, moves).unwrap();
        let (mut path, mut filled) =
            (chain.path(&first(7), Streams::new(1).chain(0)).unwrap(), vec![0; 700_000]);
        let plain = path.clone();
        filled.chunks_mut(30_011).for_each(|chunk| path.fill(chunk));
        assert!(plain.zip(filled).all(|(plain, filled)| plain == filled as usize));
    }
}
