//! Distributions over any value.

mod chance;
mod making;
mod measures;
mod pools;
mod steps;

use std::convert::Infallible;
use std::fmt;
use std::hash::Hash;
use std::ops::{Add, Sub};

pub(crate) use chance::{Arithmetic, Chance};

use crate::text::{self, Align};
use crate::work::{Map, halted};
use crate::{Error, Figure};

/// Finitely many values, each with a chance above 0, which add up to 1.
///
/// Equal values are always merged. They keep the order in which they first came up, until
/// [`Dist::sorted`]. Chances are exact fractions; after [`Dist::to_floats`] they are floats with
/// guaranteed bounds, and so is whatever is worked out from them.
///
/// ```
/// use oddsmith::Dist;
///
/// let d6 = Dist::die(6)?;
/// let total = &d6 + &d6;
/// assert_eq!(total.probability(&7).to_string(), "1/6");
/// assert_eq!(total.given(|&n| n > 9)?.mean().to_string(), "32/3");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Dist<T> {
    /// Never empty.
    pub(crate) chances: Map<T, Chance>,
}

impl<T> Dist<T> {
    /// Each value with its chance.
    ///
    /// ```
    /// for (face, chance) in oddsmith::Dist::die(4)?.iter() {
    ///     assert!(*face <= 4 && chance.to_f64() == 0.25);
    /// }
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&T, Figure)> + ExactSizeIterator {
        self.chances.iter().map(|(value, chance)| (value, chance.probability()))
    }

    /// The values that can come up.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.sum_of(2)?.values().len(), 11);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.chances.keys()
    }

    /// Whether every chance is a fraction.
    ///
    /// ```
    /// assert!(oddsmith::Dist::certain("yes").is_exact());
    /// ```
    pub fn is_exact(&self) -> bool {
        self.chances.values().all(|chance| matches!(chance, Chance::Exact(_)))
    }

    /// The same in floats with guaranteed bounds, which stay short however long the work.
    ///
    /// ```
    /// let total = oddsmith::Dist::die(6)?.to_floats().sum_of(1000)?;
    /// assert_eq!(total.probability(&6000).decimal(3), "7.06e-779");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn to_floats(&self) -> Dist<T>
    where
        T: Clone,
    {
        let mut floats = self.clone();
        floats.chances.values_mut().for_each(|chance| *chance = Chance::Float(chance.to_float()));
        floats
    }

    /// The same with its values ascending.
    ///
    /// ```
    /// let letters = oddsmith::Dist::uniform("banana".chars())?.sorted();
    /// assert_eq!(letters.values().collect::<String>(), "abn");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn sorted(mut self) -> Dist<T>
    where
        T: Ord,
    {
        self.chances.sort_unstable_keys();
        self
    }

    /// What a function of the value comes to.
    ///
    /// ```
    /// let even = oddsmith::Dist::die(6)?.map(|n| n % 2 == 0);
    /// assert_eq!(even.probability(&true).to_string(), "1/2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn map<U: Eq + Hash>(&self, mut change: impl FnMut(&T) -> U) -> Dist<U> {
        Dist::merged(self.chances.iter().map(|(value, chance)| (change(value), chance.clone())))
    }

    /// What comes of following each value with something else that is random.
    ///
    /// ```
    /// use oddsmith::Dist;
    ///
    /// let d6 = Dist::die(6)?;
    /// let ones_rerolled = d6.and_then(|&n| if n == 1 { d6.clone() } else { Dist::certain(n) });
    /// assert_eq!(ones_rerolled.probability(&1).to_string(), "1/36");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn and_then<U: Eq + Hash>(&self, mut next: impl FnMut(&T) -> Dist<U>) -> Dist<U> {
        let Ok(result) = self.try_and_then(|value| Ok::<_, Infallible>(next(value)));
        result
    }

    /// [`Dist::and_then`] for a function that can fail.
    ///
    /// ```
    /// use oddsmith::Dist;
    ///
    /// let roll_under = Dist::die(6)?.try_and_then(|&sides| Dist::die(sides))?;
    /// assert_eq!(roll_under.mean().to_string(), "9/4");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn try_and_then<U: Eq + Hash, E>(
        &self,
        mut next: impl FnMut(&T) -> Result<Dist<U>, E>,
    ) -> Result<Dist<U>, E> {
        let mut chances = Map::default();
        for (value, first) in &self.chances {
            for (result, second) in next(value)?.chances {
                chances.entry(result).or_insert_with(Chance::zero).add_product(first, &second);
            }
        }
        Ok(Dist { chances })
    }

    /// What a function of this and an independent value comes to. `&a + &b` and `&a - &b` are short
    /// for it.
    ///
    /// ```
    /// let d20 = oddsmith::Dist::die(20)?;
    /// let advantage = d20.zip_with(&d20, |&a, &b| a.max(b));
    /// assert_eq!(advantage.probability(&20).to_string(), "39/400");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn zip_with<U, V: Eq + Hash>(
        &self,
        other: &Dist<U>,
        mut combine: impl FnMut(&T, &U) -> V,
    ) -> Dist<V> {
        let mut chances = Map::default();
        for (a, first) in &self.chances {
            for (b, second) in &other.chances {
                chances
                    .entry(combine(a, b))
                    .or_insert_with(Chance::zero)
                    .add_product(first, second);
            }
        }
        Dist { chances }
    }

    /// The chance of an event.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(20)?.chance(|&n| n >= 15).to_string(), "3/10");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn chance(&self, mut event: impl FnMut(&T) -> bool) -> Figure {
        let members = self.chances.iter().filter(|(value, _)| event(value));
        Chance::sum(members.map(|(_, chance)| chance)).probability()
    }
}

