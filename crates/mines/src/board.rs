//! What a player knows of a board, and the deductions that need no counting.

use crate::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Covered, and not known to be either of the next two.
    Unknown,
    Safe,
    Mine,
    Open,
    Wall,
}

/// The numbers seen and what follows from them. It holds no layout, so a player cannot peek.
#[derive(Clone, Debug)]
pub struct Board {
    pub shape: Shape,
    pub tiles: Vec<Tile>,
    /// A cell's number (0 while covered), less the known mines around it.
    pub need: Vec<i8>,
    /// A bit for each unknown neighbour, in the order of [`Shape::around`].
    pub unknown_around: Vec<u8>,
    pub unknown: usize,
    pub known_mines: usize,
    pub opened: usize,
    /// Cells proved safe, for whoever plays to open.
    pub safe: Vec<u32>,
    /// Clues that changed since they were last looked at alone, and since they were last compared.
    changed: Vec<u32>,
    uncompared: Vec<u32>,
}

/// No layout fits.
#[derive(Clone, Copy, Debug)]
pub struct Contradiction;

impl Board {
    pub fn new(shape: Shape) -> Board {
        let mut tiles = vec![Tile::Wall; shape.span()];
        let mut unknown_around = vec![0; shape.span()];
        for y in 0..shape.height {
            let (first, last) = (shape.cell((0, y)), shape.cell((shape.width - 1, y)));
            let above = if y == 0 { 0 } else { 0b111 };
            let below = if y + 1 == shape.height { 0 } else { 0b1110_0000 };
            tiles[first..=last].fill(Tile::Unknown);
            unknown_around[first..=last].fill(above | 0b1_1000 | below);
            unknown_around[first] &= !0b0010_1001;
            unknown_around[last] &= !0b1001_0100;
        }
        Board {
            shape,
            tiles,
            need: vec![0; shape.span()],
            unknown_around,
            unknown: shape.area(),
            known_mines: 0,
            opened: 0,
            safe: Vec::new(),
            changed: Vec::new(),
            uncompared: Vec::new(),
        }
    }

    /// A board on which each cell, in reading order, is the given tile with the given number.
    pub fn from_tiles(shape: Shape, mut cells: impl Iterator<Item = (Tile, u8)>) -> Board {
        let mut board = Board::new(shape);
        for y in 0..shape.height {
            for (cell, (tile, number)) in
                (shape.cell((0, y))..shape.cell((shape.width, y))).zip(&mut cells)
            {
                (board.tiles[cell], board.need[cell]) = (tile, number as i8);
            }
        }
        let count = |wanted: Tile| board.tiles.iter().filter(|&&tile| tile == wanted).count();
        (board.unknown, board.known_mines) = (count(Tile::Unknown), count(Tile::Mine));
        board.opened = count(Tile::Open);
        // One pass for each side, over whole rows at once. It also passes over walls, which is harmless.
        let (first, last) = (shape.cell((0, 0)), shape.cell((shape.width - 1, shape.height - 1)));
        board.unknown_around.fill(0);
        for (side, start) in shape.around(first).into_iter().enumerate() {
            let cells =
                board.unknown_around[first..=last].iter_mut().zip(&mut board.need[first..=last]);
            for ((unknown, need), &tile) in cells.zip(&board.tiles[start..]) {
                *unknown |= u8::from(tile == Tile::Unknown) << side;
                *need -= i8::from(tile == Tile::Mine);
            }
        }
        let unmet = |&cell: &usize| {
            (board.tiles[cell] == Tile::Open)
                & (board.unknown_around[cell] | board.need[cell] as u8 != 0)
        };
        board.changed = (first..=last).filter(unmet).map(|cell| cell as u32).collect();
        board
    }

    /// Mines among the unknown cells: negative if too many are flagged.
    pub fn mines_left(&self) -> i64 {
        self.shape.mines as i64 - self.known_mines as i64
    }

    pub fn is_won(&self) -> bool {
        self.opened + self.shape.mines == self.shape.area()
    }

    pub fn is_unknown(&self, cell: usize) -> bool {
        self.tiles[cell] == Tile::Unknown
    }

    /// Whether the cell is a number that still has unknown neighbours.
    pub fn is_clue(&self, cell: usize) -> bool {
        self.tiles[cell] == Tile::Open && self.unknown_around[cell] != 0
    }

    pub fn clues(&self) -> impl Iterator<Item = usize> {
        let cells = self.tiles.iter().zip(&self.unknown_around).enumerate();
        cells
            .filter(|&(_, (&tile, &bits))| (tile == Tile::Open) & (bits != 0))
            .map(|(cell, _)| cell)
    }

