//! Samples as a table with a state in each row.

use std::io::{self, Write};

use crate::Names;
use crate::names::csv_field;

/// Streams states to CSV or NumPy's `.npy`. Value v is written as the number `labels[v]`.
#[derive(Debug)]
pub struct StateWriter<W> {
    writer: W,
    /// Each value's bytes, padded, and how many of them count.
    encoded: Vec<([u8; 16], usize)>,
    text: bool,
    row: Vec<u8>,
}

impl<W: Write> StateWriter<W> {
    /// Begins a CSV file whose header has the vertices' names.
    ///
    /// # Errors
    /// Fails if the header cannot be written.
    pub fn csv(mut writer: W, names: &Names, labels: &[i32]) -> io::Result<Self> {
        for vertex in 0..names.count() {
            let end = if vertex + 1 == names.count() { '\n' } else { ',' };
            write!(writer, "{}{end}", csv_field(&names.get(vertex)))?;
        }
        Ok(Self::new(writer, labels.iter().map(|label| format!("{label},").into_bytes()), true))
    }

    /// Begins an array of `states` rows, in the narrowest signed type that holds the labels.
    ///
    /// # Errors
    /// Fails if the header cannot be written.
    pub fn npy(mut writer: W, states: u64, vertices: usize, labels: &[i32]) -> io::Result<Self> {
        let fits =
            |bytes: &usize| labels.iter().all(|&label| (label >> (8 * bytes - 1)) == label >> 31);
        let bytes = [1, 2].into_iter().find(fits).unwrap_or(4);
        // Format 1.0: magic, version, header length, and a header padded to end on a multiple of 64.
        let header = format!(
            "{{'descr': '<i{bytes}', 'fortran_order': False, 'shape': ({states}, {vertices}), }}"
        );
        writer.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(writer, "{header:117}")?;
        Ok(Self::new(
            writer,
            labels.iter().map(|label| label.to_le_bytes()[..bytes].to_vec()),
            false,
        ))
    }

    fn new(writer: W, encodings: impl Iterator<Item = Vec<u8>>, text: bool) -> Self {
        let pad = |bytes: Vec<u8>| {
            (std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)), bytes.len())
        };
        Self { writer, encoded: encodings.map(pad).collect(), text, row: vec![0; 16 * 4096] }
    }

    /// Writes one state.
    ///
    /// # Errors
    /// Fails if it cannot be written.
    ///
    /// # Panics
    /// If a value has no label.
    pub fn write(&mut self, state: &[u32]) -> io::Result<()> {
        let mut parts = state.chunks(self.row.len() / 16).peekable();
        while let Some(part) = parts.next() {
            let mut end = 0;
            for &value in part {
                // A copy of fixed length is one instruction; the padding is overwritten next.
                let (bytes, len) = &self.encoded[value as usize];
                self.row[end..end + 16].copy_from_slice(bytes);
                end += len;
            }
            if self.text && parts.peek().is_none() {
                self.row[end - 1] = b'\n';
            }
            self.writer.write_all(&self.row[..end])?;
        }
        Ok(())
    }
}
