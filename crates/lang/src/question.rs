//! Questions about an answer, such as `mean(damage, hit) > 7`. What a question measures becomes
//! further outputs of the model, and its constants become further params.

use oddsmith_core::Ratio;

use crate::diagnostic::{Diagnostic, excerpt};
use crate::syntax::ast::{self, Expr, Name, Node};
use crate::tree::{Builtin, Program, Span};
use crate::{kinds, setting, slips, syntax};

const MOST_CONSTANTS: usize = 1_000;
const HELP: &str = "a question joins params, `mean(x)`, `variance(x)`, `percentile(x, 90)` and \
    `chance(condition)` by arithmetic and comparisons";

/// A model with questions. Its own outputs and params come first.
pub struct Asking {
    pub program: Program,
    pub formulas: Vec<Formula>,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Number(Ratio),
    /// The param of this name.
    Constant(String),
    Measure(Measure, Span),
    /// Of numbers, where a bool is 1 or 0.
    Apply(Builtin, Vec<Formula>, Span),
    If(Box<[Formula; 3]>),
}

#[derive(Clone, Debug)]
pub struct Measure {
    pub statistic: Statistic,
    /// The output that is measured. It is a label in the plays that a condition leaves out.
    pub output: usize,
    /// With a condition: an output that is 0 in those plays, and one for the condition itself.
    pub given: Option<[usize; 2]>,
}

#[derive(Clone, Debug)]
pub enum Statistic {
    Chance,
    Mean,
    Variance,
    Deviation,
    Percentile(Box<Formula>),
}

/// `text` is a sound model of this `length`, followed by the `questions`.
pub fn ask(
    text: &str,
    length: usize,
    questions: &[Span],
    settings: &[(String, String)],
    outputs: &[String],
) -> Result<Asking, Vec<Diagnostic>> {
    let placed = |span: &Span| " ".repeat(span.start as usize) + span.text(text);
    let (texts, names) =
        (questions.iter().map(placed).collect::<Vec<_>>(), "?".repeat(MOST_CONSTANTS));
    let mut reader = Reader {
        model: syntax::parse(&text[..length])?.0,
        names: &names,
        constants: 0,
        outputs,
        text: "",
    };
    let mut formulas = Vec::new();
    for (text, span) in texts.iter().zip(questions) {
        reader.text = text;
        let question = expression(text, *span)?;
        formulas.push(reader.formula(question).map_err(|error| vec![error])?);
    }
    let mut program = kinds::check(&reader.model)?.0;
    setting::apply(&mut program, settings)?;
    let mut slips = slips::in_program(&program, text, settings).err().unwrap_or_default();
    slips.retain(|slip| slip.span.is_some_and(|span| span.start as usize > length));
    kinds::mark_goal_tally(&mut program);
    if slips.is_empty() { Ok(Asking { program, formulas }) } else { Err(slips) }
}

fn expression(text: &str, span: Span) -> Result<Expr<'_>, Vec<Diagnostic>> {
    slips::in_text(text, |_| true)?;
    let mut model = syntax::parse(text)?.0;
    match (model.body.pop(), model.body.len() + model.globals.len() + model.functions.len()) {
        (Some(Expr { node: Node::Assign(..), span }), _) => Err(vec![
            Diagnostic::error("a question changes nothing", span)
                .with_help("to compare, write `==`"),
        ]),
        (Some(question), 0) => Ok(question),
        _ => Err(vec![Diagnostic::error("a question is one expression", span).with_help(HELP)]),
    }
}

struct Reader<'s> {
    model: ast::Model<'s>,
    /// Its prefixes name the constants, so that none clashes with a name of the model's.
    names: &'s str,
    constants: usize,
    outputs: &'s [String],
    /// The question at hand, in its place.
    text: &'s str,
}

