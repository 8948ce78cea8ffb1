//! Looks a second and a third click ahead, where the best guesses are close.

use super::exact::{Exact, Reach};
use super::judge::{Click, Judge};
use crate::board::Board;

/// How one level of the search spends its effort.
#[derive(Clone, Copy, Debug)]
pub struct Breadth {
    /// The most guesses to value, and how far their promise may fall below the best.
    pub width: usize,
    pub margin: f32,
    /// The most of them to search deeper, and how far their value may fall below the best.
    pub rivals: usize,
    pub closeness: f32,
}

/// Numbers less likely than this keep the network's estimate.
const UNLIKELY: f32 = 0.02;
/// Positions inside the search that are cheaper to solve than to estimate.
const SMALL: Reach = Reach { layouts: 40, work: 4_000 };
/// How many of a position's safe cells to try.
const SAFE_TRIED: usize = 2;

/// The best guess on `board`, which `judges[0]` has counted and linked. There is a judge for each level.
pub fn best_guess(
    board: &Board,
    judges: &mut [Judge],
    exact: &mut Exact,
    levels: &[Breadth],
) -> Click {
    let mut clicks = contenders(board, &mut judges[0], levels[0]);
    if clicks.len() > 1 && levels.len() > 1 {
        for click in &mut clicks {
            deepen(board, click, &mut judges[1..], exact, &levels[1..]);
        }
    }
    best_of(clicks)
}

fn contenders(board: &Board, judge: &mut Judge, breadth: Breadth) -> Vec<Click> {
    judge.prepare(board);
    let mut clicks = judge.rank(board, breadth.width, breadth.margin);
    let bar = clicks[0].value * (1.0 - breadth.closeness);
    // Equal values come from mirror images.
    clicks.dedup_by(|a, b| (a.value - b.value).abs() < 1e-6 * b.value);
    clicks.truncate(breadth.rivals);
    clicks.retain(|click| click.value >= bar);
    clicks
}

fn best_of(clicks: Vec<Click>) -> Click {
    let better = |best: Click, click: Click| if click.value > best.value { click } else { best };
    clicks.into_iter().reduce(better).expect("a game in progress has a cell to click")
}

/// Replaces the estimates of the positions after `click` by what a search of them finds.
fn deepen(
    board: &Board,
    click: &mut Click,
    judges: &mut [Judge],
    exact: &mut Exact,
    levels: &[Breadth],
) {
    for (lane, chance) in click.chances.0.into_iter().enumerate().filter(|lane| lane.1 > UNLIKELY) {
        let mut after = board.clone();
        after.open(click.cell, (lane as i8 - board.need[click.cell]) as u8);
        if let Some(value) = position_value(&mut after, judges, exact, levels) {
            click.value += chance * (value - click.values.0[lane]);
        }
    }
}

fn position_value(
    board: &mut Board,
    judges: &mut [Judge],
    exact: &mut Exact,
    levels: &[Breadth],
) -> Option<f32> {
    let (judge, deeper) = judges.split_first_mut()?;
    judge.chain.count(board).ok()?;
    if judge.chain.layouts() < 1.5 {
        return Some(1.0);
    }
    judge.chain.link();
    if let Some(solved) = exact.endgame(board, &judge.chain, SMALL) {
        return Some(solved.wins as f32 / solved.layouts as f32);
    }
    let chain = &judge.chain;
    let groups = chain.frontier.groups.iter().zip(&chain.risks);
    let mut safe: Vec<usize> = groups
        .filter(|(_, risk)| risk.proved == Some(false))
        .flat_map(|(group, _)| group.cells())
        .collect();
    let stuck = safe.is_empty();
    let mut clicks = if stuck {
        contenders(board, judge, levels[0])
    } else {
        judge.features.prepare(board, &judge.chain);
        safe.sort_by_key(|&cell| board.unknown_around[cell].count_ones());
        let clicks = safe.into_iter().map(|cell| judge.value(board, cell));
        clicks.filter(|click| !click.dead).take(SAFE_TRIED.min(levels[0].rivals + 1)).collect()
    };
    if levels.len() > 1 {
        for click in &mut clicks {
            deepen(board, click, deeper, exact, &levels[1..]);
        }
    }
    // All the safe cells will be opened, so each of them estimates the same thing.
    let mean = clicks.iter().map(|click| click.value).sum::<f32>() / clicks.len() as f32;
    (!clicks.is_empty()).then(|| if stuck { best_of(clicks).value } else { mean })
}
