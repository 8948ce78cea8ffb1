//! Expressions.

use super::lexer::Kind;
use super::parser::Parser;
use super::statement::legacy;
use super::tree::{Expression, Form, Infix, Part, Prefix};
use crate::Span;
use crate::dice::Binary;
use crate::problem::{Outcome, Trouble};

const TALLEST_EXPRESSION: u32 = 1000;

impl Parser<'_> {
    pub fn expression(&mut self) -> Outcome<Expression> {
        self.tighter_than(0)
    }

    fn tighter_than(&mut self, level: u8) -> Outcome<Expression> {
        let start = self.here();
        let mut left = self.prefixed()?;
        while let Some((operator, binding, tokens)) = self.operator().filter(|one| one.1 > level) {
            self.skip(tokens);
            let operands = Box::new([left, self.tighter_than(binding)?]);
            left = self.node(Form::Infix(operator, operands), start)?;
        }
        Ok(left)
    }

    /// The operator ahead, how tightly it binds, and how many tokens spell it.
    fn operator(&self) -> Option<(Infix, u8, usize)> {
        let equals_next = self.ahead(1) == Kind::Symbol('=');
        let (binary, binding, tokens) = match self.peek() {
            Kind::Word("d") => return Some((Infix::Dice, 7, 1)),
            Kind::Symbol('@') => return Some((Infix::At, 6, 1)),
            Kind::Symbol('^') => (Binary::Power, 5, 1),
            Kind::Symbol('*') => (Binary::Multiply, 4, 1),
            Kind::Symbol('/') => (Binary::Divide, 4, 1),
            Kind::Symbol('+') => (Binary::Add, 3, 1),
            Kind::Symbol('-') => (Binary::Subtract, 3, 1),
            Kind::Symbol('!') if equals_next => (Binary::Unequal, 2, 2),
            Kind::Symbol('<') if equals_next => (Binary::AtMost, 2, 2),
            Kind::Symbol('>') if equals_next => (Binary::AtLeast, 2, 2),
            Kind::Symbol('=') => (Binary::Equal, 2, 1),
            Kind::Symbol('<') => (Binary::Less, 2, 1),
            Kind::Symbol('>') => (Binary::Greater, 2, 1),
            Kind::Symbol('&') => (Binary::And, 1, 1),
            Kind::Symbol('|') => (Binary::Or, 1, 1),
            _ => return None,
        };
        Some((Infix::Binary(binary), binding, tokens))
    }

    fn prefixed(&mut self) -> Outcome<Expression> {
        let (start, sign) = (self.here(), self.peek());
        if !matches!(sign, Kind::Word("d") | Kind::Symbol('#' | '!' | '-' | '+')) {
            return self.nested(Parser::primary);
        }
        self.skip(1);
        let operand = self.nested(Parser::prefixed)?;
        let form = match (sign, &operand.form) {
            (Kind::Symbol('+'), _) => return Ok(operand),
            (Kind::Symbol('-'), Form::Number(number)) => Form::Number(-number),
            (Kind::Symbol('-'), _) => Form::Prefix(Prefix::Negate, Box::new(operand)),
            (Kind::Symbol('#'), _) => Form::Prefix(Prefix::Length, Box::new(operand)),
            (Kind::Symbol('!'), _) => Form::Prefix(Prefix::Not, Box::new(operand)),
            _ => {
                let one = Expression { form: Form::Number(1), span: start, height: 1 };
                Form::Infix(Infix::Dice, Box::new([one, operand]))
            }
        };
        self.node(form, start)
    }

    fn primary(&mut self) -> Outcome<Expression> {
        let (start, first) = (self.here(), self.peek());
        let is_value = matches!(first, Kind::Number(_) | Kind::Variable(_));
        if !is_value && !matches!(first, Kind::Symbol('(' | '{' | '[')) {
            return Err(match first {
                Kind::Word("legacy") => legacy().at(start),
                _ => self.unexpected("a value", value_help(first)),
            });
        }
        self.skip(1);
        let form = match first {
            Kind::Number(number) => Form::Number(number),
            Kind::Variable(name) => Form::Variable(self.variable(name)),
            Kind::Symbol('{') => self.sequence()?,
            Kind::Symbol('[') => self.call()?,
            _ => {
                let inside = self.expression()?;
                self.expect(Kind::Symbol(')'), "`)`", "close the bracket")?;
                return Ok(inside);
            }
        };
        self.node(form, start)
    }

    fn sequence(&mut self) -> Outcome<Form> {
        let mut parts = Vec::new();
        while !self.take(Kind::Symbol('}')) {
            let first = self.expression()?;
            let is_range = [self.peek(), self.ahead(1)] == [Kind::Symbol('.'); 2];
            self.skip(2 * usize::from(is_range));
            let last = is_range.then(|| self.expression()).transpose()?;
            let times = self.take(Kind::Symbol(':')).then(|| self.expression()).transpose()?;
            parts.push(Part { first, last, times });
            if self.peek() != Kind::Symbol('}') {
                let help = "a sequence is written `{1, 3..5, 0:2}`";
                self.expect(Kind::Symbol(','), "`,` or `}`", help)?;
            }
        }
        Ok(Form::Sequence(parts))
    }

    fn call(&mut self) -> Outcome<Form> {
        let (mut words, mut arguments) = (Vec::new(), Vec::new());
        while !self.take(Kind::Symbol(']')) {
            match self.peek() {
                Kind::Word(word) if word != "d" => {
                    self.skip(1);
                    words.push(word);
                }
                Kind::End | Kind::Symbol(',' | '}' | ')' | ':') | Kind::Text(_) => {
                    let help = "a call has only words and values: `[highest 3 of 4d6]`";
                    return Err(self.unexpected("`]`", help));
                }
                _ => {
                    words.push("_");
                    arguments.push(self.expression()?);
                }
            }
        }
        Ok(Form::Call(self.signature(&words), arguments))
    }

    fn node(&mut self, form: Form, start: Span) -> Outcome<Expression> {
        let height = 1 + form.children().iter().map(|child| child.height).max().unwrap_or(0);
        let span = self.since(start);
        if height > TALLEST_EXPRESSION {
            let message = format!("an expression may chain {TALLEST_EXPRESSION} operators");
            return Err(Trouble::limit(message, "use a loop, or give parts names").at(span));
        }
        Ok(Expression { form, span, height })
    }
}

fn value_help(found: Kind) -> &'static str {
    match found {
        Kind::Symbol('=') => "equality is a single `=`",
        Kind::Symbol('&' | '|') => "`&` and `|` are written once",
        Kind::Symbol(':') => "no colon is needed here",
        Kind::Word(_) => {
            "a call goes in square brackets, as in `[explode d6]`, and variables are capitals"
        }
        Kind::Text(_) => "text can only follow `named` or `set`",
        _ => "a value is a number, dice such as `3d6`, a `{sequence}`, a VARIABLE or a `[call]`",
    }
}
