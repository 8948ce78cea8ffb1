use oddsmith_core::Control;
use oddsmith_mines::random::Random;
use oddsmith_mines::replay::{Action, Recorder, Replay};
use oddsmith_mines::review::{Cost, Guess, review};
use oddsmith_mines::{Cell, Layout, Point, Position, Shape, State};

use crate::listing::*;

fn record(layout: &Layout, moves: &[(Action, Point)]) -> Replay {
    let mut recorder = Recorder::new(layout.clone(), 1, false).unwrap();
    moves.iter().for_each(|&(action, point)| recorder.act(action, point, 0).unwrap());
    recorder.finish(b"", None).unwrap()
}

fn guesses(replay: &Replay, effort: f64) -> Vec<Guess> {
    review(replay, effort, &Control::default()).unwrap()
}

/// A small game of random clicks, flags and chords, with a safe first click.
fn careless_game(random: &mut Random) -> Replay {
    let shape = Shape { width: 3 + random.below(2), height: 3, mines: 2 + random.below(2) };
    let layout = Layout::deal(shape, &[shape.cell((0, 0))], random);
    let mut moves = vec![(Action::Open, (0, 0))];
    for _ in 0..30 {
        let point = (random.below(shape.width), random.below(shape.height));
        let action = match random.below(4) {
            0 if layout.mines[shape.cell(point)] || random.below(4) == 0 => Action::Flag,
            0 | 1 => Action::Open,
            _ => Action::Chord,
        };
        moves.push((action, point));
    }
    record(&layout, &moves)
}

fn opened(position: &Position) -> u64 {
    let cells = position.points().filter(|(_, cell)| matches!(cell, Cell::Opened(_)));
    cells.map(|(point, _)| bit(position.shape, point)).sum()
}

#[test]
fn a_review_agrees_with_listing_every_layout() {
    let (mut random, mut chords, mut costs) = (Random::new(3, 0), 0, 0);
    for _ in 0..300 {
        let replay = careless_game(&mut random);
        let (shape, mut found) = (replay.layout.shape, guesses(&replay, 0.0).into_iter());
        for (index, step) in replay.moves.iter().enumerate().skip(1) {
            let game = replay.game_after(index);
            let (position, targets) = (game.position.without_flags(), step.targets(&game));
            let (all, opened) = (layouts(&position), opened(&position));
            let clicked: u64 = targets.iter().map(|&point| bit(shape, point)).sum();
            let fatal = all.iter().filter(|&mines| mines & clicked != 0).count();
            if fatal == 0 {
                continue;
            }
            let guess = found.next().unwrap();
            assert_eq!(guess.index, index);
            assert!((guess.risk - fatal as f64 / all.len() as f64).abs() < 1e-12, "{position}");
            let doubtful = all.iter().fold(opened, |cells, mines| cells | mines);
            assert_eq!(guess.needless, (doubtful.count_ones() as usize) < shape.area());
            chords += usize::from(step.action == Action::Chord);
            if let Some(proof) = &guess.proof {
                let mut fitting = arrangements(&position, |point| proof.clues.contains(&point));
                fitting.retain(|mines| {
                    !proof.uses_total || mines.count_ones() as usize == shape.mines
                });
                assert!(fitting.iter().all(|mines| mines & bit(shape, guess.best) == 0));
            }
            assert_eq!(guess.proof.is_some(), guess.needless);
            if let ([cell], ..=20) = (&targets[..], all.len()) {
                let wins = |first| most_wins(shape, &all, opened, first) as u32;
                let won = if fatal == all.len() { 0 } else { wins(Some(*cell)) };
                let (lost, layouts) = (wins(None) - won, all.len() as u32);
                assert_eq!(guess.cost, Cost::Exact { lost, layouts }, "{position}");
                assert_eq!(wins(Some(guess.best)), wins(None), "{position}");
                costs += 1;
            }
        }
        assert!(found.next().is_none());
    }
    assert!(chords > 20 && costs > 100, "{chords} {costs}");
}

#[test]
fn play_outs_find_the_cost_of_a_chord() {
    // A chord on two doubtful cells is played out even where listing every layout gives the answer.
    let (mut random, mut tried, mut missed) = (Random::new(4, 0), 0, 0);
    while tried < 25 {
        let replay = careless_game(&mut random);
        for guess in guesses(&replay, 0.002) {
            let game = replay.game_after(guess.index);
            let (position, shape) = (game.position.without_flags(), replay.layout.shape);
            let (all, opened) = (layouts(&position), opened(&position));
            let (Cost::Estimated(cost), ..=40) = (guess.cost, all.len()) else { continue };
            let targets = replay.moves[guess.index].targets(&game);
            let clicked: u64 = targets.iter().map(|&point| bit(shape, point)).sum();
            let shown = |mines: &u64| -> Vec<u32> {
                targets.iter().map(|&point| (mines & around(shape, point)).count_ones()).collect()
            };
            let mut survived: Vec<u64> =
                all.iter().copied().filter(|mines| mines & clicked == 0).collect();
            survived.sort_by_key(shown);
            let alike = survived.chunk_by(|a, b| shown(a) == shown(b));
            let wins: usize =
                alike.map(|left| most_wins(shape, left, opened | clicked, None)).sum();
            let lost = (most_wins(shape, &all, opened, None) - wins) as f64 / all.len() as f64;
            assert!((cost.value - lost).abs() < 0.2, "{position}{cost:?} {lost}");
            missed += usize::from(lost < cost.low - 1e-9 || lost > cost.high + 1e-9);
            tried += 1;
        }
    }
    assert!(missed <= 3, "{missed}");
}

#[test]
fn a_fifty_fifty_taken_early_costs_nothing_and_a_blind_click_is_a_mistake() {
    // The two cells at the left edge hide one mine behind a wall, and the far end is still unknown.
    let mut mines = vec![(0, 0), (2, 0), (2, 1), (2, 2)];
    mines.extend((0..20).map(|at| (9 + at, 3 * at % 8)));
    let layout = Layout::from_mines(30, 8, &mines).unwrap();
    let open = |point| (Action::Open, point);
    let start = [(0, 7), (0, 1), (1, 1)].map(open);
    let last = |click| {
        let replay = record(&layout, &[&start[..], &[open(click)]].concat());
        assert_eq!(replay.state, State::Lost(click));
        guesses(&replay, 0.05).pop().unwrap()
    };
    let early = last((0, 0));
    assert_eq!((early.risk, early.needless, early.cost), (0.5, true, Cost::NOTHING));
    assert!(!early.is_mistake());
    let blind = last((25, 0));
    let cost = blind.cost.estimate();
    assert!(blind.needless && blind.is_mistake() && 0.0 < cost.low && cost.high <= blind.risk);
}
