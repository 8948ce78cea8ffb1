//! A value that is thrown away, and a statement that comes too late to count.
//!
//! ```text
//! let xs = [1, 2, 3]
//! xs.shuffle()
//! xs[0]
//! ```

use hashbrown::HashSet;

use super::copies::handing_back;
use super::values::{Facts, Part};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Builtin, Expr, Kind, Node};

pub fn find(facts: &Facts, found: &mut Diagnostics) {
    let mut fillers = HashSet::new();
    for expr in facts.program.all() {
        match &expr.node {
            Node::If(..) if expr.kind == Kind::Nothing => note_fillers(facts, expr, &mut fillers),
            Node::Block(statements) if !fillers.contains(&expr.address()) => {
                block(facts, expr, statements, found);
            }
            _ => {}
        }
    }
}

/// Notes the branches that only fill the place of "do nothing", as in `_ => 0`, beside one that
/// does something.
fn note_fillers(facts: &Facts, conditional: &Expr, fillers: &mut HashSet<usize>) {
    let (mut pending, mut branches) = (vec![conditional], Vec::new());
    while let Some(expr) = pending.pop() {
        match &expr.node {
            Node::If(_, yes, no) => pending.extend([&**yes, no]),
            _ => branches.push(expr),
        }
    }
    let acting: Vec<_> = branches.iter().filter(|branch| facts.has_effect(branch)).collect();
    // Beside a `return`, any other value will have been meant as a result too.
    let goes_on = acting.iter().any(|branch| finishes(branch));
    for branch in &branches {
        let Node::Block(statements) = &branch.node else { continue };
        let fills = match statements.iter().map(|only| &only.node).collect::<Vec<_>>()[..] {
            [Node::Number(number)] if *number == oddsmith_core::Ratio::ZERO => !acting.is_empty(),
            [Node::Bool(false)] => !acting.is_empty(),
            [Node::Number(_) | Node::Bool(_) | Node::Label(_) | Node::Var(_)] => goes_on,
            _ => false,
        };
        fillers.extend(fills.then(|| branch.address()));
    }
}

/// Whether a play can get to the end of a statement.
fn finishes(expr: &Expr) -> bool {
    fn breaks(expr: &Expr) -> bool {
        match &expr.node {
            Node::Break => true,
            Node::Loop(_) | Node::For(..) => false,
            _ => expr.children().into_iter().any(breaks),
        }
    }
    match &expr.node {
        Node::Break | Node::Continue | Node::Return(_) | Node::Output(_) | Node::Fault(..) => false,
        Node::Block(statements) => statements.iter().all(finishes),
        Node::If(_, yes, no) => finishes(yes) || finishes(no),
        Node::Loop(body) => breaks(body),
        _ => true,
    }
}

fn block(facts: &Facts, block: &Expr, statements: &[Expr], found: &mut Diagnostics) {
    let unused = statements.len().saturating_sub(usize::from(block.kind != Kind::Nothing));
    for (at, statement) in statements[..unused].iter().enumerate() {
        let (before, after) = (at.checked_sub(1).map(|at| &statements[at]), statements.get(at + 1));
        if let Some(said) = thrown_away(facts, statement, before, after) {
            found.push(said);
        }
        if let Some(next) = after.filter(|_| !finishes(statement)) {
            return too_late(facts, statement, next)
                .into_iter()
                .for_each(|error| found.push(error));
        }
    }
}

fn thrown_away(
    facts: &Facts,
    value: &Expr,
    before: Option<&Expr>,
    after: Option<&Expr>,
) -> Option<Diagnostic> {
    let is_idle = match &value.node {
        Node::Call(..) if value.kind == Kind::Nothing => {
            let help = "a function changes only its own copies, unless a parameter has a `&`";
            let warning = || Diagnostic::warning("this call has no effect", value.span);
            return (!facts.has_effect(value)).then(|| warning().with_help(help));
        }
        _ if value.kind == Kind::Nothing => false,
        // An operator's own work is lost, whatever its operands do.
        Node::Apply(Builtin::Tuple | Builtin::List, _) => !facts.has_effect(value),
        Node::Apply(..) => true,
        _ => !facts.has_effect(value),
    };
    if !is_idle {
        return None;
    }
    let text = facts.quote(value);
    let error = Diagnostic::error("this value is thrown away", value.span);
    if let Some(next) = after.filter(|next| is_continuation(facts, next)) {
        let joined = format!("{text} {}", facts.quote(next));
        let help = format!(
            "a line goes on only if it ends in the operator: write `{joined}` on one line, or end \
             the first with the `-`"
        );
        return Some(error.with_note(next.span, "this is a statement of its own").with_help(help));
    }
    let help = match before.filter(|_| is_continuation(facts, value)) {
        Some(before) => continued(facts, before, value),
        None => format!("{}; to drop it on purpose write `let _ = {text}`", advice(facts, value)),
    };
    Some(error.with_help(help))
}

