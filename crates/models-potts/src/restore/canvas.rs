//! The Gibbs update of one pixel under a [`WindowPrior`].

use std::array::from_fn;

use mcmc_kernels::{Choices, Fault, SiteKernel};

use super::windows::{Window, WindowPrior};

/// A two-level picture in rows of `stride`. A state holds the window around each pixel.
pub(super) struct Canvas {
    pub stride: usize,
    /// For each pixel, the odds of the second level that its observation gives.
    pub evidence: Vec<f32>,
}

impl Canvas {
    /// The state in which pixels have the second level where `second` says so.
    pub(super) fn state(&self, second: impl Fn(usize) -> bool) -> Vec<Window> {
        let mut state = vec![0; self.evidence.len()];
        self.within(1).filter(|&site| second(site)).for_each(|site| self.flip(&mut state, site));
        state
    }

    /// The pixels that have at least `margin` others between them and every edge.
    pub(super) fn within(&self, margin: usize) -> impl Iterator<Item = usize> {
        (margin..self.evidence.len() / self.stride - margin)
            .flat_map(move |row| row * self.stride + margin..(row + 1) * self.stride - margin)
    }

    /// The centre of the window in which the pixel at `site` is `bit`.
    #[inline(always)]
    fn center(&self, site: usize, bit: usize) -> usize {
        site + self.stride + 1 - bit / 3 * self.stride - bit % 3
    }

    /// The windows in which a pixel is bit 0 to 8.
    #[inline(always)]
    pub(super) fn windows(&self, state: &[Window], site: usize) -> [Window; 9] {
        let rows: [&[Window]; 3] = from_fn(|row| &state[self.center(site, 3 * row + 2)..][..3]);
        from_fn(|bit| rows[bit / 3][2 - bit % 3])
    }

    /// Whether two levels meet within two pixels of `site`.
    #[inline(always)]
    pub(super) fn is_near_outline(&self, state: &[Window], site: usize) -> bool {
        let plain = 511 * (state[site] & 1);
        [0, 2, 6, 8].iter().fold(0, |odd, &bit| odd | (state[self.center(site, bit)] ^ plain)) != 0
    }

    fn flip(&self, state: &mut [Window], site: usize) {
        (0..9).for_each(|bit| state[self.center(site, bit)] ^= 1 << bit);
    }
}

/// The level, 0 or 1, of the pixel at the centre of a window.
#[inline(always)]
pub(super) fn level(window: Window) -> u16 {
    window >> 4 & 1
}

/// Draws a pixel's level given all others. Its sites must not be on the canvas's edge.
pub(super) struct WindowGibbs<'a> {
    canvas: &'a Canvas,
    odds: Box<[[f64; 512]; 9]>,
}

impl<'a> WindowGibbs<'a> {
    pub(super) fn new(canvas: &'a Canvas, prior: &WindowPrior) -> Self {
        Self { canvas, odds: prior.odds() }
    }
}

impl<R: Choices + ?Sized> SiteKernel<R> for WindowGibbs<'_> {
    type State = Vec<Window>;

    fn sites(&self) -> usize {
        self.canvas.evidence.len()
    }

    #[inline(always)]
    fn update(&self, state: &mut Vec<Window>, site: usize, rng: &mut R) -> Result<(), Fault> {
        let windows = self.canvas.windows(state, site);
        let odds = |bit: usize| self.odds[bit][usize::from(windows[bit] % 512)];
        let row = |first: usize| odds(first) * odds(first + 1) * odds(first + 2);
        let odds = row(0) * row(3) * (row(6) * f64::from(self.canvas.evidence[site]));
        if rng.coin([odds, 1.0][usize::from(level(windows[4]))] / (1.0 + odds)) {
            self.canvas.flip(state, site);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mcmc_kernels::{Audit, SystematicScan, Target};

    use super::*;

    /// The posterior, with every window read afresh from its pixels.
    struct Posterior<'a>(&'a Canvas, &'a WindowPrior);

    impl Target for Posterior<'_> {
        type State = Vec<Window>;

        fn log_weight(&self, state: &Vec<Window>) -> f64 {
            let term = |site: usize| {
                let pixel = |bit: usize| level(state[site - 8 + bit / 3 * 7 + bit % 3]) << bit;
                let evidence =
                    f64::from(self.0.evidence[site]).ln() * f64::from(level(state[site]));
                self.1.log_weight((0..9).map(pixel).sum()) + evidence
            };
            self.0.within(1).map(term).sum()
        }
    }

    #[test]
    fn a_sweep_keeps_the_posterior() {
        let canvas = Canvas { stride: 7, evidence: (1..=42).map(|at| at as f32 / 20.0).collect() };
        let sites: Vec<usize> = canvas.within(2).collect();
        let is_set = |number: usize, site| {
            sites
                .iter()
                .position(|&at| at == site)
                .map_or(site % 3 == 0, |bit| number >> bit & 1 == 1)
        };
        let states: Vec<_> =
            (0..64).map(|number| canvas.state(|site| is_set(number, site))).collect();
        let potts = WindowPrior::potts([0.7, 0.3]);
        let mut fitted = potts.clone();
        fitted.refit(sites.iter().map(|&site| (canvas.windows(&states[37], site), 5.0)));
        let audit = |prior| {
            let sweep = SystematicScan::in_order(WindowGibbs::new(&canvas, prior), sites.clone());
            Audit::new(&sweep, &Posterior(&canvas, &fitted), &states).unwrap()
        };
        assert!(audit(&fitted).is_ergodic());
        assert!(!audit(&potts).is_invariant());
        let [sides, corners] = potts.coupling();
        assert!((sides - 0.7).abs() < 1e-12 && (corners - 0.3).abs() < 1e-12);
    }
}
