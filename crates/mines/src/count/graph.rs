//! Every way to satisfy some clues, as the paths through a layered graph.
//!
//! A layer decides how many mines one group holds. A node is what the half-done clues still need, so
//! that arrangements with the same future share it.

use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::frontier::Frontier;

/// How many clues may be half-done at once: a state has four bits for each.
pub const MAX_OPEN: usize = 32;

/// `CHOOSE[n][k]`, for the sizes a group can have.
pub const CHOOSE: [[u8; 9]; 9] = {
    let mut table = [[0; 9]; 9];
    let mut at = 0;
    while at < 81 {
        let (n, k) = (at / 9, at % 9);
        table[n][k] = match (n, k) {
            (_, 0) => 1,
            (0, _) => 0,
            _ => table[n - 1][k - 1] + table[n - 1][k],
        };
        at += 1;
    }
    table
};

/// Node 0 is the start and the last node the end. Every edge lies on a path between them.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub layers: Vec<Layer>,
    /// Ordered by the node they leave.
    pub edges: Vec<Edge>,
    pub nodes: Vec<Node>,
    /// The sum of the nodes' spans: the length of a table with an entry for each node and total.
    pub slots: usize,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub group: u32,
    pub size: u8,
    pub edges: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub mines: u8,
}

/// The totals of mines with which a node can be reached lie in `least..least + span`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub least: u32,
    pub span: u32,
    /// Where those totals begin in a table.
    pub slot: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Impossible,
    TooWide,
}

impl Graph {
    pub fn end(&self) -> Node {
        self.nodes[self.nodes.len() - 1]
    }

    /// The slots an edge leaves, the slot where the first of them arrives, and how many there are.
    #[inline(always)]
    pub fn slots_of(&self, edge: Edge) -> (usize, usize, usize) {
        let (from, to) = (self.nodes[edge.from as usize], self.nodes[edge.to as usize]);
        let arrival = to.slot + from.least + u32::from(edge.mines) - to.least;
        (from.slot as usize, arrival as usize, from.span as usize)
    }
}

/// Builds graphs, keeping its memory from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    /// For each half-done clue: its cells still to come, and its place in the state.
    room: Vec<u8>,
    shift: Vec<u8>,
    states: Vec<u128>,
    next: Vec<u128>,
    index: HashMap<u128, u32, FixedState>,
    alive: Vec<bool>,
}

impl Builder {
    /// Walks `groups`, which are whole components. `budget` limits the edges, and the slots.
    pub fn build(
        &mut self,
        graph: &mut Graph,
        frontier: &Frontier,
        groups: &[u32],
        budget: usize,
    ) -> Result<(), Failure> {
        graph.layers.clear();
        graph.edges.clear();
        self.room.resize(frontier.clues.len(), 0);
        self.shift.resize(frontier.clues.len(), 0);
        self.states.clear();
        self.states.push(0);
        let (mut first_node, mut taken) = (0, 0u32);
        for &group in groups {
            let first_edge = graph.edges.len();
            let added = self.add_layer(graph, frontier, group, first_node, &mut taken);
            let within = if graph.edges.len() > budget { Err(Failure::TooWide) } else { Ok(()) };
            added.and(within).inspect_err(|_| self.room.fill(0))?;
            let size = frontier.groups[group as usize].size() as u8;
            graph.layers.push(Layer { group, size, edges: first_edge..graph.edges.len() });
            first_node += self.states.len() as u32;
            std::mem::swap(&mut self.states, &mut self.next);
        }
        self.prune(graph, first_node as usize + 1);
        measure(graph, first_node as usize + 1, budget)
    }

    fn add_layer(
        &mut self,
        graph: &mut Graph,
        frontier: &Frontier,
        group: u32,
        first_node: u32,
        taken: &mut u32,
    ) -> Result<(), Failure> {
        const SCANNED: usize = 24;
        let group = &frontier.groups[group as usize];
        let size = group.size() as u8;
        let (mut fresh, mut unit, mut freed) = (0u128, 0u128, 0);
        let mut limits = [(0, 0); 8];
        for (limit, &index) in limits.iter_mut().zip(&*group.clues) {
            let (room, shift) = (&mut self.room[index as usize], &mut self.shift[index as usize]);
            if *room == 0 {
                let (clue, place) = (&frontier.clues[index as usize], taken.trailing_ones());
                if place as usize == MAX_OPEN {
                    return Err(Failure::TooWide);
                }
                *taken |= 1 << place;
                (*room, *shift) = (clue.size, 4 * place as u8);
                fresh |= u128::from(clue.need) << *shift;
            }
            *room -= size;
            unit |= 1 << *shift;
            freed |= u32::from(*room == 0) << (*shift / 4);
            *limit = (*shift, *room);
        }
        *taken &= !freed;

        let hashed = self.states.len() > SCANNED;
        self.next.clear();
        if hashed {
            self.index.clear();
        }
        let first_next = first_node + self.states.len() as u32;
        for (from, &state) in (first_node..).zip(&self.states) {
            let state = state | fresh;
            let (mut least, mut most) = (0, size);
            for &(shift, room) in &limits[..group.clues.len()] {
                let need = (state >> shift) as u8 & 15;
                (least, most) = (least.max(need.saturating_sub(room)), most.min(need));
            }
            for mines in least..most + 1 {
                let after = state - unit * u128::from(mines);
                let new = self.next.len() as u32;
                let to = match hashed {
                    true => *self.index.entry(after).or_insert(new),
                    false => self.next.iter().position(|&s| s == after).map_or(new, |at| at as u32),
                };
                if to == new {
                    self.next.push(after);
                }
                graph.edges.push(Edge { from, to: first_next + to, mines });
            }
        }
        if self.next.is_empty() { Err(Failure::Impossible) } else { Ok(()) }
    }

    /// Drops the edges that lead to dead ends.
    fn prune(&mut self, graph: &mut Graph, nodes: usize) {
        self.alive.clear();
        self.alive.resize(nodes, false);
        self.alive[nodes - 1] = true;
        for edge in graph.edges.iter().rev() {
            self.alive[edge.from as usize] |= self.alive[edge.to as usize];
        }
        let mut kept = 0;
        for layer in &mut graph.layers {
            let first = kept;
            for at in layer.edges.clone() {
                let edge = graph.edges[at];
                graph.edges[kept] = edge;
                kept += usize::from(self.alive[edge.to as usize]);
            }
            layer.edges = first..kept;
        }
        graph.edges.truncate(kept);
    }
}

/// Works out each node's totals and slots.
fn measure(graph: &mut Graph, nodes: usize, budget: usize) -> Result<(), Failure> {
    // Until the last loop, `span` holds the end of the range.
    graph.nodes.clear();
    graph.nodes.resize(nodes, Node { least: u32::MAX, span: 0, slot: 0 });
    graph.nodes[0] = Node { least: 0, span: 1, slot: 0 };
    for edge in &graph.edges {
        let from = graph.nodes[edge.from as usize];
        let to = &mut graph.nodes[edge.to as usize];
        to.least = to.least.min(from.least + u32::from(edge.mines));
        to.span = to.span.max(from.span + u32::from(edge.mines));
    }
    graph.slots = 0;
    for node in &mut graph.nodes {
        node.span = node.span.saturating_sub(node.least);
        node.slot = graph.slots as u32;
        graph.slots += node.span as usize;
        if graph.slots > budget {
            return Err(Failure::TooWide);
        }
    }
    Ok(())
}
