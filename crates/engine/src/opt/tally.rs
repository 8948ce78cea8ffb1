//! Taking numbers that are only added up out of the state.
//!
//! ```text
//! while d6 != 6 { turns += 1 }; return turns      # one state, and a reward on its loop
//! ```
//!
//! Working backward from the ends, each register gets the coefficient with which it will enter
//! the result. One that is needed for anything else, or whose coefficient depends on how play goes
//! on, is state. Whatever flows into the others goes to the tally as soon as it is known.

use oddsmith_core::Ratio;

use crate::analysis::flow;
use crate::ir::Kind;
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Func, Heap};

/// Ends that are solved one at a time, at most.
const MOST_GROUPS: usize = 8;

/// Ascending, and none with 0.
type Coefficients = Vec<(Reg, Ratio)>;

struct Analysis {
    counted: Vec<bool>,
    state: Vec<bool>,
    /// After each instruction; none if no counted end can follow.
    after: Vec<Option<Coefficients>>,
    /// How many registers are state only because their coefficients disagree.
    conflicts: usize,
}

/// `kinds` are those of the ends if the unit is a model; a function's result is always counted.
pub fn apply(unit: &mut Unit, kinds: Option<&[Kind]>, heap: &Heap) -> usize {
    let numeric = numeric_ends(unit, kinds);
    let mut analysis = analyse(unit, &numeric, heap);
    let chooses = unit.decides();
    if kinds.is_some() && !chooses && analysis.conflicts > 0 {
        let without_constants = analyse(unit, &variable_ends(unit, &numeric), heap);
        if without_constants.conflicts < analysis.conflicts {
            analysis = without_constants;
        }
    }
    // A goal counts every end alike, or has no tally.
    if chooses
        && unit
            .code
            .iter()
            .enumerate()
            .any(|(at, instr)| instr.op == Op::End && !numeric.contains(&at))
    {
        return 0;
    }
    let mut tallied = unit.clone();
    tallied.rewrite(|at, instr, code| analysis.rewrite(at, instr, code, heap));
    let taken = kinds.is_none() || pays(&tallied);
    if taken {
        *unit = tallied;
    }
    taken.into()
}

/// Models that each account for some of the ends of this one.
pub fn split(unit: Unit, kinds: &[Kind], heap: &Heap) -> Vec<Unit> {
    let groups = groups(&unit, kinds, heap);
    if groups.len() < 2 {
        return vec![unit];
    }
    let part = |(index, &kept): (usize, &usize)| {
        let mut part = unit.clone();
        for (at, instr) in part.code.iter_mut().enumerate() {
            if instr.op == Op::End && at != kept && (index > 0 || groups.contains(&at)) {
                *instr = Instr::new(Op::EndElsewhere, &[], &[], instr.span);
            }
        }
        part
    };
    groups.iter().enumerate().map(part).collect()
}

/// The ends that must be solved apart for their tallies to stay out of an unbounded state.
fn groups(unit: &Unit, kinds: &[Kind], heap: &Heap) -> Vec<usize> {
    let ends = variable_ends(unit, &numeric_ends(unit, Some(kinds)));
    let open = unit.code.iter().any(Instr::is_unbounded_loop);
    let chooses = unit.decides();
    if !open
        || chooses
        || !(2..=MOST_GROUPS).contains(&ends.len())
        || analyse(unit, &ends, heap).conflicts == 0
    {
        return Vec::new();
    }
    ends
}

fn numeric_ends(unit: &Unit, kinds: Option<&[Kind]>) -> Vec<usize> {
    let numeric = |instr: &Instr| {
        kinds.is_none_or(|kinds| {
            instr.ins[0].constant().is_some_and(|kind| kinds[kind as usize] == Kind::Number)
        })
    };
    (0..unit.code.len())
        .filter(|&at| unit.code[at].op == Op::End && numeric(&unit.code[at]))
        .collect()
}

fn variable_ends(unit: &Unit, ends: &[usize]) -> Vec<usize> {
    ends.iter().copied().filter(|&at| unit.code[at].reads().next().is_some()).collect()
}

