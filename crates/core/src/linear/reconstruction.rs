//! Recognising a fraction from its residue.

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// A quotient this long in Euclid's algorithm is hardly ever an accident.
const TELLING_BITS: usize = 36;

/// The denominator of a fraction that is congruent to `value` and much shorter than `modulus`.
/// It is a good guess, not a proof.
pub fn denominator(value: IBig, modulus: &UBig) -> Option<UBig> {
    let mut a = IBig::from(modulus.clone());
    let mut b = IBig::from(value.rem_euclid(&a));
    // Each of a and b is congruent to `value` times its cofactor.
    let (mut a_times, mut b_times) = (IBig::ZERO, IBig::ONE);
    while a.bit_len() >= TELLING_BITS {
        if a.bit_len() >= b.bit_len() + TELLING_BITS {
            return Some(b_times.unsigned_abs());
        }
        if let Some([p, q, r, s]) = leading_steps(&a, &b) {
            (a, b) = (&a * p + &b * q, a * r + b * s);
            (a_times, b_times) = (&a_times * p + &b_times * q, a_times * r + b_times * s);
        } else {
            let (quotient, remainder) = a.div_rem(&b);
            (a, b) = (b, remainder);
            let next = a_times - quotient * &b_times;
            a_times = std::mem::replace(&mut b_times, next);
        }
    }
    None
}

/// The steps of Euclid's algorithm that the leading bits settle, as a matrix (Lehmer's method).
/// Their quotients have about 31 bits in all, so none is telling.
fn leading_steps(a: &IBig, b: &IBig) -> Option<[i64; 4]> {
    let dropped = a.bit_len().checked_sub(62)?;
    let (mut a, mut b) = (i64::try_from(a >> dropped).ok()?, i64::try_from(b >> dropped).ok()?);
    let [mut p, mut q, mut r, mut s] = [1, 0, 0, 1];
    while b + r > 0 && b + s > 0 {
        let quotient = (a + p) / (b + r);
        if quotient != (a + q) / (b + s) {
            break;
        }
        [p, q, r, s] = [r, s, p - quotient * r, q - quotient * s];
        (a, b) = (b, a - quotient * b);
    }
    (q != 0).then_some([p, q, r, s])
}
