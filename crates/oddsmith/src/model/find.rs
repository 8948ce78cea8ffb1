//! Searching a param for the value at which a condition starts to hold, or a question is least or greatest.

use std::cmp::Ordering;

use dashu_ratio::RBig;
use oddsmith_lang::tree::Kind;
use rayon::prelude::*;

use super::{Answer, Asked, Mode, Model, Options, Sweep};
use crate::figure::Interval;
use crate::{Error, ErrorKind, Figure, Fraction};

const MOST_TRIED: i64 = 1_000_000;
/// A stretch of numbers is first tried at so many even steps, and one step is then halved so often.
const STEPS: i64 = 32;
const HALVINGS: usize = 25;

/// What a search looks for.
///
/// ```
/// use oddsmith::{Aim, Model, Options};
///
/// let fair = Options::new().find("hp", "3..18", Aim::Until("mean(result) <= 1/2".into()));
/// let answer = Model::new("param hp = 1; 3d6 >= hp")?.solve(&fair)?;
/// assert_eq!(answer.found().unwrap().1.as_ref().unwrap().to_string(), "11");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aim {
    /// The first value where this condition holds. Between ends that are not both written as whole
    /// numbers, a narrow bracket around a place where it starts to hold.
    Until(String),
    /// The value where this question is least: the first, of equals.
    Least(String),
    /// Likewise, where it is greatest.
    Greatest(String),
}

pub(super) struct Search<'a> {
    pub(super) model: &'a Model,
    /// Without the search itself.
    pub(super) options: Options,
    pub(super) param: &'a str,
}

