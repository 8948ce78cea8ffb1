//! Lowering scores together, in a game that is won by a lead.
//!
//! ```text
//! while max(a, b) < 11 or abs(a - b) < 2 { … }      # 15 to 14 is the same as 11 to 10
//! ```
//!
//! Suppose that some numbers were all higher by the same amount at the head of a loop. Each value
//! from there on is then higher by a multiple of it. If that shows in no test and no result, once
//! the numbers are past some floor, they can be brought down to the floor on every turn.

use std::collections::BTreeMap;

use dashu_base::Gcd;

use crate::analysis::flow::{self, Regs};
use crate::analysis::interval::INFINITE;
use crate::ir::Kind;
use crate::ir::{Arg, Instr, LoopKind, Op, Reg, Unit};
use crate::runtime::Func;

/// Each pair of so many scores is tried.
const MOST_SCORES: usize = 6;
const MOST_INSTRUCTIONS: usize = 3_000;
const HIGHEST_FLOOR: i128 = 1 << 32;
const LONGEST_PERIOD: i128 = 1 << 16;

/// A value that is at least `times` the floor plus `slack`, and rises `times` as fast as the scores.
#[derive(Clone, Copy, PartialEq)]
struct Raised {
    times: i128,
    slack: i128,
}

type State = BTreeMap<Reg, Raised>;

/// What must hold for lowering not to show.
struct Terms {
    floor: i128,
    /// The amount must be a multiple of this.
    period: i128,
    /// Whether one score is ever set against another. If not, caps serve better.
    related: bool,
}

