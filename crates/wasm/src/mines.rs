//! Minesweeper. A position travels as the text of a `.mine` file, and a cell as its index in
//! reading order.

use oddsmith::mines::{Board, Game, Generator, Method, Position, Reader, Reason, State, Total};
use oddsmith::{Control, Error};
use serde::{Deserialize, Serialize};

const MEGABYTES: u32 = 512;

part! {
    "mines";
    fn read_position(PositionText) -> String;
    fn analyze(ToAnalyze) -> Analysis;
    fn advise(ToAdvise) -> Advice;
    fn play(Moves) -> Played;
}

/// A position in any form that the library reads.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct PositionText {
    text: String,
    /// The total of mines, for a text that has none.
    mines: Option<usize>,
}

/// The position as a `.mine` file.
fn read_position(PositionText { text, mines }: PositionText) -> Result<String, Error> {
    let own = Reader::new().text(&text).ok().filter(|reading| reading.total == Total::Given);
    let reading = own.map_or_else(|| Reader::new().mines(mines).text(&text), Ok)?;
    Ok(reading.position.to_string())
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ToAnalyze {
    position: String,
}

/// Each cell's risk, or the clues that conflict.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Analysis {
    risks: Vec<Option<f64>>,
    /// Half the width of each risk's 95% interval, if the risks were sampled.
    errors: Vec<Option<f64>>,
    samples: Option<u64>,
    conflict: Option<Conflict>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Conflict {
    message: String,
    clues: Vec<usize>,
}

fn analyze(request: ToAnalyze) -> Result<Analysis, Error> {
    analysis(&request.position.parse()?)
}

pub fn analysis(position: &Position) -> Result<Analysis, Error> {
    let board = position.board();
    let analysis = match position.analyze_with(Method::Auto, &control()) {
        Ok(analysis) => analysis,
        Err(error) => {
            let conflict = position.conflict(&control())?.ok_or(error)?;
            let clues = indices(board, conflict.clues());
            let conflict = Some(Conflict { message: conflict.to_string(), clues });
            return Ok(Analysis { conflict, ..Analysis::default() });
        }
    };
    let cells = || (0..board.height()).flat_map(|y| (0..board.width()).map(move |x| (x, y)));
    Ok(Analysis {
        risks: cells().map(|cell| analysis.mine_probability(cell)).collect(),
        errors: cells().map(|cell| analysis.mine_error(cell)).collect(),
        samples: analysis.samples(),
        conflict: None,
    })
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ToAdvise {
    position: String,
    player: String,
    rule: String,
}

/// What to click and why.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Advice {
    clicks: Vec<usize>,
    guess: bool,
    why: String,
    /// The clues that prove the first click safe, if the proof has a short form.
    clues: Vec<usize>,
}

fn advise(request: ToAdvise) -> Result<Advice, Error> {
    let position: Position = request.position.parse()?;
    let board = position.board();
    let advice =
        position.advise_with(request.player.parse()?, request.rule.parse()?, &control())?;
    let safe = advice.clicks().first().filter(|_| advice.reason() == Reason::Safe);
    let proof = safe.and_then(|&cell| advice.analysis().explain(cell, &control()).ok());
    Ok(Advice {
        clicks: indices(board, advice.clicks()),
        guess: advice.is_guess(),
        why: proof.as_ref().map_or_else(|| advice.to_string(), |proof| proof.to_string()),
        clues: indices(board, proof.as_ref().map_or(&[], |proof| proof.clues())),
    })
}

/// A game from its start.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Moves {
    board: String,
    rule: String,
    seed: u64,
    clicks: Vec<usize>,
    /// Whether proofs alone win the game from its first click.
    no_guess: bool,
}

impl Moves {
    /// The game before any click, and the cells that are clicked.
    pub fn start(&self) -> Result<(Game, Vec<(usize, usize)>), Error> {
        let (board, rule): (Board, _) = (self.board.parse()?, self.rule.parse()?);
        let cells: Vec<_> = self
            .clicks
            .iter()
            .map(|index| (index % board.width(), index / board.width()))
            .collect();
        let game = match cells.first().filter(|_| self.no_guess) {
            Some(&start) => {
                let boards = Generator::new(board)
                    .no_guess(true)
                    .first_click(rule)
                    .start(start)
                    .seed(self.seed);
                Game::on(boards.generate(0, &control())?.layout().clone())
            }
            None => Game::new(board, rule, self.seed, 0)?,
        };
        Ok((game, cells))
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Played {
    state: Standing,
    position: String,
    hit: Option<usize>,
    /// Told only once the game is over.
    mines: Vec<usize>,
    analysis: Analysis,
    /// How many of the clicks it takes to get here: any later ones changed nothing.
    needed_clicks: usize,
    /// Why the last click was refused, if it was. A refused click changes nothing.
    refusal: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Standing {
    Playing,
    Won,
    Lost,
}

fn play(moves: Moves) -> Result<Played, Error> {
    let board: Board = moves.board.parse()?;
    let (mut game, cells) = moves.start()?;
    let (mut hit, mut needed_clicks, mut refusal) = (None, 0, None);
    let mut position = game.position();
    for (earlier, &index) in moves.clicks.iter().enumerate() {
        let clicked = game.click(cells[earlier]);
        refusal = clicked.err().map(|error| error.message().to_string());
        let before = std::mem::replace(&mut position, game.position());
        let over = matches!(game.state(), State::Won | State::Lost);
        if over || position != before {
            needed_clicks = earlier + 1;
        }
        if over {
            hit = (game.state() == State::Lost).then_some(index);
            break;
        }
    }
    let (state, layout) = match game.state() {
        State::Won => (Standing::Won, game.layout()),
        State::Lost => (Standing::Lost, game.layout()),
        _ => (Standing::Playing, None),
    };
    Ok(Played {
        state,
        position: position.to_string(),
        hit,
        mines: indices(board, &layout.map(|layout| layout.mines()).unwrap_or_default()),
        analysis: analysis(&position)?,
        needed_clicks,
        refusal,
    })
}

pub fn indices(board: Board, cells: &[(usize, usize)]) -> Vec<usize> {
    cells.iter().map(|(x, y)| y * board.width() + x).collect()
}

pub fn control() -> Control {
    crate::control(MEGABYTES)
}
