//! Holds the engine to the naive enumerator, and its modes to each other, on random models.
//!
//! For a longer search: `ODDSMITH_SEEDS=1000..5000 cargo test -p oddsmith-lang agreement`.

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

use std::sync::atomic::{AtomicU64, Ordering};

use oddsmith_core::{Control, Stop};
use oddsmith_lang::solution::{Failure, Mode, Question, Solution};
use oddsmith_lang::tree::Program;

use crate::generator;

/// How firmly a model's answer was confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Confirmed {
    /// As the very fractions, or the fault, that the enumerator finds.
    Exactly,
    /// To nine digits.
    Closely,
    /// Only within what the enumerator left unplayed.
    Loosely,
    /// The engine met a limit, or made a refusal that the language allows.
    Not,
}

type Verdict<T = ()> = Result<T, String>;

/// Solves within a fixed amount of work, so that no random model takes long.
fn ask(program: &Program, question: Question) -> Result<Solution, Failure> {
    let ticks = AtomicU64::new(0);
    let mut control = Control::default().watched_by(move |_| {
        if ticks.fetch_add(1, Ordering::Relaxed) < 40 { Ok(()) } else { Err(Stop::Cancelled) }
    });
    control.max_memory = 300 << 20;
    oddsmith_lang::solve(program, &question, &control)
}

fn in_mode(mode: Mode) -> Question {
    Question { mode, ..Question::default() }
}

fn confirm(source: &str) -> Verdict<Confirmed> {
    let program = crate::checked(source, &[]);
    let answer = ask(&program, in_mode(Mode::Exact));
    let confirmed = oracle::judge(&program, &answer)?;
    match answer {
        Ok(exact) => modes::agree_with(&program, &exact)?,
        Err(_) if confirmed == Confirmed::Exactly => modes::all_fault(&program)?,
        Err(_) => {}
    }
    Ok(confirmed)
}

/// At least `firm_percent` of the models must be confirmed exactly or closely.
fn confirm_all(name: &str, firm_percent: usize, models: impl Iterator<Item = (String, String)>) {
    let (mut confirmed, mut complaints) = (Vec::new(), Vec::new());
    for (title, source) in models {
        match std::panic::catch_unwind(|| confirm(&source)).unwrap_or(Err("panic".to_string())) {
            Ok(how) => confirmed.push(how),
            Err(complaint) => {
                complaints.push(format!("--- {name} {title}: {complaint}\n{source}\n"))
            }
        }
    }
    let count = |how: Confirmed| confirmed.iter().filter(|each| **each == how).count();
    let [exactly, closely, loosely, not] =
        [Confirmed::Exactly, Confirmed::Closely, Confirmed::Loosely, Confirmed::Not].map(count);
    println!("{name}: {exactly} exactly, {closely} closely, {loosely} loosely, {not} not");
    complaints.sort_by_key(String::len);
    let shortest = complaints[..complaints.len().min(8)].concat();
    assert!(complaints.is_empty(), "{} models disagree\n{shortest}", complaints.len());
    assert!(
        100 * (exactly + closely) >= firm_percent * confirmed.len(),
        "too few models were firmly confirmed"
    );
}

#[test]
fn small_models() {
    confirm_all("meaning", 100, crate::meanings().map(|(source, odds)| (odds.to_string(), source)));
}

macro_rules! families {
    ($seeds:literal seeds, $firm_percent:literal % firm: $($family:ident)*) => {$(
        #[test]
        fn $family() {
            let family = stringify!($family);
            let model = |seed: u64| (seed.to_string(), generator::model(family, seed));
            confirm_all(family, $firm_percent, crate::seeds($seeds).map(model));
        }
    )*};
}

families!(100 seeds, 90% firm: general dice pools decks shuffles stretches faults choices nests);
families!(150 seeds, 90% firm: measures rewrites symmetries);
// These mostly have endlessly many plays, which takes the enumerator longer.
families!(20 seeds, 40% firm: tallies capped functions cycles games leads waits);
families!(6 seeds, 30% firm: bounds);
