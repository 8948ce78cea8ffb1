//! Where a game writes what can follow a state.

use oddsmith_core::Player;

use crate::dist::Chance;
use crate::{Dist, Error};

/// What can follow a state: moves by chance, or one choice.
///
/// A move's chance is its weight over the total of the step's weights, which must be above 0 and
/// below 2⁶³. A move of weight 0 is left out.
///
/// ```
/// fn draw(&(white, black): &(u64, u64), next: &mut oddsmith::game::Next<(u64, u64), u64>) {
///     next.end(white, black).go(black, (white, black.saturating_sub(1)));
/// }
/// ```
#[derive(Debug)]
pub struct Next<S, O> {
    pub(super) moves: Vec<Move<S, O>>,
    /// The parts of its weight that a spread move takes.
    pub(super) shares: Vec<Chance>,
    pub(super) total: u64,
    pub(super) player: Player,
    choices: u32,
    /// Where the moves of the latest call begin.
    latest: usize,
}

#[derive(Debug)]
pub(super) struct Move<S, O> {
    pub(super) to: To<S, O>,
    pub(super) weight: u64,
    pub(super) score: i32,
    /// An index into `shares`, or past them for a move that has all its weight.
    pub(super) share: u32,
}

#[derive(Debug)]
pub(super) enum To<S, O> {
    State(S),
    End(O),
}

impl<S, O> Next<S, O> {
    /// Play goes on from this state.
    ///
    /// ```
    /// fn bet(&purse: &i32, next: &mut oddsmith::game::Next<i32, ()>) {
    ///     next.go(18, purse + 1).go(19, purse - 1);
    /// }
    /// ```
    #[inline]
    pub fn go(&mut self, weight: u64, state: S) -> &mut Next<S, O> {
        self.add(weight, To::State(state))
    }

    /// Play ends with this outcome.
    ///
    /// ```
    /// fn toss(_: &(), next: &mut oddsmith::game::Next<(), &str>) {
    ///     next.end(1, "heads").end(1, "tails");
    /// }
    /// ```
    #[inline]
    pub fn end(&mut self, weight: u64, outcome: O) -> &mut Next<S, O> {
        self.add(weight, To::End(outcome))
    }

    /// Play goes on from one of these states, which share the weight. Their chances may be of any
    /// length; if they are floats, so is the solution.
    ///
    /// ```
    /// let two_dice = oddsmith::Dist::die(6)?.sum_of(2)?;
    /// let step = |&at: &i64, next: &mut oddsmith::game::Next<i64, ()>| {
    ///     next.spread(1, &two_dice.map(|roll| at + roll));
    /// };
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn spread(&mut self, weight: u64, states: &Dist<S>) -> &mut Next<S, O>
    where
        S: Clone,
    {
        (self.latest, self.total) = (self.moves.len(), self.total.saturating_add(weight));
        for (state, chance) in states.chances.iter().filter(|_| weight > 0) {
            let (to, share) = (To::State(state.clone()), self.shares.len() as u32);
            self.moves.push(Move { to, weight, score: 0, share });
            self.shares.push(chance.clone());
        }
        self
    }

    /// The player who wants the highest mean score picks one of these states. It must be all that
    /// the step does.
    ///
    /// ```
    /// fn decide(_: &&str, next: &mut oddsmith::game::Next<&str, ()>) {
    ///     next.maximize(["hit", "stand"]);
    /// }
    /// ```
    pub fn maximize(&mut self, options: impl IntoIterator<Item = S>) -> &mut Next<S, O> {
        self.choose(Player::Maximizer, options)
    }

    /// Like [`Next::maximize`], for the player who wants the lowest.
    ///
    /// ```
    /// fn take(&matches: &u32, next: &mut oddsmith::game::Next<u32, ()>) {
    ///     next.minimize(matches.saturating_sub(3)..matches);
    /// }
    /// ```
    pub fn minimize(&mut self, options: impl IntoIterator<Item = S>) -> &mut Next<S, O> {
        self.choose(Player::Minimizer, options)
    }

    /// The move just given adds this to the play's score; after a spread or a choice, each of its
    /// moves does. A score costs far less than a number in the state, and players play for it.
    ///
    /// ```
    /// fn shoot(_: &(), next: &mut oddsmith::game::Next<(), &str>) {
    ///     next.end(1, "hit").score(10).go(3, ()).score(-1);
    /// }
    /// ```
    #[inline]
    pub fn score(&mut self, points: i32) -> &mut Next<S, O> {
        self.moves[self.latest..].iter_mut().for_each(|latest| latest.score = points);
        self
    }

    #[inline]
    fn add(&mut self, weight: u64, to: To<S, O>) -> &mut Next<S, O> {
        (self.latest, self.total) = (self.moves.len(), self.total.saturating_add(weight));
        if weight > 0 {
            self.moves.push(Move { to, weight, score: 0, share: u32::MAX });
        }
        self
    }

    fn choose(&mut self, player: Player, options: impl IntoIterator<Item = S>) -> &mut Next<S, O> {
        (self.latest, self.player, self.choices) = (self.moves.len(), player, self.choices + 1);
        let option = |state| Move { to: To::State(state), weight: 1, score: 0, share: u32::MAX };
        self.moves.extend(options.into_iter().map(option));
        self
    }

    pub(super) fn new() -> Next<S, O> {
        let (moves, shares) = (Vec::new(), Vec::new());
        Next { moves, shares, total: 0, player: Player::Chance, choices: 0, latest: 0 }
    }

    /// Holds what `step` gives, if that makes sense.
    #[inline]
    pub(super) fn fill(&mut self, step: impl FnOnce(&mut Next<S, O>)) -> Result<(), Error> {
        self.moves.clear();
        self.shares.clear();
        (self.total, self.player, self.choices, self.latest) = (0, Player::Chance, 0, 0);
        step(self);
        if self.choices == 0 && self.total as i64 > 0 { Ok(()) } else { self.check() }
    }

    fn check(&mut self) -> Result<(), Error> {
        if self.moves.is_empty() {
            return Err(Error::fault("nothing follows a state of the game").with_help(
                "give every state a move or an end with a weight above 0, or an option",
            ));
        } else if self.choices == 0 {
            return Err(Error::limit(
                "the weights of a step must add up to less than 2^63",
                "split it into several steps, or `spread` a distribution",
            ));
        } else if self.choices > 1 || self.total > 0 {
            return Err(Error::fault("a state of the game has a choice and something else too")
                .with_help("give each choice a state of its own"));
        }
        self.total = 1;
        Ok(())
    }
}
