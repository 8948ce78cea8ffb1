//! Holds every kernel, in every arithmetic, to listing the rolls with plain fractions.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::*;
use crate::{Control, Detail, Exact, Figure, Float, Mass, Residue, Wide};

type Table = BTreeMap<i64, RBig>;

fn ratio(num: u64, den: u64) -> RBig {
    RBig::from_parts(num.into(), den.into())
}

fn fair(sides: u64) -> Table {
    (1..=sides as i64).map(|value| (value, ratio(1, sides))).collect()
}

/// Fair or loaded, perhaps with gaps, wild values, long or tiny weights, or a total below 1.
fn random_die(random: &mut Xoshiro256PlusPlus, most_faces: u64) -> Table {
    let mut below = |n: u64| random.next_u64() % n;
    let (faces, loading, gaps, step) =
        (1 + below(most_faces), below(5), below(4), 1 + below(5) / 4);
    let mut value = below(9) as i64 - 5;
    let mut die = Table::new();
    for _ in 0..faces {
        value += (step * (1 + below([1, 1, 3, 1 << 40][gaps as usize]))) as i64;
        let weight = match loading {
            0 => ratio(1, faces),
            1 => ratio(2, 3 * faces),
            2 => ratio(1 + below(1 << 40), faces << 40),
            3 => ratio(1, 2 * faces) * ratio(1, 10).pow(below(3) as isize * 60),
            _ => ratio(1, faces + below(5)),
        };
        die.insert(value, weight);
    }
    die
}

fn weights<W: Weight>(table: &Table) -> Vec<(i64, W)> {
    table.iter().map(|(value, p)| (*value, W::fraction(p.numerator(), p.denominator()))).collect()
}

/// The distribution of `figure` over sorted rolls.
fn listed(die: &Table, count: u64, figure: impl Fn(&[i64]) -> i64) -> Table {
    let mut rolls = BTreeMap::from([(Vec::new(), RBig::ONE)]);
    for _ in 0..count {
        let mut next = BTreeMap::new();
        for ((roll, p), (value, q)) in rolls.iter().flat_map(|r| die.iter().map(move |f| (r, f))) {
            let mut roll = [&roll[..], &[*value]].concat();
            roll.sort();
            *next.entry(roll).or_insert(RBig::ZERO) += p * q;
        }
        rolls = next;
    }
    let mut table = Table::new();
    rolls.iter().for_each(|(roll, p)| *table.entry(figure(roll)).or_default() += p);
    table
}

fn product(a: &Table, b: &Table) -> Table {
    let mut table = Table::new();
    for (s, p) in a {
        b.iter().for_each(|(t, q)| *table.entry(s + t).or_default() += p * q);
    }
    table
}

fn exactly(wide: Wide) -> RBig {
    RBig::try_from(wide.mantissa).unwrap() * ratio(2, 1).pow(wide.exponent as isize)
}

fn assert_holds<W: Weight>(found: &W, expected: &RBig) {
    match found.figure().unwrap() {
        Figure::Bounded { low, high, .. } => {
            let (low, high) = (exactly(low), exactly(high));
            assert!(low <= *expected && *expected <= high, "{found:?} is not {expected}");
            let size = expected.clone().max(-expected).max(ratio(u64::from(low <= RBig::ZERO), 1));
            assert!((high - low) < size * ratio(1, 1_000_000_000), "{found:?} is vague");
        }
        figure => {
            let expected = W::fraction(expected.numerator(), expected.denominator());
            assert_eq!(Some(figure), expected.figure());
        }
    }
}

fn assert_table<W: Weight>(found: &[(i64, W)], expected: &Table) {
    assert!(found.iter().map(|term| &term.0).eq(expected.keys()), "{found:?} is not {expected:?}");
    found.iter().zip(expected.values()).for_each(|(term, p)| assert_holds(&term.1, p));
}

fn terms<W: Weight>(mass: Mass<W>) -> Vec<(i64, W)> {
    mass.terms().map(|(value, weight)| (value, weight.clone())).collect()
}

/// Checks `$found`, written in terms of `W` and `$meter`, in each arithmetic.
macro_rules! check {
    ($expected:expr, |$meter:ident| $found:expr) => {{
        let (expected, control) = (&$expected, Control::default());
        let $meter = &Meter::new(&control, None);
        {
            type W = Exact;
            assert_table::<W>(&$found, expected);
        }
        {
            type W = Float;
            assert_table::<W>(&$found, expected);
        }
        // A small prime, so that counts of ways are often multiples of it.
        for prime in [1_000_000_007, 13] {
            type W = Residue;
            Residue::modulo(prime, || assert_table::<W>(&$found, expected));
        }
    }};
}

#[test]
fn pools_match_the_listed_rolls() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..300 {
        let die = random_die(&mut random, 6);
        let count = random.next_u64() % 7;
        let skipped = random.next_u64() % (count + 1);
        let kept = random.next_u64() % (count - skipped + 1);
        let cap = random.next_u64() % 9;

        let sum = |roll: &[i64]| roll[skipped as usize..][..kept as usize].iter().sum();
        check!(listed(&die, count, sum), |meter| {
            kept_sum(&weights(&die), count, skipped, kept, meter).unwrap()
        });
        let longest = |roll: &[i64], step| {
            let runs = roll.chunk_by(|a, b| b - a == step);
            runs.map(|run| run.len() as i64).max().unwrap_or(0).min(cap as i64)
        };
        check!(listed(&die, count, |roll| longest(roll, 0)), |meter| {
            largest_set(&weights(&die), count, cap, meter).unwrap()
        });
        let straight = |roll: &[i64]| {
            let mut shown = roll.to_vec();
            shown.dedup();
            longest(&shown, 1)
        };
        check!(listed(&die, count, straight), |meter| {
            longest_straight(&weights(&die), count, cap, meter).unwrap()
        });
    }
}

