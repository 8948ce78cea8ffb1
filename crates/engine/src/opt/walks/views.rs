//! Finding what is asked of a pool. A *view* is the pool seen through `highest`, `distinct`, a map
//! or the like, and a *fold* is one value that is made of a view's items as they come.

use foldhash::HashMap;

use super::dealer::Pool;
use super::folds::Flow;
use crate::analysis::{Defs, Range};
use crate::ir::{Arg, Effects, Instr, Join, Kind, Op, Reg, Unit};
use crate::runtime::Func;

pub struct Survey<'a> {
    pub unit: &'a Unit,
    pub pool: Pool,
    pub descending: bool,
    pub root: View,
    /// Instructions that are moved up to the pool, since its readers need their results.
    pub lifted: Vec<usize>,
    /// What each reader comes to, once the walk is written.
    pub results: HashMap<usize, Vec<Arg>>,
    pub flow: Option<Flow>,
}

#[derive(Clone)]
pub struct View {
    /// The instruction that makes it.
    pub at: usize,
    pub shape: Shape,
    /// Whether it is needed whole.
    pub gathered: bool,
    pub folds: Vec<usize>,
    pub views: Vec<View>,
    /// The [`Op::Next`] of the one loop that goes through it, and takes its items as they are dealt.
    pub taker: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    /// Whether its items come in their own order, and like ones together.
    pub sorted: bool,
    /// For a list, whether it is in the order of falling faces.
    pub falling: bool,
    /// Whether its size is known before the walk.
    pub sized: bool,
    pub range: Range,
}

struct Surveyor<'a> {
    unit: &'a Unit,
    units: &'a [Unit],
    defs: &'a Defs,
    pool: &'a Pool,
    descending: bool,
    lifted: Vec<usize>,
    /// What is gathered, and what is counted from the far end.
    cost: usize,
}

impl<'a> Survey<'a> {
    /// For the cheaper direction. Without `folds`, the pool is only gathered.
    pub fn best(
        unit: &'a Unit,
        defs: &Defs,
        pool: &Pool,
        units: &[Unit],
        folds: bool,
    ) -> Survey<'a> {
        let surveyed = |descending: bool| {
            let mut surveyor =
                Surveyor { unit, units, defs, pool, descending, lifted: Vec::new(), cost: 0 };
            let shape =
                Shape { sorted: true, falling: false, sized: true, range: pool.range(unit) };
            let mut root = surveyor.view(pool.at, shape, true);
            if root.gathered || !folds || !pool.is_free(defs) {
                (root, surveyor.lifted) = (View::whole(pool.at, shape), Vec::new());
            }
            surveyor.lifted.sort_unstable();
            surveyor.lifted.dedup();
            let survey = Survey {
                unit,
                pool: pool.clone(),
                descending,
                root,
                lifted: surveyor.lifted,
                results: HashMap::default(),
                flow: None,
            };
            (surveyor.cost, survey)
        };
        let [up, down] = [false, true].map(surveyed);
        if down.0 < up.0 { down.1 } else { up.1 }
    }

    pub fn places(&self) -> Vec<usize> {
        let mut places = [&self.pool.parts[..], &self.lifted].concat();
        self.root.visit(&mut |view| {
            places.extend(view.folds.iter().chain([&view.at]).chain(&view.taker))
        });
        places
    }
}

impl View {
    fn whole(at: usize, shape: Shape) -> View {
        View { at, shape, gathered: true, folds: Vec::new(), views: Vec::new(), taker: None }
    }

    pub fn visit(&self, each: &mut impl FnMut(&View)) {
        each(self);
        self.views.iter().for_each(|view| view.visit(each));
    }
}

/// Which end an instruction takes items from, as whether that has the highest faces.
pub fn end_taken(instr: &Instr, shape: Shape) -> Option<bool> {
    match instr.op {
        Op::Apply(Func::Highest | Func::Greatest) => shape.sorted.then_some(true),
        Op::Apply(Func::Lowest | Func::Least) => shape.sorted.then_some(false),
        Op::Apply(Func::Index | Func::Slice) => Some(shape.falling),
        _ => None,
    }
}

