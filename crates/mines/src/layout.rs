//! Where the mines are.

use crate::board::Board;
use crate::random::Random;
use crate::{Cell, Fault, Game, Point, Shape};

/// What a game promises about its first click.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstClick {
    Safe,
    /// It shows 0.
    Opening,
    Any,
}

impl FirstClick {
    /// The cells kept free of mines by a first click on `cell`, if the mines then fit.
    pub fn spared(self, shape: Shape, cell: usize) -> Result<Vec<usize>, Fault> {
        let (x, y) = shape.point(cell);
        let reach = usize::from(self == FirstClick::Opening);
        let near = |at: usize, size: usize| at.saturating_sub(reach)..size.min(at + reach + 1);
        let rows = near(y, shape.height).filter(|_| self != FirstClick::Any);
        let spared: Vec<usize> =
            rows.flat_map(|y| near(x, shape.width).map(move |x| shape.cell((x, y)))).collect();
        let room = shape.area() - spared.len();
        if shape.mines > room {
            let promise = if reach == 1 { "shows 0" } else { "is safe" };
            return Err(Fault::invalid(format!(
                "a {}x{} board holds at most {room} mines if a first click at {x},{y} {promise}",
                shape.width, shape.height
            )));
        }
        Ok(spared)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub shape: Shape,
    /// Whether each cell is a mine.
    pub mines: Vec<bool>,
}

impl Layout {
    /// A layout whose mines have yet to be placed.
    pub fn blank(shape: Shape) -> Layout {
        Layout { shape, mines: vec![false; shape.span()] }
    }

    /// Puts the mines on the first cells of a shuffle that are not spared, so that games with
    /// different first clicks get nearly the same board.
    pub fn deal(shape: Shape, spared: &[usize], random: &mut Random) -> Layout {
        let mut layout = Layout::blank(shape);
        let mut cells = Vec::with_capacity(shape.area());
        shape.cells().for_each(|cell| cells.push(cell));
        let shuffled = random.choose(&mut cells, shape.area().min(shape.mines + 9));
        for &cell in shuffled.iter().filter(|cell| !spared.contains(cell)).take(shape.mines) {
            layout.mines[cell] = true;
        }
        layout
    }

    pub fn from_mines(width: usize, height: usize, mines: &[Point]) -> Result<Layout, Fault> {
        let mut layout = Layout::blank(Shape::new(width, height, mines.len())?);
        for &(x, y) in mines {
            if !layout.shape.contains((x, y)) {
                return Err(Fault::invalid(format!(
                    "the mine at {x},{y} is off the {width}x{height} board"
                )));
            }
            if std::mem::replace(&mut layout.mines[layout.shape.cell((x, y))], true) {
                return Err(Fault::invalid(format!("the mine at {x},{y} is listed twice")));
            }
        }
        Ok(layout)
    }

    /// Reads the MBF format: width, height, a big-endian count, and a column and row for each mine.
    pub fn from_mbf(bytes: &[u8]) -> Result<Layout, Fault> {
        let [width, height, high, low, rest @ ..] = bytes else {
            return Err(Fault::invalid(
                "this is not an MBF layout: it is shorter than the 4-byte header",
            ));
        };
        let count = usize::from(u16::from_be_bytes([*high, *low]));
        if rest.len() != 2 * count {
            return Err(Fault::invalid(format!(
                "this is not an MBF layout: its header promises {count} mines in {} bytes, and {} follow",
                2 * count,
                rest.len()
            )));
        }
        let mines: Vec<Point> = rest.chunks(2).map(|at| (at[0].into(), at[1].into())).collect();
        Layout::from_mines((*width).into(), (*height).into(), &mines)
    }

    /// Writes what [`Layout::from_mbf`] reads.
    pub fn to_mbf(&self) -> Result<Vec<u8>, Fault> {
        let Shape { width, height, mines } = self.shape;
        let (Ok(width), Ok(height)) = (u8::try_from(width), u8::try_from(height)) else {
            return Err(Fault::invalid("an MBF layout may be 255x255 at most"));
        };
        let points = self.points().map(|(x, y)| [x as u8, y as u8]);
        Ok([[width, height], (mines as u16).to_be_bytes()]
            .into_iter()
            .chain(points)
            .flatten()
            .collect())
    }

    /// The 3BV: the fewest left clicks that win. That is one for each opening, and one for each number
    /// that no opening shows.
    pub fn bbbv(&self) -> usize {
        let mut game = Game::on(self.clone());
        let mut safe: Vec<usize> = self.shape.cells().filter(|&cell| !self.mines[cell]).collect();
        safe.sort_by_key(|&cell| self.number(cell) > 0);
        let needs_click =
            |&point: &Point| game.position.at(point) == Cell::Covered && game.click(point).is_ok();
        safe.into_iter().map(|cell| self.shape.point(cell)).filter(needs_click).count()
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.shape.cells().filter(|&cell| self.mines[cell]).map(|cell| self.shape.point(cell))
    }

    pub fn number(&self, cell: usize) -> u8 {
        self.shape.around(cell).into_iter().map(|other| u8::from(self.mines[other])).sum()
    }

    /// Opens the cells that `board` knows to be safe.
    pub fn open_safe_cells(&self, board: &mut Board) {
        while let Some(cell) = board.safe.pop() {
            assert!(!self.mines[cell as usize], "a cell proved safe holds a mine");
            board.open(cell as usize, self.number(cell as usize));
        }
    }

    /// Takes the mines that `board` knows, and no others.
    pub fn keep_known(&mut self, board: &Board) {
        for (mine, &tile) in self.mines.iter_mut().zip(&board.tiles) {
            *mine = tile == crate::board::Tile::Mine;
        }
    }
}
