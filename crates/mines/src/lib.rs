//! Minesweeper: positions, counting, sampling, players and win rates. Knows no language and does no I/O.

pub mod board;
pub mod count;
mod fault;
mod layout;
pub mod player;
pub mod random;
mod shape;

pub use fault::Fault;
pub use layout::{FirstClick, Layout};
pub use shape::{MAX_SIDE, Point, Shape};
