//! Capping numbers that grow without bound, where all that is asked of them is a comparison.
//!
//! ```text
//! d6! + 2 >= 8      # the total stops at 6
//! ```
//!
//! A register's *demand* is a range such that clamping its value to it changes nothing that can be
//! observed. It always touches the range that the value is known to lie in at each use, so a
//! clamped value stays inside that, and the bounds of one operand can be trusted for the other.

use foldhash::HashMap;

use crate::analysis::interval::{INFINITE, Range};
use crate::analysis::{Defs, flow, ranges};
use crate::ir::{Arg, Fold, Instr, Op, Reg, Source, Unit, UnitId};
use crate::ir::{Kind, Span};
use crate::runtime::{Cmp, Func, Heap};

/// Passes after which a demand that still grows is taken to grow for ever.
const PATIENCE: usize = 10;
const LARGEST_DIVISOR: i64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    low: i128,
    high: i128,
}

impl Demand {
    pub const ALL: Demand = Demand { low: -INFINITE, high: INFINITE };
    const NONE: Demand = Demand { low: INFINITE, high: -INFINITE };

    fn new(low: i128, high: i128) -> Demand {
        const EDGE: i128 = 1 << 58;
        let low = if low < -EDGE { -INFINITE } else { low.min(EDGE) };
        Demand { low, high: if high > EDGE { INFINITE } else { high.max(-EDGE).max(low) } }
    }

    fn bounds(self) -> (Option<i64>, Option<i64>) {
        (self.low.try_into().ok(), self.high.try_into().ok())
    }
}

/// The least and the most that each register is held to.
pub type Bounds = HashMap<Reg, (Option<i64>, Option<i64>)>;

#[derive(Default)]
pub struct Caps {
    /// What is demanded of the dice of pools.
    pub dice: HashMap<UnitId, Demand>,
    pub at_choices: Bounds,
}

/// `result` is what is demanded of the unit's own value.
pub fn apply(unit: &mut Unit, result: Demand, heap: &Heap, caps: &mut Caps) -> usize {
    let demands = demands(unit, result, heap);
    let (live, loops) = (flow::liveness(unit), flow::loops(unit));
    let mut altered = vec![false; unit.regs.len()];
    let mut clamps: HashMap<usize, Vec<Instr>> = HashMap::default();
    for run in &loops {
        let (carried, span) = (flow::carried(unit, &live, run), unit.code[run.start].span);
        let Op::Head(head) = &mut unit.code[run.start].op else { continue };
        for &(reg, range) in head.at_head.iter().filter(|entry| flow::has(&carried, entry.0)) {
            if unit.regs[reg as usize].kind != Kind::Number || head.bounded.contains(&reg) {
                continue;
            }
            let (low, high) = demands[reg as usize].bounds();
            let (low, high) =
                (low.filter(|_| range.low == -INFINITE), high.filter(|_| range.high == INFINITE));
            clamps.entry(run.start).or_default().extend(clamps_of(reg, (low, high), span));
            altered[reg as usize] |= low.or(high).is_some();
            if range.whole
                && (low.is_some() || range.low > -INFINITE)
                && (high.is_some() || range.high < INFINITE)
            {
                head.bounded.push(reg);
            }
        }
    }
    // A running total that is written out, and not in a loop.
    let (defs, mut after) = (Defs::of(unit), HashMap::default());
    for (at, instr) in unit
        .code
        .iter()
        .enumerate()
        .filter(|(_, instr)| instr.applies(Func::Add) && instr.reads().count() == 2)
    {
        let (out, range) =
            (instr.outs[0], Range::after(Func::Add, &[instr.known(0), instr.known(1)], true));
        if defs.only_write(out).is_some()
            && defs
                .reads(out)
                .last()
                .is_some_and(|&read| !defs.forks_in(at..read.max(at)).is_empty())
        {
            let (low, high) = demands[out as usize].bounds();
            let bounds = (
                low.filter(|&low| range.low < low.into()),
                high.filter(|&high| range.high > high.into()),
            );
            altered[out as usize] |= bounds != (None, None);
            after.insert(at, clamps_of(out, bounds, instr.span));
        }
    }
    for instr in &mut unit.code {
        let demand = instr.outs.first().map_or(Demand::ALL, |&out| demands[out as usize]);
        let (of_die, differs) = cap_pool(instr, demand);
        instr.outs.iter().take(1).for_each(|&out| altered[out as usize] |= differs);
        // Pools that share a die get the cap that suits them all.
        if let Some(die) = instr.op.unit().filter(|_| !matches!(instr.op, Op::Deal { .. })) {
            let all = caps.dice.entry(die).or_insert(of_die);
            *all = Demand { low: all.low.min(of_die.low), high: all.high.max(of_die.high) };
        }
    }
    let capped = altered.iter().filter(|&&altered| altered).count();
    spread(unit, &mut altered);
    // A strategy is looked up by state, so every slice must hold these at the same values.
    for (at, instr) in
        unit.code.iter().enumerate().filter(|(_, instr)| matches!(instr.op, Op::Choose { .. }))
    {
        for &reg in live[at]
            .iter()
            .filter(|&&reg| altered[reg as usize] && unit.regs[reg as usize].kind == Kind::Number)
        {
            let bounds = demands[reg as usize].bounds();
            caps.at_choices.insert(reg, bounds);
            clamps.entry(at).or_default().extend(clamps_of(reg, bounds, instr.span));
        }
    }
    unit.rewrite(|at, instr, code| {
        let site = if matches!(instr.op, Op::Choose { .. }) {
            Some(at)
        } else {
            instr.target.filter(|&head| head <= at)
        };
        code.extend(site.and_then(|site| clamps.get(&site)).into_iter().flatten().cloned());
        code.push(instr);
        code.extend(after.remove(&at).into_iter().flatten());
    });
    capped
}

