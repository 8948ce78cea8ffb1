//! The slips that show in how signs and numbers are spaced: `1,000`, `30% - 1/10`, `hp =- 1`.

use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::syntax::token::{Spanned, Token};
use crate::tree::Span;

pub fn find(source: &str, tokens: &[Spanned], diagnostics: &mut Diagnostics) {
    let text = Text { source, tokens };
    for at in 0..tokens.len() {
        let slip = text.percentage(at).or_else(|| text.reversed_update(at));
        slip.into_iter().for_each(|error| diagnostics.push(error));
    }
    text.commas_in_numbers().into_iter().for_each(|error| diagnostics.push(error));
}

struct Text<'a> {
    source: &'a str,
    tokens: &'a [Spanned],
}

/// What stands directly inside one pair of brackets, or outside all.
#[derive(Default)]
struct Level {
    bracket: &'static str,
    /// The first and last tokens of each run of numbers with only commas between them.
    runs: Vec<(usize, usize)>,
    has_spaced_comma: bool,
    has_spaced_comma_between_digits: bool,
}

impl Text<'_> {
    fn is(&self, at: usize, sign: &'static str) -> bool {
        self.tokens.get(at).is_some_and(|found| found.token == Token::Fixed(sign))
    }

    fn is_number(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|found| matches!(found.token, Token::Number(_)))
    }

    fn text(&self, at: usize) -> &str {
        self.tokens[at].span.text(self.source)
    }

    /// What is written between a token and the next; a line end where the text has ended.
    fn gap(&self, at: usize) -> &str {
        match self.tokens.get(at + 1) {
            Some(Spanned { token: Token::LineEnd | Token::End, .. }) | None => "\n",
            Some(next) => {
                Span { start: self.tokens[at].span.end, end: next.span.start }.text(self.source)
            }
        }
    }

    fn touches_next(&self, at: usize) -> bool {
        self.gap(at).is_empty()
    }

    fn percentage(&self, at: usize) -> Option<Diagnostic> {
        if !self.is_number(at) || !self.is(at + 1, "%") {
            return None;
        }
        let divisor_follows = match self.tokens.get(at + 2)?.token {
            // `7%-2` is a remainder, but `30%-1/10` is not.
            Token::Fixed("-") if self.touches_next(at) => {
                self.is_number(at + 3)
                    && !self.text(at + 3).contains('.')
                    && !self.is(at + 4, "/")
                    && !self.is(at + 4, "%")
            }
            Token::Fixed("-") => true,
            Token::Fixed(sign) => ["(", "{", "if", "match", "true", "false"].contains(&sign),
            Token::End => false,
            _ => true,
        };
        if divisor_follows && (!self.touches_next(at) || self.touches_next(at + 1)) {
            return None;
        }
        let number = excerpt(self.text(at));
        let remainder = match divisor_follows || self.is(at + 2, "-") {
            true => format!("; for a remainder write `{number} %`, with a space on both sides"),
            false => String::new(),
        };
        let span = self.tokens[at].span.to(self.tokens[at + 1].span);
        let error = Diagnostic::error("`%` gives a remainder, not a percentage", span);
        Some(error.with_help(format!("write `{}` for {number}%{remainder}", hundredths(&number))))
    }

    /// `hp =- 1` for `hp -= 1`.
    fn reversed_update(&self, at: usize) -> Option<Diagnostic> {
        let is_reversed = self.is(at, "=")
            && self.is(at + 1, "-")
            && self.touches_next(at)
            && !self.touches_next(at + 1)
            && !["let", "param", "const"].iter().any(|word| self.is(at.wrapping_sub(2), word));
        is_reversed.then(|| {
            let span = self.tokens[at].span.to(self.tokens[at + 1].span);
            Diagnostic::error("this assigns a negative value", span).with_help(
                "to subtract write `-=`; to assign write `= -`, with a space between them",
            )
        })
    }

    fn commas_in_numbers(&self) -> Vec<Diagnostic> {
        let (mut open, mut closed) = (vec![Level::default()], Vec::new());
        for (at, Spanned { token, .. }) in self.tokens.iter().enumerate() {
            match (token, open.last_mut()) {
                (Token::Fixed(bracket @ ("(" | "[" | "{")), _) => {
                    open.push(Level { bracket, ..Level::default() });
                }
                (Token::Fixed(")" | "]" | "}"), _) => closed.extend(open.pop()),
                (Token::Fixed(","), Some(level)) if at > 0 => self.note_comma(at, level),
                _ => {}
            }
        }
        closed.iter().chain(&open).flat_map(|level| self.misread_runs(level)).collect()
    }

    fn note_comma(&self, at: usize, level: &mut Level) {
        let gap = self.gap(at);
        if gap.is_empty()
            && self.touches_next(at - 1)
            && self.is_number(at - 1)
            && self.is_number(at + 1)
        {
            match level.runs.last_mut().filter(|(_, last)| *last == at - 1) {
                Some((_, last)) => *last = at + 1,
                None => level.runs.push((at - 1, at + 1)),
            }
        } else if !gap.is_empty() && gap.chars().all(|c| c == ' ' || c == '\t' || c == '\u{a0}') {
            let digit_follows = self.is_number(at + 1 + usize::from(self.is(at + 1, "-")));
            level.has_spaced_comma = true;
            level.has_spaced_comma_between_digits |= self.is_number(at - 1) && digit_follows;
        }
    }

    fn misread_runs(&self, level: &Level) -> Vec<Diagnostic> {
        let runs: Vec<Run> = level.runs.iter().map(|run| self.run(*run)).collect();
        // A run that is no number, as in `[1,2,3, 4,5]`, shows that the commas only separate.
        let all_are_numbers = runs.iter().all(|run| run.is_decimal || run.is_thousands);
        let is_misread = |run: &&Run| match level.bracket {
            _ if !run.is_decimal && !run.is_thousands => false,
            _ if run.has_leading_zero => true,
            "" => true,
            // In a `match`, a comma also ends an arm.
            "{" => run.is_thousands && self.is(run.first - 1, "=>") && !self.is(run.last + 1, "=>"),
            _ if self.is(run.first - 1, ":") => !self.is(run.last + 1, ":"),
            _ if self.is(run.first - 1, "..") && self.is(run.last + 1, "..") => false,
            _ if self.is(run.first - 1, "/") && self.is(run.last + 1, "/") => false,
            _ if run.is_thousands => all_are_numbers && level.has_spaced_comma,
            _ => all_are_numbers && level.has_spaced_comma_between_digits,
        };
        runs.iter().filter(is_misread).map(|run| self.comma_error(run, level)).collect()
    }

    fn run(&self, (first, last): (usize, usize)) -> Run {
        let groups: Vec<&str> = (first..=last).step_by(2).map(|at| self.text(at)).collect();
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let padded = |text: &str| {
            text.starts_with('0') && text[1..].starts_with(|c: char| c.is_ascii_digit())
        };
        let (head, tail) = (groups[0], &groups[1..]);
        let is_group = |(at, group): (usize, &&str)| {
            let whole = group.split_once('.').filter(|_| at + 1 == tail.len());
            let whole = whole.map_or(*group, |(whole, _)| whole);
            whole.len() == 3 && digits(whole)
        };
        let starts_number = digits(head) && !padded(head);
        Run {
            first,
            last,
            is_decimal: starts_number && tail.len() == 1 && digits(tail[0]),
            is_thousands: starts_number
                && head != "0"
                && head.len() <= 3
                && tail.iter().enumerate().all(is_group),
            has_leading_zero: tail.iter().any(|group| padded(group)),
        }
    }

    fn comma_error(&self, run: &Run, level: &Level) -> Diagnostic {
        let span = self.tokens[run.first].span.to(self.tokens[run.last].span);
        let text = excerpt(span.text(self.source));
        let readings = [
            (run.is_thousands, "", "for one whole number"),
            (run.is_decimal, ".", "for a decimal"),
            (!level.bracket.is_empty(), ", ", "for separate numbers"),
        ];
        let readings = readings.iter().filter(|(is_possible, ..)| *is_possible);
        let readings =
            readings.map(|(_, comma, sense)| format!("`{}` {sense}", text.replace(',', comma)));
        Diagnostic::error("a comma separates values, and is never part of a number", span)
            .with_help(format!("write {}", readings.collect::<Vec<_>>().join(", or ")))
    }
}

/// Numbers with only commas between them, and how they could be one number.
struct Run {
    first: usize,
    last: usize,
    is_decimal: bool,
    is_thousands: bool,
    has_leading_zero: bool,
}

/// A hundredth of a number, as a decimal.
fn hundredths(number: &str) -> String {
    if !number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return format!("({number}/100)");
    }
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = format!("{whole:0>3}");
    let (whole, moved) = whole.split_at(whole.len() - 2);
    format!("{whole}.{moved}{fraction}").trim_end_matches('0').trim_end_matches('.').to_string()
}
