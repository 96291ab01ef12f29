//! The Ising and Potts models' arguments and appearance.

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use models_potts::{Kind, Method, Potts, PottsError, Update};
use serde_json::json;

use crate::args::SampleArgs;
use crate::count::CountArgs;
use crate::curve::{self, Span};
use crate::device::DeviceArg;
use crate::graph::{GraphArgs, NamedGraph};
use crate::moves::{MoveArgs, ScanArg, describe_perfect};
use crate::outcome::Outcome;
use crate::presentation::Presentation;
use crate::sample::Job;

#[derive(Args)]
pub(crate) struct IsingArgs {
    #[command(flatten)]
    shared: SpinArgs,

    /// The field h on every spin
    #[arg(long, value_name = "H", default_value_t = 0.0, allow_hyphen_values = true)]
    field: f64,
}

#[derive(Args)]
pub(crate) struct PottsArgs {
    #[command(flatten)]
    shared: SpinArgs,

    /// The number of colours
    #[arg(long, value_name = "Q", alias = "colours")]
    colors: usize,
}

#[derive(Args)]
struct SpinArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// The inverse temperature β, or FROM:TO:POINTS for a curve
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    beta: Span,

    /// Take the couplings J from the file's edge weights
    #[arg(long, conflicts_with = "glass")]
    weighted: bool,

    /// Make each coupling +1 or -1 at random, from --graph-seed
    #[arg(long)]
    glass: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SpinKernel {
    /// Clusters if the model is unfrustrated and critical or ordered, and otherwise single sites; then tempering, if the chains disagree
    Auto,
    /// Draw a vertex afresh, given its neighbours
    Gibbs,
    /// Propose another value for a vertex
    Metropolis,
    /// Redraw whole clusters
    #[value(aliases = ["sw", "cluster"])]
    SwendsenWang,
    /// Swendsen-Wang and then a Gibbs sweep, for many colours
    Hybrid,
    /// Single sites, on a ladder of smaller β
    Tempering,
}

impl SpinKernel {
    fn update(self) -> Update {
        match self {
            Self::Auto => Update::Auto,
            Self::Gibbs => Update::Only(Method::Gibbs),
            Self::Metropolis => Update::Only(Method::Metropolis),
            Self::SwendsenWang => Update::Only(Method::SwendsenWang),
            Self::Hybrid => Update::Only(Method::Hybrid),
            Self::Tempering => Update::Only(Method::Tempering),
        }
    }
}

fn describe_kernel(outcome: &mut Outcome, method: Method, scan: ScanArg, symmetry: Option<&str>) {
    let (kernel, manner) = match method {
        Method::Gibbs => ("gibbs", None),
        Method::Metropolis => ("metropolis", None),
        Method::SwendsenWang => ("swendsen-wang", Some("by clusters")),
        Method::Hybrid => ("hybrid", Some("by clusters and then site by site")),
        Method::Tempering => ("tempering", Some("site by site")),
    };
    scan.describe(outcome, kernel, manner, symmetry);
}

/// Either model, as its arguments describe it.
pub(crate) struct Spins<'a> {
    args: &'a SpinArgs,
    kind: Kind,
    field: f64,
}

impl IsingArgs {
    pub(crate) fn spins(&self) -> Spins<'_> {
        Spins { args: &self.shared, kind: Kind::Ising, field: self.field }
    }
}

impl PottsArgs {
    pub(crate) fn spins(&self) -> Spins<'_> {
        Spins { args: &self.shared, kind: Kind::Potts(self.colors), field: 0.0 }
    }
}

