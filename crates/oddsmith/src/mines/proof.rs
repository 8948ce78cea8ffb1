//! Why a cell is certain, and why a position is impossible.

use std::fmt;

use oddsmith_mines::Fault;
use oddsmith_mines::analysis::{self as engine, Question};
use serde_json::json;

use super::grid::{self, percent};
use super::{Analysis, Cell, FORMAT, Position, fault, json_line, misuse};
use crate::text::csv;
use crate::{Control, Error};

/// A few clues that, with the flags, prove a cell to be safe or a mine. It displays in words.
///
/// ```
/// # use oddsmith::{Control, mines::Position};
/// let analysis = "3x2x2\n121\nHHH".parse::<Position>()?.analyze()?;
/// let proof = analysis.explain((2, 1), &Control::new())?;
/// assert_eq!(proof.to_string(), "2,1 is a mine. That follows from the 1 at 0,0 and the 2 at 1,0.");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Proof {
    position: Position,
    cell: (usize, usize),
    found: engine::Proof,
}

impl Analysis {
    /// Finds a small set of clues that proves what a cell is. It is an error if the cell is in doubt.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\nH1H".parse::<Position>()?.analyze()?;
    /// assert!(analysis.explain((0, 0), &Control::new()).is_err());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn explain(&self, cell: (usize, usize), control: &Control) -> Result<Proof, Error> {
        self.found.shape.check(cell).map_err(misuse)?;
        let nothing = |why: String| {
            Error::usage(format!("there is nothing to prove of {},{}: {why}", cell.0, cell.1))
        };
        let mine = match self.mine_probability(cell) {
            _ if self.position.cell(cell) == Some(Cell::Flagged) => {
                return Err(nothing("it is flagged, and flags are trusted".into())
                    .with_remedies(vec![crate::Remedy::IgnoringFlags]));
            }
            None => return Err(nothing("it is opened".into())),
            Some(risk @ (0.0 | 1.0)) => risk == 1.0,
            Some(risk) => {
                return Err(nothing(format!("its chance of a mine is {}", percent(risk))));
            }
        };
        let found =
            engine::explain(&self.position.0, cell, mine, &control.0).map_err(Error::stopped)?;
        let found = found
            .ok_or_else(|| Error::limit("the proof is too wide to find a short form of", ""))?;
        Ok(Proof { position: self.position.clone(), cell, found })
    }
}

impl Proof {
    /// Whether the cell is a mine, rather than safe.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert!(analysis.explain((1, 0), &Control::new())?.is_mine());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn is_mine(&self) -> bool {
        self.found.mine
    }

    /// The opened cells that the proof needs, in reading order.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert_eq!(analysis.explain((1, 0), &Control::new())?.clues(), [(0, 0)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn clues(&self) -> &[(usize, usize)] {
        &self.found.clues
    }

    /// Whether it also needs the total of mines.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert!(analysis.explain((2, 0), &Control::new())?.uses_total());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn uses_total(&self) -> bool {
        self.found.uses_total
    }

    /// One line of JSON.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert!(analysis.explain((1, 0), &Control::new())?.json().contains(r#""clues":[[0,0]]"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        json_line(&json!({
            "format": FORMAT,
            "cell": self.cell,
            "mine": self.is_mine(),
            "clues": self.clues(),
            "uses_total": self.uses_total(),
        }))
    }

    /// A row for each clue.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert_eq!(analysis.explain((1, 0), &Control::new())?.csv(), "x,y,number\n0,0,1\n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let rows = self.numbers().map(|row| row.map(|value| value.to_string()));
        csv([["x", "y", "number"].map(String::from)].into_iter().chain(rows))
    }

    /// The board with the cell and its clues marked, and the proof in words.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let analysis = "3x1x1\n1HH".parse::<Position>()?.analyze()?;
    /// assert!(analysis.explain((1, 0), &Control::new())?.render(false).contains("▶1  ▶#"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let marked = [self.clues(), &[self.cell]].concat();
        format!("{}\n{self}\n", grid::draw(&self.position, None, &marked, colour))
    }

    /// Each clue's column, row and number.
    fn numbers(&self) -> impl Iterator<Item = [usize; 3]> {
        self.clues().iter().filter_map(|&(x, y)| match self.position.cell((x, y)) {
            Some(Cell::Opened(number)) => Some([x, y, number.into()]),
            _ => None,
        })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grounds: Vec<String> =
            self.numbers().map(|[x, y, n]| format!("the {n} at {x},{y}")).collect();
        let mut flags =
            self.position.0.points().filter(|(_, cell)| *cell == oddsmith_mines::Cell::Flagged);
        let touches = |flag: (usize, usize), clue: &(usize, usize)| {
            flag.0.abs_diff(clue.0).max(flag.1.abs_diff(clue.1)) == 1
        };
        if flags.any(|(flag, _)| {
            self.uses_total() || self.clues().iter().any(|clue| touches(flag, clue))
        }) {
            grounds.push("the flags".to_owned());
        }
        if self.uses_total() {
            grounds.push(format!("the total of {}", self.position.board().mines()));
        }
        let last = grounds.pop().unwrap_or_default();
        let others = if grounds.is_empty() { String::new() } else { grounds.join(", ") + " and " };
        let ((x, y), verdict) = (self.cell, if self.is_mine() { "a mine" } else { "safe" });
        write!(f, "{x},{y} is {verdict}. That follows from {others}{last}.")
    }
}

/// Why no layout fits a position. It displays in words.
///
/// ```
/// # use oddsmith::{Control, mines::Position};
/// let conflict = "3x1x2\nH1H".parse::<Position>()?.conflict(&Control::new())?.unwrap();
/// assert_eq!(conflict.to_string(), "no layout has 2 mines: the numbers allow a total of 1");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    message: String,
    clues: Vec<(usize, usize)>,
}

impl Position {
    /// What is wrong with the position, if no layout fits it.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// assert_eq!("3x1x1\nH1H".parse::<Position>()?.conflict(&Control::new())?, None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn conflict(&self, control: &Control) -> Result<Option<Conflict>, Error> {
        match engine::Analysis::new(&self.0, Question::default(), &control.0) {
            Ok(_) => Ok(None),
            Err(Fault::Impossible { message, clues }) => Ok(Some(Conflict { message, clues })),
            Err(other) => Err(fault(other)),
        }
    }
}

impl Conflict {
    /// A few opened cells that cannot all be right. There are none if the total of mines is at fault.
    ///
    /// ```
    /// # use oddsmith::{Control, mines::Position};
    /// let conflict = "3x1x1\n1H0".parse::<Position>()?.conflict(&Control::new())?.unwrap();
    /// assert_eq!(conflict.clues(), [(0, 0), (2, 0)]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn clues(&self) -> &[(usize, usize)] {
        &self.clues
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
