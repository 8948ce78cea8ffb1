//! Figures, with 95% intervals, from counts of random plays.
//!
//! An interval must hold however few plays there are, so none rests on the normal curve. Plays say
//! nothing of an outcome too rare to have come up: a mean has an interval only if the outcomes are
//! known to lie in a range.

use std::collections::BTreeMap;

use crate::{Figure, Ratio, Value};

/// The normal quantile of a 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

/// The chance that a 95% interval misses on one side.
const TAIL: f64 = 0.025;

/// The turns after which a random play is cut.
pub const LONGEST_PLAY: u64 = 1_000_000;

pub fn interval(value: f64, low: f64, high: f64) -> Figure {
    Figure::Bounded {
        value: value.into(),
        low: low.min(value).into(),
        high: high.max(value).into(),
    }
}

/// The chance of what happened in `count` plays out `of` so many.
pub fn chance(count: u64, of: u64) -> Figure {
    let (low, high) = chance_bounds(count, of);
    interval(count as f64 / of.max(1) as f64, low, high)
}

/// Clopper and Pearson's interval, a little widened.
pub fn chance_bounds(count: u64, of: u64) -> (f64, f64) {
    if of == 0 {
        return (0.0, 1.0);
    }
    let (hits, misses) = (count as f64, (of - count) as f64);
    let sample = [(0.0, misses), (1.0, hits)];
    mean_bounds(sample.iter().copied().filter(|&(_, times)| times > 0.0), (0.0, 1.0))
}

/// The mean and variance of counted outcomes, if there are any and all are numbers. They are
/// partial without a `range` that holds every possible outcome.
pub fn mean_and_variance(
    outcomes: &BTreeMap<Value, u64>,
    range: Option<(i64, i64)>,
) -> Option<(Figure, Figure)> {
    // Doubles cannot tell very large neighbours apart, so those are measured from the least.
    const LARGE: u64 = 1 << 40;
    let least = outcomes.keys().next()?.as_number()?.floor();
    let origin = if least.to_f64().abs() < LARGE as f64 { Ratio::ZERO } else { least };
    let offset =
        |number: Ratio| number.checked_sub(&origin).map_or(f64::NAN, |offset| offset.to_f64());
    let counted =
        |(value, &count): (&Value, &u64)| Some((offset(value.as_number()?), count as f64));
    let sample: Vec<(f64, f64)> = outcomes.iter().map(counted).collect::<Option<_>>()?;
    let (plays, mean) = plays_and_mean(sample.iter().copied());
    let squares = sample.iter().map(|&(number, times)| (square(number - mean), times));
    let variance = plays_and_mean(squares.clone()).1 * plays / (plays - 1.0).max(1.0);
    let range = range.map(|(low, high)| (offset(Ratio::whole(low)), offset(Ratio::whole(high))));
    let origin = origin.to_f64();
    if !(origin + mean + variance).is_finite() {
        return None;
    }
    let Some((least, most)) = range else {
        return Some((Figure::Partial(origin + mean), Figure::Partial(variance)));
    };
    let (low, high) = mean_bounds(sample.iter().copied(), (least, most));
    let rounding = (origin.abs() + low.abs().max(high.abs())) * f64::EPSILON;
    // The squares are measured from the sample's mean, which may be this far from the true one.
    let off_centre = square((mean - low).max(high - mean));
    let farthest = square((mean - least).max(most - mean));
    let (below, above) = mean_bounds(squares, (0.0, farthest));
    let greatest = square((most - least) / 2.0);
    Some((
        interval(origin + mean, origin + low - rounding, origin + high + rounding),
        interval(variance, (below - off_centre).max(0.0), (above + off_centre).min(greatest)),
    ))
}

/// Numbers, each with how often it came up.
trait Sample: Iterator<Item = (f64, f64)> + Clone {}

impl<T: Iterator<Item = (f64, f64)> + Clone> Sample for T {}

fn plays_and_mean(sample: impl Sample) -> (f64, f64) {
    let (plays, sum) = sample
        .fold((0.0, 0.0), |(plays, sum), (number, times)| (plays + times, sum + number * times));
    (plays, sum / plays)
}

/// A 95% interval for the mean of a distribution that lies within `least..=most`.
fn mean_bounds(sample: impl Sample, (least, most): (f64, f64)) -> (f64, f64) {
    let (_, mean) = plays_and_mean(sample.clone());
    let above = sample.clone().map(|(number, times)| (number - mean, times));
    let below = sample.map(|(number, times)| (mean - number, times));
    let (low, high) = (mean - margin(below, mean - least), mean + margin(above, most - mean));
    (low.max(least), high.min(most))
}

/// How far the true mean may lie above that of a sample centred on 0, if no outcome exceeds `top`.
///
/// This is Gaffke's bound: add one play at `top`, weigh all plays by uniformly random shares, and
/// take the 97.5% quantile of the weighted mean. For two outcomes it is Clopper and Pearson's, and
/// with many plays it comes to the normal one. The quantile is found by bisection on [`tilted`].
fn margin(sample: impl Sample, top: f64) -> f64 {
    const HALVINGS: usize = 14;
    /// Allows for the error of the saddlepoint formula.
    const SLACK: f64 = 0.005;
    let (plays, variance) = plays_and_mean(sample.clone().map(|(x, times)| (x * x, times)));
    let lowest = sample.clone().map(|(number, _)| number).fold(top, f64::min);
    if top <= 0.0 || lowest >= top {
        return top.max(0.0);
    } else if variance == 0.0 {
        // The share of the added play alone decides, and its quantile has a closed form.
        return top * -(TAIL.ln() / plays).exp_m1() * (1.0 + 1e-9);
    }
    let extended = sample.chain([(top, 1.0)]);
    let is_far_enough = |gap: f64| tilted(extended.clone(), top, gap).1 >= Z + SLACK;
    let mut near = ((variance * plays).sqrt() / Z - top).max(top / 4.0);
    while !is_far_enough(near) {
        near /= 4.0;
        if near < f64::MIN_POSITIVE {
            return top;
        }
    }
    while is_far_enough(near * 4.0) {
        near *= 4.0;
    }
    let mut far = near * 4.0;
    for _ in 0..HALVINGS {
        let middle = (near + far) / 2.0;
        *(if is_far_enough(middle) { &mut near } else { &mut far }) = middle;
    }
    tilted(extended, top, near).0
}

/// The mean when each play weighs `1 / (top + gap - number)`, and how many standard deviations
/// up the random weighted mean that is, by the saddlepoint formula r*. Both rise as `gap` falls.
fn tilted(sample: impl Sample, top: f64, gap: f64) -> (f64, f64) {
    let distance = |number: f64| (top - number).max(0.0) + gap;
    let (_, mean) = plays_and_mean(sample.clone().map(|(x, times)| (x, times / distance(x))));
    let (mut deviance, mut curvature) = (0.0, 0.0);
    for (number, times) in sample {
        let excess = (number - mean) / distance(number);
        deviance -= 2.0 * times * excess.ln_1p();
        curvature += times * square(excess);
    }
    let root = deviance.max(0.0).sqrt();
    // Near the middle the correction is 0 over 0, and no quantile is sought there.
    (mean, if root < 0.5 { 0.0 } else { root + (curvature.sqrt() / root).ln() / root })
}

fn square(number: f64) -> f64 {
    number * number
}
