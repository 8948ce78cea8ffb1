//! Elimination modulo a prime.

use super::elimination::{Arithmetic, Triangles};
use super::pattern::Pattern;
use super::{Factors, Side, System};
use crate::{Halt, Meter, Residue, Weight};

pub struct ResidueFactors {
    pattern: Pattern,
    triangles: Triangles<u64>,
}

/// Arithmetic modulo a prime below 2^63. A sum stays below the prime times 2^64.
#[derive(Clone, Copy)]
pub struct Modulo(pub u64);

impl Factors<Residue> for ResidueFactors {
    fn new(system: System<Residue>, meter: &Meter) -> Result<ResidueFactors, Halt> {
        let pattern = Pattern::required(system.size, &system.links, meter)?;
        let chances = divided_out(system.chances.iter())?;
        let triangles = Triangles::new(&Modulo(Residue::prime()), &pattern, &chances, meter)?;
        Ok(ResidueFactors { pattern, triangles: triangles.ok_or(Halt::NotInvertible)? })
    }

    fn solve(&self, side: Side, right: &[Residue], meter: &Meter) -> Result<Vec<Residue>, Halt> {
        let order = &self.pattern.order;
        meter.spend((3 * self.pattern.entries + 50 * order.len()) as u64)?;
        let right = divided_out(order.iter().map(|&state| &right[state as usize]))?;
        let mut sums: Vec<u128> = right.iter().map(|&value| value.into()).collect();
        let mut found = right;
        self.triangles.solve(&Modulo(Residue::prime()), &self.pattern, side, &mut sums, &mut found);
        let mut solution = vec![Residue::zero(); order.len()];
        for (&state, value) in order.iter().zip(found) {
            solution[state as usize] = Residue::whole(value as i64);
        }
        Ok(solution)
    }
}

fn divided_out<'a>(fractions: impl Iterator<Item = &'a Residue>) -> Result<Vec<u64>, Halt> {
    let numbers = Modulo(Residue::prime());
    let (mut last_den, mut inverse) = (1, 1);
    let divide = |(num, den)| {
        if den != last_den {
            (last_den, inverse) = (den, numbers.inverse(den).ok_or(Halt::NotInvertible)?);
        }
        Ok(numbers.mul(num, inverse))
    };
    fractions.map(Residue::parts).map(divide).collect()
}

impl Arithmetic for Modulo {
    type Value = u64;
    type Sum = u128;
    const COST: u64 = 4;

    #[inline]
    fn widen(value: u64) -> u128 {
        value.into()
    }

    #[inline]
    fn settle(&self, sum: u128) -> u64 {
        if sum < self.0.into() { sum as u64 } else { (sum % u128::from(self.0)) as u64 }
    }

    #[inline]
    fn add(&self, a: u128, b: u128) -> u128 {
        let sum = a + b;
        let high = (sum >> 64) as u64;
        u128::from(high.min(high.wrapping_sub(self.0))) << 64 | u128::from(sum as u64)
    }

    #[inline]
    fn add_product(&self, sum: u128, a: u64, b: u64) -> u128 {
        self.add(sum, u128::from(a) * u128::from(b))
    }

    #[inline]
    fn inverse(&self, value: u64) -> Option<u64> {
        let (mut a, mut b, mut a_times, mut b_times) = (self.0, value, 0i64, 1i64);
        while b > 1 {
            (a, b, a_times, b_times) = (b, a % b, b_times, a_times - (a / b) as i64 * b_times);
        }
        (b == 1).then(|| b_times.rem_euclid(self.0 as i64) as u64)
    }

    #[inline]
    fn is_zero(value: u64) -> bool {
        value == 0
    }
}
