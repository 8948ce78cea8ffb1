//! Items, statements and blocks.

use super::ast::{Expr, Function, Global, Model, Name, Node, Passing, Pattern, UNNAMED};
use super::hints;
use super::parser::{Parsed, Parser};
use super::token::{Token, starts_name};
use crate::diagnostic::Diagnostic;
use crate::tree::{Builtin, Goal};

impl<'s> Parser<'s, '_> {
    pub fn model(mut self) -> Model<'s> {
        let mut model = Model::default();
        self.each_line(|parser| parser.item(&mut model));
        Model { yields: self.first_yield, ..model }
    }

    /// Parses what stands between separators, up to a `}` or the end of the text.
    pub(super) fn each_line(&mut self, mut parse: impl FnMut(&mut Self) -> Parsed<()>) {
        loop {
            match self.token() {
                Token::End | Token::Fixed("}") => return,
                Token::LineEnd | Token::Fixed(";") => drop(self.advance()),
                _ => self.recovering(&mut parse),
            }
        }
    }

    fn item(&mut self, model: &mut Model<'s>) -> Parsed<()> {
        match self.token() {
            Token::Fixed("param" | "const") => {
                let is_param = self.is("param");
                self.advance();
                let name = self.name()?;
                let is_die = is_param && self.eat("(");
                if is_die && !self.eat(")") {
                    return self.expected("`)`", Some("a die is declared as in `param weapon() = 2d6`; for arguments write a `fn`"));
                }
                if !self.eat("=") {
                    return self.expected("`=`", Some("it needs a value, as in `param n = 5`"));
                }
                let (mut value, die) =
                    (self.expression()?, is_die.then_some(model.functions.len()));
                if is_die {
                    let text = Expr {
                        node: Node::Label(value.span.text(self.source).into()),
                        span: value.span,
                    };
                    model.functions.push(Function {
                        name,
                        params: Vec::new(),
                        body: std::mem::replace(&mut value, text),
                    });
                }
                model.globals.push(Global { name, is_param, die, value });
            }
            Token::Name
                if let ("import", Token::Label(path)) =
                    (self.text(), self.ahead(1).token.clone()) =>
            {
                model.imports.push((path, self.advance().to(self.advance())));
            }
            Token::Fixed("fn") => {
                self.advance();
                let name = self.name()?;
                self.expect("(")?;
                let params = self.separated(")", Self::parameter)?;
                model.functions.push(Function { name, params, body: self.block()? });
            }
            Token::Fixed("maximize" | "minimize") => {
                let goal = if self.is("maximize") { Goal::Maximize } else { Goal::Minimize };
                model.goals.push((goal, self.advance()));
                if !self.at_statement_end() {
                    let help = "it stands alone: the goal is the mean of the first output";
                    return self.expected("the end of the line", Some(help));
                }
            }
            _ => model.body.push(self.statement()?),
        }
        self.end_statement()
    }

    fn parameter(&mut self) -> Parsed<(Name<'s>, Passing)> {
        let (changes, name) = (self.eat("&"), self.name()?);
        let passing = match changes {
            true => Passing::Changing,
            false if self.eat("(") => self.expect(")").map(|()| Passing::Unrolled)?,
            false => Passing::Copy,
        };
        if self.is(":") || self.is("=") {
            let error = Diagnostic::error("a parameter is only a name", self.span());
            return self
                .fail(error.with_help("it has no default, and its kind comes from the call"));
        }
        Ok((name, passing))
    }

    fn end_statement(&mut self) -> Parsed<()> {
        if self.at_statement_end() || self.previous().token == Token::Fixed("}") && !self.is("else")
        {
            return Ok(());
        }
        let help = match self.token() {
            Token::Fixed(":") => "give a variable its value with `let x = 3`",
            Token::Fixed(",") => "several values go in brackets: `(a, b) = (b, a)`",
            Token::Fixed("else") => "`else` follows the `}` of an `if`",
            _ => "put an operator between two values, or `;` between two statements",
        };
        self.expected("the end of the statement", Some(help))
    }

    pub(super) fn block(&mut self) -> Parsed<Expr<'s>> {
        if self.ahead(1).token == Token::Fixed("{") {
            self.skip_line_end();
        }
        let start = self.span();
        if !self.eat("{") {
            return self.expected("`{`", Some(hints::BRACES));
        }
        let mut statements = Vec::new();
        self.nested(|parser| {
            parser.each_line(|parser| {
                statements.push(parser.statement()?);
                parser.end_statement()
            });
            parser.expect("}")
        })?;
        Ok(self.finish(start, Node::Block(statements)))
    }

    pub(super) fn statement(&mut self) -> Parsed<Expr<'s>> {
        let start = self.span();
        let node = if self.eat("let") {
            self.declaration()?
        } else if self.eat("while") {
            Node::Loop(Some(self.child()?), Box::new(self.block()?))
        } else if self.eat("loop") {
            if *self.token() == Token::Name {
                return self.expected("`{`", Some("to go over values write `for x in 1..6 { … }`"));
            }
            Node::Loop(None, Box::new(self.block()?))
        } else if self.eat("for") {
            let (pattern, items) = self.for_head()?;
            Node::For(pattern, Box::new(items), Box::new(self.block()?))
        } else if self.eat("break") {
            Node::Break
        } else if self.eat("continue") {
            Node::Continue
        } else if self.eat("observe") {
            Node::Observe(self.child()?)
        } else if self.eat("return") {
            self.returned()?
        } else if self.eat_word("assert") {
            Node::Assert(self.child()?)
        } else if self.eat_word("yield") {
            self.first_yield.get_or_insert(start);
            Node::Yield(match self.returned()? {
                Node::ReturnNamed(outputs) => outputs,
                Node::Return(Some(value)) => vec![(Name { text: UNNAMED, span: start }, *value)],
                _ => return self.expected("a value", None),
            })
        } else if self.text() == "import" && matches!(self.ahead(1).token, Token::Label(_)) {
            return self.fail(
                Diagnostic::error("`import` belongs at top level", start)
                    .with_help("move it out of every block"),
            );
        } else {
            return self.assignment();
        };
        Ok(self.finish(start, node))
    }

    fn declaration(&mut self) -> Parsed<Node<'s>> {
        let pattern = self.pattern()?;
        if self.eat("=") {
            return Ok(Node::Let(pattern, self.child()?));
        }
        let help = match (&pattern, self.token()) {
            (Pattern::Name(Name { text: "mut", .. }), _) => {
                "leave out `mut`: any variable can change"
            }
            (_, Token::Fixed(":")) => "leave out the kind: it comes from the value",
            (_, Token::Fixed(",")) => "several names go in brackets: `let (a, b) = (1, 2)`",
            _ => "a variable starts with a value, as in `let total = 0`",
        };
        self.expected("`=`", Some(help))
    }

    fn assignment(&mut self) -> Parsed<Expr<'s>> {
        if let Token::Fixed(word @ ("param" | "const" | "fn" | "maximize" | "minimize")) =
            *self.token()
        {
            let help = match word {
                "const" => "inside a block write `let`",
                _ => "move it out of every block",
            };
            let error = Diagnostic::error(format!("`{word}` belongs at top level"), self.span());
            return self.fail(error.with_help(help));
        }
        let target = self.expression()?;
        let start = target.span;
        let operator = match self.token() {
            Token::Fixed("=") => None,
            Token::Fixed("+=") => Some(Builtin::Add),
            Token::Fixed("-=") => Some(Builtin::Sub),
            Token::Fixed("*=") => Some(Builtin::Mul),
            _ => return Ok(target),
        };
        self.advance();
        let (target, value) = (Box::new(target), self.child()?);
        let node = match operator {
            Some(operator) => Node::Update(operator, target, value),
            None => Node::Assign(target, value),
        };
        Ok(self.finish(start, node))
    }

    /// `pattern in items`, after a `for`.
    pub(super) fn for_head(&mut self) -> Parsed<(Pattern<'s>, Expr<'s>)> {
        const HELP: &str = "write `for i in 1..10 { … }` or `for (a, b) in pairs { … }`";
        let counts_like_c = self.is("(")
            && (1..=3).any(|by| {
                let next = self.ahead(by);
                matches!(next.token, Token::Fixed("let" | "const" | "=" | "in"))
            });
        if counts_like_c {
            let error = Diagnostic::error("`for` goes over a range, a list or a bag", self.span());
            return self.fail(error.with_help(HELP));
        }
        let pattern = self.pattern()?;
        if !self.eat("in") {
            return self.expected("`in`", Some(HELP));
        }
        Ok((pattern, self.expression()?))
    }

    fn pattern(&mut self) -> Parsed<Pattern<'s>> {
        let start = self.span();
        if !self.eat("(") {
            return self.name().map(Pattern::Name);
        }
        let mut parts = self.nested(|parser| parser.separated(")", Self::pattern))?;
        let span = start.to(self.previous().span);
        Ok(if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, span) })
    }

    fn returned(&mut self) -> Parsed<Node<'s>> {
        if self.at_statement_end() || self.is(",") {
            return Ok(Node::Return(None));
        }
        if !self.names_output(0) {
            let value = self.child()?;
            if self.is(",") && !self.arm_follows() {
                let error = Diagnostic::error("several outputs need names", self.span());
                let help = "write `return first: a, second: b`, or `return (a, b)` for one joint \
                            output";
                return self.fail(error.with_help(help));
            }
            return Ok(Node::Return(Some(value)));
        }
        let mut outputs = Vec::new();
        loop {
            let name = Name { text: self.text(), span: self.advance() };
            self.advance();
            outputs.push((name, self.expression()?));
            if !self.is(",") || !self.names_output(1) && self.arm_follows() {
                return Ok(Node::ReturnNamed(outputs));
            }
            self.advance();
            if !self.names_output(0) {
                return self
                    .expected("an output's name and `:`", Some("every output needs a name"));
            }
        }
    }

    /// Any word can name an output, since the `:` tells it from a keyword or dice.
    pub(super) fn names_output(&self, by: usize) -> bool {
        self.ahead(by).span.text(self.source).starts_with(starts_name)
            && self.ahead(by + 1).token == Token::Fixed(":")
    }

    /// Whether the comma here ends a match arm.
    fn arm_follows(&self) -> bool {
        let mut rest = (1..).map(|by| &self.ahead(by).token);
        let stop = |token: &&Token| {
            matches!(token, Token::End | Token::LineEnd | Token::Fixed("=>" | "}" | ";"))
        };
        self.ahead(1).token == Token::Fixed("}") || rest.find(stop) == Some(&Token::Fixed("=>"))
    }
}
