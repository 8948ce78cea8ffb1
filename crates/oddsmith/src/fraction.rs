//! Exact numbers of any size.

use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::str::FromStr;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::Error;

/// An exact rational number of any size, always in lowest terms.
///
/// The arithmetic operators take fractions by value or by reference; dividing by zero panics, as
/// it does for integers. It parses from `"7/20"`, `"0.35"`, `"3.5e-1"` or `"35%"`.
///
/// ```
/// use oddsmith::Fraction;
///
/// let miss = Fraction::new(5, 6).pow(4);
/// let hit = Fraction::ONE - &miss;
/// assert_eq!(hit.to_string(), "671/1296");
/// assert!(hit > "0.5".parse()?);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fraction(pub(crate) RBig);

/// The largest power of ten that parsing works out.
const MAX_EXPONENT: u32 = 1_000_000;

impl Fraction {
    /// Zero.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::ZERO.to_string(), "0");
    /// ```
    pub const ZERO: Fraction = Fraction(RBig::ZERO);

    /// One.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::ONE.to_string(), "1");
    /// ```
    pub const ONE: Fraction = Fraction(RBig::ONE);

    /// `numerator / denominator`.
    ///
    /// # Panics
    /// If the denominator is 0.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(6, -36).to_string(), "-1/6");
    /// ```
    pub fn new(numerator: i64, denominator: i64) -> Fraction {
        Fraction(RBig::from_parts_signed(numerator.into(), denominator.into()))
    }

    /// The numerator, a whole number that carries the sign.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(-6, 8).numerator().to_i64(), Some(-3));
    /// ```
    pub fn numerator(&self) -> Fraction {
        Fraction(self.0.numerator().clone().into())
    }

    /// The denominator, a positive whole number.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(-6, 8).denominator().to_i64(), Some(4));
    /// ```
    pub fn denominator(&self) -> Fraction {
        Fraction(self.0.denominator().clone().into())
    }

    /// The numerator in two's complement and the denominator unsigned, both as little-endian
    /// bytes: the quick way into another big-number library. Zero may have no bytes.
    ///
    /// ```
    /// let (numerator, denominator) = oddsmith::Fraction::new(1, 258).to_le_bytes();
    /// assert_eq!((numerator, denominator), (vec![1], vec![2, 1]));
    /// ```
    pub fn to_le_bytes(&self) -> (Vec<u8>, Vec<u8>) {
        (self.0.numerator().to_le_bytes().into(), self.0.denominator().to_le_bytes().into())
    }

    /// The nearest double.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(1, 3).to_f64(), 1.0 / 3.0);
    /// ```
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The number, if it is whole and fits.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(6, 2).to_i64(), Some(3));
    /// assert_eq!(oddsmith::Fraction::new(7, 2).to_i64(), None);
    /// ```
    pub fn to_i64(&self) -> Option<i64> {
        self.0.is_int().then(|| self.0.numerator().try_into().ok()).flatten()
    }

    /// The number raised to a power.
    ///
    /// ```
    /// assert_eq!(oddsmith::Fraction::new(1, 6).pow(3).to_string(), "1/216");
    /// ```
    #[must_use]
    pub fn pow(&self, exponent: u32) -> Fraction {
        Fraction(self.0.pow(exponent as _))
    }
}

/// Writes `7/20`, or a whole number without `/1`. With a precision, as in `{:.9}`, writes that
/// many decimals, rounding halves away from zero.
impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match f.precision() {
            Some(decimals) => {
                let scaled = self.0.as_relaxed() * UBig::from(10u8).pow(decimals);
                let digits = scaled.round().into_parts().1.to_string();
                let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + &digits;
                let (whole, part) = digits.split_at(digits.len() - decimals);
                format!("{whole}{}{part}", if decimals > 0 { "." } else { "" })
            }
            None if self.0.is_int() => self.0.numerator().to_string(),
            None => format!("{}/{}", self.0.numerator(), self.0.denominator()),
        };
        f.pad_integral(*self.0.numerator() >= IBig::ZERO, "", text.trim_start_matches('-'))
    }
}

impl fmt::Debug for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Fraction, Error> {
        let (top, bottom) = match (text.split_once('/'), text.trim_end().strip_suffix('%')) {
            (Some(parts), _) => parts,
            (None, Some(percent)) => (percent, "100"),
            (None, None) => (text, "1"),
        };
        match (parse_decimal(top), parse_decimal(bottom)) {
            (Some(top), Some(bottom)) if !bottom.is_zero() => Ok(Fraction(top / bottom)),
            _ => Err(Error::usage(format!("`{text}` is not a number"))
                .with_help("write a number like 12, 7/20, 0.35 or 35%")),
        }
    }
}

