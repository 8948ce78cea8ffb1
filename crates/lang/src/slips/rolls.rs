//! One roll used as several: a variable or an argument holds what was rolled, not the die.
//!
//! ```text
//! fn adv(die) { max(die, die) }
//! adv(d20)
//! ```
//!
//! Using one roll twice is sound where it does something, as in `x + x` or `repeat(x, 3)`.

use super::values::{Facts, same};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Builtin, Change, Clause, Expr, Function, Kind, Node, VarId};

/// How many variables a roll is followed through.
const LONGEST_TRAIL: usize = 8;

pub fn find(facts: &Facts, found: &mut Diagnostics) {
    let mut reads = vec![0; facts.program.variables.len()];
    for expr in facts.program.all() {
        if let Node::Var(var) = expr.node {
            reads[var.0] += 1;
        }
    }
    let rolls = Rolls { facts, reads };
    for expr in facts.program.all() {
        if found.is_full() {
            return;
        }
        let said = match &expr.node {
            Node::Roll(count, die) => rolls.fixed_die(expr, count, die),
            _ => rolls.copied_roll(expr).or_else(|| rolls.against_itself(expr)),
        };
        said.into_iter().for_each(|one| found.push(one));
    }
}

struct Rolls<'a, 'p> {
    facts: &'a Facts<'p>,
    /// How many times each variable is read in the text.
    reads: Vec<usize>,
}

fn is_dice(expr: &Expr) -> bool {
    matches!(expr.node, Node::Dice(_) | Node::Apply(Builtin::Die, _))
}

fn is_number(expr: &Expr, test: impl Fn(i64) -> bool) -> bool {
    matches!(&expr.node, Node::Number(number) if number.as_whole().is_some_and(test))
}

