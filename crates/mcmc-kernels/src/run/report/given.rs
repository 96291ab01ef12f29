//! A report on draws that were made elsewhere.

use mcmc_diagnostics::{RHAT_LIMIT, Shortfall, Summary, Undefined, nested_rhat};
use ndarray::{ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

use super::{Doubt, Estimate, Report};
use crate::run::verdict::{GROUPS, NESTED_GROUP};

/// From this ordinary R-hat on, chains have hardly moved. Groups that are only guessed may each hold
/// every start, and would then agree all the same.
const UNMOVED_RHAT: f64 = 1.5;

impl Report {
    /// Judges `draws`, shaped (chain, draw, quantity), by R-hat and a bulk ESS of at least `ess`.
    /// Each draw counts as a sweep. A constant fails nothing, provided that another quantity varies.
    ///
    /// R-hat is nested if `groups` says that chain c had start `c % groups`, or else if the chains
    /// are many. It then also compares the `runs`: equal blocks of chains that were made apart.
    #[must_use]
    pub fn of_draws(
        names: &[String],
        draws: ArrayView3<'_, f64>,
        ess: f64,
        groups: Option<usize>,
        runs: usize,
    ) -> Self {
        let (chains, length, quantities) = draws.dim();
        let nested_groups = groups.or((chains >= NESTED_GROUP * GROUPS).then_some(GROUPS));
        let guessed = nested_groups != groups;
        let estimate = |(quantity, name): (usize, &String)| {
            let draws = draws.index_axis(Axis(2), quantity);
            let summary = Summary::new(draws).map(|summary| match (nested_groups, summary.rhat) {
                (Some(groups), Ok(rhat)) if !guessed || rhat < UNMOVED_RHAT => {
                    Summary { rhat: nested(draws, groups, runs), ..summary }
                }
                _ => summary,
            });
            Estimate { name: name.clone(), summary }
        };
        let mut report = Self {
            chains,
            warmup: 0,
            sweeps: length as u64,
            nested_groups,
            estimates: names.par_iter().take(quantities).enumerate().map(estimate).collect(),
            derived: Vec::new(),
            tempering: None,
            verdict: Ok(()),
        };
        report.verdict = report.worst(ess).ok_or(Doubt::Frozen).and_then(|worst| {
            let doubt = |shortfall| Doubt::Shortfall { quantity: worst.name.clone(), shortfall };
            worst.check(ess).map_err(doubt)
        });
        if guessed && report.verdict.is_ok() {
            let mut all = report.estimates.iter().zip(draws.axis_iter(Axis(2)));
            let apart = all.find(|(estimate, draws)| estimate.has_stray_chain(*draws));
            report.verdict = apart.map_or(Ok(()), |(it, _)| Err(Doubt::Apart(it.name.clone())));
        }
        report
    }

    /// The quantity that does [worst](Report::badness), constants aside.
    #[must_use]
    pub fn worst(&self, ess: f64) -> Option<&Estimate> {
        let ranked =
            (0..self.estimates.len()).rev().filter_map(|at| Some((self.badness(at, ess)?, at)));
        Some(&self.estimates[ranked.max_by_key(|&(badness, _)| badness)?.1])
    }

    /// A key that orders quantities from the best to the worst: those that pass, by how near they are
    /// to a limit; an ESS below `ess`; an R-hat that fails; undefined figures; and the one that the verdict
    /// names. A constant has none.
    #[must_use]
    pub fn badness(&self, quantity: usize, ess: f64) -> Option<impl Ord + Copy + use<>> {
        let estimate = self.estimates.get(quantity)?;
        let blamed = matches!(
            &self.verdict,
            Err(Doubt::Shortfall { quantity: name, .. } | Doubt::Apart(name) | Doubt::SlowStart(name)) if *name == estimate.name
        );
        let (kind, size) = match estimate.check(ess) {
            Err(Shortfall::Undefined(Undefined::Constant)) if !blamed => return None,
            Err(Shortfall::Undefined(_)) => (3, 0.0),
            Err(Shortfall::Rhat(rhat)) => (2, rhat),
            Err(Shortfall::Ess { found, .. }) => (1, ess / found),
            Ok(()) => {
                let summary = estimate.summary.as_ref().ok()?;
                let excess = (summary.rhat.ok()? - 1.0) / (RHAT_LIMIT - 1.0);
                (0, excess.max(ess / summary.ess_bulk.ok()?.value))
            }
        };
        // Numbers that are not negative have the order of their bits.
        Some((blamed, kind, size.to_bits()))
    }
}

impl Estimate {
    fn check(&self, ess: f64) -> Result<(), Shortfall> {
        self.summary.as_ref().map_err(|&why| why)?.check(ess)
    }

    /// Whether a chain never comes between the 5% and 95% quantiles. Among many, it sways no group.
    fn has_stray_chain(&self, draws: ArrayView2<'_, f64>) -> bool {
        self.summary.as_ref().is_ok_and(|summary| {
            let usual = |x: &f64| (summary.q5..=summary.q95).contains(x);
            draws.outer_iter().any(|chain| !chain.iter().any(usual))
        })
    }
}

/// The larger of the nested R-hats between groups and between runs. A run has chains in every
/// group, so the groups cannot tell that it is off.
fn nested(draws: ArrayView2<'_, f64>, groups: usize, runs: usize) -> Result<f64, Undefined> {
    let rhat = nested_rhat(draws, groups)?;
    if runs < 2 || draws.nrows() / runs < 2 {
        return Ok(rhat);
    }
    let each = draws.nrows() / runs;
    let dealt: Vec<usize> = (0..each * runs).map(|at| at % runs * each + at / runs).collect();
    Ok(nested_rhat(draws.select(Axis(0), &dealt).view(), runs)
        .map_or(rhat, |other| other.max(rhat)))
}
