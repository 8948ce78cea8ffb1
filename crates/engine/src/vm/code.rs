//! Units made ready to run: operands as slots, and what each place keeps of the state.

use foldhash::HashMap;
use oddsmith_core::Stage;

use super::memo;
use crate::analysis::flow;
use crate::ir::Kind;
use crate::ir::{Arg, Instr, LoopKind, Op, Reg, Unit};
use crate::runtime::{Cmp, FEW, Func, Heap, Word};

/// An index into a frame, which holds constants as well as registers.
pub type Slot = u32;

/// `fast[n]` and `places[n]` both describe `unit.code[n]`.
#[derive(Clone)]
pub struct Code {
    pub unit: Unit,
    pub fast: Vec<Fast>,
    pub places: Vec<Place>,
    /// A fresh frame.
    pub frame: Vec<Word>,
    pub params: Vec<Slot>,
    pub size: Size,
    /// How many tables of results it has.
    pub memos: usize,
}

/// How many states a unit may have, as far as can be proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Finite,
    Unknown,
    Infinite,
}

/// The commonest instructions, result first. Jumps have their target last.
#[derive(Clone, Copy, Debug)]
pub enum Fast {
    Copy(Slot, Slot),
    Add(Slot, Slot, Slot),
    Sub(Slot, Slot, Slot),
    Mul(Slot, Slot, Slot),
    Min(Slot, Slot, Slot),
    Max(Slot, Slot, Slot),
    Rem(Slot, Slot, Slot),
    Compare(Cmp, Slot, Slot, Slot),
    /// The test and the two values are in the place.
    Select(Slot),
    /// With the least number that will do.
    Require(Slot, i8),
    Size(Slot, Slot),
    Index(Slot, Slot, Slot),
    /// The item, the rest, the list, and where to go if that is empty.
    Next(Slot, Slot, Slot, u32),
    Pop(Slot, Slot, Slot),
    Apply(Func),
    Jump(u32),
    /// A jump to where running stops anyway.
    Leave(u32),
    /// A `Size` together with the next instruction, which tests it against 0.
    IfEmpty(Slot, u32),
    /// An `Insert` of one item together with the next instruction, which keeps the highest alone:
    /// the result, the bag and the item.
    KeepHighest(Slot, Slot, Slot),
    IfLess(Slot, Slot, u32),
    IfNotLess(Slot, Slot, u32),
    IfEqual(Slot, Slot, u32),
    IfNotEqual(Slot, Slot, u32),
    /// The head of a loop without chance in it.
    Turn,
    /// The same inside runs that may be recalled, with the place where the outermost ends.
    TurnInRun(u32),
    /// The head of a loop with chance in it, where plays merge.
    Merge,
    Die,
    Draw,
    Urn,
    /// A fork whose branches are in a table.
    Table,
    /// With its table, and the place of its `Remember`.
    Recall(u32, u32),
    Remember(u32),
    /// Always the same end.
    FixedEnd,
    Other,
}

#[derive(Clone, Default)]
pub struct Place {
    pub ins: Box<[Slot]>,
    pub outs: Box<[Slot]>,
    /// The state here, if play can be stopped here.
    pub state: Box<[Held]>,
    /// The same if it is a few scalars, made up with zeros.
    pub few: Option<[Slot; FEW]>,
    /// For a choice, whether its state holds all that the head of its loop does.
    pub sees_all: bool,
    /// What one branch of a fork may overwrite that the next needs.
    pub saved: Box<[Slot]>,
    /// For a draw, whether anything reads the bag that it leaves.
    pub uses_rest: bool,
    pub stage: Stage,
    pub features: usize,
}

#[derive(Clone, Copy)]
pub struct Held {
    pub reg: Reg,
    pub slot: Slot,
    pub inline: bool,
    pub compound: bool,
    /// Its place among the features. A collection has two: its size and its sum.
    pub feature: Option<u16>,
}

pub fn assemble(units: Vec<Unit>, heap: &Heap) -> Vec<Code> {
    units.into_iter().map(|unit| Code::of(unit, heap)).collect()
}

