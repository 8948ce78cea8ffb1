//! The machine that carries out a program's instructions.

mod builtins;
mod calls;
mod memo;
mod operators;
mod value;

use std::rc::Rc;

use oddsmith_core::{Meter, Weight};

use crate::Span;
use crate::code::{Instruction, Program, Slot};
use crate::dice::{Binary, Dice, Die, Rolls};
use crate::problem::{Outcome, Trouble};
use crate::syntax::tree::Piece;
use builtins::{BUILTINS, Builtin};
use calls::Frame;
use memo::Memo;
use value::{ROLL_FIRST, Value};

const MOST_OUTPUTS: usize = 10_000;
/// The steps between two chances for the caller to cancel.
const BETWEEN_TICKS: u64 = 500_000;

/// What an `output` statement gave.
pub struct Shown<W> {
    pub name: String,
    pub die: Rc<Die<W>>,
    pub span: Span,
}

/// Where each depth limit first cut something off, and what the limit was.
#[derive(Default)]
pub struct Cuts {
    pub recursion: Option<(Span, u64)>,
    pub explosion: Option<(Span, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Definition {
    Missing,
    Builtin(Builtin),
    Written(usize),
}

struct Machine<'a, W> {
    program: &'a Program,
    /// The index of the next instruction.
    next: usize,
    slots: Vec<Value<W>>,
    frames: Vec<Frame<W>>,
    stack: Vec<Value<W>>,
    /// What each signature now stands for.
    definitions: Vec<Definition>,
    dice: Dice<'a, W>,
    rolls: Rolls<W>,
    memo: Memo<W>,
    /// The most calls that have been open, or were asked for, since the newest one began.
    deepest: u64,
    /// Instructions carried out, with an allowance for long ones. They do not count against the
    /// budget of exact arithmetic, since floats would not make them fewer.
    steps: u64,
    next_tick: u64,
    lowest_first: bool,
    function_depth: u64,
    explode_depth: u64,
    outputs: Vec<Shown<W>>,
    output_bytes: u64,
    cuts: Cuts,
}

pub fn run<W: Weight>(program: &Program, meter: &Meter) -> Outcome<(Vec<Shown<W>>, Cuts)> {
    let mut slots = vec![Value::Unset; program.slots];
    program
        .constants
        .iter()
        .for_each(|&(slot, number)| slots[slot as usize] = Value::Number(number));
    let definition = |signature: &String| {
        let found = BUILTINS.iter().find(|builtin| builtin.0 == signature);
        found.map_or(Definition::Missing, |builtin| Definition::Builtin(builtin.1))
    };
    let mut machine = Machine {
        program,
        next: 0,
        slots,
        frames: Vec::new(),
        stack: Vec::new(),
        definitions: program.signatures.iter().map(definition).collect(),
        dice: Dice::new(meter),
        rolls: Rolls::new(),
        memo: Memo::new(program.functions.len(), meter.control.max_memory),
        deepest: 0,
        steps: 0,
        next_tick: BETWEEN_TICKS,
        lowest_first: false,
        function_depth: 10,
        explode_depth: 2,
        outputs: Vec::new(),
        output_bytes: 0,
        cuts: Cuts::default(),
    };
    while let Some(instruction) = machine.run_simple() {
        let span = machine.span();
        machine
            .carry_out(instruction)
            .and_then(|()| machine.watch())
            .map_err(|trouble| trouble.at(span))?;
    }
    Ok((machine.outputs, machine.cuts))
}

impl<W: Weight> Machine<'_, W> {
    /// Carries out instructions while they are simple work on known numbers, and gives the first
    /// that is not, unless it is the end. This loop is where heavy programs spend their time.
    fn run_simple(&mut self) -> Option<Instruction> {
        use Value::Number;
        let (instructions, mut next, mut steps) =
            (&self.program.instructions, self.next, self.steps);
        let stopped_at = loop {
            let instruction = &instructions[next];
            next += 1;
            steps += 1;
            let slot = |slot: Slot| &self.slots[slot as usize];
            let (to, number) = match *instruction {
                Instruction::Copy { to, from } => match *slot(from) {
                    Number(number) => (to, number),
                    _ => break instruction,
                },
                Instruction::Binary { operator, to, left, right } => {
                    match (slot(left), slot(right)) {
                        (&Number(a), &Number(b)) if operator != Binary::Power => {
                            match operator.of(a, b) {
                                Some(number) => (to, number),
                                None => break instruction,
                            }
                        }
                        _ => break instruction,
                    }
                }
                Instruction::At { to, positions, whole } => {
                    match self.known_item(slot(positions), slot(whole)) {
                        Some(number) => (to, number),
                        None => break instruction,
                    }
                }
                Instruction::Sequence { to, constant: true, .. } if slot(to).is_sequence() => {
                    continue;
                }
                Instruction::Jump(target) => {
                    next = target as usize;
                    continue;
                }
                Instruction::JumpUnless { condition, target } => {
                    let Number(number) = *slot(condition) else { break instruction };
                    next = if number == 0 { target as usize } else { next };
                    continue;
                }
                Instruction::Next { items, next: counter, variable, body }
                    if steps < self.next_tick =>
                {
                    let &Number(count) = slot(counter) else { continue };
                    let item = match *slot(items) {
                        Number(last) if count < last => count,
                        Value::Sequence(ref entries) if count < entries.len() as i64 => {
                            entries[count as usize]
                        }
                        _ => break instruction,
                    };
                    self.set_number(counter, count + 1);
                    next = body as usize;
                    (variable, item)
                }
                _ => break instruction,
            };
            self.set_number(to, number);
        };
        (self.next, self.steps) = (next, steps);
        (!matches!(stopped_at, Instruction::End)).then_some(*stopped_at)
    }

