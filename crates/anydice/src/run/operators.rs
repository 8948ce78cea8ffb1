//! The operators, for every kind of operand.

use std::rc::Rc;

use oddsmith_core::Weight;

use super::Machine;
use super::value::{ROLL_FIRST, Value};
use crate::code::Part;
use crate::dice::{Binary, Pool, RollId};
use crate::problem::{Outcome, Trouble};
use crate::syntax::tree::Prefix;

const LONGEST_SEQUENCE: u128 = 10_000_000;

impl<W: Weight> Machine<'_, W> {
    pub(super) fn prefix(&mut self, operator: Prefix, operand: &Value<W>) -> Outcome<Value<W>> {
        Ok(match (operator, operand) {
            (Prefix::Length, Value::Sequence(entries)) => Value::Number(entries.len() as i64),
            (Prefix::Length, Value::Roll(roll)) => Value::Number(self.rolls.count(*roll) as i64),
            (Prefix::Length, _) if operand.is_empty_die() => Value::Number(0),
            (Prefix::Length, Value::Dice(pool)) => Value::Number(pool.count.into()),
            (Prefix::Length, _) => Value::Number(digits(self.number(operand)?).into()),
            (Prefix::Negate, Value::Dice(Pool { count, die })) => {
                Value::Dice(Pool { count: *count, die: self.dice.negated(die)? })
            }
            (Prefix::Negate, _) => self.binary(Binary::Subtract, &Value::Number(0), operand)?,
            (Prefix::Not, Value::Dice(_)) => {
                self.binary(Binary::Equal, operand, &Value::Number(0))?
            }
            (Prefix::Not, _) => Value::Number((!self.is_true(operand)?).into()),
        })
    }

    /// Whether a number, or the sum of a sequence, is other than 0.
    pub(super) fn is_true(&mut self, value: &Value<W>) -> Outcome<bool> {
        Ok(match *value {
            Value::Face(roll, index) => self.compare_face(Binary::Unequal, roll, index as usize, 0),
            _ => self.number(value)? != 0,
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        a: &Value<W>,
        b: &Value<W>,
    ) -> Outcome<Value<W>> {
        if a.is_dice() || b.is_dice() {
            return self.of_dice(operator, a, b);
        } else if operator.compares() {
            return self.compare(operator, a, b).map(Value::Number);
        }
        let (a, b) = (self.number(a)?, self.number(b)?);
        if operator == Binary::Power && b < 0 {
            let help = "AnyDice has whole numbers only: divide instead";
            return Err(Trouble::fault(
                format!("the exponent is {b}, and may not be negative"),
                help,
            ));
        }
        operator.of(a, b).map(Value::Number).ok_or_else(Trouble::overflow)
    }

    fn of_dice(&mut self, operator: Binary, a: &Value<W>, b: &Value<W>) -> Outcome<Value<W>> {
        let skips_empty = matches!(operator, Binary::Add | Binary::Subtract | Binary::Or);
        match (a.is_empty_die(), b.is_empty_die()) {
            (true, false) if skips_empty => self.binary(operator, &Value::Number(0), b),
            (false, true) if skips_empty => self.binary(operator, a, &Value::Number(0)),
            (false, false) => {
                let (a, b) = (self.total(a)?, self.total(b)?);
                self.dice.pair(operator, &a, &b).map(Value::die)
            }
            _ => Ok(Value::die(self.dice.empty.clone())),
        }
    }

    /// Neither operand is dice.
    fn compare(&mut self, operator: Binary, a: &Value<W>, b: &Value<W>) -> Outcome<i64> {
        if a.is_sequence() && b.is_sequence() {
            let order = self.entries(a)?.cmp(&self.entries(b)?);
            return Ok(operator.holds(order as i64, 0).into());
        } else if b.is_sequence() || (matches!(a, Value::Number(_)) && matches!(b, Value::Face(..)))
        {
            return self.compare(operator.mirrored(), b, a);
        }
        let bound = self.number(b)?;
        Ok(match a {
            Value::Sequence(entries) => {
                self.steps += entries.len() as u64 / 2;
                entries.iter().filter(|&&entry| operator.holds(entry, bound)).count() as i64
            }
            Value::Roll(roll) => self.count_passing(operator, *roll, bound) as i64,
            Value::Face(roll, index) => {
                self.compare_face(operator, *roll, *index as usize, bound).into()
            }
            _ => operator.holds(self.number(a)?, bound).into(),
        })
    }

    fn count_passing(&mut self, operator: Binary, roll: RollId, bound: i64) -> usize {
        let all = self.rolls.count(roll);
        let mut below = |above: i128| self.rolls.below(roll, i128::from(bound) + above);
        match operator {
            Binary::Less => below(0),
            Binary::AtMost => below(1),
            Binary::Greater => all - below(1),
            Binary::AtLeast => all - below(0),
            Binary::Equal => below(1) - below(0),
            _ => all - (below(1) - below(0)),
        }
    }

    fn compare_face(&mut self, operator: Binary, roll: RollId, index: usize, bound: i64) -> bool {
        let mut is_below = |above: i128| {
            let (value, (least, greatest)) =
                (i128::from(bound) + above, self.rolls.bounds(roll, index));
            i128::from(greatest) < value
                || (i128::from(least) < value && index < self.rolls.below(roll, value))
        };
        match operator {
            Binary::Less => is_below(0),
            Binary::AtMost => is_below(1),
            Binary::Greater => !is_below(1),
            Binary::AtLeast => !is_below(0),
            _ => (is_below(1) && !is_below(0)) == (operator == Binary::Equal),
        }
    }

    /// `count d faces`.
    pub(super) fn make_dice(&mut self, count: &Value<W>, faces: &Value<W>) -> Outcome<Value<W>> {
        let number = (!count.is_dice()).then(|| self.number(count)).transpose()?;
        if number == Some(1) && faces.is_dice() {
            return Ok(faces.clone());
        }
        let die = if faces.is_number() {
            let sides = self.number(faces)?;
            self.dice.plain(sides)?
        } else {
            self.picked(faces)?
        };
        match number {
            Some(count) => self.dice.pool(count, die).map(Value::Dice),
            None => {
                let counts = self.total(count)?;
                self.dice.rolled_count(&counts, &die).map(Value::die)
            }
        }
    }

    /// `positions @ whole`.
    pub(super) fn at(&mut self, positions: &Value<W>, whole: &Value<W>) -> Outcome<Value<W>> {
        if let (&Value::Number(position), &Value::Roll(roll)) = (positions, whole) {
            return Ok(self
                .die_at(position, roll)
                .map_or(Value::Number(0), |index| self.face(roll, index)));
        }
        let (one, several);
        let positions = match positions {
            _ if positions.is_empty_die() => return Ok(positions.clone()),
            Value::Dice(_) => {
                return Err(Trouble::fault("the positions before `@` cannot be dice", ROLL_FIRST));
            }
            _ if positions.is_number() => {
                one = [self.number(positions)?];
                &one[..]
            }
            _ => {
                several = self.entries(positions)?;
                &several[..]
            }
        };
        let within =
            |length: usize| positions.iter().filter_map(move |&position| index(position, length));
        let total = match *whole {
            Value::Dice(ref pool) => return self.ranks_of(pool, within(pool.count as usize)),
            Value::Sequence(ref entries) => {
                within(entries.len()).map(|index| entries[index]).try_fold(0, i64::checked_add)
            }
            Value::Roll(roll) => {
                let count = self.rolls.count(roll);
                within(count).try_fold(0, |total: i64, index| {
                    total.checked_add(self.rolls.face(roll, self.counted_from_lowest(index, count)))
                })
            }
            _ => {
                let number = self.number(whole)?;
                let length = digits(number) as usize;
                let digit = |index| {
                    number / 10_i64.pow(self.counted_from_lowest(index, length) as u32) % 10
                };
                Some(within(length).map(digit).sum())
            }
        };
        total.map(Value::Number).ok_or_else(Trouble::overflow)
    }

    fn ranks_of(
        &mut self,
        pool: &Pool<W>,
        indices: impl Iterator<Item = usize>,
    ) -> Outcome<Value<W>> {
        let count = pool.count as usize;
        self.dice.meter.control.allow(16 * count as u64)?;
        self.steps += count as u64;
        let mut times = vec![0; count];
        indices.for_each(|index| times[count - 1 - self.counted_from_lowest(index, count)] += 1);
        self.dice.ranked(std::slice::from_ref(pool), times).map(Value::die)
    }

    /// The die at a position of a roll, counted from the lowest.
    #[inline]
    pub(super) fn die_at(&self, position: i64, roll: RollId) -> Option<usize> {
        let count = self.rolls.count(roll);
        Some(self.counted_from_lowest(index(position, count)?, count))
    }

    /// Turns an index in the position order into one from the lowest die or digit.
    #[inline]
    pub(super) fn counted_from_lowest(&self, index: usize, count: usize) -> usize {
        if self.lowest_first { index } else { count - 1 - index }
    }

    pub(super) fn sequence(&mut self, parts: &[Part]) -> Outcome<Value<W>> {
        let mut entries = Vec::new();
        for part in parts {
            let times = part.times.map_or(Ok(1), |times| self.number_in(times))?.max(0);
            let start = entries.len();
            let make_room = |machine: &mut Self, each: u128| {
                let more = each * times as u128;
                if start as u128 + more > LONGEST_SEQUENCE {
                    return Err(Trouble::limit(
                        "a sequence may have ten million entries",
                        "use a shorter one",
                    ));
                }
                machine.steps += more as u64 / 4;
                Ok(machine.dice.meter.control.allow(16 * (start as u64 + more as u64))?)
            };
            if let Some(last) = part.last {
                let (first, last) = (self.number_in(part.first)?, self.number_in(last)?);
                make_room(
                    self,
                    if first <= last { u128::from(last.abs_diff(first)) + 1 } else { 0 },
                )?;
                if times > 0 {
                    entries.extend(first..=last);
                }
            } else {
                let value = self.read(part.first)?;
                let more = (!value.is_number()).then(|| self.entries(&value)).transpose()?;
                make_room(self, more.as_ref().map_or(1, |more| more.len() as u128))?;
                match more {
                    _ if times == 0 => {}
                    Some(more) => entries.extend_from_slice(&more),
                    None => entries.push(self.number(&value)?),
                }
            }
            let once = start..entries.len();
            if !once.is_empty() {
                (1..times).for_each(|_| entries.extend_from_within(once.clone()));
            }
        }
        Ok(Value::Sequence(Rc::new(entries)))
    }
}

/// The index of a position, if it is in range.
#[inline]
pub fn index(position: i64, length: usize) -> Option<usize> {
    (1..=length as i64).contains(&position).then(|| position as usize - 1)
}

fn digits(number: i64) -> u32 {
    number.unsigned_abs().checked_ilog10().unwrap_or(0) + 1
}
