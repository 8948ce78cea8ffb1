//! The state of one pass over a model.

use std::rc::Rc;

use hashbrown::HashMap;

use super::output::Outputs;
use super::reach::{Effect, Event, Graph, Rule};
use super::ty::{Holes, Ty};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::syntax::ast;
use crate::tree::{Expr, Function, Global, Program, Span, VarId, Variable};

/// A checked expression with its kind as the checker knows it.
#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    pub ty: Ty,
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Value,
    /// As an output of the model, so that branches may differ in kind.
    Output,
    Unused,
}

pub struct Checker<'s, 'h> {
    pub model: &'s ast::Model<'s>,
    pub holes: &'h mut Holes,
    pub diagnostics: Diagnostics,
    pub frame: Frame<'s>,
    pub variables: Vec<Declared<'s>>,
    pub global_names: HashMap<&'s str, usize>,
    pub function_names: HashMap<&'s str, usize>,
    /// The globals met so far, by declaration.
    pub global_states: HashMap<usize, Instance>,
    /// The copies of functions, by declaration and argument kinds.
    pub instances: HashMap<(usize, Rc<[Ty]>), Instance>,
    /// What recursive calls took the copies being checked to give.
    pub assumed_results: HashMap<(usize, Rc<[Ty]>), Ty>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub graph: Graph<'s>,
    pub outputs: Outputs<'s>,
    /// How many expressions are being checked, one inside the next.
    pub depth: usize,
    /// The size of the tree made so far.
    pub size: usize,
    /// Whether a limit was passed, after which nothing more is checked.
    pub gave_up: bool,
    /// The span that every node gets, when the text is a setting and not the source.
    pub fixed_span: Option<Span>,
}

pub struct Declared<'s> {
    pub name: &'s str,
    pub ty: Ty,
    pub span: Span,
}

/// A global or a copy of a function.
#[derive(Clone)]
pub struct Instance {
    /// Its place in the program's globals or functions.
    pub index: usize,
    /// Its place in the graph of calls.
    pub unit: usize,
    /// `None` while it is being checked.
    pub ty: Option<Ty>,
}

/// The body being checked: the model's, a function's or a global's.
#[derive(Default)]
pub struct Frame<'s> {
    /// The kinds of the arguments, in a function.
    pub arguments: Option<Rc<[Ty]>>,
    pub in_global: bool,
    /// The variables of each name that are in scope, innermost last.
    pub scope: HashMap<&'s str, Vec<VarId>>,
    /// The names in scope, in order of declaration.
    pub declared: Vec<&'s str>,
    /// For each loop around here, whether it has a `break`.
    pub loops: Vec<bool>,
    pub fence: Option<Fence>,
    /// The first variable declared inside the die of the innermost `roll`.
    pub die_starts_at: Option<VarId>,
    /// The first variable declared inside the constant of a match arm.
    pub constant_starts_at: Option<VarId>,
    pub events: Vec<Event>,
    /// How often a variable has been changed.
    pub changes: usize,
    /// The first `return` of a function.
    pub returned: Option<(Ty, Span)>,
}

/// Something that cannot be jumped out of.
#[derive(Clone, Copy)]
pub struct Fence {
    pub what: &'static str,
    /// How many loops are outside it.
    pub loops: usize,
}

impl<'s, 'h> Checker<'s, 'h> {
    pub fn new(model: &'s ast::Model<'s>, holes: &'h mut Holes) -> Self {
        Checker {
            model,
            holes,
            diagnostics: Diagnostics::default(),
            frame: Frame::default(),
            variables: Vec::new(),
            global_names: HashMap::new(),
            function_names: HashMap::new(),
            global_states: HashMap::new(),
            instances: HashMap::new(),
            assumed_results: HashMap::new(),
            globals: Vec::new(),
            functions: Vec::new(),
            graph: Graph::default(),
            outputs: Outputs::default(),
            depth: 0,
            size: 0,
            gave_up: false,
            fixed_span: None,
        }
    }

