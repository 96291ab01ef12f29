//! Counts, likelihood and posterior.

use markov_core::ndarray::array;
use markov_core::{ChainError, Counts, Dirichlet};

#[test]
fn no_row_is_invented() {
    let counts = Counts::new(3, &[[0, 1, 0, 2]]).unwrap();
    assert_eq!(counts.maximum_likelihood(&[]).unwrap_err(), ChainError::NeverLeft(vec![2]));
    let declared = counts.maximum_likelihood(&[2]).unwrap();
    assert_eq!(declared.to_array(), array![[0.0, 0.5, 0.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn no_step_is_invented_between_sequences_whatever_the_number_of_states() {
    for states in [2, 1_000_000] {
        let counts = Counts::new(states, &[vec![0, 1, 0], vec![], vec![1, 1]]).unwrap();
        assert_eq!(
            [0, 1].map(|from| counts.row(from).collect::<Vec<_>>()),
            [vec![(1, 1)], vec![(0, 1), (1, 1)]]
        );
        assert_eq!((counts.total(1), counts.never_left().len()), (2, states - 2));
    }
    assert!(matches!(Counts::new(2, &[[0, 2]]), Err(ChainError::NoSuchState { state: 2, .. })));
}

#[test]
fn posterior_intervals_are_beta_quantiles() {
    let close = |found: [f64; 2], expected: [f64; 2]| {
        found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 1e-7)
    };
    // Beta(a, 1) has the distribution function x^a.
    for a in [0.01, 1.0, 30.0, 1e6] {
        assert!(close(
            Dirichlet::new([a, 0.25, 0.75]).unwrap().interval(0, 0.9).unwrap(),
            [0.05_f64.powf(1.0 / a), 0.95_f64.powf(1.0 / a)]
        ));
    }
    // With many counts it is normal.
    let spread = 1.959_964 * (0.21_f64 / 1e9).sqrt();
    assert!(close(
        Dirichlet::new([3e8, 7e8]).unwrap().interval(0, 0.95).unwrap(),
        [0.3 - spread, 0.3 + spread]
    ));

    let counts = Counts::new(3, &[[0, 0, 0, 1, 0, 2]]).unwrap();
    let posterior = counts.posterior(0, 0.5).unwrap();
    assert_eq!(
        (posterior.alphas(), posterior.mean().probabilities()[0]),
        (&[2.5, 1.5, 1.5][..], 2.5 / 5.5)
    );
    assert_eq!(counts.interval(0, 1, 0.5, 0.95), posterior.interval(1, 0.95));
    assert!(
        counts.posterior(0, 0.0).is_err()
            && counts.interval(0, 3, 1.0, 0.9).is_err()
            && counts.interval(0, 1, 1.0, 1.0).is_err()
    );
}
