//! Large cycles by value iteration on plain doubles, with bounds that are then proved.

use std::cell::Cell;
use std::cmp::Ordering::{self, Greater, Less};

use super::Choosing;
use super::cycle::Cycle;
use crate::{Float, Halt};

/// A smaller cycle is quickly solved by elimination.
pub const LARGE: usize = if cfg!(test) { 1 } else { 4_000 };
/// In a smaller game every cycle is, and its bounds are tighter that way.
pub const LARGE_GAME: usize = 20_000;
const MOST_PASSES: usize = 1_500;
/// Passes between two looks at the changes.
const LOOK: usize = 3;
/// Passes between two looks at how fast the changes shrink.
const STRETCH: usize = 24;
/// The change in a pass, as a share of the value, at which iteration stops.
const SETTLED: f64 = 4e-15;
/// The widest margin that is accepted, as a share of the value.
const WIDEST: f64 = 2e-10;
/// An option within this share of the best is taken to be as good.
const NEAR: f64 = 1e-8;

/// How iteration has fared on the small cycles of a game, which tend to be alike.
#[derive(Default)]
pub struct Record {
    worked_last: Cell<bool>,
    /// A success earns one, and a failure costs more.
    credit: Cell<i32>,
}

impl Record {
    pub fn for_game(nodes: usize) -> Record {
        Record {
            worked_last: Cell::new(false),
            credit: Cell::new(if nodes >= LARGE_GAME { 12 } else { 0 }),
        }
    }

    pub fn comes_first(&self, nodes: usize) -> bool {
        nodes >= LARGE || self.worked_last.get() && self.is_worth_a_try()
    }

    pub fn is_worth_a_try(&self) -> bool {
        self.credit.get() > 0
    }
}

/// A cycle's numbers as doubles, in the order in which a pass reads them.
struct Plain {
    bases: Vec<f64>,
    /// By option, where its links end.
    ends: Vec<u32>,
    /// By node, where its options end, and whether its player minimises.
    nodes: Vec<(u32, bool)>,
    links: Vec<(u32, f64)>,
}

impl Plain {
    #[inline]
    fn carried(&self, option: usize, values: &[f64]) -> f64 {
        let links = &self.links[self.ends[option] as usize..self.ends[option + 1] as usize];
        let mut sum = 0.0;
        for &(to, chance) in links {
            sum += chance * values[to as usize];
        }
        sum
    }

    /// One pass, in which each node sees the new values of those before it.
    fn sweep(&self, values: &mut [f64]) {
        let mut option = 0;
        for (node, &(end, minimises)) in self.nodes.iter().enumerate() {
            let mut best = self.bases[option] + self.carried(option, values);
            for other in option + 1..end as usize {
                let worth = self.bases[other] + self.carried(other, values);
                let (low, high) = (
                    if worth < best { worth } else { best },
                    if worth > best { worth } else { best },
                );
                best = if minimises { low } else { high };
            }
            (values[node], option) = (best, end as usize);
        }
    }
}

/// Once the changes shrink at a steady rate, all that are still to come are made at once.
#[derive(Default)]
struct Leap {
    /// The sum of the changes at the last look, and how it compared with the one before.
    sum: f64,
    ratio: f64,
}

impl Leap {
    /// `old` are the values of one pass ago, and the last look was `LOOK` passes ago.
    fn take(&mut self, old: &[f64], values: &mut [f64]) {
        let sum: f64 = old.iter().zip(&*values).map(|(old, new)| new - old).sum();
        let ratio = sum / self.sum;
        let is_steady = (0.0..0.999).contains(&ratio)
            && (ratio - self.ratio).abs() < 0.02 * ratio.min(1.0 - ratio);
        *self = if is_steady { Leap::default() } else { Leap { sum, ratio } };
        if is_steady {
            // Halving a range finds the rate of one pass without a root, whose last digits may differ between machines.
            let narrowed = |(low, high): (f64, f64), _| {
                let middle = f64::midpoint(low, high);
                if (0..LOOK).fold(1.0, |power, _| power * middle) < ratio {
                    (middle, high)
                } else {
                    (low, middle)
                }
            };
            let rate = (0..40).fold((0.0, 1.0), narrowed).0;
            values
                .iter_mut()
                .zip(old)
                .for_each(|(new, old)| *new += (*new - old) * rate / (1.0 - rate));
        }
    }
}

