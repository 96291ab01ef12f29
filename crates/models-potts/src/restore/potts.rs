//! The Gibbs update of one pixel that has one of a few levels.

use mcmc_kernels::{Choices, Fault, SiteKernel};

use super::MAX_LEVELS;
use super::damaged::{Damaged, FRAME};

/// The label of a cell of the frame.
pub(super) const NO_LEVEL: u8 = MAX_LEVELS as u8;

/// How many of four cells have each level, in four bits a level.
#[inline(always)]
pub(super) fn tally(labels: &[u8]) -> u64 {
    labels.iter().map(|&label| 1u64.checked_shl(4 * u32::from(label)).unwrap_or(0)).sum()
}

/// One level's count in a [`tally`].
#[inline(always)]
pub(super) fn count(tally: u64, level: usize) -> usize {
    (tally >> (4 * level)) as usize & 7
}

/// Draws a pixel's level given its neighbours and what was observed. Its sites are all the
/// picture's cells, and those of the frame stay as they are.
pub(super) struct PottsGibbs<'a> {
    picture: &'a Damaged,
    levels: usize,
    /// For each kind of cell, a row with the likelihood of each level.
    likelihoods: &'a [f64],
    /// The prior weight of a level, by how many neighbours have it at the sides and at the corners.
    agreement: [[f64; 8]; 8],
    /// With two levels, the chance of the second: by cell, and by its [`LEAD`] at sides and corners.
    second: Vec<[[f64; 9]; 9]>,
}

/// From the sum of four labels, each 0, 1 or [`NO_LEVEL`]: 4, plus the ones, less the zeros.
const LEAD: [u8; 256] = {
    let mut leads = [0; 256];
    let mut sum = 0;
    while sum < 256 {
        leads[sum] = (2 * (sum % MAX_LEVELS) + sum / MAX_LEVELS) as u8;
        sum += 1;
    }
    leads
};

impl<'a> PottsGibbs<'a> {
    pub(super) fn new(picture: &'a Damaged, likelihoods: &'a [f64], coupling: [f64; 2]) -> Self {
        use std::array::from_fn;
        let levels = likelihoods.len() / usize::from(FRAME);
        let weight = |a: usize, b: usize, less: f64| {
            libm::exp(coupling[0] * (a as f64 - less) + coupling[1] * (b as f64 - less))
        };
        let agreement = from_fn(|a| from_fn(|b| weight(a, b, 0.0)));
        let odds: [[f64; 9]; 9] = from_fn(|a| from_fn(|b| weight(a, b, 4.0)));
        let chances =
            |row: &[f64]| odds.map(|odds| odds.map(|x| x * row[1] / (row[0] + x * row[1])));
        let second = likelihoods.chunks(2).take_while(|_| levels == 2).map(chances).collect();
        Self { picture, levels, likelihoods, agreement, second }
    }

    fn pick<R: Choices + ?Sized>(&self, around: [u8; 8], cell: usize, rng: &mut R) -> u8 {
        let (sides, corners) = (tally(&around[..4]), tally(&around[4..]));
        let mut weights = [0.0; MAX_LEVELS];
        for (level, likelihood) in
            self.likelihoods[cell * self.levels..][..self.levels].iter().enumerate()
        {
            weights[level] =
                likelihood * self.agreement[count(sides, level)][count(corners, level)];
        }
        rng.pick(&weights[..self.levels]) as u8
    }
}

impl<R: Choices + ?Sized> SiteKernel<R> for PottsGibbs<'_> {
    type State = Vec<u8>;

    fn sites(&self) -> usize {
        self.picture.cells.len()
    }

    #[inline(always)]
    fn update(&self, state: &mut Vec<u8>, site: usize, rng: &mut R) -> Result<(), Fault> {
        let cell = self.picture.cells[site];
        if cell == FRAME {
            return Ok(());
        }
        let around = self.picture.around(state, site);
        let label = match self.second.get(usize::from(cell)) {
            Some(chances) => {
                let lead = |four: &[u8]| usize::from(LEAD[usize::from(four.iter().sum::<u8>())]);
                u8::from(rng.coin(chances[lead(&around[..4])][lead(&around[4..])]))
            }
            None => self.pick(around, cell.into(), rng),
        };
        // Few pixels change, so with a branch the next update need not wait for this one.
        if label != state[site] {
            state[site] = label;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mcmc_kernels::{Audit, SystematicScan, Target};

    use super::super::Noise;
    use super::*;

    const COUPLING: [f64; 2] = [0.7, 0.3];

    /// The posterior, written from rows and columns.
    struct Posterior<'a>(&'a Damaged, &'a [f64], usize);

    impl Target for Posterior<'_> {
        type State = Vec<u8>;

        fn log_weight(&self, state: &Vec<u8>) -> f64 {
            let Self(picture, likelihoods, levels) = *self;
            let sites: Vec<usize> = picture.sites().collect();
            let mut sum = 0.0;
            for (a, &site) in sites.iter().enumerate() {
                let row = usize::from(picture.cells[site]) * levels;
                sum += likelihoods[row + usize::from(state[site])].ln();
                for b in (0..a).filter(|&b| state[sites[b]] == state[site]) {
                    let width = picture.width;
                    sum += match (a / width - b / width, (a % width).abs_diff(b % width)) {
                        (0, 1) | (1, 0) => COUPLING[0],
                        (1, 1) => COUPLING[1],
                        _ => 0.0,
                    };
                }
            }
            sum
        }
    }

    #[test]
    fn a_sweep_keeps_the_posterior() {
        let shades = [0, 255, 90, 200, 30, 255, 0, 140, 60];
        for (width, pixels, means) in [(3, 9, &[0.0, 255.0][..]), (2, 4, &[0.0, 100.0, 255.0])] {
            let mask: Vec<bool> = (0..pixels).map(|at| at == 2).collect();
            let picture = Damaged::new(width, &shades[..pixels], Some(&mask)).unwrap();
            let noise = Noise { flip: 0.0, sd: 120.0, pepper: 0.1, salt: 0.05 };
            let (likelihoods, levels) = (noise.likelihoods(means), means.len());
            let state = |mut number: usize| {
                let mut state = vec![NO_LEVEL; picture.cells.len()];
                for site in picture.sites() {
                    (state[site], number) = ((number % levels) as u8, number / levels);
                }
                state
            };
            let states: Vec<_> = (0..levels.pow(pixels as u32)).map(state).collect();
            let audit = |coupling| {
                let kernel = PottsGibbs::new(&picture, &likelihoods, coupling);
                let sweep = SystematicScan::in_order(kernel, picture.sites().collect());
                Audit::new(&sweep, &Posterior(&picture, &likelihoods, levels), &states).unwrap()
            };
            assert!(audit(COUPLING).is_ergodic());
            assert!(!audit([0.7, 0.31]).is_invariant());
        }
    }
}
