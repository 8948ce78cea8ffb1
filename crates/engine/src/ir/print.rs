//! Units as text, for people who work on the compiler.

use std::fmt::Write;

use super::{Arg, Instr, Op, Source, Unit};
use crate::runtime::{Func, Heap, Word};

/// One instruction a line. A `!` marks one that play may not get past.
pub fn listing(units: &[Unit], heap: &Heap) -> String {
    let mut text = String::new();
    for (id, unit) in units.iter().enumerate() {
        let params = joined(unit, unit.params.iter().map(|&reg| Arg::Reg(reg)), heap);
        let _ = writeln!(text, "unit {id}({params})");
        for (at, instr) in unit.code.iter().enumerate() {
            let _ = writeln!(text, "{at:4}  {}", line(unit, instr, heap));
        }
    }
    text
}

fn line(unit: &Unit, instr: &Instr, heap: &Heap) -> String {
    let outs = joined(unit, instr.outs.iter().map(|&reg| Arg::Reg(reg)), heap);
    let parts = [
        if outs.is_empty() { outs } else { outs + " =" },
        name(&instr.op) + if instr.is_risky() && !instr.ends_play() { "!" } else { "" },
        joined(unit, instr.ins.iter().copied(), heap),
        instr.target.map_or_else(String::new, |target| format!("-> {target}")),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn name(op: &Op) -> String {
    let source = |source: &Source| match source {
        Source::Uniform => "uniform".to_string(),
        Source::Unit(unit) => format!("unit {unit}"),
    };
    let tallied = |times: &Option<i64>| times.map_or_else(String::new, |by| format!(" tally*{by}"));
    let text = match op {
        Op::Apply(Func::Compare(cmp)) => format!("{cmp:?}"),
        Op::Apply(func) => format!("{func:?}"),
        Op::Head(head) => format!("loop {:?}", head.kind),
        Op::Tally(times) => format!("tally*{times}"),
        Op::Roll(dice) => format!("roll({})", source(dice)),
        Op::Total { source: dice, fold, times } => {
            format!("total({fold:?}, {}){}", source(dice), tallied(times))
        }
        Op::Faces { source: dice, .. } => format!("faces({})", source(dice)),
        Op::Over { unit, join } => format!("over({join:?}, unit {unit})"),
        Op::Call { unit, times } => format!("call(unit {unit}){}", tallied(times)),
        Op::Branch(_) | Op::DieAgainst(_) => format!("{op:?}"),
        _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    text.to_lowercase()
}

fn joined(unit: &Unit, args: impl Iterator<Item = Arg>, heap: &Heap) -> String {
    let text = |arg: Arg| match arg {
        Arg::Const(word) => constant(word, heap),
        Arg::Reg(reg) => {
            let name = unit.regs[reg as usize].name.escape_debug();
            format!("{name}%{reg}")
        }
    };
    args.map(text).collect::<Vec<_>>().join(", ")
}

/// A label is shown as its number.
fn constant(word: Word, heap: &Heap) -> String {
    const MOST_SHOWN: usize = 8;
    if heap.is_number(word) {
        return heap.ratio(word).to_string();
    }
    let entry = |(item, count): (Word, i64)| match count {
        1 => constant(item, heap),
        _ => format!("{}: {count}", constant(item, heap)),
    };
    let mut items: Vec<String> = heap.entries(word).take(MOST_SHOWN).map(entry).collect();
    items.extend(heap.entries(word).nth(MOST_SHOWN).map(|_| "…".to_string()));
    format!("{}[{}]", if heap.is_bag(word) { "bag" } else { "" }, items.join(", "))
}
