//! The page of a run of chains: its verdict, its table, and its plots.

use std::cmp::Reverse;

use anyhow::Result;
use mcmc_formats::{Section, Tone};
use mcmc_kernels::mcmc_diagnostics::RHAT_LIMIT;
use mcmc_kernels::run::{Report, Settings};
use ndarray::{Array3, Axis};

use super::{Record, Verdict};
use crate::files::Output;
use crate::outcome::Outcome;
use crate::report;
use crate::text::{grouped, printable};

/// The quantities whose plots are open at first, and all that are plotted.
const OPEN: usize = 4;
const PLOTTED: usize = 12;

/// A finished run, with the draws to plot.
pub(crate) struct Chains {
    report: Report,
    /// Evenly spaced, and shaped (chain, draw, quantity).
    draws: Array3<f64>,
    settings: Settings,
    /// The command's word for a sweep.
    step: &'static str,
}

impl Chains {
    pub(crate) fn new(
        report: Report,
        draws: Array3<f64>,
        settings: &Settings,
        step: &'static str,
    ) -> Self {
        Self { report, draws, settings: settings.clone(), step }
    }

    /// Writes the page, if one was asked for. `picture` is the model's own.
    pub(crate) fn write(
        &self,
        output: Option<Output>,
        outcome: &mut Outcome,
        picture: Option<Section>,
    ) -> Result<()> {
        let Some(output) = output else { return Ok(()) };
        let nested = if self.report.nested_groups.is_some() { "nested " } else { "" };
        let reasons = format!(
            "For every quantity that varies, {nested}R-hat is below {RHAT_LIMIT}, and the bulk effective sample size (ESS) is at least {}.",
            self.settings.ess
        );
        let verdict = Verdict { tone: Tone::Good, headline: "Converged", reasons };
        let sections = [self.table(), self.plots("Chains")].into_iter().chain(picture).collect();
        super::write(output, outcome, verdict, sections)
    }

    /// R-hat and the bulk ESS of a quantity, where they are defined.
    fn figures(&self, quantity: usize) -> (Option<f64>, Option<f64>) {
        let summary = self.report.estimates[quantity].summary.as_ref().ok();
        let ess = summary.and_then(|summary| summary.ess_bulk.ok()).map(|ess| ess.value);
        (summary.and_then(|summary| summary.rhat.ok()), ess)
    }

    /// Orders runs from the best to the worst.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let badness = |quantity| self.report.badness(quantity, self.settings.ess);
        (self.report.verdict.is_err(), (0..self.report.estimates.len()).filter_map(badness).max())
    }

    /// The quantities, with the worst first if there are more than `few`.
    fn order(&self, few: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.report.estimates.len()).collect();
        if order.len() > few {
            order
                .sort_by_key(|&quantity| Reverse(self.report.badness(quantity, self.settings.ess)));
        }
        order
    }

    fn table(&self) -> Section {
        let (mut section, mut sorted) = (Section::new("Estimates"), self.report.clone());
        let mut order = self.order(PLOTTED);
        order.retain(|&quantity| self.report.estimates[quantity].summary.is_ok());
        sorted.estimates = order.iter().map(|&at| self.report.estimates[at].clone()).collect();
        let rows = report::estimate_rows(&sorted, true);
        section.table(&rows, |row, column| {
            match (order.get(row - 1).map(|&quantity| self.figures(quantity)), &*rows[0][column]) {
                (Some((Some(rhat), _)), "R-hat") => rhat >= RHAT_LIMIT,
                (Some((_, Some(ess))), "bulk ESS") => ess < self.settings.ess,
                _ => false,
            }
        });
        let many = match order.len() {
            ..=PLOTTED => String::new(),
            count => format!("All {} are listed, the worst first. ", grouped(count)),
        };
        section.note(&format!(
            "{many}The standard error is that of the mean, and sd is the spread of the quantity itself. R-hat is 1 when chains agree. ESS is how many independent draws they are worth."
        ));
        section
    }

    pub(crate) fn plots(&self, heading: &str) -> Section {
        let (mut section, step) = (Section::new(heading), self.step);
        let ((chains, kept, _), thin) = (self.draws.dim(), self.settings.thin);
        if chains * kept == 0 {
            section.note("The run ended before any draw was made.");
            return section;
        }
        let spacing = (self.report.sweeps / thin / kept as u64).max(1) * thin;
        let order = self.order(OPEN);
        let record =
            |quantity| Record::new(self.draws.index_axis(Axis(2), quantity), 0, spacing, step);
        if let Some(&first) = order.first() {
            section.note(&record(first).explanation());
        }
        match order.len() {
            ..=OPEN => {}
            count if count <= PLOTTED => section.note("The worst come first, by R-hat and ESS."),
            count => section.note(&format!(
                "These are the worst {PLOTTED} of {}, by R-hat and ESS.",
                grouped(count)
            )),
        }
        for (place, &quantity) in order.iter().take(PLOTTED).enumerate() {
            let estimate = &self.report.estimates[quantity];
            let ess =
                estimate.summary.as_ref().map_err(|&why| why).and_then(|found| found.ess_bulk);
            let remark = match (self.figures(quantity).0, ess) {
                (_, Err(why)) => format!("R-hat and ESS are {why}"),
                (rhat, Ok(ess)) => {
                    let rhat = rhat.map_or("undefined".into(), |rhat| format!("{rhat:.3}"));
                    format!("R-hat {rhat}, bulk ESS {}", grouped(ess.value as u64))
                }
            };
            section.fold(&printable(&estimate.name), &remark, place < OPEN, |section| {
                record(quantity).plot(section);
            });
        }
        section
    }
}
