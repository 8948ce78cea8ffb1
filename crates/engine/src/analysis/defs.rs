//! Where each register is written and read, and which write a read sees.

use super::flow::Loops;
use crate::ir::{Arg, Effects, Instr, Op, Reg, Unit};

pub struct Defs {
    /// By register, ascending.
    writes: Vec<Vec<usize>>,
    /// By register, ascending, once for each operand.
    reads: Vec<Vec<usize>>,
    /// By instruction, the first later one that a jump from before it leads to.
    bypassed_at: Vec<usize>,
    /// By instruction, ascending.
    jumps_to: Vec<Vec<usize>>,
    is_param: Vec<bool>,
    /// Ascending.
    forks: Vec<usize>,
    choices: Vec<usize>,
    pub loops: Loops,
}

impl Defs {
    pub fn of(unit: &Unit) -> Defs {
        let (count, regs) = (unit.code.len(), unit.regs.len());
        let (mut writes, mut reads) = (vec![Vec::new(); regs], vec![Vec::new(); regs]);
        let (mut first_source, mut bypassed_at) = (vec![usize::MAX; count], vec![count; count]);
        let mut jumps_to = vec![Vec::new(); count];
        let mut open: Vec<usize> = Vec::new();
        for (at, instr) in unit.code.iter().enumerate() {
            instr.outs.iter().for_each(|&reg| writes[reg as usize].push(at));
            instr.reads().for_each(|reg| reads[reg as usize].push(at));
            while let Some(passed) = open.pop_if(|earlier| *earlier > first_source[at]) {
                bypassed_at[passed] = at;
            }
            open.push(at);
            if let Some(target) = instr.target {
                jumps_to[target].push(at);
                first_source[target] = first_source[target].min(at);
            }
        }
        let mut is_param = vec![false; regs];
        unit.params.iter().for_each(|&param| is_param[param as usize] = true);
        let places =
            |test: fn(&Instr) -> bool| (0..count).filter(|&at| test(&unit.code[at])).collect();
        let (forks, choices) = (places(Instr::forks), places(Instr::decides));
        Defs {
            writes,
            reads,
            bypassed_at,
            jumps_to,
            is_param,
            forks,
            choices,
            loops: Loops::of(unit),
        }
    }

    /// None for a register that was made since.
    pub fn writes(&self, reg: Reg) -> &[usize] {
        self.writes.get(reg as usize).map_or(&[], Vec::as_slice)
    }

    pub fn reads(&self, reg: Reg) -> &[usize] {
        self.reads.get(reg as usize).map_or(&[], Vec::as_slice)
    }

    pub fn jumps_to(&self, at: usize) -> &[usize] {
        &self.jumps_to[at]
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

    pub fn forks_in(&self, run: std::ops::Range<usize>) -> &[usize] {
        within(&self.forks, run)
    }

    pub fn choices_in(&self, run: std::ops::Range<usize>) -> &[usize] {
        within(&self.choices, run)
    }

    /// Whether code put before the one runs in the same turns of loops as code put before the other.
    pub fn are_level(&self, a: usize, b: usize) -> bool {
        self.loops.outside(a) == self.loops.outside(b)
    }

    /// Whether every play at `from` comes to `to`, unless it faults. It may say no in doubt.
    pub fn leads_to(&self, unit: &Unit, from: usize, to: usize) -> bool {
        const FURTHEST: usize = 500;
        let goes_on = |instr: &Instr| {
            let strays =
                instr.effects().any(Effects::MAY_NOT_END | Effects::OBSERVES | Effects::ENDS);
            (!strays || matches!(instr.op, Op::Fail(_)))
                && instr.target.is_none_or(|target| from < target && target <= to)
        };
        (from..from + FURTHEST).contains(&to)
            && self.are_level(from, to)
            && unit.code[from + 1..to.max(from + 1)].iter().all(goes_on)
    }

    /// Whether the roll at `from` can as well be made just before `to`.
    pub fn can_wait(&self, unit: &Unit, from: usize, to: usize) -> bool {
        self.dominates(from, to)
            && self.are_level(from, to)
            && self.choices_in(from..to).is_empty()
            && self.operands_last(unit, from, to)
            && (!unit.code[from].is_risky() || self.leads_to(unit, from, to))
    }

    /// The last place after `from`, and level with it, that comes before all these on every way
    /// to them. No choice lies between.
    pub fn latest_before(&self, from: usize, uses: &[usize]) -> usize {
        let (Some(&first), Some(&last)) = (uses.iter().min(), uses.iter().max()) else {
            return from + 1;
        };
        let first = self.choices_in(from..first).first().map_or(first, |&choice| choice);
        let fits =
            |&at: &usize| self.are_level(from, at) && (at == last || self.dominates(at, last));
        (from + 1..=first)
            .rev()
            .find(fits)
            .filter(|&at| self.dominates(from, at))
            .unwrap_or(from + 1)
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
