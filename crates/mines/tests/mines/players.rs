use fearless_simd::{Level, dispatch};
use oddsmith_core::Control;
use oddsmith_mines::analysis::Method;
use oddsmith_mines::player::exact::{Reach, unavoidable};
use oddsmith_mines::player::{Mind, Player, Reason};
use oddsmith_mines::random::Random;
use oddsmith_mines::{Advice, Cell, FirstClick, Position, Shape, optimal};

use crate::listing::*;

fn advise(position: &Position, player: Player) -> Advice {
    Advice::new(position, player, FirstClick::Safe, &Control::default()).unwrap()
}

fn opened(position: &Position) -> u64 {
    let cells = position.points().filter(|(_, cell)| matches!(cell, Cell::Opened(_)));
    cells.map(|(point, _)| bit(position.shape, point)).sum()
}

/// Small positions that need a guess, with their layouts.
fn stuck_positions(seed: u64, most_layouts: usize) -> impl Iterator<Item = (Position, Vec<u64>)> {
    let mut random = Random::new(seed, 0);
    let positions = std::iter::repeat_with(move || small_position(&mut random));
    let stuck = positions.filter(|position| {
        opened(position) != 0 && advise(position, Player::Greedy).reason.is_some()
    });
    stuck
        .map(|position| (layouts(&position), position))
        .map(|(all, position)| (position, all))
        .filter(move |(_, all)| all.len() <= most_layouts)
}

#[test]
fn an_outlook_agrees_with_listing_every_layout() {
    for (position, layouts) in stuck_positions(1, usize::MAX).take(150) {
        let (mut board, mut mind, shape) =
            (position.board(), Mind::new(Player::Fast), position.shape);
        mind.deduce(&mut board).unwrap();
        let judge = &mut mind.judges[0];
        judge.prepare(&board);
        for cell in board.unknown_cells() {
            let (click, point) = (judge.value(&board, cell), shape.point(cell));
            for (lane, chance) in click.chances.0.into_iter().enumerate() {
                let number = (lane as i8 - board.need[cell]) as u32;
                let shows = |mines: &&u64| {
                    *mines & bit(shape, point) == 0
                        && (*mines & around(shape, point)).count_ones() == number
                };
                let left: Vec<&u64> = layouts.iter().filter(shows).collect();
                assert!(
                    (chance - left.len() as f32 / layouts.len() as f32).abs() < 1e-5,
                    "{position}"
                );
                let mined = |other| {
                    left.iter()
                        .filter(|&&mines| mines & bit(shape, shape.point(other)) != 0)
                        .count()
                };
                if let Some(fewest) = board
                    .unknown_cells()
                    .filter(|&other| other != cell && !left.is_empty())
                    .map(mined)
                    .min()
                {
                    let least = dispatch!(Level::new(), simd => {
                        judge.outlook.least_risk_and_safe_cells(simd).0[lane]
                    });
                    assert!((least - fewest as f32 / left.len() as f32).abs() < 1e-5, "{position}");
                }
            }
        }
    }
}

#[test]
fn the_endgame_wins_as_many_layouts_as_any_play() {
    for (position, layouts) in stuck_positions(2, 24).take(150) {
        let (advice, shape) = (advise(&position, Player::Strong), position.shape);
        let best = most_wins(shape, &layouts, opened(&position), None);
        assert_eq!(
            advice.reason,
            Some(Reason::Endgame { wins: best as u32, layouts: layouts.len() as u32 })
        );
        assert_eq!(
            most_wins(shape, &layouts, opened(&position), Some(advice.clicks[0])),
            best,
            "{position}"
        );
    }
}

#[test]
fn unavoidable_guesses_and_sealed_regions_lose_nothing() {
    let mut seen = [0, 0];
    for (position, layouts) in stuck_positions(3, 20).take(500) {
        let (mut board, mut mind, shape) =
            (position.board(), Mind::new(Player::Strong), position.shape);
        mind.deduce(&mut board).unwrap();
        let chain = &mind.judges[0].chain;
        let sealed = mind.exact.sealed(&board, chain, Reach { layouts: 100, work: 100_000 });
        for (seen, cell) in
            seen.iter_mut().zip([unavoidable(&board, chain), sealed.map(|solved| solved.cell)])
        {
            if let Some(cell) = cell {
                let wins = |first| most_wins(shape, &layouts, opened(&position), first);
                assert_eq!(wins(Some(shape.point(cell))), wins(None), "{position}");
                *seen += 1;
            }
        }
    }
    assert!(seen[0] > 30 && seen[1] > 30);
}

