//! RAWVF, which is text: `Key: value` lines, the board after `Board:`, and then a line for each event.

use super::{Button, Event, Recorder, Replay};
use crate::{Fault, Layout, Point, State};

/// The longest side of a board, as in the binary formats.
const LONGEST_SIDE: usize = 256;

type Line<'a> = (usize, &'a str);

pub fn has_header(text: &str) -> bool {
    let header = Header::new(&mut lines(text));
    header.get("width").is_some() || header.get("rawvf_version").is_some()
}

pub fn read(text: &str) -> Result<Replay, Fault> {
    let mut lines = lines(text);
    let header = Header::new(&mut lines);
    let layout = read_layout(&header, &mut lines)?;
    let mode = header.get("mode").unwrap_or_default().to_lowercase();
    if !["", "0", "classic", "normal", "standard", "density", "upk"].contains(&mode.as_str()) {
        return Err(Fault::invalid(format!("its mode, {mode:.20?}, is not the classic game")));
    }
    let marks = header.get("marks").or(header.get("questionmarks")).unwrap_or_default();
    let marks = ["on", "1", "true", "yes"].iter().any(|yes| marks.eq_ignore_ascii_case(yes));
    let cell_size =
        if header.get("squaresize").is_some() { header.size("SquareSize")? } else { 16 };
    let mut recorder = Recorder::new(layout, cell_size.into(), marks)?;
    for (number, line) in lines {
        let unreadable = || Fault::invalid(format!("line {number} is cut off, or is not an event"));
        let (time, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let kind = rest.trim_start().split([' ', '\t', '(']).next().unwrap_or_default();
        // Lines that are not mouse events report what the game did.
        match event(&kind.to_lowercase()) {
            Some(Event::SwitchMarks) => recorder.event(Event::SwitchMarks, i64::MIN, (0, 0))?,
            Some(event) => {
                let (millis, pixel) = millis(time).zip(pixel(rest)).ok_or_else(unreadable)?;
                recorder.event(event, millis, pixel)?;
            }
            None => {}
        }
    }
    // Nothing marks the end of the text, but the header may tell how long the game took.
    let missing = header.get("time").and_then(millis).map(|all| all - recorder.elapsed() as i64);
    if recorder.state() == State::Playing && missing.is_some_and(|missing| missing > 0) {
        return Err(Fault::invalid("it is cut off in its events, which end before its Time"));
    }
    recorder.finish(header.get("player").unwrap_or_default().as_bytes(), None)
}

/// The lines that are not blank, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

struct Header<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Header<'a> {
    const MOST_LINES: usize = 1000;

    /// Reads up to and including `Board:`.
    fn new(lines: &mut impl Iterator<Item = Line<'a>>) -> Header<'a> {
        let fields = lines.take(Header::MOST_LINES).filter_map(|(_, line)| line.split_once(':'));
        let fields = fields.map(|(key, value)| (key.trim(), value.trim()));
        Header(fields.take_while(|(key, _)| !key.eq_ignore_ascii_case("board")).collect())
    }

    fn get(&self, wanted: &str) -> Option<&'a str> {
        self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted)).map(|&(_, value)| value)
    }

    fn size(&self, key: &str) -> Result<u16, Fault> {
        let size = self.get(key).and_then(|value| value.parse().ok());
        size.ok_or_else(|| Fault::invalid(format!("it has no line `{key}:` with a size")))
    }
}

fn read_layout<'a>(
    header: &Header,
    lines: &mut impl Iterator<Item = Line<'a>>,
) -> Result<Layout, Fault> {
    let (width, height) = (header.size("Width")?.into(), header.size("Height")?.into());
    let count = usize::from(header.size("Mines")?);
    if usize::max(width, height) > LONGEST_SIDE {
        return Err(Fault::invalid(format!("a side of its board passes {LONGEST_SIDE} cells")));
    }
    let mut mines: Vec<Point> = Vec::new();
    for y in 0..height {
        let (number, row) =
            lines.next().ok_or_else(|| Fault::invalid("it is cut off in its board"))?;
        let cells = row.chars().filter(|cell| !cell.is_whitespace());
        if cells.clone().count() != width {
            return Err(Fault::invalid(format!("line {number} is not a row of {width} cells")));
        }
        mines.extend(cells.enumerate().filter(|&(_, cell)| cell == '*').map(|(x, _)| (x, y)));
    }
    if mines.len() != count {
        let found = mines.len();
        return Err(Fault::invalid(format!("its header has {count} mines, and its board {found}")));
    }
    Layout::from_mines(width, height, &mines)
}

fn event(kind: &str) -> Option<Event> {
    Some(match kind {
        "mv" => Event::Motion,
        "lc" => Event::Press(Button::Left),
        "lr" => Event::Release(Button::Left),
        "rc" => Event::Press(Button::Right),
        "rr" => Event::Release(Button::Right),
        "mc" => Event::Press(Button::Middle),
        "mr" => Event::Release(Button::Middle),
        "sc" => Event::ShiftPress,
        "cc" => Event::SecondPress,
        "pf" => Event::EarlyFlag,
        "mt" => Event::SwitchMarks,
        _ => return None,
    })
}

fn millis(seconds: &str) -> Option<i64> {
    let seconds: f64 = seconds.replace(',', ".").parse().ok()?;
    (seconds.abs() < 1e9).then(|| (seconds * 1000.0).round() as i64)
}

/// The two numbers in the first brackets.
fn pixel(text: &str) -> Option<(i64, i64)> {
    let inside = text.split_once('(')?.1.split_once(')')?.0;
    let (x, y) = inside.trim().split_once([' ', '\t', ','])?;
    x.parse().ok().zip(y.trim().parse().ok())
}
