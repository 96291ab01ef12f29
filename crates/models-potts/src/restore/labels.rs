//! Restoring a picture of a few levels.

use mcmc_kernels::markov_core::Stream;
use mcmc_kernels::{Fault, Kernel, SystematicScan};

use super::damaged::{Cell, Damaged, FRAME, MASKED};
use super::potts::{NO_LEVEL, PottsGibbs};
use super::{Noise, Prior, Restored, levels, pseudo, survey, two_level};

/// The warm-up refits the model this often, with this many sweeps before each time.
const ROUNDS: usize = 10;
const ROUND_SWEEPS: usize = 3;

/// The sweeps that are averaged. The number is odd, so that two levels cannot tie.
const SWEEPS: u8 = 71;

/// Pseudo-likelihood needs no more pixels than about this many.
const FITTED_PIXELS: usize = 40_000;

/// A chain, and the model that was fitted while it warmed up.
pub(super) struct Fit<'a> {
    picture: &'a Damaged,
    means: Vec<f64>,
    noise: Noise,
    likelihoods: Vec<f64>,
    coupling: [f64; 2],
    state: Vec<u8>,
    warmup: usize,
}

impl<'a> Fit<'a> {
    /// For a picture that shows only its levels, `shades`, though not always the right one.
    pub(super) fn of_palette(
        picture: &'a Damaged,
        shades: &[u8],
        rng: &mut Stream,
    ) -> Result<Self, Fault> {
        let rates = survey::flip_rates(picture, shades);
        let kept = 1.0 - rates.iter().sum::<f64>();
        let mut likelihoods = vec![1.0; usize::from(FRAME) * shades.len()];
        for (level, (&shade, &rate)) in shades.iter().zip(&rates).enumerate() {
            let row = &mut likelihoods[usize::from(shade) * shades.len()..][..shades.len()];
            row.fill(rate);
            row[level] += kept;
        }
        let means = shades.iter().map(|&shade| shade.into()).collect();
        let mut fit = Self::new(picture, &picture.cells, means, Noise::default(), likelihoods);
        // Patterns need only a start, and more sweeps would wear away thin strokes.
        fit.warm_up(if fit.suits_patterns() { 1 } else { ROUNDS }, rng, |_| {})?;
        let mut counts = vec![0.0; shades.len()];
        picture.seen().for_each(|site| counts[usize::from(fit.state[site])] += 1.0);
        let flips =
            counts.iter().zip(&rates).map(|(count, rate)| count * (1.0 - kept - rate).max(0.0));
        fit.noise.flip = flips.sum::<f64>() / counts.iter().sum::<f64>();
        Ok(fit)
    }

    /// For levels near `means` under Gaussian noise and impulses.
    pub(super) fn of_means(
        picture: &'a Damaged,
        start: &[Cell],
        means: Vec<f64>,
        mut noise: Noise,
        rng: &mut Stream,
    ) -> Result<Self, Fault> {
        // Shades between the levels must be within reach from the first sweep.
        noise.sd = noise.sd.max(1.0);
        let likelihoods = noise.likelihoods(&means);
        let mut fit = Self::new(picture, start, means, noise, likelihoods);
        fit.warm_up(ROUNDS, rng, |fit| {
            let mut counts = vec![[0; 256]; fit.means.len()];
            for site in picture.seen() {
                counts[usize::from(fit.state[site])][usize::from(picture.cells[site])] += 1;
            }
            (0..5).for_each(|_| fit.noise.refit(&mut fit.means, &counts));
            fit.likelihoods = fit.noise.likelihoods(&fit.means);
        })?;
        Ok(fit)
    }

    fn new(
        picture: &'a Damaged,
        start: &[Cell],
        means: Vec<f64>,
        noise: Noise,
        likelihoods: Vec<f64>,
    ) -> Self {
        let mut labels: Vec<u8> =
            (0..=MASKED).map(|shade| levels::nearest(&means, shade.into()) as u8).collect();
        labels.push(NO_LEVEL);
        let mut state: Vec<u8> = start.iter().map(|&cell| labels[usize::from(cell)]).collect();
        picture.fill(&mut state);
        Self { picture, means, noise, likelihoods, coupling: pseudo::USUAL, state, warmup: 0 }
    }

    fn suits_patterns(&self) -> bool {
        self.means.len() == 2
            && self.picture.width.min(self.picture.height) >= two_level::LEAST_SIDE
    }

