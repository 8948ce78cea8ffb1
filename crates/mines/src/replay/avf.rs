//! Minesweeper Arbiter's AVF. It has no signature, and random filler lies between its parts: the board,
//! a summary in brackets, the events, and lines of text.

use super::bytes::Bytes;
use super::{Button, Event, Recorder, Replay};
use crate::{Fault, Layout};

const CELL_SIZE: u32 = 16;
/// The most filler that may come before the summary or the events.
const MOST_FILLER: usize = 1024;

/// Whether a summary follows the board, which no other format has.
pub fn has_summary(file: &[u8]) -> bool {
    let mut bytes = Bytes::new(file, "board");
    read_layout(&mut bytes).is_ok() && skip_summary(&mut bytes).is_ok()
}

pub fn read(file: &[u8]) -> Result<Replay, Fault> {
    let mut bytes = Bytes::new(file, "board");
    let layout = read_layout(&mut bytes)?;
    let marks = skip_summary(&mut bytes)?;
    let mut recorder = Recorder::new(layout, CELL_SIZE, marks)?;
    bytes.part = "events";
    // The first event is in second 1 and less than 512 pixels from the left.
    skip_filler(&mut bytes, |window| window[1] <= 1 && window[2] == 1)?;
    loop {
        let record = bytes.take(8)?;
        let wide = |high: usize, low: usize| u16::from_be_bytes([record[high], record[low]]);
        let Some(seconds) = wide(6, 2).checked_sub(1) else {
            return recorder.finish(player(bytes.rest), None);
        };
        let millis = 1000 * i64::from(seconds) + 10 * i64::from(record[4]);
        let pixel = (wide(1, 3).into(), wide(5, 7).into());
        for event in events(record[0]) {
            recorder.event(event, millis, pixel)?;
        }
    }
}

fn read_layout(bytes: &mut Bytes) -> Result<Layout, Fault> {
    bytes.take(5)?;
    let (width, height, count) = match bytes.byte()? {
        3 => (8, 8, 10),
        4 => (16, 16, 40),
        5 => (30, 16, 99),
        6 => (bytes.size(1)? + 1, bytes.size(1)? + 1, bytes.size(2)?),
        level => return Err(Fault::invalid(format!("its level, {level}, is unknown"))),
    };
    let from_zero = |(row, column): (usize, usize)| column.checked_sub(1).zip(row.checked_sub(1));
    let mines: Option<Vec<_>> = bytes.pairs(count)?.into_iter().map(from_zero).collect();
    Layout::from_mines(
        width,
        height,
        &mines.ok_or_else(|| Fault::invalid("a mine is off the board"))?,
    )
}

/// Passes text such as `[0|start|end|B28T4.07]`. Returns whether question marks are on.
fn skip_summary(bytes: &mut Bytes) -> Result<bool, Fault> {
    bytes.part = "summary";
    let filler = skip_filler(bytes, |window| matches!(window, [b'[', b'0'..=b'3', b'|']))?;
    skip_filler(bytes, |window| window[0] == b']')?;
    bytes.take(1)?;
    Ok(matches!(filler, [.., 17, _]))
}

/// Moves to the first three bytes that are `wanted`, and returns what it passed.
fn skip_filler<'a>(bytes: &mut Bytes<'a>, wanted: fn(&[u8]) -> bool) -> Result<&'a [u8], Fault> {
    match bytes.rest.windows(3).take(MOST_FILLER).position(wanted) {
        Some(length) => bytes.take(length),
        None if bytes.rest.len() < MOST_FILLER => Err(bytes.cut_off()),
        None => Err(Fault::invalid(format!("its {} cannot be found", bytes.part))),
    }
}

/// A kind has a bit for each button's press and release, and one for motion that is always set.
fn events(kind: u8) -> impl Iterator<Item = Event> {
    const BITS: [(u8, Event); 6] = [
        (2, Event::Press(Button::Left)),
        (4, Event::Release(Button::Left)),
        (8, Event::Press(Button::Right)),
        (16, Event::Release(Button::Right)),
        (32, Event::Press(Button::Middle)),
        (64, Event::Release(Button::Middle)),
    ];
    let (first, bits) = match kind {
        11 => (Event::ShiftPress, 0),
        _ => (Event::Motion, kind),
    };
    let set = BITS.into_iter().filter(move |(bit, _)| bits & bit != 0);
    [first].into_iter().chain(set.map(|(_, event)| event))
}

/// The file ends with lines for the player and the program, after a checksum that may hold any byte.
fn player(tail: &[u8]) -> &[u8] {
    let lines: Vec<&[u8]> = tail.split(|&byte| byte == b'\r').collect();
    let skin = lines.iter().rposition(|line| line.starts_with(b"Skin:"));
    let program = lines.iter().rposition(|line| line.starts_with(b"Minesweeper Arbiter"));
    let at = skin.map(|at| at + 1).or(program.and_then(|at| at.checked_sub(1)));
    at.filter(|&at| at > 0).and_then(|at| lines.get(at)).unwrap_or(&&[][..])
}
