//! The size of a board and its number of mines.

use std::fmt;
use std::str::FromStr;

use crate::Fault;

/// The longest side a board may have.
pub const MAX_SIDE: usize = 1000;

/// A column and a row, from 0 at the top left.
pub type Point = (usize, usize);

/// A board's size and mines. Its cells are numbered row by row inside a ring of walls, so that every
/// real cell has eight neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
    pub mines: usize,
}

impl Shape {
    pub fn new(width: usize, height: usize, mines: usize) -> Result<Shape, Fault> {
        if width == 0 || height == 0 {
            return Err(Fault::invalid("a board needs at least one row and one column"));
        }
        if width > MAX_SIDE || height > MAX_SIDE {
            return Err(Fault::invalid(format!(
                "a {width}x{height} board is too large: the limit is {MAX_SIDE}x{MAX_SIDE}"
            )));
        }
        if mines > width * height {
            return Err(Fault::invalid(format!(
                "{mines} mines do not fit the {} cells of a {width}x{height} board",
                width * height
            )));
        }
        Ok(Shape { width, height, mines })
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    pub fn density(self) -> f64 {
        self.mines as f64 / self.area() as f64
    }

    pub fn stride(self) -> usize {
        self.width + 2
    }

    /// How many cells there are, walls included.
    pub fn span(self) -> usize {
        self.stride() * (self.height + 2)
    }

    pub fn contains(self, (x, y): Point) -> bool {
        x < self.width && y < self.height
    }

    /// Refuses a point that is off the board.
    pub fn check(self, (x, y): Point) -> Result<(), Fault> {
        if self.contains((x, y)) {
            return Ok(());
        }
        let (right, bottom) = (self.width - 1, self.height - 1);
        Err(Fault::invalid(format!(
            "{x},{y} is off the board, which runs from 0,0 to {right},{bottom}"
        )))
    }

    pub fn cell(self, (x, y): Point) -> usize {
        (y + 1) * self.stride() + x + 1
    }

    pub fn point(self, cell: usize) -> Point {
        (cell % self.stride() - 1, cell / self.stride() - 1)
    }

    /// The real cells, in reading order.
    pub fn cells(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.height).flat_map(move |y| self.cell((0, y))..self.cell((self.width, y)))
    }

    /// The neighbours of a real cell in reading order, walls included.
    #[inline(always)]
    pub fn around(self, cell: usize) -> [usize; 8] {
        let (up, down) = (cell - self.stride(), cell + self.stride());
        [up - 1, up, up + 1, cell - 1, cell + 1, down - 1, down, down + 1]
    }

    /// The real cells around a point, in reading order.
    pub fn neighbours(self, (x, y): Point) -> impl Iterator<Item = Point> {
        let step = move |at: usize| ((x + at % 3).wrapping_sub(1), (y + at / 3).wrapping_sub(1));
        [0, 1, 2, 3, 5, 6, 7, 8].into_iter().map(step).filter(move |&point| self.contains(point))
    }

    /// How many king's moves lie between two real cells.
    pub fn distance(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.point(a), self.point(b));
        a.0.abs_diff(b.0).max(a.1.abs_diff(b.1))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.width, self.height, self.mines)
    }
}

impl FromStr for Shape {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Shape, Fault> {
        let text = text.trim().to_lowercase();
        let sizes: Option<Vec<usize>> =
            text.split(['x', '×', '/']).map(|part| part.trim().parse().ok()).collect();
        match (text.as_str(), sizes.as_deref()) {
            ("beginner", _) => Shape::new(9, 9, 10),
            ("intermediate", _) => Shape::new(16, 16, 40),
            ("expert", _) => Shape::new(30, 16, 99),
            (_, Some(&[width, height, mines])) => Shape::new(width, height, mines),
            _ => Err(Fault::invalid(format!(
                "{text:?} is not a board: write beginner, intermediate, expert or \
                 WIDTHxHEIGHTxMINES, such as 9x9x10"
            ))),
        }
    }
}
