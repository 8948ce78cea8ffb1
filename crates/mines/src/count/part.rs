//! Counts one component: its layouts by number of mines, and then each group's share of them.

use super::frontier::Frontier;
use super::graph::{CHOOSE, Edge, Graph, Layer};
use super::join::Totals;
use super::weight::{Weight, Wide};
use crate::random::Random;

#[derive(Clone, Debug)]
pub struct Part<W> {
    pub graph: Graph,
    /// The ways to reach each node with each total.
    forward: Vec<W>,
}

/// For some like cells: the layouts with a mine on a given one, and those without, both times `cells`.
#[derive(Clone, Debug)]
pub struct Share<W> {
    pub mine: W,
    pub safe: W,
    pub cells: usize,
}

impl<W: Weight> Share<W> {
    pub fn new(cells: usize) -> Share<W> {
        Share { mine: W::ZERO, safe: W::ZERO, cells }
    }

    /// Takes in `layouts` that put `mines` on the cells.
    pub fn add(&mut self, layouts: &W, mines: usize) {
        self.mine.add_scaled(layouts, mines as u32);
        self.safe.add_scaled(layouts, (self.cells - mines) as u32);
    }
}

fn ways(layer: &Layer, edge: Edge) -> u32 {
    CHOOSE[usize::from(layer.size)][usize::from(edge.mines)].into()
}

impl<W: Weight> Part<W> {
    pub fn new(graph: Graph) -> Part<W> {
        let mut forward = vec![W::ZERO; graph.slots];
        forward[0] = W::ONE;
        for layer in &graph.layers {
            for &edge in &graph.edges[layer.edges.clone()] {
                let (from, to, span) = graph.slots_of(edge);
                let (before, after) = forward.split_at_mut(to);
                for (sum, term) in after.iter_mut().zip(&before[from..from + span]) {
                    sum.add_scaled(term, ways(layer, edge));
                }
            }
        }
        Part { graph, forward }
    }

    pub fn totals(&self) -> Totals<W> {
        let end = self.graph.end();
        Totals { least: end.least as usize, weights: self.forward[end.slot as usize..].to_vec() }
    }

    /// Gives each group's share, when each of the part's totals goes with `outside` layouts elsewhere.
    pub fn shares(&self, outside: &[W], mut report: impl FnMut(usize, Share<W>)) {
        let graph = &self.graph;
        // Only one layer's table is kept: that of the slots from `first` on.
        let (mut onward, mut first) = (outside.to_vec(), graph.end().slot as usize);
        let mut earlier = Vec::new();
        for layer in graph.layers.iter().rev() {
            let edges = &graph.edges[layer.edges.clone()];
            let start = edges.iter().map(|edge| graph.slots_of(*edge).0).min().unwrap_or(first);
            earlier.clear();
            earlier.resize(first - start, W::ZERO);
            let mut share = Share::<W>::new(layer.size.into());
            for &edge in edges {
                let (from, to, span) = graph.slots_of(edge);
                let mut through = W::ZERO;
                for (at, after) in onward[to - first..][..span].iter().enumerate() {
                    earlier[from - start + at].add_scaled(after, ways(layer, edge));
                    through.add_product(&self.forward[from + at], after);
                }
                let mines = u32::from(edge.mines);
                share.mine.add_scaled(&through, ways(layer, edge) * mines);
                share
                    .safe
                    .add_scaled(&through, ways(layer, edge) * (u32::from(layer.size) - mines));
            }
            report(layer.group as usize, share);
            std::mem::swap(&mut onward, &mut earlier);
            first = start;
        }
    }

    /// Orders the edges as [`Part::draw`] needs them.
    pub fn prepare_draws(&mut self) {
        for layer in &self.graph.layers {
            self.graph.edges[layer.edges.clone()].sort_by_key(|edge| edge.to);
        }
    }

    /// Calls `place` with each mine of a uniform layout among those with `total` mines.
    pub fn draw(
        &self,
        frontier: &Frontier,
        mut total: usize,
        random: &mut Random,
        mut place: impl FnMut(usize),
    ) {
        let graph = &self.graph;
        let mut node = graph.nodes.len() as u32 - 1;
        for layer in graph.layers.iter().rev() {
            let edges = &graph.edges[layer.edges.clone()];
            let edges = &edges[edges.partition_point(|edge| edge.to < node)..];
            let weight = |edge: &Edge| {
                let from = graph.nodes[edge.from as usize];
                let at = total.wrapping_sub(from.least as usize + usize::from(edge.mines));
                let mut weight = Wide::ZERO;
                if at < from.span as usize {
                    weight.add_scaled(
                        &self.forward[from.slot as usize + at].to_wide(),
                        ways(layer, *edge),
                    );
                }
                weight
            };
            let arriving = &edges[..edges.iter().take_while(|edge| edge.to == node).count()];
            let edge = arriving
                [if arriving.len() > 1 { pick(arriving.iter().map(weight), random) } else { 0 }];
            let group = &frontier.groups[layer.group as usize];
            let mut cells = [0; 8];
            cells[..group.size()].copy_from_slice(&group.cells);
            let mines = random.choose(&mut cells[..group.size()], edge.mines.into());
            mines.iter().for_each(|&cell| place(cell as usize));
            (node, total) = (edge.from, total - mines.len());
        }
    }
}

/// An index in proportion to its weight. The weights may not all be 0.
pub fn pick(weights: impl Iterator<Item = Wide> + Clone, random: &mut Random) -> usize {
    let mut sum = Wide::ZERO;
    weights.clone().for_each(|weight| sum.add_scaled(&weight, 1));
    random.weighted(weights.map(|weight| weight.over(sum).to_f64()))
}
