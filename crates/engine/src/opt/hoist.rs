//! Computing as early as possible, so that what a result is made of need not be kept across later rolls.
//!
//! ```text
//! let xs = [d20, d20, d20, d20]; xs[3] + xs[1] + xs[0] + xs[2]      # a running total
//! ```
//!
//! A result is a function of values that are in the state anyway, so it never adds a state.

use foldhash::HashMap;

use super::Optimiser;
use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Kind, Op, Unit};
use crate::runtime::{Cmp, Func};

const MOST_INSTRUCTIONS: usize = 30_000;

pub fn apply(unit: &mut Unit, _: &mut Optimiser) -> usize {
    if unit.code.len() > MOST_INSTRUCTIONS
        || unit.code.iter().filter(|instr| instr.forks()).nth(1).is_none()
    {
        return 0;
    }
    // These only make more to move, so they are undone if nothing moves.
    let mut new = unit.clone();
    if straighten(&mut new) > 0 {
        super::tidy::simplify(&mut new);
        super::rename::apply(&mut new);
    }
    reassociate(&mut new);
    let (defs, old) = (Defs::of(&new), new.clone());
    let places = worthwhile(&old, &defs);
    let mut arriving: HashMap<usize, Vec<Instr>> = HashMap::default();
    for (instr, place) in old.code.iter().zip(&places) {
        place.iter().for_each(|&place| {
            arriving.entry(place).or_default().push(Instr { known: Vec::new(), ..instr.clone() })
        });
    }
    if arriving.is_empty() {
        return 0;
    }
    new.rewrite(|at, instr, code| {
        code.extend(
            arriving.remove(&at).into_iter().flatten().chain(places[at].is_none().then_some(instr)),
        )
    });
    *unit = new;
    places.iter().flatten().count()
}

/// Makes a computation of each test whose operands are older than the last roll, and of the
/// addition of a constant that it may guard.
fn straighten(unit: &mut Unit) -> usize {
    let (defs, old, mut absorbed) = (Defs::of(unit), unit.clone(), None);
    unit.expand(|at, instr, code| {
        let is_old = |reg| {
            defs.only_write(reg).is_some_and(|write| {
                defs.are_level(write, at) && !defs.forks_in(write + 1..at).is_empty()
            })
        };
        let is_plain =
            instr.ins.get(1) == Some(&Arg::ZERO) && code.kind(instr.ins[0]) == Kind::Bool;
        let (&Op::Branch(cmp), Some(to), true) =
            (&instr.op, instr.target, instr.reads().all(is_old))
        else {
            return absorbed == Some(at);
        };
        let guarded = &old.code[at + 1];
        let is_count = to == at + 2
            && defs.jumps_to(at + 1).is_empty()
            && guarded.applies(Func::Add)
            && guarded.ins[1].constant().is_some();
        if is_count && guarded.adds_to(guarded.outs[0]) {
            let skips = code.compute(Func::Compare(cmp), &instr.ins, &Kind::Bool);
            let step = code.number(Func::Select, &[skips, Arg::ZERO, guarded.ins[1]]);
            code.update(guarded.outs[0], Func::Add, &[guarded.ins[0], step]);
            absorbed = Some(at + 1);
        } else if !is_plain {
            let holds = code.compute(Func::Compare(cmp), &instr.ins, &Kind::Bool);
            code.code.push(Instr::jump(Op::Branch(Cmp::Ne), &[holds, Arg::ZERO], to, instr.span));
        }
        is_count && absorbed == Some(at + 1) || !is_plain
    })
}

