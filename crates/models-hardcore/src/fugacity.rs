//! The model's one parameter.

/// The weight λ of an occupied vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fugacity(f64);

/// A number that is no fugacity.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the fugacity λ must be positive and finite, but it is {0}")]
pub struct FugacityError(pub f64);

impl Fugacity {
    /// λ = 1, which makes all independent sets equally likely.
    pub const UNIFORM: Self = Self(1.0);

    /// Checks λ.
    ///
    /// # Errors
    /// Fails unless 0 < λ < ∞.
    pub fn new(lambda: f64) -> Result<Self, FugacityError> {
        (lambda.is_finite() && lambda > 0.0).then_some(Self(lambda)).ok_or(FugacityError(lambda))
    }

    /// The number λ.
    #[must_use]
    pub fn get(self) -> f64 {
        self.0
    }
}
