//! The algebra of pools: moving maps and sums inward, toward the dice.
//!
//! ```text
//! sum([f(x) for x in roll(3, d160)])           # becomes `roll(3, f(d160)).sum()`
//! (roll(4, d6) + roll(2, d8)).count(6)         # becomes two counts
//! sorted([d(sides) for sides in [8, 6, 6]])    # becomes `roll(1, d8) + roll(2, d6)`, sorted
//! ```
//!
//! Each rule puts new code in place of one reader of a pool. A roll that it takes over has no other.

use super::{Optimiser, faces};
use crate::analysis::{Defs, turns};
use crate::ir::{Arg, Effects, Instr, Join, Kind, Op, Reg, Source, Unit, Writer};
use crate::runtime::{Cmp, Func};

/// Kinds of dice in a pool, and items of lists that are compared one by one.
const MOST_PARTS: usize = 64;

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if !unit
        .code
        .iter()
        .any(|instr| matches!(instr.op, Op::Roll(_) | Op::Hand | Op::Over { .. } | Op::Shuffle))
    {
        return 0;
    }
    let unordered = forget_order(unit);
    if unordered > 0 {
        return unordered;
    }
    let (defs, dealt, old) = (Defs::of(unit), turns::dealt(unit), unit.clone());
    let mut rules = Rules {
        unit: &old,
        defs: &defs,
        dealt,
        optimiser,
        touched: vec![false; old.code.len()],
        taken: Vec::new(),
    };
    let changes = unit.expand(|at, instr, code| {
        let Some(value) = rules.simpler(at, code) else { return false };
        rules.touched[at] = true;
        match instr.target {
            Some(to) => code.code.push(Instr::jump(
                Op::Branch(Cmp::Ne),
                &[value, Arg::ZERO],
                to,
                instr.span,
            )),
            None => code.assign(instr.outs[0], value),
        }
        true
    });
    unit.rewrite(|_, instr, code| {
        code.extend(
            instr.outs.first().is_none_or(|out| !rules.taken.contains(out)).then_some(instr),
        )
    });
    if changes > 0 { changes } else { faces::expand(unit, optimiser) }
}

/// Makes a bag of each mapped list whose order nothing reads.
fn forget_order(unit: &mut Unit) -> usize {
    let (defs, mut bags) = (Defs::of(unit), Vec::new());
    for at in (0..unit.code.len()).rev() {
        let (Op::Over { join: Join::Items, .. }, &[list]) =
            (&unit.code[at].op, &unit.code[at].outs[..])
        else {
            continue;
        };
        let ignores = |&read: &usize| {
            unit.code[read].ins[0] == Arg::Reg(list) && unit.code[read].ignores_order(unit)
        };
        if matches!(unit.kind(list), Kind::List(_))
            && defs.only_write(list).is_some()
            && defs.reads(list).iter().all(ignores)
        {
            unit.regs[list as usize].kind = unit.kind(list).as_bag();
            bags.push(at);
        }
    }
    unit.expand(|at, instr, code| {
        if bags.contains(&at) {
            let start = code.compute(
                Func::ToBag,
                &[instr.ins[1], Arg::ONE],
                &code.kind(Arg::Reg(instr.outs[0])),
            );
            code.code.push_mut(instr.clone()).ins[1] = start;
        }
        bags.contains(&at)
    })
}

struct Rules<'a> {
    unit: &'a Unit,
    defs: &'a Defs,
    dealt: Vec<bool>,
    optimiser: &'a mut Optimiser,
    /// The instructions that have been replaced or taken over, which no other rule may count on.
    touched: Vec<bool>,
    /// The results of those that were taken over.
    taken: Vec<Reg>,
}

/// A reader that treats each item alone.
#[derive(Clone, Copy)]
struct Itemwise<'a> {
    instr: &'a Instr,
    join: Join,
    start: Arg,
    args: &'a [Arg],
}