    pub fn program(mut self) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
        if let Some((_, span)) = self.model.imports.first() {
            let help =
                "save the model as a file and run that, or paste the imported text in its place";
            return Err(vec![
                Diagnostic::error(
                    "only a model that is read from a file can import another",
                    *span,
                )
                .with_help(help),
            ]);
        }
        self.declare_items();
        for declaration in 0..self.model.globals.len() {
            self.global(declaration);
        }
        let body = self.model_body();
        let (used_functions, used_variables) = (self.functions.len(), self.variables.len());
        self.check_uncalled_functions();

        let reach = self.graph.reach(&mut self.diagnostics);
        for instance in self.instances.values() {
            self.functions[instance.index].recursive = reach.is_recursive(instance.unit);
        }
        self.check_recursion_with_changes();
        self.check_yields(&reach);
        let goal = self.goal(reach.first(&self.frame.events, Effect::Choice));
        self.functions.truncate(used_functions);
        let variable = |declared: &Declared| Variable {
            name: declared.name.to_string(),
            kind: declared.ty.kind(),
        };
        let program = Program {
            globals: self.globals,
            functions: self.functions,
            variables: self.variables[..used_variables].iter().map(variable).collect(),
            body,
            outputs: self
                .outputs
                .names()
                .into_iter()
                .chain(self.model.asked.iter().map(|_| "question".into()))
                .collect(),
            goal,
        };
        if !self.gave_up
            && let Some(span) = super::depth::too_deep(&program)
        {
            self.diagnostics.push(super::depth::error(span));
        }
        self.diagnostics.finish(program)
    }

    pub fn constant(
        mut self,
        value: &'s ast::Expr<'s>,
        wanted: &Ty,
        span: Span,
        is_die: bool,
    ) -> Result<Expr, Diagnostic> {
        self.fixed_span = Some(span);
        let value = self.fenced("a setting", |checker| checker.value(value));
        if self
            .frame
            .events
            .iter()
            .any(|event| !is_die || !matches!(event, Event::Has(Effect::Chance, _)))
        {
            self.report(Diagnostic::error("a setting has no chance or choice in it", None));
        } else if !self.variables.is_empty() {
            self.report(Diagnostic::error("a setting has no variables in it", None));
        } else if !self.holes.unify(wanted, &value.ty) {
            self.report(Diagnostic::error(format!("that is {}", value.ty), None));
        }
        let outcome = self.diagnostics.finish(value.expr);
        outcome.map(|(expr, _)| expr).map_err(|mut errors| errors.swap_remove(0))
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.gave_up {
            self.gave_up = diagnostic.limit;
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error, and gives an expression that causes no further ones.
    pub fn fail(&mut self, error: Diagnostic) -> Typed {
        let span = error.span.unwrap_or_default();
        self.report(error);
        self.unknown(span)
    }

    /// Reports that `found` stands where `wanted` should.
    pub fn mismatch(&mut self, wanted: impl ToString, found: &Typed, help: Option<&str>) {
        let message = format!("expected {}, found {}", wanted.to_string(), found.ty);
        self.report(Diagnostic::error(message, found.expr.span).or_help(help));
    }

    pub fn hole(&mut self, span: Span) -> Ty {
        self.holes.at(span, self.frame.arguments.clone().unwrap_or_default())
    }

    pub fn note_effect(&mut self, effect: Effect, span: Span) {
        self.frame.events.push(Event::Has(effect, span));
    }

    /// Checks a part that `return`, `break` and `continue` cannot leave.
    pub fn fenced<T>(&mut self, what: &'static str, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.fence.replace(Fence { what, loops: self.frame.loops.len() });
        let checked = check(self);
        self.frame.fence = outer;
        checked
    }

    /// Checks a part whose effects, those of the functions it calls too, must obey `rule`.
    pub fn ruled<T>(&mut self, rule: Rule, check: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.frame.events.len();
        let checked = check(self);
        self.graph.demand(rule, &self.frame.events[first..]);
        checked
    }
}
