//! The players. They are handed a [`Board`], which holds no layout, and count work, never time.

mod book;
pub mod chain;
pub mod endgame;
pub mod exact;
pub mod features;
pub mod judge;
pub mod lanes;
pub mod network;
mod outlook;
mod safe;
pub mod search;

use std::sync::Arc;

pub use safe::Halt;

use crate::board::Board;
use crate::count::graph::Failure;
use crate::{FirstClick, Shape};
use chain::Chain;
use exact::{Exact, Reach, Solved};
use judge::{DENSE, Judge};
use network::Network;
use search::Breadth;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    Greedy,
    Fast,
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    pub cell: usize,
    pub risk: f64,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The best place to start on such a board.
    FirstClick,
    /// No cell is safer.
    Safest,
    /// The cell is safe or in a 50/50 that nothing can resolve.
    Unavoidable,
    /// Best play wins this many of the layouts that are left.
    Endgame { wins: u32, layouts: u32 },
    /// The same, for a region that nothing outside it can tell about.
    Sealed { wins: u32, layouts: u32 },
    /// Looking ahead gives it the best estimated value.
    Lookahead { value: f32 },
}

/// How much a player does for a guess.
#[derive(Clone, Debug)]
pub struct Effort {
    pub exact: Reach,
    pub levels: Vec<Breadth>,
    /// The levels for the first guesses of a game, which recur and are remembered.
    pub opening: Vec<Breadth>,
}

impl Effort {
    fn endgame(&self, shape: Shape) -> Reach {
        let outright = shape.area() <= TINY || shape.area() - shape.mines <= NEARLY_FULL;
        let factor = if outright { 100 } else { 1 };
        Reach { layouts: factor * self.exact.layouts, work: factor as i64 * self.exact.work }
    }
}

/// A position with at most this many opened cells is an opening.
pub const OPENING: usize = 3;
/// A board with at most this many safe cells is solved outright: the factorial bound ends the search early.
const NEARLY_FULL: usize = 4;
/// So is a board with at most this many cells.
const TINY: usize = 16;
/// Past this many steps in the chain, one level of search is all that is affordable.
const LONG_CHAIN: usize = 4_000;

impl Player {
    pub fn effort(self) -> Option<Effort> {
        let level = |width, margin, rivals, closeness| Breadth { width, margin, rivals, closeness };
        match self {
            Player::Greedy => None,
            Player::Fast => Some(Effort {
                exact: Reach { layouts: 100, work: 10_000 },
                levels: vec![level(8, 0.08, 1, 0.0)],
                opening: vec![level(24, 0.2, 1, 0.0)],
            }),
            Player::Strong => Some(Effort {
                exact: Reach { layouts: 3_000, work: 800_000 },
                levels: vec![
                    level(32, 0.15, 4, 0.015),
                    level(8, 0.06, 2, 0.01),
                    level(4, 0.05, 1, 0.0),
                ],
                opening: vec![
                    level(32, 0.2, 5, 0.02),
                    level(12, 0.1, 2, 0.01),
                    level(6, 0.06, 1, 0.0),
                ],
            }),
        }
    }
}

/// A player at work, with the memory it reuses from move to move. Its moves do not depend on that memory.
#[derive(Clone, Debug)]
pub struct Mind {
    effort: Option<Effort>,
    /// Whose openings in the book it shares.
    player: Option<Player>,
    pub judges: Vec<Judge>,
    pub exact: Exact,
}

impl Mind {
    pub fn new(player: Player) -> Mind {
        Mind { player: Some(player), ..Mind::with(player.effort(), Network::trained()) }
    }

    pub fn with(effort: Option<Effort>, network: Arc<Network>) -> Mind {
        let depth =
            effort.as_ref().map_or(1, |effort| effort.levels.len().max(effort.opening.len()));
        Mind {
            effort,
            player: None,
            judges: vec![Judge::new(network); depth],
            exact: Exact::default(),
        }
    }

    /// The count of the position that [`Mind::deduce`] last found stuck.
    pub fn chain(&self) -> &Chain {
        &self.judges[0].chain
    }

