//! Expressions.

use oddsmith_engine::ir::{Arg, Kind, Op, Source};
use oddsmith_engine::runtime::{Cmp, Func, Need};

use super::Lowering;
use crate::tree::{Builtin, Expr, Node, VarId};

/// What an expression without a value gives.
pub const NOTHING: Arg = Arg::Const(0);

impl<'a> Lowering<'a> {
    pub(super) fn value(&mut self, expr: &'a Expr) -> Arg {
        let outer = std::mem::replace(&mut self.code.span, expr.span);
        let value = self.plain(expr);
        self.code.span = outer;
        match (value, &expr.kind) {
            // No play gets past this expression, and what follows must not fold its non-value.
            (NOTHING, Kind::Tuple(_) | Kind::List(_) | Kind::Bag(_)) => {
                Arg::Reg(self.code.register(&expr.kind))
            }
            _ => value,
        }
    }

    /// Evaluates left to right, so that each keeps the value it had then.
    pub(super) fn values(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Arg> {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        let last_change = exprs.iter().skip(1).rposition(|expr| self.changes(expr));
        let evaluate = |(index, expr): (usize, &&'a Expr)| {
            let value = self.value(expr);
            if Some(index) <= last_change { self.stable(value) } else { value }
        };
        exprs.iter().enumerate().map(evaluate).collect()
    }

    pub(super) fn variable(&mut self, var: VarId) -> Arg {
        // It has no value only in code that no play reaches.
        self.scope.values.get(&var).copied().unwrap_or(NOTHING)
    }

    fn plain(&mut self, expr: &'a Expr) -> Arg {
        match &expr.node {
            Node::Number(number) => Arg::Const(self.heap.number(number.clone())),
            Node::Bool(truth) => Arg::Const(i64::from(*truth)),
            Node::Label(text) => Arg::Const(self.heap.label(text)),
            Node::Var(var) => self.variable(*var),
            Node::Global(global) => Arg::Const(self.globals[*global]),
            Node::Dice(dice) => self.dice(*dice),
            Node::Apply(builtin, args) => self.builtin(*builtin, args, &expr.kind),
            Node::Call(function, args) => self.call(*function, args, &expr.kind, None),
            Node::Tallied(tally, inner) => match &inner.node {
                Node::Call(function, args) => self.call(*function, args, &inner.kind, Some(tally)),
                Node::Loop(body) => {
                    self.open_loop(body, Some(tally));
                    NOTHING
                }
                _ => self.value(inner),
            },
            Node::Change(change, place, args) => self.change(*change, place, args, &expr.kind),
            Node::Roll(count, die) => {
                let count = self.value(count);
                self.require(Need::Count, count);
                let (unit, args) = self
                    .die_unit(die.all().flat_map(Expr::named).collect(), |this| this.value(die));
                self.code.produce(
                    Op::Roll(Source::Unit(unit)),
                    &[&[count], &args[..]].concat(),
                    &expr.kind,
                )
            }
            Node::Comprehension(item, clauses) => self.comprehension(item, clauses, &expr.kind),
            Node::If(..) => self.conditional(expr),
            Node::Block(parts) => {
                let value = parts.iter().fold(NOTHING, |_, part| self.value(part));
                if expr.kind == Kind::Nothing { NOTHING } else { value }
            }
            _ => {
                self.statement(expr);
                NOTHING
            }
        }
    }

    fn builtin(&mut self, builtin: Builtin, exprs: &'a [Expr], kind: &Kind) -> Arg {
        use Builtin::*;
        let args = self.values(exprs);
        match (builtin, &args[..]) {
            (Range, ends) => ends.iter().for_each(|&end| self.require(Need::RangeEnd, end)),
            (BagOfItems | Highest | Lowest | Subsets | Repeat, &[_, count]) => {
                self.require(Need::Count, count)
            }
            (Least | Greatest, &[items]) => self.require_item(Need::Something, items),
            (Die, &[sides]) => self.require(Need::Sides, sides),
            _ => {}
        }
        match builtin {
            Add | Sub | Mul | Neg if matches!(kind, Kind::Tuple(_)) => {
                let operands: Vec<_> =
                    args.into_iter().zip(exprs.iter().map(|expr| &expr.kind)).collect();
                self.part_by_part(builtin, &operands, kind)
            }
            Sum if matches!(kind, Kind::Tuple(_)) => {
                self.sum_of_tuples(args[0], &exprs[0].kind, kind)
            }
            Map => {
                let empty = self.empty(false);
                let empty = self.apply(Func::List, &[empty, empty], kind);
                args.chunks(2).fold(empty, |map, entry| self.put(map, entry[0], entry[1], kind))
            }
            Lookup => self.look_up(args[0], args[1], args.get(2).copied(), &exprs[0].kind),
            Position => self.place_in_list(args[0], args[1], &exprs[1].kind),
            Zip => self.zip(args[0], args[1], kind),
            Die => self.code.produce(Op::Die, &[Arg::ONE, args[0]], kind),
            Chance => self.code.produce(Op::Coin, &[args[0], Arg::ONE], kind),
            Pick => self.code.produce(Op::Pick, &args, kind),
            PickWeighted => self.code.produce(Op::PickWeighted, &args, kind),
            Shuffle => {
                let bag = self.apply(Func::ToBag, &[args[0], Arg::ONE], &kind.as_bag());
                self.code.produce(Op::Shuffle, &[bag], kind)
            }
            Choose | Oppose => {
                self.choices += 1;
                let op = Op::Choose { id: self.choices - 1, opponent: builtin == Oppose };
                let source = made_of(&exprs[0]).map(|var| self.variable(var));
                self.code.produce(op, &[&args[..], source.as_slice()].concat(), kind)
            }
            Neg => self.number(Func::Sub, &[Arg::ZERO, args[0]]),
            Not => self.apply(Func::Compare(Cmp::Eq), &[args[0], Arg::ZERO], kind),
            Field(field) => self.field(args[0], field, kind),
            In => self.has(args[1], args[0], Cmp::Ne),
            Any => self.has(args[0], Arg::ONE, Cmp::Ne),
            All => self.has(args[0], Arg::ZERO, Cmp::Eq),
            Repeat => {
                let empty = self.empty(false);
                self.apply(Func::Push, &[empty, args[0], args[1]], kind)
            }
            BagOfCounts => {
                let empty = self.empty(true);
                args.chunks(2).fold(empty, |bag, entry| {
                    self.require(Need::Count, entry[1]);
                    self.apply(Func::Insert, &[bag, entry[0], entry[1]], kind)
                })
            }
            _ => self.apply(
                comparison(builtin).map_or_else(|| func_of(builtin, kind), Func::Compare),
                &args,
                kind,
            ),
        }
    }

    /// A part of a tuple, which is sure to be there.
    pub(super) fn field(&mut self, tuple: Arg, field: usize, kind: &Kind) -> Arg {
        let ins = [tuple, Arg::Const(field as i64)];
        // Only code that no play reaches takes apart what is not a tuple.
        let folded = (tuple != NOTHING).then(|| Arg::folded(Func::Index, &ins, &mut self.heap));
        folded.map_or(NOTHING, |folded| {
            folded.unwrap_or_else(|| self.code.compute(Func::Index, &ins, kind))
        })
    }

    pub(super) fn require_item(&mut self, need: Need, items: Arg) {
        let size = self.number(Func::Size, &[items]);
        self.require(need, size);
    }

    /// Compares with 0 how often an item is in a collection.
    fn has(&mut self, items: Arg, item: Arg, cmp: Cmp) -> Arg {
        let count = self.apply(Func::Count, &[items, item], &Kind::Number);
        self.apply(Func::Compare(cmp), &[count, Arg::Const(0)], &Kind::Bool)
    }
}

/// The collection whose subsets or items these options are.
fn made_of(options: &Expr) -> Option<VarId> {
    let Node::Apply(Builtin::Subsets | Builtin::Sorted | Builtin::Counts, args) = &options.node
    else {
        return None;
    };
    match args[0].node {
        Node::Var(var) => Some(var),
        _ => made_of(&args[0]),
    }
}

pub fn comparison(builtin: Builtin) -> Option<Cmp> {
    Some(match builtin {
        Builtin::Eq => Cmp::Eq,
        Builtin::Ne => Cmp::Ne,
        Builtin::Lt => Cmp::Lt,
        Builtin::Le => Cmp::Le,
        Builtin::Gt => Cmp::Gt,
        Builtin::Ge => Cmp::Ge,
        _ => return None,
    })
}

/// The operation behind a built-in that needs nothing more, by the kind of its result.
pub fn func_of(builtin: Builtin, kind: &Kind) -> Func {
    match (builtin, kind) {
        (Builtin::Add, Kind::List(_)) => Func::Concat,
        (Builtin::Add, Kind::Bag(_)) => Func::Union,
        (Builtin::Add, _) => Func::Add,
        (Builtin::Sub, Kind::Bag(_)) => Func::Minus,
        (Builtin::Sub, _) => Func::Sub,
        (Builtin::Mul, _) => Func::Mul,
        (Builtin::Div, _) => Func::Div,
        (Builtin::FloorDiv, _) => Func::FloorDiv,
        (Builtin::Rem, _) => Func::Rem,
        (Builtin::Pow, _) => Func::Pow,
        (Builtin::Abs, _) => Func::Abs,
        (Builtin::Floor, _) => Func::Floor,
        (Builtin::Ceil, _) => Func::Ceil,
        (Builtin::Min, _) => Func::Min,
        (Builtin::Max, _) => Func::Max,
        (Builtin::Tuple | Builtin::List, _) => Func::List,
        (Builtin::Range, _) => Func::Range,
        (Builtin::BagOfItems, _) => Func::ToBag,
        (Builtin::Index, _) => Func::Index,
        (Builtin::Slice, _) => Func::Slice,
        (Builtin::Size, _) => Func::Size,
        (Builtin::Sum, _) => Func::Sum,
        (Builtin::Least, _) => Func::Least,
        (Builtin::Greatest, _) => Func::Greatest,
        (Builtin::Count, _) => Func::Count,
        (Builtin::Sorted, _) => Func::Sorted,
        (Builtin::Counts, _) => Func::Counts,
        (Builtin::Distinct, _) => Func::Distinct,
        (Builtin::Highest, _) => Func::Highest,
        (Builtin::Lowest, _) => Func::Lowest,
        (Builtin::LargestSet, _) => Func::LargestSet,
        (Builtin::LongestStraight, _) => Func::LongestStraight,
        (Builtin::Subsets, _) => Func::Subsets,
        (Builtin::Reverse, _) => Func::Reverse,
        _ => unreachable!("{builtin:?} is more than one operation"),
    }
}
