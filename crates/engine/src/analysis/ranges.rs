//! Working out bounds on every value. They prove that operations cannot fault, that caps are
//! safe, and that a loop has only so many states.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::flow;
use super::interval::{INFINITE, Range};
use crate::ir::{Arg, Effects, Fold, Instr, Join, Kind, Op, Reg, Source, Unit, UnitId};
use crate::runtime::{Func, Heap, Word};

/// How often a bound at a loop's head may move to the next constant before it is given up.
const WIDENINGS: u32 = 8;

type Known = BTreeMap<Reg, Range>;

/// Calls inside each other that are looked into.
const DEEPEST: usize = 8;

/// What is known of a unit's value and effects, for some arguments.
#[derive(Clone, Copy)]
struct Summary {
    result: Range,
    effects: Effects,
}

/// Fills in `known`, `ruled_out` and what loops know.
pub fn annotate(unit: &mut Unit, units: &[Unit], heap: &Heap) {
    let (summaries, constants) = Default::default();
    Analysis { heap, units, summaries, constants, depth: 0 }.run(unit, &[]);
}

struct Analysis<'a> {
    heap: &'a Heap,
    units: &'a [Unit],
    summaries: HashMap<(UnitId, Vec<Range>), Summary>,
    constants: HashMap<Word, Range>,
    depth: usize,
}