impl<'s> Reader<'s> {
    fn formula(&mut self, expr: Expr<'s>) -> Result<Formula, Diagnostic> {
        let (span, text) = (expr.span, self.text);
        let mut apply = |builtin: Builtin, operands: Vec<Expr<'s>>| {
            let operands = operands.into_iter().map(|operand| self.formula(operand));
            Ok(Formula::Apply(builtin, operands.collect::<Result<_, _>>()?, span))
        };
        use Builtin::*;
        match expr.node {
            Node::Number(number) => Ok(Formula::Number(number)),
            Node::Call(name, arguments) if is_measure(name.text) => {
                self.measure(name.text, arguments, span)
            }
            node if !words(span.text(text)).any(is_measure) => self.constant(Expr { node, span }),
            Node::Unary(builtin, operand) => apply(builtin, vec![*operand]),
            Node::Binary(
                builtin @ (Add | Sub | Mul | Div | Pow | Eq | Ne | Lt | Le | Gt | Ge),
                a,
                b,
            ) => apply(builtin, vec![*a, *b]),
            Node::And(a, b) => apply(Min, vec![*a, *b]),
            Node::Or(a, b) => apply(Max, vec![*a, *b]),
            Node::Call(name, arguments)
                if let Some(builtin) = function(name.text, arguments.len()) =>
            {
                apply(builtin, arguments)
            }
            Node::Block(mut only) if only.len() == 1 => self.formula(only.remove(0)),
            Node::If(branches, Some(otherwise)) => {
                branches.into_iter().try_rfold(self.formula(*otherwise)?, |no, (test, yes)| {
                    Ok(Formula::If(Box::new([self.formula(test)?, self.formula(yes)?, no])))
                })
            }
            Node::Name(name)
                if self.model.globals.iter().any(|global| global.name.text == name) =>
            {
                self.constant(Expr { node: Node::Name(name), span })
            }
            Node::Name(name) | Node::Part(_, Name { text: name, .. }) if is_measure(name) => {
                let help = format!("write `{name}({})`", self.outputs[0]);
                Err(Diagnostic::error(format!("`{name}` needs to be told what to measure"), span)
                    .with_help(help))
            }
            _ => {
                Err(Diagnostic::error("a question cannot do this with a figure", span)
                    .with_help(HELP))
            }
        }
    }

    fn constant(&mut self, value: Expr<'s>) -> Result<Formula, Diagnostic> {
        let (span, text) = (value.span, value.span.text(self.text));
        let is_global =
            |word: &str| self.model.globals.iter().any(|global| global.name.text == word);
        if let Some(output) = words(text)
            .find(|word| self.outputs.iter().any(|output| output == word) && !is_global(word))
        {
            let measure = if text.contains(['<', '>', '=']) {
                format!("chance({})", excerpt(text))
            } else {
                format!("mean({output})")
            };
            let error =
                Diagnostic::error(format!("`{output}` is an output, which has no one value"), span);
            return Err(error.with_help(format!("measure it, as in `{measure}`; there are `mean`, `variance`, `percentile` and `chance`")));
        }
        self.constants += 1;
        let name = self
            .names
            .get(..self.constants)
            .ok_or_else(|| Diagnostic::past_limit("questions may hold 1,000 constants", span))?;
        self.model.globals.push(ast::Global {
            name: Name { text: name, span },
            is_param: true,
            die: None,
            value,
        });
        Ok(Formula::Constant(name.into()))
    }

    fn measure(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr<'s>>,
        span: Span,
    ) -> Result<Formula, Diagnostic> {
        let needed = 1 + usize::from(name == "percentile");
        if !(needed..=needed + 1).contains(&arguments.len()) {
            let rest = match name {
                "percentile" => ", 90",
                "chance" => " > 3",
                _ => "",
            };
            let help = format!(
                "write `{name}({}{rest})`; a condition may follow, for \"given that\"",
                self.outputs[0]
            );
            return Err(Diagnostic::error(
                format!("`{name}` takes {needed} or {} arguments", needed + 1),
                span,
            )
            .with_help(help));
        }
        let condition = arguments.drain(needed..).next().map(|condition| condition.span);
        let statistic = match name {
            "chance" => Statistic::Chance,
            "mean" => Statistic::Mean,
            "variance" => Statistic::Variance,
            "deviation" => Statistic::Deviation,
            "median" => Statistic::Percentile(Box::new(Formula::Number(Ratio::whole(50)))),
            _ => Statistic::Percentile(Box::new(self.formula(arguments.remove(1))?)),
        };
        self.model.mentioned.extend(words(span.text(self.text)));
        let leaf = |node: Node<'s>| Expr { node, span };
        let branch = |test: Expr<'s>, yes: Expr<'s>, no: Node<'s>| Expr {
            span: test.span,
            node: Node::If(vec![(test, yes)], Some(Box::new(leaf(no)))),
        };
        let truth = |test: Expr<'s>| branch(test, leaf(Node::Bool(true)), Node::Bool(false));
        // Syntax cannot be copied, so each use of an argument reads it again.
        let text = self.text;
        let argument = |place: usize| match syntax::parse(text).map(|parsed| parsed.0.body) {
            Ok(body) => body.into_iter().find_map(|whole| argument_of(whole, span, place)),
            Err(_) => None,
        };
        let measured = || {
            argument(0).map(|value| match statistic {
                Statistic::Chance => truth(value),
                _ => Expr {
                    span: value.span,
                    node: Node::Binary(
                        Builtin::Add,
                        Box::new(value),
                        Box::new(leaf(Node::Number(Ratio::ZERO))),
                    ),
                },
            })
        };
        let otherwise = |no: Node<'s>| Some(branch(argument(needed)?, measured()?, no));
        let output = self.outputs.len() + self.model.asked.len();
        match condition {
            None => self.model.asked.extend(measured()),
            Some(_) => {
                let zero =
                    if name == "chance" { Node::Bool(false) } else { Node::Number(Ratio::ZERO) };
                self.model.asked.extend(
                    [
                        otherwise(Node::Label(String::new())),
                        otherwise(zero),
                        argument(needed).map(truth),
                    ]
                    .into_iter()
                    .flatten(),
                );
            }
        }
        Ok(Formula::Measure(
            Measure { statistic, output, given: condition.map(|_| [output + 1, output + 2]) },
            span,
        ))
    }
}

