//! How best to play a model with choices.

use oddsmith_lang::solution::{self, Holder};
use oddsmith_lang::tree::Goal;

use crate::diagnostic::Source;
use crate::{Figure, Place, Value};

/// How best to play a model with choices.
///
/// ```
/// use oddsmith::{Model, Options};
///
/// let model = Model::new(
///     r#"maximize
///        let x = d6
///        if choose(["keep", "reroll"]) == "reroll" { x = d6 }
///        return x"#,
/// )?;
/// let answer = model.solve(&Options::new().strategy(true))?;
/// let best = answer.best_play().unwrap();
/// assert_eq!(best.goal.to_string(), "17/4");
/// let rerolls = best.strategy.iter().filter(|row| *row.choice() == "reroll".into());
/// assert_eq!(rerolls.count(), 3);
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BestPlay {
    /// Whether the player maximizes the mean of the first output, rather than minimizes it.
    pub maximizes: bool,
    /// That mean under best play.
    pub goal: Figure,
    /// Whether the strategy was found by sampling. `goal` is then what it achieves, with a 95%
    /// interval, and best play may do better.
    pub sampled: bool,
    /// The first choices that a play can meet, at most a few.
    pub opening: Vec<Decision>,
    /// How many such choices there are in all.
    pub opening_count: usize,
    /// Whether their worths count a tally from the choice on, since it may have several values
    /// by then. Those in the strategy always do.
    pub opening_from_here: bool,
    /// Every choice that can arise, if [`Options::strategy`](crate::Options::strategy) asked.
    pub strategy: Vec<Decision>,
}

/// One choice in one situation.
///
/// ```
/// let answer = oddsmith::eval("maximize\nd(choose([4, 6]))")?;
/// let decision = &answer.best_play().unwrap().opening[0];
/// assert_eq!(decision.options[decision.taken].1.as_ref().unwrap().to_string(), "7/2");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Where the `choose` or `oppose` is written.
    pub place: Place,
    /// Whether it is an `oppose`.
    pub by_opponent: bool,
    /// The variables that the choice depends on. A value without a name goes by its text.
    pub variables: Vec<(String, Value)>,
    /// Each option with the goal's value after it, or `None` if that is not finite.
    pub options: Vec<(Value, Option<Figure>)>,
    /// The index of the option to take.
    pub taken: usize,
}

impl Decision {
    /// The option to take.
    ///
    /// ```
    /// let answer = oddsmith::eval("maximize\nd(choose([4, 6]))")?;
    /// assert_eq!(*answer.best_play().unwrap().opening[0].choice(), 6.into());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn choice(&self) -> &Value {
        &self.options[self.taken].0
    }
}

impl BestPlay {
    pub(super) fn new(best: solution::BestPlay, source: &Source) -> BestPlay {
        let option = |(value, worth): (_, Option<_>)| {
            (Value::from_core(value), worth.map(Figure::from_core))
        };
        let decision = |row: solution::Decision| Decision {
            place: source.spanned(row.span),
            by_opponent: row.by_opponent,
            variables: variables(row.variables, source),
            options: row.options.into_iter().map(option).collect(),
            taken: row.taken,
        };
        BestPlay {
            maximizes: best.goal == Goal::Maximize,
            goal: Figure::from_core(best.value),
            sampled: best.sampled,
            opening: best.opening.into_iter().map(decision).collect(),
            opening_count: best.opening_count,
            opening_from_here: best.opening_from_here,
            strategy: best.strategy.into_iter().map(decision).collect(),
        }
    }
}

/// A name that comes again, as in a function and its caller, gets a prime.
fn variables(held: Vec<(Holder, oddsmith_core::Value)>, source: &Source) -> Vec<(String, Value)> {
    let mut variables: Vec<(String, Value)> = Vec::new();
    for (holder, value) in held {
        let mut name = match holder {
            Holder::Variable(name) => name,
            Holder::Part(span) => source.excerpt(source.spanned(span)),
            Holder::Unfinished(span) => format!("{} so far", source.excerpt(source.spanned(span))),
        };
        while variables.iter().any(|other| other.0 == name) {
            name.push('\'');
        }
        variables.push((name, Value::from_core(value)));
    }
    variables
}
