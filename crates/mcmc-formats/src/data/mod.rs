//! Tables of data: a header that names the columns, and an observation a row.

mod body;
mod header;
mod levels;
mod numbers;

use std::path::Path;

pub(crate) use self::body::misfit;
pub(crate) use self::header::Header;
use crate::read::{Parsed, Source};
use crate::{ReadError, Separator};

/// Some columns of a table, in the rows where none of them is missing.
///
/// ```
/// use mcmc_formats::{DataFile, Values};
///
/// let text = "Seedlings\nplot;Height\nnorth;1,5\nsouth;NA\nsouth;2,25\n";
/// let file = DataFile::from_bytes("plants.csv", text.as_bytes(), &["height"], None)?;
/// assert_eq!(file.columns[0].values, Values::Numbers(vec![1.5, 2.25]));
/// assert_eq!((file.lines, file.incomplete), (vec![3, 5], 1));
/// # Ok::<(), mcmc_formats::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DataFile {
    /// The columns, in the order in which they were asked for.
    pub columns: Vec<Column>,
    /// The line of each row that was kept. There is at least one.
    pub lines: Vec<usize>,
    /// How many rows were dropped because one of the columns is missing there.
    pub incomplete: usize,
    /// What the reader decided or passed over, for the user to see.
    pub notes: Vec<String>,
}

/// A column of a [`DataFile`].
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name, as the file spells it.
    pub name: String,
    /// A value for each row that was kept.
    pub values: Values,
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Finite numbers.
    Numbers(Vec<f64>),
    /// Text.
    Levels {
        /// The different texts in the rows that were kept, sorted.
        names: Vec<String>,
        /// The place in `names` of each row's text.
        codes: Vec<u32>,
    },
}

impl DataFile {
    /// Reads the `wanted` columns of a file, which may be compressed with gzip, or of standard
    /// input for `-`. A name matches exactly, or else without regard to letter case, and `.` stands for
    /// every column with a title that is not named. Without a `separator`, it is the one that brings out those names.
    ///
    /// # Errors
    /// Fails if the file cannot be read, if a name does not pick out a column of its own, if a row
    /// or a wanted value is malformed or ambiguous, or if no row is complete.
    pub fn read(
        path: &Path,
        wanted: &[&str],
        separator: Option<Separator>,
    ) -> Result<Self, ReadError> {
        Source::open(path)?.parse(|text| parse(text, wanted, separator))
    }

    /// Reads the content of a file called `name`.
    ///
    /// # Errors
    /// As for [`DataFile::read`].
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        wanted: &[&str],
        separator: Option<Separator>,
    ) -> Result<Self, ReadError> {
        Source::from_bytes(name, bytes)?.parse(|text| parse(text, wanted, separator))
    }
}

fn parse(text: &str, wanted: &[&str], separator: Option<Separator>) -> Parsed<DataFile> {
    let header = Header::find(text, wanted, separator)?;
    body::read(text, &header, &header.places(wanted)?)
}
