//! The kinds of the built-in functions.

use std::ops::RangeInclusive;

use super::checker::{Checker, Typed};
use super::reach::{Effect, Rule};
use super::ty::Ty;
use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Name};
use crate::tree::{Builtin, Node, Span, VarId};

impl<'s> Checker<'s, '_> {
    pub fn builtin(&mut self, name: Name<'s>, arguments: &'s [ast::Expr<'s>], span: Span) -> Typed {
        let (counts, usage) = signature(name.text);
        if !counts.contains(&arguments.len()) {
            return self.wrong_use(name.text, arguments.len(), usage, span);
        }
        match name.text {
            "roll" => return self.roll(&arguments[0], &arguments[1], span),
            "draw" | "add" | "remove" | "push" | "pop" => {
                return self.change(name.text, &arguments[0], &arguments[1..], span);
            }
            "d" | "chance" | "pick" | "shuffle" => self.note_effect(Effect::Chance, span),
            "choose" | "oppose" => self.note_effect(Effect::Choice, span),
            _ => {}
        }
        let arguments = self.values(arguments);
        self.on_values(name.text, arguments, span)
    }

    fn wrong_use(&mut self, name: &str, given: usize, usage: &str, span: Span) -> Typed {
        let plural = if given == 1 { "" } else { "s" };
        let message = format!("`{name}` does not take {given} argument{plural}");
        self.fail(Diagnostic::error(message, span).with_help(format!("write `{name}{usage}`")))
    }

    // Kept out of the frame of `builtin`, which is on the stack while arguments are checked.
    #[inline(never)]
    fn on_values(&mut self, name: &str, mut arguments: Vec<Typed>, span: Span) -> Typed {
        if matches!(name, "get" | "keys" | "values") {
            return self.on_map(name, arguments, span);
        } else if matches!(name, "min" | "max") && arguments.len() > 1 {
            let builtin = if name == "min" { Builtin::Min } else { Builtin::Max };
            return self.extreme(builtin, arguments, span);
        }
        let Some(last) = arguments.pop() else {
            let ty = self.hole(span).bag();
            return self.apply(Builtin::BagOfCounts, [], ty, span);
        };
        let (first, second) = match arguments.pop() {
            Some(first) => (first, Some(last)),
            None => (last, None),
        };
        let (builtin, ty) = match name {
            "abs" => (Builtin::Abs, Ty::Number),
            "floor" => (Builtin::Floor, Ty::Number),
            "ceil" => (Builtin::Ceil, Ty::Number),
            "d" => (Builtin::Die, Ty::Number),
            "chance" => (Builtin::Chance, Ty::Bool),
            "zip" | "enumerate" => return self.paired(first, second, span),
            "repeat" => {
                let (ty, count) = (first.ty.clone().list(), self.count_or_one(second, span));
                return self.apply(Builtin::Repeat, [first, count], ty, span);
            }
            _ => return self.on_items(name, first, second, span),
        };
        let number = self.number(first);
        self.apply(builtin, [number], ty, span)
    }

    /// The functions whose first argument is a list or a bag.
    fn on_items(
        &mut self,
        name: &str,
        mut items: Typed,
        second: Option<Typed>,
        span: Span,
    ) -> Typed {
        if name == "size" {
            items = self.keys_or_itself(items);
        }
        let ordered = matches!(name, "reverse" | "position") || name == "pick" && second.is_some();
        let item = if ordered { self.item_of_list(&items) } else { self.item_of(&items) };
        let second = match (name, second) {
            ("bag" | "highest" | "lowest", count) => Some(self.count_or_one(count, span)),
            ("subsets", Some(size)) => Some(self.number(size)),
            (_, second) => second,
        };
        match (name, &second) {
            ("count" | "position", Some(value)) => self.require(&item, value),
            ("pick", Some(weights)) => self.require(&Ty::Number.list(), weights),
            ("sum", _) if !item.is_numeric() && item.as_vector().is_none() => {
                self.mismatch("numbers or bools", &items, None)
            }
            ("longest_straight", _) if !self.holes.unify(&item, &Ty::Number) => {
                self.mismatch("a list or bag of numbers", &items, None);
            }
            ("any" | "all", _) if !self.holes.unify(&item, &Ty::Bool) => {
                let help = "test each item: `any([x > 3 for x in xs])`";
                self.mismatch("a list of bools", &items, Some(help));
            }
            _ => {}
        }
        if matches!(name, "any" | "all" | "choose" | "oppose") && matches!(items.ty, Ty::Bag(_)) {
            let different = self.apply(Builtin::Distinct, [items], item.clone().bag(), span);
            items = self.apply(Builtin::Sorted, [different], item.clone().list(), span);
        }
        let (builtin, ty) = match name {
            "bag" => (Builtin::BagOfItems, item.bag()),
            "size" => (Builtin::Size, Ty::Number),
            "sum" if item.is_open() => (Builtin::Sum, Ty::Unknown),
            "sum" => (Builtin::Sum, item.as_vector().unwrap_or(Ty::Number)),
            "position" => (Builtin::Position, Ty::Number),
            "min" => (Builtin::Least, item),
            "max" => (Builtin::Greatest, item),
            "count" => (Builtin::Count, Ty::Number),
            "sorted" => (Builtin::Sorted, item.list()),
            "counts" => (Builtin::Counts, Ty::Tuple([item, Ty::Number].into()).list()),
            "distinct" => (Builtin::Distinct, item.bag()),
            "highest" => (Builtin::Highest, item.bag()),
            "lowest" => (Builtin::Lowest, item.bag()),
            "largest_set" => (Builtin::LargestSet, Ty::Number),
            "longest_straight" => (Builtin::LongestStraight, Ty::Number),
            "subsets" => (Builtin::Subsets, item.bag().list()),
            "reverse" => (Builtin::Reverse, item.list()),
            "any" => (Builtin::Any, Ty::Bool),
            "all" => (Builtin::All, Ty::Bool),
            "pick" if second.is_some() => (Builtin::PickWeighted, item),
            "pick" => (Builtin::Pick, item),
            "shuffle" => (Builtin::Shuffle, item.list()),
            "choose" => (Builtin::Choose, item),
            "oppose" => (Builtin::Oppose, item),
            _ => unreachable!("`{name}` is in BUILTINS but has no kind"),
        };
        self.apply(builtin, [items].into_iter().chain(second), ty, span)
    }

    pub fn count_or_one(&mut self, count: Option<Typed>, span: Span) -> Typed {
        match count {
            Some(count) => self.number(count),
            None => self.whole(1, span),
        }
    }

    /// `min` or `max` of several values.
    fn extreme(&mut self, builtin: Builtin, mut values: Vec<Typed>, span: Span) -> Typed {
        if values.iter().any(|value| value.ty == Ty::Number) {
            values = values.into_iter().map(|value| self.number(value)).collect();
        }
        let ty = self.common_kind(&values, span);
        self.balanced(values, &|checker, a, b| checker.apply(builtin, [a, b], ty.clone(), span))
    }

    fn roll(&mut self, count: &'s ast::Expr<'s>, die: &'s ast::Expr<'s>, span: Span) -> Typed {
        let count = self.value(count);
        let count = self.number(count);
        let die = self.die("the die of a `roll`", die);
        self.make(Node::Roll(Box::new(count.expr), Box::new(die.expr)), die.ty.bag(), span)
    }

    /// Something that is rolled afresh each time, and does nothing else.
    pub fn die(&mut self, what: &'static str, die: &'s ast::Expr<'s>) -> Typed {
        let outer = self.frame.die_starts_at.replace(VarId(self.variables.len()));
        let die = self
            .ruled(Rule::Die(what), |checker| checker.fenced(what, |checker| checker.value(die)));
        self.frame.die_starts_at = outer;
        die
    }

    /// `bag(value: count, …)` and `pick(value: weight, …)`.
    #[inline(never)]
    pub fn call_with_pairs(
        &mut self,
        name: Name<'s>,
        pairs: &'s [(ast::Expr<'s>, ast::Expr<'s>)],
        span: Span,
    ) -> Typed {
        if !matches!(name.text, "bag" | "pick") || self.function_names.contains_key(name.text) {
            let message = format!("`{}` takes no `:` in its arguments", excerpt(name.text));
            let help = "arguments have no names, and a record needs its own brackets, as in `f((hp: 7))`; only `bag` and `pick` take `value: number` pairs";
            return self.fail(Diagnostic::error(message, span).with_help(help));
        }
        let (mut values, mut numbers) = (Vec::new(), Vec::new());
        for (value, number) in pairs {
            values.push(self.value(value));
            let number = self.value(number);
            numbers.push(self.number(number));
        }
        let item = self.common_kind(&values, span);
        if name.text == "bag" {
            let arguments = values.into_iter().zip(numbers).flat_map(<[Typed; 2]>::from);
            return self.apply(Builtin::BagOfCounts, arguments, item.bag(), span);
        }
        self.note_effect(Effect::Chance, span);
        let values = self.apply(Builtin::List, values, item.clone().list(), span);
        let weights = self.apply(Builtin::List, numbers, Ty::Number.list(), span);
        self.apply(Builtin::PickWeighted, [values, weights], item, span)
    }
}

