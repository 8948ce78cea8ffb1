//! Tokens. A change between capitals, small letters and digits ends one, so `NdX` is three.

use crate::Span;
use crate::problem::{Outcome, Trouble};

const LONGEST_TEXT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    Number(i64),
    Variable(&'a str),
    Word(&'a str),
    /// What stands between the quotes.
    Text(&'a str),
    /// One character: `<=` and `..` are two tokens, since spaces may part them.
    Symbol(char),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

/// The tokens of a text, the last of which is [`Kind::End`].
pub fn tokens(text: &str) -> Outcome<Vec<Token<'_>>> {
    if text.len() > LONGEST_TEXT {
        return Err(Trouble::limit("a program may be 1 MB long", "write repeated parts as loops"));
    }
    let (mut tokens, mut start) = (Vec::<Token>::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let span = |length: usize| Span { start: start as u32, end: (start + length) as u32 };
        let (kind, length) =
            token(&text[start..], first).map_err(|trouble| trouble.at(span(first.len_utf8())))?;
        tokens.extend(kind.map(|kind| Token { kind, span: span(length) }));
        start += length;
    }
    let end = tokens.last().map_or(0, |token| token.span.end);
    tokens.push(Token { kind: Kind::End, span: Span { start: end, end } });
    Ok(tokens)
}

pub fn is_capital(c: char) -> bool {
    c.is_ascii_uppercase() || c == '_'
}

/// The token that `rest` starts with, or none for a space or a comment, and its length.
fn token(rest: &str, first: char) -> Outcome<(Option<Kind<'_>>, usize)> {
    let run = |class: fn(char) -> bool| &rest[..rest.find(|c| !class(c)).unwrap_or(rest.len())];
    let after = &rest[first.len_utf8()..];
    match first {
        'a'..='z' => {
            let word = run(|c| c.is_ascii_lowercase());
            Ok((Some(Kind::Word(word)), word.len()))
        }
        'A'..='Z' | '_' => Ok((Some(Kind::Variable(run(is_capital))), run(is_capital).len())),
        '0'..='9' => {
            let digits = run(|c| c.is_ascii_digit());
            let number = digits.parse().map_err(|_| Trouble::overflow())?;
            Ok((Some(Kind::Number(number)), digits.len()))
        }
        '\\' => match after.find('\\') {
            Some(inside) => Ok((None, inside + 2)),
            None => Err(Trouble::fault("this comment never ends", "end it with another `\\`")),
        },
        // Forums and word processors curl quotes.
        '"' | '“' => {
            match after.char_indices().find(|&(_, c)| c == '"' || (first, c) == ('“', '”')) {
                Some((inside, last)) => Ok((
                    Some(Kind::Text(&after[..inside])),
                    first.len_utf8() + inside + last.len_utf8(),
                )),
                None => Err(Trouble::fault("this text never ends", "end it with another `\"`")),
            }
        }
        '\u{feff}' | '\u{200b}' => Ok((None, first.len_utf8())),
        _ if first.is_whitespace() => Ok((None, first.len_utf8())),
        _ if "+-*/^=!<>&|@#(){}[],.:?".contains(first) => Ok((Some(Kind::Symbol(first)), 1)),
        _ => Err(stray(first)),
    }
}

fn stray(character: char) -> Trouble {
    let help = match character {
        '%' => "AnyDice has no remainder: write `A - A / B * B`; a percentile die is `d100`",
        ';' => "statements need nothing between them: remove it",
        '\'' | '‘' | '’' => "text goes between double quotes",
        '−' | '–' | '—' => "write a minus sign as `-`",
        '×' => "write a product with `*`",
        _ => "remove it, or put it in a comment: `\\ like this \\`",
    };
    Trouble::fault(format!("`{}` has no meaning in AnyDice", character.escape_debug()), help)
}
