//! Exactly best play on a whole board.

use std::fmt;

use serde_json::json;

use super::{Board, FORMAT, FirstClick, json_line, misuse};
use crate::text::{csv, grouped};
use crate::{Control, Error, Figure, Fraction};

/// The best that any player can do on a board. It displays as a few lines of text.
///
/// ```
/// # use oddsmith::{Control, mines::{Board, FirstClick}};
/// let best = Board::new(3, 3, 3)?.optimal(FirstClick::Safe, &Control::new())?;
/// assert!(best.to_string().contains("33/56"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimum {
    board: Board,
    rule: FirstClick,
    found: oddsmith_mines::Optimum,
}

impl Board {
    /// Solves a small or nearly full board: one of at most 128 cells and two million layouts.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick}};
    /// assert!(Board::EXPERT.optimal(FirstClick::Safe, &Control::new()).is_err());
    /// ```
    pub fn optimal(self, rule: FirstClick, control: &Control) -> Result<Optimum, Error> {
        let found = oddsmith_mines::optimal(self.0, rule.engine(), &control.0).map_err(misuse)?;
        Ok(Optimum { board: self, rule, found })
    }
}

impl Optimum {
    /// The share of games that best play wins.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick}};
    /// let best = Board::new(9, 9, 79)?.optimal(FirstClick::Safe, &Control::new())?;
    /// assert_eq!(best.win_rate().to_string(), "1/40");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn win_rate(&self) -> Fraction {
        Fraction::new(self.found.wins as i64, self.found.layouts as i64)
    }

    /// A first click that reaches it.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick}};
    /// assert_eq!(Board::new(3, 3, 3)?.optimal(FirstClick::Safe, &Control::new())?.first_click(), (0, 0));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn first_click(&self) -> (usize, usize) {
        self.found.first_click
    }

    /// One line of JSON, as `oddsmith mines optimal --format json` prints it.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick}};
    /// let json = Board::new(3, 3, 3)?.optimal(FirstClick::Safe, &Control::new())?.json();
    /// assert!(json.contains(r#""exact":"33/56""#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        json_line(&json!({
            "format": FORMAT,
            "win_rate": Figure::from(self.win_rate()),
            "first_click": self.first_click(),
            "wins": self.found.wins,
            "layouts": self.found.layouts,
        }))
    }

    /// A heading and one row.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::{Board, FirstClick}};
    /// let csv = Board::new(2, 2, 3)?.optimal(FirstClick::Safe, &Control::new())?.csv();
    /// assert_eq!(csv, "win_rate,wins,layouts,x,y\n1,1,1,0,0\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let oddsmith_mines::Optimum { wins, layouts, first_click: (x, y) } = self.found;
        let row = [self.win_rate().to_f64(), wins as f64, layouts as f64, x as f64, y as f64];
        csv([
            ["win_rate", "wins", "layouts", "x", "y"].map(String::from),
            row.map(|value| value.to_string()),
        ])
    }
}

impl fmt::Display for Optimum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((x, y), rate) = (self.first_click(), self.win_rate());
        let (wins, layouts) = (grouped(self.found.wins), grouped(self.found.layouts));
        writeln!(f, "{}, {}", self.board, self.rule.in_words())?;
        let percent = Figure::from(rate.clone()).percent(4);
        writeln!(
            f,
            "best play starts at {x},{y} and wins {wins} of {layouts} layouts: {rate} = {percent}"
        )
    }
}
