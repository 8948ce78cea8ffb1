//! Giving a value a register of its own wherever no read can see both it and another write. Most
//! registers are then written once, as in static single assignment form.
//!
//! ```text
//! let p = roll(9, d6); p = p.highest(3); p.sum()      # two pools, each with one reader
//! ```

use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Op, Reg, Unit};

pub fn apply(unit: &mut Unit) -> usize {
    let counts = flow::write_counts(unit);
    if counts.iter().all(|&writes| writes < 2) {
        return 0;
    }
    let (defs, live, mut renamed) = (Defs::of(unit), flow::liveness(unit), 0);
    let jumps: Vec<usize> =
        (0..unit.code.len()).filter(|&at| unit.code[at].target.is_some()).collect();
    for reg in (0..counts.len() as Reg).filter(|&reg| counts[reg as usize] > 1) {
        let writes = defs.writes(reg);
        for (index, &at) in writes.iter().enumerate() {
            let end = writes.get(index + 1).map_or(unit.code.len(), |next| next + 1);
            let reads = defs.reads_in(reg, at + 1..end);
            let escapes = |&jump: &usize| {
                let to = unit.code[jump].target.filter(|to| !(at + 1..end).contains(to));
                to.is_some_and(|to| flow::has(&live[to], reg))
            };
            let mut later = jumps[jumps.partition_point(|&jump| jump < at)..]
                .iter()
                .take_while(|&&jump| jump < end);
            // What a loop carries stays in place, where other passes look for it.
            let carried =
                defs.loops.around(at).next().is_some_and(|run| flow::has(&live[run.start], reg));
            let takes_item = matches!(unit.code[at].op, Op::Pop)
                || reads.iter().any(|&read| unit.code[read].op == Op::Pop);
            if carried
                || takes_item
                || reads.is_empty()
                || later.any(escapes)
                || reads.iter().any(|&read| defs.reaching(Arg::Reg(reg), read) != Some(at))
            {
                continue;
            }
            unit.regs.push(unit.regs[reg as usize].clone());
            let own = unit.regs.len() as Reg - 1;
            unit.code[at].outs.iter_mut().filter(|out| **out == reg).for_each(|out| *out = own);
            for &read in reads {
                unit.code[read]
                    .ins
                    .iter_mut()
                    .filter(|arg| **arg == Arg::Reg(reg))
                    .for_each(|arg| *arg = Arg::Reg(own));
            }
            // What loops knew of the old register, they know of the new one.
            for run in defs.loops.all.iter().filter(|run| (at..end).contains(&run.start)) {
                if let Op::Head(head) = &mut unit.code[run.start].op {
                    head.at_head
                        .iter_mut()
                        .filter(|known| known.0 == reg)
                        .for_each(|known| known.0 = own);
                }
            }
            renamed += 1;
        }
    }
    renamed
}
