//! Where the two players start.

use dashu_ratio::RBig;
use oddsmith_core::{Odds, Random, Weight};

#[derive(Clone, Debug, PartialEq)]
pub enum Starts {
    Within(u64),
    At(u64, u64),
    OneRollApart,
    /// Pairs of scores, with chances that add up to 1.
    From(Vec<((u64, u64), RBig)>),
}

impl Starts {
    pub(super) fn chances<W: Weight>(&self, pips: u32) -> Vec<((u64, u64), W)> {
        let pips = u64::from(pips);
        match *self {
            Starts::At(a, b) => vec![((a, b), W::one())],
            Starts::OneRollApart => {
                (1..=pips).map(|b| ((0, b), W::of(Odds::new(1, pips)))).collect()
            }
            Starts::Within(within) => {
                let chance = |a, b| W::of(Odds::new(if a == b { 1 } else { 2 }, within * within));
                let pairs = (1..=within).flat_map(|a| (a..=within).map(move |b| (a, b)));
                pairs.map(|(a, b)| ((a, b), chance(a, b))).collect()
            }
            Starts::From(ref pairs) => {
                let weight = |chance: &RBig| W::fraction(chance.numerator(), chance.denominator());
                pairs.iter().map(|(pair, chance)| (*pair, weight(chance))).collect()
            }
        }
    }

    pub(super) fn draw(&self, pips: u64, random: &mut Random) -> (u64, u64) {
        match *self {
            Starts::At(a, b) => (a, b),
            Starts::OneRollApart => (0, 1 + random.below(pips)),
            Starts::Within(within) => (1 + random.below(within), 1 + random.below(within)),
            Starts::From(ref pairs) => {
                pairs[random.pick(pairs.iter().map(|pair| pair.1.to_f64_fast()))].0
            }
        }
    }
}
