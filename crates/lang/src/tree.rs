//! The checked program: names resolved, kinds known, sugar gone. What the front end hands on.

use dashu_ratio::RBig;
use oddsmith_core::Ratio;

pub use oddsmith_engine::ir::{Form, Goal, Kind, Parts, Span};

#[derive(Clone, Debug)]
pub struct Program {
    /// Params and consts, each after the globals that it reads, also through functions.
    pub globals: Vec<Global>,
    /// One copy of a function for each list of argument kinds that it is called with.
    pub functions: Vec<Function>,
    /// Every variable; each belongs to one function, one global or the model's body.
    pub variables: Vec<Variable>,
    /// Every path through it that finishes does so at a [`Node::Output`] or a [`Node::Fault`].
    pub body: Expr,
    pub outputs: Vec<String>,
    /// Present exactly when the body can reach a `choose` or `oppose`.
    pub goal: Option<(Goal, Span)>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub is_param: bool,
    /// Free of chance. For a param that was set, the setting, with the span of the default.
    pub value: Expr,
    /// For an unrolled param, the function that rolls it. The value is then its text, as a label.
    pub die: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub params: Vec<VarId>,
    /// Its value is the result, unless it leaves by [`Node::Return`].
    pub body: Expr,
    /// Whether it can reach a call of itself.
    pub recursive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub usize);

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for one that the front end made up.
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub kind: Kind,
    pub span: Span,
}

/// Operands are evaluated left to right. A bool may stand wherever arithmetic wants a number.
#[derive(Clone, Debug)]
pub enum Node {
    Number(Ratio),
    Bool(bool),
    Label(String),
    Var(VarId),
    Global(usize),
    Dice(Dice),
    Apply(Builtin, Vec<Expr>),
    Call(usize, Vec<Expr>),
    /// Evaluates the place's indexes, then the arguments, and only then reads the place.
    Change(Change, Place, Vec<Expr>),
    /// `roll(count, die)`. The die changes no variable declared outside it and never jumps out.
    Roll(Box<Expr>, Box<Expr>),
    /// `[item for … if …]`, clauses outermost first.
    Comprehension(Box<Expr>, Vec<Clause>),
    /// Also `and`, `or` and `match`. A missing `else` is an empty block.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Unless its kind is `Nothing`, its value is that of its last expression.
    Block(Vec<Expr>),
    /// `let` and `=`: evaluates the indexes of its places, then the value, and then stores the
    /// parts of that left to right.
    Assign(Pattern, Box<Expr>),
    /// `+=`, `-=`, `*=`: evaluates the place's indexes, reads the place, then evaluates the value.
    Update(Builtin, Place, Box<Expr>),
    /// Also `while c { … }`, as `loop { if c { … } else { break } }`.
    Loop(Box<Expr>),
    For(Pattern, Box<Expr>, Box<Expr>),
    Break,
    Continue,
    /// Leaves a function. One that gives nothing returns an empty block.
    Return(Box<Expr>),
    /// Ends the model with a value for each of [`Program::outputs`], in that order. Only here may
    /// the branches of an `If`, reached through `If`s and ends of `Block`s, differ in kind: read
    /// the kind at those leaves.
    Output(Vec<Expr>),
    Observe(Box<Expr>),
    /// Counts a value for each of [`Program::outputs`] towards its long-run shares, and goes on.
    /// The values are as in [`Node::Output`]. It stands only in the model's body, outside any
    /// `roll` or comprehension, and such a model has no `Output`, choice or observation.
    Yield(Vec<Expr>),
    /// Stops the run. The value of the variable stands for the `{}` in the message.
    Fault(Fault, Option<VarId>),
    /// A `Loop` or a `Call`, with the goal's tally while it runs; without this that is 0.
    Tallied(Box<Tally>, Box<Expr>),
}

/// What is said when a play does what the model rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: &'static str,
    pub help: &'static str,
}