/// An argument of the call at `call`, which lies in a formula.
fn argument_of(expr: Expr<'_>, call: Span, place: usize) -> Option<Expr<'_>> {
    let parts = match expr.node {
        Node::Call(_, arguments) if expr.span == call => return arguments.into_iter().nth(place),
        Node::Call(_, parts) | Node::Block(parts) => parts,
        Node::Unary(_, operand) => vec![*operand],
        Node::Binary(_, a, b) | Node::And(a, b) | Node::Or(a, b) => vec![*a, *b],
        Node::If(branches, otherwise) => branches
            .into_iter()
            .flat_map(<[_; 2]>::from)
            .chain(otherwise.map(|last| *last))
            .collect(),
        _ => return None,
    };
    parts.into_iter().find_map(|part| argument_of(part, call, place))
}

fn is_measure(name: &str) -> bool {
    matches!(name, "chance" | "mean" | "variance" | "deviation" | "median" | "percentile")
}

fn function(name: &str, arguments: usize) -> Option<Builtin> {
    Some(match (name, arguments) {
        ("abs", 1) => Builtin::Abs,
        ("floor", 1) => Builtin::Floor,
        ("ceil", 1) => Builtin::Ceil,
        ("min", 2..) => Builtin::Min,
        ("max", 2..) => Builtin::Max,
        _ => return None,
    })
}

/// The names in a text, outside its labels.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split('"')
        .step_by(2)
        .flat_map(|code| code.split(|c: char| !unicode_ident::is_xid_continue(c)))
}