/// A tally gains nothing if it only changes once nothing is left to chance.
fn pays(unit: &Unit) -> bool {
    let dense = unit.code.iter().any(|instr| instr.tallies() && instr.forks());
    let later = flow::reachable(unit, (0..unit.code.len()).filter(|&at| unit.code[at].tallies()));
    dense
        || unit
            .code
            .iter()
            .zip(later)
            .any(|(instr, later)| later && (instr.forks() || instr.loop_kind().is_some()))
}

/// The instruction's result as a sum of multiples of its arguments, if it is one.
fn terms(instr: &Instr, heap: &Heap) -> Option<Vec<(Arg, Ratio)>> {
    let minus_one = Ratio::whole(-1);
    Some(match (&instr.op, &instr.ins[..]) {
        _ if instr.is_risky() => return None,
        (Op::Apply(Func::Copy), &[a]) if a.constant().is_none_or(|word| heap.is_number(word)) => {
            vec![(a, Ratio::ONE)]
        }
        (Op::Apply(Func::Add), &[a, b]) => vec![(a, Ratio::ONE), (b, Ratio::ONE)],
        (Op::Apply(Func::Sub), &[a, b]) => vec![(a, Ratio::ONE), (b, minus_one)],
        (Op::Apply(Func::Mul), &[a, Arg::Const(by)] | &[Arg::Const(by), a]) => {
            vec![(a, heap.ratio(by))]
        }
        (Op::Apply(Func::Div), &[a, Arg::Const(by)]) => {
            vec![(a, Ratio::ONE.checked_div(&heap.ratio(by))?)]
        }
        _ => return None,
    })
}

fn analyse(unit: &Unit, ends: &[usize], heap: &Heap) -> Analysis {
    let mut counted = vec![false; unit.code.len()];
    ends.iter().for_each(|&at| counted[at] = true);
    let terms: Vec<_> = unit.code.iter().map(|instr| terms(instr, heap)).collect();
    let mut state = vec![false; unit.regs.len()];
    let others = unit.code.iter().enumerate().filter(|&(at, instr)| {
        terms[at].is_none() && !counted[at] && !matches!(instr.op, Op::Standing)
    });
    let needed = others.flat_map(|(_, instr)| instr.reads()).chain(unit.params.iter().copied());
    needed.chain(flow::live_at_entry(unit)).for_each(|reg| state[reg as usize] = true);
    let mut analysis = Analysis { counted, state, after: Vec::new(), conflicts: 0 };
    loop {
        while unit.code.iter().rev().filter(|instr| analysis.feeds_state(instr)).count() > 0 {}
        let conflicts = analysis.propagate(unit, &terms, heap);
        if conflicts.is_empty() {
            return analysis;
        }
        for reg in conflicts {
            analysis.conflicts +=
                usize::from(!std::mem::replace(&mut analysis.state[reg as usize], true));
        }
    }
}

impl Analysis {
    /// Makes state of what an instruction computes state from, and says whether that is news.
    fn feeds_state(&mut self, instr: &Instr) -> bool {
        let feeds = instr.outs.iter().any(|&out| self.state[out as usize]);
        feeds
            && instr
                .reads()
                .filter(|&reg| !std::mem::replace(&mut self.state[reg as usize], true))
                .count()
                > 0
    }

    /// The coefficients that the model's text gives, if the instruction states them.
    fn stated(&self, instr: &Instr, heap: &Heap) -> Option<Coefficients> {
        let mut stated = (instr.op == Op::Standing).then(Vec::new)?;
        for term in instr.ins.chunks(2) {
            if let Some(reg) = term[0].reg().filter(|&reg| !self.state[reg as usize]) {
                add(&mut stated, reg, heap.ratio(term[1].constant()?))?;
            }
        }
        Some(stated)
    }