#[test]
fn a_fifty_fifty_is_taken_at_once() {
    let rows = "HHFHHHHHH\n36FHHHHHH\nFFFHHHHHH\n";
    let position = parse(&format!("9x9x14\n{rows}{}", "HHHHHHHHH\n".repeat(6)));
    let advice = advise(&position, Player::Strong);
    assert_eq!((advice.clicks, advice.reason), (vec![(0, 0)], Some(Reason::Unavoidable)));
    assert!(advise(&position, Player::Greedy).clicks[0].0 > 1);
}

#[test]
fn a_position_too_large_for_the_players_own_count_gets_its_safest_cell() {
    let mut position = Position::untouched(Shape { width: 200, height: 200, mines: 8000 });
    for (x, y) in (0..1600).map(|at| (at % 40 * 5 + 1, at / 40 * 5 + 1)) {
        position.set((x, y), Cell::Opened(if (x, y) == (6, 6) { 1 } else { 3 }));
    }
    let risks = analyse(&position, Method::Auto).unwrap();
    let least = risks.risks().map(|(_, risk)| risk).fold(1.0, f64::min);
    assert_eq!(risks.chance(advise(&position, Player::Strong).clicks[0]).unwrap().value, least);
}

#[test]
fn optimal_play_gives_the_known_figures() {
    let known = [
        ("3x3x2", 24, 28),
        ("3x3x3", 33, 56),
        ("3x3x4", 27, 70),
        ("3x3x5", 16, 56),
        ("4x4x2", 102, 105),
        ("4x4x3", 400, 455),
        ("4x4x4", 961, 1365),
        ("4x4x5", 1461, 3003),
        ("4x4x6", 1584, 5005),
        ("4x4x7", 1317, 6435),
        ("4x4x8", 859, 6435),
        ("9x9x77", 24, 82160),
        ("9x9x78", 6, 3160),
        ("9x9x79", 2, 80),
    ];
    for (board, wins, layouts) in known {
        let best = optimal(board.parse().unwrap(), FirstClick::Safe, &Control::default()).unwrap();
        assert_eq!((best.wins, best.layouts), (wins, layouts), "{board}");
    }
}

#[test]
fn optimal_play_agrees_with_trying_everything_under_each_rule() {
    for (width, height, mines) in [(3, 2, 2), (5, 1, 2), (4, 2, 2), (3, 3, 1), (4, 2, 4)] {
        let shape = Shape { width, height, mines };
        let all = layouts(&Position::untouched(shape));
        for rule in [FirstClick::Safe, FirstClick::Opening, FirstClick::Any] {
            let rate = |point| {
                let spared = match rule {
                    FirstClick::Safe => bit(shape, point),
                    FirstClick::Opening => bit(shape, point) | around(shape, point),
                    FirstClick::Any => 0,
                };
                let dealt: Vec<u64> =
                    all.iter().copied().filter(|mines| mines & spared == 0).collect();
                most_wins(shape, &dealt, 0, Some(point)) as f64 / dealt.len() as f64
            };
            let best = optimal(shape, rule, &Control::default()).unwrap();
            let wanted = shape.cells().map(|cell| rate(shape.point(cell))).fold(0.0, f64::max);
            assert_eq!(
                [best.wins as f64 / best.layouts as f64, rate(best.first_click)],
                [wanted; 2]
            );
        }
    }
}

/// How many layouts the strong player wins from here, over every number it may be shown.
fn strong_wins(position: &Position) -> u64 {
    let Ok(advice) = Advice::new(position, Player::Strong, FirstClick::Safe, &Control::default())
    else {
        return 0;
    };
    let Some(&cell) = advice.clicks.first() else { return 1 };
    let showing = |number| {
        let mut after = position.clone();
        after.set(cell, Cell::Opened(number));
        strong_wins(&after)
    };
    (0..=8).map(showing).sum()
}

#[test]
fn the_strong_player_is_optimal_on_nearly_full_and_tiny_boards() {
    let wins = [77, 78, 79]
        .map(|mines| strong_wins(&Position::untouched(Shape { width: 9, height: 9, mines })));
    assert_eq!(wins, [24, 6, 2]);
    assert_eq!(strong_wins(&Position::untouched(Shape { width: 4, height: 4, mines: 4 })), 961);
}
