//! A deliberately naive enumerator, which the engine is held to. It plays a program once for every
//! way that its dice can fall, one die at a time, and shares no shortcut with the engine.

mod builtin;
mod known;
mod play;
mod rounds;

use std::collections::{BTreeMap, BinaryHeap, HashMap};

use dashu_ratio::RBig;
use oddsmith_core::Value;
use oddsmith_lang::tree::{Goal, Program};

use self::play::{Position, Stop};
pub use self::rounds::Estimate;

/// The most forks that are followed within one statement.
const MAX_FORKS: usize = 48;

/// Every play as a path from node 0, the likeliest first until there are too many.
pub struct Plays {
    nodes: Vec<Node>,
    outputs: usize,
    goal: Option<Goal>,
}

enum Node {
    Chance(Vec<(RBig, usize)>),
    Choice {
        by_opponent: bool,
        options: Vec<usize>,
    },
    End(Vec<Value>),
    Discarded,
    Fault,
    /// Not followed further.
    Cut,
}

/// Chances before `observe` has rescaled them.
pub struct Answer {
    pub outputs: Vec<BTreeMap<Value, RBig>>,
    pub discarded: RBig,
    /// The plays that were cut; with any, the other figures are lower bounds.
    pub rest: RBig,
}

impl Plays {
    /// The tree of plays, with nothing merged.
    pub fn tree(program: &Program, max_nodes: usize) -> Plays {
        Plays::explore(program, max_nodes, false)
    }

    /// For loops, whose tree is endless: plays in which every variable is the same at the start of
    /// a top-level statement or loop round go on as one.
    pub fn graph(program: &Program, max_nodes: usize) -> Plays {
        Plays::explore(program, max_nodes, true)
    }

    fn explore(program: &Program, max_nodes: usize, merge: bool) -> Plays {
        let mut nodes = vec![Node::Cut];
        // How to get to each node: a position, and the way that each fork since then went.
        let mut routes = vec![(Position::start(), Vec::new())];
        let mut met: HashMap<Position, usize> = HashMap::new();
        let mut pending = BinaryHeap::from([(1f64.to_bits(), std::cmp::Reverse(0))]);
        // In a graph a node is much likelier than the first path to it.
        let least_likely = if merge { 1e-200 } else { 1e-7 };
        while let Some((likelihood, std::cmp::Reverse(at))) = pending.pop() {
            if nodes.len() > max_nodes || f64::from_bits(likelihood) < least_likely {
                break;
            }
            let (position, script) = routes[at].clone();
            let mut follow = |position: &Position, script: Vec<usize>, share: f64| {
                let likelihood = (f64::from_bits(likelihood) * share).to_bits();
                pending.push((likelihood, std::cmp::Reverse(routes.len())));
                routes.push((position.clone(), script));
                routes.len() - 1
            };
            let then = |way: usize| [&script[..], &[way]].concat();
            let node = match play::play(program, &position, &script) {
                _ if script.len() > MAX_FORKS => Node::Cut,
                Stop::Chance(chances) => {
                    let ways = chances.into_iter().enumerate().filter(|(_, p)| *p != RBig::ZERO);
                    let ways = ways.map(|(way, p)| {
                        let next = follow(&position, then(way), p.to_f64().value());
                        (p, next)
                    });
                    Node::Chance(ways.collect())
                }
                Stop::Choice { by_opponent, options } => {
                    let options = (0..options).map(|way| follow(&position, then(way), 0.9));
                    Node::Choice { by_opponent, options: options.collect() }
                }
                Stop::Pause(next) => {
                    let known = met.get(&next).copied();
                    let node = known.unwrap_or_else(|| follow(&next, Vec::new(), 0.9));
                    met.extend(merge.then_some((next, node)));
                    Node::Chance(vec![(RBig::ONE, node)])
                }
                Stop::Output(values) => Node::End(values),
                Stop::Discarded => Node::Discarded,
                Stop::Fault => Node::Fault,
                _ => Node::Cut,
            };
            nodes.resize_with(routes.len(), || Node::Cut);
            nodes[at] = node;
        }
        Plays { nodes, outputs: program.outputs.len(), goal: program.goal.map(|(goal, _)| goal) }
    }

    pub fn has_fault(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Fault))
    }

    pub fn is_complete(&self) -> bool {
        !self.nodes.iter().any(|node| matches!(node, Node::Cut))
    }

    fn wants_more(&self, by_opponent: bool) -> bool {
        (self.goal == Some(Goal::Maximize)) != by_opponent
    }

    /// Adds up a tree's plays. Choices are made by expectimax, the first of equal options winning.
    pub fn answer(&self) -> Answer {
        let taken = self.best_options();
        let outputs = vec![BTreeMap::new(); self.outputs];
        let mut answer = Answer { outputs, discarded: RBig::ZERO, rest: RBig::ZERO };
        let mut pending = vec![(0, RBig::ONE)];
        while let Some((at, chance)) = pending.pop() {
            match &self.nodes[at] {
                Node::Chance(ways) => pending.extend(ways.iter().map(|(p, to)| (*to, p * &chance))),
                Node::Choice { .. } => pending.push((taken[&at], chance)),
                Node::End(values) => {
                    for (output, value) in answer.outputs.iter_mut().zip(values) {
                        *output.entry(value.clone()).or_insert(RBig::ZERO) += &chance;
                    }
                }
                Node::Discarded => answer.discarded += chance,
                Node::Fault | Node::Cut => answer.rest += chance,
            }
        }
        answer
    }

    fn best_options(&self) -> HashMap<usize, usize> {
        let mut taken = HashMap::new();
        if self.goal.is_none() {
            return taken;
        }
        let mut worth = vec![RBig::ZERO; self.nodes.len()];
        // In a tree, a node comes before its children.
        for (at, node) in self.nodes.iter().enumerate().rev() {
            worth[at] = match node {
                Node::Chance(ways) => {
                    ways.iter().fold(RBig::ZERO, |sum, (p, to)| sum + p * &worth[*to])
                }
                Node::Choice { by_opponent, options } => {
                    let worths = options.iter().map(|option| &worth[*option]);
                    let best =
                        if self.wants_more(*by_opponent) { worths.max() } else { worths.min() };
                    let first = options.iter().find(|option| Some(&worth[**option]) == best);
                    taken.insert(at, *first.unwrap());
                    best.unwrap().clone()
                }
                Node::End(values) => values[0].as_number().unwrap().to_big(),
                _ => RBig::ZERO,
            };
        }
        taken
    }
}

impl Answer {
    /// The distribution of an output, when no play was cut.
    pub fn distribution(&self, output: usize) -> BTreeMap<Value, RBig> {
        assert_eq!(self.rest, RBig::ZERO);
        let kept = RBig::ONE - &self.discarded;
        self.outputs[output].iter().map(|(value, p)| (value.clone(), p / &kept)).collect()
    }

    /// The mean and variance of an output, if all its outcomes are numbers or bools.
    pub fn moments(&self, output: usize) -> Option<(RBig, RBig)> {
        let (mut mean, mut square) = (RBig::ZERO, RBig::ZERO);
        for (value, p) in self.distribution(output) {
            let value = value.as_number()?.to_big();
            mean += &value * &p;
            square += &value * &value * p;
        }
        Some((mean.clone(), square - &mean * &mean))
    }
}
