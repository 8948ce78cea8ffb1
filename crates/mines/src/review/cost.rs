//! The chance of winning that a guess gave away: that of the best click, less its own.
//!
//! It lies between 0 and the guess's risk, since whoever survives the guess can still play the best
//! click. It is exact where the position is small enough to solve, and is otherwise played out.

use oddsmith_core::{Control, Stop};

use super::Guess;
use super::playouts::Playouts;
use crate::board::{Board, Tile};
use crate::play::{Estimate, Setup, Table};
use crate::player::chain::Chain;
use crate::player::exact::{self, Exact, Reach};
use crate::player::{Mind, Player};
use crate::{Fault, FirstClick, Position, Shape};

/// The positions that are solved outright.
const SOLVED: Reach = Reach { layouts: 2_000, work: 1_000_000 };
/// At an effort of 1, the covered cells that all of a game's play-outs may start from, added up.
const WORK: f64 = 900_000.0;
/// An interval this wide is not narrowed further, at an effort of 1.
const NARROW: f64 = 0.005;
/// Guesses past this many keep their bounds, so that memory stays small.
const MOST_PLAYED_OUT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// Best play wins `lost` fewer of the `layouts` that fit.
    Exact {
        lost: u32,
        layouts: u32,
    },
    Estimated(Estimate),
}

impl Cost {
    pub const NOTHING: Cost = Cost::Exact { lost: 0, layouts: 1 };

    /// All that is known before any play-out.
    pub(super) fn unknown(risk: f64) -> Cost {
        Cost::Estimated(Estimate { value: risk / 2.0, low: 0.0, high: risk })
    }

    pub fn estimate(self) -> Estimate {
        match self {
            Cost::Exact { lost, layouts } => {
                let value = f64::from(lost) / f64::from(layouts);
                Estimate { value, low: value, high: value }
            }
            Cost::Estimated(estimate) => estimate,
        }
    }
}

/// Values the guesses of one game, which share a budget of work.
pub(super) struct Costs {
    table: Table,
    chain: Chain,
    exact: Exact,
    /// The guesses that are left to play out, by their place in the review.
    open: Vec<(usize, Playouts)>,
}

impl Costs {
    pub fn new(shape: Shape) -> Result<Costs, Fault> {
        let (rule, player) = (FirstClick::Any, Player::Fast);
        let table =
            Table::new(Setup { shape, rule, player, seed: 0, weighted: true }, Mind::new(player))?;
        Ok(Costs { table, chain: Chain::default(), exact: Exact::default(), open: Vec::new() })
    }

    /// Values a guess that opens `cells` on `known`, on which all that is certain is marked. If that
    /// cannot be done exactly, it is left to [`Costs::estimate`].
    pub fn add(&mut self, place: usize, guess: &mut Guess, known: &Board, cells: &[usize]) {
        let best = known.shape.cell(guess.best);
        let doubtful: Vec<usize> =
            cells.iter().copied().filter(|&cell| known.tiles[cell] != Tile::Safe).collect();
        if let [cell] = doubtful[..]
            && let Some((cost, best)) =
                self.solve(known, cell).or((cell == best).then_some((Cost::NOTHING, cell)))
        {
            guess.cost = cost;
            if !guess.needless {
                guess.best = known.shape.point(best);
            }
        } else if self.open.len() < MOST_PLAYED_OUT {
            let playouts = Playouts::new(known, &doubtful, best, guess.risk);
            self.open.extend(playouts.map(|playouts| (place, playouts)));
        }
    }

    /// The exact cost of opening `cell`, and a best click.
    fn solve(&mut self, known: &Board, cell: usize) -> Option<(Cost, usize)> {
        // The search must be free to open the safe cells, so they are unknown to it.
        let board = Position::of(known).board();
        self.chain.count(&board).ok()?;
        self.chain.link();
        if let Some(solved) = self.exact.endgame(&board, &self.chain, SOLVED)
            && let Some(wins) = self.exact.wins_from(cell, SOLVED)
        {
            let cost = Cost::Exact { lost: solved.wins - wins, layouts: solved.layouts };
            return Some((cost, if wins == solved.wins { cell } else { solved.cell }));
        }
        self.chain.count(known).ok()?;
        self.chain.link();
        exact::is_unavoidable(known, &self.chain, cell).then_some((Cost::NOTHING, cell))
    }

    /// Spends the work on whichever guess has the widest interval, the last guess counting double.
    pub fn estimate(
        mut self,
        guesses: &mut [Guess],
        effort: f64,
        control: &Control,
    ) -> Result<(), Stop> {
        let (budget, mut spent, last) =
            ((WORK * effort) as u64, 0, guesses.len().saturating_sub(1));
        loop {
            let width = |(place, playouts): &(usize, Playouts)| {
                playouts.width() * if *place == last { 2.0 } else { 1.0 }
            };
            let affordable = |open: &&mut (usize, Playouts)| {
                spent + open.1.batch_work() <= budget && open.1.width() > NARROW / effort.sqrt()
            };
            let widest = self
                .open
                .iter_mut()
                .filter(affordable)
                .max_by(|a, b| width(a).total_cmp(&width(b)));
            let Some((place, playouts)) = widest else { return Ok(()) };
            control.tick("cells played out", spent, Some(budget))?;
            spent += playouts.play_batch(&mut self.table, control)?;
            guesses[*place].cost = Cost::Estimated(playouts.estimate());
        }
    }
}