    /// Fills `after`, or gives registers that cannot have one coefficient.
    fn propagate(
        &mut self,
        unit: &Unit,
        terms: &[Option<Vec<(Arg, Ratio)>>],
        heap: &Heap,
    ) -> Vec<Reg> {
        let mut before: Vec<Option<Coefficients>> = vec![None; unit.code.len()];
        self.after = before.clone();
        let mut conflicts = Vec::new();
        let mut changed = true;
        while std::mem::take(&mut changed) && conflicts.is_empty() {
            for (at, instr) in unit.code.iter().enumerate().rev() {
                let stated = self.stated(instr, heap);
                let mut ways = stated
                    .iter()
                    .chain(unit.successors(at).filter_map(|next| before[next].as_ref()));
                let Some(mut now) =
                    ways.next().cloned().or_else(|| self.counted[at].then(Vec::new))
                else {
                    continue;
                };
                if let Some(other) = ways.next() {
                    conflicts.extend(disagreeing(&now, other));
                }
                // Passing on a guess would make conflicts of what only follows from this one.
                if !conflicts.is_empty() {
                    break;
                }
                self.after[at] = Some(now.clone());
                let own = if self.counted[at] {
                    Ratio::ONE
                } else {
                    coefficient(&now, instr.outs.first().copied())
                };
                now.retain(|entry| !instr.outs.contains(&entry.0));
                let end = instr
                    .ins
                    .last()
                    .map(|&value| vec![(value, Ratio::ONE)])
                    .filter(|_| self.counted[at]);
                for (arg, by) in terms[at].as_ref().or(end.as_ref()).into_iter().flatten() {
                    let Some(share) = own.checked_mul(by) else {
                        conflicts.extend(&instr.outs);
                        continue;
                    };
                    if let Some(reg) = arg.reg().filter(|&reg| !self.state[reg as usize]) {
                        conflicts.extend(add(&mut now, reg, share).is_none().then_some(reg));
                    }
                }
                if let Some(old) = &before[at] {
                    conflicts.extend(disagreeing(old, &now));
                }
                changed |= before[at].replace(now).is_none();
            }
        }
        conflicts
    }

    fn rewrite(&self, at: usize, mut instr: Instr, code: &mut Vec<Instr>, heap: &Heap) {
        let span = instr.span;
        let tally = |value: Arg, by: Ratio| {
            (by != Ratio::ZERO && value != Arg::Const(0))
                .then(|| Instr::new(Op::Tally(by), &[], &[value], span))
        };
        let is_state = |arg: &Arg| arg.reg().is_none_or(|reg| self.state[reg as usize]);
        if instr.op == Op::Standing {
            let unpaid: Vec<Arg> =
                instr.ins.chunks(2).filter(|term| is_state(&term[0])).flatten().copied().collect();
            return code.push(Instr::new(Op::Standing, &[], &unpaid, span));
        }
        if self.counted[at] {
            code.extend(
                instr
                    .ins
                    .last()
                    .filter(|value| is_state(value))
                    .and_then(|&value| tally(value, Ratio::ONE)),
            );
            return code.push(Instr::new(Op::EndWithTally, &[], &[], span));
        }
        let Some(out) = instr.outs.first().copied().filter(|&out| !self.state[out as usize]) else {
            return code.push(instr);
        };
        let own =
            self.after[at].as_ref().map_or(Ratio::ZERO, |after| coefficient(after, Some(out)));
        if let Some(terms) = terms(&instr, heap) {
            let shares = terms.into_iter().filter(|term| is_state(&term.0));
            return code
                .extend(shares.filter_map(|(value, by)| tally(value, own.checked_mul(&by)?)));
        }
        if let (Op::Total { times, .. } | Op::Call { times, .. }, Some(by @ (..=-1 | 1..))) =
            (&mut instr.op, own.as_whole())
        {
            (*times, instr.outs) = (Some(by), Vec::new());
            return code.push(instr);
        }
        code.push(instr);
        code.extend(tally(Arg::Reg(out), own));
    }
}

fn coefficient(coefficients: &Coefficients, reg: Option<Reg>) -> Ratio {
    coefficients
        .iter()
        .find(|entry| Some(entry.0) == reg)
        .map_or(Ratio::ZERO, |entry| entry.1.clone())
}

fn add(coefficients: &mut Coefficients, reg: Reg, share: Ratio) -> Option<()> {
    let sum = coefficient(coefficients, Some(reg)).checked_add(&share)?;
    coefficients.retain(|entry| entry.0 != reg);
    if sum != Ratio::ZERO {
        coefficients.insert(coefficients.partition_point(|entry| entry.0 < reg), (reg, sum));
    }
    Some(())
}

fn disagreeing<'a>(a: &'a Coefficients, b: &'a Coefficients) -> impl Iterator<Item = Reg> + 'a {
    a.iter()
        .filter(|entry| !b.contains(entry))
        .chain(b.iter().filter(|entry| !a.contains(entry)))
        .map(|entry| entry.0)
}
