//! Minesweeper: every cell's true risk, the best click, reviews of games, and win rates.
//!
//! A cell is `(x, y)`, from 0 at the top left. Every layout that fits the numbers and the total of
//! mines counts as equally likely, and flags are trusted.
//!
//! ```
//! use oddsmith::mines::{Player, Position};
//!
//! let position: Position = "4x2x2\n1HH1\nHHHH".parse()?;
//! assert_eq!(position.analyze()?.mine_probability((1, 0)), Some(1.0 / 3.0));
//! assert!(position.advise(Player::Strong)?.is_guess());
//! # Ok::<(), oddsmith::Error>(())
//! ```

mod advice;
mod analysis;
mod board;
mod curve;
mod game;
mod generator;
mod grid;
mod optimum;
mod picture;
mod position;
mod proof;
mod reading;
mod replay;
mod report;
mod review;
mod run;
mod win_rate;

use oddsmith_mines::Fault;

pub use advice::{Advice, Player, Reason};
pub use analysis::{Analysis, Method};
pub use board::{Board, FirstClick};
pub use curve::{Curve, Fit};
pub use game::{Game, Layout, State};
pub use generator::{Generator, Puzzle};
pub use optimum::Optimum;
pub use position::{Cell, Position, Splitter};
pub use proof::{Conflict, Proof};
pub use reading::{Reader, Reading, Total};
pub use replay::{Action, Move, Replay};
pub use review::{Guess, Review, Reviews, Verdict};
pub use run::Run;
pub use win_rate::{Comparison, WinRate};

use crate::Error;

/// The version of the JSON reports.
const FORMAT: u32 = 1;

/// For a fault in a position or a layout.
fn fault(fault: Fault) -> Error {
    match fault {
        Fault::Stopped(stop) => Error::stopped(stop),
        fault if fault.to_string().ends_with("(flags are trusted)") => {
            Error::fault(fault.to_string()).with_remedies(vec![crate::Remedy::IgnoringFlags])
        }
        fault => Error::fault(fault.to_string()),
    }
}

/// For a fault in what was asked.
fn misuse(error: Fault) -> Error {
    match error {
        Fault::Invalid(message) => Error::usage(message),
        error => fault(error),
    }
}

/// The choice that `text` names, in any case.
fn named<T: Copy + ToString, const N: usize>(
    text: &str,
    what: &str,
    choices: [T; N],
) -> Result<T, Error> {
    let names = choices.map(|choice| choice.to_string());
    let (others, last) = (names[..N - 1].join(", "), &names[N - 1]);
    let found =
        choices.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()));
    found.ok_or_else(|| Error::usage(format!("{text:?} is not a {what}: write {others} or {last}")))
}

fn json_line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a report has only text for keys") + "\n"
}
