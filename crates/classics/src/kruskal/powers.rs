//! The chance of missing, from a power of the transition matrix applied to the starts.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::{Exact, Halt, Meter, Wide};

use super::Rules;
use super::matrix::{index, side, step};
use super::pairs::Pairs;
use crate::plan;

/// The bits that floats keep. Even 10¹⁵ roundings at this length are lost in a double's last place.
const BITS: usize = 192;

impl Rules {
    /// The chance of missing.
    pub fn miss_exactly(&self, meter: &Meter) -> Result<RBig, Halt> {
        let (dice, pips) = (self.dice as f64, f64::from(self.pips));
        let words = dice * pips.log2() / 64.0;
        let planned = dice * pips * pips * (20.0 + words);
        plan(planned, 8.0 * pips * pips * (3.0 + words), "use floats", meter)?;
        let Window { mut ways, den, steps } = Window::of(self, meter)?;
        let mut spare = ways.clone();
        for _ in 0..steps {
            meter.spend((planned / dice) as u64)?;
            step(self.pips, &ways, &mut spare);
            std::mem::swap(&mut ways, &mut spare);
        }
        let den = den * UBig::from(self.pips).pow(steps as usize);
        Ok(RBig::from_parts(IBig::from(ways.iter().sum::<UBig>()), den))
    }

    /// The chance of missing, to within one rounding of a double.
    ///
    /// Applies the matrix M until it stretches every entry of the vector v alike. From a·v ≤ Mv ≤ b·v
    /// follows aⁿ·v ≤ Mⁿv ≤ bⁿ·v, since M has no negative entry; so one number's power does the rest.
    pub fn miss_in_floats(&self, meter: &Meter) -> Result<Wide, Halt> {
        let pips = u64::from(self.pips);
        let each = 30 * pips * pips;
        let planned = (self.dice.min(40 * pips) * each) as f64;
        plan(planned, 4.0 * each as f64, "use dice with fewer pips", meter)?;
        let Window { mut ways, den, steps } = Window::of(self, meter)?;
        let (mut before, mut factor) = (ways.clone(), Long { digits: UBig::ONE, exponent: 0 });
        for left in (0..steps).rev() {
            meter.spend(each)?;
            std::mem::swap(&mut ways, &mut before);
            step(self.pips, &before, &mut ways);
            if !left.is_multiple_of(pips.max(8)) {
                continue;
            } else if let Some(stretch) = common_stretch(&before, &ways, left) {
                factor = factor.times(&stretch.pow(left));
                break;
            }
            let shortest = ways.iter().filter(|ways| !ways.is_zero()).map(UBig::bit_len).min();
            let dropped = shortest.unwrap_or(0).saturating_sub(BITS);
            ways.iter_mut().for_each(|ways| *ways >>= dropped);
            factor.exponent += dropped as i64;
        }
        let top = factor.times(&Long { digits: ways.iter().sum(), exponent: 0 });
        let bottom = Long { digits: pips.into(), exponent: 0 }.pow(steps);
        let bottom = bottom.times(&Long { digits: den, exponent: 0 });
        // Neither has more than `BITS` bits, so their ratio is well within a double's range.
        let mantissa = RBig::from_parts(top.digits.into(), bottom.digits).to_f64().value();
        Ok(Wide { mantissa, exponent: top.exponent - bottom.exponent })
    }
}

/// The plays that have not met, once both scores are within a roll of one position.
struct Window {
    /// By the matrix's columns.
    ways: Vec<UBig>,
    den: UBig,
    /// The positions from that one to the end of the row.
    steps: u64,
}

impl Window {
    fn of(rules: &Rules, meter: &Meter) -> Result<Window, Halt> {
        let pips = u64::from(rules.pips);
        let starts = rules.starts::<Exact>();
        let off = rules.dice + 1;
        let lowest = starts.iter().map(|start| start.0.0).min().unwrap_or(0);
        let highest = starts.iter().map(|start| start.0.1).max().unwrap_or(0);
        let position = lowest.max((highest + 1).saturating_sub(pips)).min(off);
        let walked = (position - lowest) as f64;
        let each = pips as f64 * (50.0 + walked * (pips as f64).log2() / 64.0);
        plan((walked + starts.len() as f64) * each, 0.0, "start closer together", meter)?;
        let mut pairs = Pairs::new(starts, rules.pips);
        pairs.advance(position, meter)?;
        let (numerators, unit) = Exact::over_common_denominator(pairs.chances.values());
        let mut ways = vec![UBig::ZERO; side(rules.pips)];
        for (&(behind, ahead), numerator) in pairs.chances.keys().zip(numerators) {
            let [x, y] = [behind, ahead].map(|score| (score - position) as u32);
            ways[index(rules.pips, x, y)] = numerator.into_parts().1;
        }
        Ok(Window { ways, den: unit.denominator().clone(), steps: off - position })
    }
}

/// The ratio of each entry to what it was, if they agree so well that their powers up to `power`
/// agree to 64 bits.
fn common_stretch(before: &[UBig], after: &[UBig], power: u64) -> Option<Long> {
    let mut range: Option<(UBig, UBig)> = None;
    for (before, after) in before.iter().zip(after) {
        match (before.is_zero(), after.is_zero()) {
            (true, true) => continue,
            (true, false) | (false, true) => return None,
            (false, false) => {}
        }
        let ratio = (after << BITS) / before;
        let (least, most) = range.unwrap_or_else(|| (ratio.clone(), ratio.clone()));
        let (least, most) = (least.min(ratio.clone()), most.max(ratio));
        if ((&most - &least + 1u8) * power) << 64 > least {
            return None;
        }
        range = Some((least, most));
    }
    Some(Long { digits: range.unwrap_or_default().0, exponent: -(BITS as i64) })
}

/// `digits × 2^exponent`, cut to [`BITS`].
struct Long {
    digits: UBig,
    exponent: i64,
}

impl Long {
    fn times(&self, other: &Long) -> Long {
        let digits = &self.digits * &other.digits;
        if digits.is_zero() {
            return Long { digits, exponent: 0 };
        }
        let dropped = digits.bit_len().saturating_sub(BITS);
        Long {
            digits: digits >> dropped,
            exponent: self.exponent + other.exponent + dropped as i64,
        }
    }

    fn pow(&self, power: u64) -> Long {
        (0..u64::BITS).rev().fold(Long { digits: UBig::ONE, exponent: 0 }, |result, bit| {
            let square = result.times(&result);
            if power >> bit & 1 == 1 { square.times(self) } else { square }
        })
    }
}
