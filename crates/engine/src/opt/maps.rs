//! Making one instruction of a loop whose turns do not depend on each other, so that other passes
//! can see what it does with a pool.
//!
//! ```text
//! for die in pool { if die >= 5 { hits += 1 } }      # `over(add)` of `pool`
//! [d6 for i in 1..12]                                # a shuffle of `roll(12, d6)`
//! ```

use std::ops::Range;

use foldhash::HashMap;

use super::{Optimiser, Pass, tidy};
use crate::analysis::turns::{self, Driver, Turns};
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Effects, Fold, Instr, Join, Kind, Op, Reg, Source, Unit, UnitId, Writer};
use crate::runtime::{Cmp, Func};

/// A loop's accumulator, and the unit that gives what one turn adds to it.
struct Gathered {
    reg: Reg,
    join: Join,
    unit: UnitId,
    args: Vec<Arg>,
}

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if unit.code.iter().all(|instr| instr.loop_kind().is_none()) {
        return 0;
    }
    let (defs, live, dealt) = (Defs::of(unit), flow::liveness(unit), turns::dealt(unit));
    let (mut found, mut taken_from) = (HashMap::default(), usize::MAX);
    // Inner loops first; one around a loop that is taken waits for the next round.
    for run in defs.loops.all.iter().rev() {
        let Some(turns) = Turns::of(unit, &defs, run).filter(|_| run.end <= taken_from) else {
            continue;
        };
        let Some(joins) = accumulators(unit, &defs, &live, &turns, &dealt) else { continue };
        let gather = |(reg, join)| outline(unit, &turns, reg, join, optimiser);
        let gathered: Vec<Gathered> = joins.into_iter().map(gather).collect();
        taken_from = run.start;
        found.insert(run.start, (turns, gathered));
    }
    unit.expand(|at, _, code| {
        let Some((turns, gathered)) = found.get(&at) else { return false };
        for &Gathered { reg, join, unit, ref args } in gathered {
            let (start, kind) = (Arg::Reg(reg), code.kind(Arg::Reg(reg)));
            let joined = match turns.driver {
                Driver::Items { rest, .. } => code.produce(
                    Op::Over { unit, join },
                    &[&[Arg::Reg(rest), start], &args[..]].concat(),
                    &kind,
                ),
                Driver::Counter { counter, bound, past, .. } => {
                    let gap = code.number(Func::Sub, &[bound, Arg::Reg(counter)]);
                    let count = code.number(Func::Add, &[gap, Arg::Const(past)]);
                    let count = code.number(Func::Max, &[count, Arg::ZERO]);
                    let pool = code.produce(
                        Op::Roll(Source::Unit(unit)),
                        &[&[count], &args[..]].concat(),
                        &kind.as_bag(),
                    );
                    match kind {
                        Kind::Bag(_) => code.compute(Func::Union, &[start, pool], &kind),
                        _ => {
                            let list = code.produce(Op::Shuffle, &[pool], &kind);
                            code.compute(Func::Concat, &[start, list], &kind)
                        }
                    }
                }
            };
            code.assign(reg, joined);
        }
        code.code.push(Instr::jump(Op::Jump, &[], turns.exit, code.span));
        true
    })
}

/// All that a loop works out, if it is worth making maps of.
fn accumulators(
    unit: &Unit,
    defs: &Defs,
    live: &[flow::Regs],
    turns: &Turns,
    dealt: &[bool],
) -> Option<Vec<(Reg, Join)>> {
    let body = &unit.code[turns.body()];
    let effects = body.iter().fold(Effects::NONE, |all, instr| all | instr.effects());
    let mut carried = flow::carried(unit, live, &turns.run);
    carried.retain(|&reg| reg != turns.position());
    if !effects.within(Effects::ROLLS | Effects::FAULTS | Effects::ENDS)
        || !turns.runs_through(unit)
        || !turns.only_gives(unit, live, &carried)
    {
        return None;
    }
    let joins: Vec<(Reg, Join)> = carried
        .iter()
        .map(|&reg| Some((reg, join_of(unit, defs, turns, reg)?)))
        .collect::<Option<_>>()?;
    let of_pool = dealt[turns.position() as usize];
    let pays = match (turns.driver, &joins[..]) {
        (Driver::Items { .. }, [_, ..]) if !effects.any(Effects::ROLLS) => of_pool,
        // Like items give like dice. A sum over a constant list already has few states.
        (Driver::Items { .. }, &[(reg, join)]) => {
            let is_constant =
                turns.start(unit, defs).is_some_and(|items| items.constant().is_some());
            let is_flat = unit.kind(reg).item().is_scalar()
                || matches!(unit.kind(reg).item(), Kind::Tuple(_));
            of_pool && join != Join::Items
                || join == Join::Add && !is_constant
                || join == Join::Items && is_flat
        }
        (Driver::Counter { counter, .. }, &[(list, Join::Items)]) => {
            let push = defs.writes_in(list, turns.body())[0];
            let mut backs =
                turns.body().filter(|&at| unit.code[at].target == Some(turns.run.start));
            effects.any(Effects::ROLLS)
                && defs.reads_in(counter, turns.body()).len() == 1
                && !unit.code[push].reads().any(|reg| reg != list && dealt[reg as usize])
                && backs.all(|back| defs.dominates(push, back))
        }
        _ => false,
    };
    pays.then_some(joins)
}

