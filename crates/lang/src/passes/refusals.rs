//! Models with choices that have no best play as the language defines it.

use super::flow;
use crate::ir::{Instr, Op, Unit};
use crate::runtime::Func;
use crate::solution::Remark;
use crate::tree::Span;

pub fn check_choices(main: &Unit, units: &[Unit]) -> Result<(), Remark> {
    let choices: Vec<usize> =
        (0..main.code.len()).filter(|&at| matches!(main.code[at].op, Op::Choose { .. })).collect();
    let later = flow::reachable(main, choices.iter().copied());
    if let Some(span) = main
        .code
        .iter()
        .zip(later)
        .filter(|pair| pair.1)
        .find_map(|(instr, _)| observation(instr, units))
    {
        return Err(Remark {
            message: "this `observe` can follow a choice, so a player could choose which plays count".into(),
            span: Some(span),
            help: Some("observe before the first choice, or return a result for the plays in which it fails".into()),
        });
    }
    let (live, shuffled) = (flow::liveness(main), shuffled(main));
    let in_use = |at: &usize| {
        flow::live_after(main, &live, *at).iter().find_map(|&reg| shuffled[reg as usize])
    };
    match choices.iter().find_map(in_use) {
        Some(span) => Err(Remark {
            message: "this shuffled list is still in use after a choice, so the player would know its order".into(),
            span: Some(span),
            help: Some("keep the cards in a bag, and `draw` each one when it is turned up".into()),
        }),
        None => Ok(()),
    }
}

/// Where the instruction, or a function that it calls, observes.
fn observation(instr: &Instr, units: &[Unit]) -> Option<Span> {
    let mut seen = vec![false; units.len()];
    let mut stack = vec![instr];
    while let Some(instr) = stack.pop() {
        match instr.op {
            Op::Discard => return Some(instr.span),
            Op::Call { unit, .. } if !std::mem::replace(&mut seen[unit], true) => {
                stack.extend(&units[unit].code)
            }
            _ => {}
        }
    }
    None
}

/// For each register, the shuffle whose order it may hold.
fn shuffled(unit: &Unit) -> Vec<Option<Span>> {
    use Func::{Concat, Copy, List, Push, Reverse, SetIndex, Slice, Tail, WithoutLast};
    let mut shuffled: Vec<Option<Span>> =
        unit.regs.iter().map(|register| register.shuffled).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for instr in &unit.code {
            if let Op::Apply(
                Copy | Slice | Tail | WithoutLast | Reverse | Concat | List | Push | SetIndex,
            ) = instr.op
                && shuffled[instr.outs[0] as usize].is_none()
                && let Some(span) = instr.reads().find_map(|reg| shuffled[reg as usize])
            {
                (shuffled[instr.outs[0] as usize], changed) = (Some(span), true);
            }
        }
    }
    shuffled
}