impl<'a> Itemwise<'a> {
    fn of(instr: &'a Instr) -> Option<Itemwise<'a>> {
        match instr.op {
            Op::Over { join, .. } => {
                Some(Itemwise { instr, join, start: instr.ins[1], args: &instr.ins[2..] })
            }
            Op::Apply(Func::Size | Func::Sum | Func::Count) => {
                Some(Itemwise { instr, join: Join::Add, start: Arg::ZERO, args: &instr.ins[1..] })
            }
            _ => None,
        }
    }

    /// Writes what it gives for one item.
    fn write(self, code: &mut Writer, units: &[Unit], item: Arg, args: &[Arg], outs: &[Reg]) {
        match self.instr.op {
            Op::Over { unit, .. } => code.inline(&units[unit], &[&[item], args].concat(), outs),
            Op::Apply(Func::Count) => {
                code.update(outs[0], Func::Compare(Cmp::Eq), &[item, args[0]])
            }
            Op::Apply(Func::Sum) => code.assign(outs[0], item),
            _ => code.assign(outs[0], Arg::ONE),
        }
    }

    fn result_kind(self, unit: &Unit) -> &Kind {
        let kind = unit.kind(self.instr.outs[0]);
        if self.join == Join::Items { kind.item() } else { kind }
    }
}

/// Whether a map leaves no item out.
pub fn keeps_all(each: &Unit) -> bool {
    each.code.iter().filter(|instr| instr.op == Op::End).all(|end| end.ins[1] == Arg::ONE)
}

impl Rules<'_> {
    /// Writes a better way to the result of the instruction at `at`. Writes nothing if there is none.
    fn simpler(&mut self, at: usize, code: &mut Writer) -> Option<Arg> {
        let unit = self.unit;
        let instr = &unit.code[at];
        if let Op::Apply(Func::Compare(cmp @ (Cmp::Eq | Cmp::Ne)))
        | Op::Branch(cmp @ (Cmp::Eq | Cmp::Ne)) = instr.op
        {
            return self.item_by_item(instr, cmp, code);
        }
        if instr.applies(Func::Minus) {
            return self.other_end(at, code);
        }
        let reader = Itemwise::of(instr)?;
        let Some(from) = self.defs.reaching(instr.ins[0], at) else {
            return self.unlike_dice(reader, code);
        };
        let source = &unit.code[from];
        if self.touched[from]
            || !self.defs.operands_last(unit, from, at)
            || instr.ins[1..].contains(&instr.ins[0])
        {
            return None;
        }
        let can_take =
            self.defs.private(instr.ins[0]).is_some() && self.defs.can_wait(unit, from, at);
        let value = match source.op {
            Op::Roll(dice) if can_take && !instr.applies(Func::Sum) => {
                self.mapped_die(reader, source, dice, code)?
            }
            Op::Over { join: Join::Items, .. } if source.effects() == Effects::NONE => {
                // A list that is picked from is made in any case, and is then quicker to read.
                let picks =
                    |&read: &usize| matches!(unit.code[read].op, Op::Choose { .. } | Op::Pick);
                let is_made = self.defs.reads(source.outs[0]).iter().any(picks);
                return if is_made { None } else { self.fused(reader, source, code) };
            }
            Op::Over { join: Join::Items, .. } if can_take => self.fused(reader, source, code)?,
            Op::Apply(Func::Union | Func::Concat)
                if self.dealt[source.outs[0] as usize]
                    && self.defs.only_write(source.outs[0]).is_some() =>
            {
                let in_order = instr.ignores_order(unit) || source.applies(Func::Concat);
                let is_fresh = self.defs.choices_in(self.defs.between(from, at)).is_empty();
                return (in_order && is_fresh).then(|| {
                    source
                        .ins
                        .iter()
                        .fold(reader.start, |start, &part| self.again(reader, part, start, code))
                });
            }
            _ => return None,
        };
        self.touched[from] = true;
        self.taken.push(source.outs[0]);
        Some(value)
    }

    /// A bag less some of its lowest items is its highest ones.
    fn other_end(&self, at: usize, code: &mut Writer) -> Option<Arg> {
        let (instr, from) =
            (&self.unit.code[at], self.defs.reaching(self.unit.code[at].ins[1], at)?);
        let (cut, bag) = (&self.unit.code[from], instr.ins[0]);
        let func = [(Func::Lowest, Func::Highest), (Func::Highest, Func::Lowest)]
            .into_iter()
            .find(|pair| cut.applies(pair.0))?
            .1;
        (cut.ins[0] == bag
            && self.defs.operands_last(self.unit, from, at)
            && self.dealt[bag.reg()? as usize])
            .then(|| {
                let size = code.number(Func::Size, &[bag]);
                let others = code.number(Func::Sub, &[size, cut.ins[1]]);
                let count = code.number(Func::Max, &[others, Arg::ZERO]);
                code.compute(func, &[bag, count], self.unit.kind(instr.outs[0]))
            })
    }

