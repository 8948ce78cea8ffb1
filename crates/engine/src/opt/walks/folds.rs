//! Writing a walk: each face, with its count, flows through the views and into their folds.

use foldhash::HashMap;

use super::dealer::Walk;
use super::views::{Survey, View, end_taken};
use crate::analysis::Range;
use crate::ir::{Arg, Instr, Join, Kind, Label, LoopKind, Op, Reg, Unit, Writer};
use crate::opt::{Optimiser, maps, parts};
use crate::runtime::{Cmp, Func};

/// What a walk keeps from face to face.
pub struct Flow {
    walk: Walk,
    descending: bool,
    /// By instruction.
    windows: HashMap<usize, Window>,
    values: HashMap<usize, Vec<Reg>>,
    args: HashMap<usize, Vec<Arg>>,
    /// For a loop that takes the items: the present one, and how many copies of it are left.
    held: Option<[Reg; 2]>,
}

/// How many items are still to be passed over, and then to be taken.
#[derive(Clone, Copy)]
struct Window {
    skip: Reg,
    take: Reg,
    /// Of the view that it is cut from, if that is known.
    size: Arg,
}

impl Survey<'_> {
    /// Writes what takes the place of an instruction, if it belongs to this pool.
    pub fn replace(&mut self, at: usize, code: &mut Writer, optimiser: &mut Optimiser) -> bool {
        let instr = &self.unit.code[at];
        if at == self.pool.at {
            self.write(code, optimiser);
        }
        let mut taken = None;
        self.root.visit(&mut |view| taken = taken.or(view.taker.filter(|&taker| taker == at)));
        match (&self.flow, self.results.get(&at)) {
            (Some(flow), _) if taken.is_some() => {
                flow.take(self.unit, &self.root, instr, code, optimiser)
            }
            (Some(flow), Some(results)) => flow.hand_over(instr, at, results, code),
            _ => {}
        }
        if let Some(rest) = self.pool.rest.filter(|_| at == self.pool.at) {
            code.update(rest, Func::Minus, &[self.results[&at][1], self.results[&at][0]]);
        }
        self.places().contains(&at)
    }

    fn write(&mut self, code: &mut Writer, optimiser: &mut Optimiser) {
        let unit = self.unit;
        code.code.extend(
            self.lifted.iter().map(|&at| Instr { known: Vec::new(), ..unit.code[at].clone() }),
        );
        let (mut itemwise, mut is_taken) = (true, false);
        self.root.visit(&mut |view| {
            let tells_alike = |&at: &usize| {
                matches!(
                    unit.code[at].op,
                    Op::Apply(
                        Func::Distinct | Func::Counts | Func::LargestSet | Func::LongestStraight
                    )
                )
            };
            itemwise &= !view.folds.iter().chain([&view.at]).any(tells_alike);
            is_taken |= view.taker.is_some();
        });
        let deck = self
            .pool
            .rest
            .map(|_| unit.code[self.pool.at].ins[0])
            .map(|deck| Arg::Reg(code.copy_of(deck, &self.pool.item.as_list_of().as_bag())));
        let walk = Walk::begin(unit, &self.pool, self.descending, itemwise, code);
        let (windows, values, args) = Default::default();
        let mut flow =
            Flow { descending: self.descending, windows, values, args, held: None, walk };
        flow.prepare(unit, &self.root, flow.walk.size, code, optimiser);
        if !is_taken {
            let labels = code.begin_loop(LoopKind::Counted);
            flow.turn(unit, &self.root, labels.1, code, optimiser);
            code.end_loop(labels);
            self.root.visit(&mut |view| {
                let readers = view.folds.iter().chain(view.gathered.then_some(&view.at));
                self.results.extend(
                    readers.map(|&at| {
                        (at, flow.values[&at].iter().map(|&reg| Arg::Reg(reg)).collect())
                    }),
                );
                if view.gathered
                    && view.shape.falling != self.descending
                    && matches!(unit.kind(unit.code[view.at].outs[0]), Kind::List(_))
                {
                    code.update(
                        flow.values[&view.at][0],
                        Func::Reverse,
                        &[Arg::Reg(flow.values[&view.at][0])],
                    );
                }
            });
            self.results.entry(self.pool.at).and_modify(|results| results.extend(deck));
        }
        self.flow = Some(flow);
    }
}

