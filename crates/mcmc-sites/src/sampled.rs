//! A finished run on sites, and samples from it.

use mcmc_kernels::mcmc_diagnostics::ndarray::Array3;
use mcmc_kernels::path::Ladder;
use mcmc_kernels::run::{Doubt, Pack, Report};
use mcmc_kernels::{Fault, Value};
use rayon::prelude::*;

use crate::path::Replica;
use crate::{Chains, Marginals, SitesError, ensure_memory};

/// Samples of one chain lie this many autocorrelation times apart, which leaves a correlation
/// of about e⁻⁸ in the slowest watched quantity.
const SPACING_TIMES: f64 = 4.0;
/// The least spacing in sweeps, for the sake of quantities that are not watched.
const MIN_SPACING: u64 = 16;

/// A pack, some of whose chains follow the model's law.
pub(crate) trait Measured: Pack {
    fn measured(&self) -> &Chains<'_>;
}

impl Measured for Chains<'_> {
    fn measured(&self) -> &Chains<'_> {
        self
    }
}

impl Measured for Ladder<Replica<'_>> {
    fn measured(&self) -> &Chains<'_> {
        &self.top().chains
    }
}

/// What a [`SiteSampler`](crate::SiteSampler) found, and its chains.
pub struct Sampled<'a> {
    /// The estimates, and whether to trust them.
    pub report: Report,
    /// Evenly spaced draws of the watched quantities, shaped (chain, draw, quantity).
    pub kept: Array3<f64>,
    /// The law of each site, if it was asked for.
    pub marginals: Option<Marginals>,
    /// What was wrong with the plain chains, if tempering [took over](crate::SiteSampler::or_tempered).
    pub abandoned: Option<Doubt>,
    pub(crate) packs: Vec<Box<dyn Measured + 'a>>,
}

impl<'a> Sampled<'a> {
    /// The run, if it converged.
    ///
    /// # Errors
    /// Fails with the report's verdict.
    pub fn trusted(self) -> Result<Self, Doubt> {
        self.report.verdict.clone().map(|()| self)
    }

    /// The sweeps between two samples from one chain.
    ///
    /// If the run did not converge, no spacing is known to be enough, and the least is used.
    #[must_use]
    pub fn spacing(&self) -> u64 {
        let report = &self.report;
        // The top of a ladder is renewed once for each round trip, whatever is watched.
        let sweeps = report.sweeps as f64 * report.chains as f64;
        let renewal = report.tempering.map(|ladders| sweeps / ladders.round_trips as f64);
        let times = report.autocorrelation_time().into_iter().chain(renewal);
        let time = times.reduce(f64::max).filter(|_| report.verdict.is_ok());
        MIN_SPACING.max(time.map_or(0, |time| (SPACING_TIMES * time).ceil() as u64))
    }

    /// Where the first chain stopped. Looking uses up no sample.
    ///
    /// # Errors
    /// Fails if the device that holds the chain does.
    pub fn state(&self) -> Result<Vec<Value>, Fault> {
        checked_state(self.packs[0].measured(), 0)
    }

    /// Goes on with the chains, for as many practically independent states as are taken.
    ///
    /// # Errors
    /// Fails if a state would not fit in memory once unpacked.
    pub fn into_states(self) -> Result<States<'a>, SitesError> {
        ensure_memory(8.0 * self.packs[0].measured().model.sites().vertices() as f64)?;
        Ok(States { spacing: self.spacing(), packs: self.packs, pack: 0, chain: 0 })
    }
}

/// Endless samples: the state of each chain in turn, and again after [spacing](Sampled::spacing) sweeps.
pub struct States<'a> {
    packs: Vec<Box<dyn Measured + 'a>>,
    spacing: u64,
    pack: usize,
    chain: usize,
}

impl Iterator for States<'_> {
    type Item = Result<Vec<Value>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.chain == self.packs[self.pack].chains() {
            (self.pack, self.chain) = ((self.pack + 1) % self.packs.len(), 0);
            if self.pack == 0 {
                let advance = |pack: &mut Box<dyn Measured + '_>| {
                    (0..self.spacing).try_for_each(|_| pack.sweep()).err()
                };
                let fault = self.packs.par_iter_mut().find_map_first(advance);
                if let Some(fault) = fault {
                    return Some(Err(fault));
                }
            }
        }
        self.chain += 1;
        Some(checked_state(self.packs[self.pack].measured(), self.chain - 1))
    }
}

fn checked_state(chains: &Chains<'_>, chain: usize) -> Result<Vec<Value>, Fault> {
    let state = chains.state(chain);
    chains.check().map(|()| state)
}
