//! Shuffled lists and lists of dice, of which only what is read is ever decided.
//!
//! ```text
//! let pile = shuffle(deck); pile[0..4]; pile[5..9]      # two hands
//! for card in shuffle(deck) { … }                       # one draw in each turn
//! ```

use std::collections::BTreeSet;

use super::Optimiser;
use crate::analysis::turns::{Driver, Turns};
use crate::analysis::{Defs, flow};
use crate::ir::{Arg, Effects, Instr, Kind, LoopKind, Op, Reg, Source, Unit, Writer};
use crate::runtime::{Cmp, Func};

/// Where the items of a pile come from.
struct Supply<'a> {
    /// The roll that the pile takes over, if it is one of dice.
    roll: Option<(usize, Source, &'a [Arg])>,
    /// The bag, or how many dice there are.
    start: Arg,
    item: Kind,
    units: &'a [Unit],
}

/// What is left of a supply.
struct Stock {
    left: Reg,
    args: Vec<Arg>,
}

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let shuffles: Vec<usize> =
        (0..unit.code.len()).filter(|&at| unit.code[at].op == Op::Shuffle).collect();
    if shuffles.is_empty() {
        return 0;
    }
    oddsmith_core::beyond_starter();
    let (defs, live, old) = (Defs::of(unit), flow::liveness(unit), unit.clone());
    let changes = |at: usize| {
        let (pile, supply) = (old.code[at].outs[0], Supply::of(&old, &defs, at, &optimiser.units));
        // A player sees dice that have been rolled, so they cannot wait.
        let is_seen =
            defs.choices_in(0..old.code.len()).iter().any(|&choice| flow::has(&live[choice], pile));
        let pile = Pile { old: &old, defs: &defs, at, reg: pile, supply };
        !is_seen
            && (pile.cut(unit)
                || pile.deal_in_turn(unit, &live)
                || pile.deal_by_place(unit, &mut optimiser.heap))
    };
    shuffles.into_iter().any(changes).into()
}

/// Deals in full each shuffle that is left.
pub fn write_out(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let Some(at) = unit.code.iter().position(|instr| instr.op == Op::Shuffle) else { return 0 };
    oddsmith_core::beyond_starter();
    let (defs, old) = (Defs::of(unit), unit.clone());
    let (supply, empty) =
        (Supply::of(&old, &defs, at, &optimiser.units), Arg::Const(optimiser.heap.empty(false)));
    unit.expand(|place, instr, code| {
        if place == at {
            let (stock, kind) = (supply.open(code), supply.item.as_list_of());
            let start = if supply.roll.is_some() {
                empty
            } else {
                code.produce(Op::Orders, &instr.ins, &kind)
            };
            let (list, size) = (code.copy_of(start, &kind), supply.size(&stock, code));
            let labels = code.begin_times(size);
            let item = supply.deal(&stock, code);
            code.update(list, Func::Push, &[Arg::Reg(list), item, Arg::ONE]);
            code.end_loop(labels);
            code.assign(instr.outs[0], Arg::Reg(list));
        }
        place == at || supply.takes(place)
    })
}

