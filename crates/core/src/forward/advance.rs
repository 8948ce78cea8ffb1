//! Stepping the states of one level of progress.

use rayon::prelude::*;

use super::guide::Level;
use super::{Solver, at};
use crate::graph::To;
use crate::number::limbs::LONG_WORK;
use crate::{Game, Halt, Mass, Moves, Target, Via, Weight};

/// Words of mass in a level, from which its arithmetic is shared among threads.
const HEAVY_LEVEL: usize = 1 << 15;
/// Words of one mass, below which finding its targets is most of the work.
const HEAVY_MASS: usize = 32;

impl<W: Weight, G: Game<W>> Solver<'_, W, G> {
    /// Steps each state of the lowest level once.
    pub(super) fn advance(
        &mut self,
        level: Level,
        moves: &mut Moves<G::State, W>,
    ) -> Result<(), G::Error> {
        let mut slots = self.frontier.take_lowest();
        self.stepped += slots.len() as u64;
        let words = slots.first().map_or(0, |&slot| self.frontier.mass(slot).words());
        if words > W::OWN_WORDS && slots.len() >= 16 {
            W::align_all(&mut self.frontier.weights_in(&slots));
        }
        if W::PORTABLE && words >= HEAVY_MASS && words * slots.len() >= HEAVY_LEVEL {
            for batch in slots.chunks(1 + 16 * HEAVY_LEVEL / words) {
                self.advance_together(batch, level, moves)?;
            }
            slots.clear();
        }
        let mut place = 0;
        while let Some(state) = slots.get(place).and_then(|&slot| self.frontier.state(slot)) {
            let lanes = self.game.lanes(state, slots.len() - place);
            if lanes > 0 {
                self.advance_lanes(&slots[place..place + lanes], level, moves)?;
            } else {
                self.game.foresee(place, |place| self.frontier.state(*slots.get(place)?));
                let (state, mass) = self.frontier.remove(slots[place]);
                self.advance_one(&state, &mass, level, moves)?;
            }
            place += lanes.max(1);
        }
        slots.clear();
        self.frontier.recycle(slots);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn advance_one(
        &mut self,
        state: &G::State,
        mass: &Mass<W>,
        level: Level,
        moves: &mut Moves<G::State, W>,
    ) -> Result<(), G::Error> {
        self.step(state, mass, moves)?;
        for next in &moves.list {
            let sum = match &next.to {
                Target::End(end) => at(&mut self.recent_ends, end.index()),
                Target::State(target) => {
                    let slot = self.slot_for(target, state, level);
                    self.frontier.mass(slot)
                }
            };
            sum.add_via(mass, &next.via, self.detail);
        }
        Ok(())
    }

    /// Finds all the moves first, and then has each place add up what comes to it, in the order of
    /// the moves. So the sums are the same on any number of threads.
    fn advance_together(
        &mut self,
        slots: &[u32],
        level: Level,
        moves: &mut Moves<G::State, W>,
    ) -> Result<(), G::Error> {
        let sources: Vec<_> = slots.iter().map(|&slot| self.frontier.remove(slot)).collect();
        // Each is to an end or a slot, from a source.
        let mut flows: Vec<(To, usize, Via<W>)> = Vec::new();
        for (source, (state, mass)) in sources.iter().enumerate() {
            self.step(state, mass, moves)?;
            for next in moves.list.drain(..) {
                let to = match next.to {
                    Target::End(end) => To::End(end),
                    Target::State(target) => To::Node(self.slot_for(&target, state, level)),
                };
                flows.push((to, source, next.via));
            }
        }
        flows.sort_by_key(|flow| flow.0);
        let terms: Vec<_> = flows
            .iter()
            .map(|(to, source, via)| {
                (*to, &sources[*source].1, via.odds, via.shift, via.factor.as_deref())
            })
            .collect();
        let mut sums: Vec<_> = terms
            .chunk_by(|a, b| a.0 == b.0)
            .map(|terms| (std::mem::take(self.mass_at(terms[0].0)), terms))
            .collect();
        let detail = self.detail;
        // The work is this solve's wherever it is done, and what this thread does meanwhile is not.
        let before = LONG_WORK.get();
        let work = sums.par_iter_mut().map(|(sum, terms)| {
            let before = LONG_WORK.get();
            for &(_, mass, odds, shift, factor) in *terms {
                sum.add_moved(mass, odds, shift, factor, detail);
            }
            LONG_WORK.replace(before) - before
        });
        LONG_WORK.set(before + work.sum::<u64>());
        sums.into_iter().for_each(|(sum, terms)| *self.mass_at(terms[0].0) = sum);
        Ok(())
    }

    fn mass_at(&mut self, place: To) -> &mut Mass<W> {
        match place {
            To::End(end) => at(&mut self.recent_ends, end.index()),
            To::Node(slot) => self.frontier.mass(slot),
        }
    }

    /// Finds a state's moves, and pays for taking them.
    #[inline(always)]
    fn step(
        &mut self,
        state: &G::State,
        mass: &Mass<W>,
        moves: &mut Moves<G::State, W>,
    ) -> Result<(), G::Error> {
        moves.clear();
        self.game.step(state, moves)?;
        self.pay(
            1,
            moves.list.len(),
            moves.list.iter().map(|next| work_of(mass, next.via.factor.as_deref())).sum(),
        )
    }

    #[inline(always)]
    pub(super) fn pay(&mut self, states: usize, moves: usize, work: u64) -> Result<(), G::Error> {
        self.work += work;
        self.meter.stepped_many(states, moves)?;
        self.meter.spend(work)?;
        if self.frontier.has_doubled() {
            self.meter.control.allow(self.frontier.bytes()).map_err(Halt::from)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn slot_for(&mut self, target: &G::State, source: &G::State, level: Level) -> u32 {
        self.frontier.slot(target, || {
            let reached = self.guide.level(self.game, target);
            if reached.progress() < level.progress() {
                self.guide.learn(self.game, source, target);
            }
            reached
        })
    }
}

/// The work of sending mass along a move with this factor.
#[inline(always)]
pub fn work_of<W: Weight>(mass: &Mass<W>, factor: Option<&Mass<W>>) -> u64 {
    let words = mass.words() as u64;
    match (mass, factor) {
        (Mass::Point(..), _) | (_, None) => words,
        (_, Some(factor)) => words + factor.words() as u64 * words / 16,
    }
}
