//! The outcomes of a tally that has no bound, as far as they are worth listing.

mod agenda;
mod chain;
mod levels;
mod rounds;

use chain::Chain;
use levels::Levels;
use rounds::Rounds;

use super::Graph;
use crate::{End, Halt, Meter, Weight, Wide};

/// The [`Meter`] units after which a listing stops, whatever is left: a second or two.
pub const LISTING_WORK: u64 = 1_500_000_000;

#[derive(Debug)]
pub struct Listing<W> {
    /// Ascending, and each possible.
    pub outcomes: Vec<(i64, W)>,
    /// The chance of the counted end that is not in `outcomes`.
    pub rest: W,
    pub complete: Completeness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// Every tally under this is listed with its true chance, and no other is listed. It is
    /// `i64::MAX` exactly when nothing is left.
    Below(i64),
    /// Every tally over this is listed with its true chance, and no other is listed.
    Above(i64),
    /// Cycles both raise and lower the tally, so any chance may be short by some of the rest.
    LowerBounds,
}

/// Lists the tally of the plays from `start` that end at `counted`, until less than `tolerance` is
/// left or [`LISTING_WORK`] is spent. Residues have no size, so they cannot be listed.
pub fn list<W: Weight>(
    graph: &Graph<W>,
    start: u32,
    counted: End,
    tolerance: Wide,
    meter: &Meter,
) -> Result<Listing<W>, Halt> {
    crate::beyond_starter();
    let Some(chain) = Chain::new(graph, start, counted, meter)? else {
        let complete = Completeness::Below(i64::MAX);
        return Ok(Listing { outcomes: Vec::new(), rest: W::zero(), complete });
    };
    let reach = chain.chances_of_finishing(meter)?;
    let goal = Goal { reach, tolerance, meter };
    for sign in [1, -1] {
        if let Some(distances) = chain.distances(sign, meter)? {
            return Levels::new(&chain, sign, &distances, meter)?.list(&goal);
        }
    }
    Rounds::new(graph, &chain, counted).list(&goal)
}

/// When a listing has gone far enough.
struct Goal<'a, W> {
    /// By node of the chain, the chance of the counted end. None is certain.
    reach: Vec<Option<W>>,
    tolerance: Wide,
    pub meter: &'a Meter<'a>,
}

impl<W: Weight> Goal<'_, W> {
    /// The part of this mass, by node, that will come to the counted end.
    pub fn rest<'a>(&self, masses: impl Iterator<Item = (u32, &'a W)>) -> Result<W, Halt> {
        let mut rest = W::zero();
        for (node, weight) in masses {
            let reach = self.reach.get(node as usize).and_then(Option::as_ref);
            self.meter.spend(product_work(weight, reach.map_or(0, W::words)))?;
            match reach {
                Some(reach) => rest.add_product(weight, reach),
                None => rest.add(weight),
            }
        }
        Ok(rest)
    }

    /// Whether a listing that began at this reading of the meter has had its work.
    pub fn is_spent(&self, begun: u64, printing: u64) -> Result<bool, Halt> {
        // A solve with a budget turns to floats, which list more, rather than stop short.
        self.meter.afford(printing)?;
        Ok(self.meter.spent() - begun + printing >= LISTING_WORK)
    }

    pub fn tolerates(&self, rest: &W) -> bool {
        rest.approx().log2() < self.tolerance.log2()
    }

    /// Moves an outcome into the rest, if that stays within the tolerance.
    pub fn absorbs(&self, rest: &mut W, chance: &W) -> bool {
        let mut larger = rest.clone();
        larger.add(chance);
        let fits = self.tolerates(&larger);
        if fits {
            *rest = larger;
        }
        fits
    }
}

/// The work of adding a weight's product with a number of this many words.
#[inline]
fn product_work<W: Weight>(weight: &W, words: usize) -> u64 {
    match weight.words() {
        0 => 10,
        own => (60 + own * (1 + words)) as u64,
    }
}

/// What it will take to reduce and print an outcome, which counts against [`LISTING_WORK`].
fn printing_work<W: Weight>(chance: &W) -> u64 {
    let words = chance.words() as u64;
    3000 + 300 * words + 6 * words * words
}
