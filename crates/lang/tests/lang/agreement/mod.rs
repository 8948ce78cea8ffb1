//! Holds the engine to the naive enumerator, and its modes to each other, on random models.
//!
//! The first models are solved in every mode. Each later one is solved exactly and in one more mode, in turn:
//! `ODDSMITH_SEEDS=0..1000000 cargo test --release --test lang agreement::random_models -- --nocapture`.

/// Gives up the model with a complaint unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($complaint:tt)*) => {
        match $holds {
            true => {}
            false => return Err(format!($($complaint)*)),
        }
    };
}

pub mod figures;
mod modes;
mod oracle;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use oddsmith_core::{Control, Stop};
use oddsmith_lang::Pass;
use oddsmith_lang::solution::{Failure, Mode, Question, Solution};
use oddsmith_lang::tree::Program;
use rayon::prelude::*;

pub use self::modes::{is_whole, same_answers};
use crate::generator;
use crate::naive::Plays;

/// The models that are solved in every mode.
const THOROUGH: u64 = 1_000;
/// How many forks and states of a model the enumerator follows: of those models, and of later ones.
const MAX_NODES: [usize; 2] = [2_500, 500];
/// The work allowed to one solve, in reports of progress, each at most a few milliseconds' worth.
const MAX_TICKS: u64 = 30;

/// How firmly a model's answer was confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Confirmed {
    /// As the very fractions, or the fault, that the enumerator finds.
    Exactly,
    /// With less than a millionth left unplayed by the enumerator.
    Closely,
    /// Only within what the enumerator left unplayed.
    Loosely,
    /// The enumerator found no end of states, and the engine met a limit or refused the model.
    Not,
    /// The model was refused for its text.
    NotRun,
}

/// The passes that have changed some model.
static FIRED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

pub type Verdict<T = ()> = Result<T, String>;

/// Solves within a fixed amount of work, so that no random model takes long.
pub fn ask(program: &Program, question: Question) -> Result<Solution, Failure> {
    ask_within(program, question, MAX_TICKS)
}

/// A model with few states must be answered. Any other may have no end of them.
fn patience(few_states: bool) -> u64 {
    if few_states { 10 * MAX_TICKS } else { MAX_TICKS / 5 }
}

fn ask_within(program: &Program, question: Question, most: u64) -> Result<Solution, Failure> {
    let ticks = AtomicU64::new(0);
    // A simulation also reports after each of its batches.
    let batches = if matches!(question.mode, Mode::Simulate { .. }) { 256 } else { 0 };
    let mut control = Control::default().watched_by(move |_| {
        if ticks.fetch_add(1, Ordering::Relaxed) < most + batches {
            Ok(())
        } else {
            Err(Stop::Cancelled)
        }
    });
    control.max_memory = 300 << 20;
    // So that small models too use what only a long solve would set up.
    control.warm_up = 0;
    oddsmith_lang::solve(program, &question, &control).inspect(|solved| {
        FIRED.lock().unwrap().extend(solved.stats.fired.iter().map(|fired| fired.0.name()))
    })
}

fn in_mode(mode: Mode) -> Question {
    Question { mode, tolerance: 1e-8, ..Question::default() }
}

/// With a `turn`, only one of the other modes is tried.
fn confirm(source: &str, turn: Option<u64>) -> Verdict<Confirmed> {
    let confirm = || {
        let Ok(checked) = oddsmith_lang::check_allowing_slips(source, &[]) else {
            return Ok(Confirmed::NotRun);
        };
        let program = &checked.program;
        let plays = Plays::graph(program, MAX_NODES[usize::from(turn.is_some())]);
        let answer = ask_within(program, in_mode(Mode::Auto), patience(plays.is_complete()));
        let confirmed = oracle::judge(source, program, &plays, &answer)?;
        match answer {
            // An overflow may or may not be reported, depending on what is asked.
            _ if plays.overflows() => {}
            Ok(exact) if !plays.has_fault() => modes::agree_with(program, &exact, &plays, turn)?,
            Err(_) if plays.has_fault() && plays.is_complete() => modes::all_fault(program, turn)?,
            _ => {}
        }
        Ok(confirmed)
    };
    catch_unwind(confirm).unwrap_or(Err("panic".to_string()))
}

#[test]
fn small_models() {
    for (source, _) in crate::meanings() {
        assert_eq!(confirm(&source, None), Ok(Confirmed::Exactly), "{source}");
    }
}

#[test]
fn random_models() {
    let turn = |seed: u64| (seed >= THOROUGH).then_some(seed / 16);
    let (counts, failed) = (Mutex::new(BTreeMap::new()), Mutex::new(Vec::new()));
    crate::seeds(THOROUGH).into_par_iter().for_each(|seed| {
        let source = generator::model(seed);
        match confirm(&source, turn(seed)) {
            Ok(how) => *counts.lock().unwrap().entry(how).or_insert(0) += 1,
            Err(complaint) => {
                println!("seed {seed}: {complaint:.150}");
                failed.lock().unwrap().push((source.len(), seed));
            }
        }
    });
    let (counts, mut failed) = (counts.into_inner().unwrap(), failed.into_inner().unwrap());
    println!("{counts:?}");
    failed.sort();
    for &(_, seed) in failed.iter().take(12) {
        let short = generator::shrink(seed, |source| confirm(source, turn(seed)).is_err());
        println!(
            "--- seed {seed}, shrunk: {:.600}\n{short}",
            confirm(&short, turn(seed)).err().unwrap_or_default()
        );
    }
    assert!(failed.is_empty(), "{} models disagree", failed.len());
    let all: u64 = counts.values().sum();
    let firmly: u64 = counts.range(..=Confirmed::Closely).map(|(_, count)| count).sum();
    let quarters = if crate::seeds(THOROUGH).end <= THOROUGH { 3 } else { 2 };
    assert!(all < 500 || 4 * firmly >= quarters * all, "too few models were firmly confirmed");
    let idle: Vec<_> =
        Pass::ALL.iter().filter(|pass| !FIRED.lock().unwrap().contains(pass.name())).collect();
    assert!(all < 1_000 || idle.is_empty(), "{idle:?} never fired");
}
