use dashu_int::UBig;
use oddsmith_core::Control;
use oddsmith_mines::analysis::{Method, explain};
use oddsmith_mines::random::Random;
use oddsmith_mines::{Cell, Fault, Position, Shape};

use crate::listing::*;

/// A small position that may have wrong flags, numbers or total.
fn tampered(random: &mut Random) -> Position {
    let mut position = small_position(random);
    let at = random.below(position.cells.len());
    match random.below(5) {
        0 => position.shape.mines = random.below(position.cells.len() + 1),
        1 => position.cells[at] = Cell::Opened(random.below(5) as u8),
        2 => position.cells[at] = Cell::Flagged,
        _ => {}
    }
    position
}

#[test]
fn small_boards_agree_with_listing_every_layout() {
    let (mut random, mut impossible) = (Random::new(1, 0), 0);
    for _ in 0..3000 {
        let position = tampered(&mut random);
        let layouts = layouts(&position);
        let (exact, float) = (analyse(&position, Method::Exact), analyse(&position, Method::Auto));
        if layouts.is_empty() {
            assert!(
                matches!(
                    [exact, float],
                    [Err(Fault::Impossible { .. }), Err(Fault::Impossible { .. })]
                ),
                "{position}"
            );
            impossible += 1;
            continue;
        }
        let (exact, float) = (exact.unwrap(), float.unwrap());
        assert_eq!(exact.layouts, Some(layouts.len().into()), "{position}");
        for (point, _) in position.points().filter(|(_, cell)| !matches!(cell, Cell::Opened(_))) {
            let mined =
                layouts.iter().filter(|&mines| mines & bit(position.shape, point) != 0).count();
            let (wanted, found) =
                (mined as f64 / layouts.len() as f64, float.chance(point).unwrap().value);
            assert_eq!(exact.chance(point).unwrap().layouts, Some(UBig::from(mined)), "{position}");
            assert!((found - wanted).abs() <= 1e-13 * wanted.min(1.0 - wanted), "{position}");
        }
    }
    assert!(impossible > 300);
}

#[test]
fn a_conflict_names_just_enough_clues_or_the_totals_that_fit() {
    let (mut random, mut seen) = (Random::new(2, 0), [0, 0]);
    for _ in 0..1500 {
        let position = tampered(&mut random);
        let Err(Fault::Impossible { message, clues }) = analyse(&position, Method::Auto) else {
            continue;
        };
        seen[usize::from(clues.is_empty())] += 1;
        if clues.is_empty() {
            let totals: Vec<u32> =
                arrangements(&position, |_| true).iter().map(|mines| mines.count_ones()).collect();
            let (least, most) = (totals.iter().min().unwrap(), totals.iter().max().unwrap());
            assert!(message.contains(&format!("total of {least}")), "{position}{message}");
            assert!(message.ends_with(&format!(" {most}")), "{position}{message}");
            continue;
        }
        assert!(arrangements(&position, |point| clues.contains(&point)).is_empty(), "{position}");
        for &spare in &clues {
            assert!(
                !arrangements(&position, |point| point != spare && clues.contains(&point))
                    .is_empty()
            );
        }
    }
    assert!(seen[0] > 50 && seen[1] > 50);
}

#[test]
fn an_explanation_proves_its_cell_with_no_clue_to_spare() {
    let (mut random, mut by_total) = (Random::new(3, 0), 0);
    for _ in 0..400 {
        let position = small_position(&mut random);
        let (analysis, shape) = (analyse(&position, Method::Auto).unwrap(), position.shape);
        for (mine, cell) in
            [false, true].into_iter().filter_map(|mine| Some((mine, analysis.proved(mine).next()?)))
        {
            let proof = explain(&position, cell, mine, &Control::default()).unwrap().unwrap();
            let proves_without = |spare| {
                let all = arrangements(&position, |point| {
                    Some(point) != spare && proof.clues.contains(&point)
                });
                let mut all = all.iter().filter(|mines| {
                    !proof.uses_total || mines.count_ones() as usize == shape.mines
                });
                all.all(|mines| (mines & bit(shape, cell) != 0) == mine)
            };
            assert!(proves_without(None), "{position}");
            assert!(proof.clues.iter().all(|&spare| !proves_without(Some(spare))), "{position}");
            by_total += usize::from(proof.uses_total);
        }
    }
    assert!(by_total > 20);
}

#[test]
fn floats_agree_with_whole_numbers_on_large_boards() {
    // The counts pass a double's range, and on the second board the negligible totals are dropped.
    for (width, height, mines) in [(60, 50, 630), (1000, 9, 2000)] {
        let mut coin = Random::new(4, 1);
        let position = revealed(Shape { width, height, mines }, &mut Random::new(4, 0), |_| {
            coin.unit() < 0.19
        });
        let [exact, float] =
            [Method::Exact, Method::Auto].map(|method| analyse(&position, method).unwrap());
        assert!(exact.log10_layouts.unwrap() > 308.0);
        for ((_, exact), (_, float)) in exact.risks().zip(float.risks()) {
            assert!((exact - float).abs() <= 1e-11 * exact.min(1.0 - exact), "{exact} {float}");
        }
    }
}

#[test]
fn the_largest_board_holds_its_total_on_average() {
    let (shape, mut coin) =
        (Shape { width: 1000, height: 1000, mines: 200_000 }, Random::new(5, 1));
    let position = revealed(shape, &mut Random::new(5, 0), |_| coin.unit() < 0.02);
    let analysis = analyse(&position, Method::Auto).unwrap();
    assert_eq!(analysis.samples, None);
    assert!((analysis.risks().map(|(_, risk)| risk).sum::<f64>() - 200_000.0).abs() < 1e-4);
}

#[test]
fn a_total_that_only_just_fits_proves_cells_on_a_huge_board() {
    // Two 1s with a gap hold one mine between them or two outside. Here the total allows only the first.
    let mut position = Position::untouched(Shape { width: 300, height: 150, mines: 1500 });
    for (pair, y) in (0..50).flat_map(|pair| (0..30).map(move |row| (pair, 5 * row + 1))) {
        position.set((6 * pair + 1, y), Cell::Opened(1));
        position.set((6 * pair + 3, y), Cell::Opened(1));
    }
    let analysis = analyse(&position, Method::Auto).unwrap();
    assert_eq!(analysis.proved(false).count(), 300 * 150 - 1500 * 5);
    assert!((analysis.chance((2, 1)).unwrap().value - 1.0 / 3.0).abs() < 1e-12);
    position.shape.mines += 1;
    assert_eq!(analyse(&position, Method::Auto).unwrap().proved(false).count(), 0);
}
