//! Removing noise from a picture, and filling its gaps, by posterior marginals.
//!
//! The prior ties each pixel to its eight neighbours: weights on 3 x 3 patterns for two levels,
//! a Potts model for a few, and an edge-preserving penalty for greyscale. It is fitted by stochastic
//! EM with pseudo-likelihood during a warm-up. Then the kernel is fixed, and its sweeps are averaged.
//! This explores one mode, and no convergence is claimed.
//!
//! ```
//! use models_potts::restore::{Damaged, restore};
//!
//! let clean: Vec<u8> = (0..40 * 40).map(|at| if at % 40 < 20 { 0 } else { 255 }).collect();
//! let mut noisy = clean.clone();
//! (5..1600).step_by(130).for_each(|at| noisy[at] = 255 - noisy[at]);
//!
//! let restored = restore(&Damaged::new(40, &noisy, None)?, None, 1)?;
//! assert_eq!(restored.pixels, clean);
//! # Ok::<(), models_potts::restore::RestoreError>(())
//! ```

mod canvas;
mod damaged;
mod grey;
mod labels;
mod levels;
mod noise;
mod potts;
mod pseudo;
mod shades;
mod survey;
mod two_level;
mod windows;

use mcmc_kernels::Fault;
use mcmc_kernels::markov_core::Streams;

pub use damaged::Damaged;
pub use noise::Noise;

/// The most levels that are treated as labels. A picture with more is greyscale.
pub const MAX_LEVELS: usize = 16;

/// Why a picture cannot be restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// The pixels make no rectangle.
    #[error("{pixels} pixels do not make a picture {width} wide")]
    Shape {
        /// The number of pixels.
        pixels: usize,
        /// The length of a row.
        width: usize,
    },
    /// The mask is not the picture's size.
    #[error("the mask has {mask} pixels, but the picture has {pixels}")]
    MaskSize {
        /// The number of pixels in the mask.
        mask: usize,
        /// The number in the picture.
        pixels: usize,
    },
    /// There is nothing to fill from.
    #[error("the mask covers the whole picture, so there is nothing to fill it from")]
    AllMasked,
    /// The number of levels is out of range.
    #[error("a picture has from 2 to 256 levels, not {0}")]
    Levels(usize),
    /// A sweep failed.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// The prior that was fitted.
#[derive(Clone, Debug, PartialEq)]
pub enum Prior {
    /// Two levels, with a weight for the pattern in each 3 x 3 window.
    Patterns {
        /// The shade of each level.
        levels: Vec<u8>,
        /// The Potts couplings, at sides and corners, that charge as much for a straight outline.
        coupling: [f64; 2],
    },
    /// A few levels, with weight e^β for each pair of neighbours that agree.
    Potts {
        /// The shade of each level.
        levels: Vec<u8>,
        /// β for neighbours that share a side, and for those that share a corner.
        coupling: [f64; 2],
    },
    /// Any shade, with weight exp(-λ φ(d)) for neighbours d shades apart. φ(d) is d when that is
    /// small, and grows only as a logarithm across an edge.
    Greyscale {
        /// λ for neighbours that share a side. It is halved for those that share a corner.
        smoothing: f64,
    },
}

/// A restored picture, and the model that gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Restored {
    /// Each pixel's most probable level; for greyscale, its posterior mean.
    pub pixels: Vec<u8>,
    /// 0 where a pixel is certain. 255 where its level is wrong at least half the time; for
    /// greyscale, eight times the posterior standard deviation.
    pub uncertainty: Vec<u8>,
    /// The noise that was found.
    pub noise: Noise,
    /// The prior that was fitted.
    pub prior: Prior,
    /// The sweeps during which the model was fitted.
    pub warmup: usize,
    /// The chains that were averaged. They share the warm-up.
    pub chains: usize,
    /// The sweeps of each that were averaged.
    pub sweeps: usize,
}

/// Restores a picture that had at most `levels` shades; `None` tells that from the picture.
///
/// # Errors
/// Fails unless `levels` is from 2 to 256.
pub fn restore(
    picture: &Damaged,
    levels: Option<usize>,
    seed: u64,
) -> Result<Restored, RestoreError> {
    if let Some(levels) = levels.filter(|levels| !(2..=256).contains(levels)) {
        return Err(RestoreError::Levels(levels));
    }
    let rng = &mut Streams::new(seed).chain(0);
    let most = levels.unwrap_or(MAX_LEVELS);
    if most <= MAX_LEVELS {
        let shades = picture.shades();
        if shades.len() <= most {
            return Ok(labels::Fit::of_palette(picture, &shades, rng)?.average(rng)?);
        }
        if let Some(snapped) = levels::black_and_white(picture) {
            return Ok(labels::Fit::of_palette(&snapped, &[0, 255], rng)?.average(rng)?);
        }
    }
    let noise = Noise::measure(picture);
    let start = survey::without_impulses(picture, &noise);
    // Without added noise, many shades can only be the picture's own.
    if most <= MAX_LEVELS && (levels.is_some() || noise.sd > 0.0) {
        let means = levels::find(picture, &start, noise.sd, levels);
        // Thin strokes are nowhere flat, so only their paper is found.
        let inked = match means[..] {
            [paper] if paper < 128.0 => vec![paper, 255.0],
            [paper] => vec![0.0, paper],
            _ => Vec::new(),
        };
        for means in [means, inked].into_iter().filter(|means| (1..=most).contains(&means.len())) {
            let fit = labels::Fit::of_means(picture, &start, means, noise, rng)?;
            if levels.is_some() || fit.leaves_only_noise() {
                return Ok(fit.average(rng)?);
            }
        }
    }
    Ok(grey::restore(picture, start, noise, rng)?)
}
