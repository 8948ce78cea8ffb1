//! Minesweeper. A position travels as the text of a `.mine` file, and a cell as its index in
//! reading order.

use oddsmith::mines::{Board, FirstClick, Game, Method, Player, Position, Reason, State};
use oddsmith::{Control, Error};
use serde::Deserialize;
use serde_json::{Value as Json, json};

const MEGABYTES: u32 = 512;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    ReadPosition { text: String, mines: Option<usize> },
    Analyze { position: String },
    Advise { position: String, player: String, rule: String },
    Play(Moves),
}

pub fn reply(request: Request) -> Result<Json, Error> {
    match request {
        Request::ReadPosition { text, mines } => read(&text, mines),
        Request::Analyze { position } => analyze(&position.parse()?),
        Request::Advise { position, player, rule } => {
            advise(&position.parse()?, player.parse()?, rule.parse()?)
        }
        Request::Play(moves) => moves.play(),
    }
}

/// A game from its start.
#[derive(Deserialize)]
pub struct Moves {
    board: String,
    rule: String,
    seed: u64,
    clicks: Vec<usize>,
}

impl Moves {
    fn play(&self) -> Result<Json, Error> {
        let board: Board = self.board.parse()?;
        let mut game = Game::new(board, self.rule.parse()?, self.seed, 0)?;
        let mut hit = None;
        for &index in &self.clicks {
            if game.click((index % board.width(), index / board.width()))? == State::Lost {
                hit = Some(index);
                break;
            }
        }
        let (state, layout) = match game.state() {
            State::Won => ("won", game.layout()),
            State::Lost => ("lost", game.layout()),
            _ => ("playing", None),
        };
        let position = game.position();
        Ok(json!({
            "state": state,
            "position": position.to_string(),
            "hit": hit,
            "mines": indices(board, &layout.map(|layout| layout.mines()).unwrap_or_default()),
            "analysis": analyze(&position)?,
        }))
    }
}

/// A position in any form that the library reads, as a `.mine` file.
fn read(text: &str, mines: Option<usize>) -> Result<Json, Error> {
    let position = match mines {
        Some(mines) => Position::parse_with_mines(text, mines)?,
        None => text.parse()?,
    };
    Ok(position.to_string().into())
}

/// Each cell's risk, or the clues that conflict.
fn analyze(position: &Position) -> Result<Json, Error> {
    let board = position.board();
    let analysis = match position.analyze_with(Method::Auto, &control()) {
        Ok(analysis) => analysis,
        Err(error) => {
            let conflict = position.conflict(&control())?.ok_or(error)?;
            let clues = indices(board, conflict.clues());
            let conflict = json!({"message": conflict.to_string(), "clues": clues});
            return Ok(json!({"risks": [], "errors": [], "samples": null, "conflict": conflict}));
        }
    };
    let cells = || (0..board.height()).flat_map(|y| (0..board.width()).map(move |x| (x, y)));
    Ok(json!({
        "risks": cells().map(|cell| analysis.mine_probability(cell)).collect::<Json>(),
        "errors": cells().map(|cell| analysis.mine_error(cell)).collect::<Json>(),
        "samples": analysis.samples(),
        "conflict": null,
    }))
}

/// What to click and why. The first safe cell comes with its proof, if that has a short form.
fn advise(position: &Position, player: Player, rule: FirstClick) -> Result<Json, Error> {
    let board = position.board();
    let advice = position.advise_with(player, rule, &control())?;
    let safe = advice.clicks().first().filter(|_| advice.reason() == Reason::Safe);
    let proof = safe.and_then(|&cell| advice.analysis().explain(cell, &control()).ok());
    Ok(json!({
        "clicks": indices(board, advice.clicks()),
        "guess": advice.is_guess(),
        "why": proof.as_ref().map_or_else(|| advice.to_string(), |proof| proof.to_string()),
        "clues": indices(board, proof.as_ref().map_or(&[], |proof| proof.clues())),
    }))
}

fn indices(board: Board, cells: &[(usize, usize)]) -> Vec<usize> {
    cells.iter().map(|(x, y)| y * board.width() + x).collect()
}

fn control() -> Control {
    crate::control(MEGABYTES)
}
