//! A die that is only compared needs one face for each way the comparisons can go.
//!
//! ```text
//! let r = d(10000000); r > 5      # two branches, and not ten million
//! ```

use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Op, Unit};
use crate::runtime::{Cmp, Func};

/// The test that a die meets: it is compared with `other`, once `term` has been added to it.
struct Test {
    cmp: Cmp,
    other: Arg,
    term: Option<Arg>,
}

pub fn apply(unit: &mut Unit) -> usize {
    let defs = Defs::of(unit);
    let tests: Vec<Option<Vec<Test>>> =
        (0..unit.code.len()).map(|at| tests_of(unit, &defs, at)).collect();
    unit.expand(|at, die, code| {
        let Some(tests) = &tests[at] else { return false };
        let mut ins = die.ins.clone();
        for test in tests {
            ins.push(
                test.term.map_or(test.other, |term| code.number(Func::Sub, &[test.other, term])),
            );
        }
        code.emit(Op::DieAgainst(tests.iter().map(|test| test.cmp).collect()), &die.outs, &ins);
        true
    })
}

fn tests_of(unit: &Unit, defs: &Defs, roll: usize) -> Option<Vec<Test>> {
    let die = Some(&unit.code[roll]).filter(|instr| instr.op == Op::Die)?;
    // The operand of an instruction that is not `value`, if it is known when the die is rolled.
    let beside = |at: usize, value: Arg| {
        let &[a, b] = &unit.code[at].ins[..] else { return None };
        let other = if a == value { b } else { a };
        let shown = unit.code[defs.between(roll, at)].iter().any(Instr::decides);
        (!shown && other != Arg::Reg(die.outs[0]) && defs.unchanged(other, roll, at))
            .then_some((other, a == value))
    };
    let test = |at: usize, value: Arg, term: Option<Arg>| {
        let (Op::Branch(cmp) | Op::Apply(Func::Compare(cmp))) = unit.code[at].op else {
            return None;
        };
        let (other, first) = beside(at, value)?;
        Some(Test { cmp: if first { cmp } else { cmp.mirrored() }, other, term })
    };
    let (face, mut tests) = (Arg::Reg(die.outs[0]), Vec::new());
    defs.only_write(die.outs[0])?;
    for &at in defs.reads(die.outs[0]) {
        if !unit.code[at].applies(Func::Add) {
            tests.push(test(at, face, None)?);
            continue;
        }
        let (sum, (term, _)) = (unit.code[at].outs[0], beside(at, face)?);
        defs.only_write(sum)?;
        for &later in defs.reads(sum) {
            tests.push(test(later, Arg::Reg(sum), Some(term))?);
        }
    }
    let sides = die.known(1).high - die.known(0).low + 1;
    (!tests.is_empty() && sides > tests.len() as i128 + 1).then_some(tests)
}
