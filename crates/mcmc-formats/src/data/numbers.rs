//! A column of numbers, and what its points and commas mean.

use super::body::in_column;
use crate::read::{Fault, Parsed, could_group, excerpt, figure, grouping_doubt, push};

/// With fewer rows than this, the last is often the sum of the others by chance.
const MIN_SUMMED: usize = 5;

/// A cell as a number. `120/80` and `1/2` are seldom fractions in a table of data.
pub(super) fn number(cell: &str) -> Option<f64> {
    figure(cell, "value", 0).ok().filter(|_| !cell.contains('/'))
}

/// A cell, with its line.
type Example = Option<(String, usize)>;

/// How a column uses the point, or the comma.
#[derive(Default)]
struct Mark {
    first: Example,
    /// Whether it has stood where it cannot set off thousands.
    decimal: bool,
}

impl Mark {
    fn see(&mut self, mark: char, cell: &str, line: usize) {
        if !self.decimal && cell.contains(mark) {
            self.first.get_or_insert_with(|| (cell.into(), line));
            self.decimal = !could_group(cell, mark);
        }
    }
}

#[derive(Default)]
pub(super) struct Numbers {
    pub values: Vec<f64>,
    point: Mark,
    comma: Mark,
    percentage: Example,
    /// The first that is no percentage, apart from 0, which is the same either way.
    plain: Example,
}

impl Numbers {
    /// False if the cell is not a number.
    pub(super) fn push(&mut self, cell: &str, line: usize) -> Parsed<bool> {
        let Some(value) = number(cell) else { return Ok(false) };
        self.point.see('.', cell, line);
        self.comma.see(',', cell, line);
        if value != 0.0 {
            let kind = if cell.ends_with('%') { &mut self.percentage } else { &mut self.plain };
            kind.get_or_insert_with(|| (cell.into(), line));
        }
        push(&mut self.values, value, line).map(|()| true)
    }

    /// Whether the last number looks like a total that has no label, or one that we do not know.
    pub(super) fn ends_with_sum(&self) -> bool {
        let [rest @ .., last] = &self.values[..] else { return false };
        rest.len() >= MIN_SUMMED
            && (rest.iter().sum::<f64>() - last).abs() <= 1e-6 * last.abs()
            && rest.iter().all(|value| value.abs() < last.abs())
    }

    /// `commas` and `points` are whether any column has that mark for its decimals.
    fn check(&self, commas: bool, points: bool) -> Parsed<()> {
        for pair in [(&self.point.first, &self.comma.first), (&self.percentage, &self.plain)] {
            if let (Some(a), Some(b)) = pair {
                let ((early, above), (late, line)) = if a.1 < b.1 { (a, b) } else { (b, a) };
                let (early, late) = (excerpt(early), excerpt(late));
                let cause = format!(
                    "{late} is written unlike {early} on line {above}; write all numbers one way"
                );
                return Err(Fault::new(*line, cause));
            }
        }
        let doubtful = match (&self.comma, &self.point) {
            (Mark { first: Some(first), decimal: false }, _) if points || !commas => first,
            (_, Mark { first: Some(first), decimal: false }) if commas => first,
            _ => return Ok(()),
        };
        Err(Fault::new(doubtful.1, grouping_doubt(&doubtful.0)))
    }
}

/// Refuses numbers that could be read in two ways. One column may settle that for another.
pub(super) fn check_marks(columns: &[(&str, &Numbers)], notes: &mut Vec<String>) -> Parsed<()> {
    let commas = columns.iter().any(|(_, numbers)| numbers.comma.decimal);
    let points = columns.iter().any(|(_, numbers)| numbers.point.decimal);
    for (name, numbers) in columns {
        numbers.check(commas, points).map_err(in_column(name))?;
        if numbers.percentage.is_some() {
            notes.push(format!("{} has percentages, so 100% is read as 1", excerpt(name)));
        }
    }
    Ok(())
}
