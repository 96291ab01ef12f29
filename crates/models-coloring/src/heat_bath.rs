//! The Gibbs update, on a bit mask of the free colours.

use mcmc_kernels::Choices;
use mcmc_sites::fearless_simd::{Level, Simd, dispatch};
use mcmc_sites::{Graph, deposit};
use smallvec::SmallVec;

use crate::Color;
use crate::lists::Lists;
use crate::state::Census;

/// Redraws each of `vertices`: under the weight 1 / n(s) if there is a census, and otherwise uniformly.
pub(crate) fn update<R: Choices + ?Sized>(
    graph: &Graph,
    lists: &Lists,
    coloring: &mut [Color],
    census: Option<&mut Census>,
    vertices: impl Iterator<Item = usize>,
    rng: &mut R,
) {
    let colors = lists.colors;
    // The common cases get loops of their own, with the mask in a register.
    dispatch!(Level::new(), simd => match (colors <= 64 && lists.pinned().is_none(), census) {
        (true, None) => Bath { simd, colors, lists: None, free: &mut [0] }.run(graph, coloring, None, vertices, rng),
        (true, census) => Bath { simd, colors, lists: None, free: &mut [0] }.run(graph, coloring, census, vertices, rng),
        (false, census) => {
            let free = &mut SmallVec::<[u64; 16]>::from_elem(0, colors.div_ceil(64));
            Bath { simd, colors, lists: Some(lists), free }.run(graph, coloring, census, vertices, rng);
        }
    });
}

struct Bath<'a, S> {
    simd: S,
    colors: usize,
    lists: Option<&'a Lists>,
    /// A bit for each colour that the vertex in hand may take.
    free: &'a mut [u64],
}

impl<S: Simd> Bath<'_, S> {
    #[inline(always)]
    fn run<R: Choices + ?Sized>(
        mut self,
        graph: &Graph,
        coloring: &mut [Color],
        mut census: Option<&mut Census>,
        vertices: impl Iterator<Item = usize>,
        rng: &mut R,
    ) {
        // A new colour is counted one vertex late, or the next vertex's loads would wait for it.
        let mut uncounted = None;
        for vertex in vertices {
            self.mark_free(vertex, graph.neighbors(vertex), coloring);
            let Some(census) = &mut census else {
                coloring[vertex] = pick_bit(self.simd, self.free, rng);
                continue;
            };
            let old = coloring[vertex];
            if census.used == self.colors && census.counts[old as usize] > 1 {
                // The other vertices have every colour, so all choices weigh the same.
                coloring[vertex] = pick_bit(self.simd, self.free, rng);
                census.counts[old as usize] -= 1;
                if let Some(color) = uncounted.replace(coloring[vertex]) {
                    census.counts[color as usize] += 1;
                }
            } else {
                uncounted.take().into_iter().for_each(|color| census.add(color, 1));
                census.add(old, -1);
                keep_old_or_new(self.free, census, rng);
                coloring[vertex] = pick_bit(self.simd, self.free, rng);
                census.add(coloring[vertex], 1);
            }
        }
        if let Some((census, color)) = census.zip(uncounted) {
            census.add(color, 1);
        }
    }

    #[inline(always)]
    fn mark_free(&mut self, vertex: usize, neighbors: &[u32], coloring: &[Color]) {
        let last = self.free.len() - 1;
        let word = |color: Color| (color as usize / 64).min(last);
        if let Some(lists) = self.lists.filter(|lists| lists.of(vertex).is_some()) {
            lists.mark(vertex, self.free);
        } else {
            self.free.fill(u64::MAX);
            self.free[last] >>= self.colors.wrapping_neg() % 64;
        }
        let mut take = |&other: &u32| {
            let color = coloring[other as usize];
            self.free[word(color)] &= !(1 << (color % 64));
        };
        // The bounds checks keep the compiler from unrolling this by itself.
        let mut rest = neighbors;
        while let Some((four, later)) = rest.split_first_chunk::<4>() {
            four.iter().for_each(&mut take);
            rest = later;
        }
        if let Some((two, later)) = rest.split_first_chunk::<2>() {
            two.iter().for_each(&mut take);
            rest = later;
        }
        rest.iter().take(1).for_each(take);
    }
}

/// Narrows `free` to the colours that other vertices use, which weigh 1 / n each, or to the new
/// ones, which weigh 1 / (n + 1).
#[inline(always)]
fn keep_old_or_new<R: Choices + ?Sized>(free: &mut [u64], others: &Census, rng: &mut R) {
    let old =
        free.iter().zip(&others.in_use).map(|(free, used)| (free & used).count_ones()).sum::<u32>();
    let (old, new, used) = (f64::from(old), f64::from(count_bits(free) - old), others.used as f64);
    let keep_old =
        new == 0.0 || old > 0.0 && rng.coin(old * (used + 1.0) / (old * (used + 1.0) + new * used));
    free.iter_mut()
        .zip(&others.in_use)
        .for_each(|(free, &used)| *free &= if keep_old { used } else { !used });
}

#[inline(always)]
fn count_bits(words: &[u64]) -> u32 {
    words.iter().map(|word| word.count_ones()).sum()
}

/// A uniform set bit. There must be one.
#[inline(always)]
fn pick_bit<R: Choices + ?Sized>(simd: impl Simd, words: &[u64], rng: &mut R) -> Color {
    let (mut rank, mut word) = (rng.index(count_bits(words) as usize) as u32, 0);
    while word + 1 < words.len() && rank >= words[word].count_ones() {
        rank -= words[word].count_ones();
        word += 1;
    }
    64 * word as Color + deposit(simd, 1 << rank, words[word]).trailing_zeros()
}
