//! Checking and solving the playground's designs.

mod best_play;
mod panels;
mod shown;

use oddsmith::{Answer, Diagnostic, Error, ErrorKind, Mode, Model, Options, Report};
use serde::Deserialize;
use serde_json::{Value as Json, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Vocabulary {},
    Check { designs: Vec<Design> },
    Solve { question: Question },
    Show { question: Question, layout: Layout },
    Export { question: Question, view: View, format: Format },
}

/// Several designs, to be answered side by side.
#[derive(Deserialize)]
pub struct Question {
    designs: Vec<Design>,
    method: Method,
}

/// A model with values for its params.
#[derive(Clone, Deserialize, PartialEq)]
pub struct Design {
    name: String,
    text: String,
    /// May name params that the text has lost since they were set.
    settings: Vec<(String, String)>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
struct Method {
    mode: Arithmetic,
    plays: u64,
    seed: u64,
    summary: bool,
    strategy: bool,
    megabytes: u32,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Arithmetic {
    Auto,
    Exact,
    Float,
    Simulate,
}

/// Which part of the answers is on show.
#[derive(Deserialize)]
pub struct Layout {
    view: View,
    /// The page of each panel's table.
    pages: Vec<usize>,
    /// The design whose best play is shown, with the page of it and the words to find in it.
    design: usize,
    choices_page: usize,
    choices_filter: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Exactly,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Csv,
    Svg,
    Strategy,
}

/// Solves only the designs that changed since the last question.
#[derive(Default)]
pub struct Solver {
    solved: Vec<Solved>,
}

struct Solved {
    design: Design,
    method: Method,
    answer: Result<Answer, Error>,
}

impl Solver {
    pub fn reply(&mut self, request: Request) -> Result<Json, Error> {
        Ok(match request {
            Request::Vocabulary {} => {
                json!({"keywords": Model::keywords(), "builtins": Model::builtins()})
            }
            Request::Check { designs } => designs.iter().map(Design::check).collect(),
            Request::Solve { question } => self.runs(&question),
            Request::Show { question, layout } => self.show(&question, &layout),
            Request::Export { question, view, format } => {
                self.export(&question, view, format)?.into()
            }
        })
    }

    /// How each design's run ended.
    fn runs(&mut self, question: &Question) -> Json {
        self.solve(question);
        self.solved.iter().map(Solved::run).collect()
    }

    /// The charts and tables of the designs that have an answer.
    fn show(&mut self, question: &Question, layout: &Layout) -> Json {
        self.solve(question);
        let answers = self.solved.iter().enumerate();
        let answers: Vec<_> =
            answers.filter_map(|(index, one)| Some((index, one.answer.as_ref().ok()?))).collect();
        let chosen = answers.iter().find(|(index, _)| *index == layout.design);
        let best_play = chosen
            .and_then(|(_, answer)| answer.best_play())
            .map(|best| best_play::table(best, layout.choices_page, &layout.choices_filter));
        json!({
            "panels": panels::panels(&answers, layout.view, &layout.pages),
            "best_play": best_play,
        })
    }

    /// The file that the command line would write.
    fn export(&mut self, question: &Question, view: View, format: Format) -> Result<String, Error> {
        self.solve(question);
        let answers = self.solved.iter().map(|one| one.answer.as_ref().map_err(Error::clone));
        let report = Report::new(answers.collect::<Result<Vec<_>, _>>()?).view(match view {
            View::Exactly => oddsmith::View::Exactly,
            View::AtLeast => oddsmith::View::AtLeast,
            View::AtMost => oddsmith::View::AtMost,
        });
        Ok(match format {
            Format::Json => report.json(),
            Format::Csv => report.csv(),
            Format::Svg => report.svg(),
            Format::Strategy => report.strategy_csv(),
        })
    }

    fn solve(&mut self, Question { designs, method }: &Question) {
        let mut kept = std::mem::take(&mut self.solved);
        kept.retain(|one| one.method == *method && designs.contains(&one.design));
        for design in designs {
            self.solved.push(match kept.iter().position(|one| one.design == *design) {
                Some(index) => kept.swap_remove(index),
                None => {
                    let model = Model::named(&design.name, &design.text);
                    let answer =
                        model.and_then(|model| design.set(model)?.solve(&method.options()));
                    Solved { design: design.clone(), method: *method, answer }
                }
            });
        }
    }
}

impl Solved {
    fn run(&self) -> Json {
        let problems = |found: &[Diagnostic]| shown::problems(found, &self.design.text);
        match &self.answer {
            Ok(answer) => {
                let mode = match answer.mode() {
                    Mode::Exact => "exact",
                    Mode::Simulate { .. } => "simulate",
                    _ => "float",
                };
                json!({"mode": mode, "limited": false, "problems": problems(answer.warnings())})
            }
            Err(error) => json!({
                "mode": null,
                "limited": error.kind() == ErrorKind::Limit,
                "problems": problems(error.diagnostics()),
            }),
        }
    }
}

impl Design {
    /// Its params, unless the text has a mistake, and all that can be found without solving it.
    fn check(&self) -> Json {
        let model = Model::named(&self.name, &self.text);
        let params = model.as_ref().ok().map(|model| {
            let params = model.params().into_iter();
            params.map(|one| json!({"name": one.name, "default": one.default})).collect::<Json>()
        });
        let problems = match model.and_then(|model| self.set(model)) {
            Ok(model) => shown::problems(model.warnings(), &self.text),
            Err(error) => shown::problems(error.diagnostics(), &self.text),
        };
        json!({"params": params, "problems": problems})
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
    fn options(self) -> Options {
        let mode = match self.mode {
            Arithmetic::Auto => Mode::Auto,
            Arithmetic::Exact => Mode::Exact,
            Arithmetic::Float => Mode::Float,
            Arithmetic::Simulate => Mode::Simulate { plays: self.plays, seed: self.seed },
        };
        let options = Options::new().mode(mode).summary(self.summary).strategy(self.strategy);
        options.control(crate::control(self.megabytes))
    }
}
