//! Pools as they are made, and the code that deals them one face at a time.

use crate::analysis::{Defs, Range};
use crate::ir::{Arg, Effects, Instr, Kind, Op, Reg, Unit, Writer};
use crate::runtime::Func;

/// A roll, several joined by `+`, or a hand.
#[derive(Clone)]
pub struct Pool {
    /// Where it is complete.
    pub at: usize,
    pub reg: Reg,
    pub item: Kind,
    /// The instructions that make it, `at` among them.
    pub parts: Vec<usize>,
    /// For a hand, the deck that is left, if anything reads it.
    pub rest: Option<Reg>,
}

impl Pool {
    /// In the order of the code.
    pub fn all(unit: &Unit, defs: &Defs) -> Vec<Pool> {
        let (mut pools, mut taken) = (Vec::new(), vec![false; unit.code.len()]);
        for (at, instr) in unit.code.iter().enumerate().rev() {
            let Some(parts) = parts(unit, defs, at, at).filter(|_| !taken[at]) else { continue };
            parts.iter().for_each(|&part| taken[part] = true);
            let rest = instr.outs.get(1).copied().filter(|&rest| !defs.reads(rest).is_empty());
            pools.push(Pool {
                at,
                reg: instr.outs[0],
                item: unit.kind(instr.outs[0]).item().clone(),
                parts,
                rest,
            });
        }
        pools.reverse();
        pools
    }

    /// Whether nothing needs the whole of it, but perhaps its readers.
    pub fn is_free(&self, defs: &Defs) -> bool {
        self.rest.is_none() && defs.only_write(self.reg).is_some()
    }

    fn dealers<'a>(&self, unit: &'a Unit) -> impl Iterator<Item = &'a Instr> {
        self.parts.iter().map(|&part| &unit.code[part]).filter(|instr| !instr.applies(Func::Union))
    }

    /// What is known of its items and its size.
    pub fn range(&self, unit: &Unit) -> Range {
        let range = |dealer: &Instr| match dealer.op {
            Op::Hand => dealer.known(0).sized(dealer.known(1).low, dealer.known(1).high),
            _ if dealer.op.unit().is_some() => {
                dealer.known(dealer.ins.len()).sized(dealer.known(0).low, dealer.known(0).high)
            }
            _ => {
                Range::new(dealer.known(1).low, dealer.known(2).high.max(dealer.known(1).low), true)
                    .sized(dealer.known(0).low, dealer.known(0).high)
            }
        };
        self.dealers(unit)
            .map(range)
            .reduce(|a, b| Range::after(Func::Union, &[a, b], false))
            .unwrap_or(Range::ANY)
    }
}

/// The instructions behind the pool that is made at `at`, if they can all wait until `whole`.
fn parts(unit: &Unit, defs: &Defs, at: usize, whole: usize) -> Option<Vec<usize>> {
    let instr = &unit.code[at];
    match instr.op {
        Op::Roll(_) | Op::Hand if at == whole => Some(vec![at]),
        Op::Roll(_) if defs.can_wait(unit, at, whole) => Some(vec![at]),
        Op::Apply(Func::Union) => {
            let side = |side: usize| parts(unit, defs, defs.private(instr.ins[side])?, whole);
            Some([side(0)?, side(1)?, vec![at]].concat())
        }
        _ => None,
    }
}

/// A walk under way.
pub struct Walk {
    dealers: Vec<Dealer>,
    /// In the order of the walk. For a hand, each comes with how many of it the deck has.
    faces: Arg,
    index: Reg,
    item: Kind,
    pub size: Arg,
}

struct Dealer {
    op: Op,
    span: crate::ir::Span,
    /// How many of its dice or cards have no face yet.
    left: Reg,
    /// The operands after that. For a hand: the deck, and how many cards have later faces.
    args: Vec<Arg>,
}

