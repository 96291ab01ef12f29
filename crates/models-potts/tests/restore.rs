//! Restoring pictures whose truth is known. Bounds are about twice the usual error.

use mcmc_kernels::Choices;
use mcmc_kernels::markov_core::Streams;
use models_potts::restore::{Damaged, Prior, RestoreError, Restored, restore};

const SIDE: usize = 96;

fn draw(shade: impl Fn(usize, usize) -> u8) -> Vec<u8> {
    (0..SIDE * SIDE).map(|at| shade(at / SIDE, at % SIDE)).collect()
}

/// Rings about the centre, 20 pixels wide.
fn rings(shades: &[u8]) -> Vec<u8> {
    let radius =
        |row: usize, column: usize| (row.abs_diff(48).pow(2) + column.abs_diff(48).pow(2)).isqrt();
    draw(|row, column| shades[radius(row, column) / 20 % shades.len()])
}

fn ramp() -> Vec<u8> {
    draw(|row, column| (40 + column + 60 * (row / 48)) as u8)
}

fn flipped(clean: &[u8], rate: f64) -> Vec<u8> {
    let mut rng = Streams::new(1).chain(0);
    clean.iter().map(|&shade| if rng.coin(rate) { 255 - shade } else { shade }).collect()
}

/// Adds noise that is Gaussian for our purposes: the sum of twelve uniform numbers.
fn grainy(clean: &[u8], sd: f64) -> Vec<u8> {
    let mut rng = Streams::new(2).chain(0);
    let mut normal = || (0..12).map(|_| rng.index(1001) as f64 / 1000.0).sum::<f64>() - 6.0;
    clean.iter().map(|&shade| (f64::from(shade) + sd * normal()).round() as u8).collect()
}

fn restored(noisy: &[u8], mask: Option<&[bool]>) -> Restored {
    restore(&Damaged::new(SIDE, noisy, mask).unwrap(), None, 7).unwrap()
}

fn wrong(a: &[u8], b: &[u8]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 10).count() as f64 / a.len() as f64
}

fn rms(a: &[u8], b: &[u8]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    (squares.sum::<f64>() / a.len() as f64).sqrt()
}

#[test]
fn flips_are_measured_and_undone() {
    let clean = rings(&[0, 255]);
    for (rate, bound) in [(0.02, 0.004), (0.2, 0.03), (0.3, 0.07)] {
        let result = restored(&flipped(&clean, rate), None);
        assert!(wrong(&result.pixels, &clean) < bound, "{rate}: {}", wrong(&result.pixels, &clean));
        assert!((result.noise.flip / rate - 1.0).abs() < 0.35, "{:?}", result.noise);
    }
}

#[test]
fn thin_strokes_survive() {
    let clean = draw(|row, column| if row % 12 == 5 || column % 16 == 7 { 0 } else { 255 });
    assert!(wrong(&restored(&flipped(&clean, 0.05), None).pixels, &clean) < 0.015);
}

#[test]
fn clean_pictures_are_unchanged() {
    for clean in [rings(&[0, 255]), rings(&[30, 90, 200]), ramp(), vec![77; SIDE * SIDE]] {
        assert_eq!(restored(&clean, None).pixels, clean);
    }
}

#[test]
fn levels_are_found_under_gaussian_noise() {
    let clean = rings(&[0, 110, 200]);
    let result = restored(&grainy(&clean, 25.0), None);
    assert!(matches!(&result.prior, Prior::Potts { levels, .. } if levels.len() == 3));
    assert!((result.noise.sd - 25.0).abs() < 2.0 && wrong(&result.pixels, &clean) < 0.01);
}

#[test]
fn greyscale_loses_grain_and_impulses() {
    let clean = ramp();
    let mut noisy = grainy(&clean, 15.0);
    let mut rng = Streams::new(3).chain(0);
    noisy.iter_mut().for_each(|shade| *shade = [*shade, 0, 255][rng.pick(&[0.9, 0.05, 0.05])]);
    let result = restored(&noisy, None);
    assert!(matches!(result.prior, Prior::Greyscale { .. }));
    assert!(rms(&result.pixels, &clean) < 6.0, "{}", rms(&result.pixels, &clean));
}

#[test]
fn a_mask_is_filled_whatever_lies_under_it() {
    let mask: Vec<bool> = (0..SIDE * SIDE).map(|at| (30..35).contains(&(at % SIDE))).collect();
    for clean in [rings(&[0, 255]), rings(&[30, 90, 200]), ramp()] {
        let cover =
            |shade| clean.iter().zip(&mask).map(move |(&own, &hid)| if hid { shade } else { own });
        let [result, other] =
            [3, 250].map(|shade| restored(&cover(shade).collect::<Vec<_>>(), Some(&mask)));
        assert_eq!(result, other);
        assert!(wrong(&result.pixels, &clean) < 0.008);
        assert!(result.uncertainty.iter().zip(&mask).all(|(&doubt, &hid)| hid || doubt == 0));
        assert!(result.uncertainty.iter().any(|&doubt| doubt > 0));
    }
}

#[test]
fn any_small_shape_is_taken() {
    let mut rng = Streams::new(4).chain(0);
    for (width, height) in [(1, 1), (2, 1), (1, 40), (40, 1), (2, 20), (3, 3), (16, 17)] {
        for (shades, levels) in
            [(2, None), (256, None), (256, Some(2)), (256, Some(5)), (2, Some(256))]
        {
            let pixels: Vec<u8> = (0..width * height).map(|_| rng.index(shades) as u8).collect();
            let result = restore(&Damaged::new(width, &pixels, None).unwrap(), levels, 1).unwrap();
            assert_eq!(result.pixels.len(), pixels.len());
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let error = |width, mask| Damaged::new(width, &[1, 2], mask).unwrap_err();
    assert_eq!(error(0, None), RestoreError::Shape { pixels: 2, width: 0 });
    assert_eq!(error(2, Some(&[true])), RestoreError::MaskSize { mask: 1, pixels: 2 });
    assert_eq!(error(2, Some(&[true, true])), RestoreError::AllMasked);
    let picture = Damaged::new(1, &[1], None).unwrap();
    assert_eq!(restore(&picture, Some(1), 1), Err(RestoreError::Levels(1)));
}
