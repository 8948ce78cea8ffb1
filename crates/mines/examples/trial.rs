//! A paired test of changes to the `strong` player, on classic expert.
//!
//! `cargo run --release -p oddsmith-mines --example trial -- GAMES SEED CONTENDER…`
//!
//! A contender is `-` for `strong` as it is, or changes to it, with spaces between them:
//! `network=FILE`, `exact=LAYOUTS,WORK`, and `levels=` or `opening=` with `WIDTH,MARGIN,RIVALS,CLOSENESS`
//! for each level and `/` between levels. Each is compared with the first, on the same boards.
//!
//! The games are weighted, and the network serves as a control variate. After each guess the game is
//! credited with the mean estimate over many layouts, less the estimate for the layout that it goes on
//! in. Those cancel on average, so the network's errors bias nothing, and most of the luck is gone.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oddsmith_core::Control;
use oddsmith_mines::board::Board;
use oddsmith_mines::player::exact::Reach;
use oddsmith_mines::player::network::Network;
use oddsmith_mines::player::search::Breadth;
use oddsmith_mines::player::{Effort, Halt, Mind, Player, Reason};
use oddsmith_mines::random::Random;
use oddsmith_mines::{Layout, Shape};

/// Layouts that are tried after each guess.
const SAMPLES: usize = 12;

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Contender {
    mind: Mind,
    /// The first guesses of games recur, and are searched deeply.
    book: std::collections::HashMap<Vec<(usize, u8)>, (usize, f64, Reason)>,
    thinking: Duration,
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [games, seed, contenders @ ..] = &arguments[..] else {
        return Err("usage: trial GAMES SEED CONTENDER…".into());
    };
    let (games, seed, shape) = (games.parse::<u64>()?, seed.parse()?, "expert".parse()?);
    let (mut scout, mut first) = (Mind::with(None, Network::trained()), Vec::new());
    for changes in contenders {
        let mut contender = Contender::with(changes)?;
        let play = |game| contender.play(shape, &mut Random::new(seed, game), &mut scout);
        let scores: Vec<f64> = (0..games).map(play).collect::<Outcome<_>>()?;
        if first.is_empty() {
            first.clone_from(&scores);
        }
        let gains: Vec<f64> = scores.iter().zip(&first).map(|(own, other)| own - other).collect();
        let each = contender.thinking.as_secs_f64() * 1e3 / games as f64;
        println!("{}, gain {}, {each:.2} ms a game: {changes}", percent(&scores), percent(&gains));
    }
    Ok(())
}

/// The mean, with a 95% interval.
fn percent(values: &[f64]) -> String {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{:.3} ± {:.3}", 100.0 * mean, 196.0 * (variance / count).sqrt())
}

impl Contender {
    fn with(changes: &str) -> Outcome<Contender> {
        let mut effort: Effort = Player::Strong.effort().ok_or("`strong` has no effort")?;
        let mut network = Network::trained();
        for change in changes.split_whitespace().filter(|&change| change != "-") {
            match change.split_once('=') {
                Some(("network", path)) => {
                    network = Arc::new(Network::from_bytes(&std::fs::read(path)?))
                }
                Some(("exact", reach)) if let Some((layouts, work)) = reach.split_once(',') => {
                    effort.exact = Reach { layouts: layouts.parse()?, work: work.parse()? }
                }
                Some(("levels", levels)) => effort.levels = breadths(levels)?,
                Some(("opening", levels)) => effort.opening = breadths(levels)?,
                _ => return Err(format!("unknown change `{change}`").into()),
            }
        }
        let mind = Mind::with(Some(effort), network);
        Ok(Contender { mind, book: Default::default(), thinking: Duration::ZERO })
    }

    /// An unbiased estimate of the chance of winning.
    fn play(&mut self, shape: Shape, random: &mut Random, scout: &mut Mind) -> Outcome<f64> {
        let (mut board, mut cell) = (Board::new(shape), shape.cell((0, 0)));
        let (mut score, mut weight, mut layout) = (0.0, 1.0, Layout::blank(shape));
        loop {
            let (mut next, mut estimate) = (board.clone(), 0.0);
            for _ in 0..SAMPLES {
                self.draw_sparing(cell, &board, &mut layout, random);
                next.clone_from(&board);
                next.mark(cell, false);
                estimate = estimate_after(scout, &mut next, &layout)?;
                score += weight * estimate / SAMPLES as f64;
            }
            if next.is_won() {
                return Ok(score);
            }
            score -= weight * estimate;
            board = next;
            let (guess, risk, reason) = self.guess(&mut board)?;
            if let Reason::Endgame { wins, layouts } = reason {
                return Ok(score + weight * f64::from(wins) / f64::from(layouts));
            }
            (cell, weight) = (guess, weight * (1.0 - risk));
        }
    }

    fn draw_sparing(&self, cell: usize, board: &Board, layout: &mut Layout, random: &mut Random) {
        if board.opened == 0 {
            *layout = Layout::deal(board.shape, &[cell], random);
            return;
        }
        self.mind.chain().redraw(board, layout, random);
        while layout.mines[cell] {
            self.mind.chain().redraw(board, layout, random);
        }
    }

    fn guess(&mut self, board: &mut Board) -> Outcome<(usize, f64, Reason)> {
        self.mind.deduce(board).map_err(|_| "a position could not be counted")?;
        let mut think = || {
            let (began, guess) = (Instant::now(), self.mind.guess(board));
            self.thinking += began.elapsed();
            (guess.cell, guess.risk, guess.reason)
        };
        if board.opened > oddsmith_mines::player::OPENING {
            return Ok(think());
        }
        let open = |&cell: &usize| board.tiles[cell] == oddsmith_mines::board::Tile::Open;
        let key = (0..board.tiles.len()).filter(open).map(|cell| (cell, board.number(cell)));
        Ok(*self.book.entry(key.collect()).or_insert_with(think))
    }
}

/// Opens all that is safe, and values what is left.
fn estimate_after(scout: &mut Mind, board: &mut Board, layout: &Layout) -> Outcome<f64> {
    match scout.play_safe(board, layout, &Control::default()) {
        Ok(Halt::Won) => Ok(1.0),
        Ok(Halt::Stuck) => {
            scout.judges[0].prepare(board);
            Ok(scout.judges[0].estimate().into())
        }
        _ => Err("a position could not be counted".into()),
    }
}

fn breadths(levels: &str) -> Outcome<Vec<Breadth>> {
    let breadth = |level: &str| match level.split(',').collect::<Vec<_>>()[..] {
        [width, margin, rivals, closeness] => Ok(Breadth {
            width: width.parse()?,
            margin: margin.parse()?,
            rivals: rivals.parse()?,
            closeness: closeness.parse()?,
        }),
        _ => Err(format!("`{level}` is not four numbers").into()),
    };
    levels.split('/').map(breadth).collect()
}
