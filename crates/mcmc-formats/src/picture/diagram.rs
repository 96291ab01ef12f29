//! A chain as states on a circle, joined by arrows.

use std::f64::consts::{PI, TAU};
use std::io::{self, Write};

use super::svg::{self, INK};
use crate::Names;
use crate::names::xml_text;

/// The most states of a chain worth drawing.
pub const MAX_DIAGRAM_STATES: usize = 20;
const HEAD: f64 = 10.0;

type Point = [f64; 2];

fn step([x, y]: Point, angle: f64, length: f64) -> Point {
    [x + length * angle.cos(), y + length * angle.sin()]
}

fn bearing(from: Point, to: Point) -> f64 {
    (to[1] - from[1]).atan2(to[0] - from[0])
}

/// A cubic Bézier curve that ends where its head begins.
struct Arrow {
    curve: [Point; 4],
    from: usize,
    looped: bool,
    value: f64,
}

impl Arrow {
    fn at(&self, t: f64) -> Point {
        let s = 1.0 - t;
        let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
        [0, 1].map(|axis| {
            self.curve.iter().zip(weights).map(|(point, weight)| weight * point[axis]).sum()
        })
    }
}

/// Arrows bend to their left, which parts the two of a pair. A loop points `outwards`.
fn curve(from: Point, to: Point, outwards: f64, radius: f64, bend: f64) -> [Point; 4] {
    let (out, back, reach) = if from == to {
        (outwards - 0.45, outwards + 0.45, 48.0)
    } else {
        let (angle, length) = (bearing(from, to), (to[0] - from[0]).hypot(to[1] - from[1]));
        (angle - bend, angle + PI + bend, (length - 2.0 * radius) / 3.0)
    };
    [
        step(from, out, radius),
        step(from, out, radius + reach),
        step(to, back, radius + reach),
        step(to, back, radius + HEAD),
    ]
}

/// Puts each label on its arrow, where it is furthest from other labels and other arrows.
fn place_labels(arrows: &[Arrow], widths: &[f64]) -> Vec<Point> {
    let traces: Vec<Vec<Point>> = arrows
        .iter()
        .map(|arrow| (0..=60).map(|t| arrow.at(f64::from(t) / 60.0)).collect())
        .collect();
    let mut places: Vec<Point> = Vec::new();
    for (number, arrow) in arrows.iter().enumerate() {
        let within = |a: Point, b: Point, reach: Point| {
            (a[0] - b[0]).abs() < reach[0] && (a[1] - b[1]).abs() < reach[1]
        };
        let cost = |t: usize| {
            let (at, half) = (traces[number][t], widths[number] / 2.0);
            let covered = places
                .iter()
                .zip(widths)
                .filter(|&(&other, width)| within(at, other, [half + width / 2.0 + 2.0, 17.0]));
            let crosses = |&(other, trace): &(usize, &Vec<Point>)| {
                other != number && trace.iter().any(|&point| within(at, point, [half, 9.0]))
            };
            1000 * covered.count()
                + 30 * traces.iter().enumerate().filter(crosses).count()
                + t.abs_diff(28)
        };
        places.push(if arrow.looped {
            let (top, angle) = (arrow.at(0.5), bearing(arrow.curve[0], arrow.curve[1]) + 0.45);
            [top[0] + (widths[number] / 2.0 + 4.0) * angle.cos(), top[1] + 12.0 * angle.sin()]
        } else {
            traces[number][(8..=50).min_by_key(|&t| cost(t)).unwrap_or(30)]
        });
    }
    places
}

