//! Close answers for a graph of plays with cycles, by going round and round in doubles.

use std::collections::BTreeMap;

use oddsmith_core::Value;

use super::{Node, Plays};

const ROUNDS: usize = 400;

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
                _ if may_end => estimate.rest += mass,
                _ => estimate.endless += mass,
            }
        }
        estimate
    }

    /// The best mean of the first output over all strategies, by value iteration, if every
    /// strategy all but surely ends within the rounds. For a program that does not observe.
    pub fn best_value(&self) -> Option<f64> {
        let chances = self.chances();
        let mut worth = vec![0.0; self.nodes.len()];
        let mut unfinished = vec![1.0; self.nodes.len()];
        for _ in 0..ROUNDS {
            for (at, node) in self.nodes.iter().enumerate().rev() {
                let mean = |of: &[f64]| chances[at].iter().map(|(p, to)| p * of[*to]).sum::<f64>();
                (worth[at], unfinished[at]) = match node {
                    Node::Chance(_) => (mean(&worth), mean(&unfinished)),
                    Node::Choice { by_opponent, options } => {
                        let best = if self.wants_more(*by_opponent) { f64::max } else { f64::min };
                        let worth = options.iter().map(|to| worth[*to]).reduce(best)?;
                        (worth, options.iter().map(|to| unfinished[*to]).reduce(f64::max)?)
                    }
                    Node::End(values) => (values[0].as_number()?.to_f64(), 0.0),
                    _ => continue,
                };
            }
            if unfinished[0] < 1e-15 {
                break;
            }
        }
        (unfinished[0] < 1e-10).then_some(worth[0])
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
