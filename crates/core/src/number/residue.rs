//! Fractions modulo a prime.

use std::cell::Cell;

use dashu_base::Sign;
use dashu_int::{IBig, UBig};

use super::{Odds, Weight};
use crate::linear::ResidueFactors;
use crate::{Figure, Wide};

/// Numerator and denominator stay apart, which saves an inversion at every step. A denominator
/// of 0 spreads to everything computed from it, so a division by the prime is never missed.
#[derive(Clone, Copy, Debug)]
pub struct Residue {
    num: u64,
    den: u64,
}

thread_local! {
    static PRIME: Cell<u64> = const { Cell::new(2) };
}

impl Residue {
    /// Runs `work` with residues taken modulo `prime`, which is below 2^63. They mean nothing
    /// outside it, nor on another thread.
    pub fn modulo<T>(prime: u64, work: impl FnOnce() -> T) -> T {
        let outer = PRIME.replace(prime);
        let result = work();
        PRIME.set(outer);
        result
    }

    pub fn prime() -> u64 {
        PRIME.get()
    }

    /// Numerator and denominator, both below the prime.
    pub(crate) fn parts(&self) -> (u64, u64) {
        (self.num, self.den)
    }

    /// None if the denominator is a multiple of the prime.
    pub fn value(&self) -> Option<u64> {
        let unit = Residue { num: self.den, den: 1 }.pow(Residue::prime() - 2);
        (self.den != 0).then(|| product(self.num, unit.num))
    }
}

#[inline]
fn product(a: u64, b: u64) -> u64 {
    match a.checked_mul(b) {
        Some(small) => small % Residue::prime(),
        None => (u128::from(a) * u128::from(b) % u128::from(Residue::prime())) as u64,
    }
}

impl Weight for Residue {
    type Factors = ResidueFactors;

    const PORTABLE: bool = false;

    fn zero() -> Residue {
        Residue { num: 0, den: 1 }
    }

    fn whole(value: i64) -> Residue {
        Residue { num: value.rem_euclid(Residue::prime() as i64) as u64, den: 1 }
    }

    fn fraction(num: &IBig, den: &UBig) -> Residue {
        let (sign, size) = num.clone().into_parts();
        let size = Residue { num: size % Residue::prime(), den: den % Residue::prime() };
        if sign == Sign::Negative { size.negated() } else { size }
    }

    fn add(&mut self, other: &Residue) {
        let (num, den) = if self.den == other.den {
            (self.num + other.num, self.den)
        } else {
            (
                product(self.num, other.den) + product(other.num, self.den),
                product(self.den, other.den),
            )
        };
        *self = Residue { num: num.checked_sub(Residue::prime()).unwrap_or(num), den };
    }

    fn add_scaled(&mut self, other: &Residue, odds: Odds) {
        self.add(&other.scaled(odds));
    }

    fn add_product(&mut self, a: &Residue, b: &Residue) {
        self.add(&a.mul(b));
    }

    fn scaled(&self, odds: Odds) -> Residue {
        self.mul(&Residue { num: odds.num, den: odds.den })
    }

    fn mul(&self, other: &Residue) -> Residue {
        Residue { num: product(self.num, other.num), den: product(self.den, other.den) }
    }

    fn negated(&self) -> Residue {
        Residue { num: product(self.num, Residue::prime() - 1), den: self.den }
    }

    fn inverse(&self) -> Option<Residue> {
        (self.num != 0 && self.den != 0).then_some(Residue { num: self.den, den: self.num })
    }

    fn approx(&self) -> Wide {
        Wide::from(1.0)
    }

    fn figure(&self) -> Option<Figure> {
        self.value().map(Figure::Residue)
    }
}