/// Takes out the clamps that can change nothing, so that code mentions a register only if it needs it.
pub fn drop_idle(unit: &mut Unit, units: &[Unit], heap: &Heap) {
    let mut known = unit.clone();
    ranges::annotate(&mut known, units, heap);
    let is_idle = |instr: &Instr| {
        let (value, bound) = (instr.known(0), instr.known(1));
        match (&instr.op, &instr.outs[..], &instr.ins[..]) {
            (Op::Apply(func), &[out], &[Arg::Reg(reg), Arg::Const(_)])
                if out == reg && known.kind(reg).is_scalar() =>
            {
                *func == Func::Min && value.high <= bound.low && bound.has_bounds()
                    || *func == Func::Max && value.low >= bound.high && bound.has_bounds()
            }
            _ => false,
        }
    };
    unit.rewrite(|at, instr, code| code.extend((!is_idle(&known.code[at])).then_some(instr)));
}

pub fn clamp(to: Reg, from: Reg, func: Func, bound: i64, span: Span) -> Instr {
    let instr = Instr::compute(func, to, &[Arg::Reg(from), Arg::Const(bound)], span);
    Instr { known: vec![Range::ANY, Range::exactly(bound)], ..instr }
}

fn clamps_of(
    reg: Reg,
    (low, high): (Option<i64>, Option<i64>),
    span: Span,
) -> impl Iterator<Item = Instr> {
    [(Func::Max, low), (Func::Min, high)]
        .into_iter()
        .filter_map(move |(func, bound)| Some(clamp(reg, reg, func, bound?, span)))
}

/// Passes a demand on to a pool. Gives that on its die, and whether its result may then differ.
fn cap_pool(instr: &mut Instr, demand: Demand) -> (Demand, bool) {
    let face = instr.known(instr.ins.len());
    let Some(high) = demand.bounds().1.filter(|_| demand != Demand::NONE) else {
        return (Demand::ALL, false);
    };
    match &mut instr.op {
        Op::Total { fold: Fold::LargestSet { cap } | Fold::LongestStraight { cap }, .. } => {
            *cap = high.max(1) as u64;
            (Demand::ALL, true)
        }
        Op::Total { source: Source::Unit(_), .. } if face.low >= 0 && face.high == INFINITE => {
            (Demand::new(-INFINITE, face.low.max(high.into())), true)
        }
        Op::Faces { source: Source::Unit(_), itemwise: true } if !face.has_bounds() => {
            (demand, true)
        }
        _ => (Demand::ALL, false),
    }
}

