//! Finds a few clues that cannot all hold: to show why a position is impossible, or why a cell is certain.

use oddsmith_core::{Control, Stop};

use crate::board::{Board, Tile};
use crate::count::join::possible_totals;
use crate::count::part::Part;
use crate::count::weight::Wide;
use crate::count::{BUDGET, Survey};
use crate::{Cell, Fault, Point, Position};

/// Why a cell is certain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub mine: bool,
    /// With the flags, these are enough. None can be left out, unless the board is huge.
    pub clues: Vec<Point>,
    /// Whether the total of mines is needed too.
    pub uses_total: bool,
}

/// How many cells may be looked at in all while shortening a list of clues.
const SHORTENING_WORK: usize = 200_000_000;

/// Proves that a covered cell is a mine, or that it is safe, if it is. The position must be possible.
pub fn explain(
    position: &Position,
    point: Point,
    mine: bool,
    control: &Control,
) -> Result<Option<Proof>, Stop> {
    let mut case = Case::new(position, control);
    case.tiles[point.1 * position.shape.width + point.0] =
        (if mine { Tile::Safe } else { Tile::Mine }, 0);
    let clues = by_distance(relevant_clues(position), point);
    for uses_total in [false, true] {
        case.uses_total = uses_total;
        if let Some(enough) = case.shortest_refuted_start(&clues)? {
            return Ok(Some(Proof {
                mine,
                clues: case.shorten(clues[..enough].to_vec())?,
                uses_total,
            }));
        }
    }
    Ok(None)
}

/// Says what is wrong with a position that no layout fits.
pub fn impossible(position: &Position, control: &Control) -> Fault {
    diagnose(position, control).unwrap_or_else(Fault::from)
}

