//! Describes the positions of an outlook to the network: a row of numbers for each cell that
//! matters, and one for the board.

mod rows;

use super::chain::Chain;
use super::lanes::Lanes;
use super::outlook::{CLEAR, SEA, SOLID, far_class};
use crate::board::{Board, Tile};

pub const CELL_FEATURES: usize = 24;
pub const BOARD_FEATURES: usize = 16;

/// A sea cell with at most this many unknown neighbours is a nook, and gets a row of its own.
pub const NOOK: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Features {
    pub cells: Vec<CellRow>,
    pub board: [Lanes; BOARD_FEATURES],
    /// How many cells are neither safe nor mines for sure.
    pub doubtful: Lanes,
    /// Each cell's class, before any click.
    classes: Vec<u32>,
    /// The frontier and the nooks.
    pub watched: Vec<usize>,
    /// Two cells that no number tells apart yet, and the six cells that could.
    pairs: Vec<([usize; 2], [usize; 6])>,
    /// The same for a 2x2 block, which only the cells off its corners can tell from its mirror image.
    blocks: Vec<([usize; 4], [usize; 4])>,
    sea_edge: usize,
    facts: Vec<Facts>,
    /// For each cell, the chance that it is in a pair, and in a block, that needs a blind guess.
    traps: Vec<[Lanes; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct CellRow {
    /// 0 in the lanes where the cell is a mine for sure, and 1 in the others.
    pub present: Lanes,
    pub values: [Lanes; CELL_FEATURES],
}

/// What a cell of some class adds to the rows of its neighbours.
#[derive(Clone, Copy, Debug)]
struct Facts {
    safe: Lanes,
    solid: Lanes,
    doubtful: Lanes,
    /// 0 unless the cell is doubtful.
    risk: Lanes,
    /// As `doubtful`, but only in the sea.
    sea: Lanes,
    /// As `doubtful`, divided by the size of the class: a cell alone in its class tells the most.
    tightness: Lanes,
}

impl Features {
    /// Notes all that does not depend on the click.
    pub fn prepare(&mut self, board: &Board, chain: &Chain) {
        self.classes.clear();
        self.classes.extend(board.tiles.iter().map(|tile| match tile {
            Tile::Unknown => SEA as u32,
            Tile::Mine | Tile::Wall => SOLID as u32,
            Tile::Open | Tile::Safe => CLEAR as u32,
        }));
        self.watched.clear();
        for cell in chain.frontier.groups.iter().flat_map(|group| group.cells()) {
            self.classes[cell] = far_class(chain, cell) as u32;
            self.watched.push(cell);
        }
        self.sea_edge = 0;
        for (cell, (&class, &around)) in self.classes.iter().zip(&board.unknown_around).enumerate()
        {
            if (class == SEA as u32) & (around != 0xff) {
                self.sea_edge += 1;
                if around.count_ones() <= NOOK {
                    self.watched.push(cell);
                }
            }
        }
        self.traps.resize(board.tiles.len(), [Lanes::ZERO; 2]);
        self.pairs.clear();
        self.blocks.clear();
        let stride = board.shape.stride();
        for index in 0..self.watched.len() {
            let cell = self.watched[index];
            for (along, across) in [(1, stride), (stride, 1)] {
                self.note_pair(board, cell, along, across);
                self.note_pair(board, cell - along, along, across);
            }
            for corner in [cell, cell - 1, cell - stride, cell - stride - 1] {
                self.note_block(board, corner);
            }
        }
    }

    /// Whether these cells could all be mines, and at most `doubts` of them are still unknown.
    fn may_be_solid(&self, cells: &[usize], doubts: usize) -> bool {
        let classes = cells.iter().map(|&cell| self.classes[cell] as usize);
        classes.map(|class| [doubts + 1, 0, 1][class.min(SEA)]).sum::<usize>() <= doubts
    }

    fn note_pair(&mut self, board: &Board, first: usize, along: usize, across: usize) {
        let pair = [first, first + along];
        if pair.iter().all(|&cell| board.is_unknown(cell)) {
            let (before, after) = (first - along, first + 2 * along);
            let ends =
                [before - across, before, before + across, after - across, after, after + across];
            if self.may_be_solid(&ends, 4) && self.pairs.iter().all(|known| known.0 != pair) {
                self.pairs.push((pair, ends));
            }
        }
    }

    fn note_block(&mut self, board: &Board, first: usize) {
        let stride = board.shape.stride();
        let block = [first, first + 1, first + stride, first + stride + 1];
        if block.iter().all(|&cell| board.is_unknown(cell)) {
            let (above, below) = (first - stride - 1, first + 2 * stride - 1);
            let corners = [above, above + 3, below, below + 3];
            if self.may_be_solid(&corners, 2) && self.blocks.iter().all(|known| known.0 != block) {
                self.blocks.push((block, corners));
            }
        }
    }

    /// In the first lane of the last description, the chance that a watched cell needs a blind guess.
    pub fn trap(&self, cell: usize) -> f32 {
        self.traps[cell][0].0[0] + 0.5 * self.traps[cell][1].0[0]
    }
}