fn join_of(unit: &Unit, defs: &Defs, turns: &Turns, reg: Reg) -> Option<Join> {
    let Op::Head(head) = &unit.code[turns.run.start].op else { return None };
    let range = head.at_head.iter().find(|known| known.0 == reg)?.1;
    let join = |at: usize| {
        let instr = &unit.code[at];
        let others = instr.ins.iter().filter(|&&arg| arg != Arg::Reg(reg)).count();
        let in_place = instr.outs == [reg] && others + 1 == instr.ins.len();
        match (&instr.op, &instr.ins[..]) {
            _ if instr.adds_to(reg) => Some(Join::Add),
            (Op::Apply(Func::Min), _) if in_place && unit.kind(reg).is_scalar() => Some(Join::Min),
            (Op::Apply(Func::Max), _) if in_place && unit.kind(reg).is_scalar() => Some(Join::Max),
            // Setting a number to the most that it ever is takes the greater of the two.
            (Op::Apply(Func::Copy), &[Arg::Const(value)])
                if unit.kind(reg).is_scalar() && crate::runtime::is_small(value) =>
            {
                [(range.high, Join::Max), (range.low, Join::Min)]
                    .into_iter()
                    .find(|end| end.0 == value.into())
                    .map(|end| end.1)
            }
            (Op::Apply(Func::Push | Func::Insert), &[list, _, Arg::ONE])
                if in_place && list == Arg::Reg(reg) =>
            {
                let once = defs.writes_in(reg, turns.body()).len() == 1
                    && defs.loops.around(at).next() == Some(turns.run.clone());
                once.then_some(Join::Items)
            }
            _ => None,
        }
    };
    let mut joins = turns.body().filter(|&at| unit.code[at].mentions(reg)).map(join);
    let first = joins.next()??;
    joins.all(|other| other == Some(first)).then_some(first)
}

/// Makes a unit of one turn. Other accumulators start at 0 in it, and are sliced away.
fn outline(
    outer: &Unit,
    turns: &Turns,
    reg: Reg,
    join: Join,
    optimiser: &mut Optimiser,
) -> Gathered {
    let mut code = Writer::new(outer.regs.clone(), outer.code[turns.run.start].span);
    let results = match join {
        Join::Items => vec![
            code.copy_of(Arg::ZERO, outer.kind(reg).item()),
            code.copy_of(Arg::ZERO, &Kind::Number),
        ],
        _ => vec![reg],
    };
    if join == Join::Add {
        code.assign(reg, Arg::ZERO);
    }
    copy_turn(&mut code, outer, turns.body(), |code, instr| {
        let pushes = join == Join::Items && instr.outs == [reg];
        results
            .iter()
            .zip(instr.ins.iter().skip(1))
            .filter(|_| pushes)
            .for_each(|(&result, &value)| code.assign(result, value));
        pushes
    });
    let item = match turns.driver {
        Driver::Items { item, .. } => Some(item),
        Driver::Counter { .. } => None,
    };
    let results: Vec<Arg> =
        results.into_iter().take(1 + usize::from(item.is_some())).map(Arg::Reg).collect();
    code.emit(Op::End, &[], &results);
    let mut unit = code.finish(Vec::new());
    tidy::simplify(&mut unit);
    super::dead::remove(&mut unit);
    let mut inputs = flow::live_at_entry(&unit);
    inputs.retain(|&input| Some(input) != item);
    unit.params = item.into_iter().chain(inputs.iter().copied()).collect();
    let regs = std::mem::take(&mut unit.regs);
    unit.adopt_registers(&regs);
    optimiser.normalise(&mut unit);
    Gathered {
        reg,
        join,
        unit: optimiser.add_unit(unit),
        args: inputs.into_iter().map(Arg::Reg).collect(),
    }
}

