//! Questions about many dice, answered without listing the rolls.
//!
//! A die is its `faces`: ascending values with positive weights. If those add up to less than 1,
//! the answer for `count` dice adds up to that total to the power of `count`. Answers list the
//! possible values, ascending.

mod dense;
mod kept;
mod sets;
mod straights;
mod sums;
#[cfg(test)]
mod tests;

use dashu_int::{IBig, UBig};

pub use dense::Dense;
pub(crate) use dense::convolve;
pub use kept::kept_sum;
pub use sets::largest_set;
pub use straights::longest_straight;
pub use sums::{power, uniform_sum};

use crate::number::limbs::product_work;
use crate::{Halt, Meter, Odds, Stop, Weight};

/// A die's weights as multiples of one unit, which makes exact weights whole numbers.
struct Die<W> {
    weights: Vec<W>,
    unit: W,
    /// How many bits each die adds to a count of ways; 0 where numbers do not grow.
    bits: f64,
}

impl<W: Weight> Die<W> {
    fn of(faces: &[(i64, W)]) -> Die<W> {
        let (weights, unit) = W::in_units(faces);
        let total = sum(&weights);
        // Rounded up, since it sizes the rows that counts must fit in.
        let bits = if total.words() == 0 { 0.0 } else { total.approx().log2() * (1.0 + 1e-9) };
        Die { weights, unit, bits }
    }

    /// The words in a count of ways for this many dice.
    fn words(&self, dice: u64) -> f64 {
        self.bits * dice as f64 / 64.0
    }

    /// For each face, the total weight of those after it.
    fn later(&self) -> Vec<W> {
        let mut totals = vec![W::zero(); self.weights.len()];
        for face in (1..totals.len()).rev() {
            totals[face - 1] = sum([&totals[face], &self.weights[face]]);
        }
        totals
    }

    /// Turns counts of ways into chances.
    fn chances(&self, dice: u64, mut ways: Vec<(i64, W)>) -> Vec<(i64, W)> {
        if !W::ROUNDS {
            let unit = self.unit.pow(dice);
            ways.iter_mut().for_each(|(_, ways)| *ways = ways.mul(&unit));
        }
        ways
    }
}

/// The weight that all faces share, if they do. Floats with the same bounds may differ, but an
/// answer grows with every weight, so bounds worked out for equal weights hold for them too.
fn shared_weight<W: Weight>(faces: &[(i64, W)]) -> Option<&W> {
    let ((_, first), others) = faces.split_first()?;
    let figure = first.figure();
    others.iter().all(|(_, weight)| weight.figure() == figure).then_some(first)
}

/// From the ways for a figure to be at most 0, 1, 2 and so on, the chance of each value.
fn chances_of_steps<W: Weight>(at_most: &[UBig], unit: &W) -> Vec<(i64, W)> {
    let none = UBig::ZERO;
    let below = std::iter::once(&none).chain(at_most);
    let steps = (0..).zip(at_most.iter().zip(below)).filter(|(_, (ways, below))| ways != below);
    steps.map(|(value, (ways, below))| (value, whole::<W>(ways - below).mul(unit))).collect()
}

fn whole<W: Weight>(value: UBig) -> W {
    W::fraction(&IBig::from(value), &UBig::ONE)
}

fn sum<'a, W: Weight>(terms: impl IntoIterator<Item = &'a W>) -> W {
    let mut total = W::zero();
    terms.into_iter().for_each(|term| total.add(term));
    total
}

/// `base^0` to `base^highest`.
fn powers<W: Weight>(base: &W, highest: usize) -> Vec<W> {
    std::iter::successors(Some(W::one()), |power| Some(power.mul(base))).take(highest + 1).collect()
}

/// Multiplies entry k of each row of a triangle by `base^k`.
fn times_powers<W: Weight>(triangle: &[Vec<W>], base: &W) -> Vec<Vec<W>> {
    let powers = powers(base, triangle.len());
    triangle.iter().map(|row| row.iter().zip(&powers).map(|(a, b)| a.mul(b)).collect()).collect()
}

/// 1 and its running products with some fractions, each product being a whole number.
fn whole_products<W: Weight>(fractions: impl Iterator<Item = Odds>) -> Vec<W> {
    let mut products = vec![W::one()];
    let mut product = UBig::ONE;
    for (index, odds) in fractions.enumerate() {
        products.push(if W::ROUNDS {
            products[index].scaled(odds)
        } else {
            product = product * odds.num / odds.den;
            whole(product.clone())
        });
    }
    products
}

/// C(n, 0) to C(n, highest).
fn binomials<W: Weight>(n: u64, highest: usize) -> Vec<W> {
    whole_products((0..highest as u64).map(|k| Odds::new(n - k, k + 1)))
}

/// C(k, k) to C(k + more, k).
fn binomials_down<W: Weight>(k: u64, more: usize) -> Vec<W> {
    whole_products((1..=more as u64).map(|step| Odds::new(k + step, step)))
}

/// Asks for a table of this many numbers, each with this many words of digits.
fn allow<W>(numbers: f64, words: f64, meter: &Meter) -> Result<(), Halt> {
    let bytes = (numbers * (size_of::<(i64, W)>() as f64 + 8.0 * words)) as u64;
    // With a budget there is a cheaper way to try, which may fit.
    meter.control.allow(bytes).or_else(|stop| meter.afford(u64::MAX).and(Err(stop.into())))
}

/// Charges for work about to begin, and refuses what would take hours.
fn plan(work: f64, meter: &Meter) -> Result<(), Halt> {
    const MOST_WORK: f64 = 1e13;
    meter.spend(work as u64)?;
    if work <= MOST_WORK {
        return Ok(());
    }
    Err(Stop::limit("a pool of dice may take ten trillion steps to work out", "use fewer dice")
        .remedied_by(&[crate::Remedy::Floats, crate::Remedy::Simulation])
        .into())
}

/// Lets the caller cancel work that was charged for when it began.
fn pause(meter: &Meter) -> Result<(), Halt> {
    Ok(meter.control.tick("states", meter.states.get(), None)?)
}

/// `count × value`, as a sum of dice.
fn times(count: u64, value: i64) -> Result<i64, Halt> {
    let too_large = || Stop::limit("a sum of dice must fit in 64 bits", "use smaller numbers");
    Ok(i64::try_from(i128::from(count) * i128::from(value)).map_err(|_| too_large())?)
}

/// The largest step that leads from the first value to all the others, or 0 if there are none.
fn common_step<W>(terms: &[(i64, W)], mut step: u64) -> u64 {
    for pair in terms.windows(2) {
        if step == 1 {
            break;
        }
        step = dashu_base::Gcd::gcd(step, pair[1].0.abs_diff(pair[0].0));
    }
    step
}

/// Whether sums of `dice` values out of `faces` could fill a good part of `span` places.
fn sums_are_dense(faces: usize, dice: u64, span: f64) -> bool {
    let (few, many) = (dice.min(faces as u64 - 1), dice.max(faces as u64 - 1));
    let mut rolls = 8.0;
    span <= rolls
        || (1..=few).any(|k| {
            rolls *= (many as f64 + k as f64) / k as f64;
            span <= rolls
        })
}
