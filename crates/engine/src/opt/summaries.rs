//! Keeping of a growing collection only what is asked of it.
//!
//! ```text
//! let xs = []; while xs.sum() < 40 { xs.push(d6) }; xs.size()      # a sum and a size
//! ```
//!
//! One that is only added to and measured becomes a value for each measure, and a list whose order
//! nothing reads becomes a bag.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Optimiser, maps};
use crate::analysis::flow;
use crate::ir::{Arg, Effects, Instr, Join, Kind, Op, Reg, Register, Unit, Writer};
use crate::runtime::{Cmp, Func, Word};

/// With more, the collection itself is the shorter state.
const MOST_SUMMARIES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Summary {
    Size,
    Sum,
    Count(Word),
    /// The sum of what the map at this place gives.
    Mapped(usize),
    /// A bag of so many of its items.
    Highest(Word),
    Lowest(Word),
}

/// What is kept of a register.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Summaries(BTreeSet<Summary>),
    Unordered,
    Whole,
}

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let forms = forms(unit, &optimiser.units);
    let changes = |(form, register): &(&Form, &Register)| {
        matches!((form, &register.kind), (Form::Summaries(_), _) | (Form::Unordered, Kind::List(_)))
    };
    let count = forms.iter().zip(&unit.regs).filter(changes).count();
    if count > 0 {
        let old = unit.clone();
        for (_, register) in
            forms.iter().zip(&mut unit.regs).filter(|pair| *pair.0 == Form::Unordered)
        {
            register.kind = register.kind.as_bag();
        }
        let mut keeper = Keeper { old: &old, forms, optimiser, holders: HashMap::default() };
        unit.expand(|at, instr, code| keeper.replace(at, instr, code));
    }
    count
}

fn forms(unit: &Unit, units: &[Unit]) -> Vec<Form> {
    let mut forms = vec![Form::Whole; unit.regs.len()];
    // Rolls that are joined are walked together instead.
    let mut is_pool = vec![false; unit.regs.len()];
    for instr in &unit.code {
        let joins_pools = instr.applies(Func::Union)
            && instr.ins.iter().all(|side| side.reg().is_some_and(|reg| is_pool[reg as usize]));
        instr.outs.iter().for_each(|&out| {
            is_pool[out as usize] = joins_pools || matches!(instr.op, Op::Roll(_))
        });
    }
    let writes = flow::write_counts(unit);
    for instr in unit.code.iter().filter(|instr| {
        inputs_passed_on(instr) > 0 || instr.applies(Func::List) && instr.ins.len() > 2
    }) {
        let out = instr.outs[0];
        let is_left =
            unit.regs[out as usize].hidden || is_pool[out as usize] && writes[out as usize] == 1;
        if unit.kind(out).is_collection() && !unit.params.contains(&out) && !is_left {
            forms[out as usize] = Form::Summaries(BTreeSet::new());
        }
    }
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for (at, instr) in unit.code.iter().enumerate().rev() {
            for (index, reg) in
                instr.ins.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.reg()?)))
            {
                if forms[reg as usize] == Form::Whole {
                    continue;
                }
                let passed_on =
                    (index < inputs_passed_on(instr)).then(|| &forms[instr.outs[0] as usize]);
                let asked = match (read(instr, at, units).filter(|_| index == 0), passed_on) {
                    (Some(summary), _) => Form::Summaries([summary].into()),
                    (_, Some(form)) if *form != Form::Whole => form.clone(),
                    _ if index == 0 && instr.ignores_order(unit)
                        || index == 1
                            && instr.decides()
                            && instr.op.effects().any(Effects::CHOOSES) =>
                    {
                        Form::Unordered
                    }
                    _ => Form::Whole,
                };
                grew |= forms[reg as usize].include(asked);
            }
        }
    }
    forms
}

/// The summary that the instruction reads of its first operand.
fn read(instr: &Instr, at: usize, units: &[Unit]) -> Option<Summary> {
    Some(match (&instr.op, instr.ins.get(1)) {
        (Op::Apply(Func::Size), _) => Summary::Size,
        (Op::Apply(Func::Sum), _) => Summary::Sum,
        (Op::Apply(Func::Least), _) => Summary::Lowest(1),
        (Op::Apply(Func::Greatest), _) => Summary::Highest(1),
        (Op::Apply(Func::Count), Some(&Arg::Const(item))) => Summary::Count(item),
        (Op::Apply(Func::Highest), Some(&Arg::Const(count @ 0..))) => Summary::Highest(count),
        (Op::Apply(Func::Lowest), Some(&Arg::Const(count @ 0..))) => Summary::Lowest(count),
        (&Op::Over { unit, join: Join::Add }, _)
            if instr.effects() == Effects::NONE && units[unit].is_total() =>
        {
            instr.ins[2..]
                .iter()
                .all(|arg| arg.constant().is_some())
                .then_some(Summary::Mapped(at))?
        }
        _ => return None,
    })
}

