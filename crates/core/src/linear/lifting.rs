//! Large systems of whole numbers, by Dixon's p-adic lifting.
//!
//! One elimination modulo a prime gives the solution digit by digit, while what is left of the
//! right side is kept exactly. Digits have either sign, so if the solution is whole, that
//! remainder comes to zero: this is the only way to finish, and it is a proof. If the digits look
//! like fractions instead, the right side is multiplied by their denominator and lifted again.

use std::cell::RefCell;

use dashu_base::DivRem;
use dashu_int::{IBig, UBig};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::adjugate::words;
use super::elimination::Triangles;
use super::modular::Modulo;
use super::pattern::Pattern;
use super::reconstruction::denominator;
use super::{Link, OUT, Side, System};
use crate::number::limbs;
use crate::{Exact, Halt, Meter, Weight};

/// The next is tried if one divides a pivot.
const PRIMES: [u64; 4] = [(1 << 62) - 57, (1 << 62) - 87, (1 << 62) - 117, (1 << 62) - 143];
/// Random sums of the unknowns that a denominator is taken from. Each lacks a prime factor q of
/// the common one with chance 1/q.
const PROBES: u64 = 6;

pub struct Lifting {
    pattern: Pattern,
    triangles: Triangles<u64>,
    prime: u64,
    /// 1 over the prime, modulo 2^128.
    reciprocal: i128,
    chances: Vec<UBig>,
    /// The chances that fit 32 bits, and 0 for the others.
    short_chances: Vec<u32>,
    long_links: Vec<Link>,
    /// The denominator that earlier solutions needed, and 1 over it. Later ones seldom need more.
    known: RefCell<(UBig, Exact)>,
}

/// What is left of each equation's right side: `long + short`.
struct Remainders {
    /// Empty as long as all are zero.
    long: Vec<IBig>,
    short: Vec<i128>,
}

impl Lifting {
    pub fn new(system: System<UBig>, meter: &Meter) -> Result<Lifting, Halt> {
        let pattern = Pattern::required(system.size, &system.links, meter)?;
        let chances = system.chances;
        for prime in PRIMES {
            let residues: Vec<u64> = chances.iter().map(|chance| chance % prime).collect();
            let Some(triangles) = Triangles::new(&Modulo(prime), &pattern, &residues, meter)?
            else {
                continue;
            };
            let short_chances: Vec<u32> =
                chances.iter().map(|chance| chance.try_into().unwrap_or(0)).collect();
            let is_long = |link: &&Link| short_chances[link.chance as usize] == 0;
            // Newton's method doubles the correct bits each time.
            let refine =
                |x: i128, _| x.wrapping_mul(2i128.wrapping_sub(x.wrapping_mul(i128::from(prime))));
            return Ok(Lifting {
                long_links: pattern.links.iter().filter(is_long).copied().collect(),
                reciprocal: (0..7).fold(1, refine),
                known: RefCell::new((UBig::ONE, Exact::one())),
                pattern,
                triangles,
                prime,
                chances,
                short_chances,
            });
        }
        Err(Halt::NotInvertible)
    }

    /// Numerators, and 1 over their denominator.
    pub fn solve(
        &self,
        side: Side,
        right: &[IBig],
        meter: &Meter,
    ) -> Result<(Vec<IBig>, Exact), Halt> {
        let (den, unit) = &mut *self.known.borrow_mut();
        let mut digits = Vec::new();
        while let Some(missing) = self.lift(side, right, den, &mut digits, meter)? {
            *unit = unit.mul(&Exact::fraction(&IBig::ONE, &missing));
            *den *= missing;
        }
        let mut solution = vec![IBig::ZERO; right.len()];
        for (step, &state) in self.pattern.order.iter().enumerate() {
            meter.spend((digits.len() * (10 + digits.len())) as u64)?;
            let own = digits.iter().map(|row| i128::from(row[step]));
            solution[state as usize] = match digits.len() {
                ..=2 => own.rfold(0, |high, low| high * i128::from(self.prime) + low).into(),
                _ => self.number(own),
            };
        }
        Ok((solution, unit.clone()))
    }

    /// Finds the digits of the solution times `den`, or else a factor that `den` lacks.
    fn lift(
        &self,
        side: Side,
        right: &[IBig],
        den: &UBig,
        digits: &mut Vec<Vec<i64>>,
        meter: &Meter,
    ) -> Result<Option<UBig>, Halt> {
        let size = right.len();
        let den_words = limbs::words(den.as_words()) as u64;
        meter.spend(right.iter().map(|value| 10 + words(value) * den_words).sum())?;
        let scaled = self.pattern.order.iter().map(|&state| &right[state as usize] * den);
        let mut left = Remainders::of(scaled);
        let longest = left.long.iter().map(words).max().unwrap_or(0) as usize;
        let mut next_look = longest + 2;
        let (mut sums, mut found) = (vec![0; size], vec![0; size]);
        let step_work =
            (3 * self.pattern.entries + 3 * self.pattern.links.len() + 30 * size) as u64;
        let mut first_probe = Vec::new();
        digits.clear();
        while left.short.iter().any(|&short| short != 0) || !left.long.iter().all(IBig::is_zero) {
            if digits.len() >= next_look {
                next_look += 1 + next_look / 5;
                first_probe.extend(digits[first_probe.len()..].iter().map(|row| probe(row, 0)));
                if let Some(missing) = self.missing_factor(digits, &first_probe, meter)? {
                    return Ok(Some(missing));
                }
            }
            // The digits, then the numbers made of them, then the caller's copy.
            meter.control.allow(24 * size as u64 * digits.len().max(longest) as u64)?;
            let mut work = step_work;
            for (long, short) in left.nonzero_long() {
                work += 20 + 3 * words(long);
                *short += take_digit(long, self.prime);
            }
            for (sum, short) in sums.iter_mut().zip(&left.short) {
                // Adds a multiple of the prime that outweighs any negative remainder.
                *sum = (short + (i128::from(self.prime) << 63)) as u128;
            }
            meter.spend(work)?;
            self.triangles.solve(&Modulo(self.prime), &self.pattern, side, &mut sums, &mut found);
            let signed =
                |&x: &u64| x as i64 - if x > self.prime / 2 { self.prime as i64 } else { 0 };
            let row: Vec<i64> = found.iter().map(signed).collect();
            self.take_away(side, &row, &mut left, meter)?;
            digits.push(row);
        }
        Ok(None)
    }

