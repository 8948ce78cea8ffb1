//! Numbers, games and the solvers that work out their odds. Knows no syntax and does no I/O.

mod control;
pub mod estimate;
mod figure;
pub mod forward;
mod game;
pub mod graph;
mod groups;
pub mod linear;
mod mass;
mod meter;
pub mod number;
mod numbering;
pub mod pool;
mod random;
mod ratio;
mod starter;
mod value;

pub use control::{Control, Limit, Progress, Remedy, Stop, threads};
pub use figure::{Figure, Wide, two_to};
pub use game::{End, Game, LaneMove, LaneMoves, Move, Moves, Player, Stage, Target, Via};
pub use mass::{Detail, Mass};
pub use meter::{EXACT_WORK, Halt, Meter};
pub use number::{Exact, Float, Odds, Residue, Weight};
pub use numbering::Numbering;
pub use random::Random;
pub use ratio::Ratio;
pub use starter::beyond_starter;
pub use value::{Value, pairs};
