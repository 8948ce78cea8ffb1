//! Keeping an urn of a few colours, that is only drawn from, as a count of each.
//!
//! ```text
//! let mice = bag("white": 5, "black": 3); while mice.size() > 0 { mice.draw() }      # two numbers
//! ```

use crate::ir::Kind;
use crate::ir::{Arg, Instr, Op, Reg, Unit};
use crate::runtime::{Func, Heap, Word};

pub const MOST_COLOURS: usize = 3;

pub fn apply(unit: &mut Unit, heap: &Heap) -> usize {
    let mut bags: Vec<Reg> =
        unit.code.iter().filter(|instr| instr.op == Op::Draw).map(|draw| draw.outs[1]).collect();
    bags.sort_unstable();
    bags.dedup();
    let split = |bag: Reg| colours(unit, bag, heap).map(|colours| split(unit, bag, &colours, heap));
    bags.into_iter().filter_map(split).count()
}

/// What the bag can hold, if it is only ever set to constants, measured and drawn from in place.
fn colours(unit: &Unit, bag: Reg, heap: &Heap) -> Option<Vec<Word>> {
    let mut colours = Vec::new();
    for instr in unit.code.iter().filter(|instr| instr.mentions(bag)) {
        match (&instr.op, &instr.ins[..]) {
            (Op::Apply(Func::Copy), &[Arg::Const(full)]) => {
                colours.extend(heap.entries(full).map(|entry| entry.0))
            }
            (Op::Apply(Func::Size), _) => {}
            (Op::Draw, &[Arg::Reg(from)]) if from == bag && instr.outs[1] == bag => {}
            _ => return None,
        }
    }
    colours.sort_by(|a, b| heap.compare(*a, *b));
    colours.dedup();
    ((2..=MOST_COLOURS).contains(&colours.len()) && !unit.params.contains(&bag)).then_some(colours)
}

fn split(unit: &mut Unit, bag: Reg, colours: &[Word], heap: &Heap) {
    let counts: Vec<Reg> = colours.iter().map(|_| unit.register(Kind::Number)).collect();
    for &count in &counts {
        unit.regs[count as usize].name = unit.regs[bag as usize].name.clone();
    }
    let args: Vec<Arg> = counts.iter().map(|&count| Arg::Reg(count)).collect();
    unit.rewrite(|_, mut instr, code| {
        let span = instr.span;
        let apply =
            |func: Func, out: Reg, ins: &[Arg]| Instr::new(Op::Apply(func), &[out], ins, span);
        if let Op::Head(head) = &mut instr.op
            && head.bounded.contains(&bag)
        {
            head.bounded.extend(&counts);
        }
        match (&instr.op, instr.ins.first()) {
            _ if !instr.mentions(bag) => code.push(instr),
            (Op::Draw, _) => {
                let outs = [&instr.outs[..1], &counts].concat();
                code.push(Instr {
                    ruled_out: instr.ruled_out,
                    ..Instr::new(Op::Urn(colours.to_vec()), &outs, &args, span)
                });
            }
            (_, Some(&Arg::Const(full))) => {
                code.extend(colours.iter().zip(&counts).map(|(&colour, &count)| {
                    let held = heap
                        .entries(full)
                        .find(|entry| entry.0 == colour)
                        .map_or(0, |entry| entry.1);
                    apply(Func::Copy, count, &[Arg::Const(held)])
                }))
            }
            _ => {
                let size = instr.outs[0];
                code.push(apply(Func::Add, size, &args[..2]));
                code.extend(
                    args[2..].iter().map(|&count| apply(Func::Add, size, &[Arg::Reg(size), count])),
                );
            }
        }
    });
}
