//! Small games as plain data, and what a pair of strategies comes to, by plain fractions.

use dashu_ratio::RBig;

use crate::graph::{Graph, To};
use crate::{End, Odds, Player, Via, Weight};

/// Where it leads, its weight among its option's edges, and its change in the tally.
pub type Edge = (To, u64, i64);

#[derive(Clone, Debug)]
pub struct Game {
    pub nodes: Vec<(Player, Vec<Vec<Edge>>)>,
    /// From [`End::FIRST`] on.
    pub worth: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Payoff {
    MinusInfinity,
    Finite(RBig),
    PlusInfinity,
    Undefined,
}

pub fn end(index: u32) -> To {
    To::End(End(End::FIRST.0 + index))
}

impl Game {
    pub fn graph<W: Weight>(&self) -> (Graph<W>, Vec<W>) {
        let mut graph = Graph::default();
        for (player, options) in &self.nodes {
            let node = graph.add_node();
            for edges in options {
                let total = edges.iter().map(|edge| edge.1).sum();
                for &(to, weight, shift) in edges {
                    let via = graph.vias.len() as u32;
                    graph.add_edge(to, via);
                    graph.vias.push(Via { shift, ..Via::of(Odds::new(weight, total)) });
                }
                graph.end_option(node, *player);
            }
        }
        (graph, [0, 0, 0].iter().chain(&self.worth).map(|&worth| W::whole(worth)).collect())
    }

    /// Every way to pick an option at each node.
    pub fn strategies(&self) -> Vec<Vec<u32>> {
        self.nodes.iter().fold(vec![Vec::new()], |all, (_, options)| {
            let picks = 0..options.len() as u32;
            picks
                .flat_map(|pick| all.iter().map(move |rest| [&rest[..], &[pick]].concat()))
                .collect()
        })
    }

    pub fn payoff(&self, picks: &[u32], start: usize) -> Payoff {
        let (mut up, mut down) = (false, false);
        for node in self.reached(picks, start).into_iter().filter(|&n| self.recurs(picks, n)) {
            let class = self.reached(picks, node);
            let drift = self.total(picks, &class, Some(node), |edge| edge.2);
            let tallies = class.iter().any(|&n| self.edges(picks, n).iter().any(|e| e.2 != 0));
            up |= tallies && drift >= RBig::ZERO;
            down |= tallies && drift <= RBig::ZERO;
        }
        let gain = |edge: &Edge| match edge.0 {
            To::End(end) if end >= End::FIRST => edge.2 + self.worth[end.index() - 3],
            _ => edge.2,
        };
        match (up, down) {
            (true, true) => Payoff::Undefined,
            (true, false) => Payoff::PlusInfinity,
            (false, true) => Payoff::MinusInfinity,
            (false, false) => Payoff::Finite(self.passing_total(picks, start, gain)),
        }
    }

    pub fn ending(&self, picks: &[u32], start: usize) -> RBig {
        self.passing_total(picks, start, |e| {
            matches!(e.0, To::End(end) if end >= End::FIRST).into()
        })
    }

    /// Whether some set of nodes with a choice in it can be played round for ever, up and down.
    pub fn rises_and_falls(&self) -> bool {
        let count = self.nodes.len();
        (1..1u32 << count).any(|set| {
            let inside = |to: To| matches!(to, To::Node(node) if set >> node & 1 == 1);
            let members: Vec<usize> = (0..count).filter(|&n| inside(To::Node(n as u32))).collect();
            let staying = |(player, options): &(Player, Vec<Vec<Edge>>)| {
                let options = options.iter().filter(|edges| edges.iter().all(|e| inside(e.0)));
                (*player, vec![options.flatten().copied().collect()])
            };
            let merged =
                Game { nodes: self.nodes.iter().map(staying).collect(), worth: Vec::new() };
            let picks = &vec![0; count];
            let shifts = || members.iter().flat_map(|&n| merged.edges(picks, n)).map(|e| e.2);
            members.iter().all(|&node| merged.reached(picks, node).len() == members.len())
                && members.iter().any(|&node| self.nodes[node].1.len() > 1)
                && shifts().any(|shift| shift > 0)
                && shifts().any(|shift| shift < 0)
        })
    }

    pub fn reached(&self, picks: &[u32], start: usize) -> Vec<usize> {
        let mut nodes = vec![start];
        for done in 0..self.nodes.len() {
            for edge in nodes.get(done).map_or(&[][..], |&node| self.edges(picks, node)) {
                if let To::Node(to) = edge.0
                    && !nodes.contains(&(to as usize))
                {
                    nodes.push(to as usize);
                }
            }
        }
        nodes
    }

    fn edges(&self, picks: &[u32], node: usize) -> &[Edge] {
        &self.nodes[node].1[picks[node] as usize]
    }

    fn recurs(&self, picks: &[u32], node: usize) -> bool {
        self.reached(picks, node).into_iter().all(|other| {
            let stays = self.edges(picks, other).iter().all(|e| matches!(e.0, To::Node(_)));
            stays && self.reached(picks, other).contains(&node)
        })
    }

    fn passing_total(&self, picks: &[u32], start: usize, gain: impl Fn(&Edge) -> i64) -> RBig {
        let mut nodes = self.reached(picks, start);
        nodes.retain(|&node| !self.recurs(picks, node));
        if nodes.is_empty() { RBig::ZERO } else { self.total(picks, &nodes, None, gain) }
    }

    /// The mean sum of `gain` from the first of `nodes` until play leaves them or comes to `stop`.
    fn total(
        &self,
        picks: &[u32],
        nodes: &[usize],
        stop: Option<usize>,
        gain: impl Fn(&Edge) -> i64,
    ) -> RBig {
        let size = nodes.len();
        let mut rows = vec![vec![RBig::ZERO; size + 1]; size];
        for (from, row) in rows.iter_mut().enumerate() {
            let edges = self.edges(picks, nodes[from]);
            for edge in edges {
                row[from] += RBig::from(edge.1);
                row[size] += RBig::from(edge.1) * RBig::from(gain(edge));
                let is_next = |&node: &usize| edge.0 == To::Node(node as u32) && Some(node) != stop;
                nodes
                    .iter()
                    .position(is_next)
                    .into_iter()
                    .for_each(|to| row[to] -= RBig::from(edge.1));
            }
        }
        for pivot in (1..size).rev() {
            let last = rows.pop().unwrap();
            for row in &mut rows {
                let factor = &row[pivot] / &last[pivot];
                row.iter_mut().zip(&last).for_each(|(entry, last)| *entry -= &factor * last);
            }
        }
        &rows[0][size] / &rows[0][0]
    }
}
