//! The three arithmetics that every solver runs on.

mod denominator;
mod exact;
mod float;
pub mod limbs;
mod residue;

use std::fmt::Debug;

use dashu_int::{IBig, UBig};

pub use exact::Exact;
pub use float::Float;
pub(crate) use float::ROUNDING;
pub use residue::Residue;

use crate::linear::Factors;
use crate::pool::Dense;
use crate::{Figure, Wide};

/// A chance or a moment, of either sign.
///
/// There is no test for zero: a residue of 0 is not an impossible event, so what is possible is
/// always read from the structure of a game.
pub trait Weight: Dense + Clone + Debug + Send + Sync + 'static {
    /// How cycles are solved in this arithmetic.
    type Factors: Factors<Self>;

    /// Whether its values mean the same on every thread.
    const PORTABLE: bool = true;

    /// The 64-bit words in `Self`. Work is counted with this, so it must be the same on every machine.
    const OWN_WORDS: usize = size_of::<Self>() / 8;

    fn zero() -> Self;
    fn whole(value: i64) -> Self;
    /// For many fractions over one denominator, multiply by one `fraction(1, den)` instead.
    fn fraction(num: &IBig, den: &UBig) -> Self;

    fn add(&mut self, other: &Self);
    /// `self += other × odds`.
    fn add_scaled(&mut self, other: &Self, odds: Odds);
    /// `self += a × b`.
    fn add_product(&mut self, a: &Self, b: &Self);
    fn negated(&self) -> Self;
    /// None if `self` is, or may be, zero.
    fn inverse(&self) -> Option<Self>;

    /// The size, to about a double's precision. A residue has none, and says 1.
    fn approx(&self) -> Wide;
    /// None for a residue whose denominator became a multiple of the prime.
    fn figure(&self) -> Option<Figure>;

    /// Machine words of digits: the cost of an addition, and the memory beyond `Self`.
    fn words(&self) -> usize {
        0
    }

    /// Cancels what these have in common with their denominators. Their values stay.
    fn tidy(_weights: &mut [&mut Self]) {}

    /// Puts these over one denominator, if they are over many. Their values stay.
    fn align_all(_weights: &mut [&mut Self]) {}

    fn one() -> Self {
        Self::whole(1)
    }

    fn of(odds: Odds) -> Self {
        Self::one().scaled(odds)
    }

    #[inline]
    fn scaled(&self, odds: Odds) -> Self {
        let mut result = Self::zero();
        result.add_scaled(self, odds);
        result
    }

    #[inline]
    fn mul(&self, other: &Self) -> Self {
        let mut result = Self::zero();
        result.add_product(self, other);
        result
    }

    fn sub(&mut self, other: &Self) {
        self.add(&other.negated());
    }

    fn pow(&self, exponent: u64) -> Self {
        let mut result = Self::one();
        for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
            result = result.mul(&result);
            if exponent >> bit & 1 == 1 {
                result = result.mul(self);
            }
        }
        result
    }
}

/// A small positive fraction, both parts below 2^63. It is left unreduced, so that the moves of
/// a step share their denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Odds {
    pub num: u64,
    pub den: u64,
}

impl Odds {
    pub const ONE: Odds = Odds { num: 1, den: 1 };

    #[inline]
    pub fn new(num: u64, den: u64) -> Odds {
        Odds { num, den }
    }

    #[inline]
    pub fn checked_mul(self, other: Odds) -> Option<Odds> {
        let product =
            |a: u64, b: u64| (a as i64).checked_mul(b as i64).map(|product| product as u64);
        Some(Odds { num: product(self.num, other.num)?, den: product(self.den, other.den)? })
    }

    /// Within three roundings.
    #[inline]
    pub fn to_f64(self) -> f64 {
        // Signed conversions are one instruction; unsigned ones are not.
        self.num as i64 as f64 / self.den as i64 as f64
    }
}
