//! The tuned Metropolis update, on bit planes.

use mcmc_sites::{Chance, Coin, Lanes, Rule, planes_for, propose, take};

use crate::MAX_COLORS;

const MAX_PLANES: usize = MAX_COLORS.ilog2() as usize;

/// Proposes a uniform string of bits, and takes it if it is a colour that no neighbour has.
///
/// Every other colour is equally likely to be proposed. A string past the last colour, or the
/// vertex's own, leaves it as it is, which costs less than drawing again and makes the chain aperiodic.
pub(crate) struct BitMetropolis {
    colors: usize,
    planes: usize,
    fair: [Coin; 1],
}

impl BitMetropolis {
    pub(crate) fn new(colors: usize) -> Self {
        Self { colors, planes: planes_for(colors), fair: [Coin::Same(Chance::new(0.5))] }
    }

    /// `proposed` has room for exactly the planes.
    #[inline(always)]
    fn update_with<L: Lanes>(&self, lanes: &mut L, proposed: &mut [L::Bits]) {
        let mut accepted = propose(lanes, 0, self.colors, proposed);
        for neighbor in 0..lanes.degree() {
            let mut differs = lanes.splat(false);
            for (plane, &bit) in proposed.iter().enumerate() {
                differs = differs | (bit ^ lanes.neighbor(neighbor, plane));
            }
            accepted = accepted & differs;
        }
        take(lanes, proposed, accepted);
    }
}

impl Rule for BitMetropolis {
    #[inline(always)]
    fn planes(&self) -> usize {
        self.planes
    }

    fn coins(&self) -> &[Coin] {
        &self.fair
    }

    #[inline(always)]
    fn update<L: Lanes>(&self, lanes: &mut L) {
        // With the usual numbers of planes as constants, the proposal stays in registers.
        let blank = lanes.splat(false);
        match self.planes {
            3 => self.update_with(lanes, &mut [blank; 3]),
            4 => self.update_with(lanes, &mut [blank; 4]),
            planes => self.update_with(lanes, &mut [blank; MAX_PLANES][..planes]),
        }
    }
}
