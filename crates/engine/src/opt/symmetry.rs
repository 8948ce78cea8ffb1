//! Finding values that a model cannot tell apart: birthdays, coupons, the ranks of a deck.
//!
//! ```text
//! let day = d365; if day in seen { return true }; seen.add(day)      # only how many are seen
//! ```
//!
//! Values that flow into each other make a *sort*. If those of a sort are only stored, tested for
//! equality and used as positions, then any two that every die and constant treats alike can be
//! exchanged throughout a state. Each turn of a loop then ends by giving them standard names.

use std::sync::Arc;

use foldhash::HashMap;

use crate::analysis::flow;
use crate::ir::Kind;
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Cmp, Func, Heap, Role, Symmetry, Word, is_small};

/// Renaming costs a pass over the members, and finding them one over the code for each.
const MOST_MEMBERS: usize = 10_000;
const MOST_INSTRUCTIONS: usize = 3_000;
const LARGEST_OFFSET: u64 = 1 << 32;

/// A register's value or items, or else its positions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Value,
    Positions,
}

/// Where values of a sort come from, or what they are compared with.
#[derive(Clone, Copy)]
enum Source {
    Faces(Word, Word),
    One(Word),
    /// The items of a constant, in no order.
    Items(Word),
    ItemsInOrder(Word),
    Positions(Word),
}

/// Each side of each register is a node.
struct Flows<'a> {
    heap: &'a Heap,
    /// To other nodes, with what is added on the way.
    links: Vec<Vec<(usize, Word)>>,
    sources: Vec<Vec<Source>>,
    /// Whether its values are computed with, or seen from outside.
    told_apart: Vec<bool>,
}

pub fn apply(unit: &mut Unit, heap: &Heap) -> usize {
    let mut loops = flow::loops(unit);
    loops.retain(|run| unit.code[run.clone()].iter().any(Instr::forks));
    let has_collections = unit.regs.iter().any(|register| register.kind.is_collection());
    if loops.is_empty() || !has_collections || unit.code.len() > MOST_INSTRUCTIONS {
        return 0;
    }
    let flows = Flows::of(unit, heap);
    let mut seen = vec![false; flows.links.len()];
    let sorts: Vec<_> = (0..seen.len()).filter_map(|node| flows.sort_of(node, &mut seen)).collect();
    if sorts.is_empty() {
        return 0;
    }
    let (live, regs) = (flow::liveness(unit), unit.regs.clone());
    let length = unit.code.len();
    unit.rewrite(|at, instr, code| {
        let ends_turn =
            loops.iter().any(|run| instr.target == Some(run.start) && run.contains(&at));
        for (members, offsets) in sorts.iter().filter(|_| ends_turn) {
            let held = |&reg: &Reg| {
                let of = |side: Side| offsets.get(&node(reg, side)).copied();
                match (&regs[reg as usize].kind, of(Side::Value), of(Side::Positions)) {
                    (Kind::List(_), _, Some(offset)) => Some((reg, (Role::Positions, offset))),
                    (kind, offset, _) if kind.is_collection() => {
                        Some((reg, (Role::Items, offset?)))
                    }
                    (_, offset, _) => Some((reg, (Role::Scalar, offset?))),
                }
            };
            let (outs, holders): (Vec<Reg>, Vec<_>) = live[at].iter().filter_map(held).unzip();
            if holders.iter().any(|holder| holder.0 != Role::Scalar) {
                let op = Op::Relabel(Arc::new(Symmetry { members: members.clone(), holders }));
                let ins: Vec<Arg> = outs.iter().map(|&reg| Arg::Reg(reg)).collect();
                code.push(Instr::new(op, &outs, &ins, instr.span));
            }
        }
        code.push(instr);
    });
    unit.code.len() - length
}

fn node(reg: Reg, side: Side) -> usize {
    2 * reg as usize + usize::from(side == Side::Positions)
}

