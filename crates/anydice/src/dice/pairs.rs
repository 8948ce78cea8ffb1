//! An operation on two independent dice.

use std::rc::Rc;

use oddsmith_core::{Detail, Weight};

use super::{Binary, Dice, Die, Faces, Recipe, Sums, sum, totals_after};
use crate::problem::{Outcome, Trouble};

impl<W: Weight> Dice<'_, W> {
    pub fn pair(&mut self, operation: Binary, a: &Die<W>, b: &Die<W>) -> Outcome<Rc<Die<W>>> {
        if a.is_empty() || b.is_empty() {
            return Ok(self.empty.clone());
        }
        self.remembered(Recipe::Pair(operation, a.id, b.id), |dice| match (a.faces(), b.faces()) {
            (_, [(right, _)]) => dice.mapped(a, |left| operation.of_faces(left, *right)),
            ([(left, _)], _) => dice.mapped(b, |right| operation.of_faces(*left, right)),
            _ => match operation {
                Binary::Add => dice.added(a, b),
                Binary::Subtract => match b.range() {
                    Some((i64::MIN, _)) => dice.each_pair(operation, a, b),
                    _ => {
                        let negated = dice.negated(b)?;
                        dice.added(a, &negated)
                    }
                },
                Binary::Highest | Binary::Lowest => dice.extreme(operation, a, b),
                _ if operation.compares() => dice.compared(operation, a, b),
                _ => dice.each_pair(operation, a, b),
            },
        })
    }

    fn added(&self, a: &Die<W>, b: &Die<W>) -> Outcome<Faces<W>> {
        // The kernel is for faces that lie close together, and far from overflow.
        let is_dense = |die: &Die<W>| {
            die.range().is_some_and(|(low, high)| {
                let is_small = low.unsigned_abs().max(high.unsigned_abs()) < 1 << 61;
                is_small && high.abs_diff(low) / 8 <= die.faces().len() as u64
            })
        };
        if !is_dense(a) || !is_dense(b) {
            return self.each_pair(Binary::Add, a, b);
        }
        let [left, right] = [a, b].map(|die| die.faces().len() as u64);
        let (long, short) = (left.max(right), left.min(right));
        let products = long * short.min(4 + 2 * short.isqrt());
        self.prepare(left + right, products / 2, a.words + b.words)?;
        let total = a.mass.product(&b.mass, Detail::Outcomes);
        Ok(total.terms().map(|(value, chance)| (value, chance.clone())).collect())
    }

    fn each_pair(&self, operation: Binary, a: &Die<W>, b: &Die<W>) -> Outcome<Faces<W>> {
        let (words, row) = (a.words + b.words, b.faces().len() as u64);
        self.meter
            .afford((a.faces().len() as u64 * row).saturating_mul(super::product_work(words)))?;
        let mut sums = Sums::<W>::new();
        for (left, first) in a.faces() {
            self.prepare(sums.0.len() as u64, 2 * row, words)?;
            for (right, second) in b.faces() {
                let value = operation.of_faces(*left, *right).ok_or_else(Trouble::overflow)?;
                sums.at(value).add_product(first, second);
            }
        }
        Ok(sums.into_faces())
    }

    fn compared(&self, operation: Binary, a: &Die<W>, b: &Die<W>) -> Outcome<Faces<W>> {
        self.prepare(0, 3 * (a.faces().len() + b.faces().len()) as u64, a.words + b.words)?;
        let (right, mut sums) = (Cumulative::of(b), Sums::<W>::new());
        for (face, chance) in a.faces() {
            // Any number below, at or above 0 stands for a face that is so placed against this one.
            for (side, share) in (-1..=1).zip(right.around(*face)) {
                if let Some((result, share)) = operation.of(0, side).zip(share) {
                    sums.at(result).add_product(chance, share);
                }
            }
        }
        Ok(sums.into_faces())
    }

    fn extreme(&self, operation: Binary, a: &Die<W>, b: &Die<W>) -> Outcome<Faces<W>> {
        self.prepare(0, 3 * (a.faces().len() + b.faces().len()) as u64, a.words + b.words)?;
        let mut sums = Sums::<W>::new();
        for (winner, loser, wins_ties) in [(a, b, true), (b, a, false)] {
            let loser = Cumulative::of(loser);
            for (face, chance) in winner.faces() {
                let [below, equal, above] = loser.around(*face);
                let beaten = if operation == Binary::Highest { below } else { above };
                for share in beaten.into_iter().chain(equal.filter(|_| wins_ties)) {
                    sums.at(*face).add_product(chance, share);
                }
            }
        }
        Ok(sums.into_faces())
    }
}

/// Sums from both ends of a die, since subtracting floats would lose small chances.
struct Cumulative<'d, W> {
    faces: &'d [(i64, W)],
    /// The chance of each face or a lower one.
    up_to: Vec<W>,
    /// The chance of each face or a higher one.
    from: Vec<W>,
}

impl<'d, W: Weight> Cumulative<'d, W> {
    fn of(die: &'d Die<W>) -> Cumulative<'d, W> {
        let inclusive = |chances: Vec<W>| -> Vec<W> {
            totals_after(&chances).iter().zip(&chances).map(|(a, b)| sum([a, b])).collect()
        };
        let chances = || die.faces().iter().map(|face| face.1.clone());
        let mut up_to = inclusive(chances().rev().collect());
        up_to.reverse();
        Cumulative { faces: die.faces(), up_to, from: inclusive(chances().collect()) }
    }

    /// The chances of less than a value, the value, and more, where each is possible.
    fn around(&self, value: i64) -> [Option<&W>; 3] {
        let lower = self.faces.partition_point(|face| face.0 < value);
        let equal = self.faces.get(lower).filter(|face| face.0 == value).map(|face| &face.1);
        [self.up_to[..lower].last(), equal, self.from.get(lower + usize::from(equal.is_some()))]
    }
}
