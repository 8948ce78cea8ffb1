//! The built-in functions. They answer as expanding would, but go to the pool kernels.

use std::rc::Rc;

use oddsmith_core::Weight;

use super::Machine;
use super::value::Value;
use crate::dice::{Binary, Mixture, Pool};
use crate::problem::Outcome;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Absolute,
    Contains,
    Count,
    Explode,
    Keep(Kept),
    Extreme(Binary),
    Maximum,
    Reverse,
    Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Highest,
    Middle,
    Lowest,
}

pub const BUILTINS: [(&str, Builtin); 16] = [
    ("absolute _", Builtin::Absolute),
    ("_ contains _", Builtin::Contains),
    ("count _ in _", Builtin::Count),
    ("explode _", Builtin::Explode),
    ("highest _ of _", Builtin::Keep(Kept::Highest)),
    ("highest _ of _ and _", Builtin::Keep(Kept::Highest)),
    ("highest _ of _ and _ and _", Builtin::Keep(Kept::Highest)),
    ("middle _ of _", Builtin::Keep(Kept::Middle)),
    ("lowest _ of _", Builtin::Keep(Kept::Lowest)),
    ("lowest _ of _ and _", Builtin::Keep(Kept::Lowest)),
    ("lowest _ of _ and _ and _", Builtin::Keep(Kept::Lowest)),
    ("highest of _ and _", Builtin::Extreme(Binary::Highest)),
    ("lowest of _ and _", Builtin::Extreme(Binary::Lowest)),
    ("maximum of _", Builtin::Maximum),
    ("reverse _", Builtin::Reverse),
    ("sort _", Builtin::Sort),
];

