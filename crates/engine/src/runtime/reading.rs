//! What a model reads of a card, and bags in which cards that read alike are one.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Fault, Func, Heap, Word};
use crate::ir::{self, Unit};

/// Value 0 is the card, and value `n` the result of probe `n - 1`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub probes: Vec<Probe>,
    /// The values that the model goes on with.
    pub seen: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub test: Test,
    pub args: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Apply(Func),
    /// A unit without chance.
    Run(Arc<Unit>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Constant(Word),
    /// One of the reading's values.
    Value(usize),
    /// One of the values that the cards are tested against.
    Given(usize),
}

impl Heap {
    /// The bag with each card replaced by the lowest that reads the same.
    pub fn coarsen(&mut self, bag: Word, reading: &Reading, given: &[Word]) -> Result<Word, Fault> {
        let mut entries: Vec<(Word, i64)> = self.entries(bag).collect();
        let mut lowest: HashMap<Vec<Word>, Word> = HashMap::default();
        for (card, _) in &mut entries {
            // A card on which a probe faults stays itself, for the play that draws it.
            if let Some(seen) = self.read_card(*card, reading, given) {
                *card = *lowest.entry(seen).or_insert(*card);
            }
        }
        self.bag_of(entries)
    }

    fn read_card(&mut self, card: Word, reading: &Reading, given: &[Word]) -> Option<Vec<Word>> {
        let mut values = vec![card];
        for probe in &reading.probes {
            let word = |operand: &Operand| match *operand {
                Operand::Constant(word) => word,
                Operand::Value(index) => values[index],
                Operand::Given(index) => given[index],
            };
            let args: Vec<Word> = probe.args.iter().map(word).collect();
            let value = match &probe.test {
                Test::Apply(func) => self.apply(*func, &args),
                Test::Run(unit) => {
                    ir::call(unit, &args, self).map(|results| self.apply(Func::List, &results))?
                }
            };
            let value = value.ok()?;
            values.push(self.keep(value));
        }
        Some(reading.seen.iter().map(|&value| values[value]).collect())
    }
}
