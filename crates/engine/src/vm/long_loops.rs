//! Loops without chance that go on for long.
//!
//! A step ends at the head of one after so many turns, so that the solver sees whether it comes back
//! to a state. Where a step ends must depend on its state alone, since a state may be stepped again, or
//! on another thread. So scratch space is freed without ending it, and a run that may be recalled,
//! which takes no turns when it is, is never broken off.

use oddsmith_core::{End, Weight};

use super::code::Fast;
use super::machine::Next;
use super::run::{SCRATCH_IN_A_STEP, TURNS_IN_A_STEP, TURNS_IN_RUNS, run};
use super::{Machine, Trouble};
use crate::runtime::{Fault, Word};

const MOST_TURNS_WITHOUT_CHANCE: u64 = 100_000_000;
/// A helper thread cannot be stopped in a step, so it leaves longer runs to the first machine.
const MOST_TURNS_OF_A_HELPER: u64 = 1_000_000;

impl<W: Weight> Machine<'_, '_, W> {
    /// At the head of a loop outside any run.
    #[inline(never)]
    pub(super) fn turn(&mut self, at: usize) -> Result<Next, Trouble> {
        self.turns.plain += 1;
        if self.scratch_in_use() >= SCRATCH_IN_A_STEP {
            self.solver.refuse_if_helping()?;
            self.turns_without_chance += self.scratch_in_use() as u64 / 16;
            self.free_scratch(at)?;
            self.check_turns(self.turns_without_chance, at)?;
        }
        if self.turns.plain < TURNS_IN_A_STEP {
            return Ok(Next::GoOn);
        }
        self.solver.refuse_if_helping()?;
        self.solver.runs += 1;
        self.turns_without_chance += u64::from(self.turns.plain);
        self.solver.meter.spend(16 * self.turns.take())?;
        self.check_turns(self.turns_without_chance, at)?;
        Ok(Next::Stop)
    }

    /// Goes from the head of a loop in a run to the run's `end`, unless it finds that it never will.
    #[inline(never)]
    pub(super) fn finish_run(&mut self, at: &mut usize, end: usize) -> Result<Next, Trouble> {
        oddsmith_core::beyond_starter();
        // Brent's search for a cycle: each state is compared with one that is saved ever more seldom.
        let (mut saved, mut looks, mut turns) = (None, 0u64, 0);
        self.solver.meter.spend(16 * u64::from(self.turns.in_runs))?;
        self.turns.in_runs = TURNS_IN_RUNS - TURNS_IN_A_STEP;
        loop {
            match self.code.fast[*at] {
                Fast::TurnInRun(_) => {
                    self.turns.in_runs += 1;
                    let scratch = self.scratch_in_use();
                    if self.turns.in_runs >= TURNS_IN_RUNS || scratch >= SCRATCH_IN_A_STEP {
                        self.turns.in_runs = TURNS_IN_RUNS - TURNS_IN_A_STEP;
                        self.solver.meter.spend(16 * u64::from(TURNS_IN_A_STEP))?;
                        turns += u64::from(TURNS_IN_A_STEP).max(scratch as u64 / 16);
                        self.check_turns(turns, *at)?;
                        self.free_scratch(*at)?;
                        let state = Some(self.state_at(*at));
                        if state == saved {
                            (self.turns.in_runs, self.solver.runs) = (0, self.solver.runs + 1);
                            return Ok(Next::End(End::ENDLESS));
                        }
                        looks += 1;
                        if looks.is_power_of_two() {
                            saved = state;
                        }
                    }
                }
                Fast::Recall(id, own_end) if self.recall(*at, own_end as usize, id as usize) => {
                    *at = own_end as usize
                }
                Fast::Recall(..) => {}
                Fast::Remember(id) => self.remember(*at, id as usize),
                // A fault, which the machine is to come to again.
                _ => {
                    *at -= 1;
                    return Ok(Next::GoOn);
                }
            }
            if *at == end {
                self.turns.in_runs = 0;
                return Ok(Next::GoOn);
            }
            *at = run(self.code, &mut self.frame, self.solver.heap, *at + 1, &mut self.turns)?;
        }
    }

    fn scratch_in_use(&self) -> usize {
        self.solver.heap.mark() - self.branch_base
    }

    /// Keeps of the branch's scratch space only what the state at this place holds.
    fn free_scratch(&mut self, at: usize) -> Result<(), Trouble> {
        oddsmith_core::beyond_starter();
        self.solver.meter.spend(self.scratch_in_use() as u64)?;
        let slots = || self.code.places[at].state.iter().map(|held| held.slot as usize);
        let mut live: Vec<Word> = slots().map(|slot| self.frame[slot]).collect();
        self.solver.heap.compact(self.branch_base, &mut live);
        slots().zip(live).for_each(|(slot, word)| self.frame[slot] = word);
        Ok(self.solver.meter.control.allow(self.solver.bytes + self.solver.heap.bytes())?)
    }

    fn check_turns(&self, turns: u64, at: usize) -> Result<(), Trouble> {
        if turns > MOST_TURNS_OF_A_HELPER {
            self.solver.refuse_if_helping()?;
        }
        if turns <= MOST_TURNS_WITHOUT_CHANCE {
            return Ok(());
        }
        let message = "a loop may take 100,000,000 turns without a roll";
        let fault = Fault::limit(message, "check that this loop ends");
        Err(Trouble::at(fault, self.code.unit.code[at].span))
    }
}
