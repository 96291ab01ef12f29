//! `mcmc graph`: what was read, and the same graph in another format.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mcmc_formats::{GraphFormat, Names, write_graph};
use mcmc_sites::Graph;
use mcmc_sites::petgraph::unionfind::UnionFind;
use serde_json::json;

use crate::files::{Output, extension};
use crate::graph::{GraphArgs, NamedGraph, format_parser};
use crate::outcome::Outcome;
use crate::text::counted;

const NAMES_SHOWN: usize = 5;

#[derive(Args)]
pub(crate) struct InspectArgs {
    #[command(flatten)]
    graph: GraphArgs,

    /// Write the vertices, their names and the edges, without weights or other attributes
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// The format of --out [default: by its extension, or else an edge list]
    #[arg(long, value_name = "FORMAT", requires = "out", value_parser = format_parser(), ignore_case = true)]
    to: Option<GraphFormat>,
}

pub(crate) fn run(args: &InspectArgs) -> Result<Outcome> {
    if let (Some(ending), None) = (args.out.as_deref().map(extension), args.to) {
        let foreign = ["png", "svg", "pdf", "npy", "json", "xlsx", "gexf", "net", "s6"];
        ensure!(
            !foreign.contains(&ending.as_str()),
            "a graph cannot be written as .{ending}; see --to in --help"
        );
    }
    let named = args.graph.load()?;
    let [out] = Output::create_all([args.out.as_deref()], named.input())?;
    let mut outcome = Outcome::default();
    named.describe(&mut outcome);
    describe_reading(&named, &mut outcome);
    let graph = named.sites.graph()?;
    describe_parts(graph, &named.names, &mut outcome);
    if let Some(out) = out {
        let path = out.path.clone();
        let format = args.to.unwrap_or_else(|| GraphFormat::of(&path));
        let edges: Vec<_> = graph.edges().map(|(a, b)| (a as u32, b as u32)).collect();
        out.try_complete(|file| Ok(write_graph(file, &path, format, &named.names, &edges)?))?;
        let names_kept = format != GraphFormat::Graph6 || matches!(named.names, Names::Numbered(_));
        outcome.fields(json!({"out": {"file": path.to_string_lossy(), "format": format.words()[0], "names_kept": names_kept}}));
        let loss = if names_kept {
            ""
        } else {
            ", which has no names: the vertices are numbered in order"
        };
        outcome.line(format!("wrote   {} as {format}{loss}", path.display()));
    }
    Ok(outcome)
}

fn describe_reading(graph: &NamedGraph, outcome: &mut Outcome) {
    let Some(reading) = &graph.reading else { return };
    outcome.fields(json!({"format": reading.format.words()[0], "header": reading.header}));
    let header = match &reading.header {
        Some([a, b]) => format!(" with a header; the edges are in the columns {a:?} and {b:?}"),
        None if reading.format.is_edge_list() => " without a header".into(),
        None => String::new(),
    };
    outcome.line(format!("format  {}{header}", reading.format));
}

fn describe_parts(graph: &Graph, names: &Names, outcome: &mut Outcome) {
    let vertices = graph.vertices();
    let isolated = (0..vertices).filter(|&vertex| graph.neighbors(vertex).is_empty()).count();
    let mut parts = UnionFind::<u32>::new(vertices);
    let components =
        vertices - graph.edges().filter(|&(a, b)| parts.union(a as u32, b as u32)).count();
    let first: Vec<_> = (0..vertices.min(NAMES_SHOWN)).map(|vertex| names.get(vertex)).collect();
    outcome.fields(
        json!({"components": components, "isolated_vertices": isolated, "first_names": first}),
    );
    outcome.line(format!(
        "parts   {}, {}",
        counted(components, "component", "components"),
        counted(isolated, "isolated vertex", "isolated vertices")
    ));
    let show = |name: &str| {
        if name.chars().all(char::is_alphanumeric) && !name.is_empty() {
            name.into()
        } else {
            format!("{name:?}")
        }
    };
    let shown: Vec<String> = first.iter().map(|name| show(name)).collect();
    outcome.line(format!(
        "names   {}{}",
        shown.join(", "),
        if vertices > NAMES_SHOWN { ", …" } else { "" }
    ));
}
