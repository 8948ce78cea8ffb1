//! Slicing: cutting away what cannot affect the answer, with the rolls, tests and loops behind it.
//!
//! ```text
//! while d6 != 6 { turns += 1; pot += d4 }; return turns      # `pot` and its d4 go
//! ```
//!
//! Everything starts as dead. An instruction comes alive if it has an effect other than rolling, or
//! if something alive reads its result. A branch does if it decides which live instruction is next.

use foldhash::HashSet;

use crate::analysis::Defs;
use crate::ir::{Arg, Effects, Instr, Op, Reg, Unit};

pub fn remove(unit: &mut Unit) -> usize {
    let mut marker = Marker::new(unit);
    for (at, instr) in unit.code.iter().enumerate() {
        if !instr.effects().within(Effects::ROLLS) {
            marker.mark(at);
        }
    }
    let next = marker.next_needed();
    let (needed, mut removed) = (marker.needed, 0);
    unit.rewrite(|at, instr, code| {
        removed += usize::from(!needed[at] && instr.op != Op::Jump);
        match (needed[at], instr.target, next[at]) {
            (true, ..) => code.push(instr),
            (false, Some(_), Some(next)) => code.push(Instr::jump(Op::Jump, &[], next, instr.span)),
            _ => {}
        }
    });
    super::tidy::simplify(unit);
    removed
}

struct Marker<'a> {
    unit: &'a Unit,
    defs: Defs,
    needed: Vec<bool>,
    /// By instruction: the jumps to it, and the last place at or before it that has any.
    sources: Vec<Vec<usize>>,
    block_starts: Vec<usize>,
    /// Registers with the places from which their writes have been sought.
    searched: HashSet<(Reg, usize)>,
}

impl<'a> Marker<'a> {
    fn new(unit: &'a Unit) -> Marker<'a> {
        let mut sources = vec![Vec::new(); unit.code.len()];
        for (at, instr) in unit.code.iter().enumerate() {
            instr.target.into_iter().for_each(|target| sources[target].push(at));
        }
        let start = |last: &mut usize, at: usize| {
            *last = if sources[at].is_empty() { *last } else { at };
            Some(*last)
        };
        let block_starts = (0..unit.code.len()).scan(0, start).collect();
        let (defs, needed) = (Defs::of(unit), vec![false; unit.code.len()]);
        Marker { unit, defs, needed, sources, block_starts, searched: HashSet::default() }
    }

    /// Marks an instruction, the writes that it can see, and the loops around them all.
    fn mark(&mut self, at: usize) {
        let mut waiting = vec![at];
        while let Some(at) = waiting.pop() {
            if std::mem::replace(&mut self.needed[at], true) {
                continue;
            }
            waiting.extend(self.defs.loops.outside(at).map(|run| run.start));
            for reg in self.unit.code[at].reads() {
                match self.defs.reaching(Arg::Reg(reg), at) {
                    Some(write) => waiting.push(write),
                    None => self.writes_seen(reg, at, &mut waiting),
                }
            }
        }
    }

    fn writes_seen(&mut self, reg: Reg, at: usize, found: &mut Vec<usize>) {
        // Each is a block's start, and the place in it before which to look.
        let mut places = vec![(self.block_starts[at], at)];
        while let Some((start, before)) = places.pop() {
            if let Some(&write) = self.defs.writes_in(reg, start..before).last() {
                found.push(write);
            } else if self.searched.insert((reg, start)) {
                let above = start
                    .checked_sub(1)
                    .filter(|&above| self.unit.successors(above).any(|to| to == start));
                let ways = above.iter().chain(&self.sources[start]);
                places.extend(ways.map(|&from| (self.block_starts[from], from + 1)));
            }
        }
    }

    /// The first needed instruction from each one on, once the branches that decide it are needed.
    fn next_needed(&mut self) -> Vec<Option<usize>> {
        let mut next: Vec<Option<usize>> = vec![None; self.needed.len()];
        loop {
            let (mut changed, mut marked) = (false, false);
            for at in (0..next.len()).rev() {
                let mut ways = self.unit.successors(at).filter_map(|successor| next[successor]);
                let first = ways.next();
                if !self.needed[at] && ways.any(|other| Some(other) != first) {
                    self.mark(at);
                    marked = true;
                }
                let found = if self.needed[at] { Some(at) } else { first };
                changed |= std::mem::replace(&mut next[at], found) != found;
            }
            if marked {
                next.fill(None);
            } else if !changed {
                return next;
            }
        }
    }
}
