//! Reviews of Minesweeper games: those in files, and the page's own.

use oddsmith::Error;
use oddsmith::mines::{Action, Move, Replay};
use serde::{Deserialize, Serialize};

use crate::mines::{self, Analysis, Moves};

part! {
    "mines";
    fn review(Recorded, bytes) -> Reviewed;
    fn replay_step(Step, bytes) -> Stepped;
}

/// A game of the page's own, or else null for the file that comes with the request.
type Recorded = Option<Moves>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Reviewed {
    /// The cell of each move.
    moves: Vec<usize>,
    guesses: Vec<Guess>,
    verdict: String,
    /// The whole review, as the command line prints it.
    text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Guess {
    moves_before: usize,
    risk: f64,
    best: usize,
    clues: Vec<usize>,
    needless: bool,
    mistake: bool,
}

fn review(game: Recorded, bytes: &[u8]) -> Result<Reviewed, Error> {
    let replay = replay(game, bytes)?;
    let (review, board) = (replay.review(&mines::control())?, replay.layout().board());
    let index = |(x, y): (usize, usize)| y * board.width() + x;
    let guess = |guess: &oddsmith::mines::Guess| Guess {
        moves_before: guess.moves_before,
        risk: guess.mine_probability,
        best: index(guess.best),
        clues: mines::indices(board, &guess.clues),
        needless: guess.needless,
        mistake: guess.mistake,
    };
    Ok(Reviewed {
        moves: replay.moves().iter().map(|one| index(one.cell)).collect(),
        guesses: review.guesses().iter().map(guess).collect(),
        verdict: review.verdict().to_string(),
        text: review.render(),
    })
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Step {
    game: Option<Moves>,
    moves: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Stepped {
    position: String,
    /// By the numbers alone, since the player's flags may be wrong.
    analysis: Analysis,
}

fn replay_step(Step { game, moves }: Step, bytes: &[u8]) -> Result<Stepped, Error> {
    let position = replay(game, bytes)?.position_after(moves);
    Ok(Stepped {
        position: position.to_string(),
        analysis: mines::analysis(&position.without_flags())?,
    })
}

fn replay(game: Recorded, bytes: &[u8]) -> Result<Replay, Error> {
    let Some(moves) = game else { return Replay::read(bytes) };
    let (mut game, cells) = moves.start()?;
    // The mines are dealt at the first click.
    let cells: Vec<_> = cells.into_iter().filter(|&cell| game.click(cell).is_ok()).collect();
    let Some(layout) = game.layout() else { return Replay::read(bytes) };
    Replay::new(
        layout,
        cells.into_iter().map(|cell| Move { action: Action::Open, cell, seconds: 0.0 }),
    )
}