    /// The same reading of other items.
    fn again(&self, reader: Itemwise, items: Arg, start: Arg, code: &mut Writer) -> Arg {
        let (op, kind) = (reader.instr.op.clone(), self.unit.kind(reader.instr.outs[0]));
        if matches!(op, Op::Over { .. }) {
            return code.produce(op, &[&[items, start], reader.args].concat(), kind);
        }
        let more = code.produce(op, &[&[items], reader.args].concat(), kind);
        code.number(Func::Add, &[start, more])
    }

    /// Reads a map's source in place of the map.
    fn fused(&mut self, reader: Itemwise, map: &Instr, code: &mut Writer) -> Option<Arg> {
        let (units, first) = (&self.optimiser.units, &self.optimiser.units[map.op.unit()?]);
        // A bag is read in its own order, which is not that of its source.
        if !reader.instr.ignores_order(self.unit)
            && matches!(self.unit.kind(map.outs[0]), Kind::Bag(_))
        {
            return None;
        }
        let (mut each, mut passed) = (Writer::new(Vec::new(), reader.instr.span), Vec::new());
        let item = each.register(first.kind(first.params[0]));
        let mut import = |args: &[Arg]| {
            args.iter().map(|&arg| each.import(arg, self.unit, &mut passed)).collect::<Vec<_>>()
        };
        let neutral =
            if matches!(reader.join, Join::Min | Join::Max) { reader.start } else { Arg::ZERO };
        let (map_args, args, neutral) =
            (import(&map.ins[2..]), import(reader.args), import(&[neutral])[0]);
        let mapped =
            [each.register(self.unit.kind(map.outs[0]).item()), each.register(&Kind::Number)];
        each.inline(first, &[&[Arg::Reg(item)], &map_args[..]].concat(), &mapped);
        let (outs, done) = (
            [
                each.copy_of(neutral, reader.result_kind(self.unit)),
                each.copy_of(Arg::ZERO, &Kind::Number),
            ],
            each.label(),
        );
        each.branch(Arg::Reg(mapped[1]), Cmp::Eq, Arg::ZERO, done);
        reader.write(&mut each, units, Arg::Reg(mapped[0]), &args, &outs);
        each.place(done);
        let (params, args): (Vec<Reg>, Vec<Arg>) = passed.into_iter().unzip();
        let results = &outs.map(Arg::Reg)[..1 + usize::from(reader.join == Join::Items)];
        let unit = self.optimiser.finish_unit(each, [vec![item], params].concat(), results);
        let is_empty =
            map.ins[1].constant().is_some_and(|start| self.optimiser.heap.size(start) == 0);
        let start = if is_empty {
            reader.start
        } else {
            self.again(reader, map.ins[1], reader.start, code)
        };
        let kind = self.unit.kind(reader.instr.outs[0]);
        Some(code.produce(
            Op::Over { unit, join: reader.join },
            &[&[map.ins[0], start], &args[..]].concat(),
            kind,
        ))
    }

