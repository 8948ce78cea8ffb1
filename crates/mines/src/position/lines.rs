//! What each line of a typed position is.

use super::symbols::is_known;
use crate::{Fault, Shape};

pub const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub enum Line {
    /// Nothing but so many spaces.
    Blank(usize),
    /// A title, a note or the rule of a table.
    Prose,
    /// The start or the end of a block of code.
    Fence,
    Header(Shape),
    Total(usize),
    Row(String),
}

pub fn classify(line: &str) -> Result<Line, Fault> {
    // Brackets, quotes, a chat's spoiler marks, and what turns a digit into an emoji.
    let is_wrapping = |c: char| {
        matches!(
            c,
            '[' | ']'
                | '('
                | ')'
                | '{'
                | '}'
                | '"'
                | '\''
                | '\r'
                | '\n'
                | '\u{feff}'
                | '\u{200b}'
                | '\u{fe0f}'
                | '\u{20e3}'
        )
    };
    let is_list = line.contains([']', '}']);
    let line =
        line.rsplit_once("= [").or(line.rsplit_once("array(")).map_or(line, |(_, list)| list);
    let line = if line.contains("||||") || line.starts_with("||") && line.contains('\u{20e3}') {
        line.replace("||", "")
    } else {
        line.into()
    };
    let line: String = line
        .replace(is_wrapping, "")
        .chars()
        .map(|c| {
            if c.is_whitespace() && c != '\t' {
                ' '
            } else if c == '│' {
                '|'
            } else {
                c
            }
        })
        .collect();
    let bare = line.trim_matches(|c| c == ' ' || SEPARATORS.contains(&c));
    let mut sizes = bare.split(['x', 'X', '×']).map(str::trim);
    let is_header = sizes.clone().count() == 3
        && sizes.all(|size| !size.is_empty() && size.bytes().all(|b| b.is_ascii_digit()));
    let words: Vec<String> = bare
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(6)
        .map(str::to_lowercase)
        .collect();
    let (numbers, names): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| word.parse::<usize>().is_ok());
    let is_total = !names.is_empty()
        && names.iter().all(|name| {
            ["mines", "mine", "bombs", "total", "of", "in", "all"].contains(&name.as_str())
        });
    let is_rule = bare.contains(['-', '─', '='])
        && bare.chars().all(|c| "-=:+| ".contains(c) || ('─'..='╿').contains(&c))
        && (bare.contains("---") && line.contains(['|', '+']) || !bare.contains('-'));
    Ok(match &numbers[..] {
        _ if line.trim_matches(' ').is_empty() || bare.is_empty() && is_list => {
            Line::Blank(if is_list { 0 } else { line.len() })
        }
        _ if bare.starts_with("```") || bare.starts_with("~~~") => Line::Fence,
        _ if is_header => Line::Header(bare.parse()?),
        [total] if is_total && let Ok(total) = total.parse() => Line::Total(total),
        _ if is_rule || is_prose(bare) && !words.starts_with(&["a".into(), "b".into()]) => {
            Line::Prose
        }
        _ if is_list || line.trim().starts_with('|') && line.trim().ends_with('|') => {
            let inside = line.trim().trim_end_matches(',');
            Line::Row(
                inside
                    .strip_prefix('|')
                    .and_then(|rest| rest.strip_suffix('|'))
                    .unwrap_or(inside)
                    .into(),
            )
        }
        _ => Line::Row(line),
    })
}

/// A row with a slip in it, or in another alphabet of cells, must not pass for a title.
fn is_prose(line: &str) -> bool {
    let words =
        || line.split(|c| c == ' ' || SEPARATORS.contains(&c)).filter(|word| !word.is_empty());
    let strays = || {
        words()
            .filter(|word| !is_known(word))
            .flat_map(str::chars)
            .filter(|c| !is_known(c.encode_utf8(&mut [0; 4])))
    };
    let mut letters: Vec<char> = strays().filter(|c| c.is_alphabetic()).take(64).collect();
    letters.sort_unstable();
    letters.dedup();
    letters.len() >= 3 && strays().count() * 4 > words().flat_map(str::chars).count()
}
