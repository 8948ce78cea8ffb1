//! What solving a model gives.

use std::fmt;

use oddsmith_lang::solution::{self, Question, Solution};

use super::{Asked, BestPlay, Mode, Output, Play, Plays};
use crate::diagnostic::Source;
use crate::{Diagnostic, Error, Figure, Place, Report, Value};

/// The distribution of each output of a model. It displays as the command line's table; a
/// [`Report`] writes it in other forms.
///
/// ```
/// let answer = oddsmith::eval("let x = d6\nreturn roll: x, six: x == 6")?;
/// assert_eq!(answer.output("six").unwrap().probability(true).to_string(), "1/6");
/// println!("{answer}");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) source: Source,
    pub(super) mode: Mode,
    pub(crate) first_play: u64,
    pub(crate) summary: bool,
    pub(super) params: Vec<(String, Value)>,
    /// Never empty.
    pub(super) outputs: Vec<Output>,
    pub(super) best_play: Option<BestPlay>,
    pub(super) has_opponent: bool,
    pub(super) warnings: Vec<Diagnostic>,
    /// The messages of the model's own warnings, which the JSON repeats.
    pub(crate) text_warnings: Vec<String>,
    pub(super) stats: Stats,
    pub(super) evidence: Option<Figure>,
    pub(super) asked: Vec<Asked>,
    pub(super) expected: Vec<Asked>,
    pub(super) found: Option<(String, Option<Figure>)>,
    pub(crate) plays: Vec<Play>,
    /// Which plays those are.
    pub(crate) told: Option<Plays>,
    /// Whether the opening is the choices of a situation that was named.
    pub(crate) situated: bool,
}

/// How much work an answer took. The counts may change from release to release.
///
/// ```
/// let answer = oddsmith::eval("let x = 0\nwhile x < 20 { x += d6 }\nx")?;
/// println!("{} states", answer.stats().states);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The different states that were visited.
    pub states: u64,
    /// The steps from one state to another that were followed.
    pub transitions: u64,
    /// With [`Options::stats`](crate::Options::stats), the place that made the most states, and
    /// how many.
    pub busiest: Option<(Place, u64)>,
    /// The variables in those states, with how many values each took, most first.
    pub variables: Vec<(String, u64)>,
    /// The optimiser's passes that changed the model, with how many changes each made.
    pub passes: Vec<(String, u64)>,
}

