//! Figures, with 95% intervals, from counts of random plays.

use crate::Figure;

/// The normal quantile of a 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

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
pub fn wilson(count: u64, of: u64) -> Figure {
    let (low, high) = wilson_bounds(count, of);
    interval(count as f64 / of.max(1) as f64, low, high)
}

/// Wilson's interval, which stays honest for rare events.
pub fn wilson_bounds(count: u64, of: u64) -> (f64, f64) {
    let (count, of) = (count as f64, of as f64);
    let spread = Z * (count * (of - count) / of.max(1.0) + Z * Z / 4.0).sqrt();
    let bound = |spread: f64| ((count + Z * Z / 2.0 + spread) / (of + Z * Z)).clamp(0.0, 1.0);
    (if count == 0.0 { 0.0 } else { bound(-spread) }, if count == of { 1.0 } else { bound(spread) })
}

/// From at least one number, ascending, each with how often it came up.
pub fn mean_and_variance(numbers: &[(f64, f64)], partial: bool) -> (Figure, Figure) {
    let plays: f64 = numbers.iter().map(|number| number.1).sum();
    let average = |term: &dyn Fn(f64) -> f64| {
        numbers.iter().map(|&(number, count)| term(number) * count).sum::<f64>() / plays
    };
    let mean = average(&|number| number);
    let [second, fourth] = [2, 4].map(|power| average(&|number| (number - mean).powi(power)));
    let variance = second * plays / (plays - 1.0).max(1.0);
    if partial {
        return (Figure::Partial(mean), Figure::Partial(variance));
    }
    // The added term is Wilson's: one more outcome as far off as any seen, or by 1, may be due.
    let reach = (numbers[numbers.len() - 1].0 - numbers[0].0).abs().max(1.0);
    let margin = |variance: f64, reach: f64| {
        Z * (variance / plays + (Z * reach / plays).powi(2) / 4.0).sqrt()
    };
    let (of_mean, of_variance) =
        (margin(variance, reach), margin((fourth - second * second).max(0.0), reach * reach));
    (
        interval(mean, mean - of_mean, mean + of_mean),
        interval(variance, (variance - of_variance).max(0.0), variance + of_variance),
    )
}
