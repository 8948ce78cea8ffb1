//! From the mass at a model's ends to the figures of an output.

use std::collections::BTreeMap;

use dashu_ratio::RBig;
use oddsmith_core::graph::{Completeness, Listing};
use oddsmith_core::{End, Exact, Figure, Float, Halt, Mass, Ratio, Residue, Value, Weight, Wide};

use super::{limit, refusal};
use crate::ir::{Kind, Span};
use crate::runtime::Heap;
use crate::solution::{Failure, Output, Solution};
use crate::vm::{Ending, Trouble};

pub trait Arithmetic: Weight {
    /// None for a residue, which has no size.
    fn size(&self) -> Option<Float>;
}

impl Arithmetic for Exact {
    fn size(&self) -> Option<Float> {
        Some(self.to_float())
    }
}

impl Arithmetic for Float {
    fn size(&self) -> Option<Float> {
        Some(*self)
    }
}

impl Arithmetic for Residue {
    fn size(&self) -> Option<Float> {
        None
    }
}

/// Chances here are out of all plays, before `observe` has had its share. What is absent is impossible.
pub struct Totals<W> {
    outcomes: BTreeMap<Value, W>,
    /// Those of tallies, in parts, whose outcomes are not all in `outcomes`.
    moments: Option<[W; 3]>,
    listed: BTreeMap<Value, W>,
    /// What listings left out, and where they are sure to be whole.
    unlisted: Vec<(W, Completeness)>,
    unexplored: Option<W>,
    endless: Option<W>,
    /// The chance of not being discarded, if any play is.
    kept: Option<Option<W>>,
    scale: i64,
    pub outgrown: Option<Trouble>,
    /// What bounds the output in the plays that were not explored. See [`tails`](super::tails).
    pub norm: Option<f64>,
}

impl<W: Arithmetic> Totals<W> {
    pub fn new(scale: i64) -> Totals<W> {
        Totals {
            outcomes: BTreeMap::new(),
            moments: None,
            listed: BTreeMap::new(),
            unlisted: Vec::new(),
            unexplored: None,
            norm: None,
            endless: None,
            kept: None,
            scale,
            outgrown: None,
        }
    }

    /// Takes in one part's ends. Only the `first` part speaks for play that does not end. An
    /// `unbounded` tally gives its moments here, and its outcomes in a listing.
    pub fn add(
        &mut self,
        masses: Vec<Mass<W>>,
        endings: &[Ending],
        first: bool,
        unbounded: bool,
        kinds: &[Kind],
        heap: &Heap,
    ) -> Result<(), Trouble> {
        let total =
            |end: End| Some(&masses[end.index()]).filter(|mass| !mass.is_none()).map(Mass::total);
        self.unexplored = sum([self.unexplored.take(), total(End::REST)].into_iter().flatten());
        if first {
            self.endless = total(End::ENDLESS);
            let others = (0..masses.len() as u32).map(End).filter(|&end| end != End::DISCARDED);
            self.kept = total(End::DISCARDED).map(|_| sum(others.filter_map(total)));
        }
        for (mass, ending) in masses
            .into_iter()
            .skip(End::FIRST.index())
            .zip(endings)
            .filter(|pair| !pair.0.is_none())
        {
            match (ending, mass) {
                (Ending::Elsewhere, _) => {}
                (Ending::Values(values), mass) => {
                    let value = heap
                        .value(values[1], &kinds[values[0] as usize])
                        .map_err(|fault| Trouble::at(fault, Span::default()))?;
                    add_to(&mut self.outcomes, value, mass.total());
                }
                (Ending::Tally, mass) if unbounded || matches!(mass, Mass::Moments(_)) => {
                    let sums =
                        self.moments.get_or_insert_with(|| [W::zero(), W::zero(), W::zero()]);
                    sums.iter_mut().zip(mass.moments()).for_each(|(sum, moment)| sum.add(&moment));
                }
                (Ending::Tally, mass) => {
                    mass.terms().for_each(|(tally, chance)| {
                        add_to(&mut self.outcomes, in_wholes(tally, self.scale), chance.clone())
                    });
                }
            }
        }
        Ok(())
    }

    pub fn add_listing(&mut self, listing: Listing<W>) {
        for (tally, chance) in listing.outcomes {
            add_to(&mut self.listed, in_wholes(tally, self.scale), chance);
        }
        if listing.complete != Completeness::Below(i64::MAX) {
            self.unlisted.push((listing.rest, listing.complete));
        }
    }

    pub fn kept(&self) -> W {
        self.kept.clone().flatten().unwrap_or_else(W::one)
    }

    pub fn is_cut_short(&self) -> bool {
        self.unexplored.is_some()
    }

    /// The chance of what was not explored: of all plays, and of those that are kept.
    pub fn unexplored(&self) -> (f64, f64) {
        let rest = self.unexplored.as_ref().map_or(f64::NEG_INFINITY, |rest| rest.approx().log2());
        (rest.exp2(), (rest - self.kept().approx().log2()).exp2())
    }

