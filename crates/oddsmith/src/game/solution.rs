//! How a game's plays end.

use std::hash::Hash;

use oddsmith_core::estimate::chance_bounds;

use crate::dist::Chance;
use crate::figure::Trust;
use crate::work::{self, Map, halted};
use crate::{Dist, Error, Figure, Mode};

/// The game of the examples below.
macro_rules! example {
    () => {
        r#" use oddsmith::{Game, Options, game};

 let offer = game::from_fn(|&state: &&str, next| {
     match state {
         "start" => next.maximize(["safe", "gamble"]),
         "safe" => next.end(1, "sure").score(1),
         _ => next.end(1, "win").score(6).end(2, "lose"),
     };
 });
 let solution = offer.solve("start", &Options::new())?;"#
    };
}

/// How the plays of a game with states `S` and outcomes `O` end, under best play if it has choices.
///
/// ```
/// use oddsmith::{Game, Options, game};
///
/// let pit = game::from_fn(|&fallen: &bool, next| match fallen {
///     true => _ = next.go(1, true),
///     false => _ = next.go(1, true).end(2, "home"),
/// });
/// let solution = pit.solve(false, &Options::new())?;
/// assert_eq!(solution.probability(&"home").to_string(), "2/3");
/// assert_eq!(solution.endless().to_string(), "1/3");
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solution<S, O> {
    pub(super) mode: Mode,
    pub(super) ends: Ends<O>,
    /// The mean and the variance.
    pub(super) scores: Option<[Figure; 2]>,
    pub(super) best: Option<Best<S>>,
    pub(super) transitions: u64,
}

#[derive(Clone, Debug)]
pub(super) enum Ends<O> {
    /// What is absent is impossible, if there is no rest.
    Solved {
        outcomes: Map<O, Chance>,
        rest: Option<Chance>,
        endless: Option<Chance>,
    },
    Counted {
        outcomes: Map<O, u64>,
        cut: u64,
        plays: u64,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Best<S> {
    pub(super) score: Figure,
    pub(super) picks: Map<S, u32>,
}

impl<S: Eq + Hash, O: Eq + Hash> Solution<S, O> {
    /// The chance of an outcome. Its bounds allow for the [`Solution::rest`].
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.probability(&"win").to_string(), "1/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn probability(&self, outcome: &O) -> Figure {
        match &self.ends {
            Ends::Solved { outcomes, .. } => self.solved(Chance::sum(outcomes.get(outcome))),
            Ends::Counted { outcomes, .. } => self.counted(outcomes.get(outcome).map_or(0, |n| *n)),
        }
    }

    /// The chance of ending in an event.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.chance(|&outcome| outcome != "win").to_string(), "2/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn chance(&self, mut event: impl FnMut(&O) -> bool) -> Figure {
        match &self.ends {
            Ends::Solved { outcomes, .. } => self
                .solved(Chance::sum(outcomes.iter().filter(|end| event(end.0)).map(|end| end.1))),
            Ends::Counted { outcomes, .. } => {
                self.counted(outcomes.iter().filter(|end| event(end.0)).map(|end| end.1).sum())
            }
        }
    }

