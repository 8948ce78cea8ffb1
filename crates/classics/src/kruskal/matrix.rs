//! The matrix that moves play on by one position, in whole numbers of ways.
//!
//! For p pips, a column is a pair 0 ≤ x ≤ y < p of the players' distances from one position, and a
//! row is the pair 1 ≤ x ≤ y ≤ p that they come to. Players who have met leave it.

use dashu_int::UBig;
use oddsmith_core::{Halt, Meter};

use crate::plan;

/// The matrix to a power, by row and then column.
pub fn power(pips: u32, power: u32, meter: &Meter) -> Result<Vec<Vec<UBig>>, Halt> {
    let side = side(pips);
    let words = f64::from(power) * f64::from(pips).log2() / 64.0;
    let each = 2.0 * side as f64 * (20.0 + words);
    let (steps, bytes) =
        (side as f64 * f64::from(power), (side * side) as f64 * (64.0 + 8.0 * words));
    plan(steps * each, bytes, "use a lower power", meter)?;
    let mut rows = vec![Vec::new(); side];
    for column in 0..side {
        let (mut ways, mut spare) = (vec![UBig::ZERO; side], vec![UBig::ZERO; side]);
        ways[column] = UBig::ONE;
        for _ in 0..power {
            meter.spend(each as u64)?;
            step(pips, &ways, &mut spare);
            std::mem::swap(&mut ways, &mut spare);
        }
        rows.iter_mut().zip(ways).for_each(|(row, ways)| row.push(ways));
    }
    Ok(rows)
}

pub(super) fn side(pips: u32) -> usize {
    (pips * (pips + 1) / 2) as usize
}

/// The column of the pair `x ≤ y`.
pub(super) fn index(pips: u32, x: u32, y: u32) -> usize {
    side(pips) - side(pips - x) + (y - x) as usize
}

/// Sets `next` to the matrix times `ways`.
pub(super) fn step(pips: u32, ways: &[UBig], next: &mut [UBig]) {
    let none = UBig::ZERO;
    let rows = (1..=pips).flat_map(|x| (x..=pips).map(move |y| (x, y)));
    for ((x, y), next) in rows.zip(next) {
        // Nobody stood on the position, or somebody did and hopped to either end of the pair.
        next.clone_from(if y < pips { &ways[index(pips, x, y)] } else { &none });
        *next *= pips;
        if x < pips {
            *next += &ways[x as usize];
        }
        if x != y && y < pips {
            *next += &ways[y as usize];
        }
    }
}
