//! Joins independent parts of a board, which are tied only by the total of mines.

use std::ops::RangeInclusive;

use oddsmith_core::{Control, Stop};

use super::part::pick;
use super::weight::{Weight, Wide};
use crate::random::Random;

/// The layouts of some cells for each number of mines, from `least` on.
#[derive(Clone, Debug)]
pub struct Totals<W> {
    pub least: usize,
    pub weights: Vec<W>,
}

impl<W: Weight> Totals<W> {
    /// For cells that no clue touches, over the totals in `range`.
    pub fn of_sea(cells: usize, range: RangeInclusive<usize>) -> Totals<W> {
        let (least, most) = range.into_inner();
        let fewer = least.min(cells - least);
        let first = (0..fewer).fold(W::ONE, |ways, taken| ways.scaled(cells - taken, taken + 1));
        let mut weights = vec![first];
        for mines in least..most {
            weights.push(weights[mines - least].scaled(cells - mines, mines + 1));
        }
        Totals { least, weights }
    }

    pub fn most(&self) -> usize {
        self.least + self.weights.len() - 1
    }

    pub fn get(&self, total: usize) -> Option<&W> {
        self.weights.get(total.checked_sub(self.least)?)
    }

    /// The totals that some layout has, each with its weight.
    pub fn terms(&self) -> impl Iterator<Item = (usize, &W)> {
        (self.least..).zip(&self.weights).filter(|(_, weight)| !weight.is_zero())
    }

    /// The totals of both together that lie in `range`, which must leave some.
    fn product(&self, other: &Totals<W>, range: RangeInclusive<usize>) -> Totals<W> {
        let least = (self.least + other.least).max(*range.start());
        let most = (self.most() + other.most()).min(*range.end());
        if least < most
            && let Some(mut weights) = W::long_product(&self.weights, other.weights.iter())
        {
            weights.truncate(most + 1 - self.least - other.least);
            weights.drain(..least - self.least - other.least);
            return Totals { least, weights };
        }
        let mut weights = vec![W::ZERO; most + 1 - least];
        for (mines, left) in self.terms() {
            for total in least.max(mines + other.least)..most.min(mines + other.most()) + 1 {
                weights[total - least]
                    .add_product(left, &other.weights[total - mines - other.least]);
            }
        }
        Totals { least, weights }
    }

    /// For each total of `own`, the sum of these weights over the layouts of `sibling` that join it.
    fn beside(&self, sibling: &Totals<W>, own: &Totals<W>) -> Vec<W> {
        let totals = own.least..=own.most();
        if own.weights.len() > 1
            && let Some(sums) = W::long_product(&self.weights, sibling.weights.iter().rev())
        {
            let at = |mines: usize| sums.get((mines + sibling.most()).checked_sub(self.least)?);
            return totals.map(|mines| at(mines).cloned().unwrap_or(W::ZERO)).collect();
        }
        let outside = |mines: usize| {
            let mut sum = W::ZERO;
            let (least, most) = (mines + sibling.least, mines + sibling.most());
            for total in self.least.max(least)..self.most().min(most) + 1 {
                sum.add_product(&self.weights[total - self.least], &sibling.weights[total - least]);
            }
            sum
        };
        totals.map(outside).collect()
    }

    /// The logarithm of each weight, when every mine brings a factor of `2^tilt`.
    fn tilted(&self, tilt: f64) -> impl Iterator<Item = f64> + Clone {
        self.weights
            .iter()
            .enumerate()
            .map(move |(at, weight)| weight.to_wide().log2() + tilt * at as f64)
    }

    /// Drops the totals at either end that are too unlikely to move a double.
    fn trim(&mut self, tilt: f64) {
        let logs: Vec<f64> = self.tilted(tilt).collect();
        let bar = logs.iter().copied().fold(f64::MIN, f64::max) - NEGLIGIBLE_BITS;
        let first = logs.iter().position(|&log| log > bar).unwrap_or(0);
        self.weights.truncate(logs.iter().rposition(|&log| log > bar).unwrap_or(0) + 1);
        self.weights.drain(..first);
        self.least += first;
    }
}

const NEGLIGIBLE_BITS: f64 = 120.0;

/// A binary tree of products. The leaves come first and the root last.
#[derive(Clone, Debug)]
pub struct Join<W> {
    nodes: Vec<Totals<W>>,
    leaves: usize,
}

impl<W: Weight> Join<W> {
    /// Joins `leaves` for the overall totals in `wanted`, which they must be able to span. With a
    /// `tilt`, totals that it makes negligible are dropped, so that a weight of 0 proves nothing.
    pub fn new(
        leaves: Vec<Totals<W>>,
        wanted: RangeInclusive<usize>,
        tilt: Option<f64>,
        control: &Control,
    ) -> Result<Join<W>, Stop> {
        let mut join = Join { leaves: leaves.len(), nodes: leaves };
        let (mut least, mut most) = extent(&join.nodes).into_inner();
        while join.nodes.len() < 2 * join.leaves - 1 {
            let [left, right] = join.children(join.nodes.len()).map(|child| &join.nodes[child]);
            if left.weights.len() * right.weights.len() > 10_000 {
                control.tick(
                    "regions",
                    (join.nodes.len() - join.leaves) as u64,
                    Some(join.leaves as u64),
                )?;
            }
            // What is left are the bounds of everything else, which narrow what these two may hold.
            least -= left.least + right.least;
            most -= left.most() + right.most();
            let range = wanted.start().saturating_sub(most)..=wanted.end() - least;
            let mut both = left.product(right, range);
            if let Some(tilt) = tilt {
                let untrimmed = both.clone();
                both.trim(tilt);
                if least + both.least > *wanted.end() || most + both.most() < *wanted.start() {
                    both = untrimmed;
                }
            }
            (least, most) = (least + both.least, most + both.most());
            join.nodes.push(both);
        }
        Ok(join)
    }

