//! What a simulation counts, and the figures that follow from it.

use std::collections::BTreeMap;

use oddsmith_core::{Figure, Ratio, Value, estimate};

use crate::solution::Output;

/// Different numbers that a summary counts apart.
const MOST_IN_A_SUMMARY: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub outcomes: BTreeMap<Value, u64>,
    pub cut: u64,
    /// Plays that an `observe` discarded.
    pub discarded: u64,
    /// Bounds on every outcome that a play could have, if any are proved.
    pub range: Option<(i64, i64)>,
    /// A whole number is counted as the multiple of 2 to this power that is next below it.
    pub grain: u32,
}

impl Counts {
    /// Adds the counts of other plays. The sum is the same in whatever order they are added.
    pub fn add(&mut self, mut more: Counts, summary: bool) {
        let grain = self.grain.max(more.grain);
        [&mut *self, &mut more].into_iter().for_each(|counts| counts.coarsen(grain));
        for (value, count) in more.outcomes {
            let value = if summary && value.as_number().is_none() {
                Value::Label(String::new())
            } else {
                value
            };
            *self.outcomes.entry(value).or_default() += count;
        }
        self.cut += more.cut;
        self.discarded += more.discarded;
        while summary && self.outcomes.keys().filter_map(whole).count() > MOST_IN_A_SUMMARY {
            self.coarsen(self.grain + 1);
        }
    }

    fn coarsen(&mut self, grain: u32) {
        if std::mem::replace(&mut self.grain, grain) < grain {
            for (value, count) in std::mem::take(&mut self.outcomes) {
                let floor = whole(&value)
                    .map(|number| Value::Number(Ratio::whole(number >> grain << grain)));
                *self.outcomes.entry(floor.unwrap_or(value)).or_default() += count;
            }
        }
    }
}

fn whole(value: &Value) -> Option<i64> {
    if let Value::Number(number) = value { number.as_whole() } else { None }
}

/// The figures, with 95% intervals, that these counts of plays give.
pub fn output_of_counts(name: &str, counts: Counts, summary: bool) -> Output {
    let kept = counts.outcomes.values().sum::<u64>() + counts.cut;
    // Of many outcomes, most came up as often as some other did.
    let mut chances = foldhash::HashMap::default();
    let outcome = |(value, &count): (&Value, &u64)| {
        let chance = chances.entry(count).or_insert_with(|| estimate::chance(count, kept));
        (value.clone(), Figure::clone(chance))
    };
    let outcomes = counts.outcomes.iter().filter(|_| !summary).map(outcome).collect();
    let range = counts
        .range
        .filter(|_| counts.cut == 0)
        .map(|(low, high)| (low >> counts.grain << counts.grain, high));
    let (mean, variance) = estimate::mean_and_variance(&counts.outcomes, range)
        .map(|figures| refined(figures, counts.grain))
        .map(|(mean, variance)| (inside(mean, range), variance))
        .unzip();
    let rest = estimate::chance(counts.cut, kept);
    // A play that was cut may have been endless.
    let endless = estimate::interval(0.0, 0.0, estimate::chance_bounds(counts.cut, kept).1);
    let evidence = estimate::chance(kept, kept + counts.discarded);
    Output {
        name: name.into(),
        outcomes,
        mean,
        variance,
        rest,
        endless,
        evidence,
        counts: Some(counts),
    }
}

/// Takes off what rounding has added to an interval beyond the proved range.
fn inside(mean: Figure, range: Option<(i64, i64)>) -> Figure {
    let is_exact = |end: i64| end.unsigned_abs() < 1 << 53;
    match (mean, range.filter(|range| is_exact(range.0) && is_exact(range.1))) {
        (Figure::Bounded { value, low, high }, Some((least, most))) => {
            let [value, low, high] =
                [value, low, high].map(|end| end.to_f64().clamp(least as f64, most as f64));
            estimate::interval(value, low, high)
        }
        (mean, _) => mean,
    }
}

/// Allows for what the grain took from each number.
fn refined((mean, variance): (Figure, Figure), grain: u32) -> (Figure, Figure) {
    let lost = ((1u64 << grain) - 1) as f64;
    match (mean, variance) {
        figures if grain == 0 => figures,
        (
            Figure::Bounded { value, low, high },
            Figure::Bounded { value: spread, low: least, high: most },
        ) => {
            let deviations = [(least.to_f64().sqrt() - lost).max(0.0), most.to_f64().sqrt() + lost];
            (
                estimate::interval(value.to_f64() + lost / 2.0, low.to_f64(), high.to_f64() + lost),
                estimate::interval(spread.to_f64(), deviations[0].powi(2), deviations[1].powi(2)),
            )
        }
        (Figure::Partial(mean), variance) => (Figure::Partial(mean + lost / 2.0), variance),
        figures => figures,
    }
}
