//! Statements.

use super::lexer::{Kind, is_capital};
use super::parser::Parser;
use super::tree::{Function, Piece, Setting, Statement, Type};
use crate::Span;
use crate::problem::{Outcome, Trouble};

const COLON: Kind = Kind::Symbol(':');

impl<'a> Parser<'a> {
    pub fn statement(&mut self) -> Outcome<Statement> {
        let start = self.here();
        match (self.peek(), self.ahead(1)) {
            (Kind::Variable(name), COLON) => {
                self.skip(2);
                Ok(Statement::Assign(self.variable(name), self.expression()?))
            }
            (Kind::Word("if"), _) => self.conditional(),
            (Kind::Word("loop"), _) => self.repetition(),
            (Kind::Word("result"), _) if self.in_function => self.result(),
            (Kind::Word("result"), _) => {
                Err(Trouble::fault("`result` belongs in a function", "here, use `output`")
                    .at(start))
            }
            (Kind::Word(word @ ("function" | "output" | "set")), _) if self.in_function => {
                let help = "move it out; a function gives its value with `result: …`";
                Err(Trouble::fault(format!("`{word}` cannot be used in a function"), help)
                    .at(start))
            }
            (Kind::Word("function"), _) => self.definition(),
            (Kind::Word("output"), _) => self.output(),
            (Kind::Word("set"), _) => self.setting(),
            (Kind::Word("legacy"), _) => Err(legacy().at(start)),
            (first, second) => Err(self.unexpected("a statement", statement_help(first, second))),
        }
    }

