//! Reading every lane's value, which beats a search for each value when there are many.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};
use mcmc_kernels::Value;

use super::layout::{Batch, Block, LANES, Layout};
use crate::chains::PACK_CHAINS;

/// Visits each live lane of a batch, counted from its start, with its value.
#[inline(always)]
pub(super) fn for_each_lane(
    level: Level,
    layout: &Layout,
    batch: &Batch,
    state: &[Block],
    mut visit: impl FnMut(usize, Value),
) {
    // Lane 32 j + i is at [i][j], so that a shift of the whole vector fills a row.
    let mut values = [[0; 8]; 32];
    for vector in 0..batch.vectors() {
        dispatch!(level, simd => for (eighth, rows) in values.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let mut sums = [u32x8::splat(simd, 0); 8];
            for plane in (0..layout.planes).rev() {
                let block = bytemuck::cast(state[layout.block(batch, vector, plane)]);
                let bits = u32x8::load_array(simd, block) >> (8 * eighth as u32);
                for (bit, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum + *sum + ((bits >> bit as u32) & 1);
                }
            }
            rows.iter_mut().zip(sums).for_each(|(row, sum)| sum.store_array(row));
        });
        for (column, mut live) in
            bytemuck::cast::<_, [u32; 8]>(batch.live(vector)).into_iter().enumerate()
        {
            let first = vector * LANES + 32 * column;
            if live == u32::MAX {
                values.iter().enumerate().for_each(|(bit, row)| visit(first + bit, row[column]));
                continue;
            }
            while live != 0 {
                let bit = live.trailing_zeros() as usize;
                visit(first + bit, values[bit][column]);
                live &= live - 1;
            }
        }
    }
}

/// How many distinct values each chain has in `batches`.
pub(super) fn varieties(
    level: Level,
    layout: &Layout,
    batches: &[Batch],
    state: &[Block],
    values: usize,
) -> [usize; PACK_CHAINS] {
    let (mut holders, mut found) = (vec![0_u64; values], [0; PACK_CHAINS]);
    for batch in batches {
        for_each_lane(level, layout, batch, state, |lane, value| {
            let (chain, holders) = (layout.chain_of(lane), &mut holders[value as usize]);
            found[chain] += usize::from(*holders >> chain & 1 == 0);
            *holders |= 1 << chain;
        });
        if found[..layout.chains].iter().all(|&found| found == values) {
            break;
        }
    }
    found[layout.chains..].fill(values);
    found
}
