//! Keeping a tuple or a short list as one register for each of its parts.
//!
//! ```text
//! let score = [0, 0]; score[who] += 1; max(score)      # two numbers
//! ```

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Instr, Kind, Op, Reg, Register, Unit, Writer};
use crate::runtime::{Cmp, Func, Heap, Need};

const MOST_PARTS: usize = 64;
/// For a list that is read or changed at computed places.
const MOST_SELECTED: usize = 3;

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let lengths = lengths(unit, &optimiser.heap);
    let fixed = fix_places(unit, &lengths);
    if fixed > 0 {
        return fixed;
    }
    let mut parts: HashMap<Reg, Vec<Reg>> = HashMap::default();
    for (reg, length) in (0..).zip(lengths).filter_map(|(reg, length)| Some((reg, length?))) {
        let whole = unit.regs[reg as usize].clone();
        let part = |index: usize| {
            let name = if whole.name.is_empty() {
                String::new()
            } else {
                whole.kind.name_of_part(&whole.name, index)
            };
            let part_of = (!name.is_empty()).then(|| (Box::new(whole.clone()), index, length));
            unit.regs
                .push(Register { part_of, ..Register::new(whole.kind.part(index).clone(), name) });
            unit.regs.len() as Reg - 1
        };
        parts.insert(reg, (0..length).map(part).collect());
    }
    if !parts.is_empty() {
        let mut splitter = Splitter { parts: &parts, heap: &mut optimiser.heap };
        unit.expand(|_, instr, code| splitter.replace(instr, code));
    }
    parts.len()
}

/// Writes the code that uses a computed place once for each place that it can be.
fn fix_places(unit: &mut Unit, lengths: &[Option<usize>]) -> usize {
    let (old, targets, mut done_to) = (unit.clone(), flow::jump_targets(unit), 0);
    let computed = |instr: &Instr| {
        let is_access = instr.applies(Func::Index) || instr.applies(Func::SetIndex);
        is_access.then(|| Some((instr.ins[1].reg()?, lengths[instr.ins[0].reg()? as usize]?)))?
    };
    unit.expand(|at, instr, code| {
        let Some((index, length)) = computed(instr).filter(|_| at >= done_to) else {
            return at < done_to;
        };
        let is_straight = |&later: &usize| {
            let next = &old.code[later];
            !targets[later]
                && next.target.is_none()
                && !next.decides()
                && !next.ends_play()
                && !old.code[later - 1].outs.contains(&index)
        };
        let run = (at + 1..old.code.len()).take(MOST_PARTS).take_while(is_straight);
        done_to = 1 + run
            .filter(|&later| computed(&old.code[later]) == Some((index, length)))
            .last()
            .unwrap_or(at);
        check_index(instr, Arg::Const(length as i64), code);
        let done = code.label();
        for place in (0..length as i64).map(Arg::Const) {
            let other = code.label();
            if place != Arg::Const(length as i64 - 1) {
                code.branch(Arg::Reg(index), Cmp::Ne, place, other);
            }
            for instr in &old.code[at..done_to] {
                code.code
                    .push_mut(instr.clone())
                    .ins
                    .iter_mut()
                    .filter(|arg| **arg == Arg::Reg(index))
                    .for_each(|arg| *arg = place);
            }
            code.jump(done);
            code.place(other);
        }
        code.place(done);
        true
    })
}

