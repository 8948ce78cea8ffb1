//! Working out bounds on every value. They prove that operations cannot fault, that caps are
//! safe, and that a loop has only so many states.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::flow;
use super::interval::{INFINITE, Range};
use crate::ir::{Arg, Fold, Instr, LoopKind, Op, Reg, Source, Unit, UnitId};
use crate::runtime::{Func, Heap, Word};
use crate::tree::Kind;

/// How often a bound at a loop's head may move to the next constant before it is given up.
const WIDENINGS: u32 = 8;

type Known = BTreeMap<Reg, Range>;

/// What the units that roll a die need to know of it.
#[derive(Clone, Copy)]
struct Summary {
    result: Range,
    harmless: bool,
}

/// Fills in `known`, `risky` and what loops know.
pub fn annotate(units: &mut [Unit], heap: &Heap) {
    let mut summaries = HashMap::default();
    for id in 0..units.len() {
        summarise(units, id, &mut summaries, heap);
    }
}

fn summarise(
    units: &mut [Unit],
    id: UnitId,
    summaries: &mut HashMap<UnitId, Summary>,
    heap: &Heap,
) {
    if summaries.contains_key(&id) {
        return;
    }
    let dice: Vec<UnitId> = units[id].code.iter().filter_map(die_of).collect();
    dice.into_iter().for_each(|die| summarise(units, die, summaries, heap));
    let unit = &mut units[id];
    Analysis { heap, summaries, constants: HashMap::default() }.run(unit);
    let ends = unit.code.iter().filter(|instr| instr.op == Op::End);
    let result = ends.map(|end| end.known(0)).reduce(Range::join).unwrap_or(Range::ANY);
    let harms = |instr: &Instr| {
        instr.risky
            || instr.ends_play() && instr.op != Op::End
            || instr.loop_kind() == Some(LoopKind::Open)
    };
    summaries.insert(id, Summary { result, harmless: !unit.code.iter().any(harms) });
}

fn die_of(instr: &Instr) -> Option<UnitId> {
    match instr.op {
        Op::Total { source: Source::Unit(die), .. }
        | Op::Faces { source: Source::Unit(die), .. } => Some(die),
        _ => None,
    }
}

struct Analysis<'a> {
    heap: &'a Heap,
    summaries: &'a HashMap<UnitId, Summary>,
    constants: HashMap<Word, Range>,
}

