//! What the engine is asked about a checked program, and what it answers.

use std::sync::Arc;

use oddsmith_core::{EXACT_WORK, Figure, Limit, Value};

pub use crate::counts::{Counts, output_of_counts};
use crate::ir::{Goal, Span};
use crate::opt::{Firings, Passes};
pub use crate::solve::Survey;
pub use crate::vm::Roll;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Exact within a fixed amount of work, else floats. Never the mode of a solution.
    #[default]
    Auto,
    Exact,
    Float,
    /// Residues modulo a prime below 2^63; the caller has checked that it is one.
    Modulo(u64),
    /// Plays numbered `first..first + plays` of the seed's endless series.
    Simulate {
        plays: u64,
        seed: u64,
        first: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Question {
    pub mode: Mode,
    /// An index into the program's outputs, or all of them.
    pub output: Option<usize>,
    pub summary: bool,
    pub tolerance: f64,
    /// Whether to fill [`BestPlay::strategy`].
    pub strategy: bool,
    /// Whether to fill [`Stats::busiest`].
    pub stats: bool,
    pub passes: Passes,
    /// In place of `output` and `summary`: each output to answer, and whether as a summary.
    pub wanted: Option<Vec<(usize, bool)>>,
    /// What [`Mode::Auto`] may spend on fractions.
    pub exact_work: u64,
    /// The states of a game with choices from which ways round storing it whole are sought.
    pub large_game: usize,
    /// Plays to be told roll by roll, with the value of `output` that each ends in.
    pub plays: Option<Plays>,
    /// Variables with values as the user wrote them. The choices there take the opening's place.
    pub situation: Vec<(String, String)>,
    /// Whether a simulation learns a strategy, in place of solving for the best.
    pub sampled: bool,
    /// With this a simulation ends when its time is up, if that comes before its last play.
    pub clock: Option<Clock>,
}

#[derive(Clone, Debug)]
pub enum Plays {
    Likeliest { outcome: String, count: usize },
    All,
    Sample { seed: u64 },
}

#[derive(Clone, Debug)]
pub struct Play {
    pub rolls: Vec<Roll>,
    /// Among all plays, those that `observe` discards included.
    pub chance: Figure,
    /// None if it is discarded, or does not end.
    pub outcome: Option<Value>,
}

/// Tells what share of the time allowed has passed.
#[derive(Clone)]
pub struct Clock(pub Arc<dyn Fn() -> f64 + Send + Sync>);

impl Clock {
    pub fn share(&self) -> f64 {
        (self.0)()
    }
}

impl std::fmt::Debug for Clock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Clock")
    }
}

impl Default for Question {
    fn default() -> Question {
        Question {
            mode: Mode::Auto,
            output: None,
            summary: false,
            tolerance: 1e-12,
            strategy: false,
            stats: false,
            passes: Passes::default(),
            wanted: None,
            exact_work: EXACT_WORK,
            large_game: 4_000,
            plays: None,
            situation: Vec::new(),
            sampled: false,
            clock: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// `Float` if any output was worked out in floats. Each figure speaks for itself.
    pub mode: Mode,
    pub params: Vec<(String, Value)>,
    pub outputs: Vec<Output>,
    pub best_play: Option<BestPlay>,
    pub plays: Vec<Play>,
    pub warnings: Vec<Remark>,
    pub stats: Stats,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    /// Ascending, none impossible; empty for a summary.
    pub outcomes: Vec<(Value, Figure)>,
    pub mean: Option<Figure>,
    pub variance: Option<Figure>,
    /// What was not listed or explored. In a simulation, the plays that were cut.
    pub rest: Figure,
    pub endless: Figure,
    /// The chance of the plays that no `observe` discards.
    pub evidence: Figure,
    /// What a simulation counted. Counts of disjoint plays add up.
    pub counts: Option<Counts>,
}

#[derive(Clone, Debug)]
pub struct BestPlay {
    pub goal: Goal,
    pub has_opponent: bool,
    /// The optimised mean of the first output.
    pub value: Figure,
    /// Whether that is only what a learnt strategy achieves.
    pub sampled: bool,
    /// The first choices that a play can meet, at most a few.
    pub opening: Vec<Decision>,
    /// How many there are in all.
    pub opening_count: usize,
    /// Whether their worths leave out what a tally has come to before them.
    pub opening_from_here: bool,
    /// Every choice that can arise.
    pub strategy: Vec<Decision>,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub span: Span,
    pub by_opponent: bool,
    /// What the choice depends on.
    pub variables: Vec<(Holder, Value)>,
    /// Each option with its worth. `None` is a worth that is not finite.
    pub options: Vec<(Value, Option<Figure>)>,
    pub taken: usize,
}

/// What has a value while a choice is made.
#[derive(Clone, Debug)]
pub enum Holder {
    Variable(String),
    /// A finished part of an expression.
    Part(Span),
    /// A sum, list or the like that is still being gathered.
    Unfinished(Span),
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub states: u64,
    pub transitions: u64,
    /// The place that made the most states.
    pub busiest: Option<Busiest>,
    pub fired: Firings,
}

#[derive(Clone, Debug)]
pub struct Busiest {
    pub span: Span,
    pub states: u64,
    /// The variables in those states, with how many values each was seen with, most first.
    pub variables: Vec<(String, u64)>,
}

/// Something to tell the user, at a place in the source if it has one.
#[derive(Clone, Debug)]
pub struct Remark {
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// A fault in the model, with the rolls and choices of one play that reaches it, if any does.
    Fault {
        remark: Remark,
        play: Vec<(Span, Value)>,
    },
    Limit {
        limit: Limit,
        span: Option<Span>,
    },
    Cancelled,
}