/// The length of each register that is to be split.
fn lengths(unit: &Unit, heap: &Heap) -> Vec<Option<usize>> {
    let mut lengths: Vec<Option<usize>> = vec![None; unit.regs.len()];
    let length_of = |value: Arg, lengths: &[Option<usize>]| match value {
        Arg::Reg(reg) => lengths[reg as usize],
        Arg::Const(word) => (!heap.is_number(word)).then(|| heap.words(word).len()),
    };
    let made = |instr: &Instr, lengths: &[Option<usize>]| match instr.op {
        Op::Apply(Func::List) => Some(instr.ins.len()),
        Op::Apply(Func::Copy | Func::SetIndex) => length_of(instr.ins[0], lengths),
        _ => None,
    };
    for instr in unit.code.iter().filter(|instr| instr.outs.len() == 1) {
        let out = instr.outs[0] as usize;
        if matches!(unit.regs[out].kind, Kind::Tuple(_) | Kind::List(_))
            && !unit.params.contains(&(out as Reg))
        {
            lengths[out] = lengths[out]
                .or(made(instr, &lengths))
                .filter(|length| (1..=MOST_PARTS).contains(length));
        }
    }
    let (defs, mut changed) = (lengths.iter().any(Option::is_some).then(|| Defs::of(unit)), true);
    while let Some(defs) = defs.as_ref().filter(|_| std::mem::take(&mut changed)) {
        for reg in 0..lengths.len() as Reg {
            let Some(length) = lengths[reg as usize] else { continue };
            let is_tuple = matches!(unit.kind(reg), Kind::Tuple(_));
            let gives = |&at: &usize| {
                is_tuple && unit.code[at].target.is_none()
                    || made(&unit.code[at], &lengths) == Some(length)
            };
            let readings = || {
                defs.reads(reg).iter().map(|&at| {
                    reading(&unit.code[at], reg, length, |value| length_of(value, &lengths))
                })
            };
            let pays = readings().any(|reading| reading == Reading::ByPart)
                && (is_tuple || readings().all(|reading| reading != Reading::Whole));
            if !pays || !defs.writes(reg).iter().all(gives) {
                (lengths[reg as usize], changed) = (None, true);
            }
        }
    }
    lengths
}

#[derive(PartialEq)]
enum Reading {
    ByPart,
    /// It is put together again only to be handed on.
    HandedOn,
    Whole,
}

fn reading(
    instr: &Instr,
    reg: Reg,
    length: usize,
    length_of: impl Fn(Arg) -> Option<usize>,
) -> Reading {
    use Func::*;
    let first = instr.ins[0] == Arg::Reg(reg);
    let out_is_split = || length_of(Arg::Reg(instr.outs[0])).is_some();
    let has_place = || {
        instr.ins[1]
            .constant()
            .map_or(length <= MOST_SELECTED, |index| (0..length as i64).contains(&index))
    };
    match instr.op {
        Op::Apply(Index) if first && has_place() => Reading::ByPart,
        Op::Apply(SetIndex) if first && has_place() && out_is_split() => Reading::ByPart,
        Op::Apply(Copy) if out_is_split() => Reading::ByPart,
        Op::Apply(Size | Sum | Least | Greatest | Count) if first => Reading::ByPart,
        Op::Apply(Compare(Cmp::Eq | Cmp::Ne)) | Op::Branch(Cmp::Eq | Cmp::Ne)
            if instr.ins.iter().all(|&side| length_of(side) == Some(length)) =>
        {
            Reading::ByPart
        }
        Op::End | Op::Yield | Op::Fail(_) | Op::Apply(Copy | List) => Reading::HandedOn,
        Op::Apply(Push | Insert | SetIndex | Count) if !first => Reading::HandedOn,
        _ => Reading::Whole,
    }
}

struct Splitter<'a> {
    parts: &'a HashMap<Reg, Vec<Reg>>,
    heap: &'a mut Heap,
}

