//! Statements, conditions and loops.

use std::sync::Arc;

use oddsmith_engine::ir::{Arg, Complaint, Kind, Label, LoopKind, MOST_COUNTED, Op};
use oddsmith_engine::runtime::{Cmp, Func, Need};

use super::expr::{NOTHING, comparison};
use super::{Exits, Lowering};
use crate::tree::{Builtin, Clause, Expr, Fault, Node, Pattern, Tally};

impl<'a> Lowering<'a> {
    pub(super) fn statement(&mut self, expr: &'a Expr) {
        match &expr.node {
            Node::Assign(pattern, value) => self.assignment(pattern, value),
            Node::Update(builtin, place, value) => self.update_place(*builtin, place, value),
            Node::Loop(body) => self.open_loop(body, None),
            Node::For(pattern, items, body) => {
                self.each(pattern, items, &mut |this, exits| this.loop_body(body, exits));
            }
            Node::Break | Node::Continue => {
                if let Some(exits) = self.scope.loops.last() {
                    self.code.jump(if matches!(expr.node, Node::Break) {
                        exits.out
                    } else {
                        exits.next_turn
                    });
                }
            }
            Node::Return(value) => self.leave(value),
            Node::Output(values) => self.outputs(Op::End, values),
            Node::Yield(values) => self.outputs(Op::Yield, values),
            Node::Observe(condition) => {
                let holds = self.code.label();
                self.jump_if(condition, true, holds);
                self.code.emit(Op::Discard, &[], &[]);
                self.code.place(holds);
            }
            Node::Fault(fault, shown) => {
                let value = shown.map(|var| self.variable(var));
                let kind =
                    shown.map_or(Kind::Nothing, |var| self.program.variables[var.0].kind.clone());
                self.fail(*fault, value, kind);
            }
            _ => unreachable!("an expression with a value is not a statement"),
        }
    }

    pub(super) fn fail(&mut self, fault: Fault, shown: Option<Arg>, kind: Kind) {
        let help = Some(fault.help.to_string()).filter(|help| !help.is_empty());
        let complaint = Complaint {
            message: fault.message.to_string(),
            help,
            kind,
            is_assertion: fault.message == Fault::ASSERTION.message,
        };
        self.code.emit(Op::Fail(Arc::new(complaint)), &[], shown.as_slice());
    }

