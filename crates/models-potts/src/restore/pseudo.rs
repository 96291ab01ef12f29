//! The Potts couplings that best predict each pixel from its neighbours.

use std::collections::BTreeMap;

use super::damaged::Damaged;
use super::potts::{count, tally};

/// The couplings at the start, and those that a picture with little to say falls back on.
pub(super) const USUAL: [f64; 2] = [0.6, 0.3];

/// The precision of a normal prior about [`USUAL`]. On a clean picture the maximum is at infinity.
const RIDGE: f64 = 4.0;

/// Climbs the pseudo-likelihood of `state` at `sites` from `coupling`, by Newton's method.
pub(super) fn refit(
    mut coupling: [f64; 2],
    picture: &Damaged,
    state: &[u8],
    sites: &[usize],
    levels: usize,
) -> [f64; 2] {
    let (mut patterns, mut inside) = (BTreeMap::<_, u32>::new(), 0);
    for &site in sites {
        let around = picture.around(state, site);
        if around == [state[site]; 8] {
            inside += 1;
        } else {
            *patterns
                .entry((state[site], tally(&around[..4]), tally(&around[4..])))
                .or_default() += 1;
        }
    }
    *patterns.entry((0, 4, 4)).or_default() += inside;
    for _ in 0..3 {
        let powers = coupling.map(|beta| [0.0, 1.0, 2.0, 3.0, 4.0].map(|n| libm::exp(beta * n)));
        let mut slope = [0, 1].map(|kind| RIDGE * (USUAL[kind] - coupling[kind]));
        let (mut aa, mut ab, mut bb) = (RIDGE, 0.0, RIDGE);
        for (&(own, sides, corners), &times) in &patterns {
            let mut sums = [0.0; 6];
            for level in 0..levels {
                let (a, b) = (count(sides, level), count(corners, level));
                let weight = powers[0][a] * powers[1][b];
                for (sum, term) in sums.iter_mut().zip([1, a, b, a * a, a * b, b * b]) {
                    *sum += weight * term as f64;
                }
            }
            let [_, a, b, a_a, a_b, b_b] = sums.map(|sum| sum / sums[0]);
            let times = f64::from(times);
            slope[0] += times * (count(sides, own.into()) as f64 - a);
            slope[1] += times * (count(corners, own.into()) as f64 - b);
            aa += times * (a_a - a * a);
            ab += times * (a_b - a * b);
            bb += times * (b_b - b * b);
        }
        let step = [bb * slope[0] - ab * slope[1], aa * slope[1] - ab * slope[0]]
            .map(|step| step / (aa * bb - ab * ab));
        // Far from the maximum a full step overshoots.
        let damping = (4.0 * step[0].abs().max(step[1].abs())).max(1.0);
        coupling = [0, 1].map(|kind| coupling[kind] + step[kind] / damping);
    }
    coupling
}
