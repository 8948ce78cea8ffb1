//! Running code that has no chance in it, plainly, one instruction at a time.

use std::collections::BTreeMap;

use super::{Arg, Op, Reg, Unit};
use crate::runtime::{Heap, Word};

/// Instructions run, and scratch words used, after which it gives up.
const MOST_STEPS: usize = 300_000;
const MOST_WORDS: usize = 1 << 24;

/// What a unit ends with, unless it faults or takes too long.
pub fn call(unit: &Unit, args: &[Word], heap: &mut Heap) -> Option<Vec<Word>> {
    let param = |reg: Reg| args.get(unit.params.iter().position(|&param| param == reg)?).copied();
    let (at, values) = interpret(unit, &(0..unit.code.len()), param, heap).ok()?;
    let result = |arg: &Arg| {
        arg.constant().or_else(|| values.get(&arg.reg()?).copied().or(param(arg.reg()?)))
    };
    unit.code[at]
        .ins
        .iter()
        .map(result)
        .collect::<Option<_>>()
        .filter(|_| unit.code[at].op == Op::End)
}

pub enum Unfinished {
    /// It meets a fault, a roll, or a value that is not known.
    Stuck,
    TooLong,
}

/// Where play leaves a run of code or ends, and what it has written by then.
pub fn interpret(
    unit: &Unit,
    run: &std::ops::Range<usize>,
    entering: impl Fn(Reg) -> Option<Word>,
    heap: &mut Heap,
) -> Result<(usize, BTreeMap<Reg, Word>), Unfinished> {
    let (mut values, mut at) = (vec![None; unit.regs.len()], run.start);
    let mut args: Vec<Word> = Vec::new();
    for _ in 0..MOST_STEPS {
        let instr = &unit.code[at];
        if !run.contains(&at)
            || instr.target.is_none() && instr.outs.is_empty() && instr.ends_play()
        {
            return Ok((
                at,
                (0..).zip(values).filter_map(|(reg, value)| Some((reg, value?))).collect(),
            ));
        }
        args.clear();
        for arg in &instr.ins {
            args.push(match *arg {
                Arg::Const(word) => word,
                Arg::Reg(reg) => {
                    values[reg as usize].or_else(|| entering(reg)).ok_or(Unfinished::Stuck)?
                }
            });
        }
        let (jumps, results) = match instr.op {
            Op::Apply(func) => (false, [heap.apply(func, &args).or(Err(Unfinished::Stuck))?, 0]),
            Op::Branch(cmp) => (cmp.holds(heap.compare(args[0], args[1])), [0; 2]),
            Op::Jump => (true, [0; 2]),
            Op::Head(_) if heap.mark() < MOST_WORDS => (false, [0; 2]),
            Op::Head(_) => break,
            Op::Next => heap.split_first(args[0]).map_or((true, [0; 2]), |parts| (false, parts)),
            Op::Pop => (false, heap.split_last(args[0])),
            _ => return Err(Unfinished::Stuck),
        };
        for (&out, result) in instr.outs.iter().zip(results).filter(|_| !jumps) {
            values[out as usize] = Some(result);
        }
        at = instr.target.filter(|_| jumps).unwrap_or(at + 1);
    }
    Err(Unfinished::TooLong)
}
