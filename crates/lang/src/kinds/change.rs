//! Declaring and changing variables.

use super::checker::{Checker, Typed};
use super::reach::Effect;
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Name, Node as Syntax};
use crate::tree::{Builtin, Change, Node, Pattern, Place, Span, Step, VarId};

impl<'s> Checker<'s, '_> {
    pub fn declaration(
        &mut self,
        pattern: &'s ast::Pattern<'s>,
        value: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let value = self.value(value);
        let pattern = self.bind(pattern, &value.ty, self.next_variable());
        self.make(Node::Assign(pattern, Box::new(value.expr)), Ty::Nothing, span)
    }

    /// Declares the names in `pattern`, which are the variables from `group` on.
    pub fn bind(&mut self, pattern: &'s ast::Pattern<'s>, ty: &Ty, group: VarId) -> Pattern {
        match pattern {
            ast::Pattern::Name(Name { text: "_", .. }) => Pattern::Ignore,
            ast::Pattern::Name(name) => Pattern::Place(Place {
                var: self.declare(*name, ty.clone(), group),
                path: Vec::new(),
            }),
            ast::Pattern::Tuple(parts, span) => {
                let kinds = self.parts_of(ty, parts.len(), *span);
                let parts = parts.iter().zip(&kinds).map(|(part, ty)| self.bind(part, ty, group));
                Pattern::Tuple(parts.collect())
            }
        }
    }

    /// The kinds of the parts of a value that is taken apart into `count`.
    pub fn parts_of(&mut self, ty: &Ty, count: usize, span: Span) -> Vec<Ty> {
        match ty {
            Ty::Tuple(parts) if parts.len() == count => return parts.to_vec(),
            _ if ty.is_open() => {}
            _ => {
                let message = format!("expected a tuple of {count}, found {ty}");
                let help = "only a tuple is taken apart: read a list with `xs[0]`";
                let help =
                    matches!(ty, Ty::List(_)).then_some(help).or(matches!(ty, Ty::Record(..))
                        .then_some("a part of a record is read by its name, as in `orc.hp`"));
                self.report(Diagnostic::error(message, span).or_help(help));
            }
        }
        vec![Ty::Unknown; count]
    }

    pub fn assignment(
        &mut self,
        target: &'s ast::Expr<'s>,
        value: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let value = self.value(value);
        let pattern = self.target(target, &value.ty);
        self.make(Node::Assign(pattern, Box::new(value.expr)), Ty::Nothing, span)
    }

    fn target(&mut self, target: &'s ast::Expr<'s>, ty: &Ty) -> Pattern {
        match &target.node {
            Syntax::Name("_") => Pattern::Ignore,
            Syntax::Tuple(parts) => {
                let kinds = self.parts_of(ty, parts.len(), target.span);
                let parts = parts.iter().zip(&kinds).map(|(part, ty)| self.target(part, ty));
                Pattern::Tuple(parts.collect())
            }
            _ => {
                let Some((place, held)) = self.place(target) else { return Pattern::Ignore };
                self.keep_kind(&place, &held, ty, target.span);
                Pattern::Place(place)
            }
        }
    }

    fn keep_kind(&mut self, place: &Place, held: &Ty, given: &Ty, span: Span) {
        if !self.holes.unify(held, given) {
            let message = format!("this holds {held}, so it cannot be given {given}");
            let error = Diagnostic::error(message, span)
                .with_note(self.variables[place.var.0].span, "its kind is fixed here")
                .with_help("a variable keeps one kind; declare another with `let`");
            self.report(error);
        }
    }

    pub fn update(
        &mut self,
        operator: Builtin,
        target: &'s ast::Expr<'s>,
        value: &'s ast::Expr<'s>,
        span: Span,
    ) -> Typed {
        let (place, value) = (self.place(target), self.value(value));
        let Some((place, held)) = place else { return self.nothing(span) };
        let old = self.make(Node::Var(place.var), held.clone(), target.span);
        let new = self.combined(operator, &old, &value, span);
        self.keep_kind(&place, &old.ty, &new, target.span);
        self.make(Node::Update(operator, place, Box::new(value.expr)), Ty::Nothing, span)
    }

    /// A call of `draw`, `add`, `remove`, `push` or `pop`.
    pub fn change(
        &mut self,
        name: &str,
        target: &'s ast::Expr<'s>,
        arguments: &'s [ast::Expr<'s>],
        span: Span,
    ) -> Typed {
        let place = self.place(target);
        let mut given = self.values(arguments).into_iter();
        let Some((place, held)) = place else { return self.unknown(span) };
        let item = match (&held, matches!(name, "push" | "pop")) {
            (Ty::List(item), true) | (Ty::Bag(item), false) => (**item).clone(),
            (Ty::List(_) | Ty::Map(_), _) if name == "remove" => held.children()[0].clone(),
            _ if held.is_open() => Ty::Unknown,
            (_, of_list) => return self.fail(wrong_holder(name, &held, of_list, target.span)),
        };
        let mut arguments = Vec::new();
        if !matches!(name, "draw" | "pop")
            && let Some(value) = given.next()
        {
            self.require(&item, &value);
            arguments.push(value.expr);
        }
        let count = given.next();
        let (change, ty) = match name {
            "draw" if count.is_some() => (Change::DrawMany, item.bag()),
            "draw" => (Change::Draw, item),
            "add" => (Change::Add, Ty::Nothing),
            "remove" => (Change::Remove, Ty::Nothing),
            "push" => (Change::Push, Ty::Nothing),
            _ => (Change::Pop, item),
        };
        if matches!(change, Change::DrawMany | Change::Add) {
            arguments.push(self.count_or_one(count, span).expr);
        }
        if name == "draw" {
            self.note_effect(Effect::Chance, span);
        }
        self.make(Node::Change(change, place, arguments), ty, span)
    }

    /// Something to be changed, and its kind; `None` after an error.
    pub fn place(&mut self, target: &'s ast::Expr<'s>) -> Option<(Place, Ty)> {
        let (Syntax::Index(holder, _) | Syntax::Part(holder, _)) = &target.node else {
            let var = self.changed_variable(target)?;
            return Some((
                Place { var, path: Vec::new() },
                self.holes.resolve(&self.variables[var.0].ty),
            ));
        };
        let (mut place, ty) = self.place(holder)?;
        let held = self.make(Node::Var(place.var), ty.clone(), holder.span);
        let (step, ty) = match (&target.node, &ty) {
            (Syntax::Part(_, name), _) => {
                self.named_field(&held, *name).map(|(field, ty)| (Step::Field(field), ty))?
            }
            (Syntax::Index(_, index), Ty::Tuple(parts)) => {
                let index = self.value(index);
                self.field(parts, &index.expr)
                    .map(|field| (Step::Field(field), parts[field].clone()))?
            }
            (Syntax::Index(_, key), Ty::Map(pair)) => {
                let key = self.value(key);
                self.require(&pair[0], &key);
                (Step::Key(key.expr), self.holes.resolve(&pair[1]))
            }
            (Syntax::Index(_, index), _) => {
                let (index, item) = (self.value(index), self.item_of_list(&held));
                // What is not known yet may turn out to be a map.
                (Step::Index(if ty.is_open() { index } else { self.number(index) }.expr), item)
            }
            _ => return None,
        };
        place.path.push(step);
        Some((place, ty))
    }

    fn changed_variable(&mut self, root: &'s ast::Expr<'s>) -> Option<VarId> {
        let Syntax::Name(text) = root.node else {
            let help = match root.node {
                Syntax::Dice(_) => {
                    "this word is dice; give the variable another name, such as `die`"
                }
                _ => {
                    "put it in a variable first, with `let`; `pick` draws without changing anything"
                }
            };
            let error = Diagnostic::error("only a variable can be changed", root.span);
            self.report(error.with_help(help));
            return None;
        };
        let (name, shown) = (Name { text, span: root.span }, excerpt(text));
        let Some(var) = self.variable(text) else {
            if let Some(global) = self.global_names.get(text).map(|at| &self.model.globals[*at]) {
                let what = if global.is_param { "param" } else { "const" };
                let message = format!("`{shown}` is a {what}, so it cannot change");
                let error = Diagnostic::error(message, root.span)
                    .with_note(global.name.span, "declared here")
                    .with_help(format!("change a copy: `let my_{shown} = {shown}`"));
                self.report(error);
            } else {
                self.unknown_name(name, Some(format!("declare it first: `let {shown} = …`")));
                // Its later uses are the same mistake.
                self.declare(name, Ty::Unknown, self.next_variable());
            }
            return None;
        };
        if let Ty::Die(..) = self.variables[var.0].ty {
            self.report(super::passing::not_rolled(name));
        } else if self.frame.die_starts_at.is_some_and(|first| var < first) {
            let message = format!("the die of a `roll` cannot change `{shown}`");
            let help = "its dice are independent; to deal cards write `draw(deck, n)`";
            self.report(Diagnostic::error(message, root.span).with_help(help));
        }
        self.check_not_in_arm(var, root.span);
        self.frame.changes += 1;
        Some(var)
    }
}

fn wrong_holder(name: &str, held: &Ty, of_list: bool, span: Span) -> Diagnostic {
    let help = match (name, held) {
        ("push", Ty::Bag(_)) => Some("write `b.add(x)`"),
        ("pop", Ty::Bag(_)) => Some("`b.draw()` takes an item at random"),
        ("add", Ty::List(_)) => Some("write `xs.push(x)`"),
        (_, Ty::Map(_)) => Some("`m[key] = value` gives a map one more key"),
        (_, Ty::List(_)) => Some("make it a bag with `bag(xs)`"),
        _ => None,
    };
    let wanted = if of_list { "a list" } else { "a bag" };
    Diagnostic::error(format!("`{name}` needs {wanted}, but this is {held}"), span).or_help(help)
}
