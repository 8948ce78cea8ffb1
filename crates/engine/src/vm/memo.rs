//! The tables behind [`Op::Recall`](crate::ir::Op::Recall). One that does not pay is set aside for a
//! while, so that the optimiser can offer more of them than it is sure of.

use std::ops::Range;

use foldhash::HashMap;
use oddsmith_core::Weight;

use super::Machine;
use super::code::Fast;
use crate::ir::{Arg, Op, Unit};
use crate::runtime::{Key, Word, is_scratch, kept_index};

/// A miss costs a table one credit, and a hit earns it `HIT`.
const FIRST_CREDIT: i32 = 2_000;
const MOST_CREDIT: i32 = 200_000;
const HIT: i32 = 2;
/// Lookups that a table sits out when it first runs out of credit. Each later pause is longer.
const FIRST_PAUSE: u64 = 20_000;
/// No value is this word.
const UNKNOWN: Word = Word::MIN;
/// Tables stop growing when all that a solve keeps takes one part in so many of the memory allowed.
const SHARE_OF_MEMORY: u64 = 6;

#[derive(Clone)]
pub struct Memo {
    /// Where in `results` those of an input begin.
    by_key: HashMap<Key, u32>,
    results: Vec<Word>,
    /// The results for each kept value in turn, where that is the one input.
    by_handle: Vec<Word>,
    /// What is being worked out, and the count of runs when it began.
    missed: Option<(Input, u64)>,
    credit: i32,
    resting: u64,
    pause: u64,
}

#[derive(Clone)]
enum Input {
    Handle(usize),
    Packed(Key),
}

impl Memo {
    pub fn new() -> Memo {
        Memo {
            by_key: HashMap::default(),
            by_handle: Vec::new(),
            results: Vec::new(),
            missed: None,
            credit: FIRST_CREDIT,
            resting: 0,
            pause: FIRST_PAUSE,
        }
    }
}

/// Gives each run its end and its table, and says how many tables there are. Runs that differ only
/// in their registers, as a function's do wherever it is called, share one.
pub fn link(unit: &Unit, fast: &mut [Fast]) -> usize {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (start, instr) in unit.code.iter().enumerate() {
        let Op::Recall { id } = instr.op else { continue };
        // A run that always faults has no end.
        let Some(end) = (start..fast.len()).find(|&end| unit.code[end].op == Op::Remember { id })
        else {
            fast[start] = Fast::Jump(start as u32 + 1);
            continue;
        };
        let table = runs.iter().position(|other| are_alike(unit, other.clone(), start..end + 1));
        let table = table.unwrap_or_else(|| {
            runs.push(start..end + 1);
            runs.len() - 1
        }) as u32;
        (fast[start], fast[end]) = (Fast::Recall(table, end as u32), Fast::Remember(table));
        for fast in fast[start..end].iter_mut().filter(|fast| matches!(fast, Fast::Turn)) {
            *fast = Fast::TurnInRun(end as u32);
        }
    }
    runs.len()
}

fn are_alike(unit: &Unit, first: Range<usize>, second: Range<usize>) -> bool {
    let (mut there, mut back) = (HashMap::default(), HashMap::default());
    let mut is_twin = |(a, b): (Arg, Arg)| match (a, b) {
        (Arg::Reg(a), Arg::Reg(b)) => {
            *there.entry(a).or_insert(b) == b && *back.entry(b).or_insert(a) == a
        }
        _ => a == b,
    };
    let offset = second.start - first.start;
    first.len() == second.len()
        && unit.code[first].iter().zip(&unit.code[second]).all(|(a, b)| {
            let outs = a.outs.iter().zip(&b.outs).map(|(&a, &b)| (Arg::Reg(a), Arg::Reg(b)));
            let does_the_same = match (&a.op, &b.op) {
                (Op::Head(_), Op::Head(_))
                | (Op::Recall { .. }, Op::Recall { .. })
                | (Op::Remember { .. }, Op::Remember { .. }) => true,
                (a, b) => a == b,
            };
            does_the_same
                && (a.ins.len(), a.outs.len()) == (b.ins.len(), b.outs.len())
                && a.target.map(|to| to + offset) == b.target
                && a.ins.iter().copied().zip(b.ins.iter().copied()).chain(outs).all(&mut is_twin)
        })
}

impl<W: Weight> Machine<'_, '_, W> {
    /// Sets the results of the run from `at` to `end`, if they are known.
    #[inline]
    pub(super) fn recall(&mut self, at: usize, end: usize, id: usize) -> bool {
        let (solver, frame) = (&mut *self.solver, &mut self.frame);
        let memo = &mut solver.memos[self.unit][id];
        if memo.resting > 0 {
            memo.resting -= 1;
            return false;
        }
        let (ins, outs) = (&self.code.places[at].ins, &self.code.places[end].ins);
        let (found, input) = match ins[..] {
            [only] if let Some(index) = kept_index(frame[only as usize]) => {
                let found = memo.by_handle.get(index * outs.len()..(index + 1) * outs.len());
                (found.filter(|results| results[0] != UNKNOWN), Input::Handle(index))
            }
            _ => {
                let words = ins.iter().map(|&slot| frame[slot as usize]);
                // Which values are inline is part of the key, since their words may look alike.
                let inline =
                    words.clone().fold(0, |bits, word| 2 * bits + u32::from(is_scratch(word)));
                let key =
                    solver.packer.pack(solver.heap, inline, words.map(|w| (w, is_scratch(w))));
                (
                    memo.by_key.get(&key).map(|&start| &memo.results[start as usize..]),
                    Input::Packed(key),
                )
            }
        };
        if let Some(results) = found {
            outs.iter().zip(results).for_each(|(&slot, &word)| frame[slot as usize] = word);
            memo.credit = (memo.credit + HIT).min(MOST_CREDIT);
            return true;
        }
        memo.credit -= 1;
        if memo.credit < 0 {
            (memo.resting, memo.pause, memo.credit) = (memo.pause, 4 * memo.pause, FIRST_CREDIT);
        }
        memo.missed = Some((input, solver.runs));
        false
    }

    #[inline]
    pub(super) fn remember(&mut self, at: usize, id: usize) {
        let solver = &mut *self.solver;
        let memo = &mut solver.memos[self.unit][id];
        // Play may have come here another way, after the run that missed was broken off.
        let Some((input, _)) = memo.missed.take().filter(|missed| missed.1 == solver.runs) else {
            return;
        };
        let has_room =
            solver.bytes + solver.heap.bytes() < solver.meter.control.max_memory / SHARE_OF_MEMORY;
        let (true, Ok(start)) = (has_room, i32::try_from(memo.results.len())) else { return };
        let slots = &self.code.places[at].ins;
        let results = slots.iter().map(|&slot| solver.heap.keep(self.frame[slot as usize]));
        match input {
            Input::Handle(index) => {
                let more = ((index + 1) * slots.len()).saturating_sub(memo.by_handle.len());
                memo.by_handle.extend(std::iter::repeat_n(UNKNOWN, more));
                solver.bytes += 8 * more as u64;
                memo.by_handle[index * slots.len()..]
                    .iter_mut()
                    .zip(results)
                    .for_each(|(place, word)| *place = word);
            }
            Input::Packed(key) => {
                solver.bytes +=
                    48 + if let Key::Long(words) = &key { 8 * words.len() as u64 } else { 0 };
                solver.bytes += 8 * slots.len() as u64;
                memo.results.extend(results);
                memo.by_key.insert(key, start as u32);
            }
        }
    }
}
