//! The part of a graph that matters to a listing, with one change of the tally on each arc.

use std::collections::VecDeque;
use std::ops::Range;

use crate::graph::components::components_from;
use crate::graph::{Graph, To};
use crate::groups::Groups;
use crate::linear::System;
use crate::{End, Halt, Mass, Meter, Weight};

/// The nodes on some way from the start to the counted end, renumbered. That end is the node
/// after the last, [`Chain::finish`].
pub struct Chain<W> {
    /// What the graph calls each node.
    pub nodes: Vec<u32>,
    /// By node of the graph, its number here or [`LOST`].
    pub numbers: Vec<u32>,
    pub start: u32,
    /// The components, successors first.
    pub parts: Vec<Range<u32>>,
    pub arcs: Groups<Arc>,
    pub chances: Vec<W>,
}

#[derive(Clone, Copy, Default)]
pub struct Arc {
    pub to: u32,
    /// An index into [`Chain::chances`].
    pub chance: u32,
    pub change: i64,
}

/// Anywhere that does not lead to the counted end.
pub const LOST: u32 = u32::MAX;

impl<W: Weight> Chain<W> {
    /// None if no play comes to the counted end.
    pub fn new(
        graph: &Graph<W>,
        start: u32,
        counted: End,
        meter: &Meter,
    ) -> Result<Option<Chain<W>>, Halt> {
        let successors = |node| graph.chance_successors(node);
        let components = components_from(graph.node_count(), [start].into_iter(), successors);
        let (mut nodes, mut parts) = (Vec::new(), Vec::new());
        let mut numbers = vec![LOST; graph.node_count()];
        for members in components.iter() {
            let mut edges = members.iter().flat_map(|&node| graph.chance_edges(node));
            if edges.any(|edge| match edge.to() {
                To::End(end) => end == counted,
                To::Node(to) => numbers[to as usize] != LOST,
            }) {
                parts.push(nodes.len() as u32..(nodes.len() + members.len()) as u32);
                for &member in members {
                    numbers[member as usize] = nodes.len() as u32;
                    nodes.push(member);
                }
            }
        }
        let mut arcs = Groups { items: Vec::new(), starts: vec![0] };
        let mut chances = Vec::new();
        // By via, each change with its chance.
        let mut terms: Vec<Vec<(i64, u32)>> = vec![Vec::new(); graph.vias.len()];
        for &node in &nodes {
            for edge in graph.chance_edges(node) {
                let terms = &mut terms[edge.via as usize];
                if terms.is_empty() {
                    let mut mass = Mass::None;
                    let via = &graph.vias[edge.via as usize];
                    mass.add_via(&Mass::certain(), via, crate::Detail::Outcomes);
                    if let Mass::Moments(_) = mass {
                        return Err(Halt::UnboundedTally);
                    }
                    terms.extend(mass.terms().map(|term| term.0).zip(chances.len() as u32..));
                    chances.extend(mass.terms().map(|term| term.1.clone()));
                }
                let to = match edge.to() {
                    To::Node(to) => numbers[to as usize],
                    To::End(end) if end == counted => nodes.len() as u32,
                    To::End(_) => LOST,
                };
                meter.spend(30 * terms.len() as u64)?;
                arcs.items.extend(terms.iter().map(|&(change, chance)| Arc { to, chance, change }));
            }
            meter.control.allow(3 * size_of_val(&arcs.items[..]) as u64)?;
            arcs.starts.push(arcs.items.len() as u32);
        }
        let start = numbers[start as usize];
        Ok((start != LOST).then_some(Chain { nodes, numbers, start, parts, arcs, chances }))
    }

