//! A position's layouts as one Markov chain, small enough to ask many questions of.
//!
//! The chain is the graph of the whole frontier with the mines so far made part of each node. Its
//! steps carry true conditional chances, the sea's share of the mines included.

use std::ops::Range;

use crate::Layout;
use crate::board::Board;
use crate::count::frontier::Frontier;
use crate::count::graph::{Builder, CHOOSE, Failure, Graph};
use crate::count::order::Order;
use crate::random::Random;

/// The most nodes a chain may have. Larger positions go to the general counter.
const BUDGET: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub frontier: Frontier,
    pub order: Order,
    pub graph: Graph,
    /// One for each group, in the order of the walk. Set by [`Chain::link`], as are `steps`.
    pub stages: Vec<Stage>,
    pub steps: Vec<Step>,
    /// The chance of passing through each node.
    pub reach: Vec<f64>,
    /// For each group, its cells' chance of a mine, and what is proved of them.
    pub risks: Vec<Risk>,
    pub sea: usize,
    pub sea_risk: Risk,
    pub mines_left: usize,
    pub ln_layouts: f64,
    builder: Builder,
    /// For each node, the layouts that go on from it, up to a common factor.
    onward: Vec<f64>,
    ln_factorial: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub group: usize,
    pub size: usize,
    /// The most mines the group can hold.
    pub most: usize,
    pub steps: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub from: u32,
    pub to: u32,
    pub chance: f32,
    pub mines: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Risk {
    pub chance: f64,
    /// Whether the cell is a mine, if that is proved.
    pub proved: Option<bool>,
}

impl Risk {
    /// From the weights of the layouts with and without the mine, of which 0 means there are none.
    fn of(mine: f64, safe: f64) -> Risk {
        let proved = (mine == 0.0 || safe == 0.0).then_some(safe == 0.0);
        Risk { chance: if mine == 0.0 { 0.0 } else { mine / (mine + safe) }, proved }
    }
}

impl Chain {
    /// Counts the layouts of `board` and each cell's risk.
    pub fn count(&mut self, board: &Board) -> Result<(), Failure> {
        self.frontier.rebuild(board, board.clues());
        self.order.rebuild(&self.frontier);
        self.builder.build(&mut self.graph, &self.frontier, &self.order.groups, BUDGET)?;
        self.sea = board.unknown - self.frontier.size;
        self.mines_left = board.mines_left().try_into().map_err(|_| Failure::Impossible)?;
        let ln_unit = self.weigh_sea()?;
        for layer in self.graph.layers.iter().rev() {
            for &edge in &self.graph.edges[layer.edges.clone()] {
                let ways = f64::from(CHOOSE[usize::from(layer.size)][usize::from(edge.mines)]);
                let (from, to, span) = self.graph.slots_of(edge);
                for at in 0..span {
                    self.onward[from + at] += ways * self.onward[to + at];
                }
            }
        }
        // Every weight is at least 1, so below this bound no chance can round to 0.
        match self.onward[0] {
            0.0 => return Err(Failure::Impossible),
            ..1e290 => self.ln_layouts = ln_unit + libm::log(self.onward[0]),
            _ => return Err(Failure::TooWide),
        }
        self.find_risks();
        Ok(())
    }

    /// Gives the last nodes the sea's number of layouts, in units of the least of them, whose
    /// logarithm it returns.
    fn weigh_sea(&mut self) -> Result<f64, Failure> {
        while self.ln_factorial.len() <= self.sea {
            self.ln_factorial.push(libm::lgamma(self.ln_factorial.len() as f64 + 1.0));
        }
        self.onward.clear();
        self.onward.resize(self.graph.slots, 0.0);
        let ln_ways = |mines: usize| {
            self.ln_factorial[self.sea]
                - self.ln_factorial[mines]
                - self.ln_factorial[self.sea - mines]
        };
        let (first, last) = (self.endings().next(), self.endings().next_back());
        let ((slot, most), (_, least)) = first.zip(last).ok_or(Failure::Impossible)?;
        let ln_unit = ln_ways(most).min(ln_ways(least));
        let mut ways = libm::exp(ln_ways(most) - ln_unit);
        for (slot, mines) in (slot..).zip((least..=most).rev()) {
            self.onward[slot] = ways;
            ways *= mines as f64 / (self.sea - mines + 1) as f64;
        }
        Ok(ln_unit)
    }

