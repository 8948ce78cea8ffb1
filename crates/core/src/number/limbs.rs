//! Fused multiply-add on little-endian digits, which the big-number library lacks.

use std::cell::Cell;
use std::cmp::Ordering;

use dashu_int::{DoubleWord, UBig, Word};
use smallvec::SmallVec;

/// Most numbers are short, and those need no allocation.
pub type Digits = SmallVec<[Word; 2]>;

/// From this length on, the library's subquadratic product beats the schoolbook's.
const LONG: usize = 32;

thread_local! {
    /// The work that this thread has done in long products. Solvers cannot foresee it, since it
    /// depends on how denominators happen to meet.
    pub(crate) static LONG_WORK: Cell<u64> = const { Cell::new(0) };
}

/// How many 64-bit words these digits fill. Work is counted in those on every machine, so that all
/// give up fractions at the same point.
pub(crate) fn words(digits: &[Word]) -> usize {
    digits.len().div_ceil((64 / Word::BITS) as usize)
}

/// Counts a product of numbers with these many words.
pub(crate) fn count_product(a: usize, b: usize) {
    LONG_WORK.set(LONG_WORK.get() + product_work(a as f64, b as f64) as u64);
}

/// The work of a product of numbers with these many words.
pub(crate) fn product_work(a: f64, b: f64) -> f64 {
    let short = a.min(b);
    a.max(b) * short.min(6.0 * short.sqrt()).max(1.0)
}

/// `sum[..digits.len()] += digits × factor`, giving the carry.
#[inline]
pub fn add_mul_word(sum: &mut [Word], digits: &[Word], factor: Word) -> Word {
    let mut carry: Word = 0;
    for (slot, &digit) in sum.iter_mut().zip(digits) {
        // The carry joins last, so that the chain from digit to digit is two instructions.
        let wide = DoubleWord::from(digit) * DoubleWord::from(factor) + DoubleWord::from(*slot);
        let (low, over) = (wide as Word).overflowing_add(carry);
        *slot = low;
        carry = (wide >> Word::BITS) as Word + Word::from(over);
    }
    carry
}

/// `sum += a × b`. None of the three has leading zeros.
#[inline]
pub fn add_product(sum: &mut Digits, a: &[Word], b: &[Word]) {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    if short.len() > 2 {
        count_product(words(long), words(short));
    }
    if short.len() >= LONG {
        let product = UBig::from_words(a) * UBig::from_words(b);
        return add_row(sum, 0, product.as_words(), 1);
    }
    if sum.is_empty() {
        if long.len() > 2 {
            sum.reserve(long.len() + short.len() + 1);
        }
        if let &[factor] = short {
            sum.extend_from_slice(long);
            return scale_by_word(sum, factor);
        }
    }
    for (offset, &factor) in short.iter().enumerate() {
        add_row(sum, offset, long, factor);
    }
}

#[inline]
fn add_row(sum: &mut Digits, offset: usize, digits: &[Word], factor: Word) {
    let end = offset + digits.len();
    if sum.len() < end {
        // Mostly by a word or two, for which `resize` is slow.
        (sum.len()..end).for_each(|_| sum.push(0));
    }
    let mut carry = add_mul_word(&mut sum[offset..end], digits, factor);
    for slot in &mut sum[end..] {
        let over;
        (*slot, over) = slot.overflowing_add(carry);
        if !over {
            return;
        }
        carry = 1;
    }
    if carry != 0 {
        sum.push(carry);
    }
}

/// `digits *= factor`, which is not zero.
pub fn scale(digits: &mut Digits, factor: &[Word]) {
    let &[factor] = factor else {
        let old = std::mem::take(digits);
        return add_product(digits, &old, factor);
    };
    scale_by_word(digits, factor);
}

#[inline]
fn scale_by_word(digits: &mut Digits, factor: Word) {
    let mut carry: Word = 0;
    for digit in digits.iter_mut() {
        let wide = DoubleWord::from(*digit) * DoubleWord::from(factor) + DoubleWord::from(carry);
        (*digit, carry) = (wide as Word, (wide >> Word::BITS) as Word);
    }
    if carry != 0 {
        digits.push(carry);
    }
}

/// Replaces `a` with `|a − b|`, and says whether `b` was the larger.
pub fn subtract(a: &mut Digits, mut b: Digits) -> bool {
    let order = a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()));
    let swapped = order == Ordering::Less;
    if swapped {
        std::mem::swap(a, &mut b);
    }
    let mut borrow = false;
    for (index, slot) in a.iter_mut().enumerate() {
        (*slot, borrow) = slot.borrowing_sub(b.get(index).copied().unwrap_or(0), borrow);
    }
    while a.last() == Some(&0) {
        a.pop();
    }
    swapped
}
