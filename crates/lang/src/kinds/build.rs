//! Making nodes of the tree.

use oddsmith_core::Ratio;

use super::checker::{Checker, Typed};
use super::ty::{MAX_DEPTH, MAX_PARTS, Ty};
use crate::diagnostic::Diagnostic;
use crate::tree::{Builtin, Expr, Node, Pattern, Place, Span, VarId};

/// The most nodes in a tree, each counted once for every part of its kind.
const MAX_SIZE: usize = 2_000_000;

impl Checker<'_, '_> {
    pub fn make(&mut self, node: Node, ty: Ty, span: Span) -> Typed {
        let mut ty = self.holes.resolve(&ty);
        if ty.is_too_large() {
            let message =
                format!("a value's kind may have {MAX_PARTS} parts, nested {MAX_DEPTH} deep");
            let help = "use one list in place of long or nested tuples";
            self.report(Diagnostic::past_limit(message, span).with_help(help));
            ty = Ty::Unknown;
        }
        self.size += ty.parts();
        if self.size > MAX_SIZE && !self.gave_up {
            let message = "the model is too large: it may have two million parts";
            let help = "a function counts once for each list of kinds that it is called with";
            self.report(Diagnostic::past_limit(message, span).with_help(help));
        }
        Typed { expr: Expr { node, kind: ty.kind(), span: self.fixed_span.unwrap_or(span) }, ty }
    }

    pub fn unknown(&mut self, span: Span) -> Typed {
        self.make(Node::Number(Ratio::ZERO), Ty::Unknown, span)
    }

    pub fn whole(&mut self, number: i64, span: Span) -> Typed {
        self.make(Node::Number(Ratio::whole(number)), Ty::Number, span)
    }

    pub fn truth(&mut self, truth: bool, span: Span) -> Typed {
        self.make(Node::Bool(truth), Ty::Bool, span)
    }

    pub fn nothing(&mut self, span: Span) -> Typed {
        self.make(Node::Block(Vec::new()), Ty::Nothing, span)
    }

    pub fn read(&mut self, var: VarId, span: Span) -> Typed {
        self.make(Node::Var(var), self.variables[var.0].ty.clone(), span)
    }

    pub fn apply(
        &mut self,
        builtin: Builtin,
        arguments: impl IntoIterator<Item = Typed>,
        ty: Ty,
        span: Span,
    ) -> Typed {
        let arguments = arguments.into_iter().map(|argument| argument.expr).collect();
        self.make(Node::Apply(builtin, arguments), ty, span)
    }

    pub fn branch(&mut self, test: Typed, yes: Typed, no: Typed, ty: Ty, span: Span) -> Typed {
        self.make(Node::If(Box::new(test.expr), Box::new(yes.expr), Box::new(no.expr)), ty, span)
    }

    pub fn both(&mut self, left: Typed, right: Typed, span: Span) -> Typed {
        let no = self.truth(false, span);
        self.branch(left, right, no, Ty::Bool, span)
    }

    pub fn either(&mut self, left: Typed, right: Typed, span: Span) -> Typed {
        let yes = self.truth(true, span);
        self.branch(left, yes, right, Ty::Bool, span)
    }

    pub fn store(&mut self, var: VarId, value: Typed) -> Expr {
        let span = value.expr.span;
        let pattern = Pattern::Place(Place { var, path: Vec::new() });
        self.make(Node::Assign(pattern, Box::new(value.expr)), Ty::Nothing, span).expr
    }

    /// Stores a value in a variable of its own, and gives a reading of that.
    pub fn kept(&mut self, value: Typed, statements: &mut Vec<Expr>) -> Typed {
        let (var, span) = (self.temporary(value.ty.clone(), value.expr.span), value.expr.span);
        statements.push(self.store(var, value));
        self.read(var, span)
    }

    /// A block of `statements` and then `last`, whose kind it has.
    pub fn sequence(&mut self, mut statements: Vec<Expr>, last: Typed, span: Span) -> Typed {
        if statements.is_empty() {
            return last;
        }
        statements.push(last.expr);
        self.make(Node::Block(statements), last.ty, span)
    }

    /// Joins one or more items in order, by an associative `join`, into a tree of least depth.
    pub fn balanced(
        &mut self,
        mut items: Vec<Typed>,
        join: &impl Fn(&mut Self, Typed, Typed) -> Typed,
    ) -> Typed {
        if items.len() == 1 {
            return items.remove(0);
        }
        let right = items.split_off(items.len().div_ceil(2));
        let (left, right) = (self.balanced(items, join), self.balanced(right, join));
        join(self, left, right)
    }
}
