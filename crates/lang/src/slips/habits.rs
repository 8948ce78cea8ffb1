//! What means one thing in Python, JavaScript or a spreadsheet, and silently another here.

use oddsmith_core::Ratio;

use super::values::{Facts, same};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Builtin, Change, Expr, Kind, Node, Step};

pub fn find(facts: &Facts, found: &mut Diagnostics) {
    let rules = [
        countdown,
        from_the_end,
        negative_index,
        pools_in_order,
        die_below_one,
        count_first,
        covered_test,
        idle_test,
    ];
    for expr in facts.program.all() {
        rules.iter().filter_map(|rule| rule(facts, expr)).for_each(|said| found.push(said));
    }
}

fn number(expr: &Expr) -> Option<Ratio> {
    match &expr.node {
        Node::Number(number) => Some(number.clone()),
        Node::Apply(Builtin::Div, pair) => number(&pair[0])?.checked_div(&number(&pair[1])?),
        _ => None,
    }
}

/// `for i in 10..1`, which has no round.
fn countdown<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    let range = match &expr.node {
        Node::Apply(Builtin::In, operands) => &operands[1],
        _ => expr.gone_through()?.1,
    };
    let Node::Apply(Builtin::Range, ends) = &range.node else { return None };
    // `1..n` may be empty for some `n`, and `1..0` is the usual empty range.
    let to = number(&ends[1])?;
    let from =
        number(&ends[0]).or(number(facts.definition(&ends[0])).filter(|_| to <= Ratio::ONE))?;
    if from <= to || from <= Ratio::ONE || number(&ends[0]).is_none() && from <= Ratio::whole(2) {
        return None;
    }
    let upward = format!("{}..{}", facts.quote(&ends[1]), facts.quote(&ends[0]));
    let error = Diagnostic::error("this range is empty, since a range only counts up", range.span);
    Some(error.with_help(format!("write `{upward}`, or to count down `reverse({upward})`")))
}

/// `xs[1..-1]`, which is empty.
fn from_the_end<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    let Node::Apply(Builtin::Slice, operands) = &expr.node else { return None };
    let back = number(&operands[2])?.as_whole().filter(|end| *end < 0)?.unsigned_abs();
    let (list, from) = (facts.quote(&operands[0]), facts.quote(&operands[1]));
    let error = Diagnostic::error("an index does not count from the end", operands[2].span);
    Some(error.with_help(format!(
        "write `{list}[{from}..{list}.size() - {back}]`, or to stop before that item as Python does \
         `{list}[{from}..{list}.size() - {}]`",
        back + 1
    )))
}

/// `xs[-1]`, which would be a fault in any play that gets to it.
fn negative_index<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    let (list, index) = match &expr.node {
        Node::Apply(Builtin::Index, operands) => (facts.quote(&operands[0]), &operands[1]),
        _ => expr.places().into_iter().find_map(|place| match place.path.first()? {
            Step::Index(index) => Some((facts.name(place.var), index)),
            Step::Field(_) | Step::Key(_) => None,
        })?,
    };
    let back = number(index)?.as_whole().filter(|index| *index < 0)?.unsigned_abs();
    let error = Diagnostic::error("an index does not count from the end", index.span);
    Some(error.with_help(format!("write `{list}[{list}.size() - {back}]`")))
}

/// `roll(2, d6) > roll(2, d6)`, which the lowest dice decide.
fn pools_in_order<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    use Builtin::{Ge, Gt, Le, Lt};
    let Node::Apply(operator @ (Lt | Le | Gt | Ge), pair) = &expr.node else { return None };
    let is_pool = |side: &'p Expr| {
        let count = match &facts.definition(side).node {
            Node::Roll(count, _) => &**count,
            Node::Change(Change::DrawMany, _, count) => &count[0],
            _ => return false,
        };
        *side.kind.item() == Kind::Number && number(count) != Some(Ratio::ONE)
    };
    if !pair.iter().all(is_pool) {
        return None;
    }
    let sign = [(Lt, "<"), (Le, "<="), (Gt, ">")].into_iter().find(|(known, _)| known == operator);
    let (a, sign, b) =
        (facts.quote(&pair[0]), sign.map_or(">=", |(_, sign)| sign), facts.quote(&pair[1]));
    let error = Diagnostic::error("this compares two pools by their lowest items", expr.span);
    Some(error.with_help(format!(
        "for their totals write `{a}.sum() {sign} {b}.sum()`; for their highest items \
         `{a}.max() {sign} {b}.max()`; item by item from the lowest `{a}.sorted() {sign} {b}.sorted()`"
    )))
}

