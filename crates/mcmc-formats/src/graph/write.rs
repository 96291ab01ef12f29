//! Writing a graph so that it reads back the same.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{GraphFormat, dimacs, dot, edge_list, gml, graph6, graphml, matrix, metis};
use crate::names::flaw;
use crate::read::{excerpt, is_gzip_name};
use crate::{Names, Separator};

/// Why a graph was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The system would not take the bytes.
    #[error("the graph could not be written")]
    Io(#[from] io::Error),
    /// The format has no way to write a name.
    #[error("{format} cannot hold the name {}; try GraphML", excerpt(name))]
    Name {
        /// The format asked for.
        format: GraphFormat,
        /// The first such name.
        name: String,
    },
    /// The graph is too large for graph6.
    #[error("graph6 has a bit for each pair, so its limit is {} vertices", graph6::MAX_WRITTEN)]
    TooLarge,
}

#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub names: &'a Names,
    pub edges: &'a [(u32, u32)],
}

/// Writes a simple graph, with gzip if `path`, the name that it will have, ends in `.gz`.
///
/// Isolated vertices are kept in every format, and names in all but graph6.
///
/// # Errors
/// Fails if the format cannot hold the graph, or it cannot be written.
///
/// # Panics
/// May panic if an edge ends at a vertex out of range.
pub fn write_graph(
    mut out: impl Write,
    path: &Path,
    format: GraphFormat,
    names: &Names,
    edges: &[(u32, u32)],
) -> Result<(), WriteError> {
    let unfit = |name: &&String| match format {
        GraphFormat::Graph6 => false,
        _ if flaw(name).is_some() => true,
        GraphFormat::Dot => !dot::holds(name),
        _ => format.is_edge_list() && name.is_empty(),
    };
    if let Names::Listed(names) = names
        && let Some(name) = names.iter().find(unfit)
    {
        return Err(WriteError::Name { format, name: name.clone() });
    }
    if format == GraphFormat::Graph6 && names.count() > graph6::MAX_WRITTEN {
        return Err(WriteError::TooLarge);
    }
    let graph = Written { names, edges };
    if !is_gzip_name(path) {
        return Ok(write_plain(&mut out, format, graph)?);
    }
    let mut packer = BufWriter::new(GzEncoder::new(out, Compression::default()));
    write_plain(&mut packer, format, graph)?;
    packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    Ok(())
}

fn write_plain(out: &mut dyn Write, format: GraphFormat, graph: Written<'_>) -> io::Result<()> {
    match format {
        GraphFormat::Edges => edge_list::write(out, graph, Separator::Blanks),
        GraphFormat::Csv => edge_list::write(out, graph, Separator::Comma),
        GraphFormat::Tsv => edge_list::write(out, graph, Separator::Tab),
        GraphFormat::Dimacs => dimacs::write(out, graph, "edge", "e "),
        GraphFormat::Pace => dimacs::write(out, graph, "tw", ""),
        GraphFormat::Metis => metis::write(out, graph),
        GraphFormat::MatrixMarket => matrix::write(out, graph),
        GraphFormat::Graph6 => graph6::write(out, graph),
        GraphFormat::GraphMl => graphml::write(out, graph),
        GraphFormat::Gml => gml::write(out, graph),
        GraphFormat::Dot => dot::write(out, graph),
    }
}
