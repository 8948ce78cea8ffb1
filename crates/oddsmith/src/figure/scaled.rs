//! Doubles with a 64-bit exponent, rounded in a chosen direction.

use std::cmp::Ordering;

use dashu_base::{Approximation, BitTest, Sign};
use dashu_int::{IBig, UBig};
use oddsmith_core::{Wide, two_to};

use crate::Fraction;

/// `mantissa × 2^exponent`, with the mantissa's size in `1..2` unless it is 0 or not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scaled {
    mantissa: f64,
    exponent: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Round {
    Down,
    Nearest,
    Up,
}

impl Round {
    /// Steps a rounded result far enough that the true one is on the right side of it.
    pub(crate) fn widen(self, number: f64) -> f64 {
        match self {
            Round::Down => number.next_down(),
            Round::Nearest => number,
            Round::Up => number.next_up(),
        }
    }
}

impl Scaled {
    pub(crate) const ZERO: Scaled = Scaled { mantissa: 0.0, exponent: 0 };
    pub(crate) const ONE: Scaled = Scaled { mantissa: 1.0, exponent: 0 };

    fn new(mantissa: f64, exponent: i64) -> Scaled {
        if mantissa == 0.0 {
            return Scaled::ZERO;
        } else if !mantissa.is_finite() {
            return Scaled { mantissa, exponent: 0 };
        } else if mantissa.is_subnormal() {
            return Scaled::new(mantissa * two_to(64), exponent.saturating_sub(64));
        }
        let bits = mantissa.to_bits();
        let own = (bits >> 52 & 0x7ff) as i64 - 1023;
        let mantissa = f64::from_bits(bits & !(0x7ff << 52) | 1023 << 52);
        Scaled { mantissa, exponent: exponent.saturating_add(own) }
    }

    /// Rounds a fraction with one short division, whatever its size.
    pub(crate) fn of(exact: &Fraction, round: Round) -> Scaled {
        Scaled::of_parts(exact.0.numerator(), exact.0.denominator(), round)
    }

    pub(crate) fn of_parts(numerator: &IBig, denominator: &UBig, round: Round) -> Scaled {
        let (sign, top) = numerator.clone().into_parts();
        let shift = 62 + denominator.bit_len() as i64 - top.bit_len() as i64;
        let (quotient, left) = match usize::try_from(shift) {
            Ok(shift) => dashu_base::DivRem::div_rem(top << shift, denominator),
            Err(_) => dashu_base::DivRem::div_rem(top, denominator << -shift as usize),
        };
        // The lowest bit stands for all that was cut off, so that rounding once more is right.
        let sticky = IBig::from_parts(sign, quotient | u8::from(!left.is_zero()));
        let mantissa = match (sticky.to_f64(), round) {
            (Approximation::Inexact(above, Sign::Positive), Round::Down) => above.next_down(),
            (Approximation::Inexact(below, Sign::Negative), Round::Up) => below.next_up(),
            (nearest, _) => nearest.value(),
        };
        Scaled::new(mantissa, -shift)
    }

    pub(crate) fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    pub(crate) fn fits_a_double(self) -> bool {
        self.mantissa.is_finite() && (-1022..=1023).contains(&self.exponent)
    }

    pub(crate) fn to_f64(self, round: Round) -> f64 {
        if !self.mantissa.is_finite() {
            return self.mantissa;
        } else if self.fits_a_double() {
            return self.mantissa * two_to(self.exponent);
        }
        let exponent = self.exponent.clamp(-2000, 2000);
        let near = self.mantissa * two_to(exponent / 2) * two_to(exponent - exponent / 2);
        let widened = round.widen(near);
        if self.mantissa > 0.0 { widened.max(0.0) } else { widened.min(0.0) }
    }

