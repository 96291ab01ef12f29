//! Writing a matrix so that it reads back the same.

use std::io::{self, Write};

use super::MatrixFormat;
use crate::names::{guarded, table_cell};
use crate::read::name_comments;
use crate::tables::write_numbers;
use crate::{Names, npy};

/// Writes the matrix whose row i has the (column, value) pairs `rows(i)`, and zeros elsewhere.
///
/// Every digit is kept, and so are the names, except in `.npy`.
///
/// # Errors
/// Fails if it cannot be written.
///
/// # Panics
/// May panic if a column is out of range.
pub fn write_matrix(
    mut writer: impl Write,
    format: MatrixFormat,
    names: &Names,
    rows: impl Fn(usize) -> Vec<(usize, f64)>,
) -> io::Result<()> {
    let (states, mut digits) = (names.count(), zmij::Buffer::new());
    let dense = |from: usize| {
        let mut row = vec![0.0; states];
        rows(from).into_iter().for_each(|(to, value)| row[to] += value);
        row
    };
    match format {
        MatrixFormat::Csv => {
            let label = |state: usize| table_cell(&guarded(&names.get(state)), false);
            let labelled = matches!(names, Names::Listed(_));
            if labelled {
                writeln!(writer, "from,{}", (0..states).map(label).collect::<Vec<_>>().join(","))?;
            }
            (0..states).try_for_each(|from| {
                let row = dense(from);
                let first = if labelled { label(from) } else { digits.format(row[0]).into() };
                writer.write_all(first.as_bytes())?;
                write_numbers(&mut writer, row.into_iter().skip(usize::from(!labelled)).map(Some))
            })
        }
        MatrixFormat::MatrixMarket => {
            let stored = |from: usize| rows(from).into_iter().filter(|&(_, value)| value != 0.0);
            writeln!(writer, "%%MatrixMarket matrix coordinate real general")?;
            name_comments::write(&mut writer, '%', names)?;
            writeln!(writer, "{states} {states} {}", (0..states).flat_map(stored).count())?;
            (0..states).try_for_each(|from| {
                stored(from).try_for_each(|(to, value)| {
                    writeln!(writer, "{} {} {}", from + 1, to + 1, digits.format(value))
                })
            })
        }
        MatrixFormat::Npy => {
            npy::write_header(&mut writer, "<f8", [states as u64; 2])?;
            (0..states).try_for_each(|from| {
                writer.write_all(
                    &dense(from).into_iter().flat_map(f64::to_le_bytes).collect::<Vec<_>>(),
                )
            })
        }
    }
}
