//! AnyDice programs, asked and answered in the terms of any other model.

use foldhash::{HashMap, HashSet};
use oddsmith_anydice as anydice;
use oddsmith_core::{Exact, Limit, Ratio, Value, Weight};
use oddsmith_lang::solution::{Failure, Mode, Output, Question, Remark, Solution, Stats};
use oddsmith_lang::tree::Span;

use super::{Answer, Options, explain};
use crate::Error;
use crate::diagnostic::Source;

pub(super) fn compile(source: &Source) -> Result<anydice::Program, Error> {
    oddsmith_core::beyond_starter();
    anydice::compile(source.text()).map_err(|found| explain(failure(found), source))
}

pub(super) fn solve(
    program: &anydice::Program,
    source: &Source,
    options: &Options,
) -> Result<Answer, Error> {
    oddsmith_core::beyond_starter();
    let question = options.question_of_any_output()?;
    let Question { mode, summary, .. } = question;
    let arithmetic = match mode {
        Mode::Auto => anydice::Arithmetic::Auto,
        Mode::Exact => anydice::Arithmetic::Exact,
        Mode::Float => anydice::Arithmetic::Float,
        Mode::Modulo(_) | Mode::Simulate { .. } => {
            return Err(Error::usage("an AnyDice program is solved in fractions or in floats")
                .with_help("to simulate it or to get residues, write it as a model"));
        }
    };
    let answer = anydice::solve(program, arithmetic, summary, &options.control.0)
        .map_err(|found| explain(failure(found), source))?;
    let outputs: Vec<Output> = answer.outputs.into_iter().map(output).collect();
    if outputs.is_empty() {
        return Err(
            Error::fault("the program reaches no `output`").with_help("add one: `output 3d6`")
        );
    }
    let solution = Solution {
        mode: if answer.in_floats { Mode::Float } else { Mode::Exact },
        params: Vec::new(),
        outputs,
        best_play: None,
        plays: Vec::new(),
        warnings: answer.warnings.into_iter().map(remark).collect(),
        stats: Stats { states: answer.runs, ..Stats::default() },
    };
    let mut answer = Answer::new(solution, &question, source);
    tell_apart(&mut answer.outputs);
    let names: Vec<String> = answer.outputs.iter().map(|output| output.name.clone()).collect();
    if let Some(index) = options.question(&names)?.output {
        answer.outputs = vec![answer.outputs.swap_remove(index)];
    }
    Ok(answer)
}

/// Numbers the names that repeat, since an output is looked up by its name.
fn tell_apart(outputs: &mut [super::Output]) {
    let mut taken: HashSet<String> = outputs.iter().map(|output| output.name.clone()).collect();
    let mut seen: HashMap<String, usize> = HashMap::default();
    for super::Output { name, repeated_name, .. } in outputs {
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name} ({count})")) {
                *count += 1;
            }
            *repeated_name = Some(std::mem::replace(name, format!("{name} ({count})")));
        }
    }
}

fn output(output: anydice::Output) -> Output {
    let never = || Exact::zero().figure().expect("a fraction has a figure");
    let (mean, variance) = output.mean_and_variance.unzip();
    let outcomes = output
        .outcomes
        .into_iter()
        .map(|(face, chance)| (Value::Number(Ratio::whole(face)), chance));
    Output {
        name: output.name,
        outcomes: outcomes.collect(),
        mean,
        variance,
        rest: never(),
        endless: never(),
        evidence: oddsmith_core::Figure::Exact(1.into()),
        counts: None,
    }
}

fn span(span: anydice::Span) -> Span {
    Span { start: span.start, end: span.end }
}

fn remark(remark: anydice::Remark) -> Remark {
    Remark { message: remark.message, span: remark.span.map(span), help: Some(remark.help) }
}

fn failure(failure: anydice::Failure) -> Failure {
    match failure {
        anydice::Failure::Fault(found) => {
            Failure::Fault { remark: remark(found), play: Vec::new() }
        }
        anydice::Failure::Limit(found) => Failure::Limit {
            limit: Limit { message: found.message, advice: found.help, remedies: &[] },
            span: found.span.map(span),
        },
        anydice::Failure::Cancelled => Failure::Cancelled,
    }
}