impl Flow {
    /// Sets up a view of this size, with its folds and the views of it.
    fn prepare(
        &mut self,
        unit: &Unit,
        view: &View,
        size: Arg,
        code: &mut Writer,
        optimiser: &mut Optimiser,
    ) {
        let (kind, range) = (unit.kind(unit.code[view.at].outs[0]), view.shape.range);
        let count = Range::new(0, range.most, true);
        if view.gathered {
            let all =
                code.copy_of(Arg::Const(optimiser.heap.empty(matches!(kind, Kind::Bag(_)))), kind);
            code.regs[all as usize].range = range.join(Range::exactly(0)).sized(0, range.most);
            self.values.insert(view.at, vec![all]);
        }
        if view.taker.is_some() {
            self.held =
                Some([code.copy_of(Arg::ZERO, kind.item()), code.counter(Arg::ZERO, count)]);
        }
        for &at in &view.folds {
            let (instr, kind) = (&unit.code[at], unit.kind(unit.code[at].outs[0]));
            self.open_window(instr, at, view, size, code);
            let values = match instr.op {
                Op::Apply(Func::Sum) => vec![code.counter(Arg::ZERO, range.times(count))],
                Op::Apply(Func::Size | Func::Count | Func::LargestSet) => {
                    vec![code.counter(Arg::ZERO, count)]
                }
                // The best run, the present one, and its last face.
                Op::Apply(Func::LongestStraight) => {
                    [count, count, Range::ANY].map(|range| code.counter(Arg::ZERO, range)).into()
                }
                Op::Over { join: Join::Add, .. } => {
                    let is_sure = instr.reads().count() == 1;
                    vec![code.counter(
                        Arg::ZERO,
                        if is_sure {
                            instr.known(instr.ins.len()).times(count)
                        } else {
                            Range::ANY
                        },
                    )]
                }
                Op::Over { .. } => vec![code.copy_of(instr.ins[1], kind)],
                // The item, and whether there has been one.
                _ => vec![code.copy_of(Arg::ZERO, kind), code.copy_of(Arg::ZERO, &Kind::Bool)],
            };
            self.values.insert(at, values);
        }
        for child in &view.views {
            let instr = &unit.code[child.at];
            let held = |&arg: &Arg| {
                arg.reg().map_or(arg, |_| Arg::Reg(code.copy_of(arg, &code.kind(arg))))
            };
            self.args.insert(child.at, instr.ins.iter().skip(2).map(held).collect());
            let size = self.open_window(instr, child.at, view, size, code).unwrap_or(size);
            self.prepare(unit, child, size, code, optimiser);
        }
    }

    /// Gives the size of what the instruction takes of a view, if it takes a run of ranks.
    fn open_window(
        &mut self,
        instr: &Instr,
        at: usize,
        of: &View,
        size: Arg,
        code: &mut Writer,
    ) -> Option<Arg> {
        let top =
            end_taken(instr, of.shape).filter(|&top| of.shape.sized || top == self.descending)?;
        let (mut skip, mut take) = match (&instr.op, &instr.ins[1..]) {
            (Op::Apply(Func::Index), &[index]) => (index, Arg::ONE),
            (_, &[first, last]) => {
                let gap = code.number(Func::Sub, &[last, first]);
                (first, code.number(Func::Add, &[gap, Arg::ONE]))
            }
            (_, count) => (Arg::ZERO, count.first().copied().unwrap_or(Arg::ONE)),
        };
        take = code.number(Func::Max, &[take, Arg::ZERO]);
        if of.shape.sized {
            take = code.number(Func::Min, &[take, size]);
        }
        if top != self.descending {
            let others = code.number(Func::Sub, &[size, take]);
            skip = code.number(Func::Sub, &[others, skip]);
        }
        skip = code.number(Func::Max, &[skip, Arg::ZERO]);
        let [skip, left] = [skip, take].map(|count| code.copy_of(count, &Kind::Number));
        self.windows.insert(at, Window { skip, take: left, size });
        Some(take)
    }

