//! A change to a copy, made by someone who expects the original to change.
//!
//! ```text
//! fn deal(deck) { deck.draw() }
//! let deck = bag(1..4)
//! deal(deck) == deal(deck)
//! ```
//!
//! Working on a copy is sound when the caller never notices: a function may count a number down,
//! score a hand by taking it apart, or try out a move on a board.

use hashbrown::{HashMap, HashSet};

use super::flow::{Copied, Event, Flow, Turn};
use super::values::Facts;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Builtin, Change, Expr, Function, Kind, Node, VarId};

pub fn find(facts: &Facts, flow: &Flow, found: &mut Diagnostics) {
    let consuming = consuming_changes(facts, flow);
    let mut unread = HashMap::new();
    for copied in flow.copies.iter().filter(|copied| !facts.name(copied.copy).is_empty()) {
        let function = match copied.by.node {
            Node::Call(function, _) => Some(&facts.program.functions[function]),
            Node::Assign(..) => continue,
            _ => None,
        };
        let lost = function.and_then(|_| {
            let change =
                *unread.entry(copied.copy).or_insert_with(|| flow.unread_change(copied.copy));
            Some((change?, noticed(facts, flow, copied)?))
        });
        let lost = lost.or_else(|| {
            Some((*consuming.get(&copied.copy)?, Some(used_again(flow, copied, &consuming)?)))
        });
        let Some((change, later)) = lost else { continue };
        let mut error = match function {
            Some(function) => in_call(facts, copied, function, change),
            None => in_loop(facts, copied, change),
        };
        if let Some(later) = later {
            let note = match std::ptr::eq(later, copied.expr) {
                true => "the next round starts from the same value",
                false => "this is still as it was",
            };
            error = error.with_note(later.span, note);
        }
        found.push(error);
    }
}

/// Whether the caller counts on a change that the function itself never reads, and where.
fn noticed<'p>(facts: &Facts, flow: &Flow<'p>, copied: &Copied) -> Option<Option<&'p Expr>> {
    let later = flow.read_after(&[copied.done], &copied.original, None);
    let is_whole_purpose = copied.by.kind == Kind::Nothing && !facts.has_effect(copied.by);
    (later.is_some() || is_whole_purpose).then_some(later)
}

/// For each parameter or loop variable that is drawn from or changed at random, such a change.
fn consuming_changes<'p>(facts: &Facts<'p>, flow: &Flow<'p>) -> HashMap<VarId, &'p Expr> {
    let handed_back = handed_back(facts);
    let is_plain_copy = |var: VarId| {
        let uses = &flow.uses[var.0];
        let is_let = uses.declared.is_some_and(|(_, by)| matches!(by.node, Node::Assign(..)));
        // After `xs = xs.sorted()` it is another value.
        let replaced = uses.changes.first().is_some_and(|at| {
            matches!(&flow.points[*at].event, Event::Change { part, by }
                if part.is_whole() && is_made_from(by, var))
        });
        !is_let && !replaced && !handed_back.contains(&var)
    };
    let mut consuming = HashMap::new();
    for point in &flow.points {
        let Event::Change { part, by } = &point.event else { continue };
        if consuming.contains_key(&part.var) || !is_plain_copy(part.var) {
            continue;
        }
        let in_place = match &by.node {
            Node::Change(..) => true,
            Node::Update(_, _, value) => !part.is_whole() || value.kind.is_collection(),
            _ => !part.is_whole(),
        };
        // In a loop, the function plays a whole game on its copy and not one step of the caller's.
        let is_random_step = in_place && point.in_loop.is_none() && is_random(facts, by);
        // A loop that tests the copy takes it apart, as in `while hand.size() > 0`.
        let takes_apart = point.in_loop.is_some_and(|round| ends_by(round, part.var));
        if takes(by) && !takes_apart || is_random_step {
            consuming.insert(part.var, *by);
        }
    }
    // A function that hands its parameter to such a function is one too.
    let mut pending: Vec<VarId> = consuming.keys().copied().collect();
    pending.sort();
    let mut callers: HashMap<VarId, Vec<&Copied>> = HashMap::new();
    flow.copies.iter().for_each(|copied| callers.entry(copied.copy).or_default().push(copied));
    while let Some(copy) = pending.pop() {
        for copied in callers.remove(&copy).unwrap_or_default() {
            let var = copied.original.var;
            let is_step = takes(consuming[&copy]) || flow.points[copied.done].in_loop.is_none();
            if is_step && is_plain_copy(var) && !consuming.contains_key(&var) {
                consuming.insert(var, consuming[&copy]);
                pending.push(var);
            }
        }
    }
    consuming
}

fn takes(change: &Expr) -> bool {
    matches!(change.node, Node::Change(Change::Draw | Change::DrawMany | Change::Pop, ..))
}