    /// The output, still without its name, or the reason that there is none.
    pub fn output(mut self, summary: bool) -> Result<Result<Output, Failure>, Trouble> {
        if matches!(self.kept, Some(None)) {
            return Ok(Err(nothing_satisfies()));
        }
        let ends = !self.outcomes.is_empty() || self.moments.is_some();
        if !ends && self.is_cut_short() {
            let message = "no play came to an end within the 5,000,000 states, or the depth of calls, that an unbounded model is explored to";
            return Ok(Err(limit(message, "check that its loops and recursion can end")));
        }
        let unit = self
            .kept
            .is_some()
            .then(|| self.kept().inverse().ok_or(Halt::NotInvertible))
            .transpose()?;
        let (mean, variance) = self.mean_and_variance()?.unzip();
        let sure = self.outcomes.len() + usize::from(self.endless.is_some()) == 1
            && self.moments.is_none()
            && !self.is_cut_short();
        // `short` is what the chance may lack.
        let figure = |chance: &W, short: Option<W>| -> Result<Figure, Halt> {
            let share =
                |chance: &W| unit.as_ref().map_or_else(|| chance.clone(), |unit| chance.mul(unit));
            let figure = match short {
                _ if sure => Some(Figure::Exact(RBig::ONE)),
                None if unit.is_none() => chance.figure(),
                None => share(chance).figure(),
                Some(mut most) => {
                    most.add(chance);
                    let bounds = share(chance).size().zip(share(&most).size());
                    bounds.map(|(least, most)| Figure::Bounded {
                        value: least.approx(),
                        low: least.low(),
                        high: most.high(),
                    })
                }
            };
            figure.map(|figure| clamped(figure, 1.0)).ok_or(Halt::NotInvertible)
        };
        for (value, chance) in std::mem::take(&mut self.listed) {
            add_to(&mut self.outcomes, value, chance);
        }
        let outcome = |(value, chance): (&Value, &W)| {
            let unlisted = self
                .unlisted
                .iter()
                .filter(|listing| !self.is_whole_at(value, listing.1))
                .map(|listing| &listing.0);
            Ok((value.clone(), figure(chance, sum(unlisted.chain(&self.unexplored).cloned()))?))
        };
        let outcomes =
            self.outcomes.iter().filter(|_| !summary).map(outcome).collect::<Result<_, Halt>>()?;
        let rest =
            sum(self.unlisted.iter().map(|listing| &listing.0).chain(&self.unexplored).cloned());
        let endless = self.endless.clone().or_else(|| self.is_cut_short().then(W::zero));
        let none = || Ok(Figure::Exact(RBig::ZERO));
        Ok(Ok(Output {
            name: String::new(),
            outcomes,
            mean,
            variance,
            rest: rest.map_or_else(none, |rest| figure(&rest, None))?,
            endless: endless
                .map_or_else(none, |endless| figure(&endless, self.unexplored.clone()))?,
            evidence: match self.kept.clone().flatten() {
                // The plays that were not explored count as kept, and may not be.
                Some(kept)
                    if let Some((most, rest)) =
                        kept.size().zip(self.unexplored.as_ref().and_then(W::size)) =>
                {
                    let mut least = most;
                    least.sub(&rest);
                    clamped(
                        Figure::Bounded {
                            value: most.approx(),
                            low: least.low(),
                            high: most.high(),
                        },
                        1.0,
                    )
                }
                Some(kept) => clamped(kept.figure().ok_or(Halt::NotInvertible)?, 1.0),
                None => Figure::Exact(RBig::ONE),
            },
            counts: None,
        }))
    }

    fn is_whole_at(&self, value: &Value, complete: Completeness) -> bool {
        match complete {
            _ if !matches!(value, Value::Number(_)) => true,
            Completeness::Below(end) => *value < in_wholes(end, self.scale),
            Completeness::Above(end) => *value > in_wholes(end, self.scale),
            Completeness::LowerBounds => false,
        }
    }

