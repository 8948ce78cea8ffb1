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

/// A roll, a draw or a choice.
#[derive(Clone, Debug)]
pub struct Roll {
    pub span: Span,
    pub value: Value,
    /// The variables that still matter as it is made, if they are watched.
    pub variables: Vec<(String, Value)>,
    /// Whether it is more of the pool that was begun at this place.
    continues: bool,
}

/// The rolls of the branch being followed, and those of each finished move of the step.
#[derive(Default)]
pub struct Log {
    branch: Vec<Roll>,
    moves: Vec<Vec<Roll>>,
    watches: bool,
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
            let logs = match self.logged_step(&queue.get(index)?.0, &mut moves, false) {
                Ok(logs) => logs,
                Err((Trouble::Fault(mut mishap), branch)) => {
                    let steps: Vec<usize> = std::iter::successors(Some(index), |&step| {
                        (step > 0).then(|| queue[step].1)
                    })
                    .collect();
                    let rolls =
                        steps.into_iter().rev().flat_map(|step| &queue[step].2).chain(&branch);
                    mishap.play.splice(
                        0..0,
                        joined(rolls).into_iter().map(|roll| (roll.span, roll.value)),
                    );
                    return Some(Trouble::Fault(mishap));
                }
                Err((trouble, _)) => return Some(trouble),
            };
            for (next, rolls) in moves.list.drain(..).zip(logs) {
                if let Target::State(state) = next.to
                    && seen.insert(state.clone())
                {
                    queue.push((state, index, rolls));
                }
            }
        }
        None
    }

    /// Steps a state, and gives the rolls of each move; or the trouble, with the rolls that led to it.
    pub fn logged_step(
        &mut self,
        state: &Key,
        moves: &mut Moves<Key, W>,
        watches: bool,
    ) -> Result<Vec<Vec<Roll>>, (Trouble, Vec<Roll>)> {
        self.log = Some(Log { watches, ..Log::default() });
        moves.clear();
        let stepped = self
            .step(state, moves)
            .and_then(|()| Ok(self.solver.meter.stepped(moves.list.len())?));
        let log = self.log.take().unwrap_or_default();
        stepped.map(|()| log.moves).map_err(|trouble| (trouble, log.branch))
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
        let watched = place.state.iter().filter(|held| {
            self.log.as_ref().is_some_and(|log| log.watches) && !instr.outs.contains(&held.reg)
        });
        let named = watched
            .map(|held| (&self.code.unit.regs[held.reg as usize], held))
            .filter(|(register, _)| !register.hidden && !register.name.is_empty());
        let variables = named
            .filter_map(|(register, held)| {
                Some((register.name.clone(), shown(held.reg, held.slot)?))
            })
            .collect();
        let Some(log) = &mut self.log else { return 0 };
        let length = log.branch.len();
        log.branch.extend(value.map(|value| Roll {
            span: instr.span,
            value,
            variables,
            continues: matches!(instr.op, Op::Deal { .. } | Op::Share),
        }));
        length
    }
}

/// Makes one roll of each pool.
pub fn joined<'a>(rolls: impl Iterator<Item = &'a Roll>) -> Vec<Roll> {
    let mut play: Vec<Roll> = Vec::new();
    for roll in rolls {
        let pool = roll
            .continues
            .then(|| play.iter_mut().rfind(|earlier| earlier.span == roll.span))
            .flatten();
        match (pool, &roll.value) {
            (Some(Roll { value: Value::Bag(dice), .. }), Value::Bag(more)) => {
                dice.extend(more.iter().cloned());
                dice.sort();
            }
            _ => play.push(roll.clone()),
        }
    }
    play.retain(|roll| roll.value != Value::Bag(Vec::new()));
    play
}
