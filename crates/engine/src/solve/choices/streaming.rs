//! Solving a game's components as a depth-first search finishes them, so that no edges are kept.

use foldhash::HashMap;
use oddsmith_core::graph::{Explorer, Streamed};
use oddsmith_core::{End, Float};

use super::large::{Found, opening};
use super::output::{two_ends, value_fixes_all};
use super::whole::span_of;
use super::{Search, Solved};
use crate::ir::{Kind, Op};
use crate::opt::{Pass, Seen};
use crate::runtime::{Key, Word};
use crate::solution::Stats;
use crate::vm::{Machine, Trouble};

/// Unless the goal's value gives its outcomes, the states of best play are stepped again for those.
/// That is only worth it while a step takes no more work than this, and this for each move.
const CHEAP_STEP: u64 = 1_000;
const CHEAP_MOVE: u64 = 50;

impl Search<'_> {
    fn goal_is_bool(&self) -> bool {
        let is_bool = |kind: Word| self.job.model.kinds[kind as usize] == Kind::Bool;
        self.codes[0].unit.code.iter().all(|instr| match instr.op {
            Op::End => instr.ins[0].constant().is_some_and(is_bool),
            _ => !instr.tallies(),
        })
    }

    pub(super) fn by_streaming(
        &self,
        machine: &mut Machine<Float>,
        explorer: &mut Explorer<Key, Float>,
        seen: &HashMap<usize, Seen>,
    ) -> Result<Option<Solved>, Trouble> {
        let ([states, moves], work) = (machine.solver.meter.counts(), machine.solver.meter.spent());
        let pays = self.goal_is_bool() || work <= CHEAP_STEP * states + CHEAP_MOVE * moves;
        if !self.passes.has(Pass::Streaming) || !pays || self.looks_bottomless(explorer) {
            return Ok(None);
        }
        let Some(opening) = opening(machine, explorer)? else { return Ok(None) };
        let roots = [0].into_iter().chain(opening.shown().map(|(node, _)| node));
        let roots: Vec<Key> = roots.map(|node| explorer.states[node as usize].clone()).collect();
        let (start, meter) = (&roots[0], machine.solver.meter);
        let before = (meter.counts(), machine.solver.census.clone());
        machine.joins_choices = true;
        let mut solved = match Streamed::solve(
            machine,
            &roots,
            |machine, end| self.worth(machine, end),
            |stepped, open| self.is_too_deep(stepped, open),
            meter,
        ) {
            Ok(Some(solved)) => solved,
            // In a game without end, a fault may lie deeper than a search by breadth would go.
            Ok(None) | Err(Trouble::Fault(_)) => {
                meter.set_counts(before.0);
                machine.solver.census = before.1;
                return Ok(None);
            }
            Err(trouble) => return Err(trouble),
        };
        // The states that are stepped again from here on have been counted.
        let stats = self.stats(machine.solver);
        let options = roots[1..].iter().map(|state| solved.options(machine, state));
        let options = options.collect::<Result<_, _>>()?;
        let too_close = solved.too_close(machine, start)?;
        let too_close = too_close.map(|state| span_of(&state, machine)).transpose()?;
        let is_fixed = !solved.tallies && value_fixes_all(solved.worths());
        let depends_on_ties = solved.has_ties(start) && !is_fixed && too_close.is_none();
        let value = solved.value(start);
        let ends: Vec<End> = (End::FIRST.0..solved.worths().len() as u32).map(End).collect();
        let first = match two_ends(&ends, solved.worths(), &value).filter(|_| !solved.tallies) {
            Some(ends) => self.output_of(ends, machine)?,
            None => self.output_along(&solved.played(machine, start.clone(), meter)?, machine)?,
        };
        let found = Found { value, first, options };
        let answer =
            self.answer(found, (&opening, &explorer.states), machine, seen, Pass::Streaming)?;
        Ok(answer.map(|answer| Solved {
            warnings: self.warnings(false, too_close),
            depends_on_ties,
            stats: Stats { fired: answer.stats.fired, ..stats },
            ..answer
        }))
    }
}
