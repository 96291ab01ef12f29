//! Figures that ArviZ 0.23.4 gives, and the edge cases where a figure must be withheld.

use mcmc_diagnostics::ndarray::{Array1, Array2, s};
use mcmc_diagnostics::{
    Shortfall, Summary, Undefined, autocorrelation, nested_rhat, quantile, rhat,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Moving sums of three consecutive powers of 3 modulo 211, as four chains of 50.
fn table() -> Array2<f64> {
    let power = |n: usize| (0..n).fold(1, |x, _| x * 3 % 211);
    Array2::from_shape_fn((4, 50), |(c, i)| {
        f64::from((1..=3).map(|k| power(50 * c + i + k)).sum::<i32>())
    })
}

fn summary(draws: &Array2<f64>) -> Summary {
    Summary::new(draws.view()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[track_caller]
fn assert_rhat_and_bulk(draws: &Array2<f64>, rhat: f64, bulk: f64) {
    assert_close(summary(draws).rhat.unwrap(), rhat);
    assert_close(summary(draws).ess_bulk.unwrap().value, bulk);
}

#[test]
fn figures_do_not_depend_on_unit_or_origin() {
    for (scale, origin) in [(1.0, 0.0), (1e-20, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e12)] {
        let draws = table() * scale + origin;
        let found = summary(&draws);
        assert_close(found.mean - origin, 323.41 * scale);
        assert_close(found.sd, 127.08195 * scale);
        assert_close(found.mcse.unwrap(), 17.11998 * scale);
        assert_close(found.ess_tail.unwrap().value, 75.46379);
        assert_rhat_and_bulk(&draws, 1.039_873, 55.30744);
    }
}

#[test]
fn odd_lengths_ties_and_single_chains() {
    assert_rhat_and_bulk(&table().slice_move(s![.., ..49]), 1.051_986, 50.92984);
    assert_rhat_and_bulk(&table().mapv(|x| f64::from(x > 315.0)), 1.038_160, 69.23766);
    assert_rhat_and_bulk(&table().slice_move(s![..1, ..]), 1.056_123, 17.71749);
}

#[test]
fn stuck_wide_and_drifting_chains_fail() {
    let apart = Array2::from_shape_fn((4, 50), |(c, _)| (c / 2) as f64);
    assert_eq!(summary(&apart).check(1.0), Err(Shortfall::Rhat(f64::INFINITY)));
    let mut held = table();
    held.row_mut(3).fill(315.0);
    assert_close(rhat(held.view()).unwrap(), 1.544_602);
    let mut wide = table() - 315.0;
    wide.row_mut(3).mapv_inplace(|x| 10.0 * x);
    assert_close(rhat(wide.view()).unwrap(), 1.360_778);
    let drift = Array2::from_shape_fn((2, 50), |(_, i)| i as f64 + 1.0);
    assert_close(rhat(drift.view()).unwrap(), 1.822_880);
}

#[test]
fn antithetic_draws_are_capped() {
    let ess = summary(&Array2::from_shape_fn((4, 50), |(_, i)| (i % 2) as f64)).ess_bulk.unwrap();
    assert_close(ess.value, 460.206);
    assert!(ess.capped);
}

#[test]
fn constant_short_and_broken_draws_never_pass() {
    let short = table().slice_move(s![.., ..3]);
    for (draws, why) in
        [(Array2::from_elem((4, 50), 0.1), Undefined::Constant), (short, Undefined::TooShort(3))]
    {
        let found = summary(&draws);
        assert_eq!((found.rhat, found.mcse, found.ess_bulk), (Err(why), Err(why), Err(why)));
        assert_eq!(found.check(0.0), Err(Shortfall::Undefined(why)));
        assert!(why.to_string().starts_with("undefined, because"));
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let mut draws = table();
        draws[[2, 7]] = bad;
        assert_eq!(Summary::new(draws.view()), Err(Undefined::NotFinite { chain: 2, draw: 7 }));
    }
    assert_eq!(Summary::new(Array2::zeros((4, 0)).view()), Err(Undefined::Empty));
}

#[test]
fn quantiles_interpolate() {
    let draws = Array2::from_shape_fn((2, 3), |(c, i)| (3 * c + i) as f64);
    assert_eq!(
        [0.0, 0.25, 0.5, 1.0].map(|p| quantile(draws.view(), p).unwrap()),
        [0.0, 1.25, 2.5, 5.0]
    );
    assert_eq!(quantile(draws.view(), 1.5), Err(Undefined::Level));
}

#[test]
fn autocorrelation_equals_its_definition() {
    let chain: Array1<f64> = table().into_iter().collect();
    let centred = &chain - chain.mean().unwrap();
    for (lag, found) in autocorrelation(chain.view()).unwrap().into_iter().enumerate() {
        let expected =
            centred.slice(s![lag..]).dot(&centred.slice(s![..200 - lag])) / centred.dot(&centred);
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn slow_chains_read_their_long_lags_from_the_transform() {
    let waves = Array2::from_shape_fn((2, 4000), |(c, i)| (i as f64 / 150.0 + c as f64).sin());
    assert_close(summary(&waves).ess_bulk.unwrap().value, 31.909095);
}

#[test]
fn nested_rhat_passes_many_short_chains_but_not_groups_that_disagree() {
    // Each of the 8 half groups is worth over 400 draws. To reach 1.01, a chi-squared variable
    // with 7 degrees of freedom would have to exceed 56: a false alarm rate below 1e-8.
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut draws = Array2::zeros((512, 40));
    for mut chain in draws.rows_mut() {
        let mut x: f64 = rng.random();
        chain.map_inplace(|draw| {
            x = if rng.random() { rng.random() } else { x };
            *draw = x;
        });
    }
    assert!(rhat(draws.view()).unwrap() > 1.03);
    assert!(nested_rhat(draws.view(), 4).unwrap() < 1.01);
    let drifting = &draws + &Array1::linspace(0.0, 0.4, 40);
    assert!(nested_rhat(drifting.view(), 4).unwrap() > 1.01);
    draws.slice_mut(s![1..;4, ..]).mapv_inplace(|x| x + 0.3);
    assert!(nested_rhat(draws.view(), 4).unwrap() > 1.01);
    assert_eq!(nested_rhat(draws.view(), 300), Err(Undefined::SmallGroups));
}
