//! Cutting a model down to some of its outputs.

use foldhash::HashMap;

use super::{Optimiser, Pass, caps, dead, tidy};
use crate::ir::{Arg, Op, Reg, Unit};
use crate::runtime::Func;

/// What a choice depends on in the slice that it was solved in: registers, each with the bounds
/// that it was capped to.
pub type Seen = Vec<(Reg, Option<i64>, Option<i64>)>;

/// Leaves the ends only these of their outputs, in this order.
pub fn keep_outputs(unit: &mut Unit, outputs: &[usize]) {
    for instr in unit.code.iter_mut().filter(|instr| matches!(instr.op, Op::End | Op::Yield)) {
        if instr.ins.is_empty() {
            continue;
        }
        instr.ins =
            outputs.iter().flat_map(|&at| [instr.ins[2 * at], instr.ins[2 * at + 1]]).collect();
        instr.known.clear();
    }
}

/// A slice for each of a model's outputs. Halving keeps the work near linear in their number.
pub fn each_output(mut unit: Unit, count: usize, optimiser: &mut Optimiser) -> Vec<Unit> {
    optimiser.run(Pass::Slice, &mut unit, |unit, _| dead::remove(unit));
    if !unit.decides() {
        let regs = std::mem::take(&mut unit.regs);
        unit.adopt_registers(&regs);
    }
    if count <= 1 {
        return vec![unit];
    }
    let half = |outputs: std::ops::Range<usize>| {
        let mut half = unit.clone();
        keep_outputs(&mut half, &outputs.clone().collect::<Vec<_>>());
        each_output(half, outputs.len(), optimiser)
    };
    [0..count / 2, count / 2..count].into_iter().flat_map(half).collect()
}

/// Has each choice take what the strategy takes, given what it saw. The goal's tally goes.
pub fn follow(unit: &mut Unit, seen: &HashMap<usize, Seen>) {
    unit.expand(|_, instr, code| {
        match &instr.op {
            &Op::Choose { id, .. } => {
                let mut ins = vec![instr.ins[0]];
                for &(reg, low, high) in seen.get(&id).into_iter().flatten() {
                    let mut held = reg;
                    for (func, bound) in [(Func::Max, low), (Func::Min, high)] {
                        if let Some(bound) = bound {
                            let clamped = code.register(&code.kind(Arg::Reg(reg)));
                            code.code.push(caps::clamp(clamped, held, func, bound, instr.span));
                            held = clamped;
                        }
                    }
                    ins.push(Arg::Reg(held));
                }
                code.emit(Op::Follow { id }, &instr.outs, &ins);
            }
            Op::Standing => {}
            _ => return false,
        }
        true
    });
    tidy::simplify(unit);
}
