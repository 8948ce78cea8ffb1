//! Parameters that take more than a copy. Both become plain functions of plain values.
//!
//! An unrolled argument becomes a function of its own, and what is passed is the variables that it
//! reads. A function with `&` parameters returns their last values beside its result.

use std::rc::Rc;

use super::checker::{Checker, Instance, Typed};
use super::reach::Event;
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Name, Node as Syntax, Passing};
use crate::tree::{Builtin, Expr, Function, Kind, Node, Pattern, Place, Span, Step, VarId};

/// The arguments of a call.
pub struct Passed {
    pub arguments: Vec<Typed>,
    /// What is worked out before the call.
    statements: Vec<Expr>,
    /// What the function changes.
    lent: Vec<(Place, Ty)>,
}

impl<'s> Checker<'s, '_> {
    /// None after an error. `name` is the function's, as it is written in the call.
    #[inline(never)]
    pub fn pass(
        &mut self,
        function: &ast::Function<'s>,
        name: Name<'s>,
        written: &'s [ast::Expr<'s>],
    ) -> Option<Passed> {
        let lends = function.params.iter().any(|param| param.1 == Passing::Changing);
        let mut passed = Passed { arguments: Vec::new(), statements: Vec::new(), lent: Vec::new() };
        let mut shared: Vec<(VarId, Span, Passing)> = Vec::new();
        for (argument, &(param, passing)) in written.iter().zip(&function.params) {
            let (value, vars) = match passing {
                Passing::Copy => (self.value(argument), Vec::new()),
                Passing::Unrolled => self.unrolled(argument, param)?,
                Passing::Changing => {
                    let (value, place) =
                        self.lent(argument, name, param, &mut passed.statements)?;
                    let var = place.var;
                    passed.lent.push((place, value.ty.clone()));
                    (value, vec![var])
                }
            };
            let clashes = |other: &&(VarId, Span, Passing)| {
                vars.contains(&other.0) && [other.2, passing].contains(&Passing::Changing)
            };
            if let Some(&(var, first, _)) = shared.iter().find(clashes) {
                let message = format!(
                    "this call is given `{}` twice, and can change it",
                    excerpt(self.variables[var.0].name)
                );
                let help = "pass the whole of it once, with the indexes of its parts; or pass a copy that is made with `let`";
                self.report(
                    Diagnostic::error(message, argument.span)
                        .with_note(first, "the first time")
                        .with_help(help),
                );
                return None;
            }
            shared.extend(vars.into_iter().map(|var| (var, argument.span, passing)));
            // A variable that is lent is read last, since another argument may change it.
            let value = if lends && passing != Passing::Changing {
                self.kept(value, &mut passed.statements)
            } else {
                value
            };
            passed.arguments.push(value);
        }
        Some(passed)
    }

    /// A reading of the place that an argument names, and that place with its indexes worked out.
    fn lent(
        &mut self,
        argument: &'s ast::Expr<'s>,
        function: Name,
        param: Name,
        statements: &mut Vec<Expr>,
    ) -> Option<(Typed, Place)> {
        let target = match &argument.node {
            Syntax::Lent(target) => target,
            _ if argument.span.start < function.span.start => argument,
            _ => {
                let error = Diagnostic::error(
                    format!("`{}` changes this argument", excerpt(function.text)),
                    argument.span,
                );
                self.report(
                    error
                        .with_note(param.span, "declared with `&` here")
                        .with_help("put `&` before it"),
                );
                return None;
            }
        };
        let (mut place, span) = (self.place(target)?.0, argument.span);
        let mut value = self.read(place.var, span);
        for step in &mut place.path {
            let (builtin, part) = match step {
                Step::Field(field) => (Builtin::Field(*field), *field),
                Step::Index(_) => (Builtin::Index, 0),
                Step::Key(_) => (Builtin::Lookup, 1),
            };
            let mut index = None;
            if let Step::Index(expr) | Step::Key(expr) = step {
                let written = Typed { ty: Ty::from(&expr.kind), expr: expr.clone() };
                *expr = index.insert(self.kept(written, statements)).expr.clone();
            }
            let ty = value.ty.children().get(part).cloned().unwrap_or(Ty::Unknown);
            value = self.apply(builtin, [value].into_iter().chain(index), ty, span);
        }
        Some((value, place))
    }

    /// Makes a function of an argument. Gives the variables that it reads, as one value and each.
    fn unrolled(
        &mut self,
        argument: &'s ast::Expr<'s>,
        param: Name<'s>,
    ) -> Option<(Typed, Vec<VarId>)> {
        let (span, first, events) = (argument.span, self.next_variable(), self.frame.events.len());
        if let Syntax::Call(name, none) = &argument.node
            && let (Some(die), []) = (self.unrolled_parameter(name.text), &none[..])
        {
            return Some((self.read(die, span), Vec::new()));
        }
        let mut die = self.die("an unrolled argument", argument);
        let mut outer: Vec<VarId> =
            die.expr.all().flat_map(Expr::named).filter(|&var| var < first).collect();
        outer.sort_unstable();
        outer.dedup();
        let values: Vec<Typed> = outer.iter().map(|&var| self.read(var, span)).collect();
        let kinds: Rc<[Ty]> = values.iter().map(|value| value.ty.clone()).collect();
        let key = (usize::MAX - span.start as usize, kinds.clone());
        if !self.instances.contains_key(&key) {
            let (all, inner) =
                (self.temporary(Ty::Tuple(kinds.clone()), span), self.next_variable());
            kinds.iter().for_each(|ty| _ = self.temporary(ty.clone(), span));
            rename(&mut die.expr, &|var| {
                outer.binary_search(&var).map_or(var, |index| VarId(inner.0 + index))
            });
            let names = (inner.0..)
                .take(outer.len())
                .map(|var| Pattern::Place(Place { var: VarId(var), path: Vec::new() }));
            let unpack =
                Node::Assign(Pattern::Tuple(names.collect()), Box::new(self.read(all, span).expr));
            let (unpack, ty) = (self.make(unpack, Ty::Nothing, span).expr, die.ty.clone());
            let (unit, body) =
                (self.new_unit(param, false)?, self.sequence(vec![unpack], die, span).expr);
            self.graph.set_events(unit, &self.frame.events[events..]);
            self.instances
                .insert(key.clone(), Instance { index: self.functions.len(), unit, ty: Some(ty) });
            self.functions.push(Function {
                name: param.text.into(),
                params: vec![all],
                body,
                recursive: false,
            });
        }
        let ty = Ty::Die(self.instances[&key].index, kinds);
        Some((self.apply(Builtin::Tuple, values, ty, span), outer))
    }

    pub fn unrolled_parameter(&self, name: &str) -> Option<VarId> {
        self.variable(name).filter(|var| matches!(self.variables[var.0].ty, Ty::Die(..)))
    }

    pub fn roll_parameter(
        &mut self,
        die: VarId,
        name: Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Typed {
        let variables = self.read(die, span);
        if !arguments.is_empty() {
            return self.fail(
                Diagnostic::error("an unrolled parameter takes no arguments", span)
                    .with_help(format!("write `{}()`", excerpt(name.text))),
            );
        }
        let rolls = |instance: &&Instance| matches!(variables.ty, Ty::Die(index, _) if index == instance.index);
        let Some(Instance { index, unit, ty }) = self.instances.values().find(rolls).cloned()
        else {
            return self.unknown(span);
        };
        self.frame.events.push(Event::Uses(unit, span));
        self.make(Node::Call(index, vec![variables.expr]), ty.unwrap_or(Ty::Unknown), span)
    }

    /// The call, and what it does with the variables that it is lent.
    #[inline(never)]
    pub fn finish_call(&mut self, function: usize, passed: Passed, ty: Ty, span: Span) -> Typed {
        let Passed { arguments, mut statements, lent } = passed;
        let call =
            Node::Call(function, arguments.into_iter().map(|argument| argument.expr).collect());
        if lent.is_empty() {
            return self.make(call, ty, span);
        }
        let (places, mut kinds): (Vec<Place>, Vec<Ty>) = lent.into_iter().unzip();
        kinds.insert(0, if ty == Ty::Nothing { Ty::Bool } else { ty.clone() });
        let (result, call) = (
            self.temporary(kinds[0].clone(), span),
            self.make(call, Ty::Tuple(kinds.into()), span),
        );
        let places =
            [Place { var: result, path: Vec::new() }].into_iter().chain(places).map(Pattern::Place);
        statements.push(
            self.make(
                Node::Assign(Pattern::Tuple(places.collect()), Box::new(call.expr)),
                Ty::Nothing,
                span,
            )
            .expr,
        );
        let result = if ty == Ty::Nothing { self.nothing(span) } else { self.read(result, span) };
        self.sequence(statements, result, span)
    }

    /// Has every way out of a function give its `&` parameters too.
    pub fn handing_back(
        &mut self,
        mut body: Expr,
        ty: &Ty,
        function: &ast::Function,
        params: &[VarId],
    ) -> Expr {
        let changing =
            params.iter().zip(&function.params).filter(|pair| pair.1.1 == Passing::Changing);
        let lent: Vec<Expr> =
            changing.map(|(&var, param)| self.read(var, param.0.span).expr).collect();
        if !lent.is_empty() {
            let result = if *ty == Ty::Nothing { Kind::Bool } else { ty.kind() };
            let kind = Kind::tuple(
                [result]
                    .into_iter()
                    .chain(lent.iter().map(|var| var.kind.clone()))
                    .collect::<Vec<_>>(),
            );
            extend_returns(&mut body, &lent, &kind);
            extend(&mut body, &lent, &kind);
        }
        body
    }

    pub fn check_recursion_with_changes(&mut self) {
        let recursive =
            self.instances.iter().filter(|instance| self.functions[instance.1.index].recursive);
        let functions = recursive.filter_map(|(key, _)| self.model.functions.get(key.0));
        let params = functions
            .flat_map(|function| &function.params)
            .filter(|param| param.1 == Passing::Changing);
        if let Some(span) = params.map(|param| param.0.span).min() {
            let error =
                Diagnostic::error("a recursive function cannot have a parameter with `&`", span);
            self.report(error.with_help(
                "write the repetition as a `loop` or `while`, or return the changed value",
            ));
        }
    }
}

