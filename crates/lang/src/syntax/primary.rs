//! Operands: literals, calls, brackets, `if` and `match`.

use super::ast::{Arm, Clause, Expr, Name, Node};
use super::parser::{Parsed, Parser};
use super::token::Token;
use crate::diagnostic::Diagnostic;

const DECIMAL_POINT: &str = "a decimal point has a digit on both sides, as in `0.5`";

impl<'s> Parser<'s, '_> {
    /// A primary with the indexes and calls that follow it.
    pub(super) fn operand(&mut self) -> Parsed<Expr<'s>> {
        let mut operand = self.primary()?;
        loop {
            let start = operand.span;
            let node = if self.eat("[") {
                Node::Index(Box::new(operand), Box::new(self.nested(Self::index)?))
            } else if self.eat(".") {
                let name = self.method_name(&operand)?;
                match self.is("(") {
                    true => self.nested(|parser| parser.call(name, vec![operand]))?,
                    false => Node::Part(Box::new(operand), name),
                }
            } else {
                return Ok(operand);
            };
            self.lengthen_chain()?;
            operand = self.finish(start, node);
        }
    }

    fn index(&mut self) -> Parsed<Expr<'s>> {
        const SLICE: &str = "a part of a list is `xs[a..b]`, with both ends included";
        if self.is(":") {
            return self.expected("an index", Some(SLICE));
        }
        let index = self.expression()?;
        if !self.eat("]") {
            return self.expected("`]`", self.is(":").then_some(SLICE));
        }
        Ok(index)
    }

    fn method_name(&mut self, receiver: &Expr) -> Parsed<Name<'s>> {
        if *self.token() != Token::Name {
            let help = match (&receiver.node, self.token()) {
                (Node::Number(_), _) => Some(DECIMAL_POINT),
                (_, Token::Number(_)) => Some("a part of a tuple is `t[0]`"),
                _ => None,
            };
            return self.expected("the name of a function or a part", help);
        }
        self.name()
    }

    fn primary(&mut self) -> Parsed<Expr<'s>> {
        let start = self.span();
        let node = match self.token().clone() {
            Token::Number(number) => self.taking(Node::Number(number)),
            Token::Label(text) => self.taking(Node::Label(text)),
            Token::Dice(dice) => self.taking(Node::Dice(dice)),
            Token::Fixed(word @ ("true" | "false")) => self.taking(Node::Bool(word == "true")),
            Token::Name if self.ahead(1).token == Token::Fixed("(") => {
                let name = self.name()?;
                self.nested(|parser| parser.call(name, Vec::new()))?
            }
            Token::Name => Node::Name(self.name()?.text),
            Token::Fixed("(") => self.nested(Self::bracketed)?,
            Token::Fixed("[") => self.nested(Self::list)?,
            Token::Fixed("if") => self.conditional()?,
            Token::Fixed("match") => self.nested(Self::matching)?,
            Token::Fixed("{") if !self.opens_collection() => return self.block(),
            _ => return self.expected("a value", self.value_help()),
        };
        Ok(self.finish(start, node))
    }

    fn taking(&mut self, node: Node<'s>) -> Node<'s> {
        self.advance();
        node
    }

    /// Whether a `{` opens what is a sequence or a dictionary elsewhere.
    fn opens_collection(&self) -> bool {
        matches!(self.ahead(2).token, Token::Fixed("," | ":"))
            && self.ahead(1).token != Token::Fixed("}")
    }

    fn value_help(&self) -> Option<&'static str> {
        let Token::Fixed(found) = *self.token() else { return None };
        Some(match found {
            "{" => {
                "a list is `[1, 2, 3]`, a map `[\"axe\": 8]`, a record `(hp: 7)`, and a bag `bag(\"red\": 2)`"
            }
            "." => DECIMAL_POINT,
            "else" => "`else` follows the `}` of an `if`",
            "/" => "write only the dice, as in `3d6 + 2`",
            "+" | "*" | "and" | "or" if self.previous().token == Token::LineEnd => {
                "to go on over two lines, put the operator at the end of the first"
            }
            "return" | "break" | "continue" | "let" | "while" | "for" | "loop" | "observe" => {
                "a statement has no value; is the line before it unfinished?"
            }
            _ => return None,
        })
    }

    fn call(&mut self, name: Name<'s>, mut arguments: Vec<Expr<'s>>) -> Parsed<Node<'s>> {
        self.expect("(")?;
        let mut pairs = Vec::new();
        self.separated(")", |parser| {
            let (start, is_lent) = (parser.span(), parser.eat("&"));
            let mut argument = parser.expression()?;
            if is_lent {
                argument = parser.finish(start, Node::Lent(Box::new(argument)));
            }
            if parser.eat(":") {
                pairs.push((argument, parser.expression()?));
            } else if parser.is("=") && matches!(argument.node, Node::Name(_)) {
                let error = Diagnostic::error("arguments have no names", argument.span);
                return parser
                    .fail(error.with_help("give the values in order; to compare, write `==`"));
            } else {
                arguments.push(argument);
            }
            Ok(())
        })?;
        match arguments.first() {
            _ if pairs.is_empty() => Ok(Node::Call(name, arguments)),
            None => Ok(Node::CallWithPairs(name, pairs)),
            Some(lone) => {
                let error =
                    Diagnostic::error("this value has no `:` and number after it", lone.span);
                self.fail(error.with_help("give every value a number, as in `\"a\": 2, \"b\": 1`"))
            }
        }
    }

    fn bracketed(&mut self) -> Parsed<Node<'s>> {
        self.advance();
        if self.is(")") {
            return self.expected("a value", None);
        }
        if self.names_output(0) {
            return self.separated(")", Self::named_part).map(Node::Record);
        }
        let mut items = self.separated(")", Self::expression)?;
        Ok(if items.len() == 1 { items.remove(0).node } else { Node::Tuple(items) })
    }

    fn named_part(&mut self) -> Parsed<(Name<'s>, Expr<'s>)> {
        let name = self.name()?;
        if !self.eat(":") {
            return self.expected(
                "`:`",
                Some("every part of a record has a name, as in `(hp: 7, ac: 15)`"),
            );
        }
        Ok((name, self.expression()?))
    }

    /// The rest of a map, after its first key.
    fn map(&mut self, first: Expr<'s>) -> Parsed<Node<'s>> {
        let mut first = Some(first);
        let entries = self.separated("]", |parser| {
            let key = first.take().map_or_else(|| parser.expression(), Ok)?;
            if !parser.eat(":") {
                return parser.expected(
                    "`:`",
                    Some("every key of a map has a value, as in `[\"axe\": 8, \"bow\": 6]`"),
                );
            }
            Ok((key, parser.expression()?))
        });
        entries.map(Node::Map)
    }

    fn list(&mut self) -> Parsed<Node<'s>> {
        self.advance();
        if self.eat("]") {
            return Ok(Node::List(Vec::new()));
        }
        if self.eat(":") {
            return self.expect("]").map(|()| Node::Map(Vec::new()));
        }
        let first = self.expression()?;
        if self.is(":") {
            return self.map(first);
        } else if self.is("for") {
            return self.comprehension(first);
        }
        if !self.is("]") && !self.eat(",") {
            return self.expected("`,` or `]`", None);
        }
        let mut items = vec![first];
        items.extend(self.separated("]", Self::expression)?);
        Ok(Node::List(items))
    }

    fn comprehension(&mut self, item: Expr<'s>) -> Parsed<Node<'s>> {
        let mut clauses = Vec::new();
        while !self.eat("]") {
            clauses.push(if self.eat("for") {
                let (pattern, items) = self.for_head()?;
                Clause::For(pattern, items)
            } else if self.eat("if") {
                Clause::If(self.expression()?)
            } else {
                return self.expected("`for`, `if` or `]`", None);
            });
            self.lengthen_chain()?;
        }
        Ok(Node::Comprehension(Box::new(item), clauses))
    }

    fn conditional(&mut self) -> Parsed<Node<'s>> {
        let mut branches = Vec::new();
        while self.eat("if") {
            branches.push((self.nested(Self::expression)?, self.block()?));
            if !self.eat("else") {
                return Ok(Node::If(branches, None));
            }
        }
        Ok(Node::If(branches, Some(Box::new(self.block()?))))
    }

    fn matching(&mut self) -> Parsed<Node<'s>> {
        self.advance();
        let subject = self.child()?;
        self.skip_line_end();
        if !self.eat("{") {
            return self.expected("`{`", Some("write `match x { 1, 2 => …, _ => … }`"));
        }
        let mut arms = Vec::new();
        self.each_line(|parser| parser.arm().map(|arm| arms.push(arm)));
        self.expect("}")?;
        Ok(Node::Match(subject, arms))
    }

    fn arm(&mut self) -> Parsed<Arm<'s>> {
        let mut patterns = vec![self.expression()?];
        while self.eat(",") {
            patterns.push(self.expression()?);
        }
        if self.is("if") {
            let error = Diagnostic::error("a match arm has no condition", self.span());
            return self.fail(error.with_help("put the `if` after the `=>`, or use `else if`"));
        }
        if !self.eat("=>") {
            return self.expected("`=>`", Some("an arm is written `1, 2 => …`, or `_ => …`"));
        }
        let body = self.statement()?;
        if !self.eat(",") && !self.at_statement_end() && self.previous().token != Token::Fixed("}")
        {
            return self.expected("`,` or a new line after the arm", None);
        }
        Ok(Arm { patterns, body })
    }
}