    /// Deals one face, or jumps to `done` if no more can matter.
    fn turn(
        &self,
        unit: &Unit,
        root: &View,
        done: Label,
        code: &mut Writer,
        optimiser: &Optimiser,
    ) {
        let left = self.walk.left(code);
        code.branch(left, Cmp::Le, Arg::ZERO, done);
        if let Some(windows) = self.all_windows(root) {
            let wanted = windows
                .iter()
                .fold(Arg::ZERO, |sum, &take| code.number(Func::Add, &[sum, Arg::Reg(take)]));
            code.branch(wanted, Cmp::Le, Arg::ZERO, done);
        }
        let (face, showing) = self.walk.turn(code);
        // A straight that this face does not lengthen is over.
        let mut runs = HashMap::default();
        root.visit(&mut |view| {
            for at in view.folds.iter().filter(|&&at| unit.code[at].applies(Func::LongestStraight))
            {
                let old = [1, 2].map(|index| {
                    Arg::Reg(code.copy_of(Arg::Reg(self.values[at][index]), &Kind::Number))
                });
                self.values[at][1..].iter().for_each(|&reg| code.assign(reg, Arg::ZERO));
                runs.insert(*at, old);
            }
        });
        Feeder { flow: self, unit, optimiser, runs }.feed(root, face, showing, code);
    }

    /// What is left to take of each window, if every item that matters passes through one.
    fn all_windows(&self, view: &View) -> Option<Vec<Reg>> {
        let own = |at: &usize| self.windows.get(at).map(|window| vec![window.take]);
        let views =
            view.views.iter().map(|child| own(&child.at).or_else(|| self.all_windows(child)));
        let all: Option<Vec<_>> = view.folds.iter().map(own).chain(views).collect();
        all.filter(|_| !view.gathered && view.taker.is_none()).map(|all| all.concat())
    }

    /// Writes a loop's `Next`, which deals until it has an item.
    fn take(
        &self,
        unit: &Unit,
        root: &View,
        next: &Instr,
        code: &mut Writer,
        optimiser: &Optimiser,
    ) {
        let (Some([item, copies]), Some(exit)) = (self.held, next.target) else { return };
        let ((head, found), none) = (code.begin_loop(LoopKind::Counted), code.label());
        code.branch(Arg::Reg(copies), Cmp::Gt, Arg::ZERO, found);
        code.assign(item, Arg::ZERO);
        self.turn(unit, root, none, code, optimiser);
        code.jump(head);
        code.place(none);
        code.code.push(Instr::jump(Op::Jump, &[], exit, next.span));
        code.place(found);
        code.update(copies, Func::Sub, &[Arg::Reg(copies), Arg::ONE]);
        code.assign(next.outs[0], Arg::Reg(item));
    }

    /// Gives a reader its result.
    fn hand_over(&self, instr: &Instr, at: usize, results: &[Arg], code: &mut Writer) {
        let out = instr.outs[0];
        match instr.op {
            Op::Over { join: Join::Add, .. } => {
                code.update(out, Func::Add, &[instr.ins[1], results[0]])
            }
            Op::Over { join: Join::Items, .. } => {
                let is_bag = matches!(code.kind(Arg::Reg(out)), Kind::Bag(_));
                code.update(
                    out,
                    if is_bag { Func::Union } else { Func::Concat },
                    &[instr.ins[1], results[0]],
                );
            }
            Op::Apply(Func::Index) if instr.is_risky() => {
                parts::check_index(instr, self.windows[&at].size, code);
                code.assign(out, results[0]);
            }
            _ => code.assign(out, results[0]),
        }
    }
}

struct Feeder<'a> {
    flow: &'a Flow,
    unit: &'a Unit,
    optimiser: &'a Optimiser,
    /// For each straight, the run and the last face before this turn.
    runs: HashMap<usize, [Arg; 2]>,
}

