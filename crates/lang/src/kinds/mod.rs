//! Syntax to the checked tree: resolves names, works out kinds, applies the static rules and
//! removes sugar.

mod branch;
mod build;
mod builtin;
mod call;
mod change;
mod checker;
mod depth;
mod expression;
mod foresight;
mod maps;
mod marks;
mod matching;
mod names;
mod operator;
mod output;
mod passing;
mod reach;
mod records;
mod statement;
mod tally;
mod ty;
mod wanted;

pub use names::BUILTINS;
pub(crate) use tally::mark_goal_tally;

use self::checker::Checker;
use self::ty::{Holes, Ty};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast;
use crate::tree::{Expr, Kind, Program, Span};

/// The program with its warnings, or its errors.
///
/// `[]`, `bag()` and a recursive call leave a hole in a kind, which a later use fills. The model
/// is checked again until a pass meets no open hole, so the tree always comes from a pass that
/// knew every kind.
pub(crate) fn check<'s>(
    model: &'s ast::Model<'s>,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let mut holes = Holes::default();
    loop {
        let outcome = Checker::new(model, &mut holes).program();
        if holes.finish_pass() {
            let (program, warnings) = outcome?;
            foresight::check(&program).map_err(|error| vec![error])?;
            return Ok((program, warnings));
        }
    }
}

/// An expression of this kind with no names or variables in it, placed wholly at `span`. Only a die
/// may have chance in it.
pub(crate) fn constant(
    value: &ast::Expr,
    kind: &Kind,
    span: Span,
    is_die: bool,
) -> Result<Expr, Diagnostic> {
    let (model, mut holes) = (ast::Model::default(), Holes::default());
    loop {
        let outcome =
            Checker::new(&model, &mut holes).constant(value, &Ty::from(kind), span, is_die);
        if holes.finish_pass() {
            return outcome;
        }
    }
}

/// The kind in words, such as "a list of labels".
pub(crate) fn describe(kind: &Kind) -> String {
    Ty::from(kind).to_string()
}
