//! Taking the size of a list, where a loop only counts its items.
//!
//! ```text
//! for hand in subsets(cards, 5) { n += 1 }
//! ```

use foldhash::HashMap;

use crate::analysis::turns::Turns;
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Op, Unit};
use crate::runtime::Func;

pub fn apply(unit: &mut Unit) -> usize {
    let counts = |code: &[Instr]| match code {
        [_, next, step, back] if next.op == Op::Next && back.op == Op::Jump => {
            step.applies(Func::Add) && step.ins == [Arg::Reg(step.outs[0]), Arg::ONE]
        }
        _ => false,
    };
    if !unit.code.windows(4).any(counts) {
        return 0;
    }
    oddsmith_core::beyond_starter();
    let (defs, live, mut found) = (Defs::of(unit), flow::liveness(unit), HashMap::default());
    for run in defs.loops.all.iter().filter(|run| counts(&unit.code[run.start..run.end])) {
        let count = unit.code[run.start + 2].outs[0];
        if let Some(turns) = Turns::of(unit, &defs, run)
            && turns.runs_through(unit)
            && turns.only_gives(unit, &live, &[count])
            && !unit.code[run.start + 1].outs.contains(&count)
        {
            found.insert(run.start, (count, turns));
        }
    }
    unit.expand(|at, _, code| {
        let Some((count, turns)) = found.get(&at) else { return false };
        let size = code.number(Func::Size, &[Arg::Reg(turns.position())]);
        code.update(*count, Func::Add, &[Arg::Reg(*count), size]);
        code.code.push(Instr::jump(Op::Jump, &[], turns.exit, code.span));
        true
    })
}