impl<'a> Supply<'a> {
    fn of(unit: &'a Unit, defs: &Defs, shuffle: usize, units: &'a [Unit]) -> Supply<'a> {
        let (bag, item) =
            (unit.code[shuffle].ins[0], unit.kind(unit.code[shuffle].outs[0]).item().clone());
        let roll = defs
            .private(bag)
            .filter(|&roll| !unit.code[roll].is_risky() && defs.can_wait(unit, roll, shuffle));
        match roll.map(|roll| (roll, &unit.code[roll].op, &unit.code[roll].ins)) {
            Some((roll, &Op::Roll(source), ins)) => {
                Supply { roll: Some((roll, source, &ins[1..])), start: ins[0], item, units }
            }
            _ => Supply { roll: None, start: bag, item, units },
        }
    }

    fn takes(&self, at: usize) -> bool {
        self.roll.is_some_and(|roll| roll.0 == at)
    }

    fn kind(&self) -> Kind {
        if self.roll.is_some() { Kind::Number } else { self.item.as_list_of().as_bag() }
    }

    fn open(&self, code: &mut Writer) -> Stock {
        let args =
            self.roll.iter().flat_map(|roll| roll.2).map(|&arg| {
                arg.reg().map_or(arg, |_| Arg::Reg(code.copy_of(arg, &code.kind(arg))))
            });
        let args = args.collect();
        Stock { left: code.copy_of(self.start, &self.kind()), args }
    }

    fn size(&self, stock: &Stock, code: &mut Writer) -> Arg {
        code.number(
            if self.roll.is_some() { Func::Copy } else { Func::Size },
            &[Arg::Reg(stock.left)],
        )
    }

    /// One item, of which there is at least one.
    fn deal(&self, stock: &Stock, code: &mut Writer) -> Arg {
        if let Some((_, source, _)) = self.roll {
            code.update(stock.left, Func::Sub, &[Arg::Reg(stock.left), Arg::ONE]);
            return code.roll_one(source, &stock.args, self.units, &self.item);
        }
        let item = code.register(&self.item);
        code.emit(Op::Draw, &[item, stock.left], &[Arg::Reg(stock.left)]).ruled_out =
            Effects::FAULTS;
        Arg::Reg(item)
    }

    /// A list of so many items.
    fn deal_many(&self, stock: &Stock, count: Arg, code: &mut Writer) -> Arg {
        let hand = code.register(&self.item.as_list_of().as_bag());
        match self.roll {
            Some((_, source, _)) => {
                code.emit(Op::Roll(source), &[hand], &[&[count], &stock.args[..]].concat())
            }
            None => code.emit(Op::Hand, &[hand, stock.left], &[Arg::Reg(stock.left), count]),
        }
        .ruled_out = Effects::STOPS;
        code.produce(Op::Shuffle, &[Arg::Reg(hand)], &self.item.as_list_of())
    }
}

struct Pile<'a> {
    old: &'a Unit,
    defs: &'a Defs,
    /// Where it is shuffled.
    at: usize,
    reg: Reg,
    supply: Supply<'a>,
}

