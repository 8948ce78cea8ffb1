//! Turning a game into a graph.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::vias::ViaNumbers;
use super::{Graph, To};
use crate::{Game, Halt, Meter, Moves, Numbering, Stop, Target, Weight};

/// Keeps the numbers of nodes and edges inside 31 bits.
const MAX_EDGES: usize = 1 << 30;
/// Once there are `MANY` states, they are stepped until there are `BATCH` moves to look up together.
const MANY: usize = 1 << 15;
const BATCH: usize = 64;

/// Explores breadth first, in as many goes as the caller likes. Node `n` is `states[n]`.
pub struct Explorer<S, W> {
    pub graph: Graph<W>,
    pub states: Vec<S>,
    nodes: Numbering,
    vias: ViaNumbers,
    /// Nodes before this one have been stepped or passed over.
    next: usize,
}

impl<S: Clone + Eq + Hash, W: Weight> Default for Explorer<S, W> {
    fn default() -> Explorer<S, W> {
        Explorer {
            graph: Graph::default(),
            states: Vec::new(),
            nodes: Numbering::default(),
            vias: ViaNumbers::default(),
            next: 0,
        }
    }
}

impl<S: Clone + Eq + Hash, W: Weight> Explorer<S, W> {
    /// The node of a state, added as an open one if it is new.
    #[inline]
    pub fn node(&mut self, state: S) -> u32 {
        self.node_with(FixedState::default().hash_one(&state) as u32, state)
    }

    #[inline(always)]
    fn node_with(&mut self, hash: u32, state: S) -> u32 {
        let node = self.nodes.find_or_add(hash, |node| self.states[node as usize] == state);
        if node as usize == self.states.len() {
            self.graph.add_node();
            self.states.push(state);
        }
        node
    }

    /// How many states have been found and not yet come to.
    pub fn waiting(&self) -> usize {
        self.states.len() - self.next
    }

    /// The graph and its states, without the tables that exploring needs.
    pub fn into_parts(self) -> (Graph<W>, Vec<S>) {
        (self.graph, self.states)
    }

    /// Steps the states that are `wanted` until none is left, which gives true, or until the
    /// graph has `most` nodes.
    pub fn explore<G: Game<W, State = S>>(
        &mut self,
        game: &mut G,
        most: usize,
        meter: &Meter,
        wanted: impl Fn(&G, &S) -> bool,
    ) -> Result<bool, G::Error> {
        let (mut batch, mut hashes) = (Vec::<(u32, Moves<S, W>)>::new(), Vec::new());
        // The states from the next up to this one are all wanted.
        let mut wanted_to = 0;
        while self.next < self.states.len() {
            if self.states.len() >= most {
                return Ok(false);
            }
            let (mut stepped, enough) = (0, if self.states.len() < MANY { 1 } else { BATCH });
            hashes.clear();
            while hashes.len() < enough
                && let Some(state) = self.states.get(self.next)
            {
                let node = self.next as u32;
                self.next += 1;
                let is_wanted = || self.next <= wanted_to || wanted(game, state);
                if self.graph.options(node).is_empty() && is_wanted() {
                    batch.resize_with(batch.len().max(stepped + 1), Default::default);
                    batch[stepped].0 = node;
                    wanted_to = wanted_to.max(self.next);
                    while self.states.get(wanted_to).is_some_and(|state| wanted(game, state)) {
                        wanted_to += 1;
                    }
                    game.foresee(node as usize, |node| self.states[..wanted_to].get(node));
                    self.step(game, node, &mut batch[stepped].1, &mut hashes, meter)?;
                    stepped += 1;
                }
            }
            std::hint::black_box(
                hashes.iter().fold(0, |all, &hash| all ^ self.nodes.first_entry(hash)),
            );
            let mut hashes = hashes.iter();
            batch[..stepped]
                .iter_mut()
                .for_each(|(node, moves)| self.record(*node, moves, &mut hashes));
            self.check_size(meter)?;
        }
        Ok(true)
    }

    /// Steps one node out of turn, if it is open.
    pub fn expand<G: Game<W, State = S>>(
        &mut self,
        game: &mut G,
        node: u32,
        meter: &Meter,
    ) -> Result<(), G::Error> {
        if self.graph.options(node).is_empty() {
            let (mut moves, mut hashes) = (Moves::default(), Vec::new());
            self.step(game, node, &mut moves, &mut hashes, meter)?;
            self.record(node, &mut moves, &mut hashes.iter());
        }
        Ok(self.check_size(meter)?)
    }

    /// Finds a node's moves, and adds a hash for each.
    #[inline(always)]
    fn step<G: Game<W, State = S>>(
        &self,
        game: &mut G,
        node: u32,
        moves: &mut Moves<S, W>,
        hashes: &mut Vec<u32>,
        meter: &Meter,
    ) -> Result<(), G::Error> {
        moves.clear();
        game.step(&self.states[node as usize], moves)?;
        for next in &moves.list {
            hashes.push(match &next.to {
                Target::State(state) => FixedState::default().hash_one(state) as u32,
                Target::End(_) => 0,
            });
        }
        Ok(meter.stepped(moves.list.len())?)
    }

    #[inline(always)]
    fn record(&mut self, node: u32, moves: &mut Moves<S, W>, hashes: &mut std::slice::Iter<u32>) {
        if moves.option_ends.is_empty() {
            moves.end_option();
        }
        let mut option_ends = moves.option_ends.iter().peekable();
        for (index, (next, &hash)) in moves.list.drain(..).zip(hashes).enumerate() {
            let to = match next.to {
                Target::State(state) => To::Node(self.node_with(hash, state)),
                Target::End(end) => To::End(end),
            };
            let via = self.vias.of(next.via, &mut self.graph.vias);
            self.graph.add_edge(to, via);
            if option_ends.next_if_eq(&&(index + 1)).is_some() {
                self.graph.end_option(node, moves.player);
            }
        }
    }

    #[inline]
    fn check_size(&self, meter: &Meter) -> Result<(), Halt> {
        if self.graph.edge_count() > MAX_EDGES {
            return Err(Stop::limit("a stored game may have a billion moves", "")
                .remedied_by(&[crate::Remedy::Simulation])
                .into());
        }
        // Solving a graph takes about as much again as storing it.
        let bytes = self.graph.bytes() as u64 + (self.states.len() * (size_of::<S>() + 8)) as u64;
        Ok(meter.control.allow(2 * bytes)?)
    }
}