    pub fn finish(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// The arcs that leave these nodes, each with its node.
    pub fn arcs_of(&self, nodes: &Range<u32>) -> impl Iterator<Item = (u32, &Arc)> + Clone {
        nodes.clone().flat_map(|from| self.arcs.get(from).iter().map(move |arc| (from, arc)))
    }

    /// By node; None where no mass can be lost any more.
    pub fn chances_of_finishing(&self, meter: &Meter) -> Result<Vec<Option<W>>, Halt> {
        let mut reach: Vec<Option<W>> = Vec::with_capacity(self.nodes.len());
        for part in &self.parts {
            let known = |to: u32| reach.get(to as usize).and_then(Option::as_ref);
            if self.arcs_of(part).all(|(_, arc)| arc.to != LOST && known(arc.to).is_none()) {
                reach.resize(part.end as usize, None);
                continue;
            }
            let mut values = vec![W::zero(); part.len()];
            let mut loops = false;
            for (from, arc) in self.arcs_of(part).filter(|(_, arc)| arc.to != LOST) {
                let value = &mut values[(from - part.start) as usize];
                let chance = &self.chances[arc.chance as usize];
                meter.spend(10 + known(arc.to).map_or(0, W::words) as u64)?;
                match known(arc.to) {
                    _ if part.contains(&arc.to) => loops = true,
                    Some(onward) => value.add_product(chance, onward),
                    None => value.add(chance),
                }
            }
            if loops {
                let mut system = System::new(part.len());
                for (from, arc) in self.arcs_of(part) {
                    let to = part.contains(&arc.to).then(|| arc.to - part.start);
                    system.add(from - part.start, to, &self.chances[arc.chance as usize]);
                }
                values = system.factor(meter)?.values(&values, meter)?;
            }
            reach.extend(values.into_iter().map(Some));
        }
        Ok(reach)
    }

    /// By node, the least that `sign` times the tally can still change by. None if a cycle lowers it.
    pub fn distances(&self, sign: i64, meter: &Meter) -> Result<Option<Vec<i64>>, Halt> {
        let mut distances = vec![i64::MAX; self.nodes.len() + 1];
        distances[self.nodes.len()] = 0;
        for part in &self.parts {
            for (from, arc) in self.arcs_of(part) {
                if arc.to != LOST && !part.contains(&arc.to) {
                    let distance = distances[arc.to as usize].saturating_add(sign * arc.change);
                    distances[from as usize] = distances[from as usize].min(distance);
                }
            }
            let inner = self.arcs_of(part).filter(|(_, arc)| part.contains(&arc.to));
            if inner.clone().next().is_some() {
                let backward = inner.map(|(from, arc)| {
                    (arc.to - part.start, (from - part.start, sign * arc.change))
                });
                let own = &mut distances[part.start as usize..part.end as usize];
                if !shorten(own, &Groups::new(part.len(), backward), meter)? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(distances))
    }
}

/// Bellman and Ford's method with a queue. Gives false if there is a negative cycle.
fn shorten(
    distances: &mut [i64],
    arrivals: &Groups<(u32, i64)>,
    meter: &Meter,
) -> Result<bool, Halt> {
    let mut queued: Vec<bool> = distances.iter().map(|&distance| distance != i64::MAX).collect();
    let mut queue: VecDeque<u32> =
        (0..distances.len() as u32).filter(|&node| queued[node as usize]).collect();
    let mut next_steps = vec![LOST; distances.len()];
    let mut rounds = 0;
    while let Some(node) = queue.pop_front() {
        queued[node as usize] = false;
        meter.spend(10 + 3 * arrivals.get(node).len() as u64)?;
        for &(from, cost) in arrivals.get(node) {
            let (at, distance) = (from as usize, distances[node as usize].saturating_add(cost));
            if distance < distances[at] {
                (distances[at], next_steps[at]) = (distance, node);
                if !std::mem::replace(&mut queued[at], true) {
                    queue.push_back(from);
                }
            }
        }
        rounds += 1;
        // Best steps go round in a circle only along a negative cycle, and then they soon do.
        if rounds % distances.len() == 0 && circles(&next_steps) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn circles(next_steps: &[u32]) -> bool {
    let mut walks = vec![usize::MAX; next_steps.len()];
    (0..next_steps.len()).any(|walk| {
        let mut node = walk;
        while walks.get(node) == Some(&usize::MAX) {
            walks[node] = walk;
            node = next_steps[node] as usize;
        }
        walks.get(node) == Some(&walk)
    })
}