impl Cycle<'_, Float> {
    /// The values of best play. None if iteration is too slow, or if best play may circle.
    pub fn iterate(&self, picks: &mut [u32]) -> Result<Option<Vec<Float>>, Halt> {
        let (values, Record { worked_last, credit }) = (self.try_iterating(picks)?, self.iteration);
        if picks.len() < LARGE {
            worked_last.set(values.is_some());
            credit.set((credit.get() + if values.is_some() { 1 } else { -4 }).min(100));
        }
        Ok(values)
    }

    fn try_iterating(&self, picks: &mut [u32]) -> Result<Option<Vec<Float>>, Halt> {
        let arena = self.arena;
        let link = |link: &super::arena::Link| {
            (link.to, self.steps[link.via as usize].chance.over_power(0))
        };
        let mut ends = vec![0];
        (0..self.bases.len())
            .for_each(|option| ends.push(ends[option] + arena.links_of(option).len() as u32));
        let plain = Plain {
            bases: self.bases.iter().map(|base| base.over_power(0)).collect(),
            ends,
            nodes: (0..picks.len())
                .map(|node| (arena.options_of(node).end as u32, arena.aims[node].is_lt()))
                .collect(),
            links: arena.links.iter().map(link).collect(),
        };
        let Some(values) = self.converge(&plain)? else { return Ok(None) };
        let gap = |option: usize| {
            plain.bases[option] + plain.carried(option, &values) - values[arena.node_of(option)]
        };
        let near =
            arena.mask(|option| gap(option).abs() <= NEAR * values[arena.node_of(option)].abs());
        let Some(margins) = self.margins(&plain, &values, &near, gap)? else { return Ok(None) };
        if margins.iter().zip(&values).any(|(margin, value)| *margin > WIDEST * value.abs()) {
            return Ok(None);
        }
        let bound = |sign: f64| {
            values
                .iter()
                .zip(&margins)
                .map(|(value, margin)| Float::times_power(value + sign * margin, 0))
                .collect::<Vec<_>>()
        };
        if !self.is_bound(&bound(1.0), Greater) || !self.is_bound(&bound(-1.0), Less) {
            return Ok(None);
        }
        for (node, pick) in picks.iter_mut().enumerate() {
            let best =
                arena.options_of(node).min_by(|&a, &b| gap(a).abs().total_cmp(&gap(b).abs()));
            *pick = best.map_or(*pick, |best| best as u32);
        }
        let within = |(&value, &margin): (&f64, &f64)| {
            Float::around(value.into(), (margin + f64::EPSILON * (value.abs() + margin)).into())
        };
        let values: Vec<Float> = values.iter().zip(&margins).map(within).collect();
        // The margins are finite, so play with the near options surely leaves.
        if (0..near.len()).any(|option| !near[option] && !self.is_worse(option, &values)) {
            self.circles.set(true);
        }
        Ok(Some(values))
    }

    fn converge(&self, plain: &Plain) -> Result<Option<Vec<f64>>, Halt> {
        let arena = self.arena;
        // A tally may lie far from 0, but hardly far from what the ways out are worth.
        let ways_out = (0..plain.bases.len()).filter(|&option| arena.options[option].leaves);
        let (worth, chance) = ways_out.fold((0.0, f64::MIN_POSITIVE), |(worth, chance), option| {
            (worth + plain.bases[option], chance + self.leaving(option).over_power(0))
        });
        let tallies = arena.options.iter().any(|option| !option.trend.is_flat());
        let start =
            Some(worth / chance).filter(|start| tallies && start.is_finite()).unwrap_or(0.0);
        let (mut values, mut before) = (vec![start; arena.node_count()], f64::INFINITY);
        let (mut old, mut leap) = (Vec::new(), Leap::default());
        for pass in 1..=MOST_PASSES {
            arena.spend(2)?;
            let looks = pass % LOOK == 0;
            if looks {
                old.clone_from(&values);
            }
            plain.sweep(&mut values);
            if !looks {
                continue;
            }
            let share = |(old, new): (&f64, &f64)| {
                (new - old).abs() / new.abs().max(old.abs()).max(f64::MIN_POSITIVE)
            };
            let change = old
                .iter()
                .zip(&values)
                .map(share)
                .fold(0.0, |most, own| if own > most { own } else { most });
            if change <= SETTLED {
                return Ok(values.iter().all(|value| value.is_finite()).then_some(values));
            }
            leap.take(&old, &mut values);
            if pass % STRETCH == 0 {
                let stretches_left = (SETTLED / change).ln() / (change / before).ln();
                if pass > 2 * STRETCH
                    && !(0.0..(MOST_PASSES / STRETCH) as f64).contains(&stretches_left)
                {
                    break;
                }
                before = change;
            }
        }
        Ok(None)
    }

    /// By node, more than the most error that play with the `near` options can collect.
    fn margins(
        &self,
        plain: &Plain,
        values: &[f64],
        near: &[bool],
        gap: impl Fn(usize) -> f64,
    ) -> Result<Option<Vec<f64>>, Halt> {
        let arena = self.arena;
        let sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
        let floor = 1e-30 * sizes.iter().fold(1e-200, |most, &size| size.max(most));
        // What rounding and an early stop may cost in one move. Twice this leaves room to stop early here too.
        let slack = |option: usize| {
            let terms = plain.bases[option].abs() + plain.carried(option, &sizes);
            floor + (arena.links_of(option).len() + 6) as f64 * f64::EPSILON * terms
        };
        let slacks: Vec<f64> = (0..near.len()).map(slack).collect();
        let cost = |option: usize| {
            let sign = if arena.aims[arena.node_of(option)].is_lt() { -1.0 } else { 1.0 };
            let is_best = arena
                .options_of(arena.node_of(option))
                .all(|other| sign * gap(other) <= sign * gap(option));
            2.0 * slacks[option]
                + self.bases[option].error().to_f64()
                + if is_best { gap(option).abs() } else { 0.0 }
        };
        let costs: Vec<f64> = (0..near.len())
            .map(|option| if near[option] { cost(option) } else { f64::NEG_INFINITY })
            .collect();
        let least = |node: usize| {
            arena
                .options_of(node)
                .filter(|&option| near[option])
                .map(|option| slacks[option])
                .fold(f64::INFINITY, f64::min)
        };
        let strictness: Vec<f64> = (0..values.len()).map(|node| 1.0 / least(node)).collect();
        let (mut margins, mut before) = (vec![0.0; values.len()], f64::INFINITY);
        for pass in 1..=MOST_PASSES {
            arena.spend(2)?;
            let mut excess = 0.0f64;
            for node in 0..margins.len() {
                let mut margin = 0.0;
                for option in arena.options_of(node).filter(|&option| near[option]) {
                    let own = costs[option] + plain.carried(option, &margins);
                    margin = if own > margin { own } else { margin };
                }
                let share = (margin - margins[node]) * strictness[node];
                excess = if share > excess { share } else { excess };
                margins[node] = margin;
            }
            if excess < 0.25 {
                return Ok(Some(margins));
            } else if pass % STRETCH == 0 && excess > 0.95 * std::mem::replace(&mut before, excess)
            {
                break;
            }
        }
        Ok(None)
    }

    /// Whether every option of the player with this `aim`, and one of the other's, certainly falls
    /// short of `bound`. Then no strategy beats it, not even by staying for ever.
    fn is_bound(&self, bound: &[Float], aim: Ordering) -> bool {
        (0..bound.len()).all(|node| {
            let falls_short =
                |option: usize| bound[node].compare(&self.worth(option, bound)) == Some(aim);
            let mut options = self.arena.options_of(node);
            if self.arena.aims[node] == aim {
                options.all(falls_short)
            } else {
                options.any(falls_short)
            }
        })
    }
}