/// Draws the `transitions` (from, to, probability or rate) as an SVG.
///
/// An arrow has the colour of the state that it leaves. A state is shaded by its stationary mass
/// in `masses`, which is printed in it; one with none has a dashed outline.
///
/// # Errors
/// Fails if it cannot be written, there are more than [`MAX_DIAGRAM_STATES`] states, or a
/// transition is out of range.
pub fn write_chain_diagram(
    mut writer: impl Write,
    names: &Names,
    transitions: &[(usize, usize, f64)],
    masses: &[f64],
) -> io::Result<()> {
    let states = names.count();
    if states > MAX_DIAGRAM_STATES
        || transitions.iter().any(|&(from, to, _)| from.max(to) >= states)
    {
        let cause = format!(
            "a diagram has at most {MAX_DIAGRAM_STATES} states, and arrows only between them"
        );
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let labels: Vec<_> = (0..states).map(|state| svg::shortened(&names.get(state), 14)).collect();
    let radius = labels.iter().map(|label| 0.55 * svg::width(label) + 8.0).fold(30.0, f64::max);
    let drawn = || transitions.iter().filter(|&&(_, _, value)| value > 0.0 && value.is_finite());
    let roomy = (radius + 55.0) / (PI / states.max(2) as f64).sin();
    let ring = if states > 1 { roomy.max(52.0 * (drawn().count() as f64).sqrt()) } else { 0.0 };
    let outwards =
        |state: usize| TAU * state as f64 / states as f64 - if states == 2 { PI } else { PI / 2.0 };
    let reach = |axis: usize| {
        let places = (0..states).map(|state| step([0.0; 2], outwards(state), ring)[axis]);
        let margin = radius + [108.0, 72.0][axis];
        [places.clone().fold(0.0, f64::min) - margin, places.fold(0.0, f64::max) + margin]
    };
    let ([left, right], [top, bottom]) = (reach(0), reach(1));
    let centre = |state: usize| step([-left, -top], outwards(state), ring);
    let bend = if states > 4 { 0.16 } else { 0.3 };
    let arrow = |&(from, to, value): &(usize, usize, f64)| Arrow {
        curve: curve(centre(from), centre(to), outwards(from), radius, bend),
        from,
        looped: from == to,
        value,
    };
    let arrows: Vec<_> = drawn().map(arrow).collect();
    let largest = arrows.iter().map(|arrow| arrow.value).fold(0.0, f64::max);
    svg::begin(&mut writer, [right - left, bottom - top])?;
    for Arrow { curve, from, value, .. } in &arrows {
        let (color, strength) = (svg::color(*from), (value / largest).sqrt());
        let angle = bearing(curve[2], curve[3]);
        let text = |[x, y]: Point| format!("{x:.1} {y:.1}");
        let [a, b, c, d] = curve.map(text);
        let half = 3.2 + 2.0 * strength;
        let [tip, one, two] = [(0.0, HEAD), (PI / 2.0, half), (-PI / 2.0, half)]
            .map(|(turn, length)| text(step(curve[3], angle + turn, length)));
        writeln!(
            writer,
            r#"<g opacity="{:.2}"><path d="M{a}C{b} {c} {d}" fill="none" stroke="{color}" stroke-width="{:.1}"/><path d="M{tip}L{one} {two}z" fill="{color}"/></g>"#,
            (0.5 + 2.0 * strength).min(1.0),
            0.8 + 2.8 * strength
        )?;
    }
    let heaviest = masses.iter().copied().fold(0.0, f64::max);
    for (state, label) in labels.iter().enumerate() {
        let ([x, y], color) = (centre(state), svg::color(state));
        let mass = masses.get(state).copied().filter(|&mass| mass > 0.0);
        let (shade, dashes) =
            mass.map_or((0.0, "5 3"), |mass| (0.06 + 0.26 * mass / heaviest, "none"));
        writeln!(
            writer,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{color}" fill-opacity="{shade:.2}" stroke="{color}" stroke-width="2" stroke-dasharray="{dashes}"><title>{}</title></circle>"#,
            xml_text(&names.get(state))
        )?;
        let baseline = y + if mass.is_some() { -1.0 } else { 4.5 };
        writeln!(
            writer,
            r#"<text x="{x:.1}" y="{baseline:.1}" fill="{INK}" font-weight="bold">{}</text>"#,
            xml_text(label)
        )?;
        if let Some(mass) = mass {
            writeln!(
                writer,
                r#"<text x="{x:.1}" y="{:.1}" fill="{INK}" font-size="10">{}</text>"#,
                y + 13.0,
                svg::number(mass, 3)
            )?;
        }
    }
    let texts: Vec<_> = arrows.iter().map(|arrow| svg::number(arrow.value, 3)).collect();
    let widths: Vec<_> = texts.iter().map(|text| svg::width(text) + 2.0).collect();
    for (number, [x, y]) in place_labels(&arrows, &widths).into_iter().enumerate() {
        let (width, color) = (widths[number], svg::color(arrows[number].from));
        writeln!(
            writer,
            r#"<rect x="{:.1}" y="{:.1}" width="{width:.1}" height="14" rx="4" fill="white"/><text x="{x:.1}" y="{:.1}" fill="{color}">{}</text>"#,
            x - width / 2.0,
            y - 7.0,
            y + 4.0,
            texts[number]
        )?;
    }
    writeln!(writer, "</svg>")
}
