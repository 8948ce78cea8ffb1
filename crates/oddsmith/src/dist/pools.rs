//! Many dice at once, and drawing without replacement.

use std::collections::BTreeMap;
use std::hash::Hash;

use oddsmith_core::{Control, Detail, Exact, Float, Halt, Mass, Meter, pool};

use super::making::listed;
use super::{Arithmetic, Chance, Dist};
use crate::work::{Map, halted};
use crate::{Error, Fraction};

/// The items, over all the lists of a distribution of lists.
const MOST_ITEMS: f64 = 5e7;

impl Dist<i64> {
    /// The sum of so many independent rolls.
    ///
    /// ```
    /// assert_eq!(oddsmith::Dist::die(6)?.sum_of(3)?.probability(&10).to_string(), "1/8");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn sum_of(&self, dice: u64) -> Result<Dist<i64>, Error> {
        self.kept(dice, 0, dice)
    }

    /// The sum of the highest `kept` of so many rolls.
    ///
    /// ```
    /// let ability = oddsmith::Dist::die(6)?.keep_highest(4, 3)?;
    /// assert_eq!(ability.mean().to_string(), "15869/1296");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn keep_highest(&self, dice: u64, kept: u64) -> Result<Dist<i64>, Error> {
        self.kept(dice, dice.saturating_sub(kept), kept)
    }

    /// The sum of the lowest `kept` of so many rolls.
    ///
    /// ```
    /// let disadvantage = oddsmith::Dist::die(20)?.keep_lowest(2, 1)?;
    /// assert_eq!(disadvantage.probability(&20).to_string(), "1/400");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn keep_lowest(&self, dice: u64, kept: u64) -> Result<Dist<i64>, Error> {
        self.kept(dice, 0, kept)
    }

    fn kept(&self, dice: u64, skipped: u64, kept: u64) -> Result<Dist<i64>, Error> {
        if kept > dice {
            return Err(Error::usage(format!("{kept} of {dice} dice cannot be kept")));
        } else if dice > 1 << 32 {
            return Err(Error::limit("a pool may have 2^32 dice", ""));
        }
        match self.is_exact() {
            true => self.kept_in::<Exact>(dice, skipped, kept),
            false => self.kept_in::<Float>(dice, skipped, kept),
        }
        .map_err(halted)
    }

    fn kept_in<W: Arithmetic>(
        &self,
        dice: u64,
        skipped: u64,
        kept: u64,
    ) -> Result<Dist<i64>, Halt> {
        let face = |(&value, chance): (&i64, &Chance)| Some((value, W::from_chance(chance)?));
        let faces: Vec<(i64, W)> = self.ascending().into_iter().filter_map(face).collect();
        let control = Control::default();
        let meter = Meter::new(&control, None);
        let sums = match kept == dice {
            true => {
                let die = Mass::of_terms(faces, Detail::Outcomes);
                let sums = pool::power(&die, dice, Detail::Outcomes, &meter)?;
                sums.terms().map(|(sum, chance)| (sum, chance.clone())).collect()
            }
            false => pool::kept_sum(&faces, dice, skipped, kept, &meter)?,
        };
        Ok(Dist::merged(sums.into_iter().map(|(sum, chance)| (sum, chance.into_chance()))))
    }
}

impl<T: Clone + Ord + Hash> Dist<T> {
    /// Every way that so many rolls can fall, each ascending.
    ///
    /// ```
    /// let roll = oddsmith::Dist::die(6)?.pool(5)?;
    /// assert_eq!(roll.chance(|dice| dice[0] == dice[4]).to_string(), "1/1296");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn pool(&self, dice: usize) -> Result<Dist<Vec<T>>, Error> {
        let faces = self.ascending();
        let supply: Vec<(&T, usize)> = faces.iter().map(|face| (face.0, dice)).collect();
        // With `left` dice undecided, one more showing this face turns C(left, k) into C(left, k + 1).
        let one_more =
            |face: usize, left: usize, k: usize| ratio(left - k, k + 1).times(faces[face].1);
        Ok(Dist::merged(bags(&supply, dice, one_more)?))
    }

    /// Every hand of so many items, drawn without replacement, each ascending.
    ///
    /// ```
    /// let ranks = (1..=13).flat_map(|rank| [rank; 4]);
    /// let hand = oddsmith::Dist::deal(ranks, 2)?;
    /// assert_eq!(hand.chance(|cards| cards[0] == cards[1]).to_string(), "1/17");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn deal(items: impl IntoIterator<Item = T>, count: usize) -> Result<Dist<Vec<T>>, Error> {
        let items = enough(items, count)?;
        let mut copies = BTreeMap::new();
        items.iter().for_each(|item| *copies.entry(item).or_insert(0) += 1);
        let supply: Vec<(&T, usize)> = copies.into_iter().collect();
        let one_more = |kind: usize, _, k: usize| ratio(supply[kind].1 - k, k + 1);
        Dist::normalized(bags(&supply, count, one_more)?, || Error::usage("there is no hand"))
    }
}

