//! Ways round storing a large game whole, for when no strategy has to be kept.

use foldhash::HashMap;
use oddsmith_core::graph::{Choosing, Explorer, Graph};
use oddsmith_core::{Exact, Figure, Float, Odds, Player, Weight};

use super::{Attempt, Search, Solved};
use crate::opt::{Pass, Seen};
use crate::runtime::{Key, Unpacker};
use crate::solution::{Failure, Output};
use crate::solve::decisions::{Opening, decision};
use crate::solve::figures::Arithmetic;
use crate::vm::{Machine, Strategy, Trouble};

/// States before the first choices, beyond which those are not sought on their own.
const MOST_OPENING_STATES: usize = 100_000;

/// What is needed for an answer, however it was found.
pub struct Found<W> {
    pub value: W,
    pub first: Result<Output, Failure>,
    /// For each choice of the opening that is shown, the worths of its options and the one taken.
    pub options: Vec<(Vec<W>, usize)>,
}

/// An arithmetic for best play. Some shortcuts are for floats alone.
pub(super) trait Shortcuts: Arithmetic + Choosing {
    fn in_floats(
        _search: &Search,
        _machine: &mut Machine<Self>,
        _explorer: &mut Explorer<Key, Self>,
        _seen: &HashMap<usize, Seen>,
    ) -> Result<Option<Solved>, Trouble> {
        Ok(None)
    }
}

impl Shortcuts for Exact {}

impl Shortcuts for Float {
    fn in_floats(
        search: &Search,
        machine: &mut Machine<Float>,
        explorer: &mut Explorer<Key, Float>,
        seen: &HashMap<usize, Seen>,
    ) -> Result<Option<Solved>, Trouble> {
        match search.by_turns(machine.solver.heap, seen, machine.solver.meter)? {
            None => search.by_streaming(machine, explorer, seen),
            solved => Ok(solved),
        }
    }
}

impl Search<'_> {
    /// None if no way applies. `explorer` may then have gone further.
    pub(super) fn shortcut<W: Shortcuts>(
        &self,
        machine: &mut Machine<W>,
        explorer: &mut Explorer<Key, W>,
        seen: &HashMap<usize, Seen>,
        budget: Option<u64>,
    ) -> Result<Option<Solved>, Trouble> {
        if let Some(solved) = self.sure_win(machine, explorer, seen)? {
            return Ok(Some(solved));
        }
        if let Some(solved) = self.by_symmetry::<W>(machine, budget)? {
            return Ok(Some(solved));
        }
        W::in_floats(self, machine, explorer, seen)
    }

    /// Merges states that differ only in names. That changes the order of options, so it will only
    /// do where no figure depends on which of several best options is taken.
    fn by_symmetry<W: Shortcuts>(
        &self,
        machine: &Machine<W>,
        budget: Option<u64>,
    ) -> Result<Option<Solved>, Trouble> {
        let has_collections =
            self.codes[0].unit.regs.iter().any(|register| register.kind.is_collection());
        let may_apply = has_collections && self.passes.has(Pass::Symmetry);
        let Some(mut draft) = self.draft.as_ref().filter(|_| may_apply).cloned() else {
            return Ok(None);
        };
        (draft.optimiser.keeps_no_strategy, draft.optimiser.heap) =
            (true, machine.solver.heap.clone());
        let mut search = Search { codes: Vec::new(), draft: None, ..*self };
        let passes = draft.optimiser.passes;
        let seen = search.compile(&mut draft, passes);
        search.passes = passes.only(&[Pass::Streaming]);
        if !search.codes[0]
            .unit
            .code
            .iter()
            .any(|instr| matches!(instr.op, crate::ir::Op::Relabel(_)))
        {
            return Ok(None);
        }
        let attempt: Attempt = search.attempt::<W>(&mut draft.optimiser.heap, &seen, budget);
        match attempt {
            Ok(Ok(mut solved)) if !solved.depends_on_ties => {
                solved.stats.fired.add(Pass::Symmetry, 1);
                Ok(Some(solved))
            }
            Err(trouble @ Trouble::Halt(_)) => Err(trouble),
            _ => Ok(None),
        }
    }

    /// The answer, with the choices of an opening that `states` has the states of.
    pub(super) fn answer<W: Arithmetic>(
        &self,
        found: Found<W>,
        (opening, states): (&Opening, &[Key]),
        machine: &mut Machine<W>,
        seen: &HashMap<usize, Seen>,
        pass: Pass,
    ) -> Result<Option<Solved>, Trouble> {
        let figure = |mut worth: W, so_far: i64| -> Option<Figure> {
            worth.add(&W::whole(so_far));
            worth.scaled(Odds::new(1, self.scale as u64)).figure()
        };
        let mut decisions = Vec::new();
        for ((node, so_far), (worths, taken)) in opening.shown().zip(found.options) {
            let worths = worths.into_iter().map(|worth| figure(worth, so_far)).collect();
            decisions.push(decision(machine, &states[node as usize], worths, taken, seen)?);
        }
        let (Ok(first), Some(value)) = (found.first, figure(found.value, 0)) else {
            return Ok(None);
        };
        let mut stats = self.stats(machine.solver);
        stats.fired.add(pass, 1);
        let best = self.best_play(value, opening, decisions);
        Ok(Some(Solved {
            best,
            strategy: Strategy::default(),
            first: Some(first),
            warnings: Vec::new(),
            stats,
            depends_on_ties: false,
        }))
    }
}

/// Explores as far as the first choices, and steps those too. None if that is too far.
pub fn opening<W: Weight>(
    machine: &mut Machine<W>,
    explorer: &mut Explorer<Key, W>,
) -> Result<Option<Opening>, Trouble> {
    let (mut nodes, mut met, mut next) = (vec![0], foldhash::HashSet::from_iter([0]), 0);
    while let Some(&node) = nodes.get(next) {
        next += 1;
        if nodes.len() > MOST_OPENING_STATES {
            return Ok(None);
        }
        explorer.expand(machine, node, machine.solver.meter)?;
        let graph: &Graph<W> = &explorer.graph;
        if graph.player(node) == Player::Chance {
            nodes.extend(graph.successors(node).filter(|&to| met.insert(to)));
        }
    }
    Ok(Some(Opening::of(&explorer.graph, |node| {
        Unpacker::new(&explorer.states[node as usize]).word()
    })))
}
