//! Text to tokens. Line ends that do not end a statement are dropped here.

use hashbrown::HashSet;

use super::literal::{self, Mistake};
use super::token::{KEYWORDS, SIGNS, Spanned, Token, is_line_break, starts_name, word_length};
use super::{dice, hints};
use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::tree::Span;

/// The tokens, ending in [`Token::End`], unless their brackets do not pair up.
pub fn lex(source: &str, diagnostics: &mut Diagnostics) -> Option<Vec<Spanned>> {
    let names = dice::declared_names(source);
    let mut lexer =
        Lexer { source, at: 0, tokens: Vec::new(), open: Vec::new(), names, diagnostics };
    while let Some(c) = lexer.rest().chars().next() {
        lexer.step(c)?;
        if lexer.diagnostics.is_full() {
            return None;
        }
    }
    if let Some(&(bracket, span)) = lexer.open.last() {
        let error = Diagnostic::error(format!("this `{bracket}` is never closed"), span);
        lexer.report_bracket(error.with_help(format!("add the missing `{}`", closer(bracket))));
        return None;
    }
    let end = lexer.tokens.last().map_or(0, |last| last.span.end as usize);
    lexer.tokens.push(Spanned { token: Token::End, span: Span::new(end, end) });
    Some(lexer.tokens)
}

