//! A number in a distribution: exact until it meets a float.

use oddsmith_core::{Exact, Float, Weight};

use crate::{Figure, Fraction, work};

#[derive(Clone, Debug)]
pub(crate) enum Chance {
    Exact(Exact),
    Float(Float),
}

impl Chance {
    pub(crate) fn zero() -> Chance {
        Chance::Exact(Exact::zero())
    }

    pub(crate) fn one() -> Chance {
        Chance::Exact(Exact::one())
    }

    pub(crate) fn of(number: &Fraction) -> Chance {
        Chance::Exact(Exact::fraction(number.0.numerator(), number.0.denominator()))
    }

    pub(crate) fn sum<'a>(terms: impl IntoIterator<Item = &'a Chance>) -> Chance {
        let mut sum = Chance::zero();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }

    pub(crate) fn to_float(&self) -> Float {
        match self {
            Chance::Exact(exact) => exact.to_float(),
            Chance::Float(float) => *float,
        }
    }

    pub(crate) fn to_f64(&self) -> f64 {
        self.to_float().approx().to_f64()
    }

    pub(crate) fn add(&mut self, other: &Chance) {
        match (&mut *self, other) {
            (Chance::Exact(sum), Chance::Exact(other)) => sum.add(other),
            _ => {
                let mut sum = self.to_float();
                sum.add(&other.to_float());
                *self = Chance::Float(sum);
            }
        }
    }

    pub(crate) fn add_product(&mut self, a: &Chance, b: &Chance) {
        match (&mut *self, a, b) {
            (Chance::Exact(sum), Chance::Exact(a), Chance::Exact(b)) => sum.add_product(a, b),
            _ => self.add(&a.times(b)),
        }
    }

    pub(crate) fn times(&self, other: &Chance) -> Chance {
        match (self, other) {
            (Chance::Exact(a), Chance::Exact(b)) => Chance::Exact(a.mul(b)),
            _ => Chance::Float(self.to_float().mul(&other.to_float())),
        }
    }

    pub(crate) fn minus(&self, other: &Chance) -> Chance {
        let mut difference = self.clone();
        difference.add_product(other, &Chance::Exact(Exact::whole(-1)));
        difference
    }

    /// None if it is, or may be, zero.
    pub(crate) fn inverse(&self) -> Option<Chance> {
        match self {
            Chance::Exact(exact) => exact.inverse().map(Chance::Exact),
            Chance::Float(float) => float.inverse().map(Chance::Float),
        }
    }

    /// As any number.
    pub(crate) fn figure(&self) -> Figure {
        match self {
            Chance::Exact(exact) => work::figure(exact),
            Chance::Float(float) => work::figure(float),
        }
    }

    /// As a number between 0 and 1.
    pub(crate) fn probability(&self) -> Figure {
        match self {
            Chance::Exact(exact) => work::figure(exact),
            Chance::Float(float) => work::chance(float),
        }
    }
}

/// The weights that chances are handed to the solvers in.
pub(crate) trait Arithmetic: Weight {
    /// None if the chance is a float and this is exact.
    fn from_chance(chance: &Chance) -> Option<Self>;
    fn into_chance(self) -> Chance;
}

impl Arithmetic for Exact {
    fn from_chance(chance: &Chance) -> Option<Exact> {
        if let Chance::Exact(exact) = chance { Some(exact.clone()) } else { None }
    }

    fn into_chance(self) -> Chance {
        Chance::Exact(self)
    }
}

impl Arithmetic for Float {
    fn from_chance(chance: &Chance) -> Option<Float> {
        Some(chance.to_float())
    }

    fn into_chance(self) -> Chance {
        Chance::Float(self)
    }
}