    /// Over the plays that end.
    fn mean_and_variance(&self) -> Result<Option<(Figure, Figure)>, Halt> {
        let Some(numbers) =
            self.outcomes.keys().map(Value::as_number).collect::<Option<Vec<Ratio>>>()
        else {
            return Ok(None);
        };
        match (&numbers[..], &self.moments) {
            ([], None) => return Ok(None),
            ([only], None) if !self.is_cut_short() => {
                return Ok(Some((Figure::Exact(only.to_big()), Figure::Exact(RBig::ZERO))));
            }
            _ => {}
        }
        // Measuring from the likeliest outcome keeps the variance from cancelling in floats.
        let likeliest = || {
            let sizes = self.outcomes.values().map(|chance| chance.approx().log2());
            sizes.zip(&numbers).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| pair.1.clone())
        };
        let centred =
            self.moments.is_none() && matches!(W::zero().figure(), Some(Figure::Bounded { .. }));
        let centre = centred
            .then(likeliest)
            .flatten()
            .filter(|centre| numbers.iter().all(|number| number.checked_sub(centre).is_some()));
        let part = weight_of::<W>(in_wholes(1, self.scale).as_number().unwrap_or(Ratio::ONE));
        let [mut total, mut first, mut second] = match &self.moments {
            Some([total, first, second]) => {
                [total.clone(), first.mul(&part), second.mul(&part).mul(&part)]
            }
            None => [W::zero(), W::zero(), W::zero()],
        };
        for (number, chance) in numbers.iter().zip(self.outcomes.values()) {
            let number = weight_of::<W>(
                centre
                    .as_ref()
                    .and_then(|centre| number.checked_sub(centre))
                    .unwrap_or_else(|| number.clone()),
            );
            let term = chance.mul(&number);
            total.add(chance);
            first.add(&term);
            second.add_product(&term, &number);
        }
        if self.kept.is_some() || self.endless.is_some() || self.is_cut_short() {
            let unit = total.inverse().ok_or(Halt::NotInvertible)?;
            (first, second) = (first.mul(&unit), second.mul(&unit));
        }
        second.sub(&first.mul(&first));
        first.add(&centre.map_or_else(W::zero, weight_of));
        if let Some(rest) = &self.unexplored {
            let widened = || {
                let figures = [first.figure()?, second.figure()?];
                super::tails::widened(figures, self.norm?, &rest.figure()?)
            };
            if let Some([mean, variance]) = widened() {
                return Ok(Some((mean, clamped(variance, f64::INFINITY))));
            }
            return Ok(Some((
                Figure::Partial(first.approx().to_f64()),
                Figure::Partial(second.approx().to_f64().max(0.0)),
            )));
        }
        first
            .figure()
            .zip(second.figure().map(|variance| clamped(variance, f64::INFINITY)))
            .map(Some)
            .ok_or(Halt::NotInvertible)
    }
}

pub fn nothing_satisfies() -> Failure {
    refusal(
        "no play satisfies the `observe`s of this model",
        None,
        "the evidence contradicts the rules, or itself",
    )
}

pub fn weight_of<W: Weight>(number: Ratio) -> W {
    match number.parts() {
        Some((num, den)) => W::whole(num).scaled(oddsmith_core::Odds::new(1, den as u64)),
        None => {
            let (num, den) = number.to_big().into_parts();
            W::fraction(&num, &den)
        }
    }
}

fn in_wholes(tally: i64, scale: i64) -> Value {
    Value::Number(Ratio::new(tally.into(), scale.into()).unwrap_or(Ratio::ZERO))
}

fn add_to<W: Weight>(outcomes: &mut BTreeMap<Value, W>, value: Value, chance: W) {
    outcomes.entry(value).and_modify(|sum| sum.add(&chance)).or_insert(chance);
}

fn sum<W: Weight>(chances: impl Iterator<Item = W>) -> Option<W> {
    chances.reduce(|mut sum, chance| {
        sum.add(&chance);
        sum
    })
}

/// Keeps a figure that is known to lie in `0..=most` there.
fn clamped(figure: Figure, most: f64) -> Figure {
    let clamp = |value: Wide| match value {
        _ if value.mantissa < 0.0 => Wide::from(0.0),
        _ if value.to_f64() > most => Wide::from(most),
        _ => value,
    };
    match figure {
        Figure::Bounded { value, low, high } => {
            Figure::Bounded { value: clamp(value), low: clamp(low), high: clamp(high) }
        }
        figure => figure,
    }
}

/// Turns the exact figures of a solution into residues.
pub fn reduce_modulo(solution: &mut Solution, prime: u64) -> Result<(), Failure> {
    let reduce = |what: &str, figure: &mut Figure| {
        let residue = match &*figure {
            Figure::Residue(residue) => *residue,
            Figure::Exact(exact) => Residue::modulo(prime, || {
                Residue::fraction(exact.numerator(), exact.denominator()).value()
            })
            .ok_or_else(|| {
                refusal(
                    format!("{what} has no residue: its denominator is a multiple of {prime}"),
                    None,
                    "use a larger prime, such as 998244353",
                )
            })?,
            _ => {
                return Err(refusal(
                    format!("{what} has no residue, since it is not known exactly"),
                    None,
                    "a summary gives the exact mean of a tally; otherwise solve it without a modulus",
                ));
            }
        };
        *figure = Figure::Residue(residue);
        Ok(())
    };
    for output in &mut solution.outputs {
        let name = &output.name;
        for (value, figure) in &mut output.outcomes {
            reduce(&format!("the chance that `{name}` is {value}"), figure)?;
        }
        let others = [
            ("mean", output.mean.as_mut()),
            ("variance", output.variance.as_mut()),
            ("evidence", Some(&mut output.evidence)),
            ("rest", Some(&mut output.rest)),
            ("endless share", Some(&mut output.endless)),
        ];
        for (what, figure) in others {
            figure.map_or(Ok(()), |figure| reduce(&format!("the {what} of `{name}`"), figure))?;
        }
    }
    solution.best_play.as_mut().map_or(Ok(()), |best| reduce("the goal", &mut best.value))
}
