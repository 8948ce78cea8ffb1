//! Removing states one by one without a subtraction (the GTH method), on dense fronts.

use fearless_simd::{Level, dispatch};

use super::Side;
use super::cells::Cells;
use super::pattern::Pattern;
use crate::{Halt, Meter};

/// The factors of I − P. Step k has a run of entries in each, for the later members of its front
/// and one more.
pub struct Triangles<V> {
    /// The chance of going from k to each member, once k is left; then that of going out.
    onward: Vec<V>,
    /// The chance of coming to k from each member; then 1 over the chance of leaving k.
    inward: Vec<V>,
}

/// Numbers to eliminate in.
pub trait Arithmetic {
    type Value: Copy + Default;
    /// A sum of products, which need not be reduced yet.
    type Sum: Copy + Default;
    /// Nanoseconds for four multiply-adds in a row.
    const COST: u64;
    /// Whether vector instructions speed it up. They do not change any result.
    const VECTORS: bool = false;

    fn widen(value: Self::Value) -> Self::Sum;
    fn settle(&self, sum: Self::Sum) -> Self::Value;
    fn add(&self, a: Self::Sum, b: Self::Sum) -> Self::Sum;
    fn add_product(&self, sum: Self::Sum, a: Self::Value, b: Self::Value) -> Self::Sum;
    fn inverse(&self, value: Self::Value) -> Option<Self::Value>;
    fn is_zero(value: Self::Value) -> bool;

    /// Whether a product of two such values is sure to keep its precision.
    #[inline]
    fn is_safe(_value: Self::Value) -> bool {
        true
    }

    #[inline]
    fn mul(&self, a: Self::Value, b: Self::Value) -> Self::Value {
        self.settle(self.add_product(Self::Sum::default(), a, b))
    }
}

/// Pivots applied to a row in one pass.
const BLOCK: usize = 4;
/// The size of front from which it pays to look for wider vector instructions.
const WIDE: usize = 48;

impl<V: Copy + Default> Triangles<V> {
    /// None if a pivot has no inverse or a value is not safe.
    pub fn new<A: Arithmetic<Value = V>>(
        numbers: &A,
        pattern: &Pattern,
        chances: &[V],
        meter: &Meter,
    ) -> Result<Option<Triangles<V>>, Halt> {
        meter.control.allow(Triangles::bytes::<A>(pattern))?;
        meter.afford(pattern.work * A::COST / 4)?;
        let blank = || vec![V::default(); pattern.entries];
        let mut triangles = Triangles { onward: blank(), inward: blank() };
        let mut cells = Cells::<A>::new(pattern);
        let mut offset = 0;
        for front in &pattern.fronts {
            let (size, pivots) = (pattern.members(front).len(), front.pivots as usize);
            cells.assemble(numbers, front, chances);
            for (index, row) in cells.front.chunks_exact_mut(size + 1).enumerate() {
                meter.spend(20 + (size * (1 + index.min(pivots))) as u64 * A::COST / 4)?;
                let runs = Runs { offset, size };
                let before = index.min(pivots);
                let updated = if A::VECTORS && size >= WIDE && before >= BLOCK {
                    dispatch!(Level::new(), _ => triangles.update_row(numbers, row, index, before, runs))
                } else {
                    triangles.update_row(numbers, row, index, before, runs)
                };
                let done =
                    updated && (index >= pivots || triangles.close_row(numbers, row, index, runs));
                if !done {
                    return Ok(None);
                }
            }
            cells.keep_remainder(front);
            offset = Runs { offset, size }.start(pivots);
        }
        Ok(Some(triangles))
    }

    /// The factors, a front and the remainders that wait for theirs.
    pub fn bytes<A: Arithmetic<Value = V>>(pattern: &Pattern) -> u64 {
        let widest = pattern.fronts.iter().map(|front| pattern.members(front).len()).max();
        2 * pattern.entries as u64 * size_of::<V>() as u64
            + 3 * (widest.unwrap_or(0) as u64).pow(2) * size_of::<A::Sum>() as u64
    }

    /// Sends the row's moves into the first `pivots` members on to where those lead.
    #[inline(always)]
    fn update_row<A: Arithmetic<Value = V>>(
        &mut self,
        numbers: &A,
        row: &mut [A::Sum],
        index: usize,
        pivots: usize,
        runs: Runs,
    ) -> bool {
        let mut safe = true;
        let mut record = |pivot: usize, sum: A::Sum| {
            let share = numbers.settle(sum);
            safe &= A::is_safe(share);
            self.inward[runs.start(pivot) + index - pivot - 1] = share;
            share
        };
        let run = |pivot: usize| &self.onward[runs.start(pivot)..][..runs.size - pivot];
        let add = |sum, share, onward| numbers.add_product(sum, share, onward);
        for first in (0..pivots / BLOCK).map(|block| block * BLOCK) {
            let (a, b, c, d) = (run(first), run(first + 1), run(first + 2), run(first + 3));
            let (own, rest) = row[first..].split_at_mut(BLOCK);
            let p = record(first, own[0]);
            let q = record(first + 1, add(own[1], p, a[0]));
            let r = record(first + 2, add(add(own[2], p, a[1]), q, b[0]));
            let s = record(first + 3, add(add(add(own[3], p, a[2]), q, b[1]), r, c[0]));
            if ![p, q, r, s].into_iter().all(A::is_zero) {
                let length = rest.len();
                let (a, b, c, d) =
                    (&a[3..][..length], &b[2..][..length], &c[1..][..length], &d[..length]);
                for at in 0..length {
                    rest[at] = add(add(add(add(rest[at], p, a[at]), q, b[at]), r, c[at]), s, d[at]);
                }
            }
        }
        for pivot in pivots / BLOCK * BLOCK..pivots {
            let share = record(pivot, row[pivot]);
            if !A::is_zero(share) {
                for (cell, &onward) in row[pivot + 1..].iter_mut().zip(run(pivot)) {
                    *cell = add(*cell, share, onward);
                }
            }
        }
        safe
    }

