//! Seeded random models, grown from the rules in `grammar.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// Below this depth a rule takes its first alternative, which leads to an end.
const MAX_DEPTH: usize = 6;

/// The rules that make whole models, each aimed at some of the engine's shortcuts.
pub const FAMILIES: &[&str] = &[
    "general",
    "dice",
    "pools",
    "decks",
    "shuffles",
    "tallies",
    "capped",
    "stretches",
    "functions",
    "faults",
    "cycles",
    "choices",
    "games",
    "bounds",
    "nests",
    "measures",
    "rewrites",
    "symmetries",
    "leads",
    "waits",
];

static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut rules: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut name = "";
    let lines = include_str!("grammar.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let alternatives = match line.strip_prefix("  ") {
            Some(more) => more,
            None => {
                let (head, alternatives) = line.split_once(':').unwrap();
                assert!(!rules.contains_key(head), "two rules are called {head}");
                name = head;
                alternatives
            }
        };
        let alternatives = alternatives.split('|').filter(|_| !alternatives.is_empty());
        rules.entry(name).or_default().extend(alternatives.map(str::trim));
    }
    rules
});

pub fn model(family: &str, seed: u64) -> String {
    let mut text = String::new();
    grow(family, 0, &mut Xoshiro256PlusPlus::seed_from_u64(seed), &mut text);
    let statements = text.split(';').map(str::trim).filter(|statement| !statement.is_empty());
    statements.collect::<Vec<_>>().join("\n")
}

fn grow(rule: &str, depth: usize, random: &mut Xoshiro256PlusPlus, text: &mut String) {
    let alternatives = RULES.get(rule).unwrap_or_else(|| panic!("no rule is called {rule}"));
    let at_end = depth > MAX_DEPTH && alternatives.iter().any(|each| each.contains('$'));
    let chosen = if at_end { 0 } else { random.next_u64() as usize % alternatives.len() };
    let mut parts = alternatives[chosen].split('$');
    text.push_str(parts.next().unwrap());
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(part.len());
        grow(&part[..end], depth + 1, random, text);
        text.push_str(&part[end..]);
    }
}

#[test]
fn every_random_model_is_well_formed() {
    for family in FAMILIES {
        for seed in crate::seeds(300) {
            crate::checked(&model(family, seed), &[]);
        }
    }
}
