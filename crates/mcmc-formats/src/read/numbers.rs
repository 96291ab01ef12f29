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
