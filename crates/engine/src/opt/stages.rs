//! Cutting the turn of a game with choices into stages, each of which looks at only part of the
//! state that the turn began in. A stage's graph is then built once for all turns that agree in that part.
//!
//! ```text
//! while open.size() > 0 { let dice = roll_and_reroll(); fill(choose(open), dice) }
//! ```
//!
//! Here the rerolls are the same in every turn, and the choice of a box depends on `open` alone.

use std::ops::Range;

use super::{Pass, Passes, memos};
use crate::analysis::flow::{self, Loops, Regs};
use crate::ir::{Instr, Op, Unit};

/// The stages of a unit that has been cut, in the order of the code.
pub struct Staging(pub Vec<Stage>);

pub struct Stage {
    pub code: Range<usize>,
    /// The registers that no earlier stage changes, so that they are still as the turn began.
    pub outer: Regs,
    /// Those of them that it reads or writes.
    pub used: Regs,
    /// Those of them that it does not change either.
    pub left: Regs,
}

impl Staging {
    /// Cuts the outermost loop in which a choice is made without a look at all that it carries.
    pub fn cut(unit: &Unit, passes: Passes) -> Option<(Unit, Staging)> {
        let mut plain = unit.clone();
        memos::remove(&mut plain);
        let (loops, live) = (Loops::of(&plain), flow::liveness(&plain));
        let mut choosing =
            loops.all.iter().filter(|run| plain.code[(*run).clone()].iter().any(Instr::decides));
        choosing.find_map(|run| {
            let mut unit = plain.clone();
            mark(&mut unit, run, &cuts(&plain, &loops, run, &live[run.start]));
            if passes.has(Pass::Memos) {
                memos::apply(&mut unit);
            }
            Staging::of(&unit).map(|staging| (unit, staging))
        })
    }

    /// The stage that a place is in. None where states are stored whole.
    pub fn at(&self, site: usize) -> Option<usize> {
        self.0.iter().position(|stage| stage.code.contains(&site))
    }

    fn of(unit: &Unit) -> Option<Staging> {
        let begins = |&at: &usize| unit.code[at].op == Op::Merge { begins_stage: true };
        let mut bounds: Vec<usize> = (0..unit.code.len()).filter(begins).collect();
        let run = Loops::of(unit).around(*bounds.first()?).next()?;
        bounds.push(run.end);
        let (mut outer, mut stages) = (flow::liveness(unit).swap_remove(run.start), Vec::new());
        for code in bounds.windows(2).map(|ends| ends[0]..ends[1]) {
            let (used, written) =
                (mentioned(unit, code.clone(), &outer), flow::written(unit, code.clone()));
            let left: Regs =
                outer.iter().copied().filter(|&reg| !flow::has(&written, reg)).collect();
            stages.push(Stage {
                code,
                outer: std::mem::replace(&mut outer, left.clone()),
                used,
                left,
            });
        }
        // Nothing is saved on a last stage that is different in every turn, or has no chance in it.
        let is_own = |stage: &mut Stage| {
            stage.used == stage.outer || !unit.code[stage.code.clone()].iter().any(Instr::forks)
        };
        while stages.pop_if(is_own).is_some() {}
        let is_shared = |stage: &Stage| {
            stage.used != stage.outer && unit.code[stage.code.clone()].iter().any(Instr::decides)
        };
        stages.iter().any(is_shared).then_some(Staging(stages))
    }
}

fn mentioned(unit: &Unit, code: Range<usize>, among: &Regs) -> Regs {
    among
        .iter()
        .copied()
        .filter(|&reg| unit.code[code.clone()].iter().any(|instr| instr.mentions(reg)))
        .collect()
}

/// Where stages begin: once play has forked, before a register is first needed, and before a choice
/// that needs fewer. An inner loop stays whole.
fn cuts(unit: &Unit, loops: &Loops, run: &Range<usize>, at_head: &Regs) -> Vec<usize> {
    let (mut cuts, mut outer, mut at) = (vec![run.start + 1], at_head.clone(), run.start + 1);
    while at < run.end {
        let (stage, next) =
            (cuts[cuts.len() - 1]..at, at..loops.starting_at(at).map_or(at + 1, |inner| inner.end));
        let (used, needed) =
            (mentioned(unit, stage.clone(), &outer), mentioned(unit, next.clone(), &outer));
        let written = flow::written(unit, stage.clone());
        let needs_more = needed.iter().any(|&reg| !flow::has(&used, reg));
        let needs_fewer =
            used.iter().any(|&reg| !flow::has(&needed, reg) && !flow::has(&written, reg))
                && unit.code[next.clone()].iter().any(Instr::decides);
        if (needs_more || needs_fewer) && unit.code[stage].iter().any(Instr::forks) {
            cuts.push(at);
            outer.retain(|&reg| !flow::has(&written, reg));
        }
        at = next.end;
    }
    cuts
}

/// Has play stop at each cut, and wherever else it can come into a later stage or leave the loop.
fn mark(unit: &mut Unit, run: &Range<usize>, cuts: &[usize]) {
    let stage = |at: usize| run.contains(&at).then(|| cuts.partition_point(|&cut| cut <= at));
    let crossings = run.clone().flat_map(|at| unit.successors(at).map(move |to| (at, to)));
    let entered: Vec<usize> =
        crossings.filter(|&(at, to)| to > at && stage(at) != stage(to)).map(|way| way.1).collect();
    unit.rewrite(|at, instr, code| {
        let merge = Op::Merge { begins_stage: cuts.contains(&at) };
        code.extend(
            (entered.contains(&at) || cuts.contains(&at))
                .then(|| Instr::new(merge, &[], &[], instr.span)),
        );
        code.push(instr);
    });
}
