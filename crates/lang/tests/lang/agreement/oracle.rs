//! The engine's exact answer against the enumerator's.

use dashu_ratio::RBig;
use oddsmith_core::Figure;
use oddsmith_lang::solution::{BestPlay, Failure, Output, Solution};
use oddsmith_lang::tree::Program;

use super::figures::{bounds, is_zero, shown, value};
use super::{Confirmed, Verdict};
use crate::naive::{Answer, Estimate, Plays, Value};

/// Room for the rounding in the enumerator's doubles.
const SLACK: f64 = 1e-11;
/// The limits of the manual that a model with few states can meet, if it has an extreme number.
const STATED_LIMITS: [&str; 2] = ["a tally that is too large or too fine", "may be at most 10^18"];

pub fn judge(
    source: &str,
    program: &Program,
    plays: &Plays,
    answer: &Result<Solution, Failure>,
) -> Verdict<Confirmed> {
    let solution = match answer {
        Ok(solution) => solution,
        Err(Failure::Fault { remark, .. }) => return judge_fault(program, plays, &remark.message),
        Err(failure) => {
            let is_stated = matches!(failure, Failure::Limit { limit, .. }
                if STATED_LIMITS.iter().any(|words| limit.message.contains(words)) && has_extreme_number(source));
            ensure!(!plays.is_complete() || is_stated, "a model with few states got {failure:?}");
            return Ok(Confirmed::Not);
        }
    };
    let explored = solution.outputs.iter().all(|output| is_zero(&output.rest));
    ensure!(!(plays.has_fault() && (explored || plays.is_complete())), "a fault was missed");
    if plays.is_finite() {
        let naive = plays.answer();
        ensure!(naive.discarded != RBig::ONE, "an answer, though every play is discarded");
        return equals(solution, &naive).map(|()| Confirmed::Exactly);
    }
    ensure!(explored || !plays.is_complete(), "a model with few states has a rest");
    solution.outputs.iter().try_for_each(adds_up)?;
    if let Some(best) = &solution.best_play {
        return judge_best(best, &solution.outputs[0], plays);
    }
    let estimate = plays.estimate();
    for (index, output) in solution.outputs.iter().enumerate() {
        fits(output, index, &estimate)
            .map_err(|complaint| format!("{}: {complaint}", output.name))?;
    }
    Ok(if estimate.rest < 1e-6 { Confirmed::Closely } else { Confirmed::Loosely })
}

/// Whether a model writes a power, or a number of 2^28 or more, without which it is within those limits.
fn has_extreme_number(source: &str) -> bool {
    let mut numbers = source
        .split(|symbol: char| !symbol.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok());
    source.contains("**") || numbers.any(|number: f64| number >= f64::from(1 << 28))
}

/// Each reason for refusing a model is accepted only of a model that it can be true of.
fn judge_fault(program: &Program, plays: &Plays, message: &str) -> Verdict<Confirmed> {
    let says = |words: &str| message.contains(words);
    if plays.has_fault() || says("overflow") && plays.overflows() {
        return Ok(Confirmed::Exactly);
    }
    if says("no play satisfies") {
        ensure!(!plays.any_ends(), "a play is kept, but: {message}");
        return Ok(if plays.is_finite() { Confirmed::Exactly } else { Confirmed::Loosely });
    }
    let unbounded = says("the best value is") || says("no end of them");
    let may_be_true =
        unbounded && !plays.is_complete() || says("rises and falls") && !plays.is_finite();
    if program.goal.is_some() && may_be_true {
        return Ok(Confirmed::Not);
    }
    if !plays.is_complete() {
        if Plays::stumbles_on_a_fault(program) {
            return Ok(Confirmed::Loosely);
        }
        let more = Plays::graph(program, 100_000);
        // A number that is still growing where the enumerator stops may pass any limit.
        if more.has_fault() || more.overflows() || says("overflow") && !more.is_complete() {
            return Ok(Confirmed::Loosely);
        }
    }
    Err(format!("a fault that the enumerator does not find: {message}"))
}

fn judge_best(best: &BestPlay, first: &Output, plays: &Plays) -> Verdict<Confirmed> {
    let Some((expected, unfinished)) = plays.best_value() else { return Ok(Confirmed::Loosely) };
    let slack = (1e-9 + 100.0 * unfinished) * (1.0 + plays.largest(0) + expected.abs());
    let near = |figure: &Figure| {
        matches!(figure, Figure::Partial(_)) || (value(figure) - expected).abs() < slack
    };
    ensure!(near(&best.value), "best play is worth {expected}, not {}", shown(&best.value));
    let mean = first.mean.as_ref();
    let is_mean = mean.is_some_and(near) || !is_zero(&first.endless);
    ensure!(is_mean, "the mean is {expected}, not {:?}", mean.map(shown));
    Ok(Confirmed::Closely)
}

