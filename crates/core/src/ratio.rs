//! The numbers that models compute with.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_base::{BitTest, Signed, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

/// A fraction in lowest terms, each part of at most [`Ratio::MOST_BITS`] bits. An operation gives
/// none if its result is larger, or if it divides by zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ratio(Parts);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Parts {
    /// A numerator and a positive denominator.
    Short(i64, i64),
    /// Only for what `Short` cannot hold.
    Long(Arc<RBig>),
}

impl Ratio {
    pub const MOST_BITS: usize = 4096;
    pub const ZERO: Ratio = Ratio::whole(0);
    pub const ONE: Ratio = Ratio::whole(1);

    pub const fn whole(num: i64) -> Ratio {
        Ratio(Parts::Short(num, 1))
    }

    pub fn new(num: i128, den: i128) -> Option<Ratio> {
        if let (Ok(num), Ok(den @ 1..)) = (i64::try_from(num), i64::try_from(den)) {
            let common = dashu_base::Gcd::gcd(num.unsigned_abs(), den as u64) as i64;
            return Some(Ratio(Parts::Short(num / common, den / common)));
        }
        (den != 0).then(|| Ratio::from_big(RBig::from_parts_signed(num.into(), den.into())))?
    }

    pub fn from_big(value: RBig) -> Option<Ratio> {
        let (num, den) = (value.numerator(), value.denominator());
        if let (Ok(num), Ok(den)) = (num.try_into(), den.try_into()) {
            return Some(Ratio(Parts::Short(num, den)));
        }
        let fits = num.unsigned_abs().bit_len().max(den.bit_len()) <= Ratio::MOST_BITS;
        fits.then(|| Ratio(Parts::Long(Arc::new(value))))
    }

    /// The numerator and the denominator, if both fit in 64 bits.
    #[inline]
    pub fn parts(&self) -> Option<(i64, i64)> {
        match self.0 {
            Parts::Short(num, den) => Some((num, den)),
            Parts::Long(_) => None,
        }
    }

    /// The number, if it is whole and fits in 64 bits.
    #[inline]
    pub fn as_whole(&self) -> Option<i64> {
        self.parts().filter(|parts| parts.1 == 1).map(|parts| parts.0)
    }

    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Parts::Short(_, den) => *den == 1,
            Parts::Long(value) => value.is_int(),
        }
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Parts::Short(num, _) => *num < 0,
            Parts::Long(value) => value.numerator().is_negative(),
        }
    }

    pub fn floor(&self) -> Ratio {
        match &self.0 {
            Parts::Short(num, den) => Ratio::whole(num.div_euclid(*den)),
            Parts::Long(value) => Ratio::of_whole(value.floor()),
        }
    }

    pub fn ceil(&self) -> Ratio {
        self.negated().floor().negated()
    }

    /// The floor, or the nearest that 64 bits hold.
    pub fn saturating_floor(&self) -> i64 {
        self.floor().as_whole().unwrap_or(if self.is_negative() { i64::MIN } else { i64::MAX })
    }

    pub fn negated(&self) -> Ratio {
        match self.0 {
            Parts::Short(num, den) if num != i64::MIN => Ratio(Parts::Short(-num, den)),
            _ => Ratio::from_big(-self.to_big()).expect("a sign takes no bits"),
        }
    }

    pub fn checked_add(&self, other: &Ratio) -> Option<Ratio> {
        self.combined(other, |[a, b, c, d]| (a * d + c * b, b * d), |a, b| a + b)
    }

    pub fn checked_sub(&self, other: &Ratio) -> Option<Ratio> {
        self.combined(other, |[a, b, c, d]| (a * d - c * b, b * d), |a, b| a - b)
    }

    pub fn checked_mul(&self, other: &Ratio) -> Option<Ratio> {
        self.combined(other, |[a, b, c, d]| (a * c, b * d), |a, b| a * b)
    }

    pub fn checked_div(&self, other: &Ratio) -> Option<Ratio> {
        let short = |[a, b, c, d]: [i128; 4]| (a * d * c.signum(), b * c.abs());
        (*other != Ratio::ZERO).then(|| self.combined(other, short, |a, b| a / b))?
    }

    /// The nearest double, which may be 0 or infinite.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Parts::Short(num, den) => *num as f64 / *den as f64,
            Parts::Long(value) => value.to_f64().value(),
        }
    }

    pub fn to_big(&self) -> RBig {
        match &self.0 {
            Parts::Short(num, den) => RBig::from_parts((*num).into(), den.unsigned_abs().into()),
            Parts::Long(value) => (**value).clone(),
        }
    }

    fn of_whole(value: IBig) -> Ratio {
        Ratio::from_big(value.into()).expect("a rounded fraction is no longer than its numerator")
    }

    fn combined(
        &self,
        other: &Ratio,
        short: impl Fn([i128; 4]) -> (i128, i128),
        long: impl Fn(RBig, RBig) -> RBig,
    ) -> Option<Ratio> {
        let Some(((a, b), (c, d))) = self.parts().zip(other.parts()) else {
            return Ratio::from_big(long(self.to_big(), other.to_big()));
        };
        let (num, den) = short([a, b, c, d].map(i128::from));
        Ratio::new(num, den)
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Ratio) -> Ordering {
        let times = |a: i64, b: i64| i128::from(a) * i128::from(b);
        match (&self.0, &other.0) {
            (Parts::Short(a, b), Parts::Short(c, d)) => times(*a, *d).cmp(&times(*c, *b)),
            (Parts::Long(left), Parts::Long(right)) => left.cmp(right),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Parts::Short(num, 1) => write!(f, "{num}"),
            Parts::Short(num, den) => write!(f, "{num}/{den}"),
            Parts::Long(value) => write!(f, "{value}"),
        }
    }
}
