//! Liveness for the items of a list. Where a loop with chance in it reads a list only at places that
//! follow from its counter, and nothing reads it afterwards, each item is set to 0 after its last
//! reading. Plays that differ only in what is behind them then merge.
//!
//! ```text
//! row = [if row[i] == row[(i + 1) % n] { d2 } else { row[i] } for i in 0..n - 1]
//! ```

use foldhash::HashMap;

use crate::analysis::turns::{Driver, Turns};
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Func, Heap, Word, is_small};

const MOST_TURNS: Word = 256;
/// How many instructions deep a place may be computed.
const DEEPEST: usize = 6;

pub fn apply(unit: &mut Unit, heap: &mut Heap) -> usize {
    if !unit.code.iter().any(|instr| instr.applies(Func::Index) && instr.reads().count() == 2) {
        return 0;
    }
    let (defs, live) = (Defs::of(unit), flow::liveness(unit));
    let mut added: HashMap<usize, Vec<Instr>> = HashMap::default();
    for run in &defs.loops.all {
        let rolls =
            !defs.forks_in(run.clone()).is_empty() && defs.choices_in(run.clone()).is_empty();
        let Some(turns) = Turns::of(unit, &defs, run).filter(|_| rolls) else { continue };
        let Driver::Counter { counter, step, .. } = turns.driver else { continue };
        let ways_out =
            run.clone().flat_map(|at| unit.successors(at)).filter(|to| !run.contains(to));
        let read_later: Vec<Reg> = ways_out.flat_map(|to| live[to].iter().copied()).collect();
        for &list in live[run.start].iter().filter(|reg| !read_later.contains(reg)) {
            if matches!(unit.kind(list), Kind::List(item) if item.is_scalar())
                && let Some(lasts) = last_turns(unit, &defs, &turns, list, heap)
            {
                let lasts = heap.collect(lasts, false);
                let ins = [Arg::Reg(list), Arg::Const(heap.keep(lasts)), Arg::Reg(counter)];
                let forget = Instr::new(Op::Forget, &[list], &ins, unit.code[step].span);
                added.entry(step).or_default().push(forget);
            }
        }
        // Where a turn can go by without a roll, plays need only merge before each.
        let forks = defs.forks_in(run.clone());
        let is_own = |&at: &usize| defs.loops.around(at).next().as_ref() == Some(run);
        if added.contains_key(&step)
            && forks.iter().all(|at| is_own(at) && !defs.dominates(*at, step))
        {
            for &at in forks {
                let merge =
                    Instr::new(Op::Merge { begins_stage: false }, &[], &[], unit.code[at].span);
                added.entry(at).or_default().push(merge);
            }
        }
    }
    unit.rewrite(|at, instr, code| {
        code.extend(added.get(&at).into_iter().flatten().cloned().chain([instr]))
    });
    added.len()
}

/// By place in the list, what the counter is when it is last read.
fn last_turns(
    unit: &Unit,
    defs: &Defs,
    turns: &Turns,
    list: Reg,
    heap: &mut Heap,
) -> Option<Vec<Word>> {
    let Driver::Counter { counter, bound, past, step } = turns.driver else { return None };
    let small = |arg: Arg| arg.constant().filter(|&word| is_small(word));
    let (first, end) = (small(turns.start(unit, defs)?)?, small(bound)? + past);
    let reads = defs.reads_in(list, turns.run.clone());
    let fits = |&at: &usize| at < step && unit.code[at].applies(Func::Index);
    if end - first > MOST_TURNS
        || defs.is_written_in(list, turns.run.clone())
        || !reads.iter().all(fits)
    {
        return None;
    }
    let mut lasts = Vec::new();
    for (turn, &at) in (first..end).flat_map(|turn| reads.iter().map(move |at| (turn, at))) {
        let place = value(
            unit,
            defs,
            (unit.code[at].ins[1], at),
            (counter, turn, &turns.run),
            DEEPEST,
            heap,
        )?;
        // A place that is out of range faults whatever the items are.
        if (0..4 * MOST_TURNS).contains(&place) {
            lasts.resize(lasts.len().max(place as usize + 1), first);
            lasts[place as usize] = turn;
        } else if is_small(place) && place > 0 {
            return None;
        }
    }
    (!lasts.is_empty()).then_some(lasts)
}

/// What an operand is in one turn, if that follows from the counter alone.
fn value(
    unit: &Unit,
    defs: &Defs,
    (arg, at): (Arg, usize),
    now @ (counter, turn, run): (Reg, Word, &std::ops::Range<usize>),
    depth: usize,
    heap: &mut Heap,
) -> Option<Word> {
    match arg {
        Arg::Const(word) => return Some(word),
        Arg::Reg(reg) if reg == counter => return Some(turn),
        Arg::Reg(_) => {}
    }
    let write = defs
        .reaching(arg, at)
        .filter(|&write| run.contains(&write) && defs.dominates(write, at))?;
    let (Op::Apply(func), ins, depth) =
        (&unit.code[write].op, &unit.code[write].ins, depth.checked_sub(1)?)
    else {
        return None;
    };
    let operands =
        ins.iter().map(|&arg| value(unit, defs, (arg, write), now, depth, heap).map(Arg::Const));
    let operands: Vec<Arg> = operands.collect::<Option<_>>()?;
    Arg::folded(*func, &operands, heap)?.constant()
}
