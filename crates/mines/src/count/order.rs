//! Splits a frontier into components, and orders each so that few clues are half-done at a time.

use std::ops::Range;

use super::frontier::{Frontier, NONE};
use super::graph::MAX_OPEN;
use crate::Shape;
use crate::random::Random;

#[derive(Clone, Debug, Default)]
pub struct Order {
    /// Every group, component by component.
    pub groups: Vec<u32>,
    /// Each component's stretch of `groups`.
    pub components: Vec<Range<usize>>,
    /// For each clue: its groups not yet placed, and its distance from where a search began.
    left: Vec<u8>,
    distance: Vec<u32>,
    placed: Vec<bool>,
    found: Vec<u32>,
    open: Vec<u32>,
}

impl Order {
    /// A quick order, good for the ribbon-like frontiers of real games.
    pub fn rebuild(&mut self, frontier: &Frontier) {
        self.groups.clear();
        self.components.clear();
        self.left.clear();
        self.left.extend(frontier.clues.iter().map(|clue| clue.groups.len() as u8));
        self.distance.clear();
        self.distance.resize(frontier.clues.len(), NONE);
        self.placed.clear();
        self.placed.resize(frontier.groups.len(), false);
        for clue in 0..frontier.clues.len() {
            if self.left[clue] > 0 {
                let first = self.groups.len();
                let end = self.explore(frontier, clue as u32);
                self.walk(frontier, end, |order, clue| order.left[clue].into());
                self.components.push(first..self.groups.len());
            }
        }
    }

    /// Tries other orders for a component for as long as the search is cheap beside the count.
    pub fn improve(&mut self, frontier: &Frontier, shape: Shape, component: usize) {
        const MOST_STEPS: usize = 150_000;
        let range = self.components[component].clone();
        if range.len() < 24 {
            return;
        }
        let mut done = vec![0; frontier.clues.len()];
        let mut best = self.groups[range.clone()].to_vec();
        let mut least = states(frontier, &best, &mut done);
        let mut random = Random::new(0, 0);
        for attempt in 0..(MOST_STEPS / range.len()).clamp(4, 400) {
            if least < (40 * (attempt + 1) * range.len()) as f64 {
                break;
            }
            let tried = match attempt {
                1 | 3 => {
                    let mut lines = best.clone();
                    lines.sort_by_key(|&group| {
                        let (x, y) = shape.point(frontier.groups[group as usize].cells[0] as usize);
                        if attempt == 1 { (x, y) } else { (y, x) }
                    });
                    lines
                }
                _ => self.wander(frontier, &best, &mut random),
            };
            let cost = states(frontier, &tried, &mut done);
            if cost < least {
                (best, least) = (tried, cost);
            }
        }
        self.groups[range].copy_from_slice(&best);
    }

    /// A greedy order that heads for a random far clue, and clears side branches on its way.
    fn wander(&mut self, frontier: &Frontier, groups: &[u32], random: &mut Random) -> Vec<u32> {
        let mut start = frontier.groups[groups[random.below(groups.len())] as usize].clues[0];
        for _ in 0..1 + random.below(2) {
            for &group in groups {
                self.placed[group as usize] = false;
                for &clue in &*frontier.groups[group as usize].clues {
                    self.left[clue as usize] = frontier.clues[clue as usize].groups.len() as u8;
                    self.distance[clue as usize] = NONE;
                }
            }
            start = self.explore(frontier, start);
        }
        let (pull, noise) = (1 << random.below(7), 1 + random.below(48));
        let first = self.groups.len();
        self.walk(frontier, start, |order, clue| {
            64 * order.growth(frontier, clue) - pull * i64::from(order.distance[clue])
                + random.below(noise) as i64
        });
        self.groups.split_off(first)
    }

    /// How many more clues would be half-done after finishing this one.
    fn growth(&self, frontier: &Frontier, clue: usize) -> i64 {
        let mut touched = [(NONE, 0u8); 25];
        let mut count = 0;
        for &group in frontier.clues[clue].groups.iter().filter(|&&g| !self.placed[g as usize]) {
            for &other in &*frontier.groups[group as usize].clues {
                let at = touched[..count].iter().position(|t| t.0 == other).unwrap_or(count);
                count = count.max(at + 1);
                touched[at] = (other, touched[at].1 + 1);
            }
        }
        let change = |&(other, hits): &(u32, u8)| {
            let left = self.left[other as usize];
            let begun = usize::from(left) < frontier.clues[other as usize].groups.len();
            i64::from(hits < left) - i64::from(begun)
        };
        touched[..count].iter().map(change).sum()
    }

    /// Measures distances over the component of `start`, and returns its farthest clue.
    fn explore(&mut self, frontier: &Frontier, start: u32) -> u32 {
        self.found.clear();
        self.found.push(start);
        self.distance[start as usize] = 0;
        let mut next = 0;
        while let Some(&clue) = self.found.get(next) {
            next += 1;
            for &group in &*frontier.clues[clue as usize].groups {
                for &other in &*frontier.groups[group as usize].clues {
                    if self.distance[other as usize] == NONE {
                        self.distance[other as usize] = self.distance[clue as usize] + 1;
                        self.found.push(other);
                    }
                }
            }
        }
        self.found[next - 1]
    }

    /// Appends a component's groups, always finishing the half-done clue of least `cost`.
    fn walk(
        &mut self,
        frontier: &Frontier,
        start: u32,
        mut cost: impl FnMut(&Order, usize) -> i64,
    ) {
        let mut next = Some(start);
        while let Some(clue) = next {
            for &group in &*frontier.clues[clue as usize].groups {
                if std::mem::replace(&mut self.placed[group as usize], true) {
                    continue;
                }
                self.groups.push(group);
                for &other in &*frontier.groups[group as usize].clues {
                    let left = &mut self.left[other as usize];
                    if usize::from(*left) == frontier.clues[other as usize].groups.len() {
                        self.open.push(other);
                    }
                    *left -= 1;
                }
            }
            self.open.retain(|&clue| self.left[clue as usize] > 0);
            // With more clues open than a state holds, the order no longer matters.
            let choices = if self.open.len() > MAX_OPEN { &self.open[..1] } else { &self.open[..] };
            next = choices.iter().copied().min_by_key(|&clue| cost(self, clue as usize));
        }
    }
}

/// An upper bound on the states met in this order. `done` is all zeros, before and after.
fn states(frontier: &Frontier, groups: &[u32], done: &mut [u8]) -> f64 {
    let (mut sum, mut bits) = (0.0, 0i64);
    // In 256ths of a bit, how many values a half-done clue's need can take.
    const BITS: [i64; 5] = [0, 256, 406, 512, 594];
    for &group in groups {
        let group = &frontier.groups[group as usize];
        for &index in &*group.clues {
            let clue = &frontier.clues[index as usize];
            let spread = clue.need.min(clue.size.saturating_sub(clue.need));
            let values = |done: u8| BITS[usize::from(spread.min(done).min(clue.size - done))];
            let done = &mut done[index as usize];
            bits -= values(*done);
            *done = (*done + group.size() as u8) % clue.size;
            bits += values(*done);
        }
        sum += libm::exp2((bits as f64 / 256.0).min(900.0));
    }
    sum
}
