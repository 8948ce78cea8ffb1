//! The arithmetic that turns an outlook into the network's rows.

use fearless_simd::prelude::*;

use super::{CellRow, Facts, Features, NOOK};
use crate::board::Board;
use crate::player::chain::Chain;
use crate::player::lanes::{Lanes, Vector, VectorExt};
use crate::player::outlook::{CLEAR, Outlook, SEA, far_class};

/// A risk this close to 0 or 1 counts as settled.
const SETTLED: f32 = 2e-5;

impl Features {
    /// Fills the rows for an outlook of the prepared position, with or without a click.
    #[inline(always)]
    pub fn describe<S: Simd>(
        &mut self,
        simd: S,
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
        self.find_facts(simd, outlook);
        let traps = self.find_traps(simd, outlook);
        self.cells.clear();
        for index in 0..self.watched.len() {
            if Some(self.watched[index]) != click {
                let row = self.cell_row(simd, board, outlook, self.watched[index]);
                self.cells.push(row);
            }
        }
        self.describe_board(simd, chain, outlook, traps);
        if let Some(cell) = click {
            self.classes[cell] = far_class(chain, cell) as u32;
            board.unknown_neighbours(cell).for_each(|other| self.classes[other] -= 1);
            self.watched.truncate(watched);
        }
    }

    #[inline(always)]
    fn find_facts<S: Simd>(&mut self, simd: S, outlook: &Outlook) {
        self.facts.clear();
        let zero = Vector::splat(simd, 0.0);
        for (class, risk) in outlook.risks.iter().enumerate() {
            let risk = risk.load(simd);
            let solid = risk.complement().below(SETTLED);
            let safe = if class == CLEAR { zero } else { risk.below(SETTLED) };
            let doubtful = if class == CLEAR { zero } else { (solid + safe).complement() };
            self.facts.push(Facts {
                safe: safe.store(),
                solid: solid.store(),
                doubtful: doubtful.store(),
                risk: (risk * doubtful).store(),
                sea: if class == SEA { doubtful } else { zero }.store(),
                tightness: (doubtful * (1.0 / outlook.sizes[class].max(1) as f32)).store(),
            });
        }
    }

    /// Estimates each trap's chance as though its cells were independent. Returns the logarithm of the
    /// chance of surviving the pairs, and the sum over the blocks.
    #[inline(always)]
    fn find_traps<S: Simd>(&mut self, simd: S, outlook: &Outlook) -> [Vector<S>; 2] {
        for &cell in &self.watched {
            self.traps[cell] = [Lanes::ZERO; 2];
        }
        let (mut survival, mut blocks) = (Vector::splat(simd, 1.0), Vector::splat(simd, 0.0));
        for &(pair, ends) in &self.pairs {
            let class = self.classes[pair[0]] as usize;
            if class != self.classes[pair[1]] as usize {
                continue;
            }
            // The chance of one mine in the two, if the group's total varies as little as it can.
            let (risk, size) =
                (self.facts[class].risk.load(simd), outlook.sizes[class].max(2) as f32);
            let fraction = (risk * size).fraction();
            let spread = fraction * fraction.complement() * (1.0 / (size * size));
            let mut chance =
                (risk * risk.complement() - spread).max(0.0) * (2.0 * size / (size - 1.0));
            for cell in ends {
                chance *= outlook.risks[self.classes[cell] as usize].load(simd);
            }
            survival *= (chance * 0.5).complement();
            for cell in pair {
                self.traps[cell][0] += chance;
            }
        }
        for &(block, corners) in &self.blocks {
            let mut chance = Vector::splat(simd, 256.0);
            for cell in block {
                let risk = self.facts[self.classes[cell] as usize].risk.load(simd);
                chance *= risk * risk.complement();
            }
            for cell in corners {
                chance *= outlook.risks[self.classes[cell] as usize].load(simd);
            }
            blocks += chance;
            for cell in block {
                self.traps[cell][1] += chance;
            }
        }
        [survival.max(1e-6).rough_ln(), blocks]
    }

