//! How a true shade becomes an observed one.

use std::f64::consts::{SQRT_2, TAU};

use super::damaged::{Damaged, MASKED};
use super::survey;

/// Less spread than this is lost in rounding.
const LEAST_SD: f64 = 0.1;

/// The noise in a picture, independent from pixel to pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Noise {
    /// The share of pixels that show another of the picture's levels.
    pub flip: f64,
    /// The standard deviation of added Gaussian noise, in shades, before clipping to 0..=255.
    pub sd: f64,
    /// The chance that a pixel is replaced by black.
    pub pepper: f64,
    /// The chance that a pixel is replaced by white.
    pub salt: f64,
}

impl Noise {
    /// The noise in a picture of many shades.
    pub(super) fn measure(picture: &Damaged) -> Self {
        let sd = survey::sd(picture);
        let [pepper, salt] = [0, 255].map(|shade| survey::impulse_rate(picture, shade, sd));
        Self { flip: 0.0, sd, pepper, salt }
    }

    /// The chance that a pixel is replaced by `shade`.
    pub(super) fn impulse(&self, shade: usize) -> f64 {
        match shade {
            0 => self.pepper,
            255 => self.salt,
            _ => 0.0,
        }
    }

    /// The chance that `mean` shows as `shade` through the Gaussian noise, rounded and clipped.
    fn gaussian(&self, mean: f64, shade: usize) -> f64 {
        let tail = |gap: f64| 0.5 * libm::erfc(gap / (self.sd.max(LEAST_SD) * SQRT_2));
        let gap = shade as f64 - mean;
        let chance = match shade {
            0 => tail(-gap - 0.5),
            255 => tail(gap - 0.5),
            _ => tail(gap.abs() - 0.5) - tail(gap.abs() + 0.5),
        };
        chance * (1.0 - self.pepper - self.salt)
    }

    /// The likelihood of each of `means`, in a row for each shade and a last for a masked pixel.
    pub(super) fn likelihoods(&self, means: &[f64]) -> Vec<f64> {
        // The floor keeps every state possible.
        let chance = |shade, mean| self.gaussian(mean, shade) + self.impulse(shade) + 1e-30;
        (0..usize::from(MASKED))
            .flat_map(|shade| means.iter().map(move |&mean| chance(shade, mean)))
            .chain(means.iter().map(|_| 1.0))
            .collect()
    }

    /// One EM step for `means` and the spread, from how often each level shows as each shade.
    pub(super) fn refit(&mut self, means: &mut [f64], counts: &[[u32; 256]]) {
        let sd = self.sd.max(LEAST_SD);
        let (mut all, mut all_squares) = (0.0, 0.0);
        for (mean, counts) in means.iter_mut().zip(counts) {
            let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
            for (shade, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                let (mut weight, gap) = (f64::from(count), shade as f64 - *mean);
                let (mut first, mut second) = (gap, gap * gap);
                if shade == 0 || shade == 255 {
                    // A clipped pixel stands for the whole tail beyond it.
                    let chance = self.gaussian(*mean, shade) + 1e-30;
                    weight *= chance / (chance + self.impulse(shade));
                    let sign = if shade == 0 { -1.0 } else { 1.0 };
                    let z = (sign * gap - 0.5) / sd;
                    if z < 8.0 {
                        let tail = 0.5 * libm::erfc(z / SQRT_2);
                        let hazard = libm::exp(-0.5 * z * z) / TAU.sqrt() / tail;
                        (first, second) = (sign * sd * hazard, sd * sd * (1.0 + z * hazard));
                    }
                }
                total += weight;
                sum += weight * first;
                squares += weight * second;
            }
            if total >= 1.0 {
                let shift = (*mean + sum / total).clamp(0.0, 255.0) - *mean;
                *mean += shift;
                all += total;
                all_squares += squares - 2.0 * shift * sum + total * shift * shift;
            }
        }
        if all > 0.0 {
            self.sd = (all_squares / all).max(0.0).sqrt();
        }
    }
}
