//! Why a file could not be read.

use std::io;

/// A file that cannot be had, or whose content is wrong.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The system would not give the bytes.
    #[error("cannot read {file}")]
    Io {
        /// The file's name.
        file: String,
        /// What the system said.
        source: io::Error,
    },
    /// The content is malformed, ambiguous or past a limit.
    #[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Invalid {
        /// The file's name.
        file: String,
        /// The line, counted from 1, unless the fault is in the file as a whole.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
}

/// What a parser found wrong. [`super::Source::parse`] adds the file's name.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub(crate) fn new(line: impl Into<Option<usize>>, cause: impl ToString) -> Self {
        Self { line: line.into(), cause: cause.to_string() }
    }

    pub(crate) fn in_file(self, file: &str) -> ReadError {
        ReadError::Invalid { file: file.into(), line: self.line, cause: printable(&self.cause) }
    }
}

/// A cause may repeat a number of any length, or whatever a library found in the file.
fn printable(cause: &str) -> String {
    const LONGEST_WORD: usize = 200;
    let (mut shown, mut length) = (String::new(), 0);
    for c in cause.chars() {
        length = if c == ' ' { 0 } else { length + 1 };
        match length {
            ..LONGEST_WORD if c.is_control() && c != '\n' => shown.extend(c.escape_debug()),
            ..LONGEST_WORD => shown.push(c),
            LONGEST_WORD => shown.push('…'),
            _ => {}
        }
    }
    shown
}

/// Returns a [`Fault`] at a line, or at `None`, with a formatted cause.
macro_rules! refuse {
    ($line:expr, $($cause:tt)+) => {
        return Err($crate::read::Fault::new($line, format!($($cause)+)))
    };
}
pub(crate) use refuse;

/// The user's text in a message: quoted, short, and unable to steer a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(40).map_or(text.len(), |(at, _)| at);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
