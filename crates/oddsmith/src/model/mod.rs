//! Models written in the language, and their answers.

mod answer;
mod anydice;
mod best_play;
mod find;
mod imports;
mod language;
mod only;
mod options;
mod output;
mod plays;
mod questions;
mod saved;
mod sums;
mod sweep;
mod within;

use std::fmt::Display;
use std::sync::Arc;

use oddsmith_lang::solution::{Failure, Remark};
use oddsmith_lang::tree::{Kind, Program};

pub use answer::{Answer, Stats};
pub use best_play::{BestPlay, Decision};
pub use find::Aim;
pub use language::Language;
pub use options::{Mode, Options};
pub use output::Output;
pub use plays::{Play, Plays, Roll};
pub use questions::Asked;
pub(crate) use sums::Sums;
pub use sweep::Sweep;
pub use within::Diagnosis;

use crate::diagnostic::Source;
use crate::{Diagnostic, Error, ErrorKind, Place, Remedy, Value};

/// Checks a model and solves it with the default [`Options`].
///
/// ```
/// let answer = oddsmith::eval("4d6kh3")?;
/// assert_eq!(answer.first().mean().unwrap().to_string(), "15869/1296");
/// assert_eq!(answer.first().probability(18).to_string(), "7/432");
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub fn eval(text: &str) -> Result<Answer, Error> {
    Model::new(text)?.solve(&Options::new())
}

/// A checked model, with values for its params. Cloning one is cheap.
///
/// ```
/// use oddsmith::{Model, Options};
///
/// let model = Model::new("param target = 10\n2d6 >= target")?.set("target", 7)?;
/// let answer = model.solve(&Options::new())?;
/// assert_eq!(answer.first().probability(true).to_string(), "7/12");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    source: Source,
    settings: Vec<(String, String)>,
    rules: Rules,
    warnings: Vec<Diagnostic>,
    /// A slip that the settings make. It is held until solving, since one more setting may mend it.
    slip: Option<Error>,
}

#[derive(Clone, Debug)]
enum Rules {
    Odds(Arc<Program>),
    AnyDice(Arc<oddsmith_anydice::Program>),
}

/// A `param` of a model.
///
/// ```
/// let model = oddsmith::Model::new("param p = 18/37\nchance(p)")?;
/// let param = &model.params()[0];
/// assert_eq!((&*param.name, &*param.default), ("p", "18/37"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Param {
    /// Its name.
    pub name: String,
    /// Its default, as the model writes it.
    pub default: String,
    /// Where the default is written.
    pub place: Place,
    /// Whether it is a record, a map or a bag, and so takes keys with values.
    pub is_keyed: bool,
}

impl Model {
    /// Checks a model's text. The error holds every mistake that was found.
    ///
    /// ```
    /// let error = oddsmith::Model::new("let x = d6\nx + y").unwrap_err();
    /// let place = error.place().unwrap();
    /// assert_eq!((place.line, place.column), (2, 5));
    /// ```
    pub fn new(text: &str) -> Result<Model, Error> {
        Model::named("model", text)
    }

    /// Checks a model's text, and gives it a name for messages and reports: that of its file, say.
    /// A name that ends in `.anydice` makes it an AnyDice program.
    ///
    /// ```
    /// let error = oddsmith::Model::named("attack.odds", "d20 +").unwrap_err();
    /// assert!(error.to_string().contains("attack.odds:1:"));
    /// ```
    pub fn named(name: &str, text: &str) -> Result<Model, Error> {
        Model::in_language(Language::of_file(name), name, text)
    }

