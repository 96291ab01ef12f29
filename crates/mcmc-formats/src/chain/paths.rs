//! Simulated paths, written as they are made.

use std::io::{self, Write};

use super::sequence_layout::{
    NONE_MISSING, PATH_A_LINE, SHORT_LINE, STATE_A_LINE, is_measured, is_title, is_word,
};
use crate::encoded::Encoded;
use crate::graph::disguised;
use crate::names::{guarded, table_cell};
use crate::read::{is_missing, is_number};
use crate::{Names, npy};

/// A way to keep paths in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathFormat {
    /// A name a line, or a path a line if there are several. Timed paths are written as CSV.
    Text,
    /// The columns `path` (from 1, if there are several), `state`, and `time` if timed.
    Csv,
    /// The states' numbers from 0, shaped (paths, length). It cannot hold times.
    Npy,
}

/// Streams paths. [`SequenceFile`](crate::SequenceFile) reads text and CSV back with no options.
#[derive(Debug)]
pub struct PathWriter<W> {
    writer: W,
    encoded: Encoded,
    /// Whether each row begins with its path's number.
    numbered: bool,
    timed: bool,
    /// If a path is a line, its length.
    line_length: Option<u64>,
    written: u64,
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause)
}

impl<W: Write> PathWriter<W> {
    /// Begins a file of `paths` paths, each of `length` states.
    ///
    /// # Errors
    /// Fails if the header cannot be written, or `.npy` is asked to hold times.
    pub fn new(
        mut writer: W,
        format: PathFormat,
        names: &Names,
        paths: u64,
        length: u64,
        timed: bool,
    ) -> io::Result<Self> {
        let (states, several) = (0..names.count(), paths > 1);
        let csv = format == PathFormat::Csv || timed;
        let by_line = several && format == PathFormat::Text && !timed;
        let any = |test: fn(&str) -> bool| matches!(names, Names::Listed(names) if names.iter().any(|name| test(name)));
        let encoded = if format == PathFormat::Npy {
            if timed {
                return Err(invalid("an .npy file cannot hold times; write CSV"));
            }
            let bytes =
                npy::narrowest(&[i32::try_from(states.end.saturating_sub(1)).unwrap_or(i32::MAX)]);
            npy::write_header(&mut writer, &format!("<i{bytes}"), [paths, length])?;
            Encoded::new(states.map(|state| state.to_le_bytes()[..bytes].to_vec()))
        } else {
            if any(is_missing) || csv && any(is_title) {
                writeln!(writer, "{NONE_MISSING}")?;
            }
            // Most files need no comment, and other programs are better off without one.
            let like_header = any(is_title) || any(is_word) && (any(is_number) || any(is_missing));
            let like_other = any(is_measured) || any(|name| disguised(name).is_some());
            // A first path that repeats no state may look like a row of titles.
            let short = length <= SHORT_LINE as u64
                || any(|name| !is_number(name)) && length <= states.end as u64;
            if csv {
                let (path, time) =
                    (if several { "path," } else { "" }, if timed { ",time" } else { "" });
                writeln!(writer, "{path}state{time}")?;
            } else if like_header || like_other || by_line && short {
                writeln!(writer, "{}", if by_line { PATH_A_LINE } else { STATE_A_LINE })?;
            }
            let end = if timed {
                ","
            } else if by_line {
                " "
            } else {
                "\n"
            };
            Encoded::new(states.map(|state| {
                let name = names.get(state);
                (table_cell(&if csv { guarded(&name) } else { name.as_ref().into() }, true) + end)
                    .into_bytes()
            }))
        };
        Ok(Self {
            writer,
            encoded,
            numbered: csv && several,
            timed,
            line_length: by_line.then_some(length),
            written: 0,
        })
    }

    /// Writes the next states of a path, counted from 0. Paths must come one after another.
    ///
    /// # Errors
    /// Fails if they cannot be written, or a timed path has not one time for each state.
    ///
    /// # Panics
    /// If a state has no name.
    pub fn write(&mut self, path: u64, states: &[u32], times: &[f64]) -> io::Result<()> {
        if times.len() != if self.timed { states.len() } else { 0 } {
            return Err(invalid("timed paths need a time for each state, and others none"));
        }
        self.written += states.len() as u64;
        if !self.numbered && !self.timed {
            let ends = self.line_length.is_some_and(|length| self.written.is_multiple_of(length));
            return self.encoded.write(&mut self.writer, states, ends);
        }
        let mut prefix = io::Cursor::new([0; 24]);
        if self.numbered {
            write!(prefix, "{},", u128::from(path) + 1)?;
        }
        let (used, prefix) = (prefix.position() as usize, prefix.into_inner());
        if !self.timed {
            return self.encoded.write_after(&mut self.writer, prefix, used, states, false);
        }
        let mut digits = zmij::Buffer::new();
        states.iter().zip(times).try_for_each(|(&state, &time)| {
            self.encoded.write_after(&mut self.writer, prefix, used, &[state], false)?;
            self.writer.write_all(digits.format(time).as_bytes())?;
            self.writer.write_all(b"\n")
        })
    }
}
