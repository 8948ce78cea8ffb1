//! Writing instructions, and remembering what names stand for.

use foldhash::HashMap;

use super::Lowering;
use super::pool_sweep::Dealer;
use super::reduce::Reduced;
use super::shuffle::Pile;
use crate::ir::{Arg, Instr, Loop, LoopKind, Op, Reg, Unit, UnitId};
use crate::runtime::{Cmp, Func, Need};
use crate::tree::{Kind, VarId};

#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

#[derive(Clone, Copy)]
pub struct Exits {
    pub next_turn: Label,
    pub out: Label,
}

#[derive(Default)]
pub struct Builder {
    pub unit: Unit,
    /// Registers of variables that are assigned again, so that a copy may be needed.
    mutable: Vec<bool>,
    labels: Vec<usize>,
    pub scope: Scope,
    /// For a die, the outer unit's registers that are its arguments.
    captured: Vec<Reg>,
}

/// What is visible in one function's body.
#[derive(Default)]
pub struct Scope {
    pub values: HashMap<VarId, Arg>,
    pub piles: HashMap<VarId, Pile>,
    /// Pools that are not rolled until a loop goes through them.
    pub pools: HashMap<VarId, Vec<Dealer>>,
    /// Expressions, by address, whose values came out of a pool when it was rolled.
    pub reduced: HashMap<usize, Reduced>,
    /// Variables that only such expressions read.
    pub unneeded: Vec<VarId>,
    pub loops: Vec<Exits>,
    pub function: Option<super::function::Frame>,
}

impl Builder {
    pub fn is_empty(&self) -> bool {
        self.unit.code.is_empty()
    }

    pub fn finish(mut self) -> Unit {
        // Never reached; it gives labels at the very end something to point at.
        self.unit.code.push(Instr::new(Op::Discard, &[], &[], Default::default()));
        for target in self.unit.code.iter_mut().filter_map(|instr| instr.target.as_mut()) {
            *target = self.labels[*target];
        }
        self.unit
    }

    fn capture(&mut self, outer: &Unit, reg: Reg) -> Reg {
        if let Some(known) = self.captured.iter().position(|&other| other == reg) {
            return self.unit.params[known];
        }
        self.captured.push(reg);
        self.unit.regs.push(outer.regs[reg as usize].clone());
        self.unit.params.push(self.unit.regs.len() as Reg - 1);
        self.unit.regs.len() as Reg - 1
    }
}

