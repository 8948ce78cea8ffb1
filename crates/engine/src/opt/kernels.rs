//! Handing a pool that is read once, for one number, to a dense kernel.
//!
//! ```text
//! roll(100, d10).highest(50).sum()      # one operation, over a window of ranks
//! ```

use foldhash::HashMap;

use super::Optimiser;
use super::parts::check_index;
use crate::analysis::Defs;
use crate::ir::{Arg, Fold, Instr, Kind, Op, Source, Unit, Writer};
use crate::runtime::Func;

/// A roll, the instructions that cut it down, and the one that reads what is left.
struct Chain {
    roll: usize,
    cuts: Vec<usize>,
    reader: usize,
    /// Whether the kernel runs where the pool is read, and not where it is rolled.
    late: bool,
}

pub fn apply(unit: &mut Unit, optimiser: &mut Optimiser) -> usize {
    if !unit.code.iter().any(|instr| matches!(instr.op, Op::Roll(_))) {
        return 0;
    }
    let (defs, old) = (Defs::of(unit), unit.clone());
    let chains: Vec<Chain> = (0..old.code.len()).filter_map(|at| chain(&old, &defs, at)).collect();
    let places = chains.iter().flat_map(|chain| {
        chain.cuts.iter().chain([&chain.roll, &chain.reader]).map(move |&at| (at, chain))
    });
    let (places, mut totals) = (places.collect::<HashMap<usize, &Chain>>(), HashMap::default());
    unit.expand(|at, instr, code| {
        let Some(chain) = places.get(&at) else { return false };
        if at == if chain.late { chain.reader } else { chain.roll } {
            totals.insert(chain.reader, total(&old, chain, optimiser, code));
        }
        totals.get(&at).into_iter().for_each(|&total| code.assign(instr.outs[0], total));
        true
    });
    chains.len()
}

fn chain(unit: &Unit, defs: &Defs, roll: usize) -> Option<Chain> {
    use Func::*;
    let Op::Roll(source) = unit.code[roll].op else { return None };
    let (mut cuts, mut at) = (Vec::new(), roll);
    let reader = loop {
        let pool = Arg::Reg(unit.code[at].outs[0]);
        at = defs
            .private(pool)
            .map(|_| defs.reads(unit.code[at].outs[0])[0])
            .filter(|&next| unit.code[next].ins[0] == pool)?;
        match unit.code[at].op {
            Op::Apply(Sorted | Reverse | Highest | Lowest) => cuts.push(at),
            Op::Apply(Slice) if !unit.code[at].is_risky() => cuts.push(at),
            Op::Apply(Sum | Least | Greatest | Index)
                if unit.kind(unit.code[roll].outs[0]).item().is_scalar() =>
            {
                break at;
            }
            Op::Apply(LargestSet) if cuts.is_empty() => break at,
            Op::Apply(LongestStraight) if cuts.is_empty() && source == Source::Uniform => break at,
            _ => return None,
        }
    };
    let late = defs.can_wait(unit, roll, reader)
        && cuts.iter().all(|&cut| defs.operands_last(unit, cut, reader));
    let is_fixed = |&at: &usize| unit.code[at].reads().count() == 1 && !unit.code[at].is_risky();
    (late || cuts.iter().chain([&reader]).all(is_fixed)).then_some(Chain {
        roll,
        cuts,
        reader,
        late,
    })
}

fn total(unit: &Unit, chain: &Chain, optimiser: &Optimiser, code: &mut Writer) -> Arg {
    let (roll, reader) = (&unit.code[chain.roll], &unit.code[chain.reader]);
    let (Op::Roll(source), kind) = (&roll.op, unit.kind(reader.outs[0])) else {
        unreachable!("a chain begins with a roll")
    };
    let mut window = Window { skipped: Arg::ZERO, kept: roll.ins[0], descending: false };
    chain.cuts.iter().chain([&chain.reader]).for_each(|&at| window.cut(&unit.code[at], code));
    let fold = match reader.op {
        Op::Apply(Func::LargestSet) => Fold::LargestSet { cap: u64::MAX },
        Op::Apply(Func::LongestStraight) => Fold::LongestStraight { cap: u64::MAX },
        _ if window.kept == roll.ins[0] => Fold::Sum,
        _ => Fold::KeptSum,
    };
    let has_no_bound =
        |instr: &Instr| instr.is_unbounded_loop() || matches!(instr.op, Op::Call { .. });
    let is_open =
        roll.op.unit().is_some_and(|die| optimiser.units[die].code.iter().any(has_no_bound));
    if fold == Fold::Sum && is_open && !roll.known(roll.ins.len()).has_bounds() {
        // Written out, the total of exploding dice can be a tally, or be capped.
        let sum = code.copy_of(Arg::ZERO, &Kind::Number);
        let labels = code.begin_times(roll.ins[0]);
        let face = code.roll_one(*source, &roll.ins[1..], &optimiser.units, &Kind::Number);
        code.update(sum, Func::Add, &[Arg::Reg(sum), face]);
        code.end_loop(labels);
        return Arg::Reg(sum);
    }
    let ins = [&[roll.ins[0], window.skipped, window.kept], &roll.ins[1..]].concat();
    code.produce(Op::Total { source: *source, fold, times: None }, &ins, kind)
}

/// A run of ranks, counted from the lowest die.
struct Window {
    skipped: Arg,
    kept: Arg,
    /// Whether it is listed from the top.
    descending: bool,
}

impl Window {
    fn cut(&mut self, instr: &Instr, code: &mut Writer) {
        let Op::Apply(func) = instr.op else { return };
        let (top, passed, most) = match (func, &instr.ins[1..]) {
            (Func::Sorted, _) => return self.descending = false,
            (Func::Reverse, _) => return self.descending ^= true,
            (Func::Highest | Func::Lowest, &[count]) => (func == Func::Highest, Arg::ZERO, count),
            (Func::Greatest | Func::Least, _) => (func == Func::Greatest, Arg::ZERO, Arg::ONE),
            (Func::Index, &[index]) => {
                check_index(instr, self.kept, code);
                (self.descending, index, Arg::ONE)
            }
            (Func::Slice, &[first, last]) => {
                let gap = code.number(Func::Sub, &[last, first]);
                let count = code.number(Func::Add, &[gap, Arg::ONE]);
                (self.descending, first, code.number(Func::Max, &[count, Arg::ZERO]))
            }
            _ => return,
        };
        let (size, kept) = (self.kept, code.number(Func::Min, &[self.kept, most]));
        let mut below = passed;
        if top {
            let others = code.number(Func::Sub, &[size, kept]);
            below = code.number(Func::Sub, &[others, passed]);
        }
        (self.skipped, self.kept) = (code.number(Func::Add, &[self.skipped, below]), kept);
    }
}
