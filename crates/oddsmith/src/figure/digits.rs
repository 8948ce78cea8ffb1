//! Decimal digits rounded in a chosen direction. They are worked out in whole numbers, since Rust
//! promises no precision for `powf` and `powi`.

use dashu_base::{BitTest, DivRem};
use dashu_int::{IBig, UBig};
use oddsmith_core::{Wide, two_to};

use super::{Round, Scaled};

/// log₁₀ 2 × 2¹²⁸: enough bits for the digits of any 64-bit exponent.
const LOG10_OF_2: u128 = 0x4d104d427de7fbcc47c4acd605be48bc;

/// The bits kept of a power of five. An exponent of 64 bits costs at most 65 of them.
const KEPT_BITS: usize = 160;

impl Scaled {
    /// `8.9e-1175`, with at most 14 significant digits.
    pub(crate) fn scientific(self, digits: usize, round: Round) -> String {
        let number = self.to_wide();
        if self.is_zero() || !number.mantissa.is_finite() {
            return number.mantissa.to_string();
        }
        let digits = digits.clamp(1, 14) as u32;
        // The number's own power of ten, or one less.
        let power = i64::try_from((IBig::from(number.exponent) * LOG10_OF_2) >> 128).unwrap_or(0);
        let mut unit = power + 1 - i64::from(digits);
        let mut units = size_in_units(number, unit, round);
        if units > 10u64.pow(digits) {
            unit += 1;
            units = size_in_units(number, unit, round);
        }
        let units = units.to_string();
        let (first, others) = units.split_at(1);
        let power = unit + others.len() as i64;
        let others = others.trim_end_matches('0');
        let sign = if number.mantissa < 0.0 { "-" } else { "" };
        format!("{sign}{first}{}{others}e{power}", if others.is_empty() { "" } else { "." })
    }
}

/// The number over `10^unit`, rounded to a whole one, without its sign.
fn size_in_units(number: Wide, unit: i64, round: Round) -> u64 {
    let away_from_zero = (round == Round::Up) == (number.mantissa > 0.0);
    let (fives, twos) = power_of_five(unit.unsigned_abs(), away_from_zero == (unit < 0));
    let mantissa = UBig::from((number.mantissa.abs() * two_to(52)) as u64);
    let (top, bottom, twos) =
        if unit < 0 { (mantissa * fives, UBig::ONE, twos) } else { (mantissa, fives, -twos) };
    let shift = i128::from(number.exponent) - 52 - i128::from(unit) + twos;
    let (top, bottom) = (top << shift.max(0) as usize, bottom << (-shift).max(0) as usize);
    let (whole, left) = top.div_rem(&bottom);
    let carry = match round {
        Round::Nearest => left << 1 >= bottom,
        _ => away_from_zero && !left.is_zero(),
    };
    u64::try_from(whole).unwrap_or(0) + u64::from(carry)
}

/// `5^power` as `digits × 2^twos`, rounded up or down if it is too long to keep.
fn power_of_five(power: u64, up: bool) -> (UBig, i128) {
    let (mut digits, mut twos) = (UBig::ONE, 0);
    for bit in (0..u64::BITS - power.leading_zeros()).rev() {
        digits = digits.sqr() * if power >> bit & 1 == 1 { 5u8 } else { 1 };
        let cut = digits.bit_len().saturating_sub(KEPT_BITS);
        digits = (digits >> cut) + u8::from(up && cut > 0);
        twos = 2 * twos + cut as i128;
    }
    (digits, twos)
}
