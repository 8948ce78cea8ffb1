//! Minesweeper: positions, counting, sampling, players, win rates and replays.
//! Knows no language and does no I/O.

mod advice;
pub mod analysis;
pub mod board;
pub mod count;
mod fault;
mod game;
mod layout;
mod no_guess;
mod optimal;
pub mod play;
pub mod player;
mod position;
pub mod random;
pub mod replay;
pub mod review;
mod shape;

pub use advice::{Advice, Prospect};
pub use fault::Fault;
pub use game::{Game, State};
pub use layout::{FirstClick, Layout};
pub use no_guess::{NoGuess, no_guess};
pub use optimal::{Optimum, optimal};
pub use position::{Cell, Position, Splitter, Symbols};
pub use shape::{MAX_SIDE, Point, Shape};
