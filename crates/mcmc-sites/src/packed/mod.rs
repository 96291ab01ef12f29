//! The packed engine: a bit for each site and chain, swept 256 lanes at a time.
//!
//! A [`Layout`] cuts each class into batches. To update a batch, its neighbours' values are lined
//! up in a scratch buffer, and the rule runs down the buffer. So the rule is compiled once, and
//! only the lining up differs between lattices and graphs.
//!
//! Vectors are 256 bits wide on every processor, and each tile of batches owns a stream, so the
//! bits depend on neither the instruction set nor the threads.

mod axis;
mod chains_as_lanes;
mod coins;
mod count;
mod deposit;
mod layout;
mod replicas;
mod sites_as_lanes;
#[cfg(test)]
mod tests;
mod unpack;
mod variety;
mod vector;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use markov_core::Stream;
use mcmc_kernels::stored::{Archive, Stored, StoredError};
use mcmc_kernels::{Fault, Value};
use rayon::prelude::*;

use self::coins::Coins;
pub use self::deposit::deposit;
pub(crate) use self::layout::Layout;
use self::layout::{Batch, Block, LANES, MAX_TILES, Neighbors, Source, Tile};
use self::variety::Variety;
pub(crate) use self::vector::PackedRule;
use self::vector::Work;
use crate::chains::{Edges, PACK_CHAINS};
use crate::engine::{Engine, Histogram, Place, tally_one};
use crate::{Law, Sites, Start};

/// Counting fewer blocks than this takes less time than waking a thread.
const PARALLEL_COUNT_BLOCKS: usize = 2048;
/// Up to this many values, adding a vector to every value's tally beats unpacking the lanes.
const TALLIED_VALUES: usize = 16;

thread_local! {
    /// The neighbours of the batch in hand. One buffer a thread stays in the first-level cache.
    static NEAR: RefCell<Vec<Block>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Packed<'a> {
    rule: Arc<dyn PackedRule + 'a>,
    layout: Arc<Layout>,
    level: Level,
    state: Vec<Block>,
    /// The class being rewritten, when its neighbours may lie anywhere in the state.
    next: Vec<Block>,
    /// One for each tile of a class.
    coins: Vec<Coins>,
    variety: Option<Variety>,
}

impl<'a> Packed<'a> {
    /// Chains with 0 at every site.
    pub(crate) fn new(
        law: &(impl Law + ?Sized),
        rule: Arc<dyn PackedRule + 'a>,
        layout: Arc<Layout>,
        stream: impl Fn(usize) -> Stream,
    ) -> Self {
        let tiles = layout.classes.iter().map(|class| class.tiles.len()).max().unwrap_or(0);
        Self {
            level: Level::new(),
            state: vec![Block::ZERO; layout.blocks],
            next: Vec::new(),
            variety: law
                .variety_log_weight()
                .map(|log_weight| Variety::new(log_weight, law.values(), stream(MAX_TILES))),
            coins: (0..tiles).map(|tile| Coins::new(rule.coins(), stream(tile))).collect(),
            rule,
            layout,
        }
    }

    /// Puts the chains in the mask `chains`, which must still be blank, at `start`.
    pub(crate) fn start(&mut self, chains: u64, start: &Start, sites: &Sites) {
        let layout = &*self.layout;
        let planes = |value: Value| (0..layout.planes).filter(move |plane| value >> plane & 1 == 1);
        for (number, class) in layout.classes.iter().enumerate().filter(|_| chains != 0) {
            for batch in &layout.batches[class.batches.clone()] {
                let Start::ByClass(values) = start else {
                    layout.for_each_site(batch, |site, lane| {
                        for plane in planes(start.value(sites, site)) {
                            self.state[layout.block(batch, lane / LANES, plane)].0
                                [lane / 64 % 4] |= chains << (lane % 64);
                        }
                    });
                    continue;
                };
                for plane in planes(values[number]) {
                    for vector in 0..batch.vectors() {
                        let words = self.state[layout.block(batch, vector, plane)].0.iter_mut();
                        words
                            .zip(batch.live(vector).0)
                            .for_each(|(word, live)| *word |= live & layout.lanes_of(chains));
                    }
                }
            }
        }
    }
}

impl Stored for Packed<'_> {
    fn store(&mut self, archive: &mut Archive<'_>) -> Result<(), StoredError> {
        bytemuck::cast_slice_mut::<_, u64>(&mut self.state).store(archive)?;
        self.coins[..].store(archive)?;
        self.variety.as_mut_slice().store(archive)
    }
}

