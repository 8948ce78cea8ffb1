//! Questions about an answer, worked out from the outputs that they add to the model.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_base::Abs;
use dashu_ratio::RBig;
use oddsmith_lang::question::{self, Formula, Measure, Statistic};
use oddsmith_lang::solution::{self, output_of_counts};
use oddsmith_lang::tree::{Builtin, Program, Span};

use super::{Answer, Mode, Model, Output, refusal};
use crate::diagnostic::{NEXT_FILE, Source};
use crate::figure::Interval;
use crate::{Error, ErrorKind, Figure, Fraction, Value};

const HIGHEST_POWER: i64 = 1_000;

/// A question with its answer.
///
/// ```
/// use oddsmith::{Model, Options};
///
/// let answer = Model::new("20d6")?.solve(&Options::new().ask("percentile(result, 90)"))?;
/// assert_eq!(answer.asked()[0].figure.to_string(), "80");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Asked {
    /// The question as it was written.
    pub question: String,
    /// Its value. A condition is 1 if it holds and 0 if not, or has those as its bounds.
    pub figure: Figure,
    /// Whether the question is a condition.
    pub is_condition: bool,
    /// Whether it is a chance, and no more.
    pub is_chance: bool,
    /// Each thing that it measures, as written, with its figure.
    pub measures: Vec<(String, Figure)>,
}

impl Asked {
    /// Whether a condition holds, if the bounds can tell.
    pub fn holds(&self) -> Option<bool> {
        Interval::of(&self.figure).truth()
    }

    /// Says that a condition is not known to hold.
    pub(super) fn unmet(&self) -> Error {
        let measures: Vec<_> = self
            .measures
            .iter()
            .map(|(text, figure)| format!("{text} is {}", figure.with_margin(10)))
            .collect();
        match self.holds() {
            Some(_) => Error::new(ErrorKind::Unmet, format!("`{}` does not hold", self.question)),
            None => Error::new(
                ErrorKind::Limit,
                format!("the bounds cannot tell whether `{}` holds", self.question),
            ),
        }
        .with_help(measures.join(", and "))
    }
}

/// A model with the outputs and params that some questions need.
pub(super) struct Questions {
    pub(super) program: Arc<Program>,
    /// The model's text, and then theirs.
    pub(super) source: Source,
    formulas: Vec<(Formula, Span)>,
}

impl Questions {
    pub(super) fn new(model: &Model, texts: &[String]) -> Result<Questions, Error> {
        let (mut text, mut spans) = (model.source.text().to_string(), Vec::new());
        for question in texts {
            text += &format!("{NEXT_FILE}question\n{question}");
            spans.push(Span::new(text.len() - question.len(), text.len()));
        }
        let source = Source::new(model.source.name(), &text);
        let asking = question::ask(
            &text,
            model.source.text().len(),
            &spans,
            &model.settings,
            model.outputs(),
        );
        let asking = asking.map_err(|mut found| {
            for unknown in
                found.iter_mut().filter(|one| one.message.starts_with("there is no variable"))
            {
                unknown.help = Some(format!(
                    "a question sees the params, the consts and the outputs: `{}`",
                    model.outputs().join("`, `")
                ));
            }
            Error::of(ErrorKind::Usage, refusal(found, &source).diagnostics().to_vec())
        })?;
        Ok(Questions {
            program: Arc::new(asking.program),
            source,
            formulas: asking.formulas.into_iter().zip(spans).collect(),
        })
    }

    /// The added outputs that must be solved, each with whether a summary will do.
    pub(super) fn wanted(&self, simulates: bool) -> Vec<(usize, bool)> {
        let (mut wanted, mut formulas) =
            (Vec::new(), self.formulas.iter().map(|pair| &pair.0).collect::<Vec<_>>());
        while let Some(formula) = formulas.pop() {
            match formula {
                Formula::Measure(Measure { statistic, output, given }, _) => {
                    match (statistic, given) {
                        (Statistic::Percentile(share), _) => {
                            (formulas.push(share), wanted.push((*output, false))).0
                        }
                        (Statistic::Chance, _) => wanted.push((*output, false)),
                        (_, Some(given)) if !simulates => {
                            wanted.extend(given.map(|output| (output, true)))
                        }
                        _ => wanted.push((*output, true)),
                    }
                }
                Formula::Apply(_, operands, _) => formulas.extend(operands),
                Formula::If(parts) => formulas.extend(&**parts),
                Formula::Number(_) | Formula::Constant(_) => {}
            }
        }
        wanted
    }

    /// `outputs` are those that were wanted, with their numbers.
    pub(super) fn answer(
        &self,
        outputs: &[(usize, Output)],
        answer: &Answer,
    ) -> Result<Vec<Asked>, Error> {
        let asked = |(formula, span): &(Formula, Span)| {
            let mut reckoner =
                Reckoner { source: &self.source, outputs, answer, measures: Vec::new() };
            let figure = reckoner.value(formula)?.figure();
            let is_chance = matches!(
                formula,
                Formula::Measure(Measure { statistic: Statistic::Chance, .. }, _)
            );
            let question = span.text(self.source.text()).trim().into();
            Ok(Asked {
                question,
                figure,
                is_chance,
                is_condition: reckoner.is_condition(formula),
                measures: reckoner.measures,
            })
        };
        self.formulas.iter().map(asked).collect()
    }
}

