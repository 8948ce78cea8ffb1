//! Holding an expression to the kind that its place asks for.

use super::checker::{Checker, Typed, Use};
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Node as Syntax};
use crate::tree::{Builtin, Node, Span};

impl<'s> Checker<'s, '_> {
    /// An expression that must give a value.
    pub fn value(&mut self, expr: &'s ast::Expr<'s>) -> Typed {
        let checked = self.check(expr, Use::Value);
        self.require_value(checked, expr)
    }

    pub fn require_value(&mut self, checked: Typed, expr: &ast::Expr) -> Typed {
        let help = match (&checked.ty, &expr.node) {
            (Ty::Never, _) => "every path through it jumps away",
            (Ty::Nothing, Syntax::If(_, None)) => "an `if` gives a value only if it has an `else`",
            (Ty::Nothing, _) if matches!(checked.expr.node, Node::Change(..)) => {
                "it changes its first argument: write it as a statement of its own"
            }
            (Ty::Nothing, Syntax::Call(..)) => "the function ends in a statement, not in a value",
            (Ty::Nothing, _) => "a block's value is its last expression",
            _ => return checked,
        };
        self.fail(Diagnostic::error("this gives no value", expr.span).with_help(help))
    }

    pub fn values(&mut self, exprs: &'s [ast::Expr<'s>]) -> Vec<Typed> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn condition(&mut self, expr: &'s ast::Expr<'s>) -> Typed {
        let test = self.value(expr);
        let help = match test.ty {
            Ty::Number => "compare it, as in `x > 0`; for a probability write `chance(p)`",
            Ty::Label => "compare it, as in `x == \"a\"` or `x in [\"a\", \"b\"]`",
            _ => "compare it, as in `xs.size() > 0`",
        };
        if !self.holes.unify(&Ty::Bool, &test.ty) {
            self.mismatch("true or false", &test, Some(help));
        }
        test
    }

    /// A number, or a bool made into one.
    pub fn number(&mut self, value: Typed) -> Typed {
        if value.ty != Ty::Bool {
            self.arithmetic(&value);
            return value;
        }
        let span = value.expr.span;
        let zero = self.whole(0, span);
        self.apply(Builtin::Add, [value, zero], Ty::Number, span)
    }

    /// Insists on a number or a bool.
    pub fn arithmetic(&mut self, value: &Typed) {
        let help = match value.ty {
            Ty::Label => Some("labels are compared, never computed with"),
            Ty::List(_) | Ty::Bag(_) => {
                Some("`.sum()` adds up its items, and `.size()` counts them")
            }
            _ => None,
        };
        if !value.ty.is_numeric() {
            self.mismatch(Ty::Number, value, help);
        }
    }

    /// The kind of the items of a list or bag.
    pub fn item_of(&mut self, items: &Typed) -> Ty {
        let help = match (&items.ty, &items.expr.node) {
            (Ty::List(item) | Ty::Bag(item), _) => return (**item).clone(),
            (ty, _) if ty.is_open() => return Ty::Unknown,
            (_, Node::Dice(_)) => {
                Some("dice give their sum; for the single dice write `roll(3, d6)`")
            }
            (Ty::Number, _) => Some("for the numbers up to n write `1..n`"),
            (Ty::Tuple(_), _) => Some("a list is written in square brackets"),
            (Ty::Map(_), _) => Some("`keys(m)` and `values(m)` are lists"),
            _ => None,
        };
        self.mismatch("a list or a bag", items, help);
        Ty::Unknown
    }

    /// The kind of the items of a list.
    pub fn item_of_list(&mut self, items: &Typed) -> Ty {
        match items.ty {
            Ty::Bag(_) => {
                self.mismatch("a list", items, Some("a bag has no order; `sorted(b)` is a list"));
            }
            Ty::Record(..) => self.mismatch(
                "a list",
                items,
                Some("a part of a record is read by its name, as in `orc.hp`"),
            ),
            Ty::Number | Ty::Bool | Ty::Label | Ty::Tuple(_) => {
                self.mismatch("a list", items, None)
            }
            _ => return self.item_of(items),
        }
        Ty::Unknown
    }

    pub fn require(&mut self, wanted: &Ty, value: &Typed) {
        if !self.holes.unify(wanted, &value.ty) {
            self.mismatch(self.holes.resolve(wanted), value, None);
        }
    }

    /// The one kind that all of `items` have.
    pub fn common_kind(&mut self, items: &[Typed], span: Span) -> Ty {
        let Some(first) = items.iter().find(|item| item.ty != Ty::Unknown).or(items.first()) else {
            return self.hole(span);
        };
        if let Some(odd) = items.iter().find(|item| !self.holes.unify(&first.ty, &item.ty)) {
            let message = format!("expected {}, found {}", first.ty, odd.ty);
            let help = match (&first.ty, &odd.ty) {
                (Ty::Number, Ty::Label) | (Ty::Label, Ty::Number) => {
                    "these values must share one kind: put the numbers in quotes too, or let a \
                     number stand for the label"
                }
                _ => "these values must share one kind",
            };
            let error = Diagnostic::error(message, odd.expr.span)
                .with_note(first.expr.span, format!("this is {}", first.ty))
                .with_help(help);
            return self.fail(error).ty;
        }
        first.ty.clone()
    }
}
