//! Viennasweeper's RMV, versions 1 and 2: the lengths of its sections, and then the sections.

use super::bytes::Bytes;
use super::{Action, Button, Event, Recorder, Replay, check_mode};
use crate::{Fault, Layout};

/// Version 1 measures from the window's corner, and the board starts here.
const BOARD_CORNER: (i64, i64) = (12, 56);

pub fn read(file: &[u8]) -> Result<Replay, Fault> {
    let mut bytes = Bytes::new(file, "header");
    bytes.take(4)?;
    let old = match bytes.number(2)? {
        1 => true,
        2 => false,
        version => return Err(Fault::invalid(format!("its version, {version}, is not 1 or 2"))),
    };
    bytes.take(if old { 4 } else { 6 })?;
    // Each section, with the width of its length.
    let parts = [
        ("result", if old { 2 } else { 0 }),
        ("program", 2),
        ("player", 2),
        ("board", 2),
        ("early flags", 2),
        ("properties", 2),
        ("extensions", if old { 0 } else { 2 }),
        ("events", 4),
    ];
    // The checksum's length is last. The checksum itself is not read.
    let mut lengths =
        bytes.section(parts.iter().map(|part| part.1).sum::<usize>() + 2, "header")?;
    let sections = parts.map(|(part, width)| bytes.section(lengths.size(width)?, part));
    if let Some(Err(first)) = sections.iter().find(|section| section.is_err()) {
        return Err(first.clone());
    }
    let [_, _, player, board, flags, properties, _, events] = sections;

    let (properties, mut flags) = (properties?.rest, flags?);
    let property = |index: usize| properties.get(index).copied();
    check_mode(property(2).unwrap_or(0).into())?;
    let cell_size = property(6).filter(|_| !old).unwrap_or(16);
    let marks = property(0).is_some_and(|marks| marks != 0);
    let mut recorder = Recorder::new(read_layout(board?)?, cell_size.into(), marks)?;
    let count = if flags.rest.is_empty() { 0 } else { flags.size(2)? };
    for point in flags.pairs(count)? {
        recorder.act(Action::Flag, point, 0)?;
    }
    let won = play(events?, old, &mut recorder)?;
    recorder.finish(read_name(player?)?, won)
}

fn read_layout(mut bytes: Bytes) -> Result<Layout, Fault> {
    bytes.take(4)?;
    let (width, height, count) = (bytes.size(1)?, bytes.size(1)?, bytes.size(2)?);
    Layout::from_mines(width, height, &bytes.pairs(count)?)
}

/// The name, or else the nickname. The fields after them hold a secret token.
fn read_name<'a>(mut bytes: Bytes<'a>) -> Result<&'a [u8], Fault> {
    let fields = if bytes.rest.is_empty() { 0 } else { bytes.size(2)? };
    for _ in 0..fields.min(2) {
        let length = bytes.size(1)?;
        let name = bytes.take(length)?.trim_ascii();
        if !name.is_empty() {
            return Ok(name);
        }
    }
    Ok(&[])
}

/// Plays the events. Returns whether the file says that the game was won, unless it was given up.
fn play(mut bytes: Bytes, old: bool, recorder: &mut Recorder) -> Result<Option<bool>, Fault> {
    let corner = if old { BOARD_CORNER } else { (0, 0) };
    let (mut millis, mut pixel) = (0, (0, 0));
    // The recording starts after the first press.
    recorder.event(Event::Press(Button::Left), millis, pixel)?;
    loop {
        let code = bytes.byte()?;
        if let Some(event) = Event::numbered(code) {
            millis = bytes.number(3)?.into();
            bytes.take(1)?;
            pixel = (bytes.signed()? - corner.0, bytes.signed()? - corner.1);
            recorder.event(event, millis, pixel)?;
            continue;
        }
        match code {
            // A change of date.
            0 if old => drop(bytes.take(4)?),
            // What a cell shows, which follows from the clicks.
            9..=14 | 18..=27 => drop(bytes.take(2)?),
            15 | 16 => return Ok(Some(code == 16)),
            17 => {
                return recorder
                    .event(Event::Motion, bytes.number(3)?.into(), pixel)
                    .map(|()| None);
            }
            28 if !old => {
                millis += i64::from(bytes.byte()?);
                let steps = bytes.byte()? as i8;
                pixel = (pixel.0 + i64::from(steps >> 4), pixel.1 + i64::from(steps << 4 >> 4));
                recorder.event(Event::Motion, millis, pixel)?;
            }
            _ => return Err(Fault::invalid(format!("it has an unknown event, number {code}"))),
        }
    }
}
