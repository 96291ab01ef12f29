//! The observed picture, framed so that every pixel has eight neighbouring cells.

use std::collections::VecDeque;

use super::RestoreError;

/// What a cell holds: a shade from 0 to 255, [`MASKED`] or [`FRAME`].
pub(super) type Cell = u16;

/// A pixel that was not observed.
pub(super) const MASKED: Cell = 256;

/// A cell outside the picture.
pub(super) const FRAME: Cell = 257;

/// A picture with noise, and perhaps with pixels missing.
#[derive(Clone, Debug)]
pub struct Damaged {
    pub(super) width: usize,
    pub(super) height: usize,
    /// Row by row. One cell of frame serves both the end of a row and the start of the next.
    pub(super) cells: Vec<Cell>,
}

impl Damaged {
    /// Takes shades row by row. Where `mask` is true, the shade is ignored and the pixel is filled.
    ///
    /// # Errors
    /// Fails unless there are whole rows, a mask of the same size, and a pixel outside the mask.
    pub fn new(width: usize, pixels: &[u8], mask: Option<&[bool]>) -> Result<Self, RestoreError> {
        if pixels.is_empty() || !pixels.len().is_multiple_of(width) {
            return Err(RestoreError::Shape { pixels: pixels.len(), width });
        }
        if let Some(mask) = mask {
            if mask.len() != pixels.len() {
                return Err(RestoreError::MaskSize { mask: mask.len(), pixels: pixels.len() });
            }
            if !mask.contains(&false) {
                return Err(RestoreError::AllMasked);
            }
        }
        let mut cells = vec![FRAME; width + 2];
        for (row, shades) in pixels.chunks(width).enumerate() {
            let is_masked = |column| mask.is_some_and(|mask| mask[row * width + column]);
            let cell =
                |(column, &shade)| if is_masked(column) { MASKED } else { Cell::from(shade) };
            cells.extend(shades.iter().enumerate().map(cell));
            cells.push(FRAME);
        }
        cells.resize(cells.len() + width + 1, FRAME);
        Ok(Self { width, height: pixels.len() / width, cells })
    }

    pub(super) fn site(&self, row: usize, column: usize) -> usize {
        (row + 1) * (self.width + 1) + column + 1
    }

    /// The cell of every pixel, row by row.
    pub(super) fn sites(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.height).flat_map(|row| self.site(row, 0)..self.site(row, self.width))
    }

    /// The cells that were observed.
    pub(super) fn seen(&self) -> impl Iterator<Item = usize> + Clone {
        self.sites().filter(|&site| self.cells[site] < MASKED)
    }

    /// Roughly `count` cells, spread over the picture, less those that were not observed.
    pub(super) fn spread(&self, count: usize) -> Vec<usize> {
        let step = (self.seen().count() / count).max(1);
        // The offset varies, so that the choice follows no pattern in the picture.
        let chosen =
            |&(at, _): &(usize, usize)| at % step == (at / step).wrapping_mul(7919) / 13 % step;
        self.seen().enumerate().filter(chosen).map(|(_, site)| site).collect()
    }

    /// The cells that share a side with a pixel, and then those that share a corner.
    #[inline(always)]
    pub(super) fn neighbors(&self, site: usize) -> [usize; 8] {
        let (up, down) = (site - self.width - 1, site + self.width + 1);
        [up, down, site + 1, site - 1, up - 1, up + 1, down - 1, down + 1]
    }

    /// What `cells` holds at those neighbours.
    #[inline(always)]
    pub(super) fn around<T: Copy>(&self, cells: &[T], site: usize) -> [T; 8] {
        let three = |middle: usize| &cells[middle - 1..middle + 2];
        let (up, row, down) =
            (three(site - self.width - 1), three(site), three(site + self.width + 1));
        [up[1], down[1], row[2], row[0], up[0], up[2], down[0], down[2]]
    }

    /// The pixels within `radius` rows and columns of one.
    pub(super) fn window(&self, site: usize, radius: usize) -> impl Iterator<Item = usize> {
        let (row, column) = (site / (self.width + 1) - 1, site % (self.width + 1) - 1);
        let (left, right) = (column.saturating_sub(radius), (column + radius + 1).min(self.width));
        (row.saturating_sub(radius)..(row + radius + 1).min(self.height))
            .flat_map(move |row| self.site(row, left)..self.site(row, right))
    }

    /// The shades that occur, from dark to light.
    pub(super) fn shades(&self) -> Vec<u8> {
        let mut occurs = [false; FRAME as usize + 1];
        self.cells.iter().for_each(|&cell| occurs[usize::from(cell)] = true);
        (0..=255).filter(|&shade| occurs[usize::from(shade)]).collect()
    }

    /// Gives each masked pixel of `state` the value of the nearest observed one.
    pub(super) fn fill<T: Copy>(&self, state: &mut [T]) {
        if !self.cells.contains(&MASKED) {
            return;
        }
        let mut open: Vec<bool> = self.cells.iter().map(|&cell| cell == MASKED).collect();
        let borders = |&site: &usize| self.around(&open, site).contains(&true);
        let mut queue: VecDeque<usize> = self.seen().filter(borders).collect();
        while let Some(site) = queue.pop_front() {
            for &next in &self.neighbors(site)[..4] {
                if std::mem::take(&mut open[next]) {
                    state[next] = state[site];
                    queue.push_back(next);
                }
            }
        }
    }
}
