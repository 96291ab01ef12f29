//! Writing many values of few kinds, from bytes that were prepared once.

use std::io::{self, Write};

const SHORT: usize = 16;
/// How many values go in one write.
const BATCH: usize = 4096;

#[derive(Debug)]
pub(crate) struct Encoded {
    /// Each value's first bytes, padded, and how many it has.
    short: Vec<([u8; SHORT], usize)>,
    /// The other bytes of each value, up to the last value that has any.
    tails: Vec<Vec<u8>>,
    buffer: Vec<u8>,
}

impl Encoded {
    pub(crate) fn new(encodings: impl Iterator<Item = Vec<u8>>) -> Self {
        let (mut short, mut tails) = (Vec::new(), Vec::new());
        for bytes in encodings {
            if bytes.len() > SHORT {
                tails.resize(short.len(), Vec::new());
                tails.push(bytes[SHORT..].to_vec());
            }
            let head = std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
            short.push((head, bytes.len()));
        }
        Self { short, tails, buffer: vec![0; SHORT * BATCH] }
    }

    /// With `end_line`, a line end takes the place of the very last byte.
    pub(crate) fn write(
        &mut self,
        writer: &mut impl Write,
        values: &[u32],
        end_line: bool,
    ) -> io::Result<()> {
        self.write_after(writer, [], 0, values, end_line)
    }

    /// Puts the first `used` bytes of `prefix` before each value.
    pub(crate) fn write_after<const N: usize>(
        &mut self,
        writer: &mut impl Write,
        prefix: [u8; N],
        used: usize,
        values: &[u32],
        end_line: bool,
    ) -> io::Result<()> {
        self.buffer.resize(self.buffer.len().max((N + SHORT) * BATCH), 0);
        let mut parts = values.chunks(BATCH).peekable();
        while let Some(part) = parts.next() {
            let (mut buffer, mut end) = (&mut self.buffer[..], 0);
            for &value in part {
                // A copy of fixed length is one instruction; the padding is overwritten next.
                let (bytes, len) = &self.short[value as usize];
                buffer[end..end + N].copy_from_slice(&prefix);
                end += used;
                buffer[end..end + SHORT].copy_from_slice(bytes);
                if *len > SHORT {
                    self.buffer.resize(self.buffer.len().max(end + len + (N + SHORT) * BATCH), 0);
                    buffer = &mut self.buffer[..];
                    buffer[end + SHORT..end + len].copy_from_slice(&self.tails[value as usize]);
                }
                end += len;
            }
            if end_line && parts.peek().is_none() {
                buffer[end - 1] = b'\n';
            }
            writer.write_all(&buffer[..end])?;
        }
        Ok(())
    }
}
