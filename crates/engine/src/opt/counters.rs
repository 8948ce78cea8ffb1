//! Going through a constant list by position, so that a state holds a number and not the items to come.
//!
//! ```text
//! for bonus in [0, 2, 2, 5] { total += d20 + bonus }
//! ```

use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func, Heap, Word};

pub fn apply(unit: &mut Unit, heap: &Heap) -> usize {
    if unit.code.iter().all(|instr| instr.op != Op::Next) {
        return 0;
    }
    let (defs, mut lists) = (Defs::of(unit), vec![None; unit.regs.len()]);
    for (at, next) in unit.code.iter().enumerate().filter(|(_, instr)| instr.op == Op::Next) {
        let rest = next.outs[1];
        if let (&[first, _], &[_]) = (defs.writes(rest), defs.reads(rest))
            && first < at
            && unit.code[first].applies(Func::Copy)
            // A strategy shows the items to come, and other slices hold them as a list.
            && defs.loops.around(at).next().is_some_and(|run| !unit.code[run].iter().any(Instr::decides))
        {
            lists[rest as usize] = unit.code[first].ins[0].constant();
        }
    }
    for (register, _) in unit.regs.iter_mut().zip(&lists).filter(|(_, list)| list.is_some()) {
        register.kind = Kind::Number;
    }
    let list_of =
        |reg: Option<&Reg>| -> Option<(Reg, Word)> { Some((*reg?, lists[*reg? as usize]?)) };
    let changed = unit.expand(|_, instr, code| {
        let Some((index, list)) = list_of(instr.outs.last()) else { return false };
        if let Some(exit) = instr.target {
            let past = [Arg::Reg(index), Arg::Const(heap.size(list))];
            code.code.push(Instr::jump(Op::Branch(Cmp::Ge), &past, exit, instr.span));
            code.update(instr.outs[0], Func::Index, &[Arg::Const(list), Arg::Reg(index)]);
            code.update(index, Func::Add, &[Arg::Reg(index), Arg::ONE]);
        } else {
            code.assign(index, Arg::ZERO);
        }
        true
    });
    changed / 2
}
