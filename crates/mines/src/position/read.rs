//! Reads `.mine` files and grids as people type them.

use super::Position;
use super::symbols::{self, EMPTY, is_symbol};
use crate::{Fault, MAX_SIDE, Shape};

/// What one line of text is.
enum Line {
    /// Nothing but spaces, or with `fields` empty fields.
    Blank {
        fields: usize,
    },
    /// Words: a title or a note.
    Prose,
    Header(Shape),
    Row(Vec<u8>),
}

impl Position {
    /// Reads a position. `mines` gives the total, and overrules a header's.
    pub fn parse(text: &str, mines: Option<usize>) -> Result<Position, Fault> {
        let (mut header, mut rows) = (None, Vec::<(usize, Vec<u8>)>::new());
        let (mut empty_rows, mut prose) = (Vec::new(), None);
        for (number, line) in (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' })) {
            let at_line = |message: String| Fault::invalid(format!("line {number}: {message}"));
            match classify(line).map_err(|fault| at_line(fault.to_string()))? {
                Line::Blank { fields: 0 } => {}
                Line::Blank { fields } => empty_rows.push((number, vec![EMPTY; fields])),
                Line::Prose => prose = prose.or((!rows.is_empty()).then_some(number)),
                Line::Header(shape) if header.is_none() && rows.is_empty() => {
                    header = Some((number, shape))
                }
                Line::Header(_) => {
                    return Err(at_line(
                        "a second position starts here; give one at a time".into(),
                    ));
                }
                Line::Row(_) if rows.len() == MAX_SIDE => {
                    return Err(at_line(format!(
                        "too many rows: the limit is {MAX_SIDE}x{MAX_SIDE}"
                    )));
                }
                Line::Row(row) => rows.push((number, row)),
            }
        }
        let Some(&(last, _)) = rows.last() else {
            return Err(Fault::invalid(
                "there is no grid here: expected rows such as 12HF, after a line such as 9x9x10",
            ));
        };
        if let Some(number) = prose.filter(|&number| number < last && header.is_none()) {
            return Err(Fault::invalid(format!(
                "line {number}: there are words in the middle of the grid"
            )));
        }
        drop_padding(&mut rows, header.map(|(_, shape)| shape.width));
        // Where empty fields are cells, a line of them is a row.
        if rows.iter().any(|(_, row)| row.contains(&EMPTY)) {
            let width = rows[0].1.len();
            let inside =
                empty_rows.into_iter().filter(|row| header.is_none_or(|header| row.0 > header.0));
            rows.extend(inside.map(|(number, _)| (number, vec![EMPTY; width])));
            rows.sort();
        }
        let shape = measure(&rows, header.map(|(_, shape)| shape), mines)?;
        let grid: Vec<u8> = rows.into_iter().flat_map(|(_, row)| row).collect();
        symbols::interpret(shape, &grid)
    }
}

fn classify(line: &str) -> Result<Line, Fault> {
    let is_separator = |c: char| matches!(c, ',' | ';' | '\t');
    let is_filler = |c: char| {
        c.is_whitespace() || is_separator(c) || matches!(c, '"' | '\u{feff}' | '\u{200b}')
    };
    let bare = line.trim_matches(is_filler);
    if bare.is_empty() {
        let separators = line.matches(is_separator).count();
        return Ok(Line::Blank { fields: separators + usize::from(separators > 0) });
    }
    let mut sizes = bare.split(['x', 'X', '×']).map(str::trim);
    if sizes.clone().count() == 3
        && sizes.all(|size| !size.is_empty() && size.bytes().all(|b| b.is_ascii_digit()))
    {
        return bare.parse().map(Line::Header);
    }
    let marks = || bare.chars().filter(|&c| !is_filler(c));
    if let Some(stray) = marks().find(|&c| !is_symbol(c)) {
        // A row with a slip in it, or in another alphabet of cells, must not pass for a title.
        let mut letters: Vec<char> =
            marks().filter(|&c| c.is_alphabetic() && !is_symbol(c)).take(64).collect();
        letters.sort_unstable();
        letters.dedup();
        let symbols = marks().filter(|&c| is_symbol(c)).count();
        if letters.len() >= 3 && symbols * 4 < marks().count() * 3 {
            return Ok(Line::Prose);
        }
        return Err(Fault::invalid(format!(
            "{stray:?} is not a cell: write 0 to 8 for an opened cell, H for a covered one and F for a flag"
        )));
    }
    let mut row = Vec::with_capacity(bare.len().min(MAX_SIDE + 1));
    for field in line.split(is_separator) {
        let before = row.len();
        row.extend(field.chars().filter(|&c| !is_filler(c)).map(|c| c.to_ascii_uppercase() as u8));
        if row.len() == before {
            row.push(EMPTY);
        }
    }
    if row.iter().rposition(|&symbol| symbol != EMPTY) >= Some(MAX_SIDE) {
        return Err(Fault::invalid(format!(
            "too many columns: the limit is {MAX_SIDE}x{MAX_SIDE}"
        )));
    }
    Ok(Line::Row(row))
}

