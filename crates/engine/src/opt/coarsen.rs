//! Making alike the cards that a model cannot tell apart.
//!
//! ```text
//! let deck = bag(1..13, 4); deck.draw() >= 10       # a deck of 36 ones and 16 tens
//! ```
//!
//! If a bag is only filled, measured and drawn from, and each card drawn is only put through tests
//! and parts of it taken, then cards that give the same results can all be one card.

use std::sync::Arc;

use super::Optimiser;
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Effects, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func, Operand, Probe, Reading, Test};

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    name_constant_decks(unit);
    let (mut done, mut count): (Vec<Reg>, _) = (Vec::new(), 0);
    let undone = |unit: &Unit, done: &[Reg]| {
        let all = unit.code.iter().filter(|instr| draws(instr));
        all.map(|draw| draw.outs[1]).find(|bag| !done.contains(bag))
    };
    while let Some(bag) = undone(unit, &done) {
        let (family, defs) = (family(unit, bag), Defs::of(unit));
        done.extend(&family);
        let fills = |instr: &Instr| {
            let fills = moves(instr).is_empty() || moves(instr).contains(&None);
            instr.outs.iter().copied().find(|out| fills && family.contains(out))
        };
        // A value that is settled once for all, before any card is drawn, can be tested against.
        let first_draw =
            unit.code.iter().position(|instr| draws(instr) && family.contains(&instr.outs[1]));
        let settled = |reg: Reg| {
            let write =
                defs.only_write(reg).filter(|&write| defs.loops.around(write).next().is_none());
            let before = |write: usize| {
                Some(write) < first_draw
                    && (write + 1..unit.code.len()).all(|at| {
                        !family.iter().any(|&bag| unit.code[at].mentions(bag))
                            || defs.dominates(write, at)
                    })
            };
            write.filter(|&write| before(write)).map(Some).or(unit
                .params
                .contains(&reg)
                .then_some(None)
                .filter(|_| defs.writes(reg).is_empty()))
        };
        let Some((reading, given)) =
            reading(unit, &optimiser.units, &family, |reg| settled(reg).is_some())
        else {
            continue;
        };
        let ready = given.iter().filter_map(|value| settled(value.reg()?)?).max();
        let live = ready
            .map(|ready| flow::live_after(unit, &flow::liveness(unit), ready))
            .unwrap_or_default();
        let coarsened = |bag: Reg, span| {
            Instr::new(
                Op::Coarsen(reading.clone()),
                &[bag],
                &[&[Arg::Reg(bag)], &given[..]].concat(),
                span,
            )
        };
        unit.rewrite(|at, instr, code| {
            let (span, bag) = (instr.span, fills(&instr).filter(|_| Some(at) > ready));
            code.push(instr);
            let waiting =
                live.iter().copied().filter(|bag| Some(at) == ready && family.contains(bag));
            code.extend(bag.into_iter().chain(waiting).map(|bag| coarsened(bag, span)));
        });
        count += 1;
    }
    count
}

/// Gives a register to each constant that is drawn from, so that every deck has one.
fn name_constant_decks(unit: &mut Unit) {
    unit.expand(|_, instr, code| {
        let takes = draws(instr) && instr.ins[0].constant().is_some();
        if takes {
            let deck = Arg::Reg(code.copy_of(instr.ins[0], &code.kind(Arg::Reg(instr.outs[1]))));
            code.code.push_mut(instr.clone()).ins[0] = deck;
        }
        takes
    });
}

fn draws(instr: &Instr) -> bool {
    matches!(instr.op, Op::Draw | Op::Hand)
}

/// The registers among which the instruction moves cards, if that is all that it does with them.
fn moves(instr: &Instr) -> Vec<Option<Reg>> {
    let first = instr.ins.first().and_then(|first| first.reg());
    match instr.op {
        Op::Draw => vec![first, Some(instr.outs[1])],
        Op::Hand | Op::Apply(Func::Copy) => {
            instr.outs.iter().map(|&out| Some(out)).chain([first]).collect()
        }
        Op::Apply(Func::Union) => vec![first, instr.ins[1].reg(), Some(instr.outs[0])],
        _ => Vec::new(),
    }
}