    /// Checks a text in this language, whatever its name.
    ///
    /// ```
    /// use oddsmith::{Language, Model};
    ///
    /// assert!(Model::in_language(Language::AnyDice, "pasted", "output 2@3d6").is_ok());
    /// ```
    pub fn in_language(language: Language, name: &str, text: &str) -> Result<Model, Error> {
        let source = Source::new(name, text);
        match language {
            Language::Odds => Model::checked(source, Vec::new()).map_err(|error| {
                if Language::of_text(text) == Language::Odds {
                    return error;
                }
                Error::fault("this is an AnyDice program, not a model").with_help(
                    "to run it, give the language as `anydice`, or end its file's name in `.anydice`",
                )
            }),
            Language::AnyDice => Ok(Model {
                rules: Rules::AnyDice(Arc::new(anydice::compile(&source)?)),
                source,
                settings: Vec::new(),
                warnings: Vec::new(),
                slip: None,
            }),
        }
    }

    /// The same model with a param set to a constant of the language: `12`, `"18/37"`, `true`,
    /// `"[1, 2]"`, a [`Value`]. A label needs no quotes.
    ///
    /// ```
    /// let model = oddsmith::Model::new("param p = 1/2\nchance(p)")?;
    /// assert!(model.set("p", "18/37").is_ok());
    /// assert_eq!(model.set("q", 1).unwrap_err().kind(), oddsmith::ErrorKind::Usage);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn set(&self, param: &str, value: impl Display) -> Result<Model, Error> {
        self.with_settings([(param.to_string(), value.to_string())])
    }

    /// Its params, in the order they are written.
    ///
    /// ```
    /// assert_eq!(oddsmith::Model::new("param n = 6\nd(n)")?.params()[0].name, "n");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn params(&self) -> Vec<Param> {
        let Rules::Odds(program) = &self.rules else { return Vec::new() };
        let params = program.globals.iter().filter(|global| global.is_param).map(|global| {
            let place = self.source.spanned(global.value.span);
            let default = self.source.text()[place.start..place.end].to_string();
            let kind = &global.value.kind;
            let is_keyed = match kind {
                oddsmith_lang::tree::Kind::Tuple(parts) => {
                    parts.form != oddsmith_lang::tree::Form::Plain
                }
                kind => matches!(kind, oddsmith_lang::tree::Kind::Bag(_)),
            };
            Param { name: global.name.clone(), default, place, is_keyed }
        });
        let mut params: Vec<Param> = params.collect();
        params.sort_by_key(|param| param.place.start);
        params
    }

    /// The names of its outputs. Those of an AnyDice program are only in its answer.
    ///
    /// ```
    /// assert_eq!(oddsmith::Model::new("return a: d6, b: d8")?.outputs(), ["a", "b"]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn outputs(&self) -> &[String] {
        match &self.rules {
            Rules::Odds(program) => &program.outputs,
            Rules::AnyDice(_) => &[],
        }
    }

    /// Whether a player chooses in it, so that its answer has a [`BestPlay`].
    ///
    /// ```
    /// assert!(oddsmith::Model::new("maximize\nchoose([1, 2])")?.has_choices());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn has_choices(&self) -> bool {
        matches!(&self.rules, Rules::Odds(program) if program.goal.is_some())
    }

    /// What is allowed in its text but may not be meant.
    ///
    /// ```
    /// assert_eq!(oddsmith::Model::new("maximize; d6")?.warnings().len(), 1);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Works out the distribution of its outputs, on the current `rayon` pool.
    ///
    /// ```
    /// use oddsmith::{Mode, Model, Options};
    ///
    /// let answer = Model::new("3d6")?.solve(&Options::new().mode(Mode::Float))?;
    /// let (low, high) = answer.first().probability(10).bounds().unwrap();
    /// assert!(low <= 0.125 && 0.125 <= high);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn solve(&self, options: &Options) -> Result<Answer, Error> {
        if let Some((param, values, aim)) = &options.find {
            oddsmith_core::beyond_starter();
            return find::Search {
                model: self,
                options: Options { find: None, ..options.clone() },
                param,
            }
            .run(values, aim);
        } else if let Some(time) = options.within.filter(|_| !cfg!(target_family = "wasm")) {
            return self.solve_within(&Options { within: None, ..options.clone() }, time);
        }
        let answer = match &self.rules {
            Rules::Odds(program) => self.solve_program(program, options),
            Rules::AnyDice(_)
                if !options.asked.is_empty()
                    || !options.expected.is_empty()
                    || options.plays.is_some() =>
            {
                Err(Error::usage("an AnyDice program takes no questions")
                    .with_help("write it as a model"))
            }
            Rules::AnyDice(program) => anydice::solve(program, &self.source, options),
        };
        answer.map_err(|error| {
            let remedies = self.that_may_help(error.remedies(), options);
            error.with_remedies(remedies)
        })
    }

    fn solve_program(&self, program: &Program, options: &Options) -> Result<Answer, Error> {
        self.slip.clone().map_or(Ok(()), Err)?;
        let mut question = options.question(self.outputs())?;
        if !self.has_choices() && !question.situation.is_empty() {
            return Err(Error::usage("the model has no choice to make, in any situation"));
        }
        let texts = [&options.asked[..], &options.expected].concat();
        let questions = if texts.is_empty() {
            None
        } else {
            oddsmith_core::beyond_starter();
            Some(questions::Questions::new(self, &texts)?)
        };
        let own = question.output.map_or(0..program.outputs.len(), |only| only..only + 1);
        let own: Vec<_> =
            own.filter(|_| !options.only_asks).map(|output| (output, question.summary)).collect();
        let added = questions
            .as_ref()
            .map(|questions| questions.wanted(matches!(options.mode, Mode::Simulate { .. })))
            .unwrap_or_default();
        question.wanted = Some([&own[..], &added].concat());
        let (solved, source) = questions
            .as_ref()
            .map_or((program, &self.source), |questions| (&questions.program, &questions.source));
        let mut solution = oddsmith_lang::solve(solved, &question, &options.control.0)
            .map_err(|failure| explain(failure, source))?;
        let evidence = solution
            .outputs
            .first()
            .filter(|_| program.observes())
            .map(|output| crate::Figure::from_core(output.evidence.clone()));
        let given = evidence.as_ref().filter(|_| options.plays != Some(Plays::All));
        let plays =
            solution.plays.drain(..).map(|play| Play::new(play, given, &self.source)).collect();
        let text_warnings = self.warnings.iter().map(|one| one.message().into()).collect();
        let mut answer = Answer {
            evidence,
            plays,
            told: options.plays.clone(),
            text_warnings,
            ..Answer::new(solution, &question, &self.source)
        };
        if options.first_play.is_none() && !answer.outputs.is_empty() {
            answer = answer.with_plays_kept()?;
        }
        if let Some(questions) = questions {
            oddsmith_core::beyond_starter();
            let outputs: Vec<_> = added
                .iter()
                .map(|wanted| wanted.0)
                .zip(answer.outputs.split_off(own.len()))
                .collect();
            answer.asked = questions.answer(&outputs, &answer)?;
            answer.expected = answer.asked.split_off(options.asked.len());
            answer.params.retain(|param| self.kind_of(&param.0).is_some());
        }
        Ok(answer)
    }

    /// The same model with a list or bag param set to what a file holds: numbers, or the rows of a
    /// CSV file as records. `None` if the param is a label, or unknown.
    ///
    /// ```
    /// let model = oddsmith::Model::new("param arms = [(die: 6)]\nd(pick(arms).die)")?;
    /// assert!(model.set_table("arms", || Ok::<_, oddsmith::Error>("Name;Die\naxe;12\n".into())).unwrap().is_ok());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn set_table<E: From<Error>>(
        &self,
        param: &str,
        read: impl FnOnce() -> Result<String, E>,
    ) -> Option<Result<Model, E>> {
        let kind = self.kind_of(param).filter(|kind| **kind != Kind::Label)?;
        let refuse = |cause: &str| {
            Error::usage(format!(
                "cannot set `{param}` from that file: {}",
                crate::text::for_terminal(cause)
            ))
        };
        Some(read().and_then(|text| match kind.is_collection() {
            true => Ok(self.set(
                param,
                oddsmith_lang::setting_of_table(kind, &text).map_err(|cause| refuse(&cause))?,
            )?),
            false => Err(refuse("it is no list or bag").into()),
        }))
    }

    fn kind_of(&self, param: &str) -> Option<&Kind> {
        let Rules::Odds(program) = &self.rules else { return None };
        program
            .globals
            .iter()
            .find(|global| global.is_param && global.name == param)
            .map(|global| &global.value.kind)
    }

    /// The optimised code of each output, for people who work on the compiler. Its form may change.
    #[doc(hidden)]
    pub fn optimised_ir(&self, options: &Options) -> Result<String, Error> {
        let Rules::Odds(program) = &self.rules else {
            return Err(Error::usage("an AnyDice program is not compiled"));
        };
        let listing = oddsmith_lang::optimised_ir(
            program,
            &options.question(self.outputs())?,
            &options.control.0,
        );
        listing.map_err(|failure| explain(failure, &self.source))
    }

    /// The language's keywords, for an editor.
    ///
    /// ```
    /// assert!(oddsmith::Model::keywords().contains(&"observe"));
    /// ```
    pub fn keywords() -> Vec<&'static str> {
        oddsmith_lang::KEYWORDS.to_vec()
    }

    /// The language's built-in functions, for an editor.
    ///
    /// ```
    /// assert!(oddsmith::Model::builtins().contains(&"roll"));
    /// ```
    pub fn builtins() -> Vec<&'static str> {
        oddsmith_lang::BUILTINS.to_vec()
    }

    fn with_settings(
        &self,
        more: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Model, Error> {
        if matches!(self.rules, Rules::AnyDice(_)) {
            return Err(Error::usage("an AnyDice program has no params")
                .with_help("to try several values, `loop` over them in the program"));
        }
        Model::checked(self.source.clone(), self.settings.iter().cloned().chain(more).collect())
    }

    fn checked(source: Source, settings: Vec<(String, String)>) -> Result<Model, Error> {
        let (checked, slip) = match oddsmith_lang::check(source.text(), &settings) {
            Ok(checked) => (checked, None),
            Err(found) if settings.is_empty() => return Err(refusal(found, &source)),
            Err(found) => match oddsmith_lang::check_allowing_slips(source.text(), &settings) {
                Ok(checked) => (checked, Some(refusal(found, &source))),
                Err(_) => return Err(refusal(found, &source)),
            },
        };
        let warnings = checked.warnings.into_iter();
        let warnings = warnings.map(|found| Diagnostic::from_lang(found, &source)).collect();
        Ok(Model {
            source,
            settings,
            rules: Rules::Odds(Arc::new(checked.program)),
            warnings,
            slip,
        })
    }
}

