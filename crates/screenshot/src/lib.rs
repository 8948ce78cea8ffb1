//! Reads a Minesweeper position from a picture of a game's window. It stores no game's artwork:
//! it finds the grid by its period, digits by their shapes, and covered cells by the rules.

mod counter;
mod glyphs;
mod grid;
mod picture;
mod reading;
mod tiles;

use oddsmith_mines::{Cell, Point};

pub use grid::Grid;
pub use picture::is_picture;

/// What a picture shows.
#[derive(Clone, Debug)]
pub struct Screenshot {
    pub grid: Grid,
    /// In reading order. A flag, or any other mark that is no number, is a covered cell.
    pub cells: Vec<Cell>,
    pub flags: Vec<Point>,
    /// What a counter of mines left says.
    pub counter: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge(String),
    Unreadable(String),
}

pub fn read(bytes: &[u8]) -> Result<Screenshot, Refusal> {
    let picture = picture::Picture::decode(bytes)?;
    let mut first_doubt = None;
    for grid in grid::candidates(&picture) {
        match reading::read(&tiles::cut(&picture, &grid), &grid) {
            Ok((cells, flags)) => {
                return Ok(Screenshot {
                    counter: counter::read(&picture, &grid),
                    grid,
                    cells,
                    flags,
                });
            }
            Err(doubt) => first_doubt = first_doubt.or(doubt),
        }
    }
    Err(Refusal::Unreadable(first_doubt.unwrap_or_else(|| {
        "there is no whole Minesweeper board with numbers on it in this picture".into()
    })))
}
