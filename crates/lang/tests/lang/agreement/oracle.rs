//! The engine's exact answer against the enumerator's.

use dashu_ratio::RBig;
use oddsmith_core::Figure;
use oddsmith_lang::solution::{Failure, Output, Solution};
use oddsmith_lang::tree::Program;

use super::figures::{bounds, is_zero, shown, value};
use super::{Confirmed, Verdict};
use crate::naive::{Answer, Estimate, Plays};

const MAX_NODES: usize = 12_000;
/// Room for the rounding in the enumerator's doubles.
const SLACK: f64 = 1e-11;

/// Words in the errors that a model with endlessly many plays may rightly get.
const REFUSALS: &[&str] = &["overflow", "64", "infinite", "stall", "explored completely"];

pub fn judge(program: &Program, answer: &Result<Solution, Failure>) -> Verdict<Confirmed> {
    let tree = Plays::tree(program, MAX_NODES);
    if tree.has_fault() || tree.is_complete() && tree.answer().discarded == RBig::ONE {
        ensure!(
            matches!(answer, Err(Failure::Fault { .. })),
            "no fault, but {:?}",
            answer.as_ref().err()
        );
        return Ok(Confirmed::Exactly);
    }
    if tree.is_complete() {
        let solution = answer.as_ref().map_err(|failure| format!("{failure:?}"))?;
        return equals(solution, &tree.answer()).map(|()| Confirmed::Exactly);
    }
    let graph = Plays::graph(program, MAX_NODES);
    let solution = match answer {
        Ok(solution) => solution,
        Err(Failure::Fault { .. }) if graph.has_fault() => return Ok(Confirmed::Closely),
        Err(Failure::Fault { remark, .. }) => {
            let never_kept = || program.goal.is_none() && graph.estimate().outputs[0].is_empty();
            let allowed = REFUSALS.iter().any(|word| remark.message.contains(word))
                || remark.message.contains("observe") && never_kept();
            ensure!(allowed, "a fault that the enumerator does not find: {}", remark.message);
            return Ok(Confirmed::Not);
        }
        Err(_) => return Ok(Confirmed::Not),
    };
    let explored = solution.outputs.iter().all(|output| is_zero(&output.rest));
    ensure!(!(graph.has_fault() && explored), "a fault was missed");
    solution.outputs.iter().try_for_each(adds_up)?;
    if let Some(best) = &solution.best_play {
        let Some(expected) = graph.best_value() else { return Ok(Confirmed::Loosely) };
        let near = |figure: &Figure| (value(figure) - expected).abs() < 1e-7;
        ensure!(near(&best.value), "best play is worth {expected}, not {}", shown(&best.value));
        let mean = solution.outputs[0].mean.as_ref();
        ensure!(mean.is_some_and(near), "the mean is {expected}, not {:?}", mean.map(shown));
        return Ok(Confirmed::Closely);
    }
    let estimate = graph.estimate();
    for (index, output) in solution.outputs.iter().enumerate() {
        fits(output, index, &estimate)
            .map_err(|complaint| format!("{}: {complaint}", output.name))?;
    }
    Ok(if estimate.rest < 1e-9 { Confirmed::Closely } else { Confirmed::Loosely })
}

fn equals(solution: &Solution, naive: &Answer) -> Verdict {
    for (index, output) in solution.outputs.iter().enumerate() {
        let (name, expected) = (&output.name, naive.distribution(index));
        let found: Vec<_> =
            output.outcomes.iter().map(|(v, p)| format!("{v}: {}", shown(p))).collect();
        let exact = expected.iter().map(|(value, p)| (value.clone(), Figure::Exact(p.clone())));
        ensure!(
            exact.eq(output.outcomes.iter().cloned()),
            "{name} is {}, not {}",
            crate::listed(expected),
            found.join(", ")
        );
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
    let possible = |what: &str, mass: f64, figure: &Figure| {
        let (least, most) = (mass / kept, (mass + naive.rest) / kept);
        let (low, high) = bounds(figure);
        ensure!(
            low <= most + SLACK && least - SLACK <= high,
            "{what} has a chance from {least} to {most}, not {}",
            shown(figure)
        );
        Ok(())
    };
    let mut unlisted = naive.outputs[index].clone();
    for (outcome, figure) in &output.outcomes {
        possible(&outcome.to_string(), unlisted.remove(outcome).unwrap_or(0.0), figure)?;
    }
    possible("endless play", naive.endless, &output.endless)?;
    let missing = unlisted.values().sum::<f64>() / kept;
    ensure!(
        missing <= bounds(&output.rest).1 * (1.0 + 1e-6),
        "{missing} is neither listed nor rest"
    );

    let numbers = naive.outputs[index].iter().map(|(v, p)| Some((v.as_number()?.to_f64(), *p)));
    let Some(numbers) = numbers.collect::<Option<Vec<(f64, f64)>>>() else {
        ensure!(output.mean.is_none(), "it has a mean, but not only numbers");
        return Ok(());
    };
    let ended: f64 = numbers.iter().map(|(_, p)| p).sum();
    if naive.rest > 1e-12 || ended < 1e-3 {
        return Ok(());
    }
    let mean = numbers.iter().map(|(x, p)| x * p).sum::<f64>() / ended;
    let variance = numbers.iter().map(|(x, p)| (x - mean).powi(2) * p).sum::<f64>() / ended;
    for (expected, found) in [(mean, &output.mean), (variance, &output.variance)] {
        let near = |figure: &Figure| {
            matches!(figure, Figure::Partial(_))
                || (value(figure) - expected).abs() < 1e-5 * (1.0 + expected.abs())
        };
        let shown = found.as_ref().map(shown);
        ensure!(found.as_ref().is_some_and(near), "a moment is {expected}, not {shown:?}");
    }
    Ok(())
}
