//! From the tree to instructions.

use foldhash::HashMap;

use super::scope::scopes;
use super::{Call, Function, Instruction, Part, Program, Slot};
use crate::Span;
use crate::syntax::tree::{self, Expression, Form, Infix, Piece, Setting, Statement, Tree};

/// For instructions that cannot fail.
const NOWHERE: Span = Span { start: 0, end: 0 };

pub fn compile(tree: Tree) -> Program {
    let mut compiler = Compiler::default();
    compiler.program.slots = tree.variables.len();
    compiler.block(&tree.statements);
    compiler.emit(Instruction::End, NOWHERE);
    for (function, scope) in tree.functions.iter().zip(scopes(&tree)) {
        let start = compiler.here() as usize;
        compiler.most_in_use = 0;
        compiler.block(&function.body);
        compiler.emit(Instruction::Result(None), NOWHERE);
        let mut written = scope.assigned.clone();
        written.extend(function.parameters.iter().map(|parameter| parameter.0));
        let temporaries = compiler.temporaries[..compiler.most_in_use].iter().copied();
        compiler.program.functions.push(Function {
            signature: function.signature,
            parameters: function
                .parameters
                .iter()
                .map(|&(name, kind)| (name as Slot, kind))
                .collect(),
            start,
            written: written.ones().map(|name| name as Slot).chain(temporaries).collect(),
            inherited: scope.inherited.ones().map(|name| name as Slot).collect(),
            carries: !scope.inherited.is_disjoint(&scope.assigned),
        });
    }
    Program { variables: tree.variables, signatures: tree.signatures, ..compiler.program }
}

#[derive(Default)]
struct Compiler {
    program: Program,
    constants: HashMap<i64, Slot>,
    /// The slots for partial results, which are used as a stack.
    temporaries: Vec<Slot>,
    in_use: usize,
    most_in_use: usize,
}

impl Compiler {
    fn block(&mut self, statements: &[Statement]) {
        let in_use = self.in_use;
        for statement in statements {
            self.statement(statement);
            self.in_use = in_use;
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let (instruction, span) = match statement {
            Statement::Assign(variable, value) => {
                let to = *variable as Slot;
                let from = self.value_in(value, Some(to));
                if from == to && !matches!(value.form, Form::Variable(_)) {
                    return;
                }
                (Instruction::Copy { to, from }, value.span)
            }
            Statement::If(branches, otherwise) => return self.conditional(branches, otherwise),
            Statement::Loop(variable, items, body) => {
                return self.repetition(*variable, items, body);
            }
            Statement::Result(value) => (Instruction::Result(Some(self.value(value))), value.span),
            Statement::Define(function) => (Instruction::Define(*function as u32), NOWHERE),
            Statement::Output(value, pieces) => {
                let name = pieces.is_some().then_some(self.program.names.len() as u32);
                self.program.names.extend(pieces.clone());
                let mut span = value.span;
                for piece in pieces.iter().flatten() {
                    if let Piece::Variable(variable, name) = piece {
                        self.program.mentions.push((*variable as Slot, *name));
                        span = span.to(*name);
                    }
                }
                (Instruction::Output { value: self.value(value), name }, span)
            }
            Statement::Set(Setting::LowestFirst(on)) => (Instruction::LowestFirst(*on), NOWHERE),
            Statement::Set(Setting::FunctionDepth(depth)) => {
                (Instruction::FunctionDepth(self.value(depth)), depth.span)
            }
            Statement::Set(Setting::ExplodeDepth(depth)) => {
                (Instruction::ExplodeDepth(self.value(depth)), depth.span)
            }
        };
        self.emit(instruction, span);
    }

    fn conditional(&mut self, branches: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) {
        let (mut exits, in_use) = (Vec::new(), self.in_use);
        for (index, (test, body)) in branches.iter().enumerate() {
            let condition = self.value(test);
            self.in_use = in_use;
            let skip = self.emit(Instruction::End, test.span);
            self.block(body);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                exits.push(self.emit(Instruction::End, NOWHERE));
            }
            self.program.instructions[skip] =
                Instruction::JumpUnless { condition, target: self.here() };
        }
        self.block(otherwise);
        for exit in exits {
            self.program.instructions[exit] = Instruction::Jump(self.here());
        }
    }

