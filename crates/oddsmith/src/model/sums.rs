//! Sums of an output's chances: exact where they can be, else with bounds that hold.

use std::cell::OnceCell;
use std::ops::Range;

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use oddsmith_core::estimate::chance_bounds;

use super::Output;
use crate::figure::{Round, Scaled, Trust};
use crate::{Figure, Fraction};

/// Running totals over the outcomes, each kind worked out when first needed.
pub(crate) struct Sums<'a> {
    output: &'a Output,
    rounded: OnceCell<Rounded>,
    whole: OnceCell<Option<Whole>>,
}

/// Totals from both ends, so that neither tail is the difference of two large numbers.
struct Rounded {
    each: Vec<Interval>,
    before: Vec<Interval>,
    from: Vec<Interval>,
}

/// `before[i] / total` is the chance of the outcomes before the i-th: counts of plays, residues,
/// or numerators over one denominator, which need no gcd until one is asked for.
struct Whole {
    before: Vec<IBig>,
    total: UBig,
}

#[derive(Clone, Copy)]
struct Interval {
    value: Scaled,
    low: Scaled,
    high: Scaled,
}

impl<'a> Sums<'a> {
    pub(crate) fn new(output: &'a Output) -> Sums<'a> {
        Sums { output, rounded: OnceCell::new(), whole: OnceCell::new() }
    }

    /// The chance of a value below the outcome at `index`, listed or not.
    pub(crate) fn before(&self, index: usize) -> Figure {
        self.in_whole_numbers(0..index).unwrap_or_else(|| self.rounded_before(index).figure())
    }

    /// The chance of the outcome at `index` or a value above it, listed or not.
    pub(crate) fn from(&self, index: usize) -> Figure {
        self.in_whole_numbers(index..self.output.outcomes.len()).unwrap_or_else(|| {
            let rounded = self.rounded();
            self.narrowed(rounded.from[index], rounded.before[index]).figure()
        })
    }

    /// The chance of just these outcomes.
    pub(crate) fn among(&self, runs: &[Range<usize>]) -> Figure {
        match runs.iter().filter(|run| !run.is_empty()).collect::<Vec<_>>()[..] {
            [] => return self.output.unlisted(),
            [run] if run.len() == 1 => return self.output.outcomes[run.start].1.clone(),
            _ => {}
        }
        match self.whole() {
            Some(whole) => {
                let part = |run: &Range<usize>| &whole.before[run.end] - &whole.before[run.start];
                self.share(runs.iter().map(part).sum(), &whole.total, 0)
            }
            None => {
                let members = runs.iter().flat_map(|run| &self.rounded().each[run.clone()]);
                members.copied().fold(Interval::ZERO, Interval::plus).figure()
            }
        }
    }

    /// The indexes of the least and greatest outcome that the quantile can be.
    pub(crate) fn quantile(&self, share: &Fraction) -> Option<(usize, usize)> {
        let Output { outcomes, rest, endless, counts, modulus, .. } = self.output;
        if modulus.is_some() || *share < Fraction::ZERO || *share > Fraction::ONE {
            return None;
        }
        let last = outcomes.len().checked_sub(1)?;
        let complete = rest.is_zero() || counts.as_ref().is_some_and(|counts| counts.cut == 0);
        let ending = Interval::of(endless).complement();
        let product = |a: Scaled, round| a.product(Scaled::of(share, round), round);
        let (least, most) = (product(ending.low, Round::Down), product(ending.high, Round::Up));
        let up_to = |index: usize| match counts {
            Some(_) => Interval::of(&self.before(index + 1)),
            None => self.rounded_before(index + 1),
        };
        let low = first_where(last + 1, |index| up_to(index).high >= least);
        let high = first_where(last + 1, |index| up_to(index).low >= most);
        if !complete {
            // What is not listed could itself hold the quantile.
            let clear = Interval::of(rest).high < least && high <= last;
            return clear.then_some((low, high));
        }
        let (low, high) = (low.min(last), high.min(last));
        if low < high
            && counts.is_none()
            && let Some(whole) = self.whole()
        {
            let wanted = &whole.before[last + 1] * share.0.numerator();
            let enough = |index: usize| &whole.before[index + 1] * share.0.denominator() >= wanted;
            let index = first_where(last, enough);
            return Some((index, index));
        }
        Some((low, high))
    }

    fn in_whole_numbers(&self, run: Range<usize>) -> Option<Figure> {
        let Output { rest, counts, modulus, .. } = self.output;
        if counts.is_none() && !rest.is_zero() {
            // A residue of the rest says nothing about where it lies.
            return modulus.map(|_| Figure(Trust::Partial(f64::NAN)));
        }
        let whole = self.whole()?;
        let cut = counts.as_ref().map_or(0, |counts| counts.cut);
        Some(self.share(&whole.before[run.end] - &whole.before[run.start], &whole.total, cut))
    }

    /// `undecided` plays of a simulation may or may not belong to the part.
    fn share(&self, part: IBig, total: &UBig, undecided: u64) -> Figure {
        if let Some(prime) = self.output.modulus {
            return Figure(Trust::Residue((part % IBig::from(prime)).try_into().unwrap_or(0)));
        } else if self.output.counts.is_none() {
            return Fraction(RBig::from_parts(part, total.clone())).into();
        }
        let (part, total) = (part.try_into().unwrap_or(0), total.try_into().unwrap_or(0));
        let (low, high) = chance_bounds(part, total);
        let high = if undecided == 0 { high } else { chance_bounds(part + undecided, total).1 };
        Figure::bounded(part as f64 / total as f64, low, high)
    }

    fn rounded_before(&self, index: usize) -> Interval {
        let rounded = self.rounded();
        self.narrowed(rounded.before[index], rounded.from[index])
    }

    /// The listed `part` with any of the rest, which is also 1 less the `others` and endless play.
    fn narrowed(&self, part: Interval, others: Interval) -> Interval {
        let rest =
            Interval { value: Scaled::ZERO, low: Scaled::ZERO, ..Interval::of(&self.output.rest) };
        let direct = part.plus(rest);
        let indirect = others.plus(rest).plus(Interval::of(&self.output.endless)).complement();
        let low = if indirect.low > direct.low { indirect.low } else { direct.low };
        let high = if indirect.high < direct.high { indirect.high } else { direct.high };
        Interval { value: direct.value, low, high }
    }

    fn rounded(&self) -> &Rounded {
        self.rounded.get_or_init(|| {
            let each: Vec<_> = self.output.outcomes.iter().map(|(_, p)| Interval::of(p)).collect();
            let before = running(Interval::ZERO, each.iter(), |sum, &next| sum.plus(next));
            let mut from = running(Interval::ZERO, each.iter().rev(), |sum, &next| sum.plus(next));
            from.reverse();
            Rounded { each, before, from }
        })
    }

    fn whole(&self) -> Option<&Whole> {
        self.whole.get_or_init(|| Whole::of(self.output)).as_ref()
    }
}

impl Whole {
    fn of(output: &Output) -> Option<Whole> {
        let chances = output.outcomes.iter().map(|(_, chance)| chance);
        let (parts, total): (Vec<IBig>, UBig) = if let Some(counts) = &output.counts {
            let plays = counts.outcomes.values().sum::<u64>() + counts.cut;
            (counts.outcomes.values().map(|&count| count.into()).collect(), plays.into())
        } else if output.modulus.is_some() {
            (chances.map(|p| p.residue().map(IBig::from)).collect::<Option<_>>()?, UBig::ONE)
        } else {
            let exact: Vec<&RBig> = chances.map(|p| Some(&p.exact()?.0)).collect::<Option<_>>()?;
            let denominators = exact.iter().map(|chance| chance.denominator());
            // The longest denominator is mostly a multiple of all the others.
            let mut total = denominators.clone().max_by_key(|one| one.bit_len())?.clone();
            for denominator in denominators {
                let left = &total % denominator;
                if !left.is_zero() {
                    total *= denominator / left.gcd(denominator);
                }
            }
            (exact.iter().map(|p| p.numerator() * (&total / p.denominator())).collect(), total)
        };
        Some(Whole {
            before: running(IBig::ZERO, parts.into_iter(), |sum, next| sum + next),
            total,
        })
    }
}

impl Interval {
    const ZERO: Interval = Interval { value: Scaled::ZERO, low: Scaled::ZERO, high: Scaled::ZERO };