    pub(crate) fn add(self, other: Scaled, round: Round) -> Scaled {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self };
        }
        let (big, small) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let gap = small.exponent.saturating_sub(big.exponent).max(-200);
        let sum = big.mantissa + small.mantissa * two_to(gap);
        Scaled::new(if sum == 0.0 { sum } else { round.widen(sum) }, big.exponent)
    }

    pub(crate) fn negated(self) -> Scaled {
        Scaled::new(-self.mantissa, self.exponent)
    }

    pub(crate) fn times(self, factor: f64) -> Scaled {
        Scaled::new(self.mantissa * factor, self.exponent)
    }

    pub(crate) fn product(self, other: Scaled, round: Round) -> Scaled {
        if self.is_zero() || other.is_zero() {
            return Scaled::ZERO;
        }
        let exponent = self.exponent.saturating_add(other.exponent);
        Scaled::new(round.widen(self.mantissa * other.mantissa), exponent)
    }

    pub(crate) fn to_wide(self) -> Wide {
        Wide { mantissa: self.mantissa, exponent: self.exponent }
    }

    /// The square root, or 0 for a number below 0.
    pub(crate) fn sqrt(self, round: Round) -> Scaled {
        if self.mantissa <= 0.0 {
            return Scaled::ZERO;
        }
        let root = (self.mantissa * two_to(self.exponent.rem_euclid(2))).sqrt();
        Scaled::new(round.widen(root), self.exponent.div_euclid(2))
    }

    /// About the number's power of ten: for an axis, or for counting digits.
    pub(crate) fn log10(self) -> f64 {
        self.mantissa.abs().log10() + self.exponent as f64 * std::f64::consts::LOG10_2
    }
}

impl PartialOrd for Scaled {
    fn partial_cmp(&self, other: &Scaled) -> Option<Ordering> {
        if !self.mantissa.is_finite() || !other.mantissa.is_finite() {
            return self.mantissa.partial_cmp(&other.mantissa);
        }
        self.add(other.negated(), Round::Nearest).mantissa.partial_cmp(&0.0)
    }
}

impl From<f64> for Scaled {
    fn from(number: f64) -> Scaled {
        Scaled::new(number, 0)
    }
}

impl From<Wide> for Scaled {
    fn from(wide: Wide) -> Scaled {
        Scaled::new(wide.mantissa, wide.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_round_the_way_asked() {
        for top in -40..40 {
            for bottom in 1..40 {
                let exact = Fraction::new(top, bottom);
                let double = |round| Scaled::of(&exact, round).to_f64(round);
                assert_eq!(double(Round::Nearest), top as f64 / bottom as f64);
                assert!(Fraction::try_from(double(Round::Down)).unwrap() <= exact);
                assert!(Fraction::try_from(double(Round::Up)).unwrap() >= exact);
                assert!(double(Round::Up) <= double(Round::Down).next_up());
            }
        }
    }

    #[test]
    fn decimals_beyond_a_double_enclose_the_number() {
        for power in [1, 77, 400, 1000, 5000] {
            for base in [Fraction::new(1, 6), Fraction::new(-37, 18), Fraction::new(1, 10)] {
                let exact = base.pow(power);
                let decimal = |round| Scaled::of(&exact, round).scientific(13, round);
                assert!(decimal(Round::Down).parse::<Fraction>().unwrap() <= exact);
                assert!(decimal(Round::Up).parse::<Fraction>().unwrap() >= exact);
            }
        }
        assert_eq!(Scaled::from(0.375).scientific(3, Round::Up), "3.75e-1");
        assert_eq!(Scaled::from(-1000.0).scientific(2, Round::Down), "-1e3");
        assert_eq!(Scaled::from(0.1).scientific(14, Round::Up), "1.0000000000001e-1");
        assert_eq!(Scaled::from(9.996).scientific(3, Round::Nearest), "1e1");
        // By Python's decimal module.
        let tiny = Scaled::new(1.0, -1_000_000_000_000);
        assert_eq!(tiny.scientific(10, Round::Nearest), "1.044250727e-301029995664");
        assert_eq!((tiny.to_f64(Round::Down), tiny.to_f64(Round::Up)), (0.0, 5e-324));
    }
}
