//! A label that nearly matches.
//!
//! ```text
//! let c = pick(["heads", "tails"])
//! c == "Heads"
//! ```
//!
//! Each variable gets the set of labels that can be anywhere inside it, at any time. A comparison
//! is refused if a label on one side is missing on the other, which has one spelt nearly alike,
//! unless the model shows that it tells such labels apart.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::likeness::{Likeness, are_numbered, likeness, plain};
use super::values::Facts;
use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::tree::{Builtin, Expr, Kind, Node, Span};

/// How many labels may be put into sets, and pairs of them compared.
const ALLOWANCE: usize = 1_000_000;

type Set<'p> = BTreeSet<&'p str>;

pub fn find(facts: &Facts, set: &[&str], found: &mut Diagnostics) {
    let Some(mut labels) = Labels::new(facts) else { return };
    let mut comparisons = Vec::new();
    for expr in facts.program.all() {
        if let Some(sides) = compared(expr) {
            let (Some(a), Some(b)) = (labels.of(sides[0]), labels.of(sides[1])) else { return };
            comparisons.push((sides, [a, b]));
        } else if let Some(error) = labels.digits_in_order(expr) {
            found.push(error);
        }
    }
    let matched = comparisons.iter().flat_map(|(_, [a, b])| a.intersection(b)).copied().collect();
    let mut judge = Judge::new(facts, set, matched, labels.allowance);
    for (sides, sets) in &comparisons {
        judge.comparison(sides, sets).into_iter().for_each(|error| found.push(error));
    }
}

fn holds_labels(kind: &Kind) -> bool {
    match kind {
        Kind::Number | Kind::Bool | Kind::Nothing => false,
        Kind::Tuple(parts) => parts.iter().any(holds_labels),
        Kind::List(item) | Kind::Bag(item) => holds_labels(item),
        _ => true,
    }
}

/// The two sides of a test for equal labels; one that is written out comes second.
fn compared(expr: &Expr) -> Option<[&Expr; 2]> {
    use Builtin::{Count, Eq, In, Ne};
    let Node::Apply(Eq | Ne | In | Count, sides) = &expr.node else { return None };
    let [a, b] = &sides[..] else { return None };
    holds_labels(&a.kind).then(|| if written(b).is_empty() { [b, a] } else { [a, b] })
}

/// The labels that are written out in a label, or in a list, tuple or bag of them.
fn written(expr: &Expr) -> Vec<(&str, Span)> {
    use Builtin::{BagOfCounts, BagOfItems, List, Tuple};
    match &expr.node {
        Node::Label(label) => vec![(label, expr.span)],
        Node::Block(statements) => statements.last().map(written).unwrap_or_default(),
        Node::Apply(List | Tuple | BagOfCounts | BagOfItems, items) => {
            items.iter().flat_map(written).collect()
        }
        _ => Vec::new(),
    }
}

/// The labels that each variable, function and global can hold or give.
struct Labels<'a, 'p> {
    facts: &'a Facts<'p>,
    /// Variables first, then functions, then globals.
    sets: Vec<Set<'p>>,
    allowance: usize,
}

