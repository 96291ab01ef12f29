//! `mcmc sample`, for any model on a graph.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use mcmc_formats::{DrawWriter, OutputFile, Picture, Scene, StateWriter, write_vertex_table};
use mcmc_kernels::Value;
use mcmc_kernels::run::{Monitor, Progress, Settings, Stage};
use mcmc_sites::{Model, SiteSampler, States, Tiling, ensure_memory};
use ndarray::ArrayView3;

use crate::args::SampleArgs;
use crate::files::{Output, extension};
use crate::graph::NamedGraph;
use crate::outcome::Outcome;
use crate::presentation::Presentation;
use crate::progress::Bar;
use crate::report;
use crate::text::counted;

/// A model that is ready to be sampled.
pub(crate) struct Job<'a> {
    pub graph: &'a NamedGraph,
    pub model: &'a dyn Model,
    pub presentation: Presentation,
}

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Npy,
    Png,
    Svg,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        Ok(match extension(path).as_str() {
            "csv" => Self::Csv,
            "npy" => Self::Npy,
            "png" => Self::Png,
            "svg" => Self::Svg,
            _ => bail!("--out {}: the name must end in .csv, .npy, .png or .svg", path.display()),
        })
    }
}

impl Job<'_> {
    pub(crate) fn run(
        &self,
        sampler: SiteSampler<'_>,
        args: &SampleArgs,
        seed: Option<u64>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let settings = args.run.settings(seed);
        settings.check()?;
        let format = args.out.as_deref().map(Format::of).transpose()?;
        if format.is_some() {
            ensure_memory(8.0 * self.graph.sites.vertices() as f64)?;
        }
        for (option, path) in [("--draws", &args.draws), ("--marginals", &args.marginals)] {
            let other = path
                .as_deref()
                .map(extension)
                .filter(|ending| ["npy", "png", "svg", "json", "gz"].contains(&ending.as_str()));
            ensure!(other.is_none(), "{option} writes CSV, not .{}", other.unwrap_or_default());
        }
        let [out, marginals, mut draws] = Output::create_all(
            [&args.out, &args.marginals, &args.draws].map(Option::as_deref),
            self.graph.input(),
        )?;

        let sampler = if marginals.is_some() { sampler.with_marginals() } else { sampler };
        let writer = draws
            .as_mut()
            .map(|draws| DrawWriter::new(&mut draws.file, &self.model.quantities()))
            .transpose();
        let mut watcher =
            Watcher { settings: &settings, bar: Bar::new(settings.time_limit()), writer };
        let sampled = sampler.run_monitored(&settings, &mut watcher)?;
        let written = watcher.into_result();
        report::describe(outcome, &sampled.report, &settings, self.presentation.stuck);

        if let Some(draws) = draws {
            outcome.line(format!("Wrote the draws to {}.", draws.path.display()));
            draws.complete(|_| written)?;
        }
        if let (Some(output), Some(found)) = (marginals, &sampled.marginals) {
            outcome.line(format!("Wrote the marginals to {}.", output.path.display()));
            let listed = &self.presentation.marginals;
            let errors = listed.iter().map(|(_, name)| format!("{name}_mcse"));
            let columns: Vec<String> =
                listed.iter().map(|(_, name)| name.clone()).chain(errors).collect();
            let figures = |site| {
                let marginals = listed.iter().map(move |&(value, _)| found.get(site, value));
                marginals
                    .clone()
                    .map(|marginal| Some(marginal.probability))
                    .chain(marginals.map(|marginal| marginal.mcse))
            };
            output
                .complete(|file| write_vertex_table(file, &self.graph.names, &columns, figures))?;
        }
        if let (Some(output), Some(format)) = (out, format) {
            let count = args.samples.unwrap_or(1);
            outcome.line(match format {
                Format::Csv | Format::Npy => format!(
                    "Wrote {} to {}.",
                    counted(count, "sample", "samples"),
                    output.path.display()
                ),
                Format::Png | Format::Svg => {
                    format!("Drew one sample in {}.", output.path.display())
                }
            });
            let states = sampled.into_states()?;
            output.complete(|file| self.write_samples(file, format, count, states))?;
        }
        Ok(())
    }

    fn write_samples(
        &self,
        file: &mut OutputFile,
        format: Format,
        count: u64,
        mut states: States<'_>,
    ) -> io::Result<()> {
        let mut next = || states.next().expect("samples never end").map_err(io::Error::other);
        let (names, labels) = (&self.graph.names, &self.presentation.labels);
        let mut writer = match format {
            Format::Csv => StateWriter::csv(file, names, labels)?,
            Format::Npy => StateWriter::npy(file, count, names.count(), labels)?,
            Format::Png => return self.draw(&next()?, |picture| picture.write_png(file)),
            Format::Svg => return self.draw(&next()?, |picture| picture.write_svg(file)),
        };
        let (mut bar, every) = (Bar::new(None), 100_000_u64.div_ceil(names.count() as u64));
        (0..count).try_for_each(|done| {
            if done % every == 0 {
                bar.show("writing samples", done, count, false);
            }
            writer.write(&next()?)
        })
    }

    fn draw(
        &self,
        state: &[Value],
        write: impl FnOnce(&Picture<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (sites, in_order) = (&self.graph.sites, [state.len()]);
        let edges: Vec<_>;
        let scene = match sites.lattice() {
            Some(lattice) if lattice.tiling() == Tiling::Triangular => {
                Scene::Triangular(lattice.sides()[1])
            }
            Some(lattice) if lattice.sides().len() > 1 => Scene::Lattice(lattice.sides()),
            _ if state.len() > Scene::MAX_DRAWN => Scene::Lattice(&in_order),
            _ => {
                edges = sites.graph().map_err(io::Error::other)?.edges().collect();
                Scene::Graph(&edges)
            }
        };
        write(&Picture {
            scene,
            state,
            palette: &self.presentation.palette,
            names: &self.graph.names,
        })
    }
}

/// Shows progress and streams the draws. A failed write stops the run.
struct Watcher<'a> {
    settings: &'a Settings,
    bar: Bar,
    writer: io::Result<Option<DrawWriter<&'a mut OutputFile>>>,
}

impl Watcher<'_> {
    fn into_result(self) -> io::Result<()> {
        self.writer.map(drop)
    }
}

impl Monitor for Watcher<'_> {
    fn draws(&mut self, draws: ArrayView3<'_, f64>) {
        if let Ok(Some(writer)) = &mut self.writer
            && let Err(error) = writer.write(draws)
        {
            self.writer = Err(error);
        }
    }

    fn progress(&mut self, Progress { stage, sweeps, goal }: Progress) -> ControlFlow<()> {
        let (task, fixed) = match stage {
            Stage::Warmup => ("warming up", self.settings.warmup),
            Stage::Sampling => ("sampling", self.settings.sweeps),
        };
        self.bar.show(task, sweeps, fixed.unwrap_or(goal), fixed.is_none());
        if self.writer.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
