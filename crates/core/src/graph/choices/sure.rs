//! Whether a player who is alone can make sure of one end, from a graph that is partly explored.

use super::Choosing;
use super::arena::{Arena, NONE};
use super::goal::Goal;
use super::ties::pick_first;
use crate::graph::{Graph, To};
use crate::{End, Halt, Meter};

/// Rounds of striking out options, after which the question is left open.
const MOST_ROUNDS: usize = 30;

pub enum Sureness {
    /// Every option of the nodes asked about makes sure of it. For each of them, counted from its
    /// first, the first that does not circle.
    Sure(Vec<u32>),
    /// One of those options does not, whatever lies beyond the open nodes.
    Never,
    Unknown,
}

pub fn sureness<W: Choosing>(
    graph: &Graph<W>,
    end: End,
    nodes: &[u32],
    meter: &Meter,
) -> Result<Sureness, Halt> {
    let arena =
        Arena::whole(graph, &Goal::ending(graph), &vec![true; graph.option_count()], meter)?;
    let leads_to = |option: usize, wanted: bool| {
        let mut edges = graph.edges(arena.options[option].id).iter();
        edges.any(|edge| matches!(edge.to(), To::End(other) if (other == end) == wanted))
    };
    let asked = || nodes.iter().flat_map(|&node| arena.options_of(node as usize));
    let mut open = arena.mask(|_| true);
    let spoilt = arena.attract(&open, |option| leads_to(option, false), |_| false)?;
    if asked().any(|option| spoilt.hit[option]) {
        return Ok(Sureness::Never);
    }
    open = arena.mask(|option| !spoilt.hit[option]);
    for _ in 0..MOST_ROUNDS {
        let able = arena.attract(&open, |option| leads_to(option, true), |_| true)?;
        let strays = |option: usize| {
            arena.links_of(option).iter().any(|link| able.by[link.to as usize] == NONE)
        };
        let lost = arena.attract(&open, strays, |_| false)?;
        if asked().any(|option| lost.hit[option]) {
            break;
        }
        if !lost.hit.contains(&true) {
            let mut picks = vec![NONE; arena.node_count()];
            pick_first(&arena, &open, |option| leads_to(option, true), &mut picks)?;
            let own =
                |&node: &u32| picks[node as usize] - arena.options_of(node as usize).start as u32;
            return Ok(Sureness::Sure(nodes.iter().map(own).collect()));
        }
        open = arena.mask(|option| open[option] && !lost.hit[option]);
    }
    Ok(Sureness::Unknown)
}
