//! Exact counting of the layouts that fit a board, at any size.
//!
//! The [`frontier`] is split into components and put in [`order`]; each becomes a [`graph`], which a
//! [`part`] counts by number of mines; a [`join`] ties the parts and the sea to the total.

pub mod frontier;
pub mod graph;
pub mod join;
pub mod order;
pub mod part;
pub mod weight;

use oddsmith_core::{Control, Stop};

use crate::board::Board;
use crate::random::Random;
use frontier::Frontier;
use graph::{Builder, Failure, Graph};
use join::{Join, Totals};
use order::Order;
use part::{Part, Share};
use weight::{Weight, Wide};

/// The most edges, and table entries, that one component may take.
pub const BUDGET: usize = 8_000_000;

/// A frontier with the graph of every component that is narrow enough to have one.
#[derive(Clone, Debug)]
pub struct Survey {
    pub frontier: Frontier,
    pub graphs: Vec<Graph>,
    /// The groups of the other components.
    pub wide: Vec<u32>,
    pub sea: usize,
}

impl Survey {
    /// Surveys a settled board. There is none if its clues contradict each other.
    pub fn new(board: &Board, budget: usize, control: &Control) -> Result<Option<Survey>, Stop> {
        // An edge, its share of the nodes and a table entry come to about this many bytes.
        const BYTES: u64 = 40;
        let budget = budget.min((control.max_memory / BYTES).try_into().unwrap_or(usize::MAX));
        let (mut frontier, mut order, mut builder) =
            (Frontier::default(), Order::default(), Builder::default());
        frontier.rebuild(board, board.clues());
        order.rebuild(&frontier);
        let (mut graphs, mut wide, mut size) = (Vec::new(), Vec::new(), 0);
        for component in 0..order.components.len() {
            if order.components[component].len() > 100 || component % 1000 == 999 {
                control.tick("regions", component as u64, Some(order.components.len() as u64))?;
            }
            order.improve(&frontier, board.shape, component);
            let (groups, mut graph) =
                (&order.groups[order.components[component].clone()], Graph::default());
            match builder.build(&mut graph, &frontier, groups, budget) {
                Ok(()) => {
                    size += graph.slots.max(graph.edges.len()) as u64;
                    control.allow(size * BYTES)?;
                    graphs.push(graph);
                }
                Err(Failure::TooWide) => wide.extend(groups),
                Err(Failure::Impossible) => return Ok(None),
            }
        }
        Ok(Some(Survey { sea: board.unknown - frontier.size, frontier, graphs, wide }))
    }

    pub fn wide_cells(&self) -> impl Iterator<Item = usize> {
        self.wide.iter().flat_map(|&group| self.frontier.groups[group as usize].cells())
    }

    /// Counts the graphs, which it gives up.
    pub fn take_parts<W: Weight>(&mut self) -> Vec<Part<W>> {
        self.graphs.drain(..).map(Part::new).collect()
    }

    /// By how much the totals of the graphs can vary, all together.
    pub fn spread(&self) -> usize {
        self.graphs.iter().map(|graph| graph.end().span as usize - 1).sum()
    }
}

/// The parts of a frontier and its sea, tied to a number of mines.
#[derive(Clone, Debug)]
pub struct Count<W> {
    pub parts: Vec<Part<W>>,
    pub join: Join<W>,
    sea: usize,
    trimmed: bool,
}

impl<W: Weight> Count<W> {
    /// Joins `parts` and a sea for totals from `least` to `most`. There is no count if no layout has such
    /// a total. `trim` saves time on a huge board with one total, at the price of rounding.
    pub fn new(
        parts: Vec<Part<W>>,
        sea: usize,
        (least, most): (usize, usize),
        trim: bool,
        control: &Control,
    ) -> Result<Option<Count<W>>, Stop> {
        let mut leaves: Vec<Totals<W>> = parts.iter().map(Part::totals).collect();
        let (fewest, fullest) = join::extent(&leaves).into_inner();
        if most < fewest || least > fullest + sea {
            return Ok(None);
        }
        leaves.push(Totals::of_sea(sea, least.saturating_sub(fullest)..=sea.min(most - fewest)));
        if trim {
            let tilt = Some(join::find_tilt(&leaves, most));
            let join = Join::new(leaves.clone(), least..=most, tilt, control)?;
            if join.root().terms().next().is_some() {
                return Ok(Some(Count { parts, join, sea, trimmed: true }));
            }
        }
        let join = Join::new(leaves, least..=most, None, control)?;
        let fits = join.root().terms().next().is_some();
        Ok(fits.then_some(Count { parts, join, sea, trimmed: false }))
    }

    /// Reports the share of each group, and of the sea as `None`, when each total of the root counts as
    /// much as `top` says.
    pub fn shares(
        &self,
        top: Vec<W>,
        control: &Control,
        mut report: impl FnMut(Option<usize>, Share<W>),
    ) -> Result<(), Stop> {
        let mut outsides = self.join.outsides(top, control)?;
        if self.trimmed {
            self.restore_possibilities(&mut outsides);
        }
        for (part, outside) in self.parts.iter().zip(&outsides) {
            part.shares(outside, |group, share| report(Some(group), share));
        }
        let (totals, mut share) =
            (&self.join.leaves()[self.parts.len()], Share::<W>::new(self.sea));
        for (mines, (ways, outside)) in
            (totals.least..).zip(totals.weights.iter().zip(&outsides[self.parts.len()]))
        {
            let mut layouts = W::ZERO;
            layouts.add_product(ways, outside);
            share.add(&layouts, mines);
        }
        report(None, share);
        Ok(())
    }

    /// Trimming zeroes totals that are merely unlikely. A weight too small to matter keeps them from
    /// passing for impossible.
    fn restore_possibilities(&self, outsides: &mut [Vec<W>]) {
        let (fewest, fullest) = join::extent(self.join.leaves()).into_inner();
        let total = self.join.root().least;
        for (leaf, outside) in self.join.leaves().iter().zip(outsides) {
            let room = total.saturating_sub(fullest - leaf.most())..=total - (fewest - leaf.least);
            for (mines, weight) in (leaf.least..).zip(outside) {
                if weight.is_zero() && room.contains(&mines) {
                    *weight = W::LEAST;
                }
            }
        }
    }
}

impl Count<Wide> {
    /// Calls `place` with each mine on the frontier of a uniform layout, and returns the mines left for
    /// the sea. The parts must be prepared for draws.
    pub fn draw(
        &self,
        frontier: &Frontier,
        random: &mut Random,
        mut place: impl FnMut(usize),
    ) -> usize {
        let totals = self.join.draw(self.join.root().least, random);
        for (part, &total) in self.parts.iter().zip(&totals) {
            part.draw(frontier, total, random, &mut place);
        }
        totals[self.parts.len()]
    }
}
