//! The parser's place in the tokens, its errors and its recovery from them.

use super::ast::{Expr, Name, Node};
use super::hints;
use super::token::{KEYWORDS, Spanned, Token};
use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::tree::Span;

/// How deep brackets and blocks may nest, so that every recursive pass fits a small stack.
const MAX_NESTING: usize = 64;
/// How many operators may stand on the way from a statement to one operand.
const MAX_CHAIN: usize = 200;

/// A mistake has been reported, and the statement is given up.
pub struct Reported;

pub type Parsed<T> = Result<T, Reported>;

pub struct Parser<'s, 'd> {
    pub(super) source: &'s str,
    tokens: Vec<Spanned>,
    at: usize,
    /// The first token of the innermost statement.
    statement: usize,
    nesting: usize,
    /// The longest chain of operators in what was parsed since [`Parser::start_chain`].
    chain: usize,
    pub(super) first_yield: Option<Span>,
    pub(super) diagnostics: &'d mut Diagnostics,
}

impl<'s, 'd> Parser<'s, 'd> {
    pub fn new(source: &'s str, tokens: Vec<Spanned>, diagnostics: &'d mut Diagnostics) -> Self {
        Parser {
            source,
            tokens,
            at: 0,
            statement: 0,
            nesting: 0,
            chain: 0,
            first_yield: None,
            diagnostics,
        }
    }

    pub(super) fn ahead(&self, by: usize) -> &Spanned {
        &self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    pub(super) fn token(&self) -> &Token {
        &self.ahead(0).token
    }

    pub(super) fn span(&self) -> Span {
        self.ahead(0).span
    }

    pub(super) fn previous(&self) -> &Spanned {
        &self.tokens[self.at.saturating_sub(1)]
    }

    pub(super) fn text(&self) -> &'s str {
        self.span().text(self.source)
    }

    pub(super) fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    pub(super) fn is(&self, fixed: &'static str) -> bool {
        *self.token() == Token::Fixed(fixed)
    }

    pub(super) fn eat(&mut self, fixed: &'static str) -> bool {
        let found = self.is(fixed);
        self.at += usize::from(found);
        found
    }

