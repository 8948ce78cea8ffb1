//! Positions, and reading and writing them.

use std::fmt;
use std::str::FromStr;

use oddsmith_mines as engine;

use super::{Board, Reader, fault};
use crate::Error;

/// What a player sees of a cell.
///
/// ```
/// # use oddsmith::mines::{Cell, Position};
/// assert_eq!("2x1x1\n1H".parse::<Position>()?.cell((0, 0)), Some(Cell::Opened(1)));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// Not opened yet.
    Covered,
    /// Covered, and trusted to be a mine.
    Flagged,
    /// Showing how many of its neighbours are mines.
    Opened(u8),
}

/// A board as its player sees it. It displays as a `.mine` file, and reads those and typed grids.
///
/// ```
/// # use oddsmith::mines::Position;
/// let position: Position = "3x2x1\n1 # #\n# # #".parse()?;
/// assert_eq!(position.to_string(), "3x2x1\n1HH\nHHH\n");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position(pub(super) engine::Position);

impl Position {
    /// A position from its cells, row by row.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Cell, Position};
    /// let position = Position::new(Board::new(2, 1, 1)?, [Cell::Opened(1), Cell::Covered])?;
    /// assert_eq!(position.to_string(), "2x1x1\n1H\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(board: Board, cells: impl IntoIterator<Item = Cell>) -> Result<Position, Error> {
        let cell = |cell: Cell| match cell {
            Cell::Covered => engine::Cell::Covered,
            Cell::Flagged => engine::Cell::Flagged,
            Cell::Opened(number) => engine::Cell::Opened(number),
        };
        engine::Position::new(board.0, cells.into_iter().map(cell).collect())
            .map(Position)
            .map_err(fault)
    }

    /// Reads a position with this total of mines, whatever its header says and even if it has none.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!(Position::parse_with_mines("1,?,?", 2)?.to_string(), "3x1x2\n1HH\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn parse_with_mines(text: &str, mines: usize) -> Result<Position, Error> {
        Ok(Reader::new().mines(Some(mines)).text(text)?.position)
    }

    /// Its size and total of mines.
    ///
    /// ```
    /// # use oddsmith::mines::{Board, Position};
    /// assert_eq!("2x1x1\n1H".parse::<Position>()?.board(), Board::new(2, 1, 1)?);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn board(&self) -> Board {
        Board(self.0.shape)
    }

    /// What a cell shows, unless it is off the board.
    ///
    /// ```
    /// # use oddsmith::mines::{Cell, Position};
    /// let position: Position = "2x1x1\n1F".parse()?;
    /// assert_eq!([position.cell((1, 0)), position.cell((2, 0))], [Some(Cell::Flagged), None]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn cell(&self, cell: (usize, usize)) -> Option<Cell> {
        self.0.shape.contains(cell).then(|| match self.0.at(cell) {
            engine::Cell::Covered => Cell::Covered,
            engine::Cell::Flagged => Cell::Flagged,
            engine::Cell::Opened(number) => Cell::Opened(number),
        })
    }

    /// The same position with its flags taken off, for when they may be wrong.
    ///
    /// ```
    /// # use oddsmith::mines::Position;
    /// assert_eq!("2x1x1\n1F".parse::<Position>()?.without_flags().to_string(), "2x1x1\n1H\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    #[must_use]
    pub fn without_flags(&self) -> Position {
        Position(self.0.without_flags())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Position, Error> {
        Ok(Reader::new().text(text)?.position)
    }
}

/// Cuts a stream of lines into the texts of positions. One with a header ends with its last row, and
/// one without at a blank line, or at two if its rows have blank lines between them.
///
/// ```
/// # use oddsmith::mines::Splitter;
/// let mut splitter = Splitter::default();
/// let texts: Vec<String> = "2x1x1\n1H\n2x1x1\nH1".lines().filter_map(|line| splitter.push(line)).collect();
/// assert_eq!(texts, ["2x1x1\n1H\n", "2x1x1\nH1\n"]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Splitter(engine::Splitter);

impl Splitter {
    /// Takes a line, and returns the text of a position if the line ends one.
    ///
    /// ```
    /// # use oddsmith::mines::Splitter;
    /// let mut splitter = Splitter::default();
    /// assert_eq!(splitter.push("1H").or(splitter.push("HH")), None);
    /// assert!(splitter.push("").is_some());
    /// ```
    pub fn push(&mut self, line: &str) -> Option<String> {
        self.0.push(line)
    }

    /// At the end of the stream, the text of a position that was begun.
    ///
    /// ```
    /// # use oddsmith::mines::Splitter;
    /// let mut splitter = Splitter::default();
    /// splitter.push("1H");
    /// assert_eq!(splitter.finish().as_deref(), Some("1H\n"));
    /// ```
    pub fn finish(&mut self) -> Option<String> {
        self.0.finish()
    }
}
