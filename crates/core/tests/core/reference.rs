//! Random cases, and the slow and obvious arithmetic that results are compared with.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Control, Figure, Meter, Residue, Weight, Wide};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub const PRIME: u64 = (1 << 63) - 25;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    /// Positive, and of up to this many bits.
    pub fn natural(&mut self, most_bits: usize) -> UBig {
        let bits = self.below(most_bits);
        let words = (0..=bits / 64).fold(UBig::ZERO, |sum, _| (sum << 64) + self.0.next_u64());
        (words >> (64 - bits % 64)) + (UBig::ONE << bits)
    }

    pub fn fraction(&mut self, most_bits: usize) -> RBig {
        let num = IBig::from(self.natural(most_bits)) * self.between(-1, 1);
        RBig::from_parts(num, self.natural(most_bits))
    }
}

pub fn ratio(num: i64, den: u64) -> RBig {
    RBig::from_parts(num.into(), den.into())
}

pub fn weight<W: Weight>(value: &RBig) -> W {
    W::fraction(value.numerator(), value.denominator())
}

pub fn metered<T>(work: impl FnOnce(&Meter) -> T) -> T {
    Residue::modulo(PRIME, || work(&Meter::new(&Control::default(), None)))
}

pub fn exactly(value: Wide) -> RBig {
    let power = RBig::from(UBig::ONE << value.exponent.unsigned_abs() as usize);
    let mantissa = RBig::try_from(value.mantissa).unwrap();
    if value.exponent < 0 { mantissa / power } else { mantissa * power }
}

/// Equal if exact, congruent if a residue, and inside the bounds if a float.
#[track_caller]
pub fn assert_is<W: Weight>(found: &W, truth: &RBig) {
    match found.figure().unwrap() {
        Figure::Exact(value) => assert_eq!(&value, truth),
        Figure::Bounded { low, high, .. } => assert!(
            exactly(low) <= *truth && *truth <= exactly(high),
            "{found:?} does not hold {:?}",
            truth.to_f64().value()
        ),
        Figure::Residue(value) => {
            let difference = truth.numerator() - IBig::from(value) * truth.denominator();
            assert!((difference % IBig::from(Residue::prime())).is_zero(), "{value} for {truth}");
        }
        Figure::Partial(_) => panic!("a weight is never partial"),
    }
}

/// Also holds a float's bounds to this share of the truth.
#[track_caller]
pub fn assert_near<W: Weight>(found: &W, truth: &RBig, share: f64) {
    assert_is(found, truth);
    if let Some(Figure::Bounded { low, high, .. }) = found.figure() {
        let width = exactly(high) - exactly(low);
        let allowed = truth * RBig::try_from(share).unwrap();
        assert!(&width * &width <= &allowed * &allowed, "{found:?} is too vague");
    }
}

/// Solves v = right + Pv by Gauss-Jordan elimination.
pub fn solve(chances: &[Vec<RBig>], right: &[RBig]) -> Vec<RBig> {
    let size = right.len();
    let mut rows: Vec<Vec<RBig>> = Vec::new();
    for (index, row) in chances.iter().enumerate() {
        rows.push(row.iter().map(|chance| -chance).chain([right[index].clone()]).collect());
        rows[index][index] += RBig::ONE;
    }
    for step in 0..size {
        let pivot: Vec<RBig> = rows[step].iter().map(|cell| cell / &rows[step][step]).collect();
        for row in rows.iter_mut().filter(|row| !row[step].is_zero()) {
            let share = row[step].clone();
            row.iter_mut().zip(&pivot).for_each(|(cell, above)| *cell -= &share * above);
        }
        rows[step] = pivot;
    }
    rows.into_iter().map(|row| row[size].clone()).collect()
}

pub fn transposed(rows: &[Vec<RBig>]) -> Vec<Vec<RBig>> {
    (0..rows.len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect()
}
