//! Games written in plain Rust, and then solved exactly, in floats, or by simulation.
//!
//! A game says what can follow each state. The solver merges the plays that reach the same state,
//! so keep in a state only what the future depends on. Cycles, endless play and choices are fine.
//!
//! ```
//! use oddsmith::{Game, Mode, Options, game};
//!
//! // A game of tennis, in which the server wins 3 points in 5.
//! let tennis = game::from_fn(|&(won, lost): &(u8, u8), next| {
//!     match (won, lost) {
//!         (3, 3) => next.go(1, (2, 2)),
//!         (4, _) | (_, 4) => next.end(1, won == 4),
//!         _ => next.go(3, (won + 1, lost)).go(2, (won, lost + 1)),
//!     };
//! });
//! let exact = tennis.solve((0, 0), &Options::new())?;
//! assert_eq!(exact.probability(&true).to_string(), "29889/40625");
//!
//! let played = tennis.solve((0, 0), &Options::new().mode(Mode::Simulate { plays: 10_000, seed: 1 }))?;
//! assert!((played.probability(&true).to_f64() - 0.7357).abs() < 0.02);
//! # Ok::<(), oddsmith::Error>(())
//! ```

mod next;
mod rules;
mod simulate;
mod solution;
mod solve;

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

pub use next::Next;
pub use solution::Solution;

use crate::{Dist, Error, Options};

/// Rules, as what can follow each state. [`from_fn`] makes one of a closure.
///
/// ```
/// use oddsmith::game::{Game, Next};
///
/// /// Roll up to three times, and be paid the last roll.
/// struct ThreeRolls;
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// enum Turn {
///     Roll { left: u8 },
///     Decide { left: u8, shows: i32 },
///     Take(i32),
/// }
///
/// impl Game for ThreeRolls {
///     type State = Turn;
///     type Outcome = i32;
///
///     fn step(&self, turn: &Turn, next: &mut Next<Turn, i32>) {
///         match *turn {
///             Turn::Roll { left } => (1..=6).fold(next, |next, shows| {
///                 next.go(1, Turn::Decide { left: left - 1, shows })
///             }),
///             Turn::Decide { left: 0, shows } | Turn::Take(shows) => next.end(1, shows).score(shows),
///             Turn::Decide { left, shows } => next.maximize([Turn::Take(shows), Turn::Roll { left }]),
///         };
///     }
/// }
///
/// let solution = ThreeRolls.solve(Turn::Roll { left: 3 }, &oddsmith::Options::new())?;
/// assert_eq!(solution.best_score().unwrap().to_string(), "14/3");
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub trait Game: Sync {
    /// All that the rest of a play depends on.
    type State: Clone + Eq + Hash + Send + Sync;
    /// How a play can end.
    type Outcome: Clone + Eq + Hash + Send + Sync;

    /// Tells `next` what can follow. It must do the same each time it is given the same state.
    ///
    /// ```
    /// # use oddsmith::game::{Game, Next};
    /// struct Toss;
    ///
    /// impl Game for Toss {
    ///     type State = ();
    ///     type Outcome = &'static str;
    ///
    ///     fn step(&self, _: &(), next: &mut Next<(), &'static str>) {
    ///         next.end(1, "heads").end(1, "tails");
    ///     }
    /// }
    /// ```
    fn step(&self, state: &Self::State, next: &mut Next<Self::State, Self::Outcome>);

    /// Whether there is known to be an end of states, so that every play is followed however
    /// unlikely. Otherwise a game that looks infinite is solved in floats, and only until less than
    /// [`Options::tolerance`] is left as [`Solution::rest`], or for five million states.
    ///
    /// ```
    /// # use oddsmith::{Game, game};
    /// let toss = game::from_fn(|_: &(), next| _ = next.end(1, true).end(1, false));
    /// assert!(!toss.is_finite() && toss.finite().is_finite());
    /// ```
    fn is_finite(&self) -> bool {
        false
    }

    /// Works out how play from a state ends, in the options' mode and under their control. With
    /// choices, it finds best play first, also for a simulation.
    ///
    /// ```
    /// # use oddsmith::{Game, Options, game};
    /// let first_six = game::from_fn(|_: &(), next| _ = next.go(5, ()).score(1).end(1, ()).score(1));
    /// assert_eq!(first_six.solve((), &Options::new())?.mean_score().unwrap().to_string(), "6");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    fn solve(
        &self,
        start: Self::State,
        options: &Options,
    ) -> Result<Solution<Self::State, Self::Outcome>, Error> {
        self.solve_from(&Dist::certain(start), options)
    }

    /// [`Game::solve`] from a state that is itself random.
    ///
    /// ```
    /// # use oddsmith::{Dist, Game, Options, game};
    /// let parity = game::from_fn(|&n: &i64, next| _ = next.end(1, n % 2));
    /// let solution = parity.solve_from(&Dist::die(3)?, &Options::new())?;
    /// assert_eq!(solution.probability(&1).to_string(), "2/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    fn solve_from(
        &self,
        starts: &Dist<Self::State>,
        options: &Options,
    ) -> Result<Solution<Self::State, Self::Outcome>, Error> {
        solve::solve(self, starts, options.work()?)
    }
}

/// The game whose [`Game::step`] is this closure.
///
/// ```
/// use oddsmith::{Game, Options, game};
///
/// let ruin = game::from_fn(|&purse: &u32, next| {
///     match purse {
///         0 | 10 => next.end(1, purse),
///         _ => next.go(1, purse + 1).go(1, purse - 1),
///     };
/// });
/// assert_eq!(ruin.solve(3, &Options::new())?.probability(&10).to_string(), "3/10");
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub fn from_fn<S, O, F: Fn(&S, &mut Next<S, O>)>(step: F) -> FromFn<S, O, F> {
    FromFn { step, finite: false, types: PhantomData }
}

/// A game made by [`from_fn`].
///
/// ```
/// let toss = oddsmith::game::from_fn(|_: &(), next| _ = next.end(1, 'H').end(1, 'T'));
/// ```
#[derive(Clone)]
#[must_use]
pub struct FromFn<S, O, F> {
    step: F,
    finite: bool,
    types: PhantomData<fn(S) -> O>,
}

impl<S, O, F> FromFn<S, O, F> {
    /// Says that the game has an end of states: see [`Game::is_finite`].
    ///
    /// ```
    /// # use oddsmith::{Game, Options, game};
    /// let all_heads = game::from_fn(|&left: &u32, next| match left {
    ///     0 => _ = next.end(1, true),
    ///     _ => _ = next.go(1, left - 1).end(1, false),
    /// });
    /// let solution = all_heads.finite().solve(10_000, &Options::new())?;
    /// assert_eq!(solution.probability(&true).decimal(3), "5.01e-3011");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn finite(self) -> FromFn<S, O, F> {
        FromFn { finite: true, ..self }
    }
}

impl<S, O, F> Game for FromFn<S, O, F>
where
    S: Clone + Eq + Hash + Send + Sync,
    O: Clone + Eq + Hash + Send + Sync,
    F: Fn(&S, &mut Next<S, O>) + Sync,
{
    type State = S;
    type Outcome = O;

    #[inline]
    fn step(&self, state: &S, next: &mut Next<S, O>) {
        (self.step)(state, next);
    }

    fn is_finite(&self) -> bool {
        self.finite
    }
}

impl<S, O, F> fmt::Debug for FromFn<S, O, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFn").field("finite", &self.finite).finish_non_exhaustive()
    }
}
