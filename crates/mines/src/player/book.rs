//! Remembers the first guesses of games, which recur often enough to deserve a deeper search.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::{Player, Reason};
use crate::board::{Board, Tile};

const MOST_ENTRIES: usize = 50_000;

static BOOK: Mutex<BTreeMap<Vec<usize>, (usize, Reason)>> = Mutex::new(BTreeMap::new());

/// What `choose` gives for this position, which must depend on nothing else.
pub fn recall(
    player: Player,
    board: &Board,
    choose: impl FnOnce() -> (usize, Reason),
) -> (usize, Reason) {
    let mut key = vec![player as usize, board.shape.width, board.shape.height, board.shape.mines];
    for (cell, &tile) in board.tiles.iter().enumerate() {
        match tile {
            Tile::Open => key.push(cell << 4 | usize::from(board.number(cell))),
            Tile::Mine => key.push(cell << 4 | 9),
            _ => {}
        }
    }
    let open = || BOOK.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&known) = open().get(&key) {
        return known;
    }
    let choice = choose();
    let mut book = open();
    if book.len() == MOST_ENTRIES {
        book.clear();
    }
    book.insert(key, choice);
    choice
}
