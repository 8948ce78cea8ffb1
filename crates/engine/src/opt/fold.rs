//! Folding: constants, copies, repeated computations, and one spelling for each piece of arithmetic.
//!
//! ```text
//! let n = 3; -1 + d30 < n       # becomes `d30 < 4`
//! size(sorted(roll(n, d6)))     # becomes 3
//! ```

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::{Defs, Range};
use crate::ir::{Arg, Effects, Instr, Kind, Op, Source, Unit};
use crate::runtime::{Cmp, Func, Heap, Need, Word, is_small};

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let Optimiser { heap, units, .. } = optimiser;
    let mut folder = Folder {
        defs: Defs::of(unit),
        unit,
        heap,
        units,
        computed: HashMap::default(),
        changes: 0,
    };
    folder.steady_registers();
    for at in 0..folder.unit.code.len() {
        folder.see_through_copies(at);
        while let Some((op, ins)) = folder.simpler(at) {
            folder.replace(at, op, ins);
        }
        folder.reuse(at);
    }
    folder.changes
}

/// An instruction that does nothing is left as a jump to the next.
type Simpler = Option<(Op, Vec<Arg>)>;

struct Folder<'a> {
    unit: &'a mut Unit,
    defs: Defs,
    heap: &'a mut Heap,
    units: &'a [Unit],
    /// Where each computation was last made.
    computed: HashMap<(Func, Vec<Arg>), usize>,
    changes: usize,
}

fn copy(value: Arg) -> Simpler {
    applied(Func::Copy, &[value])
}

fn applied(func: Func, ins: &[Arg]) -> Simpler {
    Some((Op::Apply(func), ins.to_vec()))
}

