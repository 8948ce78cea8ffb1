//! Running a program in the arithmetic that was asked for.

use oddsmith_core::{Control, EXACT_WORK, Exact, Figure, Float, Halt, Meter, Weight};

use crate::code::Program;
use crate::dice::{Die, product_work};
use crate::problem::{Failure, Outcome, Remark};
use crate::run::{Cuts, Shown, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Exact within a fixed amount of work, else floats.
    Auto,
    Exact,
    Float,
}

#[derive(Debug)]
pub struct Answer {
    pub in_floats: bool,
    /// In the order that they were given. Names may repeat.
    pub outputs: Vec<Output>,
    pub warnings: Vec<Remark>,
    /// How often a body was run for a roll.
    pub runs: u64,
}

#[derive(Debug)]
pub struct Output {
    pub name: String,
    /// Ascending, none impossible. A summary and the empty die have none.
    pub outcomes: Vec<(i64, Figure)>,
    /// None for the empty die.
    pub mean_and_variance: Option<(Figure, Figure)>,
}

/// Runs a program. A `summary` leaves out the outcomes.
pub fn solve(
    program: &Program,
    arithmetic: Arithmetic,
    summary: bool,
    control: &Control,
) -> Result<Answer, Failure> {
    if arithmetic != Arithmetic::Float {
        let budget = (arithmetic == Arithmetic::Auto).then_some(EXACT_WORK);
        match answer::<Exact>(program, summary, &Meter::new(control, budget)) {
            Err(trouble) if trouble.is_over_budget() => {}
            result => return Ok(result?),
        }
    }
    Ok(Answer { in_floats: true, ..answer::<Float>(program, summary, &Meter::new(control, None))? })
}

fn answer<W: Weight>(program: &Program, summary: bool, meter: &Meter) -> Outcome<Answer> {
    let (shown, cuts) = run::<W>(program, meter)?;
    let warnings = warnings(&shown, cuts);
    let output = |Shown { name, die, .. }: Shown<W>| {
        let outcome = |(value, chance): &(i64, W)| {
            // Reducing a fraction takes a greatest common divisor.
            meter.spend(if chance.words() > 2 {
                8 * product_work(2 * chance.words())
            } else {
                1
            })?;
            Ok((*value, figure(chance)?))
        };
        let outcomes =
            die.faces().iter().filter(|_| !summary).map(outcome).collect::<Outcome<_>>()?;
        Ok(Output { name, outcomes, mean_and_variance: mean_and_variance(&die)? })
    };
    let outputs = shown.into_iter().map(output).collect::<Outcome<_>>()?;
    Ok(Answer { in_floats: false, outputs, warnings, runs: meter.states.get() })
}

fn mean_and_variance<W: Weight>(die: &Die<W>) -> Outcome<Option<(Figure, Figure)>> {
    let Some(first) = die.faces().first() else { return Ok(None) };
    // Measuring from the likeliest face keeps the variance from cancelling in floats.
    let size = |face: &&(i64, W)| face.1.approx().log2();
    let likeliest = || die.faces().iter().max_by(|a, b| size(a).total_cmp(&size(b)));
    let centre = W::ROUNDS.then(likeliest).flatten().unwrap_or(first).0;
    let (mut mean, mut square) = (W::zero(), W::zero());
    for (face, chance) in die.faces() {
        let distance = face.checked_sub(centre).map(W::whole).unwrap_or_else(|| {
            let mut distance = W::whole(*face);
            distance.sub(&W::whole(centre));
            distance
        });
        let term = chance.mul(&distance);
        mean.add(&term);
        square.add_product(&term, &distance);
    }
    square.sub(&mean.mul(&mean));
    mean.add(&W::whole(centre));
    Ok(Some((figure(&mean)?, figure(&square)?)))
}

fn figure(weight: &impl Weight) -> Outcome<Figure> {
    Ok(weight.figure().ok_or(Halt::NotInvertible)?)
}

fn warnings<W>(shown: &[Shown<W>], cuts: Cuts) -> Vec<Remark> {
    let recursion = cuts.recursion.map(|(span, depth)| Remark {
        message: format!("calls were cut off at a depth of {depth}, as on AnyDice"),
        span: Some(span),
        help: format!("to go deeper, begin with `set \"maximum function depth\" to {}`", 2 * depth),
    });
    let explosion = cuts.explosion.map(|(span, depth)| Remark {
        message: format!("explosions were cut off at a depth of {depth}, as on AnyDice"),
        span: Some(span),
        help: format!(
            "to go deeper, begin with `set \"explode depth\" to {}`",
            (2 * depth).max(10)
        ),
    });
    let empty = shown.iter().find(|output| output.die.is_empty()).map(|output| Remark {
        message: format!("`{}` is the empty die, which has no outcomes", output.name),
        span: Some(output.span),
        help: "a function that reaches no `result` gives the empty die".into(),
    });
    [recursion, explosion, empty].into_iter().flatten().collect()
}
