//! What to click in a position.

use oddsmith_core::Control;

use crate::analysis::{Analysis, Question};
use crate::board::Board;
use crate::player::judge::Judge;
use crate::player::{Mind, Player, Reason, safest};
use crate::{Cell, Fault, FirstClick, Point, Position};

#[derive(Clone, Debug)]
pub struct Advice {
    /// Every safe cell, or else the one best guess. There is none once the game is won.
    pub clicks: Vec<Point>,
    /// Why the guess was chosen, if it is one.
    pub reason: Option<Reason>,
    /// For a guess found by looking ahead.
    pub prospect: Option<Prospect>,
    pub analysis: Analysis,
}

/// The chance that a click is safe and proves another cell safe, for a guess and for the safest cell.
#[derive(Clone, Copy, Debug)]
pub struct Prospect {
    pub chosen: f64,
    pub safest: f64,
    /// Whether the safest cell's number is known already.
    pub safest_is_dead: bool,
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
            return Ok(Advice { clicks: safe, reason: None, prospect: None, analysis });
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
        let looked_ahead = matches!(reason, Reason::Lookahead { .. });
        let prospect = looked_ahead.then(|| Prospect::new(&board, &mut mind.judges[0], cell));
        Ok(Advice { clicks: vec![shape.point(cell)], reason: Some(reason), prospect, analysis })
    }
}

impl Prospect {
    fn new(board: &Board, judge: &mut Judge, chosen: usize) -> Prospect {
        let safest = safest(board, |cell| judge.chain.risk(cell).chance);
        judge.prepare(board);
        let [(chosen, _), (safest, safest_is_dead)] = [chosen, safest].map(|cell| {
            let click = judge.value(board, cell);
            (judge.progress().into(), click.dead)
        });
        Prospect { chosen, safest, safest_is_dead }
    }
}