    /// Subtracts what a row of digits accounts for, and divides by the prime.
    fn take_away(
        &self,
        side: Side,
        row: &[i64],
        left: &mut Remainders,
        meter: &Meter,
    ) -> Result<(), Halt> {
        for link in &self.pattern.links {
            let (from, chance) = (link.from as usize, self.short_chances[link.chance as usize]);
            left.short[from] -= i128::from(row[from]) * i128::from(chance);
            if link.to != OUT {
                let (equation, unknown) = side.orient(link.from, link.to);
                left.short[equation] += i128::from(row[unknown]) * i128::from(chance);
            }
        }
        if !self.long_links.is_empty() {
            let mut changes = vec![IBig::ZERO; row.len()];
            for link in &self.long_links {
                let (from, chance) = (link.from as usize, &self.chances[link.chance as usize]);
                meter.spend(80 + 6 * limbs::words(chance.as_words()) as u64)?;
                changes[from] -= IBig::from(row[from]) * chance;
                if link.to != OUT {
                    let (equation, unknown) = side.orient(link.from, link.to);
                    changes[equation] += IBig::from(row[unknown]) * chance;
                }
            }
            left.long.resize(row.len(), IBig::ZERO);
            for ((long, short), mut change) in
                left.long.iter_mut().zip(&mut left.short).zip(changes)
            {
                *short += take_digit(&mut change, self.prime);
                *long += change;
            }
        }
        for short in &mut left.short {
            *short = short.wrapping_mul(self.reciprocal);
            // A product that does not wrap round shows that the division was exact.
            assert!(short.unsigned_abs() >> 64 == 0, "a digit does not solve its equations");
        }
        // The two parts may cancel, which only shows once they are joined.
        for (long, short) in left.nonzero_long() {
            if let Ok(small) = i64::try_from(&*long) {
                (*long, *short) = (IBig::ZERO, *short + i128::from(small));
            }
        }
        Ok(())
    }

    /// The denominator of the fractions that these digits begin, if it shows yet and is not 1.
    fn missing_factor(
        &self,
        digits: &[Vec<i64>],
        first_probe: &[i128],
        meter: &Meter,
    ) -> Result<Option<UBig>, Halt> {
        let modulus = UBig::from(self.prime).pow(digits.len());
        let work = (digits.len() * (2000 + 20 * digits.len())) as u64;
        meter.spend(work)?;
        let Some(mut missing) = denominator(self.number(first_probe.iter().copied()), &modulus)
        else {
            return Ok(None);
        };
        meter.spend(work + 2 * PROBES * (digits.len() * self.pattern.order.len()) as u64)?;
        // Fresh sums each time, since any fixed few may all lack a factor.
        for seed in 1..PROBES {
            let value = self
                .number(digits.iter().map(|row| probe(row, seed + PROBES * digits.len() as u64)));
            missing *= denominator(value * &missing, &modulus).unwrap_or(UBig::ONE);
        }
        Ok((!missing.is_one()).then_some(missing))
    }

    /// From digits, the lowest first.
    fn number(&self, digits: impl DoubleEndedIterator<Item = i128>) -> IBig {
        digits.rev().fold(IBig::ZERO, |number, digit| number * self.prime + digit)
    }
}

impl Remainders {
    fn of(values: impl ExactSizeIterator<Item = IBig>) -> Remainders {
        let size = values.len();
        let mut left = Remainders { long: Vec::new(), short: vec![0; size] };
        for (at, value) in values.enumerate() {
            match i128::try_from(&value) {
                Ok(short) if short.unsigned_abs() >> 120 == 0 => left.short[at] = short,
                _ => {
                    left.long.resize(size, IBig::ZERO);
                    left.long[at] = value;
                }
            }
        }
        left
    }

    fn nonzero_long(&mut self) -> impl Iterator<Item = (&mut IBig, &mut i128)> {
        self.long.iter_mut().zip(&mut self.short).filter(|(long, _)| !long.is_zero())
    }
}

/// Divides `number` by the prime, and gives the remainder.
fn take_digit(number: &mut IBig, prime: u64) -> i128 {
    let (quotient, digit) = std::mem::take(number).div_rem(prime as i64);
    *number = quotient;
    digit.into()
}

/// One digit of a fixed random sum of the unknowns.
fn probe(row: &[i64], seed: u64) -> i128 {
    let mut random = SplitMix64::seed_from_u64(seed);
    row.iter().map(|&digit| i128::from(digit) * i128::from(random.next_u64() as i8)).sum()
}
