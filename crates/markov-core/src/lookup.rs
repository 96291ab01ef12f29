//! Tables that make the update function φ fast without changing its value.
//!
//! A step is one long dependency, from state to state, so the tables are built to need one load.

use crate::distribution::{cuts, locate};
use crate::rows::Rows;

/// Marks a table entry that does not settle the step.
const UNSETTLED: u32 = 1 << 31;
/// Guide cells are added until they fill this much of the cache.
const CACHED_CELLS: usize = 1 << 16;
const SLOTS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Lookup {
    /// The upper end of each entry's interval.
    cuts: Vec<f64>,
    /// Empty in discrete time.
    pub exit_rates: Vec<f64>,
    table: Table,
}

#[derive(Clone, Debug)]
enum Table {
    /// Cuts [0, 1) into 2^bits cells for each state. A cell inside one interval holds the next state,
    /// and any other the place in the row of its first interval.
    Guide { bits: u32, cells: Vec<u32> },
    /// For many short rows, where a guide would miss the cache twice.
    Lines(Vec<Line>),
}

/// A row in one cache line: its cuts to 31 bits, and its next states.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Line {
    cuts: [i32; SLOTS],
    next: [u32; SLOTS],
}

/// The first 31 binary digits; anything from 1 on gives the largest number.
#[inline(always)]
fn digits(u: f64) -> i32 {
    (u * 2_147_483_648.0) as i32
}

impl Lookup {
    /// Rows of `rates` give the jumps, and an empty one leads to itself.
    pub(crate) fn new(rows: &Rows, rates: bool) -> Self {
        let (states, entries) = (rows.count(), rows.values.len());
        let exit_rates: Vec<f64> =
            (0..if rates { states } else { 0 }).map(|state| rows.leaving(state)).collect();
        let mut all_cuts = Vec::with_capacity(entries);
        for state in 0..states {
            let total = exit_rates.get(state).unwrap_or(&1.0);
            all_cuts.extend(cuts(&rows.values[rows.span(state)]).map(|cut| cut / total));
        }
        let row = |state: usize| (&all_cuts[rows.span(state)], &rows.columns[rows.span(state)]);
        let table = if entries <= SLOTS * states && 4 * entries > CACHED_CELLS {
            Table::Lines((0..states).map(row).map(|(cuts, next)| Line::new(cuts, next)).collect())
        } else {
            let per_row = (2 * entries / states)
                .max((CACHED_CELLS / states).min(32 * entries / states))
                .next_power_of_two();
            let mut cells = Vec::with_capacity(states * per_row);
            for (cuts, next) in (0..states).map(row) {
                let mut first = 0;
                cells.extend((0..per_row).map(|cell| {
                    let [low, high] = [cell, cell + 1].map(|edge| edge as f64 / per_row as f64);
                    first += cuts[first..].iter().take_while(|&&cut| cut <= low).count();
                    if cuts.get(first).is_some_and(|&cut| cut >= high) {
                        next[first]
                    } else {
                        UNSETTLED | first as u32
                    }
                }));
            }
            Table::Guide { bits: per_row.ilog2(), cells }
        };
        Self { cuts: all_cuts, exit_rates, table }
    }

    /// φ by its definition.
    pub(crate) fn search(&self, rows: &Rows, state: usize, u: f64) -> usize {
        let span = rows.span(state);
        if span.is_empty() {
            state
        } else {
            rows.columns[span.start + locate(&self.cuts[span], u)] as usize
        }
    }

    /// φ of the uniform number that the top 53 bits of `word` make.
    #[inline(always)]
    pub(crate) fn step(&self, rows: &Rows, state: usize, word: u64) -> usize {
        let u = || (word >> 11) as f64 * (f64::EPSILON / 2.0);
        match &self.table {
            Table::Guide { bits, cells } => {
                let cell = cells[state << bits | (word >> 1 >> (63 - bits)) as usize];
                if cell < UNSETTLED {
                    return cell as usize;
                }
                // A cell seldom holds more than two cuts.
                let (at, end, u) = (
                    rows.offsets[state] + (cell - UNSETTLED) as usize,
                    rows.offsets[state + 1],
                    u(),
                );
                if at + 2 < end && u < self.cuts[at + 2] {
                    return rows.columns
                        [at + usize::from(self.cuts[at] <= u) + usize::from(self.cuts[at + 1] <= u)]
                        as usize;
                }
            }
            Table::Lines(lines) => {
                let (line, digits) = (&lines[state], (word >> 33) as i32);
                // A search without branches: three comparisons settle eight slots.
                let slot = [4, 2, 1].into_iter().fold(0, |slot, half| {
                    slot + half * usize::from(line.cuts[slot + half - 1] < digits)
                });
                if line.cuts[slot] != digits && line.next[slot] < UNSETTLED {
                    return line.next[slot] as usize;
                }
            }
        }
        self.search(rows, state, u())
    }
}

impl Line {
    fn new(cuts: &[f64], next: &[u32]) -> Self {
        let fits = |slot: usize| slot < cuts.len() && (slot + 1 < SLOTS || cuts.len() == SLOTS);
        Self {
            cuts: std::array::from_fn(
                |slot| if fits(slot) { digits(cuts[slot]) } else { i32::MAX },
            ),
            next: std::array::from_fn(|slot| if fits(slot) { next[slot] } else { UNSETTLED }),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, RngExt};

    use super::*;
    use crate::Streams;

    #[test]
    fn the_tables_give_phi_even_on_the_cuts() {
        let mut rng = Streams::new(1).chain(0);
        for (states, longest) in [(1, 1), (3, 3), (10, 10), (300, 300), (5000, 12), (5000, 40)] {
            let mut rows = Rows::with_capacity(states, 0);
            for _ in 0..states {
                // Powers of two put cuts on the edges of cells, and tiny weights put many in one.
                let weight = |to| (to, [1.0, 2.0, 1e-12, rng.random()][rng.random_range(0..4)]);
                let row: Vec<(usize, f64)> = (0..1 + rows.count() % longest).map(weight).collect();
                let total: f64 = row.iter().map(|entry| entry.1).sum();
                row.into_iter().for_each(|(to, weight)| rows.push(to, weight / total));
                rows.end_row();
            }
            let lookup = Lookup::new(&rows, false);
            assert_eq!(matches!(lookup.table, Table::Lines(_)), longest == 12);
            for state in 0..states {
                let on_cuts =
                    lookup.cuts[rows.span(state)].iter().map(|cut| (cut * 2.0_f64.powi(64)) as u64);
                let near_cuts = on_cuts
                    .flat_map(|word| [word.saturating_sub(2048), word, word.saturating_add(2048)]);
                for word in near_cuts.chain([0, u64::MAX]).chain((0..20).map(|_| rng.next_u64())) {
                    let u = (word >> 11) as f64 / 2.0_f64.powi(53);
                    assert_eq!(lookup.step(&rows, state, word), lookup.search(&rows, state, u));
                }
            }
        }
    }
}