    /// Takes a word that opens a statement without being reserved, unless it is a name here.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        if *self.token() != Token::Name || self.text() != word {
            return false;
        }
        // Whatever declares it as a name does not have it first in a statement.
        let is_declared = || {
            let opens = |token: &Token| {
                matches!(token, Token::LineEnd | Token::Fixed(";" | "{" | "}" | "=>"))
            };
            self.tokens
                .windows(2)
                .any(|pair| pair[1].span.text(self.source) == word && !opens(&pair[0].token))
        };
        let found = match self.ahead(1).token {
            Token::Name | Token::Number(_) | Token::Label(_) | Token::Dice(_) => true,
            Token::Fixed("true" | "false" | "if" | "match") => true,
            Token::Fixed("not") => self.ahead(2).token != Token::Fixed("in"),
            Token::Fixed("(" | "[" | "-") => !is_declared(),
            _ => false,
        };
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, fixed: &'static str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { self.expected(&format!("`{fixed}`"), None) }
    }

    pub(super) fn skip_line_end(&mut self) {
        self.at += usize::from(*self.token() == Token::LineEnd);
    }

    pub(super) fn at_statement_end(&self) -> bool {
        matches!(self.token(), Token::LineEnd | Token::End | Token::Fixed(";" | "}"))
    }

    /// A node that reaches from `start` to the last token taken.
    pub(super) fn finish(&self, start: Span, node: Node<'s>) -> Expr<'s> {
        Expr { node, span: start.to(self.previous().span) }
    }

    pub(super) fn name(&mut self) -> Parsed<Name<'s>> {
        let text = self.text();
        let error = |what: &str| {
            Diagnostic::error(format!("`{text}` is {what}, so it cannot be a name"), self.span())
        };
        match self.token() {
            Token::Name => Ok(Name { text, span: self.advance() }),
            Token::Dice(dice) => {
                self.fail(error("dice").with_help(format!("call it `die{}`", dice.high)))
            }
            Token::Fixed(word) if KEYWORDS.contains(word) => {
                self.fail(error("a keyword").with_help(format!("call it `{word}_`, for example")))
            }
            _ => self.expected("a name", None),
        }
    }

    /// Items up to `close`, with commas between them and perhaps after the last.
    pub(super) fn separated<T>(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.is(close) && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"), None);
            }
        }
        Ok(items)
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return self.too_deep(format!("brackets and blocks may nest {MAX_NESTING} deep"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Starts to count a chain of operators; the result goes to [`Parser::end_chain`].
    pub(super) fn start_chain(&mut self) -> usize {
        std::mem::take(&mut self.chain)
    }

    pub(super) fn end_chain(&mut self, outer: usize) {
        self.chain = self.chain.max(outer);
    }

    pub(super) fn lengthen_chain(&mut self) -> Parsed<()> {
        self.chain += 1;
        if self.chain > MAX_CHAIN {
            return self.too_deep(format!("an expression may chain {MAX_CHAIN} operators"));
        }
        Ok(())
    }

    fn too_deep<T>(&mut self, message: String) -> Parsed<T> {
        let help = "name some parts with `let`, or put many terms in a list and `sum` it";
        let error = Diagnostic::past_limit(message, self.span()).with_help(help);
        self.at = self.tokens.len() - 1;
        self.fail(error)
    }

    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.diagnostics.push(error);
        Err(Reported)
    }

    pub(super) fn expected<T>(&mut self, what: &str, help: Option<&str>) -> Parsed<T> {
        let found = match self.token() {
            Token::Invalid => return Err(Reported),
            Token::End if self.diagnostics.error_count() > 0 => return Err(Reported),
            Token::End => "the end of the text".to_string(),
            Token::LineEnd => "the end of the line".to_string(),
            _ => format!("`{}`", excerpt(self.text())),
        };
        let error = Diagnostic::error(format!("expected {what}, found {found}"), self.span());
        let error = self.foreign_statement().unwrap_or(error.or_help(self.habit()).or_help(help));
        self.fail(error)
    }

    /// The mistake, if the statement starts with another language's keyword or a misspelt one.
    fn foreign_statement(&self) -> Option<Diagnostic> {
        let first = &self.tokens[self.statement];
        let word = first.span.text(self.source);
        let second = &self.tokens.get(self.statement + 1)?.token;
        let keyword_like = self.at == self.statement + 1
            || *second == Token::Fixed("(") && self.is("{")
            || ["output", "elif"].contains(&word) && *second != Token::Fixed("=");
        if first.token != Token::Name || !keyword_like {
            return None;
        }
        let error = Diagnostic::error(format!("`{}` is not a keyword", excerpt(word)), first.span);
        Some(error.with_help(hints::foreign_statement(word)?))
    }

    /// Advice for an unexpected token that is right in another language.
    fn habit(&self) -> Option<String> {
        let previous = self.previous();
        let after_operand = !previous.token.wants_more() && self.at > self.statement;
        let help = match self.token() {
            Token::Dice(_) if after_operand && self.text().starts_with(['d', 'D']) => {
                return Some(format!("for a count of dice write `roll(n, {}).sum()`", self.text()));
            }
            Token::Name if after_operand && self.text() == "d" => {
                "for computed dice write `roll(count, d(sides)).sum()`"
            }
            Token::Name if after_operand && self.text() == "is" => "compare with `==` or `!=`",
            Token::Name if after_operand && self.text() == "mod" => "the remainder is `a % b`",
            Token::Name if after_operand && self.text() == "then" => hints::BRACES,
            Token::Name if after_operand && self.text() == "named" => {
                "name an output with `return name: value`"
            }
            _ if previous.span.text(self.source) == "highest" => {
                "write `4d6kh3`, `roll(4, d6).highest(3).sum()` or `max(a, b)`"
            }
            _ if previous.span.text(self.source) == "lowest" => {
                "write `4d6kl3`, `roll(4, d6).lowest(3).sum()` or `min(a, b)`"
            }
            _ if previous.span.text(self.source) == "explode" => "write `d6!`",
            Token::Fixed("if") if after_operand => hints::CONDITIONAL,
            Token::Fixed("for") if after_operand => {
                "a comprehension goes in square brackets: `sum([x * x for x in xs])`"
            }
            Token::Fixed("=") if after_operand => "to compare, write `==`",
            Token::Fixed("=>") if after_operand => "\"at least\" is written `>=`",
            Token::Fixed("(") if after_operand => "to multiply, write `*`",
            Token::Fixed("{") if previous.span.text(self.source) == "d" => {
                "for a die with its own faces write `pick([1, 1, 2, 3])`"
            }
            _ if previous.token == Token::Fixed("%") => "for a percentage write `0.35` or `35/100`",
            _ => return None,
        };
        Some(help.to_string())
    }

    /// Parses one statement or item, and after a mistake skips to its end.
    pub(super) fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let start = self.at;
        let outer = std::mem::replace(&mut self.statement, start);
        let chain = self.start_chain();
        if parse(self).is_err() {
            self.skip_statement(start);
        }
        self.end_chain(chain);
        self.statement = outer;
        if self.diagnostics.is_full() {
            self.at = self.tokens.len() - 1;
        }
    }

    fn skip_statement(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut depth = 0;
        loop {
            match self.token() {
                Token::End => return,
                Token::Fixed("}") | Token::LineEnd if depth == 0 && self.at >= failed_at => return,
                Token::Fixed("(" | "[" | "{") => depth += 1,
                Token::Fixed(")" | "]" | "}") => depth -= 1,
                _ => {}
            }
            self.at += 1;
        }
    }
}