    fn block(&mut self) -> Outcome<Vec<Statement>> {
        let opening = self.here();
        self.expect(Kind::Symbol('{'), "`{`", "a block goes between braces: `if X > 3 { … }`")?;
        self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.take(Kind::Symbol('}')) {
                if parser.peek() == Kind::End {
                    return Err(Trouble::fault("this `{` is never closed", "add a `}`").at(opening));
                }
                statements.push(parser.statement()?);
            }
            Ok(statements)
        })
    }

    fn conditional(&mut self) -> Outcome<Statement> {
        self.skip(1);
        let mut branches = Vec::new();
        loop {
            branches.push((self.expression()?, self.block()?));
            if self.take(Kind::Word("elseif")) {
                continue;
            } else if !self.take(Kind::Word("else")) {
                return Ok(Statement::If(branches, Vec::new()));
            } else if !self.take(Kind::Word("if")) {
                return Ok(Statement::If(branches, self.block()?));
            }
        }
    }

    fn repetition(&mut self) -> Outcome<Statement> {
        const HELP: &str = "a loop is written `loop N over {1..6} { … }`";
        self.skip(1);
        let Kind::Variable(name) = self.peek() else {
            return Err(self.unexpected("a variable, in capitals", HELP));
        };
        self.skip(1);
        self.expect(Kind::Word("over"), "`over`", HELP)?;
        Ok(Statement::Loop(self.variable(name), self.expression()?, self.block()?))
    }

    fn result(&mut self) -> Outcome<Statement> {
        self.skip(1);
        self.expect(COLON, "`:`", "write `result: …`")?;
        let value = self.expression()?;
        if !matches!(self.peek(), Kind::Symbol('}') | Kind::End) {
            return Err(self.unexpected("`}`", "`result` must come last in its block"));
        }
        Ok(Statement::Result(value))
    }

    fn definition(&mut self) -> Outcome<Statement> {
        const HELP: &str = "a function is written `function: best of DICE:s { result: 1@DICE }`";
        self.skip(1);
        self.expect(COLON, "`:`", HELP)?;
        let (mut words, mut parameters) = (Vec::new(), Vec::new());
        loop {
            match self.peek() {
                Kind::Word(word) => {
                    self.skip(1);
                    words.push(word);
                }
                Kind::Variable(name) => {
                    self.skip(1);
                    words.push("_");
                    parameters.push((self.variable(name), self.parameter_type()?));
                }
                Kind::Symbol('{') => break,
                _ => return Err(self.unexpected("a word, a parameter or `{`", HELP)),
            }
        }
        self.in_function = true;
        let body = self.block()?;
        self.in_function = false;
        let signature = self.signature(&words);
        self.tree.functions.push(Function { signature, parameters, body });
        Ok(Statement::Define(self.tree.functions.len() - 1))
    }

    fn parameter_type(&mut self) -> Outcome<Type> {
        if !self.take(COLON) {
            return Ok(Type::Any);
        }
        let found = match self.peek() {
            Kind::Word("n") => Type::Number,
            Kind::Word("s") => Type::Sequence,
            Kind::Word("d") => Type::Dice,
            Kind::Symbol('?') => Type::Any,
            _ => {
                let help = "`:n` is a number, `:s` a sequence and `:d` dice";
                return Err(self.unexpected("`n`, `s` or `d`", help));
            }
        };
        self.skip(1);
        Ok(found)
    }

    fn output(&mut self) -> Outcome<Statement> {
        self.skip(1);
        self.has_output = true;
        let value = self.expression()?;
        if !self.take(Kind::Word("named")) {
            return Ok(Statement::Output(value, None));
        }
        let Kind::Text(name) = self.peek() else {
            return Err(self.unexpected("a name in quotes", "write `named \"attack\"`"));
        };
        let pieces = self.pieces(name, self.here());
        self.skip(1);
        Ok(Statement::Output(value, Some(pieces)))
    }

    /// Finds each `[VARIABLE]` in a name.
    fn pieces(&mut self, name: &'a str, span: Span) -> Vec<Piece> {
        let mut parts = name.split('[');
        let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
        for part in parts {
            match part.split_once(']') {
                Some((inside, after)) if !inside.is_empty() && inside.chars().all(is_capital) => {
                    pieces.push(Piece::Variable(self.variable(inside), span));
                    pieces.push(Piece::Text(after.into()));
                }
                _ => pieces.push(Piece::Text(format!("[{part}"))),
            }
        }
        pieces
    }

    fn setting(&mut self) -> Outcome<Statement> {
        const NAMES: [&str; 3] = ["position order", "maximum function depth", "explode depth"];
        self.skip(1);
        let Some(name) = NAMES.into_iter().find(|name| self.peek() == Kind::Text(name)) else {
            let help = format!("the settings are \"{}\"", NAMES.join("\", \""));
            return Err(self.unexpected("the name of a setting", &help));
        };
        self.skip(1);
        self.expect(Kind::Word("to"), "`to`", "write `set \"explode depth\" to 3`")?;
        Ok(Statement::Set(match name {
            "maximum function depth" => Setting::FunctionDepth(self.expression()?),
            "explode depth" => Setting::ExplodeDepth(self.expression()?),
            _ if self.take(Kind::Text("lowest first")) => Setting::LowestFirst(true),
            _ if self.take(Kind::Text("highest first")) => Setting::LowestFirst(false),
            _ => {
                let help = "write \"highest first\" or \"lowest first\"";
                return Err(self.unexpected("an order", help));
            }
        }))
    }
}

pub fn legacy() -> Trouble {
    Trouble::fault(
        "AnyDice's `legacy` notation is not supported",
        "write the roll in today's notation: `output [highest 3 of 4d6]`",
    )
}

fn statement_help(first: Kind, second: Kind) -> &'static str {
    match (first, second) {
        (Kind::Variable(_), Kind::Symbol('=')) => "a variable is set with a colon: `X: 3d6`",
        (Kind::Word(_), Kind::Symbol(':' | '=')) | (Kind::Variable(_), Kind::Word(_)) => {
            "variables are all capitals, as in `X: 3d6`, and other words all small letters"
        }
        (Kind::Variable(_), Kind::Number(_)) => "a variable's name has no digits",
        (Kind::Word("return"), _) => "a function gives its value with `result: …`",
        (Kind::Word("else"), _) => "`else` follows the `}` of an `if`",
        (Kind::Symbol(')' | ']' | '}'), _) => "nothing is open here: remove it",
        (Kind::Text(_), _) => "a name follows `named`: `output d6 named \"roll\"`",
        _ => "to see a roll, write `output 3d6`; to keep one, `X: 3d6`",
    }
}
