//! Turning a game into a graph.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use hashbrown::HashTable;

use super::{Graph, To};
use crate::{Game, Halt, Meter, Moves, Odds, Stop, Target, Via, Weight};

/// Keeps the numbers of nodes and edges inside 31 bits.
const MAX_EDGES: usize = 1 << 30;

/// Explores breadth first, in as many goes as the caller likes. Node `n` is `states[n]`.
pub struct Explorer<S, W> {
    pub graph: Graph<W>,
    pub states: Vec<S>,
    /// Each with its state's hash, which saves looking at states that are far apart in memory.
    nodes: HashTable<(u32, u32)>,
    vias: HashMap<ViaKey, u32>,
    last_via: Option<(ViaKey, u32)>,
    /// Nodes before this one have been stepped or passed over.
    next: usize,
}

/// A factor is known by its address, which the graph's copy keeps alive.
type ViaKey = (Odds, i64, usize);

impl<S: Clone + Eq + Hash, W: Weight> Default for Explorer<S, W> {
    fn default() -> Explorer<S, W> {
        Explorer {
            graph: Graph::default(),
            states: Vec::new(),
            nodes: HashTable::new(),
            vias: HashMap::default(),
            last_via: None,
            next: 0,
        }
    }
}

impl<S: Clone + Eq + Hash, W: Weight> Explorer<S, W> {
    /// The node of a state, added as an open one if it is new.
    #[inline]
    pub fn node(&mut self, state: S) -> u32 {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FixedState::default().hash_one(&state) as u32;
        let same =
            |&(node, other): &(u32, u32)| other == hash && self.states[node as usize] == state;
        if let Some(&(node, _)) = self.nodes.find(spread(hash), same) {
            return node;
        }
        let node = self.graph.add_node();
        self.states.push(state);
        self.nodes.insert_unique(spread(hash), (node, hash), |entry| spread(entry.1));
        node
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
        let mut moves = Moves::default();
        while let Some(state) = self.states.get(self.next) {
            if self.states.len() >= most {
                return Ok(false);
            }
            if wanted(game, state) {
                moves.clear();
                game.step(state, &mut moves)?;
                meter.stepped(moves.list.len())?;
                self.record(self.next as u32, &mut moves);
                self.check_size(meter)?;
            }
            self.next += 1;
        }
        Ok(true)
    }

    #[inline]
    fn record(&mut self, node: u32, moves: &mut Moves<S, W>) {
        if moves.option_ends.is_empty() {
            moves.end_option();
        }
        let mut option_ends = moves.option_ends.iter().peekable();
        for (index, next) in moves.list.drain(..).enumerate() {
            let to = match next.to {
                Target::State(state) => To::Node(self.node(state)),
                Target::End(end) => To::End(end),
            };
            let via = self.via(next.via);
            self.graph.add_edge(to, via);
            if option_ends.next_if_eq(&&(index + 1)).is_some() {
                self.graph.end_option(node, moves.player);
            }
        }
    }

    #[inline]
    fn via(&mut self, via: Via<W>) -> u32 {
        let key = (
            via.odds,
            via.shift,
            via.factor.as_ref().map_or(0, |factor| Rc::as_ptr(factor).addr()),
        );
        if let Some((_, index)) = self.last_via.filter(|last| last.0 == key) {
            return index;
        }
        let vias = &mut self.graph.vias;
        let index = *self.vias.entry(key).or_insert_with(|| {
            vias.push(via);
            vias.len() as u32 - 1
        });
        self.last_via = Some((key, index));
        index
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
