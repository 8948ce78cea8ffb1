//! Listing a tally that no cycle lowers, in ascending order.
//!
//! The level of a play is its tally plus the least it can still gain. Levels never fall, and at
//! the end they are the tally, so once a level is emptied that outcome's chance is final.

use std::ops::Range;

use foldhash::HashMap;

use super::agenda::Agenda;
use super::chain::{Arc, Chain, LOST};
use super::{Completeness, Goal, Listing, printing_work, product_work};
use crate::graph::components;
use crate::groups::Groups;
use crate::linear::{Factored, System};
use crate::{Halt, Meter, Weight};

/// Nodes are known by rank here. Moves within a level lead to higher ranks or stay in a knot.
pub struct Levels<'a, W: Weight> {
    chain: &'a Chain<W>,
    /// -1 if the tally is listed downward.
    sign: i64,
    /// By rank, the chain's node.
    nodes: Vec<u32>,
    /// Those inside a knot are left out.
    steps: Groups<Step>,
    /// By rank, an index into `knots` or `LOST`.
    knot_of: Vec<u32>,
    knots: Vec<Knot<W>>,
    /// Whether a cycle raises the level, so that there is no last one.
    unbounded: bool,
    agenda: Agenda<W>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    rank: u32,
    /// An index into the chain's chances, and one into the agenda's rises.
    chance: u32,
    rise: u32,
}

/// Nodes that play can circle in without a change of level.
enum Knot<W: Weight> {
    /// The expected visits for each arrival.
    Single(W),
    Several(Range<u32>, Factored<W>),
}

impl<'a, W: Weight> Levels<'a, W> {
    pub fn new(
        chain: &'a Chain<W>,
        sign: i64,
        distances: &[i64],
        meter: &Meter,
    ) -> Result<Levels<'a, W>, Halt> {
        let finish = chain.finish();
        let arcs_of = |from: u32| if from == finish { &[][..] } else { chain.arcs.get(from) };
        let rise = |from: u32, arc: &Arc| match distances.get(arc.to as usize) {
            Some(onward) => {
                onward.saturating_add(sign * arc.change).saturating_sub(distances[from as usize])
            }
            None => i64::MAX,
        };
        let level_moves =
            |from| arcs_of(from).iter().filter(move |arc| rise(from, arc) == 0).map(|arc| arc.to);
        let parts = components(distances.len(), level_moves);
        let nodes: Vec<u32> = parts.iter().rev().flatten().copied().collect();
        let mut ranks = vec![0; nodes.len()];
        (0..).zip(&nodes).for_each(|(rank, &node)| ranks[node as usize] = rank);

