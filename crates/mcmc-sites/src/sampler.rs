//! A model with its moves, and running them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use markov_core::Stream;
use mcmc_kernels::path::{MAX_RUNGS, Tempered};
use mcmc_kernels::run::{Doubt, Monitor, Sampler, Settings, run_observed};
use mcmc_kernels::{Kernel, SiteGibbs, SiteKernel};

use crate::chains::Symmetry;
use crate::checks::{check_rule, checked_starts};
use crate::device::{Device, Task};
use crate::marginals::Tally;
use crate::one_lane::OneLane;
use crate::path::Route;
use crate::plan::{Moves, Needs, Plan};
use crate::sampled::Measured;
use crate::scalar::starter;
use crate::{Field, Marginals, Model, Rule, Sampled, Scan, SiteState, Sites, SitesError, Twin};

/// How long a run is given when it cannot count as converged anyway.
const DOUBTED_TIME: Duration = Duration::from_secs(5);
/// The fewest sweeps that plain chains get before tempering takes over. On n sites they get 2 n^1.5,
/// since a ladder's rungs, and the sweeps for a round trip, both grow with the graph.
const MIN_PATIENCE: u64 = 4096;
/// On more sites no ladder makes its round trips in a time that is worth the wait, so tempering
/// runs only if it is asked for.
pub const MAX_AUTO_TEMPERED: usize = 1 << 14;
/// A ladder reaches down at least to this place.
const HIGHEST_BOTTOM: f64 = 0.9;

type LazyMoves<'a> = Box<dyn Fn() -> Result<Moves<'a>, SitesError> + Send + Sync + 'a>;

fn site_moves<'a, K>(kernel: K, scan: Scan, sites: &Sites) -> Moves<'a>
where
    K: SiteKernel<Stream, State: SiteState> + Send + Sync + 'a,
{
    let steps = if scan == Scan::Random { sites.vertices() } else { 1 };
    Moves::Scalar(starter(scan.kernel(kernel, sites), steps, sites))
}

/// A model with its moves, ready to run.
pub struct SiteSampler<'a> {
    model: &'a dyn Model,
    /// `None` for tempering from the first.
    moves: Option<Moves<'a>>,
    twin: Option<(Twin, LazyMoves<'a>)>,
    falls_back: bool,
    symmetry: Option<Symmetry>,
    marginals: bool,
    doubt: Option<String>,
}

impl<'a> SiteSampler<'a> {
    /// Gibbs sweeps straight from the law, and [tempering](SiteSampler::or_tempered) if the chains
    /// disagree. [`audit_gibbs`](crate::audit_gibbs) shows whether those sweeps reach every state.
    ///
    /// # Errors
    /// Fails if a lattice is too large to list.
    pub fn gibbs<M: Model>(model: &'a M) -> Result<Self, SitesError> {
        Ok(Self::with_kernel(model, SiteGibbs(Field::new(model)?), Scan::Auto).or_tempered())
    }

    /// Sweeps with a tuned rule: on the packed engine for [`Scan::Auto`], and otherwise on one lane.
    ///
    /// # Errors
    /// Fails if the rule's planes or coins do not fit, or if a lattice has to be listed and is too large.
    pub fn with_rule(
        model: &'a dyn Model,
        rule: impl Rule + 'a,
        scan: Scan,
    ) -> Result<Self, SitesError> {
        check_rule(model, &rule)?;
        match scan {
            Scan::Auto => Ok(Self::new(model, Some(Moves::Packed(Arc::new(rule))))),
            _ => Ok(Self::with_kernel(model, OneLane::unaided(model, rule)?, scan)),
        }
    }