fn equals(solution: &Solution, naive: &Answer) -> Verdict {
    for (index, output) in solution.outputs.iter().enumerate() {
        let (name, expected) = (&output.name, naive.distribution(index));
        let found: Vec<_> =
            output.outcomes.iter().map(|(v, p)| format!("{v}: {}", shown(p))).collect();
        let exact = expected.iter().map(|(value, p)| (value.clone(), Figure::Exact(p.clone())));
        let mut own: Vec<_> =
            output.outcomes.iter().map(|(value, p)| (Value::from(value), p.clone())).collect();
        // To the enumerator a record is a tuple, which has another place among other kinds.
        own.sort_by(|a, b| a.0.cmp(&b.0));
        ensure!(exact.eq(own), "{name} is {}, not {}", crate::listed(expected), found.join(", "));
        ensure!(
            is_zero(&output.rest) && is_zero(&output.endless),
            "{name} has a rest or is endless"
        );
        let moments =
            naive.moments(index).map(|(m, v)| (Figure::Exact(m), Figure::Exact(v))).unzip();
        let found = (output.mean.clone(), output.variance.clone());
        ensure!(found == moments, "the moments of {name} are {moments:?}, not {found:?}");
    }
    if let Some(best) = &solution.best_play {
        ensure!(Some(&best.value) == solution.outputs[0].mean.as_ref(), "the goal is not the mean");
    }
    Ok(())
}

pub fn adds_up(output: &Output) -> Verdict {
    let shares = output.outcomes.iter().map(|(_, p)| p).chain([&output.rest, &output.endless]);
    let total: f64 = shares.map(value).sum();
    ensure!((total - 1.0).abs() < 1e-9, "{} adds up to {total}", output.name);
    ensure!(output.outcomes.is_sorted_by(|a, b| a.0 < b.0), "the outcomes do not ascend");
    Ok(())
}

fn fits(output: &Output, index: usize, naive: &Estimate) -> Verdict {
    let kept = 1.0 - naive.discarded;
    let slack = SLACK + 1e-14 / kept;
    let possible = |what: &str, mass: f64, figure: &Figure| {
        let (least, most) = (mass / kept, (mass + naive.rest) / kept);
        let (low, high) = bounds(figure);
        ensure!(
            low <= most + slack && least - slack <= high,
            "{what} has a chance from {least} to {most}, not {}",
            shown(figure)
        );
        Ok(())
    };
    let mut unlisted = naive.outputs[index].clone();
    for (outcome, figure) in &output.outcomes {
        possible(&outcome.to_string(), unlisted.remove(&outcome.into()).unwrap_or(0.0), figure)?;
    }
    possible("endless play", naive.endless, &output.endless)?;
    let missing = unlisted.values().sum::<f64>() / kept;
    ensure!(
        missing <= bounds(&output.rest).1 * (1.0 + 1e-6) + 1e-200,
        "{missing} is neither listed nor rest"
    );

    let numbers =
        naive.outputs[index].iter().map(|(v, p)| Some((v.as_number()?.to_f64().value(), *p)));
    let Some(numbers) = numbers.collect::<Option<Vec<(f64, f64)>>>() else {
        ensure!(output.mean.is_none(), "it has a mean, but not only numbers");
        return Ok(());
    };
    let ended: f64 = numbers.iter().map(|(_, p)| p).sum();
    // The enumerator's estimate is in doubles, and has no moments of numbers beyond them.
    let is_beyond = |(x, _): &(_, _)| {
        oddsmith_core::Value::as_number(x).is_some_and(|x| x.to_f64().powi(2).is_infinite())
    };
    if naive.rest > 1e-6 || ended < 1e-3 || output.outcomes.iter().any(is_beyond) {
        return Ok(());
    }
    let mean = numbers.iter().map(|(x, p)| x * p).sum::<f64>() / ended;
    let variance = numbers.iter().map(|(x, p)| (x - mean).powi(2) * p).sum::<f64>() / ended;
    // The plays that were cut may end somewhat further out than any that was followed.
    let largest = numbers.iter().fold(1.0, |largest, (x, _)| x.abs().max(largest));
    for (power, expected, found) in [(1, mean, &output.mean), (2, variance, &output.variance)] {
        let slack = (SLACK + 100.0 * naive.rest / ended) * largest.powi(power);
        let near = |figure: &Figure| {
            // Only bounds can allow for plays that were not explored.
            let (low, high) =
                if is_zero(&output.rest) { (value(figure), value(figure)) } else { bounds(figure) };
            matches!(figure, Figure::Partial(_)) || (low - slack..=high + slack).contains(&expected)
        };
        let shown = found.as_ref().map(shown);
        ensure!(found.as_ref().is_some_and(near), "a moment is {expected}, not {shown:?}");
    }
    Ok(())
}
