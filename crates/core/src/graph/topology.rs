//! Who moves where in a stored game, without the weights of the moves.

use std::ops::Range;

use super::Components;
use crate::{End, Player};

/// Nodes have options, and options have edges. A chance node has one option; a node that was not
/// explored has none, and is called open. An option may have several edges to one place.
#[derive(Debug)]
pub struct Topology {
    nodes: Vec<Node>,
    /// Where each option's edges begin, and then where the last one's end.
    first_edges: Vec<u32>,
    edges: Vec<Edge>,
    /// One more than the highest end, and at least [`End::FIRST`].
    pub end_count: usize,
    /// By end, whether an edge leads there.
    ends_met: Vec<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    first_option: u32,
    options: u32,
    player: Player,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    to: u32,
    /// An index into [`Graph::vias`](super::Graph::vias).
    pub via: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum To {
    Node(u32),
    End(End),
}

impl Edge {
    const ENDS: u32 = 1 << 31;

    pub fn new(to: To, via: u32) -> Edge {
        match to {
            To::Node(node) => Edge { to: node, via },
            To::End(end) => Edge { to: Edge::ENDS | end.0, via },
        }
    }

    #[inline]
    pub fn to(self) -> To {
        if self.to < Edge::ENDS { To::Node(self.to) } else { To::End(End(self.to - Edge::ENDS)) }
    }
}

impl Default for Topology {
    fn default() -> Topology {
        Topology {
            nodes: Vec::new(),
            first_edges: vec![0],
            edges: Vec::new(),
            end_count: End::FIRST.index(),
            ends_met: Vec::new(),
        }
    }
}

impl Topology {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn option_count(&self) -> usize {
        self.first_edges.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn player(&self, node: u32) -> Player {
        self.nodes[node as usize].player
    }

    /// The node's options, numbered across the whole graph.
    #[inline]
    pub fn options(&self, node: u32) -> Range<u32> {
        let node = self.nodes[node as usize];
        node.first_option..node.first_option + node.options
    }

    #[inline]
    pub fn edges(&self, option: u32) -> &[Edge] {
        &self.edges[self.first_edges[option as usize] as usize
            ..self.first_edges[option as usize + 1] as usize]
    }

    /// Those of all the node's options.
    #[inline]
    pub fn all_edges(&self, node: u32) -> &[Edge] {
        let options = self.options(node);
        &self.edges[self.first_edges[options.start as usize] as usize
            ..self.first_edges[options.end as usize] as usize]
    }

    /// Where [`Topology::all_edges`] lead, ends apart.
    #[inline]
    pub fn successors(&self, node: u32) -> impl Iterator<Item = u32> + Clone {
        self.all_edges(node).iter().map(|edge| edge.to).filter(|&to| to < Edge::ENDS)
    }

    /// Whether any option has one, taken or not.
    pub fn has_edge_to(&self, end: End) -> bool {
        self.ends_met.get(end.index()) == Some(&true)
    }

    /// The edges of the node's first option, or none if it is open.
    #[inline]
    pub fn chance_edges(&self, node: u32) -> &[Edge] {
        self.options(node).next().map_or(&[], |option| self.edges(option))
    }

    /// Where [`Topology::chance_edges`] lead, ends apart.
    #[inline]
    pub fn chance_successors(&self, node: u32) -> impl Iterator<Item = u32> + Clone {
        self.chance_edges(node).iter().map(|edge| edge.to).filter(|&to| to < Edge::ENDS)
    }

    /// Whether play may stay among some nodes for ever, as far as so many passes can tell.
    pub(super) fn may_stay(&self, parts: &Components, passes: usize) -> bool {
        // Strikes out the nodes whose every option may lead out of their component or to a node struck out.
        let mut stays = vec![false; self.node_count()];
        parts.cycles(self).any(|nodes| {
            let mut left = nodes.to_vec();
            left.iter().for_each(|&node| stays[node as usize] = true);
            for _ in 0..passes {
                let before = left.len();
                left.retain(|&node| {
                    let inside =
                        |edge: &Edge| matches!(edge.to(), To::Node(to) if stays[to as usize]);
                    stays[node as usize] =
                        self.options(node).any(|option| self.edges(option).iter().all(inside));
                    stays[node as usize]
                });
                if left.len() == before {
                    break;
                }
            }
            !left.is_empty()
        })
    }

    /// The ends that first options can lead to from a node, ascending.
    pub fn ends_from(&self, start: u32) -> Vec<End> {
        let (mut seen, mut ends) = (vec![false; self.node_count()], vec![false; self.end_count]);
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            for edge in self.chance_edges(node) {
                match edge.to() {
                    To::End(end) => ends[end.index()] = true,
                    To::Node(to) if !std::mem::replace(&mut seen[to as usize], true) => {
                        waiting.push(to)
                    }
                    To::Node(_) => {}
                }
            }
        }
        (0..self.end_count as u32).map(End).filter(|end| ends[end.index()]).collect()
    }

    /// Leaves each node only one option, `picks[node]` counted from its first.
    pub fn follow(&mut self, picks: &[u32]) {
        for (node, pick) in self.nodes.iter_mut().zip(picks).filter(|(node, _)| node.options > 0) {
            *node =
                Node { first_option: node.first_option + pick, options: 1, player: Player::Chance };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.first_edges[..])
            + size_of_val(&self.edges[..])
    }

    /// Adds an open node.
    pub fn add_node(&mut self) -> u32 {
        self.nodes.push(Node::default());
        self.nodes.len() as u32 - 1
    }

    /// Adds an edge to the option that [`Topology::end_option`] will close.
    #[inline]
    pub fn add_edge(&mut self, to: To, via: u32) {
        if let To::End(end) = to {
            self.end_count = self.end_count.max(end.index() + 1);
            self.ends_met.resize(self.end_count, false);
            self.ends_met[end.index()] = true;
        }
        self.edges.push(Edge::new(to, via));
    }

    /// Gives `node` the edges added since the last call. A node's options are added in a row.
    #[inline]
    pub fn end_option(&mut self, node: u32, player: Player) {
        let option = self.option_count() as u32;
        self.first_edges.push(self.edges.len() as u32);
        let node = &mut self.nodes[node as usize];
        *node = Node { first_option: option - node.options, options: node.options + 1, player };
    }
}
