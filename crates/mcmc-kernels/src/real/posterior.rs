//! The default sampler for a log density.

use std::ops::Range;
use std::time::Instant;

use markov_core::Streams;
use ndarray::ArrayView2;

use super::Cholesky;
use super::adaptive::{Chain, Setup, Shape};
use super::hamiltonian::{self, Field};
use super::law::{Bounds, Gradient, Law, Reference};
use crate::Fault;
use crate::kernel::allowed;
use crate::path::Tempered;
use crate::run::{
    Doubt, Draws, Monitor, Pack, Report, RunError, Sampler, Settings, draws_monitored,
};

/// The most parameters. A covariance of more would take too long to learn.
pub const MAX_DIMENSION: usize = 1000;
/// Chains from several starts get this many steps for each parameter before they are tempered.
const PATIENCE: u64 = 1 << 15;
/// Hamiltonian chains get this many paths.
const HAMILTONIAN_PATIENCE: u64 = 1 << 12;
/// One step in so many may end at the limits of a double.
const RARE: u64 = 1000;
/// The bottom of a ladder is this many times as wide as the starts are large, or as 1.
const REFERENCE_WIDTH: f64 = 10.0;

/// Why a density could not be sampled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PosteriorError {
    /// There are no parameters, or too many.
    #[error("there must be from 1 to {MAX_DIMENSION} parameters, but there are {0}")]
    Dimension(usize),
    /// Something has not one entry for each parameter.
    #[error("{what} has {found} entries, but there are {parameters} parameters")]
    Length {
        /// What has them.
        what: &'static str,
        /// Its entries.
        found: usize,
        /// The length of the first start.
        parameters: usize,
    },
    /// Bounds name a parameter that there is not.
    #[error("there is no parameter {0} to bound; they count from 0")]
    NoSuchParameter(usize),
    /// A start is not strictly within its bounds, or is not finite.
    #[error("parameter {index} starts at {value}, which is not strictly between {low} and {high}")]
    Start {
        /// The parameter, from 0.
        index: usize,
        /// Its start.
        value: f64,
        /// Its lower bound.
        low: f64,
        /// Its upper bound.
        high: f64,
    },
    /// A gradient was given without a covariance.
    #[error("a gradient can be used only together with a covariance")]
    NoCovariance,
    /// A covariance is not positive definite, or a width not positive.
    #[error("the given spread is not positive and finite in every direction")]
    Spread,
    /// The settings are unusable, or the density is NaN somewhere or -∞ at a start.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The chains ran, but cannot be trusted.
    #[error("the chains did not converge: {0}")]
    NotConverged(#[from] Doubt),
}

impl From<Fault> for PosteriorError {
    fn from(fault: Fault) -> Self {
        Self::Run(fault.into())
    }
}

/// A log density with a start, and a sampler for it that needs no tuning.
///
/// Each chain learns its scales and covariance in the warm-up, and then freezes them. It mixes
/// draws from a fitted Student's t, which are quick, with random walks, which are safe in the
/// tails. A step finds one density, and allocates nothing.
///
/// Chains cannot know of a distant mode that holds no start. Give [further starts](Self::or_start),
/// or ask for [tempering](Self::tempered).
pub struct Posterior<'a> {
    law: Law<'a>,
    gradient: Option<Gradient<'a>>,
    starts: Vec<Vec<f64>>,
    names: Option<Vec<String>>,
    fit: Option<Result<Cholesky, PosteriorError>>,
    tempered: bool,
    width: Option<f64>,
}

impl<'a> Posterior<'a> {
    /// The parameters are called `x1`, `x2` and so on, and have no bounds.
    pub fn new(
        log_density: impl Fn(&[f64]) -> f64 + Sync + 'a,
        start: impl Into<Vec<f64>>,
    ) -> Self {
        let law = Law { log_density: Box::new(log_density), bounds: Vec::new(), reporter: None };
        Self {
            law,
            gradient: None,
            starts: vec![start.into()],
            names: None,
            fit: None,
            tempered: false,
            width: None,
        }
    }

    /// Names the parameters.
    #[must_use]
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reports other quantities than the parameters: `report` gets those, and writes one number for
    /// each name. Convergence is judged by what is reported.
    #[must_use]
    pub fn reporting(
        mut self,
        names: impl IntoIterator<Item = impl Into<String>>,
        report: impl Fn(&[f64], &mut [f64]) + Sync + 'a,
    ) -> Self {
        self.law.reporter = Some(Box::new(report));
        self.names(names)
    }

    /// Keeps a parameter, counted from 0, above 0.
    #[must_use]
    pub fn positive(self, index: usize) -> Self {
        self.bounded(index, 0.0, f64::INFINITY)
    }

