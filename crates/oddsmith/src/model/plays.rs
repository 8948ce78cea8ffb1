//! Single plays, roll by roll.

use oddsmith_lang::solution;

use crate::diagnostic::Source;
use crate::figure::Interval;
use crate::{Figure, Place, Value};

/// Which plays to tell.
///
/// ```
/// use oddsmith::{Model, Options, Plays};
///
/// let why = Options::new().plays(Plays::explaining("3"));
/// let answer = Model::new("d6 + d6")?.solve(&why)?;
/// assert_eq!(answer.plays().len(), 2);
/// assert_eq!(answer.plays()[0].chance.to_string(), "1/36");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plays {
    /// The likeliest in which the output has a value.
    Likeliest {
        /// The value, as a model writes it. A label needs no quotes.
        outcome: String,
        /// How many plays, at most.
        count: usize,
    },
    /// All of them, for a tree. There may be 200.
    All,
    /// One at random, with its variables at each roll.
    Sample {
        /// Which one.
        seed: u64,
    },
}

impl Plays {
    /// The five likeliest in which the output has this value.
    pub fn explaining(outcome: impl Into<String>) -> Plays {
        Plays::Likeliest { outcome: outcome.into(), count: 5 }
    }
}

/// One way for a game to go.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Its rolls, draws and choices, without those that make no difference to the output.
    pub rolls: Vec<Roll>,
    /// Its chance, given the evidence; in a tree, among all plays.
    pub chance: Figure,
    /// The output's value. `None` if an `observe` rules the play out.
    pub outcome: Option<Value>,
}

/// One step of a [`Play`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Roll {
    /// Where it is written.
    pub place: Place,
    /// What it gave.
    pub value: Value,
    /// In a sample play, the variables that still mattered as it was made.
    pub variables: Vec<(String, Value)>,
}

impl Plays {
    pub(super) fn for_engine(&self) -> solution::Plays {
        match self {
            Plays::Likeliest { outcome, count } => {
                let outcome = outcome
                    .trim()
                    .parse::<crate::Fraction>()
                    .map_or(outcome.clone(), |number| number.to_string());
                solution::Plays::Likeliest { outcome, count: *count }
            }
            Plays::All => solution::Plays::All,
            Plays::Sample { seed } => solution::Plays::Sample { seed: *seed },
        }
    }
}

impl Play {
    pub(super) fn new(play: solution::Play, evidence: Option<&Figure>, source: &Source) -> Play {
        let roll = |roll: solution::Roll| Roll {
            place: source.spanned(roll.span),
            value: Value::from_core(roll.value),
            variables: super::answer::named_values(roll.variables),
        };
        let chance = Figure::from_core(play.chance);
        let given =
            evidence.and_then(|evidence| Interval::of(&chance).over(&Interval::of(evidence)));
        Play {
            rolls: play.rolls.into_iter().map(roll).collect(),
            chance: given.map_or(chance, |given| given.figure()),
            outcome: play.outcome.map(Value::from_core),
        }
    }
}