impl Feeder<'_> {
    /// Gives a view so many copies of an item, which may be none.
    fn feed(&self, view: &View, item: Arg, copies: Arg, code: &mut Writer) {
        let (kind, none) = (self.unit.kind(self.unit.code[view.at].outs[0]), code.label());
        code.branch(copies, Cmp::Le, Arg::ZERO, none);
        if view.gathered {
            let all = self.flow.values[&view.at][0];
            code.update(
                all,
                if matches!(kind, Kind::Bag(_)) { Func::Insert } else { Func::Push },
                &[Arg::Reg(all), item, copies],
            );
        }
        for (&reg, value) in
            self.flow.held.iter().flatten().zip([item, copies]).filter(|_| view.taker.is_some())
        {
            code.assign(reg, value);
        }
        view.folds.iter().for_each(|&at| self.fold(at, item, copies, code));
        for child in &view.views {
            let instr = &self.unit.code[child.at];
            let kind = self.unit.kind(instr.outs[0]).item();
            let (item, copies) = match instr.op {
                Op::Apply(Func::Distinct) => (item, Arg::ONE),
                Op::Apply(Func::Counts) => {
                    (code.compute(Func::List, &[item, copies], kind), Arg::ONE)
                }
                Op::Over { unit, .. } => {
                    let outs = [code.register(kind), code.register(&Kind::Number)];
                    code.inline(
                        &self.optimiser.units[unit],
                        &[&[item], &self.flow.args[&child.at][..]].concat(),
                        &outs,
                    );
                    (Arg::Reg(outs[0]), code.number(Func::Mul, &[Arg::Reg(outs[1]), copies]))
                }
                _ => (item, self.through_window(child.at, copies, code)),
            };
            self.feed(child, item, copies, code);
        }
        code.place(none);
    }

    fn through_window(&self, at: usize, copies: Arg, code: &mut Writer) -> Arg {
        let Some(&Window { skip, take, .. }) = self.flow.windows.get(&at) else { return copies };
        let skipped = code.number(Func::Min, &[Arg::Reg(skip), copies]);
        code.update(skip, Func::Sub, &[Arg::Reg(skip), skipped]);
        let offered = code.number(Func::Sub, &[copies, skipped]);
        let taken = code.number(Func::Min, &[Arg::Reg(take), offered]);
        code.update(take, Func::Sub, &[Arg::Reg(take), taken]);
        taken
    }

    fn fold(&self, at: usize, item: Arg, copies: Arg, code: &mut Writer) {
        let (instr, values, done) = (&self.unit.code[at], &self.flow.values[&at], code.label());
        let (value, old) = (values[0], Arg::Reg(values[0]));
        match instr.op {
            Op::Over { unit, join } => maps::join_one(
                code,
                &self.optimiser.units[unit],
                join,
                &[&[item], &instr.ins[2..]].concat(),
                copies,
                value,
            ),
            Op::Apply(Func::Size) => code.update(value, Func::Add, &[old, copies]),
            Op::Apply(Func::Sum) => {
                let term = code.number(Func::Mul, &[item, copies]);
                code.update(value, Func::Add, &[old, term]);
            }
            Op::Apply(Func::Count) => {
                code.branch(item, Cmp::Ne, instr.ins[1], done);
                code.update(value, Func::Add, &[old, copies]);
            }
            Op::Apply(Func::LargestSet) => code.update(value, Func::Max, &[old, copies]),
            Op::Apply(Func::LongestStraight) => {
                let [run, last] = self.runs[&at];
                let next = code.number(
                    Func::Add,
                    &[last, Arg::Const(if self.flow.descending { -1 } else { 1 })],
                );
                let follows = code.number(Func::Compare(Cmp::Eq), &[item, next]);
                let before = code.number(Func::Mul, &[run, follows]);
                code.update(values[1], Func::Add, &[before, Arg::ONE]);
                code.assign(values[2], item);
                code.update(value, Func::Max, &[old, Arg::Reg(values[1])]);
            }
            _ if self.flow.windows.contains_key(&at) => {
                let taken = self.through_window(at, copies, code);
                code.branch(taken, Cmp::Le, Arg::ZERO, done);
                code.assign(value, item);
            }
            _ => {
                let first = code.label();
                code.branch(Arg::Reg(values[1]), Cmp::Eq, Arg::ZERO, first);
                code.branch(
                    item,
                    if instr.applies(Func::Least) { Cmp::Ge } else { Cmp::Le },
                    old,
                    done,
                );
                code.place(first);
                code.assign(value, item);
                code.assign(values[1], Arg::ONE);
            }
        }
        code.place(done);
    }
}
