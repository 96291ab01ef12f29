//! The colouring model's arguments and appearance.

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use mcmc_formats::Rgb;
use models_coloring::{Answer, Coloring, ColoringError, Method, Update, Weight};
use serde_json::json;

use crate::args::{SampleArgs, ScanArg};
use crate::graph::{GraphArgs, NamedGraph};
use crate::outcome::Outcome;
use crate::sample::{Job, Presentation};
use crate::text::counted;

#[derive(Args)]
pub(crate) struct ColoringArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// The number of colours
    #[arg(long, value_name = "Q", alias = "colours")]
    colors: usize,

    /// How proper colourings are weighted
    #[arg(long, default_value = "uniform", ignore_case = true)]
    weight: WeightArg,

    /// How a vertex is recoloured
    #[arg(long, default_value = "auto", ignore_case = true)]
    kernel: KernelArg,

    /// The order of the updates
    #[arg(long, default_value = "auto", ignore_case = true)]
    scan: ScanArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum WeightArg {
    /// All alike
    Uniform,
    /// One over the number of distinct colours
    #[value(alias = "inverse-colours")]
    InverseColors,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelArg {
    /// The fastest that is guaranteed to reach every colouring
    Auto,
    /// Draw the colour afresh, given the others
    Gibbs,
    /// Propose another colour
    Metropolis,
    /// Swap two colours throughout a connected part that has only those
    Kempe,
}

impl ColoringArgs {
    fn build(&self) -> Result<(NamedGraph, Coloring, Update)> {
        let graph = self.graph.load()?;
        let model = Coloring::on(graph.sites.clone(), self.colors)?.weighted(match self.weight {
            WeightArg::Uniform => Weight::Uniform,
            WeightArg::InverseColors => Weight::InverseColors,
        });
        let update = match self.kernel {
            KernelArg::Auto => Update::Auto,
            KernelArg::Gibbs => Update::Only(Method::Gibbs),
            KernelArg::Metropolis => Update::Only(Method::Metropolis),
            KernelArg::Kempe => Update::Only(Method::Kempe),
        };
        Ok((graph, model, update))
    }

    fn describe(&self, graph: &NamedGraph, method: Option<Method>) -> Outcome {
        let mut outcome = Outcome::default();
        let (weight, weight_words) = match self.weight {
            WeightArg::Uniform => ("uniform", "uniform"),
            WeightArg::InverseColors => ("inverse-colors", "weighted by 1 / (colours used)"),
        };
        let (kernel, (scan, scan_words)) =
            (method.map(|method| format!("{method:?}").to_lowercase()), self.scan.words());
        outcome.fields(json!({"model": "coloring", "colors": self.colors, "weight": weight, "kernel": kernel, "scan": scan}));
        outcome.line(format!(
            "model   proper colourings with {}, {weight_words}",
            counted(self.colors, "colour", "colours")
        ));
        graph.describe(&mut outcome);
        if let Some(kernel) = kernel {
            outcome.line(format!("kernel  {kernel}, {scan_words}"));
        }
        outcome
    }

    fn explain(&self, error: ColoringError) -> anyhow::Error {
        match error {
            ColoringError::NotErgodic(_) => {
                anyhow!("{error}.\nUse --kernel auto, or more --colors.")
            }
            ColoringError::NoneExists(_) => anyhow!(
                "a proper colouring with {}: {error}",
                counted(self.colors, "colour", "colours")
            ),
            other => other.into(),
        }
    }
}

pub(crate) fn sample(
    args: &ColoringArgs,
    sample: &SampleArgs,
    seed: Option<u64>,
) -> Result<Outcome> {
    let (graph, model, update) = args.build()?;
    let (sampler, known) = match model.sampler(update, args.scan.scan()) {
        Err(error @ ColoringError::NoneFound) => {
            let mut outcome = args.describe(&graph, None);
            outcome
                .fields(json!({"converged": false, "doubt": error.to_string(), "estimates": {}}));
            outcome.doubt = Some(format!("{error}.\nTry more --colors."));
            return Ok(outcome);
        }
        result => result.map_err(|error| args.explain(error))?,
    };
    let mut outcome = args.describe(&graph, Some(known.method));
    let answer = |answer: &Answer| json!({"status": answer.status(), "reason": answer.reason()});
    outcome.fields(
        json!({"irreducible": answer(&known.irreducible), "aperiodic": answer(&known.aperiodic)}),
    );
    outcome.line(format!(
        "        irreducible? {}\n        aperiodic? {}",
        known.irreducible, known.aperiodic
    ));

    let colors = 0..args.colors as u32;
    let presentation = Presentation {
        labels: colors.clone().map(|color| color as i32 + 1).collect(),
        palette: colors.clone().map(palette).collect(),
        marginals: colors.map(|color| (color, format!("color_{}", color + 1))).collect(),
        stuck: match known.method {
            Method::Kempe => "With more --colors the chains move more freely.",
            _ => "With --kernel kempe, or more --colors, the chains move more freely.",
        },
    };
    Job { graph: &graph, model: &model, presentation }.run(sampler, sample, seed, &mut outcome)?;
    Ok(outcome)
}

pub(crate) fn audit(args: &ColoringArgs) -> Result<Outcome> {
    let (graph, model, update) = args.build()?;
    let (audit, method) =
        model.audit(update, args.scan.scan()).map_err(|error| args.explain(error))?;
    let mut outcome = args.describe(&graph, Some(method));
    crate::audit::describe(&mut outcome, &audit, args.scan);
    Ok(outcome)
}

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then a sequence that
/// spreads evenly through the cube.
fn palette(color: u32) -> Rgb {
    const FIRST: [Rgb; 8] = [
        [0, 114, 178],
        [230, 159, 0],
        [0, 158, 115],
        [240, 228, 66],
        [204, 121, 167],
        [86, 180, 233],
        [213, 94, 0],
        [40, 40, 40],
    ];
    let spread = |step: f64| (30.0 + 210.0 * (f64::from(color) * step).fract()) as u8;
    FIRST
        .get(color as usize)
        .copied()
        .unwrap_or_else(|| [0.819_172_5, 0.671_043_6, 0.549_700_5].map(spread))
}
