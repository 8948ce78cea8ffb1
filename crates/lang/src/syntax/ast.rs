//! A model as it was written.

use oddsmith_core::Ratio;

use crate::tree::{Builtin, Dice, Goal, Span};

/// What an output without a name is called.
pub const UNNAMED: &str = "result";

#[derive(Debug, Default)]
pub struct Model<'s> {
    pub globals: Vec<Global<'s>>,
    pub functions: Vec<Function<'s>>,
    pub goals: Vec<(Goal, Span)>,
    pub body: Vec<Expr<'s>>,
    /// Each path, with the whole of its statement.
    pub imports: Vec<(String, Span)>,
    /// Its first `yield`.
    pub yields: Option<Span>,
    /// Further outputs that questions need, as expressions of the model's own.
    pub asked: Vec<Expr<'s>>,
    /// The names in those.
    pub mentioned: Vec<&'s str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

#[derive(Debug)]
pub struct Global<'s> {
    pub name: Name<'s>,
    pub is_param: bool,
    /// For `param weapon() = 2d6`: the function of that name. The value is then its text.
    pub die: Option<usize>,
    pub value: Expr<'s>,
}

#[derive(Debug)]
pub struct Function<'s> {
    pub name: Name<'s>,
    pub params: Vec<(Name<'s>, Passing)>,
    pub body: Expr<'s>,
}

/// How a parameter takes its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Copy,
    /// `die()`.
    Unrolled,
    /// `&deck`.
    Changing,
}

/// An expression or a statement.
#[derive(Debug)]
pub struct Expr<'s> {
    pub node: Node<'s>,
    pub span: Span,
}

pub type Child<'s> = Box<Expr<'s>>;

#[derive(Debug)]
pub enum Node<'s> {
    Number(Ratio),
    Bool(bool),
    Label(String),
    Dice(Dice),
    Name(&'s str),
    Tuple(Vec<Expr<'s>>),
    List(Vec<Expr<'s>>),
    Record(Vec<(Name<'s>, Expr<'s>)>),
    Map(Vec<(Expr<'s>, Expr<'s>)>),
    /// `orc.hp`.
    Part(Child<'s>, Name<'s>),
    /// `&deck`.
    Lent(Child<'s>),
    Comprehension(Child<'s>, Vec<Clause<'s>>),
    Unary(Builtin, Child<'s>),
    Binary(Builtin, Child<'s>, Child<'s>),
    And(Child<'s>, Child<'s>),
    Or(Child<'s>, Child<'s>),
    Index(Child<'s>, Child<'s>),
    Call(Name<'s>, Vec<Expr<'s>>),
    /// `f(key: value, …)`.
    CallWithPairs(Name<'s>, Vec<(Expr<'s>, Expr<'s>)>),
    /// Conditions with their blocks, and the last `else`.
    If(Vec<(Expr<'s>, Expr<'s>)>, Option<Child<'s>>),
    Match(Child<'s>, Vec<Arm<'s>>),
    Block(Vec<Expr<'s>>),
    Let(Pattern<'s>, Child<'s>),
    Assign(Child<'s>, Child<'s>),
    Update(Builtin, Child<'s>, Child<'s>),
    /// `while`, or `loop` if it has no condition.
    Loop(Option<Child<'s>>, Child<'s>),
    For(Pattern<'s>, Child<'s>, Child<'s>),
    Break,
    Continue,
    Return(Option<Child<'s>>),
    ReturnNamed(Vec<(Name<'s>, Expr<'s>)>),
    Observe(Child<'s>),
    Assert(Child<'s>),
    Yield(Vec<(Name<'s>, Expr<'s>)>),
}

#[derive(Debug)]
pub enum Clause<'s> {
    For(Pattern<'s>, Expr<'s>),
    If(Expr<'s>),
}

#[derive(Debug)]
pub struct Arm<'s> {
    pub patterns: Vec<Expr<'s>>,
    pub body: Expr<'s>,
}

#[derive(Debug)]
pub enum Pattern<'s> {
    /// Also `_`.
    Name(Name<'s>),
    Tuple(Vec<Pattern<'s>>, Span),
}
