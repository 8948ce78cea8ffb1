//! Running, while compiling, a loop that has no chance in it and begins from constants.
//!
//! ```text
//! let deck = bag(); for rank in 1..13 { deck.add(rank, 4) }      # `deck` is a constant
//! ```

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Op, Reg, Unfinished, Unit, interpret};
use crate::runtime::{Func, Word};

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if unit.code.iter().all(|instr| instr.loop_kind().is_none()) {
        return 0;
    }
    let (defs, heap) = (Defs::of(unit), &mut optimiser.heap);
    let (mut results, mut done_to) = (HashMap::default(), 0);
    for run in &defs.loops.all {
        let code = &unit.code[run.clone()];
        if run.start < done_to
            || optimiser.too_long.contains(&code[0].span)
            || code.iter().any(|instr| instr.forks() || instr.tallies())
        {
            continue;
        }
        let entering = |reg: Reg| {
            let write = &unit.code[defs.entering(reg, run.start)?];
            write.ins.first()?.constant().filter(|_| write.applies(Func::Copy))
        };
        let stop = interpret(unit, run, entering, heap);
        optimiser.too_long.extend(matches!(stop, Err(Unfinished::TooLong)).then_some(code[0].span));
        if let Some((exit, values)) = stop.ok().filter(|stop| !run.contains(&stop.0)) {
            let kept: Vec<(Reg, Word)> =
                values.into_iter().map(|(reg, word)| (reg, heap.keep(word))).collect();
            results.insert(run.start, (exit, kept));
            done_to = run.end;
        }
        heap.release(0);
    }
    unit.rewrite(|at, instr, code| match results.get(&at) {
        Some((exit, values)) => {
            let set = |&(reg, word): &(Reg, Word)| {
                Instr::compute(Func::Copy, reg, &[Arg::Const(word)], instr.span)
            };
            code.extend(values.iter().map(set));
            code.push(Instr::jump(Op::Jump, &[], *exit, instr.span));
        }
        None => code.push(instr),
    });
    results.len()
}