impl Surveyor<'_> {
    /// `alone` says that nothing else is asked of the pool.
    fn view(&mut self, at: usize, shape: Shape, alone: bool) -> View {
        let (reg, lifted, cost) = (self.unit.code[at].outs[0], self.lifted.len(), self.cost);
        let mut view = View { gathered: false, ..View::whole(at, shape) };
        view.taker = self.taker(reg, at).filter(|_| alone && shape.falling == self.descending);
        let reads = self.defs.reads(reg);
        let is_read = view.taker.is_some()
            || self.defs.only_write(reg).is_some()
                && reads
                    .iter()
                    .all(|&read| self.reader(&mut view, read, alone && reads.len() == 1).is_some());
        if !is_read {
            self.lifted.truncate(lifted);
            self.cost = cost + 16;
            return View::whole(at, shape);
        }
        view
    }

    /// The `Next` that alone reads a list, if its loop can wait for each item.
    fn taker(&self, reg: Reg, at: usize) -> Option<usize> {
        let &[next] = self.defs.reads(reg) else { return None };
        let run = self.defs.loops.outside(next).filter(|_| {
            self.unit.code[next].op == Op::Next && self.defs.writes(reg) == [at, next]
        })?;
        let can_wait = self.defs.are_level(self.pool.at, run.start)
            && self.defs.choices_in(self.pool.at..run.end).is_empty();
        (can_wait && self.defs.are_level(self.pool.at, at)).then_some(next)
    }

    /// Adds a reader to a view, unless it needs the whole of that.
    fn reader(&mut self, view: &mut View, at: usize, alone: bool) -> Option<()> {
        use Func::{Copy, Count, Counts, Distinct, Greatest, Highest, Index, LargestSet, Least};
        use Func::{LongestStraight, Lowest, Reverse, Size, Slice, Sorted, Sum, ToBag};
        let (instr, mut shape) = (&self.unit.code[at], view.shape);
        let own = Arg::Reg(self.unit.code[view.at].outs[0]);
        let is_sure = self.defs.leads_to(self.unit, self.pool.at, at);
        // The start of a sum or a list is only needed where the result is.
        let skipped =
            1 + usize::from(matches!(instr.op, Op::Over { join: Join::Add | Join::Items, .. }));
        if instr.ins[0] != own
            || instr.ins[1..].contains(&own)
            || !instr.ins[skipped..].iter().all(|&arg| self.lift(arg, at))
        {
            return None;
        }
        let window = end_taken(instr, shape).filter(|&top| shape.sized || top == self.descending);
        self.cost += usize::from(window.is_some_and(|top| top != self.descending));
        let has_whole_operands = (1..instr.ins.len()).all(|index| instr.known(index).whole);
        let is_fold = match instr.op {
            Op::Apply(Size | Sum | Count | Least | Greatest) => true,
            Op::Apply(LargestSet) if shape.sorted => true,
            Op::Apply(LongestStraight) if shape.sorted && shape.range.whole => true,
            Op::Apply(Index)
                if window.is_some() && has_whole_operands && (shape.sized || !instr.is_risky()) =>
            {
                true
            }
            Op::Apply(Slice) if window.is_some() && !instr.is_risky() => false,
            Op::Apply(Highest | Lowest) if window.is_some() && has_whole_operands => false,
            Op::Apply(Copy | Reverse) => false,
            Op::Apply(Sorted | Distinct | Counts) if shape.sorted => false,
            Op::Apply(ToBag) if shape.sorted && instr.ins[1] == Arg::ONE => false,
            Op::Over { unit, join }
                if !instr
                    .effects()
                    .any(Effects::ROLLS | Effects::MAY_NOT_END | Effects::OBSERVES)
                    && (is_sure || self.units[unit].is_total()) =>
            {
                join != Join::Items
            }
            _ => return None,
        };
        if is_fold {
            view.folds.push(at);
            return Some(());
        }
        match instr.op {
            Op::Apply(Reverse) => shape.falling ^= true,
            Op::Apply(Copy | Slice) => {}
            Op::Over { unit, .. } => {
                shape.sorted &= only_filters(&self.units[unit]);
                shape.range = if is_sure { instr.known(instr.ins.len()) } else { Range::ANY }
                    .sized(0, shape.range.most);
            }
            _ => shape.falling = false,
        }
        shape.sized &= !matches!(instr.op, Op::Over { .. } | Op::Apply(Distinct | Counts));
        if instr.applies(Counts) {
            shape.range = Range::after(Counts, &[shape.range], false);
        }
        let is_map = matches!(instr.op, Op::Over { .. });
        let begins_empty = !is_map || instr.ins[1].constant().is_some() && instr.known(1).most == 0;
        // A mapped bag is in an order of its own, which the walk does not follow.
        let is_in_order =
            !is_map || shape.sorted || matches!(self.unit.kind(instr.outs[0]), Kind::List(_));
        let child = match begins_empty {
            true => self.view(at, shape, alone && is_in_order && !instr.is_risky()),
            false => View::whole(at, shape),
        };
        let is_all = matches!(instr.op, Op::Apply(Copy | Reverse | Sorted | ToBag | Counts));
        (!child.gathered || !is_all).then(|| view.views.push(child))
    }

    /// Whether a reader's operand can be had where the pool is made.
    fn lift(&mut self, value: Arg, reader: usize) -> bool {
        let (site, Arg::Reg(reg)) = (self.pool.at, value) else { return true };
        if !self.defs.is_written_in(reg, site..self.defs.between(site, reader).end) {
            return true;
        }
        let Some(write) = self
            .defs
            .only_write(reg)
            .filter(|&write| write > site && self.defs.are_level(site, write))
        else {
            return false;
        };
        let instr = &self.unit.code[write];
        let is_unseen = !instr.forks() || self.defs.choices_in(site..write).is_empty();
        let can_move = instr.is_total()
            && instr.target.is_none()
            && is_unseen
            && instr.ins.iter().all(|&arg| self.lift(arg, write));
        self.lifted.extend(can_move.then_some(write));
        can_move
    }
}

