//! The language, from text to answers.

mod agreement;
mod dice;
mod examples;
mod extremes;
mod foresight;
mod generator;
mod large;
mod limits;
mod messages;
mod naive;
mod natural;
mod passes;
mod rewording;
mod settings;
mod slips;
mod stalls;

use dashu_ratio::RBig;
use oddsmith_lang::tree::Program;

/// The program of a model that has no mistake, though it may be a slip.
fn checked(source: &str, settings: &[(String, String)]) -> Program {
    match oddsmith_lang::check_allowing_slips(source, settings) {
        Ok(checked) => checked.program,
        Err(errors) => panic!("{}\n{source}", errors[0].render(source, "model.odds", false)),
    }
}

/// Small models, each with its odds as [`listed`] writes them.
fn meanings() -> impl Iterator<Item = (String, &'static str)> {
    cases(include_str!("meanings.txt"))
}

/// The lines `model ==> answer` of a file.
fn cases(text: &str) -> impl Iterator<Item = (String, &str)> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (source, odds) = line.split_once(" ==> ").unwrap();
        (source.replace('⏎', "\n"), odds)
    })
}

fn listed<V: std::fmt::Display>(outcomes: impl IntoIterator<Item = (V, RBig)>) -> String {
    let outcome = |(value, p): (V, RBig)| match p == RBig::ONE {
        true => value.to_string(),
        false => format!("{value}: {p}"),
    };
    outcomes.into_iter().map(outcome).collect::<Vec<_>>().join(", ")
}

/// The seeds of a property test: the first `usual` ones, or the range in `ODDSMITH_SEEDS=FROM..TO`.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("ODDSMITH_SEEDS") else { return 0..usual };
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}
