//! Samples as a table with a state in each row.

use std::io::{self, Write};

use crate::encoded::Encoded;
use crate::names::csv_field;
use crate::{Names, npy};

/// Streams states to CSV or NumPy's `.npy`. Value v is written as the number `labels[v]`.
#[derive(Debug)]
pub struct StateWriter<W> {
    writer: W,
    encoded: Encoded,
    text: bool,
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
        let bytes = npy::narrowest(labels);
        npy::write_header(&mut writer, &format!("<i{bytes}"), [states, vertices as u64])?;
        Ok(Self::new(
            writer,
            labels.iter().map(|label| label.to_le_bytes()[..bytes].to_vec()),
            false,
        ))
    }

    fn new(writer: W, encodings: impl Iterator<Item = Vec<u8>>, text: bool) -> Self {
        Self { writer, encoded: Encoded::new(encodings), text }
    }

    /// Writes one state.
    ///
    /// # Errors
    /// Fails if it cannot be written.
    ///
    /// # Panics
    /// If a value has no label.
    pub fn write(&mut self, state: &[u32]) -> io::Result<()> {
        self.encoded.write(&mut self.writer, state, self.text)
    }
}
