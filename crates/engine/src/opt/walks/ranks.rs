//! Walking a pool that is only read at constant ranks: each is dealt just before it is first needed.
//!
//! ```text
//! mine[0] >= yours[0] and mine[1] >= yours[1]      # of two sorted pools, which advance in turn
//! ```

use std::collections::BTreeMap;

use super::dealer::{Pool, Walk};
use crate::analysis::Defs;
use crate::ir::{Arg, LoopKind, Op, Reg, Unit, Writer};
use crate::runtime::{Cmp, Func};

pub struct Plan<'a> {
    unit: &'a Unit,
    pool: &'a Pool,
    size: i64,
    descending: bool,
    /// What sorts or reverses the pool.
    lists: Vec<usize>,
    /// Each reader, with its rank in the order of the walk.
    reads: BTreeMap<usize, i64>,
    /// Each rank, the instruction before which it is dealt, and then its face.
    stops: Vec<(i64, usize, Arg)>,
    walk: Option<(Walk, Reg)>,
}

impl<'a> Plan<'a> {
    pub fn of(unit: &'a Unit, defs: &Defs, pool: &'a Pool) -> Option<Plan<'a>> {
        let size = pool.range(unit).size();
        let size = i64::try_from(size.low)
            .ok()
            .filter(|&low| size.width() == Some(1) && low > 0 && pool.is_free(defs))?;
        let (mut lists, mut reads, mut waiting) =
            (Vec::new(), BTreeMap::new(), vec![(pool.reg, false)]);
        while let Some((reg, reversed)) = waiting.pop() {
            for &at in defs.reads(reg) {
                let instr = &unit.code[at];
                let rank = match (&instr.op, &instr.ins[1..]) {
                    (&Op::Apply(func @ (Func::Sorted | Func::Reverse)), _) => {
                        lists.push(defs.only_write(instr.outs[0])?);
                        waiting.push((instr.outs[0], func == Func::Reverse && !reversed));
                        continue;
                    }
                    (Op::Apply(Func::Index), &[Arg::Const(index)])
                        if (0..size).contains(&index) =>
                    {
                        if reversed {
                            size - 1 - index
                        } else {
                            index
                        }
                    }
                    (Op::Apply(Func::Least), _) => 0,
                    (Op::Apply(Func::Greatest), _) => size - 1,
                    _ => return None,
                };
                reads.insert(at, rank);
            }
        }
        let (lowest, highest) = (*reads.values().min()?, *reads.values().max()?);
        let descending =
            (size - 1 - lowest, reads.values().next_back()) < (highest, reads.values().next());
        reads.values_mut().filter(|_| descending).for_each(|rank| *rank = size - 1 - *rank);
        let mut ranks: Vec<i64> = reads.values().copied().collect();
        ranks.sort_unstable();
        ranks.dedup();
        let stop = |rank: i64| {
            let later: Vec<usize> =
                reads.iter().filter(|read| *read.1 >= rank).map(|read| *read.0).collect();
            (rank, defs.latest_before(pool.at, &later), Arg::ZERO)
        };
        let stops: Vec<_> = ranks.into_iter().map(stop).collect();
        let in_turn = stops
            .windows(2)
            .all(|pair| pair[0].1 == pair[1].1 || defs.dominates(pair[0].1, pair[1].1));
        in_turn.then_some(Plan { unit, pool, size, descending, lists, reads, stops, walk: None })
    }

    pub fn places(&self) -> Vec<usize> {
        self.pool.parts.iter().chain(&self.lists).chain(self.reads.keys()).copied().collect()
    }

    pub fn stops(&self) -> Vec<usize> {
        self.stops.iter().map(|stop| stop.1).collect()
    }

    /// Deals the ranks that are due before this instruction.
    pub fn advance(&mut self, at: usize, code: &mut Writer) {
        let Some((walk, face)) = &self.walk else { return };
        for (rank, _, found) in self.stops.iter_mut().filter(|stop| stop.1 == at) {
            let labels = code.begin_loop(LoopKind::Counted);
            let left = walk.left(code);
            code.branch(left, Cmp::Lt, Arg::Const(self.size - *rank), labels.1);
            let next = walk.turn(code).0;
            code.assign(*face, next);
            code.end_loop(labels);
            *found = Arg::Reg(code.copy_of(Arg::Reg(*face), &self.pool.item));
        }
    }

    pub fn replace(&mut self, at: usize, code: &mut Writer) -> bool {
        if at == self.pool.at {
            let (walk, face) = (
                Walk::begin(self.unit, self.pool, self.descending, true, code),
                code.copy_of(Arg::ZERO, &self.pool.item),
            );
            self.walk = Some((walk, face));
        }
        let found =
            self.reads.get(&at).and_then(|rank| self.stops.iter().find(|stop| stop.0 == *rank));
        if let Some(&(.., Arg::Reg(face))) = found {
            code.regs[face as usize].stands_for = Some(self.unit.code[at].span);
            code.assign(self.unit.code[at].outs[0], Arg::Reg(face));
        }
        found.is_some() || self.pool.parts.contains(&at) || self.lists.contains(&at)
    }
}
