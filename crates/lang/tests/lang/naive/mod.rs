//! A deliberately naive enumerator, which the engine is held to. It plays a program once for every
//! way that its dice can fall, one die at a time, and shares no shortcut with the engine.

mod builtin;
mod known;
mod play;
mod rounds;
mod value;

use std::collections::{BTreeMap, BinaryHeap, HashMap};

use dashu_ratio::RBig;
use oddsmith_lang::tree::{Goal, Program};

use self::play::{Position, Stop};
pub use self::rounds::Estimate;
pub use self::value::Value;

/// The most forks that are followed within one statement.
const MAX_FORKS: usize = 48;

/// Every play as a path from node 0, the likeliest first until there are too many.
pub struct Plays {
    nodes: Vec<Node>,
    /// For each node, the worth of a play that passes it again and again.
    stalls: Vec<f64>,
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
    Endless,
    /// A fault, unless nothing reads the number.
    Overflow,
    /// Not followed further.
    Cut,
}

impl Node {
    fn next(&self) -> impl Iterator<Item = usize> {
        let (ways, options): (&[(RBig, usize)], &[usize]) = match self {
            Node::Chance(ways) => (ways, &[]),
            Node::Choice { options, .. } => (&[], options),
            _ => (&[], &[]),
        };
        ways.iter().map(|(_, to)| *to).chain(options.iter().copied())
    }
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

    /// Plays in which every variable is the same at the start of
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
        let (mut stalls, mut max_nodes) = (Vec::new(), max_nodes);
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
            let mut stall = program.goal.map(|_| position.worth_of_stall(program));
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
                Stop::Overflow => Node::Overflow,
                Stop::Endless(worth) => {
                    stall = Some(worth);
                    Node::Endless
                }
                _ => {
                    // Such a play was slow.
                    max_nodes -= max_nodes / 4;
                    Node::Cut
                }
            };
            stalls.resize(routes.len(), 0.0);
            stalls[at] = stall.map_or(0.0, |worth| worth.to_f64().value());
            nodes.resize_with(routes.len(), || Node::Cut);
            nodes[at] = node;
        }
        Plays {
            nodes,
            stalls,
            outputs: program.outputs.len(),
            goal: program.goal.map(|(goal, _)| goal),
        }
    }

    /// Whether one of many random plays has a fault, for a model too wide to go through.
    pub fn stumbles_on_a_fault(program: &Program) -> bool {
        let mut random = oddsmith_core::Random::for_play(0, 0);
        let (mut from, mut script) = (Position::start(), Vec::new());
        for step in 1..50_000 {
            match play::play(program, &from, &script) {
                Stop::Fault => return true,
                _ if step % 500 == 0 => (from, script) = (Position::start(), Vec::new()),
                Stop::Chance(odds) => {
                    let ways: Vec<_> =
                        (0..odds.len()).filter(|way| odds[*way] != RBig::ZERO).collect();
                    script.push(ways[random.below(ways.len() as u64) as usize]);
                }
                Stop::Choice { options, .. } => script.push(random.below(options as u64) as usize),
                Stop::Pause(next) => (from, script) = (next, Vec::new()),
                _ => (from, script) = (Position::start(), Vec::new()),
            }
        }
        false
    }

    pub fn has_fault(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Fault))
    }

    /// Whether some play is kept to its end.
    pub fn any_ends(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::End(_) | Node::Endless))
    }

    pub fn overflows(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Overflow))
    }

    /// Whether every state was reached.
    pub fn is_complete(&self) -> bool {
        !self.nodes.iter().any(|node| matches!(node, Node::Cut | Node::Overflow))
    }

    /// Whether every play was followed to its end.
    pub fn is_finite(&self) -> bool {
        let endless = self.nodes.iter().any(|node| matches!(node, Node::Endless));
        self.is_complete() && !endless && self.in_order().len() == self.nodes.len()
    }

    /// The nodes that no cycle leads to, each before all that can follow it.
    fn in_order(&self) -> Vec<usize> {
        let mut ways_in = vec![0; self.nodes.len()];
        self.nodes.iter().flat_map(Node::next).for_each(|to| ways_in[to] += 1);
        let (mut order, mut ready) = (Vec::new(), Vec::from_iter((ways_in[0] == 0).then_some(0)));
        while let Some(at) = ready.pop() {
            order.push(at);
            for to in self.nodes[at].next() {
                ways_in[to] -= 1;
                ready.extend((ways_in[to] == 0).then_some(to));
            }
        }
        order
    }

    fn wants_more(&self, by_opponent: bool) -> bool {
        (self.goal == Some(Goal::Maximize)) != by_opponent
    }

    /// Adds up plays without a cycle. Choices are made by expectimax, the first of equal options winning.
    pub fn answer(&self) -> Answer {
        let order = self.in_order();
        assert_eq!(order.len(), self.nodes.len(), "there is a cycle");
        let taken = self.best_options(&order);
        let outputs = vec![BTreeMap::new(); self.outputs];
        let mut answer = Answer { outputs, discarded: RBig::ZERO, rest: RBig::ZERO };
        let mut chances = vec![RBig::ZERO; order.len()];
        chances[0] = RBig::ONE;
        for at in order {
            let chance = std::mem::take(&mut chances[at]);
            match &self.nodes[at] {
                _ if chance == RBig::ZERO => {}
                Node::Chance(ways) => ways.iter().for_each(|(p, to)| chances[*to] += p * &chance),
                Node::Choice { .. } => chances[taken[&at]] += chance,
                Node::End(values) => {
                    for (output, value) in answer.outputs.iter_mut().zip(values) {
                        *output.entry(value.clone()).or_insert(RBig::ZERO) += &chance;
                    }
                }
                Node::Discarded => answer.discarded += chance,
                _ => answer.rest += chance,
            }
        }
        answer
    }

    fn best_options(&self, order: &[usize]) -> HashMap<usize, usize> {
        let mut taken = HashMap::new();
        if self.goal.is_none() {
            return taken;
        }
        let mut worth = vec![RBig::ZERO; self.nodes.len()];
        for &at in order.iter().rev() {
            worth[at] = match &self.nodes[at] {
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
                Node::End(values) => values[0].as_number().unwrap(),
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
            let value = value.as_number()?;
            mean += &value * &p;
            square += &value * &value * p;
        }
        Some((mean.clone(), square - &mean * &mean))
    }
}
