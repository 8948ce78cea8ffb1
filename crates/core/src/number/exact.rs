//! Fractions that are reduced only when someone asks.

use dashu_base::{Gcd, Sign};
use dashu_int::{IBig, UBig, Word};
use dashu_ratio::RBig;

use super::denominator::Denominator;
use super::limbs::Digits;
use super::{Float, Odds, Weight, limbs};
use crate::linear::ExactFactors;
use crate::{Figure, Wide};

#[derive(Clone, Debug, Default)]
pub struct Exact {
    /// Without leading zeros.
    digits: Digits,
    den: Denominator,
    negative: bool,
}

impl Exact {
    /// Not reduced against [`Exact::denominator`].
    #[inline]
    pub fn numerator(&self) -> IBig {
        IBig::from_sign_words(Sign::from(self.negative), &self.digits)
    }

    pub fn denominator(&self) -> &UBig {
        self.den.value()
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    pub fn is_negative(&self) -> bool {
        self.negative && !self.is_zero()
    }

    pub fn to_fraction(&self) -> RBig {
        RBig::from_parts(self.numerator(), self.denominator().clone())
    }

    pub fn to_float(&self) -> Float {
        let mut result = Float::of_digits(&self.digits);
        for (factor, exponent) in self.den.powers() {
            let unit = Float::of_digits(factor.as_words()).inverse().unwrap_or_else(Float::one);
            result = result.mul(&unit.pow(exponent));
        }
        if self.negative { result.negated() } else { result }
    }

    /// A whole number over the same denominator as `self`.
    #[inline]
    pub fn with_numerator(&self, numerator: &IBig) -> Exact {
        let (sign, digits) = numerator.as_sign_words();
        Exact {
            digits: Digits::from_slice(digits),
            den: self.den.clone(),
            negative: sign == Sign::Negative,
        }
    }

    /// The numerators of `values` over one denominator, and 1 over that denominator.
    pub fn over_common_denominator<'a>(
        values: impl Iterator<Item = &'a Exact> + Clone,
    ) -> (Vec<IBig>, Exact) {
        let one = Denominator::default();
        let mut unit = Exact::one();
        let mut last = &one;
        for value in values.clone().filter(|value| !value.is_zero()) {
            if !std::mem::replace(&mut last, &value.den).is(&value.den) {
                let parts = [&unit.den, &value.den, &one];
                unit.den = Denominator::align(parts, 1, |to| to.common.clone());
            }
        }
        let numerator = |value: &Exact| {
            if value.is_zero() || value.den.is(&unit.den) {
                return value.numerator();
            }
            Denominator::align([&unit.den, &value.den, &one], 1, |to| {
                value.numerator() * &to.term_by
            })
        };
        (values.map(numerator).collect(), unit)
    }

    /// `self += a × b / (b_den × small)`.
    #[inline]
    fn accumulate(
        &mut self,
        a: &Exact,
        b: &[Word],
        b_den: &Denominator,
        small: u64,
        negative: bool,
    ) {
        if a.is_zero() || b.is_empty() {
            return;
        }
        if self.is_zero() {
            (self.den, self.negative) = (Denominator::default(), negative);
        }
        let Exact { digits, den, negative: sum_negative } = self;
        let common = Denominator::align([den, &a.den, b_den], small, |to| {
            if !digits.is_empty()
                && let Some(sum_by) = to.sum_by()
            {
                limbs::scale(digits, sum_by.as_words());
            }
            let (mut long, mut short) = (&a.digits[..], b);
            if long.len() < short.len() {
                std::mem::swap(&mut long, &mut short);
            }
            let aligned;
            if !to.term_by.is_one() {
                aligned = UBig::from_words(short) * &to.term_by;
                short = aligned.as_words();
            }
            if negative == *sum_negative {
                limbs::add_product(digits, long, short);
            } else {
                let mut term = Digits::new();
                limbs::add_product(&mut term, long, short);
                *sum_negative ^= limbs::subtract(digits, term);
            }
            (!to.common.is(den)).then(|| to.common.clone())
        });
        if let Some(common) = common {
            *den = common;
        }
    }
}