    /// Keeps a parameter strictly between two bounds, of which either may be infinite. It moves on
    /// a log or logit scale, and the Jacobian is added: the density stays that of the parameter.
    #[must_use]
    pub fn bounded(mut self, index: usize, low: f64, high: f64) -> Self {
        self.law.bounds.retain(|bounds| bounds.index != index);
        self.law.bounds.push(Bounds { index, low, high });
        self
    }

    /// Adds a start; chains take them in turn. If they keep disagreeing, they are tempered.
    #[must_use]
    pub fn or_start(mut self, start: impl Into<Vec<f64>>) -> Self {
        self.starts.push(start.into());
        self
    }

    /// Says that the target is about normal round the first start, with this covariance, as a
    /// Laplace approximation does. That shortens the warm-up. A bounded parameter's entries are
    /// those of its log or logit.
    #[must_use]
    pub fn with_covariance(self, covariance: ArrayView2<'_, f64>) -> Self {
        let (size, (rows, columns)) = (self.starts[0].len(), covariance.dim());
        let fit = ensure_length("a side of the covariance", rows, size)
            .and(ensure_length("a side of the covariance", columns, size))
            .and_then(|()| {
                Cholesky::new(size, |row, column| covariance[[row, column]])
                    .or(Err(PosteriorError::Spread))
            });
        Self { fit: Some(fit), ..self }
    }

    /// Moves by Hamiltonian Monte Carlo, which is far quicker with many parameters. `gradient`
    /// writes the log density's slope in each parameter, and returns the log density. It needs a
    /// [covariance](Self::with_covariance), whose scales the warm-up corrects, but not its correlations.
    ///
    /// A sweep is then one path, of up to 256 gradients. A slope that is NaN is an error; one that
    /// is wrong only slows the chains. Tempering does not use the gradient.
    #[must_use]
    pub fn with_gradient(self, gradient: impl Fn(&[f64], &mut [f64]) -> f64 + Sync + 'a) -> Self {
        Self { gradient: Some(Box::new(gradient)), ..self }
    }

    /// Runs [parallel tempering](Tempered), which weighs separate modes rightly. The ladder leads
    /// down to a heavy-tailed law round the starts, of this `width`: by default ten times their
    /// size, and at least 10. It should take in every mode.
    #[must_use]
    pub fn tempered(self, width: Option<f64>) -> Self {
        Self { tempered: true, width, ..self }
    }

    /// Runs chains until they converge.
    ///
    /// # Errors
    /// Fails if they do not, or as [`Posterior::run`] does.
    pub fn sample(&self, settings: &Settings) -> Result<Draws, PosteriorError> {
        Ok(self.run(settings, &mut ())?.trusted()?)
    }

