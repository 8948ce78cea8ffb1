//! Marking costly runs of code without chance, whose results the machine may keep in a table by
//! their inputs. The marks change no value, so the answer stays.
//!
//! ```text
//! while at != goal { at = pick([to for to in near(at) if to not in walls]); fuel -= 1 }
//! ```

use std::ops::Range;

use crate::analysis::Defs;
use crate::analysis::flow::{self, Regs};
use crate::ir::{Arg, Instr, Op, Unit};
use crate::runtime::Func;

const MOST_INSTRUCTIONS: usize = 3_000;
const LONGEST_RUN: usize = 400;
const MOST_INPUTS: usize = 12;
/// How many times the price of a lookup a run must cost.
const GAIN: u64 = 3;
/// The turns that a loop is taken to make.
const TURNS: u64 = 5;

struct Run {
    code: Range<usize>,
    inputs: Regs,
    outputs: Regs,
    /// In simple instructions.
    cost: u64,
    price: u64,
}

pub fn apply(unit: &mut Unit) -> usize {
    let is_costly = |instr: &Instr| cost(instr).is_some_and(|cost| cost > 2);
    if unit.code.len() > MOST_INSTRUCTIONS || !unit.code.iter().any(is_costly) {
        return 0;
    }
    let (defs, live) = (Defs::of(unit), flow::liveness(unit));
    let first_fork = unit.code.iter().position(Instr::forks).unwrap_or(usize::MAX);
    let mut runs: Vec<Run> = Vec::new();
    // What comes before every roll, and in no loop, is only run once.
    for start in
        (0..unit.code.len()).filter(|&at| at > first_fork || defs.loops.outside(at).is_some())
    {
        let outer = runs.iter().rfind(|outer| outer.code.contains(&start));
        let limit = outer.map_or(unit.code.len() - 1, |outer| outer.code.end);
        let around = runs
            .iter()
            .filter(|outer| outer.code.contains(&start) && defs.are_level(outer.code.start, start));
        // Where the inputs of an outer run are all new, so are any that include them.
        let is_narrower = |inputs: &Regs| {
            around.clone().all(|outer| outer.inputs.iter().any(|&reg| !flow::has(inputs, reg)))
        };
        let run = best_run(unit, &defs, &live, start..limit.min(start + LONGEST_RUN), is_narrower);
        // A part of a run may come round again where the whole does not.
        let adds = |run: &Run| {
            outer.is_none_or(|outer| {
                !defs.are_level(outer.code.start, start) || 10 * run.cost <= 9 * outer.cost
            })
        };
        runs.extend(run.filter(adds));
    }
    let mark = |op: Op, regs: &Regs, beside: &Instr| {
        Instr::new(op, &[], &regs.iter().map(|&reg| Arg::Reg(reg)).collect::<Vec<_>>(), beside.span)
    };
    unit.rewrite(|at, instr, code| {
        let ending = runs.iter().enumerate().rev().filter(|(_, run)| run.code.end == at);
        code.extend(ending.map(|(id, run)| mark(Op::Remember { id }, &run.outputs, &instr)));
        let beginning = runs.iter().enumerate().filter(|(_, run)| run.code.start == at);
        code.extend(beginning.map(|(id, run)| mark(Op::Recall { id }, &run.inputs, &instr)));
        code.push(instr);
    });
    runs.len()
}

/// Takes the marks out again.
pub fn remove(unit: &mut Unit) {
    let is_mark = |instr: &Instr| matches!(instr.op, Op::Recall { .. } | Op::Remember { .. });
    unit.rewrite(|_, instr, code| code.extend((!is_mark(&instr)).then_some(instr)));
}

/// Of the runs that begin `within` and have one way in and one way out, the one that pays best.
fn best_run(
    unit: &Unit,
    defs: &Defs,
    live: &[Regs],
    within: Range<usize>,
    will_do: impl Fn(&Regs) -> bool,
) -> Option<Run> {
    let (start, mut best) = (within.start, None::<Run>);
    let (mut read, mut written, mut total, mut reach) = (Regs::new(), Regs::new(), 0, start);
    for at in within {
        let (instr, sources) = (&unit.code[at], defs.jumps_to(at));
        let is_entered = at > start && sources.first().is_some_and(|&from| from < start);
        let (Some(own), false) =
            (cost(instr), is_entered || instr.target.is_some_and(|to| to < start))
        else {
            break;
        };
        read.extend(instr.reads().filter(|&reg| flow::has(&live[start], reg)));
        written.extend(&instr.outs);
        let depth = defs.loops.around(at).take_while(|run| run.start >= start).take(2).count();
        total += own * TURNS.pow(depth as u32);
        reach = reach.max(instr.target.unwrap_or(0)).max(sources.last().map_or(0, |from| from + 1));
        if reach > at + 1 || total < 12 * GAIN {
            continue;
        }
        let outputs: Regs =
            live[at + 1].iter().copied().filter(|reg| written.contains(reg)).collect();
        // An output that is live at the start may come through unchanged.
        let is_input = |reg: &u32| read.contains(reg) || outputs.contains(reg);
        let inputs: Regs = live[start].iter().copied().filter(is_input).collect();
        let packing = |&reg: &u32| if unit.kind(reg).is_scalar() { 4 } else { 10 };
        let price = 12 + inputs.iter().map(packing).sum::<u64>() + 2 * outputs.len() as u64;
        let pays = total >= GAIN * price
            && inputs.len() <= MOST_INPUTS
            && !outputs.is_empty()
            && will_do(&inputs);
        if pays && best.as_ref().is_none_or(|best| total * best.price > best.cost * price) {
            best = Some(Run { code: start..at + 1, inputs, outputs, cost: total, price });
        }
    }
    best
}

/// Roughly, in simple instructions. None for one that cannot be part of a run.
fn cost(instr: &Instr) -> Option<u64> {
    use Func::*;
    Some(match instr.op {
        Op::Branch(_) | Op::Jump | Op::Fail(_) => 1,
        Op::Next | Op::Pop | Op::Apply(Index | Size | Div | FloorDiv | Rem | Pow) => 2,
        Op::Head(_) => 3,
        Op::Apply(Copy | Add | Sub | Mul | Abs | Floor | Ceil | Compare(_) | Min | Max) => 1,
        Op::Apply(Select | Require(_)) => 1,
        Op::Apply(Subsets) => 200,
        Op::Apply(Sorted | Counts | Distinct | ToBag | LongestStraight | Union | Minus) => 25,
        Op::Apply(_) => 6,
        _ => return None,
    })
}
