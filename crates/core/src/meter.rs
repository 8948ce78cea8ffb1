//! Counting work, so that budgets do not depend on the clock.

use std::cell::Cell;

use crate::number::limbs::LONG_WORK;
use crate::{Control, Stop};

/// The work after which the default mode turns from fractions to floats.
pub const EXACT_WORK: u64 = 400_000_000;

/// Why a solver gave up. Only [`Halt::Stop`] reaches a user; the others ask for another approach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Stop(Stop),
    /// The meter's budget is spent.
    OverBudget,
    /// A tally changes in a cycle, so its values cannot all be kept.
    UnboundedTally,
    /// The game may have no end of states, which only floats explore.
    MaybeInfinite,
    /// A divisor was a multiple of the prime, or a float too vague to divide by.
    NotInvertible,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Halt {
        Halt::Stop(stop)
    }
}

/// One unit of work is a multiply-add of one machine word: roughly a nanosecond.
pub struct Meter<'a> {
    pub control: &'a Control,
    pub states: Cell<u64>,
    pub transitions: Cell<u64>,
    budget: u64,
    spent: Cell<u64>,
    next_check: Cell<u64>,
    long_work_before: u64,
}

impl<'a> Meter<'a> {
    const BETWEEN_CHECKS: u64 = 2_000_000;

    pub fn new(control: &'a Control, budget: Option<u64>) -> Meter<'a> {
        Meter {
            control,
            states: Cell::new(0),
            transitions: Cell::new(0),
            budget: budget.unwrap_or(u64::MAX),
            spent: Cell::new(0),
            next_check: Cell::new(Meter::BETWEEN_CHECKS),
            long_work_before: LONG_WORK.get(),
        }
    }

    /// Call it before a long piece of work, so that one past the budget is not begun.
    #[inline]
    pub fn spend(&self, work: u64) -> Result<(), Halt> {
        self.spent.set(self.spent.get().saturating_add(work));
        if self.spent.get() < self.next_check.get() { Ok(()) } else { self.check() }
    }

    /// Refuses work that would pass the budget, without counting it yet.
    pub fn afford(&self, work: u64) -> Result<(), Halt> {
        if self.spent.get().saturating_add(work) > self.budget {
            Err(Halt::OverBudget)
        } else {
            Ok(())
        }
    }

    /// The states and the transitions so far.
    pub fn counts(&self) -> [u64; 2] {
        [self.states.get(), self.transitions.get()]
    }

    /// For states that are to be stepped again.
    pub fn set_counts(&self, [states, transitions]: [u64; 2]) {
        self.states.set(states);
        self.transitions.set(transitions);
    }

    pub fn has_budget(&self) -> bool {
        self.budget < u64::MAX
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Counts one state stepped, with its moves.
    #[inline]
    pub fn stepped(&self, moves: usize) -> Result<(), Halt> {
        self.stepped_many(1, moves)
    }

    #[inline]
    pub fn stepped_many(&self, states: usize, moves: usize) -> Result<(), Halt> {
        self.states.set(self.states.get() + states as u64);
        self.transitions.set(self.transitions.get() + moves as u64);
        self.spend(40 * states as u64 + 30 * moves as u64)
    }

    #[cold]
    fn check(&self) -> Result<(), Halt> {
        // Solvers charge for some long products themselves, so the two counts are not added.
        if self.spent.get().max(LONG_WORK.get() - self.long_work_before) > self.budget {
            return Err(Halt::OverBudget);
        }
        self.next_check.set(self.spent.get().saturating_add(Meter::BETWEEN_CHECKS));
        Ok(self.control.tick("states", self.states.get(), None)?)
    }
}
