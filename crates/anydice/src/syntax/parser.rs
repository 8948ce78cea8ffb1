//! The parser's state, and what statements and expressions share.

use foldhash::HashMap;

use super::lexer::{Kind, Token, tokens};
use super::tree::Tree;
use crate::Span;
use crate::problem::{Outcome, Trouble};

const DEEPEST_NESTING: u32 = 100;
const MOST_FUNCTIONS: usize = 1000;
const MOST_VARIABLES: usize = 5000;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    variables: HashMap<&'a str, usize>,
    signatures: HashMap<String, usize>,
    pub tree: Tree,
    pub nesting: u32,
    pub in_function: bool,
    pub has_output: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Outcome<Parser<'a>> {
        Ok(Parser {
            text,
            tokens: tokens(text)?,
            next: 0,
            variables: HashMap::default(),
            signatures: HashMap::default(),
            tree: Tree::default(),
            nesting: 0,
            in_function: false,
            has_output: false,
        })
    }

    pub fn program(mut self) -> Outcome<Tree> {
        while self.peek() != Kind::End {
            let statement = self.statement()?;
            self.tree.statements.push(statement);
        }
        if !self.has_output {
            return Err(Trouble::fault("the program has no `output`", "add one: `output 3d6`"));
        }
        if self.tree.functions.len() > MOST_FUNCTIONS || self.tree.variables.len() > MOST_VARIABLES
        {
            let message = format!(
                "a program may have {MOST_FUNCTIONS} functions and {MOST_VARIABLES} variables"
            );
            return Err(Trouble::limit(message, "split it into several programs"));
        }
        Ok(self.tree)
    }

    pub fn peek(&self) -> Kind<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, by: usize) -> Kind<'a> {
        self.tokens.get(self.next + by).map_or(Kind::End, |token| token.kind)
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        self.tokens[self.next].span
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].span)
    }

    pub fn skip(&mut self, count: usize) {
        self.next = (self.next + count).min(self.tokens.len() - 1);
    }

    pub fn take(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        self.skip(usize::from(found));
        found
    }

    pub fn expect(&mut self, kind: Kind, wanted: &str, help: &str) -> Outcome<()> {
        if self.take(kind) { Ok(()) } else { Err(self.unexpected(wanted, help)) }
    }

    pub fn unexpected(&self, wanted: &str, help: &str) -> Trouble {
        let span = self.here();
        let found = match self.peek() {
            Kind::End => "the end of the program".into(),
            _ => format!("`{:.40}`", &self.text[span.start as usize..span.end as usize]),
        };
        let help = match (self.peek(), self.ahead(1)) {
            (Kind::Symbol('.'), Kind::Number(_)) => "AnyDice has whole numbers only",
            (Kind::Variable("D"), Kind::Number(_)) => "dice take a small `d`: `3d6`",
            (Kind::Symbol('/'), Kind::Symbol('/' | '*')) => {
                "a comment is written `\\ like this \\`"
            }
            _ => help,
        };
        Trouble::fault(format!("expected {wanted}, but found {found}"), help).at(span)
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.nesting == DEEPEST_NESTING {
            let message = format!("brackets and blocks may be nested {DEEPEST_NESTING} deep");
            return Err(Trouble::limit(message, "give inner parts names").at(self.here()));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    pub fn variable(&mut self, name: &'a str) -> usize {
        *self.variables.entry(name).or_insert_with(|| {
            self.tree.variables.push(name.into());
            self.tree.variables.len() - 1
        })
    }

    pub fn signature(&mut self, words: &[&str]) -> usize {
        *self.signatures.entry(words.join(" ")).or_insert_with_key(|signature| {
            self.tree.signatures.push(signature.clone());
            self.tree.signatures.len() - 1
        })
    }
}
