//! Simulation's streams, and how often its intervals hold, worked out over every possible sample.

use std::collections::{BTreeMap, BTreeSet};

use oddsmith_core::estimate::{chance_bounds, mean_and_variance};
use oddsmith_core::{Figure, Random, Ratio, Value};

fn bounds(figure: &Figure) -> (f64, f64) {
    let Figure::Bounded { low, high, .. } = figure else { panic!("{figure:?} has no interval") };
    (low.to_f64(), high.to_f64())
}

fn counted(counts: impl IntoIterator<Item = (i64, u64)>) -> BTreeMap<Value, u64> {
    let seen = counts.into_iter().filter(|&(_, count)| count > 0);
    seen.map(|(number, count)| (Value::Number(Ratio::whole(number)), count)).collect()
}

/// The chance of each number of hits.
fn binomial(plays: u64, p: f64) -> Vec<f64> {
    let mut log = plays as f64 * (1.0 - p).ln();
    let next = |hits: u64| {
        let chance = log.exp();
        log += ((plays - hits) as f64 / (hits + 1) as f64 * p / (1.0 - p)).ln();
        chance
    };
    (0..=plays).map(next).collect()
}

#[test]
fn no_two_plays_share_a_stream() {
    let plays = (0..100).flat_map(|seed| (0..100).map(move |play| Random::for_play(seed, play)));
    let starts: BTreeSet<u64> = plays.map(|mut random| random.below(u64::MAX)).collect();
    assert_eq!(starts.len(), 10_000);
}

#[test]
fn a_chance_has_clopper_and_pearsons_interval() {
    for plays in [1, 2, 3, 10, 40, 263, 2000] {
        for hits in (0..plays).take(300) {
            let (low, high) = (chance_bounds(hits + 1, plays).0, chance_bounds(hits, plays).1);
            let as_few: f64 = binomial(plays, high)[..=hits as usize].iter().sum();
            let as_many: f64 = binomial(plays, low)[hits as usize + 1..].iter().sum();
            for tail in [as_few, as_many] {
                assert!((0.023..0.025_001).contains(&tail), "{hits} of {plays}: {tail}");
            }
        }
        assert_eq!((chance_bounds(0, plays).0, chance_bounds(plays, plays).1), (0.0, 1.0));
    }
}

#[test]
fn means_and_variances_hold_at_their_rate_however_few_the_plays() {
    for numbers in [[0, 1, 2], [1, 6, 1_000_000], [-1000, 0, 3]] {
        for plays in [1, 2, 3, 5, 12, 40] {
            let samples =
                (0..=plays).flat_map(|a| (0..=plays - a).map(move |b| [a, b, plays - a - b]));
            let range = Some((numbers[0], numbers[2]));
            let found = |counts: [u64; 3]| {
                (
                    counts,
                    mean_and_variance(&counted(numbers.into_iter().zip(counts)), range).unwrap(),
                )
            };
            let samples: Vec<_> = samples.map(found).collect();
            let shares = [0.001, 0.02, 0.1, 0.33, 0.5, 0.8, 0.97, 0.999];
            for (first, split) in shares.into_iter().flat_map(|p| shares.map(|q| (p, q))) {
                let chances = [first, (1.0 - first) * split, (1.0 - first) * (1.0 - split)];
                let average = |term: &dyn Fn(f64) -> f64| -> f64 {
                    numbers.iter().zip(chances).map(|(&x, p)| term(x as f64) * p).sum()
                };
                let mean = average(&|x| x);
                let variance = average(&|x| (x - mean) * (x - mean));
                let mut held = [0.0; 2];
                for ([a, b, _], figures) in &samples {
                    let chance = binomial(plays, first)[*a as usize]
                        * binomial(plays - a, split)[*b as usize];
                    for (index, (figure, truth)) in
                        [(&figures.0, mean), (&figures.1, variance)].into_iter().enumerate()
                    {
                        let (low, high) = bounds(figure);
                        held[index] += if (low..=high).contains(&truth) { chance } else { 0.0 };
                    }
                }
                assert!(held[0].min(held[1]) >= 0.95, "{numbers:?} {chances:?} {plays}: {held:?}");
            }
        }
    }
}

#[test]
fn many_plays_give_the_normal_interval() {
    for each in [100_000, 1_000_000_000_000] {
        let die = counted((1..=6).map(|face| (face, each)));
        let (low, high) = bounds(&mean_and_variance(&die, Some((1, 6))).unwrap().0);
        let normal = 2.0 * 1.96 * (35.0 / 12.0 / (6 * each) as f64).sqrt();
        assert!(((high - low) / normal - 1.0).abs() < 0.01, "{low} to {high}");
    }
}

#[test]
fn a_mean_without_a_range_has_no_interval() {
    let found = mean_and_variance(&counted([(1, 500), (3, 500)]), None);
    assert_eq!(found.unwrap().0, Figure::Partial(2.0));
}
