//! The syntax tree. Every variable and function name is an index.

use crate::Span;
use crate::dice::Binary;

#[derive(Debug, Default)]
pub struct Tree {
    pub statements: Vec<Statement>,
    /// Every definition, in the order written.
    pub functions: Vec<Function>,
    pub variables: Vec<String>,
    /// Function names with `_` for each parameter, such as `highest _ of _`.
    pub signatures: Vec<String>,
}

#[derive(Debug)]
pub struct Function {
    pub signature: usize,
    pub parameters: Vec<(usize, Type)>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Number,
    Sequence,
    Dice,
}

#[derive(Debug)]
pub enum Statement {
    Assign(usize, Expression),
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Loop(usize, Expression, Vec<Statement>),
    Result(Expression),
    /// An index into [`Tree::functions`].
    Define(usize),
    Output(Expression, Option<Vec<Piece>>),
    Set(Setting),
}

/// Part of an output's name.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Variable(usize, Span),
}

#[derive(Debug)]
pub enum Setting {
    LowestFirst(bool),
    FunctionDepth(Expression),
    ExplodeDepth(Expression),
}

#[derive(Debug)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
    pub height: u32,
}

#[derive(Debug)]
pub enum Form {
    Number(i64),
    Variable(usize),
    Prefix(Prefix, Box<Expression>),
    Infix(Infix, Box<[Expression; 2]>),
    Sequence(Vec<Part>),
    Call(usize, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Length,
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Dice,
    At,
    Binary(Binary),
}

/// `first..last:times` in a sequence.
#[derive(Debug)]
pub struct Part {
    pub first: Expression,
    pub last: Option<Expression>,
    pub times: Option<Expression>,
}

impl Part {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        std::iter::once(&self.first).chain(&self.last).chain(&self.times)
    }
}

impl Form {
    pub fn children(&self) -> Vec<&Expression> {
        match self {
            Form::Number(_) | Form::Variable(_) => Vec::new(),
            Form::Prefix(_, operand) => vec![operand],
            Form::Infix(_, operands) => operands.iter().collect(),
            Form::Sequence(parts) => parts.iter().flat_map(Part::expressions).collect(),
            Form::Call(_, arguments) => arguments.iter().collect(),
        }
    }
}
