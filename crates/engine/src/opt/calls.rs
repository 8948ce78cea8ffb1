//! Writing functions out where they are called, and turning calls in last place into loops.
//!
//! ```text
//! fn wait(n) { if d6 == 6 { n } else { wait(n + 1) } }      # a loop, and then written out
//! ```

use oddsmith_core::graph::components;

use super::Optimiser;
use crate::analysis::flow;
use crate::ir::{Arg, Effects, Instr, Kind, LoopKind, MOST_INSTRUCTIONS, Op, Reg, Unit, UnitId};
use crate::runtime::Func;

/// A longer function stays a unit of its own, solved once for each list of arguments.
const LONGEST: usize = 2_000;

/// Every unit, each after those that it runs unless they are recursive.
pub fn callees_first(units: &[Unit]) -> Vec<UnitId> {
    let callees =
        |id: u32| units[id as usize].code.iter().filter_map(|instr| Some(instr.op.unit()? as u32));
    components(units.len(), callees).nodes().iter().map(|&id| id as usize).collect()
}

fn is_recursive(units: &[Unit], id: UnitId) -> bool {
    let (mut seen, mut waiting) = (vec![false; units.len()], vec![id]);
    while let Some(unit) = waiting.pop() {
        let callees = units[unit].code.iter().filter_map(|instr| instr.op.unit());
        waiting.extend(callees.filter(|&callee| !std::mem::replace(&mut seen[callee], true)));
    }
    seen[id]
}

pub fn inline(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    let (units, mut size) = (&optimiser.units, unit.code.len());
    let mut recursive = vec![None; units.len()];
    unit.expand(|_, instr, code| {
        let Op::Call { unit: id, times: None } = instr.op else { return false };
        let length = units[id].code.len();
        let fits = length <= LONGEST && size + length <= MOST_INSTRUCTIONS / 4;
        if !fits || *recursive[id].get_or_insert_with(|| is_recursive(units, id)) {
            return false;
        }
        size += length;
        code.inline(&units[id], &instr.ins, &instr.outs);
        true
    })
}

/// A call that only has numbers added to its result before the unit ends with it.
struct TailCall {
    /// What comes after the call and does not need it, and so can come before.
    independent: Vec<Instr>,
    terms: Vec<Arg>,
}

/// If every call that the unit makes of itself is in last place, makes a loop of them.
pub fn loop_tail_calls(unit: &mut Unit, id: UnitId) -> usize {
    let calls = (0..unit.code.len()).filter(|&at| unit.code[at].op.unit() == Some(id));
    let tails: Option<foldhash::HashMap<usize, TailCall>> =
        calls.map(|at| Some((at, tail_call(unit, at)?))).collect();
    let Some(tails) = tails.filter(|tails| !tails.is_empty()) else { return 0 };
    let added =
        tails.values().any(|tail| !tail.terms.is_empty()).then(|| unit.register(Kind::Number));
    let (params, span) = (unit.params.clone(), unit.code[0].span);
    unit.expand(|at, instr, code| {
        if let Some(tail) = tails.get(&at) {
            let held = |(&arg, &param): (&Arg, &Reg)| {
                Arg::Reg(code.copy_of(arg, &code.kind(Arg::Reg(param))))
            };
            let args: Vec<Arg> = instr.ins.iter().zip(&params).map(held).collect();
            code.code.extend(tail.independent.iter().cloned());
            for (&term, added) in tail.terms.iter().zip(added.into_iter().cycle()) {
                code.update(added, Func::Add, &[Arg::Reg(added), term]);
            }
            params.iter().zip(args).for_each(|(&param, arg)| code.assign(param, arg));
            code.emit(Op::Yield, &[], &[]);
        } else if let (Op::End, Some(added)) = (&instr.op, added) {
            let result = code.number(Func::Add, &[Arg::Reg(added), instr.ins[0]]);
            code.emit(Op::End, &[], &[result]);
        } else {
            return false;
        }
        true
    });
    // A function cannot yield, so that marks the jumps back until there is a head to aim them at.
    let zero = added.map(|added| Instr::compute(Func::Copy, added, &[Arg::ZERO], span));
    let lead: Vec<Instr> =
        zero.into_iter().chain([Instr::new(Op::head(LoopKind::Open), &[], &[], span)]).collect();
    for instr in &mut unit.code {
        instr.target = instr.target.map(|target| target + lead.len());
        if instr.op == Op::Yield {
            *instr = Instr::jump(Op::Jump, &[], lead.len() - 1, instr.span);
        }
    }
    unit.code.splice(0..0, lead);
    tails.len()
}

fn tail_call(unit: &Unit, at: usize) -> Option<TailCall> {
    let (call, writes) = (&unit.code[at], flow::write_counts(unit));
    let in_loop = flow::Loops::of(unit).around(at).next().is_some();
    let mut result =
        Arg::Reg(*call.outs.first().filter(|_| matches!(call.op, Op::Call { .. }) && !in_loop)?);
    let (mut tail, mut made, mut next) =
        (TailCall { independent: Vec::new(), terms: Vec::new() }, vec![result], at + 1);
    loop {
        let instr = &unit.code[next];
        let is_plain = |arg: &Arg| !made.contains(arg);
        match (&instr.op, &instr.ins[..]) {
            (Op::End, ins) => return (ins == [result]).then_some(tail),
            (Op::Jump, _) if instr.target > Some(next) => next = instr.target? - 1,
            (Op::Apply(Func::Copy), &[from]) if from == result => result = Arg::Reg(instr.outs[0]),
            (Op::Apply(Func::Add), &[from, term] | &[term, from])
                if from == result && is_plain(&term) =>
            {
                tail.terms.push(term);
                result = Arg::Reg(instr.outs[0]);
            }
            _ if instr.target.is_none()
                && instr.loop_kind().is_none()
                && instr.effects().within(Effects::ROLLS)
                && instr.ins.iter().all(is_plain)
                && instr.outs.iter().all(|&out| writes[out as usize] == 1) =>
            {
                tail.independent.push(instr.clone())
            }
            _ => return None,
        }
        made.push(result);
        next += 1;
    }
}
