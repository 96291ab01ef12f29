//! A state as a grid of coloured cells.

use std::io::{self, Write};

use super::{BACKGROUND, Picture, Scene, hex, write_png};

/// Small lattices are enlarged to about this many pixels.
const WANTED_PIXELS: usize = 768;

pub(super) struct Cells<'a> {
    picture: &'a Picture<'a>,
    /// The rows and columns of one layer.
    rows: usize,
    columns: usize,
    /// The layers in a row of layers.
    across: usize,
    /// 2 if cells are cut in half so that rows can be offset, and otherwise 1.
    halves: usize,
    width: usize,
    height: usize,
}

impl<'a> Cells<'a> {
    pub(super) fn new(picture: &'a Picture<'a>) -> Self {
        let vertices = picture.state.len();
        let (layers, columns, halves) = match picture.scene {
            Scene::Lattice(&[layers, _, columns]) => (layers, columns, 1),
            Scene::Lattice(&[_, columns]) => (1, columns, 1),
            Scene::Triangular(columns) => (1, columns, 2),
            _ => (1, vertices.isqrt().max(vertices.min(64)), 1),
        };
        let (rows, across) = ((vertices / layers).div_ceil(columns), (layers - 1).isqrt() + 1);
        let (width, height) =
            (across * (columns + 1) - 1, layers.div_ceil(across) * (rows + 1) - 1);
        Self { picture, rows, columns, across, halves, width, height }
    }

    /// The value in a part of a cell; `None` between layers and after the last vertex.
    fn value(&self, part: usize, y: usize) -> Option<u32> {
        let x = if self.halves == 2 { (part + y) / 2 % self.columns } else { part };
        let layer = y / (self.rows + 1) * self.across + x / (self.columns + 1);
        let (row, column) = (y % (self.rows + 1), x % (self.columns + 1));
        let inside = row < self.rows && column < self.columns;
        self.picture
            .state
            .get((layer * self.rows + row) * self.columns + column)
            .copied()
            .filter(|_| inside)
    }

    fn scale(&self) -> usize {
        (WANTED_PIXELS / self.width.max(self.height)).clamp(1, 64).next_multiple_of(self.halves)
    }

    pub(super) fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let scale = self.scale();
        write_png(writer, [self.width * scale, self.height * scale], |y, row| {
            if y % scale == 0 {
                for (part, pixels) in row.chunks_mut(scale / self.halves).enumerate() {
                    pixels.fill(
                        self.value(part, y / scale)
                            .map_or(BACKGROUND, |value| self.picture.palette[value as usize]),
                    );
                }
            }
        })
    }

    pub(super) fn write_svg(&self, mut writer: impl Write) -> io::Result<()> {
        let (parts, height, scale) = (self.width * self.halves, self.height, self.scale());
        writeln!(
            writer,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 -0.5 {parts} {height}" preserveAspectRatio="none" shape-rendering="crispEdges">"#,
            self.width * scale,
            height * scale
        )?;
        // Each run of equal cells is a stroke, and each row has a path for each of its colours.
        for y in 0..height {
            let row: Vec<Option<u32>> = (0..parts).map(|part| self.value(part, y)).collect();
            let mut runs = Vec::new();
            row.chunk_by(|a, b| a == b).fold(0, |x, run| {
                runs.extend(run[0].map(|value| (value, x, run.len())));
                x + run.len()
            });
            runs.sort_unstable();
            for alike in runs.chunk_by(|a, b| a.0 == b.0) {
                write!(
                    writer,
                    r#"<path stroke="{}" d=""#,
                    hex(self.picture.palette[alike[0].0 as usize])
                )?;
                alike.iter().try_for_each(|(_, x, len)| write!(writer, "M{x} {y}h{len}"))?;
                writeln!(writer, r#""/>"#)?;
            }
        }
        writeln!(writer, "</svg>")
    }
}
