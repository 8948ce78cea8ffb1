//! Win rates from seeded games.

mod fit;
mod score;
mod table;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use oddsmith_core::{Control, Stop};
use rayon::prelude::*;

pub use fit::Fit;
pub use score::{Estimate, Outcome, Paired, Score};
pub use table::Table;

use crate::player::{Mind, Player};
use crate::{Fault, FirstClick, Shape};

/// Which games to play. Game `k` of a seed is the same whatever else is played, and on any thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub shape: Shape,
    pub rule: FirstClick,
    pub player: Player,
    pub seed: u64,
    /// Whether to weigh each game by its chance of survival, as well as to play it.
    pub weighted: bool,
}

/// Plays the numbered games. If it is stopped, the score is of those played until then.
pub fn play(
    setup: Setup,
    games: Range<u64>,
    control: &Control,
) -> Result<(Score, Option<Stop>), Fault> {
    let table = Table::new(setup, Mind::new(setup.player))?;
    Ok(share_out(games, control, &table, Score::merge, |table, score, game| {
        table.play(game, control).map(|outcome| score.record(outcome))
    }))
}

/// Lets a `rival` play the same boards too.
pub fn compare(
    setup: Setup,
    rival: Player,
    games: Range<u64>,
    control: &Control,
) -> Result<(Paired, Option<Stop>), Fault> {
    let tables =
        (Table::new(setup, Mind::new(setup.player))?, Table::new(setup, Mind::new(rival))?);
    Ok(share_out(games, control, &tables, Paired::merge, |tables, paired, game| {
        paired.record(tables.0.play(game, control)?, tables.1.play(game, control)?);
        Ok(())
    }))
}

/// Hands out games in order to a copy of `tables` on each thread.
fn share_out<S: Clone + Sync, T: Default + Send>(
    games: Range<u64>,
    control: &Control,
    tables: &S,
    merge: fn(&mut T, &T),
    play: impl Fn(&mut S, &mut T, u64) -> Result<(), Stop> + Sync,
) -> (T, Option<Stop>) {
    let (next, stop, total) = (AtomicU64::new(0), OnceLock::new(), games.end - games.start);
    let work = |_| {
        let (mut tables, mut sum) = (tables.clone(), T::default());
        while stop.get().is_none() {
            let done = next.fetch_add(1, Ordering::Relaxed);
            if done >= total {
                break;
            }
            let played = play(&mut tables, &mut sum, games.start + done);
            if let Err(reason) = played.and_then(|()| control.tick("games", done + 1, Some(total)))
            {
                stop.get_or_init(|| reason);
            }
        }
        sum
    };
    let sums: Vec<T> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect();
    let mut all = T::default();
    sums.iter().for_each(|sum| merge(&mut all, sum));
    (all, stop.into_inner())
}
