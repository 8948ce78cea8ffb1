//! Reads the rules that random models are grown from. `language.txt` explains their notation.

use std::collections::HashMap;
use std::sync::LazyLock;

pub type Word = &'static str;

pub static RULES: LazyLock<HashMap<Word, Rule>> =
    LazyLock::new(|| read(concat!(include_str!("language.txt"), include_str!("idioms.txt"))));

#[derive(Default)]
pub struct Rule {
    pub alternatives: Vec<Alternative>,
    /// Whether an alternative names the rule itself.
    pub recursive: bool,
    /// Whether it leads to a recursive rule, and so can make use of fuel.
    pub grows: bool,
}

#[derive(Default)]
pub struct Alternative {
    pub weight: usize,
    pub needs: Vec<Word>,
    pub grants: Vec<Word>,
    pub revokes: Vec<Word>,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(Word),
    /// A rule to expand, and the sign of the new names that it sees.
    Hole(Word, Option<char>),
    Name(Name),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    pub sign: char,
    pub kind: Word,
    /// Tells apart the names of one kind in an alternative.
    pub number: Option<char>,
}

fn read(text: Word) -> HashMap<Word, Rule> {
    let mut rules: HashMap<Word, Rule> = HashMap::new();
    let mut name = "";
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let alternatives = line.strip_prefix("  ").unwrap_or_else(|| {
            let (head, alternatives) = line.split_once(':').unwrap();
            assert!(!rules.contains_key(head), "two rules are called {head}");
            name = head;
            alternatives
        });
        rules
            .entry(name)
            .or_default()
            .alternatives
            .extend(alternatives.split('|').map(alternative));
    }
    for (name, rule) in &mut rules {
        let recursive = rule.holes().any(|hole| hole == *name);
        (rule.recursive, rule.grows) = (recursive, recursive);
    }
    let grows = |rules: &HashMap<Word, Rule>, name: Word| {
        rules.get(name).unwrap_or_else(|| panic!("no rule is called {name}")).grows
    };
    while let Some((&name, _)) =
        rules.iter().find(|(_, rule)| !rule.grows && rule.holes().any(|hole| grows(&rules, hole)))
    {
        rules.get_mut(name).unwrap().grows = true;
    }
    rules
}

impl Rule {
    pub fn holes(&self) -> impl Iterator<Item = Word> {
        let pieces = self.alternatives.iter().flat_map(|alternative| &alternative.pieces);
        pieces.filter_map(|piece| if let Piece::Hole(rule, _) = piece { Some(*rule) } else { None })
    }
}

fn alternative(text: Word) -> Alternative {
    let mut read = Alternative { weight: 1, ..Alternative::default() };
    let mut text = text.trim();
    while let Some((first, rest)) = text.split_once(' ') {
        match (first.strip_suffix('*').and_then(|weight| weight.parse().ok()), marked(first)) {
            (Some(weight), _) => read.weight = weight,
            (_, Some(('?', word, ""))) => read.needs.push(word),
            (_, Some(('+', word, ""))) => read.grants.push(word),
            (_, Some(('~', word, ""))) => read.revokes.push(word),
            _ => break,
        }
        text = rest;
    }
    while let Some(at) = text.find(['$', '@', '&', '^', '\'', '#', '\\']) {
        read.pieces.push(Piece::Text(&text[..at]));
        let (sign, word, rest) = marked(&text[at..]).unwrap_or_else(|| panic!("a stray in {text}"));
        let suffixes = if sign == '$' { "^#" } else { "23" };
        let suffix = rest.chars().next().filter(|next| suffixes.contains(*next));
        read.pieces.push(match sign {
            '$' => Piece::Hole(word, suffix),
            _ => Piece::Name(Name { sign, kind: word, number: suffix }),
        });
        text = &rest[usize::from(suffix.is_some())..];
    }
    read.pieces.push(Piece::Text(text));
    read
}

/// The sign that the text begins with, the word that touches it, and the rest.
fn marked(text: Word) -> Option<(char, Word, Word)> {
    let (sign, text) = (text.chars().next()?, text.get(1..)?);
    let end = text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(text.len());
    (end > 0).then(|| (sign, &text[..end], &text[end..]))
}
