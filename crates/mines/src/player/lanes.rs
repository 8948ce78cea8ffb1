//! Eight floats worked on together: one for each number that a click may show.
//!
//! They are stored as [`Lanes`] and computed on as a [`Vector`]. `Lanes` has no arithmetic of its own,
//! because the compiler vectorises loops over plain arrays under some build settings and not others.
//!
//! Only operations that IEEE 754 defines exactly are used, and none is fused, so the player makes the
//! same moves on every processor.

use std::ops::AddAssign;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

pub const LANES: usize = 8;

pub type Vector<S> = f32x8<S>;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub const ZERO: Lanes = Lanes::all(0.0);
    pub const ONE: Lanes = Lanes::all(1.0);

    #[inline(always)]
    pub const fn all(value: f32) -> Lanes {
        Lanes([value; LANES])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> AddAssign<Vector<S>> for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Vector<S>) {
        *self = (self.load(other.simd) + other).store();
    }
}

/// What the player needs of a vector beyond arithmetic.
pub trait VectorExt {
    fn store(self) -> Lanes;
    /// 1 in the lanes below `bound`, and 0 in the others.
    fn below(self, bound: f32) -> Self;
    /// One minus each lane.
    fn complement(self) -> Self;
    /// Each lane's distance from the nearest whole number.
    fn fraction(self) -> Self;
    /// The natural logarithm of positive lanes, to about four decimals.
    fn rough_ln(self) -> Self;
    /// `(1 + x/64)^64`, which stands in for the exponential.
    fn rough_exp(self) -> Self;
    /// Moves every lane up by `places`, dropping those that pass the end.
    fn raised(self, places: usize) -> Self;
}

impl<S: Simd> VectorExt for Vector<S> {
    #[inline(always)]
    fn store(self) -> Lanes {
        Lanes(self.into())
    }

    #[inline(always)]
    fn below(self, bound: f32) -> Self {
        self.simd_lt(bound).select(Self::splat(self.simd, 1.0), Self::splat(self.simd, 0.0))
    }

    #[inline(always)]
    fn complement(self) -> Self {
        Self::splat(self.simd, 1.0) - self
    }

    #[inline(always)]
    fn fraction(self) -> Self {
        // At this size a float has no bits left for a fraction.
        const ROUNDER: f32 = 12_582_912.0;
        (self - ((self + ROUNDER) - ROUNDER)).abs()
    }

    #[inline(always)]
    fn rough_ln(self) -> Self {
        let bits: i32x8<S> = self.bitcast();
        let exponent: Self = ((bits >> 23) - 127).to_float();
        let mantissa: Self = (bits & 0x7f_ffff | 0x3f80_0000).bitcast();
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let square = ratio * ratio;
        exponent * std::f32::consts::LN_2 + ratio * ((square * 0.43 + 2.0 / 3.0) * square + 2.0)
    }

    #[inline(always)]
    fn rough_exp(self) -> Self {
        let mut power = self.max(-30.0) * (1.0 / 64.0) + 1.0;
        for _ in 0..6 {
            power = power * power;
        }
        power
    }

    #[inline(always)]
    fn raised(self, places: usize) -> Self {
        let zero = Self::splat(self.simd, 0.0);
        match places {
            0 => self,
            1 => zero.slide::<7>(self),
            2 => zero.slide::<6>(self),
            3 => zero.slide::<5>(self),
            4 => zero.slide::<4>(self),
            5 => zero.slide::<3>(self),
            6 => zero.slide::<2>(self),
            7 => zero.slide::<1>(self),
            _ => zero,
        }
    }
}