    fn warm_up(
        &mut self,
        rounds: usize,
        rng: &mut Stream,
        refit_noise: impl Fn(&mut Self),
    ) -> Result<(), Fault> {
        let sites = self.picture.spread(FITTED_PIXELS);
        self.warmup = rounds * ROUND_SWEEPS;
        for _ in 0..rounds {
            let sweep = SystematicScan::new(PottsGibbs::new(
                self.picture,
                &self.likelihoods,
                self.coupling,
            ));
            (0..ROUND_SWEEPS).try_for_each(|_| sweep.step(&mut self.state, rng))?;
            self.coupling =
                pseudo::refit(self.coupling, self.picture, &self.state, &sites, self.means.len());
            refit_noise(self);
            // Specks taken from the noise would otherwise stay in the gaps.
            self.picture.fill(&mut self.state);
        }
        Ok(())
    }

    /// Whether neighbours of one level stray from it independently, as they do not under shading.
    pub(super) fn leaves_only_noise(&self) -> bool {
        let cells = &self.picture.cells;
        let usable =
            |site: usize| cells[site] < MASKED && self.noise.impulse(cells[site].into()) == 0.0;
        let mut sums = vec![[0.0; 4]; self.means.len()];
        for site in self.picture.sites().filter(|&site| usable(site)) {
            for &next in &self.picture.neighbors(site)[1..3] {
                if usable(next) && self.state[next] == self.state[site] {
                    let (a, b) = (f64::from(cells[site]), f64::from(cells[next]));
                    let terms = [1.0, (a + b) / 2.0, (a * a + b * b) / 2.0, a * b];
                    let sums = &mut sums[usize::from(self.state[site])];
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                }
            }
        }
        let (mut pairs, mut variance, mut covariance) = (0.0, 0.0, 0.0);
        for [count, sum, squares, products] in sums.into_iter().filter(|sums| sums[0] > 0.0) {
            pairs += count;
            variance += squares - sum * sum / count;
            covariance += products - sum * sum / count;
        }
        covariance < (0.02 + 2.0 / f64::sqrt(pairs)) * variance
    }

    /// Runs on with the model fixed, and gives each pixel the level that it had most often.
    pub(super) fn average(mut self, rng: &mut Stream) -> Result<Restored, Fault> {
        let levels: Vec<u8> = self.means.iter().map(|mean| mean.round() as u8).collect();
        if self.suits_patterns() {
            return self.average_with_patterns(levels, rng);
        }
        let sweep =
            SystematicScan::new(PottsGibbs::new(self.picture, &self.likelihoods, self.coupling));
        let mut visits = vec![vec![0u8; self.state.len()]; self.means.len()];
        for _ in 0..SWEEPS {
            sweep.step(&mut self.state, rng)?;
            for (visits, level) in visits.iter_mut().zip(0..) {
                for (visits, &label) in visits.iter_mut().zip(&self.state) {
                    *visits = visits.wrapping_add(u8::from(label == level));
                }
            }
        }
        let decide = |site: usize| {
            let counts = visits.iter().map(|visits| visits[site]);
            let (most, shade) = counts.zip(levels.iter().copied()).max().unwrap_or_default();
            (shade, doubt(most.into(), SWEEPS.into()))
        };
        let (pixels, uncertainty) = self.picture.sites().map(decide).unzip();
        Ok(Restored {
            pixels,
            uncertainty,
            noise: self.noise,
            prior: Prior::Potts { levels, coupling: self.coupling },
            warmup: self.warmup,
            chains: 1,
            sweeps: SWEEPS.into(),
        })
    }

    fn average_with_patterns(self, levels: Vec<u8>, rng: &mut Stream) -> Result<Restored, Fault> {
        let (visits, prior) = two_level::visits(self.picture, &self.likelihoods, &self.state, rng)?;
        let sweeps = two_level::CHAINS * two_level::SWEEPS;
        let decide = |second: u16| {
            let first = sweeps - second;
            (levels[usize::from(second > first)], doubt(first.max(second), sweeps))
        };
        let (pixels, uncertainty) = visits.into_iter().map(decide).unzip();
        Ok(Restored {
            pixels,
            uncertainty,
            noise: self.noise,
            prior: Prior::Patterns { levels, coupling: prior.coupling() },
            warmup: self.warmup + two_level::WARMUP,
            chains: two_level::CHAINS.into(),
            sweeps: two_level::SWEEPS.into(),
        })
    }
}

/// The uncertainty of a pixel that had its chosen level in `visits` of the `sweeps`.
fn doubt(visits: u16, sweeps: u16) -> u8 {
    (510.0 * f64::from(sweeps - visits) / f64::from(sweeps)) as u8
}
