//! Measuring noise where the picture is flat.
//!
//! These need no prior. Fitted along with one, the noise would take in whatever the prior
//! dislikes, such as thin strokes, and a clean picture would not come back as it was.

use super::Noise;
use super::damaged::{Cell, Damaged, FRAME, MASKED};

/// Clean pixels that are imagined, so that a tiny picture is not taken for noise.
const BENEFIT_OF_DOUBT: f64 = 16.0;

/// How many pixels it takes to believe that one level has a rate of its own.
const POOLING: f64 = 200.0;

/// The chance that a pixel of another level shows as each of `shades`, which are all that occur.
///
/// A pixel whose neighbours all agree almost surely had their level, and its noise is its own.
pub(super) fn flip_rates(picture: &Damaged, shades: &[u8]) -> Vec<f64> {
    let (mut surrounded, mut strays) = ([0u32; 256], [0u32; 256]);
    for site in picture.seen() {
        let around = picture.around(&picture.cells, site);
        let least = around.into_iter().fold(FRAME, Cell::min);
        let count = |cell| around.into_iter().filter(|&other| other == cell).count();
        if least < MASKED && count(least) >= 2 && count(least) + count(FRAME) == 8 {
            let own = picture.cells[site];
            surrounded[usize::from(least)] += 1;
            strays[usize::from(own)] += u32::from(own != least);
        }
    }
    let total = |counts: &[u32]| counts.iter().copied().map(f64::from).sum::<f64>();
    let all = total(&surrounded) + BENEFIT_OF_DOUBT;
    let pooled = total(&strays) / all / (shades.len() - 1).max(1) as f64;
    let rate = |shade: usize| {
        (f64::from(strays[shade]) + POOLING * pooled)
            / (all - f64::from(surrounded[shade]) + POOLING)
    };
    let rates: Vec<f64> = shades.iter().map(|&shade| rate(shade.into())).collect();
    // Noise like that would leave no picture, so it is a pattern.
    if rates.iter().sum::<f64>() > 0.95 { vec![0.0; shades.len()] } else { rates }
}

/// The Gaussian noise, from the median second difference in 3 x 3 windows with no clipped pixel.
pub(super) fn sd(picture: &Damaged) -> f64 {
    let taps = |side| if side < 3 { &[1][..] } else { &[1, -2, 1][..] };
    let (down, across): (&[i32], &[i32]) = (taps(picture.height), taps(picture.width));
    if down.len() * across.len() == 1 {
        return 0.0;
    }
    let (mut sizes, mut windows, mut constant) = (Vec::new(), 0usize, 0usize);
    for row in 0..=picture.height - down.len() {
        for column in 0..=picture.width - across.len() {
            let (mut sum, mut least, mut most) = (0, FRAME, 0);
            for (below, a) in down.iter().enumerate() {
                for (&cell, b) in
                    picture.cells[picture.site(row + below, column)..].iter().zip(across)
                {
                    sum += a * b * i32::from(cell);
                    (least, most) = (least.min(cell), most.max(cell));
                }
            }
            windows += usize::from(most < MASKED);
            constant += usize::from(most < MASKED && least == most);
            if least > 0 && most < 255 {
                sizes.push(sum.unsigned_abs());
            }
        }
    }
    // In a drawing on black or white, the windows that are left are all edges.
    if sizes.len() < 4 || (2 * constant > windows && 10 * sizes.len() < windows) {
        return 0.0;
    }
    let gain = |taps: &[i32]| f64::from(taps.iter().map(|tap| tap * tap).sum::<i32>()).sqrt();
    let middle = sizes.len() / 2;
    f64::from(*sizes.select_nth_unstable(middle).1) / (0.6745 * gain(down) * gain(across))
}

/// How often `shade` turns up among neighbours that are far from it.
pub(super) fn impulse_rate(picture: &Damaged, shade: Cell, sd: f64) -> f64 {
    let far = (32.0 + 2.5 * sd) as Cell;
    let (mut apart, mut hits) = (BENEFIT_OF_DOUBT, 0.0);
    for site in picture.seen() {
        let sides = &picture.around(&picture.cells, site)[..];
        if sides.iter().all(|&cell| cell == FRAME || (cell < MASKED && cell.abs_diff(shade) > far))
        {
            apart += 1.0;
            hits += f64::from(picture.cells[site] == shade);
        }
    }
    // A photograph has a few glints of its own.
    if hits < 2.0 || hits < 5e-4 * apart { 0.0 } else { (hits / apart).min(0.45) }
}

/// A start for a chain: medians in place of what may be impulses, and the mask filled.
pub(super) fn without_impulses(picture: &Damaged, noise: &Noise) -> Vec<Cell> {
    let suspect = |cell: Cell| noise.impulse(cell.into()) > 0.0;
    let mut start = picture.cells.clone();
    let mut near = Vec::new();
    for site in picture.seen().filter(|&site| suspect(picture.cells[site])) {
        for radius in 1..=3 {
            near.clear();
            let cells = picture.window(site, radius).map(|other| picture.cells[other]);
            near.extend(cells.filter(|&cell| cell < MASKED));
            let middle = near.len() / 2;
            start[site] = *near.select_nth_unstable(middle).1;
            if !suspect(start[site]) {
                break;
            }
        }
    }
    picture.fill(&mut start);
    start
}
