//! A random walk among the layouts of components too wide to count.
//!
//! Each step forgets a patch of cells, counts the ways to fill it given all around it, and draws one.
//! Patches of every size and outline occur, so long chains of forced cells can turn over too.

use oddsmith_core::Stop;

use crate::board::{Board, Tile};
use crate::count::Survey;
use crate::count::frontier::Frontier;
use crate::count::graph::{Builder, Graph};
use crate::count::join::Totals;
use crate::count::order::Order;
use crate::count::part::Part;
use crate::count::weight::Wide;
use crate::random::Random;

/// Scans made before any layout is used.
const WARM_UP: usize = 24;
/// The usual patch has this many cells. One patch in eight has twice as many, and so on.
const PATCH: usize = 36;
const LARGEST_PATCH: usize = 576;
const PATCH_BUDGET: usize = 20_000;

pub struct WideRegion<'a> {
    pub survey: &'a Survey,
    board: &'a Board,
    cells: Vec<usize>,
    mines_left: usize,
    /// For each number of mines in the region: the nearest that the rest of the board allows, and the
    /// logarithm of the rest's layouts then.
    nearest: Vec<(usize, f64)>,
}

impl<'a> WideRegion<'a> {
    pub fn new(
        board: &'a Board,
        survey: &'a Survey,
        rest: &Totals<Wide>,
        mines_left: usize,
    ) -> WideRegion<'a> {
        let cells: Vec<usize> = survey.wide_cells().collect();
        let mut allowed: Vec<_> =
            rest.terms().map(|(mines, ways)| (mines_left - mines, ways.log2())).collect();
        allowed.reverse();
        let closest = |total: usize| {
            let above = allowed.partition_point(|entry| entry.0 < total).min(allowed.len() - 1);
            std::cmp::min_by_key(allowed[above], allowed[above.saturating_sub(1)], |entry| {
                entry.0.abs_diff(total)
            })
        };
        WideRegion {
            survey,
            board,
            nearest: (0..=cells.len()).map(closest).collect(),
            cells,
            mines_left,
        }
    }

    pub fn not_found() -> Stop {
        Stop::limit(
            "this position is too wide to count, and a search found no layout that fits it",
            "check its numbers and its total of mines",
        )
    }
}

pub struct Walk<'a> {
    region: &'a WideRegion<'a>,
    /// Every cell of the region is marked as a mine or as safe.
    board: Board,
    total: usize,
    /// The walk may stray to totals that the rest of the board forbids, to get about more freely. This
    /// factor for a mine, as a power of 2, is tuned during the warm-up so that it strays evenly.
    tilt: f64,
    random: Random,
    frontier: Frontier,
    order: Order,
    builder: Builder,
    graph: Graph,
    listed: Vec<bool>,
}

