//! A component that play can go round, and what a pair of strategies is worth in it.

use std::cell::Cell;

use super::Choosing;
use super::arena::{Arena, NONE};
use super::goal::Step;
use super::iterate::Record;
use crate::Halt;
use crate::graph::components;
use crate::linear::System;

/// With more cuts than this, the general solver does better.
const FEW_CUTS: usize = 6;

pub struct Cycle<'a, W> {
    pub arena: &'a Arena<'a>,
    pub steps: &'a [Step<W>],
    /// By option: its gains, and the values it leads to outside the arena.
    pub bases: Vec<W>,
    /// Set on finding that play may stay for ever.
    pub circles: Cell<bool>,
    pub iteration: &'a Record,
}

impl<W: Choosing> Cycle<'_, W> {
    #[inline]
    pub fn worth(&self, option: usize, values: &[W]) -> W {
        let mut sum = self.bases[option].clone();
        for link in self.arena.links_of(option) {
            self.steps[link.via as usize].carry(&mut sum, &values[link.to as usize]);
        }
        sum
    }

    /// Whether the option is certainly worse for its player than the value of its node.
    pub fn is_worse(&self, option: usize, values: &[W]) -> bool {
        let node = self.arena.node_of(option);
        let aim = self.arena.aims[node];
        aim.is_ne() && values[node].compare(&self.worth(option, values)) == Some(aim)
    }

    /// The chance that an option leads out of the arena, added up without subtracting.
    pub fn leaving(&self, option: usize) -> W {
        let mut sum = W::zero();
        self.arena
            .exits_of(option)
            .iter()
            .for_each(|&via| sum.add(&self.steps[via as usize].chance));
        sum
    }

    /// The value of each node if `picks` are followed. Fails if they let the tally run away.
    pub fn evaluate(&self, picks: &[u32]) -> Result<Vec<W>, Halt> {
        let arena = self.arena;
        let links = |node: u32| arena.links_of(picks[node as usize] as usize);
        let parts = components(arena.node_count(), |node| links(node).iter().map(|link| link.to));
        let mut values = vec![W::zero(); arena.node_count()];
        let mut places = vec![NONE; arena.node_count()];
        let mut words = 0;
        for nodes in parts.iter() {
            match *nodes {
                [node] if links(node).iter().all(|link| link.to != node) => {
                    values[node as usize] = self.worth(picks[node as usize] as usize, &values);
                }
                _ => {
                    (0..).zip(nodes).for_each(|(place, &node)| places[node as usize] = place);
                    self.evaluate_loop(nodes, &places, picks, &mut values)?;
                    nodes.iter().for_each(|&node| places[node as usize] = NONE);
                }
            }
            words = words.max(values[nodes[0] as usize].words());
        }
        arena.spend(20 + 4 * words)?;
        Ok(values)
    }

    /// For `nodes` that all lead to each other, whose values are still 0. Only links that close a
    /// cycle lead to a later one; if few nodes are led to so, equations for those are enough.
    fn evaluate_loop(
        &self,
        nodes: &[u32],
        places: &[u32],
        picks: &[u32],
        values: &mut [W],
    ) -> Result<(), Halt> {
        let (arena, meter) = (self.arena, self.arena.meter);
        let options = || nodes.iter().map(|&node| picks[node as usize] as usize).enumerate();
        let mut cuts = Vec::new();
        let mut leaves = false;
        for (from, option) in options() {
            leaves |= arena.options[option].leaves;
            for to in arena.links_of(option).iter().map(|link| places[link.to as usize]) {
                leaves |= to == NONE;
                if to != NONE && to >= from as u32 && cuts.len() <= FEW_CUTS && !cuts.contains(&to)
                {
                    cuts.push(to);
                }
            }
        }
        if !leaves {
            self.circles.set(true);
            let flat = options().all(|(_, option)| arena.options[option].trend.is_flat());
            return if flat { Ok(()) } else { Err(Halt::NotInvertible) };
        }

        if cuts.len() > FEW_CUTS {
            let mut system = System::new(nodes.len());
            for (from, option) in options() {
                for link in arena.links_of(option) {
                    let to = Some(places[link.to as usize]).filter(|&to| to != NONE);
                    system.add(from as u32, to, &self.steps[link.via as usize].chance);
                }
                for &via in arena.exits_of(option) {
                    system.add(from as u32, None, &self.steps[via as usize].chance);
                }
            }
            let rewards: Vec<W> = options().map(|(_, option)| self.worth(option, values)).collect();
            let solved = system.factor(meter)?.values(&rewards, meter)?;
            nodes.iter().zip(solved).for_each(|(&node, value)| values[node as usize] = value);
            return Ok(());
        }

        // By node: the chance of coming first to each cut, of leaving first, and the reward so far.
        let (out, reward, width) = (cuts.len(), cuts.len() + 1, cuts.len() + 2);
        let mut rows = vec![W::zero(); nodes.len() * width];
        for (from, option) in options() {
            let (earlier, row) = rows.split_at_mut(from * width);
            (row[out], row[reward]) = (self.leaving(option), self.worth(option, values));
            for link in arena.links_of(option) {
                let (step, to) = (&self.steps[link.via as usize], places[link.to as usize]);
                match cuts.iter().position(|&cut| cut == to) {
                    Some(cut) => row[cut].add(&step.chance),
                    None if to == NONE => row[out].add(&step.chance),
                    None => {
                        let next = &earlier[to as usize * width..][..width];
                        row.iter_mut().zip(next).for_each(|(sum, next)| step.carry(sum, next));
                    }
                }
            }
        }
        let mut system = System::new(cuts.len());
        let mut rewards = Vec::new();
        for (from, row) in (0..).zip(cuts.iter().map(|&cut| &rows[cut as usize * width..])) {
            for to in (0..=out).filter(|&to| row[to].sign().is_none_or(|sign| sign.is_ne())) {
                system.add(from, (to < out).then_some(to as u32), &row[to]);
            }
            rewards.push(row[reward].clone());
        }
        for (&cut, value) in cuts.iter().zip(system.factor(meter)?.values(&rewards, meter)?) {
            values[nodes[cut as usize] as usize] = value;
        }
        for (from, option) in options().filter(|(from, _)| !cuts.contains(&(*from as u32))) {
            values[nodes[from] as usize] = self.worth(option, values);
        }
        Ok(())
    }
}
