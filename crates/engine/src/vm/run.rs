//! The inner loop: running what involves no chance.

use super::Trouble;
use super::code::{Code, Fast, Slot};
use crate::ir::Op;
use crate::runtime::{Func, Heap, Word, is_handle, is_small};

/// Turns of loops without chance that one step takes, and scratch words that they may use.
pub const TURNS_IN_A_STEP: u32 = 4096;
pub const TURNS_IN_RUNS: u32 = 4 * TURNS_IN_A_STEP;
pub const SCRATCH_IN_A_STEP: usize = 1 << 20;

/// The turns of loops without chance that a step has taken.
#[derive(Clone, Copy, Default)]
pub struct Turns {
    pub plain: u32,
    /// Those inside runs that may be recalled, which never end a step.
    pub in_runs: u32,
}

impl Turns {
    /// With these, running stops at every head.
    pub const ALL: Turns = Turns { plain: TURNS_IN_A_STEP, in_runs: TURNS_IN_RUNS };

    /// Their count, which starts again from 0.
    #[inline]
    pub fn take(&mut self) -> u64 {
        let Turns { plain, in_runs } = std::mem::take(self);
        u64::from(plain) + u64::from(in_runs)
    }
}

/// Runs from `at` to the next fork, tally, end or place where plays merge, and gives its place. It
/// counts the `turns` of other loops, and stops at their heads too once a step has had its share.
#[inline(always)]
pub fn run(
    code: &Code,
    frame: &mut [Word],
    heap: &mut Heap,
    mut at: usize,
    turns: &mut Turns,
) -> Result<usize, Trouble> {
    macro_rules! compute {
        ($func:expr, $out:ident, $left:ident, $right:ident, |$a:ident, $b:ident| $fast:expr) => {{
            let ($a, $b) = (frame[$left as usize], frame[$right as usize]);
            match $fast {
                Some(result) => frame[$out as usize] = result,
                None => apply(code, frame, heap, at, $func)?,
            }
        }};
    }
    let small = |word: Word| is_small(word).then_some(word);
    loop {
        let less = |a: Slot, b: Slot| match (frame[a as usize], frame[b as usize]) {
            (a, b) if is_handle(a.max(b)) => heap.compare(a, b).is_lt(),
            (a, b) => a < b,
        };
        let equal = |a: Slot, b: Slot| match (frame[a as usize], frame[b as usize]) {
            (a, b) if is_handle(a.min(b)) => heap.compare(a, b).is_eq(),
            (a, b) => a == b,
        };
        let next = at + 1;
        // A real branch tells the processor which instruction is coming; a conditional move does not.
        let jump_if = |taken: bool, to: u32| {
            if taken {
                std::hint::black_box(());
                return to as usize;
            }
            next
        };
        at = match code.fast[at] {
            Fast::Jump(to) => to as usize,
            Fast::Leave(to) => return Ok(to as usize),
            Fast::IfEmpty(items, to) if heap.words(frame[items as usize]).is_empty() => {
                jump_if(true, to)
            }
            Fast::IfEmpty(..) => next + 1,
            Fast::IfLess(a, b, to) => jump_if(less(a, b), to),
            Fast::IfNotLess(a, b, to) => jump_if(!less(a, b), to),
            Fast::IfEqual(a, b, to) => jump_if(equal(a, b), to),
            Fast::IfNotEqual(a, b, to) => jump_if(!equal(a, b), to),
            Fast::Turn if turns.plain < TURNS_IN_A_STEP && heap.mark() < SCRATCH_IN_A_STEP => {
                turns.plain += 1;
                next
            }
            Fast::TurnInRun(_)
                if turns.in_runs < TURNS_IN_RUNS && heap.mark() < SCRATCH_IN_A_STEP =>
            {
                turns.in_runs += 1;
                next
            }
            Fast::Turn
            | Fast::TurnInRun(_)
            | Fast::Recall(..)
            | Fast::Remember(_)
            | Fast::Merge
            | Fast::Die
            | Fast::Draw
            | Fast::Urn
            | Fast::Table
            | Fast::FixedEnd
            | Fast::Other => {
                return Ok(at);
            }
            Fast::Copy(out, a) => {
                frame[out as usize] = frame[a as usize];
                next
            }
            Fast::Add(out, left, right) => {
                compute!(Func::Add, out, left, right, |a, b| small(a.wrapping_add(b)));
                next
            }
            Fast::Sub(out, left, right) => {
                compute!(Func::Sub, out, left, right, |a, b| small(a.wrapping_sub(b))
                    .filter(|_| !is_handle(a)));
                next
            }
            Fast::Mul(out, left, right) => {
                compute!(Func::Mul, out, left, right, |a, b| a.checked_mul(b).and_then(small));
                next
            }
            Fast::Min(out, left, right) => {
                compute!(Func::Min, out, left, right, |a, b| (!is_handle(a.max(b)))
                    .then_some(a.min(b)));
                next
            }
            Fast::Max(out, left, right) => {
                compute!(Func::Max, out, left, right, |a, b| (!is_handle(a.max(b)))
                    .then_some(a.max(b)));
                next
            }
            Fast::Rem(out, left, right) => {
                compute!(Func::Rem, out, left, right, |a, b| (b > 0 && !is_handle(a.max(b)))
                    .then(|| a.rem_euclid(b)));
                next
            }
            Fast::Compare(cmp, out, left, right) => {
                compute!(Func::Compare(cmp), out, left, right, |a, b| (!is_handle(a.max(b)))
                    .then(|| Word::from(cmp.holds(a.cmp(&b)))));
                next
            }
            Fast::Select(out) => {
                let ins = &code.places[at].ins;
                let taken = 1 + usize::from(frame[ins[0] as usize] == 0);
                frame[out as usize] = frame[ins[taken] as usize];
                next
            }
            Fast::Require(a, least) => {
                let value = frame[a as usize];
                if (is_handle(value) || value < least.into())
                    && let Op::Apply(func) = code.unit.code[at].op
                {
                    apply(code, frame, heap, at, func)?;
                }
                next
            }
            Fast::Index(out, list, index) => {
                compute!(Func::Index, out, list, index, |a, b| usize::try_from(b)
                    .ok()
                    .and_then(|b| heap.words(a).get(b).copied()));
                next
            }
            Fast::Next(item, rest, list, to) => match heap.split_first(frame[list as usize]) {
                Some(parts) => {
                    [frame[item as usize], frame[rest as usize]] = parts;
                    next
                }
                None => to as usize,
            },
            Fast::Pop(item, rest, list) => {
                [frame[item as usize], frame[rest as usize]] =
                    heap.split_last(frame[list as usize]);
                next
            }
            Fast::KeepHighest(out, bag, item) => {
                let (bag, item) = (frame[bag as usize], heap.keep(frame[item as usize]));
                frame[out as usize] = match *heap.words(bag) {
                    [top, 1] if heap.compare(top, item).is_ge() => bag,
                    [.., top, _] if heap.compare(top, item).is_ge() => heap.collect([top, 1], true),
                    _ => heap.collect([item, 1], true),
                };
                next + 1
            }
            Fast::Size(out, a) => {
                frame[out as usize] = heap.size(frame[a as usize]);
                next
            }
            Fast::Apply(func) => {
                apply(code, frame, heap, at, func)?;
                next
            }
        };
    }
}

#[inline(never)]
fn apply(
    code: &Code,
    frame: &mut [Word],
    heap: &mut Heap,
    at: usize,
    func: Func,
) -> Result<(), Trouble> {
    let place = &code.places[at];
    let read = |index: usize| place.ins.get(index).map_or(0, |&slot| frame[slot as usize]);
    let result = match place.ins.len() {
        count @ 0..=3 => heap.apply(func, &[read(0), read(1), read(2)][..count]),
        count => heap.apply(func, &(0..count).map(read).collect::<smallvec::SmallVec<[Word; 8]>>()),
    };
    let result = result.map_err(|fault| Trouble::at(fault, code.unit.code[at].span))?;
    if let Some(&out) = place.outs.first() {
        frame[out as usize] = result;
    }
    Ok(())
}