impl Search<'_> {
    pub(super) fn run(&self, values: &str, aim: &Aim) -> Result<Answer, Error> {
        let ends = values.split_once("..").and_then(|(low, high)| {
            Some([low.trim().parse::<Fraction>().ok()?, high.trim().parse().ok()?])
        });
        let is_whole = !values.replace("..", "").contains(['.', '/', '%']);
        let listed = || Ok::<_, Error>(Sweep::parse(self.param, values)?.values);
        let (value, bracket) = match (aim, ends) {
            (_, Some([low, high])) if low > high => {
                return Err(Error::usage(format!("`{values}` is empty"))
                    .with_help("write the lower end first"));
            }
            (Aim::Until(condition), Some([low, high])) if !is_whole => {
                let [low, high] = self
                    .bracket(condition, low.0, high.0)?
                    .ok_or_else(|| self.nowhere(condition, values))?;
                (
                    high.to_string(),
                    Some(Interval { value: high.clone(), bounds: Some([low, high]) }.figure()),
                )
            }
            (Aim::Until(condition), Some([low, high]))
                if let Some((low, high)) = low.to_i64().zip(high.to_i64()) =>
            {
                let found = self.first(
                    condition,
                    (low..=high).take(MOST_TRIED as usize).map(|value| value.to_string()),
                )?;
                let missed = || match high.saturating_sub(low) < MOST_TRIED {
                    true => self.nowhere(condition, values),
                    false => Error::limit("a search may try 1,000,000 values", "begin it higher"),
                };
                (found.ok_or_else(missed)?, None)
            }
            (Aim::Until(condition), _) => (
                self.first(condition, listed()?.into_iter())?
                    .ok_or_else(|| self.nowhere(condition, values))?,
                None,
            ),
            (Aim::Least(question), _) => (self.best(question, listed()?, Ordering::Less)?, None),
            (Aim::Greatest(question), _) => {
                (self.best(question, listed()?, Ordering::Greater)?, None)
            }
        };
        let mut answer = self.model.set(self.param, value)?.solve(&self.options)?;
        let own = answer
            .params
            .iter()
            .find(|param| param.0 == self.param)
            .and_then(|param| param.1.to_number());
        let is_number = self.model.kind_of(self.param) == Some(&Kind::Number);
        answer.found =
            Some((self.param.into(), bracket.or(own.filter(|_| is_number).map(Figure::from))));
        Ok(answer)
    }

    fn nowhere(&self, condition: &str, values: &str) -> Error {
        Error::new(
            ErrorKind::Unmet,
            format!("`{condition}` holds at no `{}` that was tried in {values}", self.param),
        )
        .with_help("search a wider range")
    }

    /// `exactly` insists on fractions, where the options leave the arithmetic open.
    fn ask(&self, question: &str, value: &str, exactly: bool) -> Result<Asked, Error> {
        let options = self.options.only_asking(question);
        let options =
            if exactly && options.mode == Mode::Auto { options.mode(Mode::Exact) } else { options };
        let answer = self.model.set(self.param, value)?.solve(&options);
        let answer = answer.map_err(|error| {
            if error.kind() == ErrorKind::Usage {
                error
            } else {
                error.during(&format!("{}={value}", self.param))
            }
        });
        Ok(answer?.asked.swap_remove(0))
    }

    fn holds(&self, condition: &str, value: &str) -> Result<bool, Error> {
        let rough = self.ask(condition, value, false)?;
        if !rough.is_condition {
            return Err(Error::usage(format!("`{condition}` is not a condition"))
                .with_help(format!("compare it with something, as in `{condition} >= 1/2`")));
        }
        let asked = if rough.holds().is_some() { rough } else { self.ask(condition, value, true)? };
        asked.holds().ok_or_else(|| asked.unmet().during(&format!("{}={value}", self.param)))
    }

    /// Tries as many values at once as there are threads, since later ones may cost far more.
    fn first(
        &self,
        condition: &str,
        mut values: impl Iterator<Item = String>,
    ) -> Result<Option<String>, Error> {
        loop {
            let batch: Vec<String> = values.by_ref().take(rayon::current_num_threads()).collect();
            self.options.control.0.tick("runs", 0, None).map_err(Error::stopped)?;
            let verdicts: Vec<_> =
                batch.par_iter().map(|value| self.holds(condition, value)).collect();
            match batch
                .into_iter()
                .zip(verdicts)
                .map(|(value, holds)| Ok(holds?.then_some(value)))
                .reduce(|a: Result<_, Error>, b| if matches!(a, Ok(None)) { b } else { a })
            {
                Some(Ok(None)) => {}
                found => return found.unwrap_or(Ok(None)),
            }
        }
    }

    /// A place where the condition does not hold, and one just above it where it does.
    fn bracket(&self, condition: &str, low: RBig, high: RBig) -> Result<Option<[RBig; 2]>, Error> {
        let step = (high - &low) / RBig::from(STEPS);
        let (mut below, mut found) = (low.clone(), None);
        for value in (0..=STEPS).map(|count| &low + &step * RBig::from(count)) {
            match self.holds(condition, &value.to_string()) {
                Ok(true) => found = Some(value),
                Ok(false) => below = value,
                Err(error) if error.message().starts_with("the bounds cannot") && value != low => {}
                Err(error) => return Err(error),
            }
            if found.is_some() {
                break;
            }
        }
        let Some(mut above) = found else { return Ok(None) };
        for _ in 0..if above == low { 0 } else { HALVINGS } {
            let middle = (&below + &above) / RBig::from(2);
            match self.ask(condition, &middle.to_string(), false)?.holds() {
                Some(true) => above = middle,
                Some(false) => below = middle,
                None => break,
            }
        }
        Ok(Some([below, above]))
    }

    fn best(&self, question: &str, values: Vec<String>, better: Ordering) -> Result<String, Error> {
        let mut rivals = values;
        for exactly in [false, true] {
            let asked: Vec<_> = rivals
                .par_iter()
                .map(|value| Ok(Interval::of(&self.ask(question, value, exactly)?.figure)))
                .collect();
            let figures: Vec<Interval> = asked.into_iter().collect::<Result<_, Error>>()?;
            let leader = (0..figures.len()).fold(0, |leader, at| {
                if figures[at].value.cmp(&figures[leader].value) == better { at } else { leader }
            });
            let loses = |at: usize| {
                figures[leader]
                    .compared(&figures[at], |order| order == better || at > leader && order.is_eq())
                    .truth()
                    == Some(true)
            };
            rivals = rivals
                .into_iter()
                .enumerate()
                .filter(|(at, _)| *at == leader || !loses(*at))
                .map(|rival| rival.1)
                .collect();
            if rivals.len() == 1 {
                return Ok(rivals.remove(0));
            }
        }
        Err(Error::limit(
            format!(
                "the bounds on `{question}` cannot tell {}={} from {}",
                self.param, rivals[0], rivals[1]
            ),
            "",
        ))
    }
}