    fn repetition(&mut self, variable: usize, over: &Expression, body: &[Statement]) {
        let (items, next) = (self.temporary(), self.temporary());
        let start = if let Form::Sequence(parts) = &over.form
            && let [tree::Part { first, last: Some(last), times: None }] = &parts[..]
        {
            Instruction::LoopRange { items, next, first: self.value(first), last: self.value(last) }
        } else {
            Instruction::Loop { items, next, sequence: self.value(over) }
        };
        self.emit(start, over.span);
        let entry = self.emit(Instruction::End, NOWHERE);
        self.block(body);
        self.program.instructions[entry] = Instruction::Jump(self.here());
        let (variable, body) = (variable as Slot, entry as u32 + 1);
        self.emit(Instruction::Next { items, next, variable, body }, over.span);
    }

    fn value(&mut self, expression: &Expression) -> Slot {
        self.value_in(expression, None)
    }

    /// The slot that will hold a value: the `wanted` one, unless the value has its own.
    fn value_in(&mut self, expression: &Expression, wanted: Option<Slot>) -> Slot {
        let in_use = self.in_use;
        let mut to = 0;
        // An instruction reads before it writes, so its result may take an operand's slot.
        let mut result = |compiler: &mut Compiler, wanted: Option<Slot>| {
            compiler.in_use = in_use;
            to = wanted.unwrap_or_else(|| compiler.temporary());
            to
        };
        let instruction = match &expression.form {
            Form::Number(number) => return self.constant(*number),
            Form::Variable(variable) => {
                self.program.mentions.push((*variable as Slot, expression.span));
                return *variable as Slot;
            }
            Form::Prefix(operator, operand) => {
                let operand = self.value(operand);
                Instruction::Prefix { operator: *operator, to: result(self, wanted), operand }
            }
            Form::Infix(operator, operands) => {
                let (left, right) = (self.value(&operands[0]), self.value(&operands[1]));
                let to = result(self, wanted);
                match *operator {
                    Infix::Dice => Instruction::Dice { to, count: left, faces: right },
                    Infix::At => Instruction::At { to, positions: left, whole: right },
                    Infix::Binary(operator) => Instruction::Binary { operator, to, left, right },
                }
            }
            Form::Sequence(parts) => {
                let mut written = parts.iter().flat_map(tree::Part::expressions);
                let constant = written.all(|one| matches!(one.form, Form::Number(_)));
                let parts = parts.iter().map(|part| self.part(part)).collect();
                self.program.sequences.push(parts);
                let wanted = if constant { Some(self.slot()) } else { wanted };
                let parts = self.program.sequences.len() as u32 - 1;
                Instruction::Sequence { to: result(self, wanted), parts, constant }
            }
            Form::Call(signature, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
                let to = result(self, wanted);
                self.program.calls.push(Call { signature: *signature, arguments, to });
                Instruction::Call(self.program.calls.len() as u32 - 1)
            }
        };
        self.emit(instruction, expression.span);
        to
    }

    fn part(&mut self, part: &tree::Part) -> Part {
        Part {
            first: self.value(&part.first),
            last: part.last.as_ref().map(|last| self.value(last)),
            times: part.times.as_ref().map(|times| self.value(times)),
        }
    }

    fn constant(&mut self, number: i64) -> Slot {
        if let Some(&slot) = self.constants.get(&number) {
            return slot;
        }
        let slot = self.slot();
        self.constants.insert(number, slot);
        self.program.constants.push((slot, number));
        slot
    }

    fn temporary(&mut self) -> Slot {
        if self.in_use == self.temporaries.len() {
            let slot = self.slot();
            self.temporaries.push(slot);
        }
        self.in_use += 1;
        self.most_in_use = self.most_in_use.max(self.in_use);
        self.temporaries[self.in_use - 1]
    }

    fn slot(&mut self) -> Slot {
        self.program.slots += 1;
        self.program.slots as Slot - 1
    }

    fn here(&self) -> u32 {
        self.program.instructions.len() as u32
    }

    /// Gives the instruction's index, by which a jump is filled in once its target is known.
    fn emit(&mut self, instruction: Instruction, span: Span) -> usize {
        self.program.instructions.push(instruction);
        self.program.spans.push(span);
        self.program.instructions.len() - 1
    }
}