impl Answer {
    /// The name of the model.
    ///
    /// ```
    /// # use oddsmith::{Model, Options};
    /// assert_eq!(Model::named("axe", "d12")?.solve(&Options::new())?.name(), "axe");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// The arithmetic it was worked out in: never [`Mode::Auto`].
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("3d6")?.mode(), oddsmith::Mode::Exact);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The value that each param had.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("param n = 2 * 3\nd(n)")?.params(), [("n".into(), 6.into())]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn params(&self) -> &[(String, Value)] {
        &self.params
    }

    /// The outputs that were asked for: at least one.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("return a: d6, b: d8")?.outputs().len(), 2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The first output, which is often the only one.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("d6")?.first().name(), "result");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn first(&self) -> &Output {
        &self.outputs[0]
    }

    /// The output with this name.
    ///
    /// ```
    /// assert!(oddsmith::eval("return a: d6, b: d8")?.output("b").is_some());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name() == name)
    }

    /// How best to play, if the model has choices.
    ///
    /// ```
    /// assert!(oddsmith::eval("d6")?.best_play().is_none());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn best_play(&self) -> Option<&BestPlay> {
        self.best_play.as_ref()
    }

    /// Whether the model has an `oppose`. Both players then see every roll and every earlier
    /// choice, which is worth saying beside the answer.
    ///
    /// ```
    /// assert!(oddsmith::eval("maximize\nd(oppose([4, 6]))")?.has_opponent());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn has_opponent(&self) -> bool {
        self.has_opponent
    }

    /// What solving found that the user should know. [`Model::warnings`](crate::Model::warnings)
    /// has those about the text.
    ///
    /// ```
    /// assert!(oddsmith::eval("d6")?.warnings().is_empty());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How much work it took.
    ///
    /// ```
    /// println!("{:?}", oddsmith::eval("d6")?.stats());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The chance that a play satisfies every `observe`, if the model has any.
    ///
    /// ```
    /// assert_eq!(oddsmith::eval("let x = d6; observe x > 4; x")?.evidence().unwrap().to_string(), "1/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn evidence(&self) -> Option<&Figure> {
        self.evidence.as_ref()
    }

    /// The answers to [`Options::ask`](crate::Options::ask), in order.
    pub fn asked(&self) -> &[Asked] {
        &self.asked
    }

    /// The param that [`Options::find`](crate::Options::find) searched, with its value if that is a number.
    pub fn found(&self) -> Option<&(String, Option<Figure>)> {
        self.found.as_ref()
    }

    /// The plays that [`Options::plays`](crate::Options::plays) asked for.
    pub fn plays(&self) -> &[Play] {
        &self.plays
    }

    /// Fails unless every condition of [`Options::expect`](crate::Options::expect) holds: with
    /// [`ErrorKind::Unmet`](crate::ErrorKind::Unmet), or as a limit if the bounds cannot tell.
    ///
    /// ```
    /// let answer = oddsmith::Model::new("d6")?.solve(&oddsmith::Options::new().expect("mean(result) > 4"))?;
    /// assert_eq!(answer.check().unwrap_err().kind(), oddsmith::ErrorKind::Unmet);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn check(&self) -> Result<(), Error> {
        if let Some(Asked { question, .. }) =
            self.expected.iter().find(|expected| !expected.is_condition)
        {
            return Err(Error::usage(format!("`{question}` is not a condition"))
                .with_help(format!("compare it with something, as in `{question} >= 1/2`")));
        }
        let unmet = self.expected.iter().filter(|expected| expected.holds() != Some(true));
        unmet
            .min_by_key(|expected| expected.holds().is_none())
            .map_or(Ok(()), |expected| Err(expected.unmet()))
    }

    /// Adds up slices of one simulation, in any order, into just what a single run gives. Slices
    /// that overlap, leave a gap or answer different questions are refused.
    ///
    /// ```
    /// use oddsmith::{Answer, Mode, Model, Options};
    ///
    /// let model = Model::new("3d6")?;
    /// let play = |first, plays| {
    ///     model.solve(&Options::new().mode(Mode::Simulate { plays, seed: 1 }).first_play(first))
    /// };
    /// let whole = Answer::combine([play(0, 300)?, play(300, 700)?])?;
    /// assert_eq!(whole.outputs(), play(0, 1000)?.outputs());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn combine(slices: impl IntoIterator<Item = Answer>) -> Result<Answer, Error> {
        let mut slices: Vec<Answer> = slices.into_iter().collect();
        slices.sort_by_key(|slice| slice.first_play);
        let mut slices = slices.into_iter();
        let mut whole =
            slices.next().ok_or_else(|| Error::usage("there are no slices to combine"))?;
        for slice in slices {
            whole.absorb(slice)?;
        }
        whole.recount_cut_plays();
        for output in &mut whole.outputs {
            if let Some(counts) = output.counts.take() {
                let counted = solution::output_of_counts(output.name(), counts, whole.summary);
                whole.evidence =
                    whole.evidence.map(|_| Figure::from_core(counted.evidence.clone()));
                *output = Output::new(counted, whole.mode);
            }
        }
        whole.with_plays_kept()
    }

    /// Refuses a simulation of which `observe` left nothing.
    pub(super) fn with_plays_kept(self) -> Result<Answer, Error> {
        match (self.mode, &self.first().counts) {
            (Mode::Simulate { plays, .. }, Some(counts)) if counts.discarded == plays => {
                Err(Error::limit(
                    format!("none of the {plays} plays satisfied the model's `observe`s"),
                    "simulate more plays, or solve the model",
                ))
            }
            _ => Ok(self),
        }
    }

    fn absorb(&mut self, next: Answer) -> Result<(), Error> {
        let (Mode::Simulate { plays, seed }, Mode::Simulate { plays: more, seed: other }) =
            (self.mode, next.mode)
        else {
            return Err(Error::usage("only simulations can be combined"));
        };
        let same_outputs =
            self.outputs.iter().map(Output::name).eq(next.outputs.iter().map(Output::name));
        let same_model = self.source.text() == next.source.text() && self.params == next.params;
        if !(same_model && same_outputs && seed == other && self.summary == next.summary) {
            return Err(Error::usage("the slices differ in their model, params, options or seed"));
        } else if self.first_play.checked_add(plays) != Some(next.first_play) {
            return Err(Error::usage("the slices overlap or leave a gap"));
        }
        self.mode = Mode::Simulate { plays: plays.saturating_add(more), seed };
        for (output, next) in self.outputs.iter_mut().zip(next.outputs) {
            output
                .counts
                .get_or_insert_default()
                .add(next.counts.unwrap_or_default(), self.summary);
        }
        if self.warnings.len() < next.warnings.len() {
            self.warnings = next.warnings;
        }
        Ok(())
    }

    /// A slice's warning counts only its own plays.
    fn recount_cut_plays(&mut self) {
        const WORDS: &str = " of the plays were cut";
        let cut = self.first().counts.as_ref().map_or(0, |counts| counts.cut);
        for warning in &mut self.warnings {
            if let Some(end) = warning.message.find(WORDS) {
                warning.message.replace_range(..end, &cut.to_string());
            }
        }
    }

    pub(super) fn new(solution: Solution, question: &Question, source: &Source) -> Answer {
        let (mode, first_play) = match solution.mode {
            solution::Mode::Exact => (Mode::Exact, 0),
            solution::Mode::Auto | solution::Mode::Float => (Mode::Float, 0),
            solution::Mode::Modulo(prime) => (Mode::Modulo(prime), 0),
            solution::Mode::Simulate { plays, seed, first } => {
                (Mode::Simulate { plays, seed }, first)
            }
        };
        let solution::Stats { states, transitions, busiest, fired } = solution.stats;
        let warnings = solution.warnings.into_iter();
        Answer {
            source: source.clone(),
            mode,
            first_play,
            summary: question.summary,
            params: named_values(solution.params),
            outputs: solution.outputs.into_iter().map(|output| Output::new(output, mode)).collect(),
            has_opponent: solution.best_play.as_ref().is_some_and(|best| best.has_opponent),
            best_play: solution.best_play.map(|best| BestPlay::new(best, source)),
            warnings: warnings
                .map(|remark| Diagnostic::from_remark(remark, false, source))
                .collect(),
            text_warnings: Vec::new(),
            evidence: None,
            asked: Vec::new(),
            expected: Vec::new(),
            found: None,
            plays: Vec::new(),
            told: None,
            situated: !question.situation.is_empty(),
            stats: Stats {
                states,
                transitions,
                busiest: busiest.as_ref().map(|most| (source.spanned(most.span), most.states)),
                variables: busiest.map(|most| most.variables).unwrap_or_default(),
                passes: fired.iter().map(|(pass, count)| (pass.name().into(), count)).collect(),
            },
        }
    }
}

/// Whether it has a mean, and is more than true or false.
pub(super) fn is_numeric(output: &Output) -> bool {
    output.mean().is_some() && !matches!(output.outcomes().first(), Some((Value::Bool(_), _)))
}

pub(super) fn named_values(values: Vec<(String, oddsmith_core::Value)>) -> Vec<(String, Value)> {
    values.into_iter().map(|(name, value)| (name, Value::from_core(value))).collect()
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Report::new([self]).table().trim_end())
    }
}
