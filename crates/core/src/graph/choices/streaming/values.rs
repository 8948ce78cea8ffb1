//! Solving the parts that a search hands on, and what is kept of each state.

use super::search::Part;
use super::states::make_room;
use crate::graph::choices::backward::Solution;
use crate::graph::choices::goal::{Goal, Step};
use crate::graph::choices::iterate::{LARGE_GAME, Record};
use crate::graph::choices::{ChoiceError, infinite, ties};
use crate::graph::{Components, To, Topology, components};
use crate::{End, Float, Halt, Meter, Weight};

/// Best play from a state comes to a choice whose best options lead to different places.
pub const MEETS_TIE: u8 = 1;
/// It comes to one where floats cannot rank them.
pub const MEETS_TOO_CLOSE: u8 = 2;
/// The state itself is one of those.
pub const IS_TOO_CLOSE: u8 = 4;

/// A state's value and its pick, in 16 bytes.
#[derive(Clone, Copy)]
struct Solved {
    mid: f64,
    radius: u32,
    scale: i16,
    pick: u16,
}

/// By the number of the state.
#[derive(Default)]
pub struct Values {
    solved: Vec<Solved>,
    pub ties: Vec<u8>,
    /// By via, and by end of the game.
    steps: Vec<Step<Float>>,
    pub worths: Vec<Float>,
    iteration: Record,
}

impl Values {
    pub const BYTES_A_STATE: usize = size_of::<Solved>() + 1;

    pub fn value(&self, to: To) -> Float {
        match to {
            To::Node(number) => {
                let Solved { mid, radius, scale, .. } = self.solved[number as usize];
                Float::lengthened(mid, radius, scale)
            }
            To::End(end) => self.worths[end.index()],
        }
    }

    pub fn pick(&self, number: u32) -> usize {
        self.solved[number as usize].pick.into()
    }

    /// False if best play there needs the whole game: it may never end, or be worth no finite amount.
    pub fn solve(&mut self, part: Part, meter: &Meter) -> Result<bool, Halt> {
        let Part { graph, mut component_ends, exits, mut steps, mut worths, .. } = part;
        self.steps.append(&mut steps);
        self.worths.append(&mut worths);
        if (self.solved.len()..self.solved.len() + graph.node_count()).contains(&LARGE_GAME) {
            self.iteration = Record::for_game(LARGE_GAME);
        }
        let mut worth = vec![Float::zero(); End::FIRST.index()];
        worth.extend(exits.iter().map(|&exit| self.value(exit)));
        let goal = Goal::of(std::mem::take(&mut self.steps), worth);
        component_ends.insert(0, 0);
        let parts = Components::in_order(component_ends);
        let has_cycles = !parts.is_acyclic(&graph);
        match has_cycles.then(|| infinite::finite_options(&graph, &goal, &parts, 0, meter)) {
            Some(Err(ChoiceError::Halt(halt))) => return Err(halt),
            Some(Err(_)) => return Ok(false),
            Some(Ok(finite)) if finite.contains(&false) => return Ok(false),
            _ => {}
        }
        let iteration = std::mem::take(&mut self.iteration);
        let mut solution = match Solution::of_part(&graph, goal, parts, iteration, meter) {
            Err(Halt::NotInvertible) => return Ok(false),
            solution => solution?,
        };
        if solution.may_be_endless {
            return Ok(false);
        }
        solution.picks = ties::first_kept(&graph, &solution);
        self.add_ties(&graph, &solution, &exits, has_cycles);
        make_room(&mut self.solved, graph.node_count());
        for ((node, value), pick) in (0..).zip(&solution.values).zip(&solution.picks) {
            let (Some((mid, radius, scale)), Ok(pick)) =
                (value.shortened(), (pick - graph.options(node).start).try_into())
            else {
                return Ok(false);
            };
            self.solved.push(Solved { mid, radius, scale, pick });
        }
        (self.steps, self.iteration) = (solution.goal.steps, solution.iteration);
        Ok(true)
    }

    /// Passes word of ties backward along the picks.
    fn add_ties(
        &mut self,
        graph: &Topology,
        solution: &Solution<Float>,
        exits: &[To],
        has_cycles: bool,
    ) {
        let exit = |end: End| exits[end.index() - End::FIRST.index()];
        let first = self.ties.len();
        // The part's own nodes are numbered after all earlier states.
        let in_game = |to: To| match to {
            To::Node(node) => To::Node(first as u32 + node),
            To::End(end) => exit(end),
        };
        let own = |node: u32| {
            let is_tied = |too_close| ties::is_tied(graph, solution, node, too_close, in_game);
            match graph.options(node).len() > 1 && is_tied(false) {
                true if is_tied(true) => MEETS_TIE | MEETS_TOO_CLOSE | IS_TOO_CLOSE,
                is_tied => u8::from(is_tied) * MEETS_TIE,
            }
        };
        make_room(&mut self.ties, graph.node_count());
        self.ties.extend((0..graph.node_count() as u32).map(own));
        let picked = |node: u32| graph.edges(solution.picks[node as usize]).iter();
        let ties = &mut self.ties;
        let mut take_in = |nodes: &[u32]| {
            let mut met = 0;
            for &node in nodes {
                met |= ties[first + node as usize];
                for edge in picked(node) {
                    if let To::Node(number) = in_game(edge.to()) {
                        met |= ties[number as usize];
                    }
                }
            }
            nodes.iter().for_each(|&node| ties[first + node as usize] |= met & !IS_TOO_CLOSE);
            met != 0
        };
        let meeting = (0..graph.node_count() as u32).filter(|&node| take_in(&[node])).count();
        if has_cycles && meeting > 0 {
            let successors = |node| super::super::successors(graph, solution.picks[node as usize]);
            for nodes in components(graph.node_count(), successors).iter() {
                take_in(nodes);
            }
        }
    }
}
