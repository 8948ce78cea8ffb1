//! A graph without cycles that many turns share, with the passes of numbers through it.

use smallvec::SmallVec;

use crate::graph::{Graph, To, components};
use crate::number::ROUNDING;
use crate::{Float, Mass, Player, Weight};

/// No way through a stage may be less likely than this, so that doubles do not underflow.
const LEAST_CHANCE: f64 = 1e-60;

/// Its places are numbered: first the exits, then each node after all that it leads to.
pub struct Stage {
    pub exits: usize,
    /// The place of each way in.
    pub entries: Vec<u32>,
    players: Vec<Player>,
    /// Where each node's options and each option's arcs begin, and then where the last ones end.
    first_options: Vec<u32>,
    first_arcs: Vec<u32>,
    /// To a place, by a step.
    arcs: Vec<(u32, u32)>,
    /// A chance, and what is added to the tally.
    steps: Vec<(f64, f64)>,
    /// The most roundings, and the most change to the tally, on any way through it.
    pub roundings: f64,
    pub reach: f64,
    pub least_chance: f64,
}

/// The chance of being at a place, by what has been added to the tally.
pub type Shares = SmallVec<[(i64, f64); 1]>;

/// For each of `L` turns.
pub type Lanes<const L: usize> = [f64; L];

impl Stage {
    /// Of a graph whose open nodes and ends are the exits, which it also gives. None if it has a cycle.
    pub fn of(graph: &Graph<Float>, entries: &[To]) -> Option<(Stage, Vec<To>)> {
        let is_open = |&node: &u32| graph.options(node).is_empty();
        let passed = |end: &crate::End| graph.has_edge_to(*end) || entries.contains(&To::End(*end));
        let ends =
            (0..graph.end_count.max(highest_end(entries)) as u32).map(crate::End).filter(passed);
        let exits: Vec<To> = (0..graph.node_count() as u32)
            .filter(is_open)
            .map(To::Node)
            .chain(ends.map(To::End))
            .collect();
        let parts = components(graph.node_count(), |node| graph.successors(node));
        if !parts.is_acyclic(graph) {
            return None;
        }
        let inner: Vec<u32> = parts.nodes().iter().copied().filter(|node| !is_open(node)).collect();
        let mut places = vec![0; graph.node_count()];
        for (place, to) in
            (0..).zip(exits.iter().copied().chain(inner.iter().copied().map(To::Node)))
        {
            if let To::Node(node) = to {
                places[node as usize] = place;
            }
        }
        let place = |to: To| match to {
            To::Node(node) => places[node as usize],
            end => exits.partition_point(|&exit| exit < end) as u32,
        };
        let mut stage = Stage::with_exits(exits.len());
        let mut steps = vec![None; graph.vias.len()];
        for &node in &inner {
            stage.add_node(graph, node, &mut steps, |_, to| place(to))?;
        }
        stage.entries = entries.iter().map(|&to| place(to)).collect();
        Some((stage.measured()?, exits))
    }

    /// Of one node, whose edges are the exits.
    pub fn of_node(graph: &Graph<Float>, node: u32) -> Option<Stage> {
        let exits = graph.all_edges(node).len();
        let mut stage = Stage::with_exits(exits);
        stage.add_node(graph, node, &mut [], |edge, _| edge as u32)?;
        stage.entries = vec![exits as u32];
        stage.measured()
    }

    fn with_exits(exits: usize) -> Stage {
        let (entries, players, arcs, steps) = Default::default();
        let (first_options, first_arcs) = (vec![0], vec![0]);
        Stage {
            exits,
            entries,
            players,
            first_options,
            first_arcs,
            arcs,
            steps,
            roundings: 0.0,
            reach: 0.0,
            least_chance: 1.0,
        }
    }

    /// `known` has the steps of the vias that have been met, if it has room for them.
    fn add_node(
        &mut self,
        graph: &Graph<Float>,
        node: u32,
        known: &mut [Option<(u32, u32)>],
        place: impl Fn(usize, To) -> u32,
    ) -> Option<()> {
        let mut index = 0;
        for option in graph.options(node) {
            for edge in graph.edges(option) {
                let via = edge.via as usize;
                let (first, end) = match known.get(via).copied().flatten() {
                    Some(steps) => steps,
                    None => self.add_steps(&graph.vias[via])?,
                };
                known.get_mut(via).into_iter().for_each(|known| *known = Some((first, end)));
                self.arcs.extend((first..end).map(|step| (place(index, edge.to()), step)));
                index += 1;
            }
            self.first_arcs.push(self.arcs.len() as u32);
        }
        self.first_options.push(self.first_arcs.len() as u32 - 1);
        self.players.push(graph.player(node));
        Some(())
    }

