//! Rolling an unbounded number only once it is known what becomes of it.
//!
//! In `let damage = d6!; if hits { total += damage }` the damage would be state until the test.
//! Rolled inside the branches, it is a tally.

use std::ops::Range;

use foldhash::HashMap;

use super::build::{Maker, renamed, take};
use super::changed;
use crate::lower::facts::{Facts, mentions};
use crate::lower::place::simple_assignment;
use crate::tree::{Expr, Kind, Node, Program, VarId};

/// How many `if`s inside each other the code is copied into.
const DEEPEST: usize = 5;
/// Longer blocks are left as they are, since the search is quadratic.
const MOST_STATEMENTS: usize = 200;

pub fn apply(program: &Program) -> Program {
    let facts = Facts::of(program);
    let mut everywhere = vec![0; program.variables.len()];
    let params = program.functions.iter().flat_map(|function| function.params.iter().copied());
    program.all().flat_map(Expr::named).chain(params).for_each(|var| everywhere[var.0] += 1);
    changed(&facts, |old, new, maker| {
        let (Node::Block(before), Node::Block(parts)) = (&old.node, &mut new.node) else { return };
        if before.len() > MOST_STATEMENTS || !facts.is_open(old) {
            return;
        }
        // Sinking the last first leaves the others their places.
        let mut untouched = before.len();
        for (first, part) in before.iter().enumerate().rev() {
            if let Some((number, _)) =
                simple_assignment(part).filter(|(_, value)| value.kind == Kind::Number)
                && let Some(run) =
                    making_of(number, before, &everywhere).filter(|run| run.contains(&first))
                && run.end <= untouched
                && before[run.clone()].iter().any(|part| facts.is_open(part))
                && before[run.clone()]
                    .iter()
                    .all(|part| stays(part, &facts) && !tests(part, number))
            {
                let making = parts[run.clone()].to_vec();
                if sink(&making, number, &mut parts[run.end..], &facts, maker, DEEPEST) {
                    untouched = run.start;
                    parts.drain(run);
                }
            }
        }
    })
}

/// The statements that make a number, if it stays in this block and nothing else comes of them.
fn making_of(number: VarId, parts: &[Expr], everywhere: &[usize]) -> Option<Range<usize>> {
    let within = |var: VarId, last: &dyn Fn(&Expr) -> bool| {
        let first = parts.iter().position(|part| mentions(part, var) > 0)?;
        let local =
            parts.iter().map(|part| mentions(part, var)).sum::<usize>() == everywhere[var.0];
        local.then_some(first..parts.iter().rposition(last)? + 1)
    };
    let mut run = within(number, &|part| stored(part).any(|var| var == number))?;
    loop {
        let mut wider = run.clone();
        for var in parts[run.clone()].iter().flat_map(stored).filter(|&var| var != number) {
            let own = within(var, &|part| mentions(part, var) > 0)?;
            wider = wider.start.min(own.start)..wider.end.max(own.end);
        }
        if std::mem::replace(&mut run, wider) == run {
            return Some(run);
        }
    }
}

/// Copies `making` into the branches of the one statement that reads the number, if it can.
fn sink(
    making: &[Expr],
    number: VarId,
    later: &mut [Expr],
    facts: &Facts,
    maker: &mut Maker,
    depth: usize,
) -> bool {
    let reads = |part: &Expr| mentions(part, number) > 0;
    let commutes = |part: &Expr| {
        let is_read = |var: VarId| making.iter().any(|step| mentions(step, var) > 0);
        !reads(part) && stays(part, facts) && !stored(part).any(is_read)
    };
    let Some(at) = later.iter().rposition(reads) else { return false };
    if depth == 0 || !later[..at].iter().all(commutes) {
        return false;
    }
    let Some(Node::If(test, then, otherwise)) = branching(&mut later[at]) else { return false };
    if !commutes(test) {
        return false;
    }
    for branch in [then, otherwise] {
        let (kind, span) = (branch.kind.clone(), branch.span);
        let mut parts = match take(branch) {
            Expr { node: Node::Block(parts), .. } => parts,
            other => vec![other],
        };
        if !sink(making, number, &mut parts, facts, maker, depth - 1) {
            // A variable that is stored to twice would no longer be streamed or folded.
            let mut names = HashMap::default();
            for var in making.iter().flat_map(stored).filter(|&var| var != number) {
                names.entry(var).or_insert_with(|| maker.twin(var));
            }
            parts.splice(0..0, making.iter().map(|step| renamed(step, &names)));
        }
        **branch = Expr { node: Node::Block(parts), kind, span };
    }
    true
}

/// The `if` that a statement begins with.
fn branching(statement: &mut Expr) -> Option<&mut Node> {
    if statement.places().iter().any(|place| !place.path.is_empty()) {
        return None;
    }
    match &mut statement.node {
        Node::Assign(_, value) | Node::Update(_, _, value) | Node::Return(value) => {
            branching(value)
        }
        node => matches!(node, Node::If(..)).then_some(node),
    }
}

/// Whether the number decides anything, in which case it is state wherever it is made.
fn tests(expr: &Expr, number: VarId) -> bool {
    expr.contains(|node| matches!(node, Node::If(test, ..) if mentions(test, number) > 0))
}

fn stored(expr: &Expr) -> impl Iterator<Item = VarId> {
    expr.all().flat_map(Expr::places).map(|place| place.var)
}

/// Whether play always goes on to what follows, unless it faults or never ends.
fn stays(expr: &Expr, facts: &Facts) -> bool {
    fn leaves_loop(expr: &Expr) -> bool {
        match &expr.node {
            Node::Break | Node::Continue => true,
            Node::Loop(_) => false,
            Node::For(_, items, _) => leaves_loop(items),
            _ => expr.children().into_iter().any(leaves_loop),
        }
    }
    !leaves_loop(expr)
        && !expr.contains(|node| matches!(node, Node::Return(_) | Node::Output(_)))
        && !facts.observes(expr)
}