/// Marks what is computed from altered registers.
fn spread(unit: &Unit, altered: &mut [bool]) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for instr in &unit.code {
            if instr.reads().any(|reg| altered[reg as usize]) {
                instr.outs.iter().for_each(|&out| {
                    changed |= !std::mem::replace(&mut altered[out as usize], true)
                });
            }
        }
    }
}

fn demands(unit: &Unit, result: Demand, heap: &Heap) -> Vec<Demand> {
    let mut demands = vec![Demand::NONE; unit.regs.len()];
    for pass in 0.. {
        let mut changed = false;
        for instr in unit.code.iter().rev() {
            let out = if instr.op == Op::End {
                result
            } else {
                instr.outs.first().map_or(Demand::ALL, |&out| demands[out as usize])
            };
            let scalar = instr.ins.iter().take(2).all(|&arg| unit.is_scalar(arg, heap));
            for (index, reg) in
                instr.ins.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.reg()?)))
            {
                let Some(asked) = demand_on(instr, index, out, scalar) else { continue };
                let (old, known) = (demands[reg as usize], instr.known(index));
                let mut new = Demand::new(
                    old.low.min(asked.low).min(known.high),
                    old.high.max(asked.high).max(known.low),
                );
                if pass > PATIENCE && old != Demand::NONE {
                    new.low = if new.low < old.low { -INFINITE } else { new.low };
                    new.high = if new.high > old.high { INFINITE } else { new.high };
                }
                changed |= std::mem::replace(&mut demands[reg as usize], new) != new;
            }
        }
        if !changed {
            break;
        }
    }
    demands
}

/// What an instruction demands of one argument, given the demand `out` on its result.
fn demand_on(instr: &Instr, index: usize, out: Demand, scalar: bool) -> Option<Demand> {
    let other = instr.known(usize::from(index == 0));
    let passed = |low: i128, high: i128| (out != Demand::NONE).then(|| Demand::new(low, high));
    // An open side of a demand stays open, whatever is added.
    let shifted = |bound: i128, by: i128| if bound.abs() == INFINITE { bound } else { bound + by };
    match instr.op {
        Op::Branch(cmp) | Op::Apply(Func::Compare(cmp)) if scalar => {
            let cmp = if index == 0 { cmp } else { cmp.mirrored() };
            let (under, over) =
                (!matches!(cmp, Cmp::Le | Cmp::Gt), !matches!(cmp, Cmp::Lt | Cmp::Ge));
            Some(Demand::new(other.low - i128::from(under), other.high + i128::from(over)))
        }
        Op::Deal { .. } if index == 0 || index == 2 => None,
        Op::Apply(Func::Size) => None,
        _ if instr.is_risky() => Some(Demand::ALL),
        Op::End | Op::Apply(Func::Copy | Func::Reverse) => passed(out.low, out.high),
        Op::Apply(Func::Index) if index == 0 => passed(out.low, out.high),
        Op::Apply(Func::Count) if index == 1 && instr.known(1).most == 0 => {
            Some(Demand::new(other.low - 1, other.high + 1))
        }
        Op::Apply(Func::Add) => {
            passed(shifted(out.low, -other.high), shifted(out.high, -other.low))
        }
        Op::Apply(Func::Sub) if index == 0 => {
            passed(shifted(out.low, other.low), shifted(out.high, other.high))
        }
        Op::Apply(Func::Sub) => {
            passed(shifted(-out.high, other.low), shifted(-out.low, other.high))
        }
        Op::Apply(Func::Div | Func::FloorDiv)
            if let (0, Arg::Const(by @ 1..=LARGEST_DIVISOR)) = (index, instr.ins[1]) =>
        {
            passed(out.low * i128::from(by), out.high * i128::from(by))
        }
        Op::Apply(Func::Floor | Func::Ceil) => passed(out.low, out.high),
        Op::Apply(Func::Mul)
            if instr.known(0).is_whole_from(0) && instr.known(1).is_whole_from(0) =>
        {
            passed(-INFINITE, out.high.max(1))
        }
        Op::Apply(Func::Min) if scalar => passed(out.low.min(other.high), out.high.min(other.high)),
        Op::Apply(Func::Max) if scalar => passed(out.low.max(other.low), out.high.max(other.low)),
        _ => Some(Demand::ALL),
    }
}
