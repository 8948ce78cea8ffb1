//! Best play in a game without cycles whose turns share their inner graphs.
//!
//! Only the states between turns are stored. Each has a *plan*, a chain of [`Stage`]s, and one edge
//! for each exit of the last. Values pass backward through a plan for many states at once, in doubles,
//! and their error is bounded by counting roundings.

mod ends;
mod stage;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::graph::{Edge, Graph, To, components};
use crate::number::ROUNDING;
use crate::{Float, Halt, Meter, Player, Weight};
use stage::Lanes;
pub use stage::Stage;

/// States that are worked on side by side.
const LANES: usize = 16;
/// Batches between two looks at the meter.
const BLOCK: usize = 128;
/// Covers what underflow can lose, and the terms of second order in the count of roundings.
const FLOOR: f64 = 1e-290;
const SLACK: f64 = 1.01;

#[derive(Default)]
pub struct Plans {
    pub stages: Vec<Stage>,
    chains: Vec<Vec<u32>>,
    known: HashMap<Vec<u32>, u32>,
    /// By node. One without is a node like any other.
    by_node: Vec<Option<u32>>,
    /// The arcs in the plans of all nodes, each counted as often as it is used.
    pub arcs_used: u64,
}

impl Plans {
    /// Gives the next node these stages, or none.
    pub fn add(&mut self, chain: &[u32]) {
        self.arcs_used +=
            chain.iter().map(|&stage| self.stages[stage as usize].arc_count() as u64).sum::<u64>();
        let plan = (!chain.is_empty()).then(|| self.number(chain));
        self.by_node.push(plan);
    }

    fn number(&mut self, chain: &[u32]) -> u32 {
        self.known.get(chain).copied().unwrap_or_else(|| {
            self.chains.push(chain.to_vec());
            *self.known.entry(chain.to_vec()).or_insert(self.chains.len() as u32 - 1)
        })
    }
}

/// A game that has been solved turn by turn.
pub struct Turns<'a> {
    /// The graph's edges by node, and its shifts by via, which threads can share.
    edges: Vec<&'a [Edge]>,
    shifts: Vec<i64>,
    plans: Plans,
    /// By node: its plan, and the most turns that play can take from it.
    plan_of: Vec<u32>,
    heights: Vec<u32>,
    /// By height, and then by plan.
    order: Vec<u32>,
    values: Vec<f64>,
    worths: Vec<f64>,
    /// The error that one turn can add, as a share of `largest` or else of the value itself.
    error: f64,
    /// None if no value has another sign than the rest.
    largest: Option<f64>,
}

