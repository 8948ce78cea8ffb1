use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use oddsmith_core::graph::{Completeness, Listing, To, list};
use oddsmith_core::{Detail, Exact, Float, Weight};

use crate::graphs::*;
use crate::reference::*;

fn run<W: Weight>(nodes: &[Vec<Arrow>], start: u32, tolerance: f64) -> Listing<W> {
    let graph = build(nodes, Detail::Outcomes);
    metered(|meter| list(&graph, start, WIN, tolerance.into(), meter)).unwrap()
}

/// The chance of winning with each tally, by following every play for a long time in doubles.
/// Also gives the chance of the plays that were cut short and could still have won.
fn played_out(nodes: &[Vec<Arrow>]) -> (BTreeMap<i64, f64>, f64) {
    let reach = closure(nodes);
    let wins = |node: usize| nodes[node].iter().any(|arrow| arrow.to == To::End(WIN));
    let useful = |from: usize| (0..nodes.len()).any(|to| reach[from][to] && wins(to));
    let moves = |arrow: &Arrow| {
        let to = arrow.to;
        arrow.terms().into_iter().map(move |(change, chance)| (to, change, chance.to_f64().value()))
    };
    let moves: Vec<Vec<_>> = (0..nodes.len())
        .map(|node| nodes[node].iter().filter(|_| useful(node)).flat_map(moves).collect())
        .collect();
    let (mut won, mut playing, mut cut) = (BTreeMap::new(), BTreeMap::from([((0, 0), 1.0)]), 0.0);
    while !playing.is_empty() {
        for ((node, tally), mass) in std::mem::take(&mut playing) {
            if mass < 1e-14 {
                cut += mass;
                continue;
            }
            for &(to, change, chance) in &moves[node as usize] {
                match to {
                    To::End(WIN) => *won.entry(tally + change).or_default() += mass * chance,
                    To::End(_) => {}
                    To::Node(to) => {
                        *playing.entry((to, tally + change)).or_default() += mass * chance
                    }
                }
            }
        }
    }
    (won, cut)
}

fn check(nodes: &[Vec<Arrow>]) -> Completeness {
    const TOLERANCE: f64 = 1e-3;
    let (exact, float) = (run::<Exact>(nodes, 0, TOLERANCE), run::<Float>(nodes, 0, TOLERANCE));
    assert_eq!((exact.complete, exact.outcomes.len()), (float.complete, float.outcomes.len()));
    assert!(exact.outcomes.is_sorted_by(|a, b| a.0 < b.0));
    assert!(exact.rest.approx().to_f64() < TOLERANCE);
    assert_eq!(exact.rest.is_zero(), exact.complete == Completeness::Below(i64::MAX));
    assert_near(&float.rest, &exact.rest.to_fraction(), 1e-9);
    let (truth, cut) = played_out(nodes);
    let slack = cut + 1e-12;
    let is_final = |tally: i64| match exact.complete {
        Completeness::Below(limit) => tally < limit,
        Completeness::Above(limit) => tally > limit,
        Completeness::LowerBounds => false,
    };
    let mut total = exact.rest.clone();
    for ((tally, chance), float) in exact.outcomes.iter().zip(&float.outcomes) {
        assert!(!chance.is_zero() && *tally == float.0);
        assert_near(&float.1, &chance.to_fraction(), 1e-9);
        let excess = chance.approx().to_f64() - truth.get(tally).unwrap_or(&0.0);
        assert!(excess < slack && (excess > -slack || !is_final(*tally)));
        assert!(is_final(*tally) || exact.complete == Completeness::LowerBounds);
        total.add(chance);
    }
    let is_listed = |tally| exact.outcomes.iter().any(|outcome| outcome.0 == tally);
    assert!(truth.keys().all(|&tally| !is_final(tally) || is_listed(tally)));
    assert_is(&total, &moments_at(nodes, To::End(WIN))[0]);
    exact.complete
}

/// Arbitrary offsets at the nodes make single edges go both ways, while cycles go only one.
#[test]
fn tallies_whose_cycles_go_one_way_get_their_true_chances() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let offsets: Vec<i64> = (0..14).map(|_| random.between(-2, 2)).collect();
        let sign = seed as i64 % 3 - 1;
        let nodes = random_graph(random, |random, from, to| match to {
            Some(to) => offsets[to] - offsets[from] + sign * random.between(-2, 2).max(0),
            None => random.between(-4, 4),
        });
        match check(&nodes) {
            Completeness::Below(limit) => assert!(sign > 0 || limit == i64::MAX),
            Completeness::Above(_) => assert!(sign < 0),
            Completeness::LowerBounds => panic!("seed {seed} gave only lower bounds"),
        }
    }
}

#[test]
fn tallies_that_go_both_ways_get_lower_bounds() {
    let nodes = |seed| random_graph(&mut Random::new(seed), |random, _, _| random.between(-1, 1));
    let bounds = (0..60).filter(|&seed| check(&nodes(seed)) == Completeness::LowerBounds);
    assert!(bounds.count() > 10);
}

#[test]
fn listing_stops_at_the_first_outcome_that_meets_the_tolerance() {
    let nodes = [vec![Arrow::new(To::Node(0), 1, 2, 1), Arrow::new(To::End(WIN), 1, 2, 1)]];
    let listing = run::<Exact>(&nodes, 0, 1e-100);
    assert_eq!((listing.outcomes.len(), listing.complete), (333, Completeness::Below(334)));
    assert_is(&listing.rest, &RBig::from_parts(1.into(), UBig::ONE << 333));
}

#[test]
fn listing_stops_when_its_work_is_spent() {
    let (stay, all) = (999_999_999_999, 1_000_000_000_000);
    let nodes = [vec![Arrow::new(To::Node(0), stay, all, 1), Arrow::new(To::End(WIN), 1, all, 1)]];
    let listing = run::<Exact>(&nodes, 0, 1e-12);
    let listed = listing.outcomes.len();
    assert!((100..10_000).contains(&listed));
    assert_is(&listing.rest, &ratio(stay as i64, all).pow(listed as _));
}
