//! Seeded random models, grown from the rules in `language.txt` and `idioms.txt`.

mod rules;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use self::rules::{Alternative, Name, Piece, RULES, Word};

pub fn model(seed: u64) -> String {
    Growth::new(seed, &HashMap::new()).text
}

/// A short model that still fails, made from the seed's model by cutting its parts back.
pub fn shrink(seed: u64, fails: impl Fn(&str) -> bool) -> String {
    let mut edits = HashMap::new();
    let mut best = Growth::new(seed, &edits);
    let (mut at, mut tries) = (0, 0..3_000);
    while let Some(part) = best.parts.get(at) {
        let inner = best.parts[at + 1..part.end].iter().filter(|inner| inner.rule == part.rule);
        let bare = (0..4).map(|n| Sprout { seed: part.key.wrapping_add(n), fuel: 0 });
        let shorter = bare.chain(inner.map(|inner| inner.sprout)).find_map(|sprout| {
            let mut edited = edits.clone();
            edited.insert(part.key, sprout);
            let grown = Growth::new(seed, &edited);
            (grown.text.len() < best.text.len() && tries.next().is_some() && fails(&grown.text))
                .then_some((edited, grown))
        });
        match shorter {
            Some(shorter) => ((edits, best), at) = (shorter, 0),
            None => at += 1,
        }
    }
    best.text
}

/// Decides how a rule is expanded. Fuel is how many more recursive alternatives may be taken.
#[derive(Clone, Copy)]
struct Sprout {
    seed: u64,
    fuel: usize,
}

/// A rule as it was expanded.
struct Part {
    rule: Word,
    /// Its own seed, under which an edit gives it another sprout.
    key: u64,
    sprout: Sprout,
    /// Where the parts inside it end.
    end: usize,
}

/// Something in scope: a variable, a function, or a permission such as `observe`.
#[derive(Clone, Copy)]
struct Known {
    kind: Word,
    number: usize,
    changeable: bool,
}

struct Growth {
    seed: u64,
    edits: HashMap<u64, Sprout>,
    text: String,
    parts: Vec<Part>,
    names: usize,
}

impl Growth {
    fn new(seed: u64, edits: &HashMap<u64, Sprout>) -> Growth {
        let (text, parts, edits) = (String::new(), Vec::new(), edits.clone());
        let mut growth = Growth { seed, edits, text, parts, names: 0 };
        growth.grow("model", Sprout { seed, fuel: 5 + (seed % 16) as usize }, &[]);
        let statements = growth.text.split(';').map(str::trim).filter(|each| !each.is_empty());
        growth.text = statements.collect::<Vec<_>>().join("\n").replace('§', "&");
        growth
    }

    fn grow(&mut self, rule: Word, sprout: Sprout, scope: &[Known]) {
        let (key, part) = (sprout.seed, self.parts.len());
        let sprout = self.edits.get(&key).copied().unwrap_or(sprout);
        self.parts.push(Part { rule, key, sprout, end: 0 });
        let mut random = SplitMix64::seed_from_u64(sprout.seed);
        let taken = self.alternative(rule, sprout.fuel, scope, &mut random);
        let seeds: Vec<u64> = taken.pieces.iter().map(|_| random.next_u64()).collect();
        let fuel = sprout.fuel.saturating_sub(usize::from(RULES[rule].recursive));
        let fuels = share_fuel(fuel, taken, &mut random);
        let names = self.name(taken, scope, &seeds);
        let scope = within(taken, scope);
        for ((piece, seed), fuel) in taken.pieces.iter().zip(seeds).zip(fuels) {
            match piece {
                Piece::Text(text) => self.text.push_str(text),
                Piece::Name(Name { sign: '\\', kind, .. }) => {
                    for known in scope.iter().filter(|known| known.kind == *kind) {
                        self.text += &format!("{kind}{}, ", known.number);
                    }
                }
                Piece::Name(name) => {
                    let (_, known) = names.iter().find(|(each, _)| each == name).unwrap();
                    self.text += &format!("{}{}", known.kind, known.number);
                }
                Piece::Hole(rule, sees) => {
                    let signs = sees.map_or("", |sign| if sign == '^' { "^'" } else { "#" });
                    let new = names.iter().filter(|(name, _)| signs.contains(name.sign));
                    let scope = scope.iter().chain(new.map(|(_, known)| known));
                    self.grow(rule, Sprout { seed, fuel }, &scope.copied().collect::<Vec<_>>());
                }
            }
        }
        self.parts[part].end = self.parts.len();
    }

