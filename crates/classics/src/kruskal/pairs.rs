//! Playing every game at once, in order of the lower score.

use std::collections::BTreeMap;

use oddsmith_core::{Halt, Meter, Odds, Weight};

/// The chance of each pair of scores, the lower first, that play has come to.
pub(super) struct Pairs<W> {
    pub(super) chances: BTreeMap<(u64, u64), W>,
    pips: u64,
}

impl<W: Weight> Pairs<W> {
    pub(super) fn new(starts: Vec<((u64, u64), W)>, pips: u32) -> Pairs<W> {
        let mut pairs = Pairs { chances: BTreeMap::new(), pips: pips.into() };
        starts.iter().for_each(|(pair, chance)| pairs.add(*pair, chance));
        pairs
    }

    /// Plays on until both scores are at least `end`. Gives the meetings on the way, ascending.
    pub(super) fn advance(&mut self, end: u64, meter: &Meter) -> Result<Vec<(u64, W)>, Halt> {
        let mut meetings = Vec::new();
        while let Some(lowest) = self.chances.first_entry().filter(|entry| entry.key().0 < end) {
            let ((behind, ahead), chance) = lowest.remove_entry();
            if behind == ahead {
                meetings.push((ahead, chance));
                continue;
            }
            meter.spend(self.pips * (50 + chance.words() as u64))?;
            let share = chance.scaled(Odds::new(1, self.pips));
            for next in behind + 1..=behind + self.pips {
                self.add((next.min(ahead), next.max(ahead)), &share);
            }
        }
        Ok(meetings)
    }

    pub(super) fn total(&self) -> Option<W> {
        self.chances.values().cloned().reduce(|mut total, chance| {
            total.add(&chance);
            total
        })
    }

    fn add(&mut self, pair: (u64, u64), chance: &W) {
        self.chances
            .entry(pair)
            .and_modify(|sum| sum.add(chance))
            .or_insert_with(|| chance.clone());
    }
}
