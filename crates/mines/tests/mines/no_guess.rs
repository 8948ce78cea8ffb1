use std::collections::BTreeMap;

use oddsmith_core::Control;
use oddsmith_mines::analysis::Method;
use oddsmith_mines::random::Random;
use oddsmith_mines::{
    Fault, FirstClick, Game, Layout, NoGuess, Point, Position, Shape, State, no_guess,
};

use crate::listing::*;

fn generate(board: &str, start: Point, rule: FirstClick, number: u64) -> Result<NoGuess, Fault> {
    no_guess(board.parse().unwrap(), start, rule, &mut Random::new(1, number), &Control::default())
}

fn is_won(layout: &Layout, start: Point, safe_cells: impl Fn(&Position) -> Vec<Point>) -> bool {
    let (mut game, mut safe) = (Game::on(layout.clone()), vec![start]);
    while !safe.is_empty() && game.state == State::Playing {
        safe.into_iter().for_each(|point| drop(game.click(point)));
        safe = if game.state == State::Playing { safe_cells(&game.position) } else { Vec::new() };
    }
    game.state == State::Won
}

fn counted_safe(position: &Position) -> Vec<Point> {
    analyse(position, Method::Auto).unwrap().proved(false).collect()
}

fn listed_safe(position: &Position) -> Vec<Point> {
    let mined = layouts(position).into_iter().fold(0, |all, mines| all | mines);
    let covered = position.points().filter(|(_, cell)| *cell == oddsmith_mines::Cell::Covered);
    covered
        .map(|(point, _)| point)
        .filter(|&point| mined & bit(position.shape, point) == 0)
        .collect()
}

#[test]
fn every_board_without_a_guess_is_equally_likely() {
    for (board, start) in [("4x3x3", (0, 0)), ("6x1x2", (2, 0)), ("4x3x1", (1, 1))] {
        let shape: Shape = board.parse().unwrap();
        let points = |mines: u64| -> Vec<Point> {
            let all = shape.cells().map(|cell| shape.point(cell));
            all.filter(|&point| mines & bit(shape, point) != 0).collect()
        };
        let solvable = |mines: &Vec<Point>| {
            let layout = Layout::from_mines(shape.width, shape.height, mines).unwrap();
            is_won(&layout, start, listed_safe)
        };
        let all = layouts(&Position::untouched(shape)).into_iter().map(points);
        let mut seen: BTreeMap<_, f64> = all.filter(solvable).map(|mines| (mines, 0.0)).collect();
        let kinds = seen.len() as f64;
        for number in 0..100 * seen.len() as u64 {
            let found = generate(board, start, FirstClick::Safe, number).unwrap();
            assert!(found.uniform);
            *seen.get_mut(&found.layout.points().collect::<Vec<_>>()).expect("it needs a guess") +=
                1.0;
        }
        let chi_squared: f64 = seen.values().map(|count| (count - 100.0).powi(2) / 100.0).sum();
        assert!(
            chi_squared < kinds + 4.0 * (2.0 * kinds).sqrt(),
            "{board}: {chi_squared} of {kinds}"
        );
    }
}

#[test]
fn expert_boards_are_uniform_and_need_no_guess() {
    for number in 0..10 {
        let found = generate("expert", (3, 3), FirstClick::Opening, number).unwrap();
        assert!(found.uniform && is_won(&found.layout, (3, 3), counted_safe));
        assert_eq!(found.layout.number(found.layout.shape.cell((3, 3))), 0);
    }
}

#[test]
fn a_dense_board_is_repaired_and_marked() {
    let found = generate("30x16x170", (0, 0), FirstClick::Safe, 0).unwrap();
    assert!(!found.uniform && is_won(&found.layout, (0, 0), counted_safe));
    assert_eq!(found.layout.points().count(), 170);
}

#[test]
fn a_board_that_always_needs_a_guess_is_refused() {
    let fault = generate("2x2x1", (0, 0), FirstClick::Safe, 0).unwrap_err();
    assert!(fault.to_string().starts_with("no 2x2x1 board was found"));
}

#[test]
fn mbf_is_written_as_it_is_read() {
    let layout = Layout::from_mines(3, 2, &[(2, 0), (0, 1)]).unwrap();
    assert_eq!(layout.to_mbf().unwrap(), [3, 2, 0, 2, 2, 0, 0, 1]);
    assert!(Layout::from_mines(256, 1, &[]).unwrap().to_mbf().is_err());
}
