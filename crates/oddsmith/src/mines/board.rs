//! Boards, and the rules for the first click.

use std::fmt;
use std::str::FromStr;

use oddsmith_mines::{self as engine, Shape};

use super::{misuse, named};
use crate::Error;

/// A board's size and number of mines. It reads and displays as `WIDTHxHEIGHTxMINES`, and also reads
/// `beginner`, `intermediate` and `expert`.
///
/// ```
/// # use oddsmith::mines::Board;
/// assert_eq!("expert".parse::<Board>()?.to_string(), "30x16x99");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board(pub(super) Shape);

impl Board {
    /// 9x9 with 10 mines.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::BEGINNER.mines(), 10);
    /// ```
    pub const BEGINNER: Board = Board(Shape { width: 9, height: 9, mines: 10 });

    /// 16x16 with 40 mines.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::INTERMEDIATE.mines(), 40);
    /// ```
    pub const INTERMEDIATE: Board = Board(Shape { width: 16, height: 16, mines: 40 });

    /// 30x16 with 99 mines.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::EXPERT.mines(), 99);
    /// ```
    pub const EXPERT: Board = Board(Shape { width: 30, height: 16, mines: 99 });

    /// A board of up to 1000x1000 cells.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::new(9, 9, 10)?, Board::BEGINNER);
    /// assert!(Board::new(2, 2, 5).is_err());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(width: usize, height: usize, mines: usize) -> Result<Board, Error> {
        Shape::new(width, height, mines).map(Board).map_err(misuse)
    }

    /// The number of columns.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::EXPERT.width(), 30);
    /// ```
    pub fn width(self) -> usize {
        self.0.width
    }

    /// The number of rows.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::EXPERT.height(), 16);
    /// ```
    pub fn height(self) -> usize {
        self.0.height
    }

    /// The number of mines, flagged or not.
    ///
    /// ```
    /// # use oddsmith::mines::Board;
    /// assert_eq!(Board::new(5, 5, 3)?.mines(), 3);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mines(self) -> usize {
        self.0.mines
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Board, Error> {
        text.parse().map(Board).map_err(misuse)
    }
}

/// What a game promises about its first click. It reads and displays as `safe`, `opening` or `any`.
///
/// ```
/// # use oddsmith::mines::FirstClick;
/// assert_eq!("opening".parse::<FirstClick>()?, FirstClick::Opening);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FirstClick {
    /// It is not a mine.
    #[default]
    Safe,
    /// It shows 0.
    Opening,
    /// Nothing: it may be a mine.
    Any,
}

impl FirstClick {
    pub(super) fn engine(self) -> engine::FirstClick {
        match self {
            FirstClick::Safe => engine::FirstClick::Safe,
            FirstClick::Opening => engine::FirstClick::Opening,
            FirstClick::Any => engine::FirstClick::Any,
        }
    }

    pub(super) fn in_words(self) -> &'static str {
        match self {
            FirstClick::Safe => "the first click is safe",
            FirstClick::Opening => "the first click shows 0",
            FirstClick::Any => "the first click may be a mine",
        }
    }
}

impl fmt::Display for FirstClick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            FirstClick::Safe => "safe",
            FirstClick::Opening => "opening",
            FirstClick::Any => "any",
        })
    }
}

impl FromStr for FirstClick {
    type Err = Error;

    fn from_str(text: &str) -> Result<FirstClick, Error> {
        named(
            text,
            "rule for the first click",
            [FirstClick::Safe, FirstClick::Opening, FirstClick::Any],
        )
    }
}
