//! The control-flow graph of a program's reads and changes, and searches along it.

mod build;

use std::cell::Cell;

use hashbrown::HashSet;

use super::values::Part;
use crate::tree::{Expr, Node, VarId};

/// How many steps all searches may take together.
const ALLOWANCE: usize = 2_000_000;

pub enum Event<'p> {
    Join,
    Declare(VarId),
    /// `expr` reads the part as an operand of `by`.
    Read {
        part: Part<'p>,
        expr: &'p Expr,
        by: &'p Expr,
    },
    Change {
        part: Part<'p>,
        by: &'p Expr,
    },
    /// A `break` or `continue` of the loop that starts at this point.
    Jump(usize),
    /// Anything else that decides how the play goes on: `observe`, a choice, `return`.
    Steer,
}

pub struct Point<'p> {
    pub event: Event<'p>,
    /// Of a read: whether it serves only to change the same variable, as in `if h < 0 { h = 0 }`.
    pub feeds_itself: bool,
    /// The innermost loop around it.
    pub in_loop: Option<&'p Expr>,
    next: Vec<usize>,
}

/// A variable that starts as a copy of another, or of a part of one.
pub struct Copied<'p> {
    pub copy: VarId,
    pub original: Part<'p>,
    /// The expression that reads the original.
    pub expr: &'p Expr,
    /// The call, `let`, `for` or comprehension that makes the copy.
    pub by: &'p Expr,
    /// The point at which `by` is done.
    pub done: usize,
}

#[derive(Clone, Default)]
pub struct Uses<'p> {
    /// Its point, and the statement, if it is not a function's parameter.
    pub declared: Option<(usize, &'p Expr)>,
    /// The variable of the same name in an outer block.
    pub hides: Option<VarId>,
    /// How many blocks are around it.
    pub depth: usize,
    pub reads: Vec<usize>,
    pub changes: Vec<usize>,
}

/// What a search does at a point.
pub enum Turn {
    Found,
    Stop,
    Go,
}

pub struct Flow<'p> {
    pub points: Vec<Point<'p>>,
    pub copies: Vec<Copied<'p>>,
    /// For each variable.
    pub uses: Vec<Uses<'p>>,
    allowance: Cell<usize>,
}

impl<'p> Flow<'p> {
    /// A point after one of `starts` at which `turn` finds something: `Some(None)` if there is
    /// none, and `None` if the allowance ran out.
    pub fn search(&self, starts: &[usize], turn: impl Fn(&Point) -> Turn) -> Option<Option<usize>> {
        let mut pending: Vec<usize> =
            starts.iter().flat_map(|start| &self.points[*start].next).copied().collect();
        let mut seen = HashSet::new();
        while let Some(at) = pending.pop() {
            self.allowance.set(self.allowance.get().checked_sub(1)?);
            match turn(&self.points[at]) {
                Turn::Found => return Some(Some(at)),
                Turn::Go if seen.insert(at) => pending.extend(&self.points[at].next),
                _ => {}
            }
        }
        Some(None)
    }

    /// The expression that reads or changes a variable at this point.
    pub fn expr(&self, at: usize) -> Option<&'p Expr> {
        match self.points[at].event {
            Event::Read { expr, .. } | Event::Change { by: expr, .. } => Some(expr),
            _ => None,
        }
    }

    /// The first change to a variable, if it has changes and nothing can read any of them.
    pub fn unread_change(&self, var: VarId) -> Option<&'p Expr> {
        let Uses { changes, reads, .. } = &self.uses[var.0];
        let gives_item = |at: &usize| matches!(self.points[*at].event, Event::Read { expr, .. } if matches!(expr.node, Node::Change(..)));
        if changes.is_empty() || reads.iter().any(gives_item) {
            return None;
        }
        let read = self.search(changes, |point| match &point.event {
            Event::Declare(declared) if *declared == var => Turn::Stop,
            Event::Read { part, .. } if part.var == var && !point.feeds_itself => Turn::Found,
            _ => Turn::Go,
        })?;
        self.expr(changes[0]).filter(|_| read.is_none())
    }

    /// A read of `wanted` after one of `starts` and before it next changes, other than `except`.
    pub fn read_after(
        &self,
        starts: &[usize],
        wanted: &Part,
        except: Option<&Expr>,
    ) -> Option<&'p Expr> {
        let found = self.search(starts, |point| match &point.event {
            Event::Declare(var) if *var == wanted.var => Turn::Stop,
            Event::Change { part, by } if part.overlaps(wanted) => match &by.node {
                // `hp -= 1` keeps the old value in the new one.
                Node::Update(_, _, value) if value.kind.is_scalar() => Turn::Go,
                _ => Turn::Stop,
            },
            Event::Read { part, expr, .. }
                if part.overlaps(wanted) && !except.is_some_and(|own| std::ptr::eq(own, *expr)) =>
            {
                Turn::Found
            }
            _ => Turn::Go,
        });
        self.expr(found??)
    }
}
