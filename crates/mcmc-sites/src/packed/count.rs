//! Counting the sites that have a value, without unpacking them.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x8, u64x4};
use mcmc_kernels::Value;

use super::layout::{Batch, Block, LANES, Layout};
use super::vector::load;
use crate::chains::PACK_CHAINS;
use crate::law::variety;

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
    dispatch!(level, simd => if layout.chains == 1 {
        counts[0] += all_lanes(simd, layout, batches, state, value);
    } else {
        each_chain(simd, layout, batches, state, value, counts);
    });
}

#[inline(always)]
fn all_lanes<S: Simd>(
    simd: S,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    value: Value,
) -> u64 {
    let mut total = u64x4::splat(simd, 0);
    for batch in batches {
        for vector in 0..batch.vectors() {
            total += matching(simd, layout, batch, vector, state, value).count_ones();
        }
    }
    total.reduce_sum()
}

/// Gives every lane a counter of one byte, and empties the counters before they overflow.
#[inline(always)]
fn each_chain<S: Simd>(
    simd: S,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    value: Value,
    counts: &mut [u64; PACK_CHAINS],
) {
    let (zeros, ones) = ([u64x4::splat(simd, 0); 8], u64x4::splat(simd, 0x0101_0101_0101_0101));
    let (mut counters, mut added) = (zeros, 0);
    for batch in batches {
        for vector in 0..batch.vectors() {
            let lanes = matching(simd, layout, batch, vector, state, value);
            for (bit, counter) in counters.iter_mut().enumerate() {
                *counter += (lanes >> bit as u32) & ones;
            }
            added += 1;
            if added == u8::MAX {
                empty(simd, counters, layout.width, counts);
                (counters, added) = (zeros, 0);
            }
        }
    }
    if added > 0 {
        empty(simd, counters, layout.width, counts);
    }
}

#[inline(always)]
fn empty<S: Simd>(simd: S, counters: [u64x4<S>; 8], width: usize, counts: &mut [u64; PACK_CHAINS]) {
    let alternate = u64x4::splat(simd, 0x00ff_00ff_00ff_00ff);
    for (bit, counter) in counters.into_iter().enumerate() {
        for odd in 0..2 {
            let sums = ((counter >> (8 * odd as u32)) & alternate).reduce_sum();
            for pair in 0..4 {
                counts[(16 * pair + 8 * odd + bit) & (width - 1) & 63] +=
                    sums >> (16 * pair) & 0xffff;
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
    // A search for one value ends once every chain has shown it, after about 5 * values sites.
    // With very many values, it is quicker to unpack them.
    let vectors = layout.blocks / layout.planes;
    if values.saturating_mul(vectors.min(1 + 5 * values * layout.width / LANES))
        > 2 * LANES * vectors
    {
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
