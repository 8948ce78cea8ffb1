//! Proving that a loop ends: every turn draws from a bag that it never fills, or moves a bounded
//! number one way.

use std::ops::Range;

use super::flow;
use crate::ir::{Arg, Instr, LoopKind, Op, Reg, Unit};
use crate::runtime::Func;

/// A number that may go further than this is a way of writing "for as long as it takes".
pub const MOST_COUNTED: i64 = 100_000_000;

pub fn mark(unit: &mut Unit) {
    for run in flow::loops(unit) {
        let runs_out = unit.code[run.start].loop_kind() == Some(LoopKind::Open)
            && flow::written(unit, run.clone()).into_iter().any(|reg| uses_up(unit, &run, reg));
        if let Op::Head(head) = &mut unit.code[run.start].op {
            head.runs_out = runs_out;
        }
    }
}

fn uses_up(unit: &Unit, run: &Range<usize>, reg: Reg) -> bool {
    let code = &unit.code[run.clone()];
    let writes = |instr: &&Instr| instr.outs.contains(&reg);
    let one_way = |sign: &i128| {
        code.iter()
            .filter(writes)
            .all(|instr| least_step(instr, reg, *sign).is_some_and(|step| step >= 0))
    };
    let Some(sign) = [1, -1].into_iter().find(one_way) else { return false };
    // Looks for a way round the loop that leaves the register as it was.
    let (mut stack, mut seen) = (vec![run.start], vec![false; code.len()]);
    while let Some(at) = stack.pop() {
        let instr = &unit.code[at];
        let counted = instr.known(0).high - instr.known(0).low <= MOST_COUNTED.into();
        let moves = writes(&instr)
            && least_step(instr, reg, sign) >= Some(1)
            && (counted || instr.op == Op::Draw);
        if moves || std::mem::replace(&mut seen[at - run.start], true) {
            continue;
        }
        for next in unit.successors(at).filter(|next| run.contains(next)) {
            if next == run.start {
                return false;
            }
            stack.push(next);
        }
    }
    true
}

/// How far at least an instruction moves the register that it writes, in this direction.
fn least_step(instr: &Instr, reg: Reg, sign: i128) -> Option<i128> {
    let by = instr.known(1);
    match instr.op {
        _ if instr.ins.first() != Some(&Arg::Reg(reg)) => None,
        Op::Draw => Some(-sign).filter(|_| instr.outs[1] == reg),
        Op::Apply(Func::Add) => Some((sign * by.low).min(sign * by.high)),
        Op::Apply(Func::Sub) => Some((-sign * by.low).min(-sign * by.high)),
        _ => None,
    }
}
