//! Deals one game and has a player play it.
//!
//! A weighted game is never lost. At each guess its weight is multiplied by the chance of surviving,
//! and if the cell does hold a mine, play goes on in a layout drawn from those in which it does not.
//! The mean weight is the win rate, with far less variance than the mean of wins and losses.

use oddsmith_core::{Control, Stop};

use super::{Outcome, Setup};
use crate::board::Board;
use crate::count::graph::Failure;
use crate::player::chain::Chain;
use crate::player::judge::growth;
use crate::player::{Halt, Mind};
use crate::random::Random;
use crate::{Fault, FirstClick, Layout};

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
#[derive(Clone, Copy)]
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
        let Setup { shape, weighted, .. } = self.setup;
        let power = growth(shape);
        let risk = if self.setup.rule == FirstClick::Any { shape.density() } else { 0.0 };
        let first = if shape.mines == shape.area() {
            Move::None
        } else {
            Move::Guess(self.first, Some(risk))
        };
        let mut play = |layout: Layout, power: Option<f64>| {
            self.play_out(Board::new(shape), first, layout, power, &mut random, control)
        };
        if weighted && power < 1.0 {
            let won = play(layout.clone(), None)?.won;
            return Ok(Outcome { won, ..play(layout, Some(power))? });
        }
        play(layout, weighted.then_some(1.0))
    }

    /// Plays a weighted game on from `board`, and returns its weight.
    pub fn finish(
        &mut self,
        mut board: Board,
        layout: Layout,
        random: &mut Random,
        control: &Control,
    ) -> Result<f64, Stop> {
        let next = self.advance(&mut board, &layout, control)?;
        Ok(self.play_out(board, next, layout, Some(1.0), random, control)?.weight)
    }

    /// As [`Mind::play_safe`].
    pub fn play_safe(
        &mut self,
        board: &mut Board,
        layout: &Layout,
        control: &Control,
    ) -> Result<Halt, Stop> {
        self.mind.play_safe(board, layout, control)
    }

    /// Plays a plain game, or with a `power` a weighted one, in which each number turns up in proportion
    /// to that power of its chance.
    fn play_out(
        &mut self,
        mut board: Board,
        mut next: Move,
        mut layout: Layout,
        power: Option<f64>,
        random: &mut Random,
        control: &Control,
    ) -> Result<Outcome, Stop> {
        const LOST: Outcome = Outcome { won: false, weight: 0.0 };
        let mut outcome = Outcome { won: true, weight: 1.0 };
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
        Ok(match self.mind.play_safe(board, layout, control)? {
            Halt::Won => Move::None,
            Halt::TooLarge { safest } => Move::Guess(safest, None),
            Halt::Stuck => {
                let guess = self.mind.guess(board);
                Move::Guess(guess.cell, Some(guess.risk))
            }
        })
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
