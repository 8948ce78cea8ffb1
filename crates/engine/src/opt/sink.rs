//! Rolling as late as possible: just before the result is needed, and only in the branches that need it.
//!
//! ```text
//! let damage = d6!; if d20 > 10 { total += damage }      # rolled only on a hit, and so a tally
//! ```
//!
//! A roll that can do nothing else is independent of all that it passes. It never passes a choice.

use std::ops::Range;

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::{Defs, blocks, flow};
use crate::ir::{Arg, Effects, Instr, Kind, Op, Reg, Unit, Writer};
use crate::runtime::{Cmp, Func};

/// Copies of one roll, and values of a factor that each get a branch.
const MOST_COPIES: usize = 8;

pub fn apply(unit: &mut Unit, _: &mut Optimiser) -> usize {
    let (defs, live, old) = (Defs::of(unit), flow::liveness(unit), unit.clone());
    let (mut arriving, mut moved) =
        (HashMap::<usize, Vec<(i128, Range<usize>)>>::default(), vec![false; old.code.len()]);
    let mut done_to = 0;
    for at in 0..old.code.len() {
        let run = defs.loops.starting_at(at).unwrap_or(at..at + 1);
        if at < done_to || defs.forks_in(run.clone()).is_empty() {
            continue;
        }
        let run = blocks::around(&old, &defs, &live, run);
        // What has been sent to a place in a run must stay there.
        let is_free = run.start >= done_to && run.clone().all(|at| !arriving.contains_key(&at));
        let Some((width, places)) = destinations(&old, &defs, &live, &run).filter(|_| is_free)
        else {
            continue;
        };
        places
            .into_iter()
            .for_each(|place| arriving.entry(place).or_default().push((width, run.clone())));
        moved[run.clone()].fill(true);
        done_to = run.end;
    }
    unit.expand(|at, instr, code| {
        let mut runs = arriving.get(&at).cloned().unwrap_or_default();
        // A wide die that comes last can be compared with the others as it is rolled.
        runs.sort_by_key(|run| run.0);
        runs.iter().for_each(|(_, run)| copy(&old, run, code));
        code.code.extend((!moved[at]).then(|| instr.clone()));
        true
    });
    arriving.len()
}

/// Where a run that only rolls one value is to go, and how many values that can have.
fn destinations(
    unit: &Unit,
    defs: &Defs,
    live: &[flow::Regs],
    run: &Range<usize>,
) -> Option<(i128, Vec<usize>)> {
    let last = run.end - 1;
    let stays_inside =
        |at: usize| unit.code[at].target.is_none_or(|to| (run.start..=run.end).contains(&to));
    let is_entered =
        |at: usize| at > run.start && defs.jumps_to(at).iter().any(|from| !run.contains(from));
    let only_rolls = run.clone().all(|at| {
        unit.code[at].effects().within(Effects::ROLLS) && stays_inside(at) && !is_entered(at)
    });
    let mut results = flow::written(unit, run.clone());
    let is_own = |&reg: &Reg| {
        defs.writes_in(reg, run.clone()).len() == defs.writes(reg).len()
            && !flow::has(&live[run.start], reg)
    };
    if !only_rolls || is_entered(run.end) || !results.iter().all(is_own) {
        return None;
    }
    let inputs: Vec<Reg> = unit.code[run.clone()]
        .iter()
        .flat_map(Instr::reads)
        .filter(|&reg| !flow::has(&results, reg))
        .collect();
    results.retain(|&reg| flow::has(&live[run.end], reg));
    let &[result] = &results[..] else { return None };
    let uses = defs.reads_in(result, run.end..unit.code.len());
    let first = &unit.code[*uses.first()?];
    let range = first.known(first.ins.iter().position(|&arg| arg == Arg::Reg(result))?);
    let latest = |uses: &[usize]| {
        let (&first, &final_use) = (uses.first()?, uses.last()?);
        let first = defs.choices_in(last..first).first().map_or(first, |&choice| choice);
        let fits = |&at: &usize| {
            defs.are_level(run.start, at)
                && (at == final_use || defs.dominates(at, final_use))
                && inputs
                    .iter()
                    .all(|&reg| flow::has(&live[at], reg) && !defs.is_written_in(reg, run.end..at))
        };
        (run.end..=first).rev().take(256).find(fits).filter(|&at| defs.dominates(run.start, at))
    };
    let mut places = vec![latest(uses)?];
    if !range.has_bounds() && uses.len() <= 4 * MOST_COPIES {
        let groups = uses.chunk_by(|&a, &b| defs.dominates(a, b));
        let apart: Option<Vec<usize>> = groups.map(latest).collect();
        let exclusive = |apart: &Vec<usize>| {
            apart
                .iter()
                .all(|&a| apart.iter().filter(|&&b| a == b || reaches(unit, a, b)).count() == 1)
        };
        places =
            apart.filter(|apart| apart.len() <= MOST_COPIES && exclusive(apart)).unwrap_or(places);
    }
    let passes = |&place: &usize| {
        unit.code[run.end..place].iter().any(|instr| instr.forks() || instr.target.is_some())
    };
    places.iter().any(passes).then(|| (range.width().unwrap_or(i128::MAX), places))
}

/// Whether play can go from one place to a later one without going back.
fn reaches(unit: &Unit, from: usize, to: usize) -> bool {
    let mut reached = vec![false; (to + 1).saturating_sub(from)];
    reached.first_mut().into_iter().for_each(|first| *first = true);
    for at in from..to {
        for next in unit.successors(at).filter(|next| (at..=to).contains(next)) {
            reached[next - from] |= reached[at - from];
        }
    }
    reached.last() == Some(&true)
}

fn copy(unit: &Unit, run: &Range<usize>, code: &mut Writer) {
    let labels: Vec<_> = (0..=run.len()).map(|_| code.label()).collect();
    for (instr, &label) in unit.code[run.clone()].iter().zip(&labels) {
        code.place(label);
        code.code.push(instr.clone());
        instr.target.into_iter().for_each(|to| code.aim(labels[to - run.start]));
    }
    code.place(labels[run.len()]);
}

/// Gives each value of a small factor its own branch, where the other factor has no bound. That
/// one is then only multiplied by constants, as a tally must be.
pub fn split_products(unit: &mut Unit, _: &mut Optimiser) -> usize {
    let in_explosion = unit.code.iter().any(Instr::is_unbounded_loop);
    unit.expand(|_, instr, code| {
        let is_small = |side: usize| {
            instr.known(side).width().is_some_and(|width| width <= MOST_COPIES as i128 / 2)
        };
        let fits = |&side: &usize| {
            is_small(side)
                && !instr.known(1 - side).has_bounds()
                && instr.ins[1 - side] != Arg::Reg(instr.outs[0])
        };
        let is_product = in_explosion && instr.applies(Func::Mul) && instr.reads().count() == 2;
        let Some(side) = (0..2).find(|side| is_product && fits(side)) else { return false };
        let (range, done) = (instr.known(side), code.label());
        for value in (range.low..=range.high).map(|value| value as i64) {
            let (other, factor) = (code.label(), code.copy_of(Arg::Const(value), &Kind::Number));
            if i128::from(value) < range.high {
                code.branch(instr.ins[side], Cmp::Ne, Arg::Const(value), other);
            }
            code.code.push(Instr::new(
                Op::Apply(Func::Mul),
                &instr.outs,
                &[instr.ins[1 - side], Arg::Reg(factor)],
                instr.span,
            ));
            code.jump(done);
            code.place(other);
        }
        code.place(done);
        true
    })
}
