//! What every reader is built from. Nothing here knows what the file is about.

mod error;
pub(crate) mod matrix_market;
mod numbers;
mod rows;
mod source;

pub use error::ReadError;
pub(crate) use error::{Fault, Parsed, excerpt, refuse};
pub(crate) use numbers::{index, real, whole};
pub use rows::Separator;
pub(crate) use rows::{Row, Rows};
pub(crate) use source::{Source, extension, is_gzip_name, line_at, lines};
