//! The layout of one chain on a lattice, whose lanes are sites far apart.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch};

use super::axis::{Axis, LINE_WORDS, Line, Run};
use super::layout::{Batch, Block, Layout, Neighbors, Source};
use crate::Lattice;

/// What it costs to begin a batch, in vectors updated.
const BATCH_COST: usize = 10;

/// The copies that line up each batch's neighbours.
pub(super) struct Pieces {
    pieces: Vec<Piece>,
    /// The difference in site number between a word's lane 0 and each lane.
    lane_offsets: Box<[usize; 64]>,
    /// The difference between one word of a line and the next.
    word_offset: usize,
}

/// A [`Run`] along all three axes at once. It is small, since a large lattice has very many.
struct Piece {
    /// The first word of plane 0 in the state.
    from: u64,
    mask: u64,
    /// The distance in words between the source's planes.
    between_planes: u16,
    to: u16,
    len: u16,
    neighbor: u8,
    rotation: u8,
}

/// Shares the six bits of a lane's number among the axes, and picks the axis that words run
/// along, so that a sweep costs least.
fn fold(lattice: &Lattice) -> ([Axis<'_>; 3], usize) {
    let shares = (0..=6).flat_map(|a| (0..=6 - a).map(move |b| [a, b, 6 - a - b]));
    let axes = |bits: [usize; 3]| {
        std::array::from_fn(|axis| Axis::new(lattice, axis, bits[axis], bits[..axis].iter().sum()))
    };
    let cost = |(axes, along): &([Axis<'_>; 3], usize)| {
        let work = |(number, axis): (usize, &Axis<'_>)| {
            if number != *along {
                return axis.cells() + axis.split_cells();
            }
            let period = lattice.period();
            let lines = period.min(axis.cells()) * axis.cells().div_ceil(period * LINE_WORDS);
            lines * (BATCH_COST + axis.cells().div_ceil(4 * lines))
                + axis.split_cells() * (BATCH_COST + 1)
        };
        axes.iter().enumerate().map(work).product::<usize>()
    };
    shares
        .flat_map(|bits| (0..3).map(move |along| (axes(bits), along)))
        .min_by_key(cost)
        .expect("there are candidates")
}

impl Layout {
    pub(crate) fn sites_as_lanes(lattice: &Lattice, classes: usize, planes: usize) -> Self {
        let (axes, along) = fold(lattice);
        let lines: [Vec<Line>; 3] = std::array::from_fn(|axis| axes[axis].lines(axis == along));
        let lines_of = |number: usize| {
            let row = number / lines[2].len();
            [
                &lines[0][row / lines[1].len()],
                &lines[1][row % lines[1].len()],
                &lines[2][number % lines[2].len()],
            ]
        };
        let corner = |number: usize| {
            std::array::from_fn(|axis| {
                axes[axis]
                    .coordinate(lines_of(number)[axis].first, 0)
                    .expect("fold 0 is never empty")
            })
        };
        let blocks_of = |number: usize| lines_of(number)[along].len.div_ceil(4);

        // Lines that lie side by side are swept one after another, and so share cached neighbours.
        let mut order: Vec<usize> = (0..lines.iter().map(Vec::len).product()).collect();
        order.sort_by_cached_key(|&number| {
            (lattice.class(corner(number)), corner(number)[along] / 64)
        });
        let mut starts = vec![0; order.len()];
        order.iter().fold(0, |start, &number| {
            starts[number] = start;
            start + blocks_of(number) * planes
        });

        let (mut batches, mut pieces, mut class_sizes) =
            (Vec::with_capacity(order.len()), Vec::new(), vec![0; classes]);
        for number in order {
            let here = lines_of(number);
            let runs = |step: &[i8; 3]| {
                [0, 1, 2].map(|axis| here[axis].steps[(step[axis] + 1) as usize].as_slice())
            };
            let present = |step: &[i8; 3]| {
                runs(step)
                    .map(|runs| runs.iter().fold(0, |all, run| all | run.mask))
                    .into_iter()
                    .fold(!0, |a, b| a & b)
            };
            // Lanes on an open boundary lack a neighbour, and so go in batches of their own.
            let mut masks = vec![here.iter().fold(!0, |live, line| live & line.live)];
            for present in lattice.steps().iter().map(present) {
                masks = masks
                    .iter()
                    .flat_map(|mask| [mask & present, mask & !present])
                    .filter(|&mask| mask != 0)
                    .collect();
            }
            for mask in masks {
                let (first_piece, mut degree) = (pieces.len(), 0);
                for step in lattice.steps().iter().filter(|step| present(step) & mask != 0) {
                    for parts in combinations(runs(step)) {
                        let lanes = parts.iter().fold(mask, |lanes, run| lanes & run.mask);
                        let source = (parts[0].line * lines[1].len() + parts[1].line)
                            * lines[2].len()
                            + parts[2].line;
                        pieces.extend((lanes != 0).then(|| Piece {
                            from: (4 * starts[source] + parts[along].from) as u64,
                            mask: if lanes == mask { !0 } else { lanes },
                            between_planes: 4 * blocks_of(source) as u16,
                            to: parts[along].to as u16,
                            len: parts[along].len as u16,
                            neighbor: degree as u8,
                            rotation: (parts.iter().map(|run| run.rotation).sum::<u32>() % 64)
                                as u8,
                        }));
                    }
                    degree += 1;
                }
                class_sizes[lattice.class(corner(number))] += 1;
                let (start, lanes, first) =
                    (starts[number], 64 * here[along].len, lattice.vertex(corner(number)));
                batches.push(Batch {
                    start,
                    lanes,
                    mask,
                    degree,
                    pinned: false,
                    marks: 0,
                    entries: first_piece..pieces.len(),
                    first,
                });
            }
        }
        pieces.shrink_to_fit();
        let lane_offsets = std::array::from_fn(|lane| {
            lattice.vertex(axes.each_ref().map(|axis| axis.fold_of(lane) * axis.stride))
        });
        let word_offset = lattice
            .vertex(std::array::from_fn(|axis| if axis == along { lattice.period() } else { 0 }));
        Self::new(
            planes,
            1,
            batches,
            &class_sizes,
            Neighbors::Copied(Pieces { pieces, lane_offsets: Box::new(lane_offsets), word_offset }),
        )
    }
}

fn combinations([xs, ys, zs]: [&[Run]; 3]) -> impl Iterator<Item = [&Run; 3]> {
    xs.iter().flat_map(move |x| ys.iter().flat_map(move |y| zs.iter().map(move |z| [x, y, z])))
}

impl Pieces {
    /// Fills `near` with each plane of each neighbour in turn.
    pub(super) fn line_up(
        &self,
        level: Level,
        batch: &Batch,
        planes: usize,
        source: &Source<'_>,
        near: &mut [Block],
    ) {
        let pieces = &self.pieces[batch.entries.clone()];
        dispatch!(level, _simd => copy(pieces, 4 * batch.vectors(), planes, source, cast_slice_mut(near)));
    }

    #[inline(always)]
    pub(super) fn for_each_site(&self, batch: &Batch, mut visit: impl FnMut(usize, usize)) {
        let (words, lanes) =
            (0..batch.lanes / 64, (0..64).filter(|lane| batch.mask >> lane & 1 == 1));
        let mut visit = |word: usize, lane: usize| {
            visit(
                batch.first + word * self.word_offset + self.lane_offsets[lane],
                64 * word + lane,
            );
        };
        // The inner loop takes the shorter stride: long ones are powers of two, and evict each other.
        if self.word_offset < self.lane_offsets[1] {
            lanes.for_each(|lane| words.clone().for_each(|word| visit(word, lane)));
        } else {
            words.for_each(|word| lanes.clone().for_each(|lane| visit(word, lane)));
        }
    }
}

#[inline(always)]
fn copy(pieces: &[Piece], words: usize, planes: usize, source: &Source<'_>, near: &mut [u64]) {
    for piece in pieces {
        let from: &[u64] = match (piece.from as usize).checked_sub(4 * source.after_start) {
            Some(word) => &cast_slice(source.after)[word..],
            None => &cast_slice(source.before)[piece.from as usize..],
        };
        let (len, rotation, mask) = (usize::from(piece.len), u32::from(piece.rotation), piece.mask);
        for plane in 0..planes {
            let from = &from[plane * usize::from(piece.between_planes)..][..len];
            let to = &mut near
                [(usize::from(piece.neighbor) * planes + plane) * words + usize::from(piece.to)..]
                [..len];
            if rotation == 0 && mask == !0 && len > 1 {
                to.copy_from_slice(from);
            } else {
                for (to, from) in to.iter_mut().zip(from) {
                    *to = *to & !mask | from.rotate_right(rotation) & mask;
                }
            }
        }
    }
}
