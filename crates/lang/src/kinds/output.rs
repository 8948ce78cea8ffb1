//! `return`, the model's outputs and its goal.

use hashbrown::HashMap;

use super::checker::{Checker, Typed, Use};
use super::reach::{Effect, Event, Reach, Witness};
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Name, Node as Syntax, UNNAMED};
use crate::tree::{Expr, Fault, Goal, Node, Span};

const STOPS_YIELDING: Fault = Fault {
    message: "play can come to an end, so there is no long run",
    help: "put the `yield` in a `loop` that is never left",
};

#[derive(Default)]
pub struct Outputs<'s> {
    /// The names in the first `return`, and its place.
    first: Option<(Vec<&'s str>, Span)>,
    /// The branches of the outputs being checked.
    pub leaves: Vec<(Ty, Span)>,
    /// A value of the first output that has no mean.
    without_mean: Option<(Ty, Span)>,
}

impl Outputs<'_> {
    pub fn names(&self) -> Vec<String> {
        let names = self.first.as_ref().map_or(&[UNNAMED][..], |(names, _)| names);
        names.iter().map(|name| name.to_string()).collect()
    }
}

/// One output of one `return`.
struct Returned<'s> {
    name: Name<'s>,
    value: Typed,
    leaves: Vec<(Ty, Span)>,
}

