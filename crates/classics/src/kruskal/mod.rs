//! The Kruskal count, as a scoring game: the lower of two scores adds a roll, equal scores meet,
//! and a score above the number of dice misses.

pub mod matrix;
mod pairs;
mod powers;
mod starts;

use oddsmith_core::{Halt, Meter, Random, Weight};

use pairs::Pairs;
pub use starts::Starts;

use crate::{plan, words_after};

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub dice: u64,
    pub pips: u32,
    pub starts: Starts,
}

impl Rules {
    /// Gives `met` each position where the players can first meet, ascending, with the chance of
    /// meeting there and of meeting by then. Returns the chance of missing.
    pub fn meetings<W: Weight>(
        &self,
        mut met: impl FnMut(u64, &W, &W) -> Result<(), Halt>,
        meter: &Meter,
    ) -> Result<W, Halt> {
        let (dice, pips) = (self.dice as f64, f64::from(self.pips));
        let words = words_after::<W>(dice, pips);
        let each = pips * pips * (50.0 + words) + words * (3.0 * words + 300.0);
        let bytes = (dice + pips * pips) * (200.0 + 24.0 * words);
        plan(dice * each, bytes, "use floats or fewer dice", meter)?;
        let (mut pairs, mut so_far) = (Pairs::new(self.starts::<W>(), self.pips), W::zero());
        for (position, chance) in pairs.advance(self.dice + 1, meter)? {
            meter.spend((words * words) as u64)?;
            so_far.add(&chance);
            met(position, &chance, &so_far)?;
        }
        Ok(pairs.total().unwrap_or_else(W::zero))
    }

    /// Rolls every die of a row as far as the players' first common one, and gives its position.
    pub fn play(&self, mut random: Random, meter: &Meter) -> Result<Option<u64>, Halt> {
        let pips = u64::from(self.pips);
        let (mut a, mut b) = self.starts.draw(pips, &mut random);
        let mut position = a.min(b);
        while a.max(b) <= self.dice {
            if a == b {
                return Ok(Some(a));
            }
            meter.spend(3)?;
            let die = 1 + random.below(pips);
            a += if a == position { die } else { 0 };
            b += if b == position { die } else { 0 };
            position += 1;
        }
        Ok(None)
    }

    /// Each pair of starts, the lower first, with its chance. All misses off the row are one pair.
    fn starts<W: Weight>(&self) -> Vec<((u64, u64), W)> {
        let off = self.dice + 1;
        let place = |a: u64, b: u64| if a.max(b) < off { (a.min(b), a.max(b)) } else { (off, off) };
        self.starts
            .chances(self.pips)
            .into_iter()
            .map(|((a, b), chance)| (place(a, b), chance))
            .collect()
    }
}
