//! Runs of code that belong together: a roll or a loop, with what prepares it and what digests it.

use std::ops::Range;

use super::{Defs, flow};
use crate::ir::{Effects, Op, Unit};

/// Widens a run by the instructions before it that only it reads, and by those after it that only
/// read what it gives.
pub fn around(
    unit: &Unit,
    defs: &Defs,
    live: &[flow::Regs],
    mut run: Range<usize>,
) -> Range<usize> {
    let is_entered =
        |at: usize, run: &Range<usize>| defs.jumps_to(at).iter().any(|from| !run.contains(from));
    while let Some(at) = run.start.checked_sub(1).filter(|_| !is_entered(run.start, &run)) {
        let instr = &unit.code[at];
        let serves = |&out: &u32| {
            defs.is_written_in(out, run.clone())
                || defs.reads(out).iter().all(|read| run.contains(read))
        };
        let prepares = matches!(instr.op, Op::Faces { .. })
            || matches!(instr.op, Op::Apply(_)) && !instr.outs.is_empty();
        if !prepares
            || !instr.outs.iter().all(serves)
            || instr.reads().any(|reg| defs.is_written_in(reg, run.clone()))
        {
            break;
        }
        run.start = at;
    }
    while let Some(instr) = unit.code.get(run.end).filter(|_| !is_entered(run.end, &run)) {
        let is_own =
            |reg: u32| defs.is_written_in(reg, run.clone()) && !flow::has(&live[run.start], reg);
        let digests = matches!(instr.op, Op::Apply(_)) && instr.effects() == Effects::NONE;
        if !digests || instr.reads().next().is_none() || !instr.reads().all(is_own) {
            break;
        }
        run.end += 1;
    }
    run
}
