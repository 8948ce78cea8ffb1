//! Deals one game and has a player play it.
//!
//! A weighted game is never lost. At each guess its weight is multiplied by the chance of surviving,
//! and if the cell does hold a mine, play goes on in a layout drawn from those in which it does not.
//! The mean weight is the win rate, with far less variance than the mean of wins and losses.

use oddsmith_core::{Control, Stop};

use super::{Outcome, Setup};
use crate::analysis::{Analysis, Question};
use crate::board::Board;
use crate::count::graph::Failure;
use crate::player::chain::Chain;
use crate::player::judge::growth;
use crate::player::{Mind, safest};
use crate::random::Random;
use crate::{Fault, FirstClick, Layout, Position};

#[derive(Clone, Debug)]
pub struct Table {
    setup: Setup,
    mind: Mind,
    first: usize,
    spared: Vec<usize>,
    /// For counts that the player does not see.
    chain: Chain,
}

/// What the player does next.
enum Move {
    None,
    /// A guess, with its exact risk if the position was small enough for the player's own count.
    Guess(usize, Option<f64>),
}

impl Table {
    pub fn new(setup: Setup, mut mind: Mind) -> Result<Table, Fault> {
        let first = mind.first_click(setup.shape, setup.rule);
        Ok(Table {
            setup,
            mind,
            first,
            spared: setup.rule.spared(setup.shape, first)?,
            chain: Chain::default(),
        })
    }

    pub fn play(&mut self, game: u64, control: &Control) -> Result<Outcome, Stop> {
        let mut random = Random::new(self.setup.seed, game);
        let layout = Layout::deal(self.setup.shape, &self.spared, &mut random);
        let power = growth(self.setup.shape);
        if self.setup.weighted && power < 1.0 {
            let won = self.play_out(layout.clone(), None, &mut random, control)?.won;
            return Ok(Outcome {
                won,
                ..self.play_out(layout, Some(power), &mut random, control)?
            });
        }
        self.play_out(layout, self.setup.weighted.then_some(1.0), &mut random, control)
    }

    /// Plays a plain game, or with a `power` a weighted one, in which each number turns up in proportion
    /// to that power of its chance.
    fn play_out(
        &mut self,
        mut layout: Layout,
        power: Option<f64>,
        random: &mut Random,
        control: &Control,
    ) -> Result<Outcome, Stop> {
        const LOST: Outcome = Outcome { won: false, weight: 0.0 };
        let mut board = Board::new(layout.shape);
        let mut outcome = Outcome { won: true, weight: 1.0 };
        let first_risk =
            if self.setup.rule == FirstClick::Any { layout.shape.density() } else { 0.0 };
        let mut next =
            if board.is_won() { Move::None } else { Move::Guess(self.first, Some(first_risk)) };
        while let Move::Guess(cell, risk) = next {
            let opening = board.opened == 0 && self.setup.rule == FirstClick::Opening;
            match power.zip(risk).filter(|_| !opening) {
                None if layout.mines[cell] => return Ok(LOST),
                None => {}
                Some((power, risk)) => {
                    outcome.won &= !layout.mines[cell];
                    outcome.weight *= 1.0 - risk;
                    if power < 1.0 {
                        outcome.weight *= self.steer(&board, cell, power, &mut layout, random);
                    }
                    if layout.mines[cell] {
                        self.spare(&board, cell, &mut layout, random);
                    }
                }
            }
            board.mark(cell, false);
            next = self.advance(&mut board, &layout, control)?;
        }
        Ok(outcome)
    }

    /// Opens safe cells until the game is won or needs a guess.
    fn advance(
        &mut self,
        board: &mut Board,
        layout: &Layout,
        control: &Control,
    ) -> Result<Move, Stop> {
        loop {
            layout.open_safe_cells(board);
            if board.is_won() {
                return Ok(Move::None);
            }
            if self.mind.deduce(board).is_err() {
                if let Some(cell) = analyse_large(board, control)? {
                    return Ok(Move::Guess(cell, None));
                }
            } else if board.safe.is_empty() {
                let guess = self.mind.guess(board);
                return Ok(Move::Guess(guess.cell, Some(guess.risk)));
            }
        }
    }

    /// Replaces the layout by a uniform one with no mine on `cell`.
    fn spare(&mut self, board: &Board, cell: usize, layout: &mut Layout, random: &mut Random) {
        let mut after = board.clone();
        after.mark(cell, false);
        if board.opened == 0 {
            *layout = Layout::deal(board.shape, &[cell], random);
        } else if self.chain.count(&after).is_ok() {
            self.chain.link();
            self.chain.redraw(&after, layout, random);
        }
        while layout.mines[cell] {
            self.mind.chain().redraw(board, layout, random);
        }
    }

    /// On a dense board most wins come after rare numbers. This draws the number on `cell` with the rare
    /// ones favoured, and a layout to go with it, and returns the weight that makes up for the favour.
    fn steer(
        &mut self,
        board: &Board,
        cell: usize,
        power: f64,
        layout: &mut Layout,
        random: &mut Random,
    ) -> f64 {
        let showing = |number: usize| {
            let mut after = board.clone();
            after.open(cell, number as u8);
            after
        };
        let known = -board.need[cell] as usize;
        let mut logs = [f64::NEG_INFINITY; 9];
        for (number, log) in
            logs.iter_mut().enumerate().skip(known).take(board.unknown_neighbours(cell).count() + 1)
        {
            let after = showing(number);
            match self.chain.count(&after) {
                _ if !after.is_clue(cell) => return 1.0,
                Ok(()) => *log = self.chain.ln_layouts,
                Err(Failure::Impossible) => {}
                Err(Failure::TooWide) => return 1.0,
            }
        }
        let top = logs.into_iter().fold(f64::MIN, f64::max);
        let [chances, favours] =
            [1.0, power].map(|power| logs.map(|log| libm::exp(power * (log - top))));
        let number = random.weighted(favours.into_iter());
        let after = showing(number);
        self.chain.count(&after).expect("it was counted a moment ago");
        self.chain.link();
        self.chain.redraw(&after, layout, random);
        chances[number] / chances.iter().sum::<f64>() * favours.iter().sum::<f64>()
            / favours[number]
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
