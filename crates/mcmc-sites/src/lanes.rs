//! A site update written once, for any number of sites at a time.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Many sites that are updated together, each in a lane of its own.
///
/// A lane may be a site of one chain or a chain at one site; a rule cannot tell. All lanes have
/// the same degree, and no two are neighbours. Bit p of a site's value lies in *plane* p.
pub trait Lanes {
    /// One bit for each lane.
    type Bits: Copy
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + Not<Output = Self::Bits>;

    /// The same bit in every lane.
    fn splat(&self, bit: bool) -> Self::Bits;

    /// The number of neighbours.
    fn degree(&self) -> usize;

    /// A plane of the sites' own values.
    fn own(&self, plane: usize) -> Self::Bits;

    /// A plane of the values of neighbour number `index`.
    fn neighbor(&self, index: usize, plane: usize) -> Self::Bits;

    /// Whether the edge to neighbour number `index` is one of the rule's [marked](Rule::marks) ones.
    fn marked(&self, index: usize) -> Self::Bits;

    /// Tosses the rule's [coin](Rule::coins) `number` afresh in each `wanted` lane, and gives 0
    /// in the others. Lanes that are not wanted cost no randomness.
    fn coin(&mut self, number: usize, wanted: Self::Bits) -> Self::Bits;

    /// Overwrites a plane of the sites' own values.
    fn set(&mut self, plane: usize, bits: Self::Bits);
}

/// The planes that a rule for so many values has.
#[must_use]
pub fn planes_for(values: usize) -> usize {
    values.next_power_of_two().ilog2().max(1) as usize
}

/// Fills `planes` by tossing the fair coin `fair`, and gives the lanes where that makes a number below `values`.
#[inline(always)]
pub fn propose<L: Lanes>(
    lanes: &mut L,
    fair: usize,
    values: usize,
    planes: &mut [L::Bits],
) -> L::Bits {
    // Compare with the last value, from the lowest bit up.
    let (all, last) = (lanes.splat(true), values - 1);
    let mut valid = all;
    for (plane, bit) in planes.iter_mut().enumerate() {
        *bit = lanes.coin(fair, all);
        valid = if last >> plane & 1 == 1 { valid | !*bit } else { valid & !*bit };
    }
    valid
}

/// Gives the sites the values in `planes`, in the `accepted` lanes.
#[inline(always)]
pub fn take<L: Lanes>(lanes: &mut L, planes: &[L::Bits], accepted: L::Bits) {
    for (plane, &bit) in planes.iter().enumerate() {
        let own = lanes.own(plane);
        lanes.set(plane, own ^ (accepted & (own ^ bit)));
    }
}

/// Adds one in some lanes of a counter, whose binary digits come lowest first.
#[inline(always)]
pub fn add_one<L: Lanes>(counter: &mut [L::Bits], mut lanes: L::Bits) {
    for bits in counter {
        (*bits, lanes) = (*bits ^ lanes, *bits & lanes);
    }
}

/// A model's tuned update of one site.
///
/// Mark [`planes`](Rule::planes) and [`update`](Rule::update) `#[inline(always)]`, or they are
/// compiled without the processor's vector instructions.
pub trait Rule: Send + Sync {
    /// The number of bits in a value.
    #[inline(always)]
    fn planes(&self) -> usize {
        1
    }

    /// The coins that the rule tosses.
    fn coins(&self) -> &[Coin];

    /// A bit for each edge, such as the sign of its coupling, by [position](crate::Graph::positions).
    /// Marks keep a lattice from packing its sites into lanes.
    fn marks(&self) -> Option<&[bool]> {
        None
    }

    /// Updates the site in every lane.
    fn update<L: Lanes>(&self, lanes: &mut L);
}

/// The chance that a coin shows 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Coin {
    /// The same at every site.
    Same(Chance),
    /// One for each site. This is slower, and keeps a lattice from packing its sites into lanes.
    BySite(Vec<Chance>),
}

/// A probability, held by its rarer outcome so that it is as exact near 1 as near 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chance {
    /// At most 1/2.
    pub(crate) rare: f64,
    /// Whether the rarer outcome is 0.
    pub(crate) inverted: bool,
}

impl Chance {
    /// The probability `p`.
    ///
    /// # Panics
    /// Unless 0 ≤ p ≤ 1.
    #[must_use]
    pub fn new(p: f64) -> Self {
        assert!((0.0..=1.0).contains(&p), "{p} is no probability");
        Self { rare: p.min(1.0 - p), inverted: p > 0.5 }
    }

    /// The probability of the rarer outcome, and whether that is 0.
    #[must_use]
    pub fn rarer(self) -> (f64, bool) {
        (self.rare, self.inverted)
    }

    /// The probability `odds / (1 + odds)`.
    ///
    /// # Panics
    /// If the odds are negative or NaN.
    #[must_use]
    pub fn from_odds(odds: f64) -> Self {
        assert!(odds >= 0.0, "{odds} are no odds");
        Self { rare: odds.min(1.0) / (1.0 + odds), inverted: odds > 1.0 }
    }
}
