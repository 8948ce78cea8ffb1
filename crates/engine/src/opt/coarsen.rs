//! Making alike the cards that a model cannot tell apart.
//!
//! If a bag is only filled, measured and drawn from, and each card drawn is only put through tests
//! and parts of it taken, then cards that give the same results can all be one card.

use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Func, Operand, Probe, Reading};

pub fn apply(unit: &mut Unit) -> usize {
    let (mut done, mut count): (Vec<Reg>, _) = (Vec::new(), 0);
    let undone = |unit: &Unit, done: &[Reg]| {
        let draws = unit.code.iter().filter(|instr| instr.op == Op::Draw);
        draws.map(|draw| draw.outs[1]).find(|bag| !done.contains(bag))
    };
    while let Some(bag) = undone(unit, &done) {
        let (family, defs) = (family(unit, bag), Defs::of(unit));
        done.extend(&family);
        let fills = |instr: &Instr| {
            let fills = !passes_on(instr) || instr.ins[0].constant().is_some();
            instr.outs.iter().copied().find(|out| fills && family.contains(out))
        };
        // A value that is settled once for all, before any card is drawn, can be tested against.
        let first_draw = unit.code.iter().position(|instr| instr.op == Op::Draw && family.contains(&instr.outs[1]));
        let settled = |reg: Reg| {
            let write = defs.only_write(reg).filter(|&write| defs.loops.around(write).next().is_none());
            let before = |write: usize| Some(write) < first_draw && (write + 1..unit.code.len()).all(|at| !family.iter().any(|&bag| unit.code[at].mentions(bag)) || defs.dominates(write, at));
            write.filter(|&write| before(write)).map(Some).or(unit.params.contains(&reg).then_some(None).filter(|_| defs.writes(reg).is_empty()))
        };
        let Some((reading, given)) = reading(unit, &family, |reg| settled(reg).is_some()) else { continue };
        let ready = given.iter().filter_map(|value| settled(value.reg()?)?).max();
        let live = ready.map(|ready| flow::live_after(unit, &flow::liveness(unit), ready)).unwrap_or_default();
        let coarsened = |bag: Reg, span| Instr::new(Op::Coarsen(reading.clone()), &[bag], &[&[Arg::Reg(bag)], &given[..]].concat(), span);
        unit.rewrite(|at, instr, code| {
            let (span, bag) = (instr.span, fills(&instr).filter(|_| Some(at) > ready));
            code.push(instr);
            let waiting = live.iter().copied().filter(|bag| Some(at) == ready && family.contains(bag));
            code.extend(bag.into_iter().chain(waiting).map(|bag| coarsened(bag, span)));
        });
        count += 1;
    }
    count
}

/// Whether its last result is its first argument, perhaps less some cards.
fn passes_on(instr: &Instr) -> bool {
    matches!(instr.op, Op::Draw | Op::Apply(Func::Copy))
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

/// All that is asked of the cards of these bags, unless that may be everything, and the values
/// that they are tested against.
fn reading(unit: &Unit, family: &[Reg], is_settled: impl Fn(Reg) -> bool) -> Option<(Reading, Vec<Arg>)> {
    let writes = flow::write_counts(unit);
    // Registers that hold a card or something made of one alone, with its place among the values.
    let mut made: Vec<(Reg, usize)> = Vec::new();
    for instr in unit.code.iter().filter(|instr| instr.reads().any(|reg| family.contains(&reg))) {
        match instr.op {
            Op::Draw if writes[instr.outs[0] as usize] == 1 => made.push((instr.outs[0], 0)),
            Op::Apply(Func::Copy | Func::Size) => {}
            Op::Apply(Func::Insert | Func::Union) if family.contains(&instr.outs[0]) => {}
            _ => return None,
        }
    }
    let (mut reading, mut given, mut next) = (Reading::default(), Vec::new(), 0);
    while let Some(&(reg, value)) = made.get(next) {
        next += 1;
        for instr in unit.code.iter().filter(|instr| instr.ins.contains(&Arg::Reg(reg))) {
            let alone = !instr.is_risky() && instr.reads().all(|other| other == reg || is_settled(other));
            let func = match instr.op {
                Op::Branch(cmp) if alone => Func::Compare(cmp),
                Op::Apply(func) if alone && !instr.outs.is_empty() => func,
                _ => {
                    reading.seen.push(value);
                    continue;
                }
            };
            let operand = |&arg: &Arg| match arg {
                Arg::Const(word) => Operand::Constant(word),
                _ if arg == Arg::Reg(reg) => Operand::Value(value),
                _ => {
                    given.push(arg);
                    Operand::Given(given.len() - 1)
                }
            };
            reading.probes.push(Probe { func, args: instr.ins.iter().map(operand).collect() });
            match instr.outs.first() {
                Some(&out) if writes[out as usize] == 1 => made.push((out, reading.probes.len())),
                _ => reading.seen.push(reading.probes.len()),
            }
        }
    }
    let all_bags = family.iter().all(|&reg| matches!(unit.kind(reg), Kind::Bag(_)));
    (all_bags && !reading.seen.contains(&0)).then_some((reading, given))
}
