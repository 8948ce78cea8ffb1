//! What a game's guesses risked and cost, and whether it was lost to luck.

mod report;
mod totals;

use std::fmt;

use dashu_ratio::RBig;
use oddsmith_mines::review::{self as engine, Cost};

pub use totals::Reviews;

use super::{Replay, State, fault};
use crate::{Control, Error, Figure, Fraction};

/// Every guess of a game, and a verdict. It displays as a table.
///
/// ```
/// # use oddsmith::{Control, mines::{Action, Layout, Move, Replay, Verdict}};
/// let open = |cell| Move { action: Action::Open, cell, seconds: 0.0 };
/// let replay = Replay::new(Layout::new(5, 1, &[(1, 0), (3, 0)])?, [open((0, 0)), open((1, 0))])?;
/// let review = replay.review(&Control::new())?;
/// assert_eq!((review.verdict(), review.guesses()[0].mine_probability), (Verdict::Mistake, 1.0));
/// assert!(review.json().contains(r#""verdict":"mistake""#));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Review {
    replay: Replay,
    guesses: Vec<Guess>,
}

/// A move that the numbers on the board did not prove safe. The player's flags prove nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Guess {
    /// How many of the replay's [moves](Replay::moves) came before it.
    pub moves_before: usize,
    /// The cell clicked, or the riskiest cell that a chord opened.
    pub cell: (usize, usize),
    /// When it was made.
    pub seconds: f64,
    /// The chance that the move hits a mine.
    pub mine_probability: f64,
    /// Whether a safe cell was there to be found.
    pub needless: bool,
    /// Such a cell, or else the best guess.
    pub best: (usize, usize),
    /// For a needless guess, the numbers that prove `best` safe.
    pub clues: Vec<(usize, usize)>,
    /// Whether that proof needs the total of mines too.
    pub uses_total: bool,
    /// The chance of winning with `best`, less that with this move: exact, or with a 95% interval.
    pub win_chance_lost: Figure,
    /// Whether it was a sure mine, was needless and not harmless, or clearly gave away two points or more.
    pub mistake: bool,
}

/// How a game ended, and why. It displays as `won`, `luck`, `mistake` or `unfinished`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Every safe cell was opened.
    Won,
    /// It was lost on a reasonable guess.
    Luck,
    /// It was lost on a [mistake](Guess::mistake).
    Mistake,
    /// It was given up.
    Unfinished,
}

impl Replay {
    /// Finds and values each guess. A game always gets the same review.
    pub fn review(&self, control: &Control) -> Result<Review, Error> {
        self.review_with(1.0, control)
    }

    /// The same, with `effort` times as many games played out: four times halves the intervals. At 0 a
    /// cost that is not exact is only said to lie between 0 and the guess's risk.
    pub fn review_with(&self, effort: f64, control: &Control) -> Result<Review, Error> {
        if !(0.0..=1e6).contains(&effort) {
            return Err(Error::usage("the effort must be from 0 to 1000000"));
        }
        let found = engine::review(&self.0, effort, &control.0).map_err(fault)?;
        let guesses = found.into_iter().map(|guess| Guess::new(guess, self)).collect();
        Ok(Review { replay: self.clone(), guesses })
    }
}

impl Review {
    /// The game.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The guesses, in order. The first click is one only if it hit a mine.
    pub fn guesses(&self) -> &[Guess] {
        &self.guesses
    }

    /// The chance of living through all the guesses made.
    pub fn survival(&self) -> f64 {
        self.guesses.iter().map(|guess| 1.0 - guess.mine_probability).product()
    }

    /// A lost game is judged by the guess that lost it.
    pub fn verdict(&self) -> Verdict {
        match self.replay.state() {
            State::Won => Verdict::Won,
            State::Playing => Verdict::Unfinished,
            State::Lost if self.guesses.last().is_some_and(|last| last.mistake) => Verdict::Mistake,
            State::Lost => Verdict::Luck,
        }
    }

    fn count(&self, wanted: fn(&Guess) -> bool) -> usize {
        self.guesses.iter().filter(|guess| wanted(guess)).count()
    }
}

impl Guess {
    fn new(found: engine::Guess, replay: &Replay) -> Guess {
        Guess {
            moves_before: found.index,
            cell: found.point,
            seconds: replay.0.moves[found.index].millis as f64 / 1000.0,
            mine_probability: found.risk,
            needless: found.needless,
            best: found.best,
            mistake: found.is_mistake(),
            win_chance_lost: match found.cost {
                Cost::Exact { lost, layouts } => {
                    Fraction(RBig::from_parts(lost.into(), layouts.into())).into()
                }
                Cost::Estimated(cost) => Figure::bounded(cost.value, cost.low, cost.high),
            },
            uses_total: found.proof.as_ref().is_some_and(|proof| proof.uses_total),
            clues: found.proof.map(|proof| proof.clues).unwrap_or_default(),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Won => "won",
            Verdict::Luck => "luck",
            Verdict::Mistake => "mistake",
            Verdict::Unfinished => "unfinished",
        })
    }
}
