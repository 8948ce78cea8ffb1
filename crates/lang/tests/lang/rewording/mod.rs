//! Rewording a model changes neither its answer nor, by much, the work of finding it.

mod edits;

use std::collections::BTreeMap;

use oddsmith_lang::solution::{Failure, Mode, Question, Solution};
use oddsmith_lang::tree::Program;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::agreement::figures::{agree, shown};
use crate::agreement::{Verdict, ask, same_answers};

/// A rewording may take this many times the transitions, and a few more for a tiny model.
const FACTOR: u64 = 4;
const FEW: u64 = 200;
/// The share of rewordings that must stay within that.
const AS_CHEAP: f64 = 0.95;

struct Wording {
    source: String,
    program: Program,
    edits: Vec<&'static str>,
}

/// The model after up to `count` edits, each kind of edit being as likely as any other.
fn reworded(source: &str, count: usize, seed: u64) -> Option<Wording> {
    let program = oddsmith_lang::check_allowing_slips(source, &[]).ok()?.program;
    let mut wording = Wording { source: source.to_string(), program, edits: Vec::new() };
    let mut random = SplitMix64::seed_from_u64(seed);
    for _ in 0..count {
        let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for edit in edits::edits(&wording.source, &wording.program) {
            kinds.entry(edit.name).or_default().push(edit);
        }
        let kind = kinds.values().nth(random.next_u64() as usize % kinds.len().max(1))?;
        let edit = &kind[random.next_u64() as usize % kind.len()];
        let source = edit.applied_to(&wording.source);
        // An edit can make a slip, or leave `[]` without a kind.
        if let Ok(checked) = oddsmith_lang::check_allowing_slips(&source, &[]) {
            (wording.source, wording.program) = (source, checked.program);
            wording.edits.push(edit.name);
        }
    }
    (!wording.edits.is_empty()).then_some(wording)
}

/// What a stall is worth depends on the wording, which decides what is a tally.
fn may_stall(source: &str, program: &Program) -> bool {
    program.goal.is_some() && (source.contains("while") || source.contains("loop"))
}

fn answers_agree(first: &Result<Solution, Failure>, second: &Result<Solution, Failure>) -> Verdict {
    match (first, second) {
        (Ok(first), Ok(second)) => same_answers(first, second),
        // A finished exact answer has met every fault, except overflow in what nothing reads.
        (Ok(solved), Err(Failure::Fault { remark, .. }))
        | (Err(Failure::Fault { remark, .. }), Ok(solved))
            if crate::agreement::is_whole(solved) && !remark.message.contains("overflow") =>
        {
            Err(format!("only one wording has the fault: {}", remark.message))
        }
        _ => Ok(()),
    }
}

#[test]
fn random_models_keep_their_answers() {
    let compare = |seed: u64| {
        let source = crate::generator::model(seed);
        let other = reworded(&source, 4, seed).filter(|it| !may_stall(&source, &it.program))?;
        let question = Question { tolerance: 1e-8, ..Question::default() };
        let first =
            ask(&oddsmith_lang::check_allowing_slips(&source, &[]).ok()?.program, question.clone());
        if let Err(complaint) = answers_agree(&first, &ask(&other.program, question)) {
            panic!("seed {seed}: {complaint}\n{source}\n--- {:?}\n{}", other.edits, other.source);
        }
        Some(other.edits)
    };
    let made: Vec<_> = crate::seeds(200).into_par_iter().filter_map(compare).flatten().collect();
    let kinds: std::collections::BTreeSet<_> = made.iter().collect();
    assert!(made.len() < 200 || kinds.len() == 11, "only {kinds:?} were tried");
}

/// With `--nocapture`, prints each rewording that costs more.
#[test]
fn natural_models_keep_their_cost() {
    let models: Vec<String> = include_str!("models.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(Into::into)
        .collect();
    let question = Question { mode: Mode::Float, summary: true, ..Question::default() };
    let is_as_cheap = |seed: u64| {
        let source = &models[seed as usize % models.len()];
        let other = reworded(source, 2, seed)?;
        let first = ask(&crate::checked(source, &[]), question.clone());
        let first = first.unwrap_or_else(|failure| panic!("{failure:?} in {source}"));
        let second = ask(&other.program, question.clone()).ok();
        if let Some(second) = &second {
            let [a, b] = [&first, second].map(|it| it.outputs[0].mean.as_ref().unwrap());
            assert!(agree(a, b), "{} became {} in {}", shown(a), shown(b), other.source);
        }
        let (before, after) = (first.stats.transitions, second.map(|it| it.stats.transitions));
        let is_as_cheap = after.is_some_and(|after| after <= FACTOR * before + FEW);
        if !is_as_cheap {
            println!(
                "{before} transitions became {after:?} by {:?}:\n{}\n",
                other.edits, other.source
            );
        }
        Some(is_as_cheap)
    };
    let tried: Vec<bool> = crate::seeds(100).into_par_iter().filter_map(is_as_cheap).collect();
    let cheap = tried.iter().filter(|it| **it).count();
    println!("{cheap} of {} rewordings are as cheap", tried.len());
    assert!(cheap as f64 >= AS_CHEAP * tried.len() as f64);
}