impl<'s> Checker<'s, '_> {
    pub fn model_body(&mut self) -> Expr {
        let Some((last, leading)) = self.model.body.split_last() else {
            let error = Diagnostic::error("this model has nothing to work out", None);
            return self.fail(error.with_help("end it with a value, as in `return 3d6`")).expr;
        };
        let (statements, stopped) = self.leading(leading, last);
        let mut end = if stopped || self.model.yields.is_some() {
            self.check(last, Use::Unused)
        } else {
            self.last_statement(last)
        };
        if self.model.yields.is_some() && end.ty != Ty::Never && !stopped {
            let fault = self.make(Node::Fault(STOPS_YIELDING, None), Ty::Never, last.span);
            end = self.sequence(vec![end.expr], fault, last.span);
        }
        let statements = statements.into_iter().chain([end.expr]).collect();
        self.make(Node::Block(statements), Ty::Never, self.model.body[0].span.to(last.span)).expr
    }

    fn last_statement(&mut self, last: &'s ast::Expr<'s>) -> Typed {
        let returned = self.output(Name { text: UNNAMED, span: last.span }, last);
        if returned.value.ty == Ty::Never {
            return returned.value;
        }
        if let Some((_, span)) = returned.leaves.iter().find(|(ty, _)| *ty == Ty::Nothing) {
            let help = match last.node {
                Syntax::If(_, None) => "add an `else`, or a `return` after the `if`",
                _ => "add a `return` at the end",
            };
            let error = Diagnostic::error("the model can end here without a value", *span);
            return self.fail(error.with_help(help));
        }
        self.end_model(vec![returned], false, false, last.span)
    }

    pub fn plain_return(&mut self, value: Option<&'s ast::Expr<'s>>, span: Span) -> Typed {
        if self.frame.arguments.is_none() || self.frame.fence.is_some() {
            let name = Name { text: UNNAMED, span };
            return self.model_return(value.into_iter().map(|value| (name, value)), false, span);
        }
        let value = match value {
            Some(value) => self.value(value),
            None => self.nothing(span),
        };
        self.note_result(value.ty, value.expr.span);
        self.make(Node::Return(Box::new(value.expr)), Ty::Never, span)
    }

    pub fn named_return(&mut self, outputs: &'s [(Name<'s>, ast::Expr<'s>)], span: Span) -> Typed {
        if self.frame.arguments.is_some() {
            let error = Diagnostic::error("a function gives one value, with no name", span);
            return self.fail(error.with_help("return a tuple: `return (a, b)`"));
        }
        self.model_return(outputs.iter().map(|(name, value)| (*name, value)), false, span)
    }

    pub fn yielded(&mut self, outputs: &'s [(Name<'s>, ast::Expr<'s>)], span: Span) -> Typed {
        if self.frame.arguments.is_some() || self.frame.fence.is_some() {
            let error = Diagnostic::error("only the model's own statements can yield", span);
            return self.fail(
                error.with_help("return the value from here, and `yield` it in the model's loop"),
            );
        }
        self.model_return(outputs.iter().map(|(name, value)| (*name, value)), true, span)
    }

    /// Refuses what has no meaning in the long run.
    pub fn check_yields(&mut self, reach: &Reach) {
        let Some(span) = self.model.yields else { return };
        let cases = [
            (Effect::Choice, "choose", "write the rule that the player follows, with `if`"),
            (
                Effect::Observation,
                "observe",
                "to count only some turns, put the `yield` inside an `if`",
            ),
        ];
        for (effect, verb, help) in cases {
            if let Some(witness) = reach.first(&self.frame.events, effect) {
                self.report(
                    witness
                        .error(format!("a model that yields cannot {verb}"))
                        .with_note(span, "it yields here")
                        .with_help(help),
                );
            }
        }
    }

    fn model_return(
        &mut self,
        outputs: impl Iterator<Item = (Name<'s>, &'s ast::Expr<'s>)>,
        yields: bool,
        span: Span,
    ) -> Typed {
        if let Some(first) = self.model.yields.filter(|_| !yields) {
            let error = Diagnostic::error("a model that yields has no `return`", span)
                .with_note(first, "it yields here");
            return self.fail(error.with_help(
                "its play goes on for ever: to start a new game, set its variables back",
            ));
        }
        if let Some(fence) = self.frame.fence {
            return self
                .fail(Diagnostic::error(format!("`return` cannot leave {}", fence.what), span));
        }
        let (changes, events) = (self.frame.changes, self.frame.events.len());
        let mut returned = Vec::new();
        for (name, value) in outputs {
            let mut output = self.output(name, value);
            if output.leaves.iter().any(|(ty, _)| *ty == Ty::Nothing) {
                output.value.ty = Ty::Nothing;
            }
            output.value = self.require_value(output.value, value);
            returned.push(output);
        }
        if returned.is_empty() {
            let error = Diagnostic::error("the model's `return` needs a value", span);
            self.report(error.with_help("write it on the same line, as in `return 0`"));
            return self.make(Node::Output(Vec::new()), Ty::Never, span);
        }
        // The order of evaluation shows if anything more than a roll happens on the way.
        let mere_chance = |event: &Event| matches!(event, Event::Has(Effect::Chance, _));
        let in_order =
            self.frame.changes > changes || !self.frame.events[events..].iter().all(mere_chance);
        self.end_model(returned, in_order, yields, span)
    }

    fn output(&mut self, name: Name<'s>, value: &'s ast::Expr<'s>) -> Returned<'s> {
        let outer = std::mem::take(&mut self.outputs.leaves);
        let value = self.check(value, Use::Output);
        let mut leaves = std::mem::replace(&mut self.outputs.leaves, outer);
        leaves.retain(|(ty, _)| *ty != Ty::Never);
        Returned { name, value, leaves }
    }

    /// Ends the model with these outputs, put into the order of the first `return`.
    #[inline(never)]
    fn end_model(
        &mut self,
        mut returned: Vec<Returned<'s>>,
        in_order: bool,
        yields: bool,
        span: Span,
    ) -> Typed {
        let mut statements = Vec::new();
        if let Some(places) = self.places_of(&returned, span) {
            let is_asked = |output: &Returned| self.model.mentioned.contains(&output.name.text);
            let asked: Vec<bool> = returned.iter().map(is_asked).collect();
            let holds_all = in_order
                && (asked.contains(&true)
                    || !returned.is_sorted_by_key(|output| places[output.name.text]));
            let held = returned.iter_mut().zip(asked).filter(|(_, asked)| holds_all || *asked);
            statements = held.map(|(output, asked)| self.hold(output, asked)).collect();
            returned.sort_by_key(|output| places[output.name.text]);
            let without_mean = returned[0].leaves.iter().find(|(ty, _)| !ty.is_numeric());
            self.outputs.without_mean = self.outputs.without_mean.take().or(without_mean.cloned());
        }
        let asked = self.asked(&returned);
        let values = returned.into_iter().map(|output| output.value.expr).chain(asked).collect();
        let end = if yields {
            self.make(Node::Yield(values), Ty::Nothing, span)
        } else {
            self.make(Node::Output(values), Ty::Never, span)
        };
        self.sequence(statements, end, span)
    }

    /// The outputs that questions add. They see the model's own, and none of its variables.
    fn asked(&mut self, returned: &[Returned<'s>]) -> Vec<Expr> {
        let held = returned.iter().filter_map(|output| match output.value.expr.node {
            Node::Var(var) => Some((output.name.text, vec![var])),
            _ => None,
        });
        let (outer, model) = (std::mem::replace(&mut self.frame.scope, held.collect()), self.model);
        let asked = model.asked.iter().map(|asked| {
            let (events, changes) = (self.frame.events.len(), self.frame.changes);
            let name = Name { text: UNNAMED, span: asked.span };
            let value = self.fenced("a question", |checker| checker.output(name, asked)).value.expr;
            if self.frame.changes > changes
                || self.frame.events[events..].iter().any(|event| matches!(event, Event::Has(..)))
            {
                self.report(
                    Diagnostic::error("a question rolls and changes nothing", asked.span)
                        .with_help("do that in the model, and return it as an output"),
                );
            }
            value
        });
        let asked = asked.collect();
        self.frame.scope = outer;
        asked
    }

    /// Where each output stands in the first `return`; `None` if the names are wrong.
    fn places_of(
        &mut self,
        returned: &[Returned<'s>],
        span: Span,
    ) -> Option<HashMap<&'s str, usize>> {
        let mut here = HashMap::new();
        for Returned { name, .. } in returned {
            if let Some(twin) = here.insert(name.text, name.span) {
                let message = format!("two outputs are called `{}`", excerpt(name.text));
                self.report(Diagnostic::error(message, name.span).with_note(twin, "the first"));
                return None;
            }
        }
        let names: Vec<&str> = returned.iter().map(|output| output.name.text).collect();
        let (first, first_span) = self.outputs.first.get_or_insert_with(|| (names.clone(), span));
        if first.len() == names.len() && first.iter().all(|name| here.contains_key(name)) {
            return Some(first.iter().copied().zip(0..).collect());
        }
        let error = Diagnostic::error("every `return` must name the same outputs", span)
            .with_label(format!("this gives {}", listed(&names)))
            .with_note(*first_span, format!("this gives {}", listed(first)))
            .with_help("where an output has no value, give it a label, as in `turns: \"never\"`");
        self.report(error);
        None
    }

    /// Moves the working out of an output into a statement of its own.
    fn hold(&mut self, output: &mut Returned, asked: bool) -> Expr {
        let (ty, span) = (output.value.ty.clone(), output.value.expr.span);
        if !output.leaves.iter().all(|(leaf, _)| self.holes.unify(leaf, &ty)) {
            let (message, help) = match asked {
                true => (
                    "a question cannot measure an output of mixed kinds",
                    "return the number and the label as two outputs",
                ),
                false => (
                    "an output of mixed kinds needs the outputs in their usual order",
                    "name them in the order of the model's first `return`",
                ),
            };
            self.report(Diagnostic::error(message, span).with_help(help));
        }
        let var = self.temporary(ty, span);
        let read = self.read(var, span);
        self.store(var, std::mem::replace(&mut output.value, read))
    }

    /// The goal, if the model has a `choice` to make.
    pub fn goal(&mut self, choice: Option<Witness>) -> Option<(Goal, Span)> {
        if let [(_, first), (_, second), ..] = self.model.goals[..] {
            let error = Diagnostic::error("a model has one goal", second);
            self.report(error.with_note(first, "the first is here"));
        }
        match (self.model.goals.first(), choice) {
            (Some(&(goal, span)), Some(_)) => {
                if let Some((ty, at)) = self.outputs.without_mean.take() {
                    let message = format!("the first output must have a mean, but this is {ty}");
                    let error = Diagnostic::error(message, at)
                        .with_note(span, "the goal is the mean of the first output")
                        .with_help(
                            "put a number or a bool first, as in `return won: who == \"me\"`",
                        );
                    self.report(error);
                }
                return Some((goal, span));
            }
            (None, Some(_)) if self.model.yields.is_some() => {}
            (None, Some(choice)) => {
                let help = "write `maximize` or `minimize` on a line of its own: the goal is the \
                            mean of the first output. For a random item write `pick`";
                self.report(choice.error("a model with choices needs a goal").with_help(help));
            }
            (Some(&(_, span)), None) => {
                let warning = Diagnostic::warning("this goal has no effect", span);
                self.report(warning.with_help("the model has no `choose` or `oppose`"));
            }
            (None, None) => {}
        }
        None
    }
}

fn listed(names: &[&str]) -> String {
    match names {
        [UNNAMED] => "one unnamed output".to_string(),
        _ => format!("`{}`", names.join("`, `")),
    }
}

/// The place that gives a block its value.
pub fn last_place(body: &ast::Expr) -> Span {
    match &body.node {
        Syntax::Block(statements) => statements.last().map_or(body.span, |last| last.span),
        _ => body.span,
    }
}