/// Whether a statement starts with a minus that will have been meant to subtract.
fn is_continuation(facts: &Facts, statement: &Expr) -> bool {
    let text = facts.text(statement);
    text.starts_with('-') && !text.starts_with("--")
}

fn continued(facts: &Facts, first: &Expr, second: &Expr) -> String {
    format!(
        "a line goes on only if it ends in the operator: write `{} {}` on one line, or end the \
         first with the `-`",
        facts.quote(first),
        facts.quote(second)
    )
}

/// How to keep a value.
fn advice(facts: &Facts, value: &Expr) -> String {
    let text = facts.quote(value);
    let operands = value.children();
    let variable = operands.first().filter(|first| Part::read_by(first).is_some());
    let name = variable.map_or("", |variable| facts.quote(variable));
    let fits = variable.is_some_and(|variable| variable.kind == value.kind);
    match &value.node {
        Node::Apply(Builtin::Eq, _) if variable.is_some() => format!(
            "to assign write `{name} = {}`; to keep only the plays where it holds write \
             `observe {text}`",
            facts.quote(operands[1])
        ),
        Node::Apply(Builtin::Pick, _)
            if variable.is_some_and(|bag| matches!(bag.kind, Kind::Bag(_))) =>
        {
            format!("`pick` leaves the bag as it was: to take an item out write `{name}.draw()`")
        }
        Node::Apply(Builtin::Neg, _) if let Some(name) = text.strip_prefix("--") => {
            format!("to count down write `{name} -= 1`")
        }
        Node::Call(function, arguments) => {
            let function = &facts.program.functions[*function];
            let given = function.params.iter().zip(arguments);
            let mut given = given.filter(|(_, argument)| Part::read_by(argument).is_some());
            let changed = given.clone().find(|(param, _)| facts.changes[param.0]);
            let lent = changed
                .map(|(param, argument)| format!("; {}", handing_back(facts, *param, argument)));
            let kept = match given.find(|(_, argument)| argument.kind == value.kind) {
                Some((_, argument)) => facts.quote(argument),
                None => "let result",
            };
            let lent = lent.unwrap_or_default();
            format!("a function gets copies: to keep its result write `{kept} = {text}`{lent}")
        }
        Node::Apply(..) if fits && value.kind != Kind::Bool => {
            format!("it leaves `{name}` as it was: to change it write `{name} = {text}`")
        }
        Node::Apply(Builtin::Shuffle | Builtin::Sorted, _) if variable.is_some() => {
            format!("a bag has no order: to keep the list write `let pile = {text}`")
        }
        _ if value.kind == Kind::Bool && !operands.is_empty() => format!(
            "to keep only the plays where it holds write `observe {text}`; to end with it write \
             `return {text}`"
        ),
        _ => format!(
            "only the last expression is the result: to end with this one write `return {text}`, \
             or to use it later `let kept = {text}`"
        ),
    }
}

/// What follows a `return` directly, if it will have been meant to count.
fn too_late(facts: &Facts, end: &Expr, next: &Expr) -> Option<Diagnostic> {
    let help = match (&end.node, &next.node) {
        (Node::Output(_) | Node::Return(_), _) if is_continuation(facts, next) => {
            continued(facts, end, next)
        }
        (Node::Output(_), Node::Observe(_)) => "put it before the `return`".to_string(),
        (Node::Output(first), Node::Output(second)) => match (&first[..], &second[..]) {
            ([first], [second]) if facts.program.outputs == ["result"] => format!(
                "one `return` gives every output: write `return first: {}, second: {}`",
                facts.quote(first),
                facts.quote(second)
            ),
            _ => "one `return` gives every output: remove the other".to_string(),
        },
        _ => return None,
    };
    let error = Diagnostic::error("this is never reached", next.span);
    Some(error.with_note(end.span, "no play goes on after this").with_help(help))
}
