//! Every other way of asking against the exact answer.

use std::collections::BTreeMap;

use oddsmith_core::Figure;
use oddsmith_lang::solution::{Failure, Mode, Output, Question, Solution};
use oddsmith_lang::tree::Program;

use super::figures::{PRIME, agree, bounds, is_zero, shown, value};
use super::oracle::adds_up;
use super::{Verdict, ask, in_mode};

const PLAYS: u64 = 2_000;

fn questions(program: &Program) -> Vec<Question> {
    let mut questions = [Mode::Auto, Mode::Float, Mode::Modulo(PRIME)].map(in_mode).to_vec();
    for mode in [Mode::Exact, Mode::Float] {
        questions.push(Question { summary: true, ..in_mode(mode) });
    }
    if program.outputs.len() > 1 {
        let only = |output| Question { output: Some(output), ..in_mode(Mode::Exact) };
        questions.extend((0..program.outputs.len()).map(only));
    }
    questions
}

fn described(question: &Question) -> String {
    format!("{:?}, output {:?}, summary {}", question.mode, question.output, question.summary)
}

pub fn all_fault(program: &Program) -> Verdict {
    for question in questions(program) {
        let faults = matches!(ask(program, question.clone()), Err(Failure::Fault { .. }));
        ensure!(faults, "no fault with {}", described(&question));
    }
    Ok(())
}

pub fn agree_with(program: &Program, exact: &Solution) -> Verdict {
    let whole = exact.outputs.iter().all(|output| is_zero(&output.rest));
    for question in questions(program) {
        let asked = described(&question);
        let other = match ask(program, question.clone()) {
            Ok(other) => other,
            // What is only explored to a tolerance has no residue, and may meet a limit.
            Err(_) if !whole && matches!(question.mode, Mode::Modulo(_)) => continue,
            Err(Failure::Limit { .. } | Failure::Cancelled) if !whole => continue,
            Err(failure) => return Err(format!("{asked}: {failure:?}")),
        };
        if let (Some(exact), Some(other)) = (&exact.best_play, &other.best_play) {
            let (a, b) = (&exact.value, &other.value);
            ensure!(agree(a, b), "{asked}: the goal is {}, not {}", shown(a), shown(b));
        }
        // In floats, options that are too close to separate may be taken either way.
        if question.mode == Mode::Float && other.best_play.is_some() && !other.warnings.is_empty() {
            continue;
        }
        let expected =
            question.output.map_or(&exact.outputs[..], |only| &exact.outputs[only..=only]);
        ensure!(expected.len() == other.outputs.len(), "{asked}: other outputs");
        for (exact, other) in expected.iter().zip(&other.outputs) {
            same(exact, other, &question)
                .map_err(|complaint| format!("{asked}: {}: {complaint}", exact.name))?;
        }
    }
    simulation_agrees(program, exact)
}

fn same(exact: &Output, other: &Output, question: &Question) -> Verdict {
    let modular = matches!(question.mode, Mode::Modulo(_));
    let figure = |what: &str, exact: &Figure, other: &Figure| {
        ensure!(agree(exact, other), "{what} is {}, not {}", shown(exact), shown(other));
        Ok(())
    };
    for (what, a, b) in
        [("mean", &exact.mean, &other.mean), ("variance", &exact.variance, &other.variance)]
    {
        match (a, b) {
            (Some(a @ Figure::Exact(_)), Some(b)) if !modular => {
                figure(what, a, b)?;
                let (low, high) = bounds(b);
                let tight = high - low <= 1e-7 * (1.0 + value(a).abs() + scale(exact));
                ensure!(tight, "the {what} is only known to be {}", shown(b));
            }
            (Some(a), Some(b)) => figure(what, a, b)?,
            _ => ensure!(a.is_none() && b.is_none(), "only one answer has a {what}"),
        }
    }
    figure("endless", &exact.endless, &other.endless)?;
    if question.summary {
        ensure!(other.outcomes.is_empty(), "a summary lists outcomes");
        return Ok(());
    }
    let listed: BTreeMap<_, _> = other.outcomes.iter().cloned().collect();
    for (outcome, p) in &exact.outcomes {
        match listed.get(outcome) {
            Some(other) => figure(&outcome.to_string(), p, other)?,
            None if modular => ensure!(!is_zero(&exact.rest), "{outcome} is missing"),
            None => ensure!(bounds(p).0 <= bounds(&other.rest).1, "{outcome} is missing"),
        }
    }
    ensure!(!is_zero(&exact.rest) || listed.len() <= exact.outcomes.len(), "more outcomes");
    if modular { Ok(()) } else { adds_up(other) }
}

/// The size of the terms that a mean or variance is summed from.
fn scale(output: &Output) -> f64 {
    let numbers = output.outcomes.iter().filter_map(|(x, p)| Some((x.as_number()?, value(p))));
    numbers.map(|(x, p)| x.to_f64().powi(2) * p).sum()
}

fn simulation_agrees(program: &Program, exact: &Solution) -> Verdict {
    if exact.outputs.iter().any(|output| value(&output.endless) + value(&output.rest) > 1e-6) {
        return Ok(());
    }
    let played = match ask(program, in_mode(Mode::Simulate { plays: PLAYS, seed: 1, first: 0 })) {
        Ok(played) => played,
        Err(Failure::Cancelled) => return Ok(()),
        Err(failure) => return Err(format!("simulation: {failure:?}")),
    };
    for (exact, played) in exact.outputs.iter().zip(&played.outputs) {
        let counts = played.counts.as_ref().ok_or("a simulation has no counts")?;
        let kept = counts.outcomes.values().sum::<u64>() as f64;
        let mut unlisted = counts.outcomes.clone();
        for (outcome, p) in &exact.outcomes {
            let (seen, p) = (unlisted.remove(outcome).unwrap_or(0) as f64, value(p));
            let allowed = 6.0 * (kept * p * (1.0 - p).max(0.0)).sqrt() + 6.0;
            ensure!(
                (seen - kept * p).abs() < allowed,
                "{outcome} came {seen} times in {kept}, at {p}"
            );
        }
        ensure!(unlisted.is_empty(), "a simulation gave {unlisted:?}");
    }
    Ok(())
}