    #[inline(always)]
    fn set_number(&mut self, slot: Slot, number: i64) {
        match &mut self.slots[slot as usize] {
            Value::Number(old) => *old = number,
            other => *other = Value::Number(number),
        }
    }

    #[inline(always)]
    fn known_item(&self, position: &Value<W>, whole: &Value<W>) -> Option<i64> {
        match (position, whole) {
            (&Value::Number(position), Value::Sequence(entries)) => {
                Some(operators::index(position, entries.len()).map_or(0, |index| entries[index]))
            }
            (&Value::Number(position), &Value::Roll(roll)) => {
                self.rolls.known_face(roll, self.die_at(position, roll)?)
            }
            _ => None,
        }
    }

    fn carry_out(&mut self, instruction: Instruction) -> Outcome<()> {
        let program = self.program;
        let (to, value) = match instruction {
            Instruction::Copy { to, from } => (to, self.read(from)?),
            Instruction::Prefix { operator, to, operand } => {
                (to, self.prefix(operator, &self.read(operand)?)?)
            }
            Instruction::Binary { operator, to, left, right } => {
                (to, self.binary(operator, &self.read(left)?, &self.read(right)?)?)
            }
            Instruction::Dice { to, count, faces } => {
                (to, self.make_dice(&self.read(count)?, &self.read(faces)?)?)
            }
            Instruction::At { to, positions, whole } => {
                (to, self.at(&self.read(positions)?, &self.read(whole)?)?)
            }
            Instruction::Sequence { to, parts, .. } => {
                (to, self.sequence(&program.sequences[parts as usize])?)
            }
            Instruction::Call(call) => return self.call(&program.calls[call as usize]),
            Instruction::Result(Some(slot)) => return self.end_run(self.read(slot)?),
            Instruction::Result(None) => return self.end_run(Value::die(self.dice.empty.clone())),
            Instruction::JumpUnless { condition, target } => {
                return self.jump_unless(condition, target);
            }
            Instruction::Loop { items, next, sequence } => {
                self.set_number(next, 0);
                (items, self.items_of(sequence)?)
            }
            Instruction::LoopRange { items, next, first, last } => {
                let first = self.number_in(first)?;
                self.set_number(next, first);
                (items, Value::Number(self.number_in(last)?))
            }
            Instruction::Next { items, next, variable, body } => {
                let Some(item) = self.next_item(items, next) else { return Ok(()) };
                self.next = body as usize;
                (variable, item)
            }
            Instruction::Output { value, name } => return self.output(value, name),
            _ => return self.set_up(instruction),
        };
        self.slots[to as usize] = value;
        Ok(())
    }

    fn jump_unless(&mut self, condition: Slot, target: u32) -> Outcome<()> {
        let condition = self.read(condition)?;
        if !condition.is_number() {
            let help = if condition.is_dice() {
                ROLL_FIRST
            } else {
                "compare it with a number, or add 0 to sum it"
            };
            let message = format!("a condition must be a number, but this is {}", condition.kind());
            return Err(Trouble::fault(message, help));
        } else if !self.is_true(&condition)? {
            self.next = target as usize;
        }
        Ok(())
    }

    fn items_of(&self, sequence: Slot) -> Outcome<Value<W>> {
        let items = self.read(sequence)?;
        if items.is_sequence() {
            return Ok(items);
        }
        let message = format!("a loop goes over a sequence, but this is {}", items.kind());
        Err(Trouble::fault(message, "put it in braces, as in `{1..N}` or `{2d6}`"))
    }