/// Drops empty fields that only indent or end the rows: all of them if none lies between two cells and
/// covered cells have a symbol of their own, or else those past the stated width.
fn drop_padding(rows: &mut [(usize, Vec<u8>)], width: Option<usize>) {
    let bare: Vec<Vec<u8>> = rows.iter().map(|(_, row)| row.trim_ascii().to_vec()).collect();
    let wanted = width.unwrap_or(bare[0].len());
    let marks_covered = bare.iter().flatten().any(|symbol| b"H#?._-".contains(symbol));
    let padded = (marks_covered || width.is_some())
        && bare.iter().all(|row| !row.contains(&EMPTY) && row.len() == wanted);
    for ((_, row), bare) in rows.iter_mut().zip(bare) {
        if padded {
            *row = bare;
        }
        while width.is_some_and(|width| row.len() > width) && row.last() == Some(&EMPTY) {
            row.pop();
        }
    }
}

fn measure(
    rows: &[(usize, Vec<u8>)],
    header: Option<Shape>,
    mines: Option<usize>,
) -> Result<Shape, Fault> {
    let width = header.map_or(rows[0].1.len(), |shape| shape.width);
    if let Some((number, row)) = rows.iter().find(|(_, row)| row.len() != width) {
        let source = header
            .map_or(format!("line {} has", rows[0].0), |shape| format!("the header {shape} says"));
        return Err(Fault::invalid(format!(
            "line {number}: the row has {} cells, but {source} {width}",
            row.len()
        )));
    }
    if let Some(shape) = header.filter(|shape| shape.height != rows.len()) {
        let (found, wanted) = (rows.len(), shape.height);
        return Err(Fault::invalid(format!(
            "the grid has {found} rows, but the header {shape} says {wanted}"
        )));
    }
    let Some(mines) = mines.or(header.map(|shape| shape.mines)) else {
        return Err(Fault::invalid(format!(
            "the total of mines is missing: give --mines N, or start with a line {width}x{}xN",
            rows.len()
        )));
    };
    Shape::new(width, rows.len(), mines)
}

/// Cuts a stream of lines into positions. One with a header ends with its last row, and one without at
/// a blank line.
#[derive(Clone, Debug, Default)]
pub struct Splitter {
    text: String,
    height: Option<usize>,
    rows: usize,
}

impl Splitter {
    /// Takes a line, and returns the text of a position if the line ends one.
    pub fn push(&mut self, line: &str) -> Option<String> {
        let kind = classify(line);
        let interrupted = matches!(kind, Ok(Line::Header(_))).then(|| self.finish()).flatten();
        self.text.push_str(line.trim_end_matches('\n'));
        self.text.push('\n');
        let ended = match kind {
            Ok(Line::Header(shape)) => {
                self.height = Some(shape.height);
                false
            }
            Ok(Line::Prose) => false,
            Ok(Line::Blank { fields }) => fields == 0 && self.height.is_none(),
            Ok(Line::Row(_)) => {
                self.rows += 1;
                self.rows >= self.height.unwrap_or(MAX_SIDE + 1)
            }
            Err(_) => {
                self.rows += 1;
                self.height.is_none_or(|height| self.rows >= height)
            }
        };
        if ended { self.finish() } else { interrupted }
    }

    /// The text of the position that has been begun, if there is one.
    pub fn finish(&mut self) -> Option<String> {
        let Splitter { text, height, rows } = std::mem::take(self);
        (rows > 0 || height.is_some()).then_some(text)
    }
}
