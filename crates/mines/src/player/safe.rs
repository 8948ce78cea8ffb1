//! Plays a game as far as proofs go.

use oddsmith_core::{Control, Stop};

use super::{Mind, safest};
use crate::analysis::{Analysis, Question};
use crate::board::Board;
use crate::{Fault, Layout, Position};

/// Why there is no safe cell left to open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Won,
    /// The position is counted, and ready for [`Mind::guess`].
    Stuck,
    /// Only the general counter could count it.
    TooLarge {
        safest: usize,
    },
}

impl Mind {
    /// Opens safe cells until the game is won or needs a guess. The layout only supplies their numbers.
    pub fn play_safe(
        &mut self,
        board: &mut Board,
        layout: &Layout,
        control: &Control,
    ) -> Result<Halt, Stop> {
        loop {
            layout.open_safe_cells(board);
            if board.is_won() {
                return Ok(Halt::Won);
            }
            if self.deduce(board).is_err() {
                if let Some(safest) = analyse_large(board, control)? {
                    return Ok(Halt::TooLarge { safest });
                }
            } else if board.safe.is_empty() {
                return Ok(Halt::Stuck);
            }
        }
    }
}

/// Marks what the general counter proves of a position too large for the player's own, and returns the
/// safest cell if none is safe.
fn analyse_large(board: &mut Board, control: &Control) -> Result<Option<usize>, Stop> {
    let shape = board.shape;
    let analysis =
        Analysis::new(&Position::of(board), Question::default(), control).map_err(|fault| {
            match fault {
                Fault::Stopped(stop) => stop,
                fault => unreachable!("a position from a real game was refused: {fault}"),
            }
        })?;
    for mine in [false, true] {
        for cell in analysis.proved(mine).map(|point| shape.cell(point)) {
            if board.is_unknown(cell) {
                board.mark(cell, mine);
            }
        }
    }
    let risk = |cell: usize| analysis.chances[analysis.classes[cell] as usize].value;
    Ok(board.safe.is_empty().then(|| safest(board, risk)))
}
