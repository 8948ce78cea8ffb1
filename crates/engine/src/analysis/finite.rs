//! Proving that a loop ends. Every turn may use up something of which there is only so much, as in
//! `while i < n { i += 1 }`, or may have the same chance of being the last, as in `while d6 < 6 {}`.

use std::ops::Range;

use super::{Defs, flow};
use crate::ir::{Arg, Instr, LoopKind, MOST_COUNTED, Op, Reg, Unit};
use crate::runtime::{Func, Heap, is_small};

/// Gives open loops a better kind where one is proved. It needs ranges, and says how many it proved.
pub fn mark(unit: &mut Unit, heap: &Heap) -> usize {
    if unit.code.iter().all(|instr| instr.loop_kind() != Some(LoopKind::Open)) {
        return 0;
    }
    let (defs, mut proved) = (Defs::of(unit), 0);
    for run in &defs.loops.all {
        let kind = match unit.code[run.start].loop_kind() {
            Some(LoopKind::Open) => {
                if flow::written(unit, run.clone()).into_iter().any(|reg| uses_up(unit, run, reg)) {
                    LoopKind::Counted
                } else if run.clone().any(|at| may_end_each_turn(unit, &defs, run, at, heap)) {
                    LoopKind::SurelyEnds
                } else {
                    continue;
                }
            }
            _ => continue,
        };
        if let Op::Head(head) = &mut unit.code[run.start].op {
            (head.kind, proved) = (kind, proved + 1);
        }
    }
    // The goal's tally only matters where play can stay for ever.
    for at in 0..unit.code.len() {
        let is_open = |run: Range<usize>| unit.code[run.start].loop_kind() == Some(LoopKind::Open);
        if matches!(unit.code[at].op, Op::Standing)
            && !defs.loops.around(at).next().is_some_and(is_open)
        {
            unit.code[at] = Instr::jump(Op::Jump, &[], at + 1, unit.code[at].span);
        }
    }
    proved
}

/// Whether every turn comes to this branch, at which a fresh roll can take play out of the loop.
fn may_end_each_turn(unit: &Unit, defs: &Defs, run: &Range<usize>, at: usize, heap: &Heap) -> bool {
    let test = &unit.code[at];
    let (Op::Branch(cmp), &[rolled, Arg::Const(other)]) = (&test.op, &test.ins[..]) else {
        return false;
    };
    let Some(roll) = defs.reaching(rolled, at).filter(|&roll| roll > run.start) else {
        return false;
    };
    let faces = match (&unit.code[roll].op, &unit.code[roll].ins[..]) {
        (Op::Die, &[Arg::Const(low), Arg::Const(high)]) if is_small(other) && is_small(high) => {
            [low, high, other.clamp(low, high)]
        }
        (Op::Coin, &[Arg::Const(num), Arg::Const(den)])
            if 0 < num && num < den && is_small(den) =>
        {
            [0, 1, 1]
        }
        _ => return false,
    };
    let comes_round = |from: usize| {
        let mut reached = vec![false; run.len()];
        reached.get_mut(from.wrapping_sub(run.start)).into_iter().for_each(|first| *first = true);
        for place in run.clone() {
            for next in unit.successors(place).filter(|next| run.contains(next)) {
                reached[next - run.start] |= reached[place - run.start];
            }
        }
        reached[0]
    };
    let leaves = |&face: &i64| {
        let taken = cmp.holds(heap.compare(face, other));
        !comes_round(test.target.filter(|_| taken).unwrap_or(at + 1))
    };
    let goes_round = |place: &usize| unit.code[*place].target == Some(run.start);
    run.clone().filter(goes_round).all(|back| back == at || defs.dominates(at, back))
        && faces.iter().any(leaves)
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
            && (counted || !matches!(instr.op, Op::Apply(Func::Add | Func::Sub)));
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
        Op::Draw | Op::Pop | Op::Next => Some(-sign).filter(|_| instr.outs[1] == reg),
        Op::Hand => Some(-sign * by.low.max(0)).filter(|_| instr.outs[1] == reg && sign < 0),
        Op::Apply(Func::Remove) => Some(-sign),
        Op::Apply(Func::Add) => Some((sign * by.low).min(sign * by.high)),
        Op::Apply(Func::Sub) => Some((-sign * by.low).min(-sign * by.high)),
        _ => None,
    }
}