/// `d100 < 0.3`, as with a random number from 0 to 1.
fn die_below_one<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    use Builtin::{Ge, Gt, Le, Lt};
    let Node::Apply(operator @ (Lt | Le | Gt | Ge), pair) = &expr.node else { return None };
    let Node::Dice(dice) = &facts.definition(&pair[0]).node else { return None };
    let p = number(facts.definition(&pair[1]))?;
    if dice.low < 1 || dice.count < 1 || p <= Ratio::ZERO || p >= Ratio::ONE {
        return None;
    }
    let not = if matches!(operator, Lt | Le) { "" } else { "not " };
    let error = Diagnostic::error("a die shows whole numbers from 1, never a fraction", expr.span);
    Some(error.with_help(format!("write `{not}chance({})`", facts.quote(&pair[1]))))
}

/// `sum(repeat(3, d6))`, with the count first as in `roll`.
fn count_first<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    use Builtin::{Greatest, Least, Sum};
    let Node::Apply(Sum | Least | Greatest, list) = &expr.node else { return None };
    let Node::Apply(Builtin::Repeat, pair) = &list[0].node else { return None };
    number(&pair[0])?
        .as_whole()
        .filter(|count| *count > 1 && matches!(pair[1].node, Node::Dice(_)))?;
    let (n, die) = (facts.quote(&pair[0]), facts.quote(&pair[1]));
    let error =
        Diagnostic::error(format!("this is a list of {n}s, as long as one roll"), list[0].span);
    Some(error.with_help(format!(
        "for {n} dice write `roll({n}, {die})`; for that list write `[{n} for _ in 1..{die}]`"
    )))
}

/// The numbers that pass a test. An end is a number and a nudge off it: `> 3` starts at `(3, 1)`.
#[derive(Clone)]
struct Interval {
    low: (Ratio, i8),
    high: (Ratio, i8),
}

/// What a test such as `x >= 10` or `3..5 =>` looks at, and the numbers that pass it.
fn interval(test: &Expr) -> Option<(&Expr, Interval)> {
    let (lowest, highest) = ((Ratio::whole(i64::MIN + 1), -1), (Ratio::whole(i64::MAX), 1));
    match &test.node {
        Node::Apply(operator, pair) if pair.len() == 2 => {
            let bound = number(&pair[1])?;
            let (low, high) = match operator {
                Builtin::Eq => ((bound.clone(), 0), (bound, 0)),
                Builtin::Lt => (lowest, (bound, -1)),
                Builtin::Le => (lowest, (bound, 0)),
                Builtin::Gt => ((bound, 1), highest),
                Builtin::Ge => ((bound, 0), highest),
                _ => return None,
            };
            Some((&pair[0], Interval { low, high }))
        }
        Node::If(left, right, no) if matches!(no.node, Node::Bool(false)) => {
            let ((subject, a), (other, b)) = (interval(left)?, interval(right)?);
            let both = Interval { low: a.low.max(b.low), high: a.high.min(b.high) };
            same(subject, other).then_some((subject, both))
        }
        _ => None,
    }
}

/// `if x >= 10 { … } else if x >= 20 { … }`, where the first test leaves nothing for a later one.
fn covered_test<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    let Node::If(first, yes, no) = &expr.node else { return None };
    let is_or = matches!(yes.node, Node::Bool(true)) && yes.span == expr.span;
    let (subject, taken) = interval(first).filter(|_| !is_or)?;
    let mut rest = no;
    while let Node::If(test, _, no) = &rest.node
        && !facts.has_effect(test)
    {
        if let Some((other, wanted)) = interval(test)
            && same(subject, other)
            && taken.low <= wanted.low
            && wanted.high <= taken.high
        {
            let error = Diagnostic::error("this branch is never reached", test.span)
                .with_note(first.span, "every value that would pass it is taken here");
            let help =
                format!("the first test that holds wins, so put `{}` first", facts.quote(test));
            return Some(error.with_help(help));
        }
        rest = no;
    }
    None
}

/// `while die != 6 { … }`, where nothing rolls `die` again. The answer shows it as endless play.
fn idle_test<'p>(facts: &Facts<'p>, expr: &'p Expr) -> Option<Diagnostic> {
    let Node::Loop(round) = &expr.node else { return None };
    let Node::If(test, body, leave) = &round.node else { return None };
    let read: Vec<_> = test.all().flat_map(Expr::named).collect();
    let name = facts.name(*read.first()?);
    let moves_on = |part: &Expr| {
        matches!(part.node, Node::Break | Node::Return(_))
            || facts.steers(part)
            || part.places().iter().any(|place| read.contains(&place.var))
    };
    let is_idle = matches!(leave.node, Node::Break)
        && !facts.has_chance(test)
        && !facts.has_effect(test)
        && !body.children().is_empty()
        && !body.all().any(moves_on);
    is_idle.then(|| {
        Diagnostic::warning("once this holds, the loop never ends", test.span).with_help(format!(
            "a variable keeps its value: give `{name}` a new one inside the loop"
        ))
    })
}
