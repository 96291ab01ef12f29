//! A transition or rate matrix, in any format.

use std::path::Path;

use ndarray::Array2;

use super::{arrays, table};
use crate::read::{Fault, Input, extension};
use crate::{Names, ReadError, Separator, npy};

/// A way to keep a matrix in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    /// Delimited text. It is read with any separator, and written with commas.
    Csv,
    /// Matrix Market.
    MatrixMarket,
    /// NumPy's `.npy`, which holds no names.
    Npy,
}

impl MatrixFormat {
    /// The format of this name or extension, in any letter case.
    #[must_use]
    pub fn named(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "txt" => Some(Self::Csv),
            "mtx" | "mm" | "matrix-market" => Some(Self::MatrixMarket),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }

    /// The format of a file's extension, before any `.gz`. An unknown one is delimited text.
    #[must_use]
    pub fn of(path: &Path) -> Self {
        Self::named(&extension(path)).unwrap_or(Self::Csv)
    }
}

/// How to read a matrix. What is left as `None` is told from the file.
#[derive(Clone, Debug, Default)]
pub struct MatrixOptions {
    /// The format.
    pub format: Option<MatrixFormat>,
    /// What separates the columns of a table.
    pub separator: Option<Separator>,
    /// Whether a table has a row of names.
    pub header: Option<bool>,
    /// Whether to divide each row by its sum, whatever that is.
    pub normalize: bool,
    /// States that are never left. Their rows are added or replaced.
    pub absorbing: Vec<String>,
    /// Whether the entries are the rates of a chain in continuous time.
    pub rates: bool,
}

/// The entries of a square matrix, finite and not negative.
#[derive(Clone, Debug, PartialEq)]
pub enum Entries {
    /// Every entry, row by row in memory.
    Dense(Array2<f64>),
    /// The positive entries as (row, column, value), each once and in increasing order.
    Sparse(Vec<(u32, u32, f64)>),
}

impl Entries {
    pub(super) fn visit(&mut self, mut visit: impl FnMut(usize, usize, &mut f64)) {
        match self {
            Self::Dense(matrix) => {
                for (from, mut row) in matrix.outer_iter_mut().enumerate() {
                    row.iter_mut().enumerate().for_each(|(to, value)| visit(from, to, value));
                }
            }
            Self::Sparse(list) => {
                list.iter_mut()
                    .for_each(|(from, to, value)| visit(*from as usize, *to as usize, value));
            }
        }
    }
}

/// A matrix whose rows sum to 1 within 1e-12, or a matrix of rates with zeros on its diagonal.
///
/// ```
/// use mcmc_formats::{Entries, MatrixFile, MatrixOptions, ndarray::array};
///
/// let text = b";sun;rain\nrain;50%;50%\nsun;87,5%;12,5%\n";
/// let file = MatrixFile::from_bytes("weather.csv", text, &MatrixOptions::default())?;
/// assert_eq!(file.entries, Entries::Dense(array![[0.875, 0.125], [0.5, 0.5]]));
/// # Ok::<(), mcmc_formats::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MatrixFile {
    /// The states, in the order of the columns.
    pub names: Names,
    /// The entry (i, j) is for going from i to j.
    pub entries: Entries,
    /// What the reader decided, changed or passed over, for the user to see.
    pub notes: Vec<String>,
}

impl MatrixFile {
    /// Reads a file, which may be compressed with gzip, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if it cannot be read, is malformed or ambiguous, or is not the matrix of a chain.
    pub fn read(path: &Path, options: &MatrixOptions) -> Result<Self, ReadError> {
        parse(Input::open(path)?, path, options)
    }

    /// Reads the content of a file called `name`.
    ///
    /// # Errors
    /// As for [`MatrixFile::read`].
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &MatrixOptions,
    ) -> Result<Self, ReadError> {
        parse(Input::new(name, bytes)?, Path::new(name), options)
    }
}

fn parse(input: Input<'_>, path: &Path, options: &MatrixOptions) -> Result<MatrixFile, ReadError> {
    let not_a_table = || match (options.header, options.separator) {
        (None, None) => Ok(()),
        _ => Err(Fault::new(None, "--header and --separator are for tables, and this is not one")),
    };
    let format = options.format.unwrap_or_else(|| MatrixFormat::of(path));
    if format == MatrixFormat::Npy || options.format.is_none() && npy::is_npy(input.head()) {
        return input.parse_bytes(npy::is_npy, |bytes| {
            not_a_table().and_then(|()| arrays::npy(bytes, options))
        });
    }
    input.text()?.parse(|text| {
        let opening = text.trim_start().trim_start_matches('%').get(..13);
        let banner = opening.is_some_and(|word| word.eq_ignore_ascii_case("matrixmarket "));
        if format == MatrixFormat::MatrixMarket || options.format.is_none() && banner {
            not_a_table()?;
            return arrays::matrix_market(text, options);
        }
        table::read(text, options)
    })
}
