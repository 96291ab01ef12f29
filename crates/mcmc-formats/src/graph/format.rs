//! The formats, and how they are told apart.

use std::fmt;
use std::path::Path;

use crate::read::extension;

/// A way to keep a graph in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    /// An edge list, written with blanks. Edge lists are read with any separator.
    Edges,
    /// An edge list, written with commas and a header.
    Csv,
    /// An edge list, written with tabs and a header.
    Tsv,
    /// `p edge N M`, then `e U V`.
    Dimacs,
    /// `p tw N M`, then `U V`.
    Pace,
    /// A line of neighbours for each vertex.
    Metis,
    /// An adjacency matrix.
    MatrixMarket,
    /// nauty's graph6; sparse6 is read too.
    Graph6,
    /// GraphML.
    GraphMl,
    /// The Graph Modelling Language.
    Gml,
    /// Graphviz's language.
    Dot,
}

impl GraphFormat {
    /// Every format.
    pub const ALL: [Self; 11] = [
        Self::Edges,
        Self::Csv,
        Self::Tsv,
        Self::Dimacs,
        Self::Pace,
        Self::Metis,
        Self::MatrixMarket,
        Self::Graph6,
        Self::GraphMl,
        Self::Gml,
        Self::Dot,
    ];

    /// The words for the format: its name, then its other extensions.
    #[must_use]
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Edges => &["edges", "edgelist", "txt"],
            Self::Csv => &["csv"],
            Self::Tsv => &["tsv"],
            Self::Dimacs => &["dimacs", "col", "clq", "mis"],
            Self::Pace => &["pace", "gr"],
            Self::Metis => &["metis", "graph", "mgraph"],
            Self::MatrixMarket => &["mtx", "mm", "matrix-market"],
            Self::Graph6 => &["graph6", "g6", "sparse6", "s6"],
            Self::GraphMl => &["graphml"],
            Self::Gml => &["gml"],
            Self::Dot => &["dot", "gv"],
        }
    }

    /// The format that has this among its [`words`](Self::words), in any letter case.
    #[must_use]
    pub fn named(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        Self::ALL.into_iter().find(|format| format.words().contains(&word.as_str()))
    }

    /// The format of a file's extension, before any `.gz`. An unknown one is an edge list.
    #[must_use]
    pub fn of(path: &Path) -> Self {
        Self::named(&extension(path)).unwrap_or(Self::Edges)
    }

    /// Whether the format has rows and columns, and perhaps a header.
    #[must_use]
    pub fn is_edge_list(self) -> bool {
        matches!(self, Self::Edges | Self::Csv | Self::Tsv)
    }
}

impl fmt::Display for GraphFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Edges | Self::Csv | Self::Tsv => "an edge list",
            Self::Dimacs => "DIMACS",
            Self::Pace => "PACE",
            Self::Metis => "METIS",
            Self::MatrixMarket => "Matrix Market",
            Self::Graph6 => "graph6",
            Self::GraphMl => "GraphML",
            Self::Gml => "GML",
            Self::Dot => "DOT",
        })
    }
}
