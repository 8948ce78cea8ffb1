//! Writing code, with labels in place of positions.

use super::{Arg, Effects, Instr, Kind, LoopKind, Op, Reg, Register, Source, Span, Unit};
use crate::analysis::Range;
use crate::runtime::{Cmp, Func, Need};

#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

/// Writes a whole unit, or what [`Unit::expand`] puts in place of one instruction.
#[derive(Default)]
pub struct Writer {
    pub regs: Vec<Register>,
    pub code: Vec<Instr>,
    /// What the next instructions are put down to.
    pub span: Span,
    labels: Vec<usize>,
}

impl Writer {
    /// Added to a target that is a label of the writer's, and not a place in the code around.
    pub(super) const LOCAL: usize = 1 << 30;

    pub fn new(regs: Vec<Register>, span: Span) -> Writer {
        Writer { regs, span, ..Writer::default() }
    }

    pub fn finish(mut self, params: Vec<Reg>) -> Unit {
        // Never reached; it gives labels at the very end something to point at.
        self.emit(Op::Discard, &[], &[]);
        let mut code = Vec::new();
        let regs = self.append_to(&mut code);
        code.iter_mut().flat_map(|instr| &mut instr.target).for_each(|to| *to -= Writer::LOCAL);
        Unit { code, regs, params, ..Unit::default() }
    }

    pub(super) fn append_to(mut self, code: &mut Vec<Instr>) -> Vec<Register> {
        for target in self.code.iter_mut().flat_map(|instr| &mut instr.target) {
            if let Some(label) = target.checked_sub(Writer::LOCAL) {
                *target = Writer::LOCAL + code.len() + self.labels[label];
            }
        }
        code.append(&mut self.code);
        self.regs
    }

    pub fn register(&mut self, kind: &Kind) -> Reg {
        self.regs.push(Register::new(kind.clone(), String::new()));
        self.regs.len() as Reg - 1
    }

    /// That of a constant is not known.
    pub fn kind(&self, value: Arg) -> Kind {
        value.reg().map_or(Kind::Nothing, |reg| self.regs[reg as usize].kind.clone())
    }

    pub fn emit(&mut self, op: Op, outs: &[Reg], ins: &[Arg]) -> &mut Instr {
        self.code.push_mut(Instr::new(op, outs, ins, self.span))
    }

    /// An operation with one result.
    pub fn produce(&mut self, op: Op, ins: &[Arg], kind: &Kind) -> Arg {
        let out = self.register(kind);
        self.emit(op, &[out], ins);
        Arg::Reg(out)
    }

    /// Stores the result of something that is known not to fault.
    pub fn update(&mut self, reg: Reg, func: Func, ins: &[Arg]) {
        self.emit(Op::Apply(func), &[reg], ins).ruled_out = Effects::FAULTS;
    }

    /// Computes something that is known not to fault.
    pub fn compute(&mut self, func: Func, ins: &[Arg], kind: &Kind) -> Arg {
        let out = self.register(kind);
        self.update(out, func, ins);
        Arg::Reg(out)
    }

    pub fn number(&mut self, func: Func, ins: &[Arg]) -> Arg {
        self.compute(func, ins, &Kind::Number)
    }

    pub fn assign(&mut self, reg: Reg, value: Arg) {
        self.update(reg, Func::Copy, &[value]);
    }

    /// A new register that begins as `value`.
    pub fn copy_of(&mut self, value: Arg, kind: &Kind) -> Reg {
        let reg = self.register(kind);
        self.assign(reg, value);
        reg
    }

    /// The same for a number that is known to stay in a range.
    pub fn counter(&mut self, value: Arg, range: Range) -> Reg {
        let reg = self.copy_of(value, &Kind::Number);
        self.regs[reg as usize].range = range;
        reg
    }