impl<'a, 'p> Labels<'a, 'p> {
    fn new(facts: &'a Facts<'p>) -> Option<Self> {
        let results = facts.program.functions.iter().map(|function| {
            let returned = function.body.all().filter_map(|expr| match &expr.node {
                Node::Return(value) => Some(&**value),
                _ => None,
            });
            returned.chain([&function.body]).collect()
        });
        let globals = facts.program.globals.iter().map(|global| vec![&global.value]);
        let sources: Vec<Vec<&Expr>> =
            facts.stored.iter().cloned().chain(results).chain(globals).collect();
        let mut labels =
            Labels { facts, sets: vec![Set::new(); sources.len()], allowance: ALLOWANCE };
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (holder, values) in sources.iter().enumerate() {
                for value in values.iter().filter(|value| holds_labels(&value.kind)) {
                    for label in labels.of(value)? {
                        grew |= labels.sets[holder].insert(label);
                    }
                }
            }
        }
        Some(labels)
    }

    /// `None` once the allowance is spent.
    fn of(&mut self, expr: &'p Expr) -> Option<Set<'p>> {
        let program = self.facts.program;
        let (functions, mut pending, mut labels) =
            (program.variables.len(), vec![expr], Set::new());
        while let Some(expr) = pending.pop() {
            let mut holder = None;
            match &expr.node {
                _ if !holds_labels(&expr.kind) => {}
                Node::Label(label) => drop(labels.insert(label)),
                Node::Var(var) => holder = Some(var.0),
                Node::Change(_, place, _) => holder = Some(place.var.0),
                Node::Call(function, _) => holder = Some(functions + function),
                Node::Global(global) => holder = Some(functions + program.functions.len() + global),
                Node::Block(statements) => pending.extend(statements.last()),
                Node::Comprehension(item, _) => pending.push(item),
                Node::Apply(Builtin::Sub, operands) => pending.push(&operands[0]),
                _ => pending.extend(expr.children()),
            }
            let held = holder.map(|holder| &self.sets[holder]);
            self.allowance = self.allowance.checked_sub(1 + held.map_or(0, Set::len))?;
            labels.extend(held.into_iter().flatten());
        }
        Some(labels)
    }

    /// Labels that are numbers, put in order: "10" comes before "9".
    fn digits_in_order(&mut self, expr: &'p Expr) -> Option<Diagnostic> {
        use Builtin::{Ge, Greatest, Gt, Highest, Le, Least, Lowest, Lt, Max, Min};
        let Node::Apply(
            Lt | Le | Gt | Ge | Min | Max | Least | Greatest | Highest | Lowest,
            operands,
        ) = &expr.node
        else {
            return None;
        };
        let mut labels = Set::new();
        for operand in operands {
            if operand.kind == Kind::Label || *operand.kind.item() == Kind::Label {
                labels.append(&mut self.of(operand)?);
            }
        }
        let numbers = labels.iter().filter_map(|label| Some((label, label.parse::<u64>().ok()?)));
        let numbers: Vec<_> = numbers.collect();
        let pair = numbers.windows(2).find(|pair| pair[0].1 > pair[1].1)?;
        let message = format!(
            "labels are ordered as words, so \"{}\" is less than \"{}\"",
            pair[0].0, pair[1].0
        );
        let help = "write ranks as numbers, without quotes: `2..14`, with 11 to 14 for jack to ace";
        Some(Diagnostic::error(message, expr.span).with_help(help))
    }
}

/// What the text shows of one label.
#[derive(Default)]
struct Seen<'p> {
    plain: Vec<char>,
    span: Span,
    /// The lists and chains of tests that it is written in.
    groups: HashSet<usize>,
    /// The param that holds it, and whether that was set.
    param: Option<(&'p str, bool)>,
}

struct Judge<'p> {
    seen: HashMap<&'p str, Seen<'p>>,
    /// The labels that some comparison can find equal.
    matched: HashSet<&'p str>,
    /// The plain forms that two labels written side by side share, as "Aa" and "aa" do.
    told_apart: HashSet<Vec<char>>,
    allowance: usize,
}

impl<'p> Judge<'p> {
    fn new(facts: &Facts<'p>, set: &[&str], matched: HashSet<&'p str>, allowance: usize) -> Self {
        let mut seen: HashMap<&str, Seen> = HashMap::new();
        for expr in facts.program.all() {
            if let Node::Label(label) = &expr.node {
                let first = || Seen { plain: plain(label), span: expr.span, ..Seen::default() };
                seen.entry(label).or_insert_with(first);
            }
        }
        for param in facts.program.globals.iter().filter(|global| global.is_param) {
            for (label, _) in written(&param.value) {
                seen.entry(label).or_default().param =
                    Some((&param.name, set.contains(&&*param.name)));
            }
        }
        let mut told_apart = HashSet::new();
        for (index, group) in groups(facts).into_iter().enumerate() {
            let mut forms = HashSet::new();
            for label in group {
                let seen = seen.entry(label).or_default();
                seen.groups.insert(index);
                if !forms.insert(seen.plain.clone()) {
                    told_apart.insert(seen.plain.clone());
                }
            }
        }
        Judge { seen, matched, told_apart, allowance }
    }

