//! Answers written for people and programs: tables, JSON, CSV and charts.

mod cells;
mod comparison;
mod csv;
mod decks;
mod fold;
mod json;
mod layout;
mod measures;
mod notes;
mod opening;
mod pairs;
mod plays;
mod plot;
mod questions;
mod strategy;
mod table;

pub use decks::Decks;

use crate::{Answer, Error, Figure, Output, Value};

/// One or more answers, written as the command line writes them.
///
/// ```
/// use oddsmith::{Model, Options, Report, View};
///
/// let axe = Model::named("axe", "d12")?.solve(&Options::new())?;
/// let sword = Model::named("sword", "2d6")?.solve(&Options::new())?;
/// let report = Report::new([&axe, &sword]).view(View::AtLeast);
/// assert!(report.table().contains("58.33%"));
/// assert!(report.svg().starts_with("<svg"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Report<'a> {
    answers: Vec<&'a Answer>,
    swept: Vec<String>,
    view: View,
    full: bool,
    colour: bool,
    log_scale: bool,
    markdown: bool,
    digits: Option<usize>,
    /// Each run without an answer: its settings, and why.
    failed: Vec<(&'a [(String, String)], &'a Error)>,
    /// What the reader can do about a table that leaves out outcomes, and about choices that are not shown.
    hints: [&'a str; 2],
}

/// Which chance is shown for each value.
///
/// ```
/// # use oddsmith::{Report, View};
/// let answer = oddsmith::eval("d4")?;
/// assert!(Report::new([&answer]).view(View::AtMost).table().contains("75.00%"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// That of just the value.
    #[default]
    Exactly,
    /// That of the value or a higher one.
    AtLeast,
    /// That of the value or a lower one.
    AtMost,
}

/// One question as each of several answers has it.
struct Panel<'a> {
    name: &'a str,
    runs: Vec<(&'a Answer, &'a Output)>,
}