    /// One for each amount that the via can add to the tally.
    fn add_steps(&mut self, via: &crate::Via<Float>) -> Option<(u32, u32)> {
        let (first, certain) = (self.steps.len() as u32, Mass::certain());
        for (tally, weight) in via.factor.as_deref().unwrap_or(&certain).terms() {
            let chance = weight.scaled(via.odds);
            // Until the stage is measured, this is what the vaguest chance is worth in roundings.
            self.roundings = self.roundings.max((chance.relative_radius() / ROUNDING).ceil());
            self.steps.push((chance.over_power(0), (tally + via.shift) as f64));
        }
        (self.steps.len() as u32 > first).then_some((first, self.steps.len() as u32))
    }

    fn measured(mut self) -> Option<Stage> {
        let each = self.roundings + 2.0;
        // By place: roundings, change to the tally, and the least chance.
        let mut worst = vec![(0.0f64, 0.0f64, 1.0f64); self.exits];
        for node in 0..self.players.len() {
            let mut own = (0.0f64, 0.0f64, 1.0f64);
            for arcs in self.options(node) {
                for &(to, step) in arcs {
                    let ((roundings, reach, least), (chance, shift)) =
                        (worst[to as usize], self.steps[step as usize]);
                    own = (
                        own.0.max(roundings + each + arcs.len() as f64),
                        own.1.max(reach + shift.abs()),
                        own.2.min(least * chance),
                    );
                }
            }
            (self.roundings, self.reach) = (self.roundings.max(own.0), self.reach.max(own.1));
            self.least_chance = self.least_chance.min(own.2);
            worst.push(own);
        }
        self.arcs.shrink_to_fit();
        self.first_arcs.shrink_to_fit();
        (self.least_chance >= LEAST_CHANCE).then_some(self)
    }

    pub fn arc_count(&self) -> usize {
        self.arcs.len()
    }

    pub fn bytes(&self) -> usize {
        200 + 8 * self.arcs.len()
            + 4 * (self.first_arcs.len() + self.entries.len())
            + 5 * self.players.len()
            + 16 * self.steps.len()
    }