#[test]
fn every_range_of_ranks_of_a_long_pool_is_right() {
    let die = Table::from([(0, ratio(1, 7)), (1, ratio(1, 1 << 20)), (3, ratio(2, 3))]);
    for (skipped, kept) in [(0, 1), (13, 1), (7, 1), (2, 9), (5, 6), (4, 10), (0, 13)] {
        let sum = |roll: &[i64]| roll[skipped as usize..][..kept as usize].iter().sum();
        check!(listed(&die, 14, sum), |meter| {
            kept_sum(&weights(&die), 14, skipped, kept, meter).unwrap()
        });
    }
}

#[test]
fn powers_and_their_moments_match_adding_die_by_die() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..80 {
        let (die, count) = (random_die(&mut random, 4), random.next_u64() % 11);
        let sum = (0..count).fold(Table::from([(0, RBig::ONE)]), |sum, _| product(&sum, &die));
        check!(sum, |meter| {
            let die = Mass::of_terms(weights(&die), Detail::Outcomes);
            terms(power(&die, count, Detail::Outcomes, meter).unwrap())
        });
        let (faces, detail) = (weights::<Exact>(&die), Detail::Moments);
        let control = Control::default();
        let found =
            power(&Mass::of_terms(faces, detail), count, detail, &Meter::new(&control, None));
        for (order, moment) in (0..).zip(found.unwrap().moments()) {
            let each = sum.iter().map(|(value, p)| RBig::from(*value).pow(order) * p);
            assert_holds(&moment, &each.fold(RBig::ZERO, |a, b| a + b));
        }
    }
}

#[test]
fn fair_sums_match_adding_die_by_die() {
    for (sides, most) in [(1, 3), (2, 70), (3, 9), (6, 30), (20, 7)] {
        let die: Table = fair(sides).into_iter().map(|(value, p)| (value - 3, p)).collect();
        let (low, high) = (-2, sides as i64 - 3);
        let mut sum = Table::from([(0, RBig::ONE)]);
        for count in 0..=most {
            check!(sum, |meter| terms(
                uniform_sum(count, low, high, Detail::Outcomes, meter).unwrap()
            ));
            let moment = |order| {
                let each = sum.iter().map(|(value, p)| RBig::from(*value).pow(order) * p);
                (order as i64, each.fold(RBig::ZERO, |a, b| a + b))
            };
            check!(Table::from([0, 1, 2].map(moment)), |meter| {
                let mass = uniform_sum(count, low, high, Detail::Moments, meter).unwrap();
                (0..).zip(mass.moments()).collect::<Vec<_>>()
            });
            sum = product(&sum, &die);
        }
    }
}

#[test]
fn long_convolutions_match_term_by_term() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    // Lengths, the step between values, and how many bits each term is below the one before.
    for (lengths, step, slope) in [
        ([4, 70], 1, 0),
        ([33, 31], 3, 1),
        ([130, 150], 1, 0),
        ([40, 65], 1, 30),
        ([20, 20], 2, 300),
    ] {
        let [a, b] = lengths.map(|len: i64| -> Table {
            let term = |at: i64| {
                let size = ratio(1 + random.next_u64() % 1000, 3000);
                ((at + at / 7) * step - 9, size * ratio(1, 2).pow(at as isize * slope))
            };
            (0..len).map(term).collect()
        });
        check!(product(&a, &b), |_meter| {
            terms(Mass::Spread(weights(&a)).product(&Mass::Spread(weights(&b)), Detail::Outcomes))
        });
    }
}

#[test]
fn a_loaded_die_keeps_chances_far_below_a_double() {
    let control = Control::default();
    let meter = &Meter::new(&control, None);
    let die = Table::from([(0, ratio(1, 100)), (1, ratio(9, 100)), (3, ratio(9, 10))]);
    let exact = power::<Exact>(&Mass::Spread(weights(&die)), 400, Detail::Outcomes, meter).unwrap();
    let exact: Table = exact.terms().map(|(value, p)| (value, p.to_fraction())).collect();
    assert_eq!(exact[&0], ratio(1, 100).pow(400));
    let float = power::<Float>(&Mass::Spread(weights(&die)), 400, Detail::Outcomes, meter);
    assert_table(&terms(float.unwrap()), &exact);
}

#[test]
fn shared_birthdays_match_the_product_formula() {
    let apart = (0..23).fold(RBig::ONE, |p, taken| p * ratio(365 - taken, 365));
    check!(Table::from([(1, apart.clone()), (2, RBig::ONE - apart)]), |meter| {
        largest_set(&weights(&fair(365)), 23, 2, meter).unwrap()
    });
}

#[test]
fn absurd_sizes_are_refused_at_once() {
    let control = Control::default();
    let meter = &Meter::new(&control, None);
    let mut loaded = weights::<Exact>(&fair(6));
    for _ in 0..2 {
        for count in [1 << 30, 1 << 50, u64::MAX] {
            let die = Mass::Spread(loaded.clone());
            let refusals = [
                uniform_sum::<Float>(count, 1, 6, Detail::Outcomes, meter).err(),
                power(&die, count, Detail::Outcomes, meter).err(),
                kept_sum(&loaded, count, count / 2, count / 4, meter).err(),
                largest_set(&loaded, count, count, meter).err(),
                longest_straight(&loaded, count.max(1 << 40), count, meter).err(),
            ];
            assert!(refusals.iter().all(|halt| matches!(halt, Some(Halt::Stop(Stop::Limit(_))))));
        }
        loaded[0].1 = Exact::of(Odds::new(1, 7));
    }
}