impl<'a> Report<'a> {
    /// A report of the answers, side by side.
    ///
    /// ```
    /// println!("{}", oddsmith::Report::new([&oddsmith::eval("3d6")?]).table());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn new(answers: impl IntoIterator<Item = &'a Answer>) -> Report<'a> {
        let (answers, swept) = (answers.into_iter().collect(), Vec::new());
        Report {
            answers,
            swept,
            view: View::Exactly,
            full: false,
            colour: false,
            log_scale: false,
            markdown: false,
            digits: None,
            failed: Vec::new(),
            hints: ["", ""],
        }
    }

    /// Lays the answers out by the values of these params, as for a sweep.
    ///
    /// ```
    /// use oddsmith::{Model, Options, Report, Sweep};
    ///
    /// let model = Model::new("param n = 1\nroll(n, d6).max()")?;
    /// let answers = model.sweep(&[Sweep::new("n", 1..=5)], &Options::new())?;
    /// assert!(Report::new(&answers).across(["n"]).csv().starts_with("n,output,"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn across(mut self, params: impl IntoIterator<Item: AsRef<str>>) -> Report<'a> {
        self.swept = params.into_iter().map(|name| name.as_ref().to_string()).collect();
        self
    }

    /// Sets which chance is shown for each value.
    ///
    /// ```
    /// # use oddsmith::{Report, View};
    /// let answer = oddsmith::eval("d4")?;
    /// assert!(Report::new([&answer]).view(View::AtLeast).json().contains("at_least"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn view(mut self, view: View) -> Report<'a> {
        self.view = view;
        self
    }

    /// Gives a table a row for every outcome and whole fractions, however long.
    ///
    /// ```
    /// let answer = oddsmith::eval("d1000")?;
    /// assert!(oddsmith::Report::new([&answer]).full(true).table().lines().count() > 1000);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn full(mut self, full: bool) -> Report<'a> {
        self.full = full;
        self
    }

    /// Gives a table ANSI colours.
    ///
    /// ```
    /// let answer = oddsmith::eval("d4")?;
    /// assert!(oddsmith::Report::new([&answer]).colour(true).table().contains('\x1b'));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn colour(mut self, colour: bool) -> Report<'a> {
        self.colour = colour;
        self
    }

    /// Draws lines on a logarithmic scale, to show small chances.
    ///
    /// ```
    /// let answer = oddsmith::eval("10d6")?;
    /// assert!(oddsmith::Report::new([&answer]).log_scale(true).svg().contains("0.001%"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn log_scale(mut self, log_scale: bool) -> Report<'a> {
        self.log_scale = log_scale;
        self
    }

    /// Sets the decimals of a table's percentages and means.
    ///
    /// ```
    /// assert!(oddsmith::Report::new([&oddsmith::eval("d6")?]).digits(4).table().contains("16.6667%"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn digits(mut self, digits: usize) -> Report<'a> {
        self.digits = Some(digits.min(12));
        self
    }

    /// Marks a run of a sweep that has no answer.
    pub fn failed(mut self, settings: &'a [(String, String)], error: &'a Error) -> Report<'a> {
        self.failed.push((settings, error));
        self
    }

    /// Says, in the caller's own terms, how to get every outcome and how to get every choice.
    pub fn hints(mut self, every_outcome: &'a str, every_choice: &'a str) -> Report<'a> {
        self.hints = [every_outcome, every_choice];
        self
    }

    /// The cells that say which run a row of a table is.
    fn names(&self, answer: &Answer, with_model: bool) -> Vec<String> {
        let swept = self.swept.iter().map(|name| {
            param(answer, name).map(|value| self.cut(&value.plain())).unwrap_or_default()
        });
        with_model.then(|| self.cut(answer.name())).into_iter().chain(swept).collect()
    }

    /// Outputs of one name go together; so do the only outputs of several models.
    fn panels(&self) -> Vec<Panel<'a>> {
        let single = self.answers.iter().all(|answer| answer.outputs().len() == 1);
        let mut panels: Vec<Panel<'a>> = Vec::new();
        for &answer in &self.answers {
            for output in answer.outputs() {
                match panels.iter_mut().find(|panel| single || panel.name == output.name()) {
                    Some(panel) => {
                        panel.name =
                            if panel.name == output.name() { panel.name } else { "result" };
                        panel.runs.push((answer, output));
                    }
                    None => {
                        panels.push(Panel { name: output.name(), runs: vec![(answer, output)] })
                    }
                }
            }
        }
        panels
    }

    fn several_models(&self) -> bool {
        self.answers.iter().any(|answer| answer.name() != self.answers[0].name())
    }

    /// What tells an answer from the others: its model, its swept params, or both.
    fn label(&self, answer: &Answer, with_model: bool, params: &[String]) -> String {
        let setting = |name: &String| Some(format!("{name}={}", param(answer, name)?.plain()));
        let model = (with_model || self.swept.is_empty()).then(|| answer.name().to_string());
        model.into_iter().chain(params.iter().filter_map(setting)).collect::<Vec<_>>().join(", ")
    }

    fn labels(&self, panel: &Panel<'_>) -> Vec<String> {
        let with_model = self.several_models();
        panel.runs.iter().map(|(answer, _)| self.label(answer, with_model, &self.swept)).collect()
    }
}

impl View {
    fn heading(self) -> &'static str {
        match self {
            View::Exactly => "chance",
            View::AtLeast => "at least",
            View::AtMost => "at most",
        }
    }

    /// The name of the extra field in JSON and CSV, and its figure for each outcome.
    fn cumulative(self, output: &Output) -> Option<(&'static str, Vec<Figure>)> {
        match self {
            View::Exactly => None,
            View::AtLeast => Some(("at_least", output.at_least())),
            View::AtMost => Some(("at_most", output.at_most())),
        }
    }
}

impl<'a> Panel<'a> {
    /// Every value that some run lists, ascending.
    fn values(&self) -> Vec<&'a Value> {
        let outcomes = self.runs.iter().flat_map(|(_, output)| output.outcomes());
        let mut values: Vec<&Value> = outcomes.map(|(value, _)| value).collect();
        values.sort();
        values.dedup();
        values
    }
}

fn param<'a>(answer: &'a Answer, name: &str) -> Option<&'a Value> {
    answer.params().iter().find(|(param, _)| param == name).map(|(_, value)| value)
}

/// Whether a rest or endless share is worth a row: a simulation's is never certainly 0.
fn occurs(share: &Figure, output: &Output) -> bool {
    !share.is_zero() && (output.counts.is_none() || share.to_f64() > 0.0)
}

/// The mean of a bool only repeats its table.
fn shows_mean(output: &Output) -> bool {
    output.outcomes().first().is_none_or(|(value, _)| number(value).is_some())
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number.to_f64()) } else { None }
}
