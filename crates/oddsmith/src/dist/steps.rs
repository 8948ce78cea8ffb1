//! A random step, taken again and again.

use std::hash::Hash;

use super::Dist;
use crate::game::{self, Game, Solution};
use crate::{Error, Options};

impl<T: Clone + Eq + Hash> Dist<T> {
    /// Where so many steps lead.
    ///
    /// ```
    /// use oddsmith::Dist;
    ///
    /// let step = Dist::uniform([-1, 1])?;
    /// let walk = Dist::certain(0).repeat(10, |at| step.map(|by| at + by));
    /// assert_eq!(walk.probability(&0).to_string(), "63/256");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn repeat(&self, times: usize, mut step: impl FnMut(&T) -> Dist<T>) -> Dist<T> {
        (0..times).fold(self.clone(), |now, _| now.and_then(&mut step))
    }

    /// Every walk of so many steps, from its start on. Walks do not merge, so there are soon many.
    ///
    /// ```
    /// use oddsmith::Dist;
    ///
    /// let step = Dist::uniform([-1, 1])?;
    /// let walks = Dist::certain(0).trace(4, |at| step.map(|by| at + by));
    /// assert_eq!(walks.chance(|walk| walk.iter().all(|&at| at >= 0)).to_string(), "3/8");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn trace(&self, times: usize, mut step: impl FnMut(&T) -> Dist<T>) -> Dist<Vec<T>> {
        self.map(|start| vec![start.clone()]).repeat(times, |walk| {
            step(&walk[walk.len() - 1]).map(|next| walk.iter().chain([next]).cloned().collect())
        })
    }

    /// Steps until `done`, through any cycles. The solution's outcomes are the values that are
    /// done, and a play's score is its number of steps.
    ///
    /// ```
    /// use oddsmith::{Dist, Options};
    ///
    /// let bet = Dist::uniform([-1, 1])?;
    /// let done = |&purse: &i32| purse == 0 || purse == 10;
    /// let ruin = Dist::certain(3).until(done, |purse| bet.map(|won| purse + won), &Options::new())?;
    /// assert_eq!(ruin.probability(&0).to_string(), "7/10");
    /// assert_eq!(ruin.mean_score().unwrap().to_string(), "21");
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn until(
        &self,
        done: impl Fn(&T) -> bool + Sync,
        step: impl Fn(&T) -> Dist<T> + Sync,
        options: &Options,
    ) -> Result<Solution<T, T>, Error>
    where
        T: Send + Sync,
    {
        let game = game::from_fn(|value: &T, next| {
            match done(value) {
                true => next.end(1, value.clone()),
                false => next.spread(1, &step(value)).score(1),
            };
        });
        game.solve_from(self, options)
    }
}
