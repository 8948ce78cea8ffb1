//! How often play comes to each of some nodes in the long run, in a game that never ends.

use super::{Graph, To, components, flow};
use crate::linear::System;
use crate::{Detail, End, Halt, Mass, Meter, Weight};

/// Each `counted` node's share of all visits to such nodes, from node 0 on. Where play can settle
/// in several closed sets, their shares are mixed by the chance of each. Or else a node from which
/// play can stop coming to any.
pub fn long_run<W: Weight>(
    graph: &Graph<W>,
    counted: impl Fn(u32) -> bool,
    meter: &Meter,
) -> Result<Result<Vec<(u32, W)>, u32>, Halt> {
    let ends =
        |node: &u32| graph.chance_edges(*node).iter().any(|edge| matches!(edge.to(), To::End(_)));
    let parts = components(graph.node_count(), |node| graph.chance_successors(node));
    let is_closed = |nodes: &&[u32]| {
        nodes
            .iter()
            .all(|&node| graph.chance_successors(node).all(|to| parts.of(to) == parts.of(node)))
    };
    let closed: Vec<&[u32]> = parts.iter().filter(is_closed).collect();
    let barren =
        closed.iter().find(|nodes| !nodes.iter().any(|&node| counted(node))).map(|nodes| nodes[0]);
    if let Some(node) = (0..graph.node_count() as u32).find(ends).or(barren) {
        return Ok(Err(node));
    }
    let (places, mut shares) = (parts.places(), Vec::new());
    for (nodes, chance) in closed.iter().zip(chances_of_settling(graph, &closed, meter)?) {
        // The visits between one visit to the last node and the next are in the same proportion.
        let (first, anchor) = (places[nodes[0] as usize], nodes.len() - 1);
        let mut system = System::new(nodes.len());
        for (from, &node) in (0..).zip(*nodes) {
            for (edge, to) in graph.chance_edges(node).iter().zip(graph.chance_successors(node)) {
                let to = Some(places[to as usize] - first).filter(|&to| to as usize != anchor);
                system.add(from, to, &graph.vias[edge.via as usize].chance());
            }
        }
        let mut arriving = vec![W::zero(); nodes.len()];
        arriving[anchor] = W::one();
        let visits = nodes.iter().copied().zip(system.factor(meter)?.visits(&arriving, meter)?);
        let (visits, mut all): (Vec<_>, _) =
            (visits.filter(|visit| counted(visit.0)).collect(), W::zero());
        visits.iter().for_each(|visit| all.add(&visit.1));
        let unit = chance.mul(&all.inverse().ok_or(Halt::NotInvertible)?);
        shares.extend(visits.into_iter().map(|(node, visits)| (node, visits.mul(&unit))));
    }
    Ok(Ok(shares))
}

fn chances_of_settling<W: Weight>(
    graph: &Graph<W>,
    closed: &[&[u32]],
    meter: &Meter,
) -> Result<Vec<W>, Halt> {
    if closed.len() == 1 {
        return Ok(vec![W::one()]);
    }
    let mut ends = vec![None; graph.node_count()];
    for (end, nodes) in (End::FIRST.0..).zip(closed) {
        nodes.iter().for_each(|&node| ends[node as usize] = Some(End(end)));
    }
    let mut approach = Graph { vias: graph.vias.clone(), ..Graph::default() };
    for end in &ends {
        let node = approach.add_node();
        for edge in graph.chance_edges(node) {
            approach.add_edge(end.map_or(edge.to(), To::End), edge.via);
        }
        approach.end_option(node, graph.player(node));
    }
    let settled = flow(&approach, vec![(0, Mass::certain())], Detail::Moments, meter)?.ends;
    Ok(settled[End::FIRST.index()..].iter().map(Mass::total).collect())
}
