//! Questions about a pool that need no list of its rolls.

use std::rc::Rc;

use oddsmith_core::{Detail, Weight, pool};

use super::{Binary, Dice, Die, Mixture, Pool, Recipe, Sums};
use crate::problem::{Outcome, Trouble};

impl<W: Weight> Dice<'_, W> {
    pub fn total(&mut self, pool: &Pool<W>) -> Outcome<Rc<Die<W>>> {
        if pool.count == 1 || pool.die.is_empty() {
            return Ok(pool.die.clone());
        }
        self.remembered(Recipe::Total(pool.count, pool.die.id), |dice| {
            let least = bounded_sum(&pool.die, pool.count.into())?;
            if pool.die.faces().len() == 1 {
                return Ok(vec![(least, W::one())]);
            }
            let total =
                pool::power(&pool.die.mass, pool.count.into(), Detail::Outcomes, dice.meter)?;
            Ok(total.terms().map(|(value, chance)| (value, chance.clone())).collect())
        })
    }

    /// 0 for the empty die.
    pub fn greatest_total(&self, pool: &Pool<W>) -> Outcome<i64> {
        let (_, greatest) = pool.die.range().unwrap_or_default();
        greatest.checked_mul(pool.count.into()).ok_or_else(Trouble::overflow)
    }

    pub fn negated(&mut self, die: &Die<W>) -> Outcome<Rc<Die<W>>> {
        if let Some(sides) = die.sides {
            return self.plain(-sides);
        }
        let zero = self.constant(0)?;
        self.pair(Binary::Subtract, &zero, die)
    }

    /// A negative count negates the faces, and no dice at all are one die that shows 0.
    pub fn pool(&mut self, count: i64, die: Rc<Die<W>>) -> Outcome<Pool<W>> {
        if die.is_empty() {
            return Ok(Pool { count: 1, die });
        }
        let die = match count {
            ..0 => self.negated(&die)?,
            0 => self.plain(0)?,
            _ => die,
        };
        let too_many = |_| Trouble::limit("a pool may hold four billion dice", "use fewer dice");
        Ok(Pool { count: count.unsigned_abs().max(1).try_into().map_err(too_many)?, die })
    }

    /// Rolls `counts`, and adds up that many of `die`.
    pub fn rolled_count(&mut self, counts: &Die<W>, die: &Rc<Die<W>>) -> Outcome<Rc<Die<W>>> {
        self.remembered(Recipe::RolledCount(counts.id, die.id), |dice| {
            let mut mixture = Mixture::new();
            for (count, chance) in counts.faces() {
                let pool = dice.pool(*count, die.clone())?;
                let total = dice.total(&pool)?;
                mixture.add_die(total, chance, dice)?;
            }
            mixture.into_faces(None, dice)
        })
    }

    /// Adds another roll on the highest face, at most `depth` times.
    pub fn explode(&mut self, die: &Die<W>, depth: u64) -> Outcome<Rc<Die<W>>> {
        let Some(((top, again), others)) = die.faces().split_last() else {
            return Ok(self.empty.clone());
        };
        self.remembered(Recipe::Explode(die.id, depth), |dice| {
            let faces = depth.saturating_add(1).saturating_mul(die.faces().len() as u64);
            dice.prepare(faces, 0, 0)?;
            let (mut sums, mut banked, mut reached) = (Sums::<W>::new(), 0, W::one());
            for rolls in 0..=depth {
                let words = die.words + (-reached.approx().log2() / 64.0) as usize;
                dice.prepare(
                    sums.0.len() as u64,
                    3 * others.len() as u64 + 1,
                    words * die.words.min(1),
                )?;
                for (face, chance) in if rolls == depth { die.faces() } else { others } {
                    let value = face.checked_add(banked).ok_or_else(Trouble::overflow)?;
                    sums.at(value).add_product(chance, &reached);
                }
                banked = top.checked_add(banked).ok_or_else(Trouble::overflow)?;
                reached = reached.mul(again);
            }
            Ok(sums.into_faces())
        })
    }

    /// How many pairs of an entry and a die are equal.
    pub fn matches(&mut self, entries: &Rc<Vec<i64>>, pool: &Pool<W>) -> Outcome<Rc<Die<W>>> {
        let die = self.remembered(Recipe::Matches(entries.clone(), pool.die.id), |dice| {
            let mut sorted = entries.to_vec();
            sorted.sort_unstable();
            dice.mapped(&pool.die, |face| {
                let up_to = sorted.partition_point(|&entry| entry <= face);
                Some((up_to - sorted.partition_point(|&entry| entry < face)) as i64)
            })
        })?;
        self.total(&Pool { count: pool.count, die })
    }

    /// Passes over the highest `above` dice, and adds up the next `kept`.
    pub fn kept(&mut self, pool: &Pool<W>, above: u32, kept: u32) -> Outcome<Rc<Die<W>>> {
        if kept == pool.count || pool.die.is_empty() {
            return self.total(pool);
        } else if kept == 0 {
            return self.constant(0);
        }
        self.remembered(Recipe::Kept(pool.count, pool.die.id, above, kept), |dice| {
            let least = bounded_sum(&pool.die, kept.into())?;
            if pool.die.faces().len() == 1 {
                return Ok(vec![(least, W::one())]);
            }
            let (count, below) = (pool.count.into(), (pool.count - above - kept).into());
            Ok(pool::kept_sum(pool.die.faces(), count, below, kept.into(), dice.meter)?)
        })
    }
}

/// The least sum of so many dice, if the greatest fits too.
fn bounded_sum<W>(die: &Die<W>, count: i64) -> Outcome<i64> {
    let (low, high) = die.range().unwrap_or_default();
    high.checked_mul(count).and(low.checked_mul(count)).ok_or_else(Trouble::overflow)
}
