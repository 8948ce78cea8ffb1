//! The form that models are optimised in: registers, operations and jumps.

mod effects;
mod interpret;
mod kind;
mod op;
mod print;
mod verify;
mod writer;

use oddsmith_core::Value;

pub use effects::Effects;
pub use interpret::{Unfinished, call, interpret};
pub use kind::{Form, Kind, Parts, Span};
pub use op::{Complaint, Fold, Join, Loop, LoopKind, Op, Source};
pub use print::listing;
pub use verify::verify;
pub use writer::{Label, Writer};

use crate::analysis::Range;
use crate::runtime::{Func, Heap, Word};

pub type Reg = u32;
pub type UnitId = usize;

/// A number that may go further than this is a way of writing "for as long as it takes".
pub const MOST_COUNTED: i64 = 100_000_000;
/// Instructions in a model, once its functions are written out where they are called.
pub const MOST_INSTRUCTIONS: usize = 200_000;

/// All that the engine is told of a model.
#[derive(Clone, Debug)]
pub struct Model {
    pub main: Unit,
    /// Functions and dice.
    pub units: Vec<Unit>,
    pub heap: Heap,
    pub params: Vec<(String, Value)>,
    pub outputs: Vec<String>,
    /// The kinds that outputs have, by the number that ends give them.
    pub kinds: Vec<Kind>,
    /// For each output, a bound on the 16th root of the mean of its 16th power, if one is known.
    pub norms: Vec<Option<f64>>,
    /// Whether its outputs come from [`Op::Yield`], and not from its ends.
    pub yields: bool,
    /// Present exactly when the model has choices.
    pub goal: Option<(Goal, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Maximize,
    Minimize,
}

/// Code that can be solved on its own: the model, a function, one die of a pool, or a region that
/// is worked out once for each input. A loop is one run of instructions, entered at its
/// [`Op::Head`], and only jumps to a head go backward. A register is written before it is read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub code: Vec<Instr>,
    pub regs: Vec<Register>,
    pub params: Vec<Reg>,
    /// Whether the `leads` pass changed it, which only pays if that leaves it finite.
    pub has_lead: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Register {
    pub kind: Kind,
    /// What the user calls it, if anything.
    pub name: String,
    /// The expression whose value it ends up with, if a pass worked that out in another way.
    pub stands_for: Option<Span>,
    /// The variable that it is a part of, with its place there and how many parts there are.
    pub part_of: Option<(Box<Register>, usize, usize)>,
    /// Whether it means nothing to the user, not even as part of an expression.
    pub hidden: bool,
    /// What every value that it is given is known to lie in.
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arg {
    Reg(Reg),
    /// Small, or kept.
    Const(Word),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instr {
    pub op: Op,
    pub outs: Vec<Reg>,
    pub ins: Vec<Arg>,
    /// Where a jump or branch goes.
    pub target: Option<usize>,
    pub span: Span,
    /// The effects of its operation that it is proved not to have.
    pub ruled_out: Effects,
    /// What is known of each of `ins`, once ranges are worked out.
    pub known: Vec<Range>,
}

impl Register {
    pub fn new(kind: Kind, name: String) -> Register {
        Register { kind, name, stands_for: None, part_of: None, hidden: false, range: Range::ANY }
    }
}

impl Arg {
    pub const ZERO: Arg = Arg::Const(0);
    pub const ONE: Arg = Arg::Const(1);

    pub fn reg(self) -> Option<Reg> {
        match self {
            Arg::Reg(reg) => Some(reg),
            Arg::Const(_) => None,
        }
    }

    pub fn constant(self) -> Option<Word> {
        match self {
            Arg::Reg(_) => None,
            Arg::Const(word) => Some(word),
        }
    }

    /// The result, if every argument is a constant. A fault is left for the play that reaches it.
    pub fn folded(func: Func, ins: &[Arg], heap: &mut Heap) -> Option<Arg> {
        let words: Vec<_> = ins.iter().map(|arg| arg.constant()).collect::<Option<_>>()?;
        let result = heap.apply(func, &words).ok().map(|word| Arg::Const(heap.keep(word)));
        heap.release(0);
        result
    }
}

impl Instr {
    pub fn new(op: Op, outs: &[Reg], ins: &[Arg], span: Span) -> Instr {
        let (outs, ins) = (outs.to_vec(), ins.to_vec());
        Instr { op, outs, ins, target: None, span, ruled_out: Effects::NONE, known: Vec::new() }
    }

    /// A computation that is known not to fault.
    pub fn compute(func: Func, out: Reg, ins: &[Arg], span: Span) -> Instr {
        Instr { ruled_out: Effects::FAULTS, ..Instr::new(Op::Apply(func), &[out], ins, span) }
    }

    pub fn jump(op: Op, ins: &[Arg], to: usize, span: Span) -> Instr {
        Instr { target: Some(to), ..Instr::new(op, &[], ins, span) }
    }

    pub fn effects(&self) -> Effects {
        self.op.effects().without(self.ruled_out)
    }

    /// Whether play may not get past it, so that it must run even if nothing reads its results.
    pub fn is_risky(&self) -> bool {
        self.effects().any(Effects::STOPS)
    }

    /// Whether it is safe to run even where the tests and checks before it have not been passed.
    pub fn is_total(&self) -> bool {
        use Func::*;
        let fixed = |index: usize| self.ins[index].constant().is_some();
        match self.op {
            Op::Apply(
                Copy | Add | Sub | Mul | Abs | Floor | Ceil | Compare(_) | Min | Max | Select,
            ) => true,
            Op::Apply(List | Size | Sum | Count | Sorted | Reverse | Counts | Distinct) => true,
            Op::Apply(LargestSet | LongestStraight | Concat | Union | Find) => true,
            Op::Apply(Div | FloorDiv | Rem | Index) => fixed(1) && !self.is_risky(),
            Op::Apply(Highest | Lowest | ToBag) => fixed(1),
            Op::Apply(Push | Insert) => fixed(2),
            Op::Apply(Least | Greatest) => self.known(0).fewest > 0,
            Op::Branch(_) | Op::Jump | Op::End | Op::Next => true,
            Op::Head(_) => !self.is_risky(),
            Op::Die | Op::Coin | Op::Pick | Op::Total { .. } => {
                !self.is_risky() && self.reads().next().is_none()
            }
            _ => false,
        }
    }

    /// Whether its result is the same in whatever order the items of its first operand are.
    pub fn ignores_order(&self, unit: &Unit) -> bool {
        use Func::*;
        let alone = self.ins.iter().skip(1).all(|arg| *arg != self.ins[0]);
        alone
            && match self.op {
                Op::Apply(
                    Size | Sum | Least | Greatest | Count | Sorted | Counts | Distinct | ToBag,
                ) => true,
                Op::Apply(Highest | Lowest | LargestSet | LongestStraight | Subsets) | Op::Pick => {
                    true
                }
                Op::Over { join, .. } => {
                    join != Join::Items || matches!(unit.kind(self.outs[0]), Kind::Bag(_))
                }
                _ => false,
            }
    }

    pub fn ends_play(&self) -> bool {
        self.op.effects().any(Effects::ENDS)
    }

    /// Whether the machine may have to go more than one way here.
    pub fn forks(&self) -> bool {
        self.op.effects().any(Effects::ROLLS | Effects::CHOOSES)
            || matches!(self.op, Op::Follow { .. } | Op::Yield)
    }

    pub fn tallies(&self) -> bool {
        self.op.effects().any(Effects::TALLIES)
    }

    /// Whether a player chooses here, or the strategy does so for them.
    pub fn decides(&self) -> bool {
        matches!(self.op, Op::Choose { .. } | Op::Follow { .. })
    }

    pub fn applies(&self, func: Func) -> bool {
        self.op == Op::Apply(func)
    }

    pub fn reads(&self) -> impl Iterator<Item = Reg> + Clone {
        self.ins.iter().filter_map(|arg| arg.reg())
    }

    pub fn mentions(&self, reg: Reg) -> bool {
        self.outs.contains(&reg) || self.ins.contains(&Arg::Reg(reg))
    }

    /// Whether all that it does with the register is add to it in place.
    pub fn adds_to(&self, reg: Reg) -> bool {
        let this = Arg::Reg(reg);
        let once = self.ins.iter().filter(|&&arg| arg == this).count() == 1;
        let adds = self.applies(Func::Add) || self.applies(Func::Sub) && self.ins[0] == this;
        adds && once && self.outs == [reg]
    }

    pub fn known(&self, index: usize) -> Range {
        self.known.get(index).copied().unwrap_or(Range::ANY)
    }

    pub fn loop_kind(&self) -> Option<LoopKind> {
        match &self.op {
            Op::Head(head) => Some(head.kind),
            _ => None,
        }
    }

    /// Whether it is the head of a loop that may take any number of turns.
    pub fn is_unbounded_loop(&self) -> bool {
        self.loop_kind().is_some_and(|kind| kind != LoopKind::Counted)
    }
}

impl Unit {
    pub fn register(&mut self, kind: Kind) -> Reg {
        self.regs.push(Register::new(kind, String::new()));
        self.regs.len() as Reg - 1
    }

    pub fn kind(&self, reg: Reg) -> &Kind {
        &self.regs[reg as usize].kind
    }

    /// Whether a value is surely a number, a bool or a label.
    pub fn is_scalar(&self, value: Arg, heap: &Heap) -> bool {
        match value {
            Arg::Const(word) => heap.is_number(word),
            Arg::Reg(reg) => self.kind(reg).is_scalar(),
        }
    }

    /// Whether every instruction is total.
    pub fn is_total(&self) -> bool {
        self.code.iter().all(Instr::is_total)
    }

    pub fn decides(&self) -> bool {
        self.code.iter().any(Instr::decides)
    }

    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let instr = &self.code[at];
        let falls = instr.op != Op::Jump && !instr.ends_play() && at + 1 < self.code.len();
        falls.then_some(at + 1).into_iter().chain(instr.target)
    }

    /// Puts what `replace` pushes in place of each instruction, with targets in the old numbering.
    /// A jump forward lands on the first of the replacements, and a jump back on the loop's head.
    pub fn rewrite(&mut self, mut replace: impl FnMut(usize, Instr, &mut Vec<Instr>)) {
        let (mut places, mut heads) = (Vec::with_capacity(self.code.len() + 1), Vec::new());
        for (at, instr) in std::mem::take(&mut self.code).into_iter().enumerate() {
            let (start, is_head) = (self.code.len(), instr.loop_kind().is_some());
            replace(at, instr, &mut self.code);
            let head =
                self.code[start..].iter().rposition(|new| is_head && new.loop_kind().is_some());
            places.push(start);
            heads.push(start + head.unwrap_or(0));
        }
        places.push(self.code.len());
        for (at, instr) in self.code.iter_mut().enumerate() {
            if let Some(target) = &mut instr.target {
                *target = match target.checked_sub(Writer::LOCAL) {
                    Some(placed) => placed,
                    None if heads.get(*target).is_some_and(|&head| head <= at) => heads[*target],
                    None => places[*target],
                };
            }
        }
    }

    /// Puts what `write` writes in place of each instruction for which it says true.
    pub fn expand(&mut self, mut write: impl FnMut(usize, &Instr, &mut Writer) -> bool) -> usize {
        let (mut regs, mut count) = (std::mem::take(&mut self.regs), 0);
        self.rewrite(|at, instr, code| {
            let mut writer = Writer::new(std::mem::take(&mut regs), instr.span);
            let replaced = write(at, &instr, &mut writer);
            regs = writer.append_to(code);
            count += usize::from(replaced);
            code.extend((!replaced).then_some(instr));
        });
        self.regs = regs;
        count
    }

    /// Gives each register the number that `renamed` has for it.
    pub fn rename(&mut self, mut renamed: impl FnMut(Reg) -> Reg) {
        for instr in &mut self.code {
            instr.outs.iter_mut().for_each(|out| *out = renamed(*out));
            for arg in &mut instr.ins {
                *arg = arg.reg().map_or(*arg, |reg| Arg::Reg(renamed(reg)));
            }
            if let Op::Head(head) = &mut instr.op {
                let regs = head.at_head.iter_mut().map(|entry| &mut entry.0);
                regs.chain(&mut head.bounded).for_each(|reg| *reg = renamed(*reg));
            }
        }
        self.params.iter_mut().for_each(|param| *param = renamed(*param));
    }

    /// Takes from `regs` only the registers that it mentions, and numbers them afresh.
    pub fn adopt_registers(&mut self, regs: &[Register]) {
        let mut used = std::collections::BTreeSet::new();
        self.rename(|reg| {
            used.insert(reg);
            reg
        });
        let used: Vec<Reg> = used.into_iter().collect();
        self.rename(|reg| used.partition_point(|&other| other < reg) as Reg);
        self.regs = used.iter().map(|&reg| regs[reg as usize].clone()).collect();
    }
}
