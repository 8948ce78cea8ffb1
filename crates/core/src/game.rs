//! What a solver needs to know of a game.

use std::hash::Hash;
use std::rc::Rc;

use crate::{Halt, Mass, Odds, Weight};

/// Rules, as the moves out of each state.
pub trait Game<W: Weight> {
    type State: Clone + Eq + Hash;
    type Error: From<Halt>;

    /// Adds the moves out of `state` to `moves`, which is empty. The chances of each option's
    /// moves are positive and add up to 1. A state has the same moves each time it is stepped.
    fn step(
        &mut self,
        state: &Self::State,
        moves: &mut Moves<Self::State, W>,
    ) -> Result<(), Self::Error>;

    /// How many of `count` states at the stage of this one it would step side by side, or 0.
    #[inline(always)]
    fn lanes(&mut self, _state: &Self::State, _count: usize) -> usize {
        0
    }

    /// Adds the moves of such states to `moves`, which is empty. False if they must be stepped one
    /// by one after all.
    fn step_lanes(
        &mut self,
        _states: &[Self::State],
        _moves: &mut LaneMoves<Self::State, W>,
    ) -> Result<bool, Self::Error> {
        Ok(false)
    }

    /// Says that `row(place)` is about to be stepped, and likely those after it, so that other threads
    /// can begin on them. Only speed may depend on it.
    #[inline(always)]
    fn foresee<'s>(&mut self, _place: usize, _row: impl Fn(usize) -> Option<&'s Self::State>)
    where
        Self::State: 's,
    {
    }

    /// Pushes numbers that may measure the progress of play, the same ones for every state of a
    /// phase. They only order the work: a wrong guess costs time, never truth.
    fn features(&self, state: &Self::State, features: &mut Vec<i64>) -> Stage;
}

/// Where in the rules a state is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stage {
    /// Play never goes back to an earlier phase.
    pub phase: u32,
    /// Orders the states of a phase that have made the same progress.
    pub step: u32,
}

/// A way for play to be over. A game numbers its own from [`End::FIRST`], densely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct End(pub u32);

impl End {
    /// Play that provably goes on for ever.
    pub const ENDLESS: End = End(0);
    /// Play that was not followed further.
    pub const REST: End = End(1);
    /// Play that an observation ruled out.
    pub const DISCARDED: End = End(2);
    pub const FIRST: End = End(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target<S> {
    State(S),
    End(End),
}

/// What taking a move does to mass: multiplies it by `odds` and `factor`, and adds `shift` to its
/// tally.
#[derive(Clone, Debug)]
pub struct Via<W> {
    pub odds: Odds,
    pub shift: i64,
    /// For chances too long for `odds`, and for a tally's change that is itself random.
    pub factor: Option<Rc<Mass<W>>>,
}

impl<W: Weight> Via<W> {
    pub fn of(odds: Odds) -> Via<W> {
        Via { odds, shift: 0, factor: None }
    }

    /// The chance of the move.
    pub fn chance(&self) -> W {
        match &self.factor {
            Some(factor) => factor.total().scaled(self.odds),
            None => W::of(self.odds),
        }
    }

    /// Whether the move can change the tally.
    pub fn tallies(&self) -> bool {
        match self.factor.as_deref() {
            None => self.shift != 0,
            Some(Mass::Point(tally, _)) => tally + self.shift != 0,
            Some(_) => true,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Move<S, W> {
    pub to: Target<S>,
    pub via: Via<W>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Player {
    #[default]
    Chance,
    Maximizer,
    Minimizer,
}

/// The moves out of one state.
#[derive(Debug)]
pub struct Moves<S, W> {
    pub player: Player,
    pub list: Vec<Move<S, W>>,
    /// For a player's choice, where in `list` each option's moves end.
    pub option_ends: Vec<usize>,
}

impl<S, W> Default for Moves<S, W> {
    fn default() -> Moves<S, W> {
        Moves { player: Player::Chance, list: Vec::new(), option_ends: Vec::new() }
    }
}

impl<S, W> Moves<S, W> {
    #[inline]
    pub fn clear(&mut self) {
        self.player = Player::Chance;
        self.list.clear();
        self.option_ends.clear();
    }

    #[inline]
    pub fn push(&mut self, to: Target<S>, via: Via<W>) {
        self.list.push(Move { to, via });
    }

    /// Makes one option of the moves pushed since the last.
    pub fn end_option(&mut self) {
        self.option_ends.push(self.list.len());
    }
}

/// The moves out of several states without a choice.
pub struct LaneMoves<S, W> {
    /// One for each of `targets`.
    pub to_states: Vec<LaneMove>,
    pub targets: Vec<S>,
    /// In runs that lead to one end: `ends` has each run's end and length.
    pub to_ends: Vec<LaneMove>,
    pub ends: Vec<(End, usize)>,
    /// From 1 on.
    pub factors: Vec<Rc<Mass<W>>>,
}

/// A [`Via`] from the state with the index `source`. Its factor is known by number, and 0 is none.
#[derive(Clone, Copy)]
pub struct LaneMove {
    pub odds: Odds,
    pub shift: i64,
    pub factor: u32,
    pub source: u32,
}

impl<S, W> Default for LaneMoves<S, W> {
    fn default() -> LaneMoves<S, W> {
        let (to_states, targets, to_ends, ends, factors) = Default::default();
        LaneMoves { to_states, targets, to_ends, ends, factors }
    }
}

impl<S, W> LaneMoves<S, W> {
    pub fn count(&self) -> usize {
        self.to_states.len() + self.to_ends.len()
    }

    #[inline(always)]
    pub fn factor(&self, next: &LaneMove) -> Option<&Mass<W>> {
        next.factor.checked_sub(1).map(|index| &*self.factors[index as usize])
    }

    pub fn clear(&mut self) {
        self.to_states.clear();
        self.targets.clear();
        self.to_ends.clear();
        self.ends.clear();
        self.factors.clear();
    }
}
