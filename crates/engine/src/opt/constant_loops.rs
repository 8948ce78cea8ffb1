//! Running, while compiling, a loop that has no chance in it and begins from constants.
//!
//! ```text
//! let deck = bag(); for rank in 1..13 { deck.add(rank, 4) }      # `deck` is a constant
//! ```

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Func, Heap, Word};

/// Instructions run, and scratch words used, after which a loop is left for the machine.
const MOST_STEPS: usize = 300_000;
const MOST_WORDS: usize = 1 << 24;

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if unit.code.iter().all(|instr| instr.loop_kind().is_none()) {
        return 0;
    }
    let (defs, heap) = (Defs::of(unit), &mut optimiser.heap);
    let (mut results, mut done_to) = (HashMap::default(), 0);
    for run in &defs.loops.all {
        let code = &unit.code[run.clone()];
        if run.start < done_to || code.iter().any(|instr| instr.forks() || instr.tallies()) {
            continue;
        }
        let entering = |reg: Reg| {
            let write = &unit.code[defs.entering(reg, run.start)?];
            write.ins.first()?.constant().filter(|_| write.applies(Func::Copy))
        };
        if let Some((exit, values)) = interpret(unit, run, entering, heap) {
            let kept: Vec<(Reg, Word)> = values.into_iter().map(|(reg, word)| (reg, heap.keep(word))).collect();
            results.insert(run.start, (exit, kept));
            done_to = run.end;
        }
        heap.release(0);
    }
    unit.rewrite(|at, instr, code| match results.get(&at) {
        Some((exit, values)) => {
            let set = |&(reg, word): &(Reg, Word)| Instr::compute(Func::Copy, reg, &[Arg::Const(word)], instr.span);
            code.extend(values.iter().map(set));
            code.push(Instr::jump(Op::Jump, &[], *exit, instr.span));
        }
        None => code.push(instr),
    });
    results.len()
}

/// Where play leaves the loop, and what it has written by then. None if that takes a fault, too
/// long, or a value that is not known.
fn interpret(
    unit: &Unit,
    run: &std::ops::Range<usize>,
    entering: impl Fn(Reg) -> Option<Word>,
    heap: &mut Heap,
) -> Option<(usize, std::collections::BTreeMap<Reg, Word>)> {
    let (mut values, mut at) = (std::collections::BTreeMap::new(), run.start);
    let mut args: Vec<Word> = Vec::new();
    for _ in 0..MOST_STEPS {
        let instr = &unit.code[at];
        if !run.contains(&at) || instr.ends_play() {
            return (!run.contains(&at)).then_some((at, values));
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