struct Reckoner<'a> {
    source: &'a Source,
    outputs: &'a [(usize, Output)],
    answer: &'a Answer,
    measures: Vec<(String, Figure)>,
}

impl Reckoner<'_> {
    fn refuse(&self, kind: ErrorKind, message: &str, span: Span) -> Error {
        let found = oddsmith_lang::Diagnostic::error(message, span);
        Error::of(kind, vec![crate::Diagnostic::from_lang(found, self.source)])
    }

    fn constant(&self, name: &str) -> Option<&Value> {
        self.answer.params.iter().find(|param| param.0 == name).map(|param| &param.1)
    }

    fn is_condition(&self, formula: &Formula) -> bool {
        use Builtin::*;
        match formula {
            Formula::Apply(Eq | Ne | Lt | Le | Gt | Ge | Not, ..) => true,
            Formula::Apply(Min | Max, operands, _) => {
                operands.iter().all(|operand| self.is_condition(operand))
            }
            Formula::If(parts) => parts[1..].iter().all(|part| self.is_condition(part)),
            Formula::Constant(name) => matches!(self.constant(name), Some(Value::Bool(_))),
            _ => false,
        }
    }

    fn value(&mut self, formula: &Formula) -> Result<Interval, Error> {
        match formula {
            Formula::Number(number) => Ok(Interval::exactly(number.to_big())),
            Formula::Constant(name) => {
                let number = self.constant(name).and_then(Value::to_number);
                number.map(|number| Interval::exactly(number.0)).ok_or_else(|| {
                    Error::usage(
                        "a question works with numbers and conditions, not with labels or lists",
                    )
                })
            }
            Formula::Measure(measure, span) => {
                let value = self.measure(measure, *span)?;
                self.measures.push((span.text(self.source.text()).into(), value.figure()));
                Ok(value)
            }
            Formula::If(parts) => match self.value(&parts[0])?.truth() {
                Some(truth) => self.value(&parts[if truth { 1 } else { 2 }]),
                None => Err(Error::limit(
                    "the bounds cannot tell which branch of the question's `if` to take",
                    "",
                )),
            },
            Formula::Apply(builtin, operands, span) => {
                let operands: Vec<Interval> =
                    operands.iter().map(|operand| self.value(operand)).collect::<Result<_, _>>()?;
                let cause = if *builtin == Builtin::Pow {
                    "a power must be whole, and from 0 to 1,000"
                } else {
                    "this divides by something that is, or may be, 0"
                };
                applied(*builtin, &operands)
                    .ok_or_else(|| self.refuse(ErrorKind::Fault, cause, *span))
            }
        }
    }

    fn output(&self, index: usize) -> &Output {
        &self
            .outputs
            .iter()
            .find(|output| output.0 == index)
            .expect("what is measured was wanted")
            .1
    }

    fn measure(&mut self, measure: &Measure, span: Span) -> Result<Interval, Error> {
        let share = if let Statistic::Percentile(share) = &measure.statistic {
            Some(self.value(share)?)
        } else {
            None
        };
        let never = || {
            self.refuse(
                ErrorKind::Fault,
                "this has nothing to measure: no play ends so that it counts",
                span,
            )
        };
        let (mean, variance) = match (&measure.statistic, measure.given) {
            (
                Statistic::Mean | Statistic::Variance | Statistic::Deviation,
                Some([zeroed, given]),
            ) if !matches!(self.answer.mode, Mode::Simulate { .. }) => {
                let moments = |output: usize| moments(self.output(output)).ok_or_else(never);
                let ((mean, variance), (chance, _)) = (moments(zeroed)?, moments(given)?);
                let square = |number: &Interval| number.join(number, |a, b| a * b);
                let (squares, mean) = (
                    variance.join(&square(&mean), |a, b| a + b),
                    mean.over(&chance).ok_or_else(never)?,
                );
                let variance = squares
                    .over(&chance)
                    .ok_or_else(never)?
                    .join(&square(&mean), |a, b| (a - b).max(RBig::ZERO));
                (mean, variance)
            }
            (statistic, given) => {
                let recounted =
                    given.and_then(|_| recounted(self.output(measure.output), self.answer.mode));
                let output = recounted.as_ref().unwrap_or(self.output(measure.output));
                match (statistic, share) {
                    (_, Some(share)) => {
                        let share = share.bounds.filter(|[low, high]| {
                            low == high && (RBig::ZERO..=RBig::from(100)).contains(low)
                        });
                        let [share, _] = share.ok_or_else(|| {
                            self.refuse(
                                ErrorKind::Usage,
                                "a percentile is an exact number from 0 to 100",
                                span,
                            )
                        })?;
                        let open = || {
                            self.refuse(
                                ErrorKind::Limit,
                                "too little is listed to tell this percentile",
                                span,
                            )
                        };
                        return if output.outcomes.iter().any(counts) {
                            percentile(output, share / RBig::from(100)).ok_or_else(open)
                        } else {
                            Err(never())
                        };
                    }
                    (Statistic::Chance, _) => {
                        let [yes, no] =
                            [true, false].map(|truth| Interval::of(&output.probability(truth)));
                        return if given.is_none() || recounted.is_some() {
                            Ok(yes)
                        } else {
                            share_of(&yes, &no).ok_or_else(never)
                        };
                    }
                    _ => moments(output).ok_or_else(never)?,
                }
            }
        };
        Ok(match measure.statistic {
            Statistic::Mean => mean,
            Statistic::Deviation => Interval::of(&variance.figure().root().ok_or_else(never)?),
            _ => variance,
        })
    }
}

