//! Finding the few levels that may lie under many shades.

use super::damaged::{Cell, Damaged, MASKED};
use super::survey;

/// A picture with flipped pixels that is black and white but for soft edges or compression,
/// made exactly so.
pub(super) fn black_and_white(picture: &Damaged) -> Option<Damaged> {
    let between = picture.seen().filter(|&site| (32..224).contains(&picture.cells[site])).count();
    if 20 * between > picture.seen().count() {
        return None;
    }
    let mut snapped = picture.clone();
    for cell in snapped.cells.iter_mut().filter(|cell| **cell < MASKED) {
        *cell = if *cell < 128 { 0 } else { 255 };
    }
    let rates = survey::flip_rates(&snapped, &[0, 255]);
    (rates[0] + rates[1] > 0.005).then_some(snapped)
}

/// The shades at which flat parts of `start` gather: `wanted` of them, or as many as stand out.
pub(super) fn find(picture: &Damaged, start: &[Cell], sd: f64, wanted: Option<usize>) -> Vec<f64> {
    let mut blurred = vec![0f32; start.len()];
    for site in picture.sites() {
        let add = |(sum, count), other: usize| (sum + start[other], count + 1u8);
        let (sum, count) = picture.window(site, 2).fold((0, 0), add);
        blurred[site] = f32::from(sum) / f32::from(count);
    }
    // The blur of an edge would pass for a level between its two sides.
    let tolerance = (0.5 + 0.4 * sd) as f32;
    let (mut flat, mut all) = ([0.0; 256], [0.0; 256]);
    for site in picture.seen() {
        let shade = (blurred[site] + 0.5) as usize;
        all[shade] += 1.0;
        let close = |other: usize| (blurred[other] - blurred[site]).abs() <= tolerance;
        flat[shade] += f64::from(picture.window(site, 2).all(close));
    }
    let mut peaks = peaks(&flat, 0.5 + 0.08 * sd);
    match wanted {
        Some(wanted) if peaks.len() < wanted => return k_means(&all, wanted),
        Some(wanted) => peaks.truncate(wanted),
        None => {}
    }
    peaks.sort_by(f64::total_cmp);
    peaks
}

/// The modes of a smoothed histogram that a deep valley parts from any higher one, highest first.
fn peaks(counts: &[f64; 256], bandwidth: f64) -> Vec<f64> {
    let bell = |gap: usize| libm::exp(-0.5 * (gap * gap) as f64 / (bandwidth * bandwidth));
    let height = |at: usize| (0..256).map(|shade| counts[shade] * bell(shade.abs_diff(at))).sum();
    let heights: Vec<f64> = (0..256).map(height).collect();
    let stands_out = |&at: &usize| {
        let on_the_hill = |height: &&f64| **height > 0.3 * heights[at];
        heights[at] >= 8.0
            && heights[..at].iter().rev().take_while(on_the_hill).all(|&other| other < heights[at])
            && heights[at..].iter().take_while(on_the_hill).all(|&other| other <= heights[at])
    };
    let mut peaks: Vec<usize> = (0..256).filter(stands_out).collect();
    peaks.sort_by(|&a, &b| heights[b].total_cmp(&heights[a]));
    peaks.into_iter().map(|shade| shade as f64).collect()
}

/// Lloyd's algorithm on a histogram that is not empty, from evenly spaced means.
fn k_means(counts: &[f64; 256], levels: usize) -> Vec<f64> {
    let darkest = counts.iter().position(|&count| count > 0.0).unwrap_or(0) as f64;
    let lightest = counts.iter().rposition(|&count| count > 0.0).unwrap_or(255) as f64;
    let step = (lightest - darkest) / (levels - 1) as f64;
    let mut means: Vec<f64> = (0..levels).map(|level| darkest + step * level as f64).collect();
    for _ in 0..20 {
        let mut sums = vec![(0.0, 0.0); levels];
        for (shade, count) in counts.iter().enumerate() {
            let (total, sum) = &mut sums[nearest(&means, shade as f64)];
            *total += count;
            *sum += count * shade as f64;
        }
        for (mean, (total, sum)) in means.iter_mut().zip(sums).filter(|(_, sums)| sums.0 > 0.0) {
            *mean = sum / total;
        }
    }
    means
}

/// The level whose mean is closest to `shade`.
pub(super) fn nearest(means: &[f64], shade: f64) -> usize {
    let gap = |level: &usize| (means[*level] - shade).abs();
    (0..means.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}
