//! Sums over any ranks of any pools: `{1, 3}@5d6`, or the best two of 2d6 and 3d8.
//!
//! The faces are visited from the top. At each, some of the dice not yet placed show it and take
//! the next ranks. The state is how many dice of each pool are placed, and the sum so far.

use std::collections::BTreeMap;
use std::rc::Rc;

use oddsmith_core::Weight;

use super::{Dice, Die, Faces, Pool, Recipe, Sums, binomials, powers, sum};
use crate::problem::{Outcome, Trouble};

impl<W: Weight> Dice<'_, W> {
    /// `times` says how often each rank counts, from the highest. It has an entry for every die.
    pub fn ranked(&mut self, pools: &[Pool<W>], times: Vec<i64>) -> Outcome<Rc<Die<W>>> {
        if pools.iter().any(|pool| pool.die.is_empty()) {
            return Ok(self.empty.clone());
        }
        let above = times.iter().take_while(|&&times| times == 0).count();
        let below = times[above..].iter().rev().take_while(|&&times| times == 0).count();
        let counted = &times[above..times.len() - below];
        if counted.is_empty() {
            return self.constant(0);
        } else if let ([pool], true) = (pools, counted.iter().all(|&times| times == 1)) {
            return self.kept(pool, above as u32, counted.len() as u32);
        }
        let names = pools.iter().map(|pool| (pool.count, pool.die.id)).collect();
        self.remembered(Recipe::Ranked(names, times.clone()), |dice| {
            // The walk ends with the last rank that counts, so it starts at the nearer end.
            let upward = above > below;
            let mut ranks = times;
            if upward {
                ranks.reverse();
            }
            ranks.truncate(ranks.len() - above.max(below));
            dice.walk_faces(pools, &ranks, upward)
        })
    }

    fn walk_faces(&self, pools: &[Pool<W>], ranks: &[i64], upward: bool) -> Outcome<Faces<W>> {
        let mut visits: Vec<(i64, usize, &W)> = Vec::new();
        for (index, pool) in pools.iter().enumerate() {
            visits.extend(pool.die.faces().iter().map(|(face, chance)| (*face, index, chance)));
        }
        visits.sort_by_key(|visit| visit.0);
        if !upward {
            visits.reverse();
        }
        // For each visit and pool, the chance of a face that is visited later, if there is one.
        let mut later = vec![vec![None::<W>; pools.len()]; visits.len()];
        for (at, &(_, index, chance)) in visits.iter().enumerate().skip(1).rev() {
            later[at - 1] = later[at].clone();
            later[at - 1][index] = Some(sum(later[at][index].iter().chain([chance])));
        }
        let mut times_before = vec![0];
        times_before.extend(ranks.iter().scan(0, |total, times| {
            *total += times;
            Some(*total)
        }));

        let mut finished = Sums::<W>::new();
        let mut states = BTreeMap::from([(vec![0; pools.len()], vec![(0, W::one())])]);
        for (&(face, index, chance), later) in visits.iter().zip(&later) {
            let count = pools[index].count as usize;
            let words =
                (-chance.approx().log2() * count as f64 / 64.0) as usize * chance.words().min(1);
            self.prepare(2 * count as u64, 2 * count as u64, words)?;
            let showing = powers(chance, count);
            let mut next: BTreeMap<Vec<usize>, Sums<W>> = BTreeMap::new();
            for (mut placed, sums) in states {
                let (own, rank) = (placed[index], placed.iter().sum::<usize>());
                let left = count - own;
                let words = words.max(sums[sums.len() / 2].1.words());
                let held = next.values().map(|sums| sums.0.len() as u64).sum();
                self.prepare(
                    held,
                    (3 * left + sums.len() * (1 + left.min(ranks.len() - rank))) as u64,
                    words,
                )?;
                let mut closing: Option<W> = None;
                let fewest = if later[index].is_some() { 0 } else { left };
                for (k, ways) in binomials::<W>(left, left).iter().enumerate().skip(fewest) {
                    placed[index] = own + k;
                    let factor = ways.mul(&showing[k]);
                    if rank + k < ranks.len() {
                        let gain = face.checked_mul(times_before[rank + k] - times_before[rank]);
                        add_moved(
                            next.entry(placed.clone()).or_insert_with(Sums::new),
                            &sums,
                            gain,
                            &factor,
                        )?;
                    } else {
                        let rest = all_later(pools, &placed, later);
                        closing.get_or_insert_with(W::zero).add_product(&factor, &rest);
                    }
                }
                if let Some(closing) = closing {
                    let gain = face.checked_mul(times_before[ranks.len()] - times_before[rank]);
                    add_moved(&mut finished, &sums, gain, &closing)?;
                }
            }
            states = next.into_iter().map(|(placed, sums)| (placed, sums.into_faces())).collect();
        }
        Ok(finished.into_faces())
    }
}

/// The chance that every die not yet placed shows a later face. A pool with none is all placed.
fn all_later<W: Weight>(pools: &[Pool<W>], placed: &[usize], later: &[Option<W>]) -> W {
    let mut product = W::one();
    for ((pool, &placed), later) in pools.iter().zip(placed).zip(later) {
        if let Some(later) = later {
            product = product.mul(&later.pow(u64::from(pool.count) - placed as u64));
        }
    }
    product
}

fn add_moved<W: Weight>(
    to: &mut Sums<W>,
    sums: &[(i64, W)],
    gain: Option<i64>,
    factor: &W,
) -> Outcome<()> {
    for (total, chance) in sums {
        let total = gain.and_then(|gain| gain.checked_add(*total)).ok_or_else(Trouble::overflow)?;
        to.at(total).add_product(chance, factor);
    }
    Ok(())
}