    /// Calls `leaf` on each expression that can give this one its value, through `if`s and blocks.
    pub(super) fn leaves(&mut self, expr: &'a Expr, leaf: &mut dyn FnMut(&mut Self, &'a Expr)) {
        match &expr.node {
            Node::If(condition, then, otherwise) => {
                let (other, done) = (self.code.label(), self.code.label());
                self.jump_if(condition, false, other);
                self.leaves(then, leaf);
                self.code.jump(done);
                self.code.place(other);
                self.leaves(otherwise, leaf);
                self.code.place(done);
            }
            Node::Block(parts) if let Some((last, others)) = parts.split_last() => {
                others.iter().for_each(|part| _ = self.value(part));
                self.leaves(last, leaf);
            }
            _ => leaf(self, expr),
        }
    }

    /// Gives `op` the number of each output's kind, and its value.
    fn outputs(&mut self, op: Op, values: &'a [Expr]) {
        let mut ins = Vec::new();
        for value in values {
            let [kind, word] = [(); 2].map(|()| self.code.register(&Kind::Nothing));
            let mut numbers = std::collections::BTreeSet::new();
            self.leaves(value, &mut |this, leaf| {
                let value = this.value(leaf);
                let number =
                    this.kinds.iter().position(|kind| *kind == leaf.kind).unwrap_or_else(|| {
                        this.kinds.push(leaf.kind.clone());
                        this.kinds.len() - 1
                    });
                this.code.assign(word, value);
                this.code.assign(kind, Arg::Const(number as i64));
                numbers.insert(Arg::Const(number as i64));
            });
            let only = numbers.first().copied().filter(|_| numbers.len() == 1);
            if only.is_some() {
                self.code.regs[word as usize].kind = value.kind.clone();
            }
            ins.extend([only.unwrap_or(Arg::Reg(kind)), Arg::Reg(word)]);
        }
        self.code.emit(op, &[], &ins);
    }

    pub(super) fn conditional(&mut self, expr: &'a Expr) -> Arg {
        let result = (expr.kind != Kind::Nothing).then(|| self.code.register(&expr.kind));
        self.leaves(expr, &mut |this, leaf| {
            let value = this.value(leaf);
            result.into_iter().for_each(|result| this.code.assign(result, value));
        });
        result.map_or(NOTHING, Arg::Reg)
    }

    pub(super) fn jump_if(&mut self, condition: &'a Expr, when: bool, to: Label) {
        let outer = std::mem::replace(&mut self.code.span, condition.span);
        match &condition.node {
            Node::Apply(Builtin::Not, inner) => self.jump_if(&inner[0], !when, to),
            Node::Apply(builtin, sides) if let Some(cmp) = comparison(*builtin) => {
                let sides = self.values(sides);
                self.code.branch(sides[0], if when { cmp } else { cmp.negated() }, sides[1], to);
            }
            Node::If(first, then, otherwise)
                if let Some((settles, value, rest)) = shortcut(then, otherwise) =>
            {
                let past = self.code.label();
                self.jump_if(first, settles, if value == when { to } else { past });
                self.jump_if(rest, when, to);
                self.code.place(past);
            }
            _ => {
                let value = self.value(condition);
                self.code.branch(value, if when { Cmp::Ne } else { Cmp::Eq }, Arg::ZERO, to);
            }
        }
        self.code.span = outer;
    }

    pub(super) fn open_loop(&mut self, body: &'a Expr, tally: Option<&Tally>) {
        let (head, out) = self.code.begin_loop(LoopKind::Open);
        self.state_goal_tally(tally);
        self.loop_body(body, Exits { next_turn: head, out });
        self.code.end_loop((head, out));
    }

    fn loop_body(&mut self, body: &'a Expr, exits: Exits) {
        self.scope.loops.push(exits);
        self.value(body);
        self.scope.loops.pop();
    }

    /// Goes through a range, list or bag.
    fn each(
        &mut self,
        pattern: &'a Pattern,
        items: &'a Expr,
        body: &mut dyn FnMut(&mut Self, Exits),
    ) {
        let next_turn = self.code.label();
        if let Node::Apply(Builtin::Range, ends) = &items.node {
            let ends = self.values(ends);
            ends.iter().for_each(|&end| self.require(Need::RangeEnd, end));
            let (last, counter) = (self.stable(ends[1]), self.code.copy_of(ends[0], &Kind::Number));
            let first = ends[0].constant().unwrap_or(0);
            let long =
                last.constant().is_some_and(|last| last.saturating_sub(first) > MOST_COUNTED);
            let labels =
                self.code.begin_loop(if long { LoopKind::Open } else { LoopKind::Counted });
            self.code.branch(Arg::Reg(counter), Cmp::Gt, last, labels.1);
            self.store(pattern, Arg::Reg(counter));
            body(self, Exits { next_turn, out: labels.1 });
            self.code.place(next_turn);
            self.code.update(counter, Func::Add, &[Arg::Reg(counter), Arg::ONE]);
            return self.code.end_loop(labels);
        }
        let mut list = self.value(items);
        if matches!(items.kind, Kind::Bag(_)) {
            list = self.apply(Func::Sorted, &[list], &items.kind.as_list());
        }
        let (labels, [item, rest]) = self.code.begin_each(list, items.kind.item());
        let name = match pattern {
            Pattern::Place(place) => &self.program.variables[place.var.0].name,
            _ => "this one",
        };
        self.name(Arg::Reg(rest), &format!("items after {name}"));
        self.store(pattern, Arg::Reg(item));
        body(self, Exits { next_turn, out: labels.1 });
        self.code.place(next_turn);
        self.code.end_loop(labels);
    }

    pub(super) fn comprehension(
        &mut self,
        item: &'a Expr,
        clauses: &'a [Clause],
        kind: &Kind,
    ) -> Arg {
        let (empty, done) = (self.empty(false), self.code.label());
        let list = self.code.copy_of(empty, kind);
        self.clauses(clauses, done, &mut |this| {
            let item = this.value(item);
            this.code.update(list, Func::Push, &[Arg::Reg(list), item, Arg::ONE]);
        });
        self.code.place(done);
        Arg::Reg(list)
    }

    fn clauses(&mut self, clauses: &'a [Clause], skip: Label, each: &mut dyn FnMut(&mut Self)) {
        match clauses.split_first() {
            None => each(self),
            Some((Clause::If(condition), inner)) => {
                self.jump_if(condition, false, skip);
                self.clauses(inner, skip, each);
            }
            Some((Clause::For(pattern, items), inner)) => {
                self.each(pattern, items, &mut |this, exits| {
                    this.clauses(inner, exits.next_turn, each)
                });
            }
        }
    }
}

/// For `and` and `or`: the result of the first test that settles it, what it then is, and the
/// test that decides otherwise.
fn shortcut<'a>(then: &'a Expr, otherwise: &'a Expr) -> Option<(bool, bool, &'a Expr)> {
    match (&then.node, &otherwise.node) {
        (Node::Bool(value), _) => Some((true, *value, otherwise)),
        (_, Node::Bool(value)) => Some((false, *value, then)),
        _ => None,
    }
}
