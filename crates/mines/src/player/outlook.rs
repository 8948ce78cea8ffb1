//! What a click would show, and every cell's risk after each number, without counting again.
//!
//! One pass forward and one back over the chain track how many mines lie next to the clicked cell:
//! lane `n` of a result is the case that `n` of its unknown neighbours are mines.

use fearless_simd::prelude::*;

use super::chain::{Chain, Stage};
use super::lanes::{LANES, Lanes, Vector, VectorExt};
use crate::board::Board;
use crate::count::frontier::NONE;
use crate::count::graph::CHOOSE;

/// Cells fall into classes that share a risk. Each group makes two: far from the click and next to it.
pub const CLEAR: usize = 0;
pub const SOLID: usize = 1;
pub const SEA: usize = 2;
pub const FIRST_GROUP: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Outlook {
    /// The chance that the click is safe and shows each number up to 7.
    pub chances: Lanes,
    /// For each class, the chance of a mine in each of its cells, and how many cells it has.
    pub risks: Vec<Lanes>,
    pub sizes: Vec<u32>,
    forward: Vec<Lanes>,
    backward: Vec<Lanes>,
    /// For each stage, the lanes of `forward` in use where it starts.
    used: Vec<(usize, usize)>,
    splits: Vec<Split>,
}

/// `[k][j]`: with `k` mines in a group, the chance that the click is safe and `j` of them are next to it.
type Split = [[f32; 9]; 9];

/// The class of an unknown cell that is not next to the click.
#[inline(always)]
pub fn far_class(chain: &Chain, cell: usize) -> usize {
    match chain.frontier.group_of[cell] {
        NONE => SEA,
        group => FIRST_GROUP + 2 * group as usize,
    }
}

impl Outlook {
    /// The position as it stands, in every lane.
    pub fn present(&mut self, chain: &Chain) {
        self.reset(chain);
        self.chances = Lanes::ONE;
        self.risks[SEA] = Lanes::all(chain.sea_risk.chance as f32);
        for (group, risk) in chain.risks.iter().enumerate() {
            self.risks[FIRST_GROUP + 2 * group] = Lanes::all(risk.chance as f32);
        }
    }

    /// The positions after a safe click on the unknown `cell`.
    #[inline(always)]
    pub fn click<S: Simd>(&mut self, simd: S, board: &Board, chain: &Chain, cell: usize) {
        self.reset(chain);
        self.sizes[far_class(chain, cell)] -= 1;
        for other in board.unknown_neighbours(cell) {
            let class = far_class(chain, other);
            self.sizes[class] -= 1;
            self.sizes[class + 1] += 1;
        }
        self.go_forward(simd, chain);
        self.cross_sea(simd, chain);
        self.go_back(simd, chain);
        self.chances = self.backward[0];
        let per_chance = Vector::splat(simd, 1.0) / self.chances.load(simd).max(1e-30);
        for class in SEA..self.risks.len() {
            let share = 1.0 / self.sizes[class].max(1) as f32;
            self.risks[class] =
                (self.risks[class].load(simd) * per_chance * share).min(1.0).store();
        }
    }

    #[inline(always)]
    pub fn least_risk_and_safe_cells<S: Simd>(&self, simd: S) -> (Vector<S>, Vector<S>) {
        let (mut least, mut safe) = (Vector::splat(simd, 1.0), Vector::splat(simd, 0.0));
        for (&risk, &size) in self.risks.iter().zip(&self.sizes).filter(|(_, size)| **size > 0) {
            least = least.min(risk.load(simd));
            safe += risk.load(simd).below(1e-6) * size as f32;
        }
        (least, safe)
    }

    #[inline(always)]
    fn reset(&mut self, chain: &Chain) {
        self.sizes.clear();
        self.sizes.extend([0, 0, chain.sea as u32, 0]);
        self.sizes.extend(chain.frontier.groups.iter().flat_map(|group| [group.size() as u32, 0]));
        self.risks.clear();
        self.risks.resize(self.sizes.len(), Lanes::ZERO);
        self.risks[SOLID] = Lanes::ONE;
    }

    /// The stage's cells far from the click and next to it, unless all are far.
    #[inline(always)]
    fn parts(&self, stage: &Stage) -> Option<(usize, usize)> {
        let class = FIRST_GROUP + 2 * stage.group;
        let (far, near) = (self.sizes[class] as usize, self.sizes[class + 1] as usize);
        (far < stage.size).then_some((far, near))
    }

