//! Choosing among equally good options, and the warnings that go with a strategy.

use std::cmp::Ordering::{self, Greater, Less};

use smallvec::SmallVec;

use super::Choosing;
use super::arena::{Arena, NONE};
use super::backward::Solution;
use super::goal::Goal;
use crate::graph::{Edge, Graph, To, Topology};
use crate::{End, Float, Halt, Meter};

/// By node, numbered across the graph: of the best options those likeliest to end the game, and
/// of those the first that does not circle.
pub fn broken<W: Choosing>(
    graph: &Graph<W>,
    solution: &Solution<W>,
    meter: &Meter,
) -> Result<Vec<u32>, Halt> {
    if !solution.may_be_endless {
        return Ok(first_kept(graph, solution));
    }
    let nodes = 0..graph.node_count() as u32;
    let tied: Vec<u32> = nodes.filter(|&n| solution.kept_of(graph, n).nth(1).is_some()).collect();
    if tied.is_empty() {
        return Ok(solution.picks.clone());
    }
    let arena = Arena::whole(graph, &solution.goal, &solution.kept, meter)?;
    let safe = safe_picks(&arena, solution)?;
    let mut allowed = solution.kept.clone();
    loop {
        let ending =
            Solution::new(graph, Goal::ending(graph), allowed.clone(), &tied, &[], None, meter)?;
        let open = arena.mask(|option| ending.kept[arena.options[option].id as usize]);
        let can_end = |option: usize, endless: bool| {
            let mut edges = graph.edges(arena.options[option].id).iter();
            edges.any(|edge| matches!(edge.to(), To::End(end) if (end == End::ENDLESS) == endless))
        };
        let is_level = |option: usize| {
            solution.values[arena.node_of(option)].sign().is_none_or(Ordering::is_eq)
        };
        let mut picks = vec![NONE; arena.node_count()];
        pick_first(&arena, &open, |option| can_end(option, false), &mut picks)?;
        pick_first(&arena, &open, |option| can_end(option, true), &mut picks)?;
        pick_first(&arena, &open, is_level, &mut picks)?;

        let mut banned = false;
        for option in exploitable(&arena, &picks, &solution.values)? {
            let (id, node) = (arena.options[option].id, arena.node_of(option));
            if id != safe[node] {
                (allowed[id as usize], banned) = (false, true);
            }
        }
        if !banned {
            let id = |(&pick, &best)| arena.options.get(pick as usize).map_or(best, |o| o.id);
            return Ok(picks.iter().zip(&solution.picks).map(id).collect());
        }
    }
}

/// By node, the first of the best options.
pub fn first_kept<W: Choosing>(graph: &Topology, solution: &Solution<W>) -> Vec<u32> {
    let first = |(node, &pick)| solution.kept_of(graph, node).next().unwrap_or(pick);
    (0..).zip(&solution.picks).map(first).collect()
}

/// Best strategies in which whoever is winning presses on, the same in either arithmetic.
fn safe_picks<W: Choosing>(arena: &Arena, solution: &Solution<W>) -> Result<Vec<u32>, Halt> {
    let mut picks = solution.picks.clone();
    for aim in [Greater, Less].into_iter().filter(|aim| arena.aims.contains(aim)) {
        let wins = |node: usize| solution.values[node].sign() == Some(aim);
        let over = |option: usize| arena.options[option].leaves || !wins(arena.node_of(option));
        let pressing = arena.attract(&arena.mask(|_| true), over, |who| who == aim)?;
        for node in (0..picks.len()).filter(|&node| arena.aims[node] == aim && wins(node)) {
            if let Some(option) = arena.options.get(pressing.by[node] as usize) {
                picks[node] = option.id;
            }
        }
    }
    Ok(picks)
}

