//! Guessing what measures progress in a game.

use std::cell::RefCell;

use crate::{Game, Stage, Weight};

/// A measure of progress: the sum of the features that have only been seen to move one way.
/// Keep one across solves of the same rules, so that it is learnt once.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// By phase, then feature.
    trends: Vec<Vec<Trend>>,
    version: u64,
    features: RefCell<Vec<i64>>,
}

/// A feature changes its trend at most twice, so learning comes to an end.
#[derive(Clone, Copy, Debug, Default)]
struct Trend {
    rose: bool,
    fell: bool,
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
        let trends = self.trends.get(stage.phase as usize).map_or(&[][..], Vec::as_slice);
        // In 32 bits each, so that the sum cannot overflow and a fall always has a feature to blame.
        let terms =
            features.iter().zip(trends).map(|(&feature, trend)| narrow(feature) * trend.sign());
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
        let phase = game.features(from, &mut before).phase as usize;
        if game.features(to, &mut after).phase as usize != phase {
            return;
        }
        let count = before.len().max(after.len());
        before.resize(count, 0);
        after.resize(count, 0);
        self.trends.resize(self.trends.len().max(phase + 1), Vec::new());
        let trends = &mut self.trends[phase];
        trends.resize(trends.len().max(count), Trend::default());
        for ((trend, before), after) in trends.iter_mut().zip(before).zip(after) {
            let sign = trend.sign();
            trend.rose |= narrow(after) > narrow(before);
            trend.fell |= narrow(after) < narrow(before);
            self.version += u64::from(trend.sign() != sign);
        }
    }
}

#[inline]
fn narrow(feature: i64) -> i64 {
    i64::from(feature as i32)
}
