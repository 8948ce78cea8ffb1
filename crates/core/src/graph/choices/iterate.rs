//! Large cycles by value iteration on plain doubles, with bounds that are then proved.

use std::cell::Cell;
use std::cmp::Ordering::{self, Greater, Less};

use super::Choosing;
use super::cycle::Cycle;
use crate::{Float, Halt};

/// A smaller cycle is quickly solved by elimination.
pub const LARGE: usize = if cfg!(test) { 1 } else { 4_000 };
/// In a smaller game every cycle is, and its bounds are tighter that way.
const LARGE_GAME: usize = 20_000;
const MOST_PASSES: usize = 1_500;
/// Passes between two looks at how fast the changes shrink.
const STRETCH: usize = 25;
/// The change in a pass, as a share of the value, at which iteration stops.
const SETTLED: f64 = 4e-15;
/// The widest margin that is accepted, as a share of the value.
const WIDEST: f64 = 2e-10;
/// An option within this share of the best is taken to be as good.
const NEAR: f64 = 1e-8;

/// How iteration has fared on the small cycles of a game, which tend to be alike.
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
    links: Vec<(u32, f64)>,
}

impl Plain {
    #[inline]
    fn carried(&self, option: usize, values: &[f64]) -> f64 {
        let links = &self.links[self.ends[option] as usize..self.ends[option + 1] as usize];
        links.iter().map(|&(to, chance)| chance * values[to as usize]).sum()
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
        for pass in 1..=MOST_PASSES {
            arena.spend(2)?;
            let mut change = 0.0;
            for node in 0..values.len() {
                let sign = if arena.aims[node].is_lt() { -1.0 } else { 1.0 };
                let worths = arena
                    .options_of(node)
                    .map(|option| sign * (plain.bases[option] + plain.carried(option, &values)));
                let value = sign
                    * worths.fold(
                        f64::NEG_INFINITY,
                        |best, worth| if worth > best { worth } else { best },
                    );
                if (value - values[node]).abs() > change * value.abs() {
                    change = (value - values[node]).abs() / value.abs().max(values[node].abs());
                }
                values[node] = value;
            }
            if change <= SETTLED {
                return Ok(values.iter().all(|value| value.is_finite()).then_some(values));
            }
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
        let (mut margins, mut before) = (vec![0.0; values.len()], f64::INFINITY);
        for pass in 1..=MOST_PASSES {
            arena.spend(2)?;
            let mut excess = 0.0f64;
            for node in 0..margins.len() {
                let options = || arena.options_of(node).filter(|&option| near[option]);
                let margin = options()
                    .map(|option| costs[option] + plain.carried(option, &margins))
                    .fold(0.0, f64::max);
                excess = excess.max(
                    (margin - margins[node])
                        / options().map(|option| slacks[option]).fold(f64::INFINITY, f64::min),
                );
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