    #[inline(always)]
    fn cell_row<S: Simd>(&self, simd: S, board: &Board, outlook: &Outlook, cell: usize) -> CellRow {
        let class = self.classes[cell] as usize;
        let own = &self.facts[class];
        let [mut safe, mut doubtful, mut sea, mut mines, mut squares, mut worst] =
            [Vector::splat(simd, 0.0); 6];
        let (mut clear, mut best, mut tightness) =
            (Vector::splat(simd, 1.0), Vector::splat(simd, 1.0), Vector::splat(simd, 0.0));
        let (around, mut opened, mut alike) = (board.shape.around(cell), 0, 0);
        for other in around {
            opened += u8::from(self.classes[other] as usize == CLEAR);
            alike += u8::from(self.classes[other] as usize == class);
            let facts = &self.facts[self.classes[other] as usize];
            safe += facts.safe.load(simd);
            doubtful += facts.doubtful.load(simd);
            sea += facts.sea.load(simd);
            mines += facts.risk.load(simd);
            squares += facts.risk.load(simd) * facts.risk.load(simd);
            worst = worst.max(facts.risk.load(simd));
            best = best.min(facts.risk.load(simd) + facts.doubtful.load(simd).complement());
            tightness += facts.tightness.load(simd);
            clear *= facts.risk.load(simd).complement();
        }
        let mut beside = Vector::splat(simd, 0.0);
        for side in [1, 3, 4, 6] {
            beside += self.facts[self.classes[around[side]] as usize].doubtful.load(simd);
        }
        let risk = own.risk.load(simd);
        let on_frontier = mines - sea * self.facts[SEA].risk.load(simd);
        let size = outlook.sizes[class] as f32;
        let inland = sea.below(0.5);
        let alone = doubtful.below(0.5);
        let values = [
            own.safe.load(simd),
            risk * 2.0,
            (risk * 5.0).complement().max(0.0) * own.doubtful.load(simd),
            sea * 0.3,
            inland,
            (doubtful - sea) * 0.3,
            (clear - alone) * 2.0,
            mines - squares,
            whole(mines) * inland,
            whole(mines + risk) * inland,
            alone,
            safe * 0.5,
            worst,
            self.traps[cell][0].load(simd) * 2.0,
            self.traps[cell][1].load(simd) * 2.0,
            Vector::splat(simd, if class == SEA { -0.5 } else { 1.0 / size }),
            Vector::splat(simd, f32::from(opened) * 0.3),
            Vector::splat(simd, f32::from(alike) * 0.4),
            tightness * 0.4,
            best.min(0.5) * 2.0,
            beside * 0.4,
            whole(on_frontier),
            whole(on_frontier + risk),
            whole(risk * size) * own.doubtful.load(simd),
        ];
        CellRow { present: own.solid.load(simd).complement().store(), values: store_all(&values) }
    }

    #[inline(always)]
    fn describe_board<S: Simd>(
        &mut self,
        simd: S,
        chain: &Chain,
        outlook: &Outlook,
        traps: [Vector<S>; 2],
    ) {
        let [mut safe, mut doubtful, mut mines] = [Vector::splat(simd, 0.0); 3];
        let (mut least, mut second) = (Vector::splat(simd, 1.0), Vector::splat(simd, 1.0));
        for (facts, &size) in self.facts.iter().zip(&outlook.sizes).filter(|(_, size)| **size > 0) {
            safe += facts.safe.load(simd) * size as f32;
            doubtful += facts.doubtful.load(simd) * size as f32;
            mines += facts.risk.load(simd) * size as f32;
            let risk = facts.risk.load(simd) + facts.doubtful.load(simd).complement();
            second = second.min(least.max(risk));
            least = least.min(risk);
        }
        let sea = self.facts[SEA].doubtful.load(simd) * outlook.sizes[SEA] as f32;
        let ln_layouts =
            (outlook.chances.load(simd).max(1e-30).rough_ln() + chain.ln_layouts as f32).max(0.0);
        let stuck = safe.below(0.5);
        let density = mines / doubtful.max(1.0);
        self.doubtful = doubtful.store();
        // Sizes are capped near the expert board's, past which the network has seen nothing.
        self.board = store_all(&[
            doubtful.min(500.0) * (1.0 / 250.0),
            (doubtful.min(500.0) + 1.0).rough_ln() * 0.4 - 1.5,
            mines.min(120.0) * density * density * 0.3,
            (density - 0.2) * 6.0,
            (self.facts[SEA].risk.load(simd) - 0.2) * sea.min(1.0) * 6.0,
            (sea.min(500.0) + 1.0).rough_ln() * 0.4 - 1.2,
            (ln_layouts.min(260.0) + 1.0).rough_ln() * 0.6 - 1.8,
            Vector::splat(simd, 2.0) / (ln_layouts + 1.0),
            stuck,
            safe / (safe + 2.0) * 2.0,
            least.min(0.5) * stuck * 5.0,
            second.min(0.5) * stuck * 4.0,
            least.min(0.5) * 3.0,
            traps[0] * 3.0,
            traps[1].min(2.0) * 2.0,
            sea.min(self.sea_edge.min(90) as f32) * (1.0 / 50.0),
        ]);
    }
}

/// Near 1 where some cells hold a whole number of mines on average, and so likely always do. A cell with
/// only such neighbours is dead, and one with a few more in the sea tells about those alone.
#[inline(always)]
fn whole<S: Simd>(mines: Vector<S>) -> Vector<S> {
    (mines.fraction() * 12.0).complement().max(0.0)
}

#[inline(always)]
fn store_all<S: Simd, const N: usize>(vectors: &[Vector<S>; N]) -> [Lanes; N] {
    let mut stored = [Lanes::ZERO; N];
    for (lanes, vector) in stored.iter_mut().zip(vectors) {
        *lanes = vector.store();
    }
    stored
}