/// Updates the tiles of one class, whose blocks are `own`.
struct ClassUpdate<'a> {
    rule: &'a dyn PackedRule,
    layout: &'a Layout,
    level: Level,
    source: Source<'a>,
}

impl ClassUpdate<'_> {
    fn run(&self, tiles: &[Tile], own: &mut [Block], coins: &mut [Coins]) {
        self.share(
            if tiles.len() > 1 { rayon::current_num_threads() } else { 1 },
            tiles,
            own,
            coins,
        );
    }

    /// Gives each thread one run of tiles. Finer stealing would move them between caches.
    fn share(&self, threads: usize, tiles: &[Tile], own: &mut [Block], coins: &mut [Coins]) {
        if threads == 1 || tiles.len() < 2 {
            return NEAR.with_borrow_mut(|near| {
                for (tile, coins) in tiles.iter().zip(coins) {
                    self.run_tile(tile, &mut own[tile.start - tiles[0].start..], coins, near);
                }
            });
        }
        let (left, right) = tiles.split_at((tiles.len() * (threads / 2)).div_ceil(threads));
        let (left_own, right_own) = own.split_at_mut(right[0].start - left[0].start);
        let (left_coins, right_coins) = coins.split_at_mut(left.len());
        rayon::join(
            || self.share(threads / 2, left, left_own, left_coins),
            || self.share(threads - threads / 2, right, right_own, right_coins),
        );
    }

    fn run_tile(&self, tile: &Tile, own: &mut [Block], coins: &mut Coins, near: &mut Vec<Block>) {
        let layout = self.layout;
        for batch in layout.batches[tile.batches.clone()].iter().filter(|batch| !batch.pinned) {
            let near = line_up(self.level, layout, batch, &self.source, near);
            let own = &mut own[batch.start - tile.start..][..batch.vectors() * layout.planes];
            self.rule.apply(self.level, Work { layout, batch, own, near, coins });
        }
    }
}

/// Puts each plane of each of a batch's neighbours in turn at the start of `near`.
fn line_up<'a>(
    level: Level,
    layout: &Layout,
    batch: &Batch,
    source: &Source<'_>,
    near: &'a mut Vec<Block>,
) -> &'a [Block] {
    let blocks = batch.vectors() * layout.planes * batch.degree;
    if near.len() < blocks {
        near.resize(blocks, Block::ZERO);
    }
    let near = &mut near[..blocks];
    match &layout.neighbors {
        Neighbors::Copied(pieces) => pieces.line_up(level, batch, layout.planes, source, near),
        Neighbors::Gathered(cells) => cells.line_up(batch, layout.planes, source.before, near),
    }
    near
}

