//! `match`, as a chain of comparisons.

use super::branch::Branches;
use super::checker::{Checker, Typed, Use};
use super::output::last_place;
use super::reach::Rule;
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Node as Syntax};
use crate::tree::{Builtin, Fault, Node, Span, VarId};

const USE_IF: &str = "an arm is constants, ranges or `_`; for anything else write `if … else if …`";
const NO_ARM: Fault = Fault {
    message: "no arm of this `match` fits {}",
    help: "add an arm for it, or `_ => …` for all else",
};

impl<'s> Checker<'s, '_> {
    pub fn matching(
        &mut self,
        subject: &'s ast::Expr<'s>,
        arms: &'s [ast::Arm<'s>],
        usage: Use,
        span: Span,
    ) -> Typed {
        let value = self.value(subject);
        if arms.is_empty() {
            let error = Diagnostic::error("this `match` has no arms", span);
            return self.fail(error.with_help("write `match x { 1, 2 => …, _ => … }`"));
        }
        let (var, setup) = match value.expr.node {
            Node::Var(var) => (var, Vec::new()),
            _ => {
                let var = self.temporary(value.ty.clone(), subject.span);
                (var, vec![self.store(var, value)])
            }
        };
        let read = self.read(var, subject.span);
        let mut branches = Branches::default();
        for arm in arms {
            let (test, body) = self.scoped(|checker| {
                (checker.arm_test(&read, &arm.patterns), checker.check(&arm.body, usage))
            });
            if branches.bodies.len() > branches.tests.len() {
                let error = Diagnostic::error("this arm is never reached", arm.patterns[0].span);
                self.report(error.with_help("the first arm that fits wins, so put `_` last"));
            } else {
                branches.tests.extend(test);
                branches.bodies.push((body, last_place(&arm.body)));
            }
        }
        if branches.bodies.len() == branches.tests.len() {
            branches
                .bodies
                .push((self.make(Node::Fault(NO_ARM, Some(var)), Ty::Never, span), span));
        }
        let chosen = self.first_that_holds(branches, usage, span);
        self.sequence(setup, chosen, span)
    }

    /// Whether the subject fits one of the patterns; `None` if anything does.
    fn arm_test(&mut self, subject: &Typed, patterns: &'s [ast::Expr<'s>]) -> Option<Typed> {
        let span = patterns.first()?.span.to(patterns.last()?.span);
        let tests = self.ruled(Rule::Constant("a match arm", USE_IF), |checker| {
            checker.fenced("a match arm's constants", |checker| {
                patterns.iter().map(|pattern| checker.fits(subject, pattern)).collect::<Vec<_>>()
            })
        });
        let tests = tests.into_iter().collect::<Option<_>>()?;
        Some(self.balanced(tests, &|checker, a, b| checker.either(a, b, span)))
    }

    fn fits(&mut self, subject: &Typed, pattern: &'s ast::Expr<'s>) -> Option<Typed> {
        let span = pattern.span;
        match &pattern.node {
            Syntax::Name("_") => None,
            Syntax::Binary(Builtin::Range, low, high) if subject.ty.is_numeric() => {
                let above = self.compared(Builtin::Ge, subject, low);
                let below = self.compared(Builtin::Le, subject, high);
                Some(self.both(above, below, span))
            }
            Syntax::Tuple(parts) => {
                let kinds = self.parts_of(&subject.ty, parts.len(), span);
                let mut tests = Vec::new();
                for (field, (part, ty)) in parts.iter().zip(kinds).enumerate() {
                    let value = self.apply(Builtin::Field(field), [subject.clone()], ty, span);
                    tests.extend(self.fits(&value, part));
                }
                (!tests.is_empty())
                    .then(|| self.balanced(tests, &|checker, a, b| checker.both(a, b, span)))
            }
            _ => Some(self.compared(Builtin::Eq, subject, pattern)),
        }
    }

    fn compared(
        &mut self,
        operator: Builtin,
        subject: &Typed,
        constant: &'s ast::Expr<'s>,
    ) -> Typed {
        if let Syntax::Name(text) = constant.node
            && self.variable(text).is_none()
            && !self.global_names.contains_key(text)
        {
            let (name, text) = (ast::Name { text, span: constant.span }, excerpt(text));
            let help = match subject.ty {
                Ty::Label => {
                    format!("write `\"{text}\"` for a label, or `_` for every other value")
                }
                _ => format!(
                    "an arm does not name its value: write `let {text} = …` first, then \
                     `match {text} {{ …, _ => … }}`"
                ),
            };
            let unknown = self.unknown_name(name, Some(help));
            // Its uses in the arm are the same mistake.
            self.declare(name, Ty::Unknown, self.next_variable());
            return unknown;
        }
        let outer = self.frame.constant_starts_at.replace(VarId(self.variables.len()));
        let value = self.value(constant);
        self.frame.constant_starts_at = outer;
        self.binary(operator, subject.clone(), value, constant.span)
    }

    /// Refuses a variable in the constants of an arm.
    pub fn check_not_in_arm(&mut self, var: VarId, span: Span) {
        if self.frame.constant_starts_at.is_some_and(|first| var < first) {
            self.report(
                Diagnostic::error("a match arm cannot use a variable", span).with_help(USE_IF),
            );
        }
    }
}
