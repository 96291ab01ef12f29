//! Numbers and tables for people.

/// A count with its thousands set apart.
pub(crate) fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A count with its noun.
pub(crate) fn counted(count: impl ToString, one: &str, many: &str) -> String {
    let count = grouped(count);
    format!("{count} {}", if count == "1" { one } else { many })
}

/// A number to so many significant digits. A small one never prints as 0.
pub(crate) fn significant(number: f64, digits: usize) -> String {
    let size = number.abs().log10().floor();
    if number == 0.0 || !number.is_finite() {
        format!("{}", number + 0.0)
    } else if (-5.0..9.0).contains(&size) {
        format!("{number:.*}", (digits as f64 - 1.0 - size).max(0.0) as usize)
    } else {
        format!("{number:.*e}", digits - 1)
    }
}

/// A number with the digits that its error supports: down to the error's second.
pub(crate) fn to_error(number: f64, error: f64) -> String {
    let digits = number.abs().log10().floor() - error.log10().floor() + 2.0;
    significant(number, if digits.is_finite() { digits.clamp(1.0, 15.0) as usize } else { 6 })
}

/// A user's name for a terminal, which control characters could steer.
pub(crate) fn printable(name: &str) -> String {
    if name.contains(char::is_control) { name.escape_debug().to_string() } else { name.to_owned() }
}

/// Aligns columns: the first to the left, the others to the right.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| match column {
        0 => format!("{text:<width$}"),
        _ => format!("  {text:>width$}"),
    };
    let lines: Vec<String> =
        rows.iter().map(|row| row.iter().zip(&widths).enumerate().map(cell).collect()).collect();
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_size() {
        assert_eq!(
            [significant(3e-7, 3), significant(0.012_345, 2), significant(-0.0, 3)],
            ["3.00e-7", "0.012", "0"]
        );
        assert_eq!(to_error(0.226_570_8, 0.000_021), "0.226571");
        assert_eq!([grouped(999), grouped(1_234_567)], ["999", "1,234,567"]);
    }
}
