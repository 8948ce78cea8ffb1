//! One game, to be clicked through.

use crate::random::Random;
use crate::{Cell, Fault, FirstClick, Layout, Point, Position, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Playing,
    Won,
    /// The mine that was clicked.
    Lost(Point),
}

#[derive(Clone, Debug)]
pub struct Game {
    pub position: Position,
    pub state: State,
    pub rule: FirstClick,
    /// There is none until the first click.
    pub layout: Option<Layout>,
    random: Random,
    opened: usize,
}

impl Game {
    /// Game `number` of `seed`: the board that a run of games deals there.
    pub fn new(shape: Shape, rule: FirstClick, seed: u64, number: u64) -> Result<Game, Fault> {
        rule.spared(shape, shape.cell((0, 0)))?;
        Ok(Game {
            rule,
            layout: None,
            random: Random::new(seed, number),
            ..Game::on(Layout::blank(shape))
        })
    }

    pub fn on(layout: Layout) -> Game {
        let (shape, rule, random) = (layout.shape, FirstClick::Any, Random::new(0, 0));
        let state = if shape.mines == shape.area() { State::Won } else { State::Playing };
        Game {
            position: Position::untouched(shape),
            state,
            rule,
            layout: Some(layout),
            random,
            opened: 0,
        }
    }

    /// Opens a cell, and all around any 0. Nothing happens on a flag, or once the game is over.
    pub fn click(&mut self, point: Point) -> Result<State, Fault> {
        let shape = self.position.shape;
        if self.cell(point)? != Cell::Covered || self.state != State::Playing {
            return Ok(self.state);
        }
        let layout = match &mut self.layout {
            Some(layout) => layout,
            none => none.insert(Layout::deal(
                shape,
                &self.rule.spared(shape, shape.cell(point))?,
                &mut self.random,
            )),
        };
        if layout.mines[shape.cell(point)] {
            self.state = State::Lost(point);
            return Ok(self.state);
        }
        let mut waiting = vec![point];
        while let Some((x, y)) = waiting.pop() {
            if !matches!(self.position.at((x, y)), Cell::Opened(_)) {
                let number = layout.number(shape.cell((x, y)));
                self.position.set((x, y), Cell::Opened(number));
                self.opened += 1;
                waiting.extend(shape.neighbours((x, y)).filter(|_| number == 0));
            }
        }
        if self.opened + shape.mines == shape.area() {
            self.state = State::Won;
        }
        Ok(self.state)
    }

    /// Puts a flag on a covered cell, or takes it off.
    pub fn toggle_flag(&mut self, point: Point) -> Result<(), Fault> {
        match (self.cell(point)?, self.state) {
            (Cell::Covered, State::Playing) => self.position.set(point, Cell::Flagged),
            (Cell::Flagged, State::Playing) => self.position.set(point, Cell::Covered),
            _ => {}
        }
        Ok(())
    }

    fn cell(&self, point: Point) -> Result<Cell, Fault> {
        self.position.shape.check(point).map(|()| self.position.at(point))
    }
}