impl<T: Clone + Eq + Hash> Dist<T> {
    /// Every sequence of so many items, drawn without replacement, in the order drawn.
    ///
    /// ```
    /// let drawn = oddsmith::Dist::draw("RRGGB".chars(), 3)?;
    /// assert_eq!(drawn.probability(&vec!['R', 'G', 'B']).to_string(), "1/15");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn draw(items: impl IntoIterator<Item = T>, count: usize) -> Result<Dist<Vec<T>>, Error> {
        let items = enough(items, count)?;
        let mut copies: Map<&T, usize> = Map::default();
        items.iter().for_each(|item| *copies.entry(item).or_default() += 1);
        let mut sequences = vec![(Vec::new(), Chance::one())];
        for drawn in 0..count {
            let (share, mut longer) = (ratio(1, items.len() - drawn), Vec::new());
            allow(sequences.len() as f64 * copies.len().saturating_sub(drawn) as f64, count)?;
            for (sequence, chance) in &sequences {
                let chance = chance.times(&share);
                for (&item, all) in &copies {
                    let left = all - sequence.iter().filter(|&taken| taken == item).count();
                    if left > 0 {
                        let next = sequence.iter().chain([item]).cloned().collect();
                        longer.push((next, chance.times(&ratio(left, 1))));
                    }
                }
                allow(longer.len() as f64, count)?;
            }
            sequences = longer;
        }
        Ok(Dist::merged(sequences))
    }
}

/// Every bag of `size` from a supply of each kind. `one_more(kind, left, k)` is the factor from k
/// of a kind to k + 1, when there was room for `left` before the first.
fn bags<T: Clone>(
    supply: &[(&T, usize)],
    size: usize,
    one_more: impl Fn(usize, usize, usize) -> Chance,
) -> Result<Vec<(Vec<T>, Chance)>, Error> {
    allow(count_bags(supply, size)?, size)?;
    let mut later: usize = supply.iter().map(|kind| kind.1).sum();
    let (mut open, mut full) = (vec![(Vec::new(), Chance::one())], Vec::new());
    for (kind, &(item, copies)) in supply.iter().enumerate() {
        later -= copies;
        for (mut bag, mut chance) in std::mem::take(&mut open) {
            let left = size - bag.len();
            for k in 0..=copies.min(left) {
                if k > 0 {
                    bag.push(item.clone());
                    chance = chance.times(&one_more(kind, left, k - 1));
                }
                if left - k <= later {
                    if k == left { &mut full } else { &mut open }
                        .push((bag.clone(), chance.clone()));
                }
            }
        }
    }
    full.append(&mut open);
    Ok(full)
}

/// Refuses as soon as it is clear that there are too many.
fn count_bags<T>(supply: &[(&T, usize)], size: usize) -> Result<f64, Error> {
    allow(1.0, size)?;
    let mut later = supply.iter().fold(0usize, |all, kind| all.saturating_add(kind.1));
    let mut ways = vec![0.0; size + 1];
    ways[0] = 1.0;
    for &(_, copies) in supply {
        later = later.saturating_sub(copies);
        let mut window = 0.0;
        let mut next: Vec<f64> = (0..=size)
            .map(|held| {
                window += ways[held] - held.checked_sub(copies + 1).map_or(0.0, |at| ways[at]);
                window
            })
            .collect();
        next[..size.saturating_sub(later)].fill(0.0);
        allow(next.iter().sum(), size)?;
        ways = next;
    }
    Ok(ways[size])
}

fn allow(lists: f64, length: usize) -> Result<(), Error> {
    // A list costs as much as a few items.
    if lists * (length as f64 + 5.0) <= MOST_ITEMS {
        return Ok(());
    }
    Err(Error::limit(
        "listing every way would take more than 50,000,000 items",
        "merge the items that the question does not tell apart, or ask it as a model",
    ))
}

fn enough<T>(items: impl IntoIterator<Item = T>, count: usize) -> Result<Vec<T>, Error> {
    let items = listed(items)?;
    if count > items.len() {
        return Err(Error::usage(format!("{count} of {} items cannot be drawn", items.len())));
    }
    Ok(items)
}

fn ratio(top: usize, bottom: usize) -> Chance {
    Chance::of(&Fraction::new(top as i64, bottom as i64))
}