impl Spins<'_> {
    fn build(&self) -> Result<(NamedGraph, Potts)> {
        let SpinArgs { weighted, glass, .. } = *self.args;
        let graph = self.args.graph.load_with(weighted, glass)?;
        ensure!(!weighted || graph.reading.is_some(), "--weighted needs a file with edge weights");
        let mut model = Potts::on(graph.sites.clone(), self.kind, 0.0)?;
        graph
            .weights
            .iter()
            .try_for_each(|&((a, b), weight)| model.set_coupling(a as usize, b as usize, weight))?;
        if glass {
            model.set_random_signs(self.args.graph.seed())?;
        }
        if self.kind == Kind::Ising {
            model.set_uniform_field(&[-self.field, self.field])?;
        }
        Ok((graph, model))
    }

    fn describe(&self, graph: &NamedGraph, beta: f64) -> Outcome {
        let (name, words) = match self.kind {
            Kind::Ising => (
                json!({"model": "ising", "field": self.field}),
                format!("Ising, h = {}", self.field),
            ),
            Kind::Potts(colors) => {
                (json!({"model": "potts", "colors": colors}), format!("Potts, q = {colors}"))
            }
        };
        let couplings = match self.args {
            SpinArgs { glass: true, .. } => "±1",
            SpinArgs { weighted: true, .. } => "the edge weights",
            _ => "1",
        };
        let mut outcome = Outcome::default();
        outcome.fields(name);
        outcome.field("beta", beta);
        outcome.line(format!("model   {words}, J = {couplings}, β = {beta}"));
        graph.describe(&mut outcome);
        outcome
    }

    fn presentation(&self) -> Presentation {
        let easier = "a --beta nearer 0";
        match self.kind {
            Kind::Potts(colors) => Presentation::colors(colors, easier),
            Kind::Ising => Presentation {
                labels: vec![-1, 1],
                marginals: vec![(1, "up".into())],
                ..Presentation::occupation(easier)
            },
        }
    }

    pub(crate) fn sample(
        &self,
        moves: &MoveArgs<SpinKernel>,
        sample: &SampleArgs,
        seed: Option<u64>,
    ) -> Result<Outcome> {
        let ((graph, model), betas) = (self.build()?, self.args.beta.values());
        let model = betas.iter().try_fold(model, |model, &beta| model.at(beta))?;
        let symmetry = if self.kind == Kind::Ising { "global flips" } else { "colour rotations" };
        curve::sample(("beta", &betas), &graph, sample, seed, |beta, sample, seed| {
            let (model, mut outcome) = (model.clone().at(beta)?, self.describe(&graph, beta));
            let job = Job { graph: &graph, model: &model, presentation: self.presentation() };
            if sample.perfect {
                describe_perfect(&mut outcome);
                let slow = "In an ordered or frustrated model, coalescence takes exponentially long: use a --beta nearer 0, or leave out --perfect.";
                job.run_perfect(&model.perfect_sampler()?, slow, sample, seed, &mut outcome)?;
                return Ok(outcome);
            }
            let update = match moves.kernel {
                // A GPU has no clusters.
                SpinKernel::Auto if sample.device == DeviceArg::Gpu => SpinKernel::Metropolis,
                kernel => kernel,
            };
            let (sampler, method) =
                model.sampler(update.update(), moves.scan.scan()).map_err(|error| match error {
                    PottsError::Unsuitable(_) => {
                        anyhow!("{error}.\nUse --scan auto and --kernel auto.")
                    }
                    other => other.into(),
                })?;
            describe_kernel(
                &mut outcome,
                method,
                moves.scan,
                model.is_symmetric().then_some(symmetry),
            );
            job.run(sampler, sample, seed, &mut outcome)?;
            Ok(outcome)
        })
    }

    /// The model at its one β, described.
    fn single(&self) -> Result<(Potts, Outcome)> {
        let (beta, (graph, model)) = (self.args.beta.single("--beta")?, self.build()?);
        Ok((model.at(beta)?, self.describe(&graph, beta)))
    }

    pub(crate) fn count(&self, count: &CountArgs, seed: Option<u64>) -> Result<Outcome> {
        let (model, outcome) = self.single()?;
        count.run(&model, None, seed, outcome)
    }

    pub(crate) fn audit(&self, moves: &MoveArgs<SpinKernel>) -> Result<Outcome> {
        let (model, mut outcome) = self.single()?;
        let (audit, method) = model.audit(moves.kernel.update(), moves.scan.scan())?;
        describe_kernel(&mut outcome, method, moves.scan, None);
        crate::audit::describe(&mut outcome, &audit, moves.scan);
        Ok(outcome)
    }
}
