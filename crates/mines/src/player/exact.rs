//! Guesses that are provably best: the endgame, sealed regions, and 50/50s that nothing can resolve.

use std::ops::Range;

use super::chain::Chain;
use super::endgame::{Endgame, MAX_CELLS, for_each_subset};
use crate::board::{Board, Tile};

/// How large a position may be to be solved exactly.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub layouts: usize,
    pub work: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Solved {
    pub cell: usize,
    pub wins: u32,
    pub layouts: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Exact {
    endgame: Endgame,
    cells: Vec<usize>,
    layouts: Vec<u128>,
}

impl Exact {
    /// Solves the whole position, if it is small enough.
    pub fn endgame(&mut self, board: &Board, chain: &Chain, reach: Reach) -> Option<Solved> {
        if chain.layouts() > reach.layouts as f64 || board.unknown > MAX_CELLS {
            return None;
        }
        self.take_cells(chain, 0..chain.stages.len());
        self.cells.extend(chain.frontier.sea(board));
        self.solve(board, chain, 0..chain.stages.len(), reach)
    }

    /// After [`Exact::endgame`] has solved a position, the layouts won by starting on `cell`.
    pub fn wins_from(&mut self, cell: usize, reach: Reach) -> Option<u32> {
        let Some(index) = self.cells.iter().position(|&unknown| unknown == cell) else {
            // It is a known mine.
            return Some(0);
        };
        self.endgame.wins_from(index, 0, reach.work).ok().map(Option::unwrap_or_default)
    }

    /// Solves a component that touches no other unknown cell and holds a known number of mines.
    /// Nothing elsewhere can tell anything about it, nor it about anything elsewhere.
    pub fn sealed(&mut self, board: &Board, chain: &Chain, reach: Reach) -> Option<Solved> {
        let span = |stage: usize| match chain.graph.layers.get(stage) {
            Some(layer) => {
                chain.graph.nodes[chain.graph.edges[layer.edges.start].from as usize].span
            }
            None => chain.graph.end().span,
        };
        for stages in chain.order.components.iter().filter(|s| span(s.start) == span(s.end)) {
            self.take_cells(chain, stages.clone());
            let inside =
                |&cell: &usize| board.unknown_neighbours(cell).all(|c| self.cells.contains(&c));
            if self.cells.len() <= MAX_CELLS
                && self.cells.iter().all(inside)
                && let Some(solved) = self.solve(board, chain, stages.clone(), reach)
            {
                return Some(solved);
            }
        }
        None
    }

    fn take_cells(&mut self, chain: &Chain, stages: Range<usize>) {
        let groups = chain.stages[stages].iter().map(|stage| &chain.frontier.groups[stage.group]);
        self.cells.clear();
        self.cells.extend(groups.flat_map(|group| group.cells()));
    }

    fn solve(
        &mut self,
        board: &Board,
        chain: &Chain,
        stages: Range<usize>,
        reach: Reach,
    ) -> Option<Solved> {
        let start = chain.stages.get(stages.start).map_or(0, |s| chain.steps[s.steps.start].from);
        self.layouts.clear();
        self.list(chain, stages, start, 0, 0, reach.layouts);
        if self.layouts.len() > reach.layouts {
            return None;
        }
        self.endgame.load(board.shape, &self.cells, &self.layouts);
        let (wins, index) = self.endgame.best(reach.work).ok()?;
        Some(Solved { cell: self.cells[index], wins, layouts: self.layouts.len() as u32 })
    }

    /// Lists the layouts that go on from `node` with `mines` in the first `placed` cells. Cells left
    /// after the stages are the sea. It stops soon after passing `limit`.
    fn list(
        &mut self,
        chain: &Chain,
        stages: Range<usize>,
        node: u32,
        placed: usize,
        mines: u128,
        limit: usize,
    ) {
        if self.layouts.len() > limit {
            return;
        }
        if !stages.is_empty() {
            let stage = &chain.stages[stages.start];
            for step in chain.steps_from(stage, node) {
                for_each_subset(stage.size, step.mines as usize, &mut |subset| {
                    let (rest, mines) = (stages.start + 1..stages.end, mines | subset << placed);
                    self.list(chain, rest, step.to, placed + stage.size, mines, limit);
                });
            }
        } else if placed == self.cells.len() {
            self.layouts.push(mines);
        } else {
            let left = chain.mines_left - mines.count_ones() as usize;
            for_each_subset(chain.sea, left, &mut |subset| {
                self.layouts.push(mines | subset << placed)
            });
        }
    }
}

/// A cell that is safe or else in a 50/50 that no number will ever resolve. Waiting cannot make it
/// safer, and the number it shows may help elsewhere.
pub fn unavoidable(board: &Board, chain: &Chain) -> Option<usize> {
    find_unavoidable(board, chain, |_| true)
}

/// Whether `cell` is such a cell, so that nothing is lost by opening it now.
pub fn is_unavoidable(board: &Board, chain: &Chain, cell: usize) -> bool {
    find_unavoidable(board, chain, |other| other == cell).is_some()
}

fn find_unavoidable(board: &Board, chain: &Chain, wanted: impl Fn(usize) -> bool) -> Option<usize> {
    let mut pairs = Vec::new();
    for stage in chain.stages.iter().filter(|stage| stage.most == 1) {
        let cells = &chain.frontier.groups[stage.group].cells;
        for (index, &first) in cells.iter().enumerate() {
            pairs.extend(cells[..index].iter().map(|&second| [first as usize, second as usize]));
        }
    }
    pairs.retain(|&[first, second]| wanted(first) || wanted(second));
    let twins = pairs.iter().find(|pair| is_blind(board, &[(pair[0], 1), (pair[1], -1)]));
    if let Some(&pair) = twins {
        return pair.into_iter().min();
    }

    // Clues with one mine in two cells link cells into runs that can lie in just two ways.
    let links = chain.frontier.clues.iter().filter(|clue| (clue.size, clue.need) == (2, 1));
    let mut links: Vec<Vec<usize>> =
        links.map(|clue| board.unknown_neighbours(clue.cell as usize).collect()).collect();
    while let Some(link) = links.pop() {
        let mut run = vec![(link[0], 1), (link[1], -1)];
        let mut next = 0;
        while let Some(&(cell, side)) = run.get(next) {
            next += 1;
            for link in links.extract_if(.., |link| link.contains(&cell)) {
                let other = link[0] + link[1] - cell;
                if run.iter().all(|member| member.0 != other) {
                    run.push((other, -side));
                }
            }
        }
        if run.iter().any(|member| wanted(member.0)) && is_blind(board, &run) {
            return run.iter().map(|member| member.0).min();
        }
    }
    None
}

/// Whether moving the mines from the cells on side 1 to those on side -1 changes neither the total
/// nor the number of any other cell.
fn is_blind(board: &Board, cells: &[(usize, i32)]) -> bool {
    let sees_no_change = |witness: usize| {
        matches!(board.tiles[witness], Tile::Mine | Tile::Wall)
            || cells.iter().any(|member| member.0 == witness)
            || {
                let around = board.shape.around(witness);
                cells.iter().filter(|m| around.contains(&m.0)).map(|m| m.1).sum::<i32>() == 0
            }
    };
    cells.iter().map(|member| member.1).sum::<i32>() == 0
        && cells.iter().all(|member| board.shape.around(member.0).into_iter().all(sees_no_change))
}
