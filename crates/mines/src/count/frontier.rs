//! The clues of a board, and its unknown cells grouped by the clues they touch.

use std::ops::Deref;

use crate::board::Board;

/// Stands for no clue or no group.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Frontier {
    pub clues: Vec<Clue>,
    pub groups: Vec<Group>,
    /// Each cell's group, or [`NONE`]. The unknown cells in no group are the *sea*.
    pub group_of: Vec<u32>,
    /// How many cells the groups hold.
    pub size: usize,
    clue_of: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Clue {
    pub cell: u32,
    /// Mines among its `size` unknown neighbours.
    pub need: u8,
    pub size: u8,
    pub groups: Few,
}

/// Cells that touch the same clues, so that only their number of mines matters.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub cells: Few,
    pub clues: Few,
}

impl Frontier {
    /// Starts over with these clues, none of which may need fewer than 0 mines.
    pub fn rebuild(&mut self, board: &Board, clues: impl Iterator<Item = usize>) {
        self.clear(board.shape.span());
        clues.for_each(|cell| {
            self.clue_of[cell] = self.clues.len() as u32;
            self.clues.push(Clue {
                cell: cell as u32,
                need: board.need[cell] as u8,
                size: board.unknown_around[cell].count_ones() as u8,
                groups: Few::default(),
            });
        });
        for index in 0..self.clues.len() {
            // The cells of a group share their first clue, so they are all found in the same round.
            let first_new = self.groups.len();
            for cell in board.unknown_neighbours(self.clues[index].cell as usize) {
                if self.group_of[cell] == NONE {
                    self.place(board, cell, first_new);
                }
            }
        }
    }

    fn place(&mut self, board: &Board, cell: usize, first_new: usize) {
        let mut clues = Few::default();
        for other in board.shape.around(cell) {
            clues.push_if(self.clue_of[other], self.clue_of[other] != NONE);
        }
        let known =
            (first_new..self.groups.len()).find(|&group| *self.groups[group].clues == *clues);
        let group = known.unwrap_or_else(|| {
            for &clue in &*clues {
                self.clues[clue as usize].groups.push_if(self.groups.len() as u32, true);
            }
            self.groups.push(Group { cells: Few::default(), clues });
            self.groups.len() - 1
        });
        self.groups[group].cells.push_if(cell as u32, true);
        self.group_of[cell] = group as u32;
        self.size += 1;
    }

    fn clear(&mut self, span: usize) {
        for clue in self.clues.drain(..) {
            self.clue_of[clue.cell as usize] = NONE;
        }
        for group in self.groups.drain(..) {
            group.cells().for_each(|cell| self.group_of[cell] = NONE);
        }
        self.clue_of.resize(span, NONE);
        self.group_of.resize(span, NONE);
        self.size = 0;
    }

    /// The unknown cells that touch no clue.
    pub fn sea<'a>(&'a self, board: &'a Board) -> impl Iterator<Item = usize> + 'a {
        board.unknown_cells().filter(|&cell| self.group_of[cell] == NONE)
    }
}

impl Group {
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(|&cell| cell as usize)
    }

    pub fn size(&self) -> usize {
        self.cells.len()
    }
}

/// At most eight numbers: nothing on a board has more neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub struct Few {
    items: [u32; 8],
    len: u32,
}

impl Few {
    /// Takes a condition so that callers need no branch, which would be unpredictable.
    #[inline(always)]
    fn push_if(&mut self, item: u32, wanted: bool) {
        self.items[self.len as usize & 7] = item;
        self.len += u32::from(wanted);
    }
}

impl Deref for Few {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.items[..self.len.min(8) as usize]
    }
}
