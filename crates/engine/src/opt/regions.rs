//! Memoising regions: code that depends on little of the state becomes a unit, which is worked out
//! once for each distinct input instead of once for each state.
//!
//! ```text
//! while hp > 0 { hp -= roll(min(hp, 3), d6).max() + d4 }      # three tables, whatever `hp` is
//! ```
//!
//! A region need not be given a number that it only adds to: it hands back the change. And where
//! it reads one only through something like `min(hp, 3)`, that is moved ahead and is the input.

use std::ops::Range;

use super::{Optimiser, tidy};
use crate::analysis::flow::{self, Regs};
use crate::analysis::{Defs, blocks};
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func};

/// Larger units are left as they are, since each region taken out costs a pass over the code.
const MOST_INSTRUCTIONS: usize = 3_000;
const DEEPEST: usize = 8;

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let before = optimiser.units.len();
    if unit.code.iter().any(Instr::forks) {
        outline_within(unit, &mut optimiser.units, 0);
    }
    optimiser.units.len() - before
}

fn outline_within(unit: &mut Unit, units: &mut Vec<Unit>, depth: usize) {
    let mut from = 0;
    while unit.code.len() <= MOST_INSTRUCTIONS && depth < DEEPEST {
        let Some(region) = Survey::of(unit).first_from(from) else { return };
        from = region.run.start + region.hoisted.len() + 1;
        let id = units.len();
        units.push(Unit::default());
        let mut inner = region.take_out(unit, id);
        outline_within(&mut inner, units, depth + 1);
        units[id] = inner;
    }
}

struct Region {
    run: Range<usize>,
    /// Instructions to be moved ahead of it.
    hoisted: Vec<usize>,
    /// Numbers that it only adds to.
    added_to: Regs,
    results: Regs,
    /// Where play can go next, with what is live there.
    exits: Vec<(usize, Regs)>,
}

struct Survey<'a> {
    unit: &'a Unit,
    live: Vec<Regs>,
    loops: Vec<Range<usize>>,
    writes: Vec<u32>,
    /// The first and last instruction that jumps to each.
    sources: Vec<Option<(usize, usize)>>,
}