impl<'a> Flows<'a> {
    fn of(unit: &Unit, heap: &'a Heap) -> Flows<'a> {
        let nodes = 2 * unit.regs.len();
        let (links, sources) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
        let mut flows = Flows { heap, links, sources, told_apart: vec![false; nodes] };
        for (reg, register) in (0..).zip(&unit.regs) {
            let outside = unit.params.contains(&reg);
            let flat = register.kind.is_scalar() || register.kind.item().is_scalar();
            flows.told_apart[node(reg, Side::Value)] = outside || !flat;
            flows.told_apart[node(reg, Side::Positions)] =
                outside || !matches!(register.kind, Kind::List(_));
        }
        unit.code.iter().for_each(|instr| flows.note(instr));
        flows
    }

    fn note(&mut self, instr: &Instr) {
        use Func::*;
        use Side::{Positions, Value};
        let outs = instr.outs.iter().map(|&reg| Arg::Reg(reg));
        let all: Vec<Arg> = outs.chain(instr.ins.iter().copied()).collect();
        let is_equality = |cmp: &Cmp| matches!(cmp, Cmp::Eq | Cmp::Ne);
        // The sides, by place in `all`, whose values the instruction does not tell apart. Those
        // in a group are of one sort.
        let every: Vec<_> = (0..all.len()).map(|place| (place, Value)).collect();
        let groups: &[&[(usize, Side)]] = match (&instr.op, &all[..]) {
            (Op::Apply(func @ (Add | Sub)), &[out, from, Arg::Const(by)])
                if by.unsigned_abs() < LARGEST_OFFSET =>
            {
                let by = if *func == Add { by } else { -by };
                return self.link((from, Value), (out, Value), by, true);
            }
            (Op::Die, &[Arg::Reg(out), Arg::Const(low), Arg::Const(high)]) => {
                return self.sources[node(out, Value)].push(Source::Faces(low, high));
            }
            (Op::Apply(Copy), _) => &[&every, &[(0, Positions), (1, Positions)]],
            (Op::Branch(cmp), _) if is_equality(cmp) => {
                &[&every, &[(0, Positions), (1, Positions)]]
            }
            (Op::Apply(Compare(cmp)), _) if is_equality(cmp) => {
                &[&every[1..], &[(1, Positions), (2, Positions)]]
            }
            (Op::Apply(Index), _) => &[&every[..2], &[(1, Positions), (2, Value)]],
            (Op::Apply(SetIndex), _) => &[
                &[(0, Value), (1, Value), (3, Value)],
                &[(0, Positions), (1, Positions), (2, Value)],
            ],
            (Op::Apply(Size | LargestSet), _) => &[&[(1, Value)], &[(1, Positions)]],
            (Op::Apply(Sum | Least | Greatest | Highest | Lowest), _) => &[&[(1, Positions)]],
            (Op::Apply(Count), _) => &[&every[1..], &[(1, Positions)]],
            (Op::Apply(Distinct | ToBag) | Op::Pick, _) => &[&every[..2], &[(1, Positions)]],
            (Op::Apply(Reverse | Slice), _) => &[&every[..2]],
            (Op::Apply(Insert | Remove | Push), _) => &[&every[..3]],
            (Op::Apply(Concat | Union | Minus | List) | Op::Draw | Op::Next | Op::Pop, _) => {
                &[&every]
            }
            _ => &[],
        };
        let in_order = !matches!(instr.op, Op::Pick | Op::Apply(Count | Distinct | ToBag));
        for group in groups {
            let sides = group.iter().map(|&(place, side)| (all[place], side));
            if let Some(first) = sides.clone().find(|side| side.0.reg().is_some()) {
                sides.for_each(|side| self.link(side, first, 0, in_order));
            }
        }
        for (place, reg) in
            all.iter().enumerate().filter_map(|(place, arg)| Some((place, arg.reg()?)))
        {
            for side in [Value, Positions] {
                self.told_apart[node(reg, side)] |=
                    !groups.iter().any(|group| group.contains(&(place, side)));
            }
        }
    }

    /// Notes that `to`, a register's side, is `from` plus an offset.
    fn link(&mut self, from: (Arg, Side), to: (Arg, Side), offset: Word, in_order: bool) {
        let Some(to) = to.0.reg().map(|reg| node(reg, to.1)) else { return };
        let source = match from {
            (Arg::Reg(reg), side) => {
                self.links[to].push((node(reg, side), -offset));
                return self.links[node(reg, side)].push((to, offset));
            }
            _ if offset != 0 => return self.told_apart[to] = true,
            (Arg::Const(word), Side::Value) if self.heap.is_number(word) => Source::One(word),
            (Arg::Const(word), _) if self.heap.is_number(word) => return,
            (Arg::Const(word), Side::Value) if self.is_nested(word) => {
                return self.told_apart[to] = true;
            }
            (Arg::Const(word), Side::Positions) => Source::Positions(word),
            (Arg::Const(word), _) if in_order && !self.heap.is_bag(word) => {
                Source::ItemsInOrder(word)
            }
            (Arg::Const(word), _) => Source::Items(word),
        };
        self.sources[to].push(source);
    }

    fn is_nested(&self, collection: Word) -> bool {
        self.heap.entries(collection).any(|(item, _)| !self.heap.is_number(item))
    }

    /// The interchangeable members of a node's sort, and what each of its nodes adds to them.
    fn sort_of(
        &self,
        start: usize,
        seen: &mut [bool],
    ) -> Option<(Vec<Word>, HashMap<usize, Word>)> {
        if std::mem::replace(&mut seen[start], true) {
            return None;
        }
        let (mut offsets, mut nodes, mut next) = (HashMap::from_iter([(start, 0)]), vec![start], 0);
        let mut alike = true;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            for &(other, by) in &self.links[node] {
                let offset = offsets[&node] + by;
                alike &= *offsets.entry(other).or_insert(offset) == offset;
                nodes.extend((!std::mem::replace(&mut seen[other], true)).then_some(other));
            }
        }
        // A list whose items are also its positions would need a harder renaming.
        if !alike
            || nodes.iter().any(|node| self.told_apart[*node] || offsets.contains_key(&(node ^ 1)))
        {
            return None;
        }
        let sources = nodes
            .iter()
            .flat_map(|node| self.sources[*node].iter().map(|&source| (source, offsets[node])));
        let members = self.largest_class(&sources.collect::<Vec<_>>())?;
        Some((members, offsets))
    }