impl<'a> Walk<'a> {
    /// Finds a layout by local search, and walks until it is forgotten.
    pub fn start(
        region: &'a WideRegion,
        random: Random,
        tick: &impl Fn() -> Result<(), Stop>,
    ) -> Result<Walk<'a>, Stop> {
        let (frontier, order, builder, graph) = Default::default();
        let (board, listed) = (region.board.clone(), vec![false; region.board.tiles.len()]);
        let mut walk = Walk {
            region,
            board,
            total: 0,
            tilt: 0.0,
            random,
            frontier,
            order,
            builder,
            graph,
            listed,
        };
        let density = region.mines_left as f64 / region.board.unknown as f64;
        for &cell in &region.cells {
            let mine = walk.random.unit() < density;
            walk.board.mark(cell, mine);
        }
        walk.satisfy_clues(tick)?;
        walk.total = walk.mines().count();
        let steps = WARM_UP * walk.steps_in_a_scan().max(16);
        for step in 0..steps {
            walk.step(tick)?;
            let excess = walk.total as f64 - region.nearest[walk.total].0 as f64;
            let pace = if 2 * step < steps { 0.02 } else { 0.004 };
            walk.tilt = (walk.tilt - pace * excess.clamp(-1.0, 1.0)).clamp(-12.0, 12.0);
        }
        Ok(walk)
    }

    /// Flips cells around unmet clues, favouring flips that help, until every clue is met.
    fn satisfy_clues(&mut self, tick: &impl Fn() -> Result<(), Stop>) -> Result<(), Stop> {
        // How much less likely a flip is for each unit that it adds to the clues' misses.
        const RELUCTANCE: f64 = 1.6;
        let original = self.region.board;
        let mut unmet = self.clues_around(&self.region.cells);
        unmet.iter().for_each(|&clue| self.listed[clue] = true);
        for flips in 0..200_000 + 3_000 * self.region.cells.len() {
            if flips % 4096 == 0 {
                tick()?;
            }
            let clue = loop {
                let at = self.random.below(unmet.len());
                match unmet.get(at) {
                    None => return Ok(()),
                    Some(&clue) if self.board.need[clue] != 0 => break clue,
                    Some(_) => self.listed[unmet.swap_remove(at)] = false,
                }
            };
            let (board, add) = (&self.board, self.board.need[clue] > 0);
            let clues_of = |cell: usize| {
                original.shape.around(cell).into_iter().filter(|&c| original.is_clue(c))
            };
            let (mut cells, mut weights, mut count) = ([0; 8], [0.0; 8], 0);
            for cell in
                original.unknown_neighbours(clue).filter(|&c| (board.tiles[c] == Tile::Mine) != add)
            {
                let helped =
                    |clue: usize| if add { board.need[clue] > 0 } else { board.need[clue] < 0 };
                let gain: f64 =
                    clues_of(cell).map(|clue| if helped(clue) { 1.0 } else { -1.0 }).sum();
                (cells[count], weights[count]) = (cell, libm::exp(RELUCTANCE * gain));
                count += 1;
            }
            let cell = cells[self.random.weighted(weights.into_iter())];
            self.board.unmark(cell);
            self.board.mark(cell, add);
            self.board.forget_work();
            unmet.extend(
                clues_of(cell).filter(|&clue| !std::mem::replace(&mut self.listed[clue], true)),
            );
        }
        Err(WideRegion::not_found())
    }

    fn clues_around(&self, cells: &[usize]) -> Vec<usize> {
        let around = cells.iter().flat_map(|&cell| self.board.shape.around(cell));
        let mut clues: Vec<usize> =
            around.filter(|&cell| self.region.board.is_clue(cell)).collect();
        clues.sort_unstable();
        clues.dedup();
        clues
    }

    fn steps_in_a_scan(&self) -> usize {
        (3 * self.region.cells.len()).div_ceil(2 * PATCH)
    }

    /// Redraws each cell about twice.
    pub fn scan(&mut self, tick: &impl Fn() -> Result<(), Stop>) -> Result<(), Stop> {
        (0..self.steps_in_a_scan()).try_for_each(|_| self.step(tick))
    }

    /// The mines that the present layout leaves, if the rest of the board can hold that many.
    pub fn left_for_the_rest(&self) -> Option<usize> {
        (self.region.nearest[self.total].0 == self.total)
            .then(|| self.region.mines_left - self.total)
    }

    pub fn mines(&self) -> impl Iterator<Item = usize> {
        self.region.cells.iter().copied().filter(|&cell| self.board.tiles[cell] == Tile::Mine)
    }

    fn step(&mut self, tick: &impl Fn() -> Result<(), Stop>) -> Result<(), Stop> {
        if self.random.below(64) == 0 {
            tick()?;
        }
        let (patch, mut mines) = self.forget_a_patch();
        let clues = self.clues_around(&patch);
        self.frontier.rebuild(&self.board, clues.into_iter());
        self.order.rebuild(&self.frontier);
        // Whether a patch is too wide depends only on what lies around it, so skipping it is fair.
        if self
            .builder
            .build(&mut self.graph, &self.frontier, &self.order.groups, PATCH_BUDGET)
            .is_ok()
        {
            let mut part = Part::<f64>::new(std::mem::take(&mut self.graph));
            part.prepare_draws();
            let (totals, elsewhere) = (part.totals(), self.total - mines.len());
            let logs: Vec<f64> = (totals.least..=totals.most())
                .map(|own| self.log_weight(elsewhere + own))
                .collect();
            let top =
                totals.terms().map(|(own, _)| logs[own - totals.least]).fold(f64::MIN, f64::max);
            let weights = totals
                .weights
                .iter()
                .zip(&logs)
                .map(|(ways, log)| ways * libm::exp2((log - top).min(0.0)));
            let own = totals.least + self.random.weighted(weights);
            mines.clear();
            part.draw(&self.frontier, own, &mut self.random, |cell| mines.push(cell));
            (self.total, self.graph) = (elsewhere + own, part.graph);
        }
        mines.into_iter().for_each(|cell| self.board.mark(cell, true));
        for cell in patch {
            if self.board.is_unknown(cell) {
                self.board.mark(cell, false);
            }
        }
        self.board.forget_work();
        Ok(())
    }

    fn log_weight(&self, total: usize) -> f64 {
        let (allowed, log_ways) = self.region.nearest[total];
        let excess = total as f64 - allowed as f64;
        log_ways + self.tilt * excess - 1.5 * excess.abs()
    }

    /// Unmarks cells clue by clue outward from a random one. Returns them, and those that were mines.
    fn forget_a_patch(&mut self) -> (Vec<usize>, Vec<usize>) {
        let original = self.region.board;
        let mut size = PATCH;
        while size < LARGEST_PATCH && self.random.below(8) == 0 {
            size *= 2;
        }
        let (mut patch, mut mines) = (Vec::with_capacity(size + 8), Vec::new());
        let mut waiting = Vec::with_capacity(4 * size);
        let clues_of =
            |cell: usize| original.shape.around(cell).into_iter().filter(|&c| original.is_clue(c));
        waiting.extend(clues_of(self.region.cells[self.random.below(self.region.cells.len())]));
        while patch.len() < size && !waiting.is_empty() {
            let clue = waiting.swap_remove(self.random.below(waiting.len()));
            for cell in original.unknown_neighbours(clue) {
                if !self.board.is_unknown(cell) {
                    mines.extend((self.board.tiles[cell] == Tile::Mine).then_some(cell));
                    patch.push(cell);
                    self.board.unmark(cell);
                    waiting.extend(clues_of(cell).filter(|&other| other != clue));
                }
            }
        }
        (patch, mines)
    }
}
