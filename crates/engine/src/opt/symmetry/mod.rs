//! Finding values that a model cannot tell apart: birthdays, coupons, the ranks of a deck, players.
//!
//! ```text
//! let day = d365; if day in seen { return true }; seen.add(day)      # only how many are seen
//! ```
//!
//! Values that flow into each other make a *sort*. If those of a sort are only stored, tested for
//! equality and used as positions, then any two that every die and constant treats alike can be
//! exchanged throughout a state. Each turn of a loop then ends by giving them standard names, and a
//! roll follows only one of the faces that the state treats alike.

mod classes;
mod flows;
mod order;

use std::sync::Arc;

use crate::analysis::flow;
use crate::ir::{Arg, Effects, Instr, Kind, Op, Reg, Unit, Writer};
use crate::runtime::{Func, Heap, Role, Symmetry, Word, is_small};
use flows::{Flows, Sort};

/// Finding the members costs a pass over the code for each sort.
const MOST_INSTRUCTIONS: usize = 3_000;
/// With fewer members than this, following every face costs less than grouping them.
const MANY: usize = 16;

pub fn apply(unit: &mut Unit, heap: &mut Heap) -> usize {
    let sorts = sorts(unit, heap);
    if sorts.is_empty() {
        return 0;
    }
    let mut loops = flow::loops(unit);
    loops.retain(|run| unit.code[run.clone()].iter().any(Instr::forks));
    let (live, old) = (flow::liveness(unit), unit.clone());
    let looped = |at: usize| loops.iter().filter(move |run| run.contains(&at));
    let holding = |at: usize| {
        let (old, alive) = (&old, &live[at]);
        let held = move |sort| (sort, Sort::holders(sort, old, alive));
        let is_rich = |holder: &(Role, Word)| !matches!(holder.0, Role::Scalar | Role::Part(_));
        sorts.iter().map(held).filter(move |(_, (_, holders))| holders.iter().any(is_rich)).map(
            |(sort, (regs, holders))| {
                let ins: Vec<Arg> = regs.iter().map(|&reg| Arg::Reg(reg)).collect();
                (sort, regs, ins, Symmetry { members: sort.members.clone(), holders })
            },
        )
    };
    unit.expand(|at, instr, code| {
        let Some(head) = instr.target.filter(|&to| looped(at).any(|run| run.start == to)) else {
            let rolls = instr.forks() && looped(at).next().is_some();
            return rolls
                && holding(at).any(|(sort, _, ins, symmetry)| {
                    by_orbits(instr, sort, ins, symmetry, code, heap).is_some()
                });
        };
        if holding(head).next().is_none() {
            return false;
        }
        // Only on the way back: a test may also go on into a loop that counts through the members.
        let (back, onward) = (code.label(), code.label());
        code.code.push(instr.clone());
        code.aim(back);
        code.jump(onward);
        code.place(back);
        for (_, regs, ins, symmetry) in holding(head) {
            code.emit(Op::Relabel(Arc::new(symmetry)), &regs, &ins);
        }
        code.code.push(Instr::jump(Op::Jump, &[], head, instr.span));
        code.place(onward);
        true
    })
}

/// Has a hand of many interchangeable cards drawn one card at a time, which leaves a few ways to go
/// at each where a walk through the deck would tell all the cards apart.
pub fn draw_singly(unit: &mut Unit, heap: &mut Heap) -> usize {
    if !unit.code.iter().any(|instr| instr.op == Op::Hand) {
        return 0;
    }
    let (sorts, loops) = (sorts(unit, heap), flow::Loops::of(unit));
    unit.expand(|at, instr, code| {
        let is_alike =
            |sort: &Sort| sort.members.len() >= 2 * MANY && sort.offset(instr.outs[0]).is_some();
        if instr.op != Op::Hand || loops.around(at).next().is_none() || !sorts.iter().any(is_alike)
        {
            return false;
        }
        let kind = code.kind(Arg::Reg(instr.outs[0]));
        let (deck, hand) =
            (code.copy_of(instr.ins[0], &kind), code.copy_of(Arg::Const(heap.empty(true)), &kind));
        let (labels, card) = (code.begin_times(instr.ins[1]), code.register(kind.item()));
        code.emit(Op::Draw, &[card, deck], &[Arg::Reg(deck)]).ruled_out = Effects::FAULTS;
        code.update(hand, Func::Insert, &[Arg::Reg(hand), Arg::Reg(card), Arg::ONE]);
        code.end_loop(labels);
        instr.outs.iter().zip([hand, deck]).for_each(|(&out, reg)| code.assign(out, Arg::Reg(reg)));
        true
    })
}

/// Those with fewer members first, since the names of each help to put the next in order.
fn sorts(unit: &Unit, heap: &Heap) -> Vec<Sort> {
    let rolls = |run: &std::ops::Range<usize>| unit.code[run.clone()].iter().any(Instr::forks);
    let has_collections = unit.regs.iter().any(|register| register.kind.is_collection());
    if !has_collections
        || unit.code.len() > MOST_INSTRUCTIONS
        || !flow::loops(unit).iter().any(rolls)
    {
        return Vec::new();
    }
    let mut sorts = Flows::of(unit, heap).sorts();
    sorts.sort_by_key(|sort| sort.members.len());
    sorts
}

/// Writes a roll of members as a draw from their orbits, if it is one.
fn by_orbits(
    instr: &Instr,
    sort: &Sort,
    mut ins: Vec<Arg>,
    mut symmetry: Symmetry,
    code: &mut Writer,
    heap: &mut Heap,
) -> Option<()> {
    let is_flat = |holder: &(Role, Word)| holder.0 <= Role::Positions;
    (sort.members.len() >= MANY && symmetry.holders.iter().all(is_flat)).then_some(())?;
    let face: Reg = *instr.outs.first().filter(|&&out| code.kind(Arg::Reg(out)).is_scalar())?;
    let offset = sort.offset(face)?;
    let mut kept_bag = |entries: Vec<(Word, i64)>| {
        let bag = heap.bag_of(entries).ok()?;
        Some(Arg::Const(heap.keep(bag)))
    };
    let faces = match (&instr.op, &instr.ins[..]) {
        (Op::Die, &[Arg::Const(low), Arg::Const(high)])
            if is_small(low)
                && is_small(high)
                && high - low < 2 * classes::MOST_MEMBERS as Word =>
        {
            kept_bag((low..=high).map(|face| (face, 1)).collect())?
        }
        (Op::Draw, &[bag]) => bag,
        (Op::Pick, &[bag]) if bag.reg().is_none() || matches!(code.kind(bag), Kind::Bag(_)) => bag,
        _ => return None,
    };
    // The faces of a constant have no order to be told apart by.
    let faces = match faces {
        Arg::Const(_) => Arg::folded(Func::ToBag, &[faces, Arg::ONE], heap)?,
        reg => reg,
    };
    ins.insert(0, faces);
    symmetry.holders.insert(0, (Role::Items, offset));
    let kind = Kind::Bag(Box::new(code.kind(Arg::Reg(face))));
    let orbits = code.produce(Op::Orbits(Arc::new(symmetry)), &ins, &kind);
    if instr.op == Op::Draw {
        let unread = code.register(&kind);
        code.emit(Op::Draw, &[face, unread], &[orbits]).ruled_out = instr.ruled_out;
        code.update(instr.outs[1], Func::Remove, &[faces, Arg::Reg(face), Arg::ONE]);
    } else {
        let surely = if instr.op == Op::Die { Effects::FAULTS } else { instr.ruled_out };
        code.emit(Op::Pick, &[face], &[orbits]).ruled_out = surely;
    }
    Some(())
}
