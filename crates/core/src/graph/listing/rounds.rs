//! Listing a tally that cycles both raise and lower, which gives lower bounds.

use super::chain::{Chain, LOST};
use super::{Completeness, Goal, Listing, printing_work};
use crate::graph::{Graph, To, flow};
use crate::{Detail, End, Halt, Mass, Player, Weight};

/// The chain with every edge that changes the tally inside a component cut: it leads to an open
/// twin of its node, where mass waits for the next round.
pub struct Rounds<W> {
    cut: Graph<W>,
    /// The first twin.
    size: u32,
    start: u32,
}

impl<W: Weight> Rounds<W> {
    pub fn new(graph: &Graph<W>, chain: &Chain<W>, counted: End) -> Rounds<W> {
        let size = chain.finish();
        let mut cut = Graph { vias: graph.vias.clone(), ..Graph::default() };
        for _ in 0..2 * size {
            cut.add_node();
        }
        for part in &chain.parts {
            for node in part.clone() {
                for edge in graph.chance_edges(chain.nodes[node as usize]) {
                    let tallies = graph.vias[edge.via as usize].tallies();
                    let to = match edge.to() {
                        To::End(end) if end == counted => To::End(End::FIRST),
                        To::End(_) => To::End(End::DISCARDED),
                        To::Node(to) => match chain.numbers[to as usize] {
                            LOST => To::End(End::DISCARDED),
                            to if tallies && part.contains(&to) => To::Node(size + to),
                            to => To::Node(to),
                        },
                    };
                    cut.add_edge(to, edge.via);
                }
                cut.end_option(node, Player::Chance);
            }
        }
        Rounds { cut, size, start: chain.start }
    }

    pub fn list(self, goal: &Goal<W>) -> Result<Listing<W>, Halt> {
        let meter = goal.meter;
        let begun = meter.spent();
        let mut waiting = vec![(self.start, Mass::certain())];
        let mut finished = Mass::None;
        let mut rest = loop {
            let round = flow(&self.cut, waiting, Detail::Outcomes, meter)?;
            finished.add(&round.ends[End::FIRST.index()], Detail::Outcomes);
            waiting = round.open;
            waiting.iter_mut().for_each(|(node, _)| *node -= self.size);
            let words: usize = waiting.iter().map(|(_, mass)| mass.words()).sum();
            meter.spend((1000 + 2 * (words + finished.words())) as u64)?;
            let totals: Vec<W> = waiting.iter().map(|(_, mass)| mass.total()).collect();
            let rest = goal.rest(waiting.iter().map(|(node, _)| *node).zip(&totals))?;
            let printing: u64 = finished.terms().map(|(_, chance)| printing_work(chance)).sum();
            if goal.tolerates(&rest) || goal.is_spent(begun, printing)? {
                break rest;
            }
        };
        // Both tails are long and thin, and what room the tolerance leaves takes most of them.
        let terms: Vec<(i64, &W)> = finished.terms().collect();
        let mut kept = &terms[..];
        while let [first, .., last] = kept {
            let (chance, shorter) = if first.1.approx().log2() < last.1.approx().log2() {
                (first.1, &kept[1..])
            } else {
                (last.1, &kept[..kept.len() - 1])
            };
            if !goal.absorbs(&mut rest, chance) {
                break;
            }
            kept = shorter;
        }
        let outcomes = kept.iter().map(|&(tally, chance)| (tally, chance.clone())).collect();
        Ok(Listing { outcomes, rest, complete: Completeness::LowerBounds })
    }
}
