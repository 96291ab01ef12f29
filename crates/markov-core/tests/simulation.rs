//! ψ, φ, validation and streams.

use markov_core::ndarray::{Array2, array};
use markov_core::rand::{Rng, RngExt};
use markov_core::{ChainError, Distribution, Streams, TransitionMatrix, WeightError};

const BELOW_ONE: f64 = 1.0 - f64::EPSILON / 2.0;

#[test]
fn psi_never_gives_a_state_of_probability_zero() {
    assert_eq!(Distribution::new([0.5, 0.5, 0.0]).unwrap().psi(1.0), 1);
    let tenths = Distribution::new([0.1; 10].into_iter().chain([0.0])).unwrap();
    assert_eq!([tenths.psi(BELOW_ONE), tenths.psi(1.0)], [9, 9]);
    let holes = Distribution::from_weights([0.0, 1.0, 0.0, 3.0]).unwrap();
    let states = [-1.0, f64::NAN, 0.0, 0.249, 0.25, 1.0, f64::INFINITY].map(|u| holes.psi(u));
    assert_eq!(states, [1, 1, 1, 1, 3, 3, 3]);
}

#[test]
fn phi_gives_a_boundary_to_the_later_state() {
    let chain =
        TransitionMatrix::new(array![[0.0, 0.5, 0.5], [1.0, 0.0, 0.0], [0.5, 0.5, 0.0]]).unwrap();
    assert_eq!([chain.phi(0, 0.0), chain.phi(0, 0.5), chain.phi(2, 1.0)], [1, 2, 1]);
}

#[test]
fn a_path_is_psi_and_then_phi_of_the_stream() {
    let chain =
        TransitionMatrix::new(array![[0.1, 0.2, 0.7], [0.0, 0.5, 0.5], [0.9, 0.0, 0.1]]).unwrap();
    let start = Distribution::new([0.3, 0.3, 0.4]).unwrap();
    let mut rng = Streams::new(5).chain(0);
    let path = chain.path(&start, rng.clone()).unwrap();
    let mut state = start.sample(&mut rng);
    for step in path.take(5000) {
        assert_eq!(step, state);
        state = chain.phi(state, rng.random());
    }
}

#[test]
fn a_bad_row_is_named() {
    for bad in [[0.5, 0.4], [1.2, -0.2], [f64::NAN, 1.0], [0.0, 0.0]] {
        let error = TransitionMatrix::new(array![[0.5, 0.5], bad]).unwrap_err();
        assert!(matches!(error, ChainError::Row { row: 1, .. }), "{error}");
    }
    assert!(TransitionMatrix::new(Array2::zeros((0, 0))).is_err());
    assert!(matches!(TransitionMatrix::new(array![[0.5, 0.5]]), Err(ChainError::NotSquare { .. })));
}

#[test]
fn slack_in_a_sum_is_divided_away() {
    assert_eq!(Distribution::new([0.1, 0.2, 0.7]).unwrap().probabilities(), array![0.1, 0.2, 0.7]);
    assert_eq!(Distribution::new([0.5 + 1e-10; 2]).unwrap().probabilities(), array![0.5, 0.5]);
}

#[test]
fn bad_weights_are_errors() {
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(matches!(
            Distribution::from_weights([1.0, bad]),
            Err(WeightError::Entry { index: 1, .. })
        ));
    }
    assert_eq!(Distribution::from_weights([0.0, 0.0]), Err(WeightError::AllZero));
    assert_eq!(Distribution::from_weights([]), Err(WeightError::Empty));
    assert_eq!(
        Distribution::from_weights([1e308, 1e308]).unwrap().probabilities(),
        array![0.5, 0.5]
    );
}

#[test]
fn log_weights_stay_in_log_space() {
    for shift in [-1000.0, 1000.0] {
        let law = Distribution::from_log_weights(&[shift, shift - 1.0, f64::NEG_INFINITY]).unwrap();
        assert!((law.probabilities()[0] - 0.731_058_578_6).abs() < 1e-10);
        assert_eq!(law.probabilities()[2], 0.0);
    }
    assert_eq!(Distribution::from_log_weights(&[f64::NEG_INFINITY; 2]), Err(WeightError::AllZero));
    assert!(Distribution::from_log_weights(&[0.0, f64::NAN]).is_err());
}

#[test]
fn streams_differ_in_every_part_of_their_key() {
    let mut firsts = [
        Streams::new(1).chain(2),
        Streams::new(2).chain(1),
        Streams::new(0).chain(0),
        Streams::new(1).chain(0),
        Streams::new((1 << 32) + 1).chain(0),
        Streams::new(1).shard(2).chain(0),
        Streams::new(1).tile(0, 2),
    ]
    .map(|mut stream| stream.next_u64());
    firsts.sort_unstable();
    assert!(firsts.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn seed_zero_is_the_published_chacha8_keystream() {
    // The keystream of the all-zero key begins 3e 00 ef 2f 89 5f 40 d6.
    assert_eq!(Streams::new(0).chain(0).next_u64(), 0xd640_5f89_2fef_003e);
}

#[test]
fn first_uniforms_of_consecutive_seeds_are_uniform() {
    // By the Dvoretzky-Kiefer-Wolfowitz bound, a false alarm has probability 2e^-12.5 < 1e-5.
    let uniform = |mut draws: Vec<f64>| {
        draws.sort_by(f64::total_cmp);
        draws.iter().enumerate().all(|(i, u)| (u - i as f64 / 1e4).abs() < 0.0251)
    };
    let firsts: Vec<f64> = (0..10_000).map(|seed| Streams::new(seed).chain(0).random()).collect();
    assert!(!uniform(firsts.iter().map(|u| u.powf(1.2)).collect()));
    assert!(uniform(firsts));
}