    /// The last leaf, the sea, waits for the root, where few totals are wanted: its weights are the
    /// largest. The others pair off in turn.
    fn children(&self, node: usize) -> [usize; 2] {
        let sea = self.leaves - 1;
        let skipping_sea = |at: usize| at + usize::from(at >= sea);
        match node - self.leaves {
            0 if sea == 1 => [0, sea],
            pair if pair + 1 == sea => [node - 1, sea],
            pair => [skipping_sea(2 * pair), skipping_sea(2 * pair + 1)],
        }
    }

    pub fn root(&self) -> &Totals<W> {
        &self.nodes[self.nodes.len() - 1]
    }

    pub fn leaves(&self) -> &[Totals<W>] {
        &self.nodes[..self.leaves]
    }

    /// For each total of each leaf, the layouts of all the others, when each total of the root counts
    /// as much as `top` says.
    pub fn outsides(&self, top: Vec<W>, control: &Control) -> Result<Vec<Vec<W>>, Stop> {
        let mut outsides = vec![Vec::new(); self.nodes.len()];
        outsides[self.nodes.len() - 1] = top;
        for node in (self.leaves..self.nodes.len()).rev() {
            let above = Totals {
                least: self.nodes[node].least,
                weights: outsides.pop().unwrap_or_default(),
            };
            if above.weights.len() > 100 {
                control.tick(
                    "regions",
                    (self.nodes.len() - node) as u64,
                    Some(self.leaves as u64),
                )?;
            }
            let [left, right] = self.children(node);
            for (child, sibling) in [(left, &self.nodes[right]), (right, &self.nodes[left])] {
                outsides[child] = above.beside(sibling, &self.nodes[child]);
            }
        }
        Ok(outsides)
    }

    /// Shares `total` mines among the leaves as a uniformly drawn layout does.
    pub fn draw(&self, total: usize, random: &mut Random) -> Vec<usize> {
        let mut totals = vec![total; self.nodes.len()];
        for node in (self.leaves..self.nodes.len()).rev() {
            let (total, [left, right]) = (totals[node], self.children(node));
            let weight = |(mines, weight): (usize, &W)| {
                let rest = total.checked_sub(mines).and_then(|rest| self.nodes[right].get(rest));
                rest.map_or(Wide::ZERO, |rest| weight.to_wide().times(rest.to_wide()))
            };
            let first = &self.nodes[left];
            totals[left] =
                first.least + pick((first.least..).zip(&first.weights).map(weight), random);
            totals[right] = total - totals[left];
        }
        totals.truncate(self.leaves);
        totals
    }
}

/// The least and the most mines that all of `parts` hold together.
pub fn extent<W: Weight>(parts: &[Totals<W>]) -> RangeInclusive<usize> {
    parts.iter().map(|part| part.least).sum()..=parts.iter().map(Totals::most).sum()
}

/// The factor for a mine, as a power of 2, at which independent `parts` hold `total` mines on average.
pub fn find_tilt<W: Weight>(parts: &[Totals<W>], total: usize) -> f64 {
    let logs: Vec<Vec<f64>> = parts.iter().map(|part| part.tilted(0.0).collect()).collect();
    let mean = |logs: &Vec<f64>, tilt: f64| {
        let tilted =
            logs.iter().zip(0..).map(|(log, at)| (log + tilt * f64::from(at), f64::from(at)));
        let top = tilted.clone().map(|term| term.0).fold(f64::MIN, f64::max);
        let terms = tilted.map(|(log, at)| (libm::exp2(log - top), at));
        let (sum, moment) = terms.fold((0.0, 0.0), |sums, (w, at)| (sums.0 + w, sums.1 + w * at));
        moment / sum
    };
    let excess = (total - extent(parts).start()) as f64;
    let (mut low, mut high) = (-64.0, 64.0);
    for _ in 0..24 {
        let tilt = (low + high) / 2.0;
        let held: f64 = logs.iter().map(|logs| mean(logs, tilt)).sum();
        *(if held < excess { &mut low } else { &mut high }) = tilt;
    }
    low
}

/// Every total that `parts` and up to `spare` more mines can make, as runs.
pub fn possible_totals<W: Weight>(parts: &[Totals<W>], spare: usize) -> Vec<(usize, usize)> {
    parts.iter().fold(vec![(0, spare)], |runs, part| {
        let shifted = |(mines, _)| runs.iter().map(move |&(low, high)| (low + mines, high + mines));
        let mut sums: Vec<(usize, usize)> = part.terms().flat_map(shifted).collect();
        sums.sort_unstable();
        sums.dedup_by(|next, run| {
            let touching = next.0 <= run.1 + 1;
            run.1 = if touching { run.1.max(next.1) } else { run.1 };
            touching
        });
        sums
    })
}
