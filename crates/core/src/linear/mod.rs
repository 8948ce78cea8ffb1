//! The equations of a set of states that play leaves sooner or later. See `docs/cycles.md`.

mod adjugate;
mod cells;
mod doubles;
mod elimination;
mod exact;
mod float;
mod iteration;
mod lifting;
mod modular;
mod pattern;
mod reconstruction;

pub use exact::ExactFactors;
pub use float::FloatFactors;
pub use modular::ResidueFactors;

use crate::{Halt, Meter, Weight};

/// The chances P of moving between `size` states. Those of each state's moves add up to 1, and
/// every state has a way out of the set.
#[derive(Clone, Debug)]
pub struct System<W> {
    size: usize,
    /// Without self-loops: 1 − P(i, i) is always taken as the sum of the state's other moves.
    links: Vec<Link>,
    chances: Vec<W>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    from: u32,
    /// A state, or [`OUT`].
    to: u32,
    /// An index into [`System::chances`].
    chance: u32,
}

const OUT: u32 = u32::MAX;

/// A system made ready for any number of right sides, which may have either sign.
pub struct Factored<W: Weight>(W::Factors);

/// Which of the two sets of equations to solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// x = b + xP
    Visits,
    /// v = r + Pv
    Values,
}

/// One arithmetic's way to solve a system.
pub trait Factors<W>: Sized {
    fn new(system: System<W>, meter: &Meter) -> Result<Self, Halt>;
    fn solve(&self, side: Side, right: &[W], meter: &Meter) -> Result<Vec<W>, Halt>;
}

impl<W: Weight> System<W> {
    pub fn new(size: usize) -> System<W> {
        System { size, links: Vec::with_capacity(2 * size), chances: Vec::new() }
    }

    /// Adds a move, which leaves the set if `to` is None. Repeats and self-loops are allowed.
    pub fn add(&mut self, from: u32, to: Option<u32>, chance: &W) {
        if to != Some(from) {
            let chance = self.add_chance(chance.clone());
            self.add_shared(from, to, chance);
        }
    }

    /// Numbers a chance for [`System::add_shared`], which is faster where many moves have it.
    pub fn add_chance(&mut self, chance: W) -> u32 {
        self.chances.push(chance);
        self.chances.len() as u32 - 1
    }

    #[inline]
    pub fn add_shared(&mut self, from: u32, to: Option<u32>, chance: u32) {
        if to != Some(from) {
            self.links.push(Link { from, to: to.unwrap_or(OUT), chance });
        }
    }

    pub fn factor(self, meter: &Meter) -> Result<Factored<W>, Halt> {
        crate::beyond_starter();
        W::Factors::new(self, meter).map(Factored)
    }
}

impl<W: Weight> Factored<W> {
    /// The expected visits to each state by mass `arriving` from outside: x = b + xP.
    pub fn visits(&self, arriving: &[W], meter: &Meter) -> Result<Vec<W>, Halt> {
        self.0.solve(Side::Visits, arriving, meter)
    }

    /// The expected sum of `rewards` from each state until play leaves: v = r + Pv.
    pub fn values(&self, rewards: &[W], meter: &Meter) -> Result<Vec<W>, Halt> {
        self.0.solve(Side::Values, rewards, meter)
    }
}

impl Side {
    /// The equation and the unknown that a move between two states joins.
    #[inline]
    fn orient(self, from: u32, to: u32) -> (usize, usize) {
        match self {
            Side::Visits => (to as usize, from as usize),
            Side::Values => (from as usize, to as usize),
        }
    }
}
