//! A range in brackets: `[1..6]` is a list whose one item is the list `1..6`.
//!
//! It is sound where the model needs a list of lists, and then the model does not check without
//! the brackets. So the rule is to try it without them.

use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::syntax::token::{Spanned, Token};
use crate::tree::Span;

/// How many lists are tried one at a time, after all together.
const MOST_TRIES: usize = 8;

/// Reports each range in brackets that the model can do without.
pub fn find(
    source: &str,
    tokens: &[Spanned],
    is_sound: impl Fn(&str) -> bool,
    found: &mut Diagnostics,
) {
    let lists = lone_ranges(tokens);
    let needless = |lists: &[Span]| {
        let mut text = source.to_string();
        for list in lists {
            text.replace_range(list.start as usize..=list.start as usize, "(");
            text.replace_range(list.end as usize - 1..list.end as usize, ")");
        }
        is_sound(&text)
    };
    let slips: Vec<Span> = match lists.len() {
        0 => Vec::new(),
        _ if needless(&lists) => lists,
        1 => Vec::new(),
        _ => lists.into_iter().take(MOST_TRIES).filter(|list| needless(&[*list])).collect(),
    };
    let error = |list: Span| {
        let text = list.text(source);
        let range = excerpt(text[1..text.len() - 1].trim());
        Diagnostic::error("this list has one item, which is a whole range", list).with_help(format!(
            "a range is a list already: write `({range})` or just `{range}`; for a list that holds \
             it write `[({range})]`"
        ))
    };
    slips.into_iter().take(MOST_TRIES).for_each(|list| found.push(error(list)));
}

/// The lists that hold a range and nothing else.
fn lone_ranges(tokens: &[Spanned]) -> Vec<Span> {
    const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "//", "%", "**", "."];
    let mut lists = Vec::new();
    // For each open bracket: where it starts, whether it may be such a list, and has its `..`.
    let mut open: Vec<(Span, bool, bool)> = Vec::new();
    for (at, Spanned { token, span }) in tokens.iter().enumerate() {
        let Token::Fixed(sign) = *token else { continue };
        match (sign, open.last_mut()) {
            ("(" | "[" | "{", _) => {
                let is_index = at > 0 && ends_operand(&tokens[at - 1].token);
                open.push((*span, sign == "[" && !is_index, false));
            }
            (")" | "]" | "}", _) => {
                if let Some((start, true, true)) = open.pop() {
                    lists.push(start.to(*span));
                }
            }
            ("..", Some((_, _, has_range))) => *has_range = true,
            (_, Some((_, is_lone, _))) => *is_lone &= ARITHMETIC.contains(&sign),
            _ => {}
        }
    }
    lists
}

fn ends_operand(token: &Token) -> bool {
    match token {
        Token::Fixed(sign) => [")", "]", "}"].contains(sign),
        Token::LineEnd => false,
        _ => true,
    }
}