/// The registers that the cards of a bag pass through.
fn family(unit: &Unit, bag: Reg) -> Vec<Reg> {
    let (mut family, mut next) = (vec![bag], 0);
    while let Some(&member) = family.get(next) {
        next += 1;
        for regs in unit.code.iter().filter(|instr| instr.mentions(member)).map(moves) {
            for reg in regs.iter().flatten().filter(|_| regs.contains(&Some(member))) {
                family.extend((!family.contains(reg)).then_some(*reg));
            }
        }
    }
    family
}

/// All that is asked of the cards of these bags, unless that may be everything, and the values
/// that they are tested against.
fn reading(
    unit: &Unit,
    units: &[Unit],
    family: &[Reg],
    is_settled: impl Fn(Reg) -> bool,
) -> Option<(Reading, Vec<Arg>)> {
    let writes = flow::write_counts(unit);
    // Registers that hold a card or something made of one alone, with its place among the values.
    let mut made: Vec<(Reg, usize)> = Vec::new();
    let (mut reading, mut given, mut next) = (Reading::default(), Vec::new(), 0);
    for instr in unit.code.iter().filter(|instr| instr.reads().any(|reg| family.contains(&reg))) {
        let (test, others) = match instr.op {
            Op::Draw if writes[instr.outs[0] as usize] == 1 => {
                made.push((instr.outs[0], 0));
                continue;
            }
            Op::Hand | Op::Apply(Func::Copy | Func::Size | Func::Union) => continue,
            Op::Apply(Func::Insert)
                if family.contains(&instr.outs[0])
                    && instr.ins[1].reg().is_none_or(|card| !family.contains(&card)) =>
            {
                continue;
            }
            Op::Apply(Func::Count) => (Test::Apply(Func::Compare(Cmp::Eq)), &instr.ins[1..]),
            Op::Over { unit: each, .. }
                if instr.ignores_order(unit) && !instr.effects().any(Effects::ROLLS) =>
            {
                (Test::Run(Arc::new(units[each].clone())), &instr.ins[2..])
            }
            _ => return None,
        };
        let is_outside = |reg: Reg| !family.contains(&reg);
        if !instr.ins[1..].iter().filter_map(|arg| arg.reg()).all(is_outside)
            || !others.iter().filter_map(|arg| arg.reg()).all(&is_settled)
        {
            return None;
        }
        let args = [Operand::Value(0)]
            .into_iter()
            .chain(others.iter().map(|&arg| operand(arg, &mut given)))
            .collect();
        reading.probes.push(Probe { test, args });
        reading.seen.push(reading.probes.len());
    }
    while let Some(&(reg, value)) = made.get(next) {
        next += 1;
        for instr in unit.code.iter().filter(|instr| instr.ins.contains(&Arg::Reg(reg))) {
            let alone =
                !instr.is_risky() && instr.reads().all(|other| other == reg || is_settled(other));
            let func = match instr.op {
                Op::Branch(cmp) if alone => Func::Compare(cmp),
                Op::Apply(func) if alone && !instr.outs.is_empty() => func,
                _ => {
                    reading.seen.push(value);
                    continue;
                }
            };
            let args = instr.ins.iter().map(|&arg| {
                if arg == Arg::Reg(reg) { Operand::Value(value) } else { operand(arg, &mut given) }
            });
            reading.probes.push(Probe { test: Test::Apply(func), args: args.collect() });
            match instr.outs.first() {
                Some(&out) if writes[out as usize] == 1 => made.push((out, reading.probes.len())),
                _ => reading.seen.push(reading.probes.len()),
            }
        }
    }
    let all_bags = family.iter().all(|&reg| matches!(unit.kind(reg), Kind::Bag(_)));
    (all_bags && !reading.seen.contains(&0)).then_some((reading, given))
}

fn operand(arg: Arg, given: &mut Vec<Arg>) -> Operand {
    arg.constant().map(Operand::Constant).unwrap_or_else(|| {
        given.push(arg);
        Operand::Given(given.len() - 1)
    })
}