impl<'p> Rolls<'_, 'p> {
    /// A variable that `expr` reads, and the roll that it was given.
    fn held_roll(&self, expr: &Expr) -> Option<(VarId, &'p Expr)> {
        let mut read = expr.all().filter_map(|part| match part.node {
            Node::Var(var) if !self.facts.name(var).is_empty() => Some(var),
            _ => None,
        });
        read.find_map(|var| {
            let mut holder = var;
            for _ in 0..LONGEST_TRAIL {
                let stored = &self.facts.stored[holder.0];
                if let Some(roll) = stored.iter().find(|value| self.facts.has_chance(value)) {
                    return Some((var, *roll));
                }
                let Node::Var(earlier) = stored.first()?.node else { return None };
                holder = earlier;
            }
            None
        })
    }

    fn owner(&self, param: VarId) -> Option<&'p Function> {
        self.facts.program.functions.iter().find(|function| function.params.contains(&param))
    }

    /// The error for `expr`, which uses the one roll in `var` as several.
    fn held(&self, expr: &Expr, (var, roll): (VarId, &Expr), once: Option<String>) -> Diagnostic {
        let (facts, name) = (self.facts, self.facts.name(var));
        let (fresh, heading) = match self.owner(var) {
            Some(function) => {
                let param = |param: &VarId| {
                    format!("{}{}", facts.name(*param), if *param == var { "()" } else { "" })
                };
                let params: Vec<String> = function.params.iter().map(param).collect();
                (format!("{name}()"), format!("`fn {}({})` and ", function.name, params.join(", ")))
            }
            None => match roll.node {
                Node::Apply(..)
                    if facts.text(roll).contains(' ') && !facts.text(roll).ends_with(')') =>
                {
                    (format!("({})", facts.quote(roll)), String::new())
                }
                _ => (facts.quote(roll).to_string(), String::new()),
            },
        };
        let respelt = self.respelt(expr, var, &fresh);
        let once = once.map(|once| format!("; for the same roll each time write `{once}`"));
        Diagnostic::error(format!("`{name}` is one roll, the same wherever it is used"), expr.span)
            .with_note(roll.span, "it is rolled once, here")
            .with_help(format!(
                "to roll afresh each time write {heading}`{respelt}`{}",
                once.unwrap_or_default()
            ))
    }

    /// The text of `expr` with `fresh` wherever it reads `var`.
    fn respelt(&self, expr: &Expr, var: VarId, fresh: &str) -> String {
        let mut text = self.facts.quote(expr).to_string();
        let reads = expr.all().filter(|part| matches!(part.node, Node::Var(read) if read == var));
        let mut spans: Vec<_> = reads.map(|read| read.span).collect();
        spans.sort();
        spans.dedup();
        for span in spans.into_iter().rev().filter(|span| span.start >= expr.span.start) {
            let range =
                (span.start - expr.span.start) as usize..(span.end - expr.span.start) as usize;
            if text.get(range.clone()).is_some() {
                text.replace_range(range, fresh);
            }
        }
        text
    }

    /// `roll(3, x)` and `roll(3, 6)`.
    fn fixed_die(&self, roll: &Expr, count: &Expr, die: &Expr) -> Option<Diagnostic> {
        let facts = self.facts;
        if facts.has_chance(die) || is_number(count, |count| count <= 1) {
            return None;
        }
        let (n, text) = (facts.quote(count), facts.quote(die));
        let once = format!("bag([{text}], {n})");
        if let Some(held) = self.held_roll(die) {
            return Some(self.held(roll, held, Some(once)));
        }
        let message = "every die of this `roll` shows the same value";
        let value = facts.definition(die);
        let meant = match (&value.node, &die.kind) {
            // A function may stand for a die in one design and for a fixed number in the next.
            _ if die.contains(|node| matches!(node, Node::Call(..))) => return None,
            _ if !facts.text(roll).contains(facts.text(die)) || text.contains("()") => return None,
            _ if is_number(die, |number| number <= 1) => None,
            _ if is_dice(count) => Some(format!("roll({text}, {n})")),
            (Node::Number(number), _) if number.as_whole().is_none() => {
                Some(format!("roll({n}, chance({text}))"))
            }
            (Node::Apply(Builtin::Div, _), _) => Some(format!("roll({n}, chance({text}))")),
            (_, Kind::Number) => Some(format!("roll({n}, d({text}))")),
            (_, Kind::List(_) | Kind::Bag(_)) => Some(format!("roll({n}, pick({text}))")),
            _ => None,
        };
        let said = match meant {
            Some(meant) => Diagnostic::error(message, die.span).with_help(format!(
                "for dice write `{meant}`; for copies of one value write `{once}`"
            )),
            None => Diagnostic::warning(message, die.span)
                .with_help(format!("for copies of one value write `{once}`")),
        };
        Some(said.with_label("this has no chance in it"))
    }

    /// `repeat(d6, 3)`, and the other ways to make copies of a value.
    fn copied_roll(&self, expr: &Expr) -> Option<Diagnostic> {
        let facts = self.facts;
        let is_several = |count: &Expr| !is_number(count, |count| count <= 1);
        let (value, count, operands) = match &expr.node {
            Node::Apply(Builtin::Repeat, operands) => (&operands[0], &operands[1], &[][..]),
            Node::Apply(Builtin::BagOfItems, operands)
                if let Node::Apply(Builtin::List, items) = &operands[0].node
                    && let [item] = &items[..] =>
            {
                (item, &operands[1], &[][..])
            }
            // Putting back several of what was drawn is an urn model, so here only dice count.
            Node::Apply(Builtin::BagOfCounts, operands)
            | Node::Change(Change::Add, _, operands) => {
                let pair =
                    operands.chunks(2).find(|pair| is_dice(&pair[0]) && is_several(&pair[1]))?;
                (&pair[0], &pair[1], &operands[..])
            }
            _ => return None,
        };
        if !is_several(count) || !facts.has_chance(value) {
            return None;
        }
        let (text, n) = (facts.quote(value), facts.quote(count));
        let fresh = match &expr.node {
            Node::Apply(Builtin::Repeat, _) => format!("write `[{text} for _ in 1..{n}]`"),
            Node::Apply(..) if operands.len() <= 2 && !facts.has_effect(value) => {
                format!("write `roll({n}, {text})`")
            }
            _ => format!("add `bag([{text} for _ in 1..{n}])` to the bag with `+`"),
        };
        let once = facts.quote(expr).replacen(text, "one", 1);
        let error = Diagnostic::error("this is rolled once, and then copied", value.span);
        Some(error.with_help(format!(
            "to roll afresh each time {fresh}; for copies of one roll write `let one = {text}` and \
             then `{once}`"
        )))
    }

    /// `max(x, x)`, and anything else that has a point only if its operands can differ.
    fn against_itself(&self, expr: &'p Expr) -> Option<Diagnostic> {
        use Builtin::*;
        let repeated = match &expr.node {
            Node::Apply(Min | Max | Eq | Ne | Lt | Le | Gt | Ge, pair)
                if same(&pair[0], &pair[1]) =>
            {
                &pair[0]
            }
            // `x - x` is how the manual shows what a variable holds, but a parameter hides it.
            Node::Apply(Sub, pair)
                if same(&pair[0], &pair[1])
                    && matches!(pair[0].node, Node::Var(var) if self.owner(var).is_some()) =>
            {
                &pair[0]
            }
            Node::If(test, yes, no) if expr.kind != Kind::Nothing && same(yes, no) => {
                let (var, _) = self.held_roll(yes)?;
                self.owner(var)
                    .filter(|_| test.all().flat_map(Expr::named).any(|read| read == var))?;
                let name = self.facts.name(var);
                let error = self.held(expr, self.held_roll(yes)?, None);
                return Some(error.with_help(format!(
                    "to roll it again, declare the parameter as `{name}()` and keep the first roll: \
                     `let first = {name}()`"
                )));
            }
            Node::Apply(
                reduction @ (Least | Greatest | Highest | Lowest | Sorted | Sum | Count | Any | All
                | LargestSet | LongestStraight | Distinct | Counts),
                operands,
            ) => self.only_item(&operands[0], *reduction == Sum)?,
            _ => return None,
        };
        let held = self.held_roll(repeated)?;
        let once = match &expr.node {
            Node::Apply(Min | Max | Least | Greatest, _) => {
                Some(self.facts.quote(repeated).to_string())
            }
            Node::Apply(Sum, operands) if let Some((_, rounds)) = operands[0].gone_through() => {
                Some(format!(
                    "size({}) * ({})",
                    self.facts.quote(rounds),
                    self.facts.quote(repeated)
                ))
            }
            _ => None,
        };
        Some(self.held(expr, held, once))
    }

    /// The one value that all items of a list have, if it is written as several.
    fn only_item(&self, list: &'p Expr, is_summed: bool) -> Option<&'p Expr> {
        match &list.node {
            Node::Apply(Builtin::BagOfItems, operands) => self.only_item(&operands[0], is_summed),
            Node::Apply(Builtin::List, items) if !is_summed => {
                let (first, others) = items.split_first()?;
                (!others.is_empty() && others.iter().all(|other| same(first, other)))
                    .then_some(first)
            }
            Node::Comprehension(item, clauses) => {
                let [Clause::For(pattern, rounds)] = &clauses[..] else { return None };
                let counters = pattern.variables();
                let is_fixed = same(item, item)
                    && !item.all().flat_map(Expr::named).any(|var| counters.contains(&var));
                // A roll that is used elsewhere too is meant as a value.
                let (var, _) = self.held_roll(item).filter(|_| is_fixed)?;
                let is_die = self.reads[var.0] == 1 && !self.facts.changes[var.0];
                (is_die && matches!(rounds.node, Node::Apply(Builtin::Range, _))).then_some(item)
            }
            _ => None,
        }
    }
}
