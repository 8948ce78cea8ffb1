//! What can be read off a distribution: moments, cumulative tables, quantiles and samples.

use oddsmith_core::{Random, Weight};

use super::{Chance, Dist};
use crate::figure::{Round, Scaled};
use crate::{Figure, Fraction};

impl<T> Dist<T> {
    /// The mean of a function of the value.
    ///
    /// ```
    /// let word = oddsmith::Dist::uniform(["one", "three"])?;
    /// assert_eq!(word.mean_of(|word| word.len()).to_string(), "4");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mean_of<N: Into<Fraction>>(&self, mut measure: impl FnMut(&T) -> N) -> Figure {
        self.average(|value| Chance::of(&measure(value).into())).figure()
    }

    /// Endlessly many independent draws, which depend only on the seed. They follow the chances to
    /// a double's precision.
    ///
    /// ```
    /// let d6 = oddsmith::Dist::die(6)?;
    /// let total: i64 = d6.samples(7).take(10_000).sum();
    /// assert!((34_000..36_000).contains(&total));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn samples(&self, seed: u64) -> impl Iterator<Item = &T> {
        let (mut random, mut total) = (Random::for_play(seed, 0), 0.0);
        let running = |(value, chance): (_, &Chance)| {
            total += chance.to_f64();
            (value, total)
        };
        let ends: Vec<(&T, f64)> = self.chances.iter().map(running).collect();
        std::iter::repeat_with(move || {
            let point = random.unit() * total;
            ends[ends.partition_point(|end| end.1 <= point).min(ends.len() - 1)].0
        })
    }

    pub(crate) fn sample(&self, random: &mut Random) -> &T {
        let index = random.pick(self.chances.values().map(Chance::to_f64));
        self.chances.get_index(index).expect("a distribution is never empty").0
    }

    fn average(&self, mut term: impl FnMut(&T) -> Chance) -> Chance {
        let mut sum = Chance::zero();
        self.chances.iter().for_each(|(value, chance)| sum.add_product(chance, &term(value)));
        sum
    }
}

impl<T: Clone + Into<Fraction>> Dist<T> {
    /// The mean.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(20)?.mean().to_string(), "21/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mean(&self) -> Figure {
        self.mean_of(T::clone)
    }

    /// The variance.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.variance().to_string(), "35/12");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn variance(&self) -> Figure {
        let number = |value: &T| Chance::of(&value.clone().into());
        // Floats lose nothing about a point near the mean, and fractions stay short about 0.
        let centre = match self.average(number) {
            Chance::Float(mean) => Fraction::try_from(mean.approx().to_f64()).unwrap_or_default(),
            Chance::Exact(_) => Fraction::ZERO,
        };
        let moment =
            |power| self.average(|value| Chance::of(&(value.clone().into() - &centre).pow(power)));
        let first = moment(1);
        moment(2).minus(&first.times(&first)).figure()
    }

    /// The standard deviation.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.deviation().decimal(4), "1.708");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn deviation(&self) -> Figure {
        self.variance().root().expect("only a residue has no root")
    }
}

impl<T: Ord> Dist<T> {
    /// The values ascending, each with the chance of it or a lower one.
    ///
    /// ```
    /// let d4 = oddsmith::Dist::die(4)?;
    /// assert_eq!(d4.at_most()[2].1.to_string(), "3/4");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at_most(&self) -> Vec<(&T, Figure)> {
        running(self.ascending().into_iter())
            .map(|(value, sum)| (value, sum.probability()))
            .collect()
    }

    /// The values ascending, each with the chance of it or a higher one.
    ///
    /// ```
    /// let d4 = oddsmith::Dist::die(4)?;
    /// assert_eq!(d4.at_least()[2].1.to_string(), "1/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn at_least(&self) -> Vec<(&T, Figure)> {
        let sums = running(self.ascending().into_iter().rev());
        let mut table: Vec<_> = sums.map(|(value, sum)| (value, sum.probability())).collect();
        table.reverse();
        table
    }

    /// The lowest value that has at least this share at or below it. None if the share is not
    /// between 0 and 1, or if floats cannot tell which value that is.
    ///
    /// ```
    /// use oddsmith::{Dist, Fraction};
    ///
    /// assert_eq!(Dist::die(20)?.quantile(&Fraction::new(9, 10)), Some(&18));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn quantile(&self, share: &Fraction) -> Option<&T> {
        let ascending = self.ascending();
        let highest = ascending.last()?.0;
        if *share >= Fraction::ONE || *share < Fraction::ZERO {
            return (*share == Fraction::ONE).then_some(highest);
        }
        let wanted = Chance::of(share);
        let (least, most) = (Scaled::of(share, Round::Down), Scaled::of(share, Round::Up));
        for (value, sum) in running(ascending.into_iter()).filter(|(value, _)| *value != highest) {
            match sum {
                Chance::Float(sum) if Scaled::from(sum.high()) < least => {}
                Chance::Float(sum) => return (Scaled::from(sum.low()) >= most).then_some(value),
                exact => match exact.minus(&wanted) {
                    Chance::Exact(excess) if excess.is_negative() => {}
                    _ => return Some(value),
                },
            }
        }
        Some(highest)
    }

    /// The quantile for a half.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.median(), Some(&3));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn median(&self) -> Option<&T> {
        self.quantile(&Fraction::new(1, 2))
    }

    pub(super) fn ascending(&self) -> Vec<(&T, &Chance)> {
        let mut terms: Vec<_> = self.chances.iter().collect();
        terms.sort_unstable_by_key(|term| term.0);
        terms
    }
}

fn running<'a, V>(
    terms: impl Iterator<Item = (V, &'a Chance)>,
) -> impl Iterator<Item = (V, Chance)> {
    terms.scan(Chance::zero(), |sum, (value, chance)| {
        sum.add(chance);
        Some((value, sum.clone()))
    })
}
