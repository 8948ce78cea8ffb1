//! The two kinds of float that elimination runs on.

use super::elimination::Arithmetic;
use crate::{Float, Weight};

/// A product of three of these is still a normal double.
pub const SAFE: std::ops::Range<f64> = 1e-100..1e100;

pub struct Plain;

impl Arithmetic for Plain {
    type Value = f64;
    type Sum = f64;
    const COST: u64 = 1;
    const VECTORS: bool = true;

    #[inline]
    fn widen(value: f64) -> f64 {
        value
    }

    #[inline]
    fn settle(&self, sum: f64) -> f64 {
        sum
    }

    #[inline]
    fn add(&self, a: f64, b: f64) -> f64 {
        a + b
    }

    #[inline]
    fn add_product(&self, sum: f64, a: f64, b: f64) -> f64 {
        sum + a * b
    }

    #[inline]
    fn inverse(&self, value: f64) -> Option<f64> {
        (value > 0.0).then(|| 1.0 / value)
    }

    #[inline]
    fn is_zero(value: f64) -> bool {
        value == 0.0
    }

    #[inline]
    fn is_safe(value: f64) -> bool {
        value == 0.0 || SAFE.contains(&value)
    }

    #[inline]
    fn mul(&self, a: f64, b: f64) -> f64 {
        a * b
    }
}

/// Rounds as doubles do, but cannot underflow.
pub struct Middles;

impl Arithmetic for Middles {
    type Value = Float;
    type Sum = Float;
    const COST: u64 = 16;

    #[inline]
    fn widen(value: Float) -> Float {
        value
    }

    #[inline]
    fn settle(&self, sum: Float) -> Float {
        sum.middle()
    }

    #[inline]
    fn add(&self, mut a: Float, b: Float) -> Float {
        a.add(&b);
        a
    }

    #[inline]
    fn add_product(&self, mut sum: Float, a: Float, b: Float) -> Float {
        sum.add_product(&a, &b);
        sum
    }

    fn inverse(&self, value: Float) -> Option<Float> {
        value.inverse().map(|inverse| inverse.middle())
    }

    #[inline]
    fn is_zero(value: Float) -> bool {
        value.approx().mantissa == 0.0
    }
}
