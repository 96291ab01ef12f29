//! The randomness that discrete kernels may ask for.

use rand::{Rng, RngExt};

/// Random choices with finitely many outcomes. Every [`Rng`] makes them, and the
/// [audit](crate::Audit) enumerates them.
pub trait Choices {
    /// True with probability `p`: never if p ≤ 0, and always if p ≥ 1.
    fn coin(&mut self, p: f64) -> bool;

    /// A uniform index below `count`, which must be positive.
    fn index(&mut self, count: usize) -> usize;

    /// An index in proportion to its weight. Weights must be finite, non-negative and not all zero.
    fn pick(&mut self, weights: &[f64]) -> usize;
}

impl<R: Rng + ?Sized> Choices for R {
    /// Exact for every `f64`: compares a uniform number with `p`, 64 binary digits at a time.
    #[inline]
    fn coin(&mut self, mut p: f64) -> bool {
        const WORD: f64 = 18_446_744_073_709_551_616.0;
        while p > 0.0 && p < 1.0 {
            let (uniform, digits) = (self.next_u64(), (p * WORD) as u64);
            if uniform != digits {
                return uniform < digits;
            }
            p = p * WORD - digits as f64;
        }
        p >= 1.0
    }

    /// Exactly uniform, by Lemire's multiplication with rejection.
    #[inline(always)]
    fn index(&mut self, count: usize) -> usize {
        let count = count as u64;
        // Half a word is enough for a small count, and the generator is the cost.
        if count <= 1 << 24 {
            loop {
                let product = u64::from(self.next_u32()) * count;
                let (fraction, count) = (product as u32, count as u32);
                if fraction >= count || fraction >= count.wrapping_neg() % count {
                    return (product >> 32) as usize;
                }
            }
        }
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            let fraction = product as u64;
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return (product >> 64) as usize;
            }
        }
    }

    /// Each probability is right to 2⁻⁵³, and a weight of zero is never picked.
    fn pick(&mut self, weights: &[f64]) -> usize {
        let mut rest = self.random::<f64>() * weights.iter().sum::<f64>();
        let mut picked = 0;
        for (index, &weight) in weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0) {
            picked = index;
            if rest < weight {
                break;
            }
            rest -= weight;
        }
        picked
    }
}
