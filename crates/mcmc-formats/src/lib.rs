#![doc = include_str!("../README.md")]
//!
//! [`GraphFile`] reads a graph in any [`GraphFormat`], and [`write_graph`] writes one.
//! [`MatrixFile`], [`SequenceFile`] and [`WeightFile`] read what describes a finite chain.
//! [`DataFile`] reads named columns from a table of data, and [`CorpusFile`] reads documents.
//! [`DrawFiles`] reads the draws of any sampler.
//!
//! A [`Page`] is one self-contained HTML file of tables, plots and pictures.
//!
//! Writers take any [`std::io::Write`]. An [`OutputFile`] is one that replaces an earlier file
//! only once it is complete.

mod chain;
mod corpus;
mod data;
mod draws;
mod encoded;
mod graph;
#[cfg(feature = "images")]
mod images;
mod names;
mod npy;
mod output;
mod page;
mod picture;
mod read;
mod states;
mod tables;

pub use chain::{
    Entries, MatrixFile, MatrixFormat, MatrixOptions, PathFormat, PathWriter, SequenceFile,
    SequenceOptions, WeightFile, write_matrix,
};
pub use corpus::{CorpusFile, CorpusFormat, CorpusOptions, Dropped, StopWords};
pub use data::{Column, DataFile, Values};
pub use draws::{DrawFiles, DrawOptions};
pub use graph::{GraphFile, GraphFormat, GraphOptions, WriteError, write_graph};
#[cfg(feature = "images")]
pub use images::{GreyFormat, ImageFile};
pub use names::Names;
pub use ndarray;
pub use output::OutputFile;
pub use page::{Interval, Page, Section, Tone, WordList};
pub use picture::{
    MAX_DIAGRAM_STATES, Marks, Panel, Picture, Plot, Rgb, Scene, Series, write_chain_diagram,
};
pub use read::{ReadError, Separator};
pub use states::StateWriter;
pub use tables::{DrawWriter, write_table, write_vertex_table};
