use std::collections::BTreeMap;

use oddsmith_core::Control;
use oddsmith_mines::analysis::{Analysis, Dealer, Method, Question};
use oddsmith_mines::player::chain::Chain;
use oddsmith_mines::random::Random;
use oddsmith_mines::{Cell, Layout, Position, Shape};

use crate::listing::*;

#[test]
fn both_ways_of_drawing_layouts_are_uniform() {
    let position = parse("7x3x4\nHHHHHHH\nH1H2HHH\nHHHHHH1");
    let (all, board, mut chain) = (layouts(&position), position.board(), Chain::default());
    let dealer = Dealer::new(&position, &Control::default()).unwrap();
    chain.count(&board).unwrap();
    chain.link();
    for by_chain in [false, true] {
        let (mut seen, mut random) = (BTreeMap::new(), Random::new(1, 0));
        for _ in 0..100 * all.len() {
            let mut layout: Layout = dealer.draw(&mut random);
            if by_chain {
                chain.redraw(&board, &mut layout, &mut random);
            }
            *seen
                .entry(layout.points().map(|point| bit(position.shape, point)).sum::<u64>())
                .or_insert(0.0) += 1.0;
        }
        assert!(seen.keys().rev().eq(&all));
        let chi_squared: f64 =
            seen.values().map(|count| (count - 100.0) * (count - 100.0) / 100.0).sum();
        assert!((chi_squared - all.len() as f64).abs() < 4.0 * (2.0 * all.len() as f64).sqrt());
    }
}

/// The share of cells whose true chance lies within the stated error, and the mean error.
fn coverage(positions: impl Iterator<Item = Position>, layouts: u64, budget: usize) -> (f64, f64) {
    let (mut inside, mut cells, mut errors) = (0.0, 0.0, 0.0);
    for (seed, position) in (0..).zip(positions) {
        let question = Question { method: Method::Sample(layouts), seed, budget };
        let sampled = Analysis::new(&position, question, &Control::default()).unwrap();
        assert!(sampled.samples.is_some());
        for (point, truth) in analyse(&position, Method::Auto).unwrap().risks() {
            let chance = sampled.chance(point).unwrap();
            if chance.value == 0.0 || chance.value == 1.0 {
                assert_eq!(chance.value, truth);
            } else {
                inside += f64::from((chance.value - truth).abs() <= chance.error);
                (cells, errors) = (cells + 1.0, errors + chance.error);
            }
        }
    }

    (inside / cells, errors / cells)
}

fn lattices() -> impl Iterator<Item = Position> {
    (0..6).map(|seed| lattice(Shape { width: 14, height: 14, mines: 36 + 5 * seed }, seed as u64))
}

#[test]
fn independent_draws_fall_within_their_errors() {
    let (share, error) = coverage(lattices(), 3200, 1_000_000);
    assert!((0.92..0.985).contains(&share) && error < 0.02);
}

#[test]
fn a_walk_with_no_sea_falls_within_its_errors() {
    let (share, error) = coverage(lattices(), 1600, 10);
    assert!((0.92..0.985).contains(&share) && error < 0.04);
}

#[test]
fn a_walk_beside_counted_components_falls_within_its_errors() {
    let scattered = (0..5).map(|seed| {
        let mut coin = Random::new(seed, 1);
        revealed(Shape { width: 24, height: 14, mines: 75 }, &mut Random::new(seed, 0), |_| {
            coin.unit() < 0.25
        })
    });
    let (share, error) = coverage(scattered, 1600, 150);
    assert!((0.92..0.995).contains(&share) && error < 0.03);
}

#[test]
fn a_lattice_too_wide_to_count_is_sampled_and_obeys_its_clues() {
    let position = lattice(Shape { width: 60, height: 60, mines: 750 }, 1);
    let question = Question { method: Method::Sample(64), budget: 100_000, seed: 0 };
    let analysis = Analysis::new(&position, question, &Control::default()).unwrap();
    assert!((analysis.risks().map(|(_, risk)| risk).sum::<f64>() - 750.0).abs() < 1e-6);
    for (point, cell) in position.points() {
        if let Cell::Opened(number) = cell {
            let near = analysis.risks().filter(|(other, _)| {
                other.0.abs_diff(point.0) < 2 && other.1.abs_diff(point.1) < 2
            });
            assert!((near.map(|(_, risk)| risk).sum::<f64>() - f64::from(number)).abs() < 1e-9);
        }
    }
}
