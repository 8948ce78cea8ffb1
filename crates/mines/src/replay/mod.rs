//! Recorded games. A reader for each format feeds mouse events to a [`Recorder`], which plays them.

mod avf;
mod bytes;
mod evf;
mod rawvf;
mod recorder;
mod rmv;

pub use recorder::{Button, Event, Recorder};

use crate::{Cell, Fault, Game, Layout, Point, State};

/// The largest file that is read.
const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    pub layout: Layout,
    /// As the file gives it, and so not to be trusted. It may be empty.
    pub player: String,
    /// Only those that changed the board.
    pub moves: Vec<Move>,
    pub state: State,
    /// From the first open to the end.
    pub millis: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub action: Action,
    pub point: Point,
    /// Since the first open. A flag set before it has 0.
    pub millis: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Open,
    /// Opens the other neighbours of a number that has all its flags.
    Chord,
    /// Puts a flag on, or takes it off.
    Flag,
}

impl Replay {
    /// Reads an AVF, RMV, EVF or RAWVF file, and tells which it is by its contents.
    pub fn read(bytes: &[u8]) -> Result<Replay, Fault> {
        if bytes.len() > MOST_BYTES {
            return Err(Fault::invalid(format!("a replay may have {} MB", MOST_BYTES >> 20)));
        }
        let (format, read) = match bytes {
            [] => return Err(Fault::invalid("this is not a replay: it is empty")),
            [b'*', b'r', b'm', b'v', ..] => ("RMV", rmv::read(bytes)),
            // The first byte of both is a version, and AVF's is nearly always the higher.
            [0..=evf::NEWEST, ..] if !avf::has_summary(bytes) => ("EVF", evf::read(bytes)),
            [_, _, _, _, _, 3..=6, ..] => ("AVF", avf::read(bytes)),
            _ => match encoding_rs::UTF_8.decode(bytes).0 {
                text if rawvf::has_header(&text) => ("RAWVF", rawvf::read(&text)),
                _ => return Err(Fault::invalid("this is not an AVF, RMV, EVF or RAWVF replay")),
            },
        };
        read.map_err(|fault| Fault::invalid(format!("cannot read this {format} replay: {fault}")))
    }

    /// Whether a file is surely a replay, even if one that is cut off. No position passes for one.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(b"*rmv") || avf::has_summary(bytes) || Replay::read(bytes).is_ok()
    }

    /// The game after its first `count` moves.
    pub fn game_after(&self, count: usize) -> Game {
        let mut game = Game::on(self.layout.clone());
        self.moves.iter().take(count).for_each(|step| step.make(&mut game));
        game
    }
}

impl Move {
    /// The cells that it clicks, not counting those that a 0 opens.
    pub fn targets(self, game: &Game) -> Vec<Point> {
        let position = &game.position;
        let around = |wanted: Cell| {
            position.shape.neighbours(self.point).filter(move |&other| position.at(other) == wanted)
        };
        match (self.action, position.at(self.point)) {
            (Action::Open, Cell::Covered) => vec![self.point],
            (Action::Chord, Cell::Opened(number))
                if around(Cell::Flagged).count() == usize::from(number) =>
            {
                around(Cell::Covered).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Plays it. Its point must be on the board.
    pub fn make(self, game: &mut Game) {
        let mut targets = self.targets(game);
        // A chord opens all its cells at once, so a mine among them loses even if the others would win.
        let mines = game.layout.as_ref().map(|layout| &layout.mines);
        let is_mine =
            |point: Point| mines.is_some_and(|mines| mines[game.position.shape.cell(point)]);
        targets.sort_by_key(|&point| !is_mine(point));
        let done = match self.action {
            Action::Flag => game.toggle_flag(self.point),
            _ => targets.into_iter().try_for_each(|point| game.click(point).map(drop)),
        };
        done.expect("a move is on the board");
    }
}

/// Refuses the modes of RMV and EVF whose clicks do not follow the classic rules.
fn check_mode(mode: u64) -> Result<(), Fault> {
    let kind = match mode {
        // Normal, a board seen before, any density, an opening first click, and two without guesses.
        0 | 1 | 3..=6 => return Ok(()),
        2 => "lets the player cheat",
        7..=10 => "moves mines during the game",
        11..=16 => "chords by itself",
        _ => "is unknown",
    };
    Err(Fault::invalid(format!("it was played in mode {mode}, which {kind}")))
}
