//! Counting the sites that have a value, without unpacking them.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x8, u64x4};
use mcmc_kernels::Value;

use super::layout::{Batch, Block, LANES, Layout};
use super::unpack;
use super::vector::load;
use crate::chains::PACK_CHAINS;
use crate::law::variety;

/// Past this many values, unpacking the lanes beats a search for each value.
pub(super) const SEARCHED_VALUES: usize = 48;

/// The lanes of one vector that have `value`.
#[inline(always)]
fn matching<S: Simd>(
    simd: S,
    layout: &Layout,
    batch: &Batch,
    vector: usize,
    state: &[Block],
    value: Value,
) -> u64x4<S> {
    let mut lanes = load(simd, &batch.live(vector));
    for plane in 0..layout.planes {
        let unless_set = u64x4::splat(simd, u64::from(value >> plane & 1).wrapping_sub(1));
        lanes &= load(simd, &state[layout.block(batch, vector, plane)]) ^ unless_set;
    }
    lanes
}

/// Adds to each chain's count the sites of `batches` that have `value`.
pub(super) fn by_chain(
    level: Level,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    value: Value,
    counts: &mut [u64; PACK_CHAINS],
) {
    dispatch!(level, simd => {
        let mut counter = Counter::new(simd, layout, counts);
        for batch in batches {
            for vector in 0..batch.vectors() {
                counter.add(matching(simd, layout, batch, vector, state, value));
            }
        }
        counter.empty();
    });
}

/// Adds to each chain's count the edges of a batch that are content: their ends agree, or they are
/// marked and do not.
pub(super) fn content_edges(
    level: Level,
    layout: &Layout,
    batch: &Batch,
    state: &[Block],
    near: &[Block],
    counts: &mut [u64; PACK_CHAINS],
) {
    dispatch!(level, simd => {
        let (mut counter, marks, vectors) = (Counter::new(simd, layout, counts), layout.marks(batch), batch.vectors());
        for vector in 0..vectors {
            let live = load(simd, &batch.live(vector));
            for index in 0..batch.degree {
                let mut differs = u64x4::splat(simd, 0);
                for plane in 0..layout.planes {
                    let other = &near[(index * layout.planes + plane) * vectors + vector];
                    differs |= load(simd, &state[layout.block(batch, vector, plane)]) ^ load(simd, other);
                }
                counter.add(live & !(differs ^ load(simd, marks.get(index * vectors + vector).unwrap_or(&Block::ZERO))));
            }
        }
        counter.empty();
    });
}

/// Counts lanes by chain. With several chains, every lane has a counter of one byte, and those are
/// emptied before they overflow.
struct Counter<'a, S: Simd> {
    simd: S,
    /// The bits in a cell, or 0 for a single chain, whose count is the first sum.
    width: usize,
    sums: [u64x4<S>; 8],
    added: u8,
    counts: &'a mut [u64; PACK_CHAINS],
}

impl<'a, S: Simd> Counter<'a, S> {
    #[inline(always)]
    fn new(simd: S, layout: &Layout, counts: &'a mut [u64; PACK_CHAINS]) -> Self {
        Self {
            simd,
            width: if layout.chains == 1 { 0 } else { layout.width },
            sums: [u64x4::splat(simd, 0); 8],
            added: 0,
            counts,
        }
    }

    #[inline(always)]
    fn add(&mut self, lanes: u64x4<S>) {
        if self.width == 0 {
            self.sums[0] += lanes.count_ones();
            return;
        }
        for (bit, sum) in self.sums.iter_mut().enumerate() {
            *sum += (lanes >> bit as u32) & u64x4::splat(self.simd, 0x0101_0101_0101_0101);
        }
        self.added += 1;
        if self.added == u8::MAX {
            self.empty();
        }
    }

    #[inline(always)]
    fn empty(&mut self) {
        let sums = std::mem::replace(&mut self.sums, [u64x4::splat(self.simd, 0); 8]);
        if self.width == 0 {
            self.counts[0] += sums[0].reduce_sum();
        } else if std::mem::take(&mut self.added) > 0 {
            let alternate = u64x4::splat(self.simd, 0x00ff_00ff_00ff_00ff);
            for (bit, sum) in sums.into_iter().enumerate() {
                for odd in 0..2 {
                    let pairs = ((sum >> (8 * odd as u32)) & alternate).reduce_sum();
                    for pair in 0..4 {
                        self.counts[(16 * pair + 8 * odd + bit) & (self.width - 1) & 63] +=
                            pairs >> (16 * pair) & 0xffff;
                    }
                }
            }
        }
    }
}

/// Adds 1 to the tally of each lane that has `value`.
pub(super) fn by_lane(
    level: Level,
    layout: &Layout,
    state: &[Block],
    value: Value,
    tally: &mut [u32],
) {
    dispatch!(level, simd => {
        let bits = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        for batch in &layout.batches {
            let tally = tally[batch.start / layout.planes * LANES..].as_chunks_mut::<LANES>().0;
            for (vector, tally) in tally[..batch.vectors()].iter_mut().enumerate() {
                let words = matching(simd, layout, batch, vector, state, value).to_array();
                for (byte, counts) in tally.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                    let lanes = u32x8::splat(simd, (words[byte / 8] >> (byte % 8 * 8)) as u32);
                    (u32x8::load_array_ref(simd, counts) + ((lanes >> bits) & 1)).store_array(counts);
                }
            }
        }
    });
}

/// How many distinct values each chain has in `batches`.
pub(super) fn varieties(
    level: Level,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    values: usize,
) -> [usize; PACK_CHAINS] {
    let mut found = [values; PACK_CHAINS];
    // With far more values than lanes, sorting beats a table of them.
    if values > 8 * LANES * layout.blocks / layout.planes {
        for (chain, found) in found[..layout.chains].iter_mut().enumerate() {
            let mut all = Vec::new();
            batches.iter().for_each(|batch| {
                layout.for_each_site(batch, |_, lane| {
                    all.push(layout.value(state, batch, lane + chain))
                })
            });
            *found = variety(all);
        }
        return found;
    }
    if values > SEARCHED_VALUES {
        return unpack::varieties(level, layout, batches, state, values);
    }
    // A search for one value ends once every chain has shown it, after about 5 * values sites.
    dispatch!(level, simd => for value in 0..values as Value {
        let mut lacking = lacking(simd, layout, batches, state, value);
        while lacking != 0 {
            found[lacking.trailing_zeros() as usize] -= 1;
            lacking &= lacking - 1;
        }
    });
    found
}

/// The chains that have `value` nowhere in `batches`.
#[inline(always)]
fn lacking<S: Simd>(
    simd: S,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    value: Value,
) -> u64 {
    let (mut seen, mut lacking) = (u64x4::splat(simd, 0), u64::MAX >> (64 - layout.chains));
    for batch in batches {
        for vector in 0..batch.vectors() {
            seen |= matching(simd, layout, batch, vector, state, value);
            if vector % 8 == 0 || vector + 1 == batch.vectors() {
                let [a, b, c, d] = seen.to_array();
                lacking &= !layout.chains_in(a | b | c | d);
                if lacking == 0 {
                    return 0;
                }
            }
        }
    }
    lacking
}