impl Splitter<'_> {
    fn split(&self, value: Arg) -> Option<&[Reg]> {
        self.parts.get(&value.reg()?).map(Vec::as_slice)
    }

    fn parts_of(&self, value: Arg) -> Option<Vec<Arg>> {
        match value {
            Arg::Const(word) if self.heap.is_number(word) => None,
            Arg::Const(word) => {
                Some(self.heap.words(word).iter().map(|&part| Arg::Const(part)).collect())
            }
            _ => Some(self.split(value)?.iter().map(|&part| Arg::Reg(part)).collect()),
        }
    }

    fn whole(&self, value: Arg, code: &mut Writer) -> Arg {
        let parts = self.split(value).and_then(|_| self.parts_of(value));
        parts.map_or(value, |parts| code.compute(Func::List, &parts, &code.kind(value)))
    }

    fn replace(&mut self, instr: &Instr, code: &mut Writer) -> bool {
        let is_split = |reg: Reg| self.parts.contains_key(&reg);
        if !instr.reads().chain(instr.outs.iter().copied()).any(is_split) {
            return false;
        }
        if let Some(outs) = instr.outs.first().and_then(|out| self.parts.get(out))
            && let Some(values) = self.made(instr, code).filter(|values| values.len() == outs.len())
        {
            // The new parts may be the old ones in another order.
            let held = |(&out, value): (&Reg, Arg)| match value.reg() {
                Some(reg) if reg != out && outs.contains(&reg) => {
                    Arg::Reg(code.copy_of(value, &code.kind(value)))
                }
                _ => value,
            };
            let values: Vec<Arg> = outs.iter().zip(values).map(held).collect();
            outs.iter()
                .zip(values)
                .filter(|pair| Arg::Reg(*pair.0) != pair.1)
                .for_each(|(&out, value)| code.assign(out, value));
            return true;
        }
        let mut new = instr.clone();
        match (self.read(instr, code), &instr.op) {
            (Some(holds), Op::Branch(_)) => {
                new = Instr { ins: vec![holds, Arg::ZERO], op: Op::Branch(Cmp::Ne), ..new }
            }
            (Some(value), _) => {
                new = Instr::compute(Func::Copy, instr.outs[0], &[value], instr.span)
            }
            (None, _) => {}
        }
        new.ins = new.ins.iter().map(|&arg| self.whole(arg, code)).collect();
        new.known.clear();
        let unpacked = new.outs.iter_mut().filter_map(|out| {
            let parts = self.parts.get(out)?;
            *out = code.register(&code.kind(Arg::Reg(*out)));
            Some((*out, parts))
        });
        let unpacked: Vec<_> = unpacked.collect();
        code.code.push(new);
        for (whole, parts) in unpacked {
            (0..).zip(parts).for_each(|(index, &part)| {
                code.update(part, Func::Index, &[Arg::Reg(whole), Arg::Const(index)])
            });
        }
        true
    }

    /// The parts of the instruction's result, if it makes that of parts.
    fn made(&self, instr: &Instr, code: &mut Writer) -> Option<Vec<Arg>> {
        match (&instr.op, &instr.ins[..]) {
            (Op::Apply(Func::List), items) => {
                Some(items.iter().map(|&item| self.whole(item, code)).collect())
            }
            (Op::Apply(Func::Copy), &[from]) => self.parts_of(from),
            (Op::Apply(Func::SetIndex), &[from, index, item]) => {
                let mut parts = self.parts_of(from)?;
                *parts.get_mut(usize::try_from(index.constant()?).ok()?)? = self.whole(item, code);
                Some(parts)
            }
            _ => None,
        }
    }

    /// What the instruction gives, if it can be worked out from parts.
    fn read(&self, instr: &Instr, code: &mut Writer) -> Option<Arg> {
        let (parts, kind) = (
            self.parts_of(*instr.ins.first()?)?,
            instr.outs.first().map_or(Kind::Bool, |&out| code.kind(Arg::Reg(out))),
        );
        let joined = |func: Func, values: Vec<Arg>, code: &mut Writer| {
            values.into_iter().reduce(|a, b| code.compute(func, &[a, b], &kind))
        };
        let equal = |pair: [Arg; 2], code: &mut Writer| {
            code.compute(Func::Compare(Cmp::Eq), &pair, &Kind::Bool)
        };
        let func = match instr.op {
            Op::Apply(func)
                if self.split(instr.ins[0]).is_some() || matches!(func, Func::Compare(_)) =>
            {
                func
            }
            Op::Branch(cmp) => Func::Compare(cmp),
            _ => return None,
        };
        match func {
            Func::Index => parts.get(usize::try_from(instr.ins[1].constant()?).ok()?).copied(),
            Func::Size => Some(Arg::Const(parts.len() as i64)),
            Func::Sum => joined(Func::Add, parts, code),
            Func::Least => joined(Func::Min, parts, code),
            Func::Greatest => joined(Func::Max, parts, code),
            Func::Count => {
                let wanted = self.whole(instr.ins[1], code);
                joined(
                    Func::Add,
                    parts.into_iter().map(|part| equal([part, wanted], code)).collect(),
                    code,
                )
            }
            Func::Compare(cmp @ (Cmp::Eq | Cmp::Ne)) => {
                let others =
                    self.parts_of(instr.ins[1]).filter(|others| others.len() == parts.len())?;
                let same = joined(
                    Func::Min,
                    parts.into_iter().zip(others).map(|pair| equal(pair.into(), code)).collect(),
                    code,
                )?;
                Some(code.compute(Func::Compare(cmp.negated()), &[same, Arg::ZERO], &Kind::Bool))
            }
            _ => None,
        }
    }
}

/// Faults where the instruction would. The message comes from the model as it was written.
pub fn check_index(instr: &Instr, length: Arg, code: &mut Writer) {
    if instr.is_risky() {
        code.require(Need::Count, instr.ins[1]);
        let room = code.number(Func::Sub, &[length, instr.ins[1]]);
        code.require(Need::Item, room);
    }
}
