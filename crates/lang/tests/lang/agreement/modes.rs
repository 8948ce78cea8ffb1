//! Every other way of asking against the exact answer.

use std::collections::BTreeMap;

use oddsmith_core::Figure;
use oddsmith_lang::Passes;
use oddsmith_lang::solution::{Failure, Mode, Output, Question, Solution};
use oddsmith_lang::tree::Program;

use super::figures::{PRIME, agree, bounds, is_zero, shown, value};
use super::oracle::adds_up;
use super::{Verdict, ask_within, in_mode, patience};
use crate::naive::Plays;

const PLAYS: u64 = 400;

fn questions(program: &Program) -> Vec<Question> {
    let last = Some(program.outputs.len() - 1);
    let mut questions = vec![
        in_mode(Mode::Float),
        in_mode(Mode::Modulo(PRIME)),
        Question { output: last, ..in_mode(Mode::Exact) },
        Question { summary: true, ..in_mode(Mode::Exact) },
        Question { summary: true, output: Some(0), ..in_mode(Mode::Float) },
    ];
    let as_if_large = |mode| Question { output: Some(0), large_game: 0, ..in_mode(mode) };
    questions.extend(
        [Mode::Exact, Mode::Float].map(as_if_large).into_iter().filter(|_| program.goal.is_some()),
    );
    questions
}

/// Whether a check, one of `count`, is to be made.
fn is_due(turn: Option<u64>, index: usize, count: usize) -> bool {
    turn.is_none_or(|turn| turn as usize % count == index)
}

fn described(question: &Question) -> String {
    format!(
        "{:?}, output {:?}, summary {}, large from {}",
        question.mode, question.output, question.summary, question.large_game
    )
}

pub fn all_fault(program: &Program, turn: Option<u64>) -> Verdict {
    let whole = questions(program).into_iter().filter(|it| it.output.is_none());
    for (_, question) in whole.enumerate().filter(|&(index, _)| is_due(turn, index, 3)) {
        let faults = matches!(
            ask_within(program, question.clone(), patience(true)),
            Err(Failure::Fault { .. })
        );
        ensure!(faults, "no fault with {}", described(&question));
    }
    Ok(())
}

/// Whether it is exact, with nothing left unexplored.
pub fn is_whole(solution: &Solution) -> bool {
    solution.mode == Mode::Exact && solution.outputs.iter().all(|output| is_zero(&output.rest))
}

pub fn agree_with(
    program: &Program,
    exact: &Solution,
    plays: &Plays,
    turn: Option<u64>,
) -> Verdict {
    let (questions, few_states) = (questions(program), plays.is_complete());
    let count = questions.len() + 3;
    for (_, question) in (3..).zip(questions).filter(|&(index, _)| is_due(turn, index, count)) {
        let compared = match ask_within(program, question.clone(), patience(few_states)) {
            Ok(other) => same_solution(exact, &other, &question),
            // What is only explored to a tolerance has no residue, and may meet a limit.
            Err(_) if !is_whole(exact) && matches!(question.mode, Mode::Modulo(_)) => Ok(()),
            Err(Failure::Limit { .. } | Failure::Cancelled) if !few_states => Ok(()),
            Err(failure) => Err(format!("{failure:?}")),
        };
        compared.map_err(|complaint| format!("{}: {complaint}", described(&question)))?;
    }
    let fired: Vec<_> = exact.stats.fired.iter().map(|fired| fired.0).collect();
    let one = fired.get(exact.stats.transitions as usize % fired.len().max(1));
    if is_due(turn, 0, count) {
        one.map_or(Ok(()), |&pass| {
            passes_agree(program, exact, Passes::default().without(&[pass]))
        })?;
    }
    if is_due(turn, 1, count) {
        passes_agree(program, exact, Passes::NONE)?;
    }
    if is_due(turn, 2, count) { simulation_agrees(program, exact, plays) } else { Ok(()) }
}

/// Solves again with only these passes.
fn passes_agree(program: &Program, exact: &Solution, passes: Passes) -> Verdict {
    let compared = match ask_within(program, Question { passes, ..in_mode(Mode::Auto) }, 2) {
        Ok(other) => same_answers(exact, &other),
        Err(Failure::Fault { remark, .. })
            if is_whole(exact)
                && !remark.message.starts_with("overflow")
                && !remark.message.starts_with("best play needs") =>
        {
            Err(remark.message)
        }
        // It may well need a pass to be solved at all.
        Err(_) => Ok(()),
    };
    compared.map_err(|complaint| format!("with {passes:?}: {complaint}"))
}

/// Compares the answers to two wordings, of which one may be explored further than the other.
pub fn same_answers(first: &Solution, second: &Solution) -> Verdict {
    if is_whole(first) && is_whole(second) {
        return same_solution(first, second, &Question::default());
    }
    for (first, second) in first.outputs.iter().zip(&second.outputs) {
        let listed: BTreeMap<_, _> = second.outcomes.iter().cloned().collect();
        let chances = first.outcomes.iter().filter_map(|(x, p)| Some((p, listed.get(x)?)));
        for (a, b) in chances.chain(first.mean.iter().zip(&second.mean)) {
            ensure!(agree(a, b), "{} has {}, and then {}", first.name, shown(a), shown(b));
        }
    }
    Ok(())
}

fn same_solution(exact: &Solution, other: &Solution, question: &Question) -> Verdict {
    if let (Some(exact), Some(other)) = (&exact.best_play, &other.best_play) {
        let (a, b) = (&exact.value, &other.value);
        ensure!(agree(a, b), "the goal is {}, not {}", shown(a), shown(b));
    }
    // In floats, options that are too close to separate may be taken either way.
    let unsure =
        |it: &Solution| it.mode == Mode::Float && it.best_play.is_some() && !it.warnings.is_empty();
    if unsure(exact) || unsure(other) {
        return Ok(());
    }
    let expected = question.output.map_or(&exact.outputs[..], |only| &exact.outputs[only..=only]);
    ensure!(expected.len() == other.outputs.len(), "other outputs");
    expected.iter().zip(&other.outputs).try_for_each(|(exact, other)| {
        same(exact, other, question).map_err(|complaint| format!("{}: {complaint}", exact.name))
    })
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
                let size = 1.0 + value(a).abs() + scale(exact);
                // Past the range of doubles, `agree` has held the bounds to the exact figure.
                let tight = high - low <= 1e-7 * size || !size.is_finite();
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

fn simulation_agrees(program: &Program, exact: &Solution, plays: &Plays) -> Verdict {
    let few_states = plays.is_complete();
    if exact.outputs.iter().any(|output| value(&output.endless) + value(&output.rest) > 1e-7) {
        return Ok(());
    }
    let played = match ask_within(
        program,
        in_mode(Mode::Simulate { plays: PLAYS, seed: 1, first: 0 }),
        patience(few_states),
    ) {
        Ok(played) => played,
        Err(Failure::Cancelled) if !few_states => return Ok(()),
        // Few states can still make for plays that go on for ages.
        Err(Failure::Cancelled) if program.goal.is_none() && plays.estimate().rest > 0.01 => {
            return Ok(());
        }
        // The enumerator has not seen every play, and an overflow that no output needs may be told.
        Err(Failure::Fault { remark, .. })
            if !few_states && remark.message.starts_with("overflow") =>
        {
            return Ok(());
        }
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
        ensure!(
            unlisted.is_empty() || !is_zero(&exact.rest) && unlisted.len() == 1,
            "a simulation gave {unlisted:?}"
        );
    }
    Ok(())
}