impl Lowering<'_> {
    pub(super) fn here(&self) -> usize {
        self.unit.unit.code.len()
    }

    pub(super) fn register(&mut self, kind: &Kind) -> Reg {
        self.unit.unit.register(kind.clone())
    }

    /// A new register that begins as `value`.
    pub(super) fn copy_of(&mut self, value: Arg, kind: &Kind) -> Reg {
        let reg = self.register(kind);
        self.assign(reg, value);
        reg
    }

    pub(super) fn mark_mutable(&mut self, reg: Reg) {
        self.unit.mutable.resize(self.unit.unit.regs.len(), false);
        self.unit.mutable[reg as usize] = true;
    }

    /// Names a register for the user, unless it has a name.
    pub(super) fn name(&mut self, value: Arg, name: &str) {
        if let Some(register) = value.reg().map(|reg| &mut self.unit.unit.regs[reg as usize])
            && register.name.is_empty()
        {
            register.name = name.into();
        }
    }

    /// The value as it is now, whatever is assigned later.
    pub(super) fn stable(&mut self, value: Arg) -> Arg {
        match value {
            Arg::Reg(reg) if self.unit.mutable.get(reg as usize) == Some(&true) => {
                let kind = self.unit.unit.regs[reg as usize].kind.clone();
                Arg::Reg(self.copy_of(value, &kind))
            }
            _ => value,
        }
    }

    pub(super) fn emit(&mut self, op: Op, outs: &[Reg], ins: &[Arg]) -> &mut Instr {
        self.emitted += 1;
        self.unit.unit.code.push_mut(Instr::new(op, outs, ins, self.span))
    }

    /// An operation with one result.
    pub(super) fn produce(&mut self, op: Op, ins: &[Arg], kind: &Kind, risky: bool) -> Arg {
        let out = self.register(kind);
        self.emit(op, &[out], ins).risky = risky;
        Arg::Reg(out)
    }

    pub(super) fn assign(&mut self, reg: Reg, value: Arg) {
        self.update(reg, Func::Copy, &[value]);
    }

    /// Stores the result of something that cannot fault, overflow aside.
    pub(super) fn update(&mut self, reg: Reg, func: Func, ins: &[Arg]) {
        self.emit(Op::Apply(func), &[reg], ins);
    }

    /// Computes something that the user wrote, and that may fault if it is of a sort that can.
    pub(super) fn apply(&mut self, func: Func, ins: &[Arg], kind: &Kind) -> Arg {
        use Func::*;
        let safe = matches!(
            func,
            Add | Sub
                | Mul
                | Abs
                | Floor
                | Ceil
                | Compare(_)
                | Min
                | Max
                | List
                | Concat
                | Reverse
                | Union
                | Size
                | Sum
                | Count
                | Sorted
                | Counts
                | Distinct
                | LargestSet
                | LongestStraight
                | WithoutLast
        );
        self.fold(func, ins).unwrap_or_else(|| self.produce(Op::Apply(func), ins, kind, !safe))
    }

    /// Computes something that is known not to fault.
    pub(super) fn compute(&mut self, func: Func, ins: &[Arg], kind: &Kind) -> Arg {
        self.fold(func, ins).unwrap_or_else(|| self.produce(Op::Apply(func), ins, kind, false))
    }

    pub(super) fn number(&mut self, func: Func, a: Arg, b: Arg) -> Arg {
        match (func, a, b) {
            (Func::Add, Arg::Const(0), other)
            | (Func::Add | Func::Sub, other, Arg::Const(0))
            | (Func::Mul, other, Arg::Const(1)) => other,
            _ => self.compute(func, &[a, b], &Kind::Number),
        }
    }

    pub(super) fn require(&mut self, need: Need, value: Arg) {
        if self.fold(Func::Require(need), &[value]).is_none() {
            self.emit(Op::Apply(Func::Require(need)), &[], &[value]).risky = true;
        }
    }

    fn fold(&mut self, func: Func, ins: &[Arg]) -> Option<Arg> {
        Arg::folded(func, ins, &mut self.heap)
    }

    pub(super) fn empty(&mut self, bag: bool) -> Arg {
        let empty = self.heap.collect([], bag);
        Arg::Const(self.heap.keep(empty))
    }

    pub(super) fn label(&mut self) -> Label {
        self.unit.labels.push(usize::MAX);
        Label(self.unit.labels.len() - 1)
    }

    pub(super) fn place(&mut self, label: Label) {
        self.unit.labels[label.0] = self.here();
    }

    pub(super) fn jump(&mut self, to: Label) {
        self.emit(Op::Jump, &[], &[]).target = Some(to.0);
    }

    /// Removes the last instruction if it is a jump to this label.
    pub(super) fn take_back_jump(&mut self, to: Label) -> bool {
        let end = self.here() - 1;
        let taken = self
            .unit
            .unit
            .code
            .pop_if(|last| last.op == Op::Jump && last.target == Some(to.0))
            .is_some();
        if taken {
            self.unit.unit.stretches.retain(|stretch| stretch.end <= end);
        }
        taken
    }

    pub(super) fn branch(&mut self, a: Arg, cmp: Cmp, b: Arg, to: Label) {
        match self.fold(Func::Compare(cmp), &[a, b]) {
            Some(Arg::Const(0)) => {}
            Some(_) => self.jump(to),
            None => self.emit(Op::Branch(cmp), &[], &[a, b]).target = Some(to.0),
        }
    }

    /// Writes a loop. `turn` writes its body, and places `next_turn` near the end of it.
    pub(super) fn repeat(&mut self, kind: LoopKind, turn: impl FnOnce(&mut Self, Exits)) {
        let (head, exits) = (self.label(), Exits { next_turn: self.label(), out: self.label() });
        self.place(head);
        self.emit(
            Op::Head(Loop { kind, at_head: Vec::new(), bounded: Vec::new(), runs_out: false }),
            &[],
            &[],
        );
        turn(self, exits);
        self.jump(head);
        self.place(exits.out);
    }

    /// Runs `body` a number of times that is known to be a count.
    pub(super) fn times(&mut self, count: Arg, body: impl FnOnce(&mut Self, Exits)) {
        let left = self.copy_of(count, &Kind::Number);
        self.repeat(LoopKind::Counted, |this, exits| {
            this.branch(Arg::Reg(left), Cmp::Le, Arg::Const(0), exits.out);
            this.update(left, Func::Sub, &[Arg::Reg(left), Arg::Const(1)]);
            body(this, exits);
            this.place(exits.next_turn);
        });
    }

    /// Offers what `write` writes as a stretch to be solved on its own.
    pub(super) fn stretch<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.here();
        let result = write(self);
        let end = self.here();
        self.unit.unit.stretches.push(start..end);
        result
    }

    /// Makes a unit of what `write` writes, and gives it with the arguments that it needs.
    pub(super) fn inner_unit(
        &mut self,
        write: impl FnOnce(&mut Self) -> Arg,
    ) -> (UnitId, Vec<Arg>) {
        self.outer.push(std::mem::take(&mut self.unit));
        let value = write(self);
        self.emit(Op::End, &[], &[value]);
        let inner = std::mem::replace(&mut self.unit, self.outer.pop().unwrap_or_default());
        let args = inner.captured.iter().map(|&reg| Arg::Reg(reg)).collect();
        self.units.push(inner.finish());
        (self.units.len() - 1, args)
    }

    /// How many units lie around the present one.
    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    /// Passes a value of the unit at `depth` down to the present one.
    pub(super) fn pass_down(&mut self, depth: usize, value: Arg) -> Arg {
        let Arg::Reg(mut reg) = value else { return value };
        for level in depth..self.outer.len() {
            let (around, inside) = self.outer.split_at_mut(level + 1);
            reg = inside.first_mut().unwrap_or(&mut self.unit).capture(&around[level].unit, reg);
        }
        Arg::Reg(reg)
    }

    /// The innermost scope's answer, with the depth of its unit.
    pub(super) fn look_up<T>(&self, find: impl Fn(&Scope) -> Option<T>) -> Option<(usize, T)> {
        let builders = self.outer.iter().chain([&self.unit]).collect::<Vec<_>>();
        builders
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, builder)| Some((depth, find(&builder.scope)?)))
    }
}
