//! Decides what the symbols of a grid mean.

use std::str::FromStr;

use super::{Cell, Position};
use crate::{Fault, Shape};

const ZERO: Cell = Cell::Opened(0);
const MOST_DOUBTFUL: usize = 6;

/// Symbols other than 0 to 8, in upper case, with all that people write each for.
const TABLE: [(&[&str], &[Cell]); 4] = [
    (
        &["H", "?", "#", "U", "10", "NONE", "NULL", "NAN", "■", "█", "▓", "❓", "❔", "🔲", "🔳"],
        &[Cell::Covered],
    ),
    (&["F", "*", "!", "P", "11", "🚩", "⚑", "⛳", "💣"], &[Cell::Flagged]),
    (
        &["", ".", "_", "-", "·", "□", "⬜", "⬛", "◻", "◼", "🟦", "🟩", "🟫"],
        &[Cell::Covered, ZERO],
    ),
    (&["X", "-1", "-2", "9"], &[Cell::Covered, Cell::Flagged]),
];

/// Meanings that the user has settled, written as `x=H,.=0,space=0`.
#[derive(Clone, Debug, Default)]
pub struct Symbols(Vec<(String, Cell)>);

impl FromStr for Symbols {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Symbols, Fault> {
        let pair = |pair: &str| {
            let (symbol, meaning) = pair.rsplit_once('=')?;
            let [meaning] = meanings(meaning.trim())[..] else { return None };
            Some((symbol.trim().to_uppercase().replace("SPACE", ""), meaning))
        };
        let pairs =
            text.split(',').filter(|pair| !pair.trim().is_empty()).map(pair).collect::<Option<_>>();
        pairs.map(Symbols).ok_or_else(|| {
            Fault::invalid(
                "symbols are given as in x=H,.=0,space=0, where H is covered and F a flag",
            )
        })
    }
}

fn meanings(symbol: &str) -> Vec<Cell> {
    if let [digit @ b'0'..=b'8'] = symbol.as_bytes() {
        return vec![Cell::Opened(digit - b'0')];
    }
    let row = TABLE.iter().find(|row| row.0.iter().any(|known| known.eq_ignore_ascii_case(symbol)));
    row.map_or(Vec::new(), |row| row.1.to_vec())
}

pub fn is_known(symbol: &str) -> bool {
    !meanings(symbol).is_empty()
}

impl Symbols {
    pub fn meanings(&self, symbol: &str) -> Vec<Cell> {
        let settled = self.0.iter().find(|settled| settled.0 == symbol.to_uppercase());
        settled.map_or_else(|| meanings(symbol), |settled| vec![settled.1])
    }

    /// Of the possible readings it takes the one that fits the numbers, and then the one that uses a
    /// single symbol for each meaning. Each symbol comes with its line.
    pub fn interpret(
        &self,
        shape: Shape,
        has_total: bool,
        grid: &[(usize, &str)],
    ) -> Result<Position, Fault> {
        let mut used: Vec<(&str, Vec<Cell>)> = Vec::new();
        // Beside the `.mine` format's own `H`, another program's symbol is likelier a slip.
        let has_h = grid.iter().any(|cell| cell.1 == "H");
        let meanings = |symbol: &str| {
            Some(self.meanings(symbol))
                .filter(|meanings| !has_h || meanings != TABLE[3].1)
                .unwrap_or_default()
        };
        let mut indexes = Vec::with_capacity(grid.len());
        for &(line, symbol) in grid {
            let index = used
                .iter()
                .position(|known| known.0.eq_ignore_ascii_case(symbol))
                .unwrap_or(used.len());
            if index == used.len() && used.push_mut((symbol, meanings(symbol))).1.is_empty() {
                let symbol: String = symbol.chars().take(12).flat_map(char::escape_debug).collect();
                return Err(Fault::invalid(format!(
                    "line {line}: '{symbol}' is not a cell: write 0 to 8 for an opened cell, H for a covered one and F for a flag"
                )));
            }
            indexes.push(index);
        }
        let doubtful: Vec<usize> =
            (0..used.len()).filter(|&symbol| used[symbol].1.len() > 1).collect();
        let ambiguous = |symbol: usize| {
            let name = if used[symbol].0.is_empty() {
                "an empty field".into()
            } else {
                format!("'{}'", used[symbol].0)
            };
            let (other, written) =
                if used[symbol].1[1] == ZERO { ("an opened 0", "0") } else { ("a flag", "F") };
            Fault::invalid(format!(
                "{name} is ambiguous here: it could be a covered cell or {other}. Write H or {written} instead"
            ))
        };
        if let Some(&symbol) = doubtful.get(MOST_DOUBTFUL) {
            return Err(ambiguous(symbol));
        }
        let read = |choice: usize| {
            let meaning = |symbol: usize| {
                used[symbol].1[doubtful
                    .iter()
                    .position(|&other| other == symbol)
                    .map_or(0, |bit| choice >> bit & 1)]
            };
            let meant: Vec<Cell> = (0..used.len()).map(meaning).collect();
            let is_second =
                |&symbol: &usize| meant.iter().filter(|&&cell| cell == meant[symbol]).count() > 1;
            let position =
                Position { shape, cells: indexes.iter().map(|&symbol| meant[symbol]).collect() };
            (
                (
                    !doubtful.is_empty() && !seems_to_fit(&position, has_total),
                    doubtful.iter().any(is_second),
                ),
                choice,
                position,
            )
        };
        let mut readings: Vec<_> = (0..1 << doubtful.len()).map(read).collect();
        readings.sort_by_key(|reading| reading.0);
        match &readings[..] {
            [first, second, ..] if first.0 == second.0 && !first.0.0 => {
                Err(ambiguous(doubtful[(first.1 ^ second.1).trailing_zeros() as usize]))
            }
            _ => Ok(readings.swap_remove(0).2),
        }
    }
}

fn seems_to_fit(position: &Position, has_total: bool) -> bool {
    let mut board = position.board();
    board.settle().is_ok()
        && (!has_total || (0..=board.unknown as i64).contains(&board.mines_left()))
}
