//! A wide die that moves a number anywhere between itself and a fixed end is rolled a step at a
//! time: stop here, or go one further. Plays from different starts then share their steps, so the
//! work grows with the number of places and not with its square.
//!
//! ```text
//! while at < 100000 { at += d(100000 - at) }
//! ```

use foldhash::HashMap;

use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Kind, LoopKind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func};

/// With fewer faces than this, a move for each costs less.
const WIDE: i128 = 64;

/// The number in `mover` goes to one of `first..=end`, where `first` is itself plus `offset`.
#[derive(Clone, Copy)]
struct Stride {
    mover: Reg,
    offset: i64,
    end: i64,
    step: i64,
}

pub fn apply(unit: &mut Unit) -> usize {
    if unit.decides() {
        return 0;
    }
    let (defs, live) = (Defs::of(unit), flow::liveness(unit));
    let found = (0..unit.code.len()).filter_map(|at| Some((at, stride(unit, &defs, &live, at)?)));
    let found: HashMap<usize, (Stride, Option<usize>)> = found.collect();
    let absorbed: Vec<usize> = found.values().filter_map(|stride| stride.1).collect();
    unit.expand(|at, _, code| {
        let Some(&(Stride { mover, offset, end, step }, _)) = found.get(&at) else {
            return absorbed.contains(&at);
        };
        let here = Arg::Reg(mover);
        code.update(mover, Func::Add, &[here, Arg::Const(offset)]);
        let labels = code.begin_loop(LoopKind::Counted);
        let beyond = Arg::Const(end + step);
        let places =
            code.number(Func::Sub, &if step > 0 { [beyond, here] } else { [here, beyond] });
        let stops = code.produce(Op::Coin, &[Arg::ONE, places], &Kind::Bool);
        code.branch(stops, Cmp::Ne, Arg::ZERO, labels.1);
        code.update(mover, Func::Add, &[here, Arg::Const(step)]);
        code.end_loop(labels);
        true
    });
    found.len()
}

/// For a die, with the place of the instruction that applies it to the number, if that is another.
fn stride(
    unit: &Unit,
    defs: &Defs,
    live: &[flow::Regs],
    at: usize,
) -> Option<(Stride, Option<usize>)> {
    let die = Some(&unit.code[at])
        .filter(|instr| instr.op == Op::Die && defs.loops.around(at).next().is_some())?;
    let small = |arg: Arg| arg.constant().filter(|word| word.abs() < 1 << 40);
    let (low, face, next) = (small(die.ins[0])?, Arg::Reg(die.outs[0]), &unit.code[at + 1]);
    (die.known(1).high - i128::from(low) >= WIDE).then_some(())?;
    let is_absorbed = next.ins.contains(&face)
        && next.outs != die.outs
        && defs.jumps_to(at + 1).is_empty()
        && !flow::has(&flow::live_after(unit, live, at + 1), die.outs[0]);
    let (mover, sign, own) = match (&next.op, &next.outs[..], &next.ins[..]) {
        (Op::Apply(Func::Copy), &[out], _) if is_absorbed => (out, 1, 0),
        (Op::Apply(Func::Add), &[out], ins) if is_absorbed && ins.contains(&Arg::Reg(out)) => {
            (out, 1, 1)
        }
        (Op::Apply(Func::Sub), &[out], &[from, _]) if is_absorbed && from == Arg::Reg(out) => {
            (out, -1, 1)
        }
        _ => (die.outs[0], 1, 0),
    };
    // The highest face, as a multiple of the number plus a constant.
    let here = Arg::Reg(mover);
    let made = defs
        .reaching(die.ins[1], at)
        .filter(|&made| defs.unchanged(here, made, at))
        .map(|made| &unit.code[made]);
    let (times, plus) = match made.map(|made| (&made.op, &made.ins[..])) {
        _ if die.ins[1] == here => (1, 0),
        Some((Op::Apply(Func::Sub), &[a, b])) if b == here => (-1, small(a)?),
        Some((Op::Apply(Func::Sub), &[a, b])) if a == here => (1, -small(b)?),
        Some((Op::Apply(Func::Add), &[a, b] | &[b, a])) if a == here => (1, small(b)?),
        _ => return None,
    };
    let stride = match (own, own + sign * times) {
        (1, 0) => Stride { mover, offset: sign * low, end: sign * plus, step: sign },
        (0, 1) => Stride { mover, offset: plus, end: low, step: -1 },
        _ => return None,
    };
    Some((stride, (mover != die.outs[0]).then_some(at + 1)))
}
