//! The numbers that layouts are counted in. In each, 0 is exact: nothing else ever rounds to it.

use dashu_base::BitTest;
use dashu_int::{UBig, Word};

pub trait Weight: Clone + Send + Sync + 'static {
    const ZERO: Self;
    const ONE: Self;
    /// The least value that is not 0.
    const LEAST: Self;

    fn is_zero(&self) -> bool;
    fn add_product(&mut self, left: &Self, right: &Self);
    fn add_scaled(&mut self, other: &Self, factor: u32);
    /// `self × above / below`, which must be a whole number.
    fn scaled(&self, above: usize, below: usize) -> Self;
    fn to_wide(&self) -> Wide;

    /// The product of two polynomials, where there is a quicker way than term by term.
    fn long_product<'a>(
        _: &[Self],
        _: impl ExactSizeIterator<Item = &'a Self> + Clone,
    ) -> Option<Vec<Self>> {
        None
    }

    /// The value itself, if it is exact.
    fn exact(&self) -> Option<UBig> {
        None
    }
}

/// Doubles hold the counts of up to this many cells, with room for a factor to spare.
pub const FLOAT_CELLS: usize = 990;

impl Weight for f64 {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;
    const LEAST: f64 = f64::MIN_POSITIVE;

    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    fn add_product(&mut self, left: &f64, right: &f64) {
        *self += left * right;
    }

    fn add_scaled(&mut self, other: &f64, factor: u32) {
        *self += other * f64::from(factor);
    }

    fn scaled(&self, above: usize, below: usize) -> f64 {
        self * (above as f64 / below as f64)
    }

    fn to_wide(&self) -> Wide {
        Wide::new(*self, 0)
    }
}

impl Weight for UBig {
    const ZERO: UBig = UBig::ZERO;
    const ONE: UBig = UBig::ONE;
    const LEAST: UBig = UBig::ONE;

    fn is_zero(&self) -> bool {
        UBig::is_zero(self)
    }

    fn add_product(&mut self, left: &UBig, right: &UBig) {
        *self += left * right;
    }

    fn add_scaled(&mut self, other: &UBig, factor: u32) {
        if factor == 1 { *self += other } else { *self += other * factor }
    }

    fn scaled(&self, above: usize, below: usize) -> UBig {
        self * above / below
    }

    fn to_wide(&self) -> Wide {
        let steps = self.bit_len().saturating_sub(STEP_BITS) / STEP_BITS;
        Wide::new((self >> (steps * STEP_BITS)).to_f64().value(), steps as i32)
    }

    /// Packs each into one huge number, with room between the terms, and multiplies those.
    fn long_product<'a>(
        left: &[UBig],
        right: impl ExactSizeIterator<Item = &'a UBig> + Clone,
    ) -> Option<Vec<UBig>> {
        const SHORTEST: usize = 120;
        if left.len().min(right.len()) < SHORTEST {
            return None;
        }
        let bits =
            left.iter().map(UBig::bit_len).max()? + right.clone().map(UBig::bit_len).max()?;
        let room = (bits + left.len().bit_len()).div_ceil(Word::BITS as usize);
        let pack = |terms: Vec<&UBig>| {
            let mut words = vec![0; room * terms.len()];
            for (place, term) in words.chunks_mut(room).zip(terms) {
                place[..term.as_words().len()].copy_from_slice(term.as_words());
            }
            UBig::from_words(&words)
        };
        let terms = left.len() + right.len() - 1;
        let product = pack(left.iter().collect()) * pack(right.collect());
        let mut sums: Vec<UBig> = product.as_words().chunks(room).map(UBig::from_words).collect();
        sums.resize(terms, UBig::ZERO);
        Some(sums)
    }

    fn exact(&self) -> Option<UBig> {
        Some(self.clone())
    }
}

const STEP_BITS: usize = 256;
const STEP: f64 = f64::from_bits((1023 + STEP_BITS as u64) << 52);

/// `value × STEP^steps`, with `value` in `1..STEP` unless it is 0. The exponent moves in such large
/// steps that most sums need no aligning.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    value: f64,
    steps: i32,
}

impl Wide {
    #[inline(always)]
    fn new(mut value: f64, mut steps: i32) -> Wide {
        if value == 0.0 {
            return Wide::ZERO;
        }
        while value >= STEP {
            (value, steps) = (value / STEP, steps + 1);
        }
        while value < 1.0 {
            (value, steps) = (value * STEP, steps - 1);
        }
        Wide { value, steps }
    }

    pub fn log2(self) -> f64 {
        libm::log2(self.value) + f64::from(self.steps) * STEP_BITS as f64
    }

    pub fn times(self, other: Wide) -> Wide {
        Wide::new(self.value * other.value, self.steps + other.steps)
    }

    /// The quotient by a number that is not 0.
    pub fn over(self, other: Wide) -> Wide {
        Wide::new(self.value / other.value, self.steps - other.steps)
    }

    pub fn to_f64(self) -> f64 {
        libm::scalbn(self.value, self.steps.clamp(-8, 8) * STEP_BITS as i32)
    }

    #[inline(always)]
    fn add(&mut self, other: Wide) {
        let (high, low) = if self.steps >= other.steps { (*self, other) } else { (other, *self) };
        *self = match high.steps - low.steps {
            0 => Wide::new(high.value + low.value, high.steps),
            1 => Wide::new(high.value + low.value / STEP, high.steps),
            _ => high,
        };
    }
}

impl Weight for Wide {
    const ZERO: Wide = Wide { value: 0.0, steps: i32::MIN / 4 };
    const ONE: Wide = Wide { value: 1.0, steps: 0 };
    const LEAST: Wide = Wide { value: 1.0, steps: i32::MIN / 64 };

    fn is_zero(&self) -> bool {
        self.value == 0.0
    }

    #[inline(always)]
    fn add_product(&mut self, left: &Wide, right: &Wide) {
        self.add(left.times(*right));
    }

    #[inline(always)]
    fn add_scaled(&mut self, other: &Wide, factor: u32) {
        self.add(Wide::new(other.value * f64::from(factor), other.steps));
    }

    fn scaled(&self, above: usize, below: usize) -> Wide {
        Wide::new(self.value.scaled(above, below), self.steps)
    }

    fn to_wide(&self) -> Wide {
        *self
    }
}
