//! The words and signs of the language.

use oddsmith_core::Ratio;

use crate::tree::{Dice, Span};

/// The words that cannot be names.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "and", "break", "const", "continue", "else", "false", "fn", "for", "if", "in", "let", "loop",
    "match", "maximize", "minimize", "not", "observe", "or", "param", "return", "true", "while",
];

/// Longer signs come before those they start with.
pub const SIGNS: &[&str] = &[
    "**", "//", "==", "!=", "<=", ">=", "=>", "+=", "-=", "*=", "..", "+", "-", "*", "/", "%", "<",
    ">", "=", ".", ",", ":", ";", "(", ")", "[", "]", "{", "}",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(Ratio),
    Label(String),
    Dice(Dice),
    Name,
    /// A keyword or a sign.
    Fixed(&'static str),
    LineEnd,
    /// Text that the lexer has already complained of.
    Invalid,
    End,
}

#[derive(Clone, Debug)]
pub struct Spanned {
    pub token: Token,
    pub span: Span,
}

impl Token {
    /// Whether a line that ends in this token goes on.
    pub fn wants_more(&self) -> bool {
        const ENDINGS: &[&str] = &[")", "]", "}", ":", ";", "{"];
        match self {
            Token::Fixed("and" | "or" | "not" | "in") => true,
            Token::Fixed(sign) => SIGNS.contains(sign) && !ENDINGS.contains(sign),
            _ => false,
        }
    }
}

/// Whether Unicode ends a line at this character.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn starts_name(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

/// The length of the letters, digits and underscores that `text` starts with.
pub fn word_length(text: &str) -> usize {
    text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len())
}
