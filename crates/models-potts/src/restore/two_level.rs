//! Restoring a two-level picture under a prior that is learnt from its own outlines.
//!
//! Nearly all doubt lies along outlines, so most sweeps visit only those. A chain's list of
//! pixels is fixed before anything is averaged, so it draws them from the posterior given the rest.

use mcmc_kernels::markov_core::Stream;
use mcmc_kernels::{Fault, Kernel, SystematicScan};

use super::canvas::{Canvas, WindowGibbs, level};
use super::damaged::{Damaged, MASKED};
use super::pseudo::USUAL;
use super::windows::{Window, WindowPrior};

/// The picture is mirrored this far past its edges, so that each pixel lies in nine windows.
const MARGIN: usize = 5;

/// A picture with a shorter side cannot be mirrored, and has too few windows to learn from.
pub(super) const LEAST_SIDE: usize = 16;

/// A stage of the warm-up is a sweep of the whole picture, and then rounds of sweeps of its
/// outlines. The prior is refitted after each round.
const STAGES: usize = 12;
const ROUNDS: usize = 2;
const ROUND_SWEEPS: usize = 2;
pub(super) const WARMUP: usize = STAGES * (1 + ROUNDS * ROUND_SWEEPS);

/// A narrow gap that has closed seldom opens again. So several short chains are averaged, all from
/// the state at this early stage, in which such things are still undecided.
const ROUGH_STAGE: usize = 2;
pub(super) const CHAINS: u16 = 3;

/// The sweeps that each chain discards, and those that it counts.
const SETTLING_SWEEPS: usize = 6;
pub(super) const SWEEPS: u16 = 55;

/// In how many of all chains' sweeps each pixel had the second level, and the prior that was learnt.
///
/// `likelihoods` has a row of two for each kind of cell, and `labels` is the start.
pub(super) fn visits(
    picture: &Damaged,
    likelihoods: &[f64],
    labels: &[u8],
    rng: &mut Stream,
) -> Result<(Vec<u16>, WindowPrior), Fault> {
    let stride = picture.width + 2 * MARGIN;
    let mirror = |at: usize, side: usize| side - 1 - (side - 1).abs_diff(at.abs_diff(MARGIN));
    let columns: Vec<usize> = (0..stride).map(|column| mirror(column, picture.width)).collect();
    let sources = (0..picture.height + 2 * MARGIN).flat_map(|row| {
        columns.iter().map(move |&column| picture.site(mirror(row, picture.height), column))
    });
    let (cells, labels): (Vec<_>, Vec<_>) =
        sources.map(|at| (picture.cells[at], labels[at])).unzip();
    let odds: Vec<f32> =
        likelihoods.chunks(2).map(|row| (row[1] / row[0]).min(1e30) as f32).collect();
    let canvas =
        Canvas { stride, evidence: cells.iter().map(|&cell| odds[usize::from(cell)]).collect() };
    let mut state = canvas.state(|site| labels[site] == 1);

    let mut prior = WindowPrior::potts(USUAL);
    let scan = |prior: &WindowPrior, sites: &[usize]| {
        SystematicScan::in_order(WindowGibbs::new(&canvas, prior), sites.to_vec())
    };
    let outlines = |state: &[Window]| -> Vec<usize> {
        canvas.within(3).filter(|&site| canvas.is_near_outline(state, site)).collect()
    };
    let all: Vec<usize> = canvas.within(3).collect();
    let mut is_seen = vec![false; cells.len()];
    canvas.within(MARGIN).for_each(|site| is_seen[site] = cells[site] < MASKED);
    let seen = picture.seen().count();
    let mut start = Vec::new();
    for stage in 0..STAGES {
        scan(&prior, &all).step(&mut state, rng)?;
        if stage == ROUGH_STAGE {
            start.clone_from(&state);
        }
        let band = outlines(&state);
        let fitted: Vec<usize> = band.iter().copied().filter(|&site| is_seen[site]).collect();
        let plain = ([0; 9], (seen - fitted.len()) as f64);
        for _ in 0..ROUNDS {
            let sweep = scan(&prior, &band);
            (0..ROUND_SWEEPS).try_for_each(|_| sweep.step(&mut state, rng))?;
            prior.refit(
                fitted.iter().map(|&site| (canvas.windows(&state, site), 1.0)).chain([plain]),
            );
        }
    }

    let settle = scan(&prior, &outlines(&start));
    let mut visits = vec![0; state.len()];
    for _ in 0..CHAINS {
        state.clone_from(&start);
        (0..SETTLING_SWEEPS).try_for_each(|_| settle.step(&mut state, rng))?;
        let band = outlines(&state);
        let sweep = scan(&prior, &band);
        visits.iter_mut().zip(&state).for_each(|(sum, &window)| *sum += SWEEPS * level(window));
        // Pixels outside the band keep their level; those in it are counted sweep by sweep.
        band.iter().for_each(|&site| visits[site] -= SWEEPS * level(state[site]));
        for _ in 0..SWEEPS {
            sweep.step(&mut state, rng)?;
            band.iter().for_each(|&site| visits[site] += level(state[site]));
        }
    }
    Ok((canvas.within(MARGIN).map(|site| visits[site]).collect(), prior))
}
