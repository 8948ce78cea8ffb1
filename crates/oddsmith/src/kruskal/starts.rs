//! Where the two players start.

use oddsmith_core::{Odds, Random};

use crate::Dist;
use crate::dist::Arithmetic;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Starts {
    Within(u64),
    At(u64, u64),
    OneRollApart,
    /// With exact chances.
    From(Dist<(u64, u64)>),
}

impl Starts {
    pub(super) fn chances<W: Arithmetic>(&self, pips: u32) -> Vec<((u64, u64), W)> {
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
                let pairs = pairs.chances.iter();
                pairs.filter_map(|(&pair, chance)| Some((pair, W::from_chance(chance)?))).collect()
            }
        }
    }

    pub(super) fn draw(&self, pips: u64, random: &mut Random) -> (u64, u64) {
        match *self {
            Starts::At(a, b) => (a, b),
            Starts::OneRollApart => (0, 1 + random.below(pips)),
            Starts::Within(within) => (1 + random.below(within), 1 + random.below(within)),
            Starts::From(ref pairs) => *pairs.sample(random),
        }
    }
}
