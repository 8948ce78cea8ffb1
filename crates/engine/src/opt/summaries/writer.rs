//! Writing code that keeps summaries in place of collections.

use foldhash::HashMap;

use super::{Form, Summary, Survey, inputs_passed_on};
use crate::ir::{Arg, Instr, Op, Reg, Register};
use crate::runtime::{Cmp, Func, Heap};
use crate::ir::{Kind, Span};

const NONE: Arg = Arg::Const(0);
const ONE: Arg = Arg::Const(1);

pub struct Writer<'a> {
    survey: &'a Survey,
    regs: Vec<Register>,
    heap: &'a mut Heap,
    holders: HashMap<(Reg, Summary), Reg>,
    code: Vec<Instr>,
    span: Span,
}

impl<'a> Writer<'a> {
    pub fn new(survey: &'a Survey, regs: Vec<Register>, heap: &'a mut Heap) -> Writer<'a> {
        Writer {
            survey,
            regs,
            heap,
            holders: HashMap::default(),
            code: Vec::new(),
            span: Span::default(),
        }
    }

    pub fn finish(mut self) -> Vec<Register> {
        for reg in 0..self.survey.forms.len() {
            if self.becomes_bag(Arg::Reg(reg as Reg)) {
                self.regs[reg].kind = self.regs[reg].kind.as_bag();
            }
        }
        self.regs
    }

    pub fn replace(&mut self, instr: Instr) -> Vec<Instr> {
        self.span = instr.span;
        let survey = self.survey;
        let summaries = |reg: Reg| match &survey.forms[reg as usize] {
            Form::Summaries(summaries) => Some(summaries),
            _ => None,
        };
        let read =
            instr.ins.first().and_then(|first| first.reg()).filter(|&reg| summaries(reg).is_some());
        let out = instr.outs.first().copied();
        if let Some(reg) = read
            && let Some(summary) = survey.read(&instr, &self.regs[reg as usize].kind)
        {
            self.read(&instr, reg, summary);
        } else if let Some((out, summaries)) = out.zip(out.and_then(summaries))
            && (inputs_passed_on(&instr) > 0
                || survey.of_parts[out as usize] && survey.forms[out as usize].is_parts())
        {
            for &summary in summaries {
                let value = self.after(&instr, summary);
                self.assign(out, summary, value);
            }
            return std::mem::take(&mut self.code);
        } else {
            self.keep(instr.clone());
        }
        for &out in &instr.outs {
            for &summary in summaries(out).into_iter().flatten() {
                let value = self.measure(Arg::Reg(out), summary);
                self.assign(out, summary, value);
            }
        }
        std::mem::take(&mut self.code)
    }

    fn read(&mut self, instr: &Instr, reg: Reg, summary: Summary) {
        let value = self.summary(Arg::Reg(reg), summary);
        match summary {
            Summary::Among(_) => self.emit(Func::Count, &instr.outs, &[value, instr.ins[1]]),
            _ => self.emit(Func::Copy, &instr.outs, &[value]),
        }
        // A part of a tuple may be a list.
        self.make_bags(&instr.outs);
    }

    /// Writes an instruction whose results are not made of summaries.
    fn keep(&mut self, mut instr: Instr) {
        if instr.outs.first().is_some_and(|&out| self.becomes_bag(Arg::Reg(out))) {
            let func = match instr.op {
                Op::Apply(Func::Push) if self.becomes_bag(instr.ins[0]) => Some(Func::Insert),
                Op::Apply(Func::Concat) => Some(Func::Union),
                Op::Apply(Func::Copy | Func::Sorted | Func::Reverse) => {
                    let bag = self.bag_of(instr.ins[0]);
                    return self.emit(Func::Copy, &instr.outs, &[bag]);
                }
                _ => None,
            };
            if let Some(func) = func {
                instr.op = Op::Apply(func);
                return self.code.push(instr);
            }
        }
        let outs = instr.outs.clone();
        self.code.push(instr);
        self.make_bags(&outs);
    }

    fn make_bags(&mut self, lists: &[Reg]) {
        for &list in lists {
            if self.becomes_bag(Arg::Reg(list)) {
                self.emit(Func::ToBag, &[list], &[Arg::Reg(list), ONE]);
            }
        }
    }

    fn becomes_bag(&self, value: Arg) -> bool {
        value.reg().is_some_and(|reg| {
            self.survey.forms.get(reg as usize) == Some(&Form::Unordered)
                && matches!(self.regs[reg as usize].kind, Kind::List(_))
        })
    }

    fn bag_of(&mut self, items: Arg) -> Arg {
        match items {
            // What no play reads may be left as 0.
            NONE => NONE,
            _ if self.becomes_bag(items) => items,
            _ => self.compute(Func::ToBag, &[items, ONE], self.bag_like(items)),
        }
    }

    fn bag_like(&self, items: Arg) -> Kind {
        items.reg().map_or(Kind::Nothing, |reg| self.regs[reg as usize].kind.as_bag())
    }

    /// A summary of the result of an instruction that passes items on, or makes or sets parts.
    fn after(&mut self, instr: &Instr, summary: Summary) -> Arg {
        let (ins, bag) = (&instr.ins, self.bag_like(Arg::Reg(instr.outs[0])));
        match (&instr.op, summary) {
            (Op::Apply(Func::List), Summary::Field(field)) => {
                return ins.get(field as usize).copied().unwrap_or(NONE);
            }
            (Op::Apply(Func::SetIndex), Summary::Field(field)) if ins[1] == Arg::Const(field) => {
                return ins[2];
            }
            _ => {}
        }
        let old = self.summary(ins[0], summary);
        let added = |this: &mut Self, summary: Summary| match instr.op {
            Op::Apply(Func::Concat | Func::Union) => this.summary(ins[1], summary),
            _ => this.of_copies(ins[1], ins[2], summary),
        };
        match (&instr.op, summary) {
            (
                Op::Apply(Func::Copy | Func::Sorted | Func::Reverse | Func::ToBag | Func::SetIndex),
                _,
            ) => old,
            (Op::Apply(Func::Push | Func::Insert), Summary::Among(_)) => {
                let copies = added(self, summary);
                self.compute(Func::Insert, &[old, ins[1], copies], bag)
            }
            (_, Summary::Among(_)) => {
                let new = added(self, summary);
                self.compute(Func::Union, &[old, new], bag)
            }
            (_, Summary::Least | Summary::Greatest) => {
                let (had, has) = (self.summary(ins[0], Summary::Any), added(self, Summary::Any));
                let new = added(self, summary);
                let func = if summary == Summary::Least { Func::Min } else { Func::Max };
                let both = self.number(func, &[old, new]);
                let with_new = self.number(Func::Select, &[had, both, new]);
                self.number(Func::Select, &[has, with_new, old])
            }
            _ => {
                let new = added(self, summary);
                self.number(
                    if summary == Summary::Any { Func::Max } else { Func::Add },
                    &[old, new],
                )
            }
        }
    }

    /// A summary of so many copies of one item; for `Among`, how many are to be kept.
    fn of_copies(&mut self, item: Arg, copies: Arg, summary: Summary) -> Arg {
        let each = match summary {
            Summary::Size => ONE,
            Summary::Sum => item,
            Summary::Count(wanted) => {
                self.number(Func::Compare(Cmp::Eq), &[item, Arg::Const(wanted)])
            }
            Summary::Among(list) => {
                let count = self.number(Func::Count, &[Arg::Const(list), item]);
                self.number(Func::Min, &[count, ONE])
            }
            Summary::Any => return self.number(Func::Min, &[copies, ONE]),
            _ => return item,
        };
        self.number(Func::Mul, &[each, copies])
    }

    fn summary(&mut self, of: Arg, summary: Summary) -> Arg {
        match of.reg().filter(|&reg| matches!(self.survey.forms[reg as usize], Form::Summaries(_)))
        {
            Some(reg) => Arg::Reg(self.holder(reg, summary)),
            None => self.measure(of, summary),
        }
    }

    /// Works a summary out from the collection itself.
    fn measure(&mut self, of: Arg, summary: Summary) -> Arg {
        match summary {
            _ if of == NONE => NONE,
            Summary::Size => self.number(Func::Size, &[of]),
            Summary::Sum => self.number(Func::Sum, &[of]),
            Summary::Count(item) => self.number(Func::Count, &[of, Arg::Const(item)]),
            Summary::Among(_) => self.bag_of(of),
            Summary::Least | Summary::Greatest => {
                let func = if summary == Summary::Least { Func::Lowest } else { Func::Highest };
                let one_or_none = self.compute(func, &[of, ONE], self.bag_like(of));
                self.number(Func::Sum, &[one_or_none])
            }
            Summary::Field(field) if let Arg::Const(parts) = of => {
                self.heap.words(parts).get(field as usize).map_or(NONE, |&part| Arg::Const(part))
            }
            Summary::Field(field) => {
                let kind = of.reg().map_or(Kind::Nothing, |reg| self.kind_of(reg, summary));
                self.compute(Func::Index, &[of, Arg::Const(field)], kind)
            }
            Summary::Any => {
                let size = self.number(Func::Size, &[of]);
                self.number(Func::Min, &[size, ONE])
            }
        }
    }

    fn kind_of(&self, reg: Reg, summary: Summary) -> Kind {
        match (summary, &self.regs[reg as usize].kind) {
            (Summary::Among(_), kind) => kind.as_bag(),
            (Summary::Field(field), Kind::Tuple(kinds)) => kinds[field as usize].clone(),
            (Summary::Field(_), kind) => kind.item().clone(),
            (Summary::Any, _) => Kind::Bool,
            _ => Kind::Number,
        }
    }

    /// The register for a summary, named as a user would write it.
    fn holder(&mut self, reg: Reg, summary: Summary) -> Reg {
        if let Some(&holder) = self.holders.get(&(reg, summary)) {
            return holder;
        }
        let Register { name, kind, .. } = &self.regs[reg as usize];
        let name = match summary {
            _ if name.is_empty() => String::new(),
            Summary::Size => format!("{name}.size()"),
            Summary::Sum => format!("{name}.sum()"),
            Summary::Count(item) if let Ok(item) = self.heap.value(item, kind.item()) => {
                format!("{name}.count({item})")
            }
            Summary::Count(_) | Summary::Among(_) => format!("what counts in {name}"),
            Summary::Least => format!("{name}.min()"),
            Summary::Greatest => format!("{name}.max()"),
            Summary::Field(field) => format!("{name}[{field}]"),
            Summary::Any => format!("{name}.size() > 0"),
        };
        let holder = self.register(name, self.kind_of(reg, summary));
        self.holders.insert((reg, summary), holder);
        holder
    }

    fn assign(&mut self, reg: Reg, summary: Summary, value: Arg) {
        let holder = self.holder(reg, summary);
        if value != Arg::Reg(holder) {
            self.emit(Func::Copy, &[holder], &[value]);
        }
    }

    fn number(&mut self, func: Func, ins: &[Arg]) -> Arg {
        match (func, ins) {
            (Func::Mul, &[other, ONE] | &[ONE, other])
            | (Func::Add, &[other, NONE] | &[NONE, other]) => other,
            (Func::Select, &[Arg::Const(test), a, b]) => {
                if test == 0 {
                    b
                } else {
                    a
                }
            }
            _ => self.compute(func, ins, Kind::Number),
        }
    }

    fn compute(&mut self, func: Func, ins: &[Arg], kind: Kind) -> Arg {
        if let Some(value) = Arg::folded(func, ins, self.heap) {
            return value;
        }
        let out = self.register(String::new(), kind);
        self.emit(func, &[out], ins);
        Arg::Reg(out)
    }

    fn emit(&mut self, func: Func, outs: &[Reg], ins: &[Arg]) {
        self.code.push(Instr::compute(func, outs[0], ins, self.span));
    }

    fn register(&mut self, name: String, kind: Kind) -> Reg {
        self.regs.push(Register::new(kind, name));
        self.regs.len() as Reg - 1
    }
}