/// Gives each node that has no pick, and can get to a `sought` option, the first `open` option
/// that gets there without coming back.
pub fn pick_first(
    arena: &Arena,
    open: &[bool],
    sought: impl Fn(usize) -> bool,
    picks: &mut [u32],
) -> Result<(), Halt> {
    let open = arena.mask(|option| open[option] && picks[arena.node_of(option)] == NONE);
    let able = arena.attract(&open, &sought, |_| true)?;
    // By node, the search that last came to it.
    let mut searches = vec![usize::MAX; picks.len()];
    for root in (0..picks.len()).filter(|&node| able.by[node] != NONE) {
        if picks[root] != NONE {
            continue;
        }
        searches[root] = root;
        // Each node's options yet to try, and how many links of the first have been followed.
        let mut path = vec![(arena.options_of(root), 0)];
        while let Some((options, followed)) = path.last_mut() {
            arena.meter.spend(10)?;
            let Some(option) = options.find(|&option| able.hit[option]) else {
                path.pop();
                continue;
            };
            let next = arena.links_of(option).get(*followed).map(|link| link.to as usize);
            if sought(option) || next.is_some_and(|to| picks[to] != NONE) {
                options.start = option;
                break;
            }
            let Some(to) = next else {
                *followed = 0;
                continue;
            };
            (options.start, *followed) = (option, *followed + 1);
            if std::mem::replace(&mut searches[to], root) != root {
                path.push((arena.options_of(to), 0));
            }
        }
        for (options, _) in path {
            picks[arena.node_of(options.start)] = options.start as u32;
        }
    }
    Ok(())
}

/// The picks that let the other player stall for ever where that costs the picker something.
fn exploitable<W: Choosing>(
    arena: &Arena,
    picks: &[u32],
    values: &[W],
) -> Result<Vec<usize>, Halt> {
    let mut found = Vec::new();
    for aim in [Greater, Less].into_iter().filter(|aim| arena.aims.contains(aim)) {
        let loops = arena.loops(&arena.against(picks, aim.reverse()))?;
        let staying = || (0..loops.stays.len()).filter(|&option| loops.stays[option]);
        let group = |option: usize| loops.group[arena.node_of(option)] as usize;
        let mut costly = vec![false; picks.len()];
        for option in staying() {
            costly[group(option)] |= values[arena.node_of(option)].sign() == Some(aim)
                || arena.options[option].trend.favours(aim.reverse());
        }
        found
            .extend(staying().filter(|&o| costly[group(o)] && arena.aims[arena.node_of(o)] == aim));
    }
    Ok(found)
}

/// Whether, from one of the `reached` nodes, other picks would be likelier to end the game.
pub fn stalls<W: Choosing>(
    graph: &Graph<W>,
    reached: &[u32],
    picks: &[u32],
    meter: &Meter,
) -> Result<bool, Halt> {
    let ending = |allowed| -> Result<Solution<Float>, Halt> {
        Solution::new(graph, Goal::ending(graph).rough(), allowed, reached, &[], None, meter)
    };
    let mut picked = vec![false; graph.option_count()];
    reached.iter().for_each(|&node| picked[picks[node as usize] as usize] = true);
    let own = ending(picked)?;
    if !own.may_be_endless {
        return Ok(false);
    }
    let best = ending(vec![true; graph.option_count()])?;
    let falls_short = |node: usize| best.values[node].compare(&own.values[node]) == Some(Greater);
    Ok(reached.iter().any(|&node| falls_short(node as usize)))
}

/// Whether the node has best options that lead to different places. With `too_close`, only those
/// count that are not known to be equal. `same_as` gives one name to places that are one.
pub fn is_tied<W: Choosing>(
    graph: &Topology,
    solution: &Solution<W>,
    node: u32,
    too_close: bool,
    same_as: impl Fn(To) -> To,
) -> bool {
    let mut options = solution.kept_of(graph, node);
    let (true, Some(first)) = (W::ROUNDS || !too_close, options.next()) else { return false };
    let places = |option| {
        let place = |edge: &Edge| (same_as(edge.to()), edge.via);
        let mut places: SmallVec<[_; 8]> = graph.edges(option).iter().map(place).collect();
        places.sort_unstable();
        places
    };
    let worth = |option| solution.worth_of(graph, option);
    options.any(|other| {
        (!too_close || worth(first).compare(&worth(other)).is_none())
            && places(first) != places(other)
    })
}