    fn alternative(
        &self,
        name: Word,
        fuel: usize,
        scope: &[Known],
        random: &mut SplitMix64,
    ) -> &'static Alternative {
        let rule = &RULES[name];
        if rule.recursive && fuel == 0 {
            return &rule.alternatives[0];
        }
        // Each model does without half of a long rule, so that the other half meets more often.
        let mut hasher = DefaultHasher::new();
        (self.seed, name).hash(&mut hasher);
        let left_out = if rule.alternatives.len() > 12 { hasher.finish() & !1 } else { 0 };
        let open = rule.alternatives.iter().enumerate().filter(|(index, alternative)| {
            let ends_early = rule.recursive && fuel > 2 && *index == 0;
            left_out >> (index % 64) & 1 == 0 && !ends_early && fits(alternative, scope)
        });
        let weighted: Vec<&Alternative> =
            open.flat_map(|(_, each)| std::iter::repeat_n(each, each.weight)).collect();
        let picked = weighted.get(random.next_u64() as usize % weighted.len().max(1));
        picked.copied().unwrap_or(&rule.alternatives[0])
    }

    /// What each name of the alternative stands for: a new one, or one of the latest of its kind.
    fn name(&mut self, taken: &Alternative, scope: &[Known], seeds: &[u64]) -> Vec<(Name, Known)> {
        let mut names: Vec<(Name, Known)> = Vec::new();
        for (piece, seed) in taken.pieces.iter().zip(seeds) {
            let Piece::Name(name) = *piece else { continue };
            if name.sign == '\\' || names.iter().any(|(met, _)| *met == name) {
                continue;
            }
            let known = if "@&".contains(name.sign) {
                let latest: Vec<&Known> = candidates(name, scope).rev().take(3).collect();
                *latest[*seed as usize % latest.len()]
            } else {
                self.names += 1;
                Known { kind: name.kind, number: self.names, changeable: name.sign == '^' }
            };
            names.push((name, known));
        }
        names
    }
}

fn candidates(name: Name, scope: &[Known]) -> impl DoubleEndedIterator<Item = &Known> {
    scope.iter().filter(move |it| it.kind == name.kind && (it.changeable || name.sign == '@'))
}

fn fits(alternative: &Alternative, scope: &[Known]) -> bool {
    alternative.needs.iter().all(|need| scope.iter().any(|known| known.kind == *need))
        && alternative.pieces.iter().all(|piece| match piece {
            Piece::Name(name) if "@&".contains(name.sign) => {
                candidates(*name, scope).next().is_some()
            }
            _ => true,
        })
}

/// The scope inside the alternative, before its own names.
fn within(taken: &Alternative, outer: &[Known]) -> Vec<Known> {
    let may_change = !taken.revokes.contains(&"change");
    let kept = outer.iter().filter(|known| !taken.revokes.contains(&known.kind));
    let kept = kept.map(|known| Known { changeable: known.changeable && may_change, ..*known });
    kept.chain(taken.grants.iter().map(|kind| Known { kind, number: 0, changeable: false }))
        .collect()
}

/// The fuel of each piece. A hole that sees new names gets a double share.
fn share_fuel(fuel: usize, taken: &Alternative, random: &mut SplitMix64) -> Vec<usize> {
    let shares = |piece: &Piece| match piece {
        Piece::Hole(rule, sees) if RULES[rule].grows => 1 + usize::from(sees.is_some()),
        _ => 0,
    };
    let pieces = taken.pieces.iter().enumerate();
    let takers: Vec<usize> =
        pieces.flat_map(|(at, piece)| std::iter::repeat_n(at, shares(piece))).collect();
    let mut fuels = vec![0; taken.pieces.len()];
    for _ in (0..fuel).filter(|_| !takers.is_empty()) {
        fuels[takers[random.next_u64() as usize % takers.len()]] += 1;
    }
    fuels
}

#[test]
fn every_rule_is_used() {
    for name in RULES.keys().filter(|name| **name != "model") {
        let others = RULES.iter().filter(|(other, _)| *other != name);
        assert!(others.flat_map(|(_, rule)| rule.holes()).any(|hole| hole == *name), "{name}");
    }
}

#[test]
fn shrinking_keeps_what_fails_and_little_else() {
    let fails = |source: &str| source.contains("largest_set");
    let long = |seed: &u64| fails(&model(*seed)) && model(*seed).len() > 500;
    for seed in (0..).filter(long).take(3) {
        let short = shrink(seed, fails);
        assert!(fails(&short) && 2 * short.len() < model(seed).len(), "{short}");
    }
}

/// Chance grows a few that are refused, as for a `return` in a comprehension.
#[test]
fn most_random_models_are_well_formed() {
    let refusal = |seed: u64| {
        let source = model(seed);
        let errors = oddsmith_lang::check_allowing_slips(&source, &[]).err()?;
        Some(errors[0].render(&source, "model.odds", false))
    };
    let refusals: Vec<String> = (0..2_000).filter_map(refusal).collect();
    assert!(refusals.len() < 20, "{}", refusals.concat());
}
