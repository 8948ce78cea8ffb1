//! Checking and solving the playground's designs.

mod best_play;
mod design;
mod inquiry;
mod panels;
mod search;
mod shown;
mod solved;

use oddsmith::{Answer, Error, Model, Report};
use serde::{Deserialize, Serialize};

use best_play::BestPlay;
use design::{Checked, Design, Method};
use inquiry::{Inquiry, Replied, inquire};
use panels::Panel;
use solved::{Run, with_solved};
pub use solved::{hand_over, take_over};

part! {
    "models";
    fn vocabulary(()) -> Vocabulary;
    fn respell(Vec<String>) -> Vec<String>;
    fn check(Vec<Design>) -> Vec<Checked>;
    fn solve(Question) -> Vec<Run>;
    fn show(ToShow) -> Shown;
    fn glance(ToShow) -> Shown;
    fn inquire(Inquiry) -> Replied;
    fn export(ToExport) -> String;
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Vocabulary {
    keywords: Vec<&'static str>,
    builtins: Vec<&'static str>,
}

fn vocabulary((): ()) -> Result<Vocabulary, Error> {
    Ok(Vocabulary { keywords: Model::keywords(), builtins: Model::builtins() })
}

/// Models that the first release stored, in today's dice notation.
fn respell(texts: Vec<String>) -> Result<Vec<String>, Error> {
    Ok(texts.iter().map(|text| oddsmith::respell_first_release(text)).collect())
}

fn check(designs: Vec<Design>) -> Result<Vec<Checked>, Error> {
    Ok(designs.iter().map(Design::check).collect())
}

/// Several designs, to be answered side by side.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Question {
    designs: Vec<Design>,
    method: Method,
}

fn solve(question: Question) -> Result<Vec<Run>, Error> {
    Ok(with_solved(&question, |solved| solved.iter().map(|one| one.run.clone()).collect()))
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ToShow {
    question: Question,
    layout: Layout,
}

/// Which part of the answers is on show.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Layout {
    view: View,
    /// The page of each panel's table.
    pages: Vec<usize>,
    /// The design whose best play is shown, with the page of it and the words to find in it.
    design: usize,
    choices_page: usize,
    choices_filter: String,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum View {
    Exactly,
    AtLeast,
    AtMost,
}

impl From<View> for oddsmith::View {
    fn from(view: View) -> oddsmith::View {
        match view {
            View::Exactly => oddsmith::View::Exactly,
            View::AtLeast => oddsmith::View::AtLeast,
            View::AtMost => oddsmith::View::AtMost,
        }
    }
}

/// The charts and tables of the designs that have an answer.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Shown {
    panels: Vec<Panel>,
    best_play: Option<BestPlay>,
    /// For each design with an `observe`, its index and the chance that all of them hold.
    evidence: Vec<(usize, shown::Figure)>,
}

impl Shown {
    fn of(answers: &[(usize, &Answer)], layout: &Layout) -> Shown {
        let chosen = answers.iter().find(|(index, _)| *index == layout.design);
        let best_play = chosen
            .and_then(|(_, answer)| answer.best_play())
            .map(|best| best_play::table(best, layout.choices_page, &layout.choices_filter));
        let evidence = answers
            .iter()
            .filter_map(|(index, answer)| Some((*index, shown::chance(answer.evidence()?))))
            .collect();
        Shown { panels: panels::panels(answers, layout.view, &layout.pages), best_play, evidence }
    }
}

/// Simulated answers, to show while the true ones are worked out.
fn glance(ToShow { question, layout }: ToShow) -> Result<Shown, Error> {
    oddsmith_core::beyond_starter();
    let answers = question
        .designs
        .iter()
        .map(|design| design.glance(question.method))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(Shown::of(&answers.iter().enumerate().collect::<Vec<_>>(), &layout))
}

fn show(ToShow { question, layout }: ToShow) -> Result<Shown, Error> {
    with_solved(&question, |solved| {
        let answers = solved.iter().enumerate();
        let answers: Vec<_> =
            answers.filter_map(|(index, one)| Some((index, one.answer.as_ref()?))).collect();
        Ok(Shown::of(&answers, &layout))
    })
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ToExport {
    question: Question,
    view: View,
    format: Format,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Csv,
    Svg,
    Md,
    Strategy,
}

/// The file that the command line would write, except that several answers in JSON are one array.
fn export(ToExport { question, view, format }: ToExport) -> Result<String, Error> {
    oddsmith_core::beyond_starter();
    with_solved(&question, |solved| {
        let report = Report::new(solved.iter().flat_map(|one| &one.answer)).view(view.into());
        Ok(match format {
            Format::Json if solved.len() > 1 => {
                format!("[\n{}\n]\n", report.json().lines().collect::<Vec<_>>().join(",\n"))
            }
            Format::Json => report.json(),
            Format::Csv => report.csv(),
            Format::Md => report.markdown(),
            Format::Svg => report.svg(),
            Format::Strategy => report.strategy_csv(),
        })
    })
}
