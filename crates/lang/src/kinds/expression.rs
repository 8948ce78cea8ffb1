//! The walk over expressions.

use super::checker::{Checker, Typed, Use};
use super::depth;
use super::reach::Effect;
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Name, Node as Syntax};
use crate::tree::{Builtin, Clause, Expr, Node, Span};

impl<'s> Checker<'s, '_> {
    pub fn check(&mut self, expr: &'s ast::Expr<'s>, usage: Use) -> Typed {
        if self.depth >= depth::MAX_DEPTH {
            self.report(depth::error(expr.span));
        }
        if self.gave_up {
            return self.unknown(expr.span);
        }
        self.depth += 1;
        let checked = match &expr.node {
            Syntax::If(branches, otherwise) => {
                self.conditional(branches, otherwise.as_deref(), usage, expr.span)
            }
            Syntax::Match(subject, arms) => self.matching(subject, arms, usage, expr.span),
            Syntax::Block(statements) => {
                self.scoped(|checker| checker.block(statements, usage, expr.span))
            }
            _ => self.leaf(expr, usage),
        };
        self.depth -= 1;
        checked
    }

    /// Anything that does not hand its use on to branches.
    fn leaf(&mut self, expr: &'s ast::Expr<'s>, usage: Use) -> Typed {
        let mut checked = self.plain(expr);
        if usage != Use::Unused {
            checked = self.expected_to_return(checked);
        }
        if usage == Use::Output {
            self.outputs.leaves.push((checked.ty.clone(), expr.span));
        }
        checked
    }

    // What this calls is kept out of line, or each level of a deep expression would take the stack
    // of all of them.
    fn plain(&mut self, expr: &'s ast::Expr<'s>) -> Typed {
        let span = expr.span;
        match &expr.node {
            Syntax::Number(number) => self.make(Node::Number(number.clone()), Ty::Number, span),
            Syntax::Bool(truth) => self.truth(*truth, span),
            Syntax::Label(text) => self.make(Node::Label(text.clone()), Ty::Label, span),
            Syntax::Dice(dice) => {
                self.note_effect(Effect::Chance, span);
                self.make(Node::Dice(*dice), Ty::Number, span)
            }
            Syntax::Name(text) => self.name(Name { text, span }),
            Syntax::Tuple(items) => self.tuple(items, span),
            Syntax::List(items) => self.list(items, span),
            Syntax::Record(parts) => self.record(parts, span),
            Syntax::Part(record, name) => self.part(record, *name, span),
            Syntax::Map(entries) => self.map(entries, span),
            Syntax::Lent(_) => self.fail(super::passing::needless_ampersand(span)),
            Syntax::Comprehension(item, clauses) => self.fenced("a comprehension", |checker| {
                checker.scoped(|checker| checker.comprehension(item, clauses, span))
            }),
            Syntax::Unary(operator, operand) => self.unary(*operator, operand, span),
            Syntax::Binary(operator, left, right) => self.infix(*operator, left, right, span),
            Syntax::And(left, right) => self.logical(Self::both, left, right, span),
            Syntax::Or(left, right) => self.logical(Self::either, left, right, span),
            Syntax::Index(items, index) => self.index(items, index, span),
            Syntax::Call(name, arguments) => self.call(*name, arguments, span),
            Syntax::CallWithPairs(name, pairs) => self.call_with_pairs(*name, pairs, span),
            _ => self.statement(expr),
        }
    }

    #[inline(never)]
    fn list(&mut self, items: &'s [ast::Expr<'s>], span: Span) -> Typed {
        let items = self.values(items);
        let ty = self.common_kind(&items, span).list();
        self.apply(Builtin::List, items, ty, span)
    }

    #[inline(never)]
    fn tuple(&mut self, items: &'s [ast::Expr<'s>], span: Span) -> Typed {
        let items = self.values(items);
        let ty = Ty::Tuple(items.iter().map(|item| item.ty.clone()).collect());
        self.apply(Builtin::Tuple, items, ty, span)
    }

    #[inline(never)]
    fn comprehension(
        &mut self,
        item: &'s ast::Expr<'s>,
        clauses: &'s [ast::Clause<'s>],
        span: Span,
    ) -> Typed {
        let clause = |clause: &'s ast::Clause<'s>| match clause {
            ast::Clause::If(test) => Clause::If(self.condition(test).expr),
            ast::Clause::For(pattern, items) => {
                let (pattern, items) = self.for_head(pattern, items);
                Clause::For(pattern, items)
            }
        };
        let clauses = clauses.iter().map(clause).collect();
        let item = self.value(item);
        self.make(Node::Comprehension(Box::new(item.expr), clauses), item.ty.list(), span)
    }

    #[inline(never)]
    fn index(&mut self, items: &'s ast::Expr<'s>, index: &'s ast::Expr<'s>, span: Span) -> Typed {
        let items = self.value(items);
        if let Ty::Map(pair) = items.ty.clone() {
            let key = self.value(index);
            self.require(&pair[0], &key);
            return self.apply(Builtin::Lookup, [items, key], pair[1].clone(), span);
        }
        if let Syntax::Binary(Builtin::Range, from, to) = &index.node {
            let ty = self.item_of_list(&items).list();
            let (from, to) = (self.value(from), self.value(to));
            let arguments = [items, self.number(from), self.number(to)];
            return self.apply(Builtin::Slice, arguments, ty, span);
        }
        let index = self.value(index);
        if let Ty::Tuple(parts) = items.ty.clone() {
            let Some(field) = self.field(&parts, &index.expr) else { return self.unknown(span) };
            return self.apply(Builtin::Field(field), [items], parts[field].clone(), span);
        }
        let ty = self.item_of_list(&items);
        let index = self.number(index);
        self.apply(Builtin::Index, [items, index], ty, span)
    }

    /// Which of a tuple's parts `index` stands for.
    pub fn field(&mut self, parts: &[Ty], index: &Expr) -> Option<usize> {
        let mut value = index;
        if let Node::Global(global) = value.node
            && let Some(global) = self.globals.get(global).filter(|global| !global.is_param)
        {
            value = &global.value;
        }
        let error = if let Node::Number(number) = &value.node {
            let field = number.as_whole().and_then(|field| usize::try_from(field).ok());
            if let Some(field) = field.filter(|field| *field < parts.len()) {
                return Some(field);
            }
            Diagnostic::error(format!("this tuple has no part {number}"), index.span)
                .with_help(format!("its parts are numbered 0 to {}", parts.len() - 1))
        } else {
            Diagnostic::error("a tuple's index must be a plain number", index.span)
                .with_help("its parts may differ in kind; for a computed index use a list")
        };
        self.report(error);
        None
    }
}
