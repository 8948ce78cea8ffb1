//! Metasweeper's EVF, versions 0 to 4: a header, strings, a bit for each cell, and the events.

use super::bytes::Bytes;
use super::{Button, Event, Recorder, Replay, check_mode};
use crate::{Fault, Layout, Point};

pub const NEWEST: u8 = 4;

/// Bits of the summary byte.
const WON: u8 = 0x80;
const CONVERTED: u8 = 0x08;
/// A bit of the settings byte.
const MARKS_OFF: u8 = 0x80;

pub fn read(file: &[u8]) -> Result<Replay, Fault> {
    let mut bytes = Bytes::new(file, "header");
    let (version, summary) = (bytes.byte()?, bytes.byte()?);
    let settings = if version >= 3 { bytes.byte()? } else { MARKS_OFF };
    let (height, width, count) = (bytes.size(1)?, bytes.size(1)?, bytes.size(2)?);
    let (cell_size, mode) = (bytes.number(1)?, bytes.number(2)?);
    // The 3BV and the time, which follow from the rest.
    bytes.take(if version < 4 { 5 } else { 6 })?;
    let player = read_strings(&mut bytes, version, summary)?;

    bytes.part = "board";
    let bits = bytes.take((width * height).div_ceil(8))?;
    let mined = (0..width * height).filter(|at| bits[at / 8] & 0x80 >> (at % 8) != 0);
    let mines: Vec<Point> = mined.map(|at| (at % width, at / width)).collect();
    if mines.len() != count {
        let found = mines.len();
        return Err(Fault::invalid(format!("its header has {count} mines, and its board {found}")));
    }
    let layout = Layout::from_mines(width, height, &mines)?;
    check_mode(mode.into())?;

    let mut recorder = Recorder::new(layout, cell_size, settings & MARKS_OFF == 0)?;
    bytes.part = "events";
    if version < 4 {
        play(bytes, &mut recorder)?
    } else {
        play_differences(bytes, &mut recorder)?
    }
    recorder.finish(player, (summary & WON != 0).then_some(true))
}

/// Passes the names and dates, and returns the player's name.
fn read_strings<'a>(bytes: &mut Bytes<'a>, version: u8, summary: u8) -> Result<&'a [u8], Fault> {
    let (before, after) = match version {
        0 | 1 => (1, 5),
        2 | 3 => (1, 6),
        _ => (if summary & CONVERTED == 0 { 1 } else { 3 }, 2),
    };
    if version == 4 {
        // The country, and the times of the start and the end.
        bytes.take(18)?;
    }
    skip_strings(bytes, before)?;
    let player = bytes.until_nul()?;
    skip_strings(bytes, after)?;
    if version == 4 {
        let device = bytes.size(2)?;
        bytes.take(device)?;
    }
    Ok(player)
}

fn skip_strings(bytes: &mut Bytes, count: usize) -> Result<(), Fault> {
    (0..count).try_for_each(|_| bytes.until_nul().map(drop))
}

fn mouse_event(code: u8) -> Result<Event, Fault> {
    match code {
        8 => Ok(Event::EarlyFlag),
        9 => Ok(Event::SecondPress),
        10 => Ok(Event::Toggle(Button::Left)),
        11 => Ok(Event::Toggle(Button::Right)),
        12 => Ok(Event::Toggle(Button::Middle)),
        _ => Event::numbered(code)
            .ok_or_else(|| Fault::invalid(format!("it has an unknown event, number {code}"))),
    }
}

/// Up to version 3, each event has its own time and place.
fn play(mut bytes: Bytes, recorder: &mut Recorder) -> Result<(), Fault> {
    loop {
        let event = match bytes.byte()? {
            0 | 255 => return Ok(()),
            code => mouse_event(code)?,
        };
        let millis = bytes.number(3)?.into();
        recorder.event(event, millis, (bytes.number(2)?.into(), bytes.number(2)?.into()))?;
    }
}

/// In version 4, each event adds to the time and place of the one before.
fn play_differences(mut bytes: Bytes, recorder: &mut Recorder) -> Result<(), Fault> {
    let metrics = bytes.size(2)?;
    skip_strings(&mut bytes, metrics)?;
    let (mut millis, mut pixel) = (0, (0, 0));
    loop {
        let code = bytes.byte()?;
        if code == 0 {
            return Ok(());
        }
        millis += i64::from(bytes.number(if code == 255 { 2 } else { 1 })?);
        match code {
            // A pause, or a change of state.
            255 | 81..=83 | 99 => {}
            // What a cell shows.
            100..=121 => drop(bytes.take(2)?),
            // A metric's index, and its value as a number or as text.
            200 => drop(bytes.take(10)?),
            201 => drop((bytes.take(2)?, bytes.until_nul()?)),
            _ => {
                let event = mouse_event(code)?;
                pixel = (pixel.0 + bytes.signed()?, pixel.1 + bytes.signed()?);
                recorder.event(event, millis, pixel)?;
            }
        }
    }
}
