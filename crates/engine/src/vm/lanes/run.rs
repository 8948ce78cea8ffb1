//! Running what involves no chance, for all the lanes of a bundle.

use oddsmith_core::Weight;

use super::bundle::{Bundle, Extra, Selection};
use super::{Output, Stop};
use crate::ir::Op;
use crate::runtime::{Func, Word, is_handle, is_scratch, is_small};
use crate::vm::code::{Fast, Slot};
use crate::vm::machine::{LARGEST_SHIFT, WIDE};
use crate::vm::{Machine, Trouble};

/// A batch that takes more is in long loops, which steps are made to break off.
const MOST_INSTRUCTIONS: usize = 20_000;

impl<W: Weight> Machine<'_, '_, W> {
    /// Runs each lane on to a state or an end.
    pub(super) fn follow_lanes(
        &mut self,
        mut bundle: Bundle,
        out: &mut Output<W>,
    ) -> Result<(), Stop> {
        let followed = self.run_lanes(&mut bundle, out);
        self.lanes.spare.push(bundle);
        followed
    }

    fn run_lanes(&mut self, bundle: &mut Bundle, out: &mut Output<W>) -> Result<(), Stop> {
        let code = self.code;
        let small = |word: Word| (word, is_small(word));
        let whole = |a: Word, b: Word| !is_handle(a) & !is_handle(b);
        while self.lanes.instructions < MOST_INSTRUCTIONS {
            self.lanes.instructions += 1;
            self.lanes.lanes_run += bundle.len;
            let at = bundle.at;
            let done = match code.fast[at] {
                Fast::Jump(to) | Fast::Leave(to) => {
                    bundle.at = to as usize;
                    continue;
                }
                Fast::IfLess(a, b, to) => {
                    self.branch(bundle, [a, b], |a, b| a < b, [at + 1, to as usize], out)?;
                    continue;
                }
                Fast::IfNotLess(a, b, to) => {
                    self.branch(bundle, [a, b], |a, b| a < b, [to as usize, at + 1], out)?;
                    continue;
                }
                Fast::IfEqual(a, b, to) => {
                    self.branch(bundle, [a, b], |a, b| a == b, [at + 1, to as usize], out)?;
                    continue;
                }
                Fast::IfNotEqual(a, b, to) => {
                    self.branch(bundle, [a, b], |a, b| a == b, [to as usize, at + 1], out)?;
                    continue;
                }
                Fast::Turn | Fast::TurnInRun(_) => {
                    Some(self.solver.meter.spend(8 * bundle.len as u64).map_err(Trouble::from)?)
                }
                Fast::Recall(..) | Fast::Remember(_) => Some(()),
                Fast::Merge => return self.stop_lanes(bundle, out),
                Fast::FixedEnd => return self.end_lanes(bundle, out),
                Fast::Copy(to, a) => bundle.compute([to, a, a], |a, _| (a, true)),
                Fast::Add(to, a, b) => bundle.compute([to, a, b], |a, b| small(a.wrapping_add(b))),
                Fast::Sub(to, a, b) => bundle.compute([to, a, b], |a, b| {
                    (a.wrapping_sub(b), is_small(a.wrapping_sub(b)) & !is_handle(a))
                }),
                Fast::Mul(to, a, b) => {
                    bundle.compute([to, a, b], |a, b| small(a.saturating_mul(b)))
                }
                Fast::Min(to, a, b) => bundle.compute([to, a, b], |a, b| (a.min(b), whole(a, b))),
                Fast::Max(to, a, b) => bundle.compute([to, a, b], |a, b| (a.max(b), whole(a, b))),
                Fast::Rem(to, a, b) => bundle
                    .compute([to, a, b], |a, b| (a.rem_euclid(b.max(1)), whole(a, b) & (b > 0))),
                Fast::Compare(cmp, to, a, b) => {
                    let truths = [-1, 0, 1].map(|sign: i8| Word::from(cmp.holds(sign.cmp(&0))));
                    bundle.compute([to, a, b], |a, b| {
                        (truths[(a.cmp(&b) as i8 + 1) as usize], whole(a, b))
                    })
                }
                Fast::Select(to) => {
                    let ins = &code.places[at].ins;
                    let [to, test, yes, no] = bundle.cells([to, ins[0], ins[1], ins[2]]);
                    for (((to, test), yes), no) in to.iter().zip(test).zip(yes).zip(no) {
                        to.set(std::hint::select_unpredictable(
                            test.get() != 0,
                            yes.get(),
                            no.get(),
                        ));
                    }
                    Some(())
                }
                Fast::Require(a, least) => {
                    let will_do = |&word: &Word| !is_handle(word) && word >= least.into();
                    bundle.column(a).iter().all(will_do).then_some(())
                }
                Fast::Index(to, list, index) => {
                    let heap = &*self.solver.heap;
                    bundle.compute([to, list, index], |list, index| {
                        let item =
                            usize::try_from(index).ok().and_then(|at| heap.words(list).get(at));
                        (item.copied().unwrap_or(0), item.is_some())
                    })
                }
                Fast::Size(..) => self.apply_to_lanes(bundle, Func::Size),
                Fast::Apply(func) => self.apply_to_lanes(bundle, func),
                Fast::Die | Fast::Urn | Fast::Table | Fast::Other => match &code.unit.code[at].op {
                    Op::End | Op::EndWithTally | Op::EndElsewhere | Op::Discard => {
                        return self.end_lanes(bundle, out);
                    }
                    Op::Tally(times) => {
                        times.as_whole().and_then(|times| self.tally_lanes(bundle, times))
                    }
                    Op::Yield => return self.stop_lanes(bundle, out),
                    _ if !code.unit.code[at].forks() => None,
                    _ if bundle.width >= WIDE => return self.stop_lanes(bundle, out),
                    _ => return self.fork_lanes(bundle, out),
                },
                _ => None,
            };
            done.ok_or(Stop::NotPlain)?;
            bundle.at += 1;
        }
        Err(Stop::NotPlain)
    }

