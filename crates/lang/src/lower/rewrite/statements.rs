//! Giving each collection a `let` of its own, in the block where it is used.

use super::build::take;
use crate::lower::facts::{jumps, mentions};
use crate::lower::place::{simple_assignment, simple_variable};
use crate::tree::{Builtin, Expr, Kind, Node, Pattern};

/// Tidies an expression whose children are tidy.
pub fn tidy(expr: &mut Expr) {
    split(expr);
    lift(expr);
}

/// Turns `let (a, b) = (x, y)` into two statements.
fn split(expr: &mut Expr) {
    let Node::Assign(Pattern::Tuple(patterns), value) = &mut expr.node else { return };
    let Node::Apply(Builtin::Tuple, values) = &mut value.node else { return };
    let is_apart = |pattern: &Pattern| {
        simple_variable(pattern)
            .is_some_and(|var| values.iter().all(|value| mentions(value, var) == 0))
    };
    if values.iter().any(|value| value.kind.is_collection())
        && patterns.iter().all(is_apart)
        && !values.iter().any(jumps)
    {
        let statement = |(pattern, value): (Pattern, Expr)| {
            let node = Node::Assign(pattern, Box::new(value));
            let mut statement = Expr { node, kind: Kind::Nothing, span: expr.span };
            lift(&mut statement);
            statement
        };
        expr.node = Node::Block(patterns.drain(..).zip(values.drain(..)).map(statement).collect());
    }
}

/// Turns `f({ a; pool })` into `{ a; f(pool) }`, and gives a `let` so moved back to its block.
fn lift(expr: &mut Expr) {
    let takes_at_once = match &mut expr.node {
        Node::Block(parts) => return flatten(parts),
        Node::Apply(..) | Node::For(..) | Node::Comprehension(..) => true,
        _ => simple_assignment(expr).is_some(),
    };
    if takes_at_once
        && let Some(first) = expr.parts_mut().1.into_iter().next()
        && first.kind.is_collection()
        && let Node::Block(parts) = &mut first.node
        && let Some(last) = parts.pop()
    {
        let mut parts = std::mem::take(parts);
        *first = last;
        let (kind, span) = (expr.kind.clone(), expr.span);
        parts.push(take(expr));
        *expr = Expr { node: Node::Block(parts), kind, span };
    }
}

/// No two variables share a number, so one may outlast its block.
fn flatten(parts: &mut Vec<Expr>) {
    let declares = |part: &Expr| simple_assignment(part).is_some();
    for part in std::mem::take(parts) {
        match part.node {
            Node::Block(inner)
                if part.kind == Kind::Nothing && inner.last().is_some_and(declares) =>
            {
                parts.extend(inner)
            }
            _ => parts.push(part),
        }
    }
}
