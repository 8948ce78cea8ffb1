//! The inverse of a small system of whole numbers, by fraction-free elimination.

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{OUT, Side, System};
use crate::number::limbs;
use crate::{Exact, Halt, Meter, Weight};

/// The inverse is `cells × unit`.
pub struct Adjugate {
    cells: Vec<IBig>,
    unit: Exact,
}

impl Adjugate {
    pub fn new(system: &System<UBig>, meter: &Meter) -> Result<Adjugate, Halt> {
        let size = system.size;
        let mut cells = vec![IBig::ZERO; size * size];
        for link in &system.links {
            let (row, chance) = (link.from as usize, &system.chances[link.chance as usize]);
            cells[row * size + row] += chance;
            if link.to != OUT {
                cells[row * size + link.to as usize] -= chance;
            }
        }
        // Gauss-Jordan in place: each column turns into the adjugate's as it is eliminated. The
        // pivots are principal minors, which are positive.
        let mut minor = IBig::ONE;
        for step in 0..size {
            let pivot = std::mem::replace(&mut cells[step * size + step], minor.clone());
            if pivot.is_zero() {
                return Err(Halt::NotInvertible);
            }
            meter.spend((size * size) as u64 * (30 + 4 * words(&pivot).pow(2)))?;
            for row in (0..size).filter(|&row| row != step) {
                let share = std::mem::take(&mut cells[row * size + step]);
                for column in 0..size {
                    let crossed = &share * &cells[step * size + column];
                    let cell = &mut cells[row * size + column];
                    *cell = (&*cell * &pivot - crossed) / &minor;
                }
            }
            minor = pivot;
        }
        let determinant = minor.unsigned_abs();
        let common = cells.iter().fold(determinant.clone(), |common, cell| common.gcd(cell));
        cells.iter_mut().for_each(|cell| *cell /= &common);
        Ok(Adjugate { cells, unit: Exact::fraction(&IBig::ONE, &(determinant / common)) })
    }

    /// Numerators, and 1 over their denominator.
    pub fn solve(
        &self,
        side: Side,
        right: &[IBig],
        meter: &Meter,
    ) -> Result<(Vec<IBig>, Exact), Halt> {
        let size = right.len();
        let mut solution = vec![IBig::ZERO; size];
        for (at, cell) in self.cells.iter().enumerate() {
            let (unknown, given) = side.orient((at / size) as u32, (at % size) as u32);
            if !right[given].is_zero() {
                meter.spend(20 + (1 + words(cell)) * words(&right[given]))?;
                solution[unknown] += cell * &right[given];
            }
        }
        Ok((solution, self.unit.clone()))
    }
}

pub fn words(number: &IBig) -> u64 {
    limbs::words(number.as_sign_words().1) as u64
}
