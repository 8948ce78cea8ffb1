//! The model language: text to syntax, to a checked tree, to flat code for the engine.

mod diagnostic;
mod kinds;
mod lower;
pub mod question;
mod setting;
mod slips;
mod syntax;
mod table;
pub mod tree;
mod walk;

use oddsmith_core::Control;
use solution::{Failure, Question, Solution};

pub use diagnostic::{Diagnostic, Severity};
pub use kinds::BUILTINS;
pub use oddsmith_engine::{Pass, Passes, solution};
pub use setting::sweep_values;
pub use syntax::{KEYWORDS, is_line_break, respell_first_release};
pub use table::setting_of_table;

/// A model in which no mistake was found.
#[derive(Clone, Debug)]
pub struct Checked {
    pub program: tree::Program,
    pub warnings: Vec<Diagnostic>,
}

/// Checks a model, with each param named in `settings` given the constant written beside it.
/// A failure is one or more errors, in order of place.
pub fn check(source: &str, settings: &[(String, String)]) -> Result<Checked, Vec<Diagnostic>> {
    slips::in_text(source, |text| check_allowing_slips(text, &[]).is_ok())?;
    check_with(source, settings, |program| slips::in_program(program, source, settings))
}

/// The same for a text that a program wrote, and which means just what it says.
pub fn check_allowing_slips(
    source: &str,
    settings: &[(String, String)],
) -> Result<Checked, Vec<Diagnostic>> {
    check_with(source, settings, |_| Ok(Vec::new()))
}

/// What a file needs and holds, as far as importing goes.
pub struct Outline {
    /// Each path, with the whole of its statement.
    pub imports: Vec<(String, tree::Span)>,
    /// The first thing that is not an import, a function or a const.
    pub other: Option<tree::Span>,
}

pub fn outline(source: &str) -> Result<Outline, Vec<Diagnostic>> {
    let model = syntax::parse(source)?.0;
    let params = model.globals.iter().filter(|global| global.is_param).map(|param| param.name.span);
    let others = model
        .body
        .iter()
        .map(|statement| statement.span)
        .chain(params)
        .chain(model.goals.iter().map(|goal| goal.1));
    Ok(Outline { other: others.min(), imports: model.imports })
}

/// `review` gives more warnings, or errors.
fn check_with(
    source: &str,
    settings: &[(String, String)],
    review: impl FnOnce(&tree::Program) -> Result<Vec<Diagnostic>, Vec<Diagnostic>>,
) -> Result<Checked, Vec<Diagnostic>> {
    let (model, mut warnings) = syntax::parse(source)?;
    let (mut program, later) = kinds::check(&model)?;
    setting::apply(&mut program, settings)?;
    warnings.extend(later.into_iter().chain(review(&program)?));
    warnings.sort_by_key(|warning| warning.span);
    kinds::mark_goal_tally(&mut program);
    Ok(Checked { program, warnings })
}

/// Solves or simulates a model, on the threads of rayon's current pool.
pub fn solve(
    program: &tree::Program,
    question: &Question,
    control: &Control,
) -> Result<Solution, Failure> {
    oddsmith_engine::solve(&lower::lower(program, control)?, question, control)
}

/// The code that is solved for each output, as text.
pub fn optimised_ir(
    program: &tree::Program,
    question: &Question,
    control: &Control,
) -> Result<String, Failure> {
    Ok(oddsmith_engine::optimised_ir(&lower::lower(program, control)?, question, control))
}

/// A short look at what makes a model's states.
pub fn survey(
    program: &tree::Program,
    question: &Question,
    control: &Control,
) -> Option<solution::Survey> {
    oddsmith_engine::survey(&lower::lower(program, control).ok()?, question, control)
}
