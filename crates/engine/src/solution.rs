//! What the engine is asked about a checked program, and what it answers.

use oddsmith_core::{Figure, Limit, Value, estimate};

use crate::ir::{Goal, Span};
use crate::opt::{Firings, Passes};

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
    /// What a simulation counted. Counts of disjoint plays add up.
    pub counts: Option<Counts>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub outcomes: std::collections::BTreeMap<Value, u64>,
    pub cut: u64,
    /// Plays that an `observe` discarded.
    pub discarded: u64,
    /// Bounds on every outcome that a play could have, if any are proved.
    pub range: Option<(i64, i64)>,
}

/// The figures, with 95% intervals, that these counts of plays give.
pub fn output_of_counts(name: &str, counts: Counts, summary: bool) -> Output {
    let kept = counts.outcomes.values().sum::<u64>() + counts.cut;
    // Of many outcomes, most came up as often as some other did.
    let mut chances = foldhash::HashMap::default();
    let outcome = |(value, &count): (&Value, &u64)| {
        let chance = chances.entry(count).or_insert_with(|| estimate::chance(count, kept));
        (value.clone(), Figure::clone(chance))
    };
    let outcomes = counts.outcomes.iter().filter(|_| !summary).map(outcome).collect();
    let range = counts.range.filter(|_| counts.cut == 0);
    let (mean, variance) = estimate::mean_and_variance(&counts.outcomes, range).unzip();
    let rest = estimate::chance(counts.cut, kept);
    // A play that was cut may have been endless.
    let endless = estimate::interval(0.0, 0.0, estimate::chance_bounds(counts.cut, kept).1);
    Output { name: name.into(), outcomes, mean, variance, rest, endless, counts: Some(counts) }
}

#[derive(Clone, Debug)]
pub struct BestPlay {
    pub goal: Goal,
    pub has_opponent: bool,
    /// The optimised mean of the first output.
    pub value: Figure,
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