impl Fault {
    pub const ASSERTION: Fault =
        Fault { message: "this assertion does not hold in every play", help: "" };
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignore,
    Place(Place),
    Tuple(Vec<Pattern>),
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
pub struct Place {
    pub var: VarId,
    pub path: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Field(usize),
    Index(Expr),
    /// Into a map. As the last step of what is assigned to, it adds the key if that is new.
    Key(Expr),
}

/// What a play that never ends is worth: the limit of the first output's tally, which is read at
/// the start of each round of the loop that the play never leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// Numbers of the body that it stands in, each with its coefficient, which is not 0.
    pub terms: Vec<(VarId, RBig)>,
    /// Around a call, the coefficient of the called function's own tally. Around a loop, 0.
    pub result: RBig,
}

/// Dice as written, such as `10d10r1!!kh5`; the value is the sum of the kept dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice {
    pub count: i64,
    /// Faces are `low..=high`, never none: 1 to 6 for a d6, -1 to 1 for a dF.
    pub low: i64,
    pub high: i64,
    /// Applies to every throw, those of an explosion too.
    pub reroll: Option<Reroll>,
    /// A lower face counts as this one, after any reroll. Never with `explode`.
    pub at_least: Option<i64>,
    /// A throw that shows `high` is followed by another. Some face that can stand is lower.
    pub explode: Option<Explode>,
    pub keep: Option<Keep>,
}

/// The faces `from..=to` are thrown again. They are faces of the die, at least one, and not all of
/// them unless `once`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reroll {
    pub from: i64,
    pub to: i64,
    pub once: bool,
}

/// What becomes of the further throws of an exploding die.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Explode {
    /// `!` and `!!`: they are added to the die.
    Added,
    /// `!p`: they are added, less 1 each.
    Penetrating,
    /// `x`: each is a die of its own. Only with a `keep`.
    Separate,
}

/// Unless the dice are [`Explode::Separate`], dropping is given as keeping the others, and the
/// number is at most their count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Highest(i64),
    Lowest(i64),
    DropHighest(i64),
    DropLowest(i64),
}

/// What changes a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// `draw(b)`, of a bag.
    Draw,
    /// `draw(b, n)`.
    DrawMany,
    /// `add(b, value, n)`; the front end supplies `n = 1`.
    Add,
    /// Of a bag, a list or a map.
    Remove,
    Push,
    Pop,
}

/// Operators and built-in functions. `xs` is a list or a bag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Of two numbers, lists or bags. Like `Sub`, `Mul`, `Neg` and `Sum`, it works on tuples part by part.
    Add,
    /// Of two numbers or bags.
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
    Neg,
    Abs,
    Floor,
    Ceil,
    Not,
    /// Like the next five, of two values of one kind, or of a number and a bool.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// `value in xs`.
    In,
    /// Of two values of one kind; more are nested.
    Min,
    Max,
    /// Any number of items.
    Tuple,
    List,
    /// `a..b`, whose ends must be whole.
    Range,
    /// `bag(value: n, …)`: value, count, value, count; none for `bag()`.
    BagOfCounts,
    /// `bag(xs, n)`; the front end supplies `n = 1`.
    BagOfItems,
    /// Key, value, key, value. A map is a tuple of its keys, ascending, and their values.
    Map,
    /// `map[key]`, or with a third argument `get(map, key, otherwise)`.
    Lookup,
    Position,
    Zip,
    Field(usize),
    Index,
    /// `list[a..b]`, as three arguments: empty if `b < a`, else both ends must be in range.
    Slice,
    Size,
    Sum,
    /// `min(xs)`.
    Least,
    /// `max(xs)`.
    Greatest,
    Count,
    Sorted,
    Counts,
    Distinct,
    /// The front end supplies `n = 1` where it is left out.
    Highest,
    Lowest,
    LargestSet,
    LongestStraight,
    /// With or without a size.
    Subsets,
    Reverse,
    Repeat,
    Any,
    All,
    /// `d(n)`.
    Die,
    Chance,
    Pick,
    /// `pick(values, weights)`, two lists; `pick(value: weight, …)` becomes this.
    PickWeighted,
    Shuffle,
    /// Of a list.
    Choose,
    Oppose,
}
