//! Blocks, loops and jumps.

use super::checker::{Checker, Typed, Use};
use super::reach::Effect;
use super::ty::Ty;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Node as Syntax};
use crate::tree::{Expr, Fault, Kind, Node, Pattern, Span};

const NO_VALUE: Fault = Fault {
    message: "play reaches the end of this loop without a value",
    help: "add a `return` after it",
};

impl<'s> Checker<'s, '_> {
    #[inline(never)]
    pub fn statement(&mut self, statement: &'s ast::Expr<'s>) -> Typed {
        let span = statement.span;
        match &statement.node {
            Syntax::Let(pattern, value) => self.declaration(pattern, value, span),
            Syntax::Assign(target, value) => self.assignment(target, value, span),
            Syntax::Update(operator, target, value) => self.update(*operator, target, value, span),
            Syntax::Loop(test, body) => self.repetition(test.as_deref(), body, span),
            Syntax::For(pattern, items, body) => {
                self.scoped(|checker| checker.for_loop(pattern, items, body, span))
            }
            Syntax::Break => self.jump(Node::Break, "break", span),
            Syntax::Continue => self.jump(Node::Continue, "continue", span),
            Syntax::Return(value) => self.plain_return(value.as_deref(), span),
            Syntax::ReturnNamed(outputs) => self.named_return(outputs, span),
            Syntax::Observe(test) => {
                let test = self.condition(test);
                self.note_effect(Effect::Observation, span);
                self.make(Node::Observe(Box::new(test.expr)), Ty::Nothing, span)
            }
            Syntax::Assert(test) => {
                let (test, holds) = (self.condition(test), self.nothing(span));
                let fault = self.make(Node::Fault(Fault::ASSERTION, None), Ty::Never, span);
                self.branch(test, holds, fault, Ty::Nothing, span)
            }
            Syntax::Yield(outputs) => self.yielded(outputs, span),
            _ => unreachable!("every expression is checked before statements are"),
        }
    }

    pub fn block(&mut self, statements: &'s [ast::Expr<'s>], usage: Use, span: Span) -> Typed {
        let Some((last, leading)) = statements.split_last() else {
            return self.missing_value(usage, span);
        };
        let (mut checked, stopped) = self.leading(leading, last);
        let last = self.check(last, if stopped { Use::Unused } else { usage });
        let ty = match last.ty {
            _ if stopped => Ty::Never,
            Ty::Never => Ty::Never,
            _ if usage == Use::Unused => Ty::Nothing,
            ty => ty,
        };
        checked.push(last.expr);
        self.make(Node::Block(checked), ty, span)
    }

    /// Checks the statements before `last`, and tells whether one of them never finishes.
    pub fn leading(&mut self, leading: &'s [ast::Expr<'s>], last: &ast::Expr) -> (Vec<Expr>, bool) {
        let mut stopped = false;
        let mut checked = Vec::new();
        for (at, statement) in leading.iter().enumerate() {
            let Typed { expr, ty } = self.check(statement, Use::Unused);
            if ty == Ty::Never && !std::mem::replace(&mut stopped, true) {
                let next = leading.get(at + 1).unwrap_or(last);
                let warning = Diagnostic::warning("this is never reached", next.span);
                self.report(warning.with_note(statement.span, "no play goes on after this"));
            }
            checked.push(expr);
        }
        (checked, stopped)
    }

    /// An empty block, or the `else` that was not written.
    pub fn missing_value(&mut self, usage: Use, span: Span) -> Typed {
        if usage == Use::Output {
            self.outputs.leaves.push((Ty::Nothing, span));
        }
        self.nothing(span)
    }

    fn repetition(
        &mut self,
        test: Option<&'s ast::Expr<'s>>,
        body: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        self.frame.loops.push(false);
        let test = test.filter(|test| !matches!(test.node, Syntax::Bool(true)));
        let test = test.map(|test| self.condition(test));
        let mut body = self.check(body, Use::Unused);
        let ends = self.frame.loops.pop() == Some(true) || test.is_some();
        if let Some(test) = test {
            let leave = self.make(Node::Break, Ty::Never, test.expr.span);
            body = self.branch(test, body, leave, Ty::Nothing, span);
        }
        self.make(Node::Loop(Box::new(body.expr)), if ends { Ty::Nothing } else { Ty::Never }, span)
    }

    fn for_loop(
        &mut self,
        pattern: &'s ast::Pattern<'s>,
        items: &'s ast::Expr<'s>,
        body: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let (pattern, items) = self.for_head(pattern, items);
        self.frame.loops.push(false);
        let body = self.check(body, Use::Unused);
        self.frame.loops.pop();
        self.make(Node::For(pattern, Box::new(items), Box::new(body.expr)), Ty::Nothing, span)
    }

    /// Where a value is needed, a `for` loop that can return one is trusted to do so, and a play
    /// in which it does not is a fault. Anything else is left as it is.
    #[inline(never)]
    pub fn expected_to_return(&mut self, checked: Typed) -> Typed {
        let gives_value = |node: &Node| match node {
            Node::Return(value) => value.kind != Kind::Nothing,
            node => matches!(node, Node::Output(_)),
        };
        if !matches!(&checked.expr.node, Node::For(_, _, body) if body.contains(gives_value)) {
            return checked;
        }
        let span = checked.expr.span;
        let fault = self.make(Node::Fault(NO_VALUE, None), Ty::Never, span);
        self.sequence(vec![checked.expr], fault, span)
    }

    pub fn for_head(
        &mut self,
        pattern: &'s ast::Pattern<'s>,
        items: &'s ast::Expr<'s>,
    ) -> (Pattern, Expr) {
        let items = self.value(items);
        let items = self.entries_or_itself(items);
        let item = self.item_of(&items);
        (self.bind(pattern, &item, self.next_variable()), items.expr)
    }

    fn jump(&mut self, node: Node, word: &str, span: Span) -> Typed {
        let loops = self.frame.loops.len();
        if loops == 0 {
            let error = Diagnostic::error(format!("this `{word}` is not in a loop"), span);
            return self.fail(error.with_help("to end a function or the model write `return`"));
        }
        if let Some(fence) = self.frame.fence.filter(|fence| fence.loops == loops) {
            return self
                .fail(Diagnostic::error(format!("`{word}` cannot leave {}", fence.what), span));
        }
        self.frame.loops[loops - 1] |= matches!(node, Node::Break);
        self.make(node, Ty::Never, span)
    }
}
