//! Small clean-ups of jumps and copies.

use crate::analysis::flow;
use crate::ir::Kind;
use crate::ir::{Arg, Op, Unit};
use crate::runtime::Func;

/// Removes code that cannot be reached, and jumps that go nowhere or to other jumps.
pub fn simplify(unit: &mut Unit) {
    loop {
        for at in (0..unit.code.len()).rev() {
            if let Some(target) =
                unit.code[at].target.filter(|&target| unit.code[target].op == Op::Jump)
            {
                unit.code[at].target = unit.code[target].target;
            }
        }
        let mut keep = flow::reachable(unit, [0]);
        let (targets, loops) = (flow::jump_targets(unit), flow::loops(unit));
        for at in 0..unit.code.len() {
            let instr = &unit.code[at];
            match instr.op {
                _ if !keep[at] => {}
                Op::Jump | Op::Branch(_) if instr.target == Some(at + 1) => keep[at] = false,
                Op::Head(_) => keep[at] = loops.iter().any(|run| run.start == at),
                Op::Branch(cmp)
                    if instr.target == Some(at + 2)
                        && unit.code[at + 1].op == Op::Jump
                        && !targets[at + 1] =>
                {
                    unit.code[at].target = unit.code[at + 1].target;
                    unit.code[at].op = Op::Branch(cmp.negated());
                    keep[at + 1] = false;
                }
                _ => {}
            }
        }
        if !keep.contains(&false) {
            return;
        }
        unit.rewrite(|at, instr, code| code.extend(keep[at].then_some(instr)));
    }
}

/// Has an instruction write straight to the register that its result is only copied to.
pub fn coalesce(unit: &mut Unit) {
    const REACH: usize = 16;
    let (targets, writes) = (flow::jump_targets(unit), flow::write_counts(unit));
    let mut reads = vec![0; unit.regs.len()];
    unit.code.iter().flat_map(|instr| instr.reads()).for_each(|reg| reads[reg as usize] += 1);
    let mut gone = vec![false; unit.code.len()];
    for at in 0..unit.code.len() {
        let copy = &unit.code[at];
        let (Op::Apply(Func::Copy), &[to], &[Arg::Reg(from)]) =
            (&copy.op, &copy.outs[..], &copy.ins[..])
        else {
            continue;
        };
        let sink = &unit.regs[to as usize];
        if writes[from as usize] != 1 || reads[from as usize] != 1 || sink.kind == Kind::Nothing {
            continue;
        }
        for before in (at.saturating_sub(REACH)..at).rev() {
            let instr = &mut unit.code[before];
            if targets[before + 1] || instr.target.is_some() {
                break;
            }
            if gone[before] {
                continue;
            }
            if instr.outs.contains(&from) && !instr.outs.contains(&to) {
                instr.outs.iter_mut().filter(|out| **out == from).for_each(|out| *out = to);
                gone[at] = true;
            }
            if gone[at]
                || instr.forks()
                || instr.outs.contains(&to)
                || instr.ins.contains(&Arg::Reg(to))
            {
                break;
            }
        }
    }
    unit.rewrite(|at, instr, code| code.extend((!gone[at]).then_some(instr)));
}

/// Gives each branch of an output its own end, which names the branch's kind and value directly.
pub fn settle_ends(unit: &mut Unit) {
    for at in 0..unit.code.len() {
        if let (Op::Jump, Some(target)) = (&unit.code[at].op, unit.code[at].target)
            && unit.code[target].op == Op::End
        {
            unit.code[at] = unit.code[target].clone();
        }
    }
    simplify(unit);
    let targets = flow::jump_targets(unit);
    for at in 0..unit.code.len() {
        let mut before = at;
        while unit.code[at].op == Op::End
            && before > 0
            && !targets[before]
            && unit.code[before - 1].op == Op::Apply(Func::Copy)
        {
            before -= 1;
            let (to, from) = (Arg::Reg(unit.code[before].outs[0]), unit.code[before].ins[0]);
            if from.reg().is_some_and(|from| {
                unit.code[before + 1..at].iter().any(|later| later.outs.contains(&from))
            }) {
                break;
            }
            let overwritten =
                unit.code[before + 1..at].iter().any(|later| Arg::Reg(later.outs[0]) == to);
            unit.code[at]
                .ins
                .iter_mut()
                .filter(|arg| **arg == to && !overwritten)
                .for_each(|arg| *arg = from);
        }
    }
}
