//! One chain of the default sampler. Each step is one of six moves, with one density.
//!
//! | Move | Proposes | Serves |
//! |---|---|---|
//! | Fresh | A draw from the fitted t | A target that is nearly normal |
//! | Mirror | The same, leaning to the far side of the mean | Means, whose errors then partly cancel |
//! | Wide | A draw from a t with 2 degrees of freedom | Tails and bends that the fit misses |
//! | Partial | A step towards a fresh draw, which keeps the t (Crank-Nicolson) | A target that the t fits roughly |
//! | Walk | A normal step with the fitted covariance | Any target |
//! | Axis | A normal step in one coordinate | Narrow necks, and the first tuning |
//!
//! Half of the walks and axis steps are stretched or shrunk at random, by up to 16 and 2048 times,
//! so that no one scale has to suit the whole target.

mod shape;
mod tuner;

use markov_core::{Stream, Streams};
use rand::Rng;

pub(super) use self::shape::Shape;
use self::tuner::Tuner;
use super::law::{Law, Reference};
use super::{Cholesky, dot, normal};
use crate::path::{Energy, Replicas};
use crate::run::Pack;
use crate::stored::{Archive, Stored, StoredError};
use crate::{Choices, Fault, Proposed, stored_fields};

/// The correlation of a mirror move. It about makes up for the refusals, so that a mean is as good
/// as from independent draws, at the cost of a tenth of the precision of a variance.
const MIRRORED: f64 = -0.45;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Move {
    Fresh,
    Mirror,
    Wide,
    Partial,
    Walk,
    Axis(usize),
}

/// All that is tuned.
#[derive(Clone)]
struct Moves {
    shape: Shape,
    /// The shares of the steps that are axis steps, that are those or walks, and those or wide.
    axis_share: f64,
    local_share: f64,
    safe_share: f64,
    /// What most of the other steps are: fresh, mirror or partial. A quarter are fresh.
    usual: Move,
    /// The weight of the new draw in a partial move.
    partial: f64,
    /// In whitened coordinates.
    walk: f64,
    axis_steps: Vec<f64>,
}

/// A point in its three coordinates, and what is known of it.
#[derive(Clone)]
struct Spot {
    x: Vec<f64>,
    u: Vec<f64>,
    z: Vec<f64>,
    /// |z|².
    radius: f64,
    log_density: f64,
    log_reference: f64,
}

stored_fields!(Moves: shape, axis_share, local_share, safe_share, usual, partial, walk, axis_steps);
stored_fields!(Spot: x, u, z, radius, log_density, log_reference);

/// Only a usual move is ever stored.
impl Stored for Move {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        const USUAL: [Move; 3] = [Move::Fresh, Move::Mirror, Move::Partial];
        let mut number = USUAL.iter().position(|usual| usual == self).unwrap_or(0);
        number.store(archive)?;
        USUAL.get(number).map(|&usual| *self = usual).ok_or(StoredError::Misfit("a move"))
    }
}

impl Spot {
    #[inline]
    fn log_weight(&self, place: f64) -> f64 {
        if place == 1.0 || self.log_density == f64::NEG_INFINITY {
            return self.log_density;
        }
        place * self.log_density + (1.0 - place) * self.log_reference
    }

    fn whiten(&mut self, shape: &Shape) {
        shape.whiten(&self.u, &mut self.z);
        self.radius = dot(&self.z, &self.z);
    }
}

/// What the chains of a run share.
pub(super) struct Setup<'s, 'a> {
    pub law: &'s Law<'a>,
    /// Present if the chains are tempered.
    pub reference: Option<Reference>,
    /// A fit to begin with.
    pub shape: Option<Shape>,
}

#[derive(Clone)]
pub(super) struct Chain<'s> {
    setup: &'s Setup<'s, 's>,
    moves: Moves,
    /// Until the warm-up ends.
    tuner: Option<Tuner>,
    now: Spot,
    next: Spot,
    place: f64,
    /// The steps after the warm-up that ended where a double cannot hold a parameter well.
    pub at_limit: u64,
    streams: Streams,
    number: usize,
    rng: Stream,
}

impl<'s> Chain<'s> {
    /// Starts at u, which gives the parameters x and has this log density.
    pub(super) fn new(
        setup: &'s Setup<'s, 's>,
        (u, x, log_density): (Vec<f64>, Vec<f64>, f64),
        streams: Streams,
        number: usize,
    ) -> Self {
        let unit = || Cholesky::from_entries(u.len(), |row, column| f64::from(row == column));
        let shape = setup.shape.clone().unwrap_or_else(|| Shape::new(u.clone(), unit()));
        let (moves, tuner) = Tuner::begin(shape, setup.shape.is_some());
        let log_reference = setup.reference.as_ref().map_or(0.0, |law| law.log_density(&u));
        let mut now = Spot { x, z: u.clone(), u, radius: 0.0, log_density, log_reference };
        now.whiten(&moves.shape);
        let (tuner, next, rng) = (Some(tuner), now.clone(), streams.chain(number));
        Self { setup, moves, tuner, now, next, place: 1.0, at_limit: 0, streams, number, rng }
    }

