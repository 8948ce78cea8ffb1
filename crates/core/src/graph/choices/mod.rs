//! Best play in a game with choices. `docs/best-play.md` has the rules and the method.

mod arena;
mod backward;
mod bounds;
mod choosing;
mod cycle;
mod goal;
mod guess;
mod improve;
mod infinite;
mod iterate;
mod streaming;
mod sure;
#[cfg(test)]
mod tests;
mod ties;
mod turns;

use std::cell::RefCell;

use backward::Solution;
pub use choosing::Choosing;
use goal::Goal;
pub use streaming::{Packed, Streamed};
pub use sure::{Sureness, sureness};
pub use turns::{Plans, Stage, Turns};

use super::{Graph, To, Topology, components};
use crate::{Control, Halt, Meter, Stop};

/// Why a game has no best value to give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChoiceError {
    Halt(Halt),
    /// The best value is plus or minus infinity.
    Infinite,
    /// Best play would have to weigh a tally without a limit, or one infinity against the other.
    Undefined,
    /// The player at `node` can stall in a cycle where the tally both rises and falls.
    RisesAndFalls {
        node: u32,
    },
}

impl From<Halt> for ChoiceError {
    fn from(halt: Halt) -> ChoiceError {
        ChoiceError::Halt(match halt {
            Halt::NotInvertible => Halt::Stop(
                Stop::limit(
                    "play goes round a loop too often for floats to tell its options apart",
                    "",
                )
                .remedied_by(&[crate::Remedy::Fractions]),
            ),
            halt => halt,
        })
    }
}

/// Both players' strategies, and what they come to.
pub struct BestPlay<W> {
    /// By node, counted from its first option, for [`Graph::follow`]. It is 0 at a node with no
    /// finite value, which best play never reaches.
    pub picks: Vec<u32>,
    /// The mean payoff from the start. In floats its bounds cover best play, whatever was picked.
    pub value: W,
    /// Whether play can go on for ever where other choices would be likelier to end it.
    pub stalls: bool,
    /// False only if best play surely ends.
    pub may_be_endless: bool,
    /// A node that is reached, whose options lead to different places that floats could not rank.
    pub too_close: Option<u32>,
    /// Whether a node is reached whose best options lead to different places.
    pub has_ties: bool,
    finite: Vec<bool>,
    /// Exact values are worked out only when asked for.
    solution: RefCell<Solution<W>>,
    control: Control,
}

/// Solves a fully explored game. A play's payoff is its tally plus the `worth` of its end, by
/// [`crate::End::index`]; one that never ends has only the limit of its tally.
pub fn best_play<W: Choosing>(
    graph: &Graph<W>,
    start: u32,
    worth: &[W],
    meter: &Meter,
) -> Result<BestPlay<W>, ChoiceError> {
    let bytes = graph.bytes() + graph.node_count() * (size_of::<W>() + 48);
    meter.control.allow(bytes as u64).map_err(Halt::from)?;
    let goal = Goal::payoff(graph, worth);
    let parts = components(graph.node_count(), |node| graph.successors(node));
    let finite = infinite::finite_options(graph, &goal, &parts, start, meter)?;
    let nodes = 0..graph.node_count() as u32;
    let roots = nodes.clone().filter(|&node| graph.options(node).any(|o| finite[o as usize]));
    let roots: Vec<u32> = roots.collect();
    let solution =
        Solution::new(graph, goal, finite.clone(), &roots, &[start], Some(parts), meter)?;
    drop(roots);

    let picks = ties::broken(graph, &solution, meter)?;
    let reached = reached(graph, start, &picks);
    let is_tied = |node, too_close| ties::is_tied(graph, &solution, node, too_close, |to| to);
    Ok(BestPlay {
        value: solution.values[start as usize].clone(),
        stalls: solution.may_be_endless && ties::stalls(graph, &reached, &picks, meter)?,
        may_be_endless: solution.may_be_endless,
        has_ties: reached.iter().any(|&node| is_tied(node, false)),
        too_close: reached.into_iter().find(|&node| is_tied(node, true)),
        picks: nodes.zip(picks).map(|(node, pick)| pick - graph.options(node).start).collect(),
        finite,
        solution: RefCell::new(solution),
        control: meter.control.clone(),
    })
}

impl<W: Choosing> BestPlay<W> {
    /// The mean payoff from taking `option`, numbered across the graph, and playing best from then
    /// on. None if it or its node has no finite value, or if the work is stopped. The graph may
    /// have followed [`BestPlay::picks`] since.
    pub fn worth_of(&self, graph: &Graph<W>, option: u32) -> Option<W> {
        if !self.finite[option as usize] {
            return None;
        }
        let mut solution = self.solution.borrow_mut();
        let next: Vec<u32> = successors(graph, option).collect();
        solution.extend(graph, &next, &Meter::new(&self.control, None)).ok()?;
        Some(solution.worth_of(graph, option))
    }
}

fn successors(graph: &Topology, option: u32) -> impl Iterator<Item = u32> {
    graph.edges(option).iter().filter_map(|edge| match edge.to() {
        To::Node(node) => Some(node),
        To::End(_) => None,
    })
}

/// The nodes that play can reach, nearest first.
fn reached(graph: &Topology, start: u32, picks: &[u32]) -> Vec<u32> {
    let mut seen = vec![false; graph.node_count()];
    seen[start as usize] = true;
    let (mut nodes, mut done) = (vec![start], 0);
    while let Some(&node) = nodes.get(done) {
        let next = successors(graph, picks[node as usize]);
        nodes.extend(next.filter(|&to| !std::mem::replace(&mut seen[to as usize], true)));
        done += 1;
    }
    nodes
}
