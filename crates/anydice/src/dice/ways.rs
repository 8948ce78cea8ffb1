//! The number of ways in which dice can fall within a range of faces.

use std::rc::Rc;

use foldhash::HashMap;
use oddsmith_core::Weight;

use super::{Dice, Die, sum, totals_after};
use crate::problem::Outcome;

/// Ranges whose powers are kept before all are forgotten.
const MOST_RANGES: usize = 1 << 14;

/// The faces `from..to` of a die, by index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Range {
    pub from: u32,
    pub to: u32,
}

impl Range {
    #[inline]
    pub fn is_single(self) -> bool {
        self.from + 1 == self.to
    }
}

/// A die's chances as multiples of one unit, which makes exact ones whole numbers.
pub struct Units<W> {
    weights: Vec<W>,
    pub unit: W,
    /// Whether every weight is 1.
    is_fair: bool,
    /// For each face, the total weight of those before it, and of those after it.
    before: Vec<W>,
    after: Vec<W>,
    /// The bits that each die adds to a number of ways; 0 where numbers do not grow.
    pub bits: f64,
}

impl<W: Weight> Die<W> {
    pub(super) fn units(&self) -> &Units<W> {
        self.units.get_or_init(|| {
            let faces = self.faces();
            let is_fair = self.sides.is_some();
            let (mut weights, unit) = match is_fair {
                true => (vec![W::one(); faces.len()], faces[0].1.clone()),
                false => W::in_units(faces),
            };
            let after = totals_after(&weights);
            weights.reverse();
            let mut before = totals_after(&weights);
            weights.reverse();
            before.reverse();
            let bits = if W::ROUNDS { 0.0 } else { -unit.approx().log2() };
            Units { weights, unit, is_fair, before, after, bits }
        })
    }
}

/// Tables of powers and binomial coefficients, filled as they are needed.
pub struct Ways<W> {
    powers: HashMap<(u64, Range), Vec<W>>,
    /// Pascal's triangle. Rows that nobody has asked for are empty.
    binomials: Vec<Vec<W>>,
    numbers_held: u64,
}

impl<W: Weight> Ways<W> {
    pub fn new() -> Ways<W> {
        Ways { powers: HashMap::default(), binomials: Vec::new(), numbers_held: 0 }
    }

    /// Multiplies `weight` by the ways for `count` dice to fall in `range`.
    #[inline]
    pub fn fall(
        &mut self,
        weight: &mut W,
        die: &Rc<Die<W>>,
        range: Range,
        count: usize,
        dice: &Dice<W>,
    ) -> Outcome<()> {
        let units = die.units();
        if count == 0 || (range.is_single() && units.is_fair) {
            return Ok(());
        }
        let (from, to) = (range.from as usize, range.to as usize);
        let listed = match range {
            _ if range.is_single() => Some(&units.weights[from]),
            _ if to == units.weights.len() && from > 0 => Some(&units.after[from - 1]),
            _ if from == 0 && to < units.weights.len() => Some(&units.before[to]),
            _ => None,
        };
        if let (Some(ways), 1) = (listed, count) {
            *weight = weight.mul(ways);
            return Ok(());
        }
        if self.powers.len() > MOST_RANGES {
            self.powers.clear();
        }
        let powers = self.powers.entry((die.id, range)).or_default();
        if powers.len() < count {
            let words = (units.bits * count as f64 / 64.0) as usize;
            let more = (count - powers.len()) as u64;
            dice.prepare(count as u64, more * words as u64 / 8, die.words.min(1))?;
            dice.prepare(count as u64, 0, words)?;
            if powers.is_empty() {
                dice.prepare(0, listed.map_or((to - from) as u64, |_| 0), die.words.min(1))?;
                powers.push(listed.cloned().unwrap_or_else(|| sum(&units.weights[from..to])));
            }
            while powers.len() < count {
                powers.push(powers[powers.len() - 1].mul(&powers[0]));
            }
        }
        *weight = weight.mul(&powers[count - 1]);
        Ok(())
    }

    /// The ways to choose `k` dice among `n`.
    #[inline]
    pub fn choose(&mut self, n: usize, k: usize, dice: &Dice<W>) -> Outcome<&W> {
        if self.binomials.get(n).is_none_or(Vec::is_empty) {
            let words = if W::ROUNDS { 0 } else { n / 64 };
            self.numbers_held += n as u64;
            dice.prepare(self.numbers_held, 0, words)?;
            dice.prepare(0, (n + n * n / 256) as u64, 0)?;
            self.binomials.resize(self.binomials.len().max(n + 1), Vec::new());
            self.binomials[n] = super::binomials(n, n);
        }
        Ok(&self.binomials[n][k])
    }
}
