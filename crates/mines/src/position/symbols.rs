//! Decides what the symbols of a grid mean.

use super::{Cell, Position};
use crate::{Fault, Shape};

/// An empty field between separators.
pub const EMPTY: u8 = b' ';
/// Symbols that some people write for a covered cell, and others for an opened 0.
const TWO_FACED: [u8; 4] = [b'.', b'_', b'-', EMPTY];

pub fn is_symbol(symbol: char) -> bool {
    matches!(symbol, '0'..='8' | 'H' | 'h' | '?' | '#' | '_' | '-' | '.' | 'F' | 'f' | '*')
}

/// Reads upper-case symbols. Of the possible readings it takes the one that fits the numbers, and then
/// the one that uses a single symbol for each meaning.
pub fn interpret(shape: Shape, grid: &[u8]) -> Result<Position, Fault> {
    let mut used = [false; 256];
    grid.iter().for_each(|&symbol| used[usize::from(symbol)] = true);
    let uses = |symbol: u8| used[usize::from(symbol)];
    let read = |zeros: &[u8]| {
        let cell = |&symbol: &u8| match symbol {
            b'0'..=b'8' => Cell::Opened(symbol - b'0'),
            b'F' | b'*' => Cell::Flagged,
            _ if zeros.contains(&symbol) => Cell::Opened(0),
            _ => Cell::Covered,
        };
        Position { shape, cells: grid.iter().map(cell).collect() }
    };
    let doubtful: Vec<u8> = TWO_FACED.into_iter().filter(|&symbol| uses(symbol)).collect();
    if doubtful.is_empty() {
        return Ok(read(&[]));
    }
    let has_covered = uses(b'H') || uses(b'#') || uses(b'?');
    let mut readings: Vec<_> = (0..1 << doubtful.len())
        .map(|choice: usize| {
            let chosen = doubtful.iter().enumerate().filter(|(at, _)| choice >> at & 1 == 1);
            let zeros: Vec<u8> = chosen.map(|(_, &symbol)| symbol).collect();
            let for_zero = zeros.len() + usize::from(uses(b'0'));
            let for_covered = doubtful.len() - zeros.len() + usize::from(has_covered);
            let position = read(&zeros);
            ((!seems_to_fit(&position), for_zero > 1 || for_covered > 1), position)
        })
        .collect();
    readings.sort_by_key(|reading| reading.0);
    let (misfit, _) = readings[0].0;
    if readings[0].0 == readings[1].0 && !misfit {
        let differs = |at: &usize| readings[0].1.cells[*at] != readings[1].1.cells[*at];
        let name = match (0..grid.len()).find(differs).map_or(EMPTY, |at| grid[at]) {
            EMPTY => "an empty field".to_owned(),
            symbol => format!("'{}'", char::from(symbol)),
        };
        return Err(Fault::invalid(format!(
            "{name} is ambiguous here: it could be a covered cell or an opened 0. Write H or 0 instead"
        )));
    }
    Ok(readings.swap_remove(0).1)
}

fn seems_to_fit(position: &Position) -> bool {
    let mut board = position.board();
    board.settle().is_ok() && (0..=board.unknown as i64).contains(&board.mines_left())
}
