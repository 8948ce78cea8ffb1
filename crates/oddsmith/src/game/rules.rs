//! A public game, as the solvers see one.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use oddsmith_core::{End, Halt, Mass, Moves, Odds, Player, Stage, Target, Via};

use super::next::{Move, To};
use super::{Game, Next};
use crate::dist::Arithmetic;
use crate::{Dist, Error};

const MOST_FEATURES: usize = 64;

/// Why an attempt gave no solution. All but `Failed` may call for another.
pub(super) enum Trouble {
    Halt(Halt),
    HasChoices,
    HasFloats,
    Failed(Box<Error>),
}

impl From<Halt> for Trouble {
    fn from(halt: Halt) -> Trouble {
        Trouble::Halt(halt)
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Trouble {
        Trouble::Failed(Box::new(error))
    }
}

pub(super) struct Rules<'a, G: Game + ?Sized> {
    game: &'a G,
    starts: &'a Dist<G::State>,
    takes_choices: bool,
    next: Next<G::State, G::Outcome>,
    /// In the order of their ends.
    pub(super) outcomes: IndexSet<G::Outcome, FixedState>,
}

/// A state, or None before the start is drawn.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Place<S>(pub(super) Option<S>);

impl<S: Hash> Hash for Place<S> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if let Some(state) = &self.0 {
            state.hash(hasher);
        }
    }
}

impl<'a, G: Game + ?Sized> Rules<'a, G> {
    pub(super) fn new(game: &'a G, starts: &'a Dist<G::State>, takes_choices: bool) -> Self {
        Rules { game, starts, takes_choices, next: Next::new(), outcomes: IndexSet::default() }
    }
}

impl<W: Arithmetic, G: Game + ?Sized> oddsmith_core::Game<W> for Rules<'_, G> {
    type State = Place<G::State>;
    type Error = Trouble;

    #[inline]
    fn step(
        &mut self,
        place: &Self::State,
        moves: &mut Moves<Self::State, W>,
    ) -> Result<(), Trouble> {
        self.next.fill(|next| match &place.0 {
            Some(state) => self.game.step(state, next),
            None => _ = next.spread(1, self.starts),
        })?;
        let Next { moves: given, shares, total, player, .. } = &mut self.next;
        if *player != Player::Chance {
            if !self.takes_choices {
                return Err(Trouble::HasChoices);
            }
            moves.player = *player;
            moves.option_ends.extend(1..=given.len());
        }
        let mut factors = Vec::new();
        for share in shares.iter() {
            factors.push(Rc::new(Mass::Point(0, W::from_chance(share).ok_or(Trouble::HasFloats)?)));
        }
        // Extending builds each move in its place; pushing stalls on copying it there.
        moves.list.extend(given.drain(..).map(|Move { to, weight, score, share }| {
            let to = match to {
                To::State(state) => Target::State(Place(Some(state))),
                To::End(outcome) => {
                    // Comparing with a few is quicker than hashing.
                    let known = self.outcomes.iter().take(4).position(|known| *known == outcome);
                    let index = known.unwrap_or_else(|| self.outcomes.insert_full(outcome).0);
                    Target::End(End(End::FIRST.0 + index as u32))
                }
            };
            let (odds, factor) = (Odds::new(weight, *total), factors.get(share as usize).cloned());
            oddsmith_core::Move { to, via: Via { odds, shift: score.into(), factor } }
        }));
        Ok(())
    }

    #[inline]
    fn features(&self, place: &Self::State, features: &mut Vec<i64>) -> Stage {
        place.hash(&mut Recorder(features));
        Stage { phase: place.0.is_some().into(), step: 0 }
    }
}

/// Keeps the whole numbers that a state hashes, since some of them may measure progress.
struct Recorder<'a>(&'a mut Vec<i64>);

macro_rules! record {
    ($($method:ident $whole:ty),*) => {$(
        #[inline]
        fn $method(&mut self, number: $whole) {
            if self.0.len() < MOST_FEATURES {
                self.0.push(number as i64);
            }
        }
    )*};
}

impl Hasher for Recorder<'_> {
    record!(write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128, write_usize usize);
    record!(write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_i128 i128, write_isize isize);

    /// Arrays of numbers come this way, in the machine's byte order.
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().take(MOST_FEATURES).for_each(|&byte| self.write_u8(byte));
    }

    fn finish(&self) -> u64 {
        0
    }
}