    /// Sends the lanes that pass a test to the second of two places, and the others to the first.
    /// If they part, the fewer are followed at once.
    #[inline(always)]
    fn branch(
        &mut self,
        bundle: &mut Bundle,
        [a, b]: [Slot; 2],
        test: impl Fn(Word, Word) -> bool,
        places: [usize; 2],
        out: &mut Output<W>,
    ) -> Result<(), Stop> {
        let (left, right) = (bundle.column(a), bundle.column(b));
        let (mut passed, mut has_handle) = (0, false);
        for (&a, &b) in left.iter().zip(right) {
            passed += usize::from(test(a, b));
            has_handle |= is_handle(a) | is_handle(b);
        }
        if has_handle {
            return Err(Stop::NotPlain);
        }
        let most_pass = 2 * passed > bundle.len;
        if passed != 0 && passed != bundle.len {
            let (mut few, mut most) = (Selection::new(), Selection::new());
            few.add(bundle.len, |lane| test(left[lane], right[lane]) != most_pass);
            most.add(bundle.len, |lane| test(left[lane], right[lane]) == most_pass);
            self.part(bundle, [&few, &most], places[usize::from(!most_pass)], out)?;
        }
        bundle.at = places[usize::from(most_pass)];
        Ok(())
    }

    /// Follows the first lanes from a place, and leaves only the second in the bundle.
    fn part(
        &mut self,
        bundle: &mut Bundle,
        [leaving, staying]: [&Selection; 2],
        place: usize,
        out: &mut Output<W>,
    ) -> Result<(), Stop> {
        let (mut left, mut kept) = (self.lanes.bundle(self.code), self.lanes.bundle(self.code));
        left.gather(bundle, leaving.lanes(), &self.lanes.places[place].live);
        kept.gather(bundle, staying.lanes(), &self.lanes.places[bundle.at].live);
        self.lanes.spare.push(std::mem::replace(bundle, kept));
        left.at = place;
        self.follow_lanes(left, out)
    }

    /// Any function whose results are numbers or kept values.
    fn apply_to_lanes(&mut self, bundle: &mut Bundle, func: Func) -> Option<()> {
        let (place, heap) = (&self.code.places[bundle.at], &mut *self.solver.heap);
        let (mark, mut operands) = (heap.mark(), smallvec::SmallVec::<[Word; 8]>::new());
        for lane in 0..bundle.len {
            operands.clear();
            operands.extend(place.ins.iter().map(|&slot| bundle.column(slot)[lane]));
            let result = heap.apply(func, &operands).ok();
            heap.release(mark);
            let result = result.filter(|&word| !is_scratch(word))?;
            place.outs.iter().for_each(|&slot| bundle.column_mut(slot)[lane] = result);
        }
        Some(())
    }

    fn tally_lanes(&self, bundle: &mut Bundle, times: i64) -> Option<()> {
        let times = times.checked_mul(self.solver.settings.scale)?;
        let (shift, amount) = (bundle.slot_of(Extra::Shift), self.code.places[bundle.at].ins[0]);
        bundle.use_shifts();
        bundle.compute([shift, shift, amount], |shift, amount| {
            let sum = shift.saturating_add(amount.saturating_mul(times));
            (sum, is_small(amount) & (sum.unsigned_abs() < LARGEST_SHIFT as u64))
        })
    }
}
