//! One axis of a lattice, folded into lanes.
//!
//! Coordinate x lies in cell `x % stride` and fold `x / stride`, and each fold has its own lanes.
//! So the neighbours of a cell's sites are the next cell's, in the same lanes, except at the two
//! ends, where a rotation of the word finds them. A seam gets a cell of its own.

use crate::Lattice;

/// The most words in a line, so that its neighbours fit in the first-level cache.
pub(super) const LINE_WORDS: usize = 256;

/// Cells of one sublattice that are stored side by side, and whose sites have the same neighbours.
pub(super) struct Line {
    pub first: usize,
    pub len: usize,
    pub live: u64,
    /// Where the neighbours lie for a step of -1, 0 and 1.
    pub steps: [Vec<Run>; 3],
}

/// Lanes `mask` of the words from `to` are those of `line` from `from`, rotated right.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub to: usize,
    pub len: usize,
    pub line: usize,
    pub from: usize,
    pub rotation: u32,
    pub mask: u64,
}

pub(super) struct Axis<'a> {
    lattice: &'a Lattice,
    axis: usize,
    /// The side, less any seam.
    body: usize,
    pub stride: usize,
    folds: usize,
    /// The lanes between one fold and the next.
    spacing: usize,
}

impl<'a> Axis<'a> {
    /// Uses bits `shift..shift + bits` of a lane's number as the fold.
    pub(super) fn new(lattice: &'a Lattice, axis: usize, bits: usize, shift: usize) -> Self {
        let body = lattice.side(axis) - usize::from(lattice.has_seam(axis));
        let stride = body.div_ceil(1 << bits).next_multiple_of(lattice.period());
        Self { lattice, axis, body, stride, folds: 1 << bits, spacing: 1 << shift }
    }

    pub(super) fn cells(&self) -> usize {
        self.stride.min(self.body) + usize::from(self.lattice.has_seam(self.axis))
    }

    /// The cells that are updated twice, because only some of their lanes are on the boundary.
    pub(super) fn split_cells(&self) -> usize {
        if self.body > self.stride && !self.lattice.wraps(self.axis) { 2 } else { 0 }
    }

    pub(super) fn fold_of(&self, lane: usize) -> usize {
        lane / self.spacing % self.folds
    }

    pub(super) fn coordinate(&self, cell: usize, fold: usize) -> Option<usize> {
        if cell == self.stride {
            (fold == 0).then_some(self.body)
        } else {
            Some(cell + fold * self.stride).filter(|&x| x < self.body)
        }
    }

    /// Cuts the cells into lines: long ones if words run `along` this axis, and otherwise single cells.
    pub(super) fn lines(&self, along: bool) -> Vec<Line> {
        let (period, cells) = (self.lattice.period(), self.stride.min(self.body));
        let last = (self.body - 1) % self.stride;
        let mut cuts: Vec<usize> =
            (0..cells).step_by(if along { LINE_WORDS * period } else { 1 }).collect();
        cuts.extend([last + 1, cells]);
        if !self.lattice.wraps(self.axis) {
            cuts.extend([1, last]);
        }
        cuts.sort_unstable();
        cuts.dedup();
        let of_segment = |cut: &[usize]| {
            let (start, end) = (cut[0], cut[1]);
            (start..end.min(start + period))
                .map(move |first| (first, (end - first).div_ceil(period)))
        };
        let seam = self.lattice.has_seam(self.axis).then_some((self.stride, 1));
        let spans: Vec<(usize, usize)> = cuts.windows(2).flat_map(of_segment).chain(seam).collect();
        let line = |(number, &(first, len)): (usize, &(usize, usize))| {
            let live = (0..64)
                .filter(|&lane| self.coordinate(first, self.fold_of(lane)).is_some())
                .map(|lane| 1 << lane)
                .sum();
            let stay = vec![Run { to: 0, len, line: number, from: 0, rotation: 0, mask: live }];
            let [back, forth] = [-1, 1].map(|step| self.runs(&spans, number, live, step));
            Line { first, len, live, steps: [back, stay, forth] }
        };
        spans.iter().enumerate().map(line).collect()
    }

    fn runs(&self, spans: &[(usize, usize)], number: usize, live: u64, step: i8) -> Vec<Run> {
        let (period, cells) = (self.lattice.period(), self.stride.min(self.body));
        let last = (self.body - 1) % self.stride;
        let run_from = |cell: usize, to: usize, rotation: u32, mask: u64| {
            let begun = spans.partition_point(|&(first, _)| first <= cell);
            let holds = |&(first, _): &(usize, usize)| (cell - first).is_multiple_of(period);
            let line = spans[..begun].iter().rposition(holds).expect("every cell is in a line");
            Run { to, len: 1, line, from: (cell - spans[line].0) / period, rotation, mask }
        };
        let (first, len) = spans[number];
        let mut runs: Vec<Run> = Vec::new();
        let mut to = 0;
        while to < len {
            let cell = first + to * period;
            // How many words from here on simply have their neighbours in the next cell.
            let plain = match step {
                _ if cell == self.stride => 0,
                -1 if cell == 0 => 0,
                -1 => len - to,
                _ => ((if cell <= last { last } else { cells - 1 }) - cell)
                    .div_ceil(period)
                    .min(len - to),
            };
            if plain > 0 {
                let run = run_from(cell.wrapping_add_signed(step.into()), to, 0, live);
                let len = plain.min(spans[run.line].1 - run.from);
                runs.push(Run { len, ..run });
                to += len;
                continue;
            }
            for lane in (0..64).filter(|lane| live >> lane & 1 == 1) {
                let fold = self.fold_of(lane);
                let Some(x) = self
                    .coordinate(cell, fold)
                    .and_then(|x| self.lattice.moved(self.axis, x, step))
                else {
                    continue;
                };
                let (cell, source_fold) = if x == self.body {
                    (self.stride, 0)
                } else {
                    (x % self.stride, x / self.stride)
                };
                let rotation =
                    (source_fold.wrapping_sub(fold).wrapping_mul(self.spacing) % 64) as u32;
                let new = run_from(cell, to, rotation, 1 << lane);
                let same = |run: &&mut Run| {
                    (run.to, run.line, run.from, run.rotation) == (to, new.line, new.from, rotation)
                };
                match runs.iter_mut().find(same) {
                    Some(run) => run.mask |= new.mask,
                    None => runs.push(new),
                }
            }
            to += 1;
        }
        runs
    }
}
