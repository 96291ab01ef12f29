//! The warm-up of a Hamiltonian chain: its step, and corrections to the fit that it was given.

use super::{ANGLE, Spot};
use crate::stored_fields;

const FIRST_STEP: f64 = 0.5;
/// A step near half a turn would resonate.
const STEPS: (f64, f64) = (1e-9, 2.0);
/// So many draws after the start are not yet typical.
const IGNORED: u64 = 12;
/// The fit so far counts for so many draws.
const INERTIA: f64 = 8.0;

/// All that is tuned.
pub(super) struct Moves {
    /// The fitted law, under which the whitened coordinates are independent.
    pub center: Vec<f64>,
    pub scales: Vec<f64>,
    /// The largest angle of one step.
    pub step: f64,
}

stored_fields!(Moves: center, scales, step);

impl Moves {
    pub(super) fn new(size: usize) -> Self {
        let (center, scales) = (vec![0.0; size], vec![1.0; size]);
        Self { center, scales, step: FIRST_STEP }
    }
}

/// The share of paths that should be accepted. It falls as they take more steps, since a wall in the
/// target refuses some paths however short their steps are.
fn wanted_chance(step: f64) -> f64 {
    (0.85 - 0.08 * libm::log2(ANGLE / step)).clamp(0.45, 0.85)
}

/// A running mean, and the sum of squares about it.
#[derive(Clone, Copy, Default)]
struct Moments {
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64, count: f64) {
        let gap = value - self.mean;
        self.mean += gap / count;
        self.squares += gap * (value - self.mean);
    }
}

#[derive(Default)]
pub(super) struct Tuner {
    paths: u64,
    /// The paths of this round that the step has learnt from, and those in the moments.
    judged: f64,
    draws: f64,
    /// Of each coordinate and its slope, in this round.
    moments: Vec<(Moments, Moments)>,
}

stored_fields!(Moments: mean, squares);
stored_fields!(Tuner: paths, judged, draws, moments);

impl Tuner {
    pub(super) fn new(size: usize) -> Self {
        Self { moments: vec![Default::default(); size], ..Self::default() }
    }

    /// Hears where a path has left the chain, and its `chance` of acceptance if its step was the usual one.
    pub(super) fn learn(&mut self, moves: &mut Moves, now: &Spot, chance: Option<f64>) {
        if let Some(chance) = chance {
            self.judged += 1.0;
            let change = (chance - wanted_chance(moves.step)) * 6.0 / (self.judged + 5.0);
            moves.step = (moves.step * libm::exp(change)).clamp(STEPS.0, STEPS.1);
        }
        self.paths += 1;
        if self.paths > IGNORED {
            self.draws += 1.0;
            for (moments, (&z, &slope)) in
                self.moments.iter_mut().zip(now.z.iter().zip(&now.slopes))
            {
                moments.0.add(z, self.draws);
                moments.1.add(slope, self.draws);
            }
        }
    }

    /// Fits a normal law to each coordinate and its slope together. If the coordinate is normal, any
    /// two draws give that law exactly, so a short round is enough.
    pub(super) fn refit(&mut self, moves: &mut Moves) {
        let weight = self.draws / (self.draws + INERTIA);
        let fit = moves.center.iter_mut().zip(&mut moves.scales);
        for ((center, scale), (z, slope)) in fit.zip(&self.moments) {
            let variance = (z.squares / slope.squares).sqrt();
            if variance.is_normal() {
                *center += weight * (z.mean + variance * slope.mean - *center);
                *scale *= libm::pow(variance.sqrt() / *scale, weight);
            }
        }
        *self = Self { paths: self.paths, ..Self::new(self.moments.len()) };
    }
}
