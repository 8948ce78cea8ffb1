//! A change that nothing can read, where its writer will have expected another variable to show it.
//!
//! ```text
//! let hp = [5, 5]
//! for h in hp { h -= d6 }
//! sum(hp)
//! ```
//!
//! An unread change with no such other variable is harmless and stays: a counter that is no longer
//! returned, or the last of several like steps.

use hashbrown::HashMap;

use super::flow::{Copied, Event, Flow};
use super::values::{Facts, Part, parts};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Builtin, Expr, Kind, Node, Place, VarId};

pub fn find(facts: &Facts, flow: &Flow, found: &mut Diagnostics) {
    let read_globals = facts.program.all().filter_map(|expr| match expr.node {
        Node::Global(global) => Some((&*facts.program.globals[global].name, expr)),
        _ => None,
    });
    let read_globals: HashMap<&str, &Expr> = read_globals.collect();
    for (var, uses) in flow.uses.iter().enumerate().map(|(var, uses)| (VarId(var), uses)) {
        let Some((at, by)) = uses.declared.filter(|_| !facts.name(var).is_empty()) else {
            continue;
        };
        let said = match (&by.node, uses.hides) {
            (Node::For(_, items, _), _) => loop_variable(facts, flow, var, items),
            (Node::Assign(..), Some(outer)) => hiding(facts, flow, (var, outer), at, by),
            (Node::Assign(..), None) if uses.depth > 1 && is_unread(flow, by) => {
                read_globals.get(facts.name(var)).map(|read| hiding_global(facts, var, by, read))
            }
            _ => None,
        };
        said.or_else(|| formula(facts, flow, var, by)).into_iter().for_each(|one| found.push(one));
    }
    for copied in flow.copies.iter().filter(|copied| matches!(copied.by.node, Node::Assign(..))) {
        second_name(facts, flow, copied).into_iter().for_each(|error| found.push(error));
    }
}

fn whole(var: VarId) -> Place {
    Place { var, path: Vec::new() }
}

fn loop_variable(facts: &Facts, flow: &Flow, var: VarId, items: &Expr) -> Option<Diagnostic> {
    let change = flow.unread_change(var)?;
    let (name, list) = (facts.name(var), facts.quote(items));
    let help = match (&items.node, &items.kind) {
        (Node::Apply(Builtin::Range, _), _) => format!(
            "each round takes the next number, whatever `{name}` has become: to skip or repeat \
             rounds, count them yourself in a `while`"
        ),
        (_, Kind::List(item)) if Part::read_by(items).is_some() => {
            let whole_item = **item == facts.program.variables[var.0].kind;
            let part = if whole_item { "" } else { "a part of " };
            format!(
                "to change the items write `for i in 0..{list}.size() - 1`, and {part}`{list}[i]` \
                 in place of `{name}`"
            )
        }
        (_, Kind::Bag(_)) if Part::read_by(items).is_some() => {
            format!("make the changed bag anew: `{list} = bag([… for {name} in {list}])`")
        }
        _ => "change the item where it is kept, as in `xs[i] -= 1`".to_string(),
    };
    let error = Diagnostic::error(format!("nothing can read this change to `{name}`"), change.span);
    Some(error.with_note(items.span, format!("`{name}` is a copy of one of these")).with_help(help))
}

/// Whether nothing reads any of the variables that a `let` declares.
fn is_unread(flow: &Flow, declaration: &Expr) -> bool {
    let mut reads =
        declaration.places().into_iter().flat_map(|place| &flow.uses[place.var.0].reads);
    reads.all(|at| flow.points[*at].feeds_itself)
}

/// A `let` at the point `at` that declares `inner`, which has the name of `outer`.
fn hiding(
    facts: &Facts,
    flow: &Flow,
    (inner, outer): (VarId, VarId),
    at: usize,
    by: &Expr,
) -> Option<Diagnostic> {
    let Node::Assign(_, value) = &by.node else { return None };
    let name = facts.name(inner);
    let outer_place = whole(outer);
    let own_read = value.all().find(|part| matches!(part.node, Node::Var(var) if var == outer));
    let later = || flow.read_after(&[at], &Part::of(&outer_place), own_read);
    let statement = facts.quote(by).trim_start_matches("let").trim_start();
    let help = format!("to change the outer `{name}`, leave out the `let`: `{statement}`");
    if is_unread(flow, by) {
        let later = later().or(own_read.filter(|_| flow.points[at].in_loop.is_some()))?;
        let error =
            Diagnostic::error(format!("this makes a new `{name}` that nothing reads"), by.span);
        return Some(
            error.with_note(later.span, "this is the outer one, unchanged").with_help(help),
        );
    }
    // `let total = total + d6` in a loop, where the outer one never gets past its first value.
    let round = flow.points[at].in_loop?;
    let (outer_at, _) = flow.uses[outer.0].declared?;
    let is_inside = flow.points[outer_at].in_loop.is_some_and(|other| std::ptr::eq(other, round))
        || flow.uses[outer.0].declared.is_some_and(|(_, other)| std::ptr::eq(other, round));
    let grows = matches!(&value.node, Node::Apply(Builtin::Add | Builtin::Sub | Builtin::Mul, operands)
        if matches!(operands[0].node, Node::Var(var) if var == outer));
    if is_inside || !grows || facts.changes[outer.0] {
        return None;
    }
    let starts_empty = facts.stored[outer.0].iter().all(|start| match &start.node {
        Node::Number(number) => *number == oddsmith_core::Ratio::ZERO,
        Node::Apply(Builtin::List | Builtin::BagOfCounts, items) => items.is_empty(),
        _ => false,
    });
    let ends_loop = matches!(&round.node, Node::Loop(body)
        if matches!(&body.node, Node::If(test, ..)
            if test.all().flat_map(Expr::named).all(|var| !facts.changes[var.0])
                && test.all().flat_map(Expr::named).any(|var| var == outer)));
    let message = format!("this makes a new `{name}` on every round");
    let said = match starts_empty || ends_loop {
        true => Diagnostic::error(message, by.span),
        false => Diagnostic::warning(message, by.span),
    };
    Some(said.with_help(format!("{help}; for a value of this round alone, give it another name")))
}