fn parse_decimal(text: &str) -> Option<RBig> {
    let text = text.trim();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, part) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{whole}{part}");
    let exponent: i32 = exponent.parse().ok()?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) || exponent.unsigned_abs() > MAX_EXPONENT {
        return None;
    }
    let digits: IBig = digits.parse().ok()?;
    let digits = if mantissa.starts_with('-') { -digits } else { digits };
    let ten = UBig::from(10u8);
    let (up, down) = (exponent.max(0) as usize, (-exponent).max(0) as usize + part.len());
    Some(RBig::from_parts(digits * ten.pow(up), ten.pow(down)))
}

/// The double's exact value: `0.1` is not 1/10. Parse `"0.1"` for that.
impl TryFrom<f64> for Fraction {
    type Error = Error;

    fn try_from(number: f64) -> Result<Fraction, Error> {
        let exact = RBig::try_from(number);
        exact.map(Fraction).map_err(|_| Error::usage(format!("{number} is not a finite number")))
    }
}

macro_rules! from_whole {
    ($($whole:ty)*) => {$(
        impl From<$whole> for Fraction {
            fn from(whole: $whole) -> Fraction {
                Fraction(RBig::from(whole))
            }
        }
    )*};
}
from_whole!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! operator {
    ($Operator:ident $method:ident $Assign:ident $assign:ident) => {
        operator!($Operator $method for Fraction, Fraction);
        operator!($Operator $method for Fraction, &Fraction);
        operator!($Operator $method for &Fraction, Fraction);
        operator!($Operator $method for &Fraction, &Fraction);

        impl $Assign for Fraction {
            fn $assign(&mut self, other: Fraction) {
                self.0.$assign(other.0);
            }
        }

        impl $Assign<&Fraction> for Fraction {
            fn $assign(&mut self, other: &Fraction) {
                self.0.$assign(&other.0);
            }
        }
    };
    ($Operator:ident $method:ident for $Left:ty, $Right:ty) => {
        impl $Operator<$Right> for $Left {
            type Output = Fraction;

            fn $method(self, other: $Right) -> Fraction {
                Fraction((&self.0).$method(&other.0))
            }
        }
    };
}
operator!(Add add AddAssign add_assign);
operator!(Sub sub SubAssign sub_assign);
operator!(Mul mul MulAssign mul_assign);
operator!(Div div DivAssign div_assign);

impl Neg for Fraction {
    type Output = Fraction;

    fn neg(self) -> Fraction {
        Fraction(-self.0)
    }
}

impl Neg for &Fraction {
    type Output = Fraction;

    fn neg(self) -> Fraction {
        Fraction(-&self.0)
    }
}

impl Sum for Fraction {
    fn sum<I: Iterator<Item = Fraction>>(terms: I) -> Fraction {
        terms.fold(Fraction::ZERO, Add::add)
    }
}

impl<'a> Sum<&'a Fraction> for Fraction {
    fn sum<I: Iterator<Item = &'a Fraction>>(terms: I) -> Fraction {
        terms.fold(Fraction::ZERO, Add::add)
    }
}

impl Product for Fraction {
    fn product<I: Iterator<Item = Fraction>>(factors: I) -> Fraction {
        factors.fold(Fraction::ONE, Mul::mul)
    }
}

impl<'a> Product<&'a Fraction> for Fraction {
    fn product<I: Iterator<Item = &'a Fraction>>(factors: I) -> Fraction {
        factors.fold(Fraction::ONE, Mul::mul)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_as_people_write() {
        for text in ["7/20", " 7 / 20 ", "0.35", ".35", "+3.5e-1", "35%", "-7/-20", "0.7/2"] {
            assert_eq!(text.parse::<Fraction>().unwrap(), Fraction::new(7, 20), "{text}");
        }
        for text in ["", ".", "1/0", "1/2/3", "--1", "1,5", "1e999999999", "0x10", "1.-2", "%"] {
            assert!(text.parse::<Fraction>().is_err(), "{text}");
        }
    }

    #[test]
    fn prints_decimals_exactly() {
        assert_eq!(format!("{:.9}", Fraction::new(83, 126)), "0.658730159");
        assert_eq!(format!("{:.2}", Fraction::new(-1, 200)), "-0.01");
        assert_eq!(format!("{:.0}", Fraction::new(5, 2)), "3");
        assert_eq!(format!("{:>6}", Fraction::new(-5, 2)), "  -5/2");
    }
}
