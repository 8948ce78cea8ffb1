//! Close answers for a graph of plays with cycles, by going round and round in doubles.

use std::collections::BTreeMap;

use super::{Node, Plays, Value};

const ROUNDS: usize = 400;
const MOST_STRATEGIES: usize = 64;

/// Lower bounds on chances, before `observe` has rescaled them.
pub struct Estimate {
    pub outputs: Vec<BTreeMap<Value, f64>>,
    pub discarded: f64,
    /// What reached a node from which no play ends.
    pub endless: f64,
    /// What was cut, or was still being played after the last round.
    pub rest: f64,
}

impl Plays {
    /// For a program without choices.
    pub fn estimate(&self) -> Estimate {
        let chances = self.chances();
        let mut mass = vec![0.0; self.nodes.len()];
        mass[0] = 1.0;
        for _ in 0..ROUNDS {
            let mut moved = 0.0;
            for (at, ways) in chances.iter().enumerate().filter(|(_, ways)| !ways.is_empty()) {
                let here = std::mem::take(&mut mass[at]);
                ways.iter().for_each(|(p, to)| mass[*to] += here * p);
                moved += here;
            }
            if moved < 1e-18 {
                break;
            }
        }
        let outputs = vec![BTreeMap::new(); self.outputs];
        let mut estimate = Estimate { outputs, discarded: 0.0, endless: 0.0, rest: 0.0 };
        for ((node, mass), may_end) in self.nodes.iter().zip(mass).zip(may_end(&chances)) {
            match node {
                Node::End(values) => {
                    for (output, value) in estimate.outputs.iter_mut().zip(values) {
                        *output.entry(value.clone()).or_insert(0.0) += mass;
                    }
                }
                Node::Discarded => estimate.discarded += mass,
                Node::Endless => estimate.endless += mass,
                _ if may_end => estimate.rest += mass,
                _ => estimate.endless += mass,
            }
        }
        estimate
    }

    /// The worth of best play, and the most that a strategy leaves unfinished, if that is little.
    pub fn best_value(&self) -> Option<(f64, f64)> {
        if self.nodes.iter().any(|node| matches!(node, Node::Discarded)) {
            return None;
        }
        let (worth, unfinished) = self.iterated(&BTreeMap::new());
        if unfinished < 1e-6 { Some((worth, unfinished)) } else { Some((self.searched()?, 0.0)) }
    }

    /// Value iteration, with the choices in `fixed` going the given way. It is right if every
    /// choice is fixed, and otherwise but for the plays that are unfinished.
    fn iterated(&self, fixed: &BTreeMap<usize, usize>) -> (f64, f64) {
        let chances = self.chances();
        let number = |node: &Node| match node {
            Node::End(values) => values[0].as_number().map(|number| number.to_f64().value()),
            _ => None,
        };
        let mut worth = self.stalls.clone();
        worth.resize(self.nodes.len(), 0.0);
        let mut unfinished = vec![1.0; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            if number(node).is_some() || matches!(node, Node::Endless) {
                (worth[at], unfinished[at]) = (number(node).unwrap_or(worth[at]), 0.0);
            }
        }
        for _ in 0..ROUNDS {
            let before = (worth.clone(), unfinished.clone());
            for (at, node) in self.nodes.iter().enumerate().rev() {
                let mean = |of: &[f64]| chances[at].iter().map(|(p, to)| p * of[*to]).sum::<f64>();
                (worth[at], unfinished[at]) = match (node, fixed.get(&at)) {
                    (_, Some(to)) => (worth[*to], unfinished[*to]),
                    (Node::Chance(_), _) => (mean(&worth), mean(&unfinished)),
                    (Node::Choice { by_opponent, options }, _) => {
                        let best = if self.wants_more(*by_opponent) { f64::max } else { f64::min };
                        let worth = options.iter().map(|to| worth[*to]).reduce(best).unwrap();
                        (worth, options.iter().map(|to| unfinished[*to]).fold(0.0, f64::max))
                    }
                    _ => continue,
                };
            }
            let still = |old: &[f64], new: &[f64]| {
                old.iter().zip(new).all(|(old, new)| (old - new).abs() <= 1e-15 * (1.0 + new.abs()))
            };
            if still(&before.0, &worth) && still(&before.1, &unfinished) {
                return (worth[0], unfinished[0]);
            }
        }
        (f64::NAN, 1.0)
    }

    /// For a game where a player can stall: tries every pair of strategies, if there are few.
    fn searched(&self) -> Option<f64> {
        let strategies = |wants_more: bool| {
            let mut all = vec![BTreeMap::new()];
            for (at, node) in self.nodes.iter().enumerate() {
                let Node::Choice { by_opponent, options } = node else { continue };
                if self.wants_more(*by_opponent) == wants_more && all.len() <= MOST_STRATEGIES {
                    let with = |to: &usize| {
                        let mut all = all.clone();
                        all.iter_mut().for_each(|strategy| _ = strategy.insert(at, *to));
                        all
                    };
                    all = options.iter().flat_map(with).collect();
                }
            }
            all
        };
        let (raising, lowering) = (strategies(true), strategies(false));
        if !self.is_complete() || raising.len() * lowering.len() > MOST_STRATEGIES {
            return None;
        }
        let worst = |own: &BTreeMap<usize, usize>| {
            lowering.iter().try_fold(f64::INFINITY, |worst, other| {
                let both = own.iter().chain(other).map(|(at, to)| (*at, *to)).collect();
                Some(self.iterated(&both).0).filter(|it| !it.is_nan()).map(|it| it.min(worst))
            })
        };
        raising.iter().try_fold(f64::NEG_INFINITY, |best, own| Some(worst(own)?.max(best)))
    }

    /// The size of the largest number that a play gives for an output.
    pub fn largest(&self, output: usize) -> f64 {
        let size = |node: &Node| match node {
            Node::End(values) => Some(values[output].as_number()?.to_f64().value().abs()),
            _ => None,
        };
        self.nodes.iter().filter_map(size).fold(0.0, f64::max)
    }

    fn chances(&self) -> Vec<Vec<(f64, usize)>> {
        let ways = |node: &Node| match node {
            Node::Chance(ways) => ways.iter().map(|(p, to)| (p.to_f64().value(), *to)).collect(),
            _ => Vec::new(),
        };
        self.nodes.iter().map(ways).collect()
    }
}

/// For each node, whether some path leads from it to a node with no way on.
fn may_end(chances: &[Vec<(f64, usize)>]) -> Vec<bool> {
    let mut may_end: Vec<bool> = chances.iter().map(Vec::is_empty).collect();
    loop {
        let before = may_end.clone();
        for (at, ways) in chances.iter().enumerate().rev() {
            may_end[at] |= ways.iter().any(|(_, to)| may_end[*to]);
        }
        if may_end == before {
            return may_end;
        }
    }
}
