//! Where a player can make the tally run away, found before any values are.

use std::cmp::Ordering::{self, Greater, Less};

use super::arena::{Arena, Attraction, NONE};
use super::goal::{Goal, Trend};
use super::{ChoiceError, Choosing};
use crate::graph::{Components, To, Topology};
use crate::linear::System;
use crate::{Halt, Meter, Player};

/// Most games are shown to end within so many passes, without any tables.
const QUICK_PASSES: usize = 24;

/// By option: whether it and its node have finite values. An error unless `start` has.
pub fn finite_options<W: Choosing>(
    graph: &Topology,
    goal: &Goal<W>,
    parts: &Components,
    start: u32,
    meter: &Meter,
) -> Result<Vec<bool>, ChoiceError> {
    let all = vec![true; graph.option_count()];
    if goal.steps.iter().all(|step| step.trend.is_flat())
        || nobody_would_stay(graph, goal, parts)
        || !graph.may_stay(parts, QUICK_PASSES)
    {
        return Ok(all);
    }
    let arena = Arena::whole(graph, goal, &all, meter)?;
    let trends = lasting_trends(&arena, goal)?;
    if trends.iter().all(|trend| trend.is_flat()) {
        return Ok(all);
    }
    let open = arena.mask(|_| true);
    let forced = |open: &[bool], aim| {
        runaway(&arena, open, aim, |option| trends[option].favours(aim)).map(|found| found.forced)
    };
    let (up, down) = (forced(&open, Greater)?, forced(&open, Less)?);
    let avoiding = |forced: &Attraction| {
        arena.mask(|option| !forced.hit[option] && !forced.drawn[arena.node_of(option)])
    };
    let start = start as usize;
    for (aim, own, other) in [(Greater, &up, &down), (Less, &down, &up)] {
        if own.drawn[start] {
            let safely = !other.drawn[start] && forced(&avoiding(other), aim)?.drawn[start];
            return Err(if safely { ChoiceError::Infinite } else { ChoiceError::Undefined });
        }
    }
    let mut finite = all;
    for ((option, up), down) in arena.options.iter().zip(avoiding(&up)).zip(avoiding(&down)) {
        finite[option.id as usize] = up && down;
    }
    Ok(finite)
}

/// Whether one player makes all the choices, can leave every cycle, and has nothing to gain in one.
fn nobody_would_stay<W: Choosing>(graph: &Topology, goal: &Goal<W>, parts: &Components) -> bool {
    let plays =
        |player: Player| (0..graph.node_count() as u32).any(|node| graph.player(node) == player);
    let is_alone = |[own, other]: [Player; 2]| {
        !goal.steps.iter().any(|step| step.trend.favours(goal.aim(own))) && !plays(other)
    };
    let leaves = |&node: &u32| {
        graph
            .all_edges(node)
            .iter()
            .any(|edge| !matches!(edge.to(), To::Node(to) if parts.of(to) == parts.of(node)))
    };
    [[Player::Maximizer, Player::Minimizer], [Player::Minimizer, Player::Maximizer]]
        .into_iter()
        .any(is_alone)
        && parts.cycles(graph).all(|nodes| nodes.iter().any(leaves))
}

/// By option, where the tally goes if it is taken again and again for ever.
fn lasting_trends<W: Choosing>(arena: &Arena, goal: &Goal<W>) -> Result<Vec<Trend>, ChoiceError> {
    let loops = arena.loops(&arena.mask(|_| true))?;
    let mut trends = vec![Trend::default(); arena.options.len()];
    let mut staying: Vec<usize> = (0..trends.len()).filter(|&option| loops.stays[option]).collect();
    let group = |option: &usize| loops.group[arena.node_of(*option)];
    staying.sort_by_key(group);
    for options in staying.chunk_by(|a, b| group(a) == group(b)) {
        options.iter().for_each(|&option| trends[option] = arena.options[option].trend);
        let all = options.iter().fold(Trend::default(), |all, &option| all.with(trends[option]));
        if all.rises && all.falls {
            let mut nodes = options.iter().map(|&option| arena.node_of(option));
            if let Some(node) = nodes.find(|&node| arena.aims[node].is_ne()) {
                return Err(ChoiceError::RisesAndFalls { node: node as u32 });
            }
            let drift = Trend::of(drift(arena, goal, options)?.sign().filter(|sign| sign.is_ne()));
            options.iter().for_each(|&option| trends[option] = drift);
        }
    }
    Ok(trends)
}

/// The tally's mean change between two visits to a node, in a loop that has no choices and no
/// way out. Its `options` are ascending.
fn drift<W: Choosing>(arena: &Arena, goal: &Goal<W>, options: &[usize]) -> Result<W, Halt> {
    let mut system = System::new(options.len());
    let mut gains = vec![W::zero(); options.len()];
    for (from, &option) in options.iter().enumerate() {
        for link in arena.links_of(option) {
            let to = options.partition_point(|&other| arena.node_of(other) < link.to as usize);
            let step = &goal.steps[link.via as usize];
            system.add(from as u32, (to > 0).then_some(to as u32), &step.chance);
            step.gain.iter().for_each(|gain| gains[from].add(gain));
        }
    }
    Ok(system.factor(arena.meter)?.values(&gains, arena.meter)?.swap_remove(0))
}

pub struct Runaway {
    /// Where the player can force, with some chance, endlessly many of the options wanted.
    pub forced: Attraction,
    /// For each other node, an option with which the opponent makes sure that there are not.
    pub defence: Vec<u32>,
}

/// For the player with this `aim`, among the `open` options.
pub fn runaway(
    arena: &Arena,
    open: &[bool],
    aim: Ordering,
    wanted: impl Fn(usize) -> bool,
) -> Result<Runaway, Halt> {
    let outside = |zone: &[bool], gone: &Attraction| {
        arena.mask(|option| zone[option] && !gone.hit[option] && !gone.drawn[arena.node_of(option)])
    };
    // Nodes from which the player surely wins, unless the opponent risks one found earlier.
    let mut won = vec![false; arena.node_count()];
    loop {
        let forced = arena.attract(open, |option| won[arena.node_of(option)], |who| who == aim)?;
        let mut zone = outside(open, &forced);
        let mut defence = vec![NONE; arena.node_count()];
        // Peels off what the opponent can hold, and wherever play can be drawn there.
        loop {
            let held = |option: usize| {
                arena.options[option].leaves || defence[arena.node_of(option)] != NONE
            };
            let escapes = arena.attract(&zone, held, |who| who != aim)?;
            zone = outside(&zone, &escapes);
            for (defence, by) in defence.iter_mut().zip(escapes.by).filter(|pair| *pair.0 == NONE) {
                *defence = by;
            }
            let calm = outside(&zone, &arena.attract(&zone, &wanted, |who| who == aim)?);
            if !calm.contains(&true) {
                break;
            }
            for option in (0..calm.len()).filter(|&option| calm[option]) {
                defence[arena.node_of(option)] = option as u32;
            }
        }
        if !zone.contains(&true) {
            return Ok(Runaway { forced, defence });
        }
        (0..zone.len()).filter(|&option| zone[option]).for_each(|o| won[arena.node_of(o)] = true);
    }
}
