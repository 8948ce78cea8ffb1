//! What the players play for.

use std::cmp::Ordering;

use super::Choosing;
use crate::graph::Graph;
use crate::{End, Float, Mass, Odds, Player, Via};

pub struct Goal<W> {
    /// By via.
    pub steps: Vec<Step<W>>,
    /// By end.
    pub worth: Vec<W>,
    /// Whether both players maximise.
    shared: bool,
}

pub struct Step<W> {
    pub chance: W,
    /// Whether the chance is 1, so that floats need not round.
    certain: bool,
    /// The chance times the mean change in the tally, if it can change.
    pub gain: Option<W>,
    pub trend: Trend,
}

/// The ways in which a tally can change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trend {
    pub rises: bool,
    pub falls: bool,
}

impl<W: Choosing> Goal<W> {
    pub fn payoff(graph: &Graph<W>, worth: &[W]) -> Goal<W> {
        let mut worth = worth.to_vec();
        if let Some(endless) = worth.get_mut(End::ENDLESS.index()) {
            *endless = W::zero();
        }
        Goal::of(graph.vias.iter().map(Step::tallied).collect(), worth)
    }

    /// One that the players are opposed over.
    pub fn of(steps: Vec<Step<W>>, worth: Vec<W>) -> Goal<W> {
        Goal { steps, worth, shared: false }
    }

    /// The chance that play ends.
    pub fn ending(graph: &Graph<W>) -> Goal<W> {
        let worth = (0..graph.end_count).map(|end| W::whole((end != End::ENDLESS.index()).into()));
        Goal {
            steps: graph.vias.iter().map(Step::plain).collect(),
            worth: worth.collect(),
            shared: true,
        }
    }

    pub fn rough(&self) -> Goal<Float> {
        let rough = |step: &Step<W>| Step {
            chance: step.chance.rough(),
            certain: step.certain,
            gain: step.gain.as_ref().map(W::rough),
            trend: step.trend,
        };
        Goal {
            steps: self.steps.iter().map(rough).collect(),
            worth: self.worth.iter().map(W::rough).collect(),
            shared: self.shared,
        }
    }

    /// How a value that `player` prefers compares with one that they do not.
    pub fn aim(&self, player: Player) -> Ordering {
        if player == Player::Minimizer && !self.shared { Ordering::Less } else { Ordering::Greater }
    }
}

impl<W: Choosing> Step<W> {
    fn plain(via: &Via<W>) -> Step<W> {
        let certain = via.factor.is_none() && via.odds.num == via.odds.den;
        Step { chance: via.chance(), certain, gain: None, trend: Trend::default() }
    }

    pub fn tallied(via: &Via<W>) -> Step<W> {
        let step = Step::plain(via);
        if !via.tallies() {
            return step;
        }
        let mut gain = W::zero();
        let mut trend = Trend::default();
        let unit = Mass::certain();
        let factor = via.factor.as_deref().unwrap_or(&unit);
        for (tally, weight) in factor.terms() {
            gain.add_product(weight, &W::whole(tally + via.shift));
            trend = trend.with(Trend::of(Some((tally + via.shift).cmp(&0))));
        }
        if let Mass::Moments(moments) = factor {
            // Only the mean is known, but it alone decides where a tally goes in the long run.
            let [total, first, second] = &**moments;
            gain = first.clone();
            gain.add_product(total, &W::whole(via.shift));
            let varies = second.mul(total).compare(&first.mul(first)) != Some(Ordering::Equal);
            trend = Trend::of(gain.sign().filter(|sign| sign.is_ne() || !varies));
        }
        let odds = if via.odds.num == via.odds.den { Odds::ONE } else { via.odds };
        Step { gain: Some(gain.scaled(odds)), trend, ..step }
    }

    /// Adds this step's share of `value`.
    #[inline(always)]
    pub fn carry(&self, sum: &mut W, value: &W) {
        if self.certain { sum.add(value) } else { sum.add_product(value, &self.chance) }
    }
}

impl Trend {
    /// An unknown sign may be either.
    pub fn of(sign: Option<Ordering>) -> Trend {
        Trend { rises: sign.is_none_or(Ordering::is_gt), falls: sign.is_none_or(Ordering::is_lt) }
    }

    pub fn with(self, other: Trend) -> Trend {
        Trend { rises: self.rises | other.rises, falls: self.falls | other.falls }
    }

    pub fn favours(self, aim: Ordering) -> bool {
        if aim.is_gt() { self.rises } else { self.falls }
    }

    pub fn is_flat(self) -> bool {
        self == Trend::default()
    }
}
