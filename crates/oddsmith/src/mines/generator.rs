//! Seeded boards to play on, with or without guesses.

use std::fmt;

use oddsmith_mines as engine;
use oddsmith_mines::player::{Mind, Player};
use oddsmith_mines::random::Random;
use serde_json::json;

use super::{Board, FORMAT, FirstClick, Layout, json_line, misuse};
use crate::{Control, Error};

/// Which boards to deal. Board `k` of a seed is the same whatever else is dealt.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, Game, Generator, Player, State}};
/// let puzzle = Generator::new(Board::BEGINNER).no_guess(true).seed(7).generate(0, &Control::new())?;
/// let mut game = Game::on(puzzle.layout().clone());
/// game.click(puzzle.start())?;
/// assert!(puzzle.is_uniform() && !game.position().advise(Player::Greedy)?.is_guess());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generator {
    board: Board,
    first_click: FirstClick,
    start: Option<(usize, usize)>,
    no_guess: bool,
    seed: u64,
}

/// A layout and the cell to start on. It displays as a grid with `*` for a mine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    layout: Layout,
    start: (usize, usize),
    no_guess: bool,
    uniform: bool,
}

impl Generator {
    /// Any boards with a safe first click, from seed 0.
    pub fn new(board: Board) -> Generator {
        Generator { board, first_click: FirstClick::Safe, start: None, no_guess: false, seed: 0 }
    }

    /// Keeps to boards that proofs alone win from the start. They may be up to 255x255.
    #[must_use]
    pub fn no_guess(self, no_guess: bool) -> Generator {
        Generator { no_guess, ..self }
    }

    /// Sets the first click, in place of the one that the greedy player makes.
    #[must_use]
    pub fn start(self, cell: (usize, usize)) -> Generator {
        Generator { start: Some(cell), ..self }
    }

    /// Sets the rule for the first click. Without guesses it is never a mine.
    #[must_use]
    pub fn first_click(self, first_click: FirstClick) -> Generator {
        Generator { first_click, ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Generator {
        Generator { seed, ..self }
    }

    /// Board `number` of the seed.
    pub fn generate(&self, number: u64, control: &Control) -> Result<Puzzle, Error> {
        let (shape, rule) = (self.board.0, self.first_click.engine());
        let usual = || shape.point(Mind::new(Player::Greedy).first_click(shape, rule));
        let (start, mut random) =
            (self.start.unwrap_or_else(usual), Random::new(self.seed, number));
        shape.check(start).map_err(misuse)?;
        let (layout, uniform) = if self.no_guess {
            let found =
                engine::no_guess(shape, start, rule, &mut random, &control.0).map_err(misuse)?;
            (found.layout, found.uniform)
        } else {
            let spared = rule.spared(shape, shape.cell(start)).map_err(misuse)?;
            (engine::Layout::deal(shape, &spared, &mut random), true)
        };
        Ok(Puzzle { layout: Layout(layout), start, no_guess: self.no_guess, uniform })
    }
}

impl Puzzle {
    /// Where the mines are.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The first click.
    pub fn start(&self) -> (usize, usize) {
        self.start
    }

    /// Whether all the boards asked for were equally likely. Where boards without guesses are too rare
    /// to find by dealing, one is made by moving mines, and they are not.
    pub fn is_uniform(&self) -> bool {
        self.uniform
    }

    /// One line of JSON, as `oddsmith mines generate --format json` prints it.
    pub fn json(&self) -> String {
        let board = self.layout.board();
        json_line(&json!({
            "format": FORMAT,
            "width": board.width(),
            "height": board.height(),
            "mines": self.layout.mines(),
            "start": self.start,
            "uniform": self.uniform,
            "no_guess": self.no_guess,
            "bbbv": self.layout.bbbv(),
        }))
    }
}

impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (layout, (x, y)) = (&self.layout.0, self.start);
        let kind = match (self.no_guess, self.uniform) {
            (false, _) => "",
            (true, true) => "; needs no guess",
            (true, false) => "; needs no guess; repaired, so not uniform",
        };
        writeln!(f, "{}, start at {x},{y}; 3BV {}{kind}", layout.shape, layout.bbbv())?;
        let symbol = |cell: usize| {
            if layout.mines[cell] { '*' } else { char::from(b'0' + layout.number(cell)) }
        };
        let cells: Vec<char> = layout.shape.cells().map(symbol).collect();
        cells
            .chunks(layout.shape.width)
            .try_for_each(|row| writeln!(f, "{}", String::from_iter(row)))
    }
}
