//! Guessing what measures progress in a game.

use std::cell::RefCell;

use crate::{Game, Stage, Weight};

const TURNS_KEPT: usize = 16;

/// A measure of progress: a feature that has moved the same way on every turn seen, or else the
/// sum of those that have never moved the other way.
/// Keep one across solves of the same rules, so that it is learnt once.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// By phase, then feature.
    trends: Vec<Vec<Trend>>,
    /// By phase, the first different changes to the features that whole turns made.
    turns: Vec<Vec<Vec<i64>>>,
    /// By phase, the features that are added up, with their signs.
    measures: Vec<Vec<(usize, i64)>>,
    version: u64,
    features: RefCell<Vec<i64>>,
}

/// A feature changes its trend at most three times, so learning comes to an end.
#[derive(Clone, Copy, Debug, Default)]
struct Trend {
    rose: bool,
    fell: bool,
    stood_still: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(i128);

impl Level {
    #[inline]
    fn new(stage: Stage, measure: i64) -> Level {
        Level(
            (i128::from(stage.phase) << 96)
                + ((i128::from(measure) - i128::from(i64::MIN)) << 32)
                + i128::from(stage.step),
        )
    }

    pub fn phase(self) -> u32 {
        (self.0 >> 96) as u32
    }

    /// The level without its step.
    #[inline]
    pub fn progress(self) -> i128 {
        self.0 >> 32
    }
}

impl Trend {
    #[inline]
    fn sign(self) -> i64 {
        i64::from(self.rose) - i64::from(self.fell)
    }
}

impl Guide {
    /// Changes whenever the measure does.
    #[inline]
    pub(super) fn version(&self) -> u64 {
        self.version
    }

    #[inline]
    pub(super) fn level<W: Weight, G: Game<W>>(&self, game: &G, state: &G::State) -> Level {
        let features = &mut *self.features.borrow_mut();
        features.clear();
        let stage = game.features(state, features);
        let measure = self.measures.get(stage.phase as usize).map_or(&[][..], Vec::as_slice);
        // In 32 bits each, so that the sum cannot overflow and a fall always has a feature to blame.
        let terms = measure
            .iter()
            .map(|&(index, sign)| features.get(index).map_or(0, |&feature| narrow(feature) * sign));
        Level::new(stage, terms.sum())
    }

    #[cold]
    pub(super) fn learn<W: Weight, G: Game<W>>(
        &mut self,
        game: &G,
        from: &G::State,
        to: &G::State,
    ) {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let (first, second) = (game.features(from, &mut before), game.features(to, &mut after));
        if first.phase != second.phase {
            return;
        }
        let phase = first.phase as usize;
        let count = before.len().max(after.len());
        before.resize(count, 0);
        after.resize(count, 0);
        self.turns.resize(self.turns.len().max(phase + 1), Vec::new());
        let turns = &mut self.turns[phase];
        let turn: Vec<i64> = before
            .iter()
            .zip(&after)
            .map(|(&before, &after)| narrow(after) - narrow(before))
            .collect();
        if first.step == second.step && turns.len() < TURNS_KEPT && !turns.contains(&turn) {
            turns.push(turn);
        }
        self.trends.resize(self.trends.len().max(phase + 1), Vec::new());
        let trends = &mut self.trends[phase];
        trends.resize(trends.len().max(count), Trend::default());
        for ((trend, before), after) in trends.iter_mut().zip(before).zip(after) {
            trend.rose |= narrow(after) > narrow(before);
            trend.fell |= narrow(after) < narrow(before);
            trend.stood_still |= after == before && second.step <= first.step;
        }
        let signs = trends.iter().map(|trend| trend.sign()).enumerate().filter(|term| term.1 != 0);
        let steady = signs.clone().filter(|term| !trends[term.0].stood_still);
        let mut candidates: Vec<Vec<_>> = steady.map(|term| vec![term]).collect();
        candidates.push(signs.collect());
        // One that every turn moves equally keeps rounds apart, and with them their denominators.
        let even = candidates.iter().position(|measure| is_even(measure, turns));
        let measure = candidates.swap_remove(even.unwrap_or(0));
        self.measures.resize(self.trends.len(), Vec::new());
        self.version += u64::from(self.measures[phase] != measure);
        self.measures[phase] = measure;
    }
}

/// Whether these turns all add the same to the measure, leaving aside those that add nothing.
fn is_even(measure: &[(usize, i64)], turns: &[Vec<i64>]) -> bool {
    let gain = |turn: &Vec<i64>| -> i64 {
        measure.iter().map(|&(index, sign)| turn.get(index).map_or(0, |change| change * sign)).sum()
    };
    let mut gains = turns.iter().map(gain).filter(|&gain| gain != 0);
    gains.next().is_some_and(|first| gains.all(|gain| gain == first))
}

#[inline]
fn narrow(feature: i64) -> i64 {
    i64::from(feature as i32)
}
