//! Round numbers along an axis.

use crate::figure::Scaled;

/// A range of values with its marks.
pub(super) struct Axis {
    low: f64,
    high: f64,
    log: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From one round number to another, around the values. Zero is included if it is near.
    pub(super) fn around(values: impl Iterator<Item = f64>, percent: bool) -> Axis {
        let (mut low, mut high) = extent(values);
        if low > 0.0 && (low < high / 2.0 || low == high) {
            low = 0.0;
        } else if high < 0.0 && (high > low / 2.0 || low == high) {
            high = 0.0;
        }
        let high = if high > low { high } else { low + 1.0 };
        let step = round_step((high - low) / 6.0);
        let (low, high) = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        Axis::marked(low, high, step, percent)
    }

    /// Just the values' range, marked at whole numbers if they all are.
    pub(super) fn across(values: impl Iterator<Item = f64> + Clone) -> Axis {
        let (low, high) = extent(values.clone());
        let (low, high) = if high > low { (low, high) } else { (low - 1.0, high + 1.0) };
        let whole = values.into_iter().all(|value| value.fract() == 0.0);
        let step = round_step((high - low) / 12.0).max(if whole { 1.0 } else { 0.0 });
        Axis::marked(low, high, step, false)
    }

    /// Powers of ten around the values that are above 0.
    pub(super) fn logarithmic(values: impl Iterator<Item = f64>, percent: bool) -> Axis {
        let (low, high) = extent(values.map(f64::log10));
        let (low, high) = (low.floor().min(high.ceil() - 1.0), high.ceil());
        let step = round_step((high - low) / 8.0).max(1.0);
        let powers = (0..).map(|i| high - f64::from(i) * step).take_while(|&power| power >= low);
        let ticks = powers.map(|power| 10f64.powf(power)).map(|at| (at, label(at, percent)));
        Axis { low, high, log: true, ticks: ticks.collect() }
    }

    /// One slot for each name, centred on 0, 1, 2, …
    pub(super) fn named(names: &[String]) -> Axis {
        let ticks = names.iter().enumerate().map(|(at, name)| (at as f64, name.clone())).collect();
        Axis { low: -0.5, high: names.len().max(1) as f64 - 0.5, log: false, ticks }
    }

    fn marked(low: f64, high: f64, step: f64, percent: bool) -> Axis {
        let first = (low / step - 1e-9).ceil();
        let marks = (0..=20).map(|i| (first + f64::from(i)) * step);
        let ticks = marks.filter(|&at| at <= high + step * 1e-9).map(|at| (at, label(at, percent)));
        Axis { low, high, log: false, ticks: ticks.collect() }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        let share = (value - self.low) / (self.high - self.low);
        if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
    }
}

/// The least and greatest finite value, or 0 and 1.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let each = values.filter(|value| value.is_finite()).map(|value| (value, value));
    each.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// The first of 1, 2 or 5 times a power of ten that is at least `rough`.
pub(crate) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.max(1e-300).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|m| m * power)
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power)
}

fn label(value: f64, percent: bool) -> String {
    let (factor, sign) = if percent { (100.0, "%") } else { (1.0, "") };
    Scaled::from(value * factor).significant(10) + sign
}