/// Whether a map gives each item as it is, or leaves it out.
fn only_filters(each: &Unit) -> bool {
    let item = Arg::Reg(each.params[0]);
    let is_item = |value: Arg| {
        let mut writes = each
            .code
            .iter()
            .filter(|instr| value.reg().is_some_and(|reg| instr.outs.contains(&reg)));
        let zeros = writes.clone().filter(|write| write.ins == [Arg::ZERO]).count();
        let is_kept_as_it_is = writes.clone().any(|write| write.ins == [item]) && zeros <= 1;
        value == item && writes.clone().next().is_none()
            || is_kept_as_it_is
                && writes.all(|write| {
                    write.applies(Func::Copy) && [item, Arg::ZERO].contains(&write.ins[0])
                })
    };
    each.code
        .iter()
        .filter(|instr| instr.op == Op::End)
        .all(|end| is_item(end.ins[0]) && leaves_zero_out(each, end))
}

/// Whether the result is only its first value, 0, where the item is left out.
fn leaves_zero_out(each: &Unit, end: &Instr) -> bool {
    let sets = |value: Arg, at: usize| {
        each.code.get(at).is_some_and(|instr| value.reg().is_some_and(|reg| instr.outs == [reg]))
    };
    let keeps =
        (0..each.code.len()).filter(|&at| sets(end.ins[1], at) && each.code[at].ins != [Arg::ZERO]);
    let is_item = |at: usize| sets(end.ins[0], at) && each.code[at].ins != [Arg::ZERO];
    end.ins[0] == Arg::Reg(each.params[0])
        || end.ins[1].reg().is_some() && keeps.into_iter().all(|at| at > 0 && is_item(at - 1))
}