    /// Each outcome with its chance, in the order in which they were found.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.outcomes().len(), 2);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn outcomes(&self) -> Vec<(&O, Figure)> {
        let with_chance = |outcome| (outcome, self.probability(outcome));
        match &self.ends {
            Ends::Solved { outcomes, .. } => outcomes.keys().map(with_chance).collect(),
            Ends::Counted { outcomes, .. } => outcomes.keys().map(with_chance).collect(),
        }
    }

    /// The outcomes as a distribution to work on with. None if they were simulated, or if some play
    /// is endless or was not followed.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.to_dist().unwrap().mean_of(|word| word.len()).to_string(), "11/3");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn to_dist(&self) -> Option<Dist<O>>
    where
        O: Clone,
    {
        let Ends::Solved { outcomes, rest: None, endless: None } = &self.ends else { return None };
        Some(Dist { chances: outcomes.clone() })
    }

    /// The chance that play goes on for ever.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.endless().to_string(), "0");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn endless(&self) -> Figure {
        match &self.ends {
            Ends::Solved { endless, .. } => self.solved(Chance::sum(endless)),
            Ends::Counted { .. } => self.counted(0),
        }
    }

    /// The chance of the plays that were not followed to their end: in a game that looks infinite,
    /// or cut after a million steps of a simulation.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.rest().to_string(), "0");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn rest(&self) -> Figure {
        match &self.ends {
            Ends::Solved { rest, .. } => self.in_mode(Chance::sum(rest).probability()),
            Ends::Counted { cut, plays, .. } => work::share(*cut, *plays),
        }
    }

    /// The mean score of the plays that end, if any do. It is partial if there is a rest, and when
    /// simulated, since a rare large score may not have come up.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.mean_score().unwrap().to_string(), "2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mean_score(&self) -> Option<&Figure> {
        self.scores.as_ref().map(|[mean, _]| mean)
    }

    /// The variance of the score, over the same plays.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.score_variance().unwrap().to_string(), "8");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn score_variance(&self) -> Option<&Figure> {
        self.scores.as_ref().map(|[_, variance]| variance)
    }

    /// In a game with choices, the mean score of best play, endless plays included. In floats its
    /// bounds hold for best play even where two options were too close to rank.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.best_score().unwrap().to_string(), "2");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn best_score(&self) -> Option<&Figure> {
        self.best.as_ref().map(|best| &best.score)
    }

    /// Which of a state's options is best, counted from 0. None unless it is a choice that can arise.
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.choice(&"start"), Some(1));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn choice(&self, state: &S) -> Option<usize> {
        self.best.as_ref()?.picks.get(state).map(|&pick| pick as usize)
    }

    /// The arithmetic that gave it: never [`Mode::Auto`].
    ///
    /// ```
    #[doc = example!()]
    /// assert_eq!(solution.mode(), oddsmith::Mode::Exact);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// How many moves the solver followed; 0 in a simulation. Releases may differ in it.
    ///
    /// ```
    #[doc = example!()]
    /// assert!(solution.transitions() >= 5);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn transitions(&self) -> u64 {
        self.transitions
    }

    /// Takes the residues that were asked for. If each chance has one, so has every sum of them.
    pub(super) fn reduced(mut self) -> Result<Solution<S, O>, Error> {
        if let (Mode::Modulo(_), Ends::Solved { outcomes, .. }) = (self.mode, &self.ends) {
            let mut chances: Vec<Figure> = outcomes.values().map(Chance::figure).collect();
            let best = self.best.iter_mut().map(|best| &mut best.score);
            for figure in self.scores.iter_mut().flatten().chain(best).chain(&mut chances) {
                *figure = work::reduced(figure.clone(), self.mode).map_err(halted)?;
            }
        }
        Ok(self)
    }

    fn in_mode(&self, figure: Figure) -> Figure {
        work::reduced(figure, self.mode).expect("every chance has a residue")
    }

    fn solved(&self, mut chance: Chance) -> Figure {
        let known = chance.probability();
        let Ends::Solved { rest: Some(rest), .. } = &self.ends else { return self.in_mode(known) };
        chance.add(rest);
        let bounds = |figure: &Figure| figure.scaled_bounds().expect("a chance has bounds");
        let (low, high) = (bounds(&known).0, bounds(&chance.probability()).1);
        Figure(Trust::Bounded { value: known.scaled(), low, high })
    }

    fn counted(&self, count: u64) -> Figure {
        let Ends::Counted { cut, plays, .. } = self.ends else { return work::share(0, 0) };
        let (low, high) = (chance_bounds(count, plays).0, chance_bounds(count + cut, plays).1);
        Figure::bounded(count as f64 / plays as f64, low, high)
    }
}
