//! The shape of a unit's code: what is live where, and where its loops are.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::ir::{Op, Reg, Unit};

/// Ascending.
pub type Regs = Vec<Reg>;

/// The registers whose values may yet be read, before each instruction.
pub fn liveness(unit: &Unit) -> Vec<Regs> {
    let mut live = vec![Regs::new(); unit.code.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (at, instr) in unit.code.iter().enumerate().rev() {
            let mut regs = live_after(unit, &live, at);
            regs.retain(|reg| !instr.outs.contains(reg));
            for reg in instr.reads() {
                regs.binary_search(&reg)
                    .err()
                    .into_iter()
                    .for_each(|place| regs.insert(place, reg));
            }
            changed |= matches!(instr.op, Op::Head(_)) && regs != live[at];
            live[at] = regs;
        }
    }
    live
}

/// What a unit reads before it writes it. One pass is enough, since a turn of a loop only writes more.
pub fn live_at_entry(unit: &Unit) -> Regs {
    let (targets, mut live) = (jump_targets(unit), BTreeSet::new());
    let mut at_targets = vec![BTreeSet::new(); unit.code.len()];
    for (at, instr) in unit.code.iter().enumerate().rev() {
        if instr.op == Op::Jump || instr.ends_play() {
            live.clear();
        }
        live.extend(instr.target.iter().flat_map(|&target| &at_targets[target]));
        instr.outs.iter().for_each(|out| _ = live.remove(out));
        live.extend(instr.reads());
        if targets[at] {
            at_targets[at] = live.clone();
        }
    }
    live.into_iter().collect()
}

pub fn live_after(unit: &Unit, live: &[Regs], at: usize) -> Regs {
    let mut regs: Regs = unit.successors(at).flat_map(|next| live[next].iter().copied()).collect();
    if unit.code[at].target.is_some() {
        regs.sort_unstable();
        regs.dedup();
    }
    regs
}

pub fn has(regs: &[Reg], reg: Reg) -> bool {
    regs.binary_search(&reg).is_ok()
}

/// Each loop from its head to its last jump back, outer ones first.
pub fn loops(unit: &Unit) -> Vec<Range<usize>> {
    let mut ends = vec![0; unit.code.len()];
    for (at, instr) in unit.code.iter().enumerate() {
        if let Some(head) = instr.target.filter(|&target| target <= at) {
            ends[head] = at + 1;
        }
    }
    let mut loops: Vec<Range<usize>> =
        (0..ends.len()).map(|head| head..ends[head]).filter(|run| run.end > 0).collect();
    // An inner loop's last jump back can come after the outer one's.
    for outer in (0..loops.len()).rev() {
        let inner = loops[outer + 1..].iter().take_while(|inner| inner.start < loops[outer].end);
        loops[outer].end = inner.map(|inner| inner.end).fold(loops[outer].end, usize::max);
    }
    loops
}

/// Which loops each instruction is in.
pub struct Loops {
    pub all: Vec<Range<usize>>,
    /// By instruction and by loop: the innermost loop around it.
    innermost: Vec<Option<usize>>,
    parents: Vec<Option<usize>>,
}

impl Loops {
    pub fn of(unit: &Unit) -> Loops {
        let (all, mut innermost, mut parents) =
            (loops(unit), vec![None; unit.code.len()], Vec::new());
        for (index, run) in all.iter().enumerate() {
            parents.push(innermost[run.start]);
            innermost[run.clone()].fill(Some(index));
        }
        Loops { all, innermost, parents }
    }

    /// Innermost first. A head is in its own loop.
    pub fn around(&self, at: usize) -> impl Iterator<Item = Range<usize>> {
        let first = self.innermost.get(at).copied().flatten();
        std::iter::successors(first, |&inner| self.parents[inner])
            .map(|index| self.all[index].clone())
    }

    pub fn starting_at(&self, at: usize) -> Option<Range<usize>> {
        self.around(at).next().filter(|run| run.start == at)
    }

    /// The innermost loop around an instruction, not counting one that it is the head of.
    pub fn outside(&self, at: usize) -> Option<Range<usize>> {
        self.around(at).find(|run| run.start < at)
    }
}

pub fn written(unit: &Unit, run: Range<usize>) -> Regs {
    let mut regs: Regs =
        unit.code[run].iter().flat_map(|instr| instr.outs.iter().copied()).collect();
    regs.sort_unstable();
    regs.dedup();
    regs
}

/// The registers that a loop hands from turn to turn, changed.
pub fn carried(unit: &Unit, live: &[Regs], run: &Range<usize>) -> Regs {
    let mut regs = written(unit, run.clone());
    regs.retain(|&reg| has(&live[run.start], reg));
    regs
}

pub fn jump_targets(unit: &Unit) -> Vec<bool> {
    let mut targets = vec![false; unit.code.len()];
    unit.code.iter().filter_map(|instr| instr.target).for_each(|target| targets[target] = true);
    targets
}

pub fn reachable(unit: &Unit, starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut seen = vec![false; unit.code.len()];
    let mut stack: Vec<usize> = starts.into_iter().collect();
    while let Some(at) = stack.pop() {
        if !std::mem::replace(&mut seen[at], true) {
            stack.extend(unit.successors(at));
        }
    }
    seen
}

/// How many instructions write each register; being a parameter counts as one.
pub fn write_counts(unit: &Unit) -> Vec<u32> {
    let mut counts = vec![0; unit.regs.len()];
    let written = unit.code.iter().flat_map(|instr| &instr.outs).chain(&unit.params);
    written.for_each(|&reg| counts[reg as usize] += 1);
    counts
}
