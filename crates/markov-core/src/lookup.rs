//! Tables that make the update function φ fast without changing its value.
//!
//! A path is one long dependency, from state to state, so each table is small and takes one load
//! a step. It knows the cuts to a few digits only; the rare step that those leave open is searched.

use crate::distribution::{cuts, locate};
use crate::rows::Rows;

/// The most entries for which a guide stays in the cache.
const GUIDED_ENTRIES: usize = 2048;
/// The fewest cells of a guide. These fit in the first-level cache.
const GUIDE_CELLS: usize = 4096;
const SLOTS: usize = 8;
const BUCKET_CUTS: usize = 30;
const OPEN: u32 = u32::MAX;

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
    /// Small chains: [0, 1) in 2^bits cells for each state. A cell inside one interval holds the next state.
    Guide { bits: u32, cells: Vec<u32> },
    /// Short rows: each slot has a cut's first digits above the `bits` of its next state.
    Short { bits: u32, rows: Vec<Slots> },
    /// Long rows: [0, 1) in 2^bits buckets for each state. If `full`, an entry's place is its state.
    Long { bits: u32, buckets: Vec<Bucket>, full: bool },
}

#[derive(Clone, Debug)]
#[repr(align(32))]
struct Slots([u32; SLOTS]);

/// One cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Bucket {
    /// Where in the bucket each of its cuts lies, to 15 digits.
    cuts: [i16; BUCKET_CUTS],
    /// The place in the row of the bucket's first interval, or `OPEN` if it has too many.
    first: u32,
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
        let each_row =
            (0..states).map(|state| (&all_cuts[rows.span(state)], &rows.columns[rows.span(state)]));
        let bits_for = |count: usize| count.div_ceil(states).next_power_of_two().ilog2();
        let table = if entries.max(states) <= GUIDED_ENTRIES {
            let bits = bits_for((32 * entries).max(GUIDE_CELLS));
            let settled = |next: &[u32], (first, inside): (usize, &[f64])| {
                next.get(first).copied().filter(|_| inside.is_empty()).unwrap_or(OPEN)
            };
            Table::Guide {
                bits,
                cells: each_row
                    .flat_map(|(cuts, next)| cells(cuts, bits).map(move |cell| settled(next, cell)))
                    .collect(),
            }
        } else if entries <= SLOTS * states && states < 1 << 24 {
            let bits = states.ilog2() + 1;
            Table::Short {
                bits,
                rows: each_row.map(|(cuts, next)| Slots::new(cuts, next, bits)).collect(),
            }
        } else {
            let bits = bits_for(entries * 3 / (2 * BUCKET_CUTS));
            let buckets = each_row.flat_map(|(cuts, _)| {
                cells(cuts, bits)
                    .map(move |(first, inside)| Bucket::new(first, inside, bits, cuts.is_empty()))
            });
            Table::Long { bits, buckets: buckets.collect(), full: entries / states == states }
        };
        Self { cuts: all_cuts, exit_rates, table }
    }

    /// φ by its definition.
    #[inline(never)]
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
        let cell = |bits: u32| state << bits | (word >> 1 >> (63 - bits)) as usize;
        match &self.table {
            Table::Guide { bits, cells } => {
                let next = cells[cell(*bits)];
                if next != OPEN {
                    return next as usize;
                }
            }
            Table::Short { bits, rows } => {
                // The slot that lies least above u has the next state, unless their digits tie.
                let low = (1 << bits) - 1;
                let [a, b, c, d, e, f, g, h] =
                    rows[state].0.map(|slot| slot.wrapping_sub((word >> 32) as u32 & !low));
                let least = a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h)));
                if least > low && least & low != low {
                    return (least & low) as usize;
                }
            }
            Table::Long { bits, buckets, full } => {
                let (bucket, digits) = (&buckets[cell(*bits)], (word << bits >> 49) as i16);
                let count = |(below, tied): (i16, bool), &cut: &i16| {
                    (below + i16::from(cut < digits), tied | (cut == digits))
                };
                let (below, tied) = bucket.cuts.iter().fold((0, false), count);
                if !tied && bucket.first != OPEN {
                    let place = bucket.first as usize + below as usize;
                    return if *full {
                        place
                    } else {
                        rows.columns[rows.offsets[state] + place] as usize
                    };
                }
            }
        }
        self.search(rows, state, (word >> 11) as f64 * (f64::EPSILON / 2.0))
    }
}

/// For each of 2^bits equal cells of [0, 1): the place of the interval it begins in, and the cuts inside it.
fn cells(cuts: &[f64], bits: u32) -> impl Iterator<Item = (usize, &[f64])> {
    let width = 1.0 / f64::from(1 << bits);
    (0..1 << bits).scan(0, move |first, cell| {
        *first += cuts[*first..].iter().take_while(|&&cut| cut <= f64::from(cell) * width).count();
        let inside =
            cuts[*first..].iter().take_while(|&&cut| cut < f64::from(cell + 1) * width).count();
        Some((*first, &cuts[*first..*first + inside]))
    })
}

impl Slots {
    fn new(cuts: &[f64], next: &[u32], bits: u32) -> Self {
        let fits = |slot: usize| slot < cuts.len() && (slot + 1 < SLOTS || cuts.len() == SLOTS);
        let digits = |cut: f64| (cut * 4_294_967_296.0) as u32 >> bits << bits;
        Self(std::array::from_fn(
            |slot| if fits(slot) { digits(cuts[slot]) | next[slot] } else { OPEN },
        ))
    }
}

impl Bucket {
    fn new(first: usize, inside: &[f64], bits: u32, empty_row: bool) -> Self {
        let digits = |cut: &f64| ((cut * f64::from(1 << bits) * 32_768.0) as u64 % 32_768) as i16;
        let cuts = std::array::from_fn(|at| inside.get(at).map_or(i16::MAX, digits));
        Self {
            cuts,
            first: if empty_row || inside.len() > BUCKET_CUTS { OPEN } else { first as u32 },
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
                let row: Vec<(usize, f64)> =
                    (0..if states == 300 { 300 } else { 1 + rows.count() % longest })
                        .map(weight)
                        .collect();
                let total: f64 = row.iter().map(|entry| entry.1).sum();
                row.into_iter().for_each(|(to, weight)| rows.push(to, weight / total));
                rows.end_row();
            }
            let lookup = Lookup::new(&rows, false);
            let kind = [
                matches!(lookup.table, Table::Guide { .. }),
                matches!(lookup.table, Table::Short { .. }),
            ];
            assert_eq!(kind, [states <= 10, longest == 12]);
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
