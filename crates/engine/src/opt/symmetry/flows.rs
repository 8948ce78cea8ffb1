//! How values flow between registers, and where they are told apart.

use foldhash::HashMap;

use super::classes::{self, Source};
use super::order::Order;
use crate::analysis::turns::{Driver, Turns};
use crate::ir::{Arg, Instr, Kind, Op, Reg, Unit};
use crate::runtime::{Cmp, Func, Heap, Role, Word, is_small};

const LARGEST_OFFSET: u64 = 1 << 32;
const MOST_PARTS: usize = 4;

/// The sides of a register: its value or items, then each of their parts if they are tuples, and
/// then its positions.
type Side = usize;
const VALUE: Side = 0;
const POSITIONS: Side = MOST_PARTS + 1;
const SIDES: usize = MOST_PARTS + 2;

/// A side of one of an instruction's results and operands, which are numbered in that order.
type Use = (usize, Side);

/// Values that flow into each other.
pub struct Sort {
    /// Those that are interchangeable, ascending.
    pub members: Vec<Word>,
    /// The side of each register that holds them, with what is added to them there.
    sides: HashMap<Reg, (Side, Word)>,
}

impl Sort {
    /// What is added to members in a register that has them as its value or items.
    pub fn offset(&self, reg: Reg) -> Option<Word> {
        self.sides.get(&reg).filter(|side| side.0 == VALUE).map(|side| side.1)
    }

    /// Those of `regs` that hold members, with how they do. What says most surely which member is
    /// which comes first.
    pub fn holders(&self, unit: &Unit, regs: &[Reg]) -> (Vec<Reg>, Vec<(Role, Word)>) {
        let held = |&reg: &Reg| {
            let &(side, offset) = self.sides.get(&reg)?;
            let role = match (side, unit.kind(reg).is_collection()) {
                (POSITIONS, _) => Role::Positions,
                (VALUE, false) => Role::Scalar,
                (VALUE, true) => Role::Items,
                (_, false) => Role::Part(side - 1),
                (_, true) => Role::Parts(side - 1),
            };
            Some((reg, (role, offset)))
        };
        let mut holders: Vec<_> = regs.iter().filter_map(held).collect();
        holders.sort_by_key(|holder| matches!(holder.1.0, Role::Parts(_)));
        holders.into_iter().unzip()
    }
}

/// Each side of each register is a node.
pub struct Flows<'a> {
    unit: &'a Unit,
    heap: &'a Heap,
    /// To other nodes, with what is added on the way.
    links: Vec<Vec<(usize, Word)>>,
    sources: Vec<Vec<Source>>,
    /// Whether its values are computed with, or seen from outside.
    told_apart: Vec<bool>,
}

fn node(reg: Reg, side: Side) -> usize {
    SIDES * reg as usize + side
}

/// The sides that hold the numbers and labels of a value of this kind, or of its items.
fn sides_of(kind: &Kind) -> std::ops::Range<Side> {
    match if kind.is_collection() { kind.item() } else { kind } {
        item if item.is_scalar() => VALUE..1,
        Kind::Tuple(parts) if parts.len() <= MOST_PARTS && parts.iter().all(Kind::is_scalar) => {
            1..1 + parts.len()
        }
        _ => 0..0,
    }
}

