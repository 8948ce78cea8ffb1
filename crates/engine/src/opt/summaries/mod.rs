//! Keeping of a collection only what is asked of it.
//!
//! One that is only added to and measured becomes a number for each measure, a list whose order
//! nothing reads becomes a bag, and a tuple or list that is only read at fixed places becomes its parts.

mod writer;

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::analysis::{Range, flow};
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Func, Word};
use crate::ir::Kind;
use writer::Writer;

/// With more, the collection itself is the shorter state.
const MOST_SUMMARIES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Summary {
    Size,
    Sum,
    Count(Word),
    /// A bag with at least those of its items that are in this list.
    Among(Word),
    /// 0 for an empty collection, like the next.
    Least,
    Greatest,
    Field(Word),
    /// Whether it has items. The extremes read the old value, so it is worked out last.
    Any,
}

/// What is kept of a register.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Summaries(BTreeSet<Summary>),
    Unordered,
    Whole,
}

/// Sums are only kept if their ranges are known.
pub fn apply(unit: &mut Unit, optimiser: &mut super::Optimiser) -> usize {
    let survey = Survey::of(unit);
    let changes = |(form, register): (&Form, &crate::ir::Register)| match form {
        Form::Summaries(_) => true,
        Form::Unordered => matches!(register.kind, Kind::List(_)),
        Form::Whole => false,
    };
    let mentioned = flow::write_counts(unit).into_iter().map(|writes| writes > 0);
    let count = survey.forms.iter().zip(&unit.regs).zip(mentioned).filter(|&(pair, mentioned)| mentioned && changes(pair)).count();
    if count == 0 {
        return 0;
    }
    let mut writer = Writer::new(&survey, std::mem::take(&mut unit.regs), &mut optimiser.heap);
    unit.rewrite(|_, instr, code| code.extend(writer.replace(instr)));
    unit.regs = writer.finish();
    count
}

struct Survey {
    forms: Vec<Form>,
    /// Registers that only ever hold an item of a constant list, with that list.
    items_of: HashMap<Reg, Word>,
    /// Tuples and lists that are only ever made of their parts, and set at fixed places.
    of_parts: Vec<bool>,
}

impl Survey {
    fn of(unit: &Unit) -> Survey {
        let least = |register: &crate::ir::Register| match register.kind {
            Kind::List(_) | Kind::Bag(_) | Kind::Tuple(_) => Form::Summaries(BTreeSet::new()),
            _ => Form::Whole,
        };
        let mut survey = Survey {
            forms: unit.regs.iter().map(least).collect(),
            items_of: HashMap::default(),
            of_parts: of_parts(unit),
        };
        let writes = flow::write_counts(unit);
        unit.params.iter().for_each(|&param| survey.forms[param as usize] = Form::Whole);
        for instr in &unit.code {
            for &out in &instr.outs {
                let is_tuple = matches!(unit.regs[out as usize].kind, Kind::Tuple(_));
                if is_tuple && !survey.of_parts[out as usize] {
                    survey.forms[out as usize] = Form::Whole;
                }
                if let (Op::Apply(Func::Index), Arg::Const(list)) =
                    (&instr.op, *instr.ins.first().unwrap_or(&Arg::Reg(out)))
                    && writes[out as usize] == 1
                {
                    survey.items_of.insert(out, list);
                }
            }
        }
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for instr in unit.code.iter().rev() {
                for (index, reg) in instr
                    .ins
                    .iter()
                    .enumerate()
                    .filter_map(|(index, arg)| Some((index, arg.reg()?)))
                {
                    if survey.forms[reg as usize] != Form::Whole {
                        let asked = survey.asked(instr, index, &unit.regs[reg as usize].kind);
                        grew |= survey.forms[reg as usize].include(asked);
                    }
                }
            }
        }
        survey
    }

    fn has_parts(&self, value: Arg) -> bool {
        value.reg().is_some_and(|reg| self.of_parts[reg as usize])
    }

    /// The summary that the instruction reads of its first argument, which is of this kind.
    fn read(&self, instr: &Instr, kind: &Kind) -> Option<Summary> {
        let numbers = *kind.item() == Kind::Number;
        let Op::Apply(func) = instr.op else { return None };
        Some(match (func, instr.ins.get(1)) {
            (Func::Size, _) => Summary::Size,
            (Func::Sum, _) if is_small_change(instr.known(0)) => Summary::Sum,
            (Func::Least, _) if numbers => Summary::Least,
            (Func::Greatest, _) if numbers => Summary::Greatest,
            (Func::Count, Some(&Arg::Const(item))) => Summary::Count(item),
            (Func::Count, Some(Arg::Reg(item))) => Summary::Among(*self.items_of.get(item)?),
            (Func::Index, Some(&Arg::Const(field)))
                if !instr.is_risky() && self.has_parts(instr.ins[0]) =>
            {
                Summary::Field(field)
            }
            _ => return None,
        })
    }

    fn asked(&self, instr: &Instr, index: usize, kind: &Kind) -> Form {
        use Func::*;
        if let Some(summary) = self.read(instr, kind).filter(|_| index == 0) {
            let any = matches!(summary, Summary::Least | Summary::Greatest).then_some(Summary::Any);
            return Form::Summaries([summary].into_iter().chain(any).collect());
        }
        if index == 0 && sets_part(instr) && self.of_parts[instr.outs[0] as usize] {
            let kept = &self.forms[instr.outs[0] as usize];
            return if kept.is_parts() { kept.clone() } else { Form::Whole };
        }
        let passed_on =
            (index < inputs_passed_on(instr)).then(|| &self.forms[instr.outs[0] as usize]);
        match (&instr.op, passed_on) {
            (_, Some(form)) if *form != Form::Whole => form.clone(),
            (Op::Choose { .. }, _) if index == 1 => Form::Unordered,
            _ if index > 0 => Form::Whole,
            (Op::Apply(ToBag | Sorted | Least | Greatest | Count | Counts | Distinct), _) => {
                Form::Unordered
            }
            (
                Op::Apply(Highest | Lowest | LargestSet | LongestStraight | Subsets) | Op::Pick,
                _,
            ) => Form::Unordered,
            _ => Form::Whole,
        }
    }
}

