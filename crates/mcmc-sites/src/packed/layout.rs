//! Where each site of each chain lies in memory.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use mcmc_kernels::Value;

use super::chains_as_lanes::Cells;
use super::sites_as_lanes::Pieces;

/// The lanes in a block.
pub(super) const LANES: usize = 256;
/// A tile has at least about this many blocks, so that handing it to a thread pays.
const TILE_BLOCKS: usize = 512;
/// The most tiles in a class. Each has a generator and buffers of coins.
pub(super) const MAX_TILES: usize = 64;

/// One vector's worth of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Block(pub [u64; 4]);

impl Block {
    pub(super) const ZERO: Self = Self([0; 4]);
}

/// Sites of one class and one degree that lie side by side.
pub(crate) struct Batch {
    /// The first block. Batches with disjoint `mask`s may share their blocks.
    pub start: usize,
    /// The length in lanes, short of the padding to whole blocks.
    pub lanes: usize,
    /// The lanes of each word that belong to the batch.
    pub mask: u64,
    pub degree: usize,
    pub pinned: bool,
    /// Where the batch's entries in [`Layout::neighbors`] lie.
    pub entries: Range<usize>,
    /// The first site, or its place in the order of sites.
    pub first: usize,
    /// The first block of its edges' marks, if there are any.
    pub marks: usize,
}

impl Batch {
    #[inline(always)]
    pub(super) fn vectors(&self) -> usize {
        self.lanes.div_ceil(LANES)
    }

    /// The lanes of a vector that belong to the batch.
    #[inline(always)]
    pub(super) fn live(&self, vector: usize) -> Block {
        let left = self.lanes - vector * LANES;
        if left >= LANES {
            return Block([self.mask; 4]);
        }
        Block(
            [0, 64, 128, 192].map(|before| {
                self.mask & !u64::MAX.unbounded_shl(left.saturating_sub(before) as u32)
            }),
        )
    }
}

/// Batches that one thread updates from one stream.
pub(super) struct Tile {
    pub start: usize,
    pub batches: Range<usize>,
}

pub(super) struct Class {
    pub blocks: Range<usize>,
    pub batches: Range<usize>,
    pub tiles: Vec<Tile>,
}

/// How a batch's neighbours are found.
pub(super) enum Neighbors {
    /// Lanes are sites of a lattice, and a batch holds each plane in turn.
    Copied(Pieces),
    /// Lanes are chains, and a batch holds each vector's planes together.
    Gathered(Cells),
}

/// The state outside the class being updated.
pub(super) struct Source<'a> {
    pub before: &'a [Block],
    pub after: &'a [Block],
    pub after_start: usize,
}

pub(crate) struct Layout {
    pub(super) planes: usize,
    pub(super) chains: usize,
    /// The lanes that one site takes: 1, or a power of two from 8 that holds the chains.
    pub(super) width: usize,
    pub(super) blocks: usize,
    pub(super) batches: Vec<Batch>,
    pub(super) classes: Vec<Class>,
    pub(super) neighbors: Neighbors,
}

impl Layout {
    /// Finishes a layout from its batches in order, and the number of them in each class.
    pub(super) fn new(
        planes: usize,
        chains: usize,
        batches: Vec<Batch>,
        class_sizes: &[usize],
        neighbors: Neighbors,
    ) -> Self {
        let blocks = batches.last().map_or(0, |last| last.start + last.vectors() * planes);
        let start_of = |batch: usize| batches.get(batch).map_or(blocks, |batch| batch.start);
        let mut classes = Vec::new();
        let mut first = 0;
        for size in class_sizes {
            let (members, span) = (first..first + size, start_of(first)..start_of(first + size));
            // A power of two splits evenly over the usual numbers of threads.
            let wanted = 1 << (span.len() / TILE_BLOCKS).clamp(1, MAX_TILES).ilog2();
            let tile_of = |batch: &Batch| (batch.start - span.start) * wanted / span.len();
            let mut tiles = Vec::new();
            for tile in batches[members.clone()].chunk_by(|a, b| tile_of(a) == tile_of(b)) {
                tiles.push(Tile { start: tile[0].start, batches: first..first + tile.len() });
                first += tile.len();
            }
            classes.push(Class { blocks: span, batches: members, tiles });
        }
        let width = match &neighbors {
            Neighbors::Copied(_) => 1,
            Neighbors::Gathered(cells) => cells.width,
        };
        Self { planes, chains, width, blocks, batches, classes, neighbors }
    }

    /// The distances in blocks between a batch's vectors, and between its planes.
    #[inline(always)]
    pub(super) fn strides(&self, batch: &Batch) -> (usize, usize) {
        if self.width == 1 { (1, batch.vectors()) } else { (self.planes, 1) }
    }

    #[inline(always)]
    pub(super) fn block(&self, batch: &Batch, vector: usize, plane: usize) -> usize {
        let (between_vectors, between_planes) = self.strides(batch);
        batch.start + vector * between_vectors + plane * between_planes
    }

    /// A batch's marks, neighbour by neighbour. Empty if no edge is marked.
    #[inline(always)]
    pub(super) fn marks(&self, batch: &Batch) -> &[Block] {
        match &self.neighbors {
            Neighbors::Gathered(cells) if !cells.marks.is_empty() => {
                &cells.marks[batch.marks..][..batch.degree * batch.vectors()]
            }
            _ => &[],
        }
    }

    /// The value in one lane of a batch.
    pub(super) fn value(&self, state: &[Block], batch: &Batch, lane: usize) -> Value {
        let bit = |plane| {
            state[self.block(batch, lane / LANES, plane)].0[lane / 64 % 4] >> (lane % 64) & 1
        };
        (0..self.planes).map(|plane| (bit(plane) as Value) << plane).sum()
    }

    /// The chain that a lane belongs to.
    #[inline(always)]
    pub(super) fn chain_of(&self, lane: usize) -> usize {
        lane & (self.width - 1) & 63
    }

    /// The chains that have a lane among those of a word.
    #[inline(always)]
    pub(super) fn chains_in(&self, mut lanes: u64) -> u64 {
        let mut width = 64;
        while width > self.width {
            width /= 2;
            lanes = (lanes | lanes >> width) & ((1 << width) - 1);
        }
        lanes
    }

    /// The lanes of a word that belong to the chains in a mask.
    pub(super) fn lanes_of(&self, chains: u64) -> u64 {
        repeat_cell(chains, self.width)
    }

    /// Visits each site of a batch, with the lane of its first chain counted from the batch's start.
    #[inline(always)]
    pub(super) fn for_each_site(&self, batch: &Batch, mut visit: impl FnMut(usize, usize)) {
        match &self.neighbors {
            Neighbors::Copied(pieces) => pieces.for_each_site(batch, visit),
            Neighbors::Gathered(cells) => {
                let sites = &cells.order[batch.first..][..batch.lanes / self.width];
                sites
                    .iter()
                    .enumerate()
                    .for_each(|(cell, &site)| visit(site as usize, cell * self.width));
            }
        }
    }
}

/// A word filled with copies of a cell of `width` bits.
pub(super) fn repeat_cell(cell: u64, width: usize) -> u64 {
    cell * (u64::MAX / (u64::MAX >> (64 - width)))
}