impl<'a> Flows<'a> {
    pub fn of(unit: &'a Unit, heap: &'a Heap) -> Flows<'a> {
        let nodes = SIDES * unit.regs.len();
        let (links, sources) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
        let mut flows = Flows { unit, heap, links, sources, told_apart: vec![true; nodes] };
        for (reg, register) in (0..).zip(&unit.regs).filter(|(reg, _)| !unit.params.contains(reg)) {
            sides_of(&register.kind).for_each(|side| flows.told_apart[node(reg, side)] = false);
            flows.told_apart[node(reg, POSITIONS)] = !matches!(register.kind, Kind::List(_));
        }
        let order = Order::of(unit);
        let drivers: Vec<usize> = order
            .free_loops()
            .filter_map(|turns| flows.note_loop(turns, &order))
            .flatten()
            .collect();
        for (_, instr) in unit.code.iter().enumerate().filter(|(at, _)| !drivers.contains(at)) {
            flows.note(instr, &order);
        }
        flows
    }

    /// A loop over constants in no order is a source like a die. Gives the instructions that drive it.
    fn note_loop(&mut self, turns: &Turns, order: &Order) -> Option<[usize; 3]> {
        let start = turns.start(self.unit, &order.defs)?.constant()?;
        let (entering, test) =
            (order.defs.entering(turns.position(), turns.run.start)?, turns.run.start + 1);
        match turns.driver {
            Driver::Counter { counter, bound: Arg::Const(bound), past, step }
                if is_small(start) && is_small(bound) =>
            {
                // Elsewhere the register would be seen with the value that ends the loop, or the first.
                let inside = order.defs.reads(counter).iter().all(|read| turns.run.contains(read));
                inside.then(|| {
                    self.sources[node(counter, VALUE)].push(Source::Faces(start, bound + past - 1))
                })?;
                Some([entering, test, step])
            }
            Driver::Items { item, .. }
                if !sides_of(self.unit.kind(item)).is_empty()
                    && !self.unit.kind(item).is_collection() =>
            {
                sides_of(self.unit.kind(item))
                    .for_each(|side| self.link((Arg::Const(start), side), (item, side), false));
                Some([entering, test, test])
            }
            _ => None,
        }
    }

    fn note(&mut self, instr: &Instr, order: &Order) {
        let outs = instr.outs.iter().map(|&reg| Arg::Reg(reg));
        let all: Vec<Arg> = outs.chain(instr.ins.iter().copied()).collect();
        match (&instr.op, &all[..]) {
            (
                Op::Apply(func @ (Func::Add | Func::Sub)),
                &[Arg::Reg(out), Arg::Reg(from), Arg::Const(by)],
            ) if by.unsigned_abs() < LARGEST_OFFSET => {
                let by = if *func == Func::Add { by } else { -by };
                return self.join(node(from, VALUE), node(out, VALUE), by);
            }
            (Op::Die, &[Arg::Reg(out), Arg::Const(low), Arg::Const(high)]) => {
                return self.sources[node(out, VALUE)].push(Source::Faces(low, high));
            }
            _ => {}
        }
        let groups = self.groups(instr, &all, order);
        let in_order = !matches!(
            instr.op,
            Op::Pick | Op::Choose { .. } | Op::Apply(Func::Count | Func::Distinct | Func::ToBag)
        );
        for group in &groups {
            let sides = group.iter().map(|&(place, side)| (all[place], side));
            if let Some(first) = sides.clone().find_map(|(arg, side)| Some((arg.reg()?, side))) {
                sides.for_each(|side| self.link(side, first, in_order));
            }
        }
        for (place, reg) in
            all.iter().enumerate().filter_map(|(place, arg)| Some((place, arg.reg()?)))
        {
            for side in 0..SIDES {
                self.told_apart[node(reg, side)] |=
                    !groups.iter().any(|group| group.contains(&(place, side)));
            }
        }
    }

    /// The uses whose values the instruction does not tell apart. Those in a group are of one sort.
    fn groups(&self, instr: &Instr, all: &[Arg], order: &Order) -> Vec<Vec<Use>> {
        use Func::*;
        let kind = |place: usize| all[place].reg().map(|reg| self.unit.kind(reg));
        // Each side of the items in these places, if they are all built alike.
        let items = |places: &[usize]| -> Vec<Vec<Use>> {
            let mut shapes = places.iter().filter_map(|&place| kind(place)).map(sides_of);
            let sides = shapes.next().filter(|first| shapes.all(|other| other == *first));
            sides
                .into_iter()
                .flatten()
                .map(|side| places.iter().map(|&place| (place, side)).collect())
                .collect()
        };
        let with = |mut groups: Vec<Vec<Use>>, more: &[Use]| {
            groups.push(more.to_vec());
            groups
        };
        let every: Vec<usize> = (0..all.len()).collect();
        let is_tuple = |place: usize| matches!(kind(place), Some(Kind::Tuple(_)));
        let parts = |place: usize| kind(place).map_or(0..0, sides_of);
        let is_equality = |cmp: &Cmp| matches!(cmp, Cmp::Eq | Cmp::Ne);
        match &instr.op {
            Op::Apply(Copy) => with(items(&every), &[(0, POSITIONS), (1, POSITIONS)]),
            Op::Branch(cmp) if is_equality(cmp) => {
                with(items(&every), &[(0, POSITIONS), (1, POSITIONS)])
            }
            Op::Apply(Compare(cmp)) if is_equality(cmp) => {
                with(items(&[1, 2]), &[(1, POSITIONS), (2, POSITIONS)])
            }
            Op::Apply(Select) => items(&[0, 2, 3]),
            Op::Apply(List) if is_tuple(0) => {
                parts(0).map(|side| vec![(0, side), (side, VALUE)]).collect()
            }
            Op::Apply(Index) if is_tuple(1) => {
                let Some(part) =
                    all[2].constant().filter(|&part| (0..parts(1).len() as Word).contains(&part))
                else {
                    return Vec::new();
                };
                let others = parts(1).map(|side| vec![(1, side)]).collect();
                with(others, &[(0, VALUE), (1, part as usize + 1)])
            }
            _ if instr.outs.len() == 1
                && all.len() > 1
                && is_tuple(1)
                && instr.op != Op::Apply(List) =>
            {
                Vec::new()
            }
            Op::Apply(Index) => with(items(&[0, 1]), &[(1, POSITIONS), (2, VALUE)]),
            Op::Apply(SetIndex) => {
                with(items(&[0, 1, 3]), &[(0, POSITIONS), (1, POSITIONS), (2, VALUE)])
            }
            Op::Apply(Size | LargestSet) => with(items(&[1]), &[(1, POSITIONS)]),
            Op::Apply(Sum | Least | Greatest | Highest | Lowest) => vec![vec![(1, POSITIONS)]],
            Op::Apply(Count) => with(items(&[1, 2]), &[(1, POSITIONS)]),
            Op::Apply(Distinct | ToBag) | Op::Pick => with(items(&[0, 1]), &[(1, POSITIONS)]),
            Op::Apply(Sorted) if order.is_ignored(&instr.outs) => {
                with(items(&[0, 1]), &[(1, POSITIONS)])
            }
            // A second operand is only there to be shown.
            Op::Choose { .. } => {
                let shown = (2..all.len())
                    .flat_map(|place| (0..SIDES).map(move |side| vec![(place, side)]));
                with(items(&[0, 1]).into_iter().chain(shown).collect(), &[(1, POSITIONS)])
            }
            Op::Apply(Reverse | Slice) => items(&[0, 1]),
            Op::Apply(Insert | Remove | Push) | Op::Hand => items(&every[..3]),
            Op::Apply(Concat | Union | Minus | List) | Op::Draw | Op::Next | Op::Pop => {
                items(&every)
            }
            _ => Vec::new(),
        }
    }

    /// Notes that `to` holds the values of `from` plus an offset.
    fn join(&mut self, from: usize, to: usize, offset: Word) {
        self.links[to].push((from, -offset));
        self.links[from].push((to, offset));
    }

    fn link(&mut self, (from, side): (Arg, Side), to: (Reg, Side), in_order: bool) {
        let (heap, to) = (self.heap, node(to.0, to.1));
        let word = match from {
            Arg::Reg(reg) => return self.join(node(reg, side), to, 0),
            Arg::Const(word) => word,
        };
        let items = || heap.entries(word).map(|entry| entry.0);
        // Its numbers, or the one of each tuple that is on this side.
        let held = |item: Word| match side {
            VALUE => heap.is_number(item).then_some(item),
            _ if heap.is_number(item) || heap.is_bag(item) => None,
            _ => heap.words(item).get(side - 1).copied().filter(|&part| heap.is_number(part)),
        };
        let sources = match (side, heap.is_number(word)) {
            (POSITIONS, true) => Vec::new(),
            (POSITIONS, false) => vec![Source::Positions(word)],
            _ if let Some(one) = held(word) => vec![Source::One(one)],
            // A collection that no play reads may be left as 0.
            (_, true) => Vec::new(),
            _ if items().any(|item| held(item).is_none()) => return self.told_apart[to] = true,
            _ if in_order && !heap.is_bag(word) => {
                items().filter_map(held).map(Source::One).take(classes::MOST_MEMBERS).collect()
            }
            (VALUE, _) => vec![Source::Items(word)],
            _ => vec![Source::Parts(word, side - 1)],
        };
        self.told_apart[to] |= sources.len() > 64;
        self.sources[to].extend(sources);
    }

    /// Those that have interchangeable members.
    pub fn sorts(&self) -> Vec<Sort> {
        let mut seen = vec![false; self.links.len()];
        let starts = (0..seen.len()).filter(|&node| !self.sources[node].is_empty());
        starts.filter_map(|node| self.sort_of(node, &mut seen)).collect()
    }

    fn sort_of(&self, start: usize, seen: &mut [bool]) -> Option<Sort> {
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
        let side = |&node: &usize| ((node / SIDES) as Reg, (node % SIDES, offsets[&node]));
        let sides: HashMap<_, _> = nodes.iter().map(side).collect();
        // A register with members on two sides would need a harder renaming.
        if !alike || sides.len() < nodes.len() || nodes.iter().any(|&node| self.told_apart[node]) {
            return None;
        }
        let sources = nodes
            .iter()
            .flat_map(|node| self.sources[*node].iter().map(|&source| (source, offsets[node])));
        Some(Sort { members: classes::largest(&sources.collect::<Vec<_>>(), self.heap)?, sides })
    }
}
