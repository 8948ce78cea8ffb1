//! Reads `.mine` files and grids as people type them.

use super::lines::{Line, classify};
use super::tokens::{self, Row};
use super::{Position, Symbols};
use crate::{Fault, MAX_SIDE, Shape};

/// No row of a position comes near this many bytes.
const LONGEST_LINE: usize = 1 << 16;

impl Position {
    /// Reads a position, and says whether its total is known; if not, that is 0. `mines` gives the
    /// total, and overrules the text's.
    pub fn parse(
        text: &str,
        mines: Option<usize>,
        symbols: &Symbols,
    ) -> Result<(Position, bool), Fault> {
        let text = text.replace("],", "]\n").replace("},", "}\n");
        let (mut header, mut total, mut prose) = (None, None, None);
        let (mut lines, mut blanks) = (Vec::<(usize, String)>::new(), Vec::new());
        let too_many = |what: &str| format!("too many {what}: the limit is {MAX_SIDE}x{MAX_SIDE}");
        for (number, line) in (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' })) {
            let at_line = |message: String| Fault::invalid(format!("line {number}: {message}"));
            if line.len() > LONGEST_LINE {
                return Err(at_line(too_many("columns")));
            }
            match classify(line).map_err(|fault| at_line(fault.to_string()))? {
                Line::Blank(spaces) => blanks.push((number, spaces)),
                Line::Prose if line.contains(char::is_alphabetic) => {
                    prose = prose.or(lines.last().map(|_| number))
                }
                Line::Prose | Line::Fence => {}
                Line::Total(stated) => total = Some(stated),
                Line::Header(shape) if header.is_none() && lines.is_empty() => {
                    (header, blanks) = (Some(shape), Vec::new())
                }
                Line::Header(_) => {
                    return Err(at_line(
                        "a second position starts here; give one at a time".into(),
                    ));
                }
                Line::Row(row) if is_empty(&row) => blanks.push((number, usize::MAX)),
                Line::Row(_) if lines.len() > MAX_SIDE => return Err(at_line(too_many("rows"))),
                Line::Row(row) => lines.push((number, row)),
            }
        }
        let (Some(&(first, _)), Some(&(last, _))) = (lines.first(), lines.last()) else {
            return Err(Fault::invalid(
                "there is no grid here: expected rows such as 12HF, after a line such as 9x9x10",
            ));
        };
        if let Some(number) = prose.filter(|&number| number < last && header.is_none()) {
            return Err(Fault::invalid(format!(
                "line {number}: there are words in the middle of the grid"
            )));
        }
        let width = header.map(|shape| shape.width);
        let mut rows = tokens::cut(&lines, width, |word| !symbols.meanings(word).is_empty());
        drop_padding(&mut rows, width)?;
        // Where cells are left blank, so may a whole row be.
        if rows.iter().any(|row| row.1.contains(&"")) {
            let (width, is_double_spaced) = (
                rows[0].1.len(),
                rows.len() > 2 && rows.windows(2).all(|pair| pair[1].0 > pair[0].0 + 1),
            );
            let has_fields = lines.iter().any(|line| line.1.contains(super::lines::SEPARATORS));
            let is_row = |&(number, spaces): &(usize, usize)| {
                spaces == usize::MAX
                    || !has_fields
                        && (spaces >= width || !is_double_spaced && (first..last).contains(&number))
            };
            rows.extend(
                blanks.into_iter().filter(is_row).map(|(number, _)| (number, vec![""; width])),
            );
            rows.sort_by_key(|row| row.0);
        }
        if let Some((number, _)) =
            rows.iter().find(|row| row.1.len() > MAX_SIDE).or(rows.get(MAX_SIDE))
        {
            return Err(Fault::invalid(format!(
                "line {number}: {}",
                too_many(if rows.len() > MAX_SIDE { "rows" } else { "columns" })
            )));
        }
        let mines = mines.or(total).or(header.map(|shape| shape.mines));
        let shape = Shape::new(measure(&rows, header)?, rows.len(), mines.unwrap_or(0))?;
        let grid: Vec<_> = rows
            .iter()
            .flat_map(|(number, row)| row.iter().map(|&symbol| (*number, symbol)))
            .collect();
        Ok((symbols.interpret(shape, mines.is_some(), &grid)?, mines.is_some()))
    }
}

/// Whether a row has separators and no more.
fn is_empty(row: &str) -> bool {
    row.chars().all(|c| c == ' ' || super::lines::SEPARATORS.contains(&c))
}

/// Drops blank columns at the sides, where they cannot be cells.
fn drop_padding(rows: &mut [Row], width: Option<usize>) -> Result<(), Fault> {
    let blanks = |row: &Row, from_end: bool| {
        let is_blank = |cell: &&&str| cell.is_empty();
        if from_end {
            row.1.iter().rev().take_while(is_blank).count()
        } else {
            row.1.iter().take_while(is_blank).count()
        }
    };
    let bare = |row: &Row| blanks(row, false)..row.1.len() - blanks(row, true);
    let wanted = width.unwrap_or(bare(&rows[0]).len());
    let is_covered = |cell: &&str| ["H", "h", "#", "?", ".", "_", "-"].contains(cell);
    let is_solid =
        rows.iter().all(|row| bare(row).len() == wanted && !row.1[bare(row)].contains(&""));
    if is_solid && (width.is_some() || rows.iter().flat_map(|row| &row.1).any(is_covered)) {
        // A blank column could be one of zeros, unless zeros are written, or it touches a covered cell.
        let is_indented =
            rows.iter().all(|row| blanks(row, false) > 0 && !is_covered(&row.1[bare(row).start]));
        if width.is_none() && is_indented && !rows.iter().any(|row| row.1.contains(&"0")) {
            return Err(Fault::invalid(
                "the blank first column is ambiguous: it could be a margin or opened 0s. Write 0 in it, or take it out",
            ));
        }
        rows.iter_mut().for_each(|row| row.1 = row.1[bare(row)].to_vec());
    }
    for (_, row) in rows {
        while width.is_some_and(|width| row.len() > width) && row.last() == Some(&"") {
            row.pop();
        }
    }
    Ok(())
}

/// The width.
fn measure(rows: &[Row], header: Option<Shape>) -> Result<usize, Fault> {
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
    Ok(width)
}
