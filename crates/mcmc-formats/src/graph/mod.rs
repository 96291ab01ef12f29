//! Graph files. Whatever the format, what is read is simple and undirected.

mod builder;
mod dimacs;
mod dot;
mod edge_list;
mod format;
mod gml;
mod graph6;
mod graphml;
mod heading;
mod impostors;
mod matrix;
mod metis;
mod tokens;
mod vertices;
mod write;

use std::path::Path;

pub use format::GraphFormat;
pub(crate) use impostors::disguised;
pub use write::{WriteError, write_graph};

use crate::read::{Parsed, Source, name_comments, refuse};
use crate::{Names, ReadError, Separator};
use builder::Builder;

/// The most vertices, and the most edges, of a file.
const MAX_SIZE: u64 = 1 << 30;

/// How to read a graph. What is left as `None` is told from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct GraphOptions {
    /// The format, if not that of the extension.
    pub format: Option<GraphFormat>,
    /// Whether an edge list has a header row.
    pub header: Option<bool>,
    /// What separates the columns of an edge list.
    pub separator: Option<Separator>,
    /// Whether to keep edge weights. Every edge must then have one, and only one.
    pub weights: bool,
}

/// A graph as it was read, with repeated edges merged and loops dropped.
///
/// ```
/// use mcmc_formats::{GraphFile, GraphOptions};
///
/// let text = b"Source,Target\nAda,Bo\nBo,Ada\nCy,Cy\n";
/// let graph = GraphFile::from_bytes("friends.csv", text, GraphOptions::default())?;
/// assert_eq!((graph.names.get(2).as_ref(), &graph.edges[..]), ("Cy", &[(0, 1)][..]));
/// assert_eq!((graph.repeated_edges, graph.self_loops), (1, 1));
/// # Ok::<(), mcmc_formats::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphFile {
    /// The format that was read.
    pub format: GraphFormat,
    /// The vertices: in order of first mention, or of size if every name is a whole number.
    pub names: Names,
    /// Each edge once, smaller end first, in increasing order.
    pub edges: Vec<(u32, u32)>,
    /// The weight of each edge, if they were asked for.
    pub weights: Option<Vec<f64>>,
    /// The number of vertices that had a loop.
    pub self_loops: usize,
    /// How often an edge was listed again, in either direction.
    pub repeated_edges: usize,
    /// The titles of the two columns of an edge list, if a row was taken as its header.
    pub header: Option<[String; 2]>,
    /// What else the reader decided or passed over, for the user to see.
    pub notes: Vec<String>,
}

impl GraphFile {
    /// Reads a file, which may be compressed with gzip, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if it cannot be read, is malformed or ambiguous, has no vertices, or has more than
    /// 2^30 vertices or edges.
    pub fn read(path: &Path, options: GraphOptions) -> Result<Self, ReadError> {
        Source::open(path)?.parse(|text| parse(text, path, options))
    }

    /// Reads the content of a file called `name`.
    ///
    /// # Errors
    /// As for [`GraphFile::read`].
    pub fn from_bytes(name: &str, bytes: &[u8], options: GraphOptions) -> Result<Self, ReadError> {
        Source::from_bytes(name, bytes)?.parse(|text| parse(text, Path::new(name), options))
    }
}

fn parse(text: &str, path: &Path, options: GraphOptions) -> Parsed<GraphFile> {
    let format = options.format.unwrap_or_else(|| GraphFormat::of(path));
    if !format.is_edge_list() && (options.header.is_some() || options.separator.is_some()) {
        refuse!(None, "--header and --separator are for edge lists, but this is {format}");
    }
    if text.trim().is_empty() {
        refuse!(None, "the file is empty");
    }
    impostors::refuse_gexf(text)?;
    let graph = Builder::new(format, options.weights);
    match format {
        GraphFormat::Edges | GraphFormat::Csv | GraphFormat::Tsv => {
            edge_list::read(text, options, graph)
        }
        GraphFormat::Dimacs | GraphFormat::Pace => dimacs::read(text, graph),
        GraphFormat::Metis => metis::read(text, graph),
        GraphFormat::MatrixMarket => matrix::read(text, graph),
        GraphFormat::Graph6 => graph6::read(text, graph),
        GraphFormat::GraphMl => graphml::read(text, graph),
        GraphFormat::Gml => gml::read(text, graph),
        GraphFormat::Dot => dot::read(text, graph),
    }
}