/// Writes a loop's body once, but for what `instead` writes. A jump back to the head goes on after it.
pub fn copy_turn(
    code: &mut Writer,
    unit: &Unit,
    body: Range<usize>,
    mut instead: impl FnMut(&mut Writer, &Instr) -> bool,
) {
    let labels: Vec<_> = (0..=body.len()).map(|_| code.label()).collect();
    for (instr, &label) in unit.code[body.clone()].iter().zip(&labels) {
        code.place(label);
        if instead(code, instr) {
            continue;
        }
        code.code.push(instr.clone());
        match instr.target {
            Some(target) if body.contains(&target) => code.aim(labels[target - body.start]),
            Some(target) if target + 2 == body.start => code.aim(labels[body.len()]),
            _ => {}
        }
    }
    // The last instruction may be a branch, which falls out of the loop.
    if unit.successors(body.end - 1).any(|next| next == body.end) {
        code.code.push(Instr::jump(Op::Jump, &[], body.end, code.span));
    }
    code.place(labels[body.len()]);
}

/// Makes loops again of the maps that are left.
pub fn write_out(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    /// Up to so many items, going through each costs less than counting them.
    const FEW: i128 = 32;
    unit.expand(|_, instr, code| {
        let Op::Over { unit: id, join } = instr.op else { return false };
        let (each, kind) = (&optimiser.units[id], code.kind(Arg::Reg(instr.outs[0])));
        let (item_kind, random) =
            (each.kind(each.params[0]).clone(), instr.effects().any(Effects::ROLLS));
        let pooled = random
            && optimiser.passes.has(Pass::Kernels)
            && join == Join::Add
            && instr.known(instr.ins.len()).has_bounds();
        let grouped =
            pooled || !random && instr.known(0).most > FEW && is_bag(instr.ins[0], code, optimiser);
        let list = match grouped {
            true => code.compute(
                Func::Counts,
                &instr.ins[..1],
                &Kind::tuple([item_kind.clone(), Kind::Number]).as_list_of(),
            ),
            false if is_bag(instr.ins[0], code, optimiser) => {
                code.compute(Func::Sorted, &instr.ins[..1], &item_kind.as_list_of())
            }
            false => instr.ins[0],
        };
        let all = code.copy_of(instr.ins[1], &kind);
        let entry_kind = if grouped { code.kind(list).item().clone() } else { item_kind.clone() };
        let (labels, [entry, _]) = code.begin_each(list, &entry_kind);
        let [item, copies] = match grouped {
            true => [(0, &item_kind), (1, &Kind::Number)].map(|(field, kind)| {
                code.compute(Func::Index, &[Arg::Reg(entry), Arg::Const(field)], kind)
            }),
            false => [Arg::Reg(entry), Arg::ONE],
        };
        let args = [&[item], &instr.ins[2..]].concat();
        if pooled {
            let total = Op::Total { source: Source::Unit(id), fold: Fold::Sum, times: None };
            let sum = code.produce(
                total,
                &[&[copies, Arg::ZERO, copies], &args[..]].concat(),
                &Kind::Number,
            );
            code.update(all, Func::Add, &[Arg::Reg(all), sum]);
        } else {
            join_one(code, each, join, &args, copies, all);
        }
        code.end_loop(labels);
        code.assign(instr.outs[0], Arg::Reg(all));
        true
    })
}

fn is_bag(items: Arg, code: &Writer, optimiser: &Optimiser) -> bool {
    items.constant().map_or_else(
        || matches!(code.kind(items), Kind::Bag(_)),
        |word| optimiser.heap.is_bag(word),
    )
}

/// Joins to `all` what a unit gives, so many times over, which is once at least.
pub fn join_one(code: &mut Writer, each: &Unit, join: Join, args: &[Arg], copies: Arg, all: Reg) {
    let kind = code.kind(Arg::Reg(all));
    let outs = [
        code.register(if join == Join::Items { kind.item() } else { &kind }),
        code.register(&Kind::Number),
    ];
    code.inline(each, args, &outs);
    let (old, [value, kept]) = (Arg::Reg(all), outs.map(Arg::Reg));
    match join {
        Join::Add => {
            let sum = code.number(Func::Mul, &[value, copies]);
            code.update(all, Func::Add, &[old, sum]);
        }
        Join::Min => code.update(all, Func::Min, &[old, value]),
        Join::Max => code.update(all, Func::Max, &[old, value]),
        Join::Items => {
            let dropped = code.label();
            code.branch(kept, Cmp::Eq, Arg::ZERO, dropped);
            code.update(
                all,
                if matches!(kind, Kind::Bag(_)) { Func::Insert } else { Func::Push },
                &[old, value, copies],
            );
            code.place(dropped);
        }
    }
}