/// How many of its first operands have all their items go to its result.
fn inputs_passed_on(instr: &Instr) -> usize {
    match instr.op {
        Op::Apply(Func::Copy | Func::Sorted | Func::Reverse | Func::Push | Func::Insert) => 1,
        Op::Apply(Func::ToBag) if instr.ins[1] == Arg::ONE => 1,
        Op::Apply(Func::Concat | Func::Union) => 2,
        _ => 0,
    }
}

impl Form {
    /// Says whether it grew.
    fn include(&mut self, other: Form) -> bool {
        let joined = match (&*self, other) {
            (Form::Summaries(these), Form::Summaries(mut those)) => {
                those.extend(these);
                if those.len() <= MOST_SUMMARIES { Form::Summaries(those) } else { Form::Unordered }
            }
            (Form::Whole, _) | (_, Form::Whole) => Form::Whole,
            _ => Form::Unordered,
        };
        std::mem::replace(self, joined) != *self
    }
}

struct Keeper<'a> {
    old: &'a Unit,
    forms: Vec<Form>,
    optimiser: &'a mut Optimiser,
    holders: HashMap<(Reg, Summary), Reg>,
}

impl Keeper<'_> {
    fn summaries(&self, value: Arg) -> Option<Vec<Summary>> {
        match self.forms.get(value.reg()? as usize)? {
            Form::Summaries(summaries) => Some(summaries.iter().copied().collect()),
            _ => None,
        }
    }

    fn becomes_bag(&self, reg: Reg) -> bool {
        self.forms[reg as usize] == Form::Unordered && matches!(self.old.kind(reg), Kind::List(_))
    }

    fn replace(&mut self, at: usize, instr: &Instr, code: &mut Writer) -> bool {
        let mut new = instr.clone();
        let first = instr.ins.first().copied().unwrap_or(Arg::ZERO);
        if let Some(summary) =
            self.summaries(first).and_then(|_| read(instr, at, &self.optimiser.units))
        {
            let value = self.summary(first, summary, &Kind::Nothing, code);
            new = match summary {
                Summary::Highest(_) | Summary::Lowest(_) => {
                    Instr { ins: [&[value], &instr.ins[1..]].concat(), known: Vec::new(), ..new }
                }
                Summary::Mapped(_) => {
                    Instr::compute(Func::Add, instr.outs[0], &[instr.ins[1], value], instr.span)
                }
                _ => Instr::compute(Func::Copy, instr.outs[0], &[value], instr.span),
            };
        } else if let Some(&out) =
            instr.outs.first().filter(|_| inputs_passed_on(instr) > 0 || instr.applies(Func::List))
        {
            if let Some(summaries) = self.summaries(Arg::Reg(out)) {
                for summary in summaries {
                    let (value, holder) =
                        (self.after(instr, summary, code), self.holder(out, summary, code));
                    code.assign(holder, value);
                }
                return true;
            } else if self.becomes_bag(out) {
                self.as_bag(instr, code);
                return true;
            }
        }
        // Any other result is made whole, and then cut down.
        let is_cut =
            |out: &&mut Reg| self.becomes_bag(**out) || self.summaries(Arg::Reg(**out)).is_some();
        let whole =
            |out: &mut Reg| (*out, *out = code.register(self.old.kind(*out)), Arg::Reg(*out));
        let cut: Vec<_> = new.outs.iter_mut().filter(is_cut).map(whole).collect();
        code.code.push(new);
        for (out, (), whole) in cut {
            if self.becomes_bag(out) {
                code.update(out, Func::ToBag, &[whole, Arg::ONE]);
            }
            for summary in self.summaries(Arg::Reg(out)).unwrap_or_default() {
                let (value, holder) = (
                    self.summary(whole, summary, &self.old.kind(out).as_bag(), code),
                    self.holder(out, summary, code),
                );
                code.assign(holder, value);
            }
        }
        true
    }

    fn as_bag(&mut self, instr: &Instr, code: &mut Writer) {
        let (out, ins) = (instr.outs[0], &instr.ins);
        let mut bag = |items: Arg| match code.kind(items) {
            Kind::Bag(_) => items,
            _ => code.compute(Func::ToBag, &[items, Arg::ONE], &code.kind(Arg::Reg(out))),
        };
        let (func, ins) = match instr.op {
            Op::Apply(Func::Push) => (Func::Insert, vec![bag(ins[0]), ins[1], ins[2]]),
            Op::Apply(Func::Concat) => (Func::Union, vec![bag(ins[0]), bag(ins[1])]),
            Op::Apply(Func::List) => {
                let (empty, kind) =
                    (Arg::Const(self.optimiser.heap.empty(true)), code.kind(Arg::Reg(out)));
                (
                    Func::Copy,
                    vec![ins.iter().fold(empty, |bag, &item| {
                        code.compute(Func::Insert, &[bag, item, Arg::ONE], &kind)
                    })],
                )
            }
            // Sorting a bag only to forget the order again leaves it as it was.
            _ => (Func::Copy, vec![bag(ins[0])]),
        };
        code.update(out, func, &ins);
    }

    /// A summary of the result of an instruction that passes items on.
    fn after(&mut self, instr: &Instr, summary: Summary, code: &mut Writer) -> Arg {
        let (ins, bag) = (&instr.ins, self.old.kind(instr.outs[0]).as_bag());
        let from = if instr.applies(Func::List) {
            Arg::Const(self.optimiser.heap.empty(true))
        } else {
            ins[0]
        };
        let old = self.summary(from, summary, &bag, code);
        match instr.op {
            Op::Apply(Func::List) => ins
                .iter()
                .fold(old, |old, &item| self.with_copies(old, item, Arg::ONE, summary, &bag, code)),
            Op::Apply(Func::Push | Func::Insert) => {
                self.with_copies(old, ins[1], ins[2], summary, &bag, code)
            }
            Op::Apply(Func::Concat | Func::Union) => {
                let more = self.summary(ins[1], summary, &bag, code);
                if !matches!(summary, Summary::Highest(_) | Summary::Lowest(_)) {
                    return code.number(Func::Add, &[old, more]);
                }
                self.trimmed(Func::Union, &[old, more], summary, &bag, code)
            }
            _ => old,
        }
    }

    fn with_copies(
        &mut self,
        old: Arg,
        item: Arg,
        copies: Arg,
        summary: Summary,
        bag: &Kind,
        code: &mut Writer,
    ) -> Arg {
        let each = match summary {
            Summary::Size => Arg::ONE,
            Summary::Sum => item,
            Summary::Count(wanted) => {
                code.number(Func::Compare(Cmp::Eq), &[item, Arg::Const(wanted)])
            }
            Summary::Mapped(at) => {
                let (map, sum) = (&self.old.code[at], code.copy_of(old, &Kind::Number));
                let each = map.op.unit().map(|each| &self.optimiser.units[each]);
                each.into_iter().for_each(|each| {
                    maps::join_one(
                        code,
                        each,
                        Join::Add,
                        &[&[item], &map.ins[2..]].concat(),
                        copies,
                        sum,
                    )
                });
                return Arg::Reg(sum);
            }
            Summary::Highest(_) | Summary::Lowest(_) => {
                return self.trimmed(Func::Insert, &[old, item, copies], summary, bag, code);
            }
        };
        let all = code.number(Func::Mul, &[each, copies]);
        code.number(Func::Add, &[old, all])
    }

    /// Adds to a bag and cuts it down again. The bag between is hidden, also from this pass.
    fn trimmed(
        &mut self,
        func: Func,
        ins: &[Arg],
        summary: Summary,
        bag: &Kind,
        code: &mut Writer,
    ) -> Arg {
        let more = code.register(bag);
        code.regs[more as usize].hidden = true;
        code.update(more, func, ins);
        self.summary(Arg::Reg(more), summary, bag, code)
    }

    /// The register that holds a summary, or else the summary worked out from the collection itself.
    fn summary(&mut self, of: Arg, summary: Summary, bag: &Kind, code: &mut Writer) -> Arg {
        match summary {
            _ if let (Some(reg), Some(_)) = (of.reg(), self.summaries(of)) => {
                Arg::Reg(self.holder(reg, summary, code))
            }
            // What no play reads may be left as 0.
            _ if of == Arg::ZERO => of,
            Summary::Size => code.number(Func::Size, &[of]),
            Summary::Sum => code.number(Func::Sum, &[of]),
            Summary::Count(item) => code.number(Func::Count, &[of, Arg::Const(item)]),
            Summary::Mapped(at) => code.produce(
                self.old.code[at].op.clone(),
                &[&[of, Arg::ZERO], &self.old.code[at].ins[2..]].concat(),
                &Kind::Number,
            ),
            Summary::Highest(count) => code.compute(Func::Highest, &[of, Arg::Const(count)], bag),
            Summary::Lowest(count) => code.compute(Func::Lowest, &[of, Arg::Const(count)], bag),
        }
    }

    /// The register for a summary, named as a user would write it.
    fn holder(&mut self, reg: Reg, summary: Summary, code: &mut Writer) -> Reg {
        *self.holders.entry((reg, summary)).or_insert_with(|| {
            let Register { name, kind, .. } = &self.old.regs[reg as usize];
            let (kind, measure) = match summary {
                Summary::Size => (Kind::Number, "size()".into()),
                Summary::Sum => (Kind::Number, "sum()".into()),
                Summary::Count(item)
                    if let Ok(item) = self.optimiser.heap.value(item, kind.item()) =>
                {
                    (Kind::Number, format!("count({item})"))
                }
                Summary::Count(_) | Summary::Mapped(_) => (Kind::Number, "count(…)".into()),
                Summary::Highest(count) => (kind.as_bag(), format!("highest({count})")),
                Summary::Lowest(count) => (kind.as_bag(), format!("lowest({count})")),
            };
            code.regs.push(Register::new(
                kind,
                if name.is_empty() { String::new() } else { format!("{name}.{measure}") },
            ));
            code.regs.len() as Reg - 1
        })
    }
}
