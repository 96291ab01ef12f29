//! Hitting times and probabilities of a large sparse chain, between bounds that close in.
//!
//! Each sweep adds a further term to the gain so far, and to the chance of having leaked out. Once
//! the chain has mixed, the two terms have the same ratio c in every state, and all that remains to
//! be gained is c times the chance of not having leaked out. Before that, the least and the greatest
//! ratio bound it. So the time goes with the mixing, not with the hitting time, and the error is proved.

use super::{Outlook, Patience, System, TOLERANCE};
use crate::wide::Wide;

/// Solves x = gains + moves · x.
pub(super) fn sums(system: &System, gains: &[Wide], patience: Patience) -> Option<Vec<Wide>> {
    let (unit, eager) = (Wide::largest(gains), 1.0 - patience.laziness);
    // For each state, the latest term and the sum of terms: of the gain, and of the chance of leaking.
    let (mut terms, mut totals) = (vec![[0.0; 2]; gains.len()], vec![[0.0; 2]; gains.len()]);
    let mut outlook = Outlook::new(patience);
    for sweep in 1.. {
        let (mut least, mut most) = (f64::INFINITY, 0.0);
        // Backwards, to match a law that is passed on forwards.
        for state in (0..gains.len()).rev() {
            let first = if sweep == 1 {
                [(gains[state] / unit).to_f64(), system.leaks[state]]
            } else {
                [0.0; 2]
            };
            let term = gathered(system, state, first, &terms);
            let term =
                [0, 1].map(|kind| eager * term[kind] + patience.laziness * terms[state][kind]);
            (terms[state], totals[state]) =
                (term, [totals[state][0] + term[0], totals[state][1] + term[1]]);
            // Where both are zero there is no ratio, and the comparisons pass over the NaN.
            let ratio = term[0] / term[1];
            least = if ratio < least { ratio } else { least };
            most = if ratio > most { ratio } else { most };
        }
        let (least, rounding) = (least.min(most), 4.0 * f64::EPSILON * (sweep as f64).sqrt());
        let middle = least.midpoint(most);
        let estimate = |&[gained, leaked]: &[f64; 2]| gained + middle * (1.0 - leaked).max(0.0);
        let mut error: f64 = 0.0;
        // The first state that is too far off settles it, except when the outlook is due.
        for total in &totals {
            let doubt = ((most - least) / 2.0 * (1.0 - total[1]).max(0.0) + rounding * most)
                / estimate(total);
            error = error.max(if doubt.is_nan() { f64::INFINITY } else { doubt });
            if error > TOLERANCE && !outlook.is_due(sweep) {
                break;
            }
        }
        if error <= TOLERANCE {
            return totals
                .iter()
                .all(|total| estimate(total) > 1e-280)
                .then(|| totals.iter().map(|total| unit * estimate(total).into()).collect());
        }
        if outlook.is_hopeless(sweep, error) {
            break;
        }
    }
    None
}

/// `first` plus the mean of the terms one move on. Two sums halve the wait for each addition.
#[inline(always)]
fn gathered(system: &System, state: usize, first: [f64; 2], terms: &[[f64; 2]]) -> [f64; 2] {
    let span = system.moves.span(state);
    let ((columns, last_columns), (shares, last_shares)) = (
        system.moves.columns[span.clone()].as_chunks::<4>(),
        system.moves.values[span].as_chunks::<4>(),
    );
    let add = |sum: [f64; 2], to: u32, share: f64| {
        [0, 1].map(|kind| sum[kind] + share * terms[to as usize][kind])
    };
    let (mut even, mut odd) = (first, [0.0; 2]);
    for (to, share) in columns.iter().zip(shares) {
        even = add(add(even, to[0], share[0]), to[2], share[2]);
        odd = add(add(odd, to[1], share[1]), to[3], share[3]);
    }
    last_columns
        .iter()
        .zip(last_shares)
        .fold([even[0] + odd[0], even[1] + odd[1]], |sum, (&to, &share)| add(sum, to, share))
}
