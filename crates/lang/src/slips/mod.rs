//! Slips: texts that follow the rules and yet almost surely ask another question than their writer
//! meant. Each is an error that shows how to write every reading.
//!
//! Every rule is narrow, since a model with a sensible meaning must not be refused. So an analysis
//! that runs out of its allowance of work reports nothing.

mod brackets;
mod changes;
mod copies;
mod flow;
mod habits;
mod labels;
mod likeness;
mod punctuation;
mod rolls;
mod unused;
mod values;

use self::flow::Flow;
use self::values::Facts;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::syntax;
use crate::tree::Program;

/// The slips that show in the text itself. `is_sound` tells whether a text has no other mistake.
pub(crate) fn in_text(
    source: &str,
    is_sound: impl Fn(&str) -> bool,
) -> Result<(), Vec<Diagnostic>> {
    let Some(tokens) = syntax::tokens(source) else { return Ok(()) };
    let mut found = Diagnostics::default();
    punctuation::find(source, &tokens, &mut found);
    brackets::find(source, &tokens, is_sound, &mut found);
    found.finish(()).map(drop)
}

/// The first slip in the text of a setting or a sweep.
pub(crate) fn in_setting(text: &str) -> Result<(), Diagnostic> {
    in_text(text, |_| false).map_err(|mut errors| errors.swap_remove(0))
}

/// The warnings about a checked program, or its slips.
pub(crate) fn in_program(
    program: &Program,
    source: &str,
    settings: &[(String, String)],
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let set: Vec<&str> = settings.iter().map(|(name, _)| name.trim()).collect();
    let facts = Facts::new(program, source);
    let flow = Flow::new(&facts);
    let mut found = Diagnostics::default();
    // Of two slips at one place the first is kept, so the more specific rules come first.
    copies::find(&facts, &flow, &mut found);
    changes::find(&facts, &flow, &mut found);
    unused::find(&facts, &mut found);
    rolls::find(&facts, &mut found);
    labels::find(&facts, &set, &mut found);
    habits::find(&facts, &mut found);
    found.finish(()).map(|((), warnings)| warnings)
}
