//! Restoring a greyscale picture.

use mcmc_kernels::markov_core::Stream;
use mcmc_kernels::{Fault, Kernel, SystematicScan};

use super::damaged::{Cell, Damaged, FRAME, MASKED};
use super::shades::{ShadeMetropolis, penalty};
use super::{Noise, Prior, Restored};

/// The warm-up refits the smoothing this often, with this many sweeps before each time.
const ROUNDS: usize = 12;
const ROUND_SWEEPS: usize = 5;

/// The sweeps that are averaged.
const SWEEPS: usize = 160;

/// Pseudo-likelihood sums over every shade, so it is taken at about this many pixels.
const FITTED_PIXELS: usize = 3000;

/// The bounds of λ. Past the upper one, a chain of single steps hardly moves.
const SMOOTHING: (f64, f64) = (0.005, 0.5);

/// The posterior mean, by a chain from `state`.
pub(super) fn restore(
    picture: &Damaged,
    mut state: Vec<Cell>,
    noise: Noise,
    rng: &mut Stream,
) -> Result<Restored, Fault> {
    let likelihoods = noise.likelihoods(&(0..256).map(f64::from).collect::<Vec<_>>());
    let in_doubt =
        |cell: Cell| noise.sd > 0.0 || cell == MASKED || noise.impulse(cell.into()) > 0.0;
    let sweep = |smoothing| {
        let sites = picture.sites().filter(|&site| in_doubt(picture.cells[site])).collect();
        SystematicScan::in_order(
            ShadeMetropolis::new(picture, &likelihoods, &noise, smoothing),
            sites,
        )
    };
    let fitted = picture.spread(FITTED_PIXELS);
    // Stochastic EM climbs slowly from too little smoothing, so it starts with plenty.
    let mut smoothing = (1.5 / noise.sd.max(10.0)).max(SMOOTHING.0);
    for _ in 0..ROUNDS {
        let sweep = sweep(smoothing);
        (0..ROUND_SWEEPS).try_for_each(|_| sweep.step(&mut state, rng))?;
        smoothing = refit(smoothing, picture, &state, &fitted);
    }
    let sweep = sweep(smoothing);
    let mut sums = vec![[0u32; 2]; state.len()];
    for _ in 0..SWEEPS {
        sweep.step(&mut state, rng)?;
        for ([sum, squares], &shade) in sums.iter_mut().zip(&state) {
            *sum += u32::from(shade);
            *squares += u32::from(shade).pow(2);
        }
    }
    let summarise = |site: usize| {
        let [mean, square] = sums[site].map(|sum| f64::from(sum) / SWEEPS as f64);
        (mean.round() as u8, (8.0 * (square - mean * mean).max(0.0).sqrt()).round() as u8)
    };
    let (pixels, uncertainty) = picture.sites().map(summarise).unzip();
    let prior = Prior::Greyscale { smoothing };
    Ok(Restored {
        pixels,
        uncertainty,
        noise,
        prior,
        warmup: ROUNDS * ROUND_SWEEPS,
        chains: 1,
        sweeps: SWEEPS,
    })
}

/// One step of Newton's method up the pseudo-likelihood of `state` at `sites`.
fn refit(smoothing: f64, picture: &Damaged, state: &[Cell], sites: &[usize]) -> f64 {
    let penalties: Vec<f64> = (0..511usize).map(|at| penalty(at.abs_diff(255))).collect();
    let (mut slope, mut curvature) = (0.0, 1e-9);
    for &site in sites {
        let mut energies = [0.0; 256];
        for (at, other) in picture.around(state, site).into_iter().enumerate() {
            if other != FRAME {
                for (energy, penalty) in
                    energies.iter_mut().zip(&penalties[255 - usize::from(other)..])
                {
                    *energy += [1.0, 0.5][at / 4] * penalty;
                }
            }
        }
        let least = energies.into_iter().fold(f64::INFINITY, f64::min);
        let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for excess in energies.map(|energy| energy - least) {
            if smoothing * excess < 16.0 {
                let weight = libm::exp(-smoothing * excess);
                total += weight;
                sum += weight * excess;
                squares += weight * excess * excess;
            }
        }
        let mean = sum / total;
        slope += mean - (energies[usize::from(state[site])] - least);
        curvature += squares / total - mean * mean;
    }
    let next = (smoothing + slope / curvature).clamp(smoothing / 2.0, smoothing * 2.0);
    next.clamp(SMOOTHING.0, SMOOTHING.1)
}