    /// The most values, less their offsets, that every source treats alike.
    fn largest_class(&self, sources: &[(Source, Word)]) -> Option<Vec<Word>> {
        let offered = |&(source, offset): &(Source, Word)| -> Option<Vec<Word>> {
            let values: Vec<Word> = match source {
                Source::Faces(low, high) if is_small(low) => {
                    (low..=high).take(MOST_MEMBERS + 1).collect()
                }
                Source::Items(items) => self.heap.entries(items).map(|entry| entry.0).collect(),
                _ => return None,
            };
            Some(
                values
                    .into_iter()
                    .filter(|&value| is_small(value))
                    .map(|value| value - offset)
                    .collect(),
            )
        };
        let mut values = sources.iter().filter_map(offered).max_by_key(Vec::len)?;
        values.sort_unstable();
        values.dedup();
        if values.len() > MOST_MEMBERS {
            return None;
        }
        let mut classes = vec![0; values.len()];
        for &(source, offset) in sources {
            let (treatment, mut split) = (self.treatment(source), HashMap::default());
            for (class, value) in classes.iter_mut().zip(&values) {
                let count = split.len();
                *class = *split.entry((*class, treatment(value + offset))).or_insert(count);
            }
        }
        let mut by_class = vec![Vec::new(); values.len()];
        classes.into_iter().zip(values).for_each(|(class, value)| by_class[class].push(value));
        by_class.into_iter().max_by_key(Vec::len).filter(|members| members.len() > 2)
    }

    /// Gives the same for values that the source treats alike.
    fn treatment(&self, source: Source) -> impl Fn(Word) -> Option<Word> {
        let mut table: HashMap<Word, Word> = HashMap::default();
        match source {
            Source::Faces(..) => {}
            Source::One(value) => table.extend([(value, 0)]),
            Source::Items(items) => self
                .heap
                .entries(items)
                .for_each(|(item, count)| *table.entry(item).or_default() += count),
            Source::ItemsInOrder(list) => {
                table.extend(self.heap.words(list).iter().copied().zip(0..))
            }
            Source::Positions(list) => {
                table.extend((0..).zip(self.heap.words(list).iter().copied()))
            }
        }
        move |value| match source {
            Source::Faces(low, high) => (low..=high).contains(&value).then_some(0),
            _ => table.get(&value).copied(),
        }
    }
}