    pub fn unknown_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.tiles.len()).filter(|&cell| self.is_unknown(cell))
    }

    #[inline(always)]
    pub fn unknown_neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + use<> {
        let around = self.shape.around(cell);
        set_bits(self.unknown_around[cell].into()).map(move |bit| around[bit & 7])
    }

    /// The number on an opened cell.
    pub fn number(&self, cell: usize) -> u8 {
        let mines =
            self.shape.around(cell).into_iter().filter(|&other| self.tiles[other] == Tile::Mine);
        (self.need[cell] + mines.count() as i8) as u8
    }

    /// Shows the number on a covered cell.
    pub fn open(&mut self, cell: usize, number: u8) {
        if self.is_unknown(cell) {
            self.decide(cell, Tile::Safe);
        }
        self.tiles[cell] = Tile::Open;
        self.need[cell] += number as i8;
        self.opened += 1;
        self.changed.push(cell as u32);
    }

    /// Records what an unknown cell is.
    pub fn mark(&mut self, cell: usize, mine: bool) {
        self.decide(cell, if mine { Tile::Mine } else { Tile::Safe });
        if !mine {
            self.safe.push(cell as u32);
        }
    }

    /// Makes a marked cell unknown again.
    pub fn unmark(&mut self, cell: usize) {
        let mine = self.tiles[cell] == Tile::Mine;
        self.tiles[cell] = Tile::Unknown;
        self.unknown += 1;
        self.known_mines -= usize::from(mine);
        for (side, other) in self.shape.around(cell).into_iter().enumerate() {
            self.unknown_around[other] |= 0x80 >> side;
            self.need[other] += i8::from(mine);
        }
    }

    /// Drops the lists of safe cells and of clues to look at.
    pub fn forget_work(&mut self) {
        self.safe.clear();
        self.changed.clear();
        self.uncompared.clear();
    }

    fn decide(&mut self, cell: usize, tile: Tile) {
        let mine = tile == Tile::Mine;
        self.tiles[cell] = tile;
        self.unknown -= 1;
        self.known_mines += usize::from(mine);
        let mut opened = 0;
        let around = self.shape.around(cell);
        for (side, other) in around.into_iter().enumerate() {
            self.unknown_around[other] &= !(0x80 >> side);
            self.need[other] -= i8::from(mine);
            opened |= u64::from(self.tiles[other] == Tile::Open) << side;
        }
        self.changed.extend(set_bits(opened).map(|side| around[side & 7] as u32));
    }

    /// Marks all that single clues and pairs of clues prove.
    pub fn settle(&mut self) -> Result<(), Contradiction> {
        self.settle_singles()?;
        while self.settle_a_pair() {
            self.settle_singles()?;
        }
        Ok(())
    }

    /// Marks the neighbours of every clue that needs none of them or all of them.
    pub fn settle_singles(&mut self) -> Result<(), Contradiction> {
        while let Some(clue) = self.changed.pop() {
            let cell = clue as usize;
            let (need, room) = (self.need[cell], self.unknown_around[cell].count_ones() as i8);
            if need < 0 || need > room {
                return Err(Contradiction);
            }
            if need == 0 || need == room {
                for other in self.unknown_neighbours(cell) {
                    self.mark(other, need > 0);
                }
            } else {
                self.uncompared.push(clue);
            }
        }
        Ok(())
    }

    /// Looks for two clues whose needs differ by all the cells that only the needier one touches.
    /// Returns whether it marked anything.
    pub fn settle_a_pair(&mut self) -> bool {
        // Neighbours are drawn on a 7x7 picture, 8 bits to a row, with the first clue in the middle.
        let picture = |bits: u8| {
            let bits = u64::from(bits);
            bits & 7 | (bits & 8) << 5 | (bits & 16) << 6 | (bits >> 5) << 16
        };
        let stride = self.shape.stride();
        while let Some(&clue) = self.uncompared.last() {
            let first = clue as usize;
            let own = picture(self.unknown_around[first]) << 18;
            for (row, column) in (0..if own == 0 { 0 } else { 25 }).map(|at| (at / 5, at % 5)) {
                let second = (first + row * stride + column).wrapping_sub(2 * stride + 2);
                if second >= self.tiles.len() || !self.is_clue(second) {
                    continue;
                }
                let other = picture(self.unknown_around[second]) << (8 * row + column);
                let gap = i32::from(self.need[first] - self.need[second]);
                let (mines, safe) = match (own & !other, other & !own) {
                    (0, 0) => continue,
                    (here, there) if gap == here.count_ones() as i32 => (here, there),
                    (here, there) if -gap == there.count_ones() as i32 => (there, here),
                    _ => continue,
                };
                for bit in set_bits(mines | safe) {
                    let cell = first + bit / 8 * stride + bit % 8 - 3 * stride - 3;
                    self.mark(cell, mines >> bit & 1 == 1);
                }
                return true;
            }
            self.uncompared.pop();
        }
        false
    }
}

/// The places of the ones in `bits`, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