impl Analysis<'_> {
    fn run(&mut self, unit: &mut Unit) {
        let (live, loops, targets) =
            (flow::liveness(unit), flow::loops(unit), flow::jump_targets(unit));
        let carried: HashMap<usize, _> =
            loops.iter().map(|run| (run.start, flow::carried(unit, &live, run))).collect();
        let thresholds = self.thresholds(unit);
        let mut arrivals: Vec<Option<Known>> = vec![None; unit.code.len()];
        let mut widenings: HashMap<(usize, Reg), u32> = HashMap::default();
        let mut again = true;
        while std::mem::take(&mut again) {
            let mut flowing = Some(live[0].iter().map(|&reg| (reg, Range::ANY)).collect::<Known>());
            // The loop whose opening tests these instructions are.
            let mut testing: Option<&std::ops::Range<usize>> = None;
            for at in 0..unit.code.len() {
                if targets[at] {
                    if let Some(known) = flowing {
                        merge(&mut arrivals[at], known, &live[at], |_, _, new| new);
                    }
                    flowing = arrivals[at].clone();
                    testing = loops.iter().find(|run| run.start == at);
                }
                let Some(mut known) = flowing.take() else { continue };
                note_loop(unit, at, &known, testing);
                let instr = &unit.code[at];
                let ins: Vec<Range> =
                    instr.ins.iter().map(|&arg| self.range(arg, &known)).collect();
                for (&out, range) in instr.outs.iter().zip(self.results(unit, instr, &ins)) {
                    let scalar = unit.is_scalar(Arg::Reg(out), self.heap);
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
                        widened(old, new, if *count > WIDENINGS { &[] } else { &thresholds })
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
        let open = unit.code.iter().any(|instr| instr.loop_kind() == Some(LoopKind::Open));
        for instr in &mut unit.code {
            instr.risky = self.may_fault(instr, open);
            // Later passes read a die's faces as one more argument's range.
            if let Some(die) = die_of(instr).filter(|_| !instr.known.is_empty()) {
                instr.known.push(self.summaries[&die].result);
            }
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

    fn results(&self, unit: &Unit, instr: &Instr, ins: &[Range]) -> [Range; 2] {
        let face = |source: Source, args: &[Range]| match source {
            Source::Uniform => Range::new(args[0].low, args[1].high.max(args[0].low), true),
            Source::Unit(die) => self.summaries[&die].result,
            Source::Deck => args[0],
        };
        let up_to = |count: Range| Range::new(0, count.high.max(0), true);
        let first = match instr.op {
            Op::Apply(func) => Range::after(
                func,
                ins,
                instr.outs.iter().all(|&out| unit.is_scalar(Arg::Reg(out), self.heap)),
            ),
            Op::Die | Op::DieAgainst(_) => face(Source::Uniform, ins),
            Op::Coin => Range::new(0, 1, true),
            Op::Orders => ins[0].sized(0, 0),
            Op::Pick | Op::PickWeighted | Op::Choose { .. } => ins[0].item(),
            Op::Draw => return [ins[0].item(), ins[0].sized(0, ins[0].most)],
            Op::Total { source, fold: Fold::Sum | Fold::KeptSum, .. } => face(source, &ins[3..])
                .times(Range::new(ins[2].low.max(0), ins[2].high.max(0), true)),
            Op::Total { .. } => up_to(ins[0]),
            Op::Faces { source, .. } => face(source, &ins[1..]).sized(0, INFINITE),
            Op::Deal { .. } => up_to(ins[1]),
            _ => Range::ANY,
        };
        [first, Range::ANY]
    }

    /// `open` says that the unit has a loop without a bound, in which a product that no answer
    /// reads would be a state for ever.
    fn may_fault(&self, instr: &Instr, open: bool) -> bool {
        let (a, b) = (instr.known(0), instr.known(1));
        let sound = |source: Source, sides: Range| match source {
            Source::Uniform => sides.is_whole_from(1),
            Source::Unit(die) => self.summaries[&die].harmless,
            Source::Deck => true,
        };
        match instr.op {
            Op::Apply(func @ (Func::Add | Func::Sub | Func::Mul | Func::Abs | Func::Sum))
                if !instr.known.is_empty() =>
            {
                let result = Range::after(func, &instr.known, true);
                let fits = result.low >= i64::MIN.into() && result.high <= i64::MAX.into();
                let grows = func == Func::Mul
                    && (instr.reads().count() == 2 || instr.reads().any(|reg| instr.outs == [reg]));
                let bounded =
                    instr.known.iter().all(|range| range.has_bounds() && range.most < INFINITE);
                !fits && (bounded || grows && !open)
            }
            _ if !instr.risky => false,
            Op::Apply(Func::Div | Func::FloorDiv | Func::Rem) => b.low <= 0 && b.high >= 0,
            Op::Apply(Func::Require(need)) => {
                !a.whole || a.low.max(i64::MIN.into()) < need.least().into()
            }
            Op::Apply(Func::Index | Func::SetIndex) => !(b.is_whole_from(0) && b.high < a.fewest),
            Op::Apply(Func::Push | Func::Insert) => !instr.known(2).is_whole_from(0),
            Op::Apply(Func::ToBag | Func::Highest | Func::Lowest) => !b.is_whole_from(0),
            Op::Apply(Func::Range) => !(a.whole && b.whole),
            Op::Apply(Func::Least | Func::Greatest | Func::Last) | Op::Pick | Op::Draw => {
                a.fewest < 1
            }
            Op::Coin => !(a.low >= 0 && b.low >= a.high.max(1)),
            Op::Total { source, .. } => !sound(source, instr.known(4)),
            Op::Faces { source, .. } => !sound(source, instr.known(2)),
            _ => true,
        }
    }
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
        let range = known[reg];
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
