//! The Metropolis update of one pixel of a greyscale picture.

use std::array::from_fn;

use mcmc_kernels::{Choices, Fault, SiteKernel};

use super::Noise;
use super::damaged::{Cell, Damaged, FRAME, MASKED};

/// The difference in shade past which the penalty flattens, so that edges survive.
const EDGE: f64 = 40.0;

/// φ, the penalty on neighbours `gap` shades apart.
pub(super) fn penalty(gap: usize) -> f64 {
    EDGE * libm::log1p(gap as f64 / EDGE)
}

/// Proposes a nearby shade, and accepts it by Metropolis' rule. Its sites are pixels, not the frame.
pub(super) struct ShadeMetropolis<'a> {
    picture: &'a Damaged,
    /// For each kind of cell, a row with the likelihood of each shade.
    likelihoods: &'a [f64],
    /// The prior weight of a side and of a corner, by difference in shade, modulo 512.
    weights: [[f64; 512]; 2],
    /// Symmetric steps: for a pixel that its observation holds, and for one that it may not.
    steps: [[i16; 16]; 2],
}

impl<'a> ShadeMetropolis<'a> {
    pub(super) fn new(
        picture: &'a Damaged,
        likelihoods: &'a [f64],
        noise: &Noise,
        smoothing: f64,
    ) -> Self {
        let weights = [smoothing, smoothing / 2.0]
            .map(|lambda| from_fn(|gap| libm::exp(-lambda * penalty(gap.min(512 - gap)))));
        let free = 0.5 / smoothing;
        let held = free * noise.sd / libm::hypot(free, noise.sd);
        // A step of one keeps every shade within reach.
        let sizes = [0.0, 0.7, 1.0, 1.4, 1.8, 2.3, 3.0, 4.5];
        let steps = [held, 1.5 * free].map(|scale| {
            from_fn(|at| (sizes[at / 2] * scale).clamp(1.0, 128.0) as i16 * [1, -1][at % 2])
        });
        Self { picture, likelihoods, weights, steps }
    }
}

impl<R: Choices + ?Sized> SiteKernel<R> for ShadeMetropolis<'_> {
    type State = Vec<Cell>;

    fn sites(&self) -> usize {
        self.picture.cells.len()
    }

    #[inline(always)]
    fn update(&self, state: &mut Vec<Cell>, site: usize, rng: &mut R) -> Result<(), Fault> {
        let (cell, old) = (self.picture.cells[site], state[site]);
        let is_free = cell == 0 || cell >= 255;
        let new = old.wrapping_add_signed(self.steps[usize::from(is_free)][rng.index(16)]);
        if new >= MASKED {
            return Ok(());
        }
        let around = self.picture.around(state, site);
        let weight = |shade: Cell| {
            let mut weight = self.likelihoods[256 * usize::from(cell) + usize::from(shade)];
            for (at, other) in around.into_iter().enumerate() {
                if other != FRAME {
                    weight *= self.weights[at / 4][usize::from(shade.wrapping_sub(other) % 512)];
                }
            }
            weight
        };
        state[site] = if rng.coin(weight(new) / weight(old)) { new } else { old };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mcmc_kernels::{Audit, SystematicScan, Target};

    use super::*;

    /// The law of the top left pixel of a 2 x 2 picture, given the other three.
    struct Conditional<'a>(usize, &'a [f64]);

    impl Target for Conditional<'_> {
        type State = Vec<Cell>;

        fn log_weight(&self, state: &Vec<Cell>) -> f64 {
            let shade = usize::from(state[self.0]);
            let [right, below, corner] = [90, 200, 30].map(|other| penalty(shade.abs_diff(other)));
            self.1[256 * 120 + shade].ln() - 0.03 * (right + below + corner / 2.0)
        }
    }

    #[test]
    fn an_update_keeps_the_posterior() {
        let picture = Damaged::new(2, &[120, 90, 200, 30], None).unwrap();
        let noise = Noise { sd: 40.0, ..Noise::default() };
        let likelihoods = noise.likelihoods(&(0..256).map(f64::from).collect::<Vec<_>>());
        let site = picture.site(0, 0);
        let mut states = vec![picture.cells.clone(); 256];
        states.iter_mut().zip(0..).for_each(|(state, shade)| state[site] = shade);
        let audit = |smoothing| {
            let kernel = ShadeMetropolis::new(&picture, &likelihoods, &noise, smoothing);
            let scan = SystematicScan::in_order(kernel, vec![site]);
            Audit::new(&scan, &Conditional(site, &likelihoods), &states).unwrap()
        };
        assert!(audit(0.03).is_ergodic() && audit(0.03).is_reversible());
        assert!(!audit(0.031).is_invariant());
    }
}
