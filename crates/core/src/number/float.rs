//! Doubles that carry a bound on their error and an exponent that does not run out.

use dashu_base::Sign;
use dashu_int::{IBig, UBig, Word};

use super::{Odds, Weight};
use crate::linear::FloatFactors;
use crate::{Figure, Wide};

/// The true value lies within `radius` of `mid`, both times `2^(STRIDE × scale)`.
///
/// Radii are computed with ordinary rounding and leave out terms of second order, each a relative
/// 2^-50 of the radius at most. [`SLACK`] covers that for chains of 10^12 operations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Float {
    mid: f64,
    radius: f64,
    scale: i64,
}

const STRIDE: i64 = 256;
const UP: f64 = power_of_two(STRIDE);
const DOWN: f64 = power_of_two(-STRIDE);
/// The relative error of one rounding.
pub(crate) const ROUNDING: f64 = f64::EPSILON / 2.0;
const SLACK: f64 = 1.001;

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Float {
    /// `value`, give or take `error`. Both are finite.
    pub fn around(value: Wide, error: Wide) -> Float {
        let mut result = Float::exactly(value);
        let error = Float::exactly(error);
        result.add(&Float { mid: 0.0, radius: error.mid.abs(), scale: error.scale });
        result
    }

    pub fn exactly(value: Wide) -> Float {
        let near = Float { mid: value.mantissa, radius: 0.0, scale: 0 }.settled();
        let mid = near.mid * power_of_two(value.exponent.rem_euclid(STRIDE));
        Float { mid, radius: 0.0, scale: near.scale + value.exponent.div_euclid(STRIDE) }.settled()
    }

    /// How far the true value may be from [`Weight::approx`].
    pub fn error(&self) -> Wide {
        Wide { mantissa: self.radius * SLACK, exponent: self.scale * STRIDE }
    }

    pub fn low(&self) -> Wide {
        let low = if self.radius == 0.0 {
            self.mid
        } else {
            (self.mid - self.radius * SLACK).next_down()
        };
        Wide { mantissa: low, exponent: self.scale * STRIDE }
    }

    pub fn high(&self) -> Wide {
        let low = self.negated().low();
        Wide { mantissa: 0.0 - low.mantissa, ..low }
    }

    /// The radius as a share of the size: NaN for an exact 0.
    #[inline]
    pub(crate) fn relative_radius(&self) -> f64 {
        self.radius / self.mid.abs()
    }

    /// `mid × 2^exponent`, give or take a share of that. The exponent is a sum of those that
    /// [`Weight::approx`] gives, and `mid` is 0 or far from both ends of a double's range.
    #[inline]
    pub(crate) fn within_share(mid: f64, exponent: i64, share: f64) -> Float {
        let near = Float { mid, radius: 0.0, scale: exponent / STRIDE }.settled();
        Float { radius: share * near.mid.abs(), ..near }.settled()
    }

    /// The middle, as if it were the true value.
    #[inline]
    pub(crate) fn middle(&self) -> Float {
        Float { radius: 0.0, ..*self }.settled()
    }

    /// The radius as a number. It has no [`SLACK`], which would compound along a chain of solves.
    #[inline]
    pub(crate) fn radius(&self) -> Float {
        Float { mid: self.radius, radius: 0.0, scale: self.scale }.settled()
    }

    /// No less than the size of the true value.
    #[inline]
    pub(crate) fn largest_size(&self) -> Float {
        Float { mid: self.mid.abs() + self.radius, radius: 0.0, scale: self.scale }
    }

    /// Adds the size of the middle of `error` to the radius.
    #[inline]
    pub(crate) fn widen(&mut self, error: &Float) {
        self.absorb(Float { mid: 0.0, radius: error.mid.abs(), scale: error.scale });
    }

    /// The middle over `2^exponent`, for an exponent that [`Weight::approx`] gave. It may underflow.
    #[inline]
    pub(crate) fn over_power(&self, exponent: i64) -> f64 {
        match self.scale * STRIDE - exponent {
            0 => self.mid,
            exponent => Wide { mantissa: self.mid, exponent }.to_f64(),
        }
    }

    /// Undoes [`Float::over_power`].
    #[inline]
    pub(crate) fn times_power(mid: f64, exponent: i64) -> Float {
        Float { mid, radius: 0.0, scale: exponent / STRIDE }.settled()
    }

    /// In 14 bytes, with the radius rounded up to 21 bits. None if the exponent is too far out.
    #[inline]
    pub(crate) fn shortened(&self) -> Option<(f64, u32, i16)> {
        let radius = self.radius.to_bits().div_ceil(1 << 31);
        Some((self.mid, radius.try_into().ok()?, self.scale.try_into().ok()?))
    }

    /// Undoes [`Float::shortened`].
    #[inline]
    pub(crate) fn lengthened(mid: f64, radius: u32, scale: i16) -> Float {
        Float { mid, radius: f64::from_bits(u64::from(radius) << 31), scale: scale.into() }
    }

    pub(super) fn of_digits(digits: &[Word]) -> Float {
        let dropped = digits.len().saturating_sub(1 + 64 / Word::BITS as usize);
        let base = power_of_two(i64::from(Word::BITS));
        let top = digits[dropped..].iter().rev().fold(0.0, |top, &digit| top * base + digit as f64);
        let exact = top < power_of_two(53);
        let value = Float::exactly(Wide {
            mantissa: top,
            exponent: dropped as i64 * i64::from(Word::BITS),
        });
        Float { radius: if exact { 0.0 } else { 4.0 * ROUNDING * value.mid }, ..value }
    }

    /// Keeps the size between `DOWN` and `UP`, so that no product overflows or underflows.
    ///
    /// The rare cases here and in `absorb` take no `Float` as an argument. That would keep every
    /// result in memory, and make each operation three times as slow.
    #[inline(always)]
    fn settled(mut self) -> Float {
        loop {
            let size = self.mid.abs() + self.radius;
            if (DOWN..UP).contains(&size) {
                return self;
            }
            std::hint::cold_path();
            let (by, step) = match size {
                0.0 => return Float::default(),
                ..DOWN => (UP, -1),
                UP..=f64::MAX => (DOWN, 1),
                _ => return self,
            };
            self = Float { mid: self.mid * by, radius: self.radius * by, scale: self.scale + step };
        }
    }

    /// Adds a term that need not be settled.
    #[inline(always)]
    fn absorb(&mut self, term: Float) {
        if self.scale != term.scale {
            let mut sum = *self;
            sum.absorb_distant(term.mid, term.radius, term.scale);
            (self.mid, self.radius, self.scale) = (sum.mid, sum.radius, sum.scale);
            return;
        }
        let mid = self.mid + term.mid;
        // An addition errs by no more than its smaller term, which keeps a long sum of tiny terms tight.
        let smaller = least(self.mid.abs(), term.mid.abs());
        let radius = self.radius + term.radius + least(ROUNDING * mid.abs(), smaller);
        *self = Float { mid, radius, scale: self.scale }.settled();
    }

    #[inline(never)]
    fn absorb_distant(&mut self, mid: f64, radius: f64, scale: i64) {
        let mut term = Float { mid, radius, scale }.settled();
        let is_zero = |value: &Float| value.mid == 0.0 && value.radius == 0.0;
        if is_zero(&term) {
            return;
        }
        if is_zero(self) {
            *self = term;
            return;
        }
        if term.scale > self.scale {
            std::mem::swap(self, &mut term);
        }
        match self.scale - term.scale {
            gap @ 0..=2 => {
                let by = power_of_two(-STRIDE * gap);
                self.absorb(Float {
                    mid: term.mid * by,
                    radius: term.radius * by,
                    scale: self.scale,
                });
            }
            _ => self.radius += DOWN * DOWN,
        }
    }

    #[inline]
    fn times_odds(&self, odds: Odds) -> Float {
        let factor = odds.to_f64();
        let mid = self.mid * factor;
        let roundings = match odds {
            _ if odds.num == odds.den => 0.0,
            _ if (odds.num | odds.den) >> 53 == 0 => 2.0 * ROUNDING,
            _ => 4.0 * ROUNDING,
        };
        Float { mid, radius: self.radius * factor + roundings * mid.abs(), scale: self.scale }
    }

    #[inline]
    fn times(&self, other: &Float) -> Float {
        let mid = self.mid * other.mid;
        let carried =
            self.radius * (other.mid.abs() + other.radius) + other.radius * self.mid.abs();
        Float { mid, radius: carried + ROUNDING * mid.abs(), scale: self.scale + other.scale }
    }
}

