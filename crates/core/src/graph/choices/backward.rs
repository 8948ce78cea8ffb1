//! Values, worked out component by component from the end of the game.

use std::cell::Cell;

use super::arena::{Arena, NONE};
use super::cycle::Cycle;
use super::goal::Goal;
use super::iterate::{LARGE, Record};
use super::{Choosing, successors};
use crate::graph::components::components_from;
use crate::graph::{Components, Edge, To, Topology};
use crate::{End, Halt, Meter};

pub struct Solution<W> {
    pub goal: Goal<W>,
    /// By node, and 0 until it is solved.
    pub values: Vec<W>,
    /// By option: not known to be worse than another.
    pub kept: Vec<bool>,
    /// By node: a kept option. Each player's make a best strategy.
    pub picks: Vec<u32>,
    /// False only if play with the kept options surely ends.
    pub may_be_endless: bool,
    solved: Vec<bool>,
    /// By node, its position in the component at hand.
    places: Vec<u32>,
    words: u64,
    pub iteration: Record,
}

impl<W: Choosing> Solution<W> {
    /// Finds the best of the `allowed` options wherever play can go from `roots`. Exact values
    /// are found only for the `wanted` nodes and for choices that floats cannot settle. `parts` are
    /// the components of the whole graph, if they are at hand.
    pub fn new(
        graph: &Topology,
        goal: Goal<W>,
        allowed: Vec<bool>,
        roots: &[u32],
        wanted: &[u32],
        parts: Option<Components>,
        meter: &Meter,
    ) -> Result<Solution<W>, Halt> {
        let first = |node| graph.options(node).find(|&option| allowed[option as usize]);
        let nodes = 0..graph.node_count() as u32;
        let picks = nodes.map(|node| first(node).unwrap_or(graph.options(node).start)).collect();
        let endless = graph.has_edge_to(End::ENDLESS);
        let parts =
            parts.filter(|_| roots.len() == graph.node_count() && !allowed.contains(&false));
        if W::ROUNDS {
            let mut solution = Solution::unsolved(goal, allowed, picks, endless);
            solution.extend_by(graph, roots, parts, meter)?;
            return Ok(solution);
        }
        let mut rough = Solution::unsolved(goal.rough(), allowed, picks, endless);
        match rough.extend_by(graph, roots, parts, meter) {
            Err(Halt::NotInvertible) => rough.may_be_endless = true,
            result => result?,
        }
        let mut solution = Solution::unsolved(goal, rough.kept, rough.picks, rough.may_be_endless);
        let ties = roots.iter().filter(|&&node| solution.kept_of(graph, node).nth(1).is_some());
        let roots: Vec<u32> = wanted.iter().chain(ties).copied().collect();
        solution.extend(graph, &roots, meter)?;
        Ok(solution)
    }

    /// Solves all of a part of a larger game, where iteration has this record so far.
    pub fn of_part(
        graph: &Topology,
        goal: Goal<W>,
        parts: Components,
        iteration: Record,
        meter: &Meter,
    ) -> Result<Solution<W>, Halt> {
        let picks = (0..graph.node_count() as u32).map(|node| graph.options(node).start).collect();
        let unsolved = Solution::unsolved(goal, vec![true; graph.option_count()], picks, false);
        let mut solution = Solution { iteration, ..unsolved };
        solution.extend_by(graph, &[0], Some(parts), meter)?;
        Ok(solution)
    }

    fn unsolved(
        goal: Goal<W>,
        kept: Vec<bool>,
        picks: Vec<u32>,
        may_be_endless: bool,
    ) -> Solution<W> {
        let count = picks.len();
        let (values, solved, places) =
            (vec![W::zero(); count], vec![false; count], vec![NONE; count]);
        Solution {
            goal,
            values,
            kept,
            picks,
            may_be_endless,
            solved,
            places,
            words: 0,
            iteration: Record::for_game(count),
        }
    }

    /// Solves every node that the kept options can lead to from `roots`.
    pub fn extend(&mut self, graph: &Topology, roots: &[u32], meter: &Meter) -> Result<(), Halt> {
        self.extend_by(graph, roots, None, meter)
    }

    fn extend_by(
        &mut self,
        graph: &Topology,
        roots: &[u32],
        parts: Option<Components>,
        meter: &Meter,
    ) -> Result<(), Halt> {
        let roots = roots.iter().copied().filter(|&node| !self.solved[node as usize]);
        if roots.clone().next().is_none() {
            return Ok(());
        }
        let components = parts.unwrap_or_else(|| {
            components_from(graph.node_count(), roots, |node| self.unsolved_successors(graph, node))
        });
        let mut worths = Vec::new();
        for nodes in components.iter() {
            match *nodes {
                [node] if !self.loops_at(graph, node) => self.solve_node(graph, node, &mut worths),
                _ => self.solve_cycle(graph, nodes, meter)?,
            }
            let mut words = 0;
            for &node in nodes {
                self.solved[node as usize] = true;
                let value = &mut self.values[node as usize];
                // Short values are cheap to reduce, which keeps those that are truly small so.
                if (2..=3).contains(&value.words()) {
                    W::tidy(&mut [value]);
                }
                words += self.values[node as usize].words() as u64;
            }
            self.words += words;
            meter.control.allow(8 * self.words)?;
            meter.spend(100 * nodes.len() as u64 + 10 * words)?;
        }
        Ok(())
    }

    pub fn kept_of(&self, graph: &Topology, node: u32) -> impl Iterator<Item = u32> + Clone {
        graph.options(node).filter(|&option| self.kept[option as usize])
    }