fn applied(builtin: Builtin, operands: &[Interval]) -> Option<Interval> {
    let (a, b, zero) = (&operands[0], &operands[operands.len() - 1], Interval::exactly(0));
    let all = |operation: fn(RBig, RBig) -> RBig| {
        operands.iter().cloned().reduce(|a, b| a.join(&b, |a, b| operation(a.clone(), b.clone())))
    };
    Some(match builtin {
        Builtin::Add => all(|a, b| a + b)?,
        Builtin::Sub => all(|a, b| a - b)?,
        Builtin::Mul => all(|a, b| a * b)?,
        Builtin::Min => all(RBig::min)?,
        Builtin::Max => all(RBig::max)?,
        Builtin::Div => a.over(b)?,
        Builtin::Pow => {
            let times =
                b.figure().exact()?.to_i64().filter(|times| (0..=HIGHEST_POWER).contains(times))?;
            (0..times).fold(Interval::exactly(1), |power, _| power.join(a, |a, b| a * b))
        }
        Builtin::Neg => zero.join(a, |a, b| a - b),
        Builtin::Abs => {
            let sizes = |[low, high]: &[RBig; 2]| {
                [low.clone().max(-high).max(RBig::ZERO), high.clone().max(-low)]
            };
            Interval { value: a.value.clone().abs(), bounds: a.bounds.as_ref().map(sizes) }
        }
        Builtin::Floor => a.join(&zero, |a, _| a.floor().into()),
        Builtin::Ceil => a.join(&zero, |a, _| a.ceil().into()),
        Builtin::Not => a.compared(&zero, Ordering::is_eq),
        Builtin::Eq => a.compared(b, Ordering::is_eq),
        Builtin::Ne => a.compared(b, Ordering::is_ne),
        Builtin::Lt => a.compared(b, Ordering::is_lt),
        Builtin::Le => a.compared(b, Ordering::is_le),
        Builtin::Gt => a.compared(b, Ordering::is_gt),
        _ => a.compared(b, Ordering::is_ge),
    })
}

fn moments(output: &Output) -> Option<(Interval, Interval)> {
    output.mean().map(Interval::of).zip(output.variance().map(Interval::of))
}

/// `part / (part + others)`, of two chances.
fn share_of(part: &Interval, others: &Interval) -> Option<Interval> {
    let share = |a: &RBig, b: &RBig| if *a == RBig::ZERO { RBig::ZERO } else { a / (a + b) };
    (&part.value + &others.value != RBig::ZERO).then(|| part.join(others, share))
}

/// Whether the outcome is of a play that the condition lets in.
fn counts(outcome: &(Value, Figure)) -> bool {
    !matches!(outcome.0, Value::Label(_))
}

/// A simulated output, among only the plays that the condition lets in.
fn recounted(output: &Output, mode: Mode) -> Option<Output> {
    let mut counts: solution::Counts = output.counts.clone()?;
    counts.outcomes.retain(|value, _| value.as_number().is_some());
    Some(Output::new(output_of_counts(output.name(), counts, false), mode))
}

fn percentile(output: &Output, share: RBig) -> Option<Interval> {
    let number = |value: &Value| value.to_number().map(|number| number.0);
    let listed: Vec<_> = output.outcomes.iter().filter(|outcome| counts(outcome)).collect();
    if listed.len() == output.outcomes.len() {
        let (low, high) = output.quantile_bounds(&Fraction(share))?;
        return Some(Interval { value: number(low)?, bounds: Some([number(low)?, number(high)?]) });
    }
    let chances: Vec<[RBig; 2]> =
        listed.iter().map(|outcome| Interval::of(&outcome.1).bounds).collect::<Option<_>>()?;
    let [_, rest] = Interval::of(&output.rest).bounds?;
    // At its least the percentile has all that is in doubt at or below it; at its most, above it.
    let [low, high] = [1, 0].map(|side| {
        let mut below = if side == 1 { rest.clone() } else { RBig::ZERO };
        let mut above = chances.iter().fold(&rest - &below, |sum, chance| sum + &chance[1 - side]);
        let reaches = |chance: &[RBig; 2]| {
            (below, above) = (&below + &chance[side], &above - &chance[1 - side]);
            below >= &share * (&below + &above)
        };
        number(&listed[chances.iter().position(reaches)?].0)
    });
    Some(Interval { value: low.clone()?, bounds: Some([low?, high?]) })
}