fn rename(expr: &mut Expr, renamed: &impl Fn(VarId) -> VarId) {
    let (vars, children) = expr.parts_mut();
    vars.into_iter().for_each(|var| *var = renamed(*var));
    children.into_iter().for_each(|child| rename(child, renamed));
}

fn extend_returns(expr: &mut Expr, lent: &[Expr], kind: &Kind) {
    expr.parts_mut().1.into_iter().for_each(|child| extend_returns(child, lent, kind));
    if let Node::Return(value) = &mut expr.node {
        extend(value, lent, kind);
    }
}

/// Makes a tuple of a result and these variables. A function that gives nothing gives `true`.
fn extend(result: &mut Expr, lent: &[Expr], kind: &Kind) {
    let span = result.span;
    let mut first =
        std::mem::replace(result, Expr { node: Node::Bool(true), kind: Kind::Bool, span });
    if first.kind == Kind::Nothing {
        first = Expr {
            node: Node::Block(vec![first, result.clone()]),
            kind: kind.part(0).clone(),
            span,
        };
    }
    *result = Expr {
        node: Node::Apply(Builtin::Tuple, [&[first], lent].concat()),
        kind: kind.clone(),
        span,
    };
}

pub fn not_rolled(name: Name) -> Diagnostic {
    let text = excerpt(name.text);
    Diagnostic::error(format!("`{text}` is unrolled, so it has no value of its own"), name.span)
        .with_help(format!(
            "roll it with `{text}()`; to keep one roll write `let first = {text}()`"
        ))
}

pub fn needless_ampersand(span: Span) -> Diagnostic {
    Diagnostic::error("this parameter is not declared with `&`", span)
        .with_help("leave the `&` out, or declare the parameter as in `fn deal(&deck)`; built-in functions need none")
}
