//! Writing pools and hands out as walks, which decide face by face how many dice show each. All
//! that is asked of a pool is worked out on the way, so that the pool itself is never held.
//!
//! ```text
//! let p = roll(30, d10); p.count(t) + p.highest(3).sum()      # one walk, from the top
//! ```

mod dealer;
mod folds;
mod ranks;
mod views;

use foldhash::HashMap;

use super::{Optimiser, Pass, faces};
use crate::analysis::Defs;
use crate::ir::{Arg, Instr, Op, Unit};
use crate::runtime::Func;
use dealer::{Pool, Walk};
use views::Survey;

/// Writes out some of the pools that are left, and says how many.
pub fn write_out(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if !unit.code.iter().any(|instr| matches!(instr.op, Op::Roll(_) | Op::Hand)) {
        return 0;
    }
    let (defs, old) = (Defs::of(unit), unit.clone());
    let pools = Pool::all(&old, &defs);
    let folds = optimiser.passes.has(Pass::Walks);
    let counted: Vec<&Pool> =
        pools.iter().filter(|pool| folds && counted_faces(&old, &defs, pool).is_some()).collect();
    if let Some(first) = counted.first() {
        let together = |pool: &&&Pool| pool.at == first.at || meets(&old, &defs, &counted, pool);
        *unit = by_counts(
            &old,
            &defs,
            &counted.iter().take_while(together).copied().collect::<Vec<_>>(),
            optimiser,
        );
        optimiser.fired.add(Pass::Walks, 1);
        return 1;
    }
    let mut plans = Vec::new();
    let mut claimed = vec![false; old.code.len()];
    for pool in &pools {
        let plan = match ranks::Plan::of(&old, &defs, pool).filter(|_| folds) {
            Some(ranks) => Plan::Ranks(Box::new(ranks)),
            None => Plan::Folds(Box::new(Survey::best(&old, &defs, pool, &optimiser.units, folds))),
        };
        // Two plans that touch one instruction are carried out one after the other.
        let places = plan.places();
        if places.iter().all(|&at| !claimed[at]) {
            places.into_iter().for_each(|at| claimed[at] = true);
            optimiser.fired.add(
                Pass::Walks,
                usize::from(!matches!(&plan, Plan::Folds(survey) if survey.root.gathered)),
            );
            plans.push(plan);
        }
    }
    let mut owners: HashMap<usize, Vec<usize>> = HashMap::default();
    for (index, plan) in plans.iter().enumerate() {
        plan.places()
            .into_iter()
            .chain(plan.stops())
            .for_each(|at| owners.entry(at).or_default().push(index));
    }
    unit.expand(|at, instr, code| {
        let Some(owners) = owners.get_mut(&at) else { return false };
        owners.dedup();
        instr.outs.iter().for_each(|&out| code.regs[out as usize].stands_for = Some(instr.span));
        for &owner in &*owners {
            if let Plan::Ranks(ranks) = &mut plans[owner] {
                ranks.advance(at, code);
            }
        }
        let mut replace = |&owner: &usize| match &mut plans[owner] {
            Plan::Ranks(ranks) => ranks.replace(at, code),
            Plan::Folds(survey) => survey.replace(at, code, optimiser),
        };
        let replaced = owners.iter().filter(|owner| replace(owner)).count() > 0;
        code.code.extend((!replaced).then(|| instr.clone()));
        true
    });
    plans.len()
}

enum Plan<'a> {
    Ranks(Box<ranks::Plan<'a>>),
    Folds(Box<Survey<'a>>),
}

impl Plan<'_> {
    /// The instructions that it replaces or moves.
    fn places(&self) -> Vec<usize> {
        match self {
            Plan::Ranks(ranks) => ranks.places(),
            Plan::Folds(survey) => survey.places(),
        }
    }

    /// Those that it writes code before.
    fn stops(&self) -> Vec<usize> {
        match self {
            Plan::Ranks(ranks) => ranks.stops(),
            Plan::Folds(_) => Vec::new(),
        }
    }
}

/// The lowest and highest face, if all that is asked of the pool is how many show each of several.
fn counted_faces(unit: &Unit, defs: &Defs, pool: &Pool) -> Option<(i64, i64)> {
    const FEWEST: usize = 4;
    let readers: Vec<&Instr> = defs.reads(pool.reg).iter().map(|&at| &unit.code[at]).collect();
    let is_count = |instr: &&Instr| instr.applies(Func::Count) && instr.ins[1].constant().is_some();
    let range = readers.first()?.known(0);
    let fits = readers.len() >= FEWEST
        && readers.iter().all(is_count)
        && pool.is_free(defs)
        && pool.item.is_scalar();
    (fits && range.width()? <= faces::MOST_FACES).then_some((range.low as i64, range.high as i64))
}

/// Whether the earlier pools can be rolled where this one is.
fn meets(unit: &Unit, defs: &Defs, pools: &[&Pool], pool: &Pool) -> bool {
    let can_wait =
        |earlier: &&&Pool| {
            earlier.parts.iter().all(|&part| {
                defs.can_wait(unit, part, pool.at) || unit.code[part].applies(Func::Union)
            }) && defs.reads(earlier.reg).iter().all(|&read| defs.dominates(pool.at, read))
        };
    pools.iter().take_while(|earlier| earlier.at < pool.at).all(|earlier| can_wait(&earlier))
}

/// Deals the pools side by side, a count for each face, in the direction that keeps fewest values alive.
fn by_counts(old: &Unit, defs: &Defs, pools: &[&Pool], optimiser: &mut Optimiser) -> Unit {
    let mut each_face: Vec<i64> = pools
        .iter()
        .filter_map(|pool| counted_faces(old, defs, pool))
        .flat_map(|faces| faces.0..=faces.1)
        .collect();
    each_face.sort_unstable();
    each_face.dedup();
    let attempt = |descending: bool| {
        let (mut unit, mut counts) = (old.clone(), HashMap::default());
        unit.expand(|at, instr, code| {
            if Some(at) == pools.last().map(|pool| pool.at) {
                let walks: Vec<Walk> = pools
                    .iter()
                    .map(|pool| Walk::begin(old, pool, descending, false, code))
                    .collect();
                let mut faces = each_face.clone();
                faces[..if descending { each_face.len() } else { 0 }].reverse();
                for face in faces.into_iter().map(Arg::Const) {
                    counts.extend(pools.iter().zip(&walks).map(|(pool, walk)| {
                        ([Arg::Reg(pool.reg), face], walk.deal(face, None, code))
                    }));
                }
            } else if pools.iter().any(|pool| instr.ins.first() == Some(&Arg::Reg(pool.reg))) {
                code.assign(
                    instr.outs[0],
                    counts.get(&instr.ins[..]).copied().unwrap_or(Arg::ZERO),
                );
            } else {
                return pools.iter().any(|pool| pool.parts.contains(&at));
            }
            true
        });
        optimiser.normalise(&mut unit);
        optimiser.order(&mut unit);
        unit
    };
    let alive = |unit: &Unit| {
        let live = crate::analysis::flow::liveness(unit);
        (0..live.len())
            .filter(|&at| unit.code[at].forks())
            .map(|at| live[at].len().pow(2))
            .sum::<usize>()
    };
    let [up, down] = [false, true].map(attempt);
    if alive(&down) < alive(&up) { down } else { up }
}
