//! Matrix Market files, as coordinates or as an array.

use super::{Fault, Parsed, excerpt, index, lines, real, refuse, whole};

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Real,
    Complex,
    Pattern,
}

/// What the entry (i, j) says of (j, i), which is then not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symmetry {
    General,
    /// The same, or its conjugate.
    Symmetric,
    /// Its negative.
    Skew,
}

/// A stored entry, counted from 0. A pattern's value is 1, and a complex number's is its modulus.
pub(crate) struct Entry<'a> {
    pub row: u64,
    pub column: u64,
    pub value: f64,
    /// The value as it was printed.
    pub text: &'a str,
    pub line: usize,
}

/// A file whose header has been read. Nothing is allocated, whatever size it claims.
pub(crate) struct Matrix<'a> {
    pub rows: u64,
    pub columns: u64,
    /// How many entries the file promises.
    pub stored: u64,
    /// Whether it is an array, which stores its zeros too.
    pub dense: bool,
    pub field: Field,
    pub symmetry: Symmetry,
    pub size_line: usize,
    text: &'a str,
}

fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, text)| !text.is_empty() && !text.starts_with('%'))
}

impl<'a> Matrix<'a> {
    pub(crate) fn new(text: &'a str) -> Parsed<Self> {
        let (line, banner) = lines(text).find(|(_, text)| !text.is_empty()).unwrap_or((1, ""));
        let banner = banner.to_ascii_lowercase();
        // The Network Repository writes one percent sign.
        let words: Vec<&str> = banner.trim_start_matches('%').split_whitespace().take(5).collect();
        let ["matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] =
            words[..]
        else {
            refuse!(line, "expected a banner like %%MatrixMarket matrix coordinate real general");
        };
        let dense = layout == "array";
        let field = match field {
            "real" | "double" | "integer" | "unsigned-integer" => Field::Real,
            "complex" => Field::Complex,
            "pattern" if !dense => Field::Pattern,
            _ => refuse!(line, "the entries cannot be of type {}", excerpt(field)),
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            _ => refuse!(line, "{} is not a kind of symmetry", excerpt(symmetry)),
        };
        let Some((size_line, sizes)) = content(text).next() else {
            refuse!(line, "no line of sizes follows the banner");
        };
        let mut sizes = sizes.split_whitespace();
        let mut size = |what| whole(sizes.next().unwrap_or(""), what, size_line);
        let (rows, columns) = (size("number of rows")?, size("number of columns")?);
        if symmetry != Symmetry::General && rows != columns {
            refuse!(size_line, "a matrix of {rows} by {columns} cannot be symmetric");
        }
        let stored = match symmetry {
            _ if !dense => size("number of entries")?,
            Symmetry::General => rows.saturating_mul(columns),
            Symmetry::Symmetric => rows.saturating_mul(rows.saturating_add(1)) / 2,
            Symmetry::Skew => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        };
        Ok(Self { rows, columns, stored, dense, field, symmetry, size_line, text })
    }

    /// Visits the stored entries, without their mirror images.
    pub(crate) fn entries(&self, mut visit: impl FnMut(Entry<'a>) -> Parsed<()>) -> Parsed<()> {
        // An array goes down each column, and from the diagonal if it has a symmetry.
        let top = |column: u64| match self.symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        };
        let (mut next, mut seen, stored) = ((top(0), 0), 0, self.stored);
        for (line, text) in content(self.text).skip(1) {
            if seen == stored {
                refuse!(line, "there are more entries than the {stored} that the header promises");
            }
            seen += 1;
            let mut words = text.split_ascii_whitespace();
            let mut word = || words.next().unwrap_or("");
            let (row, column) = if self.dense {
                next
            } else {
                let row = index(word(), "row", self.rows, line)?;
                (row, index(word(), "column", self.columns, line)?)
            };
            next =
                if row + 1 < self.rows { (row + 1, column) } else { (top(column + 1), column + 1) };
            let text = word();
            let number = |text| {
                real(text, "value", line).map_err(|fault| {
                    Fault::new(
                        line,
                        format!("{} (row {}, column {})", fault.cause, row + 1, column + 1),
                    )
                })
            };
            let value = match self.field {
                Field::Real => number(text)?,
                Field::Complex => number(text)?.hypot(number(word())?),
                Field::Pattern => 1.0,
            };
            visit(Entry { row, column, value, text, line })?;
        }
        if seen < stored {
            refuse!(self.size_line, "the header promises {stored} entries, but there are {seen}");
        }
        Ok(())
    }
}
