//! Taking the moves of states that the game steps side by side.

use super::advance::work_of;
use super::guide::Level;
use super::{Solver, at};
use crate::{Game, LaneMove, LaneMoves, Mass, Moves, Weight};

/// Lists that are used again for each batch of states.
pub struct Batch<S, W> {
    states: Vec<S>,
    masses: Vec<Mass<W>>,
    moves: LaneMoves<S, W>,
    /// By move to a state.
    slots: Vec<u32>,
}

impl<W: Weight, G: Game<W>> Solver<'_, W, G> {
    #[inline(never)]
    pub(super) fn advance_lanes(
        &mut self,
        slots: &[u32],
        level: Level,
        moves: &mut Moves<G::State, W>,
    ) -> Result<(), G::Error> {
        let mut batch = self.batch.take().unwrap_or_else(|| {
            let (states, masses, moves, slots) = Default::default();
            Box::new(Batch { states, masses, moves, slots })
        });
        self.frontier.remove_all(slots, &mut batch.states, &mut batch.masses);
        if self.game.step_lanes(&batch.states, &mut batch.moves)? {
            self.take_all(&mut batch, level)?;
        } else {
            for (state, mass) in batch.states.iter().zip(&batch.masses) {
                self.advance_one(state, mass, level, moves)?;
            }
        }
        batch.states.clear();
        batch.masses.clear();
        batch.moves.clear();
        self.batch = Some(batch);
        Ok(())
    }

    fn take_all(&mut self, batch: &mut Batch<G::State, W>, level: Level) -> Result<(), G::Error> {
        let (Batch { states, masses, moves, slots }, detail) = (batch, self.detail);
        let mass = |next: &LaneMove| &masses[next.source as usize];
        let work = match masses.iter().all(|mass| mass.words() == W::OWN_WORDS) {
            true => (W::OWN_WORDS * moves.count()) as u64,
            false => {
                let all = moves.to_states.iter().chain(&moves.to_ends);
                all.map(|next| work_of(mass(next), moves.factor(next))).sum()
            }
        };
        self.pay(states.len(), moves.count(), work)?;

        // Apart from the searches, the sums overlap each other.
        slots.clear();
        for (target, next) in moves.targets.iter().zip(&moves.to_states) {
            slots.push(self.slot_for(target, &states[next.source as usize], level));
        }
        for (&slot, next) in slots.iter().zip(&moves.to_states) {
            let sum = self.frontier.mass(slot);
            sum.add_moved(mass(next), next.odds, next.shift, moves.factor(next), detail);
        }

        // A run is added up first, since its terms have like exponents or denominators.
        let mut to_ends = moves.to_ends.iter();
        for &(end, length) in &moves.ends {
            let mut sum = Mass::None;
            for next in to_ends.by_ref().take(length) {
                sum.add_moved(mass(next), next.odds, next.shift, moves.factor(next), detail);
            }
            at(&mut self.recent_ends, end.index()).add(&sum, detail);
        }
        Ok(())
    }
}