impl Walk {
    pub fn begin(
        unit: &Unit,
        pool: &Pool,
        descending: bool,
        itemwise: bool,
        code: &mut Writer,
    ) -> Walk {
        let (list, mut dealers, mut faces, mut size) =
            (pool.item.as_list_of(), Vec::new(), None, Arg::ZERO);
        let outer = code.span;
        for instr in pool.dealers(unit) {
            code.span = instr.span;
            // Its operands may change while a loop takes items from it.
            let held = |&arg: &Arg| {
                arg.reg().map_or(arg, |_| Arg::Reg(code.copy_of(arg, &code.kind(arg))))
            };
            let ins: Vec<Arg> = instr.ins.iter().map(held).collect();
            let (count, op, own, args) = if let Op::Roll(source) = instr.op {
                let outs = [code.register(&list), code.register(&list.as_bag())];
                code.emit(Op::Faces { source, itemwise }, &outs, &ins).ruled_out =
                    instr.ruled_out.without(Effects::ROLLS);
                (
                    0,
                    Op::Deal { source, descending },
                    Arg::Reg(outs[0]),
                    [&[Arg::Reg(outs[1])], &ins[1..]].concat(),
                )
            } else {
                let (entry, cards) = (
                    Kind::tuple([pool.item.clone(), Kind::Number]),
                    code.number(Func::Size, &ins[..1]),
                );
                let later = code.counter(cards, Range::new(0, instr.known(0).most, true));
                (
                    1,
                    Op::Share,
                    code.compute(Func::Counts, &ins[..1], &entry.as_list_of()),
                    vec![ins[0], Arg::Reg(later)],
                )
            };
            faces = Some(faces.map_or(own, |others| {
                let both = code.compute(Func::Concat, &[others, own], &list);
                let distinct = code.compute(Func::Distinct, &[both], &list.as_bag());
                code.compute(Func::Sorted, &[distinct], &list)
            }));
            size = code.number(Func::Add, &[size, ins[count]]);
            let left =
                code.counter(ins[count], Range::new(0, instr.known(count).high.max(0), true));
            dealers.push(Dealer { op, span: instr.span, left, args });
        }
        code.span = outer;
        let faces = faces.unwrap_or(Arg::ZERO);
        let faces = if descending {
            code.compute(Func::Reverse, &[faces], &code.kind(faces))
        } else {
            faces
        };
        Walk {
            dealers,
            faces,
            index: code.copy_of(Arg::ZERO, &Kind::Number),
            item: pool.item.clone(),
            size,
        }
    }

    /// How many dice have no face yet.
    pub fn left(&self, code: &mut Writer) -> Arg {
        self.dealers
            .iter()
            .fold(Arg::ZERO, |sum, dealer| code.number(Func::Add, &[sum, Arg::Reg(dealer.left)]))
    }

    /// Goes on to the next face, and gives it with how many show it. Some dice must be left.
    pub fn turn(&self, code: &mut Writer) -> (Arg, Arg) {
        let entry = code.compute(
            Func::Index,
            &[self.faces, Arg::Reg(self.index)],
            code.kind(self.faces).item(),
        );
        code.update(self.index, Func::Add, &[Arg::Reg(self.index), Arg::ONE]);
        let (face, here) = match self.dealers[0].op {
            Op::Share => (
                code.compute(Func::Index, &[entry, Arg::ZERO], &self.item),
                Some(code.number(Func::Index, &[entry, Arg::ONE])),
            ),
            _ => (entry, None),
        };
        (face, self.deal(face, here, code))
    }

    /// How many show a face, which must come after those dealt so far. `here` is how many of it a
    /// deck has, if that is at hand.
    pub fn deal(&self, face: Arg, here: Option<Arg>, code: &mut Writer) -> Arg {
        self.dealers.iter().fold(Arg::ZERO, |showing, Dealer { op, span, left, args }| {
            let mut args = args.clone();
            if let (Op::Share, &[_, Arg::Reg(later)]) = (op, &args[..]) {
                args[0] = here.unwrap_or_else(|| code.number(Func::Count, &[args[0], face]));
                code.update(later, Func::Sub, &[args[1], args[0]]);
            }
            let dealt = code.register(&Kind::Number);
            code.emit(op.clone(), &[dealt], &[&[face, Arg::Reg(*left)], &args[..]].concat()).span =
                *span;
            code.update(*left, Func::Sub, &[Arg::Reg(*left), Arg::Reg(dealt)]);
            code.number(Func::Add, &[showing, Arg::Reg(dealt)])
        })
    }
}