    /// Makes a pivot of an updated row.
    #[inline]
    fn close_row<A: Arithmetic<Value = V>>(
        &mut self,
        numbers: &A,
        row: &[A::Sum],
        index: usize,
        runs: Runs,
    ) -> bool {
        let leaving = &row[index + 1..];
        let Some(inverse) = numbers.inverse(numbers.settle(sum_in_pairs(numbers, leaving))) else {
            return false;
        };
        let start = runs.start(index);
        self.inward[start + leaving.len() - 1] = inverse;
        let mut safe = A::is_safe(inverse);
        for (onward, &cell) in self.onward[start..].iter_mut().zip(leaving) {
            *onward = numbers.mul(numbers.settle(cell), inverse);
            safe &= A::is_safe(*onward);
        }
        safe
    }

    pub fn map<T>(&self, convert: impl Fn(&V) -> T) -> Triangles<T> {
        let map = |values: &[V]| values.iter().map(&convert).collect();
        Triangles { onward: map(&self.onward), inward: map(&self.inward) }
    }

    /// The right side and the solution are both in the order of steps. The right side is used up.
    /// Gives false if a value was not safe.
    pub fn solve<A: Arithmetic<Value = V>>(
        &self,
        numbers: &A,
        pattern: &Pattern,
        side: Side,
        right: &mut [A::Sum],
        solution: &mut [V],
    ) -> bool {
        let (forward, backward) = match side {
            Side::Visits => (&self.onward, &self.inward),
            Side::Values => (&self.inward, &self.onward),
        };
        let mut offset = 0;
        for front in &pattern.fronts {
            let members = pattern.members(front);
            for pivot in 0..front.pivots as usize {
                let (step, later) = (members[pivot] as usize, &members[pivot + 1..]);
                let mut value = numbers.settle(right[step]);
                if side == Side::Values {
                    value = numbers.mul(value, self.inward[offset + later.len()]);
                }
                solution[step] = value;
                if !A::is_zero(value) {
                    if !A::is_safe(value) {
                        return false;
                    }
                    for (&member, &share) in later.iter().zip(&forward[offset..]) {
                        let sum = &mut right[member as usize];
                        *sum = numbers.add_product(*sum, value, share);
                    }
                }
                offset += later.len() + 1;
            }
        }
        for front in pattern.fronts.iter().rev() {
            let members = pattern.members(front);
            for pivot in (0..front.pivots as usize).rev() {
                let (step, later) = (members[pivot] as usize, &members[pivot + 1..]);
                offset -= later.len() + 1;
                let mut sum = A::widen(solution[step]);
                // The latest result comes last, so that the sum need not wait for it.
                for (&member, &share) in later.iter().zip(&backward[offset..]).rev() {
                    sum = numbers.add_product(sum, solution[member as usize], share);
                }
                let mut value = numbers.settle(sum);
                if side == Side::Visits {
                    value = numbers.mul(value, self.inward[offset + later.len()]);
                }
                if !A::is_safe(value) {
                    return false;
                }
                solution[step] = value;
            }
        }
        true
    }
}

/// Where a front's pivots have their entries in a factor.
#[derive(Clone, Copy)]
struct Runs {
    offset: usize,
    size: usize,
}

impl Runs {
    #[inline]
    fn start(self, pivot: usize) -> usize {
        self.offset + pivot * (2 * self.size + 1 - pivot) / 2
    }
}

/// Each term goes through ⌈log₂ length⌉ additions at most.
fn sum_in_pairs<A: Arithmetic>(numbers: &A, terms: &[A::Sum]) -> A::Sum {
    match *terms {
        [] => A::Sum::default(),
        [a] => a,
        [a, b] => numbers.add(a, b),
        [a, b, c] => numbers.add(numbers.add(a, b), c),
        [a, b, c, d] => numbers.add(numbers.add(a, b), numbers.add(c, d)),
        _ => {
            let (left, right) = terms.split_at(terms.len() / 2);
            numbers.add(sum_in_pairs(numbers, left), sum_in_pairs(numbers, right))
        }
    }
}
