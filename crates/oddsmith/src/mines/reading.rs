//! Taking a position as the player has it: typed, pasted or in a screenshot.

use oddsmith_mines::{self as engine, Point, Shape};
use oddsmith_screenshot::{self as screenshot, Refusal};

use super::grid::cell_list;
use super::{Analysis, Board, Layout, Position, Replay, fault, misuse};
use crate::{Error, Remedy};

/// Reads positions.
///
/// ```
/// use oddsmith::mines::{Reader, Total};
///
/// let reading = Reader::new().symbols("o=H")?.text("Mines: 1\n1 o\no o")?;
/// assert_eq!((reading.position.to_string(), reading.total), ("2x2x1\n1H\nHH\n".into(), Total::Given));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    mines: Option<usize>,
    symbols: engine::Symbols,
}

/// A position, and how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// A picture's flags are covered cells in it.
    pub position: Position,
    /// Where its total of mines comes from.
    pub total: Total,
    /// A picture's flags, which are only the player's opinion.
    pub flags: Vec<(usize, usize)>,
    /// Where the board is in a picture: its left, top, width and height, in pixels.
    pub frame: Option<[f32; 4]>,
}

/// Where a total of mines comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Total {
    /// The caller, or the text.
    Given,
    /// The picture's counter, with its flags added.
    Counter,
    /// The standard board of that size.
    Standard,
}

impl Reader {
    /// A reader that goes by what it is given to read.
    pub fn new() -> Reader {
        Reader::default()
    }

    /// Sets the total of mines, flagged ones included, whatever the text or picture says.
    pub fn mines(self, mines: Option<usize>) -> Reader {
        Reader { mines, ..self }
    }

    /// Settles what symbols mean, as in `x=H,.=0,space=0`.
    pub fn symbols(self, symbols: &str) -> Result<Reader, Error> {
        Ok(Reader { symbols: symbols.parse().map_err(misuse)?, ..self })
    }

    /// Whether a file is for [`Reader::picture`], and not for [`Reader::text`].
    pub fn is_binary(bytes: &[u8]) -> bool {
        screenshot::is_picture(bytes) || Layout::from_mbf(bytes).is_ok() || Replay::is_one(bytes)
    }

    /// Reads a `.mine` file, or a grid as people type and paste them.
    pub fn text(&self, text: &str) -> Result<Reading, Error> {
        let (position, has_total) =
            engine::Position::parse(text, self.mines, &self.symbols).map_err(fault)?;
        let total = has_total.then_some((position.shape.mines, Total::Given));
        Reading::new(position, total)
    }

    /// Reads a PNG or JPEG of a game's window. It is refused if any cell is in doubt.
    pub fn picture(&self, bytes: &[u8]) -> Result<Reading, Error> {
        if !screenshot::is_picture(bytes) && Layout::from_mbf(bytes).is_ok() {
            return Err(Error::fault("this is a layout of mines, not a position")
                .with_help("`mines play --layout` plays it"));
        } else if !screenshot::is_picture(bytes) && Replay::is_one(bytes) {
            return Err(Error::fault("this is a replay, not a position")
                .with_help("`mines review` goes through it"));
        }
        let shot = screenshot::read(bytes).map_err(|refusal| match refusal {
            Refusal::TooLarge(message) => Error::limit(message, "cut it down to the game's window"),
            Refusal::Unreadable(message) => Error::fault(message).with_help("take a sharp picture of the whole board with nothing over it, or type the position"),
        })?;
        let screenshot::Grid { origin, pitch, size } = shot.grid;
        let counted = shot.counter.map(|left| (left + shot.flags.len(), Total::Counter));
        let position =
            engine::Position::new(Shape::new(size[0], size[1], 0).map_err(fault)?, shot.cells)
                .map_err(fault)?;
        let reading =
            Reading::new(position, self.mines.map(|mines| (mines, Total::Given)).or(counted))?;
        Ok(Reading {
            flags: shot.flags,
            frame: Some([
                origin[0],
                origin[1],
                pitch[0] * size[0] as f32,
                pitch[1] * size[1] as f32,
            ]),
            ..reading
        })
    }
}

impl Reading {
    fn new(
        mut position: engine::Position,
        total: Option<(usize, Total)>,
    ) -> Result<Reading, Error> {
        let Shape { width, height, .. } = position.shape;
        let standard =
            [Board::BEGINNER, Board::INTERMEDIATE, Board::EXPERT].into_iter().find(|board| {
                [(width, height), (height, width)].contains(&(board.width(), board.height()))
            });
        let (mines, total) = total
            .or(standard.map(|board| (board.mines(), Total::Standard)))
            .ok_or_else(|| without_total(&position))?;
        position.shape = Shape::new(width, height, mines).map_err(fault)?;
        Ok(Reading { position: Position(position), total, flags: Vec::new(), frame: None })
    }

    /// The picture's flags that stand on cells which the numbers prove safe.
    pub fn refuted_flags(&self, analysis: &Analysis) -> Vec<(usize, usize)> {
        self.flags
            .iter()
            .copied()
            .filter(|&flag| analysis.mine_probability(flag) == Some(0.0))
            .collect()
    }

    /// What the user should know of how it was read, a sentence each.
    pub fn notes(&self, analysis: &Analysis) -> Vec<String> {
        let (mines, refuted) = (self.position.board().mines(), self.refuted_flags(analysis));
        let total = match self.total {
            Total::Given => None,
            Total::Counter => {
                Some(format!("The total of {mines} mines is the counter's, with the flags added."))
            }
            Total::Standard => Some(format!(
                "The total of {mines} mines is that of a standard board of this size; give the total if yours differs."
            )),
        };
        let flags =
            (!self.flags.is_empty()).then(|| "The picture's flags count as covered cells.".into());
        let refuted = (!refuted.is_empty())
            .then(|| format!("Wrong flags, on safe cells: {}", cell_list(&refuted)));
        [total, flags, refuted].into_iter().flatten().collect()
    }

    /// The JSON of an analysis or of advice, with `position`, `total` and `refuted_flags` added.
    pub fn added_to(&self, json: &str, analysis: &Analysis) -> String {
        let total = format!("{:?}", self.total).to_lowercase();
        let own = serde_json::json!({"position": self.position.to_string(), "total": total, "refuted_flags": self.refuted_flags(analysis)});
        format!("{},{}\n", json.trim_end().strip_suffix('}').unwrap_or(json), &own.to_string()[1..])
    }
}

/// Says what the numbers prove whatever the total is.
fn without_total(position: &engine::Position) -> Error {
    let Shape { width, height, .. } = position.shape;
    let mut message = format!(
        "the total of mines of this {width}x{height} board is missing, and the risks depend on it"
    );
    if let Some(found) = position
        .without_flags()
        .with_any_total()
        .ok()
        .and_then(|padded| Position(padded).analyze().ok())
    {
        for (name, mut cells) in [("safe", found.safe()), ("mines", found.mines())] {
            cells.retain(|cell: &Point| cell.1 < height);
            if !cells.is_empty() {
                message +=
                    &format!("; by the numbers alone these are {name}: {}", cell_list(&cells));
            }
        }
    }
    Error::fault(message)
        .with_help(format!("start a text with a line such as {width}x{height}x10"))
        .with_remedies(vec![Remedy::TotalOfMines])
}
