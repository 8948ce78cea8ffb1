//! Goes through a replay as a chess engine goes through a game: finds each guess and what it cost.
//!
//! A move is a guess unless the numbers on the board prove it safe. The player's flags prove nothing.

mod cost;
mod playouts;

use oddsmith_core::{Control, Stop};

pub use cost::Cost;

use crate::analysis::{Analysis, Proof, Question, explain};
use crate::board::{Board, Tile};
use crate::player::Player;
use crate::replay::{Action, Move, Replay};
use crate::{Advice, Cell, Fault, FirstClick, Game, Point, Position, State};
use cost::Costs;

/// A forced guess is a mistake if it gave away at least this chance of winning, at the low end of its
/// interval.
const CLEAR_COST: f64 = 0.02;
/// A needless guess is no mistake if it may have cost nothing, and cost at most this share of its risk.
const SLIGHT_SHARE: f64 = 0.2;
/// The nearest safe cells are tried for the shortest proof, so many on a board of so many cells in all.
const PROOF_CELLS: usize = 4_000;

#[derive(Clone, Debug)]
pub struct Guess {
    /// Its place among the replay's moves.
    pub index: usize,
    /// The cell clicked, or the riskiest cell that a chord opened.
    pub point: Point,
    /// The chance that the move hits a mine.
    pub risk: f64,
    /// A safe cell if there was one, and otherwise the strong player's guess.
    pub best: Point,
    /// Whether `best` was safe.
    pub needless: bool,
    /// Why it was, unless the argument is too wide to shorten.
    pub proof: Option<Proof>,
    pub cost: Cost,
}

impl Guess {
    pub fn is_mistake(&self) -> bool {
        let cost = self.cost.estimate();
        match self.needless {
            _ if self.risk == 1.0 => true,
            true => cost.low > 0.0 || cost.high > SLIGHT_SHARE * self.risk,
            false => cost.low >= CLEAR_COST,
        }
    }
}

/// The guesses of a game, in order. `effort` scales the games that are played out to value them.
pub fn review(replay: &Replay, effort: f64, control: &Control) -> Result<Vec<Guess>, Fault> {
    let shape = replay.layout.shape;
    let (mut game, mut known) = (Game::on(replay.layout.clone()), Board::new(shape));
    let (mut guesses, mut costs) = (Vec::new(), Costs::new(shape)?);
    for (index, &step) in replay.moves.iter().enumerate() {
        control.tick("moves", index as u64, Some(replay.moves.len() as u64))?;
        let targets = step.targets(&game);
        let proved = |&point: &Point| known.tiles[shape.cell(point)] == Tile::Safe;
        if known.opened > 0 && !targets.iter().all(proved) {
            let found = examine(index, step, &game, &mut known, control)?;
            if let Some(mut guess) = found {
                let cells: Vec<usize> = targets.iter().map(|&point| shape.cell(point)).collect();
                costs.add(guesses.len(), &mut guess, &known, &cells);
                guesses.push(guess);
            }
        }
        step.make(&mut game);
        match game.state {
            State::Playing => learn(&mut known, &game.position, &targets),
            State::Lost(point) if known.opened == 0 => {
                let (risk, cost) = (shape.density(), Cost::NOTHING);
                let (best, needless, proof) = (point, false, None);
                guesses.push(Guess { index, point, risk, best, needless, proof, cost });
            }
            _ => break,
        }
    }
    costs.estimate(&mut guesses, effort, control)?;
    Ok(guesses)
}

/// Tells `known` the numbers that opening `targets` showed.
fn learn(known: &mut Board, position: &Position, targets: &[Point]) {
    let (shape, mut waiting) = (position.shape, targets.to_vec());
    while let Some(point) = waiting.pop() {
        if let Cell::Opened(number) = position.at(point)
            && known.tiles[shape.cell(point)] != Tile::Open
        {
            known.open(shape.cell(point), number);
            waiting.extend(shape.neighbours(point).filter(|_| number == 0));
        }
    }
    known.settle().expect("the numbers come from a layout");
}

/// Counts the position before a move, and marks all that it proves. Describes the move if it is a guess.
fn examine(
    index: usize,
    step: Move,
    game: &Game,
    known: &mut Board,
    control: &Control,
) -> Result<Option<Guess>, Fault> {
    let (position, shape) = (game.position.without_flags(), known.shape);
    let analysis = count(&position, control)?;
    for (point, risk) in analysis.risks().filter(|&(_, risk)| risk == 0.0 || risk == 1.0) {
        if known.is_unknown(shape.cell(point)) {
            known.mark(shape.cell(point), risk == 1.0);
        }
    }
    let chance = |point: Point| analysis.chance(point).map_or(0.0, |chance| chance.value);
    let riskiest = step.targets(game).into_iter().max_by(|&a, &b| chance(a).total_cmp(&chance(b)));
    let Some(point) = riskiest.filter(|&point| chance(point) > 0.0) else { return Ok(None) };
    let risk = match step.action {
        Action::Chord => chord_risk(step.point, &game.position, control)?.max(chance(point)),
        _ => chance(point),
    };
    let safe: Vec<Point> = analysis.proved(false).collect();
    let needless = !safe.is_empty();
    let (best, proof) = match needless {
        true => plainest(&position, safe, point, control)?,
        false => {
            let advice = Advice::new(&position, Player::Strong, FirstClick::Safe, control)?;
            (advice.clicks[0], None)
        }
    };
    Ok(Some(Guess { index, point, risk, best, needless, proof, cost: Cost::unknown(risk) }))
}

fn count(position: &Position, control: &Control) -> Result<Analysis, Fault> {
    let analysis = Analysis::new(position, Question::default(), control)?;
    match analysis.samples {
        None => Ok(analysis),
        Some(_) => Err(Stop::limit("a position of this game is too wide to count", "").into()),
    }
}

/// A chord is safe exactly when every flag around its number is right.
fn chord_risk(number: Point, flagged: &Position, control: &Control) -> Result<f64, Fault> {
    let (mut position, mut survival) = (flagged.without_flags(), 1.0);
    for flag in flagged.shape.neighbours(number).filter(|&other| flagged.at(other) == Cell::Flagged)
    {
        survival *= count(&position, control)?.chance(flag).map_or(0.0, |chance| chance.value);
        if survival == 0.0 {
            return Ok(1.0);
        }
        position.set(flag, Cell::Flagged);
    }
    Ok((1.0 - survival).min(1.0f64.next_down()))
}

/// Of the safe cells near `click`, the one that the fewest clues prove.
fn plainest(
    position: &Position,
    mut safe: Vec<Point>,
    click: Point,
    control: &Control,
) -> Result<(Point, Option<Proof>), Stop> {
    safe.sort_by_key(|&(x, y)| x.abs_diff(click.0).pow(2) + y.abs_diff(click.1).pow(2));
    let length = |proof: &Option<Proof>| {
        proof.as_ref().map_or((true, usize::MAX), |proof| (proof.uses_total, proof.clues.len()))
    };
    let mut best = (safe[0], None);
    for &point in safe.iter().take((PROOF_CELLS / position.shape.area()).clamp(1, 8)) {
        let proof = explain(position, point, false, control)?;
        if length(&proof) < length(&best.1) {
            best = (point, proof);
        }
    }
    Ok(best)
}
