//! What to click in a position.

use oddsmith_core::Control;

use crate::analysis::{Analysis, Question};
use crate::player::{Mind, Player, Reason, safest};
use crate::{Cell, Fault, FirstClick, Point, Position};

#[derive(Clone, Debug)]
pub struct Advice {
    /// Every safe cell, or else the one best guess. There is none once the game is won.
    pub clicks: Vec<Point>,
    /// Why the guess was chosen, if it is one.
    pub reason: Option<Reason>,
    pub analysis: Analysis,
}

impl Advice {
    /// `rule` matters only while nothing is opened.
    pub fn new(
        position: &Position,
        player: Player,
        rule: FirstClick,
        control: &Control,
    ) -> Result<Advice, Fault> {
        let (analysis, shape) =
            (Analysis::new(position, Question::default(), control)?, position.shape);
        let safe: Vec<Point> = analysis.proved(false).collect();
        let mut board = position.board();
        for point in analysis.proved(true).filter(|&point| position.at(point) == Cell::Covered) {
            board.mark(shape.cell(point), true);
        }
        if !safe.is_empty() || board.unknown == 0 {
            return Ok(Advice { clicks: safe, reason: None, analysis });
        }
        let mut mind = Mind::new(player);
        let (cell, reason) = if board.unknown == shape.area() {
            (mind.first_click(shape, rule), Reason::FirstClick)
        } else if mind.deduce(&mut board).is_ok() && board.safe.is_empty() {
            let guess = mind.guess(&board);
            (guess.cell, guess.reason)
        } else {
            let risk =
                |cell: usize| analysis.chance(shape.point(cell)).map_or(1.0, |chance| chance.value);
            (
                board.safe.first().map_or_else(|| safest(&board, risk), |&cell| cell as usize),
                Reason::Safest,
            )
        };
        Ok(Advice { clicks: vec![shape.point(cell)], reason: Some(reason), analysis })
    }
}
