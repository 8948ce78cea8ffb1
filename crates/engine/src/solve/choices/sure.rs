//! A player who can make sure of the best end there is needs no more of the game explored.

use foldhash::HashMap;
use oddsmith_core::graph::{Choosing, Explorer, Sureness, sureness};
use oddsmith_core::{End, Mass, Odds};

use super::large::{Found, opening};
use super::{Search, Solved};
use crate::ir::{Goal, Instr, Kind, Op};
use crate::opt::{Pass, Seen};
use crate::runtime::{Heap, Key, Word};
use crate::solve::figures::{Arithmetic, weight_of};
use crate::vm::{Ending, Machine, Trouble};

/// States that the search may visit.
const MOST_STATES: usize = 40_000;

impl Search<'_> {
    /// Follows first options to their ends, and takes in the others breadth first, until that shows
    /// every option of the opening to be sure.
    pub(super) fn sure_win<W: Arithmetic + Choosing>(
        &self,
        machine: &mut Machine<W>,
        explorer: &mut Explorer<Key, W>,
        seen: &HashMap<usize, Seen>,
    ) -> Result<Option<Solved>, Trouble> {
        let Some(best) = self.best_end(machine.solver.heap) else { return Ok(None) };
        let Some(first) = opening(machine, explorer)?.filter(|first| first.count() > 0) else {
            return Ok(None);
        };
        let (meter, ending) = (machine.solver.meter, Ending::Values(best.into()));
        // The start is among those asked about, since play may end before any choice.
        let asked: Vec<u32> = first.nodes().iter().copied().chain([0]).collect();
        let (mut visited, mut is_visited) = (Vec::new(), Vec::new());
        let (mut waiting, mut widened, mut next_look) = (asked.clone(), 0, 0);
        while visited.len() < MOST_STATES {
            while let Some(node) = waiting.pop().filter(|_| visited.len() < MOST_STATES) {
                is_visited.resize(explorer.states.len(), false);
                if !std::mem::replace(&mut is_visited[node as usize], true) {
                    explorer.expand(machine, node, meter)?;
                    visited.push(node);
                    waiting.extend(explorer.graph.chance_successors(node));
                }
            }
            let unwidened = asked.iter().chain(&visited).nth(widened);
            let end = machine.endings.iter().position(|other| *other == ending);
            if widened >= asked.len() && (visited.len() >= next_look || unwidened.is_none()) {
                next_look = 3 * visited.len();
                let end = End(End::FIRST.0 + end.unwrap_or(machine.endings.len()) as u32);
                match sureness(&explorer.graph, end, &asked, meter)? {
                    Sureness::Sure(picks) => {
                        let value = weight_of::<W>(machine.solver.heap.ratio(best[1]))
                            .scaled(Odds::new(self.scale as u64, 1));
                        let mut ends = vec![Mass::None; End::FIRST.index() + machine.endings.len()];
                        ends[end.index()] = Mass::certain();
                        let worths =
                            |node: u32| vec![value.clone(); explorer.graph.options(node).len()];
                        let options = first
                            .shown()
                            .zip(picks)
                            .map(|((node, _), pick)| (worths(node), pick as usize))
                            .collect();
                        let found = Found { value, first: self.output_of(ends, machine)?, options };
                        return self.answer(
                            found,
                            (&first, &explorer.states),
                            machine,
                            seen,
                            Pass::SureWins,
                        );
                    }
                    Sureness::Never => break,
                    Sureness::Unknown => {}
                }
            }
            let Some(&node) = unwidened else { break };
            waiting.extend(explorer.graph.successors(node));
            widened += 1;
        }
        Ok(None)
    }

    /// The kind and the value of an end that no play can do better than, not even one that never
    /// ends. None for a model with an `assert`, which asks for every play to be checked.
    fn best_end(&self, heap: &Heap) -> Option<[Word; 2]> {
        let is_plain = |instr: &Instr| {
            !instr.tallies()
                && !matches!(&instr.op, Op::Fail(complaint) if complaint.is_assertion)
                && !matches!(
                    instr.op,
                    Op::Discard | Op::EndWithTally | Op::Choose { opponent: true, .. }
                )
        };
        let all_plain = self.codes.iter().all(|code| code.unit.code.iter().all(is_plain));
        (all_plain && self.passes.has(Pass::SureWins)).then_some(())?;
        let wants_high = self.goal.0 == Goal::Maximize;
        let best_of = |end: &Instr| {
            let kind = end.ins[0].constant()?;
            let is_bool = self.job.model.kinds[kind as usize] == Kind::Bool;
            Some([kind, end.ins[1].constant().or(is_bool.then_some(wants_high.into()))?])
        };
        let ends = self.codes[0].unit.code.iter().filter(|instr| instr.op == Op::End);
        let ends: Vec<[Word; 2]> = ends.map(best_of).collect::<Option<_>>()?;
        let order =
            |a: Word, b: Word| if wants_high { heap.compare(a, b) } else { heap.compare(b, a) };
        let best = *ends.iter().max_by(|a, b| order(a[1], b[1]))?;
        (order(best[1], 0).is_ge() && ends.iter().all(|end| end[0] == best[0])).then_some(best)
    }
}
