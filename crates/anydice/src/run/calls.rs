//! Calls: their scope, and the runs of a body for every roll of its dice.

use std::rc::Rc;

use oddsmith_core::Weight;

use super::builtins::BUILTINS;
use super::memo::Entry;
use super::value::Value;
use super::{Definition, Machine};
use crate::code::{Call, Function, Slot};
use crate::dice::{Mixture, Pool, RollId};
use crate::problem::{Outcome, Trouble};
use crate::syntax::tree::Type;

const MOST_OPEN_CALLS: usize = 1_000_000;

/// An open call.
pub struct Frame<W> {
    function: usize,
    to: Slot,
    return_to: usize,
    /// Where its part of the stack starts: its arguments as they were given, then the caller's
    /// values of the slots that it writes.
    base: usize,
    expansion: Option<Box<Expansion<W>>>,
    work_before: u64,
    deepest_before: u64,
}

/// A call whose body runs for every roll.
struct Expansion<W> {
    bindings: Vec<Binding<W>>,
    mixture: Mixture<W>,
}

/// What a parameter is set to at the start of each run.
enum Binding<W> {
    Fixed(Value<W>),
    Total(RollId),
    Roll(RollId),
}

impl<W: Weight> Machine<'_, W> {
    pub(super) fn call(&mut self, call: &Call) -> Outcome<()> {
        let result = match self.definitions[call.signature] {
            Definition::Missing => return Err(self.unknown_function(call.signature)),
            Definition::Builtin(builtin) => {
                let mut arguments: [Value<W>; 4] = Default::default();
                for (argument, &slot) in arguments.iter_mut().zip(&call.arguments) {
                    *argument = self.read(slot)?;
                }
                self.builtin(builtin, &arguments[..call.arguments.len()])?
            }
            Definition::Written(function) => {
                let base = self.stack.len();
                for &slot in &call.arguments {
                    let argument = self.read(slot)?;
                    self.stack.push(argument);
                }
                let Some(result) = self.known_result(function, base) else {
                    return self.enter(function, base, call.to);
                };
                self.stack.truncate(base);
                result
            }
        };
        self.slots[call.to as usize] = result;
        Ok(())
    }

    /// The result of a call whose body need not run.
    fn known_result(&mut self, index: usize, base: usize) -> Option<Value<W>> {
        let (function, open) = (&self.program.functions[index], self.frames.len() as u64);
        let room = self.function_depth - open;
        let mut parameters = function.parameters.iter().zip(&self.stack[base..]);
        if room == 0 {
            self.cuts.recursion.get_or_insert((self.span(), self.function_depth));
            self.deepest = open + 1;
        } else if parameters
            .any(|(&(_, kind), argument)| expands(kind, argument) && argument.is_empty_die())
        {
            self.deepest = self.deepest.max(open + 1);
        } else if self.memo.may_hold(index) {
            self.name_call(index, base);
            let entry = self.memo.find(index, room)?;
            self.deepest = self.deepest.max(open + entry.height);
            return Some(entry.result);
        } else {
            return None;
        }
        Some(Value::die(self.dice.empty.clone()))
    }

    fn name_call(&mut self, index: usize, base: usize) {
        let inherited = self.program.functions[index].inherited.iter();
        let inputs =
            self.stack[base..].iter().chain(inherited.map(|&slot| &self.slots[slot as usize]));
        self.memo.name(index, inputs, &self.rolls);
    }

    fn enter(&mut self, index: usize, base: usize, to: Slot) -> Outcome<()> {
        let function = &self.program.functions[index];
        if self.frames.len() == MOST_OPEN_CALLS {
            let help = "end the recursion, or lower \"maximum function depth\"";
            return Err(Trouble::limit("a million calls may be open at once", help));
        }
        let work_before = self.work();
        self.stack.extend(function.written.iter().map(|&slot| self.slots[slot as usize].clone()));
        let mut parameters = function.parameters.iter().zip(&self.stack[base..]);
        let expansion = if parameters.any(|(&(_, kind), argument)| expands(kind, argument)) {
            Some(self.expand(function, base)?)
        } else {
            // Backward, since the first of two parameters with one name counts.
            for (at, &(slot, kind)) in function.parameters.iter().enumerate().rev() {
                self.slots[slot as usize] = self.coerced(kind, self.stack[base + at].clone())?;
            }
            None
        };
        let deepest_before = std::mem::replace(&mut self.deepest, self.frames.len() as u64 + 1);
        let return_to = std::mem::replace(&mut self.next, function.start);
        self.frames.push(Frame {
            function: index,
            to,
            return_to,
            base,
            expansion,
            work_before,
            deepest_before,
        });
        self.watch()
    }

    fn coerced(&mut self, kind: Type, argument: Value<W>) -> Outcome<Value<W>> {
        Ok(match kind {
            Type::Number if argument.is_sequence() => Value::Number(self.number(&argument)?),
            Type::Sequence if argument.is_number() => Value::Sequence(self.entries(&argument)?),
            Type::Dice if !argument.is_dice() => Value::Dice(self.pool(&argument)?),
            _ => argument,
        })
    }

    /// Starts the first run of a call that expands.
    fn expand(&mut self, function: &Function, base: usize) -> Outcome<Box<Expansion<W>>> {
        self.rolls.open();
        let mut bindings = Vec::with_capacity(function.parameters.len());
        for (at, &(_, kind)) in function.parameters.iter().enumerate() {
            bindings.push(match (kind, self.stack[base + at].clone()) {
                (Type::Sequence, Value::Dice(pool)) => {
                    Binding::Roll(self.rolls.add(&pool, &self.dice)?)
                }
                (Type::Number, Value::Dice(pool)) => {
                    let total = Pool { count: 1, die: self.dice.total(&pool)? };
                    Binding::Total(self.rolls.add(&total, &self.dice)?)
                }
                (_, argument) => Binding::Fixed(self.coerced(kind, argument)?),
            });
        }
        self.steps += 100;
        self.bind(function, &bindings);
        Ok(Box::new(Expansion { bindings, mixture: Mixture::new() }))
    }

    /// Sets the parameters for a run. If one run can affect the next, every roll gets a run of its
    /// own, in AnyDice's order, where the last parameter changes most slowly.
    fn bind(&mut self, function: &Function, bindings: &[Binding<W>]) {
        for (&(slot, _), binding) in function.parameters.iter().zip(bindings).rev() {
            self.slots[slot as usize] = match *binding {
                Binding::Fixed(ref value) => value.clone(),
                Binding::Total(roll) if function.carries => Value::Number(self.rolls.face(roll, 0)),
                Binding::Total(roll) => self.face(roll, 0),
                Binding::Roll(roll) if function.carries => {
                    let downward = !self.lowest_first && self.rolls.count(roll) > 1;
                    Value::Sequence(Rc::new(self.rolls.faces(roll, downward).collect()))
                }
                Binding::Roll(roll) => Value::Roll(roll),
            };
        }
    }

    /// Ends a run of a body, and starts the next or returns.
    pub(super) fn end_run(&mut self, result: Value<W>) -> Outcome<()> {
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let function = &self.program.functions[frame.function];
        let Some(mut expansion) = frame.expansion.take() else {
            self.leave(result);
            return Ok(());
        };
        // The weight comes last, since reading the result may narrow the rolls.
        if result.is_dice() {
            let die = self.total(&result)?;
            expansion.mixture.add_die(die, &self.rolls.weight(&self.dice)?, &self.dice)?;
        } else {
            let number = self.number(&result)?;
            expansion.mixture.add_number(number, &self.rolls.weight(&self.dice)?, &self.dice)?;
        }
        self.dice.meter.states.set(self.dice.meter.states.get() + 1);
        self.steps += 20;
        if !self.rolls.advance() {
            let die = expansion.mixture.into_die(Some(self.rolls.close()), &mut self.dice)?;
            self.leave(Value::die(die));
            return Ok(());
        }
        self.bind(function, &expansion.bindings);
        self.next = function.start;
        if let Some(frame) = self.frames.last_mut() {
            frame.expansion = Some(expansion);
        }
        self.watch()
    }

    fn leave(&mut self, result: Value<W>) {
        let Some(frame) = self.frames.pop() else { return };
        let function = &self.program.functions[frame.function];
        let saved = self.stack.drain(frame.base + function.parameters.len()..);
        for (&slot, value) in function.written.iter().zip(saved) {
            self.slots[slot as usize] = value;
        }
        let (steps, open) = (self.work() - frame.work_before, self.frames.len() as u64);
        if self.memo.wants(frame.function, steps) {
            self.name_call(frame.function, frame.base);
            let entry = Entry { result: result.clone(), height: self.deepest - open, steps };
            self.memo.store(frame.function, self.function_depth - open, entry);
        }
        self.deepest = self.deepest.max(frame.deepest_before);
        self.stack.truncate(frame.base);
        self.slots[frame.to as usize] = result;
        self.next = frame.return_to;
    }

    /// The steps taken so far, with the arithmetic on dice.
    fn work(&self) -> u64 {
        self.steps + self.dice.meter.spent() / 4
    }

    #[cold]
    fn unknown_function(&self, signature: usize) -> Trouble {
        let wanted = &self.program.signatures[signature];
        let written =
            self.program.functions.iter().map(|one| &*self.program.signatures[one.signature]);
        let nearest = (written.chain(BUILTINS.map(|builtin| builtin.0)))
            .map(|known| {
                (strsim::levenshtein(&format!("{known:.200}"), &format!("{wanted:.200}")), known)
            })
            .min()
            .filter(|(distance, _)| *distance <= 2.max(wanted.len() / 3));
        let help = match nearest {
            Some((0, _)) => "define it before the line that calls it".into(),
            Some((_, known)) => format!("did you mean `[{known}]`? Each `_` is a value"),
            None => "define it first: `function: … { result: … }`".into(),
        };
        Trouble::fault(format!("there is no function `[{wanted}]`"), help)
    }
}

fn expands<W>(kind: Type, argument: &Value<W>) -> bool {
    matches!(kind, Type::Number | Type::Sequence) && argument.is_dice()
}