pub fn apply(unit: &mut Unit) -> usize {
    if unit.code.len() > MOST_INSTRUCTIONS
        || unit.code.iter().all(|instr| instr.loop_kind() != Some(LoopKind::Open))
    {
        return 0;
    }
    let live = flow::liveness(unit);
    // One loop only: the code that lowers its scores would mislead the search for another's.
    let found = flow::loops(unit).into_iter().find_map(|run| {
        let Op::Head(head) = &unit.code[run.start].op else { return None };
        let carried = flow::carried(unit, &live, &run);
        let is_score = |(reg, range): &&(Reg, crate::analysis::Range)| {
            unit.regs[*reg as usize].kind == Kind::Number
                && flow::has(&carried, *reg)
                && !head.bounded.contains(reg)
                && range.whole
                && range.high == INFINITE
        };
        let all: Vec<_> = head.at_head.iter().filter(is_score).copied().collect();
        if head.kind != LoopKind::Open || !(2..=MOST_SCORES).contains(&all.len()) {
            return None;
        }
        let pairs = (0..all.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let pairs = pairs.map(|(first, second)| vec![all[first], all[second]]);
        std::iter::once(all.clone()).chain(pairs).find_map(|scores| {
            // Lowered scores must stay inside the ranges that other passes rely on.
            let floor = scores.iter().map(|score| score.1.low).fold(0, i128::max);
            let scores: Regs = scores.into_iter().map(|score| score.0).collect();
            let mut terms = Terms { floor, period: 1, related: false };
            terms.meet(unit, &live, run.start, &scores)?;
            (terms.related && terms.floor <= HIGHEST_FLOOR).then_some((run.start, scores, terms))
        })
    });
    found.inspect(|(head, scores, terms)| lower(unit, *head, scores, terms)).is_some().into()
}

fn lower(unit: &mut Unit, head: usize, scores: &[Reg], terms: &Terms) {
    let (span, [excess, odd]) =
        (unit.code[head].span, [(); 2].map(|()| unit.register(Kind::Number)));
    let apply =
        |func: Func, out: Reg, a: Reg, b: Arg| Instr::compute(func, out, &[Arg::Reg(a), b], span);
    let mut lowering = vec![apply(Func::Min, excess, scores[0], Arg::Reg(scores[1]))];
    lowering
        .extend(scores[2..].iter().map(|&score| apply(Func::Min, excess, excess, Arg::Reg(score))));
    lowering.extend([
        apply(Func::Sub, excess, excess, Arg::Const(terms.floor as i64)),
        apply(Func::Max, excess, excess, Arg::Const(0)),
        apply(Func::Rem, odd, excess, Arg::Const(terms.period as i64)),
        apply(Func::Sub, excess, excess, Arg::Reg(odd)),
    ]);
    lowering.extend(scores.iter().map(|&score| apply(Func::Sub, score, score, Arg::Reg(excess))));
    unit.has_lead = true;
    unit.rewrite(|at, instr, code| {
        code.push(instr);
        if at == head {
            code.append(&mut lowering);
        }
    });
}

impl Terms {
    /// Follows the raised values from the head until none is live. None if one can show.
    fn meet(&mut self, unit: &Unit, live: &[Regs], head: usize, scores: &[Reg]) -> Option<()> {
        let mut before: Vec<Option<State>> = vec![None; unit.code.len()];
        before[head] =
            Some(scores.iter().map(|&reg| (reg, Raised { times: 1, slack: 0 })).collect());
        let mut waiting = std::collections::BTreeSet::from([head]);
        while let Some(at) = waiting.pop_first() {
            let (instr, mut state) = (&unit.code[at], before[at].clone()?);
            let result = self.result(instr, &state)?;
            state.retain(|reg, _| !instr.outs.contains(reg));
            state
                .extend(instr.outs.first().filter(|_| result.times != 0).map(|&out| (out, result)));
            for next in unit.successors(at) {
                let mut state = state.clone();
                state.retain(|&reg, _| flow::has(&live[next], reg));
                if !state.is_empty() && join(&mut before[next], state, next <= at)? {
                    waiting.insert(next);
                }
            }
        }
        Some(())
    }

    fn result(&mut self, instr: &Instr, state: &State) -> Option<Raised> {
        const PLAIN: Raised = Raised { times: 0, slack: 0 };
        if instr.reads().all(|reg| !state.contains_key(&reg)) {
            return Some(PLAIN);
        }
        let [a, b] = [0, 1].map(|index| {
            let raised = instr.ins.get(index).and_then(|arg| state.get(&arg.reg()?));
            raised.copied().unwrap_or(Raised { times: 0, slack: instr.known(index).low })
        });
        self.related |= a.times == b.times && instr.op != Op::Apply(Func::Add);
        let sum = |a: i128, b: i128| if a.min(b) <= -INFINITE { -INFINITE } else { a + b };
        // A raised value that is tested against a plain one must be the greater.
        let (raised, plain) = if b.times == 0 { (a, instr.known(1)) } else { (b, instr.known(0)) };
        let mut exceeds = || {
            let fits = a.times * b.times == 0 && raised.times > 0 && raised.slack > -INFINITE;
            fits.then(|| {
                self.floor =
                    self.floor.max((plain.high - raised.slack).div_euclid(raised.times) + 1)
            })
        };
        let result = match instr.op {
            Op::Apply(Func::Copy) => a,
            Op::Apply(Func::Add) => {
                Raised { times: a.times + b.times, slack: sum(a.slack, b.slack) }
            }
            Op::Apply(Func::Sub) if b.times == 0 => {
                Raised { slack: sum(a.slack, -plain.high), ..a }
            }
            Op::Apply(Func::Sub) => Raised { times: a.times - b.times, slack: -INFINITE },
            Op::Branch(_) | Op::Apply(Func::Compare(_)) if a.times == b.times => PLAIN,
            Op::Apply(Func::Min) if a.times == b.times => {
                Raised { slack: a.slack.min(b.slack), ..a }
            }
            Op::Apply(Func::Max) if a.times == b.times => {
                Raised { slack: a.slack.max(b.slack), ..a }
            }
            Op::Branch(_) | Op::Apply(Func::Compare(_) | Func::Min) => exceeds().map(|()| PLAIN)?,
            Op::Apply(Func::Max) => exceeds().map(|()| raised)?,
            Op::Apply(Func::Rem) if let Arg::Const(by @ 1..) = instr.ins[1] => {
                self.period *= i128::from(by) / (self.period as u64).gcd(by as u64) as i128;
                PLAIN
            }
            _ => return None,
        };
        (self.period <= LONGEST_PERIOD && result.times.abs() <= MOST_SCORES as i128)
            .then_some(result)
    }
}

/// Says whether that changed what is known. None if a value is raised on only some ways here.
fn join(known: &mut Option<State>, state: State, goes_back: bool) -> Option<bool> {
    let Some(known) = known else {
        *known = Some(state);
        return Some(true);
    };
    let mut changed = false;
    for (reg, old) in known.iter_mut() {
        let new = state.get(reg).filter(|new| new.times == old.times)?;
        if new.slack < old.slack {
            // What falls once on the way round a loop can fall without end.
            (old.slack, changed) = (if goes_back { -INFINITE } else { new.slack }, true);
        }
    }
    (known.len() == state.len()).then_some(changed)
}