    fn comparison(
        &mut self,
        sides: &[&Expr; 2],
        [held, asked]: &[Set<'p>; 2],
    ) -> Option<Diagnostic> {
        for &absent in asked.difference(held) {
            self.allowance = self.allowance.checked_sub(held.len())?;
            let mut near = held.iter().filter(|present| self.are_confused(absent, present));
            // With two such labels it is one more of a family: "bat", "bag", "bar".
            if let (Some(present), None) = (near.next(), near.next())
                && !asked.contains(present)
            {
                return Some(self.error(sides[1], absent, present));
            }
        }
        None
    }

    fn are_confused(&self, absent: &str, present: &str) -> bool {
        let (a, b) = (&self.seen[absent], &self.seen[present]);
        let is_option = a.param.is_some() || b.param.is_some();
        // A label that matches somewhere is a real one; a very short one is then left alone.
        let is_real = self.matched.contains(absent);
        if is_real && (self.matched.contains(present) || a.plain.len() <= 2) {
            return false;
        }
        let alike = match likeness(&a.plain, &b.plain) {
            Some(Likeness::Form) => !self.told_apart.contains(&a.plain),
            // Comparing a param with a label is how a model offers another option.
            Some(_) if is_option && self.matched.contains(present) => false,
            Some(Likeness::Near) if is_option => false,
            Some(_) => !are_numbered(absent, present),
            None => false,
        };
        alike && a.groups.is_disjoint(&b.groups)
    }

    fn error(&self, side: &Expr, absent: &str, present: &str) -> Diagnostic {
        let here = written(side).into_iter().find(|(label, _)| *label == absent);
        let here = here.map_or(self.seen[absent].span, |(_, span)| span);
        let there = self.seen[present].span;
        for (given, wanted, at) in [(present, absent, here), (absent, present, there)] {
            if let Some((param, true)) = self.seen[given].param
                && !self.matched.contains(given)
            {
                let message = format!(
                    "cannot set `{param}` to {}: the model has no such label",
                    shown(given)
                );
                let error = Diagnostic::error(message, None).with_note(at, "it has this one");
                return Diagnostic {
                    setting: true,
                    ..error.with_help(format!("write `{}`", shown(wanted)))
                };
            }
        }
        let message = format!("{} is never equal to {}", shown(absent), shown(present));
        Diagnostic::error(message, here).with_note(there, "it is compared with this").with_help(
            format!(
                "spell them alike: write `{}` in both places, or `{}`",
                shown(present),
                shown(absent)
            ),
        )
    }
}

/// The labels that are written side by side: in one list, or in the tests or the branches of one
/// chain of `if`, `or` or `match`.
fn groups<'p>(facts: &Facts<'p>) -> Vec<Set<'p>> {
    let names = |expr: &'p Expr| written(expr).into_iter().map(|(label, _)| label);
    let (mut groups, mut done) = (Vec::new(), HashSet::new());
    for expr in facts.program.all() {
        let (mut tests, mut values, mut pending) = (Set::new(), Set::new(), Vec::new());
        match &expr.node {
            Node::If(..) if !done.contains(&expr.address()) => pending.push(expr),
            Node::Apply(Builtin::List | Builtin::BagOfCounts, _) => values.extend(names(expr)),
            _ => {}
        }
        while let Some(link) = pending.pop() {
            if matches!(link.node, Node::If(..)) {
                done.insert(link.address());
                pending.extend(link.children());
            } else if let Some([_, asked]) = compared(link) {
                tests.extend(names(asked));
            } else {
                values.extend(names(link));
            }
        }
        groups.extend([tests, values].into_iter().filter(|group| group.len() > 1));
    }
    groups
}

/// A label in quotes, with what cannot be seen in it spelt out.
fn shown(label: &str) -> String {
    let letter = |c: char| match c {
        _ if c != ' ' && (c.is_whitespace() || plain(&c.to_string()).is_empty()) => {
            format!("\\u{:04x}", c as u32)
        }
        '"' | '\\' => format!("\\{c}"),
        _ => c.to_string(),
    };
    format!("\"{}\"", excerpt(label).chars().map(letter).collect::<String>())
}
