//! The options of `Model.solve`, which has checked that they fit together.

use std::time::Duration;

use oddsmith::{Aim, Mode, Options, Plays};
use pyo3::prelude::*;

#[derive(FromPyObject)]
pub struct Question {
    exact: Option<bool>,
    modulus: Option<u64>,
    plays: Option<u64>,
    first_play: Option<u64>,
    seed: u64,
    output: Option<String>,
    summary: bool,
    strategy: bool,
    tolerance: f64,
    within: Option<f64>,
    sampled: bool,
    ask: Vec<String>,
    expect: Vec<String>,
    search: Option<(String, String, String, String)>,
    explain: Option<String>,
    tree: bool,
    play: bool,
    at: Vec<(String, String)>,
}

impl Question {
    pub fn options(&self) -> Options {
        let mode = match (self.plays, self.modulus, self.exact) {
            (Some(plays), ..) => Mode::Simulate { plays, seed: self.seed },
            (_, Some(prime), _) => Mode::Modulo(prime),
            (.., Some(true)) => Mode::Exact,
            (.., Some(false)) => Mode::Float,
            (.., None) => Mode::Auto,
        };
        let mut options = Options::new().mode(mode).summary(self.summary).strategy(self.strategy);
        options = options.tolerance(self.tolerance).sampled(self.sampled);
        options = self.first_play.into_iter().fold(options, Options::first_play);
        options = self.output.iter().fold(options, |all, name| all.output(name));
        options = self.ask.iter().fold(options, |all, question| all.ask(question));
        options = self.expect.iter().fold(options, |all, condition| all.expect(condition));
        options = self.at.iter().fold(options, |all, (name, value)| all.at(name, value));
        if let Some(seconds) = self.within {
            options = options.within(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        if let Some((param, values, aim, question)) = self.search.clone() {
            let aim = match aim.as_str() {
                "until" => Aim::Until(question),
                "least" => Aim::Least(question),
                _ => Aim::Greatest(question),
            };
            options = options.find(&param, &values, aim);
        }
        match self.explain.clone() {
            Some(outcome) => options.plays(Plays::explaining(outcome)),
            None if self.tree => options.plays(Plays::All),
            None if self.play => options.plays(Plays::Sample { seed: self.seed }),
            None => options,
        }
    }
}
