//! GTH elimination on a sparse matrix, always removing the state that adds the fewest entries.
//! What is left once it has filled in goes to the dense elimination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ndarray::Array2;

use super::System;
use super::dense::Dense;
use crate::wide::Wide;

/// The most states of a dense finish, which then takes 290 MB.
const MAX_DENSE: usize = 6000;
/// How many entries of a matrix product cost as much as one sparse entry.
const DENSE_ADVANTAGE: usize = 300;
/// The entries that may be held beyond the matrix's own, and those that may be visited.
const MAX_FILL: usize = 12_000_000;
const MAX_WORK: u64 = 4_000_000_000;

type Entry = (u32, Wide);

/// A state's removal. Its entries follow those of the one before.
struct Removal {
    state: u32,
    pivot: Wide,
    entering: u32,
    exits: u32,
}

pub(super) struct Factors {
    size: usize,
    removals: Vec<Removal>,
    /// For each removal: the moves into the state, then its own moves as shares of the pivot.
    entries: Vec<Entry>,
    /// The states that were left, and their dense elimination.
    rest: Vec<u32>,
    dense: Option<Dense>,
}

/// The chain on the states that are not yet removed.
struct Remaining {
    moves: Vec<Vec<Entry>>,
    leaks: Vec<Wide>,
    /// The states that move to each state, with some that have been removed.
    sources: Vec<Vec<u32>>,
    source_counts: Vec<u32>,
    removed: Vec<bool>,
    /// One more than a state's place in the pivot's row, or 0.
    places: Vec<u32>,
    fill: usize,
    work: u64,
}

impl Factors {
    /// `None` if the chain fills in too much.
    pub(super) fn new(system: &System, dense_finish: bool) -> Option<Self> {
        let size = system.size();
        let mut factors = Self {
            size,
            removals: Vec::new(),
            entries: Vec::new(),
            rest: (0..size as u32).collect(),
            dense: None,
        };
        if dense_finish && system.moves.values.len() / size >= size / 10 && size > 1 {
            let mut matrix = Array2::zeros((size, size + 1));
            for (from, mut row) in matrix.rows_mut().into_iter().enumerate() {
                system.moves.row(from).for_each(|(to, share)| row[to] = share);
                row[size] = system.leaks[from];
            }
            return Some(Self { dense: Some(Dense::new(matrix)), ..factors });
        }
        let mut remaining = Remaining::new(system);
        let mut queue: BinaryHeap<_> =
            (0..size as u32).map(|state| Reverse((remaining.cost(state), state))).collect();
        // The cost under which each state is queued. It is queued again only when that falls.
        let mut queued: Vec<u32> = (0..size as u32).map(|state| remaining.cost(state)).collect();
        while let Some(Reverse((cost, state))) = queue.pop() {
            let left = size - factors.removals.len();
            if remaining.removed[state as usize] || cost != queued[state as usize] {
                continue;
            }
            if remaining.cost(state) > cost {
                queued[state as usize] = remaining.cost(state);
                queue.push(Reverse((queued[state as usize], state)));
                continue;
            }
            let exhausted = remaining.fill > MAX_FILL || remaining.work > MAX_WORK;
            if dense_finish
                && (64..=MAX_DENSE).contains(&left)
                && (exhausted || cost as usize >= left * left / DENSE_ADVANTAGE)
            {
                break;
            }
            if exhausted && left >= 64 {
                return None;
            }
            let first = factors.entries.len();
            factors.removals.push(remaining.remove(state, &mut factors.entries));
            for &(other, _) in &factors.entries[first..] {
                if remaining.cost(other) < queued[other as usize] {
                    queued[other as usize] = remaining.cost(other);
                    queue.push(Reverse((queued[other as usize], other)));
                }
            }
        }
        factors.rest.retain(|&state| !remaining.removed[state as usize]);
        factors.dense =
            (!factors.rest.is_empty()).then(|| Dense::new(remaining.into_dense(&factors.rest)));
        Some(factors)
    }

    /// Each removal from the last to the first, with the moves into its state and out of it.
    fn backwards(&self) -> impl Iterator<Item = (&Removal, &[Entry], &[Entry])> {
        self.removals.iter().rev().scan(self.entries.as_slice(), |earlier, removal| {
            let own;
            (*earlier, own) =
                earlier.split_at(earlier.len() - (removal.entering + removal.exits) as usize);
            let (entering, exits) = own.split_at(removal.entering as usize);
            Some((removal, entering, exits))
        })
    }

    /// How often each state of a closed class is moved from, up to a factor.
    pub(super) fn visits(&self) -> Option<Vec<Wide>> {
        let mut visits = vec![Wide::ONE; self.size];
        if let Some(dense) = &self.dense {
            self.rest
                .iter()
                .zip(dense.visits()?)
                .for_each(|(&state, found)| visits[state as usize] = found);
        }
        // Only the very last state has nowhere left to go, and it keeps its 1.
        for (removal, entering, _) in
            self.backwards().filter(|(removal, ..)| removal.pivot != Wide::ZERO)
        {
            visits[removal.state as usize] = weighted_sum(entering, &visits) / removal.pivot;
        }
        Some(visits)
    }

