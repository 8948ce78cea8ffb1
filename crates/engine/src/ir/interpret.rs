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
    let (at, values) = interpret(unit, &(0..unit.code.len()), param, heap)?;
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

/// Where play leaves a run of code or ends, and what it has written by then. None if that takes a fault, too
/// long, or a value that is not known.
pub fn interpret(
    unit: &Unit,
    run: &std::ops::Range<usize>,
    entering: impl Fn(Reg) -> Option<Word>,
    heap: &mut Heap,
) -> Option<(usize, BTreeMap<Reg, Word>)> {
    let (mut values, mut at) = (BTreeMap::new(), run.start);
    let mut args: Vec<Word> = Vec::new();
    for _ in 0..MOST_STEPS {
        let instr = &unit.code[at];
        if !run.contains(&at) || instr.ends_play() {
            return Some((at, values));
        }
        args.clear();
        for arg in &instr.ins {
            args.push(match *arg {
                Arg::Const(word) => word,
                Arg::Reg(reg) => values.get(&reg).copied().or_else(|| entering(reg))?,
            });
        }
        let (jumps, results) = match instr.op {
            Op::Apply(func) => (false, [heap.apply(func, &args).ok()?, 0]),
            Op::Branch(cmp) => (cmp.holds(heap.compare(args[0], args[1])), [0; 2]),
            Op::Jump => (true, [0; 2]),
            Op::Head(_) if heap.mark() < MOST_WORDS => (false, [0; 2]),
            Op::Next => heap.split_first(args[0]).map_or((true, [0; 2]), |parts| (false, parts)),
            Op::Pop => (false, heap.split_last(args[0])),
            _ => return None,
        };
        values.extend(instr.outs.iter().copied().zip(results).filter(|_| !jumps));
        at = instr.target.filter(|_| jumps).unwrap_or(at + 1);
    }
    None
}