/// How many arguments a function takes, and how they are written.
fn signature(name: &str) -> (RangeInclusive<usize>, &'static str) {
    match name {
        "abs" | "floor" | "ceil" => (1..=1, "(x)"),
        "d" => (1..=1, "(sides)"),
        "chance" => (1..=1, "(p)"),
        "min" | "max" => (1..=usize::MAX, "(a, b)"),
        "bag" => (0..=2, "([1, 1, 2])`, `bag(1..13, 4)` or `bag(\"red\": 2, \"blue\": 3)"),
        "pick" => (1..=2, "([1, 1, 2])` or `pick(\"hit\": 0.3, \"miss\": 0.7)"),
        "choose" | "oppose" => (1..=1, "([\"one option\", \"another\"])"),
        "count" | "position" => (2..=2, "(xs, value)"),
        "zip" => (2..=2, "(xs, ys)"),
        "get" => (3..=3, "(m, key, otherwise)"),
        "keys" | "values" => (1..=1, "(m)"),
        "highest" | "lowest" | "subsets" => (1..=2, "(xs, n)"),
        "repeat" => (2..=2, "(value, n)"),
        "roll" => (2..=2, "(3, d6)"),
        "draw" => (1..=2, "(b)` or `draw(b, n)"),
        "add" => (2..=3, "(b, value)` or `add(b, value, n)"),
        "remove" => (2..=2, "(b, value)"),
        "push" => (2..=2, "(xs, value)"),
        _ => (1..=1, "(xs)"),
    }
}