impl<T: Eq + Hash> Dist<T> {
    /// The chance of one value.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.probability(&7).to_string(), "0");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn probability(&self, value: &T) -> Figure {
        Chance::sum(self.chances.get(value)).probability()
    }

    /// The distribution once an event is known to have happened. It must be possible.
    ///
    /// ```
    /// let d6 = oddsmith::Dist::die(6)?;
    /// assert_eq!(d6.given(|n| n % 2 == 0)?.probability(&6).to_string(), "1/3");
    /// assert!(d6.given(|&n| n > 6).is_err());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn given(&self, mut event: impl FnMut(&T) -> bool) -> Result<Dist<T>, Error>
    where
        T: Clone,
    {
        let members = self.chances.iter().filter(|(value, _)| event(value));
        Dist::normalized(members.map(|(value, chance)| (value.clone(), chance.clone())), || {
            Error::usage("the event that is given cannot happen")
        })
    }

    fn merged(terms: impl IntoIterator<Item = (T, Chance)>) -> Dist<T> {
        let mut chances: Map<T, Chance> = Map::default();
        for (value, chance) in terms {
            chances.entry(value).and_modify(|sum| sum.add(&chance)).or_insert(chance);
        }
        Dist { chances }
    }

    /// From positive weights.
    fn normalized(
        terms: impl IntoIterator<Item = (T, Chance)>,
        if_empty: impl FnOnce() -> Error,
    ) -> Result<Dist<T>, Error> {
        let mut dist = Dist::merged(terms);
        if dist.chances.is_empty() {
            return Err(if_empty());
        }
        let unit = Chance::sum(dist.chances.values()).inverse();
        let unit = unit.ok_or_else(|| halted(oddsmith_core::Halt::NotInvertible))?;
        dist.chances.values_mut().for_each(|chance| *chance = chance.times(&unit));
        Ok(dist)
    }
}

/// The same values with the same figures, in any order.
impl<T: Eq + Hash> PartialEq for Dist<T> {
    fn eq(&self, other: &Dist<T>) -> bool {
        self.chances.len() == other.chances.len()
            && self.iter().all(|(value, chance)| other.probability(value) == chance)
    }
}

impl<T: fmt::Debug> fmt::Debug for Dist<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for (value, chance) in self.iter() {
            map.entry(value, &format_args!("{chance}"));
        }
        map.finish()
    }
}

/// A line for each value, with its percentage and its figure.
impl<T: fmt::Display> fmt::Display for Dist<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(value, chance): (&T, Figure)| {
            vec![value.to_string(), chance.percent(2), chance.to_string()]
        };
        let lines: Vec<_> = self.iter().map(line).collect();
        f.write_str(&text::columns(&lines, &[Align::Right, Align::Right, Align::Left]))
    }
}

macro_rules! operator {
    ($Operator:ident $method:ident) => {
        impl<T: Clone + $Operator<Output: Eq + Hash>> $Operator for &Dist<T> {
            type Output = Dist<T::Output>;

            fn $method(self, other: &Dist<T>) -> Dist<T::Output> {
                self.zip_with(other, |a, b| a.clone().$method(b.clone()))
            }
        }
    };
}
operator!(Add add);
operator!(Sub sub);
