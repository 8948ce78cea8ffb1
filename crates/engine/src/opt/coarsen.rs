//! Making alike the cards that a model cannot tell apart.
//!
//! If a bag is only filled, measured and drawn from, and each card drawn is only put through tests
//! and parts of it taken, then cards that give the same results can all be one card.

use super::flow;
use crate::ir::{Arg, Instr, Op, Reg, Source, Unit};
use crate::runtime::{Func, Probe, Reading};
use crate::ir::Kind;

pub fn apply(unit: &mut Unit) {
    let mut done: Vec<Reg> = Vec::new();
    let undone = |unit: &Unit, done: &[Reg]| {
        let drawn_from = |instr: &Instr| match instr.op {
            Op::Draw => Some(instr.outs[1]),
            Op::Faces { source: Source::Deck, .. } => instr.ins[1].reg(),
            _ => None,
        };
        unit.code.iter().filter_map(drawn_from).find(|bag| !done.contains(bag))
    };
    while let Some(bag) = undone(unit, &done) {
        let family = family(unit, bag);
        done.extend(&family);
        let Some(reading) = reading(unit, &family) else { continue };
        unit.rewrite(|_, instr, code| {
            let fills = !passes_on(&instr) || instr.ins[0].constant().is_some();
            let filled = instr.outs.iter().copied().find(|out| fills && family.contains(out));
            let span = instr.span;
            code.push(instr);
            code.extend(filled.map(|bag| {
                Instr::new(Op::Coarsen(reading.clone()), &[bag], &[Arg::Reg(bag)], span)
            }));
        });
    }
}

/// Whether its last result is its first argument, perhaps less some cards.
fn passes_on(instr: &Instr) -> bool {
    matches!(instr.op, Op::Draw | Op::Apply(Func::Copy | Func::Remove))
}

/// The registers that a bag passes through.
fn family(unit: &Unit, bag: Reg) -> Vec<Reg> {
    let (mut family, mut next) = (vec![bag], 0);
    while let Some(&member) = family.get(next) {
        next += 1;
        for instr in unit.code.iter().filter(|instr| passes_on(instr)) {
            let pair = [instr.ins[0].reg(), instr.outs.last().copied()];
            if pair.contains(&Some(member)) {
                family.extend(
                    pair.into_iter()
                        .flatten()
                        .filter(|reg| !family.contains(reg))
                        .collect::<Vec<_>>(),
                );
            }
        }
    }
    family
}

/// All that is asked of the cards of these bags, unless that may be everything.
fn reading(unit: &Unit, family: &[Reg]) -> Option<Reading> {
    let writes = flow::write_counts(unit);
    let is_bag = |reg: &Reg| matches!(unit.regs[*reg as usize].kind, Kind::Bag(_));
    // Registers that hold a card or something made of one alone, with its place among the values.
    let mut made: Vec<(Reg, usize)> = Vec::new();
    // Dealing a hand goes through the faces, and takes those that show out of the deck.
    let mut faces: Vec<Arg> = Vec::new();
    let deals = |instr: &Instr, faces: &[Arg]| match instr.op {
        Op::Deal { .. } => faces.contains(&instr.ins[0]),
        Op::Apply(Func::Remove) => faces.contains(&instr.ins[1]),
        _ => false,
    };
    for instr in unit.code.iter().filter(|instr| instr.reads().any(|reg| family.contains(&reg))) {
        match instr.op {
            Op::Draw if writes[instr.outs[0] as usize] == 1 => made.push((instr.outs[0], 0)),
            Op::Faces { source: Source::Deck, commutes: true, .. } => {
                for turn in
                    unit.code.iter().filter(|turn| turn.ins.contains(&Arg::Reg(instr.outs[0])))
                {
                    let face = *turn.outs.first().filter(|&&face| writes[face as usize] == 1)?;
                    made.push((face, 0));
                    faces.push(Arg::Reg(face));
                }
            }
            _ if deals(instr, &faces) => {}
            Op::Apply(Func::Copy | Func::Size) => {}
            Op::Apply(Func::Insert | Func::Union) if family.contains(&instr.outs[0]) => {}
            _ => return None,
        }
    }
    let mut reading = Reading::default();
    let mut next = 0;
    while let Some(&(reg, value)) = made.get(next) {
        next += 1;
        for instr in unit.code.iter().filter(|instr| instr.ins.contains(&Arg::Reg(reg))) {
            let alone = !instr.risky && instr.reads().all(|other| other == reg);
            let probe = |func: Func| Probe {
                func,
                of: value,
                args: instr.ins.iter().map(|arg| arg.constant()).collect(),
            };
            match instr.op {
                _ if deals(instr, &faces) && instr.reads().any(|bag| family.contains(&bag)) => {
                    continue;
                }
                Op::Branch(cmp) if alone => reading.probes.push(probe(Func::Compare(cmp))),
                Op::Apply(func) if alone && !instr.outs.is_empty() => {
                    reading.probes.push(probe(func))
                }
                _ => {
                    reading.seen.push(value);
                    continue;
                }
            }
            match instr.outs.first() {
                Some(&out) if writes[out as usize] == 1 => made.push((out, reading.probes.len())),
                _ => reading.seen.push(reading.probes.len()),
            }
        }
    }
    (family.iter().all(is_bag) && !reading.seen.contains(&0)).then_some(reading)
}
