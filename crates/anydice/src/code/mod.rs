//! A program as instructions over one array of slots.
//!
//! The first slots are the variables; the others hold constants and partial results. Scope is
//! dynamic, so a call saves the slots that its function writes and puts them back on return.

mod compiler;
mod scope;

pub use compiler::compile;

use crate::Span;
use crate::dice::Binary;
use crate::syntax::tree::{Piece, Prefix, Type};

pub type Slot = u32;

/// A program in which no mistake of syntax was found.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) instructions: Vec<Instruction>,
    /// The place of each instruction.
    pub(crate) spans: Vec<Span>,
    pub(crate) functions: Vec<Function>,
    pub(crate) calls: Vec<Call>,
    pub(crate) sequences: Vec<Vec<Part>>,
    pub(crate) names: Vec<Vec<Piece>>,
    pub(crate) slots: usize,
    pub(crate) constants: Vec<(Slot, i64)>,
    pub(crate) variables: Vec<String>,
    /// Each place where a variable is read.
    pub(crate) mentions: Vec<(Slot, Span)>,
    /// Function names with `_` for each parameter, such as `highest _ of _`.
    pub(crate) signatures: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy {
        to: Slot,
        from: Slot,
    },
    Prefix {
        operator: Prefix,
        to: Slot,
        operand: Slot,
    },
    Binary {
        operator: Binary,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Dice {
        to: Slot,
        count: Slot,
        faces: Slot,
    },
    At {
        to: Slot,
        positions: Slot,
        whole: Slot,
    },
    /// One written with numbers alone is `constant`: it has a slot of its own, and is made once.
    Sequence {
        to: Slot,
        parts: u32,
        constant: bool,
    },
    Call(u32),
    Jump(u32),
    JumpUnless {
        condition: Slot,
        target: u32,
    },
    /// Starts a loop over a sequence, which it keeps in `items`, counting in `next`.
    Loop {
        items: Slot,
        next: Slot,
        sequence: Slot,
    },
    /// Starts a loop over a range, whose last number it keeps in `items`.
    LoopRange {
        items: Slot,
        next: Slot,
        first: Slot,
        last: Slot,
    },
    /// If the loop has another item, goes to its `body` with it.
    Next {
        items: Slot,
        next: Slot,
        variable: Slot,
        body: u32,
    },
    /// Ends one run of a function's body.
    Result(Option<Slot>),
    Define(u32),
    Output {
        value: Slot,
        name: Option<u32>,
    },
    LowestFirst(bool),
    FunctionDepth(Slot),
    ExplodeDepth(Slot),
    End,
}

#[derive(Debug)]
pub struct Function {
    pub signature: usize,
    pub parameters: Vec<(Slot, Type)>,
    pub start: usize,
    /// The slots that it writes.
    pub written: Vec<Slot>,
    /// The caller's variables that it, or a function that it calls, may read.
    pub inherited: Vec<Slot>,
    /// Whether a run of its body may read what an earlier run of the same call assigned.
    pub carries: bool,
}

#[derive(Debug)]
pub struct Call {
    pub signature: usize,
    pub arguments: Vec<Slot>,
    pub to: Slot,
}

/// `first..last:times` in a sequence.
#[derive(Debug)]
pub struct Part {
    pub first: Slot,
    pub last: Option<Slot>,
    pub times: Option<Slot>,
}
