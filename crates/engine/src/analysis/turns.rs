//! What drives a loop: a list that it goes through, or a number that it counts up.

use std::ops::Range;

use super::{Defs, flow};
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Cmp, Func};

/// The test of a loop is the instruction after its head.
#[derive(Clone, Copy)]
pub enum Driver {
    Items {
        item: Reg,
        rest: Reg,
    },
    /// The counter goes up by 1 at `step`, once in every turn, while it is below `bound + past`.
    Counter {
        counter: Reg,
        bound: Arg,
        past: i64,
        step: usize,
    },
}

pub struct Turns {
    pub run: Range<usize>,
    pub driver: Driver,
    /// Where the test leads when the turns are over.
    pub exit: usize,
}

impl Turns {
    pub fn of(unit: &Unit, defs: &Defs, run: &Range<usize>) -> Option<Turns> {
        let test = &unit.code[run.start + 1];
        let exit = test.target.filter(|exit| !run.contains(exit))?;
        let driver = match (&test.op, &test.ins[..]) {
            (Op::Next, &[Arg::Reg(rest)]) if test.outs[1] == rest => {
                let alone =
                    defs.reads(rest).len() == 1 && defs.writes_in(rest, run.clone()).len() == 1;
                alone.then_some(Driver::Items { item: test.outs[0], rest })?
            }
            (&Op::Branch(cmp), &[a, b]) => {
                let (side, cmp) =
                    if matches!(cmp, Cmp::Lt | Cmp::Le) { (1, cmp.mirrored()) } else { (0, cmp) };
                let (counter, bound) = ([a, b][side].reg()?, [b, a][side]);
                let &[step] = defs.writes_in(counter, run.clone()) else { return None };
                let mut backs = run.clone().filter(|&at| unit.code[at].target == Some(run.start));
                let fits = matches!(cmp, Cmp::Gt | Cmp::Ge)
                    && test.known(0).whole
                    && test.known(1).whole
                    && bound.reg().is_none_or(|bound| !defs.is_written_in(bound, run.clone()))
                    && unit.code[step].applies(Func::Add)
                    && unit.code[step].ins == [Arg::Reg(counter), Arg::ONE]
                    && defs.loops.around(step).next().as_ref() == Some(run)
                    && backs.all(|back| defs.dominates(step, back));
                fits.then_some(Driver::Counter {
                    counter,
                    bound,
                    past: (cmp == Cmp::Gt).into(),
                    step,
                })?
            }
            _ => return None,
        };
        Some(Turns { run: run.clone(), driver, exit })
    }

    pub fn body(&self) -> Range<usize> {
        self.run.start + 2..self.run.end
    }

    /// The register that says how far the loop has come.
    pub fn position(&self) -> Reg {
        match self.driver {
            Driver::Items { rest, .. } => rest,
            Driver::Counter { counter, .. } => counter,
        }
    }

    /// What that register is when the loop is entered.
    pub fn start(&self, unit: &Unit, defs: &Defs) -> Option<Arg> {
        let write = &unit.code[defs.entering(self.position(), self.run.start)?];
        write.applies(Func::Copy).then(|| write.ins[0])
    }

    /// Whether play only leaves by the test, or by a fault.
    pub fn runs_through(&self, unit: &Unit) -> bool {
        self.body().all(|at| {
            let fails = |at: usize| matches!(unit.code[at].op, Op::Fail(_));
            (!unit.code[at].ends_play() || fails(at))
                && unit.successors(at).all(|next| self.run.contains(&next))
        })
    }

    /// Whether the loop hands on nothing but these registers.
    pub fn only_gives(&self, unit: &Unit, live: &[flow::Regs], regs: &[Reg]) -> bool {
        flow::written(unit, self.run.clone())
            .iter()
            .all(|reg| regs.contains(reg) || !flow::has(&live[self.exit], *reg))
    }
}

/// By register: whether it is a collection that is made of a pool, a hand or a shuffle, or that a
/// loop with chance in it adds to.
pub fn dealt(unit: &Unit) -> Vec<bool> {
    let (mut dealt, mut grew) = (vec![false; unit.regs.len()], true);
    for run in
        flow::loops(unit).into_iter().filter(|run| unit.code[run.clone()].iter().any(Instr::forks))
    {
        let adding = unit.code[run]
            .iter()
            .filter(|instr| instr.applies(Func::Push) || instr.applies(Func::Insert));
        adding.for_each(|instr| dealt[instr.outs[0] as usize] = true);
    }
    while std::mem::take(&mut grew) {
        for instr in &unit.code {
            let passes_on = matches!(instr.op, Op::Apply(_) | Op::Over { .. } | Op::Next | Op::Pop);
            if matches!(instr.op, Op::Roll(_) | Op::Hand | Op::Shuffle)
                || passes_on && instr.reads().any(|reg| dealt[reg as usize])
            {
                for &out in instr.outs.iter().filter(|&&out| !unit.kind(out).is_scalar()) {
                    grew |= !std::mem::replace(&mut dealt[out as usize], true);
                }
            }
        }
    }
    dealt
}