/// Takes the terms of each long sum, `min` or `max` in the order in which they become known.
fn reassociate(unit: &mut Unit) {
    let (defs, old) = (Defs::of(unit), unit.clone());
    let earliest = earliest(&old, &defs, &vec![true; old.code.len()]);
    let (mut inner, mut terms) =
        (vec![false; old.code.len()], HashMap::<usize, Vec<Arg>>::default());
    for (at, instr) in old.code.iter().enumerate() {
        let is_settled =
            instr.reads().all(|reg| defs.only_write(reg).is_some() && old.kind(reg).is_scalar());
        if !matches!(instr.op, Op::Apply(Func::Add | Func::Min | Func::Max)) || !is_settled {
            continue;
        }
        let mut leaves = Vec::new();
        for &arg in &instr.ins {
            let below = defs.private(arg).filter(|&below| {
                old.code[below].op == instr.op
                    && defs.are_level(below, at)
                    && defs.choices_in(below..at).is_empty()
            });
            match below.and_then(|below| Some((below, terms.remove(&below)?))) {
                Some((below, mut more)) => {
                    inner[below] = true;
                    if more.len() > leaves.len() {
                        std::mem::swap(&mut more, &mut leaves);
                    }
                    leaves.append(&mut more);
                }
                None => leaves.push(arg),
            }
        }
        terms.insert(at, leaves);
    }
    unit.expand(|at, instr, code| {
        let (Some(leaves), &Op::Apply(func)) =
            (terms.get_mut(&at).filter(|leaves| leaves.len() > 2), &instr.op)
        else {
            return inner[at];
        };
        let ready = |leaf: &Arg| {
            leaf.reg()
                .and_then(|reg| defs.only_write(reg))
                .map(|write| earliest[write].unwrap_or(write + 1))
        };
        leaves.sort_by_key(|leaf| ready(leaf).unwrap_or(usize::MAX));
        let kind = code.kind(Arg::Reg(instr.outs[0]));
        let all = leaves[1..]
            .iter()
            .fold(leaves[0], |all, &leaf| code.compute(func, &[all, leaf], &kind));
        code.assign(instr.outs[0], all);
        true
    });
}

/// The instruction before which each of the `allowed` ones can go, if that is past a roll.
fn earliest(unit: &Unit, defs: &Defs, allowed: &[bool]) -> Vec<Option<usize>> {
    let mut places: Vec<Option<usize>> = vec![None; unit.code.len()];
    for (at, instr) in unit.code.iter().enumerate().filter(|&(at, _)| allowed[at]) {
        let is_movable = matches!(instr.op, Op::Apply(_))
            && instr.is_total()
            && instr.outs.iter().all(|&out| defs.only_write(out).is_some());
        if !is_movable || instr.reads().next().is_none() {
            continue;
        }
        let ready = |reg| {
            defs.writes_in(reg, 0..at).last().map(|&write| places[write].unwrap_or(write + 1))
        };
        // A loop's test stays next to its head.
        let floors = [
            defs.loops.outside(at).map(|run| run.start + 2),
            defs.choices_in(0..at).last().map(|choice| choice + 1),
        ];
        let first = instr.reads().map(ready).chain(floors).flatten().max().unwrap_or(0);
        let last_roll = defs.forks_in(0..at).last().copied().unwrap_or(0);
        places[at] = (first..=last_roll)
            .find(|&place| defs.are_level(place, at) && defs.dominates(place, at));
    }
    places
}

/// The same for those that let go of an operand.
fn worthwhile(unit: &Unit, defs: &Defs) -> Vec<Option<usize>> {
    let mut allowed = vec![true; unit.code.len()];
    loop {
        let places = earliest(unit, defs, &allowed);
        let mut changed = false;
        for (at, place) in places.iter().enumerate().filter_map(|(at, place)| Some((at, (*place)?)))
        {
            let last_roll = defs.forks_in(place..at).last().copied().unwrap_or(place);
            let is_let_go = |reg| {
                defs.reads_in(reg, last_roll..unit.code.len())
                    .iter()
                    .all(|&read| places[read].is_some())
            };
            let is_fresh = |reg| {
                defs.writes(reg).iter().all(|&write| {
                    write < at && defs.loops.outside(at).is_none_or(|run| run.contains(&write))
                })
            };
            if !unit.code[at].reads().any(|reg| is_fresh(reg) && is_let_go(reg)) {
                (allowed[at], changed) = (false, true);
            }
        }
        if !changed {
            return places;
        }
    }
}
