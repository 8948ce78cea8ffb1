//! Recorded games.

use oddsmith_mines::replay::{self as engine, Recorder};

use super::{Layout, Position, State, fault, misuse};
use crate::Error;

/// A game as it was played, from a file or from its moves.
///
/// ```
/// # use oddsmith::mines::{Replay, State};
/// let file = "Width: 3\nHeight: 1\nMines: 1\nBoard:\n*00\nEvents:\n0.0 lc (40 8)\n0.1 lr (40 8)";
/// let replay = Replay::read(file.as_bytes())?;
/// assert_eq!((replay.state(), replay.moves()[0].cell), (State::Won, (2, 0)));
/// assert_eq!(replay.position_after(1).to_string(), "3x1x1\nH10\n");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay(pub(super) engine::Replay);

/// A click that changed the board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// What it did.
    pub action: Action,
    /// Where it was.
    pub cell: (usize, usize),
    /// When it was. A replay counts from its first open.
    pub seconds: f64,
}

/// What a click does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Opens a covered cell.
    Open,
    /// Opens the other neighbours of a number that has all its flags.
    Chord,
    /// Puts a flag on, or takes it off.
    Flag,
}

impl Replay {
    /// Reads an AVF, RMV, EVF or RAWVF file, and tells which it is by its contents.
    ///
    /// ```
    /// # use oddsmith::mines::Replay;
    /// assert!(Replay::read(b"*rmv\0\x01").unwrap_err().message().contains("cut off"));
    /// ```
    pub fn read(bytes: &[u8]) -> Result<Replay, Error> {
        engine::Replay::read(bytes).map(Replay).map_err(fault)
    }

    /// Whether a file is surely a replay, and so no position.
    ///
    /// ```
    /// # use oddsmith::mines::Replay;
    /// assert!(Replay::is_one(b"*rmv\0\x01") && !Replay::is_one(b"3x1x1\n1HH"));
    /// ```
    pub fn is_one(bytes: &[u8]) -> bool {
        engine::Replay::is_one(bytes)
    }

    /// The game that these moves make. Those that change nothing are left out.
    ///
    /// ```
    /// # use oddsmith::mines::{Action, Layout, Move, Replay, State};
    /// let click = Move { action: Action::Open, cell: (0, 0), seconds: 0.0 };
    /// assert_eq!(Replay::new(Layout::new(2, 1, &[(0, 0)])?, [click])?.state(), State::Lost);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(layout: Layout, moves: impl IntoIterator<Item = Move>) -> Result<Replay, Error> {
        let mut recorder = Recorder::new(layout.0, 1, false).map_err(misuse)?;
        for Move { action, cell, seconds } in moves {
            let action = match action {
                Action::Open => engine::Action::Open,
                Action::Chord => engine::Action::Chord,
                Action::Flag => engine::Action::Flag,
            };
            recorder.act(action, cell, (1000.0 * seconds).round() as i64).map_err(misuse)?;
        }
        recorder.finish(b"", None).map(Replay).map_err(misuse)
    }

    /// Where the mines were.
    pub fn layout(&self) -> Layout {
        Layout(self.0.layout.clone())
    }

    /// The name in the file, which may be empty and may hold any character.
    pub fn player(&self) -> &str {
        &self.0.player
    }

    /// How the game ended. One that was given up is still [`State::Playing`].
    pub fn state(&self) -> State {
        State::of(self.0.state)
    }

    /// The time from the first open to the end.
    pub fn seconds(&self) -> f64 {
        self.0.millis as f64 / 1000.0
    }

    /// The moves, in order.
    pub fn moves(&self) -> Vec<Move> {
        let public = |step: &engine::Move| Move {
            action: match step.action {
                engine::Action::Open => Action::Open,
                engine::Action::Chord => Action::Chord,
                engine::Action::Flag => Action::Flag,
            },
            cell: step.point,
            seconds: step.millis as f64 / 1000.0,
        };
        self.0.moves.iter().map(public).collect()
    }

    /// What the player saw after the first `count` moves. Its flags are the player's, and may be wrong.
    pub fn position_after(&self, count: usize) -> Position {
        Position(self.0.game_after(count).position)
    }
}
