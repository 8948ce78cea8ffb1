//! How the statements after a random list read it.

use super::facts::{Facts, mentions};
use super::place::simple_variable;
use crate::tree::{Builtin, Change, Expr, Node, VarId};

#[derive(Default)]
pub struct Reads<'a> {
    pub sizes: usize,
    pub pops: usize,
    pub indexes: Vec<&'a Expr>,
    pub slices: usize,
}

impl Reads<'_> {
    /// The counter of the one loop, run once, that all reads of the pile are in and move with.
    pub fn window(&self, var: VarId, later: &[Expr], facts: &Facts) -> Option<(VarId, i64)> {
        let offsets: Vec<(VarId, i64)> =
            self.indexes.iter().map(|index| offset(index)).collect::<Option<_>>()?;
        let (counter, least) = offsets.iter().copied().min()?;
        let mut stack: Vec<&Expr> = later.iter().collect();
        while let Some(expr) = stack.pop() {
            match expr.gone_through() {
                Some((pattern, items)) if simple_variable(pattern) == Some(counter) => {
                    let moves = matches!(items.node, Node::Apply(Builtin::Range, _))
                        && !facts.is_mutable(counter);
                    let alone =
                        self.slices == 0 && offsets.iter().all(|offset| offset.0 == counter);
                    return (moves && alone && mentions(expr, var) >= offsets.len())
                        .then_some((counter, least));
                }
                Some(_) => {}
                None if matches!(expr.node, Node::Loop(_)) => {}
                None => stack.extend(expr.children()),
            }
        }
        None
    }
}

/// Reads inside the die of a `roll` are not counted, which rules out dealing lazily.
pub fn reads<'a>(var: VarId, later: &'a [Expr]) -> Reads<'a> {
    let mut reads = Reads::default();
    let mut stack: Vec<&Expr> = later.iter().collect();
    while let Some(expr) = stack.pop() {
        match &expr.node {
            Node::Roll(count, _) => {
                stack.push(count);
                continue;
            }
            // Its item may be evaluated once for many equal dice, or inside a die.
            Node::Comprehension(_, clauses)
                if clauses.iter().any(|clause| matches!(clause, crate::tree::Clause::For(_, items) if items.contains(is_pool))) =>
            {
                continue;
            }
            Node::Apply(Builtin::Size, args) if is_var(&args[0], var) => reads.sizes += 1,
            Node::Apply(Builtin::Index, args) if is_var(&args[0], var) => reads.indexes.push(&args[1]),
            Node::Apply(Builtin::Slice, args) if is_var(&args[0], var) => reads.slices += 1,
            Node::Change(Change::Pop, place, _) if place.var == var && place.path.is_empty() => reads.pops += 1,
            _ => {}
        }
        stack.extend(expr.children());
    }
    reads
}

fn is_pool(node: &Node) -> bool {
    matches!(node, Node::Roll(..) | Node::Change(Change::DrawMany, ..))
}

pub fn is_var(expr: &Expr, var: VarId) -> bool {
    matches!(expr.node, Node::Var(other) if other == var)
}

/// `i`, `i + 2` or `i - 1`.
fn offset(index: &Expr) -> Option<(VarId, i64)> {
    match &index.node {
        Node::Var(var) => Some((*var, 0)),
        Node::Apply(builtin @ (Builtin::Add | Builtin::Sub), sides) => {
            match (&sides[0].node, &sides[1].node) {
                (Node::Var(var), Node::Number(by)) => {
                    let by = i64::from(i32::try_from(by.as_whole()?).ok()?);
                    Some((*var, if *builtin == Builtin::Add { by } else { -by }))
                }
                _ => None,
            }
        }
        _ => None,
    }
}