    /// Runs chains, and gives their draws whatever the verdict. A sweep is one step.
    ///
    /// # Errors
    /// Fails on a start that is forbidden or out of bounds, on unusable settings, and on a log
    /// density that is NaN or +∞ anywhere.
    pub fn run(
        &self,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Draws, PosteriorError> {
        let (starts, size, began) = (self.checked_starts()?, self.starts[0].len(), Instant::now());
        let names =
            self.names.clone().unwrap_or_else(|| (1..=size).map(|at| format!("x{at}")).collect());
        if self.law.reporter.is_none() {
            ensure_length("the list of names", names.len(), size)?;
        }
        let shape =
            self.fit.clone().transpose()?.map(|factor| Shape::new(starts[0].0.clone(), factor));
        let mut setup = Setup { law: &self.law, reference: None, shape };
        let mut settings = settings.clone();
        if !self.tempered {
            let patience = |steps| (starts.len() > 1).then_some(steps);
            let found = if let Some(gradient) = &self.gradient {
                let shape = setup.shape.as_ref().ok_or(PosteriorError::NoCovariance)?;
                let field = Field { law: &self.law, gradient, shape };
                let patience = patience(HAMILTONIAN_PATIENCE);
                let chains = Chains { setup: &field, starts: &starts, names: &names, patience };
                draws_monitored(&chains, &settings, monitor)?
            } else {
                let patience = patience(PATIENCE * size as u64);
                let chains = Chains { setup: &setup, starts: &starts, names: &names, patience };
                draws_monitored(&chains, &settings, monitor)?
            };
            if !matches!(found.report.verdict, Err(Doubt::Stuck(_))) {
                return Ok(found);
            }
            monitor.restart();
            settings.max_time =
                settings.time_limit().map(|limit| limit.saturating_sub(began.elapsed()));
        }
        setup.reference = Some(self.reference(&starts)?);
        let chains = Chains { setup: &setup, starts: &starts, names: &names, patience: None };
        Ok(draws_monitored(&Tempered::new(chains, 0.0), &settings, monitor)?)
    }

    fn checked_starts(&self) -> Result<Vec<Start>, PosteriorError> {
        let size = self.starts[0].len();
        if !(1..=MAX_DIMENSION).contains(&size) {
            return Err(PosteriorError::Dimension(size));
        }
        let checked = |start: &Vec<f64>| {
            ensure_length("a start", start.len(), size)?;
            let unbounded = |index| Bounds { index, low: f64::NEG_INFINITY, high: f64::INFINITY };
            let (mut u, mut x) = (start.clone(), start.clone());
            for bounds in (0..size).map(unbounded).chain(self.law.bounds.iter().copied()) {
                let Bounds { index, low, high } = bounds;
                let &value = start.get(index).ok_or(PosteriorError::NoSuchParameter(index))?;
                if !bounds.contain(value) {
                    return Err(PosteriorError::Start { index, value, low, high });
                }
                u[index] = bounds.coordinate(value);
            }
            let log_density = allowed(self.law.at(&u, &mut x)?, || format!("{start:?}"))?;
            Ok((u, x, log_density))
        };
        self.starts.iter().map(checked).collect()
    }

    fn reference(&self, starts: &[Start]) -> Result<Reference, PosteriorError> {
        if self.width.is_some_and(|width| !(width > 0.0 && width.is_finite())) {
            return Err(PosteriorError::Spread);
        }
        let of_coordinate = |at: usize| {
            let values = starts.iter().map(|start| start.0[at]);
            let size = values.clone().fold(1.0, |size, value| value.abs().max(size));
            (
                values.sum::<f64>() / starts.len() as f64,
                self.width.unwrap_or(REFERENCE_WIDTH * size),
            )
        };
        let (centers, scales) = (0..starts[0].0.len()).map(of_coordinate).unzip();
        Ok(Reference { centers, scales })
    }
}

fn ensure_length(
    what: &'static str,
    found: usize,
    parameters: usize,
) -> Result<(), PosteriorError> {
    if found == parameters {
        Ok(())
    } else {
        Err(PosteriorError::Length { what, found, parameters })
    }
}

/// The coordinates without bounds, the parameters, and the log density.
type Start = (Vec<f64>, Vec<f64>, f64);

/// What a kind of chain is made from.
trait Method<'s> {
    type Chain: Pack;

    fn chain(&'s self, start: Start, streams: Streams, number: usize) -> Self::Chain;

    fn at_limit(chain: &Self::Chain) -> u64;
}

impl<'s> Method<'s> for Setup<'s, 's> {
    type Chain = Chain<'s>;

    fn chain(&'s self, start: Start, streams: Streams, number: usize) -> Chain<'s> {
        Chain::new(self, start, streams, number)
    }

    fn at_limit(chain: &Chain<'s>) -> u64 {
        chain.at_limit
    }
}

impl<'s> Method<'s> for Field<'s> {
    type Chain = hamiltonian::Chain<'s>;

    fn chain(&'s self, (u, x, _): Start, streams: Streams, number: usize) -> Self::Chain {
        hamiltonian::Chain::new(self, u, x, streams.chain(number))
    }

    fn at_limit(chain: &Self::Chain) -> u64 {
        chain.at_limit
    }
}

struct Chains<'s, M> {
    setup: &'s M,
    starts: &'s [Start],
    names: &'s [String],
    patience: Option<u64>,
}

impl<'s, M: Method<'s>> Sampler for Chains<'s, M> {
    type Pack = M::Chain;

    fn quantities(&self) -> Vec<String> {
        self.names.to_vec()
    }

    fn starts(&self) -> usize {
        self.starts.len()
    }

    fn starts_are_typical(&self) -> bool {
        false
    }

    fn packs(&self, chains: Range<usize>, streams: Streams) -> Vec<M::Chain> {
        let start = |chain: usize| self.starts[chain % self.starts.len()].clone();
        chains.map(|chain| self.setup.chain(start(chain), streams, chain)).collect()
    }

    fn patience(&self) -> Option<u64> {
        self.patience
    }

    fn review(&self, chains: &[M::Chain], report: &mut Report) {
        let at_limit: u64 = chains.iter().map(M::at_limit).sum();
        if at_limit > report.sweeps * report.chains as u64 / RARE {
            let why = "a bounded parameter has mass where a double cannot hold it: the density may be improper, or need to be written for its logarithm";
            report.verdict = Err(Doubt::Sampler(why.into()));
        }
    }
}
