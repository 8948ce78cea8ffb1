//! `if`, and the shape that it shares with `match`.

use super::checker::{Checker, Typed, Use};
use super::output::last_place;
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast;
use crate::tree::{Builtin, Node, Span, VarId};

/// The longest run of conditions that is nested one `else` inside the next.
const LONGEST_RUN: usize = 24;

/// Bodies, of which the first whose test holds is run; the last may have no test.
#[derive(Default)]
pub struct Branches {
    pub tests: Vec<Typed>,
    /// Each with the place that gives its value.
    pub bodies: Vec<(Typed, Span)>,
}

impl<'s> Checker<'s, '_> {
    pub fn conditional(
        &mut self,
        written: &'s [(ast::Expr<'s>, ast::Expr<'s>)],
        otherwise: Option<&'s ast::Expr<'s>>,
        usage: Use,
        span: Span,
    ) -> Typed {
        // Without an `else` there is no value, whatever the other branches end in.
        let usage = if otherwise.is_none() && usage == Use::Value { Use::Unused } else { usage };
        let mut branches = Branches::default();
        for (test, body) in written {
            branches.tests.push(self.condition(test));
            branches.bodies.push((self.check(body, usage), last_place(body)));
        }
        branches.bodies.push(match otherwise {
            Some(body) => (self.check(body, usage), last_place(body)),
            None => (self.missing_value(usage, span), span),
        });
        self.first_that_holds(branches, usage, span)
    }

    // Kept out of the frames that are on the stack while the branches are checked.
    #[inline(never)]
    pub fn first_that_holds(&mut self, branches: Branches, usage: Use, span: Span) -> Typed {
        let Branches { tests, bodies } = branches;
        if usage == Use::Value && !self.branches_agree(&bodies) {
            return self.unknown(span);
        }
        let body = |(body, _): (Typed, Span)| match body.ty {
            Ty::Nothing | Ty::Never => body,
            _ if usage == Use::Unused => self.discarded(body),
            _ => body,
        };
        let bodies = bodies.into_iter().map(body).collect();
        if tests.len() <= LONGEST_RUN {
            self.nested(tests, bodies, span)
        } else {
            self.numbered(tests, bodies, span)
        }
    }

    fn discarded(&mut self, value: Typed) -> Typed {
        let span = value.expr.span;
        self.make(Node::Block(vec![value.expr]), Ty::Nothing, span)
    }

    fn branches_agree(&mut self, bodies: &[(Typed, Span)]) -> bool {
        let mut finishing =
            bodies.iter().filter(|(body, _)| !matches!(body.ty, Ty::Never | Ty::Unknown));
        let Some((first, first_span)) = finishing.next() else { return true };
        let Some((odd, span)) = finishing.find(|(body, _)| !self.holes.unify(&first.ty, &body.ty))
        else {
            return true;
        };
        let message = format!("this branch gives {}, but another gives {}", odd.ty, first.ty);
        let error = Diagnostic::error(message, *span)
            .with_note(*first_span, format!("this gives {}", first.ty))
            .with_help("branches share one kind, unless the model returns them directly");
        self.report(error);
        false
    }

    /// `if a { … } else { if b { … } else { … } }`, with one body more than there are tests.
    fn nested(&mut self, tests: Vec<Typed>, mut bodies: Vec<Typed>, span: Span) -> Typed {
        let last = bodies.remove(tests.len());
        let pairs = tests.into_iter().zip(bodies).rev();
        pairs.fold(last, |no, (test, yes)| self.fork(test, yes, no, span))
    }

    fn fork(&mut self, test: Typed, yes: Typed, no: Typed, span: Span) -> Typed {
        let ty = match (&yes.ty, &no.ty) {
            (Ty::Never, ty) | (ty, Ty::Never) | (Ty::Unknown, ty) | (ty, _) => ty.clone(),
        };
        self.branch(test, yes, no, ty, span)
    }

    /// A long chain in little depth: runs of tests find the number of the body, and halving finds
    /// the body.
    fn numbered(&mut self, tests: Vec<Typed>, bodies: Vec<Typed>, span: Span) -> Typed {
        let none = tests.len() as i64;
        let which = self.temporary(Ty::Number, span);
        let mut statements = Vec::new();
        let mut tests = tests.into_iter();
        for first in (0..none).step_by(LONGEST_RUN) {
            let run: Vec<Typed> = tests.by_ref().take(LONGEST_RUN).collect();
            let numbers = (first..).take(run.len()).chain([none]);
            let numbers = numbers.map(|number| self.whole(number, span)).collect();
            let mut found = self.nested(run, numbers, span);
            if first > 0 {
                let (open, known) =
                    (self.compare(Builtin::Eq, which, none, span), self.read(which, span));
                found = self.fork(open, found, known, span);
            }
            statements.push(self.store(which, found));
        }
        let chosen = self.halved(which, 0, bodies, span);
        self.sequence(statements, chosen, span)
    }

    fn halved(&mut self, which: VarId, first: i64, mut bodies: Vec<Typed>, span: Span) -> Typed {
        if bodies.len() == 1 {
            return bodies.remove(0);
        }
        let upper = bodies.split_off(bodies.len() / 2);
        let middle = first + bodies.len() as i64;
        let test = self.compare(Builtin::Lt, which, middle, span);
        let (yes, no) =
            (self.halved(which, first, bodies, span), self.halved(which, middle, upper, span));
        self.fork(test, yes, no, span)
    }

    fn compare(&mut self, operator: Builtin, var: VarId, number: i64, span: Span) -> Typed {
        let operands = [self.read(var, span), self.whole(number, span)];
        self.apply(operator, operands, Ty::Bool, span)
    }
}