impl Analysis<'_> {
    /// Of the unit that an instruction runs, if its operands have these ranges.
    fn summary(&mut self, op: &Op, ins: &[Range]) -> Option<Summary> {
        let unknown = Summary { result: Range::ANY, effects: Effects::ALL };
        let args = match op {
            Op::Roll(_) | Op::Faces { .. } => ins[1..].to_vec(),
            Op::Deal { .. } => return None,
            Op::Total { .. } => ins[3..].to_vec(),
            Op::Over { .. } => [&[ins[0].item()], &ins[2..]].concat(),
            _ => ins.to_vec(),
        };
        let key = (op.unit()?, args);
        if let Some(&summary) = self.summaries.get(&key) {
            return Some(summary);
        }
        let calls = |instr: &Instr| matches!(instr.op, Op::Call { .. });
        // A call that is left after inlining may be recursive.
        if self.depth == DEEPEST || self.units[key.0].code.iter().any(calls) {
            return Some(unknown);
        }
        let mut unit = self.units[key.0].clone();
        self.depth += 1;
        self.run(&mut unit, &key.1);
        self.depth -= 1;
        let ends = unit.code.iter().filter(|instr| instr.op == Op::End);
        let result = ends.map(|end| end.known(0)).reduce(Range::join).unwrap_or(Range::ANY);
        let effects = unit.code.iter().fold(Effects::NONE, |all, instr| all | instr.effects());
        self.summaries.insert(key, Summary { result, effects });
        Some(Summary { result, effects })
    }

    fn run(&mut self, unit: &mut Unit, args: &[Range]) {
        let (live, loops, targets) =
            (flow::liveness(unit), flow::loops(unit), flow::jump_targets(unit));
        let carried: HashMap<usize, _> =
            loops.iter().map(|run| (run.start, flow::carried(unit, &live, run))).collect();
        let thresholds = self.thresholds(unit);
        let mut arrivals: Vec<Option<Known>> = vec![None; unit.code.len()];
        let mut widenings: HashMap<(usize, Reg), u32> = HashMap::default();
        let mut again = true;
        unit.code.iter_mut().for_each(|instr| instr.known.clear());
        while std::mem::take(&mut again) {
            let mut flowing =
                Some(unit.params.iter().copied().zip(args.iter().copied()).collect::<Known>());
            // The loop whose opening tests these instructions are.
            let mut testing: Option<&std::ops::Range<usize>> = None;
            for at in 0..unit.code.len() {
                if targets[at] {
                    if let Some(known) = flowing {
                        merge(&mut arrivals[at], known, &live[at], |_, _, new| new);
                    }
                    flowing = arrivals[at].clone();
                    testing = loops
                        .binary_search_by_key(&at, |run| run.start)
                        .ok()
                        .map(|found| &loops[found]);
                }
                let Some(mut known) = flowing.take() else { continue };
                note_loop(unit, at, &known, testing);
                let instr = &unit.code[at];
                let ins: Vec<Range> =
                    instr.ins.iter().map(|&arg| self.range(arg, &known)).collect();
                let results = self.results(unit, instr, &ins).into_iter();
                for (&out, range) in
                    instr.outs.iter().zip(results.chain(std::iter::repeat(Range::ANY)))
                {
                    let scalar = unit.is_scalar(Arg::Reg(out), self.heap);
                    let range = range.meet(unit.regs[out as usize].range);
                    known.insert(out, if scalar { range.sized(0, 0) } else { range });
                }
                if let Some(target) = instr.target
                    && let Some(taken) = self.given(unit, instr, &ins, known.clone(), true)
                {
                    let widen = |reg: Reg, old: Range, new: Range| {
                        if target > at || !flow::has(&carried[&target], reg) {
                            return new;
                        }
                        let count = widenings.entry((target, reg)).or_insert(0);
                        *count += 1;
                        let wide =
                            widened(old, new, if *count > WIDENINGS { &[] } else { &thresholds });
                        wide.meet(unit.regs[reg as usize].range).join(new)
                    };
                    again |=
                        merge(&mut arrivals[target], taken, &live[target], widen) && target <= at;
                }
                if instr.forks()
                    || instr
                        .target
                        .is_some_and(|target| testing.is_some_and(|run| run.contains(&target)))
                {
                    testing = None;
                }
                if instr.op != Op::Jump && !instr.ends_play() {
                    flowing = self.given(unit, instr, &ins, known, false);
                }
                unit.code[at].known = ins;
            }
        }
        // An instruction with operands of which nothing is known is one that no play reaches.
        for instr in
            unit.code.iter_mut().filter(|instr| !instr.known.is_empty() || instr.ins.is_empty())
        {
            let summary = self.summary(&instr.op, &instr.known);
            let possible =
                summary.map_or_else(|| possible_effects(instr), |summary| summary.effects);
            instr.ruled_out = instr.ruled_out | (Effects::STOPS | Effects::ROLLS).without(possible);
            // Later passes read a die's faces as one more argument's range.
            instr.known.extend(summary.map(|summary| summary.result));
        }
    }

    fn range(&mut self, arg: Arg, known: &Known) -> Range {
        match arg {
            Arg::Reg(reg) => known.get(&reg).copied().unwrap_or(Range::ANY),
            Arg::Const(word) => {
                *self.constants.entry(word).or_insert_with(|| Range::of(word, self.heap))
            }
        }
    }

    /// The constants that values are tested against, at which bounds are likely to settle.
    fn thresholds(&mut self, unit: &Unit) -> Vec<i128> {
        let tests = unit
            .code
            .iter()
            .filter(|instr| matches!(instr.op, Op::Branch(_) | Op::Apply(Func::Min | Func::Max)));
        let ranges = tests
            .flat_map(|instr| &instr.ins)
            .filter_map(|arg| arg.constant())
            .map(|word| Range::of(word, self.heap));
        let mut thresholds: Vec<i128> = ranges
            .flat_map(|range| [range.low - 1, range.low, range.high + 1])
            .chain([0])
            .collect();
        thresholds.sort_unstable();
        thresholds.dedup();
        thresholds
    }

    /// What is known once a branch is taken or not; none if that cannot be.
    fn given(
        &self,
        unit: &Unit,
        instr: &Instr,
        ins: &[Range],
        mut known: Known,
        taken: bool,
    ) -> Option<Known> {
        if let Op::Branch(cmp) = instr.op
            && instr.ins.iter().all(|&arg| unit.is_scalar(arg, self.heap))
        {
            let cmp = if taken { cmp } else { cmp.negated() };
            for (side, cmp) in [(0, cmp), (1, cmp.mirrored())] {
                let narrowed = ins[side].given(cmp, ins[1 - side])?;
                instr.ins[side].reg().map(|reg| known.insert(reg, narrowed));
            }
        }
        Some(known)
    }

    fn results(&mut self, unit: &Unit, instr: &Instr, ins: &[Range]) -> [Range; 2] {
        let of_unit = self.summary(&instr.op, ins).map(|summary| summary.result);
        let between = |ends: &[Range]| Range::new(ends[0].low, ends[1].high.max(ends[0].low), true);
        let face = |args: &[Range]| of_unit.unwrap_or_else(|| between(args));
        let count = |count: Range| Range::new(count.low.max(0), count.high.max(0), true);
        let first = match instr.op {
            Op::Apply(func) => {
                let scalar = |&out: &Reg| unit.is_scalar(Arg::Reg(out), self.heap);
                Range::after(func, ins, instr.outs.iter().all(scalar))
            }
            Op::Die | Op::DieAgainst(_) => between(ins),
            Op::Coin => Range::new(0, 1, true),
            Op::Shuffle | Op::Coarsen(_) => ins[0],
            Op::Pick | Op::PickWeighted | Op::Choose { .. } | Op::Follow { .. } => ins[0].item(),
            Op::Draw | Op::Next | Op::Pop => {
                return [ins[0].item(), ins[0].sized(ins[0].fewest - 1, ins[0].most - 1)];
            }
            Op::Hand => {
                let (deck, count) = (ins[0], count(ins[1]));
                let rest = deck.sized(deck.fewest - count.high, deck.most - count.low);
                return [deck.sized(count.low, count.high.min(deck.most)), rest];
            }
            Op::Roll(_) => face(&ins[1..]).sized(ins[0].low, ins[0].high),
            Op::Total { fold: Fold::Sum | Fold::KeptSum, .. } => {
                face(&ins[3..]).times(count(ins[2]))
            }
            Op::Total { .. } => Range::new(0, ins[0].high.max(0), true),
            Op::Faces { .. } => face(&ins[1..]).sized(0, INFINITE),
            Op::Deal { .. } => count(Range { low: 0, ..ins[1] }),
            Op::Share => count(Range { low: 0, high: ins[1].high.min(ins[2].high), ..ins[1] }),
            Op::Orders => ins[0].sized(0, 0),
            Op::Over { join, .. } => {
                let each = of_unit.unwrap_or(Range::ANY);
                match join {
                    Join::Add => {
                        Range::after(Func::Add, &[ins[1], each.times(ins[0].size())], true)
                    }
                    Join::Min | Join::Max => ins[1].join(each),
                    Join::Items => {
                        ins[1].join(each).sized(ins[1].fewest, ins[1].most + ins[0].most)
                    }
                }
            }
            _ => of_unit.unwrap_or(Range::ANY),
        };
        [first, Range::ANY]
    }
}