    /// Solves x = gains + moves · x.
    pub(super) fn sums(&self, mut sums: Vec<Wide>) -> Option<Vec<Wide>> {
        let mut entries = self.entries.as_slice();
        for removal in &self.removals {
            let gain = sums[removal.state as usize] / removal.pivot;
            sums[removal.state as usize] = gain;
            entries[..removal.entering as usize]
                .iter()
                .for_each(|&(source, share)| sums[source as usize] += share * gain);
            entries = &entries[(removal.entering + removal.exits) as usize..];
        }
        if let Some(dense) = &self.dense {
            let gains: Vec<Wide> = self.rest.iter().map(|&state| sums[state as usize]).collect();
            self.rest
                .iter()
                .zip(dense.sums(&gains)?)
                .for_each(|(&state, found)| sums[state as usize] = found);
        }
        for (removal, _, exits) in self.backwards() {
            let onward = weighted_sum(exits, &sums);
            sums[removal.state as usize] += onward;
        }
        Some(sums)
    }
}

fn weighted_sum(entries: &[Entry], values: &[Wide]) -> Wide {
    entries.iter().map(|&(state, share)| share * values[state as usize]).sum()
}

impl Remaining {
    fn new(system: &System) -> Self {
        let size = system.size();
        let mut source_counts = vec![0; size];
        system.moves.columns.iter().for_each(|&to| source_counts[to as usize] += 1);
        let mut sources: Vec<Vec<u32>> =
            source_counts.iter().map(|&count| Vec::with_capacity(count as usize)).collect();
        system.moves.entries().for_each(|(from, to, _)| sources[to].push(from as u32));
        let row =
            |from| system.moves.row(from).map(|(to, share)| (to as u32, share.into())).collect();
        let (moves, leaks) =
            ((0..size).map(row).collect(), system.leaks.iter().map(|&leak| leak.into()).collect());
        Self {
            moves,
            leaks,
            sources,
            source_counts,
            removed: vec![false; size],
            places: vec![0; size],
            fill: 0,
            work: 0,
        }
    }

    /// The most entries that removing a state can add.
    fn cost(&self, state: u32) -> u32 {
        self.source_counts[state as usize].saturating_mul(self.moves[state as usize].len() as u32)
    }

    fn remove(&mut self, state: u32, entries: &mut Vec<Entry>) -> Removal {
        let mut exits = std::mem::take(&mut self.moves[state as usize]);
        let pivot = exits.iter().map(|exit| exit.1).sum::<Wide>() + self.leaks[state as usize];
        for (place, (to, share)) in (1..).zip(&mut exits) {
            *share = *share / pivot;
            self.places[*to as usize] = place;
            self.source_counts[*to as usize] -= 1;
        }
        self.removed[state as usize] = true;
        let (first, leak) = (entries.len(), self.leaks[state as usize] / pivot);
        // For each exit, the last source that already had a move there.
        let mut had = vec![u32::MAX; exits.len()];
        for source in std::mem::take(&mut self.sources[state as usize])
            .into_iter()
            .filter(|&source| !self.removed[source as usize])
        {
            let row = &mut self.moves[source as usize];
            let (_, entering) = row.swap_remove(
                row.iter().position(|entry| entry.0 == state).expect("a source moves to the state"),
            );
            entries.push((source, entering));
            self.leaks[source as usize] += entering * leak;
            for (to, share) in row.iter_mut() {
                if let Some(exit) = (self.places[*to as usize] as usize).checked_sub(1) {
                    *share += entering * exits[exit].1;
                    had[exit] = source;
                }
            }
            // A return to the source itself is no move, and is dropped.
            for (&(to, share), _) in
                exits.iter().zip(&had).filter(|&(&(to, _), &had)| had != source && to != source)
            {
                row.push((to, entering * share));
                self.sources[to as usize].push(source);
                self.source_counts[to as usize] += 1;
                self.fill += 1;
            }
            self.work += (row.len() + exits.len()) as u64;
        }
        exits.iter().for_each(|&(to, _)| self.places[to as usize] = 0);
        let entering = (entries.len() - first) as u32;
        entries.extend_from_slice(&exits);
        Removal { state, pivot, entering, exits: exits.len() as u32 }
    }

    fn into_dense(mut self, states: &[u32]) -> Array2<f64> {
        (0..).zip(states).for_each(|(place, &state)| self.places[state as usize] = place);
        let mut matrix = Array2::zeros((states.len(), states.len() + 1));
        for (&state, mut row) in states.iter().zip(matrix.rows_mut()) {
            for (to, share) in std::mem::take(&mut self.moves[state as usize]) {
                row[self.places[to as usize] as usize] = share.to_f64();
            }
            row[states.len()] = self.leaks[state as usize].to_f64();
        }
        matrix
    }
}
