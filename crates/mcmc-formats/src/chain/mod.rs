//! The files of finite chains: matrices, observed sequences, weights and simulated paths.

mod arrays;
mod figures;
mod layout;
mod matrix;
mod paths;
mod row_sums;
mod sequence_layout;
mod sequences;
mod table;
mod weights;
mod write;

pub use matrix::{Entries, MatrixFile, MatrixFormat, MatrixOptions};
pub use paths::{PathFormat, PathWriter};
pub use sequences::{SequenceFile, SequenceOptions};
pub use weights::WeightFile;
pub use write::write_matrix;

use foldhash::HashSet;

use crate::names::unguarded;
use crate::read::{Parsed, checked_name, excerpt, refuse};

fn distinct<'a>(mut texts: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::default();
    texts.all(|text| seen.insert(text))
}

/// The names in cells, each given with its line, which must differ.
fn state_names<'a>(cells: impl Iterator<Item = (&'a str, usize)>) -> Parsed<Vec<String>> {
    let mut seen = HashSet::default();
    let name = |(cell, line)| {
        let name = unguarded(cell);
        if name.is_empty() {
            refuse!(line, "the name of a state is missing");
        } else if !seen.insert(name) {
            refuse!(line, "the state {} is named twice", excerpt(name));
        }
        checked_name(name, line)
    };
    cells.map(name).collect()
}

/// The place of a name, or else of the only one that differs from it in letter case alone.
fn position(names: &[impl AsRef<str>], name: &str) -> Option<usize> {
    names.iter().position(|other| other.as_ref() == name).or_else(|| {
        let name = name.to_lowercase();
        let mut alike = (0..names.len()).filter(|&at| names[at].as_ref().to_lowercase() == name);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// Some names for a message.
fn listing<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first: Vec<_> = names.by_ref().take(20).map(excerpt).collect();
    first.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