/// The effects that the ranges of its operands leave to an instruction that runs no unit.
fn possible_effects(instr: &Instr) -> Effects {
    let (a, b) = (instr.known(0), instr.known(1));
    let in_list = |index: Range| index.is_whole_from(0) && index.high < a.fewest;
    let has_faces = |low: Range, high: Range| high.whole && high.low >= low.high;
    let safe = match instr.op {
        Op::Apply(Func::Div | Func::FloorDiv | Func::Rem) => b.low > 0 || b.high < 0,
        Op::Apply(Func::Pow) => b.is_whole_from(0) || b.whole && a.low > 0,
        Op::Apply(Func::Require(need)) => {
            a.whole && a.low.max(i64::MIN.into()) >= need.least().into()
        }
        Op::Apply(Func::Index | Func::SetIndex) => in_list(b),
        Op::Apply(Func::Slice) => in_list(b) && in_list(instr.known(2)),
        Op::Pick | Op::Draw => a.fewest >= 1,
        Op::Coin => a.low >= 0 && b.low >= a.high.max(1),
        Op::Roll(Source::Uniform) | Op::Faces { source: Source::Uniform, .. }
            if has_faces(b, instr.known(2)) =>
        {
            return Effects::ROLLS;
        }
        Op::Total { .. } if has_faces(instr.known(3), instr.known(4)) => return Effects::ROLLS,
        Op::Roll(_) | Op::Faces { .. } | Op::Total { .. } => {
            return Effects::ROLLS | Effects::FAULTS;
        }
        _ => false,
    };
    if safe { Effects::ALL.without(Effects::FAULTS) } else { Effects::ALL }
}

/// Records what a loop knows at its head, and which registers its opening tests leave bounded.
fn note_loop(unit: &mut Unit, at: usize, known: &Known, testing: Option<&std::ops::Range<usize>>) {
    let Some(start) = testing.map(|run| run.start) else { return };
    let Op::Head(head) = &mut unit.code[start].op else { return };
    if at == start {
        head.at_head = known.iter().map(|(&reg, &range)| (reg, range)).collect();
        head.bounded.clear();
    }
    for (reg, _) in &head.at_head {
        let range = known.get(reg).copied().unwrap_or(Range::ANY);
        let sized =
            range.most < INFINITE || matches!(unit.regs[*reg as usize].kind, Kind::Tuple(_));
        if range.has_bounds() && range.whole && sized && !head.bounded.contains(reg) {
            head.bounded.push(*reg);
        }
    }
}

/// Joins what arrives at an instruction with what arrived before, and says whether that grew.
fn merge(
    arrived: &mut Option<Known>,
    known: Known,
    live: &[Reg],
    mut grow: impl FnMut(Reg, Range, Range) -> Range,
) -> bool {
    let of = |reg: &Reg| known.get(reg).copied().unwrap_or(Range::ANY);
    let Some(arrived) = arrived else {
        *arrived = Some(live.iter().map(|reg| (*reg, of(reg))).collect());
        return true;
    };
    let mut grew = false;
    for (reg, old) in arrived {
        let new = old.join(of(reg));
        if new != *old {
            (*old, grew) = (grow(*reg, *old, new), true);
        }
    }
    grew
}

fn widened(old: Range, new: Range, thresholds: &[i128]) -> Range {
    let below = thresholds
        .iter()
        .rev()
        .find(|&&threshold| threshold <= new.low)
        .map_or(-INFINITE, |&low| low);
    let above =
        thresholds.iter().find(|&&threshold| threshold >= new.high).map_or(INFINITE, |&high| high);
    Range {
        low: if new.low < old.low { below } else { old.low },
        high: if new.high > old.high { above } else { old.high },
        whole: new.whole,
        fewest: if new.fewest < old.fewest { 0 } else { old.fewest },
        most: if new.most > old.most { INFINITE } else { old.most },
    }
}
