//! Exact rows: whole numbers of one width, side by side in one array of words.

use dashu_int::{IBig, UBig, Word};

use super::{Dense, Row, place, span};
use crate::number::limbs::{add_mul_word, count_product, product_work, words};
use crate::{Exact, Weight};

/// No entry overflows into the next, so the row can also be treated as one long number.
pub struct Wholes {
    words: Vec<Word>,
    width: usize,
}

impl Dense for Exact {
    type Row = Wholes;

    fn in_units(terms: &[(i64, Exact)]) -> (Vec<Exact>, Exact) {
        let (numerators, unit) = Exact::over_common_denominator(terms.iter().map(|term| &term.1));
        (numerators.iter().map(|whole| Exact::default().with_numerator(whole)).collect(), unit)
    }

    fn convolve(
        mut factors: [&[(i64, Exact)]; 2],
        step: u64,
        mut found: impl FnMut(usize, Exact),
    ) -> bool {
        factors.sort_by_key(|terms| terms.len());
        let [(short, short_unit), (long, long_unit)] =
            factors.map(|terms| Exact::over_common_denominator(terms.iter().map(|term| &term.1)));
        let bits = |wholes: &[IBig]| wholes.iter().map(dashu_base::BitTest::bit_len).max();
        let [short_bits, long_bits] = [&short, &long].map(|all| bits(all).unwrap_or(0) as f64);
        let sum_bits = short_bits + long_bits + (short.len() as f64).log2().ceil();
        let lay_out = |terms: &[(i64, Exact)], wholes: &[IBig], bits| {
            let mut row = Wholes::new(bits);
            for (term, whole) in terms.iter().zip(wholes) {
                row.add_digits(place(term.0, terms[0].0, step), whole.as_sign_words().1);
            }
            row
        };

        let mut product = Wholes::new(sum_bits);
        let [short_len, long_len] = factors.map(|terms| span(terms, step) as f64 + 1.0);
        let width = product.width as f64;
        let by_rows = short.len() as f64 * long_len * (short_bits / 64.0).ceil() * width;
        let row = lay_out(factors[1], &long, sum_bits);
        if by_rows <= product_work(short_len * width, long_len * width) {
            for (term, whole) in factors[0].iter().zip(&short) {
                let shift = place(term.0, factors[0][0].0, step);
                let digits = whole.as_sign_words().1;
                count_product(words(&row.words), words(digits));
                product.add_multiple(&row, shift, digits);
            }
        } else {
            let other = lay_out(factors[0], &short, sum_bits);
            count_product(words(&row.words), words(&other.words));
            let whole = UBig::from_words(&row.words) * UBig::from_words(&other.words);
            product.words = whole.as_words().to_vec();
        }
        let unit = short_unit.mul(&long_unit);
        product.entries().for_each(|(at, whole)| found(at, unit.with_numerator(&whole)));
        true
    }
}

impl Wholes {
    fn entries(&self) -> impl Iterator<Item = (usize, IBig)> {
        let entries = self.words.chunks(self.width).map(|words| UBig::from_words(words).into());
        entries.enumerate().filter(|(_, whole): &(_, IBig)| !whole.is_zero())
    }

    /// The words of `len` entries from `at` on.
    fn room(&mut self, at: u64, len: usize) -> &mut [Word] {
        let (start, end) = (at as usize * self.width, (at as usize + len) * self.width);
        if self.words.len() < end {
            self.words.resize(end, 0);
        }
        &mut self.words[start..end]
    }

    fn add_digits(&mut self, at: u64, digits: &[Word]) {
        add_within(self.room(at, 1), digits, &[1]);
    }

    fn add_multiple(&mut self, source: &Wholes, shift: u64, factor: &[Word]) {
        let width = self.width;
        let sums = self.room(shift, source.words.len() / source.width);
        if width == source.width && factor.len() <= 2 {
            return add_within(sums, &source.words, factor);
        }
        match width {
            2 => return add_narrow::<2>(sums, source, factor),
            3 => return add_narrow::<3>(sums, source, factor),
            4 => return add_narrow::<4>(sums, source, factor),
            5 => return add_narrow::<5>(sums, source, factor),
            6 => return add_narrow::<6>(sums, source, factor),
            _ => {}
        }
        for (sum, entry) in sums.chunks_mut(width).zip(source.words.chunks(source.width)) {
            let digits = entry.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1);
            if digits >= factor.len() {
                add_within(sum, &entry[..digits], factor);
            } else {
                add_within(sum, factor, &entry[..digits]);
            }
        }
    }
}

/// For entries so short that loops over their words would cost more than the products.
fn add_narrow<const WIDTH: usize>(sums: &mut [Word], source: &Wholes, factor: &[Word]) {
    let factor: [Word; WIDTH] = std::array::from_fn(|at| factor.get(at).copied().unwrap_or(0));
    let sums = sums.as_chunks_mut::<WIDTH>().0;
    for (sum, entry) in sums.iter_mut().zip(source.words.chunks(source.width)) {
        for offset in 0..WIDTH {
            if let Some(&digit @ 1..) = entry.get(offset) {
                add_mul_word(&mut sum[offset..], &factor, digit);
            }
        }
    }
}

/// `sum += long × short`, which is known to fit.
#[inline]
fn add_within(sum: &mut [Word], long: &[Word], short: &[Word]) {
    for (offset, &factor) in short.iter().enumerate().take(sum.len()) {
        let sum = &mut sum[offset..];
        let mut carry = add_mul_word(sum, long, factor);
        for slot in sum.iter_mut().skip(long.len()) {
            let over;
            (*slot, over) = slot.overflowing_add(carry);
            carry = Word::from(over);
            if !over {
                break;
            }
        }
        debug_assert_eq!(carry, 0);
    }
}

impl Row<Exact> for Wholes {
    fn new(bits: f64) -> Wholes {
        Wholes { words: Vec::new(), width: bits as usize / Word::BITS as usize + 1 }
    }

    fn add_term(&mut self, at: u64, term: &Exact) {
        self.add_digits(at, term.numerator().as_sign_words().1);
    }

    fn add_row(&mut self, source: &Wholes, shift: u64, factor: &Exact) {
        self.add_multiple(source, shift, factor.numerator().as_sign_words().1);
    }

    fn into_terms(self) -> Option<Vec<(u64, Exact)>> {
        let term = |(at, whole)| (at as u64, Exact::default().with_numerator(&whole));
        Some(self.entries().map(term).collect())
    }
}
