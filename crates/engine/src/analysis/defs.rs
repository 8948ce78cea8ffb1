//! Where each register is written and read, and which write a read sees.

use super::flow::Loops;
use crate::ir::{Arg, Reg, Unit};

pub struct Defs {
    /// By register, ascending.
    writes: Vec<Vec<usize>>,
    /// By register, ascending, once for each operand.
    reads: Vec<Vec<usize>>,
    /// By instruction, the first later one that a jump from before it leads to.
    bypassed_at: Vec<usize>,
    is_param: Vec<bool>,
    pub loops: Loops,
}

impl Defs {
    pub fn of(unit: &Unit) -> Defs {
        let (count, regs) = (unit.code.len(), unit.regs.len());
        let (mut writes, mut reads) = (vec![Vec::new(); regs], vec![Vec::new(); regs]);
        let (mut first_source, mut bypassed_at) = (vec![usize::MAX; count], vec![count; count]);
        let mut open: Vec<usize> = Vec::new();
        for (at, instr) in unit.code.iter().enumerate() {
            instr.outs.iter().for_each(|&reg| writes[reg as usize].push(at));
            instr.reads().for_each(|reg| reads[reg as usize].push(at));
            while let Some(passed) = open.pop_if(|earlier| *earlier > first_source[at]) {
                bypassed_at[passed] = at;
            }
            open.push(at);
            if let Some(target) = instr.target {
                first_source[target] = first_source[target].min(at);
            }
        }
        let mut is_param = vec![false; regs];
        unit.params.iter().for_each(|&param| is_param[param as usize] = true);
        Defs { writes, reads, bypassed_at, is_param, loops: Loops::of(unit) }
    }

    /// None for a register that was made since.
    pub fn writes(&self, reg: Reg) -> &[usize] {
        self.writes.get(reg as usize).map_or(&[], Vec::as_slice)
    }

    pub fn reads(&self, reg: Reg) -> &[usize] {
        self.reads.get(reg as usize).map_or(&[], Vec::as_slice)
    }

    /// The one instruction that writes a register.
    pub fn only_write(&self, reg: Reg) -> Option<usize> {
        match *self.writes(reg) {
            [at] if !self.is_param[reg as usize] => Some(at),
            _ => None,
        }
    }

    /// The one instruction that writes a value that has one reader.
    pub fn private(&self, value: Arg) -> Option<usize> {
        value.reg().filter(|&reg| self.reads(reg).len() == 1).and_then(|reg| self.only_write(reg))
    }

    /// Whether every way to `later` passes `earlier`. It may say no in doubt.
    pub fn dominates(&self, earlier: usize, later: usize) -> bool {
        earlier < later && later < self.bypassed_at[earlier]
    }

    /// The instructions that can run after `from` and before `to`, without `from` running again.
    pub fn between(&self, from: usize, to: usize) -> std::ops::Range<usize> {
        let entered = self.loops.around(to).take_while(|run| run.start > from).last();
        from + 1..entered.map_or(to, |run| run.end)
    }

    /// Whether a value is the same before `to` as it was after `from`, which dominates it.
    pub fn unchanged(&self, value: Arg, from: usize, to: usize) -> bool {
        value.reg().is_none_or(|reg| !self.is_written_in(reg, self.between(from, to)))
    }

    /// Whether the operands of the instruction at `from` have the same values before `to`.
    pub fn operands_last(&self, unit: &Unit, from: usize, to: usize) -> bool {
        let run = from..self.between(from, to).end;
        unit.code[from].reads().all(|reg| !self.is_written_in(reg, run.clone()))
    }

    pub fn is_written_in(&self, reg: Reg, run: std::ops::Range<usize>) -> bool {
        !within(self.writes(reg), run).is_empty()
    }

    pub fn reads_in(&self, reg: Reg, run: std::ops::Range<usize>) -> &[usize] {
        within(self.reads(reg), run)
    }

    pub fn writes_in(&self, reg: Reg, run: std::ops::Range<usize>) -> &[usize] {
        within(self.writes(reg), run)
    }

    /// The write that a read at `at` is sure to see.
    pub fn reaching(&self, value: Arg, at: usize) -> Option<usize> {
        let reg = value.reg()?;
        self.only_write(reg).filter(|&write| write < at).or_else(|| {
            let write = *self.writes_in(reg, 0..at).last()?;
            (self.dominates(write, at) && self.unchanged(value, write, at)).then_some(write)
        })
    }

    /// The write that a register is sure to have from before a loop, whenever that is entered.
    pub fn entering(&self, reg: Reg, head: usize) -> Option<usize> {
        let write = *self.writes_in(reg, 0..head).last()?;
        let outer = self.loops.around(head).skip(1).take_while(|run| run.start > write).last();
        let lasts = outer.is_none_or(|run| !self.is_written_in(reg, run));
        (self.dominates(write, head) && lasts).then_some(write)
    }
}

fn within(places: &[usize], run: std::ops::Range<usize>) -> &[usize] {
    let from = places.partition_point(|&at| at < run.start);
    &places[from..from + places[from..].partition_point(|&at| at < run.end)]
}
