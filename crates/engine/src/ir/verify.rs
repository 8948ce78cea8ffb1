//! The rules that every unit keeps, checked after each pass in builds with debug assertions.

use super::{Op, Unit};
use crate::analysis::flow;

/// Says which rule is broken, and where.
pub fn verify(unit: &Unit, units: &[Unit]) -> Result<(), String> {
    let rule = |holds: bool, at: usize, rule: &str| {
        if holds { Ok(()) } else { Err(format!("instruction {at}: {rule}")) }
    };
    for (at, instr) in unit.code.iter().enumerate() {
        let jumps = matches!(instr.op, Op::Jump | Op::Branch(_) | Op::Next);
        rule(jumps == instr.target.is_some(), at, "only jumps have a target, and all of them")?;
        if let Some(target) = instr.target {
            rule(target < unit.code.len(), at, "a target is inside the code")?;
            let forward = target > at || unit.code[target].loop_kind().is_some();
            rule(forward, at, "only a jump to a head goes backward")?;
        }
        let mut regs = instr.reads().chain(instr.outs.iter().copied());
        rule(regs.all(|reg| (reg as usize) < unit.regs.len()), at, "every register exists")?;
        rule(instr.op.unit().is_none_or(|id| id < units.len()), at, "every unit exists")?;
        let goes_on = instr.op != Op::Jump && !instr.ends_play();
        rule(!goes_on || at + 1 < unit.code.len(), at, "play does not run off the end")?;
    }
    let (loops, reached) = (flow::Loops::of(unit), flow::reachable(unit, [0]));
    for (at, instr) in unit.code.iter().enumerate().filter(|&(at, _)| reached[at]) {
        let enters = |target: usize| {
            loops.around(target).all(|run| run.start == target || run.contains(&at))
        };
        rule(instr.target.is_none_or(enters), at, "a loop is entered at its head")?;
    }
    let unset = flow::live_at_entry(unit).into_iter().find(|reg| !unit.params.contains(reg));
    unset.map_or(Ok(()), |reg| Err(format!("register {reg} is read before it is written")))
}