    /// Rolls a pool of what the reader makes of each die.
    fn mapped_die(
        &mut self,
        reader: Itemwise,
        roll: &Instr,
        dice: Source,
        code: &mut Writer,
    ) -> Option<Arg> {
        let units = &self.optimiser.units;
        let reads_pool =
            reader.args.iter().any(|arg| arg.reg().is_some_and(|reg| self.dealt[reg as usize]));
        if reads_pool
            || reader.join == Join::Items
                && !(reader.instr.ignores_order(self.unit)
                    && keeps_all(&units[reader.instr.op.unit()?]))
        {
            return None;
        }
        let (mut die, mut passed) = (Writer::new(Vec::new(), roll.span), Vec::new());
        let mut import = |args: &[Arg]| {
            args.iter().map(|&arg| die.import(arg, self.unit, &mut passed)).collect::<Vec<_>>()
        };
        let (die_args, args, kind) =
            (import(&roll.ins[1..]), import(reader.args), reader.result_kind(self.unit));
        let (face, out) = (
            die.roll_one(dice, &die_args, units, self.unit.kind(roll.outs[0]).item()),
            die.register(kind),
        );
        reader.write(&mut die, units, face, &args, &[out]);
        let (params, args): (Vec<Reg>, Vec<Arg>) = passed.into_iter().unzip();
        let unit = self.optimiser.finish_unit(die, params, &[Arg::Reg(out)]);
        let bag = kind.as_list_of().as_bag();
        let pool =
            code.produce(Op::Roll(Source::Unit(unit)), &[&roll.ins[..1], &args].concat(), &bag);
        let (func, extreme) = match reader.join {
            Join::Items => return Some(code.compute(Func::Union, &[reader.start, pool], &bag)),
            Join::Add => (Func::Add, Func::Sum),
            Join::Min => (Func::Min, Func::Least),
            Join::Max => (Func::Max, Func::Greatest),
        };
        let (all, none) = (code.copy_of(reader.start, kind), code.label());
        if func != Func::Add {
            code.branch(roll.ins[0], Cmp::Eq, Arg::ZERO, none);
        }
        let value = code.compute(extreme, &[pool], kind);
        code.update(all, func, &[reader.start, value]);
        code.place(none);
        Some(Arg::Reg(all))
    }

    /// A die for each item of a constant is a pool of each sort.
    fn unlike_dice(&mut self, reader: Itemwise, code: &mut Writer) -> Option<Arg> {
        let (instr, Optimiser { units, heap, .. }) = (reader.instr, &mut *self.optimiser);
        let (items, each) = (instr.ins[0].constant()?, units[instr.op.unit()?].clone());
        let is_pool = reader.join == Join::Items
            && instr.ignores_order(self.unit)
            && instr.effects().any(Effects::ROLLS)
            && keeps_all(&each);
        let sorts = heap
            .apply(Func::ToBag, &[items, 1])
            .ok()
            .map(|bag| heap.entries(bag).collect::<Vec<_>>())?;
        if !is_pool || sorts.len() > MOST_PARTS {
            return None;
        }
        let mut die = Writer::new(Vec::new(), instr.span);
        let params: Vec<Reg> =
            each.params.iter().map(|&param| die.register(each.kind(param))).collect();
        let (out, kind) =
            (die.register(reader.result_kind(self.unit)), self.unit.kind(instr.outs[0]));
        die.inline(&each, &params.iter().map(|&param| Arg::Reg(param)).collect::<Vec<_>>(), &[out]);
        let source = Source::Unit(self.optimiser.finish_unit(die, params, &[Arg::Reg(out)]));
        Some(sorts.into_iter().fold(reader.start, |all, (item, count)| {
            let pool = code.produce(
                Op::Roll(source),
                &[&[Arg::Const(count), Arg::Const(item)], reader.args].concat(),
                kind,
            );
            code.compute(Func::Union, &[all, pool], kind)
        }))
    }

    /// Compares a sorted pool or a shuffle with another list place by place.
    fn item_by_item(&mut self, instr: &Instr, cmp: Cmp, code: &mut Writer) -> Option<Arg> {
        let is_dealt = |list: &Arg| {
            let mut made = &self.unit.code[self.defs.only_write(list.reg()?)?];
            while matches!(made.op, Op::Apply(Func::Sorted | Func::Reverse)) {
                made = &self.unit.code[self.defs.only_write(made.ins[0].reg()?)?];
            }
            let kind = self.unit.kind(list.reg()?);
            (matches!(made.op, Op::Roll(_) | Op::Shuffle) && matches!(kind, Kind::List(_)))
                .then(|| kind.item())
        };
        let (kind, size) = (instr.ins.iter().find_map(is_dealt)?, instr.known(0).size());
        if size.width() != Some(1) || instr.known(1).size() != size || size.low > MOST_PARTS as i128
        {
            return None;
        }
        let same = (0..size.low as i64).fold(Arg::ONE, |same, index| {
            let items = [0, 1]
                .map(|side| code.compute(Func::Index, &[instr.ins[side], Arg::Const(index)], kind));
            let equal = code.compute(Func::Compare(Cmp::Eq), &items, &Kind::Bool);
            code.compute(Func::Min, &[same, equal], &Kind::Bool)
        });
        Some(code.compute(Func::Compare(cmp.negated()), &[same, Arg::ZERO], &Kind::Bool))
    }
}
