//! What every reader is built from. Nothing here knows what the file is about.

mod error;
mod interner;
mod labels;
mod limits;
pub(crate) mod matrix_market;
pub(crate) mod name_comments;
mod numbers;
mod rows;
mod source;

pub use error::ReadError;
pub(crate) use error::{Fault, Parsed, excerpt, refuse};
pub(crate) use interner::{Interner, MAX_NAMES, as_number, checked_name};
pub(crate) use labels::{distinct, listing, position, serial};
pub(crate) use limits::{out_of_memory, push};
pub(crate) use numbers::{
    could_group, figure, grouping_doubt, index, is_fraction, is_missing, is_number, real, whole,
    without_percent,
};
pub use rows::Separator;
pub(crate) use rows::{MARKS, MAX_TITLES, Row, Rows, SAMPLE, is_comment, is_cut, title_note};
pub(crate) use source::{Input, Source, Stream, extension, is_gzip_name, line_at, lines};