impl<'a> Turns<'a> {
    /// None if the game has a cycle, or numbers that doubles cannot carry.
    pub fn solve(
        graph: &'a Graph<Float>,
        mut plans: Plans,
        worths: &[Float],
        meter: &Meter,
    ) -> Result<Option<Turns<'a>>, Halt> {
        let parts = components(graph.node_count(), |node| graph.successors(node));
        let (true, Some(plan_of)) = (parts.is_acyclic(graph), plan_of(graph, &mut plans)) else {
            return Ok(None);
        };
        let mut heights = vec![0; graph.node_count()];
        for &node in parts.nodes() {
            heights[node as usize] =
                1 + graph.successors(node).map(|to| heights[to as usize]).max().unwrap_or(0);
        }
        let mut order = parts.nodes().to_vec();
        order.sort_unstable_by_key(|&node| (heights[node as usize], plan_of[node as usize], node));
        let most = |each: fn(&Stage) -> f64| {
            let total = |chain: &Vec<u32>| {
                chain.iter().map(|&stage| each(&plans.stages[stage as usize])).sum::<f64>()
            };
            plans.chains.iter().map(total).fold(0.0, f64::max)
        };
        let vaguest =
            worths.iter().map(|worth| worth.relative_radius() / ROUNDING).fold(0.0, f64::max);
        let error = (most(|stage| stage.roundings) + vaguest + 2.0) * ROUNDING * SLACK;
        let is_plain = |worth: &Float| worth.approx().exponent == 0;
        if !worths.iter().all(is_plain) || most(|stage| -stage.least_chance.log10()) > 250.0 {
            return Ok(None);
        }
        let worths: Vec<f64> = worths.iter().map(|worth| worth.over_power(0)).collect();
        let shifts = graph.vias.iter().map(|via| via.shift as f64);
        let size = |most: f64, term: f64| most.max(term.abs());
        let tallest = f64::from(heights.iter().copied().max().unwrap_or(0));
        let largest = worths.iter().copied().fold(0.0, size)
            + tallest * (most(|stage| stage.reach) + shifts.clone().fold(0.0, size));
        let terms =
            worths.iter().copied().chain(shifts).chain(plans.stages.iter().flat_map(Stage::shifts));
        let (rises, falls) = terms
            .fold((false, false), |signs, term| (signs.0 || term > 0.0, signs.1 || term < 0.0));
        let (values, largest) =
            (vec![0.0; graph.node_count()], (rises && falls).then_some(largest));
        let edges = (0..graph.node_count() as u32).map(|node| graph.all_edges(node)).collect();
        let shifts = graph.vias.iter().map(|via| via.shift).collect();
        let mut turns =
            Turns { edges, shifts, plans, plan_of, heights, order, values, worths, error, largest };
        turns.pass_backward(meter)?;
        Ok(Some(turns))
    }

    pub fn value(&self, node: u32) -> Float {
        self.bounded(node, self.values[node as usize])
    }

    /// What each option of a node is worth, and the one that is taken.
    pub fn options(&self, node: u32) -> (Vec<Float>, usize) {
        let (stage, values) = (self.stages(node).next(), self.evaluate::<1>(&[node]));
        let Some(stage) = stage else { return (Vec::new(), 0) };
        let (place, worths) = stage.worths_at_entry(&values[0]);
        let pick = stage.picks(&values[0], |value| 2.0 * self.radius(node, value))[place][0][0];
        (worths.into_iter().map(|worth| self.bounded(node, worth)).collect(), pick as usize)
    }

    fn pass_backward(&mut self, meter: &Meter) -> Result<(), Halt> {
        let order = self.order.clone();
        let levels: Vec<&[u32]> = self.levels(&order).collect();
        for level in levels {
            for block in self.batches(level).chunks(BLOCK) {
                self.spend(block, 1, meter)?;
                let values = |nodes: &&[u32]| {
                    if nodes.len() > 2 {
                        self.values_of::<LANES>(nodes)
                    } else {
                        self.values_of::<2>(nodes)
                    }
                };
                let values: Vec<Vec<f64>> = block.par_iter().map(values).collect();
                let nodes = block.iter().copied().flatten();
                nodes
                    .zip(values.into_iter().flatten())
                    .for_each(|(&node, value)| self.values[node as usize] = value);
            }
        }
        Ok(())
    }

    fn levels<'n>(&self, order: &'n [u32]) -> impl DoubleEndedIterator<Item = &'n [u32]> {
        order.chunk_by(|&a, &b| self.heights[a as usize] == self.heights[b as usize])
    }

    /// Nodes of one level that have the same plan.
    fn batches<'n>(&self, nodes: &'n [u32]) -> Vec<&'n [u32]> {
        let alike = nodes.chunk_by(|&a, &b| self.plan_of[a as usize] == self.plan_of[b as usize]);
        alike.flat_map(|nodes| nodes.chunks(LANES)).collect()
    }

    fn spend(&self, block: &[&[u32]], each: u64, meter: &Meter) -> Result<(), Halt> {
        let arcs = block.iter().flat_map(|nodes| self.stages(nodes[0])).map(Stage::arc_count);
        meter.spend(2 * each * arcs.sum::<usize>() as u64)
    }

    fn stages(&self, node: u32) -> impl DoubleEndedIterator<Item = &Stage> {
        let chain = &self.plans.chains[self.plan_of[node as usize] as usize];
        chain.iter().map(|&stage| &self.plans.stages[stage as usize])
    }

    /// What an edge adds to the tally beyond what the node's plan does.
    fn shift(&self, node: u32, edge: &Edge) -> i64 {
        self.plans.by_node[node as usize].map_or(0, |_| self.shifts[edge.via as usize])
    }

    fn radius(&self, node: u32, value: f64) -> f64 {
        f64::from(self.heights[node as usize]) * self.error * self.largest.unwrap_or(value.abs())
            + FLOOR
    }

    fn bounded(&self, node: u32, value: f64) -> Float {
        Float::around(value.into(), self.radius(node, value).into())
    }

    fn values_of<const L: usize>(&self, nodes: &[u32]) -> Vec<f64> {
        let entry = self.stages(nodes[0]).next().map_or(0, |stage| stage.entries[0] as usize);
        self.evaluate::<L>(nodes)[0][entry][..nodes.len()].to_vec()
    }

    /// By stage and place, the values for nodes that have the same plan.
    fn evaluate<const L: usize>(&self, nodes: &[u32]) -> Vec<Vec<Lanes<L>>> {
        let mut exits = vec![[0.0; L]; self.edges[nodes[0] as usize].len()];
        for (lane, &node) in nodes.iter().enumerate() {
            for (exit, edge) in exits.iter_mut().zip(self.edges[node as usize]) {
                exit[lane] = self.shift(node, edge) as f64
                    + match edge.to() {
                        To::Node(to) => self.values[to as usize],
                        To::End(end) => self.worths[end.index()],
                    };
            }
        }
        let mut all = Vec::new();
        for stage in self.stages(nodes[0]).rev() {
            let mut values = exits;
            dispatch!(Level::new(), _ => stage.evaluate(&mut values));
            exits = stage.entries.iter().map(|&place| values[place as usize]).collect();
            all.push(values);
        }
        all.reverse();
        all
    }
}

/// The plan of each node. One that has none gets a stage of its own moves.
fn plan_of(graph: &Graph<Float>, plans: &mut Plans) -> Option<Vec<u32>> {
    let mut known: HashMap<Vec<u32>, u32> = HashMap::default();
    let mut moves = Vec::new();
    let mut plan = |node: u32| {
        if let Some(plan) = plans.by_node[node as usize] {
            return Some(plan);
        }
        moves.clear();
        moves.push(u32::from(graph.player(node) == Player::Minimizer));
        graph.options(node).for_each(|option| {
            moves.extend(graph.edges(option).iter().map(|edge| edge.via).chain([u32::MAX]))
        });
        if !known.contains_key(&moves) {
            plans.stages.push(Stage::of_node(graph, node)?);
            known.insert(moves.clone(), plans.number(&[plans.stages.len() as u32 - 1]));
        }
        known.get(&moves).copied()
    };
    (0..graph.node_count() as u32).map(&mut plan).collect()
}