impl Engine for Packed<'_> {
    fn edges(&self) -> Edges<'_> {
        let (layout, mut counts) = (&*self.layout, [0; PACK_CHAINS]);
        // With two classes, the first has one end of every edge.
        let (batches, ends) = match &layout.classes[..] {
            [first, _] => (&layout.batches[first.batches.clone()], 1),
            _ => (&layout.batches[..], 2),
        };
        let source = Source { before: &self.state, after: &[], after_start: self.state.len() };
        NEAR.with_borrow_mut(|near| {
            for batch in batches {
                let near = line_up(self.level, layout, batch, &source, near);
                count::content_edges(self.level, layout, batch, &self.state, near, &mut counts);
            }
        });
        Edges::Content(counts[..layout.chains].iter().map(|count| count / ends).collect())
    }

    fn sweep(&mut self) -> Result<(), Fault> {
        let (rule, layout, level) = (&*self.rule, &*self.layout, self.level);
        for (number, class) in layout.classes.iter().enumerate() {
            if let Some(variety) = &mut self.variety {
                variety.before(level, layout, number, &self.state);
            }
            let update = |source| ClassUpdate { rule, layout, level, source };
            let blocks = class.blocks.clone();
            if let Neighbors::Copied(_) = layout.neighbors {
                let (before, rest) = self.state.split_at_mut(blocks.start);
                let (own, after) = rest.split_at_mut(blocks.len());
                update(Source { before, after, after_start: blocks.end }).run(
                    &class.tiles,
                    own,
                    &mut self.coins,
                );
            } else {
                self.next.clear();
                self.next.extend_from_slice(&self.state[blocks.clone()]);
                let source =
                    Source { before: &self.state, after: &[], after_start: self.state.len() };
                update(source).run(&class.tiles, &mut self.next, &mut self.coins);
                self.state[blocks].copy_from_slice(&self.next);
            }
            if let Some(variety) = &mut self.variety {
                variety.after(level, layout, number, &mut self.state)?;
            }
        }
        Ok(())
    }

    fn count(&self, value: Value, classes: Range<usize>, counts: &mut [u64; PACK_CHAINS]) {
        let layout = &*self.layout;
        let classes = &layout.classes
            [classes.start.min(layout.classes.len())..classes.end.min(layout.classes.len())];
        let count = |batches: Range<usize>, counts: &mut _| {
            count::by_chain(
                self.level,
                layout,
                &layout.batches[batches],
                &self.state,
                value,
                counts,
            );
        };
        match classes {
            [] => {}
            [class] if class.blocks.len() >= PARALLEL_COUNT_BLOCKS => {
                let of_tile = |mut counts, tile: &Tile| {
                    count(tile.batches.clone(), &mut counts);
                    counts
                };
                let add = |a: [u64; PACK_CHAINS], b: [u64; PACK_CHAINS]| {
                    std::array::from_fn(|chain| a[chain] + b[chain])
                };
                let zeros = || [0; PACK_CHAINS];
                *counts = add(
                    *counts,
                    class
                        .tiles
                        .par_iter()
                        .with_min_len(class.tiles.len().div_ceil(rayon::current_num_threads()))
                        .fold(zeros, of_tile)
                        .reduce(zeros, add),
                );
            }
            [first, .., last] | [first @ last] => {
                count(first.batches.start..last.batches.end, counts)
            }
        }
    }

    fn histogram(&self, values: usize, phases: usize) -> Option<Histogram> {
        let layout = &*self.layout;
        // Counting by chain costs several times as much as the popcount of a single one.
        if values * if layout.chains == 1 { 1 } else { 4 } <= 2 * count::SEARCHED_VALUES {
            return None;
        }
        let mut histogram = Histogram::new(values, phases, layout.chains);
        for (number, class) in layout.classes.iter().enumerate() {
            let counts = histogram.of_class(number);
            for batch in &layout.batches[class.batches.clone()] {
                unpack::for_each_lane(self.level, layout, batch, &self.state, |lane, value| {
                    counts[value as usize * layout.chains + layout.chain_of(lane)] += 1;
                });
            }
        }
        Some(histogram)
    }

    fn varieties(&self, values: usize) -> [usize; PACK_CHAINS] {
        count::varieties(self.level, &self.layout, &self.layout.batches, &self.state, values)
    }

    fn locate(&self, site: usize) -> Place {
        let in_batch = |(number, batch)| {
            let mut place = None;
            self.layout.for_each_site(batch, |found, lane| {
                place = place.or((found == site).then_some((number, lane)))
            });
            place
        };
        self.layout.batches.iter().enumerate().find_map(in_batch).expect("the site is in range")
    }

    fn value(&self, chain: usize, (batch, lane): Place) -> Value {
        self.layout.value(&self.state, &self.layout.batches[batch], lane + chain)
    }

    fn read(&self, chain: usize, state: &mut [Value]) {
        let layout = &*self.layout;
        state.fill(0);
        for batch in &layout.batches {
            let (between_vectors, _) = layout.strides(batch);
            for plane in 0..layout.planes {
                let blocks = &self.state[layout.block(batch, 0, plane)..];
                layout.for_each_site(batch, |site, lane| {
                    let word = blocks[lane / LANES * between_vectors].0[lane / 64 % 4];
                    state[site] |= ((word >> (lane % 64 + chain) & 1) as Value) << plane;
                });
            }
        }
    }

    fn slots(&self) -> usize {
        self.layout.blocks / self.layout.planes * LANES
    }

    fn tally(&self, tallies: &mut [Vec<u32>]) {
        let (level, layout) = (self.level, &*self.layout);
        if tallies.len() <= TALLIED_VALUES {
            for (value, tally) in (1..).zip(tallies) {
                count::by_lane(level, layout, &self.state, value, tally);
            }
            return;
        }
        for batch in &layout.batches {
            let first = batch.start / layout.planes * LANES;
            unpack::for_each_lane(level, layout, batch, &self.state, |lane, value| {
                tally_one(tallies, first + lane, value);
            });
        }
    }

    fn read_tally(&self, chain: usize, tally: &[u32], by_site: &mut [u32]) {
        for batch in &self.layout.batches {
            let tally = &tally[batch.start / self.layout.planes * LANES + chain..];
            self.layout.for_each_site(batch, |site, lane| by_site[site] = tally[lane]);
        }
    }
}