impl<W: Weight> Machine<'_, W> {
    /// There are as many arguments as its signature has holes.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Value<W>],
    ) -> Outcome<Value<W>> {
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        Ok(match builtin {
            Builtin::Absolute if first.is_dice() => {
                let die = self.total(first)?;
                Value::die(self.dice.absolute(&die)?)
            }
            Builtin::Absolute => {
                let number = self.number(first)?;
                let sign = Value::Number(number.signum());
                self.binary(Binary::Multiply, &Value::Number(number), &sign)?
            }
            Builtin::Contains => self.for_each_number(last, |machine, wanted| {
                let found = machine.count(&Value::Number(wanted), first)?;
                machine.binary(Binary::Greater, &found, &Value::Number(0))
            })?,
            Builtin::Count => self.count(first, last)?,
            Builtin::Explode => {
                let die = self.total(first)?;
                if !die.is_empty() {
                    self.cuts.explosion.get_or_insert((self.span(), self.explode_depth));
                }
                Value::die(self.dice.explode(&die, self.explode_depth)?)
            }
            Builtin::Keep(kept) => self.for_each_number(first, |machine, count| {
                machine.keep(kept, count, &arguments[1..])
            })?,
            Builtin::Extreme(operator) => self.binary(operator, first, last)?,
            Builtin::Maximum => Value::Number(match first {
                Value::Dice(pool) => self.dice.greatest_total(pool)?,
                _ => self.number(first)?,
            }),
            Builtin::Reverse | Builtin::Sort if first.is_dice() => Value::die(self.total(first)?),
            Builtin::Sort if matches!(first, Value::Roll(_)) => first.clone(),
            Builtin::Reverse | Builtin::Sort => {
                let mut entries = Rc::unwrap_or_clone(self.entries(first)?);
                self.steps += 2 * entries.len() as u64;
                if builtin == Builtin::Sort {
                    entries.sort_unstable();
                }
                if builtin == Builtin::Reverse || !self.lowest_first {
                    entries.reverse();
                }
                Value::Sequence(Rc::new(entries))
            }
        })
    }

    /// Takes an argument as a parameter marked `:n` does.
    fn for_each_number(
        &mut self,
        argument: &Value<W>,
        mut answer: impl FnMut(&mut Self, i64) -> Outcome<Value<W>>,
    ) -> Outcome<Value<W>> {
        if !argument.is_dice() {
            let number = self.number(argument)?;
            return answer(self, number);
        }
        let mut mixture = Mixture::new();
        for (number, chance) in self.total(argument)?.faces() {
            let result = answer(self, *number)?;
            mixture.add_die(self.total(&result)?, chance, &self.dice)?;
            self.watch()?;
        }
        mixture.into_die(None, &mut self.dice).map(Value::die)
    }

    /// How many pairs of an item of each are equal.
    fn count(&mut self, wanted: &Value<W>, among: &Value<W>) -> Outcome<Value<W>> {
        match (wanted, among) {
            _ if wanted.is_empty_die() => Ok(wanted.clone()),
            (Value::Dice(wanted), Value::Dice(among)) => self.count_between(wanted, among),
            (Value::Dice(pool), other) | (other, Value::Dice(pool)) => {
                let entries = self.entries(other)?;
                self.dice.matches(&entries, pool).map(Value::die)
            }
            _ if wanted.is_number() => self.binary(Binary::Equal, among, wanted),
            (other, &Value::Roll(roll)) | (&Value::Roll(roll), other) => {
                let mut found = 0;
                for run in self.entries(other)?.chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
                    let up_to = self.rolls.below(roll, i128::from(run[run.len() - 1]) + 1);
                    found += up_to - self.rolls.below(roll, run[0].into());
                }
                Ok(Value::Number(found as i64))
            }
            _ => {
                let mut found = 0;
                let among = self.entries(among)?;
                for wanted in self.entries(wanted)?.iter() {
                    found += among.iter().filter(|&entry| entry == wanted).count();
                    self.steps += among.len() as u64 / 4;
                    self.watch()?;
                }
                Ok(Value::Number(found as i64))
            }
        }
    }

    /// Goes through the rolls of the smaller pool.
    fn count_between(&mut self, a: &Pool<W>, b: &Pool<W>) -> Outcome<Value<W>> {
        let (listed, other) = if a.count <= b.count || b.die.is_empty() { (a, b) } else { (b, a) };
        let mut mixture = Mixture::new();
        self.rolls.open();
        let roll = self.rolls.add(listed, &self.dice)?;
        loop {
            let entries = self.entries(&Value::Roll(roll))?;
            let found = self.dice.matches(&entries, other)?;
            mixture.add_die(found, &self.rolls.weight(&self.dice)?, &self.dice)?;
            if !self.rolls.advance() {
                return mixture.into_die(Some(self.rolls.close()), &mut self.dice).map(Value::die);
            }
        }
    }

    /// The sum of `count` dice out of one pool, or out of several pools and sequences.
    fn keep(&mut self, kept: Kept, count: i64, sources: &[Value<W>]) -> Outcome<Value<W>> {
        // How many of the highest are passed over, and how many are then added up.
        let window = |all: u64| {
            let count = (count.max(0) as u64).min(all);
            let above = match kept {
                Kept::Highest => 0,
                Kept::Middle => (all - count) / 2,
                Kept::Lowest => all - count,
            };
            (above as usize, count as usize)
        };
        if let [only] = sources {
            let pool = self.pool(only)?;
            let (above, count) = window(pool.count.into());
            return self.dice.kept(&pool, above as u32, count as u32).map(Value::die);
        }
        let (mut pools, mut numbers) = (Vec::new(), Vec::new());
        for source in sources {
            match source {
                Value::Dice(pool) => pools.push(pool.clone()),
                _ => numbers.extend_from_slice(&self.entries(source)?),
            }
        }
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        let all =
            numbers.len() as u64 + pools.iter().map(|pool| u64::from(pool.count)).sum::<u64>();
        let (above, count) = window(all);
        if pools.is_empty() {
            let chosen = Value::Sequence(Rc::new(numbers[above..above + count].to_vec()));
            return self.number(&chosen).map(Value::Number);
        }
        for equal in numbers.chunk_by(i64::eq) {
            pools.push(Pool { count: equal.len() as u32, die: self.dice.constant(equal[0])? });
        }
        self.dice.meter.control.allow(16 * all)?;
        let mut times = vec![0; all as usize];
        times[above..above + count].fill(1);
        self.dice.ranked(&pools, times).map(Value::die)
    }
}