impl<'a> Survey<'a> {
    fn of(unit: &'a Unit) -> Survey<'a> {
        let mut sources = vec![None; unit.code.len()];
        for (at, target) in
            unit.code.iter().enumerate().filter_map(|(at, instr)| Some((at, instr.target?)))
        {
            sources[target].get_or_insert((at, at)).1 = at;
        }
        Survey {
            unit,
            live: flow::liveness(unit),
            loops: flow::loops(unit),
            writes: flow::write_counts(unit),
            sources,
        }
    }

    /// The first region worth taking out, the longest if several begin together.
    fn first_from(&self, from: usize) -> Option<Region> {
        let defs = Defs::of(self.unit);
        let offered: Vec<_> = self
            .loops
            .iter()
            .map(|run| blocks::around(self.unit, &defs, &self.live, run.clone()))
            .collect();
        (from..self.unit.code.len()).find_map(|start| {
            let mut offered = offered.iter().filter(|run| run.start == start);
            self.independent_run(start)
                .or_else(|| offered.find_map(|run| self.judge(run.clone(), Vec::new())))
        })
    }

    /// The longest run from `start` that does not look at what the loop around it carries.
    fn independent_run(&self, start: usize) -> Option<Region> {
        let around = self.loops.iter().rfind(|run| run.start < start && start < run.end)?;
        let carried = flow::carried(self.unit, &self.live, around);
        let (mut hoisted, mut best) = (Vec::new(), None);
        // The last jump, so far, to a place inside the run.
        let mut entered_from = 0;
        for at in start..around.end {
            let instr = &self.unit.code[at];
            let looks = instr
                .reads()
                .chain(instr.outs.iter().copied())
                .any(|reg| flow::has(&carried, reg) && !instr.adds_to(reg));
            if looks && at > start && self.can_hoist(start, at) {
                hoisted.push(at);
            } else if looks || stays_outside(instr) {
                break;
            }
            match self.sources[at] {
                Some((first, _)) if first < start && at > start => break,
                Some((_, last)) => entered_from = entered_from.max(last),
                None => {}
            }
            if entered_from <= at && hoisted.last() != Some(&at) {
                best = Some((at + 1, hoisted.len()));
            }
        }
        let (end, count) = best?;
        hoisted.truncate(count);
        self.judge(start..end, hoisted)
    }

    /// Whether the instruction boils a number down, and would do the same at `start`.
    fn can_hoist(&self, start: usize, at: usize) -> bool {
        let instr = &self.unit.code[at];
        let narrows =
            matches!(instr.op, Op::Apply(Func::Min | Func::Max | Func::Compare(_) | Func::Rem));
        let end = self
            .loops
            .iter()
            .find(|run| run.start >= start && run.contains(&at))
            .map_or(at, |run| run.end);
        let changed = flow::written(self.unit, start..end);
        narrows
            && !instr.is_risky()
            && instr.ins[1].constant().is_some_and(|word| word != 0)
            && self.writes[instr.outs[0] as usize] == 1
            && instr.reads().all(|reg| !flow::has(&changed, reg))
    }

    fn judge(&self, run: Range<usize>, hoisted: Vec<usize>) -> Option<Region> {
        let code = &self.unit.code[run.clone()];
        let loops: Vec<&Range<usize>> =
            self.loops.iter().filter(|inner| run.contains(&inner.start)).collect();
        let one_entry = |at: usize| {
            self.sources[at].is_none_or(|(first, last)| {
                (first >= run.start || at == run.start) && last < run.end
            })
        };
        let rolls = code.iter().filter(|instr| instr.forks()).count();
        let unbounded = code.iter().any(Instr::is_unbounded_loop);
        // An unbounded tally is only listed for the model as a whole.
        if rolls < 2 - usize::from(!loops.is_empty())
            || code.iter().any(stays_outside)
            || !run.clone().all(one_entry)
            || unbounded && code.iter().any(Instr::tallies)
        {
            return None;
        }
        let inside =
            || run.clone().filter(|at| !hoisted.contains(at)).map(|at| &self.unit.code[at]);
        let only_added_to =
            |reg: Reg| inside().all(|instr| !instr.mentions(reg) || instr.adds_to(reg));
        let live = &self.live[run.start];
        let mut written = flow::written(self.unit, run.clone());
        written.retain(|reg| hoisted.iter().all(|&at| self.unit.code[at].outs[0] != *reg));
        let (added_to, inputs): (Regs, Regs) = live
            .iter()
            .filter(|&&reg| inside().any(|instr| instr.mentions(reg)))
            .partition(|&&reg| only_added_to(reg));
        if inputs.len() == live.len() && !self.repeats(&run, &inputs)
            || self.walks_from(&inputs, &loops, code)
        {
            return None;
        }
        let mut exits: Vec<usize> = run
            .clone()
            .flat_map(|at| self.unit.successors(at))
            .filter(|next| !run.contains(next))
            .collect();
        exits.sort_unstable();
        exits.dedup();
        written.retain(|&reg| exits.iter().any(|&exit| flow::has(&self.live[exit], reg)));
        let exits: Vec<_> = exits.into_iter().map(|exit| (exit, self.live[exit].clone())).collect();
        (!exits.is_empty()).then_some(Region { run, hoisted, added_to, results: written, exits })
    }

    /// Whether a loop comes back to the region with the same inputs.
    fn repeats(&self, run: &Range<usize>, inputs: &[Reg]) -> bool {
        let around =
            self.loops.iter().rfind(|around| around.start < run.start && run.end <= around.end);
        around.is_some_and(|around| {
            flow::written(self.unit, around.clone()).iter().all(|&reg| !flow::has(inputs, reg))
        })
    }

    /// Whether a loop goes on from an input, so that solving it apart for each would keep their
    /// plays from merging.
    fn walks_from(&self, inputs: &[Reg], loops: &[&Range<usize>], code: &[Instr]) -> bool {
        let copies = code.iter().filter(|instr| {
            instr.op == Op::Apply(Func::Copy) && instr.reads().any(|reg| flow::has(inputs, reg))
        });
        let seeds: Regs = copies.map(|copy| copy.outs[0]).chain(inputs.iter().copied()).collect();
        let walks = loops.iter().filter(|run| {
            let mut forks = self.unit.code[(**run).clone()].iter().filter(|instr| instr.forks());
            forks.any(|instr| !matches!(instr.op, Op::Deal { .. } | Op::Share))
        });
        walks
            .flat_map(|run| flow::carried(self.unit, &self.live, run))
            .any(|reg| seeds.contains(&reg))
    }
}

impl Region {
    /// Leaves a call of unit `id` in the region's place, and gives that unit.
    fn take_out(&self, unit: &mut Unit, id: usize) -> Unit {
        let span = unit.code[self.run.start].span;
        let inner = self.as_unit(unit);
        let which = (self.exits.len() > 1).then(|| unit.register(Kind::Number));
        let mut outs: Vec<Reg> = which.into_iter().collect();
        let mut after = Vec::new();
        for &reg in &self.results {
            let change = flow::has(&self.added_to, reg).then(|| unit.register(Kind::Number));
            after.extend(change.map(|change| {
                Instr::new(Op::Apply(Func::Add), &[reg], &[Arg::Reg(reg), Arg::Reg(change)], span)
            }));
            outs.push(change.unwrap_or(reg));
        }
        for (index, (exit, _)) in self.exits.iter().enumerate() {
            let jump = match which.filter(|_| index + 1 < self.exits.len()) {
                Some(which) => Instr::new(
                    Op::Branch(Cmp::Eq),
                    &[],
                    &[Arg::Reg(which), Arg::Const(index as i64)],
                    span,
                ),
                None => Instr::new(Op::Jump, &[], &[], span),
            };
            after.push(Instr { target: Some(*exit), ..jump });
        }
        let times = inner.code.iter().any(Instr::tallies).then_some(1);
        let args: Vec<Arg> = inner.params.iter().map(|&reg| Arg::Reg(reg)).collect();
        let mut call: Vec<Instr> = self.hoisted.iter().map(|&at| unit.code[at].clone()).collect();
        call.push(Instr::new(Op::Call { unit: id, times }, &outs, &args, span));
        call.append(&mut after);
        unit.rewrite(|at, instr, code| match self.run.contains(&at) {
            true => code.append(&mut call),
            false => code.push(instr),
        });
        inner
    }

