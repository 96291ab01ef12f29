//! Non-negative numbers with a double's precision and almost no limit of range.
//!
//! A barrier of a few hundred states can make a probability smaller than 1e-308 on the way to
//! states that are likely again. Rounding it to zero would lose all that lies behind.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};

const STEP: f64 = f64::from_bits((1023 + 512) << 52);
const HIGH: f64 = f64::from_bits((1023 + 256) << 52);
const LOW: f64 = 1.0 / HIGH;

/// `mantissa` · 2^(512 · `steps`), with the mantissa within 2^±256 unless the number is zero.
/// Packed, it takes 16 bytes together with a state's number.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[repr(C, packed(4))]
pub(crate) struct Wide {
    steps: i32,
    mantissa: f64,
}

impl Wide {
    pub(crate) const ZERO: Self = Self { steps: i32::MIN, mantissa: 0.0 };
    pub(crate) const ONE: Self = Self { steps: 0, mantissa: 1.0 };

    #[inline]
    fn new(mantissa: f64, steps: i32) -> Self {
        if (LOW..HIGH).contains(&mantissa) {
            Self { steps, mantissa }
        } else {
            Self::rescaled(mantissa, steps)
        }
    }

    #[cold]
    fn rescaled(mantissa: f64, steps: i32) -> Self {
        if mantissa == 0.0 {
            Self::ZERO
        } else if mantissa < LOW {
            Self::new(mantissa * STEP, steps.saturating_sub(1))
        } else if mantissa.is_finite() {
            Self::new(mantissa / STEP, steps.saturating_add(1))
        } else {
            Self { steps: i32::MAX, mantissa }
        }
    }

    /// The nearest double, which may be 0 or infinite.
    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        match self.steps {
            0 => self.mantissa,
            steps => libm::scalbn(self.mantissa, 512 * steps.clamp(-4, 4)),
        }
    }

    pub(crate) fn largest(numbers: &[Self]) -> Self {
        numbers.iter().fold(Self::ZERO, |most, &number| if number > most { number } else { most })
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(number: f64) -> Self {
        Self::new(number, 0)
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (high, low) = if self.steps >= other.steps { (self, other) } else { (other, self) };
        match high.steps.abs_diff(low.steps) {
            0 => Self::new(high.mantissa + low.mantissa, high.steps),
            1 => Self::new(high.mantissa + low.mantissa / STEP, high.steps),
            _ => high,
        }
    }
}

impl AddAssign for Wide {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.steps.saturating_add(other.steps))
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.steps.saturating_sub(other.steps))
    }
}

impl Sum for Wide {
    fn sum<I: Iterator<Item = Self>>(numbers: I) -> Self {
        numbers.fold(Self::ZERO, Add::add)
    }
}
