//! The ways to make a distribution.

use std::hash::Hash;

use super::{Chance, Dist};
use crate::{Error, Fraction};

const MOST_VALUES: usize = 10_000_000;

impl Dist<i64> {
    /// A fair die that shows 1 to `sides`, which is at most ten million.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.mean().to_string(), "7/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn die(sides: i64) -> Result<Dist<i64>, Error> {
        if sides < 1 {
            return Err(Error::usage(format!("a die cannot have {sides} sides")));
        }
        Dist::uniform(1..=sides)
    }
}

impl<T: Eq + Hash> Dist<T> {
    /// One value, for sure.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::certain('a').probability(&'a').to_string(), "1");
    /// ```
    pub fn certain(value: T) -> Dist<T> {
        Dist::merged([(value, Chance::one())])
    }

    /// The first value with this chance, and otherwise the second.
    ///
    /// ```
    /// use oddsmith::{Dist, Fraction};
    ///
    /// let spin = Dist::either(Fraction::new(18, 37), 1, -1)?;
    /// assert_eq!(spin.mean().to_string(), "-1/37");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn either(chance: Fraction, first: T, second: T) -> Result<Dist<T>, Error> {
        if !(Fraction::ZERO..=Fraction::ONE).contains(&chance) {
            return Err(Error::usage(format!("a chance is between 0 and 1, and {chance} is not")));
        }
        let otherwise = Fraction::ONE - &chance;
        Dist::weighted([(first, chance), (second, otherwise)])
    }

    /// Any one of 1 to ten million items. One that is listed twice is twice as likely.
    ///
    /// ```
    /// let letter = oddsmith::Dist::uniform("banana".chars())?;
    /// assert_eq!(letter.probability(&'n').to_string(), "1/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn uniform(items: impl IntoIterator<Item = T>) -> Result<Dist<T>, Error> {
        let ones = listed(items)?.into_iter().map(|item| (item, Chance::one()));
        Dist::normalized(ones, || Error::usage("a distribution needs at least one value"))
    }

    /// Values in proportion to their weights: whole numbers or fractions, none of them negative.
    ///
    /// ```
    /// let mouse = oddsmith::Dist::weighted([("white", 1), ("black", 3), ("grey", 0)])?;
    /// assert_eq!(format!("{mouse:?}"), r#"{"white": 1/4, "black": 3/4}"#);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn weighted(
        items: impl IntoIterator<Item = (T, impl Into<Fraction>)>,
    ) -> Result<Dist<T>, Error> {
        let mut terms = Vec::new();
        for (value, weight) in listed(items)? {
            match weight.into() {
                weight if weight < Fraction::ZERO => {
                    return Err(Error::usage(format!("the weight {weight} is negative")));
                }
                weight if weight == Fraction::ZERO => {}
                weight => terms.push((value, Chance::of(&weight))),
            }
        }
        Dist::normalized(terms, || Error::usage("a distribution needs a weight above 0"))
    }

    /// Items spread evenly from 0 to 1 under a curve, in proportion to its height. The chances are
    /// floats.
    ///
    /// ```
    /// use oddsmith::Dist;
    ///
    /// let rising = Dist::shaped(0..=4, |x| x)?;
    /// assert_eq!(rising.probability(&4).to_string(), "0.4");
    /// let bell = Dist::shaped(1..=9, |x| (-18.0 * (x - 0.5).powi(2)).exp())?;
    /// assert_eq!(bell.median(), Some(&5));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn shaped(
        items: impl IntoIterator<Item = T>,
        mut curve: impl FnMut(f64) -> f64,
    ) -> Result<Dist<T>, Error> {
        let items = listed(items)?;
        let last = (items.len().max(2) - 1) as f64;
        let heights = (0..items.len()).map(|at| Fraction::try_from(curve(at as f64 / last)));
        let heights = heights.collect::<Result<Vec<_>, _>>()?;
        let mut dist = Dist::weighted(items.into_iter().zip(heights))?;
        dist.chances.values_mut().for_each(|chance| *chance = Chance::Float(chance.to_float()));
        Ok(dist)
    }
}

pub(super) fn listed<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, Error> {
    let items = items.into_iter();
    let too_many = || Error::limit("a distribution may be made from 10,000,000 items", "");
    if items.size_hint().0 > MOST_VALUES {
        return Err(too_many());
    }
    let items: Vec<T> = items.take(MOST_VALUES + 1).collect();
    if items.len() > MOST_VALUES { Err(too_many()) } else { Ok(items) }
}