        let mut steps = Groups { items: Vec::new(), starts: vec![0] };
        let (mut rises, mut rise_numbers) = (Vec::new(), HashMap::default());
        let (mut knot_of, mut knots) = (Vec::new(), Vec::new());
        for members in parts.iter().rev() {
            let first = ranks[members[0] as usize];
            let stays =
                |from, arc: &Arc| rise(from, arc) == 0 && parts.of(arc.to) == parts.of(from);
            for &from in members {
                let onward = arcs_of(from).iter().filter(|arc| arc.to != LOST && !stays(from, arc));
                for arc in onward {
                    let rise = *rise_numbers.entry(rise(from, arc)).or_insert_with_key(|&rise| {
                        rises.push(rise);
                        rises.len() as u32 - 1
                    });
                    steps.items.push(Step {
                        rank: ranks[arc.to as usize],
                        chance: arc.chance,
                        rise,
                    });
                }
                steps.starts.push(steps.items.len() as u32);
            }
            if !arcs_of(members[0]).iter().any(|arc| stays(members[0], arc)) {
                knot_of.push(LOST);
                continue;
            }
            let mut system = System::new(members.len());
            for (local, &from) in (0..).zip(members) {
                for arc in arcs_of(from) {
                    let to = stays(from, arc).then(|| ranks[arc.to as usize] - first);
                    system.add(local, to, &chain.chances[arc.chance as usize]);
                }
            }
            let factored = system.factor(meter)?;
            knot_of.resize(knot_of.len() + members.len(), knots.len() as u32);
            knots.push(match members {
                [_] => Knot::Single(factored.visits(&[W::one()], meter)?.swap_remove(0)),
                _ => Knot::Several(first..knot_of.len() as u32, factored),
            });
        }
        // With no negative cycle either way, every cycle leaves the tally as it was.
        let unbounded = chain.distances(-sign, meter)?.is_none();
        let start = chain.start as usize;
        let agenda = Agenda::new(nodes.len(), &rises, ranks[start], distances[start]);
        Ok(Levels { chain, sign, nodes, steps, knot_of, knots, unbounded, agenda })
    }

    pub fn list(mut self, goal: &Goal<W>) -> Result<Listing<W>, Halt> {
        let meter = goal.meter;
        let (begun, mut printing) = (meter.spent(), 0);
        let mut outcomes = Vec::new();
        let mut next_look = begun;
        while let Some(level) = self.agenda.next_level() {
            let now = meter.spent();
            if goal.is_spent(begun, printing)? || level == i64::MAX {
                break;
            }
            meter.control.allow(self.agenda.bytes())?;
            if now >= next_look {
                let digits: u64 =
                    self.agenda.waiting().map(|(_, mass)| 8 * mass.words() as u64).sum();
                meter.control.allow(self.agenda.bytes() + digits)?;
                if self.unbounded && goal.tolerates(&self.rest(goal)?) {
                    break;
                }
                let looking = meter.spent() - now + self.agenda.bytes() / 32;
                next_look = now + (8 * looking).max((now - begun) / 16);
            }
            if let Some(chance) = self.empty_level(meter)? {
                printing += printing_work(&chance);
                outcomes.push((level, chance));
            }
        }
        let mut rest = self.rest(goal)?;
        let mut unlisted = self.agenda.next_level().map(|level| level.min(i64::MAX - 1));
        if unlisted.is_some() {
            while let Some((level, _)) = outcomes.pop_if(|last| goal.absorbs(&mut rest, &last.1)) {
                unlisted = Some(level);
            }
        }
        if self.sign < 0 {
            outcomes.reverse();
            outcomes.iter_mut().for_each(|outcome| outcome.0 = -outcome.0);
        }
        let complete = match unlisted {
            Some(level) if self.sign < 0 => Completeness::Above(-level),
            _ => Completeness::Below(unlisted.unwrap_or(i64::MAX)),
        };
        Ok(Listing { outcomes, rest, complete })
    }

    fn rest(&self, goal: &Goal<W>) -> Result<W, Halt> {
        goal.rest(self.agenda.waiting().map(|(rank, mass)| (self.nodes[rank], mass)))
    }

    /// Moves on all the mass of the lowest level, and gives what finishes there.
    fn empty_level(&mut self, meter: &Meter) -> Result<Option<W>, Halt> {
        meter.spend(100 + self.agenda.begin_level())?;
        let mut finished = None;
        while let Some(rank) = self.agenda.next_rank() {
            match self.knots.get(self.knot_of[rank as usize] as usize) {
                None if self.nodes[rank as usize] == self.chain.finish() => {
                    finished = Some(self.agenda.take(rank));
                }
                None => {
                    let weight = self.agenda.take(rank);
                    self.send(rank, &weight, meter)?;
                }
                Some(Knot::Single(visits)) => {
                    let weight = self.agenda.take(rank);
                    meter.spend(product_work(&weight, visits.words()))?;
                    self.send(rank, &weight.mul(visits), meter)?;
                }
                Some(Knot::Several(ranks, factored)) => {
                    let arriving: Vec<W> =
                        ranks.clone().map(|rank| self.agenda.take(rank)).collect();
                    for (rank, weight) in ranks.clone().zip(factored.visits(&arriving, meter)?) {
                        self.send(rank, &weight, meter)?;
                    }
                }
            }
        }
        Ok(finished)
    }

    #[inline]
    fn send(&mut self, rank: u32, weight: &W, meter: &Meter) -> Result<(), Halt> {
        let mut work = 10;
        for step in self.steps.get(rank) {
            let chance = &self.chain.chances[step.chance as usize];
            work += product_work(weight, chance.words());
            self.agenda.slot(step.rise, step.rank).add_product(weight, chance);
        }
        meter.spend(work)
    }
}
