//! Eight floats worked on together: one for each number that a click may show.
//!
//! Only operations that IEEE 754 defines exactly are used, and none is fused, so the player makes the
//! same moves on every processor.

use std::ops::{Add, AddAssign, Div, Mul, Sub};

pub const LANES: usize = 8;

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
    fn zip(self, other: Lanes, f: impl Fn(f32, f32) -> f32) -> Lanes {
        let mut out = self;
        for lane in 0..LANES {
            out.0[lane] = f(self.0[lane], other.0[lane]);
        }
        out
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f32) -> f32) -> Lanes {
        self.zip(self, |value, _| f(value))
    }

    #[inline(always)]
    pub fn min(self, other: impl Into<Lanes>) -> Lanes {
        self.zip(other.into(), |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub fn max(self, other: impl Into<Lanes>) -> Lanes {
        self.zip(other.into(), |a, b| if a > b { a } else { b })
    }

    /// 1 in the lanes below `bound`, and 0 in the others.
    #[inline(always)]
    pub fn below(self, bound: f32) -> Lanes {
        self.map(|value| if value < bound { 1.0 } else { 0.0 })
    }

    /// One minus each lane.
    #[inline(always)]
    pub fn complement(self) -> Lanes {
        Lanes::ONE - self
    }

    /// Each lane's distance from the nearest whole number.
    #[inline(always)]
    pub fn fraction(self) -> Lanes {
        const ROUNDER: f32 = 12_582_912.0;
        self.map(|value| (value - ((value + ROUNDER) - ROUNDER)).abs())
    }

    /// The natural logarithm of positive lanes, to about four decimals.
    #[inline(always)]
    pub fn ln(self) -> Lanes {
        let exponent = self.map(|value| ((value.to_bits() >> 23) as i32 - 127) as f32);
        let mantissa = self.map(|value| f32::from_bits(value.to_bits() & 0x7f_ffff | 0x3f80_0000));
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let square = ratio * ratio;
        exponent * std::f32::consts::LN_2 + ratio * ((square * 0.43 + 2.0 / 3.0) * square + 2.0)
    }

    /// `(1 + x/64)^64`, which stands in for the exponential.
    #[inline(always)]
    pub fn exp(self) -> Lanes {
        let mut power = self.max(-30.0) * (1.0 / 64.0) + 1.0;
        for _ in 0..6 {
            power = power * power;
        }
        power
    }

    /// Moves every lane up by `places`, dropping those that pass the end.
    #[inline(always)]
    pub fn raised(self, places: usize) -> Lanes {
        let [a, b, c, d, e, f, g, _] = self.0;
        Lanes(match places {
            0 => self.0,
            1 => [0.0, a, b, c, d, e, f, g],
            2 => [0.0, 0.0, a, b, c, d, e, f],
            3 => [0.0, 0.0, 0.0, a, b, c, d, e],
            4 => [0.0, 0.0, 0.0, 0.0, a, b, c, d],
            5 => [0.0, 0.0, 0.0, 0.0, 0.0, a, b, c],
            6 => [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, a, b],
            7 => [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, a],
            _ => [0.0; LANES],
        })
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.0.iter().sum()
    }
}

impl From<f32> for Lanes {
    #[inline(always)]
    fn from(value: f32) -> Lanes {
        Lanes::all(value)
    }
}

macro_rules! lane_by_lane {
    ($($name:ident $method:ident),*) => {$(
        impl<T: Into<Lanes>> $name<T> for Lanes {
            type Output = Lanes;

            #[inline(always)]
            fn $method(self, other: T) -> Lanes {
                self.zip(other.into(), <f32 as $name>::$method)
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Lanes) {
        *self = *self + other;
    }
}
