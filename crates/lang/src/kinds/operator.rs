//! The kinds of operators.

use super::checker::{Checker, Typed};
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast;
use crate::tree::{Builtin, Node, Span};

impl<'s> Checker<'s, '_> {
    #[inline(never)]
    pub fn unary(&mut self, operator: Builtin, operand: &'s ast::Expr<'s>, span: Span) -> Typed {
        if operator == Builtin::Not {
            let operand = self.condition(operand);
            return self.apply(operator, [operand], Ty::Bool, span);
        }
        let operand = self.value(operand);
        if let Node::Number(number) = &operand.expr.node {
            return self.make(Node::Number(number.negated()), Ty::Number, span);
        }
        if let Some(vector) = operand.ty.as_vector() {
            return self.apply(operator, [operand], vector, span);
        }
        self.arithmetic(&operand);
        self.apply(operator, [operand], Ty::Number, span)
    }

    #[inline(never)]
    pub fn infix(
        &mut self,
        operator: Builtin,
        left: &'s ast::Expr<'s>,
        right: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let (left, right) = (self.value(left), self.value(right));
        self.binary(operator, left, right, span)
    }

    #[inline(never)]
    pub fn logical(
        &mut self,
        join: fn(&mut Self, Typed, Typed, Span) -> Typed,
        left: &'s ast::Expr<'s>,
        right: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let (left, right) = (self.condition(left), self.condition(right));
        join(self, left, right, span)
    }

    #[inline(never)]
    pub fn binary(
        &mut self,
        operator: Builtin,
        left: Typed,
        mut right: Typed,
        span: Span,
    ) -> Typed {
        use Builtin::{Eq, Ge, Gt, In, Le, Lt, Ne, Range};
        let ty = match operator {
            Eq | Ne | Lt | Le | Gt | Ge => {
                self.comparable(&left, &right, span);
                Ty::Bool
            }
            In => {
                right = self.keys_or_itself(right);
                let item = self.item_of(&right);
                self.require(&item, &left);
                Ty::Bool
            }
            Range => {
                let ends = [self.number(left), self.number(right)];
                return self.apply(operator, ends, Ty::Number.list(), span);
            }
            _ => self.combined(operator, &left, &right, span),
        };
        self.apply(operator, [left, right], ty, span)
    }

    fn comparable(&mut self, left: &Typed, right: &Typed, span: Span) {
        // A hole beside a number may yet turn out to be a bool.
        if left.ty.is_numeric() && right.ty.is_numeric() || self.holes.unify(&left.ty, &right.ty) {
            return;
        }
        let help = match (&left.ty, &right.ty) {
            (Ty::List(_), Ty::Bag(_)) | (Ty::Bag(_), Ty::List(_)) => Some(CONVERT),
            (Ty::List(_) | Ty::Bag(_), Ty::Number) => {
                Some("compare its `.sum()`, or count successes with `roll(5, d10 >= 8).sum()`")
            }
            (_, Ty::List(_) | Ty::Bag(_)) => Some("to look for an item write `x in xs`"),
            (Ty::Number, Ty::Label) | (Ty::Label, Ty::Number) => {
                Some("a number is written without quotes")
            }
            _ => None,
        };
        let message = format!("cannot compare {} with {}", left.ty, right.ty);
        self.report(Diagnostic::error(message, span).or_help(help));
    }

    /// The kind that an arithmetic operator gives.
    pub fn combined(&mut self, operator: Builtin, left: &Typed, right: &Typed, span: Span) -> Ty {
        let joins = |ty: &Ty| match ty {
            Ty::List(_) => operator == Builtin::Add,
            Ty::Bag(_) => operator == Builtin::Add || operator == Builtin::Sub,
            _ => false,
        };
        if (joins(&left.ty) || joins(&right.ty)) && self.holes.unify(&left.ty, &right.ty) {
            return if left.ty.is_open() { right.ty.clone() } else { left.ty.clone() };
        }
        match (operator, left.ty.as_vector(), right.ty.as_vector()) {
            (Builtin::Add | Builtin::Sub, Some(a), Some(b)) if a == b => return a,
            (Builtin::Mul, Some(vector), None) if right.ty.is_numeric() => return vector,
            (Builtin::Mul, None, Some(vector)) if left.ty.is_numeric() => return vector,
            _ => {}
        }
        let may_join = matches!(operator, Builtin::Add | Builtin::Sub);
        if may_join && left.ty.is_open() && right.ty.is_open() {
            return Ty::Unknown;
        }
        if left.ty.is_numeric() && right.ty.is_numeric() {
            return Ty::Number;
        }
        let (a, b) = (&left.ty, &right.ty);
        if *a == Ty::Unknown || *b == Ty::Unknown {
            return Ty::Unknown;
        }
        let message = match operator {
            Builtin::Add => format!("cannot add {b} to {a}"),
            Builtin::Sub => format!("cannot take {b} from {a}"),
            Builtin::Mul => format!("cannot multiply {a} by {b}"),
            Builtin::Pow => format!("cannot raise {a} to {b}"),
            _ => format!("cannot divide {a} by {b}"),
        };
        let help = match (a, b) {
            (Ty::Label, _) | (_, Ty::Label) if !joins(a) => {
                Some("labels are compared, never computed with; a tuple holds several values")
            }
            (Ty::List(_), Ty::Bag(_)) | (Ty::Bag(_), Ty::List(_)) => Some(CONVERT),
            (Ty::List(_), Ty::List(_)) if operator == Builtin::Sub => {
                Some("only bags can be taken from each other: write `bag(xs) - bag(ys)`")
            }
            (Ty::List(_), Ty::Number) if operator == Builtin::Mul => {
                Some("for n copies of a value write `repeat(value, n)`")
            }
            (Ty::List(_) | Ty::Bag(_), Ty::List(_) | Ty::Bag(_)) => None,
            (Ty::List(_), _) => Some("`xs.push(x)` adds an item, and `xs.sum()` is a number"),
            (Ty::Bag(_), _) => {
                Some("`b.sum()` is a number; `b.add(x)` and `b.remove(x)` change the bag")
            }
            (_, Ty::List(_) | Ty::Bag(_)) => Some("`.sum()` adds up its items"),
            (Ty::Tuple(_) | Ty::Record(..), _) | (_, Ty::Tuple(_) | Ty::Record(..)) => Some(
                "tuples or records of numbers with the same parts add and subtract, and `*` scales one by a number",
            ),
            (Ty::Map(_), _) => Some("`m[key] = value` gives a map one more key"),
            _ => None,
        };
        self.fail(Diagnostic::error(message, span).or_help(help)).ty
    }
}

const CONVERT: &str = "`bag(xs)` makes a bag of a list, and `sorted(b)` a list of a bag";