    fn as_unit(&self, outer: &Unit) -> Unit {
        let span = outer.code[self.run.start].span;
        let zero = |&reg: &Reg| Instr::new(Op::Apply(Func::Copy), &[reg], &[Arg::Const(0)], span);
        let mut code: Vec<Instr> = self.added_to.iter().map(zero).collect();
        let (lead, tail) = (code.len(), code.len() + self.run.len() + 1);
        let moved = |at: usize| match self.exits.iter().position(|exit| exit.0 == at) {
            Some(exit) => tail + exit,
            None if self.run.contains(&at) => at - self.run.start + lead,
            None => tail,
        };
        code.extend(
            outer.code[self.run.clone()]
                .iter()
                .map(|instr| Instr { target: instr.target.map(moved), ..instr.clone() }),
        );
        code.push(Instr {
            target: Some(moved(self.run.end)),
            ..Instr::new(Op::Jump, &[], &[], span)
        });
        for (index, (_, live)) in self.exits.iter().enumerate() {
            let which = (self.exits.len() > 1).then_some(Arg::Const(index as i64));
            let results = self
                .results
                .iter()
                .map(|&reg| if flow::has(live, reg) { Arg::Reg(reg) } else { Arg::Const(0) });
            code.push(Instr::new(
                Op::End,
                &[],
                &which.into_iter().chain(results).collect::<Vec<_>>(),
                span,
            ));
        }
        let mut inner = Unit { code, regs: outer.regs.clone(), ..Unit::default() };
        let hoisted =
            |at: usize| at >= lead && self.hoisted.contains(&(at - lead + self.run.start));
        inner.rewrite(|at, instr, code| code.extend((!hoisted(at)).then_some(instr)));
        tidy::simplify(&mut inner);
        inner.params = flow::liveness(&inner).swap_remove(0);
        inner
    }
}

fn stays_outside(instr: &Instr) -> bool {
    instr.decides() || matches!(instr.op, Op::End | Op::EndWithTally | Op::EndElsewhere | Op::Yield)
}
