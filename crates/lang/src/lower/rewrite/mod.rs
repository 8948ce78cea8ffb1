//! Rewriting the tree so that pools, shuffles and tallies are written the way that costs least.
//!
//! Each step looks at one tree and changes a copy of it.

mod build;
mod calls;
mod cards;
mod demand;
mod positions;
mod sinking;
mod statements;

use super::facts::Facts;
use crate::tree::{Expr, Program};
use build::Maker;

/// A larger program is left as it is, which bounds the work of rewriting.
const MOST_EXPRESSIONS: usize = 20_000;
/// How many functions a pool is followed through.
const DEEPEST_CALLS: usize = 4;

/// None if there is nothing to gain.
pub fn apply(program: &Program) -> Option<Program> {
    let is_small = |program: &Program| program.all().nth(MOST_EXPRESSIONS).is_none();
    if !is_small(program) {
        return None;
    }
    // Players see all that has been rolled, so with choices no roll can wait.
    let sunk = (program.goal.is_none() && Facts::of(program).is_open(&program.body))
        .then(|| sinking::apply(program))
        .filter(is_small);
    let program = sunk.as_ref().unwrap_or(program);
    if !program.all().any(|expr| expr.kind.is_collection()) {
        return sunk;
    }
    let mut program = changed(&Facts::of(program), |_, _, _| {});
    for _ in 0..DEEPEST_CALLS {
        match calls::inline(&program).filter(is_small) {
            Some(inlined) => program = inlined,
            None => break,
        }
    }
    Some(cards::forget(&positions::resolve(&program)))
}

/// A copy of the program, in which `change` has had each expression, innermost first, beside the
/// one that it was copied from.
fn changed(facts: &Facts, mut change: impl FnMut(&Expr, &mut Expr, &mut Maker)) -> Program {
    type Change<'a> = &'a mut dyn FnMut(&Expr, &mut Expr, &mut Maker);
    fn walk(old: &Expr, new: &mut Expr, maker: &mut Maker, change: Change) {
        for (old, new) in old.children().into_iter().zip(new.parts_mut().1) {
            walk(old, new, maker, change);
        }
        maker.span = old.span;
        change(old, new, maker);
        statements::tidy(new);
    }
    let (old, mut new) = (facts.program, facts.program.clone());
    let mut maker = Maker { variables: &mut new.variables, span: old.body.span };
    for (old, new) in old.functions.iter().zip(&mut new.functions) {
        walk(&old.body, &mut new.body, &mut maker, &mut change);
    }
    walk(&old.body, &mut new.body, &mut maker, &mut change);
    new
}
