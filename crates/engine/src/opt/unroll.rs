//! Writing a short loop out turn by turn, where its turns make or read pools that other passes
//! can then tell apart.
//!
//! ```text
//! [roll(6, d20) for player in 1..2]         # two pools
//! [hand.count(suit) for suit in 1..4]       # four counts of one hand
//! ```

use foldhash::HashMap;

use super::{Optimiser, maps};
use crate::analysis::turns::{self, Driver, Turns};
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Op, Unit};
use crate::runtime::{Func, Heap, Word, is_small};

const MOST_TURNS: usize = 64;
const MOST_INSTRUCTIONS: usize = 3_000;

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if unit.code.iter().all(|instr| instr.loop_kind().is_none()) {
        return 0;
    }
    let (defs, dealt, old) = (Defs::of(unit), turns::dealt(unit), unit.clone());
    let (mut found, mut done_to, mut length) = (HashMap::default(), 0, unit.code.len());
    for run in &defs.loops.all {
        let Some(turns) = Turns::of(unit, &defs, run).filter(|_| run.start >= done_to) else {
            continue;
        };
        let Some(values) = values(unit, &defs, &turns, &optimiser.heap) else { continue };
        if length + values.len() * run.len() <= MOST_INSTRUCTIONS
            && pays(unit, &defs, &turns, &dealt)
        {
            (length, done_to) = (length + values.len() * run.len(), run.end);
            found.insert(run.start, (turns, values));
        }
    }
    unit.expand(|at, _, code| {
        let Some((turns, values)) = found.get(&at) else { return false };
        for &value in values {
            let (Driver::Items { item: reg, .. } | Driver::Counter { counter: reg, .. }) =
                turns.driver;
            code.assign(reg, value);
            maps::copy_turn(code, &old, turns.body(), |_, _| false);
        }
        code.code.push(Instr::jump(Op::Jump, &[], turns.exit, code.span));
        true
    })
}

/// What the item or the counter is in each turn.
fn values(unit: &Unit, defs: &Defs, turns: &Turns, heap: &Heap) -> Option<Vec<Arg>> {
    let values: Vec<Arg> = match (turns.driver, turns.start(unit, defs)?) {
        (Driver::Items { .. }, Arg::Const(list)) => {
            heap.words(list).iter().take(MOST_TURNS + 1).map(|&item| Arg::Const(item)).collect()
        }
        // A list that is written out, of pools.
        (Driver::Items { .. }, list) => {
            let write = defs
                .reaching(list, turns.run.start)
                .filter(|&write| unit.code[write].applies(Func::List))?;
            defs.operands_last(unit, write, turns.run.end - 1)
                .then(|| unit.code[write].ins.clone())?
        }
        (Driver::Counter { bound: Arg::Const(bound), past, .. }, Arg::Const(first))
            if is_small(first) && is_small(bound) =>
        {
            (first..bound + past)
                .take(MOST_TURNS + 1)
                .map(|value: Word| Arg::Const(value))
                .collect()
        }
        _ => return None,
    };
    (values.len() <= MOST_TURNS).then_some(values)
}

fn pays(unit: &Unit, defs: &Defs, turns: &Turns, dealt: &[bool]) -> bool {
    let body = &unit.code[turns.body()];
    let (Driver::Items { item: reg, .. } | Driver::Counter { counter: reg, .. }) = turns.driver;
    if body.iter().any(|instr| instr.decides() || instr.op == Op::Standing) {
        return false;
    }
    let mut varying = vec![reg];
    for instr in body {
        if instr.reads().any(|read| varying.contains(&read)) {
            varying.extend(&instr.outs);
        }
    }
    let (written, varies) = (flow::written(unit, turns.run.clone()), |instr: &Instr| {
        instr.reads().any(|read| varying.contains(&read))
    });
    // A pool that is only ever one value, and that no choice has seen.
    let is_outer_pool = |pool: u32| {
        let write =
            defs.only_write(pool).filter(|_| dealt[pool as usize] && !flow::has(&written, pool));
        write.is_some_and(|write| {
            !unit.code[write..turns.run.start.max(write)].iter().any(Instr::decides)
        })
    };
    dealt[reg as usize]
        || body.iter().any(|instr| match instr.op {
            Op::Apply(Func::Push | Func::Insert) if let Some(item) = instr.ins[1].reg() => {
                dealt[item as usize] && flow::has(&written, item)
            }
            Op::Apply(Func::Count) if let Some(items) = instr.ins[0].reg() => {
                dealt[items as usize]
                    && !flow::has(&written, items)
                    && varies(instr)
                    && !unit.decides()
            }
            Op::Apply(_) | Op::Over { .. } => {
                instr.ins.first().and_then(|first| first.reg()).is_some_and(is_outer_pool)
                    && varies(instr)
            }
            _ => false,
        })
}