    /// The last nodes, each with the mines it leaves to the sea.
    pub fn endings(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + Clone + use<> {
        let (end, left) = (self.graph.end(), self.mines_left);
        let (least, slot) = (end.least as usize, end.slot as usize);
        let totals =
            least.max(left.saturating_sub(self.sea))..(least + end.span as usize).min(left + 1);
        totals.map(move |total| (slot + total - least, left - total))
    }

    /// Leaves in `reach` the ways to arrive at each node, divided by all the layouts.
    fn find_risks(&mut self) {
        self.reach.clear();
        self.reach.resize(self.graph.slots, 0.0);
        self.reach[0] = 1.0 / self.onward[0];
        self.risks.resize(self.frontier.groups.len(), Risk::default());
        for layer in &self.graph.layers {
            let (mut mine, mut safe) = (0.0, 0.0);
            for &edge in &self.graph.edges[layer.edges.clone()] {
                let ways = f64::from(CHOOSE[usize::from(layer.size)][usize::from(edge.mines)]);
                let (from, to, span) = self.graph.slots_of(edge);
                let mut through = 0.0;
                for at in 0..span {
                    let arriving = ways * self.reach[from + at];
                    self.reach[to + at] += arriving;
                    through += arriving * self.onward[to + at];
                }
                mine += through * f64::from(edge.mines);
                safe += through * f64::from(layer.size - edge.mines);
            }
            self.risks[layer.group as usize] = Risk::of(mine, safe);
        }
        let (mut mine, mut safe) = (0.0, 0.0);
        for (slot, mines) in self.endings() {
            let through = self.reach[slot] * self.onward[slot];
            mine += through * mines as f64;
            safe += through * (self.sea - mines) as f64;
        }
        self.sea_risk = Risk::of(mine, safe);
    }

    /// Lays out the steps, once after each count. Only a guess needs them.
    pub fn link(&mut self) {
        self.stages.clear();
        self.steps.clear();
        for (reach, onward) in self.reach.iter_mut().zip(&self.onward) {
            *reach *= onward;
        }
        for layer in &self.graph.layers {
            let (first, mut most) = (self.steps.len(), 0);
            for &edge in &self.graph.edges[layer.edges.clone()] {
                let ways = f64::from(CHOOSE[usize::from(layer.size)][usize::from(edge.mines)]);
                let (from, to, span) = self.graph.slots_of(edge);
                for (from, to) in (from..from + span).zip(to..) {
                    if self.reach[from] > 0.0 && self.onward[to] > 0.0 {
                        let chance = (ways * self.onward[to] / self.onward[from]) as f32;
                        let (from, to, mines) = (from as u32, to as u32, edge.mines.into());
                        self.steps.push(Step { from, to, chance, mines });
                        most = most.max(mines as usize);
                    }
                }
            }
            let (group, size) = (layer.group as usize, layer.size.into());
            self.stages.push(Stage { group, size, most, steps: first..self.steps.len() });
        }
    }

    pub fn risk(&self, cell: usize) -> Risk {
        *self.risks.get(self.frontier.group_of[cell] as usize).unwrap_or(&self.sea_risk)
    }

    /// The number of layouts, to some twelve digits.
    pub fn layouts(&self) -> f64 {
        libm::exp(self.ln_layouts).round()
    }

    /// Marks every cell that the count proved. Returns whether there was one.
    pub fn mark_proved(&self, board: &mut Board) -> bool {
        let before = board.unknown;
        if let (Some(mine), 1..) = (self.sea_risk.proved, self.sea) {
            let sea: Vec<usize> = self.frontier.sea(board).collect();
            sea.into_iter().for_each(|cell| board.mark(cell, mine));
        }
        for (group, risk) in self.frontier.groups.iter().zip(&self.risks) {
            if let Some(mine) = risk.proved {
                group.cells().for_each(|cell| board.mark(cell, mine));
            }
        }
        board.unknown < before
    }

    /// The steps of a stage that leave `node`.
    pub fn steps_from(&self, stage: &Stage, node: u32) -> impl Iterator<Item = &Step> + Clone {
        self.steps[stage.steps.clone()].iter().filter(move |step| step.from == node)
    }

    /// Replaces `layout` by one drawn uniformly from those that fit.
    pub fn redraw(&self, board: &Board, layout: &mut Layout, random: &mut Random) {
        layout.keep_known(board);
        let mut place = |cell: usize| layout.mines[cell] = true;
        let (mut node, mut left) = (0, self.mines_left);
        for stage in &self.stages {
            let mut steps = self.steps_from(stage, node);
            let chosen = random.weighted(steps.clone().map(|step| step.chance.into()));
            let step = steps.nth(chosen).expect("every node that is reached leads on");
            let mut cells = self.frontier.groups[stage.group].cells.to_vec();
            random.choose(&mut cells, step.mines as usize).iter().for_each(|&c| place(c as usize));
            (node, left) = (step.to, left - step.mines as usize);
        }
        let mut sea: Vec<usize> = self.frontier.sea(board).collect();
        random.choose(&mut sea, left).iter().for_each(|&cell| place(cell));
    }
}
