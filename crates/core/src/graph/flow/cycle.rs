//! What going round and round a component does to mass.

use foldhash::HashMap;

use crate::graph::{Graph, To};
use crate::linear::{Factored, System};
use crate::{Detail, Halt, Mass, Meter, Odds, Via, Weight};

/// A component of several nodes that play can leave. They are numbered from 0.
pub struct Cycle<W: Weight> {
    factored: Factored<W>,
    /// The nodes with an edge that leaves.
    doors: Vec<u32>,
    /// The inner edges that change the tally: from, to, and an index into `changes`.
    tallying: Vec<[u32; 3]>,
    /// Chance × change, twice that, and chance × change².
    changes: Vec<[W; 3]>,
    /// What every inner edge adds to the tally, if they all add the same, as in counting turns.
    step: Option<i64>,
}

impl<W: Weight> Cycle<W> {
    /// `inside` gives the place of a node in `nodes`.
    pub fn new(
        graph: &Graph<W>,
        nodes: &[u32],
        inside: impl Fn(u32) -> Option<u32>,
        meter: &Meter,
    ) -> Result<Cycle<W>, Halt> {
        let mut system = System::new(nodes.len());
        let (mut doors, mut tallying, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        // By via: its chance in the system, and its change if it has one.
        let mut known: HashMap<u32, (u32, Option<u32>)> = HashMap::default();
        let (mut first_step, mut uniform) = (None, true);
        for (from, &node) in (0..).zip(nodes) {
            for edge in graph.chance_edges(node) {
                let (chance, change) = *known.entry(edge.via).or_insert_with(|| {
                    let via = &graph.vias[edge.via as usize];
                    let change = via.tallies().then(|| {
                        let [_, first, second] = moments_of([via]);
                        let twice = first.scaled(Odds::new(2, 1));
                        changes.push([first, twice, second]);
                        changes.len() as u32 - 1
                    });
                    (system.add_chance(via.chance()), change)
                });
                let to = match edge.to() {
                    To::Node(to) => inside(to),
                    To::End(_) => None,
                };
                system.add_shared(from, to, chance);
                if to.is_some() {
                    let Via { shift, factor, .. } = &graph.vias[edge.via as usize];
                    uniform &= factor.is_none() && first_step.get_or_insert(*shift) == shift;
                }
                match (to, change) {
                    (Some(to), Some(change)) => tallying.push([from, to, change]),
                    (None, _) if doors.last() != Some(&from) => doors.push(from),
                    _ => {}
                }
            }
        }
        let step = first_step.filter(|&step| uniform && step != 0);
        Ok(Cycle { factored: system.factor(meter)?, doors, tallying, changes, step })
    }

    /// Takes what is `arriving` at each node, and gives the mass of all visits to each door.
    pub fn visits(
        &self,
        arriving: &mut [Mass<W>],
        detail: Detail,
        meter: &Meter,
    ) -> Result<Vec<(u32, Mass<W>)>, Halt> {
        let mut terms: Vec<(i64, usize, &W)> = Vec::new();
        for (node, mass) in arriving.iter().enumerate() {
            terms.extend(mass.terms().map(|(tally, weight)| (tally, node, weight)));
        }
        terms.sort_by_key(|term| term.0);
        let varies = terms.first().map(|term| term.0) != terms.last().map(|term| term.0);
        let by_moments = !self.tallying.is_empty()
            || (varies && detail == Detail::Moments)
            || arriving.iter().any(|mass| matches!(mass, Mass::Moments(_)));
        let masses = if by_moments {
            self.by_moments(arriving, meter)?
        } else {
            self.by_tally(&terms, arriving.len(), meter)?
        };
        arriving.fill(Mass::None);
        Ok(self.doors.iter().copied().zip(masses).collect())
    }

    fn by_tally(
        &self,
        terms: &[(i64, usize, &W)],
        size: usize,
        meter: &Meter,
    ) -> Result<Vec<Mass<W>>, Halt> {
        let mut spreads = vec![Vec::new(); self.doors.len()];
        let mut words = 0;
        for alike in terms.chunk_by(|a, b| a.0 == b.0) {
            let mut right = vec![W::zero(); size];
            for &(_, node, weight) in alike {
                right[node] = weight.clone();
            }
            let mut visits = self.factored.visits(&right, meter)?;
            for (spread, &door) in spreads.iter_mut().zip(&self.doors) {
                words += 5 + visits[door as usize].words() as u64;
                spread.push((alike[0].0, take(&mut visits[door as usize])));
            }
            meter.control.allow(8 * words)?;
        }
        Ok(spreads.into_iter().map(|terms| Mass::of_terms(terms, Detail::Outcomes)).collect())
    }

    /// Each moment obeys the same equations, with the lower moments on the right side.
    fn by_moments(&self, arriving: &[Mass<W>], meter: &Meter) -> Result<Vec<Mass<W>>, Halt> {
        let mut moments = [(); 3].map(|_| vec![W::zero(); arriving.len()]);
        for (node, mass) in arriving.iter().enumerate().filter(|(_, mass)| !mass.is_none()) {
            for (right, moment) in moments.iter_mut().zip(mass.moments()) {
                right[node] = moment;
            }
        }
        let [totals, firsts, seconds] = &mut moments;
        // Where nothing arrives from outside, all visits come by inner edges. If those take the
        // same step s, they need not be gone through one by one: a visit that comes with tally t
        // came from t − s, so the step added 2st − s² to its square.
        let stepped = |node: usize| self.step.is_some() && arriving[node].is_none();
        let step = W::whole(self.step.unwrap_or(0));
        let steps = [step.clone(), step.scaled(Odds::new(2, 1)), step.mul(&step).negated()];
        let feed = |right: &mut [W], lower: &[W], which: usize| {
            let by_node = (0..right.len()).filter(|&node| stepped(node));
            let by_edge = self.tallying.iter().filter(|edge| !stepped(edge[1] as usize));
            let mut terms = by_node.map(|node| (node, node, &steps[which])).chain(by_edge.map(
                |&[from, to, change]| {
                    (from as usize, to as usize, &self.changes[change as usize][which])
                },
            ));
            terms.try_for_each(|(from, to, change)| {
                right[to].add_product(&lower[from], change);
                let words = lower[from].words() * change.words();
                meter.spend(if words == 0 { 5 } else { 40 + words as u64 })
            })
        };
        *totals = self.factored.visits(totals, meter)?;
        feed(firsts, totals, 0)?;
        *firsts = self.factored.visits(firsts, meter)?;
        feed(seconds, firsts, 1)?;
        feed(seconds, totals, 2)?;
        *seconds = self.factored.visits(seconds, meter)?;
        let mass = |&door: &u32| {
            Mass::Moments(Box::new(moments.each_mut().map(|all| take(&mut all[door as usize]))))
        };
        Ok(self.doors.iter().map(mass).collect())
    }
}

/// The sum, over every number of times, of taking one of the node's self-loops that many times.
pub fn repeated<W: Weight>(graph: &Graph<W>, node: u32, meter: &Meter) -> Result<Mass<W>, Halt> {
    let vias = |looping: bool| {
        let edges = graph.chance_edges(node).iter();
        edges
            .filter(move |edge| (edge.to() == To::Node(node)) == looping)
            .map(|edge| &graph.vias[edge.via as usize])
    };
    let mut leaving = W::zero();
    vias(false).for_each(|via| leaving.add(&via.chance()));
    meter.spend(
        100 + 20 * graph.chance_edges(node).len() as u64 + 4 * leaving.words().pow(2) as u64,
    )?;
    let total = leaving.inverse().ok_or(Halt::NotInvertible)?;
    if !vias(true).any(Via::tallies) {
        return Ok(Mass::Point(0, total));
    }
    let [_, step, square] = moments_of(vias(true));
    let first = total.mul(&step).mul(&total);
    let mut second = total.mul(&square);
    second.add_scaled(&first.mul(&step), Odds::new(2, 1));
    let second = second.mul(&total);
    Ok(Mass::Moments(Box::new([total, first, second])))
}

fn moments_of<'a, W: Weight>(vias: impl IntoIterator<Item = &'a Via<W>>) -> [W; 3] {
    let (mut sum, certain) = (Mass::None, Mass::certain());
    vias.into_iter().for_each(|via| sum.add_via(&certain, via, Detail::Moments));
    sum.moments()
}

fn take<W: Weight>(weight: &mut W) -> W {
    std::mem::replace(weight, W::zero())
}
