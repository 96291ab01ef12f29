//! A colouring, with what the site kernels keep beside it.

use crate::Color;

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub colors: Vec<Color>,
    /// Made by the first update that needs it.
    pub census: Option<Census>,
    /// Room for a Kempe chain.
    pub chain: Vec<u32>,
}

impl From<Vec<Color>> for State {
    fn from(colors: Vec<Color>) -> Self {
        Self { colors, census: None, chain: Vec::new() }
    }
}

impl AsRef<[Color]> for State {
    fn as_ref(&self) -> &[Color] {
        &self.colors
    }
}

/// How often each colour is used. Every change takes constant time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Census {
    pub counts: Vec<u32>,
    /// A bit for each colour in use.
    pub in_use: Vec<u64>,
    /// The number of colours in use, n(s).
    pub used: usize,
}

impl Census {
    #[cold]
    pub(crate) fn new(coloring: &[Color], colors: usize) -> Self {
        let mut census =
            Self { counts: vec![0; colors], in_use: vec![0; colors.div_ceil(64)], used: 0 };
        coloring.iter().for_each(|&color| census.add(color, 1));
        census
    }

    #[inline]
    pub(crate) fn add(&mut self, color: Color, change: i32) {
        let count = &mut self.counts[color as usize];
        let was_used = *count > 0;
        *count = count.wrapping_add_signed(change);
        if was_used != (*count > 0) {
            self.in_use[color as usize / 64] ^= 1 << (color % 64);
            self.used = if was_used { self.used - 1 } else { self.used + 1 };
        }
    }
}