impl Pile<'_> {
    fn readers(&self) -> impl Iterator<Item = &Instr> + Clone {
        self.defs.reads(self.reg).iter().map(|&at| &self.old.code[at])
    }

    /// If it is only read at constant places, cuts it into the runs that are read alike.
    fn cut(&self, unit: &mut Unit) -> bool {
        let span_of = |instr: &Instr| {
            let is_read = matches!(instr.op, Op::Apply(Func::Index | Func::Slice))
                && !instr.is_risky()
                && instr.ins[0] == Arg::Reg(self.reg);
            is_read.then(|| Some(instr.ins[1].constant()?..instr.ins.last()?.constant()? + 1))?
        };
        let Some(spans) = self
            .readers()
            .map(span_of)
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.defs.only_write(self.reg).is_some())
        else {
            return false;
        };
        let ends: Vec<i64> = spans
            .iter()
            .flat_map(|span| [span.start, span.end])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let mut runs: Vec<_> = ends.windows(2).map(|ends| (ends[0]..ends[1], Arg::ZERO)).collect();
        // Each is dealt in the order in which they are first read.
        let first_read = |start: i64| spans.iter().position(|span| span.contains(&start));
        runs.retain(|run| first_read(run.0.start).is_some());
        runs.sort_by_key(|run| first_read(run.0.start));
        let kind = self.supply.item.as_list_of();
        unit.expand(|at, instr, code| {
            if at == self.at {
                let stock = self.supply.open(code);
                for (run, list) in &mut runs {
                    *list = match run.end - run.start {
                        1 => {
                            let item = self.supply.deal(&stock, code);
                            code.compute(Func::List, &[item], &kind)
                        }
                        count => self.supply.deal_many(&stock, Arg::Const(count), code),
                    };
                }
                runs.sort_by_key(|run| run.0.start);
            } else if let Some(span) = span_of(instr) {
                let lists = runs.iter().filter(|run| span.contains(&run.0.start)).map(|run| run.1);
                match lists.reduce(|a, b| code.compute(Func::Concat, &[a, b], &kind)) {
                    Some(list) if instr.applies(Func::Index) => {
                        code.update(instr.outs[0], Func::Index, &[list, Arg::ZERO])
                    }
                    Some(list) => code.assign(instr.outs[0], list),
                    None => code.update(instr.outs[0], Func::List, &[]),
                }
            } else {
                return self.supply.takes(at);
            }
            true
        });
        true
    }

    /// If items are only taken off it one by one, deals each when it is taken.
    fn deal_in_turn(&self, unit: &mut Unit, live: &[flow::Regs]) -> bool {
        let (code, defs) = (&self.old.code, self.defs);
        let copy = defs.private(Arg::Reg(self.reg)).map(|_| defs.reads(self.reg)[0]);
        let copy =
            copy.filter(|&copy| code[copy].applies(Func::Copy) && defs.are_level(self.at, copy));
        let pile = copy.map_or(self.reg, |copy| code[copy].outs[0]);
        let is_seen =
            defs.choices_in(0..code.len()).iter().any(|&choice| flow::has(&live[choice], pile));
        let takes = |instr: &Instr| {
            matches!(instr.op, Op::Next | Op::Pop)
                && instr.ins[0] == Arg::Reg(pile)
                && instr.outs[1] == pile
        };
        let fills = |&at: &usize| {
            takes(&code[at])
                || at == copy.unwrap_or(self.at)
                || self.supply.roll.is_none() && code[at].op == Op::Shuffle
        };
        let reads = |&at: &usize| takes(&code[at]) || code[at].applies(Func::Size);
        if is_seen
            || self.old.params.contains(&pile)
            || !defs.writes(pile).iter().all(fills)
            || !defs.reads(pile).iter().all(reads)
        {
            return false;
        }
        let mut stock = Stock { left: unit.register(self.supply.kind()), args: Vec::new() };
        unit.expand(|at, instr, code| {
            if at == self.at {
                let opened = self.supply.open(code);
                stock.args = opened.args;
                code.assign(
                    if copy.is_some() { self.reg } else { stock.left },
                    Arg::Reg(opened.left),
                );
                code.regs[self.reg as usize].kind = self.supply.kind();
            } else if Some(at) == copy || instr.op == Op::Shuffle && instr.outs == [pile] {
                code.assign(stock.left, instr.ins[0]);
            } else if instr.ins.first() == Some(&Arg::Reg(pile)) {
                let size = self.supply.size(&stock, code);
                code.code.extend(instr.target.map(|exit| {
                    Instr::jump(Op::Branch(Cmp::Le), &[size, Arg::ZERO], exit, instr.span)
                }));
                let span = std::mem::replace(&mut code.span, self.old.code[self.at].span);
                let value = if takes(instr) { self.supply.deal(&stock, code) } else { size };
                code.span = span;
                code.assign(instr.outs[0], value);
            } else {
                return self.supply.takes(at);
            }
            true
        });
        true
    }

    /// If it is only read by place, deals each item when it is first read.
    fn deal_by_place(&self, unit: &mut Unit, heap: &mut crate::runtime::Heap) -> bool {
        let is_read = |instr: &Instr| {
            matches!(instr.op, Op::Apply(Func::Index | Func::Slice | Func::Size))
                && instr.ins[0] == Arg::Reg(self.reg)
        };
        if self.defs.only_write(self.reg).is_none() || !self.readers().all(is_read) {
            return false;
        }
        let (kind, empty, behind) =
            (self.supply.item.as_list_of(), Arg::Const(heap.empty(false)), self.left_behind());
        // A list for each place: one with its item, or an empty one.
        let (places, mut stock) = (unit.register(kind.as_list_of()), None);
        unit.expand(|at, instr, code| {
            if at == self.at {
                let size = self.supply.size(stock.insert(self.supply.open(code)), code);
                code.update(places, Func::Push, &[empty, empty, size]);
            } else if let Some((_, counter, offset)) = behind.filter(|behind| behind.0 == at) {
                let (index, size, outside) = (
                    code.number(Func::Add, &[Arg::Reg(counter), Arg::Const(offset)]),
                    code.number(Func::Size, &[Arg::Reg(places)]),
                    code.label(),
                );
                code.branch(index, Cmp::Lt, Arg::ZERO, outside);
                code.branch(index, Cmp::Ge, size, outside);
                code.update(places, Func::SetIndex, &[Arg::Reg(places), index, empty]);
                code.place(outside);
                code.code.push(instr.clone());
            } else if let Some(stock) = stock.as_ref().filter(|_| is_read(instr)) {
                let value = match instr.ins[1..] {
                    [index] => self.reveal(stock, places, index, code),
                    [first, last] => {
                        let (list, index) =
                            (code.copy_of(empty, &kind), code.copy_of(first, &Kind::Number));
                        [first, last]
                            .into_iter()
                            .for_each(|end| code.require(crate::runtime::Need::RangeEnd, end));
                        let labels = code.begin_loop(LoopKind::Counted);
                        code.branch(Arg::Reg(index), Cmp::Gt, last, labels.1);
                        let item = self.reveal(stock, places, Arg::Reg(index), code);
                        code.update(list, Func::Push, &[Arg::Reg(list), item, Arg::ONE]);
                        code.update(index, Func::Add, &[Arg::Reg(index), Arg::ONE]);
                        code.end_loop(labels);
                        Arg::Reg(list)
                    }
                    _ => code.number(Func::Size, &[Arg::Reg(places)]),
                };
                code.assign(instr.outs[0], value);
            } else {
                return self.supply.takes(at);
            }
            true
        });
        true
    }

    fn reveal(&self, stock: &Stock, places: Reg, index: Arg, code: &mut Writer) -> Arg {
        let (kind, known) = (self.supply.item.as_list_of(), code.label());
        let held = code.produce(Op::Apply(Func::Index), &[Arg::Reg(places), index], &kind);
        let size = code.number(Func::Size, &[held]);
        code.branch(size, Cmp::Gt, Arg::ZERO, known);
        let item = self.supply.deal(stock, code);
        let held = code.compute(Func::List, &[item], &kind);
        code.update(places, Func::SetIndex, &[Arg::Reg(places), index, held]);
        code.place(known);
        let held = code.compute(Func::Index, &[Arg::Reg(places), index], &kind);
        code.compute(Func::Index, &[held, Arg::ZERO], &self.supply.item)
    }

    /// If every read is at one loop's counter plus a constant: where the counter steps, the
    /// counter, and the least constant. What lies behind that is never read again.
    fn left_behind(&self) -> Option<(usize, Reg, i64)> {
        let reads = self
            .defs
            .reads(self.reg)
            .iter()
            .copied()
            .filter(|&at| !self.old.code[at].applies(Func::Size));
        let run = self
            .defs
            .loops
            .around(reads.clone().next()?)
            .find(|run| self.defs.are_level(self.at, run.start))?;
        let Driver::Counter { counter, step, .. } = Turns::of(self.old, self.defs, &run)?.driver
        else {
            return None;
        };
        let offset = |at: usize| {
            let index = Some(self.old.code[at].ins[1]).filter(|_| run.contains(&at))?;
            let (made, by) =
                match self.defs.reaching(index, at).map(|write| (write, &self.old.code[write])) {
                    _ if index == Arg::Reg(counter) => (at, 0),
                    Some((write, sum))
                        if sum.applies(Func::Add)
                            && sum.ins[0] == Arg::Reg(counter)
                            && write > run.start =>
                    {
                        (write, sum.ins[1].constant()?)
                    }
                    _ => return None,
                };
            (made < step && at < step && by.unsigned_abs() < 1 << 32).then_some(by)
        };
        Some((step, counter, reads.map(offset).collect::<Option<Vec<_>>>()?.into_iter().min()?))
    }
}
