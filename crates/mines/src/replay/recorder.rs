//! Turns presses and releases of the mouse's buttons into moves, by the classic rules.
//!
//! Left opens on its release and right flags on its press. With both down, the first release chords, as
//! does a release of the middle button.

use super::{Action, Move, Replay};
use crate::{Cell, Fault, Game, Layout, Point, State};

const MOST_MOVES: usize = 200_000;
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Motion,
    Press(Button),
    Release(Button),
    /// A press if the button is up, and otherwise a release.
    Toggle(Button),
    /// Whichever of left and right is up goes down.
    SecondPress,
    /// Left pressed with Shift, which chords on its release.
    ShiftPress,
    /// A flag that was set before the recording began.
    EarlyFlag,
    /// Question marks are switched on or off.
    SwitchMarks,
}

impl Event {
    /// The events that RMV and EVF both number from 1 to 7.
    pub(super) fn numbered(code: u8) -> Option<Event> {
        match code {
            1 => Some(Event::Motion),
            2 => Some(Event::Press(Button::Left)),
            3 => Some(Event::Release(Button::Left)),
            4 => Some(Event::Press(Button::Right)),
            5 => Some(Event::Release(Button::Right)),
            6 => Some(Event::Press(Button::Middle)),
            7 => Some(Event::Release(Button::Middle)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Recorder {
    layout: Layout,
    game: Game,
    moves: Vec<Move>,
    /// The side of a cell in pixels.
    cell_size: i64,
    /// Whether a right click takes a flag to a question mark, and the cells that have one.
    marks: bool,
    questioned: Vec<bool>,
    /// By [`Button`].
    down: [bool; 3],
    shifted: bool,
    /// Whether a chord has used the left button's press.
    left_spent: bool,
    /// The times of the first open and of the latest event.
    start: Option<i64>,
    now: i64,
}

impl Recorder {
    pub fn new(layout: Layout, cell_size: u32, marks: bool) -> Result<Recorder, Fault> {
        if cell_size == 0 {
            return Err(Fault::invalid("its cells are 0 pixels wide"));
        }
        Ok(Recorder {
            game: Game::on(layout.clone()),
            questioned: vec![false; layout.shape.span()],
            layout,
            moves: Vec::new(),
            cell_size: cell_size.into(),
            marks,
            down: [false; 3],
            shifted: false,
            left_spent: false,
            start: None,
            now: i64::MIN,
        })
    }

    pub fn state(&self) -> State {
        self.game.state
    }

    /// Takes an event at a pixel, which may be off the board. Those after the game's end are ignored.
    pub fn event(&mut self, event: Event, millis: i64, (x, y): (i64, i64)) -> Result<(), Fault> {
        use Button::{Left, Middle, Right};
        let index = |pixel: i64| usize::try_from(pixel.div_euclid(self.cell_size)).ok();
        let point = index(x).zip(index(y)).filter(|&point| self.layout.shape.contains(point));
        let [left, right, _] = self.down;
        let action = match event {
            Event::Toggle(button) => {
                let change = if self.down[button as usize] { Event::Release } else { Event::Press };
                return self.event(change(button), millis, (x, y));
            }
            Event::Motion => None,
            Event::SwitchMarks => {
                self.marks = !self.marks;
                None
            }
            Event::EarlyFlag => Some(Action::Flag),
            Event::SecondPress => {
                self.down[..2].fill(true);
                None
            }
            Event::Press(Left) | Event::ShiftPress => {
                (self.down[Left as usize], self.left_spent) = (true, false);
                self.shifted = event == Event::ShiftPress;
                None
            }
            Event::Press(button) => {
                self.down[button as usize] = true;
                let flags = button == Right && !left;
                (flags && point.is_some_and(|point| self.cycle_mark(point))).then_some(Action::Flag)
            }
            Event::Release(button) => {
                self.down[button as usize] = false;
                let shifted = button == Left && std::mem::take(&mut self.shifted);
                let chords = button == Middle || left && right || shifted;
                let opens = button == Left && !right && !self.left_spent;
                self.left_spent = self.down[Left as usize] && (self.left_spent || chords);
                if chords { Some(Action::Chord) } else { opens.then_some(Action::Open) }
            }
        };
        self.advance_clock(millis);
        action.zip(point).map_or(Ok(()), |(action, point)| self.act(action, point, millis))
    }

    /// Makes a move, unless it would change nothing.
    pub fn act(&mut self, action: Action, point: Point, millis: i64) -> Result<(), Fault> {
        self.layout.shape.check(point)?;
        self.advance_clock(millis);
        let step = Move { action, point, millis: self.elapsed() };
        let changes = match action {
            Action::Flag => !matches!(self.game.position.at(point), Cell::Opened(_)),
            _ => !step.targets(&self.game).is_empty(),
        };
        if !changes || self.game.state != State::Playing {
            return Ok(());
        }
        if self.moves.len() == MOST_MOVES {
            return Err(Fault::invalid(format!("it has more than the {MOST_MOVES} moves allowed")));
        }
        if action != Action::Flag {
            self.start.get_or_insert(self.now);
        }
        step.make(&mut self.game);
        self.moves.push(step);
        Ok(())
    }

    /// Ends the recording. `won` is the result, if the file states one.
    pub fn finish(self, player: &[u8], won: Option<bool>) -> Result<Replay, Fault> {
        let state = self.game.state;
        if let Some(won) =
            won.filter(|&won| state == State::Playing || won != (state == State::Won))
        {
            let result = if won { "won" } else { "lost" };
            return Err(Fault::invalid(format!(
                "it says that the game was {result}, but its clicks do not lead to that"
            )));
        }
        let player = String::from_utf8_lossy(player).trim().chars().take(LONGEST_NAME).collect();
        Ok(Replay { millis: self.elapsed(), layout: self.layout, player, moves: self.moves, state })
    }

    /// The time since the first open.
    pub fn elapsed(&self) -> u64 {
        self.start.map_or(0, |start| self.now.abs_diff(start))
    }

    /// The clock never runs back, and stops with the game.
    fn advance_clock(&mut self, millis: i64) {
        if self.game.state == State::Playing {
            self.now = self.now.max(millis);
        }
    }

    /// Follows a right click from flag to question mark to covered. Returns whether the flag changes.
    fn cycle_mark(&mut self, point: Point) -> bool {
        let questioned = &mut self.questioned[self.layout.shape.cell(point)];
        let flagged = self.game.position.at(point) == Cell::Flagged;
        !std::mem::replace(questioned, flagged && self.marks)
    }
}