struct Lexer<'s, 'd> {
    source: &'s str,
    at: usize,
    tokens: Vec<Spanned>,
    open: Vec<(&'static str, Span)>,
    /// Words that would be dice if the model did not declare them.
    names: HashSet<&'s str>,
    diagnostics: &'d mut Diagnostics,
}

impl<'s> Lexer<'s, '_> {
    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn rest_of_line(&self) -> &'s str {
        self.rest().split(is_line_break).next().unwrap_or_default()
    }

    fn step(&mut self, c: char) -> Option<()> {
        let rest = self.rest();
        if is_line_break(c) {
            self.line_end();
            self.at += c.len_utf8();
        } else if c.is_whitespace() || c == '\u{feff}' {
            self.at += c.len_utf8();
        } else if c == '#' {
            self.at += self.rest_of_line().len();
        } else if let Some(length) = self.foreign_comment() {
            let marker = if c == '/' { 2 } else { 1 };
            self.report(marker, Mistake::new("a comment starts with `#`", hints::COMMENT));
            self.at += length;
        } else if let Some(length) = self.markdown() {
            let help = "copy only what is between the marks";
            self.report(
                length,
                Mistake::new("this is Markdown's mark for code, not part of a model", help),
            );
            self.at += length;
        } else if let Some(length) = colour_code(rest) {
            let help = "the text was copied from a terminal with its colours: remove these codes";
            self.report(length, Mistake::new("this is a terminal's colour code", help));
            self.at += length;
        } else if let Some((dice, length)) = dice::dice(rest)
            && !self.names.contains(&rest[..word_length(rest)])
        {
            self.literal(dice.map(Token::Dice), length);
        } else if c.is_ascii_digit() {
            self.number();
        } else if starts_name(c) {
            let word = &rest[..word_length(rest)];
            let keyword = KEYWORDS.iter().find(|keyword| **keyword == word);
            self.push(keyword.map_or(Token::Name, |keyword| Token::Fixed(keyword)), word.len());
        } else if matches!(c, '"' | '\'' | '`' | '“' | '”' | '„' | '‘' | '’' | '«') {
            self.label(c);
        } else if c == '&'
            && matches!(self.tokens.last(), Some(Spanned { token: Token::Fixed("(" | ","), .. }))
        {
            self.push(Token::Fixed("&"), 1);
        } else if let Some((length, mistake, meant)) = hints::foreign_sign(rest) {
            self.report(length, mistake);
            self.push(meant, length);
        } else if let Some(sign) = SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
            self.bracket(sign)?;
            self.push(Token::Fixed(sign), sign.len());
        } else {
            let message = format!("the character {c:?} (U+{:04X}) has no meaning here", c as u32);
            let help = "remove it, or put it inside a label or after `#`";
            self.literal(Err(Mistake::new(message, help)), c.len_utf8());
        }
        Some(())
    }

    fn push(&mut self, token: Token, length: usize) {
        if matches!(token, Token::Fixed("else" | ".")) {
            self.tokens.pop_if(|last| last.token == Token::LineEnd);
        }
        self.tokens.push(Spanned { token, span: Span::new(self.at, self.at + length) });
        self.at += length;
    }

    fn report(&mut self, length: usize, mistake: Mistake) {
        let error = Diagnostic::error(mistake.message, Span::new(self.at, self.at + length));
        self.diagnostics.push(error.with_help(mistake.help));
    }

    fn literal(&mut self, token: Result<Token, Mistake>, length: usize) {
        let token = token.unwrap_or_else(|mistake| {
            self.report(length, mistake);
            Token::Invalid
        });
        self.push(token, length);
    }

    fn line_end(&mut self) {
        let bracketed = matches!(self.open.last(), Some(("(" | "[", _)));
        if let Some(Spanned { token, span }) = self.tokens.last()
            && !(bracketed || token.wants_more() || *token == Token::LineEnd)
        {
            let span = Span { start: span.end, end: span.end };
            self.tokens.push(Spanned { token: Token::LineEnd, span });
        }
    }

    /// The length of a code fence, or of a backtick around the whole text.
    fn markdown(&self) -> Option<usize> {
        let (rest, whole) = (self.rest(), self.source);
        if rest.starts_with("```") || rest.starts_with("~~~") {
            return Some(3 + word_length(&rest[3..]));
        }
        let after = rest.strip_prefix('`')?.trim();
        let before = whole[..self.at].trim_start_matches('\u{feff}').trim();
        (before.is_empty() && after.ends_with('`') || after.is_empty() && before.starts_with('`'))
            .then_some(1)
    }

    /// The length of a comment in the style of C or AnyDice.
    fn foreign_comment(&self) -> Option<usize> {
        let rest = self.rest();
        if rest.starts_with("/*") {
            return Some(rest.find("*/").map_or(rest.len(), |end| end + 2));
        }
        if rest.starts_with('\\') {
            let line = self.rest_of_line();
            return line[1..].find('\\').map(|end| end + 2);
        }
        // `//` also divides, but only after an operand and never by two words.
        let after = rest.strip_prefix("//")?.trim_start_matches(' ');
        let (first, after) = after.split_at(word_length(after));
        let after = after.trim_start_matches(' ');
        let second = &after[..word_length(after)];
        let prose = !first.is_empty()
            && !second.is_empty()
            && !["if", "match"].contains(&first)
            && !["and", "or", "in", "not", "for", "if"].contains(&second);
        let divides = self.tokens.last().is_some_and(|last| match last.token {
            Token::Fixed(text) => [")", "]", "}", "true", "false"].contains(&text),
            Token::LineEnd => false,
            _ => true,
        });
        (prose || !divides).then(|| self.rest_of_line().len())
    }

    fn number(&mut self) {
        let rest = self.rest();
        let (value, length) = literal::number(rest);
        let word = &rest[..length + word_length(&rest[length..])];
        let (number, tail) = (excerpt(&word[..length]), excerpt(&word[length..]));
        let token = if tail.starts_with(['d', 'D']) && dice::misspelt_dice(word).is_some() {
            Err(dice::misspelt(word))
        } else if !tail.is_empty() {
            Err(Mistake::new(
                format!("`{number}{tail}` is neither a number, dice nor a name"),
                format!("to multiply write `{number} * {tail}`; a name starts with a letter"),
            ))
        } else {
            let help = "a number's numerator and denominator may each have 4,096 bits, or about 1,230 digits";
            value.map(Token::Number).ok_or(Mistake::new("this number has too many digits", help))
        };
        self.literal(token, word.len());
    }

    fn label(&mut self, quote: char) {
        let closers: &[char] = match quote {
            '"' => &['"'],
            '\'' | '‘' | '’' => &['\'', '’'],
            _ => &['"', '”', '“', '»', '`'],
        };
        let (text, length) = literal::label(&self.rest()[quote.len_utf8()..], closers);
        let length = length + quote.len_utf8();
        if quote != '"' {
            let help = format!("write `\"{}\"`", excerpt(text.as_deref().unwrap_or("…")));
            self.report(length, Mistake::new("a label needs straight double quotes", help));
        }
        self.literal(text.map(|text| Token::Label(literal::composed(&text))), length);
    }

    /// Keeps the stack of open brackets; `None` if this one closes the wrong one.
    fn bracket(&mut self, sign: &'static str) -> Option<()> {
        let span = Span::new(self.at, self.at + 1);
        let error = match sign {
            "(" | "[" | "{" => {
                self.open.push((sign, span));
                return Some(());
            }
            ")" | "]" | "}" => match self.open.pop() {
                Some((open, _)) if closer(open) == sign => return Some(()),
                Some((open, at)) => {
                    Diagnostic::error(format!("expected `{}`, found `{sign}`", closer(open)), span)
                        .with_note(at, format!("this `{open}` is still open"))
                }
                None => Diagnostic::error(format!("this `{sign}` closes nothing"), span)
                    .with_help("remove it, or add the bracket that opens it"),
            },
            _ => return Some(()),
        };
        self.report_bracket(error);
        None
    }

    /// A bad literal may have swallowed a bracket, and is then the only mistake.
    fn report_bracket(&mut self, error: Diagnostic) {
        if !self.tokens.iter().any(|spanned| spanned.token == Token::Invalid) {
            self.diagnostics.push(error);
        }
    }
}

/// The length of the ANSI colour code that the text starts with.
fn colour_code(text: &str) -> Option<usize> {
    let numbers = text.strip_prefix("\x1b[")?;
    let after = numbers.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    Some(text.len() - after.strip_prefix('m')?.len())
}

fn closer(open: &str) -> &'static str {
    match open {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
