//! Cycles in floats: a strategy is guessed or searched for, and then the value is proved.

use std::cell::Cell;
use std::cmp::Ordering::{self, Greater, Less};

use super::Choosing;
use super::arena::NONE;
use super::cycle::Cycle;
use crate::{Float, Halt, Weight};

/// A bound this near, relative to the value, is not worth improving.
const NEAR: f64 = 1e-11;

impl Cycle<'_, Float> {
    /// Values whose bounds cover best play, even if `picks` end up a little short of it.
    pub fn solve_with_bounds(&mut self, picks: &mut [u32]) -> Result<Vec<Float>, Halt> {
        let iterates_first = self.iteration.comes_first(picks.len());
        if iterates_first && let Some(values) = self.iterate(picks)? {
            return Ok(values);
        }
        self.guess(picks)?;
        match self.evaluate(picks) {
            Ok(values) if self.is_proved(picks, &values) => return Ok(values),
            Ok(_) | Err(Halt::NotInvertible) => {}
            Err(halt) => return Err(halt),
        }
        // Ties, most likely, which iteration does not have to tell apart.
        if !iterates_first
            && self.iteration.is_worth_a_try()
            && let Some(values) = self.iterate(picks)?
        {
            return Ok(values);
        }
        // Radii from outside would hide small gains, and what was missed would grow with each
        // component.
        let middles = self.bases.iter().map(Float::middle).collect();
        let bases = std::mem::replace(&mut self.bases, middles);
        self.improve(picks)?;
        self.bases = bases;

        let mut values = self.evaluate(picks)?;
        if self.is_proved(picks, &values) {
            return Ok(values);
        }
        let middles: Vec<Float> = values.iter().map(Float::middle).collect();
        for aim in [Greater, Less].into_iter().filter(|aim| self.arena.aims.contains(aim)) {
            for (value, gain) in values.iter_mut().zip(self.most_gained(picks, &middles, aim)?) {
                let mut reach = Float::zero();
                reach.widen(&furthest([&gain, &Float::zero()], Greater));
                value.allow_for(&reach);
            }
        }
        Ok(values)
    }

    /// Whether every other option is certainly worse, so that no other strategy is as good.
    fn is_proved(&self, picks: &[u32], values: &[Float]) -> bool {
        let picked = |option: usize| picks[self.arena.node_of(option)] as usize == option;
        (0..self.bases.len()).all(|option| picked(option) || self.is_worse(option, values))
    }

    /// By node, a bound on how much better than `values` the player with this `aim` can do while
    /// the other keeps to `picks`.
    fn most_gained(
        &self,
        picks: &[u32],
        values: &[Float],
        aim: Ordering,
    ) -> Result<Vec<Float>, Halt> {
        let open = self.arena.against(picks, aim);
        let ceiling = self.ceiling(&open, aim);
        let gains_to =
            |ceiling: Float| values.iter().map(|value| gain(&ceiling, value, aim)).collect();
        let by_ceiling: Option<Vec<Float>> = ceiling.map(gains_to);
        let is_near = |(gain, value): (&Float, &Float)| {
            gain.largest_size().approx().log2() <= value.approx().log2() + NEAR.log2()
        };
        match by_ceiling {
            Some(gains) if gains.iter().zip(values).all(is_near) => Ok(gains),
            _ => match (self.gained_by_residuals(picks, &open, values, aim), by_ceiling) {
                (Ok(gains), Some(others)) => {
                    Ok(gains.iter().zip(&others).map(|(a, b)| furthest([a, b], Less)).collect())
                }
                (Err(Halt::NotInvertible), Some(gains)) => Ok(gains),
                (gains, _) => gains,
            },
        }
    }

    /// The best that any way out is worth, if nothing is gained by going round. It holds however
    /// long play can be dragged out.
    fn ceiling(&self, open: &[bool], aim: Ordering) -> Option<Float> {
        let mut best = self.circles.get().then(Float::zero);
        for (option, choice) in self.arena.options.iter().enumerate().filter(|pair| open[pair.0]) {
            if choice.leaves {
                let worth = outward(&self.bases[option].mul(&self.leaving(option).inverse()?), aim);
                best = Some(furthest([&worth, &best.unwrap_or(worth)], aim));
            } else if choice.trend.favours(aim) {
                return None;
            }
        }
        best
    }

    /// Each option may be worth a little more than `values` allow. The most of those residuals
    /// that can be collected is the value of another game; a bound on it is found and checked.
    fn gained_by_residuals(
        &self,
        picks: &[u32],
        open: &[bool],
        values: &[Float],
        aim: Ordering,
    ) -> Result<Vec<Float>, Halt> {
        let arena = self.arena;
        // Moving inside a flat loop is free, so a bound is the same all over it and no worse than
        // staying. Then those moves need no check, which rounding would fail.
        let loops = arena.flat_loops(open)?;
        let levelled = |values: Vec<Float>| -> Vec<Float> {
            let mut levels = vec![Float::zero(); values.len()];
            for (&group, value) in loops.group.iter().zip(&values).filter(|node| *node.0 != NONE) {
                levels[group as usize] = furthest([value, &levels[group as usize]], aim);
            }
            let level = |(&group, value)| levels.get(group as usize).copied().unwrap_or(value);
            loops.group.iter().zip(values).map(level).collect()
        };
        let level_values = levelled(values.to_vec());
        let checked = arena.mask(|option| open[option] && !loops.stays[option]);
        let residual = |option: usize| {
            let mut residual = self.worth(option, &level_values);
            residual.sub(&level_values[arena.node_of(option)]);
            if checked[option] { outward(&residual, aim) } else { Float::zero() }
        };
        let residuals: Vec<Float> = (0..checked.len()).map(residual).collect();
        let residuals = Cycle { bases: residuals, circles: Cell::new(false), ..*self };

        let mut picks = picks.to_vec();
        let mut extra = vec![Float::zero(); values.len()];
        for share_of_extra in [0.0, 1e-11, 1e-9, 1e-7, 1e-5] {
            // A margin on every move leaves room for the rounding of the search and of the check.
            let with_margin = |option: usize| {
                let node = arena.node_of(option);
                let mut margin = scaled(&level_values[node].largest_size(), f64::EPSILON / 8.0);
                margin.add(&scaled(&extra[node].largest_size(), share_of_extra));
                let mut base = if aim == Less { margin.negated() } else { margin };
                base.add(&residuals.bases[option]);
                if checked[option] { base.middle() } else { Float::zero() }
            };
            let bases = (0..checked.len()).map(with_margin).collect();
            let search = Cycle { bases, circles: Cell::new(false), ..*self };
            let found = search.best_reply(&mut picks, aim, self.circles.get())?;
            extra = levelled(found.iter().map(Float::middle).collect());
            let holds = |option: usize| {
                let order = residuals.worth(option, &extra).compare(&extra[arena.node_of(option)]);
                order.is_some_and(|order| order != aim)
            };
            if (0..checked.len()).filter(|&option| checked[option]).all(holds) {
                let total = |node: usize| {
                    let mut total = gain(&level_values[node], &values[node], aim);
                    total.add(&gain(&extra[node], &Float::zero(), aim));
                    outward(&total, Greater)
                };
                return Ok((0..values.len()).map(total).collect());
            }
        }
        Err(Halt::NotInvertible)
    }
}

/// A number without a radius that is no worse for this `aim` than any that `value` may be.
fn outward(value: &Float, aim: Ordering) -> Float {
    let (middle, radius) = (value.middle(), value.radius());
    if radius == Float::zero() {
        return middle;
    }
    // Not `high` or `low`, whose slack would compound from component to component.
    let mut reach = scaled(&radius, 1.0 + 1e-9);
    reach.add(&scaled(&middle.largest_size(), f64::EPSILON));
    let mut end = if aim == Less { reach.negated() } else { reach };
    end.add(&middle);
    end.middle()
}

/// A bound on how much better `better` is than `value` for this `aim`.
fn gain(better: &Float, value: &Float, aim: Ordering) -> Float {
    let mut gain = *better;
    gain.sub(value);
    outward(&if aim == Less { gain.negated() } else { gain }, Greater)
}

/// The better for this `aim` of two numbers without radii.
fn furthest([a, b]: [&Float; 2], aim: Ordering) -> Float {
    if b.compare(a) == Some(aim) { *b } else { *a }
}

fn scaled(value: &Float, factor: f64) -> Float {
    value.mul(&Float::times_power(factor, 0)).middle()
}
