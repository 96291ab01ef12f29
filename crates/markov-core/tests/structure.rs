//! Classes, periods, stationary laws, gaps and mixing times against closed forms.

use markov_core::ndarray::{Array2, array};
use markov_core::{ChainError, Class, TransitionMatrix};

fn chain(matrix: Array2<f64>) -> TransitionMatrix {
    TransitionMatrix::new(matrix).unwrap()
}

#[track_caller]
fn assert_stationary(chain: &TransitionMatrix, expected: &[f64]) {
    let law = chain.stationary().unwrap();
    for (found, expected) in law.probabilities().iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-14 * expected, "{law:?}");
    }
    assert!(chain.is_invariant(&law).unwrap());
}

#[test]
fn a_nearly_decomposable_chain_keeps_its_law() {
    assert_stationary(&chain(array![[1.0, 1e-17], [3e-17, 1.0]]), &[0.75, 0.25]);
}

#[test]
fn a_law_may_span_more_than_a_double() {
    let mut matrix = Array2::zeros((40, 40));
    for i in 0..40_usize {
        matrix[[i, (i + 1).min(39)]] += 0.5;
        matrix[[i, i.saturating_sub(1)]] += 1e-10;
        matrix[[i, i]] += 0.5 - 1e-10;
    }
    let law = chain(matrix).stationary().unwrap();
    let p = law.probabilities();
    assert!((p[39] - 0.999_999_999_8).abs() < 1e-15);
    assert!((p[38] / 1.999_999_999_6e-10 - 1.0).abs() < 1e-14);
    assert_eq!(p[0], 0.0);
}

#[test]
fn a_reducible_chain_has_no_single_law() {
    let split = chain(array![[1.0, 0.0, 0.0], [0.25, 0.25, 0.5], [0.0, 0.0, 1.0]]);
    let class = |state, closed| Class { states: vec![state], closed, period: 1 };
    assert_eq!(split.classes(), [class(0, true), class(1, false), class(2, true)]);
    assert_eq!(split.stationary(), Err(ChainError::ManyClosedClasses(2)));
    assert_eq!(split.mixing_time(0.25), Ok(None));
}

#[test]
fn a_tiny_leak_makes_a_state_transient() {
    let leaky = chain(array![[1.0, 1e-20, 3e-20], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    assert!(!leaky.classes()[0].closed);
}

#[test]
fn a_periodic_chain_has_a_law_but_no_mixing_time() {
    let walk = chain(array![[0.0, 1.0, 0.0], [0.5, 0.0, 0.5], [0.0, 1.0, 0.0]]);
    assert_eq!(walk.classes()[0].period, 2);
    assert_stationary(&walk, &[0.25, 0.5, 0.25]);
    assert_eq!(walk.mixing_time(0.25), Ok(None));
    assert!(
        walk.is_reversible() && walk.has_detailed_balance(&walk.stationary().unwrap()).unwrap()
    );
}

#[test]
fn the_period_is_not_read_off_the_diagonal() {
    let loops = chain(array![[0.0, 1.0, 0.0], [0.5, 0.0, 0.5], [1.0, 0.0, 0.0]]);
    assert_eq!(loops.classes()[0].period, 1);
    assert_stationary(&loops, &[0.4, 0.4, 0.2]);
    assert!(
        !loops.is_reversible()
            && !loops.has_detailed_balance(&loops.stationary().unwrap()).unwrap()
    );
}

#[test]
fn classes_agree_with_reachability_on_every_chain_of_four_states() {
    for pattern in 0..15_usize.pow(4) {
        let row = |i: usize| pattern / 15_usize.pow(i as u32) % 15 + 1;
        let steps = Array2::from_shape_fn((4, 4), |(i, j)| {
            (row(i) >> j & 1) as f64 / f64::from(row(i).count_ones())
        });
        let powers: Vec<_> =
            std::iter::successors(Some(steps.clone()), |p| Some(p.dot(&steps))).take(12).collect();
        let reaches = |i: usize, j: usize| i == j || powers.iter().any(|p| p[[i, j]] > 0.0);
        for class in chain(steps.clone()).classes() {
            let i = class.states[0];
            assert_eq!(
                class.states,
                (0..4).filter(|&j| reaches(i, j) && reaches(j, i)).collect::<Vec<_>>()
            );
            assert_eq!(class.closed, (0..4).all(|j| !reaches(i, j) || reaches(j, i)));
            let returns: Vec<usize> = (1..=12).filter(|t| powers[t - 1][[i, i]] > 0.0).collect();
            let period =
                (1..=4).rfind(|d| !returns.is_empty() && returns.iter().all(|t| t % d == 0));
            assert_eq!(class.period, period.unwrap_or(0));
        }
    }
}

#[test]
fn two_states_mix_at_the_rate_of_their_second_eigenvalue() {
    for flip in [0.5, 0.3, 0.01, 1e-7] {
        let two = chain(array![[1.0 - flip, flip], [flip, 1.0 - flip]]);
        // After t steps the distance is (1 - 2 flip)^t / 2.
        let steps = (0.5_f64.ln() / (-2.0 * flip).ln_1p()).ceil().max(1.0);
        assert_eq!(two.mixing_time(0.25), Ok(Some(steps as u64)));
        #[cfg(feature = "spectrum")]
        assert!((two.spectral_gap().unwrap() - 2.0 * flip).abs() < 1e-14);
    }
}

#[cfg(feature = "spectrum")]
#[test]
fn the_gap_takes_the_modulus_of_complex_eigenvalues() {
    // The eigenvalues of a lazy turn round a triangle are (1 + ω) / 2.
    let turn = chain(array![[0.5, 0.5, 0.0], [0.0, 0.5, 0.5], [0.5, 0.0, 0.5]]);
    assert!((turn.spectral_gap().unwrap() - 0.5).abs() < 1e-14);
}

#[cfg(feature = "spectrum")]
#[test]
fn a_gap_that_rounding_decides_is_withheld() {
    // A winning streak forgets its start in finitely many steps, so its gap is 1.
    for states in [2, 20, 150, 400] {
        let moves = (0..states).flat_map(|i| [(i, (i + 1).min(states - 1), 0.7), (i, 0, 0.3)]);
        let gap = TransitionMatrix::from_entries(states, moves).unwrap().spectral_gap();
        assert!(
            gap.as_ref().map_or(states > 2, |gap| (gap - 1.0).abs() < 1e-6),
            "{states}: {gap:?}"
        );
    }
}
