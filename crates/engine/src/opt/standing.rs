//! Keeping the tally level with the goal's, where its terms had to stay in the state.
//!
//! A play that never ends is worth its tally. So each time round a loop the change in those terms
//! is tallied, and what has been paid in that way is taken back at the end.

use oddsmith_core::Ratio;

use crate::analysis::flow::Loops;
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit, Writer};
use crate::runtime::Func;

/// Leaves no [`Op::Standing`]. `kinds` are those of the ends.
pub fn pay(unit: &mut Unit, kinds: &[Kind]) {
    let states = |instr: &Instr| instr.op == Op::Standing;
    if !unit
        .code
        .iter()
        .any(|instr| states(instr) && instr.ins.chunks(2).any(|term| term[0] != Arg::ZERO))
    {
        return unit.rewrite(|_, instr, code| code.extend((!states(&instr)).then_some(instr)));
    }
    let (loops, old, paid) = (Loops::of(unit), unit.code.clone(), unit.register(Kind::Number));
    let own = |head: usize| {
        old[head + 1..]
            .iter()
            .take_while(|instr| instr.loop_kind().is_none())
            .find(|instr| states(instr))
    };
    unit.expand(|at, instr, code| {
        match &instr.op {
            Op::Standing => settle(code, paid, Some(instr)),
            // A choice must not depend on `paid`, which other slices of the model do not have.
            Op::Choose { .. } => {
                let standing = loops.around(at).find_map(|run| own(run.start));
                settle(code, paid, standing);
                code.code.push(instr.clone());
                let level = level(code, standing);
                code.assign(paid, level);
            }
            Op::End
                if instr.ins[0]
                    .constant()
                    .is_some_and(|kind| kinds[kind as usize] == Kind::Number) =>
            {
                settle(code, paid, None);
                code.emit(Op::Tally(Ratio::ONE), &[], &instr.ins[1..]);
                code.emit(Op::EndWithTally, &[], &[]);
            }
            Op::End | Op::EndWithTally => {
                settle(code, paid, None);
                code.code.push(instr.clone());
            }
            _ => return false,
        }
        true
    });
    let start = Instr::compute(Func::Copy, paid, &[Arg::ZERO], unit.code[0].span);
    unit.rewrite(|at, instr, code| {
        code.extend((at == 0).then(|| start.clone()).into_iter().chain([instr]))
    });
}

/// Brings what has been paid to the level that `standing` gives, or to 0.
fn settle(code: &mut Writer, paid: Reg, standing: Option<&Instr>) {
    let level = level(code, standing);
    let change = code.number(Func::Sub, &[level, Arg::Reg(paid)]);
    code.emit(Op::Tally(Ratio::ONE), &[], &[change]);
    code.assign(paid, level);
}

fn level(code: &mut Writer, standing: Option<&Instr>) -> Arg {
    standing.iter().flat_map(|standing| standing.ins.chunks(2)).fold(Arg::ZERO, |sum, term| {
        let share = code.number(Func::Mul, term);
        code.number(Func::Add, &[sum, share])
    })
}
