//! A state as discs joined by lines.

use std::io::{self, Write};

use super::placement::place;
use super::{BACKGROUND, Picture, Rgb, hex, svg, write_png};
use crate::names::xml_text;

const SIDE: usize = 768;
const MARGIN: f64 = 48.0;
const EDGE: Rgb = [170, 176, 184];
const OUTLINE: Rgb = [60, 66, 74];
/// Names are printed on graphs this small. On larger ones they show when pointed at.
const MAX_LABELLED: usize = 60;

pub(super) struct Drawing<'a> {
    picture: &'a Picture<'a>,
    edges: &'a [(usize, usize)],
    centres: Vec<[f64; 2]>,
    radius: f64,
}

impl<'a> Drawing<'a> {
    pub(super) fn new(picture: &'a Picture<'a>, edges: &'a [(usize, usize)]) -> Self {
        let vertices = picture.state.len();
        let to_pixels = |at: [f64; 2]| at.map(|x| MARGIN + x * (SIDE as f64 - 2.0 * MARGIN));
        let centres = place(vertices, edges).into_iter().map(to_pixels).collect();
        Self { picture, edges, centres, radius: (90.0 / (vertices as f64).sqrt()).min(20.0) }
    }

    pub(super) fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let mut pixels = vec![BACKGROUND; SIDE * SIDE];
        for &(a, b) in self.edges {
            stroke(&mut pixels, self.centres[a], self.centres[b], 0.6, EDGE);
        }
        for (vertex, &centre) in self.centres.iter().enumerate() {
            stroke(&mut pixels, centre, centre, self.radius + 0.6, OUTLINE);
            stroke(&mut pixels, centre, centre, self.radius - 0.6, self.picture.color(vertex));
        }
        write_png(writer, [SIDE; 2], |y, row| row.copy_from_slice(&pixels[y * SIDE..][..SIDE]))
    }

    pub(super) fn write_svg(&self, mut writer: impl Write) -> io::Result<()> {
        svg::begin(&mut writer, [SIDE as f64; 2])?;
        write!(writer, r#"<path stroke="{}" d=""#, hex(EDGE))?;
        for ([x, y], [to_x, to_y]) in
            self.edges.iter().map(|&(a, b)| (self.centres[a], self.centres[b]))
        {
            write!(writer, "M{x:.1} {y:.1}L{to_x:.1} {to_y:.1}")?;
        }
        writeln!(writer, r#""/>"#)?;
        let (radius, outline) = (self.radius, hex(OUTLINE));
        for (vertex, [x, y]) in self.centres.iter().enumerate() {
            let (name, fill) =
                (xml_text(&self.picture.names.get(vertex)), hex(self.picture.color(vertex)));
            writeln!(
                writer,
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{fill}" stroke="{outline}"><title>{name}</title></circle>"#
            )?;
            if self.centres.len() <= MAX_LABELLED {
                // A long name near a side moves inwards, to stay on the page.
                let half = (3.7 * self.picture.names.get(vertex).chars().count() as f64)
                    .min(SIDE as f64 / 2.0);
                let (x, y) = (x.clamp(half, SIDE as f64 - half), y - radius - 4.0);
                writeln!(writer, r#"<text x="{x:.1}" y="{y:.1}">{name}</text>"#)?;
            }
        }
        writeln!(writer, "</svg>")
    }
}

/// Paints everything within `radius` of a segment, with soft edges. The margin keeps it on the page.
fn stroke(pixels: &mut [Rgb], from: [f64; 2], to: [f64; 2], radius: f64, color: Rgb) {
    let (dx, dy, reach) = (to[0] - from[0], to[1] - from[1], radius + 1.0);
    for row in (from[1].min(to[1]) - reach) as usize..=(from[1].max(to[1]) + reach) as usize {
        let y = row as f64 - from[1];
        // Only the part of the segment that is level with this row can reach it.
        let ends = if dy.abs() < 1.0 {
            [0.0, dx]
        } else {
            [y - reach, y + reach].map(|y| dx * (y / dy).clamp(0.0, 1.0))
        };
        for column in (from[0] + ends[0].min(ends[1]) - reach) as usize
            ..=(from[0] + ends[0].max(ends[1]) + reach) as usize
        {
            let x = column as f64 - from[0];
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
            let distance = ((x - along * dx).powi(2) + (y - along * dy).powi(2)).sqrt();
            let cover = (radius + 0.5 - distance).clamp(0.0, 1.0);
            for (old, new) in pixels[row * SIDE + column].iter_mut().zip(color) {
                *old = (f64::from(*old) + cover * (f64::from(new) - f64::from(*old)) + 0.5) as u8;
            }
        }
    }
}
