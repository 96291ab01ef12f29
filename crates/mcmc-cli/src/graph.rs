//! The GRAPH argument.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use mcmc_formats::{GraphFile, GraphFormat, GraphOptions, Names};
use mcmc_sites::{Graph, Sites};
use serde_json::json;

use crate::files::TableArgs;
use crate::outcome::Outcome;
use crate::text::{counted, grouped};

#[derive(Args)]
pub(crate) struct GraphArgs {
    /// A file (.gz too, or - for standard input), or grid:8x8, torus:256x256 (three sides give a
    /// cube), king:8x8, triangular:9x9, path:N, cycle:N, complete:N, bipartite:AxB, rook:4x4,
    /// hypercube:D, petersen or regular:N,D
    graph: String,

    /// The seed of a random graph [default: 0]
    #[arg(long, value_name = "N")]
    graph_seed: Option<u64>,

    /// The file's format [default: by its extension, or else an edge list]
    #[arg(long, value_parser = format_parser(), ignore_case = true)]
    format: Option<GraphFormat>,

    #[command(flatten)]
    table: TableArgs,
}

pub(crate) fn format_parser() -> impl TypedValueParser<Value = GraphFormat> {
    let value =
        |format: GraphFormat| PossibleValue::new(format.words()[0]).aliases(&format.words()[1..]);
    PossibleValuesParser::new(GraphFormat::ALL.map(value))
        .try_map(|word| GraphFormat::named(&word).ok_or("there is no such format"))
}

pub(crate) struct NamedGraph {
    pub sites: Sites,
    pub names: Names,
    /// `None` for a generated graph.
    pub reading: Option<Reading>,
    /// Each edge with its weight, if those were asked for.
    pub weights: Vec<((u32, u32), f64)>,
    source: String,
}

/// How a file was understood.
pub(crate) struct Reading {
    pub format: GraphFormat,
    pub header: Option<[String; 2]>,
    self_loops: usize,
    repeated_edges: usize,
    notes: Vec<String>,
}

impl GraphArgs {
    /// A graph that is named by an option, with everything else told from its file.
    pub(crate) fn plain(graph: String, graph_seed: Option<u64>) -> Self {
        Self { graph, graph_seed, format: None, table: TableArgs::default() }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.graph_seed.unwrap_or(0)
    }

    pub(crate) fn load(&self) -> Result<NamedGraph> {
        self.load_with(false, false)
    }

    /// `seeded` says that the caller has a use of its own for the graph's seed.
    pub(crate) fn load_with(&self, weights: bool, seeded: bool) -> Result<NamedGraph> {
        let source = &self.graph;
        let generated = self.is_generated();
        let random = generated && source.to_ascii_lowercase().starts_with("regular:");
        let graph = if generated { self.generate() } else { self.read(weights) }?;
        ensure!(
            seeded || random || self.graph_seed.is_none(),
            "--graph-seed is for a random graph, which '{source}' is not"
        );
        Ok(graph)
    }

    /// Whether GRAPH is meant as a generator's name, if perhaps misspelt.
    fn is_generated(&self) -> bool {
        let missing = !Path::new(&self.graph).exists();
        match self.graph.split_once(':') {
            None => Sites::is_family(&self.graph) && !Path::new(&self.graph).is_file(),
            Some(_) => {
                Sites::is_family(&self.graph) || missing && !self.graph.contains(['/', '\\', '.'])
            }
        }
    }

    fn generate(&self) -> Result<NamedGraph> {
        let source = self.graph.clone();
        let sites =
            Sites::named(&source, self.seed()).with_context(|| format!("graph '{source}'"))?;
        ensure!(
            self.format.is_none()
                && self.table.header.is_none()
                && self.table.separator().is_none(),
            "--format, --header and --separator are for reading a file, which '{source}' is not"
        );
        Ok(NamedGraph {
            names: Names::Numbered(sites.vertices()),
            sites,
            reading: None,
            weights: Vec::new(),
            source,
        })
    }

    fn read(&self, weights: bool) -> Result<NamedGraph> {
        let options = GraphOptions {
            format: self.format,
            header: self.table.header,
            separator: self.table.separator(),
            weights,
        };
        let source = self.graph.clone();
        let GraphFile {
            format,
            names,
            edges,
            self_loops,
            repeated_edges,
            header,
            notes,
            weights,
            ..
        } = GraphFile::read(Path::new(&source), options)?;
        let weights = edges.iter().copied().zip(weights.unwrap_or_default()).collect();
        let edges = edges.iter().map(|&(a, b)| (a as usize, b as usize));
        let sites = Graph::from_edges(names.count(), edges).context(source.clone())?.into();
        let reading = Some(Reading { format, header, self_loops, repeated_edges, notes });
        Ok(NamedGraph { sites, names, reading, weights, source })
    }
}

impl NamedGraph {
    /// The file that was read, which no output may replace.
    pub(crate) fn input(&self) -> Option<&Path> {
        self.reading.as_ref().map(|_| Path::new(&self.source))
    }

    pub(crate) fn describe(&self, outcome: &mut Outcome) {
        let (vertices, edges, max_degree) =
            (self.sites.vertices(), self.sites.edges(), self.sites.max_degree());
        let (loops, repeats, notes) = self.reading.as_ref().map_or((0, 0, &[][..]), |reading| {
            (reading.self_loops, reading.repeated_edges, &reading.notes)
        });
        outcome.fields(json!({"graph": {
            "vertices": vertices, "edges": edges, "max_degree": max_degree,
            "self_loops": loops, "repeated_edges": repeats,
        }}));
        let (vertices, edges) =
            (counted(vertices, "vertex", "vertices"), counted(edges, "edge", "edges"));
        outcome.line(format!(
            "graph   {}: {vertices}, {edges}, maximum degree {}",
            self.source,
            grouped(max_degree)
        ));
        if loops + repeats > 0 {
            let repeats = counted(repeats, "repeated edge", "repeated edges");
            outcome.line(format!(
                "        {repeats} merged, {} dropped",
                counted(loops, "loop", "loops")
            ));
        }
        outcome.notes("graph_notes", notes);
    }
}
