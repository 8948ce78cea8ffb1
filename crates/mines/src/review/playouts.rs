//! Estimates what a guess cost by playing on after it, and after the best click, on the same layouts.
//!
//! The layouts are split into strata by which of the two moves hits a mine. The strata's chances are
//! exact, so only the play afterwards adds noise. A round draws one layout from each.

use oddsmith_core::estimate::Z;
use oddsmith_core::{Control, Stop};

use crate::board::{Board, Tile};
use crate::count::graph::Failure;
use crate::play::{Estimate, Table};
use crate::player::chain::Chain;
use crate::random::Random;
use crate::{Layout, Position};

const BATCH: u64 = 24;

pub struct Playouts {
    board: Board,
    /// The cells of the best click, and of the guess.
    moves: [Vec<usize>; 2],
    strata: Vec<Stratum>,
    risk: f64,
    /// The chance that either move hits a mine.
    stake: f64,
    rounds: u64,
    sum: f64,
    squares: f64,
}

/// The layouts that agree with `board`, on which some more cells are marked.
struct Stratum {
    chance: f64,
    board: Board,
}

impl Playouts {
    /// There are none if the position is too large for the player's count.
    pub fn new(known: &Board, cells: &[usize], best: usize, risk: f64) -> Option<Playouts> {
        // Made anew, so that its list of safe cells holds all of them and no opened one.
        let mut board = Position::of(known).board();
        for cell in known.shape.cells().filter(|&cell| known.tiles[cell] == Tile::Safe) {
            board.mark(cell, false);
        }
        let mut chain = Chain::default();
        chain.count(&board).ok()?;
        let (ln_all, mut strata) = (chain.ln_layouts, Vec::new());
        let stake = risk + if board.is_unknown(best) { chain.risk(best).chance } else { 0.0 };
        // The guess's first mine is on one of its cells, or it has none.
        for first_mine in 0..=cells.len() {
            for best_is_mine in [false, true] {
                let guessed = cells.iter().enumerate().take(first_mine + 1);
                let marks = guessed.map(|(at, &cell)| (cell, at == first_mine));
                let both_lose = best_is_mine && first_mine < cells.len();
                let given = given(&board, marks.chain([(best, best_is_mine)]));
                let Some(board) = given.filter(|_| !both_lose) else { continue };
                match chain.count(&board) {
                    Ok(()) => {
                        strata.push(Stratum { chance: libm::exp(chain.ln_layouts - ln_all), board })
                    }
                    Err(Failure::Impossible) => {}
                    Err(Failure::TooWide) => return None,
                }
            }
        }
        let moves = [vec![best], cells.to_vec()];
        Some(Playouts { board, moves, strata, risk, stake, rounds: 0, sum: 0.0, squares: 0.0 })
    }

    /// About the least work that a batch takes.
    pub fn batch_work(&self) -> u64 {
        BATCH * self.game_work()
    }

    fn game_work(&self) -> u64 {
        (self.board.unknown + self.board.shape.area() / 8) as u64
    }

    /// Plays some more rounds, and returns the work that they took.
    pub fn play_batch(&mut self, table: &mut Table, control: &Control) -> Result<u64, Stop> {
        let (mut chain, mut layout) = (Chain::default(), Layout::blank(self.board.shape));
        let (mut differences, mut halves) = ([0.0; BATCH as usize], 0);
        for stratum in &self.strata {
            chain.count(&stratum.board).expect("it was counted before");
            chain.link();
            for (round, difference) in (self.rounds..).zip(&mut differences) {
                // The strata share a round's random numbers, which makes their layouts alike.
                let mut random = Random::new(0, round);
                chain.redraw(&stratum.board, &mut layout, &mut random);
                let best = self.after(&self.moves[0], &layout, table, control)?;
                let guessed = self.after(&self.moves[1], &layout, table, control)?;
                halves += 1;
                // From equal positions the player would play equal games.
                if best.as_ref().map(|board| &board.tiles)
                    == guessed.as_ref().map(|board| &board.tiles)
                {
                    continue;
                }
                for (board, sign) in [(best, 1.0), (guessed, -1.0)] {
                    let Some(board) = board else { continue };
                    let wins = table.finish(board, layout.clone(), &mut random.clone(), control)?;
                    *difference += sign * stratum.chance * wins;
                    halves += 2;
                }
            }
        }
        self.rounds += BATCH;
        self.sum += differences.iter().sum::<f64>();
        self.squares += differences.iter().map(|difference| difference * difference).sum::<f64>();
        Ok((halves * self.game_work() / 2).max(self.batch_work()))
    }

    /// The board once these cells and all that are then safe are opened, unless one is a mine.
    fn after(
        &self,
        cells: &[usize],
        layout: &Layout,
        table: &mut Table,
        control: &Control,
    ) -> Result<Option<Board>, Stop> {
        if cells.iter().any(|&cell| layout.mines[cell]) {
            return Ok(None);
        }
        let mut board = self.board.clone();
        for &cell in cells.iter().filter(|&&cell| self.board.is_unknown(cell)) {
            board.mark(cell, false);
        }
        table.play_safe(&mut board, layout, control)?;
        Ok(Some(board))
    }

    /// The mean difference, and the reach of its 95% interval.
    fn mean_and_reach(&self) -> (f64, f64) {
        let rounds = self.rounds as f64;
        let mean = self.sum / rounds;
        let variance = (self.squares - self.sum * mean).max(0.0) / (rounds - 1.0);
        // Even if all rounds agree, one in `rounds / 3` may be of a kind not yet met.
        (mean, libm::hypot(Z * (variance / rounds).sqrt(), 3.0 * self.stake / rounds))
    }

    /// How much is left to learn. It does not depend on the mean, which keeps the stopping fair.
    pub fn width(&self) -> f64 {
        if self.rounds == 0 {
            1.0 + self.risk
        } else {
            self.risk.min(2.0 * self.mean_and_reach().1)
        }
    }

    /// Within what the cost can be. At least one batch must have been played.
    pub fn estimate(&self) -> Estimate {
        let (mean, reach) = self.mean_and_reach();
        let value = mean.clamp(0.0, self.risk);
        Estimate { value, low: (value - reach).max(0.0), high: (value + reach).min(self.risk) }
    }
}

/// The board with each of these cells marked as a mine or as safe, unless they plainly cannot be.
fn given(board: &Board, marks: impl Iterator<Item = (usize, bool)>) -> Option<Board> {
    let mut board = board.clone();
    for (cell, mine) in marks {
        if board.is_unknown(cell) {
            board.mark(cell, mine);
        } else if mine != (board.tiles[cell] == Tile::Mine) {
            return None;
        }
    }
    board.settle().ok().map(|()| board)
}