    /// Marks cells until `board.safe` holds one, or none can be proved. In that case every certain
    /// mine is marked, and the position is counted.
    pub fn deduce(&mut self, board: &mut Board) -> Result<(), Failure> {
        let chain = &mut self.judges[0].chain;
        loop {
            board.settle_singles().map_err(|_| Failure::Impossible)?;
            if !board.safe.is_empty() {
                return Ok(());
            }
            if !board.settle_a_pair() {
                chain.count(board)?;
                if !chain.mark_proved(board) {
                    chain.link();
                    return Ok(());
                }
            }
        }
    }

    /// Where to start a game.
    pub fn first_click(&mut self, shape: Shape, rule: FirstClick) -> usize {
        let (corner, mut board) = (shape.cell((0, 0)), Board::new(shape));
        if rule == FirstClick::Opening {
            // Far enough in for the opening to spread on all sides, and farther where it will stay small.
            let inset = if shape.density() > 0.18 && shape.area() > 300 { 3 } else { 2 };
            let cell =
                shape.cell((inset.min((shape.width - 1) / 2), inset.min((shape.height - 1) / 2)));
            return if rule.spared(shape, cell).is_ok() { cell } else { corner };
        }
        let tiny = shape.area() <= TINY;
        let Some(effort) = self.effort.as_ref().filter(|_| tiny || shape.density() > DENSE) else {
            return corner;
        };
        let reach = effort.endgame(shape);
        if self.deduce(&mut board).is_err() || board.unknown < shape.area() {
            return corner;
        }
        if let Some(solved) = self.exact.endgame(&board, &self.judges[0].chain, reach) {
            return solved.cell;
        }
        let (x, y) = (shape.width / 2, shape.height / 2);
        if shape.area() - shape.mines <= NEARLY_FULL {
            // Only a cell with many neighbours can show enough numbers to reach the factorial bound.
            return shape.cell((x, y));
        }
        self.judges[0].prepare(&board);
        let clicks =
            [(x, y), (x, 0), (0, y), (0, 0)].map(|at| self.judges[0].value(&board, shape.cell(at)));
        clicks
            .into_iter()
            .max_by(|a, b| a.value.total_cmp(&b.value))
            .map_or(corner, |click| click.cell)
    }

    /// The guess for a position that [`Mind::deduce`] has just found stuck.
    pub fn guess(&mut self, board: &Board) -> Guess {
        let (cell, reason) = match self.player {
            Some(player) if board.opened <= OPENING => {
                book::recall(player, board, || self.choose(board))
            }
            _ => self.choose(board),
        };
        Guess { cell, risk: self.chain().risk(cell).chance, reason }
    }

    fn choose(&mut self, board: &Board) -> (usize, Reason) {
        let chain = &self.judges[0].chain;
        let Some(effort) = &self.effort else {
            return (safest(board, |cell| chain.risk(cell).chance), Reason::Safest);
        };
        let whole = effort.endgame(board.shape);
        if let Some(Solved { cell, wins, layouts }) = self.exact.endgame(board, chain, whole) {
            return (cell, Reason::Endgame { wins, layouts });
        }
        if let Some(cell) = exact::unavoidable(board, chain) {
            return (cell, Reason::Unavoidable);
        }
        if let Some(Solved { cell, wins, layouts }) = self.exact.sealed(board, chain, effort.exact)
        {
            return (cell, Reason::Sealed { wins, layouts });
        }
        let mut levels =
            if board.opened <= OPENING { &effort.opening[..] } else { &effort.levels[..] };
        if board.shape.density() > DENSE || chain.steps.len() > LONG_CHAIN {
            levels = &levels[..1];
        }
        let click = search::best_guess(board, &mut self.judges, &mut self.exact, levels);
        (click.cell, Reason::Lookahead { value: click.value })
    }
}

/// The safest unknown cell; among equals, the one with the fewest unknown neighbours.
pub fn safest(board: &Board, risk: impl Fn(usize) -> f64) -> usize {
    // Single precision makes risks equal that differ only by rounding.
    let key =
        |&cell: &usize| ((risk(cell) as f32).to_bits(), board.unknown_around[cell].count_ones());
    board.unknown_cells().min_by_key(key).expect("a game in progress has a cell to click")
}
