//! Boards that can be won without a guess.
//!
//! Boards are dealt until one can, which makes all such boards equally likely. Where that takes too
//! long, one board is repaired instead: wherever a solver is stuck, mines are moved to free it.

use oddsmith_core::{Control, Stop};

use crate::board::{Board, Tile};
use crate::player::{Halt, Mind, Player};
use crate::random::Random;
use crate::{Fault, FirstClick, Layout, Point, Shape};

/// As in MBF.
const LONGEST_SIDE: usize = 255;
/// About how many cells may be opened on boards that are then thrown away.
const DEALING_WORK: usize = 3_000_000;
/// How many repairs may be made, and how many cells they may look at in all.
const MOST_REPAIRS: usize = 100_000;
const REPAIR_WORK: usize = 1_500_000_000;

#[derive(Clone, Debug)]
pub struct NoGuess {
    pub layout: Layout,
    /// Whether every board without a guess was as likely as this one.
    pub uniform: bool,
}

/// A board that is won from `start` by proofs alone.
pub fn no_guess(
    shape: Shape,
    start: Point,
    rule: FirstClick,
    random: &mut Random,
    control: &Control,
) -> Result<NoGuess, Fault> {
    if shape.width.max(shape.height) > LONGEST_SIDE {
        return Err(Fault::invalid(format!(
            "a board without guesses may be {LONGEST_SIDE}x{LONGEST_SIDE} at most"
        )));
    }
    shape.check(start)?;
    let (first, rule) =
        (shape.cell(start), if rule == FirstClick::Any { FirstClick::Safe } else { rule });
    let spared = rule.spared(shape, first)?;
    if let Some(layout) = deal(shape, first, &spared, random, control)? {
        return Ok(NoGuess { layout, uniform: true });
    }
    let spared = FirstClick::Opening.spared(shape, first).unwrap_or(spared);
    let layout = repair(shape, first, &spared, random, control)?.ok_or_else(|| {
        let (x, y) = start;
        Stop::limit(
            format!("no {shape} board was found that can be won from {x},{y} without a guess"),
            "ask for fewer mines, or another start",
        )
    })?;
    Ok(NoGuess { layout, uniform: false })
}

fn deal(
    shape: Shape,
    first: usize,
    spared: &[usize],
    random: &mut Random,
    control: &Control,
) -> Result<Option<Layout>, Stop> {
    let (mut mind, mut work) = (Mind::new(Player::Greedy), 0);
    // The first numbers that are known to prove nothing.
    let mut useless = [false; 9];
    while work < DEALING_WORK {
        let layout = Layout::deal(shape, spared, random);
        let number = usize::from(layout.number(first));
        work += 5 + shape.area() / 32;
        if useless[number] {
            continue;
        }
        control.tick("cells tried", work as u64, None)?;
        let mut board = Board::new(shape);
        board.mark(first, false);
        if mind.play_safe(&mut board, &layout, control)? == Halt::Won {
            return Ok(Some(layout));
        }
        useless[number] = board.opened == 1;
        // Each count passes over the whole board, so a cell of a large one costs more.
        work += (20 + board.opened) * (1 + shape.area() / 2_000);
    }
    Ok(None)
}

/// Solves and repairs the board again and again, since a repair may spoil an earlier proof, until it is
/// solved with no repair.
fn repair(
    shape: Shape,
    first: usize,
    spared: &[usize],
    random: &mut Random,
    control: &Control,
) -> Result<Option<Layout>, Stop> {
    let mut layout = Layout::deal(shape, spared, random);
    let (most, mut repairs) = (MOST_REPAIRS.min(REPAIR_WORK / shape.span()), 0);
    loop {
        let (mut board, before) = (Board::new(shape), repairs);
        board.mark(first, false);
        while !solve_by_pairs(&mut board, &layout) {
            repairs += 1;
            if repairs > most {
                return Ok(None);
            }
            control.tick("repairs", repairs as u64, None)?;
            if !move_mines(&board, &mut layout, spared, random) {
                layout = Layout::deal(shape, spared, random);
                break;
            }
            board = renumbered(&board, &layout);
        }
        if repairs == before {
            return Ok(Some(layout));
        }
    }
}

/// Opens all that single clues and pairs of clues prove. Returns whether that wins.
fn solve_by_pairs(board: &mut Board, layout: &Layout) -> bool {
    loop {
        layout.open_safe_cells(board);
        board.settle().expect("the numbers come from the layout");
        if board.safe.is_empty() {
            return board.is_won();
        }
    }
}

/// Makes a clue's unknown neighbours all safe or all mines, by swaps with cells elsewhere. With no clue
/// left, mines wall in the unknown cells, and it breaks the wall. Returns whether it could.
fn move_mines(board: &Board, layout: &mut Layout, spared: &[usize], random: &mut Random) -> bool {
    let shape = board.shape;
    let touches = |cell: usize, tile: Tile| {
        shape.around(cell).iter().any(|&other| board.tiles[other] == tile)
    };
    let clues: Vec<usize> = board.clues().collect();
    let (group, moved): (Vec<usize>, Vec<usize>) = if clues.is_empty() {
        let in_wall = |&cell: &usize| {
            board.tiles[cell] == Tile::Mine
                && board.unknown_around[cell] != 0
                && touches(cell, Tile::Open)
        };
        let wall: Vec<usize> = shape.cells().filter(in_wall).collect();
        let Some(&brick) = wall.get(random.below(wall.len())) else { return false };
        (vec![brick], vec![brick])
    } else {
        let group: Vec<usize> =
            board.unknown_neighbours(clues[random.below(clues.len())]).collect();
        let (mines, safe): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|&&cell| layout.mines[cell]);
        let fill = safe.len() < mines.len() && !safe.iter().any(|cell| spared.contains(cell));
        (group, if fill { safe } else { mines })
    };
    let mine = layout.mines[moved[0]];
    let usable = |&cell: &usize| {
        layout.mines[cell] != mine && !group.contains(&cell) && !spared.contains(&cell)
    };
    // A swap with a cell that no number has seen spoils no proof, and one with an unknown cell few.
    let mut partners: Vec<usize> = board.unknown_cells().filter(usable).collect();
    let unseen: Vec<usize> =
        partners.iter().copied().filter(|&cell| !touches(cell, Tile::Open)).collect();
    if unseen.len() >= moved.len() {
        partners = unseen;
    } else if partners.len() < moved.len() {
        partners = shape.cells().filter(usable).collect();
    }
    if partners.len() < moved.len() {
        return false;
    }
    for (&cell, &partner) in moved.iter().zip(random.choose(&mut partners, moved.len())) {
        layout.mines.swap(cell, partner);
    }
    true
}

/// The board that knows the same cells of a changed layout.
fn renumbered(board: &Board, layout: &Layout) -> Board {
    let tile = |cell: usize| match board.tiles[cell] {
        Tile::Unknown => (Tile::Unknown, 0),
        _ if layout.mines[cell] => (Tile::Mine, 0),
        _ => (Tile::Open, layout.number(cell)),
    };
    Board::from_tiles(board.shape, board.shape.cells().map(tile))
}
