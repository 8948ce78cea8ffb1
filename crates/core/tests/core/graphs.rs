//! Graphs described in plain fractions, so that each can be built in every arithmetic.

use std::rc::Rc;

use dashu_ratio::RBig;
use oddsmith_core::graph::{Graph, To};
use oddsmith_core::{Detail, End, Mass, Odds, Player, Via, Weight};

use crate::reference::*;

pub const WIN: End = End(3);
pub const LOSS: End = End(4);

/// An edge: its odds, its shift, and the ascending terms of its factor if it has one.
#[derive(Clone, Debug)]
pub struct Arrow {
    pub to: To,
    pub odds: Odds,
    pub shift: i64,
    pub factor: Vec<(i64, RBig)>,
}

impl Arrow {
    pub fn new(to: To, num: u64, den: u64, shift: i64) -> Arrow {
        Arrow { to, odds: Odds::new(num, den), shift, factor: Vec::new() }
    }

    /// Each change of the tally with its chance.
    pub fn terms(&self) -> Vec<(i64, RBig)> {
        let odds = ratio(self.odds.num as i64, self.odds.den);
        if self.factor.is_empty() {
            return vec![(self.shift, odds)];
        }
        self.factor.iter().map(|(tally, chance)| (tally + self.shift, chance * &odds)).collect()
    }
}

pub fn build<W: Weight>(nodes: &[Vec<Arrow>], detail: Detail) -> Graph<W> {
    let mut graph = Graph::default();
    graph.end_count = LOSS.index() + 1;
    for arrows in nodes {
        let node = graph.add_node();
        for arrow in arrows {
            let terms =
                arrow.factor.iter().map(|(tally, chance)| (*tally, weight(chance))).collect();
            let factor = (!arrow.factor.is_empty()).then(|| Rc::new(Mass::of_terms(terms, detail)));
            let same = |via: &Via<W>| {
                (via.odds, via.shift) == (arrow.odds, arrow.shift)
                    && via.factor.is_none()
                    && factor.is_none()
            };
            let via = graph.vias.iter().position(same).unwrap_or_else(|| {
                graph.vias.push(Via { odds: arrow.odds, shift: arrow.shift, factor });
                graph.vias.len() - 1
            });
            graph.add_edge(arrow.to, via as u32);
        }
        if !arrows.is_empty() {
            graph.end_option(node, Player::Chance);
        }
    }
    graph
}

/// Edges lead mostly onward, which makes several components. Some nodes are open or never end.
/// `change` draws the change of the tally between two nodes, or on the way to an end.
pub fn random_graph(
    random: &mut Random,
    change: impl Fn(&mut Random, usize, Option<usize>) -> i64,
) -> Vec<Vec<Arrow>> {
    let (size, back) = (1 + random.below(14), random.below(7) as i64);
    let arrows = |node: usize| {
        let count = if random.below(12) == 0 { 0 } else { 1 + random.below(4) };
        let weights: Vec<u64> = (0..count).map(|_| 1 + random.below(4) as u64).collect();
        let arrow = |&weight: &u64| {
            let to = (node as i64 + random.between(-back, 4)).max(0) as usize;
            let to = (to < size && random.below(8) > 0).then_some(to);
            let end = To::End([WIN, WIN, LOSS][random.below(3)]);
            let target = to.map_or(end, |to| To::Node(to as u32));
            let mut arrow =
                Arrow::new(target, weight, weights.iter().sum(), change(random, node, to));
            if random.below(4) == 0 {
                let other = change(random, node, to) - arrow.shift;
                arrow.factor = vec![(other.min(0), ratio(1, 3)), (other.max(0), ratio(2, 3))];
                if other == 0 {
                    arrow.factor = vec![(2, RBig::ONE)];
                    arrow.shift -= 2;
                }
            }
            arrow
        };
        weights.iter().map(arrow).collect()
    };
    (0..size).map(arrows).collect()
}

/// Whether each node can reach each, itself included.
pub fn closure(nodes: &[Vec<Arrow>]) -> Vec<Vec<bool>> {
    let all = || 0..nodes.len();
    let leads = |from: usize, to| nodes[from].iter().any(|arrow| arrow.to == To::Node(to as u32));
    let mut reach: Vec<Vec<bool>> =
        all().map(|from| all().map(|to| from == to || leads(from, to)).collect()).collect();
    for by in all() {
        for (from, to) in all().flat_map(|from| all().map(move |to| (from, to))) {
            reach[from][to] |= reach[from][by] && reach[by][to];
        }
    }
    reach
}

/// The moments of the tally over the plays from node 0 that arrive at `goal`, worked backwards.
pub fn moments_at(nodes: &[Vec<Arrow>], goal: To) -> [RBig; 3] {
    let (size, reach) = (nodes.len(), closure(nodes));
    if goal == To::Node(0) {
        return [RBig::ONE, RBig::ZERO, RBig::ZERO];
    }
    let is_last = |node: usize| nodes[node].iter().any(|arrow| arrow.to == goal);
    let useful = |from: usize| (0..size).any(|to| reach[from][to] && is_last(to));
    let mut known: Vec<Vec<RBig>> = Vec::new();
    for power in 0..3 {
        let mut chances = vec![vec![RBig::ZERO; size]; size];
        let mut right = vec![RBig::ZERO; size];
        for from in (0..size).filter(|&from| useful(from)) {
            for arrow in &nodes[from] {
                for (change, chance) in arrow.terms() {
                    let raised = |power: usize| &chance * RBig::from(change.pow(power as u32));
                    match arrow.to {
                        to if to == goal => right[from] += raised(power),
                        To::End(_) => {}
                        To::Node(to) => {
                            chances[from][to as usize] += &chance;
                            for (lower, known) in known.iter().enumerate() {
                                let ways = RBig::from(1 + lower);
                                right[from] += ways * raised(power - lower) * &known[to as usize];
                            }
                        }
                    }
                }
            }
        }
        known.push(solve(&chances, &right));
    }
    [0, 1, 2].map(|power| known[power][0].clone())
}

/// The gambler's ruin up to `goal`, counting the spins. Node n has n + 1 chips.
pub fn ruin(goal: u32, num: u64, den: u64) -> Vec<Vec<Arrow>> {
    let to = |chips: u32| match chips {
        0 => To::End(LOSS),
        _ if chips == goal => To::End(WIN),
        _ => To::Node(chips - 1),
    };
    let spin = |chips| {
        vec![Arrow::new(to(chips + 1), num, den, 1), Arrow::new(to(chips - 1), den - num, den, 1)]
    };
    (1..goal).map(spin).collect()
}

/// A walk that counts its steps until it is off a box with these sides.
pub fn walk(sides: &[u32]) -> Vec<Vec<Arrow>> {
    let steps = |node: u32| {
        let (mut arrows, mut stride) = (Vec::new(), 1);
        for &side in sides {
            let at = node / stride % side;
            let back = (at > 0).then(|| node - stride);
            for to in [back, (at + 1 < side).then_some(node + stride)] {
                arrows.push(Arrow::new(
                    to.map_or(To::End(WIN), To::Node),
                    1,
                    2 * sides.len() as u64,
                    1,
                ));
            }
            stride *= side;
        }
        arrows
    };
    (0..sides.iter().product()).map(steps).collect()
}
