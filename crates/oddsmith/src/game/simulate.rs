//! Playing a game at random, many times.

use std::collections::BTreeMap;

use oddsmith_core::{Meter, Player, Random, Ratio, Value, estimate};

use super::next::{Move, To};
use super::rules::Trouble;
use super::solution::{Best, Ends, Solution};
use super::{Game, Next};
use crate::dist::Chance;
use crate::work::{Map, Work};
use crate::{Dist, Figure};

pub(super) fn run<G: Game + ?Sized>(
    game: &G,
    starts: &Dist<G::State>,
    best: Option<Best<G::State>>,
    series: (u64, u64),
    work: Work,
) -> Result<Solution<G::State, G::Outcome>, Trouble> {
    let picks = best.as_ref().map(|best| &best.picks);
    let counts = work.count(series, || {
        let mut next = Next::new();
        move |mut random: Random, meter: &Meter| {
            let start = starts.sample(&mut random).clone();
            play(game, start, picks, &mut next, random, meter)
        }
    })?;
    let (mut outcomes, mut by_score, mut cut) = (Map::default(), BTreeMap::new(), 0);
    for (played, count) in counts {
        match played {
            Some((outcome, score)) => {
                *outcomes.entry(outcome).or_default() += count;
                *by_score.entry(Value::Number(Ratio::whole(score))).or_default() += count;
            }
            None => cut = count,
        }
    }
    // Nothing bounds the scores of rules written in Rust, so their mean has no interval.
    let scores = estimate::mean_and_variance(&by_score, None);
    let scores = scores.map(|(mean, variance)| [mean, variance].map(Figure::from_core));
    let ends = Ends::Counted { outcomes, cut, plays: series.0 };
    Ok(Solution { mode: work.mode, ends, scores, best, transitions: 0 })
}

/// The outcome and the score, unless the play is cut.
fn play<G: Game + ?Sized>(
    game: &G,
    mut state: G::State,
    picks: Option<&Map<G::State, u32>>,
    next: &mut Next<G::State, G::Outcome>,
    mut random: Random,
    meter: &Meter,
) -> Result<Option<(G::Outcome, i64)>, Trouble> {
    let mut total_score = 0;
    for _ in 0..estimate::LONGEST_PLAY {
        next.fill(|next| game.step(&state, next))?;
        meter.spend(10 + next.moves.len() as u64)?;
        let index = if next.player != Player::Chance {
            let pick = picks.and_then(|picks| picks.get(&state)).map(|&pick| pick as usize);
            pick.filter(|&pick| pick < next.moves.len()).ok_or(Trouble::HasChoices)?
        } else if next.shares.is_empty() {
            let mut point = random.below(next.total);
            let holds =
                |one: &Move<_, _>| point.checked_sub(one.weight).map(|left| point = left).is_none();
            next.moves.iter().position(holds).unwrap_or(0)
        } else {
            let size = |one: &Move<_, _>| {
                let share = next.shares.get(one.share as usize);
                share.map_or(1.0, Chance::to_f64) * one.weight as f64
            };
            let sizes = next.moves.iter().map(size);
            random.pick(sizes.map(|size| size / next.total as f64))
        };
        let Move { to, score, .. } = next.moves.swap_remove(index);
        total_score += i64::from(score);
        match to {
            To::End(outcome) => return Ok(Some((outcome, total_score))),
            To::State(same) if next.moves.is_empty() && same == state => break,
            To::State(later) => state = later,
        }
    }
    Ok(None)
}
