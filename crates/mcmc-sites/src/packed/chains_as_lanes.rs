//! The layout of up to 64 chains on any graph: each site is a cell with a bit for each chain.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::coins::SiteChances;
use super::layout::{Batch, Block, LANES, Layout, Neighbors, repeat_cell};
use super::vector::PackedRule;
use crate::{Coin, Model};

/// A batch's neighbours take about this many blocks, to fit in the first-level cache.
const NEAR_BLOCKS: usize = 256;

/// The cells that each batch gathers its neighbours from.
pub(super) struct Cells {
    /// The bits in a cell.
    pub width: usize,
    /// The sites by class and then degree, which is how they lie in memory.
    pub order: Vec<u32>,
    /// For each batch, where plane 0 lies of every site's first neighbour, then of its second, and so on.
    cells: Vec<u32>,
    /// The marks of the edges, lined up as one plane of the neighbours is. Empty if there are none.
    pub marks: Vec<Block>,
    /// For each of the rule's coins that differs by site.
    pub chances: Vec<Option<SiteChances>>,
}

impl Layout {
    pub(crate) fn chains_as_lanes(model: &dyn Model, rule: &dyn PackedRule, chains: usize) -> Self {
        let (sites, planes, pinned) = (model.sites(), rule.planes(), model.pinned());
        let graph = sites.graph().expect("the sampler listed the graph");
        let width = chains.next_power_of_two().max(8);
        let (per_block, mask) = (LANES / width, repeat_cell(u64::MAX >> (64 - chains), width));

        let kind = |site: usize| {
            let pinned = pinned.is_some_and(|pinned| pinned[site]);
            (sites.class_of(site) as u32, pinned, graph.neighbors(site).len() as u32)
        };
        let mut sorted: Vec<_> =
            (0..sites.vertices()).map(|site| (kind(site), site as u32)).collect();
        sorted.sort_unstable();

        // A cell's number is its place in plane 0, as if there were no other planes.
        let mut cell_of = vec![0; sorted.len()];
        let (mut batches, mut class_sizes) = (Vec::new(), vec![0; sites.classes()]);
        let (mut vectors, mut entries, mut first, mut marked_blocks) = (0, 0, 0, 0);
        for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (class, pinned, degree) = alike[0].0;
            let degree = degree as usize;
            for members in alike.chunks(per_block * (NEAR_BLOCKS / (planes * degree.max(1))).max(1))
            {
                (vectors * per_block..)
                    .zip(members)
                    .for_each(|(cell, &(_, site))| cell_of[site as usize] = cell as u32);
                let (lanes, end) = (members.len() * width, entries + members.len() * degree);
                batches.push(Batch {
                    start: vectors * planes,
                    lanes,
                    mask,
                    degree,
                    pinned,
                    entries: entries..end,
                    first,
                    marks: marked_blocks,
                });
                marked_blocks += degree * lanes.div_ceil(LANES);
                class_sizes[class as usize] += 1;
                (vectors, entries, first) =
                    (vectors + lanes.div_ceil(LANES), end, first + members.len());
            }
        }
        let order: Vec<u32> = sorted.into_iter().map(|(_, site)| site).collect();
        let place = |cell: usize| (cell / per_block * per_block * planes + cell % per_block) as u32;
        let (mut cells, mut marks) =
            (vec![0; entries], vec![Block::ZERO; rule.marks().map_or(0, |_| marked_blocks)]);
        for batch in &batches {
            let count = batch.lanes / width;
            for (member, &site) in order[batch.first..][..count].iter().enumerate() {
                let own_marks =
                    rule.marks().map_or(&[][..], |marks| &marks[graph.positions(site as usize)]);
                for (index, _) in own_marks.iter().enumerate().filter(|&(_, &marked)| marked) {
                    let lane = member * width;
                    marks[batch.marks + index * batch.vectors() + lane / LANES].0[lane / 64 % 4] |=
                        u64::MAX >> (64 - width) << (lane % 64);
                }
                let slots = cells[batch.entries.clone()].iter_mut().skip(member).step_by(count);
                slots
                    .zip(graph.neighbors(site as usize))
                    .for_each(|(slot, &other)| *slot = place(cell_of[other as usize] as usize));
            }
        }
        let by_site = |coin: &Coin| match coin {
            Coin::Same(_) => None,
            Coin::BySite(chances) => {
                Some(SiteChances::new(vectors, width, cell_of.iter().zip(chances)))
            }
        };
        let chances = rule.coins().iter().map(by_site).collect();
        Self::new(
            planes,
            chains,
            batches,
            &class_sizes,
            Neighbors::Gathered(Cells { width, order, cells, marks, chances }),
        )
    }
}

