//! Globals and declared functions, each checked when it is first needed.

use std::rc::Rc;

use super::checker::{Checker, Frame, Instance, Typed, Use};
use super::names::BUILTINS;
use super::reach::{Effect, Event, Rule};
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Name, Passing};
use crate::tree::{Expr, Function, Global, Node, Span};

/// The most globals and copies of functions in a model.
const MAX_UNITS: usize = 2_000;

impl<'s> Checker<'s, '_> {
    #[inline(never)]
    pub fn call(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Typed {
        if let Some(die) = self.unrolled_parameter(name.text) {
            return self.roll_parameter(die, name, arguments, span);
        }
        let Some(&declaration) = self.function_names.get(name.text) else {
            if BUILTINS.contains(&name.text) {
                return self.builtin(name, arguments, span);
            }
            self.values(arguments);
            self.unknown_function(name);
            return self.unknown(span);
        };
        let function = &self.model.functions[declaration];
        if function.params.len() != arguments.len() {
            return self.fail(wrong_count(function, arguments.len(), span));
        }
        let Some(passed) = self.pass(function, name, arguments) else { return self.unknown(span) };
        let kinds: Rc<[Ty]> =
            passed.arguments.iter().map(|given| self.holes.resolve(&given.ty)).collect();
        let Some(instance) = self.instance(declaration, &kinds, Some(span)) else {
            return self.unknown(span);
        };
        self.frame.events.push(Event::Uses(instance.unit, span));
        let ty = instance.ty.unwrap_or_else(|| self.recursive_result(declaration, &kinds));
        self.finish_call(instance.index, passed, ty, span)
    }

    /// Finds what mistakes can be found without the kinds of the arguments.
    pub fn check_uncalled_functions(&mut self) {
        for (declaration, function) in self.model.functions.iter().enumerate() {
            if !self.gave_up && !self.instances.keys().any(|key| key.0 == declaration) {
                let unknown = |param: &(Name, Passing)| {
                    if param.1 == Passing::Unrolled {
                        Ty::Die(usize::MAX, Rc::default())
                    } else {
                        Ty::Unknown
                    }
                };
                let kinds = function.params.iter().map(unknown).collect();
                self.instance(declaration, &kinds, None);
            }
        }
    }

    /// What a function gives, seen from a call made while it is being checked.
    fn recursive_result(&mut self, declaration: usize, kinds: &Rc<[Ty]>) -> Ty {
        let name = self.model.functions[declaration].name;
        let ty = self.holes.at(name.span, kinds.clone());
        self.assumed_results.insert((declaration, kinds.clone()), ty.clone());
        ty
    }

    fn instance(
        &mut self,
        declaration: usize,
        kinds: &Rc<[Ty]>,
        call: Option<Span>,
    ) -> Option<Instance> {
        let key = (declaration, kinds.clone());
        if let Some(instance) = self.instances.get(&key) {
            return Some(instance.clone());
        }
        let function = &self.model.functions[declaration];
        let unit = self.new_unit(function.name, false)?;
        let mut instance = Instance { index: self.functions.len(), unit, ty: None };
        self.instances.insert(key.clone(), instance.clone());
        let (name, body) = (function.name.text.to_string(), self.nothing(function.body.span).expr);
        self.functions.push(Function { name, params: Vec::new(), body, recursive: false });

        let earlier_errors = self.diagnostics.error_count();
        let frame = Frame { arguments: Some(kinds.clone()), ..Frame::default() };
        let (body, ty) = self.in_frame(frame, unit, |checker| {
            let group = checker.next_variable();
            let params = function.params.iter().zip(kinds.iter());
            let params = params.map(|(param, ty)| checker.declare(param.0, ty.clone(), group));
            let params: Vec<_> = params.collect();
            checker.functions[instance.index].params.clone_from(&params);
            let (body, ty) = checker.function_body(function);
            (checker.handing_back(body, &ty, function, &params), ty)
        });
        if let Some(call) = call.filter(|_| !kinds.is_empty()) {
            let kinds: Vec<String> = kinds.iter().map(Ty::to_string).collect();
            let note = format!("called here with {}", kinds.join(" and "));
            self.diagnostics.note_errors_since(earlier_errors, call, &note);
        }
        if let Some(assumed) = self.assumed_results.remove(&key)
            && !self.holes.unify(&assumed, &ty)
        {
            let message = format!("this function gives {ty}, but uses its own result as {assumed}");
            self.report(Diagnostic::error(message, function.name.span));
        }
        self.functions[instance.index].body = body;
        instance.ty = Some(ty);
        self.instances.insert(key, instance.clone());
        Some(instance)
    }

    fn function_body(&mut self, function: &'s ast::Function<'s>) -> (Expr, Ty) {
        let body = self.check(&function.body, Use::Value);
        if body.ty != Ty::Never {
            let last = super::output::last_place(&function.body);
            self.note_result(body.ty, last);
        }
        // A function that never comes back may be said to give anything.
        (body.expr, self.frame.returned.take().map_or(Ty::Number, |(ty, _)| ty))
    }

    /// Holds one way out of a function to the kind of the first.
    pub fn note_result(&mut self, ty: Ty, span: Span) {
        let (first, first_span) = match self.frame.returned.take() {
            Some((first, at)) if first != Ty::Unknown => (first, at),
            _ => (ty.clone(), span),
        };
        if !self.holes.unify(&first, &ty) {
            let error = if ty == Ty::Nothing {
                Diagnostic::error("this function can end without a value", span)
                    .with_help("end it with a value, or give the last `if` an `else`")
            } else {
                Diagnostic::error(format!("this gives {ty}, but a function has one kind"), span)
                    .with_help("only the model's own outputs may differ in kind")
            };
            self.report(error.with_note(first_span, format!("here it gives {first}")));
        }
        self.frame.returned = Some((first, first_span));
    }

    pub fn read_global(&mut self, declaration: usize, span: Span) -> Typed {
        let Some(global) = self.global(declaration) else { return self.unknown(span) };
        self.frame.events.push(Event::Uses(global.unit, span));
        self.make(Node::Global(global.index), global.ty.unwrap_or(Ty::Unknown), span)
    }

    pub fn global(&mut self, declaration: usize) -> Option<Instance> {
        if let Some(state) = self.global_states.get(&declaration) {
            return Some(state.clone());
        }
        let ast::Global { name, is_param, die, value } = &self.model.globals[declaration];
        let unit = self.new_unit(*name, true)?;
        self.global_states.insert(declaration, Instance { index: 0, unit, ty: None });
        let what = if *is_param { "a param" } else { "a const" };
        let help = "write `let` for one roll, or a function for a die: `fn attack() { d20 + 5 }`";
        let value = self.in_frame(Frame { in_global: true, ..Frame::default() }, unit, |checker| {
            let rule = Rule::Constant(what, help);
            checker.ruled(rule, |checker| checker.fenced(what, |checker| checker.value(value)))
        });
        let die = die.and_then(|function| self.instance(function, &Rc::default(), None));
        if let Some(die) = &die {
            // Whatever its default is, a setting may roll.
            self.graph.add_event(die.unit, Event::Has(Effect::Chance, name.span));
            self.graph.demand(Rule::Die("an unrolled param"), &[Event::Uses(die.unit, name.span)]);
        }
        let state = Instance { index: self.globals.len(), unit, ty: Some(value.ty) };
        let name = name.text.to_string();
        self.globals.push(Global {
            name,
            is_param: *is_param,
            value: value.expr,
            die: die.map(|die| die.index),
        });
        self.global_states.insert(declaration, state.clone());
        Some(state)
    }

    pub fn new_unit(&mut self, name: Name<'s>, is_global: bool) -> Option<usize> {
        if self.graph.len() < MAX_UNITS {
            return Some(self.graph.add(name, is_global));
        }
        let message = format!("a model may have {MAX_UNITS} params, consts and functions");
        let help = "a function counts once for each list of kinds that it is called with";
        self.report(Diagnostic::past_limit(message, name.span).with_help(help));
        None
    }

    fn in_frame<T>(
        &mut self,
        frame: Frame<'s>,
        unit: usize,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        // Entering a body takes about as much stack as an expression does.
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        let inner = std::mem::replace(&mut self.frame, outer);
        self.graph.set_events(unit, &inner.events);
        checked
    }
}

fn wrong_count(function: &ast::Function, given: usize, span: Span) -> Diagnostic {
    let (name, wanted) = (excerpt(function.name.text), function.params.len());
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(format!("`{name}` takes {wanted} argument{plural}, not {given}"), span)
        .with_note(function.name.span, "declared here")
}
