//! Finding the rolls of one play that reaches a fault.

use foldhash::HashSet;
use oddsmith_core::{Game, Moves, Target, Value, Weight};

use super::Trouble;
use super::machine::Machine;
use crate::ir::Op;
use crate::ir::Span;
use crate::runtime::{Key, MOST_ITEMS};

/// States searched before the fault is reported without a play.
const MOST_STATES: usize = 2_000_000;

#[derive(Clone)]
struct Roll {
    span: Span,
    value: Value,
    /// Whether it is more of the pool that was begun at this place.
    continues: bool,
}

/// The rolls of the branch being followed, and those of each finished move of the step.
#[derive(Default)]
pub struct Log {
    branch: Vec<Roll>,
    moves: Vec<Vec<Roll>>,
}

impl Log {
    pub fn end_move(&mut self) {
        self.moves.push(self.branch.clone());
    }

    pub fn rewind(&mut self, length: usize) {
        self.branch.truncate(length);
    }
}

impl<W: Weight> Machine<'_, '_, W> {
    /// The first trouble that a breadth-first search meets; if it is a fault, with the play.
    pub fn trace(&mut self, start: Key) -> Option<Trouble> {
        // Each state, with the one it was first reached from and the rolls between them.
        let mut queue = vec![(start.clone(), 0, Vec::new())];
        let mut seen = HashSet::from_iter([start]);
        let mut moves = Moves::default();
        for index in 0..MOST_STATES {
            self.log = Some(Log::default());
            moves.clear();
            let stepped = self
                .step(&queue.get(index)?.0, &mut moves)
                .and_then(|()| Ok(self.solver.meter.stepped(moves.list.len())?));
            let log = self.log.take()?;
            match stepped {
                Ok(()) => {}
                Err(Trouble::Fault(mut mishap)) => {
                    let steps: Vec<usize> = std::iter::successors(Some(index), |&step| {
                        (step > 0).then(|| queue[step].1)
                    })
                    .collect();
                    let rolls =
                        steps.into_iter().rev().flat_map(|step| &queue[step].2).chain(&log.branch);
                    mishap.play.splice(0..0, joined(rolls));
                    return Some(Trouble::Fault(mishap));
                }
                Err(trouble) => return Some(trouble),
            }
            for (next, rolls) in moves.list.drain(..).zip(log.moves) {
                if let Target::State(state) = next.to
                    && seen.insert(state.clone())
                {
                    queue.push((state, index, rolls));
                }
            }
        }
        None
    }

    /// Notes what the fork at `at` has just given, and says how long the log was before.
    #[cold]
    pub(super) fn log_roll(&mut self, at: usize) -> usize {
        let (instr, place, heap) =
            (&self.code.unit.code[at], &self.code.places[at], &*self.solver.heap);
        let shown = |reg: u32, slot: u32| {
            heap.value(self.frame[slot as usize], &self.code.unit.regs[reg as usize].kind).ok()
        };
        let value = match instr.op {
            Op::Faces { .. } => Some(Value::Bag(Vec::new())),
            Op::Deal { .. } | Op::Share => {
                let face = instr.ins[0].reg().and_then(|reg| shown(reg, place.ins[0]));
                let count = self.frame[place.outs[0] as usize] as usize;
                face.filter(|_| count <= MOST_ITEMS).map(|face| Value::Bag(vec![face; count]))
            }
            _ => instr.outs.first().and_then(|&reg| shown(reg, place.outs[0])),
        };
        let Some(log) = &mut self.log else { return 0 };
        let length = log.branch.len();
        log.branch.extend(value.map(|value| Roll {
            span: instr.span,
            value,
            continues: matches!(instr.op, Op::Deal { .. } | Op::Share),
        }));
        length
    }
}

/// Makes one roll of each pool.
fn joined<'a>(rolls: impl Iterator<Item = &'a Roll>) -> Vec<(Span, Value)> {
    let mut play: Vec<(Span, Value)> = Vec::new();
    for roll in rolls {
        let pool = roll
            .continues
            .then(|| play.iter_mut().rfind(|earlier| earlier.0 == roll.span))
            .flatten();
        match (pool, &roll.value) {
            (Some((_, Value::Bag(dice))), Value::Bag(more)) => {
                dice.extend(more.iter().cloned());
                dice.sort();
            }
            _ => play.push((roll.span, roll.value.clone())),
        }
    }
    play.retain(|roll| roll.1 != Value::Bag(Vec::new()));
    play
}