fn hiding_global(facts: &Facts, var: VarId, by: &Expr, read: &Expr) -> Diagnostic {
    let name = facts.name(var);
    Diagnostic::error(format!("this makes a new `{name}` that nothing reads"), by.span)
        .with_note(read.span, "this is the param or const, which never changes")
        .with_help(format!(
            "for a variable that starts at its value write `let {name} = {name}` before the block, \
             and leave out the `let` here"
        ))
}

/// `let b = a`, after which one of the two is changed and only the other is read.
fn second_name(facts: &Facts, flow: &Flow, copied: &Copied) -> Option<Diagnostic> {
    let Copied { copy, original, expr, by, .. } = copied;
    let (name, from) = (facts.name(*copy), facts.quote(expr));
    let is_shared_elsewhere = !facts.program.variables[copy.0].kind.is_scalar();
    if name.is_empty() || name == facts.name(original.var) || facts.name(original.var).is_empty() {
        return None;
    }
    let is_part = !original.is_whole() || expr.kind != facts.program.variables[copy.0].kind;
    let changes = |var: VarId| &flow.uses[var.0].changes[..];
    let in_place = |var: VarId| {
        changes(var).iter().all(|at| {
            matches!(&flow.points[*at].event, Event::Change { part, by }
                if !part.is_whole() || !matches!(by.node, Node::Assign(..)))
        })
    };
    let (change, changed, later, help) = if (is_shared_elsewhere && in_place(*copy) || is_part)
        && let Some(change) = flow.unread_change(*copy)
        && let Some(later) = flow.read_after(changes(*copy), original, Some(expr))
    {
        let help = match expr.kind == facts.program.variables[copy.0].kind {
            true => format!("change `{from}` itself, or write `{from} = {name}` afterwards"),
            false => format!("change that part of `{from}` itself, as in `{from}[0] -= 1`"),
        };
        (change, name, later, help)
    } else if is_shared_elsewhere
        && !is_part
        && in_place(original.var)
        && changes(original.var).first().is_some_and(|first| *first > copied.done)
        && !facts.changes[copy.0]
    {
        let change = flow.unread_change(original.var)?;
        let later = flow.read_after(changes(original.var), &Part::of(&whole(*copy)), None)?;
        (change, from, later, format!("read `{from}` itself, or make the copy after the change"))
    } else {
        return None;
    };
    let error =
        Diagnostic::error(format!("nothing can read this change to `{changed}`"), change.span)
            .with_note(by.span, "this makes a copy, not a second name")
            .with_note(later.span, "this is still as it was");
    Some(error.with_help(help))
}

/// A `let` taken for a spreadsheet's formula, which would follow its inputs: `let a = 0`, then
/// `let b = 2 * a`, then `a = d6`, and only `b` is read.
fn formula(facts: &Facts, flow: &Flow, var: VarId, by: &Expr) -> Option<Diagnostic> {
    let Node::Assign(pattern, value) = &by.node else { return None };
    let (_, value) = parts(pattern, value).into_iter().find(|(declared, _)| *declared == var)?;
    let (at, _) = flow.uses[var.0].declared?;
    if facts.changes[var.0] || !matches!(value.node, Node::Apply(..) | Node::If(..)) {
        return None;
    }
    let inputs: Vec<VarId> = value.all().flat_map(Expr::named).collect();
    let is_placeholder = |input: &VarId| {
        let uses = &flow.uses[input.0];
        let start = facts.stored[input.0].first();
        uses.declared.is_some_and(|(_, by)| matches!(by.node, Node::Assign(..)))
            && start.is_some_and(|start| matches!(start.node, Node::Number(_) | Node::Bool(_)))
            && uses.changes.iter().all(|change| *change > at)
    };
    if !inputs.iter().all(is_placeholder) || facts.has_chance(value) {
        return None;
    }
    let place = whole(var);
    let (input, change, later) = inputs.iter().find_map(|input| {
        let changes = &flow.uses[input.0].changes;
        // A value that decides or sizes the change is meant to be the one from before it.
        let first = *changes.first()?;
        let is_waited_on = |read: &usize| {
            matches!(flow.points[first].in_loop.map(|round| &round.node), Some(Node::Loop(_)))
                && flow.points[*read].in_loop.is_some()
                && value.kind == Kind::Bool
        };
        if flow.uses[var.0].reads.iter().any(|read| *read < first && !is_waited_on(read)) {
            return None;
        }
        Some((
            *input,
            flow.unread_change(*input)?,
            flow.read_after(changes, &Part::of(&place), None)?,
        ))
    })?;
    let (name, text) = (facts.name(var), facts.quote(value));
    let message = format!("nothing can read this change to `{}`", facts.name(input));
    let error = Diagnostic::error(message, change.span)
        .with_note(by.span, "this is worked out once, and does not follow later changes")
        .with_note(later.span, "this is still as it was");
    Some(error.with_help(format!("write `{name} = {text}` again after the change")))
}
