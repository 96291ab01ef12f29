//! A prior on two-level pictures that weighs the pattern in every 3 x 3 window.
//!
//! Pair couplings can only charge for the length of an outline, so they wear away thin strokes.
//! Patterns tell a stroke from a speck and a smooth outline from a ragged one. Those that differ
//! by a turn, a reflection or an exchange of the levels share a weight, which leaves 51.

use std::array::from_fn;

/// Nine pixels, a bit each, row by row.
pub(super) type Window = u16;

const PATTERNS: usize = 512;
const CLASSES: usize = 51;

/// The precision of a normal prior on each log weight, about the Potts model's.
const RIDGE: f64 = 5.0;

/// The log weight of each class of patterns.
#[derive(Clone, Debug)]
pub(super) struct WindowPrior {
    class_of: [usize; PATTERNS],
    potts: [f64; CLASSES],
    logs: [f64; CLASSES],
}

/// The pattern whose bit at (row, column) is the bit of `pattern` at `source`.
fn moved(pattern: usize, source: impl Fn(usize, usize) -> usize) -> usize {
    (0..9).map(|bit| (pattern >> source(bit / 3, bit % 3) & 1) << bit).sum()
}

impl WindowPrior {
    /// The Potts model with these couplings at sides and corners.
    pub(super) fn potts(coupling: [f64; 2]) -> Self {
        let (mut class_of, mut logs, mut classes) = ([CLASSES; PATTERNS], [0.0; CLASSES], 0);
        for first in 0..PATTERNS {
            if class_of[first] < CLASSES {
                continue;
            }
            let mut pattern = first;
            for _ in 0..4 {
                pattern = moved(pattern, |row, column| 3 * column + 2 - row);
                for image in [pattern, moved(pattern, |row, column| 3 * column + row)] {
                    (class_of[image], class_of[image ^ 511]) = (classes, classes);
                }
            }
            // Each pair is at the centre of two windows.
            let unlike = (0..9).filter(|bit| first >> bit & 1 != first >> 4 & 1);
            logs[classes] = unlike.map(|bit: usize| -coupling[1 - bit % 2] / 2.0).sum();
            classes += 1;
        }
        Self { class_of, potts: logs, logs }
    }

    pub(super) fn log_weight(&self, window: Window) -> f64 {
        self.logs[self.class_of[usize::from(window)]]
    }

    /// For each bit of each pattern, the odds of having it set against having it clear.
    pub(super) fn odds(&self) -> Box<[[f64; PATTERNS]; 9]> {
        let weights = self.logs.map(libm::exp);
        let weight = |pattern: usize| weights[self.class_of[pattern]];
        Box::new(from_fn(|bit| from_fn(|at| weight(at | 1 << bit) / weight(at & !(1 << bit)))))
    }

    /// What a unit of straight outline costs, upright and slanted, as Potts couplings at sides
    /// and corners.
    pub(super) fn coupling(&self) -> [f64; 2] {
        let cost = |pattern| 2.0 * (self.log_weight(0) - self.log_weight(pattern));
        let (upright, slanted) = (cost(0b111), cost(0b1) + cost(0b1011));
        [slanted - upright, upright - slanted / 2.0]
    }

    /// One step of Newton's method up the pseudo-likelihood. A pixel is given by the nine windows
    /// in which it is bit 0 to 8, and by how many pixels it stands for.
    pub(super) fn refit(&mut self, pixels: impl Iterator<Item = ([Window; 9], f64)>) {
        let odds = self.odds();
        let mut slope: [f64; CLASSES] = from_fn(|at| RIDGE * (self.potts[at] - self.logs[at]));
        let mut curvature = [[0.0; CLASSES]; CLASSES];
        (0..CLASSES).for_each(|at| curvature[at][at] = RIDGE);
        let mut owed = 0.0;
        for (windows, times) in pixels {
            let windows = windows.map(usize::from);
            let odds: f64 = (0..9).map(|bit| odds[bit][windows[bit]]).product();
            let flip = if windows[0] & 1 == 1 { 1.0 } else { odds } / (1.0 + odds);
            let now: [usize; 9] = windows.map(|window| self.class_of[window]);
            let flipped: [usize; 9] = from_fn(|bit| self.class_of[windows[bit] ^ 1 << bit]);
            for (now, flipped) in now.into_iter().zip(flipped) {
                slope[now] += times * flip;
                slope[flipped] -= times * flip;
            }
            // The curvature is costly and need only be rough, so small terms are saved up.
            owed += times * flip * (1.0 - flip);
            if owed > 0.05 {
                for (class, weight) in
                    now.map(|at| (at, owed)).into_iter().chain(flipped.map(|at| (at, -owed)))
                {
                    now.iter().for_each(|&other| curvature[class][other] += weight);
                    flipped.iter().for_each(|&other| curvature[class][other] -= weight);
                }
                owed = 0.0;
            }
        }
        let step = solve(curvature, slope);
        let damping = step.iter().fold(1.0, |most: f64, step| most.max(step.abs()));
        self.logs.iter_mut().zip(step).for_each(|(log, step)| *log += step / damping);
    }
}

/// Gauss-Jordan elimination, which needs no pivoting as the matrix is positive definite.
fn solve(mut matrix: [[f64; CLASSES]; CLASSES], mut right: [f64; CLASSES]) -> [f64; CLASSES] {
    for pivot in 0..CLASSES {
        let source = matrix[pivot];
        for row in (0..CLASSES).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / source[pivot];
            matrix[row].iter_mut().zip(&source).for_each(|(entry, by)| *entry -= factor * by);
            right[row] -= factor * right[pivot];
        }
    }
    from_fn(|at| right[at] / matrix[at][at])
}