impl Code {
    fn of(unit: Unit, heap: &Heap) -> Code {
        let (live, loops, writes) =
            (flow::liveness(&unit), flow::loops(&unit), flow::write_counts(&unit));
        let (mut frame, mut slots) = (Vec::new(), HashMap::default());
        let mut slot = |arg: Arg| {
            *slots.entry(arg).or_insert_with(|| {
                frame.push(arg.constant().unwrap_or(0));
                frame.len() as Slot - 1
            })
        };
        let mut last_write = vec![0; unit.regs.len()];
        for (at, instr) in unit.code.iter().enumerate() {
            instr.outs.iter().for_each(|&out| last_write[out as usize] = at);
        }
        let compound = |reg: Reg| !unit.is_scalar(Arg::Reg(reg), heap);
        let (mut fast, mut places) = (Vec::new(), Vec::new());
        // The outermost loop that this is in, and the registers that it carries.
        let (mut phase, mut phase_end, mut carried) = (0, 0, Vec::new());
        for (at, instr) in unit.code.iter().enumerate() {
            let own_loop = instr.loop_kind().and_then(|_| loops.iter().find(|run| run.start == at));
            if at == phase_end || at > phase_end && own_loop.is_some() {
                (phase, phase_end) = (phase + 1, own_loop.map_or(phase_end, |run| run.end));
                carried = own_loop.map(|run| flow::carried(&unit, &live, run)).unwrap_or_default();
                carried.truncate(64);
            }
            let width = |regs: &[Reg]| {
                regs.iter().map(|&reg| 1 + usize::from(compound(reg))).sum::<usize>()
            };
            let stops = at == 0
                || instr.forks()
                || instr.loop_kind().is_some()
                || matches!(instr.op, Op::Merge { .. });
            let held = |&reg: &Reg| Held {
                reg,
                slot: slot(Arg::Reg(reg)),
                inline: writes[reg as usize] > 1
                    && matches!(
                        unit.regs[reg as usize].kind,
                        Kind::List(_) | Kind::Bag(_) | Kind::Tuple(_)
                    ),
                compound: compound(reg),
                feature: carried
                    .binary_search(&reg)
                    .ok()
                    .map(|index| width(&carried[..index]) as u16),
            };
            let state: Box<[Held]> = live[at].iter().filter(|_| stops).map(held).collect();
            let zero = slot(Arg::Const(0));
            let few = (state.len() <= FEW && state.iter().all(|held| !held.compound)).then(|| {
                std::array::from_fn(|index| state.get(index).map_or(zero, |held| held.slot))
            });
            let mut saved =
                if instr.forks() { flow::live_after(&unit, &live, at) } else { Vec::new() };
            let uses_rest = instr.outs.get(1).is_some_and(|&rest| flow::has(&saved, rest));
            saved.retain(|&reg| last_write[reg as usize] > at && !instr.outs.contains(&reg));
            let place = Place {
                ins: instr.ins.iter().map(|&arg| slot(arg)).collect(),
                outs: instr.outs.iter().map(|&reg| slot(Arg::Reg(reg))).collect(),
                state,
                few,
                sees_all: instr.decides()
                    && loops.iter().rfind(|run| run.contains(&at)).is_some_and(|run| {
                        live[run.start].iter().all(|&reg| flow::has(&live[at], reg))
                    }),
                saved: saved.into_iter().map(|reg| slot(Arg::Reg(reg))).collect(),
                uses_rest,
                stage: Stage { phase: phase - 1, step: at as u32 },
                features: width(&carried),
            };
            let merges = own_loop.is_some_and(|run| {
                let is_fresh =
                    |pair: &[Instr]| pair[1].forks() && !matches!(pair[0].op, Op::Merge { .. });
                let turns_on = instr.loop_kind() == Some(LoopKind::Counted)
                    && !unit.code[run.clone()].iter().any(Instr::decides);
                if turns_on {
                    unit.code[run.clone()].windows(2).any(is_fresh)
                } else {
                    unit.code[run.clone()].iter().any(Instr::forks)
                }
            });
            fast.push(fast_form(instr, &place, merges));
            places.push(place);
        }
        fuse(&unit, &live, &places, &mut fast);
        let memos = memo::link(&unit, &mut fast);
        let params = unit.params.iter().map(|&reg| slot(Arg::Reg(reg))).collect();
        let size = loops
            .iter()
            .map(|run| size_of_loop(&unit, &flow::carried(&unit, &live, run), run.start))
            .max();
        Code { unit, fast, places, frame, params, size: size.unwrap_or(Size::Finite), memos }
    }
}

