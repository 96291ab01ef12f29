//! The stationary law of a large sparse chain, by an iteration that checks itself.
//!
//! A small residual proves nothing: two halves joined by 1e-15 balance whatever mass each is given.
//! So two very different starts, one of them random, are swept side by side. Only if the chain has
//! forgotten its start do they agree in every entry; a part that holds on to its mass keeps them apart.
//!
//! Where they stay apart, their ratio is constant on each such part, and so reveals the parts. The
//! sweeps then begin again from new starts, and the parts' masses are set exactly after each.

use ndarray::Array2;
use rand::RngExt;

use super::dense::Dense;
use super::{Outlook, Patience, System, TOLERANCE};
use crate::Streams;
use crate::wide::Wide;

/// The most parts. Their own chain is eliminated after every sweep.
const MAX_PARTS: usize = 600;
/// A jump in the sorted ratios of this share of their range divides two parts.
const LEAST_JUMP: f64 = 0.005;
/// The times that the parts are refined.
const ROUNDS: usize = 5;

type Pair = [f64; 2];

/// How often each state is moved from, up to a factor.
pub(super) fn visits(system: &System, patience: Patience) -> Option<Vec<Wide>> {
    let mut parts = Parts { of: vec![0; system.size()], count: 1, crossings: Vec::new() };
    for round in 0..ROUNDS {
        match iterate(system, &parts, patience, round) {
            Ok(visits) => return Some(visits.into_iter().map(|pair| pair[0].into()).collect()),
            Err(visits) => parts = parts.refined(system, &visits)?,
        }
    }
    None
}

/// Both results hold what each start's mass did in the last sweep.
fn iterate(
    system: &System,
    parts: &Parts,
    patience: Patience,
    round: usize,
) -> Result<Vec<Pair>, Vec<Pair>> {
    // Heavy tails give even a large part a share that differs greatly between the two starts.
    let mut rng = Streams::new(0).chain(round);
    let mut waiting: Vec<Pair> =
        (0..system.size()).map(|_| [1.0, 1.0 / (1.0 - rng.random::<f64>())]).collect();
    let (mut visits, mut outlook) = (vec![[0.0; 2]; system.size()], Outlook::new(patience));
    normalize(&mut waiting);
    for sweep in 1.. {
        let mut error = 0.0;
        for from in 0..system.size() {
            // Gauss and Seidel's sweep, as the passing on of mass: some goes on in the same sweep.
            let mass = waiting[from].map(|mass| mass * (1.0 - patience.laziness));
            waiting[from] = waiting[from].map(|mass| mass * patience.laziness);
            for (to, share) in system.moves.row(from) {
                let [a, b] = &mut waiting[to];
                (*a, *b) = (*a + mass[0] * share, *b + mass[1] * share);
            }
            let apart =
                (mass[0] - mass[1]).abs() / (mass[0] + 1e-300) + f64::from(mass[0] < 1e-280);
            error = if apart > error { apart } else { error };
            visits[from] = mass;
        }
        if error <= TOLERANCE
            && visits.iter().all(|pair| pair[0].is_finite() && pair[1].is_finite())
        {
            return Ok(visits);
        }
        if outlook.is_hopeless(sweep, error) {
            break;
        }
        if parts.count > 1 {
            parts.rebalance(&visits, &mut waiting);
        }
    }
    Err(visits)
}

fn normalize(masses: &mut [Pair]) {
    // Both totals must be right to far better than the tolerance, so they are summed in blocks.
    let add = |a: Pair, b: Pair| [a[0] + b[0], a[1] + b[1]];
    let totals = masses
        .chunks(1024)
        .map(|block| block.iter().copied().fold([0.0; 2], add))
        .fold([0.0; 2], add);
    masses.iter_mut().for_each(|mass| *mass = [mass[0] / totals[0], mass[1] / totals[1]]);
}

/// Sets of states between which mass moves slowly.
struct Parts {
    of: Vec<u32>,
    count: usize,
    /// The moves between parts: the state, the part that it moves to, and the share.
    crossings: Vec<(u32, u32, f64)>,
}

impl Parts {
    /// Splits the parts where the ratio of the two starts' visits jumps. `None` if that is no help.
    fn refined(&self, system: &System, visits: &[Pair]) -> Option<Self> {
        let mut sorted: Vec<(u32, f64, usize)> = visits
            .iter()
            .enumerate()
            .map(|(state, [a, b])| (self.of[state], a / (a + b), state))
            .collect();
        sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let ranges =
            sorted.chunk_by(|a, b| a.0 == b.0).map(|part| part[part.len() - 1].1 - part[0].1);
        let jump = LEAST_JUMP * ranges.fold(0.0, f64::max);
        let (mut of, mut count) = (vec![0; sorted.len()], 0);
        for part in sorted.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= jump) {
            part.iter().for_each(|&(.., state)| of[state] = count as u32);
            count += 1;
        }
        if count == self.count || count > MAX_PARTS {
            return None;
        }
        let crossing = |(from, to, share): (usize, usize, f64)| {
            (of[from] != of[to]).then(|| (from as u32, of[to], share))
        };
        let crossings = system.moves.entries().filter_map(crossing).collect();
        Some(Self { of, count, crossings })
    }

    /// Scales each part so that the flows between the parts balance.
    fn rebalance(&self, visits: &[Pair], waiting: &mut [Pair]) {
        for start in 0..2 {
            let mut flows = Array2::<f64>::zeros((self.count, self.count + 1));
            for &(from, part, share) in &self.crossings {
                flows[[self.of[from as usize] as usize, part as usize]] +=
                    visits[from as usize][start] * share;
            }
            let totals: Vec<f64> = flows.rows().into_iter().map(|row| row.sum()).collect();
            flows.rows_mut().into_iter().zip(&totals).for_each(|(mut row, &total)| row /= total);
            // Early on, a part may have had no visits yet.
            let Some(moved) = Dense::new(flows).visits() else { continue };
            let scales: Vec<Wide> =
                moved.into_iter().zip(totals).map(|(moved, total)| moved / total.into()).collect();
            let largest = Wide::largest(&scales);
            waiting.iter_mut().zip(&self.of).for_each(|(mass, &part)| {
                mass[start] *= (scales[part as usize] / largest).to_f64()
            });
        }
        normalize(waiting);
    }
}