    pub fn shifts(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|step| step.1)
    }

    #[inline(always)]
    fn options(
        &self,
        node: usize,
    ) -> impl DoubleEndedIterator<Item = &[(u32, u32)]> + ExactSizeIterator {
        let bounds = &self.first_arcs
            [self.first_options[node] as usize..=self.first_options[node + 1] as usize];
        bounds.windows(2).map(|ends| &self.arcs[ends[0] as usize..ends[1] as usize])
    }

    #[inline(always)]
    fn worth<const L: usize>(&self, arcs: &[(u32, u32)], values: &[Lanes<L>]) -> Lanes<L> {
        let mut sum = [0.0; L];
        for &(to, step) in arcs {
            let ((chance, shift), next) = (self.steps[step as usize], &values[to as usize]);
            for lane in 0..L {
                sum[lane] += (next[lane] + shift) * chance;
            }
        }
        sum
    }

    #[inline(always)]
    fn sign(&self, node: usize) -> f64 {
        if self.players[node] == Player::Minimizer { -1.0 } else { 1.0 }
    }

    /// Adds the value of each node to those of the exits.
    #[inline(always)]
    pub fn evaluate<const L: usize>(&self, values: &mut Vec<Lanes<L>>) {
        for node in 0..self.players.len() {
            let (sign, mut best) = (self.sign(node), [f64::NEG_INFINITY; L]);
            for arcs in self.options(node) {
                let worth = self.worth(arcs, values);
                for lane in 0..L {
                    let own = sign * worth[lane];
                    best[lane] = if own > best[lane] { own } else { best[lane] };
                }
            }
            for value in &mut best {
                *value *= sign;
            }
            values.push(best);
        }
    }

    /// By node, the first and the last option that is within `margin(value)` of the best.
    #[inline(always)]
    pub fn picks<const L: usize>(
        &self,
        values: &[Lanes<L>],
        margin: impl Fn(f64) -> f64,
    ) -> Vec<[Lanes<L>; 2]> {
        let mut picks = vec![[[0.0; L]; 2]; self.players.len()];
        for (node, [first, last]) in picks.iter_mut().enumerate() {
            if self.options(node).len() == 1 {
                continue;
            }
            let (sign, mut bar) = (self.sign(node), values[self.exits + node]);
            for value in &mut bar {
                *value = sign * *value - margin(*value);
            }
            for (option, arcs) in self.options(node).enumerate().rev() {
                let (worth, option) = (self.worth(arcs, values), option as f64);
                for lane in 0..L {
                    let will_do = sign * worth[lane] >= bar[lane];
                    first[lane] = if will_do { option } else { first[lane] };
                    last[lane] = if will_do && option > last[lane] { option } else { last[lane] };
                }
            }
        }
        picks
    }

    /// What each option of the one entry is worth.
    pub fn worths_at_entry(&self, values: &[Lanes<1>]) -> (usize, Vec<f64>) {
        let node = self.entries[0] as usize - self.exits;
        (node, self.options(node).map(|arcs| self.worth(arcs, values)[0]).collect())
    }

    /// Turns the chances of the entries into those of the exits, in a stage that adds nothing to the
    /// tally. Says whether play comes to a tie between options that differ.
    #[inline(always)]
    pub fn spread_together<const L: usize>(
        &self,
        chances: &mut Vec<Lanes<L>>,
        picks: &[[Lanes<L>; 2]],
    ) -> bool {
        let arriving = std::mem::replace(chances, vec![[0.0; L]; self.exits + self.players.len()]);
        for (&place, arriving) in self.entries.iter().zip(arriving) {
            (0..L).for_each(|lane| chances[place as usize][lane] += arriving[lane]);
        }
        let mut is_tied = false;
        for (node, [first, last]) in picks.iter().enumerate().rev() {
            let own = chances[self.exits + node];
            for (option, arcs) in self.options(node).enumerate() {
                let (mut taken, mut any) = ([0.0; L], false);
                for lane in 0..L {
                    taken[lane] = if first[lane] == option as f64 { own[lane] } else { 0.0 };
                    any |= taken[lane] > 0.0;
                }
                for &(to, step) in if any { arcs } else { &[] } {
                    let (chance, next) = (self.steps[step as usize].0, &mut chances[to as usize]);
                    for lane in 0..L {
                        next[lane] += taken[lane] * chance;
                    }
                }
            }
            is_tied = is_tied
                || (0..L)
                    .any(|lane| own[lane] > 0.0 && self.differ(node, [first[lane], last[lane]]));
        }
        chances.truncate(self.exits);
        is_tied
    }

    #[inline(always)]
    fn arcs_of(&self, node: usize, option: f64) -> &[(u32, u32)] {
        let option = self.first_options[node] as usize + option as usize;
        &self.arcs[self.first_arcs[option] as usize..self.first_arcs[option + 1] as usize]
    }

    #[inline(always)]
    fn differ(&self, node: usize, [first, last]: [f64; 2]) -> bool {
        let mut others = first as usize + 1..=last as usize;
        others.any(|other| self.arcs_of(node, first) != self.arcs_of(node, other as f64))
    }

    /// The same for one turn, in any stage, under the picks that `pick` gives.
    pub fn spread(
        &self,
        shares: &mut Vec<Shares>,
        spare: &mut Vec<Shares>,
        pick: impl Fn(usize) -> [f64; 2],
    ) -> bool {
        let add = |to: &mut Shares, tally: i64, chance: f64| match to
            .iter_mut()
            .find(|share| share.0 == tally)
        {
            Some(share) => share.1 += chance,
            None => to.push((tally, chance)),
        };
        std::mem::swap(shares, spare);
        shares.clear();
        shares.resize_with(self.exits + self.players.len(), Shares::new);
        for (&place, arriving) in self.entries.iter().zip(spare.iter()) {
            arriving
                .iter()
                .for_each(|&(tally, chance)| add(&mut shares[place as usize], tally, chance));
        }
        let mut is_tied = false;
        for node in (0..self.players.len()).rev() {
            let (later, own) = shares.split_at_mut(self.exits + node);
            if own[0].is_empty() {
                continue;
            }
            let arcs = self.arcs_of(node, pick(node)[0]);
            is_tied = is_tied || self.differ(node, pick(node));
            for &(tally, share) in &own[0] {
                for &(to, step) in arcs {
                    let (chance, shift) = self.steps[step as usize];
                    add(&mut later[to as usize], tally + shift as i64, share * chance);
                }
            }
        }
        shares.truncate(self.exits);
        is_tied
    }
}

fn highest_end(entries: &[To]) -> usize {
    entries
        .iter()
        .map(|to| if let To::End(end) = to { end.index() + 1 } else { 0 })
        .max()
        .unwrap_or(0)
}
