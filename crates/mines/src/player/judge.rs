//! Values the clicks of one position by looking at what each would show.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::chain::Chain;
use super::features::Features;
use super::lanes::{Lanes, VectorExt};
use super::network::Network;
use super::outlook::Outlook;
use crate::Shape;
use crate::board::Board;
use crate::count::frontier::NONE;

/// Past this share of mines the network has seen no games, and a formula takes its place.
pub const DENSE: f64 = 0.3;

/// How the layouts that can be won grow with the layouts there are, as a power. On a dense board it
/// pays to split the layouts finely, since few can be won of any one kind.
pub fn growth(shape: Shape) -> f64 {
    if shape.density() <= DENSE { 1.0 } else { (1.1 - 0.8 * shape.density()).max(0.3) }
}

#[derive(Clone, Debug)]
pub struct Judge {
    pub chain: Chain,
    pub outlook: Outlook,
    pub features: Features,
    pub network: Arc<Network>,
    level: Level,
}

/// A click and what may come of it.
#[derive(Clone, Copy, Debug)]
pub struct Click {
    pub cell: usize,
    /// The estimated chance of winning with it. On a dense board it only ranks the clicks.
    pub value: f32,
    /// For each number of mines among its unknown neighbours: the chance, and the position's value.
    pub chances: Lanes,
    pub values: Lanes,
    /// Whether its number is known already.
    pub dead: bool,
}

impl Judge {
    pub fn new(network: Arc<Network>) -> Judge {
        let (chain, outlook, features) = Default::default();
        Judge { chain, outlook, features, network, level: Level::new() }
    }

    /// Gets ready to value clicks on `board`, which the chain has counted and linked.
    pub fn prepare(&mut self, board: &Board) {
        self.features.prepare(board, &self.chain);
        self.outlook.present(&self.chain);
        dispatch!(self.level, simd => self.features.describe(simd, board, &self.chain, &self.outlook, None));
    }

    /// The network's estimate of the position itself. Call it right after `prepare`.
    pub fn estimate(&self) -> f32 {
        dispatch!(self.level, simd => self.network.estimate(simd, &self.features)[0])
    }

    /// Values the `width` most promising living guesses, best first. Call it right after `prepare`.
    pub fn rank(&mut self, board: &Board, width: usize, margin: f32) -> Vec<Click> {
        let mut clicks: Vec<Click> = Vec::with_capacity(width + 1);
        let (mut living, mut bar) = (0, 0.0);
        for (promise, cell) in self.shortlist(board) {
            if living == width || promise < bar {
                break;
            }
            let click = self.value(board, cell);
            if !click.dead {
                bar = f32::max(bar, promise * (1.0 - margin));
                living += 1;
            }
            clicks.push(click);
        }
        clicks.retain(|click| !click.dead || living == 0);
        clicks.sort_by(|a, b| b.value.total_cmp(&a.value));
        clicks
    }

    /// The guesses worth a look, by a rough promise: safety, the chance of showing no mine around, and
    /// the chance that a mine there would have been hit later anyway.
    fn shortlist(&self, board: &Board) -> Vec<(f32, usize)> {
        let chain = &self.chain;
        let mut cells = self.features.watched.clone();
        let watched = cells.len();
        let mut listed = vec![false; board.tiles.len()];
        cells.iter().for_each(|&cell| listed[cell] = true);
        for index in 0..chain.frontier.size {
            let next_out = board.unknown_neighbours(cells[index]);
            cells.extend(next_out.filter(|&cell| !std::mem::replace(&mut listed[cell], true)));
        }
        // Of the sea's other cells, one on an edge and one inside stand for the rest.
        for neighbours in [5, 8] {
            let plain = |&cell: &usize| {
                board.unknown_around[cell].count_ones() == neighbours && !listed[cell]
            };
            cells.extend(board.unknown_cells().find(plain));
        }
        let promise = |(index, cell): (usize, usize)| {
            let (mut clear, mut sea) = (1.0, 0.0);
            for other in board.unknown_neighbours(cell) {
                clear *= 1.0 - chain.risk(other).chance as f32;
                sea += f32::from(chain.frontier.group_of[other] == NONE);
            }
            let trap = if index < watched { self.features.trap(cell).min(1.0) } else { 0.0 };
            let safety = 1.0 - chain.risk(cell).chance as f32;
            (safety * (1.0 + 0.1 * clear - 0.008 * sea) / (1.0 - 0.5 * trap), cell)
        };
        let doubtful = cells
            .into_iter()
            .enumerate()
            .filter(|&(_, cell)| chain.risk(cell).proved != Some(true));
        let mut ranked: Vec<(f32, usize)> = doubtful.map(promise).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        ranked
    }

    /// Values a click on an unknown cell.
    pub fn value(&mut self, board: &Board, cell: usize) -> Click {
        let values = dispatch!(self.level, simd => self.look(simd, board, cell));
        let chances = self.outlook.chances;
        let safety = 1.0 - self.chain.risk(cell).chance as f32;
        // An 8 has no lane. Its chance is what is left over, and it is valued like a 7.
        let eight =
            Some(safety - chances.0.iter().sum::<f32>()).filter(|&left| left > 1e-4).unwrap_or(0.0);
        let outcomes = chances.0.into_iter().zip(values.0).chain([(eight, values.0[7])]);
        let outcomes = outcomes.filter(|&(chance, _)| chance > 0.0);
        let value = match growth(board.shape) as f32 {
            1.0 => outcomes.clone().map(|(chance, value)| chance * value).sum(),
            power => {
                outcomes.clone().map(|(chance, value)| libm::powf(chance, power) * value).sum()
            }
        };
        Click { cell, value, chances, values, dead: outcomes.count() < 2 }
    }

    /// The chance that the click last valued is safe and proves another cell safe.
    pub fn progress(&self) -> f32 {
        let (chances, outlook) = (&self.outlook.chances, &self.outlook);
        let safe_cells =
            dispatch!(self.level, simd => outlook.least_risk_and_safe_cells(simd).1.store());
        chances.0.iter().zip(safe_cells.0).map(|(chance, cells)| chance * cells.min(1.0)).sum()
    }

    #[inline(always)]
    fn look<S: Simd>(&mut self, simd: S, board: &Board, cell: usize) -> Lanes {
        self.outlook.click(simd, board, &self.chain, cell);
        if board.shape.density() > DENSE {
            let (least, safe_cells) = self.outlook.least_risk_and_safe_cells(simd);
            // Fitted on 9x9 with 30 to 73 mines: the next click's safety counts half, and each safe cell a tenth.
            return (least.complement().max(0.01).sqrt() * (safe_cells.min(4.0) * 0.1 + 1.0))
                .store();
        }
        self.features.describe(simd, board, &self.chain, &self.outlook, Some(cell));
        self.network.estimate(simd, &self.features).store()
    }
}
