//! One design, and the ways to solve it.

use oddsmith::{Answer, Error, Model, Options};
use serde::{Deserialize, Serialize};

use super::shown::{self, Problem};

const PLAYS_AT_A_GLANCE: u64 = 2_000;

/// A model with values for its params.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Design {
    name: String,
    pub text: String,
    /// May name params that the text has lost since they were set.
    settings: Vec<(String, String)>,
    /// Left out for `odds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    language: Option<Language>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Odds,
    AnyDice,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Method {
    mode: Mode,
    plays: u64,
    seed: u64,
    summary: bool,
    strategy: bool,
    megabytes: u32,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Auto,
    Exact,
    Float,
    Simulate,
}

/// All that can be found without solving a design.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Checked {
    /// Null if the text has a mistake.
    params: Option<Vec<Param>>,
    problems: Vec<Problem>,
    /// The other language, if the text is refused and seems to be written in that one.
    meant: Option<Language>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Param {
    name: String,
    default: String,
}

impl Design {
    pub fn check(&self) -> Checked {
        let model = self.model();
        let param = |one: oddsmith::Param| Param { name: one.name, default: one.default };
        let params =
            model.as_ref().ok().map(|model| model.params().into_iter().map(param).collect());
        let meant = model.is_err().then(|| self.other_language()).flatten();
        let problems = match model.and_then(|model| self.set(model)) {
            Ok(model) => shown::problems(model.warnings(), &self.text),
            Err(error) => shown::problems(error.diagnostics(), &self.text),
        };
        Checked { params, problems, meant }
    }

    pub fn solve(&self, method: Method) -> Result<Answer, Error> {
        self.solve_with(&method.options())
    }

    pub fn solve_with(&self, options: &Options) -> Result<Answer, Error> {
        self.set(self.model()?).and_then(|model| model.solve(options)).map_err(crate::words::worded)
    }

    /// A quick simulation, with a strategy that is learnt by playing if there are choices.
    pub fn glance(&self, method: Method) -> Result<Answer, Error> {
        let method =
            Method { mode: Mode::Simulate, plays: PLAYS_AT_A_GLANCE, strategy: false, ..method };
        self.solve_with(&method.options().sampled(self.model()?.has_choices()))
    }

    fn model(&self) -> Result<Model, Error> {
        let language = match self.language.unwrap_or_default() {
            Language::Odds => oddsmith::Language::Odds,
            Language::AnyDice => oddsmith::Language::AnyDice,
        };
        Model::in_language(language, &self.name, &self.text)
    }

    fn other_language(&self) -> Option<Language> {
        let is_anydice = oddsmith::Language::of_text(&self.text) == oddsmith::Language::AnyDice;
        match self.language.unwrap_or_default() {
            Language::Odds => is_anydice.then_some(Language::AnyDice),
            Language::AnyDice => Model::new(&self.text).is_ok().then_some(Language::Odds),
        }
    }

    fn set(&self, model: Model) -> Result<Model, Error> {
        let params = model.params();
        let mut settings = self.settings.iter().filter(|(name, value)| {
            !value.trim().is_empty() && params.iter().any(|param| param.name == *name)
        });
        settings.try_fold(model, |model, (name, value)| model.set(name, value))
    }
}

impl Method {
    pub fn options(self) -> Options {
        let mode = match self.mode {
            Mode::Auto => oddsmith::Mode::Auto,
            Mode::Exact => oddsmith::Mode::Exact,
            Mode::Float => oddsmith::Mode::Float,
            Mode::Simulate => oddsmith::Mode::Simulate { plays: self.plays, seed: self.seed },
        };
        let options = Options::new().mode(mode).summary(self.summary).strategy(self.strategy);
        options.control(crate::control(self.megabytes))
    }
}

impl From<oddsmith::Mode> for Mode {
    fn from(mode: oddsmith::Mode) -> Mode {
        match mode {
            oddsmith::Mode::Exact => Mode::Exact,
            oddsmith::Mode::Simulate { .. } => Mode::Simulate,
            _ => Mode::Float,
        }
    }
}
