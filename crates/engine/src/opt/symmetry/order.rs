//! Loops and lists whose order makes no difference, as in `choose([i for i in 0..n - 1 if ready[i]])`.

use crate::analysis::turns::{Driver, Turns};
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::Func;

pub struct Order<'a> {
    unit: &'a Unit,
    pub defs: Defs,
    /// Loops whose turns can be taken in any order, but for that of the lists beside each.
    loops: Vec<(Turns, Vec<Reg>)>,
}

impl<'a> Order<'a> {
    pub fn of(unit: &'a Unit) -> Order<'a> {
        let (defs, live) = (Defs::of(unit), flow::liveness(unit));
        let free = |run: &std::ops::Range<usize>| {
            let turns = Turns::of(unit, &defs, run)?;
            let mut carried = flow::carried(unit, &live, run);
            carried.retain(|&reg| reg != turns.position());
            let steps_last = match turns.driver {
                Driver::Counter { step, .. } => {
                    unit.code[step + 1].op == Op::Jump
                        && unit.code[step + 1].target == Some(run.start)
                }
                Driver::Items { item, .. } => !defs.is_written_in(item, turns.body()),
            };
            let is_plain = steps_last
                && defs.forks_in(run.clone()).is_empty()
                && !unit.code[run.clone()].iter().any(Instr::is_unbounded_loop)
                && turns.runs_through(unit)
                && turns.only_gives(unit, &live, &carried);
            is_plain.then_some(())?;
            carried.retain(|&reg| !is_gathered(unit, &turns, reg));
            let pushes =
                |&list: &Reg| mentions(unit, &turns, list).all(|instr| lengthens(instr, list));
            carried.iter().all(pushes).then_some((turns, carried))
        };
        let loops = defs.loops.all.iter().filter_map(free).collect();
        Order { unit, defs, loops }
    }

    /// The loops that give the same whatever the order of their turns.
    pub fn free_loops(&self) -> impl Iterator<Item = &Turns> {
        self.loops.iter().filter(|(_, lists)| self.is_ignored(lists)).map(|free| &free.0)
    }

    /// Whether nothing depends on the order of the items in these lists.
    pub fn is_ignored(&self, lists: &[Reg]) -> bool {
        let (mut lists, mut next) = (lists.to_vec(), 0);
        while let Some(&list) = lists.get(next) {
            next += 1;
            for &at in self.defs.reads(list) {
                let instr = &self.unit.code[at];
                let walked = self.loops.iter().find(|free| free.0.run.start + 1 == at);
                let made = match (&instr.op, walked) {
                    (Op::Choose { .. }, _) => &[][..],
                    _ if instr.ignores_order(self.unit) && instr.ins[0] == Arg::Reg(list) => &[],
                    (Op::Apply(Func::Copy | Func::Concat), _) => &instr.outs,
                    (Op::Apply(Func::Push), _) if instr.ins[1] != Arg::Reg(list) => &instr.outs,
                    (Op::Next, Some((_, lists))) => lists,
                    _ => return false,
                };
                let new: Vec<Reg> =
                    made.iter().copied().filter(|reg| !lists.contains(reg)).collect();
                lists.extend(new);
            }
        }
        true
    }
}

fn mentions<'a>(
    unit: &'a Unit,
    turns: &Turns,
    reg: Reg,
) -> impl Iterator<Item = &'a Instr> + Clone {
    unit.code[turns.body()].iter().filter(move |instr| instr.mentions(reg))
}

fn updates(instr: &Instr, reg: Reg) -> bool {
    instr.outs == [reg] && instr.ins[0] == Arg::Reg(reg) && !instr.ins[1..].contains(&Arg::Reg(reg))
}

fn lengthens(instr: &Instr, list: Reg) -> bool {
    (instr.applies(Func::Push) || instr.applies(Func::Concat)) && updates(instr, list)
}

/// Whether all that the turns do to a register commutes.
fn is_gathered(unit: &Unit, turns: &Turns, reg: Reg) -> bool {
    let uses = mentions(unit, turns, reg);
    let all = |funcs: &[Func]| {
        uses.clone()
            .all(|instr| funcs.iter().any(|&func| instr.applies(func)) && updates(instr, reg))
    };
    let first = uses.clone().next().map(|instr| &instr.ins);
    let sets = |instr: &Instr| {
        instr.applies(Func::Copy) && instr.reads().next().is_none() && Some(&instr.ins) == first
    };
    // Each turn has a place of its own.
    let stays_at_counter = |instr: &Instr| match turns.driver {
        Driver::Counter { counter, .. } => {
            let reads =
                instr.applies(Func::Index) && instr.ins[0] == Arg::Reg(reg) && instr.outs != [reg];
            (reads || instr.applies(Func::SetIndex) && updates(instr, reg))
                && instr.ins[1] == Arg::Reg(counter)
        }
        Driver::Items { .. } => false,
    };
    uses.clone().all(|instr| instr.adds_to(reg))
        || all(&[Func::Min])
        || all(&[Func::Max])
        || all(&[Func::Insert, Func::Union])
        || uses.clone().all(sets)
        || uses.clone().all(stays_at_counter)
}
