//! The arithmetics in which options can be compared.

use std::cmp::Ordering;

use super::cycle::Cycle;
use crate::{Exact, Float, Halt, Weight};

/// A weight that has an order.
pub trait Choosing: Weight {
    /// How it compares with 0, if that is certain.
    fn sign(&self) -> Option<Ordering>;
    fn rough(&self) -> Float;

    /// Allows for `rival`, which may be better than `self` though it does not look it.
    fn allow_for(&mut self, _rival: &Self) {}

    /// The values of best play in a cycle. Leaves `picks` a best strategy for each player.
    fn solve(cycle: &mut Cycle<Self>, picks: &mut [u32]) -> Result<Vec<Self>, Halt>;

    #[inline]
    fn compare(&self, other: &Self) -> Option<Ordering> {
        let mut difference = other.negated();
        difference.add(self);
        difference.sign()
    }
}

impl Choosing for Exact {
    fn sign(&self) -> Option<Ordering> {
        Some(match (self.is_zero(), self.is_negative()) {
            (true, _) => Ordering::Equal,
            (_, true) => Ordering::Less,
            _ => Ordering::Greater,
        })
    }

    fn rough(&self) -> Float {
        self.to_float()
    }

    fn solve(cycle: &mut Cycle<Exact>, picks: &mut [u32]) -> Result<Vec<Exact>, Halt> {
        cycle.improve(picks)
    }
}

impl Choosing for Float {
    #[inline]
    fn sign(&self) -> Option<Ordering> {
        let (middle, error) = (self.approx().mantissa, self.error().mantissa);
        middle.partial_cmp(&0.0).filter(|_| error == 0.0 || middle.abs() > error)
    }

    fn rough(&self) -> Float {
        *self
    }

    /// The best of several numbers is as near the best of their middles as the vaguest is.
    fn allow_for(&mut self, rival: &Float) {
        let mut more = rival.radius();
        more.sub(&self.radius());
        if more.approx().mantissa > 0.0 {
            self.widen(&more);
        }
    }

    fn solve(cycle: &mut Cycle<Float>, picks: &mut [u32]) -> Result<Vec<Float>, Halt> {
        cycle.solve_with_bounds(picks)
    }
}