    /// An option's gains and the values it leads to. Those in the component at hand are still 0.
    #[inline]
    pub fn worth_of(&self, graph: &Topology, option: u32) -> W {
        let mut sum = W::zero();
        for edge in graph.edges(option) {
            let step = &self.goal.steps[edge.via as usize];
            match edge.to() {
                To::Node(node) => step.carry(&mut sum, &self.values[node as usize]),
                To::End(end) => step.carry(&mut sum, &self.goal.worth[end.index()]),
            }
            step.gain.iter().for_each(|gain| sum.add(gain));
        }
        sum
    }

    /// Written out, since the search keeps one for each node on its path and `flat_map` is bulky.
    fn unsolved_successors(&self, graph: &Topology, node: u32) -> impl Iterator<Item = u32> {
        let (mut options, mut edges) = (graph.options(node), [].iter());
        std::iter::from_fn(move || {
            loop {
                match edges.next().map(|edge: &Edge| edge.to()) {
                    Some(To::Node(to)) if !self.solved[to as usize] => return Some(to),
                    Some(_) => {}
                    None => edges = graph.edges(options.find(|&o| self.kept[o as usize])?).iter(),
                }
            }
        })
    }

    fn loops_at(&self, graph: &Topology, node: u32) -> bool {
        graph.successors(node).any(|to| to == node)
            && self
                .kept_of(graph, node)
                .any(|option| successors(graph, option).any(|to| to == node))
    }

    fn solve_node(&mut self, graph: &Topology, node: u32, worths: &mut Vec<(u32, W)>) {
        if graph.options(node).len() == 1 {
            self.values[node as usize] = self.worth_of(graph, self.picks[node as usize]);
            return;
        }
        worths.clear();
        worths
            .extend(self.kept_of(graph, node).map(|option| (option, self.worth_of(graph, option))));
        let aim = self.goal.aim(graph.player(node));
        let mut best = 0;
        for other in 1..worths.len() {
            let (rival, leader) = (&worths[other].1, &worths[best].1);
            let by_middles = || rival.rough().middle().compare(&leader.rough().middle());
            if rival.compare(leader).or_else(by_middles) == Some(aim) {
                best = other;
            }
        }
        let (pick, mut value) = worths.swap_remove(best);
        for (option, worth) in worths {
            if value.compare(worth) == Some(aim) {
                self.kept[*option as usize] = false;
            } else {
                value.allow_for(worth);
            }
        }
        (self.picks[node as usize], self.values[node as usize]) = (pick, value);
    }

    /// The nodes from the last that was found to the first, unless clearly more links lead to a
    /// later node that way. Iteration carries news along the others at once, and this order is
    /// also that of the graph in memory.
    fn latest_first(&mut self, graph: &Topology, nodes: &[u32]) -> Option<Vec<u32>> {
        (0..).zip(nodes).for_each(|(place, &node)| self.places[node as usize] = place);
        let (mut sorted, mut late) = (nodes.to_vec(), [0u64; 2]);
        sorted.sort_unstable_by(|a, b| b.cmp(a));
        for &node in sorted.iter().step_by(7) {
            for to in graph.successors(node).filter(|&to| self.places[to as usize] != NONE) {
                late[0] += u64::from(self.places[to as usize] >= self.places[node as usize]);
                late[1] += u64::from(to <= node);
            }
        }
        (2 * late[1] <= 3 * late[0]).then_some(sorted)
    }

    fn solve_cycle(&mut self, graph: &Topology, nodes: &[u32], meter: &Meter) -> Result<(), Halt> {
        let latest_first =
            (nodes.len() >= LARGE).then(|| self.latest_first(graph, nodes)).flatten();
        let nodes = latest_first.as_deref().unwrap_or(nodes);
        (0..).zip(nodes).for_each(|(place, &node)| self.places[node as usize] = place);
        let place = |node: u32| self.places[node as usize];
        let arena = Arena::new(graph, &self.goal, &self.kept, nodes.iter().copied(), place, meter);
        let options = arena.iter().flat_map(|arena| &arena.options);
        let bases = options.map(|option| self.worth_of(graph, option.id)).collect();
        nodes.iter().for_each(|&node| self.places[node as usize] = NONE);
        let arena = &arena?;

        let local_pick = |(place, &node): (usize, &u32)| {
            let mut options = arena.options_of(place);
            options.find(|&option| arena.options[option].id == self.picks[node as usize])
        };
        let mut picks: Vec<u32> =
            nodes.iter().enumerate().flat_map(local_pick).map(|o| o as u32).collect();
        let mut cycle = Cycle {
            arena,
            steps: &self.goal.steps,
            bases,
            circles: Cell::new(false),
            iteration: &self.iteration,
        };
        let values = match arena.options.len() > nodes.len() || W::ROUNDS && nodes.len() >= LARGE {
            true => W::solve(&mut cycle, &mut picks)?,
            false => cycle.evaluate(&picks)?,
        };
        for (option, choice) in arena.options.iter().enumerate() {
            if picks[choice.node as usize] as usize != option && cycle.is_worse(option, &values) {
                self.kept[choice.id as usize] = false;
            }
        }
        if cycle.circles.get() && !self.may_be_endless {
            let kept = arena.mask(|option| self.kept[arena.options[option].id as usize]);
            let leaving = arena.attract(&kept, |option| arena.options[option].leaves, |_| false)?;
            self.may_be_endless = leaving.drawn.contains(&false);
        }
        for ((&node, value), pick) in nodes.iter().zip(values).zip(picks) {
            self.values[node as usize] = value;
            self.picks[node as usize] = arena.options[pick as usize].id;
        }
        Ok(())
    }
}
