//! Branches that only pick the smaller or larger of two values, and tests of what was just set.
//!
//! ```text
//! if a > 3 { 3 } else { a }     # becomes `min(a, 3)`
//! if x > best { best = x }      # becomes `best = max(best, x)`
//! ```

use crate::analysis::flow;
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func, is_small};

pub fn apply(unit: &mut Unit) -> usize {
    let mut jumps_to = jump_counts(unit);
    let mut changes = 0;
    for at in 0..unit.code.len() {
        if let Some((extreme, join)) = extreme(&unit.code, at, &jumps_to) {
            let span = extreme.span;
            unit.code[at] = extreme;
            unit.code[at + 1] = Instr::jump(Op::Jump, &[], join, span);
            jumps_to[join] += 1;
            changes += 1;
        }
    }
    changes + select(unit) + thread(unit)
}

fn jump_counts(unit: &Unit) -> Vec<u32> {
    let mut counts = vec![0; unit.code.len()];
    unit.code.iter().filter_map(|instr| instr.target).for_each(|target| counts[target] += 1);
    counts
}

/// Makes one computation of a branch that picks between two numbers written in the model.
fn select(unit: &mut Unit) -> usize {
    const REACH: usize = 256;
    let jumps_to = jump_counts(unit);
    let constant = |copy: &Instr| {
        copy.ins.first()?.constant().filter(|&word| copy.applies(Func::Copy) && is_small(word))
    };
    let pick = |at: usize| {
        let (test, otherwise) =
            (&unit.code[at], unit.code.get(at + 1).filter(|_| jumps_to[at + 1] == 0)?);
        let (&Op::Branch(cmp), Some(to)) = (&test.op, test.target) else { return None };
        // The other number is stored in the other arm, or before the test.
        let (taken, join) = match unit.code.get(at + 2)? {
            jump if to == at + 3
                && jumps_to[at + 2..at + 4] == [0, 1]
                && jump.op == Op::Jump
                && jump.target == Some(at + 4) =>
            {
                (&unit.code[to], at + 4)
            }
            _ if to == at + 2 => {
                let straight =
                    (0..at).rev().take(REACH).take_while(|&before| jumps_to[before + 1] == 0);
                (
                    straight
                        .map(|before| &unit.code[before])
                        .find(|instr| instr.outs.iter().any(|out| otherwise.outs.contains(out)))?,
                    to,
                )
            }
            _ => return None,
        };
        let values = [constant(taken)?, constant(otherwise)?].map(Arg::Const);
        (otherwise.outs == taken.outs).then_some((cmp, values, taken.outs[0], join))
    };
    let picks: Vec<_> = (0..unit.code.len())
        .map(|at| pick(at).filter(|pick| unit.kind(pick.2).is_scalar()))
        .collect();
    unit.expand(|at, test, code| {
        let Some((cmp, [taken, otherwise], out, join)) = picks[at] else { return false };
        let holds = code.compute(Func::Compare(cmp), &test.ins, &Kind::Bool);
        code.update(out, Func::Select, &[holds, taken, otherwise]);
        code.code.push(Instr::jump(Op::Jump, &[], join, test.span));
        true
    })
}

/// The `min` or `max` that the branch at `at` comes to, and where play goes on after it.
fn extreme(code: &[Instr], at: usize, jumps_to: &[u32]) -> Option<(Instr, usize)> {
    let (test, target) = (&code[at], code[at].target.filter(|&target| target > at)?);
    let (&Op::Branch(cmp), &[a, b]) = (&test.op, &test.ins[..]) else { return None };
    let copied = |at: usize| -> Option<(Reg, Arg)> {
        code.get(at)
            .filter(|instr| instr.applies(Func::Copy))
            .map(|copy| (copy.outs[0], copy.ins[0]))
    };
    let (out, otherwise) = copied(at + 1).filter(|_| jumps_to[at + 1] == 0)?;
    // Where play goes after each side, which is the same place for both.
    let onward = |at: usize| code[at].target.filter(|_| code[at].op == Op::Jump).unwrap_or(at);
    let join = onward(at + 2);
    let taken = match copied(target) {
        _ if target == join => Arg::Reg(out),
        Some((other, value)) if other == out && onward(target + 1) == join => value,
        _ => return None,
    };
    let greater = match cmp {
        Cmp::Gt | Cmp::Ge => true,
        Cmp::Lt | Cmp::Le => false,
        Cmp::Eq | Cmp::Ne => return None,
    };
    // For whole numbers, `a > 2` is `a >= 3`.
    let step = if matches!(cmp, Cmp::Gt | Cmp::Le) { 1 } else { -1 };
    let is_bound = |value: Arg| {
        value == b
            || test.known(0).whole
                && b.constant().is_some_and(|b| is_small(b) && value == Arg::Const(b + step))
    };
    let (keeps_a, bound) = if taken == a { (true, otherwise) } else { (false, taken) };
    let func = if keeps_a == greater { Func::Max } else { Func::Min };
    ([taken, otherwise].contains(&a) && is_bound(bound))
        .then(|| (Instr::compute(func, out, &[a, bound], test.span), join))
}

/// Where a constant is stored and play goes straight to a test of it, skips the test.
fn thread(unit: &mut Unit) -> usize {
    let (targets, mut skips) = (flow::jump_targets(unit), vec![None; unit.code.len()]);
    for (at, pair) in unit.code.windows(2).enumerate() {
        let (Op::Apply(Func::Copy), &[Arg::Const(value)]) = (&pair[0].op, &pair[0].ins[..]) else {
            continue;
        };
        let next = pair[1].target.filter(|_| pair[1].op == Op::Jump).unwrap_or(at + 1);
        let test = &unit.code[next];
        if let (Op::Branch(cmp), &[Arg::Reg(reg), Arg::Const(other)], Some(target)) =
            (&test.op, &test.ins[..], test.target)
            && targets[next]
            && reg == pair[0].outs[0]
            && is_small(value)
            && is_small(other)
        {
            skips[at] = Some(if cmp.holds(value.cmp(&other)) { target } else { next + 1 });
        }
    }
    unit.rewrite(|at, instr, code| {
        let skip = skips[at].map(|to| Instr::jump(Op::Jump, &[], to, instr.span));
        code.push(instr);
        code.extend(skip);
    });
    skips.iter().flatten().count()
}