impl Folder<'_> {
    fn replace(&mut self, at: usize, op: Op, ins: Vec<Arg>) {
        let instr = &mut self.unit.code[at];
        if op == Op::Jump {
            instr.target.get_or_insert(at + 1);
        }
        (instr.op, instr.ins) = (op, ins);
        instr.known.clear();
        self.changes += 1;
    }

    /// The operation behind a value, if its operands are still the same at `at`.
    fn behind(&self, value: Arg, at: usize) -> Option<(&Op, &[Arg])> {
        let write = self.defs.reaching(value, at)?;
        let instr = &self.unit.code[write];
        (value.reg() == instr.outs.first().copied()
            && self.defs.operands_last(self.unit, write, at))
        .then_some((&instr.op, &instr.ins))
    }

    /// Finds the registers that are written again and again, and yet are always one constant. The
    /// keys of a map that gets no new ones are such.
    fn steady_registers(&mut self) {
        for reg in (0..self.unit.regs.len() as u32).filter(|&reg| self.defs.writes(reg).len() > 1) {
            let first = &self.unit.code[self.defs.writes(reg)[0]];
            let (Op::Apply(Func::Copy), &[value @ Arg::Const(_)]) = (&first.op, &first.ins[..])
            else {
                continue;
            };
            let keeps = |&at: &usize| match (&self.unit.code[at].op, &self.unit.code[at].ins[..]) {
                (Op::Apply(Func::Copy), &[from]) => from == value || from == Arg::Reg(reg),
                (Op::Apply(Func::WithKey), &[keys, key]) => {
                    keys == Arg::Reg(reg)
                        && Arg::folded(Func::WithKey, &[value, key], self.heap) == Some(value)
                }
                _ => false,
            };
            if !self.unit.params.contains(&reg) && self.defs.writes(reg).iter().all(keeps) {
                for &at in self.defs.reads(reg) {
                    self.unit.code[at]
                        .ins
                        .iter_mut()
                        .filter(|arg| **arg == Arg::Reg(reg))
                        .for_each(|arg| *arg = value);
                    self.changes += 1;
                }
            }
        }
    }

    fn see_through_copies(&mut self, at: usize) {
        for index in 0..self.unit.code[at].ins.len() {
            let (instr, arg) = (&self.unit.code[at], self.unit.code[at].ins[index]);
            // What a loop goes through stays in its own register.
            let in_place = matches!(instr.op, Op::Next | Op::Pop);
            let (false, Some(reg), Some((Op::Apply(Func::Copy), &[from]))) =
                (in_place, arg.reg(), self.behind(arg, at))
            else {
                continue;
            };
            if let Some(source) = from.reg() {
                if source == reg {
                    continue;
                }
                let copy = self.unit.regs[reg as usize].clone();
                let source = &mut self.unit.regs[source as usize];
                if source.name.is_empty() {
                    (source.name, source.part_of) = (copy.name, copy.part_of);
                    source.stands_for = source.stands_for.or(copy.stands_for);
                }
            }
            self.unit.code[at].ins[index] = from;
            self.changes += 1;
        }
    }

    fn reuse(&mut self, at: usize) {
        let instr = &self.unit.code[at];
        let Op::Apply(func) = instr.op else { return };
        // An update in place stays one, since that is how other passes know a counter or a sum.
        if func == Func::Copy || instr.outs.iter().any(|&out| instr.ins.contains(&Arg::Reg(out))) {
            return;
        }
        let key = (func, instr.ins.clone());
        // Across a roll or a choice, keeping a result may cost more states than its operands do.
        let near = |&earlier: &usize| {
            let between = self.defs.between(earlier, at);
            self.defs.dominates(earlier, at)
                && between.len() < 64
                && self.defs.operands_last(self.unit, earlier, at)
                && !self.unit.code[between].iter().any(Instr::forks)
                && self.unit.code[earlier]
                    .outs
                    .iter()
                    .all(|&out| self.defs.only_write(out).is_some())
        };
        match self
            .computed
            .get(&key)
            .copied()
            .filter(near)
            .map(|earlier| self.unit.code[earlier].outs.first())
        {
            Some(Some(&out)) => self.replace(at, Op::Apply(Func::Copy), vec![Arg::Reg(out)]),
            Some(None) => self.replace(at, Op::Jump, Vec::new()),
            None => drop(self.computed.insert(key, at)),
        }
    }

    fn simpler(&mut self, at: usize) -> Simpler {
        let instr = self.unit.code[at].clone();
        match (&instr.op, &instr.ins[..]) {
            (Op::Apply(Func::Require(_)), _) if !instr.is_risky() => Some((Op::Jump, Vec::new())),
            (Op::Apply(Func::Copy), &[from]) => match self.behind(from, at)? {
                (Op::Apply(Func::Add), ins @ &[old, Arg::Const(_)])
                    if old.reg() == Some(instr.outs[0]) =>
                {
                    applied(Func::Add, ins)
                }
                _ => None,
            },
            (&Op::Apply(func), ins) => match Arg::folded(func, ins, self.heap) {
                Some(_) if instr.outs.is_empty() => Some((Op::Jump, Vec::new())),
                Some(value) => copy(value),
                None => {
                    self.arithmetic(func, &instr, at).or_else(|| self.collection(func, &instr, at))
                }
            },
            (&Op::Branch(cmp), &[a, b]) => match self.decided(cmp, &instr) {
                Some(taken) => {
                    self.unit.code[at].target = instr.target.filter(|_| taken);
                    Some((Op::Jump, Vec::new()))
                }
                None => {
                    self.comparison(a, cmp, b, at).map(|(a, cmp, b)| (Op::Branch(cmp), vec![a, b]))
                }
            },
            (Op::Die, &[low, high]) if low == high => copy(low),
            (Op::Coin, &[chance, Arg::ONE]) => self.coin(chance, at),
            (Op::Coarsen(reading), ins) => {
                let words: Vec<Word> =
                    ins.iter().map(|arg| arg.constant()).collect::<Option<_>>()?;
                let bag = self.heap.coarsen(words[0], reading, &words[1..]).ok()?;
                copy(Arg::Const(self.heap.keep(bag)))
            }
            (Op::Over { .. }, [items, rest @ ..]) if instr.ignores_order(self.unit) => {
                Some((instr.op.clone(), [&[self.unordered(*items, at)?], rest].concat()))
            }
            (Op::Pick, &[items]) => self.pick(items, at),
            (Op::Roll(Source::Unit(die)), [count, args @ ..]) => {
                let faces = uniform_faces(&self.units[*die], args)?;
                Some((Op::Roll(Source::Uniform), vec![*count, faces[0], faces[1]]))
            }
            _ => None,
        }
    }

    /// The result of a comparison, if constants or ranges settle it.
    fn decided(&mut self, cmp: Cmp, instr: &Instr) -> Option<bool> {
        let (a, b) = (instr.ins[0], instr.ins[1]);
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return Some(cmp.holds(self.heap.compare(a, b)));
        }
        if a == b {
            return Some(cmp.holds(std::cmp::Ordering::Equal));
        }
        let scalar = self.unit.is_scalar(a, self.heap) && self.unit.is_scalar(b, self.heap);
        let never = |cmp: Cmp| scalar && instr.known(0).given(cmp, instr.known(1)).is_none();
        [false, true].into_iter().find(|&holds| never(if holds { cmp.negated() } else { cmp }))
    }

    /// Puts a constant last, moves constant terms over to it, and tests a test no further.
    fn comparison(&mut self, a: Arg, cmp: Cmp, b: Arg, at: usize) -> Option<(Arg, Cmp, Arg)> {
        if a.constant().is_some() && b.reg().is_some() {
            return Some((b, cmp.mirrored(), a));
        }
        match (self.behind(a, at)?, b) {
            ((&Op::Apply(Func::Compare(inner)), &[x, y]), Arg::ZERO | Arg::ONE)
                if matches!(cmp, Cmp::Eq | Cmp::Ne) =>
            {
                // With a roll between, the bool is less to keep than what it was made of.
                let write = self.defs.reaching(a, at)?;
                let between = self.defs.between(write, at);
                let near = between.len() < 64 && !self.unit.code[between].iter().any(Instr::forks);
                near.then_some((
                    x,
                    if (cmp == Cmp::Ne) == (b == Arg::ZERO) { inner } else { inner.negated() },
                    y,
                ))
            }
            ((Op::Apply(Func::Add), &[x, term @ Arg::Const(_)]), Arg::Const(_))
                if self.defs.private(a).is_some() =>
            {
                Some((x, cmp, Arg::folded(Func::Sub, &[b, term], self.heap)?))
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, func: Func, instr: &Instr, at: usize) -> Simpler {
        use Func::*;
        let (first, second) = (instr.known(0), instr.known(1));
        let scalar = instr.ins.iter().all(|&arg| self.unit.is_scalar(arg, self.heap));
        match (func, &instr.ins[..]) {
            (Compare(cmp), &[a, b]) => match self.decided(cmp, instr) {
                Some(holds) => copy(Arg::Const(holds.into())),
                None => self
                    .comparison(a, cmp, b, at)
                    .and_then(|(a, cmp, b)| applied(Compare(cmp), &[a, b])),
            },
            (Add | Mul | Min | Max, &[a @ Arg::Const(_), b @ Arg::Reg(_)]) => {
                applied(func, &[b, a])
            }
            (Add | Sub, &[a, Arg::ZERO]) | (Mul | Div | Pow, &[a, Arg::ONE]) => copy(a),
            (Mul, &[_, Arg::ZERO]) => copy(Arg::ZERO),
            (Sub, &[a @ Arg::Reg(_), b @ Arg::Const(_)]) => {
                applied(Add, &[a, Arg::folded(Sub, &[Arg::ZERO, b], self.heap)?])
            }
            (Sub, &[a, b]) if a == b => copy(Arg::ZERO),
            (Min | Max, &[a, b]) if a == b => copy(a),
            (Min | Max, &[a, b])
                if scalar && (first.high <= second.low || second.high <= first.low) =>
            {
                copy(if (first.high <= second.low) == (func == Min) { a } else { b })
            }
            (Add | Mul | Min | Max, &[a, b @ Arg::Const(_)]) if self.defs.private(a).is_some() => {
                let (&Op::Apply(inner), &[x, c @ Arg::Const(_)]) = self.behind(a, at)? else {
                    return None;
                };
                (inner == func).then_some(())?;
                applied(func, &[x, Arg::folded(func, &[b, c], self.heap)?])
            }
            (Floor | Ceil, &[a]) if first.whole => copy(a),
            (Abs, &[a]) if first.low >= 0 => copy(a),
            (Select, &[Arg::Const(test), a, b]) => copy(if test == 0 { b } else { a }),
            (Select, &[_, a, b]) if a == b => copy(a),
            (Select, &[test, Arg::ONE, Arg::ZERO]) if first.is_whole_from(0) && first.high <= 1 => {
                copy(test)
            }
            _ => None,
        }
    }

    fn collection(&mut self, func: Func, instr: &Instr, at: usize) -> Simpler {
        use Func::*;
        let (items, rest) = instr.ins.split_first()?;
        let is_empty = |arg: Arg| arg.constant().is_some_and(|word| self.heap.size(word) == 0);
        let is_bag =
            |arg: Arg| arg.reg().is_some_and(|reg| matches!(self.unit.kind(reg), Kind::Bag(_)));
        let size = instr.known(0).size();
        match (func, rest) {
            (Put, &[value, keys, key]) => {
                let place = Arg::folded(Find, &[keys, key], self.heap)
                    .filter(|&place| place != Arg::Const(-1))?;
                return applied(SetIndex, &[*items, place, value]);
            }
            (Concat | Union, &[other]) if is_empty(*items) => return copy(other),
            (Concat | Union | Minus, &[other]) if is_empty(other) => return copy(*items),
            (ToBag, [Arg::ONE]) if is_bag(*items) => return copy(*items),
            (Size, _) if size.width() == Some(1) && is_small(size.low as i64) => {
                return copy(Arg::Const(size.low as i64));
            }
            _ => {}
        }
        let joined = match (func, rest) {
            (Push, &[item, Arg::ONE]) => {
                self.items(*items, at).map(|items| [&items[..], &[item]].concat())
            }
            (Concat, &[more]) => self
                .items(*items, at)
                .zip(self.items(more, at))
                .map(|(items, more)| [items, more].concat()),
            _ => None,
        };
        if let Some(items) = joined {
            return applied(List, &items);
        }
        if let Some(from) = self.unordered(*items, at).filter(|_| instr.ignores_order(self.unit)) {
            return applied(func, &[&[from], rest].concat());
        }
        match (func, self.behind(*items, at)?, rest) {
            (Highest | Lowest, (&Op::Apply(inner), &[_, count]), _)
                if inner == func && rest == [count] =>
            {
                copy(*items)
            }
            (Reverse, (Op::Apply(Reverse), &[from]), _) => copy(from),
            (Size, (Op::Roll(_), &[count, ..]) | (Op::Hand, &[_, count]), _) => copy(count),
            (Size, (Op::Apply(Highest | Lowest), &[from, count]), _) => {
                let all =
                    self.behind(from, at).filter(|found| matches!(found.0, Op::Roll(_)))?.1[0];
                applied(Min, &[all, count])
            }
            (Index, (Op::Apply(List), parts), &[Arg::Const(index)]) => {
                copy(*parts.get(usize::try_from(index).ok()?)?)
            }
            _ => None,
        }
    }

    /// The items of a short list that is written out.
    fn items(&self, list: Arg, at: usize) -> Option<Vec<Arg>> {
        const MOST_ITEMS: usize = 64;
        let items = match list {
            Arg::Const(word) if self.heap.is_number(word) => return None,
            Arg::Const(word) => self
                .heap
                .words(word)
                .iter()
                .take(MOST_ITEMS)
                .map(|&item| Arg::Const(item))
                .collect(),
            _ => {
                self.behind(list, at).filter(|found| *found.0 == Op::Apply(Func::List))?.1.to_vec()
            }
        };
        (items.len() < MOST_ITEMS).then_some(items)
    }

    /// The collection that this one has the same items as.
    fn unordered(&self, items: Arg, at: usize) -> Option<Arg> {
        match self.behind(items, at)? {
            (Op::Apply(Func::Sorted | Func::Reverse) | Op::Shuffle, &[from]) => Some(from),
            (Op::Apply(Func::ToBag), &[from, Arg::ONE]) => Some(from),
            _ => None,
        }
    }

    /// Dividing would reduce a fraction and store it, only for the coin to take it apart.
    fn coin(&mut self, chance: Arg, at: usize) -> Simpler {
        let Arg::Const(word) = chance else {
            let write = self.defs.private(chance).filter(|&write| write + 1 == at)?;
            let Some((Op::Apply(Func::Div), &[num, den])) =
                self.behind(chance, at).filter(|found| found.1[1..] != [Arg::ONE])
            else {
                return None;
            };
            // The coin reports a division by zero itself.
            self.replace(write, Op::Apply(Func::Copy), vec![Arg::ZERO]);
            self.unit.code[at].ruled_out = Effects::NONE;
            return Some((Op::Coin, vec![num, den]));
        };
        match self.heap.ratio(word).parts()? {
            (0 | 1, 1) => copy(chance),
            (num, den) => (is_small(num) && is_small(den) && den > 1)
                .then(|| (Op::Coin, vec![Arg::Const(num), Arg::Const(den)])),
        }
    }

    /// A pick among consecutive numbers is a die.
    fn pick(&mut self, items: Arg, at: usize) -> Simpler {
        let Arg::Const(items) = items else {
            return Some((Op::Pick, vec![self.unordered(items, at)?]));
        };
        let (range, first) = (Range::of(items, self.heap), self.heap.entries(items).next()?);
        let mut steps = self.heap.entries(items).zip(first.0..);
        let consecutive = is_small(first.0) && steps.all(|(entry, face)| entry == (face, first.1));
        consecutive.then(|| (Op::Die, vec![Arg::Const(first.0), Arg::Const(range.high as i64)]))
    }
}

/// The lowest and highest face, if the unit only rolls one plain die. A pool checks them itself.
pub fn uniform_faces(die: &Unit, args: &[Arg]) -> Option<[Arg; 2]> {
    let (roll, end) = match &die.code[..] {
        [check, roll, end]
            if check.applies(Func::Require(Need::Sides))
                && roll.ins == [Arg::ONE, check.ins[0]] =>
        {
            (roll, end)
        }
        [roll, end] => (roll, end),
        _ => return None,
    };
    let outer = |arg: Arg| match arg.reg() {
        Some(reg) => args.get(die.params.iter().position(|&param| param == reg)?).copied(),
        None => Some(arg),
    };
    let plain = roll.op == Op::Die && end.op == Op::End && end.ins == [Arg::Reg(roll.outs[0])];
    plain.then(|| Some([outer(roll.ins[0])?, outer(roll.ins[1])?]))?
}
