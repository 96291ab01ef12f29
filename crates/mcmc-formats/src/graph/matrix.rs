//! A Matrix Market file as the adjacency matrix of a graph.

use std::io::{self, Write};

use super::builder::{Builder, within_limit};
use super::write::Written;
use super::{GraphFile, name_comments};
use crate::read::matrix_market::{Entry, Field, Matrix, Symmetry};
use crate::read::{Parsed, refuse};

pub(super) fn read(text: &str, mut graph: Builder) -> Parsed<GraphFile> {
    let matrix = Matrix::new(text)?;
    let Matrix { rows, columns, size_line, .. } = matrix;
    within_limit(rows.max(columns), "vertices", size_line)?;
    within_limit(matrix.stored, "entries", size_line)?;
    if rows != columns {
        refuse!(size_line, "a graph's matrix is square, but this one is {rows} by {columns}");
    }
    if graph.keeps_weights() && (matrix.field != Field::Real || matrix.symmetry == Symmetry::Skew) {
        refuse!(1, "edge weights need real entries that are the same in both directions");
    }
    matrix.entries(|Entry { row, column, value, line, .. }| {
        if matrix.dense && value == 0.0 {
            return Ok(());
        }
        graph.weighted_edge(row as u32, column as u32, value, line)
    })?;
    let names = name_comments::read(text, '%', rows, &mut graph.notes)?;
    graph.finish(names)
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    writeln!(out, "%%MatrixMarket matrix coordinate pattern symmetric")?;
    name_comments::write(out, '%', graph.names)?;
    writeln!(out, "{0} {0} {1}", graph.names.count(), graph.edges.len())?;
    // A symmetric matrix stores its lower triangle.
    graph.edges.iter().try_for_each(|(a, b)| writeln!(out, "{} {}", a.max(b) + 1, a.min(b) + 1))
}
