//! The randomness that discrete kernels may ask for.

use std::sync::LazyLock;

use rand::{Rng, RngExt};

/// Random choices with finitely many outcomes. Every [`Rng`] makes them, and the
/// [audit](crate::Audit) enumerates them.
pub trait Choices {
    /// True with probability `p`: never if p ≤ 0, and always if p ≥ 1.
    fn coin(&mut self, p: f64) -> bool;

    /// True with probability min(1, e⁻ˣ).
    fn decay(&mut self, x: f64) -> bool {
        self.coin(libm::exp(-x))
    }

    /// True with probability 1 / (1 + eˣ), which keeps its digits for x ≥ 0.
    fn logistic(&mut self, x: f64) -> bool {
        self.coin(logistic(x))
    }

    /// A coin of probability `p` for each set bit of `wanted`, and 0 for the others.
    fn coins(&mut self, p: f64, wanted: u64) -> u64 {
        (0..64).filter(|bit| wanted >> bit & 1 == 1 && self.coin(p)).map(|bit| 1 << bit).sum()
    }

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

    #[inline(always)]
    fn decay(&mut self, x: f64) -> bool {
        static CUTS: LazyLock<Cuts> = LazyLock::new(|| cuts(|u| -libm::log(u)));
        squeezed(self, &CUTS, x, |x| libm::exp(-x))
    }

    #[inline(always)]
    fn logistic(&mut self, x: f64) -> bool {
        static CUTS: LazyLock<Cuts> = LazyLock::new(|| cuts(|u| libm::log(1.0 / u - 1.0)));
        squeezed(self, &CUTS, x, logistic)
    }

    /// Each coin shows the digit of `p` at which its own fair bits first give a 1.
    #[inline]
    fn coins(&mut self, mut p: f64, mut wanted: u64) -> u64 {
        let mut shown = if p >= 1.0 { std::mem::take(&mut wanted) } else { 0 };
        while wanted != 0 && p > 0.0 {
            let (stops, digit) = (self.next_u64(), p >= 0.5);
            shown |= if digit { wanted & stops } else { 0 };
            (wanted, p) = (wanted & !stops, 2.0 * p - f64::from(digit));
        }
        shown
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

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(x))
}

const CELLS: usize = 1024;

/// For each edge of the cells of [0, 1], the x at which a falling chance equals it.
type Cuts = [f64; CELLS + 1];

fn cuts(inverse: impl Fn(f64) -> f64) -> Cuts {
    std::array::from_fn(|edge| inverse(edge as f64 / CELLS as f64))
}

/// A coin of probability `chance(x)`. The cell that the uniform number falls in nearly always
/// settles it, so the chance is seldom worked out.
#[inline(always)]
fn squeezed<R: Rng + ?Sized>(
    rng: &mut R,
    cuts: &Cuts,
    x: f64,
    chance: impl Fn(f64) -> f64,
) -> bool {
    let cell = rng.next_u32() as usize % CELLS;
    let (certain, possible) = (x <= cuts[cell + 1], x < cuts[cell]);
    if certain == possible { certain } else { rng.coin(chance(x) * CELLS as f64 - cell as f64) }
}
