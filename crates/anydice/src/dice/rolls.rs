//! The rolls that a function's body is run for, found out only as far as the body asks.
//!
//! Each die of a sorted roll is known to lie in a range of faces, at first all of them. A question
//! that the ranges leave open makes a *fork*, which narrows some, and the body goes on with the
//! fork's first branch. When the body ends, the newest fork moves to its next branch and the body
//! runs again. So one run stands for every roll that the body cannot tell from it: counting the
//! sixes of 50d6 takes 51 runs, not three million.

use std::rc::Rc;

use oddsmith_core::Weight;

use super::ways::{Range, Ways};
use super::{Dice, Die, Pool, product_work};
use crate::problem::Outcome;

#[derive(Clone, Copy)]
pub struct RollId(u32);

struct Roll<W> {
    die: Rc<Die<W>>,
    /// Of each die, from the lowest. Two ranges are equal or disjoint.
    ranges: Vec<Range>,
    /// The expansion that it belongs to.
    owner: usize,
}

/// A narrowing of the dice `start..end` of a roll, which shared `range`.
struct Fork {
    roll: RollId,
    start: usize,
    end: usize,
    range: Range,
    branch: Branch,
    /// Whether the branches go from high rolls to low ones.
    downward: bool,
}

#[derive(Clone, Copy)]
enum Branch {
    /// The only die shows this face.
    Face(u32),
    /// The dice before `boundary` show faces before `cut`, and the others do not.
    Split { cut: u32, boundary: usize },
}

/// The runs of one call.
struct Expansion<W> {
    first_roll: usize,
    forks: Vec<Fork>,
    /// For the first so many forks, the ways so far, leaving out dice whose face is still open.
    ways: Vec<W>,
    /// The machine words in a number of ways.
    words: usize,
}

/// The rolls of every open call. A question about an outer call's roll forks that call.
pub struct Rolls<W> {
    rolls: Vec<Roll<W>>,
    expansions: Vec<Expansion<W>>,
    ways: Ways<W>,
}

impl<W: Weight> Rolls<W> {
    pub fn new() -> Rolls<W> {
        Rolls { rolls: Vec::new(), expansions: Vec::new(), ways: Ways::new() }
    }

    /// Opens an expansion, to which rolls are then added.
    pub fn open(&mut self) {
        let first_roll = self.rolls.len();
        self.expansions.push(Expansion {
            first_roll,
            forks: Vec::new(),
            ways: Vec::new(),
            words: 0,
        });
    }

    /// The pool is not empty.
    pub fn add(&mut self, pool: &Pool<W>, dice: &Dice<W>) -> Outcome<RollId> {
        dice.prepare(pool.count.into(), u64::from(pool.count) / 16, 0)?;
        let owner = self.expansions.len() - 1;
        self.expansions[owner].words +=
            (pool.die.units().bits * f64::from(pool.count) / 64.0) as usize;
        let ranges =
            vec![Range { from: 0, to: pool.die.faces().len() as u32 }; pool.count as usize];
        self.rolls.push(Roll { die: pool.die.clone(), ranges, owner });
        Ok(RollId(self.rolls.len() as u32 - 1))
    }

    /// Ends the newest expansion, and gives the chance of one of its ways.
    pub fn close(&mut self) -> W {
        let first = self.expansions.pop().map_or(0, |expansion| expansion.first_roll);
        let unit = |roll: Roll<W>| roll.die.units().unit.pow(roll.ranges.len() as u64);
        self.rolls.drain(first..).map(unit).reduce(|a, b| a.mul(&b)).unwrap_or_else(W::one)
    }

    #[inline]
    pub fn count(&self, roll: RollId) -> usize {
        self.rolls[roll.0 as usize].ranges.len()
    }

    /// The face of a die, counted from the lowest, if it is known.
    #[inline]
    pub fn known_face(&self, roll: RollId, index: usize) -> Option<i64> {
        let roll = &self.rolls[roll.0 as usize];
        let range = roll.ranges[index];
        range.is_single().then(|| roll.die.faces()[range.from as usize].0)
    }

    /// The face of a die, counted from the lowest.
    pub fn face(&mut self, roll: RollId, index: usize) -> i64 {
        self.settle(roll, index, 2 * index >= self.count(roll))
    }

    /// Every face, from the highest or from the lowest. Asked at the start of each run, this makes
    /// the runs go in that lexicographic order.
    pub fn faces(&mut self, roll: RollId, downward: bool) -> impl Iterator<Item = i64> {
        let count = self.count(roll);
        (0..count)
            .map(move |at| self.settle(roll, if downward { count - 1 - at } else { at }, downward))
    }

    /// How many dice show less than `value`.
    pub fn below(&mut self, id: RollId, value: i128) -> usize {
        let roll = &self.rolls[id.0 as usize];
        let cut = roll.die.faces().partition_point(|face| i128::from(face.0) < value) as u32;
        let first = roll.ranges.partition_point(|range| range.to <= cut);
        if roll.ranges.get(first).is_some_and(|range| range.from < cut) {
            // The first branch of a downward fork has no die before the cut.
            self.split(id, first, cut, true);
        }
        first
    }

    /// The least and the greatest face that a die may still show.
    #[inline]
    pub fn bounds(&self, roll: RollId, index: usize) -> (i64, i64) {
        let roll = &self.rolls[roll.0 as usize];
        let (range, faces) = (roll.ranges[index], roll.die.faces());
        (faces[range.from as usize].0, faces[range.to as usize - 1].0)
    }

