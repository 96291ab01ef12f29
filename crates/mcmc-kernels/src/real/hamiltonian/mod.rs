//! One chain of Hamiltonian Monte Carlo, split about a fitted normal law.
//!
//! Under that law alone, position and momentum turn in a circle, and a quarter turn gives an
//! independent draw. So a path turns exactly, and is kicked between turns by the gradient of what
//! the fit misses. The better the fit, the fewer kicks a path needs, in any dimension.

mod tuner;

use markov_core::Stream;
use rand::RngExt;

use self::tuner::{Moves, Tuner};
use super::adaptive::Shape;
use super::law::{Gradient, Law};
use super::{dot, normal};
use crate::hastings::acceptance;
use crate::run::Pack;
use crate::stored::{Archive, StoredError};
use crate::{Choices, Fault, Proposed, stored_fields};

/// How far a path turns, on average.
const ANGLE: f64 = std::f64::consts::FRAC_PI_2;
/// A path is cut short at so many gradients.
const MAX_STEPS: f64 = 256.0;
/// A path's angle varies by up to this share, so that no period of the target matches it.
const JITTER: f64 = 0.25;
/// One path in so many takes steps so many times as short, to enter and leave places that curve sharply.
const CAREFUL: (usize, f64) = (16, 3.0);
/// Sets a stored chain apart from one of the default sampler, which opens with its dimension.
const MARK: usize = u32::MAX as usize;

/// What the chains of a run share.
pub(super) struct Field<'s> {
    pub law: &'s Law<'s>,
    pub gradient: &'s Gradient<'s>,
    pub shape: &'s Shape,
}

/// A point in its three coordinates, with the log density and its gradient in z.
#[derive(Clone)]
struct Spot {
    x: Vec<f64>,
    u: Vec<f64>,
    z: Vec<f64>,
    slopes: Vec<f64>,
    log_density: f64,
}

stored_fields!(Spot: x, u, z, slopes, log_density);

pub(super) struct Chain<'s> {
    field: &'s Field<'s>,
    moves: Moves,
    /// Until the warm-up ends.
    tuner: Option<Tuner>,
    now: Spot,
    next: Spot,
    momentum: Vec<f64>,
    /// The paths after the warm-up that ended where a double cannot hold a parameter well.
    pub at_limit: u64,
    rng: Stream,
}

impl<'s> Chain<'s> {
    /// Starts at u, which gives the parameters x.
    pub(super) fn new(field: &'s Field<'s>, u: Vec<f64>, x: Vec<f64>, rng: Stream) -> Self {
        let zeros = vec![0.0; u.len()];
        // The first sweep finds the gradient, since it can report a fault.
        let mut now = Spot { x, u, z: zeros.clone(), slopes: zeros.clone(), log_density: f64::NAN };
        field.shape.whiten(&now.u, &mut now.z);
        let (moves, tuner) = (Moves::new(zeros.len()), Some(Tuner::new(zeros.len())));
        Self { field, moves, tuner, next: now.clone(), now, momentum: zeros, at_limit: 0, rng }
    }

    /// Fills in the next spot from its z.
    fn evaluate(&mut self) -> Result<(), Fault> {
        let (Field { law, gradient, shape }, next) = (self.field, &mut self.next);
        shape.factor.apply(&shape.center, &next.z, &mut next.u);
        next.log_density = law.sloped_at(gradient, &next.u, &mut next.x, &mut next.slopes)?;
        shape.factor.apply_transposed(&mut next.slopes);
        Ok(())
    }

    /// Pushes the momentum by the force that the fitted law does not account for.
    fn kick(&mut self, time: f64) {
        let fit = self.moves.center.iter().zip(&self.moves.scales);
        let spot = self.next.z.iter().zip(&self.next.slopes);
        for ((momentum, (z, slope)), (center, scale)) in self.momentum.iter_mut().zip(spot).zip(fit)
        {
            *momentum += time * (scale * slope + (z - center) / scale);
        }
    }

    fn turn(&mut self, (sine, cosine): (f64, f64)) {
        let fit = self.moves.center.iter().zip(&self.moves.scales);
        for ((momentum, z), (center, scale)) in
            self.momentum.iter_mut().zip(&mut self.next.z).zip(fit)
        {
            let offset = (*z - center) / scale;
            *z = center + scale * (cosine * offset + sine * *momentum);
            *momentum = cosine * *momentum - sine * offset;
        }
    }

    /// Takes the next spot along a path from the present one, and gives the Hastings term. A path
    /// ends at a forbidden point, as its reverse would.
    fn propose(&mut self, longest_step: f64) -> Result<f64, Fault> {
        let angle = ANGLE * (1.0 + JITTER * (2.0 * self.rng.random::<f64>() - 1.0));
        let steps = (angle / longest_step).ceil();
        let (step, steps) = (angle / steps, steps.min(MAX_STEPS) as usize);
        self.momentum.fill_with(|| normal(&mut self.rng));
        self.next.z.copy_from_slice(&self.now.z);
        self.next.slopes.copy_from_slice(&self.now.slopes);
        let (before, rotation) = (dot(&self.momentum, &self.momentum), libm::sincos(step));
        self.kick(step / 2.0);
        for left in (0..steps).rev() {
            self.turn(rotation);
            self.evaluate()?;
            if self.next.log_density == f64::NEG_INFINITY {
                return Ok(f64::NEG_INFINITY);
            }
            self.kick(if left == 0 { step / 2.0 } else { step });
        }
        // No slope is NaN, so only overflow can have made the momentum so.
        let after = dot(&self.momentum, &self.momentum);
        Ok(if after.is_finite() { (before - after) / 2.0 } else { f64::NEG_INFINITY })
    }
}

impl Pack for Chain<'_> {
    fn chains(&self) -> usize {
        1
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        if self.now.log_density.is_nan() {
            self.evaluate()?;
            self.now = self.next.clone();
        }
        let careful = self.rng.index(CAREFUL.0) == 0;
        let log_ratio = self.propose(self.moves.step / if careful { CAREFUL.1 } else { 1.0 })?;
        let (old, new) = (self.now.log_density, self.next.log_density);
        let accepted = Proposed { candidate: (), log_ratio }.accepted(old, new, &mut self.rng)?;
        if accepted {
            std::mem::swap(&mut self.now, &mut self.next);
        }
        if let Some(tuner) = &mut self.tuner {
            let chance = (!careful).then(|| acceptance(new - old + log_ratio));
            tuner.learn(&mut self.moves, &self.now, chance);
        } else {
            self.at_limit += u64::from(self.field.law.is_at_limit(&self.now.u, &self.now.x));
        }
        Ok(())
    }

    fn measure(&self, draws: &mut [f64]) {
        self.field.law.report(&self.now.x, draws);
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.expect(MARK, "the kind of chain")?;
        archive.all([
            &mut self.moves,
            &mut self.tuner,
            &mut self.now,
            &mut self.at_limit,
            &mut self.rng,
        ])
    }

    fn end_round(&mut self, tune: bool) {
        self.tuner.take_if(|_| !tune);
        if let Some(tuner) = &mut self.tuner {
            tuner.refit(&mut self.moves);
        }
    }
}