fn explain(failure: Failure, source: &Source) -> Error {
    let remedies = if let Failure::Limit { limit, .. } = &failure {
        Remedy::of(limit.remedies)
    } else {
        Vec::new()
    };
    let (kind, remark, play) = match failure {
        Failure::Fault { remark, play } => (ErrorKind::Fault, remark, play),
        Failure::Limit { limit, span } => {
            let remark = Remark { message: limit.message, span, help: Some(limit.advice) };
            (ErrorKind::Limit, remark, Vec::new())
        }
        Failure::Cancelled => return Error::stopped(oddsmith_core::Stop::Cancelled),
    };
    let step = |(span, value)| (source.spanned(span), Value::from_core(value));
    let play = play.into_iter().map(step).collect();
    let diagnostic = Diagnostic { play, ..Diagnostic::from_remark(remark, true, source) };
    Error::of(kind, vec![diagnostic]).with_remedies(remedies)
}

fn refusal(found: Vec<oddsmith_lang::Diagnostic>, source: &Source) -> Error {
    let kind = if found.iter().any(|one| one.limit) {
        ErrorKind::Limit
    } else if found.iter().any(|one| one.setting) {
        ErrorKind::Usage
    } else {
        ErrorKind::Fault
    };
    Error::of(kind, found.into_iter().map(|one| Diagnostic::from_lang(one, source)).collect())
}