impl Weight for Exact {
    type Factors = ExactFactors;

    // Its size with 64-bit pointers.
    const OWN_WORDS: usize = 5;

    #[inline]
    fn zero() -> Exact {
        Exact::default()
    }

    fn whole(value: i64) -> Exact {
        Exact::zero().with_numerator(&value.into())
    }

    fn fraction(num: &IBig, den: &UBig) -> Exact {
        Exact { den: Denominator::of(den), ..Exact::zero().with_numerator(num) }
    }

    fn add(&mut self, other: &Exact) {
        if self.den.is(&other.den) && self.negative == other.negative {
            limbs::add_product(&mut self.digits, &other.digits, &[1]);
        } else {
            self.add_scaled(other, Odds::ONE);
        }
    }

    fn add_scaled(&mut self, other: &Exact, odds: Odds) {
        let num = UBig::from(odds.num);
        self.accumulate(other, num.as_words(), &Denominator::default(), odds.den, other.negative);
    }

    fn add_product(&mut self, a: &Exact, b: &Exact) {
        let counts = |value: &Exact| !value.negative && value.den.is(&Denominator::default());
        if counts(self) && counts(a) && counts(b) {
            return limbs::add_product(&mut self.digits, &a.digits, &b.digits);
        }
        self.accumulate(a, &b.digits, &b.den, 1, a.negative != b.negative);
    }

    fn negated(&self) -> Exact {
        Exact { negative: !self.negative, ..self.clone() }
    }

    fn inverse(&self) -> Option<Exact> {
        let (num, den) = self.to_fraction().into_parts();
        let (sign, num) = num.into_parts();
        (!num.is_zero()).then(|| Exact::fraction(&IBig::from_parts(sign, den), &num))
    }

    fn approx(&self) -> Wide {
        self.to_float().approx()
    }

    fn figure(&self) -> Option<Figure> {
        Some(Figure::Exact(self.to_fraction()))
    }

    #[inline]
    fn words(&self) -> usize {
        limbs::words(&self.digits)
    }

    fn align_all(weights: &mut [&mut Exact]) {
        let mut seen = foldhash::HashSet::default();
        let mut distinct: Vec<&Denominator> = weights.iter().map(|weight| &weight.den).collect();
        distinct.dedup_by(|a, b| a.is(b));
        distinct.retain(|den| seen.insert(den.address()));
        // A few are cheaper to align as they meet.
        if distinct.len() <= 3 + weights.len() / 4096 {
            return;
        }
        let common =
            distinct.into_iter().fold(Denominator::default(), |common, den| common.join(den));
        let one = Denominator::default();
        for weight in weights.iter_mut().filter(|weight| !weight.den.is(&common)) {
            if !weight.is_zero() {
                Denominator::align([&common, &weight.den, &one], 1, |to| {
                    limbs::scale(&mut weight.digits, to.term_by.as_words())
                });
            }
            weight.den = common.clone();
        }
    }

    fn tidy(weights: &mut [&mut Exact]) {
        let Some(first) = weights.first() else { return };
        let mut shared = first.den.clone();
        let mut last = shared.clone();
        for weight in weights.iter() {
            if !weight.den.is(&last) {
                last = weight.den.clone();
                shared = shared.meet(&last);
            }
        }
        let mut common = shared.value().clone();
        for weight in weights.iter() {
            let left = UBig::from_words(&weight.digits) % &common;
            if !left.is_zero() {
                common = common.gcd(left);
            }
            if common.is_one() {
                return;
            }
        }
        let part = shared.within(common);
        let mut reduced = last.without(&part);
        for weight in weights {
            if !weight.den.is(&last) {
                last = weight.den.clone();
                reduced = last.without(&part);
            }
            weight.den = reduced.clone();
            weight.digits = (UBig::from_words(&weight.digits) / part.value()).as_words().into();
        }
    }
}