    pub fn die_id(&self, roll: RollId) -> u64 {
        self.rolls[roll.0 as usize].die.id
    }

    /// A word for each die that says what is known of it.
    pub fn knowledge(&self, roll: RollId) -> impl Iterator<Item = i64> {
        let word = |range: &Range| i64::from(range.from) << 32 | i64::from(range.to);
        self.rolls[roll.0 as usize].ranges.iter().map(word)
    }

    /// The ways that the run just ended stands for.
    pub fn weight(&mut self, dice: &Dice<W>) -> Outcome<W> {
        let Some(expansion) = self.expansions.last_mut() else { return Ok(W::one()) };
        if expansion.words > 1 {
            dice.meter.spend(2 * product_work(expansion.words))?;
        }
        for fork in &expansion.forks[expansion.ways.len()..] {
            let die = &self.rolls[fork.roll.0 as usize].die;
            let mut ways = expansion.ways.last().cloned().unwrap_or_else(W::one);
            if let Branch::Split { boundary, .. } = fork.branch
                && fork.start < boundary
                && boundary < fork.end
            {
                ways = ways.mul(self.ways.choose(
                    fork.end - fork.start,
                    boundary - fork.start,
                    dice,
                )?);
            }
            for (range, count) in fork.parts().into_iter().filter(|part| part.0.is_single()) {
                self.ways.fall(&mut ways, die, range, count, dice)?;
            }
            expansion.ways.push(ways);
        }
        let mut ways = expansion.ways.last().cloned().unwrap_or_else(W::one);
        for roll in &self.rolls[expansion.first_roll..] {
            for alike in roll.ranges.chunk_by(Range::eq).filter(|alike| !alike[0].is_single()) {
                self.ways.fall(&mut ways, &roll.die, alike[0], alike.len(), dice)?;
            }
        }
        Ok(ways)
    }

    /// Moves the newest expansion to its next run, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(Expansion { forks, ways, .. }) = self.expansions.last_mut() else { return false };
        while let Some(fork) = forks.last_mut() {
            let ranges = &mut self.rolls[fork.roll.0 as usize].ranges;
            if fork.advance() {
                fork.narrow(ranges);
                ways.truncate(forks.len() - 1);
                return true;
            }
            ranges[fork.start..fork.end].fill(fork.range);
            forks.pop();
        }
        false
    }

    /// Takes faces off one end of a die's range until one is left.
    #[inline]
    fn settle(&mut self, roll: RollId, index: usize, downward: bool) -> i64 {
        loop {
            if let Some(face) = self.known_face(roll, index) {
                return face;
            }
            let range = self.rolls[roll.0 as usize].ranges[index];
            let (start, end) = self.sharing(roll, index);
            if start + 1 == end {
                let branch = Branch::Face(if downward { range.to - 1 } else { range.from });
                self.push(Fork { roll, start, end, range, branch, downward });
            } else {
                self.split(
                    roll,
                    index,
                    if downward { range.to - 1 } else { range.from + 1 },
                    downward,
                );
            }
        }
    }

    fn split(&mut self, roll: RollId, index: usize, cut: u32, downward: bool) {
        let range = self.rolls[roll.0 as usize].ranges[index];
        let (start, end) = self.sharing(roll, index);
        let branch = Branch::Split { cut, boundary: if downward { start } else { end } };
        self.push(Fork { roll, start, end, range, branch, downward });
    }

    /// The dice that have the same range as this one.
    fn sharing(&self, roll: RollId, index: usize) -> (usize, usize) {
        let ranges = &self.rolls[roll.0 as usize].ranges;
        let from = ranges[index].from;
        (
            ranges.partition_point(|range| range.from < from),
            ranges.partition_point(|range| range.from <= from),
        )
    }

    fn push(&mut self, fork: Fork) {
        let roll = &mut self.rolls[fork.roll.0 as usize];
        fork.narrow(&mut roll.ranges);
        self.expansions[roll.owner].forks.push(fork);
    }
}

impl Fork {
    /// The ranges that its dice now have, each with how many have it.
    #[inline]
    fn parts(&self) -> [(Range, usize); 2] {
        let Range { from, to } = self.range;
        match self.branch {
            Branch::Face(face) => [(Range { from: face, to: face + 1 }, 1), (self.range, 0)],
            Branch::Split { cut, boundary } => [
                (Range { from, to: cut }, boundary - self.start),
                (Range { from: cut, to }, self.end - boundary),
            ],
        }
    }

    #[inline]
    fn narrow(&self, ranges: &mut [Range]) {
        let [(low, count), (high, _)] = self.parts();
        ranges[self.start..self.start + count].fill(low);
        ranges[self.start + count..self.end].fill(high);
    }

    #[inline]
    fn advance(&mut self) -> bool {
        match (&mut self.branch, self.downward) {
            (Branch::Face(face), true) if *face > self.range.from => *face -= 1,
            (Branch::Face(face), false) if *face + 1 < self.range.to => *face += 1,
            (Branch::Split { boundary, .. }, true) if *boundary < self.end => *boundary += 1,
            (Branch::Split { boundary, .. }, false) if *boundary > self.start => *boundary -= 1,
            _ => return false,
        }
        true
    }
}
