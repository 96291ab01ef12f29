//! The GRAPH argument.

use anyhow::{Context, Result, ensure};
use clap::Args;
use mcmc_formats::Names;
use mcmc_sites::Sites;
use serde_json::json;

use crate::outcome::Outcome;
use crate::text::{counted, grouped};

#[derive(Args)]
pub(crate) struct GraphArgs {
    /// grid:8x8, torus:256x256 (three sides give a cube), king:8x8, triangular:9x9, path:N,
    /// cycle:N, complete:N, bipartite:AxB, rook:4x4, hypercube:D, petersen or regular:N,D
    graph: String,

    /// The seed of a random graph [default: 0]
    #[arg(long, value_name = "N")]
    graph_seed: Option<u64>,
}

pub(crate) struct NamedGraph {
    pub sites: Sites,
    pub names: Names,
    source: String,
}

impl GraphArgs {
    pub(crate) fn load(&self) -> Result<NamedGraph> {
        let source = self.graph.clone();
        let sites = Sites::named(&source, self.graph_seed.unwrap_or(0))
            .with_context(|| format!("graph '{source}'"))?;
        let random = source.to_ascii_lowercase().starts_with("regular:");
        ensure!(
            random || self.graph_seed.is_none(),
            "--graph-seed is for a random graph, which '{source}' is not"
        );
        Ok(NamedGraph { names: Names::Numbered(sites.vertices()), sites, source })
    }
}

impl NamedGraph {
    pub(crate) fn describe(&self, outcome: &mut Outcome) {
        let (vertices, edges, max_degree) =
            (self.sites.vertices(), self.sites.edges(), self.sites.max_degree());
        outcome.fields(json!({"graph": {"vertices": vertices, "edges": edges, "max_degree": max_degree, "self_loops": 0}}));
        let (vertices, edges) =
            (counted(vertices, "vertex", "vertices"), counted(edges, "edge", "edges"));
        outcome.line(format!(
            "graph   {}: {vertices}, {edges}, maximum degree {}",
            self.source,
            grouped(max_degree)
        ));
    }
}