fn diagnose(position: &Position, control: &Control) -> Result<Fault, Stop> {
    let (case, clues) = (Case::new(position, control), relevant_clues(position));
    let Some(enough) = case.shortest_refuted_start(&clues)? else {
        return Ok(Fault::Impossible { message: case.describe_totals(&clues)?, clues: Vec::new() });
    };
    let nearest = by_distance(clues[..enough].to_vec(), clues[enough - 1]);
    let enough = case.shortest_refuted_start(&nearest)?.unwrap_or(enough);
    let clues = case.shorten(nearest[..enough].to_vec())?;
    let (board, shape) = (position.board(), position.shape);
    let name = |&(x, y): &Point| format!("the {} at {x},{y}", board.number(shape.cell((x, y))));
    let flags = |point: &Point| {
        shape
            .around(shape.cell(*point))
            .into_iter()
            .filter(|&cell| board.tiles[cell] == Tile::Mine)
            .count()
    };
    let mut message = match &clues[..] {
        [clue] if board.need[shape.cell(*clue)] < 0 => {
            format!("{} touches {}", name(clue), counted(flags(clue), "flag"))
        }
        [clue] => {
            let covered = board.unknown_neighbours(shape.cell(*clue)).count() + flags(clue);
            format!("{} touches only {}", name(clue), counted(covered, "covered cell"))
        }
        [first, second] => format!("{} and {} cannot both hold", name(first), name(second)),
        _ => format!("{} cannot all hold", listed(clues.iter().map(name).collect(), "and")),
    };
    if clues.iter().any(|clue| flags(clue) > 0) {
        message += " (flags are trusted)";
    }
    Ok(Fault::Impossible { message: format!("no layout fits: {message}"), clues })
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn listed(mut items: Vec<String>, conjunction: &str) -> String {
    const SHOWN: usize = 12;
    if items.len() > SHOWN {
        let more = items.split_off(SHOWN - 1).len();
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// The opened cells that say something, in reading order.
fn relevant_clues(position: &Position) -> Vec<Point> {
    let board = position.board();
    let speaks = |&cell: &usize| {
        board.is_clue(cell) || board.tiles[cell] == Tile::Open && board.need[cell] != 0
    };
    position.shape.cells().filter(speaks).map(|cell| position.shape.point(cell)).collect()
}

fn by_distance(mut clues: Vec<Point>, centre: Point) -> Vec<Point> {
    clues.sort_by_key(|clue| clue.0.abs_diff(centre.0).pow(2) + clue.1.abs_diff(centre.1).pow(2));
    clues
}

/// A position with its numbers hidden, to be tried with some of them.
struct Case<'a> {
    position: &'a Position,
    tiles: Vec<(Tile, u8)>,
    uses_total: bool,
    control: &'a Control,
}

/// The totals of mines that some clues allow, as runs, and whether all of them surely fit.
type Allowed = (Vec<(usize, usize)>, bool);

impl<'a> Case<'a> {
    fn new(position: &'a Position, control: &'a Control) -> Case<'a> {
        let hidden = |cell: &Cell| match cell {
            Cell::Covered => (Tile::Unknown, 0),
            Cell::Flagged => (Tile::Mine, 0),
            Cell::Opened(_) => (Tile::Safe, 0),
        };
        Case {
            position,
            tiles: position.cells.iter().map(hidden).collect(),
            uses_total: false,
            control,
        }
    }

    fn allowed(&self, clues: &[Point]) -> Result<Allowed, Stop> {
        self.control.tick("clues", clues.len() as u64, None)?;
        let mut tiles = self.tiles.clone();
        for &(x, y) in clues {
            if let Cell::Opened(number) = self.position.at((x, y)) {
                tiles[y * self.position.shape.width + x] = (Tile::Open, number);
            }
        }
        let mut board = Board::from_tiles(self.position.shape, tiles.into_iter());
        let survey =
            if board.settle().is_ok() { Survey::new(&board, BUDGET, self.control)? } else { None };
        let Some(mut survey) = survey else { return Ok((Vec::new(), true)) };
        let totals: Vec<_> = survey.take_parts::<Wide>().iter().map(Part::totals).collect();
        let runs = possible_totals(&totals, survey.sea + survey.wide_cells().count()).into_iter();
        let known = board.known_mines;
        Ok((runs.map(|(low, high)| (low + known, high + known)).collect(), survey.wide.is_empty()))
    }

    fn is_refuted_by(&self, clues: &[Point]) -> Result<bool, Stop> {
        let fits = |&(low, high): &(usize, usize)| {
            !self.uses_total || (low..=high).contains(&self.position.shape.mines)
        };
        Ok(!self.allowed(clues)?.0.iter().any(fits))
    }

    /// How many clues from the start of the list refute the case, if the whole list does.
    fn shortest_refuted_start(&self, clues: &[Point]) -> Result<Option<usize>, Stop> {
        let (mut low, mut high) = (0, 0);
        while !self.is_refuted_by(&clues[..high])? {
            if high == clues.len() {
                return Ok(None);
            }
            (low, high) = (high + 1, clues.len().min(2 * high + 1));
        }
        while low < high {
            let middle = (low + high) / 2;
            if self.is_refuted_by(&clues[..middle])? { high = middle } else { low = middle + 1 }
        }
        Ok(Some(high))
    }

    /// Leaves out all the clues it can, the last ones first, in ever shorter stretches.
    fn shorten(&self, mut clues: Vec<Point>) -> Result<Vec<Point>, Stop> {
        let mut tries = SHORTENING_WORK / self.tiles.len().max(10_000);
        let mut stretch = clues.len();
        while stretch > 1 {
            stretch = stretch.div_ceil(2);
            let mut end = clues.len();
            while end > 0 && tries > 0 {
                let start = end.saturating_sub(stretch);
                let without = [&clues[..start], &clues[end..]].concat();
                if self.is_refuted_by(&without)? {
                    clues = without;
                }
                (end, tries) = (start, tries - 1);
            }
        }
        clues.sort_by_key(|&(x, y)| (y, x));
        Ok(clues)
    }

    fn describe_totals(&self, clues: &[Point]) -> Result<String, Stop> {
        let ((runs, sure), mines) = (self.allowed(clues)?, self.position.shape.mines);
        let run = |&(low, high): &(usize, usize)| {
            if low == high { low.to_string() } else { format!("{low} to {high}") }
        };
        if runs.iter().any(|&(low, high)| (low..=high).contains(&mines)) {
            return Ok("no layout fits: some of the numbers contradict each other".to_owned());
        }
        let flagged = self.position.cells.contains(&Cell::Flagged);
        Ok(format!(
            "no layout has {}: the numbers{} allow a total of {}{}",
            counted(mines, "mine"),
            if flagged { " and flags" } else { "" },
            if sure { "" } else { "at most " },
            listed(runs.iter().map(run).collect(), "or"),
        ))
    }
}
