//! Numbers as tables print them, and how much their rounding can explain.

use crate::read::{
    Parsed, Row, could_group, figure, grouping_doubt, is_number, refuse, without_percent,
};

/// Whether a cell is meant as a number, be it one that [`figure`] refuses.
pub(super) fn is_figure(cell: &str) -> bool {
    cell.parse::<f64>().is_ok() || figure(cell, "", 0).is_ok()
}

/// Refuses `1,234` if no other number shows that the comma is a decimal one.
pub(super) fn check_commas(rows: &[Row<'_>]) -> Parsed<()> {
    let cells = rows.iter().flat_map(|row| row.texts().map(|cell| (cell, row.line)));
    let mut commas = cells.filter(|(cell, _)| cell.contains(',') && is_number(cell));
    let grouped = |(cell, _)| could_group(cell, ',');
    if let Some(first @ (cell, line)) = commas.next()
        && grouped(first)
        && commas.all(grouped)
    {
        refuse!(line, "{}", grouping_doubt(cell));
    }
    Ok(())
}

/// The precision of a row. It is that of its longest number, as programs drop trailing zeros.
#[derive(Clone, Copy, Default)]
pub(super) struct Digits {
    count: u32,
    decimals: Option<i32>,
    significant: i32,
    /// The sum of the powers of ten just above the numbers.
    magnitudes: f64,
    /// The sum of the numbers without their signs.
    size: f64,
    /// Whether some number has digits that no float32 would print.
    double: bool,
}

/// How far, as a share of its size, the sum of a row that was computed to this precision can be off.
pub(super) fn arithmetic_error(precision: f64, entries: usize) -> f64 {
    // The sum that the row was divided by was itself rounded at each term.
    precision * (4.0 + (entries as f64).sqrt())
}

/// Whether a number is a float32, printed to so many decimals or to the fewest that identify it.
fn is_single(number: f64, decimals: i32) -> bool {
    let single = number as f32;
    (f64::from(single) - number).abs() <= 0.5 * 10_f64.powi(-decimals) + f64::EPSILON * number
        || single.to_string().parse() == Ok(number)
}

impl Digits {
    pub(super) fn add(&mut self, cell: &str) {
        if cell.is_empty() || cell.contains('/') {
            return;
        }
        let (text, scale) = without_percent(cell);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let places = mantissa.split_once(['.', ',']).map_or(0, |(_, places)| places.len().min(999));
        let decimals = places as i32 + 2 * i32::from(scale > 1.0)
            - i32::from(exponent.parse::<i16>().unwrap_or(0));
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0');
        let significant = digits.take(999).count() as i32;
        self.count += 1;
        if significant > 0 {
            self.decimals = self.decimals.max(Some(decimals));
            self.significant = self.significant.max(significant);
            self.magnitudes += 10_f64.powi(significant - decimals);
            let number = figure(cell, "", 0).map_or(0.0, f64::abs);
            self.size += number;
            self.double = self.double || !is_single(number, decimals);
        }
    }

    /// How far rounding can have moved the sum of each row, in print and perhaps as float32.
    pub(super) fn slacks(rows: &[Self]) -> Vec<f64> {
        let precision = if rows.iter().any(|row| row.double) { 0.0 } else { f32::EPSILON.into() };
        let computed = |row: &Self| arithmetic_error(precision, row.count as usize) * row.size;
        rows.iter().map(|row| row.slack() + computed(row)).collect()
    }

    /// How far rounding to fixed decimals, or to significant figures, can have moved the sum.
    fn slack(self) -> f64 {
        let fixed =
            self.decimals.map_or(0.0, |places| f64::from(self.count) * 10_f64.powi(-places));
        0.5 * fixed.max(self.magnitudes * 10_f64.powi(-self.significant))
    }
}