    fn next_item(&mut self, items: Slot, next: Slot) -> Option<Value<W>> {
        let Value::Number(count) = self.slots[next as usize] else { return None };
        let item = match self.slots[items as usize] {
            Value::Number(last) => Value::Number((count <= last).then_some(count)?),
            Value::Sequence(ref entries) => Value::Number(*entries.get(count as usize)?),
            Value::Roll(roll) => self.face(roll, self.die_at(count + 1, roll)?),
            _ => return None,
        };
        self.slots[next as usize] = count.checked_add(1).map_or(Value::Unset, Value::Number);
        Some(item)
    }

    /// Carries out a definition or a setting, which may change what remembered calls would give.
    fn set_up(&mut self, instruction: Instruction) -> Outcome<()> {
        fn changes<T: PartialEq + Copy>(old: &mut T, new: T) -> bool {
            std::mem::replace(old, new) != new
        }
        let depth = |slot: Slot| match self.read(slot)? {
            Value::Number(depth @ 1..) => Ok(depth as u64),
            _ => Err(Trouble::fault(
                "a depth must be a number above 0",
                "write `set \"explode depth\" to 3`",
            )),
        };
        let changed = match instruction {
            Instruction::Define(function) => {
                let signature = self.program.functions[function as usize].signature;
                changes(&mut self.definitions[signature], Definition::Written(function as usize))
            }
            Instruction::LowestFirst(on) => changes(&mut self.lowest_first, on),
            Instruction::FunctionDepth(slot) => {
                let depth = depth(slot)?;
                changes(&mut self.function_depth, depth)
            }
            Instruction::ExplodeDepth(slot) => {
                let depth = depth(slot)?;
                changes(&mut self.explode_depth, depth)
            }
            _ => false,
        };
        if changed {
            self.memo.forget();
        }
        Ok(())
    }

    fn output(&mut self, value: Slot, name: Option<u32>) -> Outcome<()> {
        if self.outputs.len() == MOST_OUTPUTS {
            return Err(Trouble::limit(
                "a program may give 10,000 outputs",
                "loop over fewer values",
            ));
        }
        let die = self.picked(&self.read(value)?)?;
        let name = match name {
            None => format!("output {}", self.outputs.len() + 1),
            Some(name) => {
                let pieces = self.program.names[name as usize].iter().map(|piece| match piece {
                    Piece::Text(text) => Ok(text.clone()),
                    Piece::Variable(variable, _) => self.shown(&self.read(*variable as Slot)?),
                });
                pieces.collect::<Outcome<_>>()?
            }
        };
        // A figure holds a denominator too, and is copied once more on its way out.
        self.output_bytes += 4 * die.bytes() + name.len() as u64;
        self.dice.prepare_bytes(self.output_bytes)?;
        self.outputs.push(Shown { name, die, span: self.span() });
        Ok(())
    }

    #[inline]
    fn read(&self, slot: Slot) -> Outcome<Value<W>> {
        match self.slots[slot as usize] {
            Value::Unset => Err(self.unset_variable(slot)),
            Value::Face(roll, index) => Ok(self.face(roll, index as usize)),
            ref value => Ok(value.clone()),
        }
    }

    fn number_in(&mut self, slot: Slot) -> Outcome<i64> {
        self.number(&self.read(slot)?)
    }

    #[cold]
    fn unset_variable(&self, slot: Slot) -> Trouble {
        let (name, around) = (&self.program.variables[slot as usize], self.span());
        let mentions = self.program.mentions.iter().filter(|mention| mention.0 == slot);
        let inside = mentions.map(|mention| mention.1).filter(|span| span.end <= around.end);
        let span = inside.filter(|span| span.start >= around.start).min_by_key(|span| span.start);
        let help = match &**name {
            "D" => "dice take a small `d`: `3d6`".into(),
            _ => format!("set it first: `{name}: 1`"),
        };
        Trouble::fault(format!("`{name}` has no value"), help).at(span.unwrap_or(around))
    }

    /// The place of the instruction that is being carried out.
    fn span(&self) -> Span {
        self.program.spans[self.next - 1]
    }

    /// Now and then, lets the caller cancel, and holds open calls to the limit on memory.
    #[inline]
    fn watch(&mut self) -> Outcome<()> {
        if self.steps >= self.next_tick {
            self.next_tick = self.steps + BETWEEN_TICKS;
            let meter = self.dice.meter;
            meter
                .control
                .allow(2 * (size_of_val(&self.stack[..]) + size_of_val(&self.frames[..])) as u64)?;
            meter.control.tick("states", meter.states.get(), None)?;
        }
        Ok(())
    }
}
