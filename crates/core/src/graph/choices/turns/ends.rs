//! Following best play forward through the turns, to the mass at each end.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::stage::Shares;
use super::{BLOCK, LANES, SLACK, Turns};
use crate::graph::To;
use crate::number::ROUNDING;
use crate::{Detail, Float, Halt, Mass, Meter, Odds};

/// Where the mass is.
struct Masses {
    detail: Detail,
    /// By node, and by end.
    waiting: Vec<Mass<Float>>,
    ends: Vec<Mass<Float>>,
    words: i64,
    is_tied: bool,
}

/// For each node of a batch, the shares of its exits, and whether play comes to a tie.
type Spread = Vec<(Vec<Shares>, bool)>;

impl Turns<'_> {
    /// The mass at each end under best play from node 0, and whether that comes to a tie between
    /// options that differ.
    pub fn ends(&self, detail: Detail, meter: &Meter) -> Result<(Vec<Mass<Float>>, bool), Halt> {
        let (waiting, ends) =
            (vec![Mass::None; self.values.len()], vec![Mass::None; self.worths.len()]);
        let mut masses = Masses { detail, waiting, ends, words: 0, is_tied: false };
        masses.waiting[0] = Mass::certain();
        for level in self.levels(&self.order).rev() {
            let is_reached = |node: &u32| !masses.waiting[*node as usize].is_none();
            let reached: Vec<u32> = level.iter().copied().filter(is_reached).collect();
            let batches = self.batches(&reached);
            // One thread adds up each block, in order, while the others spread the next.
            let (mut last, mut spreads): (&[&[u32]], _) = (&[], Vec::new());
            for block in batches.chunks(BLOCK).chain([&[][..]]) {
                self.spend(block, 8, meter)?;
                let spread = |nodes: &&[u32]| match nodes.len() {
                    ..=2 => self.spread::<2>(nodes),
                    _ => self.spread::<LANES>(nodes),
                };
                ((), spreads) = rayon::join(
                    || self.send(last, spreads, &mut masses),
                    || block.par_iter().map(spread).collect(),
                );
                last = block;
                meter.control.allow(12 * masses.words.max(0) as u64)?;
            }
        }
        Ok((masses.ends, masses.is_tied))
    }

    /// Sends the mass of each node of a block to its exits.
    fn send(&self, block: &[&[u32]], spreads: Vec<Spread>, masses: &mut Masses) {
        let nodes = block.iter().copied().flatten();
        for (&node, (exits, is_tied)) in nodes.zip(spreads.into_iter().flatten()) {
            let mass = std::mem::take(&mut masses.waiting[node as usize]);
            // Each sum on the way through has one rounding for each of its terms.
            let roundings =
                self.stages(node).map(|stage| stage.arc_count() as f64 + stage.roundings);
            let share = roundings.sum::<f64>() * ROUNDING * SLACK;
            for (edge, shares) in self.edges[node as usize].iter().zip(exits) {
                let sum = match edge.to() {
                    To::Node(to) => &mut masses.waiting[to as usize],
                    To::End(end) => &mut masses.ends[end.index()],
                };
                masses.words -= sum.words() as i64;
                for (tally, chance) in shares {
                    let factor = Mass::Point(0, Float::within_share(chance, 0, share));
                    let shift = tally + self.shift(node, edge);
                    sum.add_moved(&mass, Odds::ONE, shift, Some(&factor), masses.detail);
                }
                masses.words += sum.words() as i64;
            }
            masses.is_tied |= is_tied;
            masses.words -= mass.words() as i64;
        }
    }

    fn spread<const L: usize>(&self, nodes: &[u32]) -> Spread {
        let (relative, absolute) =
            (self.radius(nodes[0], 1.0) - self.radius(nodes[0], 0.0), self.radius(nodes[0], 0.0));
        let margin = |value: f64| 2.0 * (relative * value.abs() + absolute);
        let stages = self.stages(nodes[0]).zip(self.evaluate::<L>(nodes));
        let picks: Vec<_> = stages
            .map(|(stage, values)| {
                (stage, dispatch!(Level::new(), _ => stage.picks(&values, margin)))
            })
            .collect();
        let plain =
            picks.iter().take_while(|(stage, _)| stage.shifts().all(|shift| shift == 0.0)).count();
        let mut chances = vec![std::array::from_fn(|lane| f64::from(u8::from(lane < nodes.len())))];
        let ties = picks[..plain].iter().filter(|(stage, picks)| dispatch!(Level::new(), _ => stage.spread_together(&mut chances, picks)));
        let was_tied = ties.count() > 0;
        let (mut shares, mut spare) = (Vec::new(), Vec::new());
        let spread = |lane: usize| {
            shares.clear();
            shares.extend(chances.iter().map(|chance| {
                Shares::from_buf_and_len([(0, chance[lane])], usize::from(chance[lane] > 0.0))
            }));
            let ties = picks[plain..].iter().filter(|(stage, picks)| {
                stage.spread(&mut shares, &mut spare, |node| {
                    [picks[node][0][lane], picks[node][1][lane]]
                })
            });
            let is_tied = ties.count() > 0 || was_tied;
            (shares.clone(), is_tied)
        };
        (0..nodes.len()).map(spread).collect()
    }
}
