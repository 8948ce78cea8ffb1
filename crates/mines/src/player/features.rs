//! Describes the positions of an outlook to the network: a row of numbers for each cell that
//! matters, and one for the board.

use super::chain::Chain;
use super::lanes::Lanes;
use super::outlook::{CLEAR, Outlook, SEA, SOLID, far_class};
use crate::board::{Board, Tile};

pub const CELL_FEATURES: usize = 24;
pub const BOARD_FEATURES: usize = 16;

/// A risk this close to 0 or 1 counts as settled.
const SETTLED: f32 = 2e-5;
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

    /// Fills the rows for an outlook of the prepared position, with or without a click.
    #[inline(always)]
    pub fn describe(
        &mut self,
        board: &Board,
        chain: &Chain,
        outlook: &Outlook,
        click: Option<usize>,
    ) {
        let watched = self.watched.len();
        if let Some(cell) = click {
            self.classes[cell] = CLEAR as u32;
            for other in board.unknown_neighbours(cell) {
                if self.classes[other] == SEA as u32
                    && board.unknown_around[other].count_ones() > NOOK
                {
                    self.watched.push(other);
                }
                self.classes[other] += 1;
            }
        }
        self.find_facts(outlook);
        let traps = self.find_traps(outlook);
        self.cells.clear();
        for index in 0..self.watched.len() {
            if Some(self.watched[index]) != click {
                let row = self.cell_row(board, outlook, self.watched[index]);
                self.cells.push(row);
            }
        }
        self.describe_board(chain, outlook, traps);
        if let Some(cell) = click {
            self.classes[cell] = far_class(chain, cell) as u32;
            board.unknown_neighbours(cell).for_each(|other| self.classes[other] -= 1);
            self.watched.truncate(watched);
        }
    }

    /// In the first lane of the last description, the chance that a watched cell needs a blind guess.
    pub fn trap(&self, cell: usize) -> f32 {
        self.traps[cell][0].0[0] + 0.5 * self.traps[cell][1].0[0]
    }

    #[inline(always)]
    fn find_facts(&mut self, outlook: &Outlook) {
        self.facts.clear();
        for (class, &risk) in outlook.risks.iter().enumerate() {
            let solid = risk.complement().below(SETTLED);
            let safe = if class == CLEAR { Lanes::ZERO } else { risk.below(SETTLED) };
            let doubtful = if class == CLEAR { Lanes::ZERO } else { (solid + safe).complement() };
            let sea = if class == SEA { doubtful } else { Lanes::ZERO };
            let tightness = doubtful * (1.0 / outlook.sizes[class].max(1) as f32);
            self.facts.push(Facts { safe, solid, doubtful, risk: risk * doubtful, sea, tightness });
        }
    }

    /// Estimates each trap's chance as though its cells were independent. Returns the logarithm of the
    /// chance of surviving the pairs, and the sum over the blocks.
    #[inline(always)]
    fn find_traps(&mut self, outlook: &Outlook) -> [Lanes; 2] {
        for &cell in &self.watched {
            self.traps[cell] = [Lanes::ZERO; 2];
        }
        let (mut survival, mut blocks) = (Lanes::ONE, Lanes::ZERO);
        for &(pair, ends) in &self.pairs {
            let class = self.classes[pair[0]] as usize;
            if class != self.classes[pair[1]] as usize {
                continue;
            }
            // The chance of one mine in the two, if the group's total varies as little as it can.
            let (risk, size) = (self.facts[class].risk, outlook.sizes[class].max(2) as f32);
            let fraction = (risk * size).fraction();
            let spread = fraction * fraction.complement() * (1.0 / (size * size));
            let mut chance =
                (risk * risk.complement() - spread).max(0.0) * (2.0 * size / (size - 1.0));
            for cell in ends {
                chance = chance * outlook.risks[self.classes[cell] as usize];
            }
            survival = survival * (chance * 0.5).complement();
            for cell in pair {
                self.traps[cell][0] += chance;
            }
        }
        for &(block, corners) in &self.blocks {
            let mut chance = Lanes::all(256.0);
            for cell in block {
                let risk = self.facts[self.classes[cell] as usize].risk;
                chance = chance * risk * risk.complement();
            }
            for cell in corners {
                chance = chance * outlook.risks[self.classes[cell] as usize];
            }
            blocks += chance;
            for cell in block {
                self.traps[cell][1] += chance;
            }
        }
        [survival.max(1e-6).ln(), blocks]
    }

    #[inline(always)]
    fn cell_row(&self, board: &Board, outlook: &Outlook, cell: usize) -> CellRow {
        let class = self.classes[cell] as usize;
        let own = &self.facts[class];
        let [mut safe, mut doubtful, mut sea, mut mines, mut squares, mut worst] = [Lanes::ZERO; 6];
        let (mut clear, mut best, mut tightness) = (Lanes::ONE, Lanes::ONE, Lanes::ZERO);
        let (around, mut opened, mut alike) = (board.shape.around(cell), 0, 0);
        for other in around {
            opened += u8::from(self.classes[other] as usize == CLEAR);
            alike += u8::from(self.classes[other] as usize == class);
            let facts = &self.facts[self.classes[other] as usize];
            safe += facts.safe;
            doubtful += facts.doubtful;
            sea += facts.sea;
            mines += facts.risk;
            squares += facts.risk * facts.risk;
            worst = worst.max(facts.risk);
            best = best.min(facts.risk + facts.doubtful.complement());
            tightness += facts.tightness;
            clear = clear * facts.risk.complement();
        }
        let side = |side: usize| self.facts[self.classes[around[side]] as usize].doubtful;
        let on_frontier = mines - sea * self.facts[SEA].risk;
        let size = outlook.sizes[class] as f32;
        let inland = sea.below(0.5);
        // Cells that hold a whole number of mines on average likely always do. A cell with only such
        // neighbours is dead, and one with a few more in the sea tells about those alone.
        let whole = |mines: Lanes| (mines.fraction() * 12.0).complement().max(0.0);
        let alone = doubtful.below(0.5);
        let values = [
            own.safe,
            own.risk * 2.0,
            (own.risk * 5.0).complement().max(0.0) * own.doubtful,
            sea * 0.3,
            inland,
            (doubtful - sea) * 0.3,
            (clear - alone) * 2.0,
            mines - squares,
            whole(mines) * inland,
            whole(mines + own.risk) * inland,
            alone,
            safe * 0.5,
            worst,
            self.traps[cell][0] * 2.0,
            self.traps[cell][1] * 2.0,
            Lanes::all(if class == SEA { -0.5 } else { 1.0 / size }),
            Lanes::all(f32::from(opened) * 0.3),
            Lanes::all(f32::from(alike) * 0.4),
            tightness * 0.4,
            best.min(0.5) * 2.0,
            (side(1) + side(3) + side(4) + side(6)) * 0.4,
            whole(on_frontier),
            whole(on_frontier + own.risk),
            whole(own.risk * size) * own.doubtful,
        ];
        CellRow { present: own.solid.complement(), values }
    }

    #[inline(always)]
    fn describe_board(&mut self, chain: &Chain, outlook: &Outlook, traps: [Lanes; 2]) {
        let [mut safe, mut doubtful, mut mines] = [Lanes::ZERO; 3];
        let (mut least, mut second) = (Lanes::ONE, Lanes::ONE);
        for (facts, &size) in self.facts.iter().zip(&outlook.sizes).filter(|(_, size)| **size > 0) {
            safe += facts.safe * size as f32;
            doubtful += facts.doubtful * size as f32;
            mines += facts.risk * size as f32;
            let risk = facts.risk + facts.doubtful.complement();
            second = second.min(least.max(risk));
            least = least.min(risk);
        }
        let sea = self.facts[SEA].doubtful * outlook.sizes[SEA] as f32;
        let ln_layouts = (outlook.chances.max(1e-30).ln() + chain.ln_layouts as f32).max(0.0);
        let stuck = safe.below(0.5);
        let density = mines / doubtful.max(1.0);
        self.doubtful = doubtful;
        // Sizes are capped near the expert board's, past which the network has seen nothing.
        self.board = [
            doubtful.min(500.0) * (1.0 / 250.0),
            (doubtful.min(500.0) + 1.0).ln() * 0.4 - 1.5,
            mines.min(120.0) * density * density * 0.3,
            (density - 0.2) * 6.0,
            (self.facts[SEA].risk - 0.2) * sea.min(1.0) * 6.0,
            (sea.min(500.0) + 1.0).ln() * 0.4 - 1.2,
            (ln_layouts.min(260.0) + 1.0).ln() * 0.6 - 1.8,
            Lanes::all(2.0) / (ln_layouts + 1.0),
            stuck,
            safe / (safe + 2.0) * 2.0,
            least.min(0.5) * stuck * 5.0,
            second.min(0.5) * stuck * 4.0,
            least.min(0.5) * 3.0,
            traps[0] * 3.0,
            traps[1].min(2.0) * 2.0,
            sea.min(self.sea_edge.min(90) as f32) * (1.0 / 50.0),
        ];
    }
}