    /// Sweeps with any site kernel, such as [`SiteHastings`](mcmc_kernels::SiteHastings) on the
    /// model's [`Field`].
    pub fn with_kernel<K>(model: &'a dyn Model, kernel: K, scan: Scan) -> Self
    where
        K: SiteKernel<Stream, State: SiteState> + Send + Sync + 'a,
    {
        Self::new(model, Some(site_moves(kernel, scan, model.sites())))
    }

    /// Takes a step of any kernel for a sweep, as for one that moves whole clusters.
    pub fn with_sweep<K>(model: &'a dyn Model, kernel: K) -> Self
    where
        K: Kernel<Stream, State: SiteState> + Send + Sync + 'a,
    {
        Self::new(model, Some(Moves::Scalar(starter(Box::new(kernel), 1, model.sites()))))
    }

    /// Parallel tempering along the model's [path](Model::path). It reaches every state, whatever
    /// the constraints.
    ///
    /// # Errors
    /// Fails unless the scan is [`Scan::Auto`].
    pub fn tempered(model: &'a dyn Model, scan: Scan) -> Result<Self, SitesError> {
        if scan == Scan::Auto { Ok(Self::new(model, None)) } else { Err(SitesError::Tempering) }
    }

    fn new(model: &'a dyn Model, moves: Option<Moves<'a>>) -> Self {
        Self {
            model,
            moves,
            twin: None,
            falls_back: false,
            symmetry: None,
            marginals: false,
            doubt: None,
        }
    }

    /// Offers a site kernel for the same law, which runs in the packed rule's place where it is the
    /// quicker: with few chains, on a graph that is dense or has hubs. That depends on sizes alone, never on a clock.
    /// `kernel` is called only by a run that needs it.
    #[must_use]
    pub fn or_unpacked<K>(
        self,
        twin: Twin,
        kernel: impl Fn() -> Result<K, SitesError> + Send + Sync + 'a,
    ) -> Self
    where
        K: SiteKernel<Stream, State: SiteState> + Send + Sync + 'a,
    {
        let sites = self.model.sites();
        let moves = move || Ok(site_moves(kernel()?, Scan::Auto, sites));
        Self { twin: Some((twin, Box::new(moves))), ..self }
    }

    /// Starts again with [tempering](SiteSampler::tempered) if the chains keep disagreeing. That is
    /// decided by sweeps, not by the clock, and never in a run of fixed length or past [`MAX_AUTO_TEMPERED`] sites.
    #[must_use]
    pub fn or_tempered(self) -> Self {
        Self { falls_back: true, ..self }
    }

    /// Runs the same rule on another device, such as the GPU of `mcmc-gpu`. Tempering never takes over there.
    ///
    /// # Errors
    /// Fails unless a two-valued rule sweeps a lattice class by class, the same at every site; and
    /// past the device's limits.
    pub fn on(self, device: &dyn Device) -> Result<Self, SitesError> {
        let Some(Moves::Packed(rule)) = &self.moves else {
            return Err(SitesError::NotForDevice("a rule for single sites, swept class by class"));
        };
        let program = device.compile(&Task::new(self.model, &**rule)?)?;
        Ok(Self { moves: Some(Moves::Device(program)), falls_back: false, ..self })
    }

    /// Declares that the chain is not known to reach every state. No run of it then counts as
    /// converged, and by default it gives up sooner.
    #[must_use]
    pub fn with_doubt(self, reason: String) -> Self {
        Self { doubt: Some(reason), ..self }
    }

    /// Declares that the law is the same at every site. On a periodic lattice whose sublattices fit
    /// its sides, each sweep then ends with a uniform shift, which swaps ordered phases.
    #[must_use]
    pub fn with_shifts(self) -> Self {
        let can_shift = self.model.sites().lattice().is_some_and(|lattice| lattice.can_shift());
        Self { symmetry: can_shift.then_some(Symmetry::Shifts), ..self }
    }

    /// Declares that the law treats all values alike. Each sweep then ends by adding one uniform
    /// number to them all, modulo their number, in place of any shift: for two values, a global flip.
    #[must_use]
    pub fn with_rotations(self) -> Self {
        Self { symmetry: Some(Symmetry::Rotations), ..self }
    }

    /// Also estimates the law of every single site.
    #[must_use]
    pub fn with_marginals(self) -> Self {
        Self { marginals: true, ..self }
    }

    /// Whether lattice shifts are among the moves.
    #[must_use]
    pub fn shifts(&self) -> bool {
        self.symmetry == Some(Symmetry::Shifts)
    }

    /// Runs the chains. Read the report's verdict before its estimates.
    ///
    /// # Errors
    /// Fails on unusable settings, if the chains would not fit in memory, or if a kernel faults.
    pub fn run(&self, settings: &Settings) -> Result<Sampled<'a>, SitesError> {
        self.run_monitored(settings, &mut ())
    }

    /// As [`SiteSampler::run`], passing draws and progress to `monitor`.
    ///
    /// # Errors
    /// As [`SiteSampler::run`].
    pub fn run_monitored(
        &self,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Sampled<'a>, SitesError> {
        settings.check()?;
        let moves = match (&self.moves, &self.twin) {
            (None, _) => return self.temper(settings, monitor),
            (Some(Moves::Packed(_)), Some((twin, moves)))
                if twin.wins(self.model.sites(), settings.chains) =>
            {
                moves()?
            }
            (Some(moves), _) => moves.clone(),
        };
        let (model, began) = (self.model, Instant::now());
        let mut plan = Plan::new(
            model,
            moves,
            self.symmetry,
            checked_starts(model)?,
            self.needs(settings, 1),
        )?;
        let sites = model.sites().vertices() as f64;
        if self.falls_back
            && settings.sweeps.is_none()
            && sites <= MAX_AUTO_TEMPERED as f64
            && model.easy_place() < 1.0
        {
            plan.patience = Some(MIN_PATIENCE.max((2.0 * sites * sites.sqrt()) as u64));
        }
        let hopeless = self.doubt.is_some() && settings.sweeps.is_none();
        let max_time = settings.max_time.or(hopeless.then_some(DOUBTED_TIME));
        let mut sampled =
            self.sample(&plan, &Settings { max_time, ..settings.clone() }, monitor)?;
        if let Some(reason) = &self.doubt {
            sampled.report.verdict = Err(Doubt::Unproven(reason.clone()));
        }
        let left = settings.time_limit().and_then(|limit| limit.checked_sub(began.elapsed()));
        match sampled.report.verdict.clone() {
            Err(doubt @ (Doubt::Stuck(_) | Doubt::Sampler(_)))
                if plan.patience.is_some() && left.is_some() =>
            {
                drop(sampled);
                monitor.restart();
                let tempered =
                    self.temper(&Settings { max_time: left, ..settings.clone() }, monitor)?;
                Ok(Sampled { abandoned: Some(doubt), ..tempered })
            }
            _ => Ok(sampled),
        }
    }

    fn needs(&self, settings: &Settings, copies: usize) -> Needs {
        Needs { chains: settings.chains, copies, marginals: self.marginals }
    }

    fn temper(
        &self,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Sampled<'a>, SitesError> {
        let route = Route::new(self.model, self.symmetry, self.needs(settings, MAX_RUNGS))?;
        if !route.origin().has_starts {
            return Err(SitesError::NoStart);
        }
        let bottom = self.model.easy_place().clamp(0.0, HIGHEST_BOTTOM);
        self.sample(&Tempered::new(route, bottom), settings, monitor)
    }

    fn sample<S: Sampler<Pack: Measured + 'a>>(
        &self,
        sampler: &S,
        settings: &Settings,
        monitor: &mut dyn Monitor,
    ) -> Result<Sampled<'a>, SitesError> {
        let tally = |pack: &S::Pack| self.marginals.then(|| Tally::new(pack.measured()));
        let run = run_observed(sampler, settings, tally, monitor)?;

        let mut report = run.report;
        let marginals = self.marginals.then(|| {
            let packs = run.packs.iter().map(Measured::measured);
            Marginals::new(self.model, packs.zip(run.observers.iter().flatten()), sampler.starts())
        });
        report.verdict = report.verdict.and(marginals.as_ref().map_or(Ok(()), Marginals::verdict));
        let packs = run.packs.into_iter().map(|pack| Box::new(pack) as _).collect();
        Ok(Sampled { report, kept: run.kept, marginals, abandoned: None, packs })
    }
}