    fn of(chance: &Figure) -> Interval {
        let value = chance.scaled();
        match chance.0 {
            Trust::Bounded { low, high, .. } => Interval { value, low, high },
            Trust::Exact(_) => {
                let widened = |round| value.product(Scaled::ONE, round);
                Interval { value, low: widened(Round::Down), high: widened(Round::Up) }
            }
            Trust::Residue(_) | Trust::Partial(_) => {
                Interval { high: Scaled::ONE, ..Interval::ZERO }
            }
        }
    }

    fn plus(self, other: Interval) -> Interval {
        Interval {
            value: self.value.add(other.value, Round::Nearest),
            low: self.low.add(other.low, Round::Down),
            high: self.high.add(other.high, Round::Up),
        }
    }

    fn complement(self) -> Interval {
        let less = |part: Scaled, round| Scaled::ONE.add(part.negated(), round);
        Interval {
            value: less(self.value, Round::Nearest),
            low: less(self.high, Round::Down),
            high: less(self.low, Round::Up),
        }
    }

    fn figure(self) -> Figure {
        let Interval { value, low, high } = self;
        let high = if high > Scaled::ONE { Scaled::ONE } else { high };
        let value = if value < low {
            low
        } else if value > high {
            high
        } else {
            value
        };
        Figure(Trust::Bounded { value, low, high })
    }
}

/// `start`, then the total after each term.
fn running<S, T>(start: S, terms: impl Iterator<Item = T>, add: impl Fn(&S, T) -> S) -> Vec<S> {
    let mut totals = vec![start];
    for term in terms {
        totals.push(add(&totals[totals.len() - 1], term));
    }
    totals
}

/// The first index below `end` that passes a test which later ones pass too, or `end`.
fn first_where(end: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, end);
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
