//! The numbers that models compute with.

use std::cmp::Ordering;
use std::fmt;

use dashu_ratio::RBig;

/// A fraction of 64-bit whole numbers, in lowest terms with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio {
    num: i64,
    den: i64,
}

impl Ratio {
    pub const ZERO: Ratio = Ratio::whole(0);
    pub const ONE: Ratio = Ratio::whole(1);

    pub const fn whole(num: i64) -> Ratio {
        Ratio { num, den: 1 }
    }

    /// For the parts of another ratio.
    pub const fn from_lowest_terms(num: i64, den: i64) -> Ratio {
        Ratio { num, den }
    }

    /// `num / den`, unless `den` is 0 or the lowest terms pass 64 bits.
    pub fn new(num: i128, den: i128) -> Option<Ratio> {
        if den == 0 {
            return None;
        }
        let (mut a, mut b) = (num.unsigned_abs(), den.unsigned_abs());
        while b != 0 {
            (a, b) = (b, a % b);
        }
        let common = i128::try_from(a).ok()? * den.signum();
        let num = num.checked_div(common)?.try_into().ok()?;
        Some(Ratio { num, den: den.checked_div(common)?.try_into().ok()? })
    }

    pub fn num(self) -> i64 {
        self.num
    }

    pub fn den(self) -> i64 {
        self.den
    }

    pub fn as_whole(self) -> Option<i64> {
        (self.den == 1).then_some(self.num)
    }

    pub fn floor(self) -> i64 {
        self.num.div_euclid(self.den)
    }

    pub fn ceil(self) -> i64 {
        self.floor() + i64::from(self.den != 1)
    }

    pub fn checked_add(self, other: Ratio) -> Option<Ratio> {
        let (left, right) = self.crossed(other);
        Ratio::new(left + right, i128::from(self.den) * i128::from(other.den))
    }

    pub fn checked_sub(self, other: Ratio) -> Option<Ratio> {
        let (left, right) = self.crossed(other);
        Ratio::new(left - right, i128::from(self.den) * i128::from(other.den))
    }

    pub fn checked_mul(self, other: Ratio) -> Option<Ratio> {
        let wide = |a: i64, b: i64| i128::from(a) * i128::from(b);
        Ratio::new(wide(self.num, other.num), wide(self.den, other.den))
    }

    pub fn checked_div(self, other: Ratio) -> Option<Ratio> {
        let (left, right) = self.crossed(other);
        Ratio::new(left, right)
    }

    /// Both numerators over the product of the denominators.
    pub fn crossed(self, other: Ratio) -> (i128, i128) {
        (i128::from(self.num) * i128::from(other.den), i128::from(other.num) * i128::from(self.den))
    }

    pub fn to_f64(self) -> f64 {
        self.num as f64 / self.den as f64
    }

    pub fn to_big(self) -> RBig {
        RBig::from_parts(self.num.into(), self.den.unsigned_abs().into())
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Ratio) -> Ordering {
        let (left, right) = self.crossed(*other);
        left.cmp(&right)
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.den {
            1 => write!(f, "{}", self.num),
            den => write!(f, "{}/{den}", self.num),
        }
    }
}
