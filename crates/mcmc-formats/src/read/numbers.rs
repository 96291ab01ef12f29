//! Numbers, with a message for those that are not.

use std::num::IntErrorKind;

use super::{Parsed, excerpt, refuse};

/// A count. One too large for the type saturates, so that the caller's limit refuses it.
pub(crate) fn whole(text: &str, what: &str, line: usize) -> Parsed<u64> {
    match text.parse::<u64>() {
        Ok(number) => Ok(number),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Ok(u64::MAX),
        Err(_) if text.is_empty() => refuse!(line, "the {what} is missing"),
        Err(_) => refuse!(line, "the {what} must be a whole number, but it is {}", excerpt(text)),
    }
}

/// One of `count` things that the file numbers from 1, as a position from 0.
pub(crate) fn index(text: &str, what: &str, count: u64, line: usize) -> Parsed<u64> {
    let number = whole(text, what, line)?;
    if !(1..=count).contains(&number) {
        refuse!(line, "there is no {what} {text}: the header allows 1 to {count}");
    }
    Ok(number - 1)
}

/// A finite number. Rust alone would take `NaN`, `1e999` as infinity and `1e-400` as 0.
pub(crate) fn real(text: &str, what: &str, line: usize) -> Parsed<f64> {
    let mantissa = || text.bytes().take_while(|byte| !b"eE".contains(byte));
    let vanished = |number: f64| number == 0.0 && mantissa().any(|byte| byte > b'0');
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && !vanished(number) => Ok(number),
        Ok(number) if !number.is_nan() => refuse!(line, "the {what} {text} is out of range"),
        _ if text.is_empty() => refuse!(line, "the {what} is missing"),
        _ => refuse!(line, "the {what} must be a number such as 1.5, but it is {}", excerpt(text)),
    }
}

/// Whether a cell is a finite number, with a decimal point or comma.
pub(crate) fn is_number(cell: &str) -> bool {
    cell.replacen(',', ".", 1).parse::<f64>().is_ok_and(f64::is_finite)
}

/// Whether a cell is how some program writes a missing value.
pub(crate) fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NULL" | "null" | "?"
    )
}

/// A cell without its percent sign, and what to divide it by.
pub(crate) fn without_percent(cell: &str) -> (&str, f64) {
    cell.strip_suffix('%').map_or((cell, 1.0), |number| (number.trim_end(), 100.0))
}

/// A number such as `0.25`, `0,25`, `25%` or `1/4`.
pub(crate) fn figure(cell: &str, what: &str, line: usize) -> Parsed<f64> {
    if let Ok(number) = cell.parse::<f64>()
        && (number.is_normal() || cell == "0")
    {
        return Ok(number);
    }
    let (text, scale) = without_percent(cell.trim());
    let text = text.replace('−', "-");
    if let Some((above, below)) = text.split_once('/')
        && let (Ok(above), Ok(below @ 1..)) = (above.parse::<i64>(), below.parse::<u64>())
    {
        return Ok(above as f64 / below as f64 / scale);
    }
    let pointed = text.replacen(',', ".", 1);
    Ok(real(if pointed.parse::<f64>().is_ok() { &pointed } else { &text }, what, line)? / scale)
}

/// Whether a cell is a [`figure`] that is not whole.
pub(crate) fn is_fraction(cell: &str) -> bool {
    figure(cell, "", 0).is_ok_and(|number| number.fract() != 0.0)
}

/// Whether the `mark` in a number could as well set off thousands, as in `1,234`.
pub(crate) fn could_group(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '−', '+']).split_once(mark).is_some_and(|(a, b)| {
        (1..=3).contains(&a.len())
            && !a.starts_with('0')
            && b.len() == 3
            && b.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Why such a number is refused, when no other settles what its mark means.
pub(crate) fn grouping_doubt(cell: &str) -> String {
    let (mark, other) = if cell.contains(',') { ("comma", "point") } else { ("point", "comma") };
    format!(
        "the {mark} in {} could mark decimals or thousands; write a {other}, or nothing",
        excerpt(cell)
    )
}
