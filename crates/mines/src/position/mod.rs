//! A board as its player sees it.

mod lines;
mod read;
mod splitter;
mod symbols;
mod tokens;

use std::fmt;

pub use splitter::Splitter;
pub use symbols::Symbols;

use crate::board::{Board, Tile};
use crate::{Fault, Point, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Covered,
    /// Covered, and trusted to be a mine.
    Flagged,
    Opened(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub shape: Shape,
    /// In reading order.
    pub cells: Vec<Cell>,
}

impl Position {
    pub fn new(shape: Shape, cells: Vec<Cell>) -> Result<Position, Fault> {
        if cells.len() != shape.area() {
            let (width, height, area) = (shape.width, shape.height, shape.area());
            return Err(Fault::invalid(format!(
                "a {width}x{height} board has {area} cells, not {}",
                cells.len()
            )));
        }
        if let Some(at) = cells.iter().position(|cell| matches!(cell, Cell::Opened(9..))) {
            let (x, y) = (at % shape.width, at / shape.width);
            return Err(Fault::invalid(format!("the number at {x},{y} is more than 8")));
        }
        Ok(Position { shape, cells })
    }

    pub fn untouched(shape: Shape) -> Position {
        Position { shape, cells: vec![Cell::Covered; shape.area()] }
    }

    pub fn at(&self, (x, y): Point) -> Cell {
        self.cells[y * self.shape.width + x]
    }

    pub fn set(&mut self, (x, y): Point, cell: Cell) {
        self.cells[y * self.shape.width + x] = cell;
    }

    /// Every cell with its place, in reading order.
    pub fn points(&self) -> impl Iterator<Item = (Point, Cell)> {
        let rows = self.cells.chunks(self.shape.width).enumerate();
        rows.flat_map(|(y, row)| row.iter().enumerate().map(move |(x, &cell)| ((x, y), cell)))
    }

    pub fn without_flags(&self) -> Position {
        let plain = |&cell: &Cell| if cell == Cell::Flagged { Cell::Covered } else { cell };
        Position { shape: self.shape, cells: self.cells.iter().map(plain).collect() }
    }

    /// A taller position in which the total says nothing about these cells: a row of flags walls
    /// off as many covered cells as there are here, to take the mines that are left over.
    pub fn with_any_total(&self) -> Result<Position, Fault> {
        let (Shape { width, height, .. }, mut cells) = (self.shape, self.cells.clone());
        for (x, cell) in cells[(height - 1) * width..].iter_mut().enumerate() {
            if let Cell::Opened(number) = cell {
                *number += (x.saturating_sub(1)..width.min(x + 2)).len() as u8;
            }
        }
        cells.extend(
            [Cell::Flagged].repeat(width).into_iter().chain([Cell::Covered].repeat(width * height)),
        );
        let mines =
            width + self.cells.iter().filter(|cell| !matches!(cell, Cell::Opened(_))).count();
        Position::new(Shape::new(width, 2 * height + 1, mines)?, cells)
    }

    /// Whether some layout fits.
    pub fn fits(&self) -> bool {
        self.board().settle().is_ok()
            && crate::analysis::Analysis::new(self, Default::default(), &Default::default()).is_ok()
    }

    /// The position with nothing deduced yet.
    pub fn board(&self) -> Board {
        let tile = |cell: &Cell| match *cell {
            Cell::Covered => (Tile::Unknown, 0),
            Cell::Flagged => (Tile::Mine, 0),
            Cell::Opened(number) => (Tile::Open, number),
        };
        Board::from_tiles(self.shape, self.cells.iter().map(tile))
    }

    /// What `board` shows, with a flag on each mine it knows.
    pub fn of(board: &Board) -> Position {
        let seen = |cell: usize| match board.tiles[cell] {
            Tile::Open => Cell::Opened(board.number(cell)),
            Tile::Mine => Cell::Flagged,
            _ => Cell::Covered,
        };
        Position { shape: board.shape, cells: board.shape.cells().map(seen).collect() }
    }
}

/// The `.mine` format.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.shape)?;
        for row in self.cells.chunks(self.shape.width) {
            let symbol = |cell: &Cell| match *cell {
                Cell::Covered => 'H',
                Cell::Flagged => 'F',
                Cell::Opened(number) => char::from(b'0' + number),
            };
            writeln!(f, "{}", row.iter().map(symbol).collect::<String>())?;
        }
        Ok(())
    }
}