    /// Gives an operand of other code a place in a unit that is being written: a constant stays
    /// itself, and a register becomes a parameter, noted in `passed`.
    pub fn import(&mut self, value: Arg, from: &Unit, passed: &mut Vec<(Reg, Arg)>) -> Arg {
        let Arg::Reg(outer) = value else { return value };
        let known = passed.iter().find(|pair| pair.1 == value).map(|pair| pair.0);
        Arg::Reg(
            known.unwrap_or_else(|| passed.push_mut((self.register(from.kind(outer)), value)).0),
        )
    }

    /// Rolls one die of a pool.
    pub fn roll_one(&mut self, source: Source, args: &[Arg], units: &[Unit], kind: &Kind) -> Arg {
        let Source::Unit(die) = source else {
            self.require(Need::Sides, args[1]);
            return self.produce(Op::Die, args, kind);
        };
        let face = self.register(kind);
        self.inline(&units[die], args, &[face]);
        Arg::Reg(face)
    }

    pub fn require(&mut self, need: Need, value: Arg) {
        self.emit(Op::Apply(Func::Require(need)), &[], &[value]);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0] = self.code.len();
    }

    /// Has the last instruction jump to a label.
    pub fn aim(&mut self, to: Label) {
        self.code.last_mut().into_iter().for_each(|last| last.target = Some(Writer::LOCAL + to.0));
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(Op::Jump, &[], &[]);
        self.aim(to);
    }

    pub fn branch(&mut self, a: Arg, cmp: Cmp, b: Arg, to: Label) {
        self.emit(Op::Branch(cmp), &[], &[a, b]);
        self.aim(to);
    }

    /// Begins a loop, and gives the labels of its head and of what follows it.
    pub fn begin_loop(&mut self, kind: LoopKind) -> (Label, Label) {
        let labels = (self.label(), self.label());
        self.place(labels.0);
        self.emit(Op::head(kind), &[], &[]);
        labels
    }

    /// Begins a loop of `count` turns.
    pub fn begin_times(&mut self, count: Arg) -> (Label, Label) {
        let left = self.copy_of(count, &Kind::Number);
        let labels = self.begin_loop(LoopKind::Counted);
        self.branch(Arg::Reg(left), Cmp::Le, Arg::ZERO, labels.1);
        self.update(left, Func::Sub, &[Arg::Reg(left), Arg::ONE]);
        labels
    }

    /// Begins a loop through a list, and also gives the registers of the item and of those after it.
    pub fn begin_each(&mut self, list: Arg, item: &Kind) -> ((Label, Label), [Reg; 2]) {
        let rest = self.copy_of(list, &Kind::List(Box::new(item.clone())));
        let (labels, item) = (self.begin_loop(LoopKind::Counted), self.register(item));
        self.emit(Op::Next, &[item, rest], &[Arg::Reg(rest)]);
        self.aim(labels.1);
        (labels, [item, rest])
    }

    pub fn end_loop(&mut self, (head, out): (Label, Label)) {
        self.jump(head);
        self.place(out);
    }

    /// Writes a unit's code out, with these arguments, and with its results going to `outs`.
    pub fn inline(&mut self, unit: &Unit, args: &[Arg], outs: &[Reg]) {
        let (base, mut copy) = (self.regs.len() as Reg, unit.clone());
        copy.rename(|reg| reg + base);
        self.regs.append(&mut copy.regs);
        copy.params.iter().zip(args).for_each(|(&param, &arg)| self.assign(param, arg));
        let labels: Vec<Label> = (0..=copy.code.len()).map(|_| self.label()).collect();
        let done = labels[copy.code.len()];
        for (instr, &label) in copy.code.into_iter().zip(&labels) {
            self.place(label);
            if instr.op == Op::End {
                outs.iter().zip(&instr.ins).for_each(|(&out, &value)| self.assign(out, value));
                self.jump(done);
                continue;
            }
            let target = instr.target;
            self.code.push(instr);
            target.into_iter().for_each(|target| self.aim(labels[target]));
        }
        self.place(done);
    }
}