/// `f64::min` also sorts out NaNs, which costs several instructions.
#[inline]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl Weight for Float {
    type Factors = FloatFactors;

    #[inline]
    fn zero() -> Float {
        Float::default()
    }

    #[inline]
    fn whole(value: i64) -> Float {
        let mid = value as f64;
        let radius = if value.unsigned_abs() >> 53 == 0 { 0.0 } else { ROUNDING * mid.abs() };
        Float { mid, radius, scale: 0 }
    }

    fn fraction(num: &IBig, den: &UBig) -> Float {
        let (sign, digits) = num.as_sign_words();
        let mut size = Float::of_digits(digits);
        if let (false, Some(unit)) = (den.is_one(), Float::of_digits(den.as_words()).inverse()) {
            size = size.mul(&unit);
        }
        if sign == Sign::Negative { size.negated() } else { size }
    }

    #[inline]
    fn add(&mut self, other: &Float) {
        self.absorb(*other);
    }

    #[inline(always)]
    fn add_scaled(&mut self, other: &Float, odds: Odds) {
        self.absorb(other.times_odds(odds));
    }

    #[inline(always)]
    fn add_product(&mut self, a: &Float, b: &Float) {
        self.absorb(a.times(b));
    }

    #[inline]
    fn scaled(&self, odds: Odds) -> Float {
        self.times_odds(odds).settled()
    }

    #[inline]
    fn mul(&self, other: &Float) -> Float {
        self.times(other).settled()
    }

    #[inline]
    fn negated(&self) -> Float {
        Float { mid: 0.0 - self.mid, ..*self }
    }

    #[inline]
    fn sub(&mut self, other: &Float) {
        self.absorb(other.negated());
    }

    fn inverse(&self) -> Option<Float> {
        let nearest = self.mid.abs() - self.radius * SLACK;
        let mid = 1.0 / self.mid;
        let radius = mid.abs() * (self.radius / nearest + ROUNDING);
        (nearest > self.mid.abs() / 1024.0)
            .then(|| Float { mid, radius, scale: -self.scale }.settled())
    }

    #[inline]
    fn approx(&self) -> Wide {
        Wide { mantissa: self.mid, exponent: self.scale * STRIDE }
    }

    fn figure(&self) -> Option<Figure> {
        Some(Figure::Bounded { value: self.approx(), low: self.low(), high: self.high() })
    }
}
