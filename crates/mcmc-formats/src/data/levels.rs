//! A column of text, which must not be a column of numbers gone wrong.

use super::Values;
use super::numbers::number;
use crate::Names;
use crate::names::unguarded;
use crate::read::{Interner, Parsed, excerpt, push, refuse};

#[derive(Default)]
pub(super) struct Levels {
    names: Interner,
    codes: Vec<u32>,
    /// The first line of each level.
    lines: Vec<usize>,
}

impl Levels {
    pub(super) fn push(&mut self, cell: &str, line: usize) -> Parsed<()> {
        let code = self.names.number(unguarded(cell), line)?;
        if code as usize == self.lines.len() {
            self.lines.push(line);
        }
        push(&mut self.codes, code, line)
    }

    pub(super) fn finish(mut self, column: &str, notes: &mut Vec<String>) -> Parsed<Values> {
        self.check()?;
        let column = excerpt(column);
        if let Some(name) = self.names.names().iter().find(|name| number(name).is_some()) {
            notes.push(format!("{column} is mostly text, so {} is a level too", excerpt(name)));
        }
        let (names, places) = self.names.into_sorted();
        self.codes.iter_mut().for_each(|code| *code = places[*code as usize]);
        notes.extend(Names::Listed(names.clone()).lookalikes(&format!("levels of {column}")));
        Ok(Values::Levels { names, codes: self.codes })
    }

    /// Refuses the column if half of its rows, or of its different values, are meant as numbers.
    fn check(&self) -> Parsed<()> {
        let names = self.names.names();
        let meant: Vec<bool> = names.iter().map(|name| is_quantity(name)).collect();
        let values = meant.iter().filter(|&&meant| meant).count();
        let rows = self.codes.iter().filter(|&&code| meant[code as usize]).count();
        if 2 * values < names.len() && 2 * rows < self.codes.len() {
            return Ok(());
        }
        let stray = names.iter().position(|name| number(name).is_none()).unwrap_or(0);
        let (cell, line) = (excerpt(&names[stray]), self.lines[stray]);
        if names[stray].parse::<f64>().is_ok() {
            refuse!(line, "{cell} is out of range; write NA for a missing value");
        } else if meant[stray] {
            refuse!(
                line,
                "{cell} is not a plain number; leave out units and marks for thousands, or begin each level with a letter"
            );
        }
        refuse!(
            line,
            "{cell} stands among numbers; write NA for a missing value, or begin each level with a letter"
        )
    }
}

/// Whether a cell is a number, perhaps with a unit, a currency or marks for thousands.
/// `18-24`, `3rd` and `2B` are names.
fn is_quantity(cell: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let figures = cell.trim_start_matches(|c| "+-−<>≤≥~≈$€£¥₹('. \u{a0}".contains(c));
    let unit = figures.trim_start_matches(|c| is_digit(c) || ".,;|'’_ \u{a0}\u{202f}".contains(c));
    let suffix = ["st", "nd", "rd", "th"].iter().any(|ordinal| unit.eq_ignore_ascii_case(ordinal))
        || matches!(unit.as_bytes(), [b'A'..=b'F']);
    let label = suffix && figures[..figures.len() - unit.len()].chars().all(is_digit);
    // A digit may end a unit, as in `kg/m2`.
    let worded = !unit.contains(is_digit)
        || unit.starts_with(char::is_alphabetic) && unit.ends_with(['2', '3']);
    cell.parse::<f64>().is_ok()
        || number(cell).is_some()
        || figures.starts_with(is_digit) && worded && !label
}
