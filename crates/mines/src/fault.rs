//! Why a question about Minesweeper has no answer.

use oddsmith_core::Stop;

use crate::Point;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input is not a board, a position or a move.
    Invalid(String),
    /// No layout fits the position. `clues` cannot all hold; there are none if the total is at fault.
    Impossible {
        message: String,
        clues: Vec<Point>,
    },
    Stopped(Stop),
}

impl Fault {
    pub fn invalid(message: impl Into<String>) -> Fault {
        Fault::Invalid(message.into())
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Fault {
        Fault::Stopped(stop)
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Fault::Invalid(message) | Fault::Impossible { message, .. } => f.write_str(message),
            Fault::Stopped(Stop::Cancelled) => f.write_str("cancelled"),
            Fault::Stopped(Stop::Limit(limit)) => f.write_str(&limit.message),
        }
    }
}

impl std::error::Error for Fault {}