/// Saves a dispatch where two instructions always run in a row.
fn fuse(unit: &Unit, live: &[flow::Regs], places: &[Place], fast: &mut [Fast]) {
    for at in 0..fast.len() {
        match fast[at] {
            Fast::Jump(to) if matches!(fast[to as usize], Fast::Merge | Fast::FixedEnd) => {
                fast[at] = Fast::Leave(to)
            }
            Fast::Apply(Func::Insert) => {
                let (insert, next) = (&unit.code[at], &unit.code[at + 1]);
                if next.applies(Func::Highest)
                    && insert.ins[2] == Arg::ONE
                    && next.ins == [Arg::Reg(insert.outs[0]), Arg::ONE]
                    && (next.outs == insert.outs
                        || !flow::has(&flow::live_after(unit, live, at + 1), insert.outs[0]))
                {
                    fast[at] = Fast::KeepHighest(
                        places[at + 1].outs[0],
                        places[at].ins[0],
                        places[at].ins[1],
                    );
                }
            }
            Fast::Size(_, items) => {
                let (size, test) = (unit.code[at].outs[0], &unit.code[at + 1]);
                if let (Op::Branch(Cmp::Le | Cmp::Eq), Some(to)) = (&test.op, test.target)
                    && test.ins == [Arg::Reg(size), Arg::Const(0)]
                    && !flow::has(&flow::live_after(unit, live, at + 1), size)
                {
                    fast[at] = Fast::IfEmpty(items, to as u32);
                }
            }
            _ => {}
        }
    }
}

fn size_of_loop(unit: &Unit, carried: &[Reg], head: usize) -> Size {
    match &unit.code[head].op {
        Op::Head(head) if carried.iter().any(|reg| !head.bounded.contains(reg)) => {
            match head.kind {
                LoopKind::Counted => Size::Finite,
                LoopKind::Open | LoopKind::SurelyEnds => Size::Unknown,
                LoopKind::Explosion => Size::Infinite,
            }
        }
        _ => Size::Finite,
    }
}

fn fast_form(instr: &Instr, place: &Place, merges: bool) -> Fast {
    let to = instr.target.unwrap_or(0) as u32;
    match (&instr.op, &place.outs[..], &place.ins[..]) {
        (Op::Apply(Func::Copy), &[out], &[a]) => Fast::Copy(out, a),
        (Op::Apply(Func::Add), &[out], &[a, b]) => Fast::Add(out, a, b),
        (Op::Apply(Func::Sub), &[out], &[a, b]) => Fast::Sub(out, a, b),
        (Op::Apply(Func::Mul), &[out], &[a, b]) => Fast::Mul(out, a, b),
        (Op::Apply(Func::Min), &[out], &[a, b]) => Fast::Min(out, a, b),
        (Op::Apply(Func::Max), &[out], &[a, b]) => Fast::Max(out, a, b),
        (Op::Apply(Func::Rem), &[out], &[a, b]) => Fast::Rem(out, a, b),
        (&Op::Apply(Func::Compare(cmp)), &[out], &[a, b]) => Fast::Compare(cmp, out, a, b),
        (Op::Apply(Func::Select), &[out], _) => Fast::Select(out),
        (Op::Apply(Func::Require(need)), [], &[a]) if let Ok(least) = need.least().try_into() => {
            Fast::Require(a, least)
        }
        (&Op::Recall { id }, ..) => Fast::Recall(id as u32, 0),
        (&Op::Remember { id }, ..) => Fast::Remember(id as u32),
        (Op::Merge { .. }, ..) => Fast::Merge,
        (Op::Apply(Func::Size), &[out], &[a]) => Fast::Size(out, a),
        (Op::Apply(Func::Index), &[out], &[a, b]) => Fast::Index(out, a, b),
        (Op::Apply(func), ..) => Fast::Apply(*func),
        (Op::Jump, ..) => Fast::Jump(to),
        (Op::Next, &[item, rest], &[list]) => Fast::Next(item, rest, list, to),
        (Op::Pop, &[item, rest], &[list]) => Fast::Pop(item, rest, list),
        (Op::Branch(cmp), _, &[a, b]) => match cmp {
            Cmp::Eq => Fast::IfEqual(a, b, to),
            Cmp::Ne => Fast::IfNotEqual(a, b, to),
            Cmp::Lt => Fast::IfLess(a, b, to),
            Cmp::Gt => Fast::IfLess(b, a, to),
            Cmp::Ge => Fast::IfNotLess(a, b, to),
            Cmp::Le => Fast::IfNotLess(b, a, to),
        },
        (Op::Head(_), ..) if merges => Fast::Merge,
        (Op::Head(_), ..) => Fast::Turn,
        (Op::Die, ..) => Fast::Die,
        (Op::Draw, ..) => Fast::Draw,
        (Op::Urn(_), ..) => Fast::Urn,
        (Op::Call { .. } | Op::Total { .. } | Op::Deal { .. } | Op::Share, ..) => Fast::Table,
        (Op::End | Op::EndWithTally | Op::EndElsewhere, ..) if instr.reads().next().is_none() => {
            Fast::FixedEnd
        }
        _ => Fast::Other,
    }
}
