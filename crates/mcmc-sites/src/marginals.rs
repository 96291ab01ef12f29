//! The law of each single site.

use mcmc_kernels::Value;
use mcmc_kernels::run::{Doubt, Observer};
use mcmc_kernels::stored::{Archive, StoredError};

use crate::chains::Symmetry;
use crate::sampled::Measured;
use crate::{Chains, Model};

/// A site fails if chains from different starts give it an R-hat of 1.1. The limit is looser than
/// for a watched quantity, since the worst of very many sites is taken.
const MAX_VARIANCE_RATIO: f64 = 1.1 * 1.1 - 1.0;

/// How often each site of a pack had each value but 0.
pub(crate) struct Tally {
    counts: Vec<Vec<u32>>,
    draws: u32,
}

impl Tally {
    pub(crate) fn new(pack: &Chains<'_>) -> Self {
        Self { counts: vec![vec![0; pack.engine.slots()]; pack.model.values() - 1], draws: 0 }
    }

    /// The share of draws in which each site of one chain had `value`.
    fn shares(&self, pack: &Chains<'_>, chain: usize, value: usize, shares: &mut [f64]) {
        let mut by_site = vec![0; shares.len()];
        let (tallies, sign) = if value == 0 {
            (&self.counts[..], -1.0)
        } else {
            (&self.counts[value - 1..value], 1.0)
        };
        shares.fill(if value == 0 { self.draws.into() } else { 0.0 });
        for tally in tallies {
            pack.engine.read_tally(chain, tally, &mut by_site);
            shares
                .iter_mut()
                .zip(&by_site)
                .for_each(|(share, &count)| *share += sign * f64::from(count));
        }
        // A uniform shift takes every site to every other, and a rotation every value, so either
        // can be averaged over exactly.
        match pack.symmetry {
            Some((Symmetry::Shifts, _)) => {
                shares.fill(shares.iter().sum::<f64>() / shares.len() as f64)
            }
            Some((Symmetry::Rotations, _)) => {
                shares.fill(f64::from(self.draws) / pack.model.values() as f64)
            }
            None => {}
        }
        shares.iter_mut().for_each(|share| *share /= f64::from(self.draws));
    }
}

impl<P: Measured> Observer<P> for Tally {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        archive.all([&mut self.counts, &mut self.draws])
    }

    fn observe(&mut self, pack: &P) {
        let pack = pack.measured();
        // Should the counters ever fill, the draws so far are a sample all the same.
        if self.draws < u32::MAX {
            self.draws += 1;
            pack.engine.tally(&mut self.counts);
        }
    }
}

/// The estimated probability of one value at one site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marginal {
    /// The probability.
    pub probability: f64,
    /// Its standard error, from the scatter between chains. One chain has none.
    pub mcse: Option<f64>,
}

/// The estimated law of every site.
#[derive(Clone, Debug, PartialEq)]
pub struct Marginals {
    /// For each value and site: the mean over chains, and the sum of squares about it.
    moments: Vec<Vec<(f64, f64)>>,
    chains: usize,
    disputed: usize,
}

impl Marginals {
    pub(crate) fn new<'p, 'a: 'p>(
        model: &dyn Model,
        packs: impl Iterator<Item = (&'p Chains<'a>, &'p Tally)>,
        starts: usize,
    ) -> Self {
        let chains: Vec<_> = packs
            .flat_map(|(pack, tally)| (0..pack.chains).map(move |chain| (pack, tally, chain)))
            .collect();
        let (sites, groups) = (model.sites().vertices(), starts.min(chains.len()));
        let (mut shares, mut disputed) = (vec![0.0; sites], vec![false; sites]);
        let of_value = |value| {
            let (mut overall, mut between) = (vec![(0.0, 0.0); sites], vec![(0.0, 0.0); sites]);
            let mut seen = 0;
            for group in 0..groups {
                let members = chains[group..].iter().step_by(groups);
                let (mut means, weight) = (vec![0.0; sites], 1.0 / members.len() as f64);
                for (pack, tally, chain) in members {
                    tally.shares(pack, *chain, value, &mut shares);
                    seen += 1;
                    accumulate(&mut overall, &shares, seen);
                    means.iter_mut().zip(&shares).for_each(|(mean, share)| *mean += weight * share);
                }
                accumulate(&mut between, &means, group + 1);
            }
            for (disputed, &(mean, squares)) in disputed.iter_mut().zip(&between) {
                let within = mean * (1.0 - mean) - squares / groups as f64;
                *disputed |= squares > MAX_VARIANCE_RATIO * within * (groups - 1) as f64 + 1e-12;
            }
            overall
        };
        let moments = (0..model.values()).map(of_value).collect();
        Self {
            moments,
            chains: chains.len(),
            disputed: disputed.into_iter().filter(|&site| site).count(),
        }
    }

    /// The probability that `site` has `value`.
    ///
    /// # Panics
    /// If either is out of range.
    #[must_use]
    pub fn get(&self, site: usize, value: Value) -> Marginal {
        let ((probability, squares), chains) =
            (self.moments[value as usize][site], self.chains as f64);
        Marginal {
            probability,
            mcse: (self.chains > 1).then(|| (squares / chains / (chains - 1.0)).sqrt()),
        }
    }

    /// A small stuck part of a large graph hardly moves a global quantity, but it shows here.
    pub(crate) fn verdict(&self) -> Result<(), Doubt> {
        match self.disputed {
            0 => Ok(()),
            sites => Err(Doubt::Sampler(format!(
                "chains from different starts disagree on the marginals of {sites} vertices"
            ))),
        }
    }
}

/// Welford's update of each (mean, sum of squares) by its `count`-th value.
fn accumulate(moments: &mut [(f64, f64)], values: &[f64], count: usize) {
    for ((mean, squares), value) in moments.iter_mut().zip(values) {
        let step = value - *mean;
        *mean += step / count as f64;
        *squares += step * (value - *mean);
    }
}