impl Summary {
    fn is_part(&self) -> bool {
        matches!(self, Summary::Field(_))
    }
}

impl Form {
    fn is_parts(&self) -> bool {
        matches!(self, Form::Summaries(all) if all.iter().all(Summary::is_part))
    }

    /// Says whether it grew.
    fn include(&mut self, other: Form) -> bool {
        let joined = match (&*self, other) {
            (Form::Summaries(these), Form::Summaries(mut those)) => {
                those.extend(these);
                let parts = those.iter().filter(|one| one.is_part()).count();
                match (parts, those.len()) {
                    (0, ..=MOST_SUMMARIES) => Form::Summaries(those),
                    (0, _) => Form::Unordered,
                    (_, all @ ..=MOST_SUMMARIES) if parts == all => Form::Summaries(those),
                    _ => Form::Whole,
                }
            }
            (Form::Summaries(all), _) if all.iter().any(Summary::is_part) => Form::Whole,
            (_, Form::Summaries(all)) if all.iter().any(Summary::is_part) => Form::Whole,
            (Form::Whole, _) | (_, Form::Whole) => Form::Whole,
            _ => Form::Unordered,
        };
        std::mem::replace(self, joined) != *self
    }
}

fn sets_part(instr: &Instr) -> bool {
    instr.op == Op::Apply(Func::SetIndex) && !instr.is_risky() && instr.ins[1].constant().is_some()
}

fn of_parts(unit: &Unit) -> Vec<bool> {
    let mut of_parts = vec![true; unit.regs.len()];
    for instr in &unit.code {
        let fits = |out: Reg| match (&instr.op, &unit.regs[out as usize].kind) {
            (Op::Apply(Func::Copy | Func::List), Kind::Tuple(_)) => true,
            (Op::Apply(Func::List), _) => true,
            // Another list may be too short for a part that no play reads of it.
            (Op::Apply(Func::Copy), _) => instr.ins[0].constant().is_some(),
            _ => sets_part(instr) && instr.ins[0] == Arg::Reg(out),
        };
        instr.outs.iter().for_each(|&out| of_parts[out as usize] &= fits(out));
    }
    of_parts
}

/// Whether no practical number of such items can overflow a sum. A running sum must not, since
/// no play may ever ask for it.
fn is_small_change(items: Range) -> bool {
    items.whole && items.low.abs().max(items.high.abs()) < 1 << 24
}

/// How many of its first arguments have all their items go to its result.
fn inputs_passed_on(instr: &Instr) -> usize {
    match instr.op {
        Op::Apply(Func::Copy | Func::Sorted | Func::Reverse | Func::Push | Func::Insert) => 1,
        Op::Apply(Func::ToBag) if instr.ins[1] == Arg::Const(1) => 1,
        Op::Apply(Func::Concat | Func::Union) => 2,
        _ => 0,
    }
}
