//! Writing what is asked of a pool in terms of how many dice show each face.
//!
//! ```text
//! size([x for x in mine if all([x > y for y in theirs])])      # Σ count(mine, f) × (…)
//! ```
//!
//! This is for a pool whose dice are tested against another pool, or that is read in very many
//! ways. The counts are then dealt one at a time, and each is forgotten once it has been used.

use super::Optimiser;
use crate::analysis::{Defs, turns};
use crate::ir::{Arg, Effects, Instr, Join, Kind, Op, Unit};
use crate::runtime::Func;

pub const MOST_FACES: i128 = 64;
const MANY_READERS: usize = 8;
const MOST_INSTRUCTIONS: usize = 30_000;

pub fn expand(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let (defs, dealt, old) = (Defs::of(unit), turns::dealt(unit), unit.clone());
    let is_plain = |instr: &Instr| match instr.op {
        Op::Over { join, .. } => join != Join::Items && instr.effects() == Effects::NONE,
        _ => {
            instr.applies(Func::Sum)
                || instr.applies(Func::Count) && instr.ins[1].constant().is_some()
        }
    };
    let length = |instr: &Instr| instr.op.unit().map_or(1, |each| optimiser.units[each].code.len());
    let faces = |roll: &Instr| {
        let (Op::Roll(_) | Op::Hand, Some(&pool)) = (&roll.op, roll.outs.first()) else {
            return None;
        };
        let readers = || defs.reads(pool).iter().map(|&at| &old.code[at]);
        let own = || readers().filter(|reader| reader.ins[0] == Arg::Reg(pool));
        let range = own().next()?.known(0);
        let width = range
            .width()
            .filter(|&width| width <= MOST_FACES && old.kind(pool).item().is_scalar())?;
        let is_many = readers().count() >= MANY_READERS
            && readers().count() == own().filter(|reader| is_plain(reader)).count();
        let fits =
            own().map(length).sum::<usize>() * width as usize + old.code.len() <= MOST_INSTRUCTIONS;
        (fits && defs.only_write(pool).is_some()).then_some((
            Arg::Reg(pool),
            range.low as i64..=range.high as i64,
            is_many,
        ))
    };
    let pools: Vec<_> = old.code.iter().filter_map(faces).collect();
    unit.expand(|_, instr, code| {
        let pays = |is_many: bool| {
            is_plain(instr)
                && !instr.applies(Func::Count)
                && (is_many || instr.reads().skip(1).any(|reg| dealt[reg as usize]))
        };
        let Some((pool, faces, _)) =
            pools.iter().find(|pool| instr.ins.first() == Some(&pool.0) && pays(pool.2))
        else {
            return false;
        };
        let (kind, join) = (
            code.kind(Arg::Reg(instr.outs[0])),
            if let Op::Over { join, .. } = instr.op { join } else { Join::Add },
        );
        let all = faces.clone().map(Arg::Const).fold(
            instr.ins.get(1).copied().unwrap_or(Arg::ZERO),
            |all, face| {
                let (count, value) =
                    (code.number(Func::Count, &[*pool, face]), code.copy_of(face, &kind));
                if let Some(each) = instr.op.unit() {
                    code.inline(
                        &optimiser.units[each],
                        &[&[face], &instr.ins[2..]].concat(),
                        &[value],
                    );
                }
                if join == Join::Add {
                    let term = code.compute(Func::Mul, &[Arg::Reg(value), count], &Kind::Number);
                    return code.number(Func::Add, &[all, term]);
                }
                let shown =
                    code.compute(Func::Select, &[count, Arg::Reg(value), instr.ins[1]], &kind);
                code.compute(
                    if join == Join::Min { Func::Min } else { Func::Max },
                    &[all, shown],
                    &kind,
                )
            },
        );
        code.assign(instr.outs[0], all);
        true
    })
}
