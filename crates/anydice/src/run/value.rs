//! Values, and how one kind is turned into another.

use std::rc::Rc;

use oddsmith_core::Weight;

use super::Machine;
use crate::dice::{Die, Pool, RollId};
use crate::problem::{Outcome, Trouble};

#[derive(Clone, Default)]
pub enum Value<W> {
    /// In a variable that has no value yet. Operations never meet it.
    #[default]
    Unset,
    Number(i64),
    /// A number: the face of one die of a roll, counted from the lowest, which may not be known yet.
    Face(RollId, u32),
    Sequence(Rc<Vec<i64>>),
    /// A sequence: a sorted roll, which may not be known yet.
    Roll(RollId),
    Dice(Pool<W>),
}

impl<W> Value<W> {
    pub fn die(die: Rc<Die<W>>) -> Value<W> {
        Value::Dice(Pool { count: 1, die })
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Number(_) | Value::Face(..))
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Value::Sequence(_) | Value::Roll(_))
    }

    pub fn is_dice(&self) -> bool {
        matches!(self, Value::Dice(_))
    }

    pub fn is_empty_die(&self) -> bool {
        matches!(self, Value::Dice(pool) if pool.die.is_empty())
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Value::Dice(_) => "dice",
            _ if self.is_sequence() => "a sequence",
            _ => "a number",
        }
    }
}

impl<W: Weight> Machine<'_, W> {
    /// A number, or the sum of a sequence.
    pub(super) fn number(&mut self, value: &Value<W>) -> Outcome<i64> {
        let total = match value {
            Value::Number(number) => Some(*number),
            Value::Face(roll, index) => Some(self.rolls.face(*roll, *index as usize)),
            Value::Sequence(entries) => {
                self.steps += entries.len() as u64 / 4;
                entries.iter().copied().try_fold(0, i64::checked_add)
            }
            Value::Roll(roll) => self.rolls.faces(*roll, true).try_fold(0, i64::checked_add),
            Value::Dice(_) | Value::Unset => {
                return Err(Trouble::fault(
                    "a number is needed here, but this is dice",
                    ROLL_FIRST,
                ));
            }
        };
        total.ok_or_else(Trouble::overflow)
    }

    /// A number's one entry, a sequence's entries, or the totals that dice can have.
    pub(super) fn entries(&mut self, value: &Value<W>) -> Outcome<Rc<Vec<i64>>> {
        let entries = match value {
            Value::Sequence(entries) => entries.clone(),
            Value::Roll(roll) => Rc::new(self.rolls.faces(*roll, !self.lowest_first).collect()),
            Value::Dice(pool) => {
                Rc::new(self.dice.total(pool)?.faces().iter().map(|face| face.0).collect())
            }
            _ => Rc::new(vec![self.number(value)?]),
        };
        self.steps += entries.len() as u64 / 4;
        Ok(entries)
    }

    /// Dice as they are, and anything else as a die that always shows its sum.
    pub(super) fn pool(&mut self, value: &Value<W>) -> Outcome<Pool<W>> {
        if let Value::Dice(pool) = value {
            return Ok(pool.clone());
        }
        let number = self.number(value)?;
        Ok(Pool { count: 1, die: self.dice.constant(number)? })
    }

    pub(super) fn total(&mut self, value: &Value<W>) -> Outcome<Rc<Die<W>>> {
        let pool = self.pool(value)?;
        self.dice.total(&pool)
    }

    /// A die of the entries of a sequence, and the total of anything else.
    pub(super) fn picked(&mut self, value: &Value<W>) -> Outcome<Rc<Die<W>>> {
        if !value.is_sequence() {
            return self.total(value);
        }
        let entries = self.entries(value)?;
        self.dice.pick(&entries)
    }

    /// The face of a die of a roll, without asking for it.
    #[inline]
    pub(super) fn face(&self, roll: RollId, index: usize) -> Value<W> {
        self.rolls.known_face(roll, index).map_or(Value::Face(roll, index as u32), Value::Number)
    }

    /// How an output's name shows it.
    pub(super) fn shown(&mut self, value: &Value<W>) -> Outcome<String> {
        Ok(match value {
            Value::Dice(Pool { count, die }) => {
                let count = if *count == 1 { String::new() } else { count.to_string() };
                format!("{count}d{}", die.sides.map_or("{?}".into(), |sides| sides.to_string()))
            }
            _ if value.is_sequence() => "{?}".into(),
            _ => self.number(value)?.to_string(),
        })
    }
}

pub const ROLL_FIRST: &str =
    "to use what dice roll, pass them to a function whose parameter is marked `:n`";