impl Cells {
    /// Fills `near` with each plane of each neighbour in turn.
    pub(super) fn line_up(
        &self,
        batch: &Batch,
        planes: usize,
        state: &[Block],
        near: &mut [Block],
    ) {
        let cells = &self.cells[batch.entries.clone()];
        match self.width {
            _ if cells.is_empty() => {}
            8 => gather::<u8>(cells, batch, planes, state, near),
            16 => gather::<u16>(cells, batch, planes, state, near),
            32 => gather::<u32>(cells, batch, planes, state, near),
            _ => gather::<u64>(cells, batch, planes, state, near),
        }
    }
}

fn gather<T: Pod>(
    cells: &[u32],
    batch: &Batch,
    planes: usize,
    state: &[Block],
    near: &mut [Block],
) {
    let per_block = size_of::<Block>() / size_of::<T>();
    let (count, padded) = (batch.lanes / (8 * size_of::<T>()), batch.vectors() * per_block);
    let (state, near): (&[T], &mut [T]) = (cast_slice(state), cast_slice_mut(near));
    if planes == 1 && count == padded {
        return gather_planes::<T, 1>(cells, state, near);
    }
    // A hub, or a vertex of a dense graph, seldom shares its class and degree.
    if count == 1 {
        for (&cell, near) in cells.iter().zip(near.chunks_exact_mut(planes * per_block)) {
            let from = state[cell as usize..].iter().step_by(per_block);
            near.chunks_exact_mut(per_block).zip(from).for_each(|(to, &from)| to[0] = from);
        }
        return;
    }
    for (cells, near) in cells.chunks_exact(count).zip(near.chunks_exact_mut(planes * padded)) {
        // A site's planes share cache lines, so they are fetched together, up to four at a time.
        for (group, near) in near.chunks_mut(4 * padded).enumerate() {
            let state = &state[4 * group * per_block..];
            match (planes - 4 * group).min(4) {
                1 => gather_planes::<T, 1>(cells, state, near),
                2 => gather_planes::<T, 2>(cells, state, near),
                3 => gather_planes::<T, 3>(cells, state, near),
                _ => gather_planes::<T, 4>(cells, state, near),
            }
        }
    }
}

/// Copies `PLANES` planes of each cell into as many equal parts of `near`.
#[inline(always)]
fn gather_planes<T: Pod, const PLANES: usize>(cells: &[u32], state: &[T], near: &mut [T]) {
    let per_block = size_of::<Block>() / size_of::<T>();
    let mut parts = near.chunks_exact_mut(near.len() / PLANES);
    let mut parts: [&mut [T]; PLANES] = std::array::from_fn(|_| {
        &mut parts.next().expect("there is a part for each plane")[..cells.len()]
    });
    let limit = state.len().saturating_sub((PLANES - 1) * per_block);
    let planes: [&[T]; PLANES] = std::array::from_fn(|plane| &state[plane * per_block..][..limit]);
    // The bounds checks keep the compiler from unrolling this by itself.
    let (groups, rest) = cells.as_chunks::<4>();
    for (group, &cells) in groups.iter().enumerate() {
        for (part, plane) in parts.iter_mut().zip(planes) {
            for (to, cell) in part.as_chunks_mut::<4>().0[group].iter_mut().zip(cells) {
                *to = plane[cell as usize];
            }
        }
    }
    for (part, plane) in parts.iter_mut().zip(planes) {
        part[4 * groups.len()..]
            .iter_mut()
            .zip(rest)
            .for_each(|(to, &cell)| *to = plane[cell as usize]);
    }
}