/// Whether a loop begins each round by testing this variable.
fn ends_by(round: &Expr, var: VarId) -> bool {
    let Node::Loop(body) = &round.node else { return false };
    let first = match &body.node {
        Node::Block(statements) => statements.first(),
        _ => Some(&**body),
    };
    matches!(first.map(|first| &first.node), Some(Node::If(test, ..))
        if test.contains(|node| matches!(node, Node::Var(read) if *read == var)))
}

fn is_made_from(change: &Expr, var: VarId) -> bool {
    matches!(&change.node, Node::Assign(_, value)
        if value.contains(|node| matches!(node, Node::Var(read) if *read == var)))
}

/// Whether a change rolls, or uses a variable that was rolled in a `let`.
fn is_random(facts: &Facts, change: &Expr) -> bool {
    let is_param = |var| facts.program.functions.iter().any(|one| one.params.contains(&var));
    let is_rolled = |part: &Expr| {
        matches!(&part.node, Node::Var(var)
            if facts.stored[var.0].first().is_some_and(|value| facts.has_chance(value))
                && !is_param(*var))
    };
    facts.has_chance(change) || change.all().any(is_rolled)
}

/// The variables that are a result or are stored elsewhere: their writer knows that they are copies.
fn handed_back(facts: &Facts) -> HashSet<VarId> {
    let mut pending: Vec<&Expr> = facts.program.functions.iter().map(|one| &one.body).collect();
    for expr in facts.program.all() {
        match &expr.node {
            Node::Return(value) | Node::Comprehension(value, _) => pending.push(value),
            Node::Change(Change::Add | Change::Push, _, given) => pending.extend(given),
            Node::Assign(_, value) if expr.places().iter().any(|place| !place.path.is_empty()) => {
                pending.push(value);
            }
            _ => {}
        }
    }
    let mut variables = HashSet::new();
    while let Some(expr) = pending.pop() {
        match &expr.node {
            Node::Var(var) => drop(variables.insert(*var)),
            Node::Block(statements) => pending.extend(statements.last()),
            Node::If(_, yes, no) => pending.extend([&**yes, no]),
            Node::Apply(Builtin::Tuple | Builtin::List, items) => pending.extend(items),
            _ => {}
        }
    }
    variables
}

/// Where the original is next drawn from or passed on, with no change to it on the way.
fn used_again<'p>(
    flow: &Flow<'p>,
    copied: &Copied,
    consuming: &HashMap<VarId, &Expr>,
) -> Option<&'p Expr> {
    let original = &copied.original;
    let indexes = original.indexes().flat_map(Expr::all).flat_map(Expr::named);
    let watched: Vec<VarId> = indexes.chain([original.var]).collect();
    let consumes = |by: &Expr| match by.node {
        Node::Call(..) | Node::Apply(Builtin::Pick, _) => true,
        Node::For(..) | Node::Comprehension(..) => {
            by.places().iter().any(|place| consuming.contains_key(&place.var))
        }
        _ => false,
    };
    let found = flow.search(&[copied.done], |point| match &point.event {
        Event::Read { part, by, .. } if part.overlaps(original) && consumes(by) => Turn::Found,
        Event::Change { part, by } if part.overlaps(original) && takes(by) => Turn::Found,
        Event::Change { part, .. } if watched.contains(&part.var) => Turn::Stop,
        Event::Declare(var) if watched.contains(var) => Turn::Stop,
        _ => Turn::Go,
    });
    flow.expr(found??)
}

fn in_call(facts: &Facts, copied: &Copied, function: &Function, change: &Expr) -> Diagnostic {
    let (name, param, given) = (&function.name, facts.name(copied.copy), facts.quote(copied.expr));
    let on_purpose = match copied.by.kind {
        Kind::Nothing => String::new(),
        _ => format!(
            "; if each call should start afresh, begin the function with `let {param} = {param}`"
        ),
    };
    Diagnostic::error(format!("`{name}` changes only its own copy of `{given}`"), copied.by.span)
        .with_note(change.span, "this change is lost when the function ends")
        .with_help(handing_back(facts, copied.copy, copied.expr) + &on_purpose)
}

/// How a call can change the variable `given`, which the function knows as `param`.
pub fn handing_back(facts: &Facts, param: VarId, given: &Expr) -> String {
    let (param, given) = (facts.name(param), facts.quote(given));
    format!("to change `{given}` itself, declare the parameter as `&{param}` and pass `&{given}`")
}

fn in_loop(facts: &Facts, copied: &Copied, change: &Expr) -> Diagnostic {
    let (name, items) = (facts.name(copied.copy), facts.quote(copied.expr));
    let message = format!("`{name}` is a copy of an item, so `{items}` does not change");
    Diagnostic::error(message, change.span).with_help(format!(
        "to change the items write `for i in 0..{items}.size() - 1`, and `{items}[i]` in place of \
         `{name}`; to leave them as they are write `pick({name})`, or `let {name} = {name}` first"
    ))
}
