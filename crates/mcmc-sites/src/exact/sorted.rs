//! States as sorted integers, with a digit for each member of the frontier.
//!
//! The members that leave are the lowest digits, so the states that merge are adjacent, and the
//! new table comes out sorted. A step is a few passes through memory, with no search.

use super::frontier::{Frontier, edges_ln};
use super::net::Link;
use super::number::{Number, Tally};
use super::table::Table;
use super::weights::Weights;
use crate::planes_for;

/// The most bits of the neighbours' digits whose weights are worked out ahead.
const MAX_PATTERN_BITS: usize = 14;

pub(super) struct Sorted<'a, K> {
    weights: &'a Weights,
    bits: usize,
    keys: Vec<K>,
    next: Vec<K>,
}

/// The integers that hold a state.
pub(super) trait Key:
    Copy
    + Eq
    + From<u16>
    + Into<u128>
    + std::ops::BitOr<Output = Self>
    + std::ops::BitAnd<Output = Self>
    + std::ops::Shl<usize, Output = Self>
    + std::ops::Shr<usize, Output = Self>
    + std::ops::Sub<Output = Self>
{
}

impl Key for u64 {}
impl Key for u128 {}

/// The bits of a digit.
pub(super) fn digit_bits(weights: &Weights) -> usize {
    planes_for(weights.values)
}

/// Whether to work out ahead the weights for all values of so many neighbours.
pub(super) fn looks_up(weights: &Weights, neighbors: usize, states: usize) -> bool {
    let bits = neighbors * digit_bits(weights);
    bits <= MAX_PATTERN_BITS && 1 << bits < states
}

impl<'a, K: Key> Sorted<'a, K> {
    /// The digits of the widest frontier must leave a bit of `K` to spare.
    pub(super) fn new(weights: &'a Weights) -> Self {
        Self { weights, bits: digit_bits(weights), keys: vec![0.into()], next: Vec::new() }
    }

    /// Calls `add(new key's index, old key's index, old key, value)` for every value that it allows.
    #[inline(always)]
    fn pass(
        &mut self,
        frontier: &Frontier<'_>,
        values: &[usize],
        room: usize,
        mut add: impl FnMut(usize, usize, K, usize) -> bool,
    ) {
        let gone = self.bits * frontier.gone;
        let below = self.bits * frontier.place.unwrap_or(0);
        let own = if frontier.place.is_some() { self.bits } else { 0 };
        let low = (K::from(1) << below) - K::from(1);
        let mut start = 0;
        // Within a run the digits above the new one are the same.
        for run in self.keys.chunk_by(|&a, &b| a >> (gone + below) == b >> (gone + below)) {
            let high = run[0] >> (gone + below) << own;
            for &value in values {
                let head = (high | K::from(if own > 0 { value as u16 } else { 0 })) << below;
                for (from, &key) in (start..).zip(run) {
                    let new = head | (key >> gone & low);
                    let is_fresh = self.next.last() != Some(&new);
                    if add(self.next.len() - usize::from(!is_fresh), from, key, value) && is_fresh {
                        self.next.push(new);
                    }
                }
                if self.next.len() > room {
                    return;
                }
            }
            start += run.len();
        }
    }
}

impl<K: Key> Table for Sorted<'_, K> {
    fn states(&self) -> usize {
        self.keys.len()
    }

    fn bytes(&self, _: usize) -> usize {
        size_of::<K>()
    }

    fn extend<T: Tally>(
        &mut self,
        frontier: &mut Frontier<'_>,
        site: &[T::Number],
        tally: &mut T,
        room: usize,
    ) {
        let (weights, bits, links) = (self.weights, self.bits, &frontier.links);
        let own = |value: usize| &site[value.min(weights.named)];
        let values: Vec<usize> =
            (0..weights.values).filter(|&value| !own(value).is_zero()).collect();
        let digit =
            |key: K, place: usize| (key >> (bits * place)).into() as usize & ((1 << bits) - 1);
        let factor = |links: &[Link], key: K, value: usize| {
            let ln =
                edges_ln(weights, links, value, |place| digit(key, place).min(weights.values - 1))?;
            Some(own(value).times(&T::Number::from_ln(ln)))
        };
        self.next.clear();
        if looks_up(weights, links.len(), self.keys.len()) {
            let gathered: Vec<Link> =
                (0..).zip(links).map(|(place, link)| [place, link[1]]).collect();
            let shift = bits * links.len();
            let factors: Vec<_> = (0..weights.values << shift)
                .map(|at| factor(&gathered, K::from((at % (1 << shift)) as u16), at >> shift))
                .collect();
            self.pass(frontier, &values, room, |to, from, key, value| {
                let gather = |at: usize, link: &Link| at << bits | digit(key, link[0] as usize);
                let factor = &factors[links.iter().rev().fold(value, gather)];
                factor.as_ref().map(|factor| tally.add(to, from, factor)).is_some()
            });
        } else {
            self.pass(frontier, &values, room, |to, from, key, value| {
                factor(links, key, value).map(|factor| tally.add(to, from, &factor)).is_some()
            });
        }
        std::mem::swap(&mut self.keys, &mut self.next);
    }
}
