//! The answers to the last question, kept so that a change of view solves nothing again.

use std::cell::RefCell;

use oddsmith::{Answer, ErrorKind};
use serde::{Deserialize, Serialize};

use super::Question;
use super::design::{Design, Method, Mode};
use super::shown::{self, Problem};

/// Handing over more rows than this would take about as much memory as it frees.
const MOST_ROWS_HANDED_OVER: usize = 20_000;

pub struct Solved {
    design: Design,
    method: Method,
    pub run: Run,
    pub answer: Option<Answer>,
}

/// How a design's run ended.
#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Run {
    /// Null if there is no answer.
    mode: Option<Mode>,
    /// Whether a limit stopped it, rather than a mistake.
    limited: bool,
    problems: Vec<Problem>,
}

/// A [`Solved`] on its way to another worker.
type Saved = (Design, Method, Run, Option<String>);

thread_local! {
    static SOLVED: RefCell<Vec<Solved>> = const { RefCell::new(Vec::new()) };
}

/// Solves only the designs that changed since the last question.
pub fn with_solved<T>(question: &Question, read: impl FnOnce(&[Solved]) -> T) -> T {
    let Question { designs, method } = question;
    let mut kept = SOLVED.take();
    kept.retain(|one| one.method == *method && designs.contains(&one.design));
    let solve = |design: &Design| match kept.iter().position(|one| one.design == *design) {
        Some(index) => kept.swap_remove(index),
        None => Solved::new(design, *method),
    };
    SOLVED.set(designs.iter().map(solve).collect());
    SOLVED.with_borrow(|solved| read(solved))
}

/// The kept answers as text, unless they are too large.
pub fn hand_over() -> Option<String> {
    if cfg!(feature = "starter") {
        return Some(String::new());
    }
    let rows = |answer: &Answer| {
        let outcomes: usize = answer.outputs().iter().map(|output| output.outcomes().len()).sum();
        outcomes + answer.best_play().map_or(0, |best| best.strategy.len())
    };
    let save = |one: &Solved| -> Saved {
        (one.design.clone(), one.method, one.run.clone(), one.answer.as_ref().map(Answer::save))
    };
    SOLVED.with_borrow(|solved| {
        let rows: usize = solved.iter().flat_map(|one| &one.answer).map(rows).sum();
        if rows > MOST_ROWS_HANDED_OVER {
            return None;
        }
        serde_json::to_string(&solved.iter().map(save).collect::<Vec<_>>()).ok()
    })
}

/// Keeps the answers that [`hand_over`] wrote. One that cannot be read is solved again when asked for.
pub fn take_over(text: &str) {
    if cfg!(feature = "starter") {
        return;
    }
    let load = |(design, method, run, answer): Saved| {
        let answer = answer.as_deref().map(Answer::load).transpose().ok()?;
        Some(Solved { design, method, run, answer })
    };
    let saved: Vec<Saved> = serde_json::from_str(text).unwrap_or_default();
    SOLVED.set(saved.into_iter().filter_map(load).collect());
}

impl Solved {
    fn new(design: &Design, method: Method) -> Solved {
        let answer = design.solve(method);
        let (mode, limited, found) = match &answer {
            Ok(answer) => (Some(answer.mode().into()), false, answer.warnings()),
            Err(error) => (None, error.kind() == ErrorKind::Limit, error.diagnostics()),
        };
        let run = Run { mode, limited, problems: shown::problems(found, &design.text) };
        Solved { design: design.clone(), method, run, answer: answer.ok() }
    }
}