    #[inline(always)]
    fn go_forward<S: Simd>(&mut self, simd: S, chain: &Chain) {
        self.forward.clear();
        self.forward.resize(chain.reach.len(), Lanes::ZERO);
        self.forward[0].0[0] = 1.0;
        self.used.clear();
        self.splits.clear();
        let mut used = (0, 1);
        for stage in &chain.stages {
            self.used.push(used);
            let steps = &chain.steps[stage.steps.clone()];
            let Some((far, near)) = self.parts(stage) else {
                for step in steps {
                    let arriving = self.forward[step.from as usize].load(simd) * step.chance;
                    self.forward[step.to as usize] += arriving;
                }
                continue;
            };
            let mut split = [[0.0; 9]; 9];
            for k in 0..stage.most + 1 {
                for j in 0..near.min(k) + 1 {
                    let ways = f32::from(CHOOSE[near][j]) * f32::from(CHOOSE[far][k - j]);
                    split[k][j] = ways / f32::from(CHOOSE[stage.size][k]);
                }
            }
            let mut seen = Vector::splat(simd, 0.0);
            for step in steps {
                let leaving = self.forward[step.from as usize].load(simd) * step.chance;
                let arriving = spread(leaving, &split, step.mines as usize, far, near);
                self.forward[step.to as usize] += arriving;
                seen += arriving;
            }
            let first = seen.iter().position(|&chance| chance > 0.0).unwrap_or(0);
            used = (first, seen.iter().rposition(|&chance| chance > 0.0).map_or(0, |at| at + 1));
            self.splits.push(split);
        }
        self.used.push(used);
    }

    /// Starts the backward pass with the mines that the sea puts next to the click.
    #[inline(always)]
    fn cross_sea<S: Simd>(&mut self, simd: S, chain: &Chain) {
        let counts = Lanes([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).load(simd);
        self.backward.clear();
        self.backward.resize(chain.reach.len(), Lanes::ZERO);
        let near = self.sizes[SEA + 1] as usize;
        let looked_at = chain.sea - self.sizes[SEA] as usize;
        let (first, end) = self.used[chain.stages.len()];
        let ways = Lanes(std::array::from_fn(|mines| CHOOSE[near][mines].into())).load(simd);
        for (node, mines) in chain.endings() {
            // In lane n: n cells in turn hold a mine, and then the others do not.
            let mut chances = ways;
            for turn in 0..looked_at {
                let mined = (Vector::splat(simd, turn as f32) - counts).below(0.0);
                let mines_left =
                    (Vector::splat(simd, mines as f32) - counts.min(turn as f32)).max(0.0);
                let cells_left = Vector::splat(simd, (chain.sea - turn) as f32);
                let fitting = mined * mines_left + mined.complement() * (cells_left - mines_left);
                chances = chances * fitting.max(0.0) / cells_left;
            }
            self.backward[node] = chances.store();
            let (nearby, afar) =
                (chances * counts, chances * (Vector::splat(simd, mines as f32) - counts));
            for lane in first..end {
                let weight = self.forward[node].0[lane];
                self.risks[SEA] += afar.raised(lane) * weight;
                self.risks[SEA + 1] += nearby.raised(lane) * weight;
            }
        }
    }

    /// Leaves in `risks` the expected mines of each class, jointly with each number.
    #[inline(always)]
    fn go_back<S: Simd>(&mut self, simd: S, chain: &Chain) {
        for (index, stage) in chain.stages.iter().enumerate().rev() {
            let steps = &chain.steps[stage.steps.clone()];
            let class = FIRST_GROUP + 2 * stage.group;
            let (first, end) = self.used[index];
            let Some((far, near)) = self.parts(stage) else {
                for step in steps {
                    let onward = self.backward[step.to as usize].load(simd) * step.chance;
                    self.backward[step.from as usize] += onward;
                }
                for lane in first..end {
                    let mut mines = Vector::splat(simd, 0.0);
                    for step in steps {
                        let before = self.forward[step.from as usize].0[lane % LANES];
                        let weight = before * step.chance * step.mines as i32 as f32;
                        mines += self.backward[step.to as usize].load(simd) * weight;
                    }
                    self.risks[class] += mines.raised(lane);
                }
                continue;
            };
            let split = self.splits.pop().expect("the forward pass left one for each such stage");
            let mut by_mines = [Vector::splat(simd, 0.0); 9];
            for step in steps {
                let onward = self.backward[step.to as usize].load(simd) * step.chance;
                let mines = step.mines as usize;
                self.backward[step.from as usize] += spread(onward, &split, mines, far, near);
                for lane in first..end {
                    by_mines[mines] +=
                        onward.raised(lane) * self.forward[step.from as usize].0[lane];
                }
            }
            for k in 1..stage.most + 1 {
                for (j, &chance) in split[k][..near.min(k) + 1].iter().enumerate() {
                    let joint = by_mines[k].raised(j) * chance;
                    self.risks[class] += joint * (k - j) as f32;
                    self.risks[class + 1] += joint * j as f32;
                }
            }
        }
    }
}

/// Adds to the count in `lanes` those of a group's `mines` that fall next to the click.
#[inline(always)]
fn spread<S: Simd>(
    lanes: Vector<S>,
    split: &Split,
    mines: usize,
    far: usize,
    near: usize,
) -> Vector<S> {
    let mut sum = Vector::splat(lanes.simd, 0.0);
    let fewest = mines.saturating_sub(far);
    for (nearby, &chance) in (fewest..).zip(&split[mines][fewest..near.min(mines) + 1]) {
        sum += lanes.raised(nearby) * chance;
    }
    sum
}