    /// Picks a move, and what its step is multiplied by.
    #[inline]
    fn choose(&mut self) -> (Move, f64) {
        let (bits, moves) = (self.rng.next_u32(), &self.moves);
        let uniform = f64::from(bits >> 8) / f64::from(1 << 24);
        if uniform >= moves.local_share && uniform < moves.safe_share {
            return (Move::Wide, 1.0);
        }
        if uniform >= moves.local_share {
            return (if bits & 3 == 0 { Move::Fresh } else { moves.usual }, 1.0);
        }
        let plain = bits & 16 == 0 || moves.axis_share == 1.0;
        let stretch = if plain { 1.0 } else { f64::from(1 << (bits & 15)) / 2048.0 };
        if uniform < moves.axis_share {
            (Move::Axis(self.rng.index(self.now.u.len())), stretch)
        } else {
            (Move::Walk, stretch)
        }
    }

    /// Sets the next spot's u and z, and gives the Hastings term.
    #[inline]
    fn propose(&mut self, chosen: Move, stretch: f64) -> f64 {
        let Self { moves, now, next, rng, .. } = self;
        let shape = &moves.shape;
        match chosen {
            Move::Fresh | Move::Mirror | Move::Wide | Move::Partial => {
                let tails = if chosen == Move::Wide { &shape.wide } else { &shape.tails };
                let (kept, new) = match chosen {
                    Move::Partial => ((1.0 - moves.partial * moves.partial).sqrt(), moves.partial),
                    Move::Mirror => (MIRRORED, (1.0 - MIRRORED * MIRRORED).sqrt()),
                    _ => (0.0, 1.0),
                };
                let scale = new * tails.scale((new < 1.0).then_some(now.radius), rng);
                next.z
                    .iter_mut()
                    .zip(&now.z)
                    .for_each(|(z, old)| *z = kept * old + scale * normal(rng));
                shape.factor.apply(&shape.center, &next.z, &mut next.u);
                next.radius = dot(&next.z, &next.z);
                return tails.log_ratio(now.radius, next.radius);
            }
            Move::Walk => {
                next.z.iter_mut().for_each(|step| *step = stretch * moves.walk * normal(rng));
                shape.factor.apply(&now.u, &next.z, &mut next.u);
                next.z.iter_mut().zip(&now.z).for_each(|(z, old)| *z += old);
            }
            Move::Axis(axis) => {
                let step = stretch * moves.axis_steps[axis] * normal(rng);
                next.u.copy_from_slice(&now.u);
                next.u[axis] += step;
                let along = next.z.iter_mut().zip(&now.z).zip(&shape.axes[axis]);
                along.for_each(|((z, old), unit)| *z = old + step * unit);
            }
        }
        next.radius = dot(&next.z, &next.z);
        0.0
    }
}

impl Pack for Chain<'_> {
    fn chains(&self) -> usize {
        1
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        let (chosen, stretch) = self.choose();
        let log_ratio = self.propose(chosen, stretch);
        let Self { setup, now, next, place, .. } = self;
        next.log_density = setup.law.at(&next.u, &mut next.x)?;
        if let Some(reference) = &setup.reference {
            next.log_reference = reference.log_density(&next.u);
        }
        // Only a target that is improper lets the radius overflow.
        let accepted = !log_ratio.is_nan()
            && Proposed { candidate: (), log_ratio }.accepted(
                now.log_weight(*place),
                next.log_weight(*place),
                &mut self.rng,
            )?;
        if accepted {
            std::mem::swap(now, next);
        }
        if let Some(tuner) = &mut self.tuner {
            let judged = (stretch == 1.0).then_some(chosen);
            tuner.learn(&mut self.moves, now, *place, judged, accepted);
        } else {
            self.at_limit += u64::from(setup.law.is_at_limit(&now.u, &now.x));
        }
        Ok(())
    }

    fn measure(&self, draws: &mut [f64]) {
        self.setup.law.report(&self.now.x, draws);
    }

    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.all([
            &mut self.moves,
            &mut self.tuner,
            &mut self.now,
            &mut self.at_limit,
            &mut self.rng,
        ])
    }

    fn is_tuned(&self) -> bool {
        self.tuner.as_ref().is_none_or(Tuner::is_content)
    }

    fn end_round(&mut self, tune: bool) {
        if let Some(tuner) = self.tuner.take_if(|_| !tune) {
            tuner.finish(&mut self.moves);
        }
    }
}

impl Replicas for Chain<'_> {
    fn move_to(&mut self, place: f64) {
        self.place = place;
    }

    fn fork(&self, place: f64, branch: u64) -> Self {
        let (moves, tuner) = Tuner::begin(self.moves.shape.clone(), false);
        let rng = self.streams.branch(branch).chain(self.number);
        Self { moves, tuner: Some(tuner), place, rng, ..self.clone() }
    }

    fn energies(&self, energies: &mut [Energy]) {
        let linear = self.now.log_density - self.now.log_reference;
        energies[0] = Energy { linear, violations: 0.0 };
    }

    fn exchange(&mut self, other: &mut Self, chains: u64) {
        if chains != 0 {
            std::mem::swap(&mut self.now, &mut other.now);
            self.now.whiten(&self.moves.shape);
            other.now.whiten(&other.moves.shape);
        }
    }
}
