//! The hard-core model's arguments and appearance.

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use models_hardcore::{Fugacity, HardCore, HardCoreError, Update};
use serde_json::json;

use crate::args::{SampleArgs, ScanArg};
use crate::graph::{GraphArgs, NamedGraph};
use crate::outcome::Outcome;
use crate::sample::{Job, Presentation};

#[derive(Args)]
pub(crate) struct HardcoreArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// The fugacity λ: the weight of an occupied vertex
    #[arg(long, value_name = "L", default_value = "1", value_parser = fugacity, allow_hyphen_values = true)]
    lambda: Fugacity,

    /// How a vertex is updated
    #[arg(long, default_value = "auto", ignore_case = true)]
    kernel: KernelArg,

    /// The order of the updates
    #[arg(long, default_value = "auto", ignore_case = true)]
    scan: ScanArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelArg {
    /// Gibbs, with lattice shifts where they are symmetries
    Auto,
    /// Draw the vertex afresh, given its neighbours
    Gibbs,
    /// Propose to flip the vertex
    Metropolis,
}

fn fugacity(text: &str) -> Result<Fugacity> {
    Ok(Fugacity::new(text.parse()?)?)
}

impl HardcoreArgs {
    fn build(&self) -> Result<(NamedGraph, HardCore, Update)> {
        let graph = self.graph.load()?;
        let model = HardCore::on(graph.sites.clone(), self.lambda);
        let update = match self.kernel {
            KernelArg::Auto => Update::Auto,
            KernelArg::Gibbs => Update::Gibbs,
            KernelArg::Metropolis => Update::Metropolis,
        };
        Ok((graph, model, update))
    }

    fn describe(&self, graph: &NamedGraph, shifts: bool) -> Outcome {
        let mut outcome = Outcome::default();
        let (lambda, (scan, scan_words)) = (self.lambda.get(), self.scan.words());
        let kernel =
            if matches!(self.kernel, KernelArg::Metropolis) { "metropolis" } else { "gibbs" };
        outcome.fields(json!({"model": "hardcore", "lambda": lambda, "kernel": kernel, "scan": scan, "shifts": shifts}));
        outcome.line(format!(
            "model   hard-core, λ = {}",
            format!("{lambda:?}").trim_end_matches(".0")
        ));
        graph.describe(&mut outcome);
        outcome.line(format!(
            "kernel  {kernel}, {scan_words}{}",
            if shifts { ", with lattice shifts" } else { "" }
        ));
        outcome
    }
}

pub(crate) fn sample(
    args: &HardcoreArgs,
    sample: &SampleArgs,
    seed: Option<u64>,
) -> Result<Outcome> {
    let (graph, model, update) = args.build()?;
    let sampler = model.sampler(update, args.scan.scan()).map_err(|error| match error {
        HardCoreError::Reducible(_) => anyhow!("{error}.\nUse --scan auto or --kernel gibbs. On a small graph, `mcmc audit` shows what goes wrong."),
        other => other.into(),
    })?;
    let presentation = Presentation {
        labels: vec![0, 1],
        palette: vec![[232, 236, 241], [23, 61, 122]],
        marginals: vec![(1, "occupied".into())],
        stuck: "If the chains are stuck in different phases, only a smaller --lambda will help.",
    };
    let mut outcome = args.describe(&graph, sampler.shifts());
    Job { graph: &graph, model: &model, presentation }.run(sampler, sample, seed, &mut outcome)?;
    Ok(outcome)
}

pub(crate) fn audit(args: &HardcoreArgs) -> Result<Outcome> {
    let (graph, model, update) = args.build()?;
    let mut outcome = args.describe(&graph, false);
    crate::audit::describe(&mut outcome, &model.audit(update, args.scan.scan())?, args.scan);
    Ok(outcome)
}
