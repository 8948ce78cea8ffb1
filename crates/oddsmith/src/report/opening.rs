//! The goal's value and the first choices, for the top of a table.

use std::collections::BTreeSet;

use super::{Decks, Report};
use crate::text::{self, Align, grouped};
use crate::{Answer, BestPlay, Decision, Value};

const MOST_OTHER_OPTIONS: usize = 3;

type Variable = (String, Value);

impl Report<'_> {
    pub(super) fn opening(&self, answer: &Answer, best: &BestPlay) -> String {
        let aim = if best.maximizes { "highest" } else { "lowest" };
        if best.sampled {
            let limit = match (answer.has_opponent(), best.maximizes) {
                (true, _) => {
                    "; against an opponent who is sampled too, so best play may come to more or less"
                }
                (_, true) => "; best play gets at least that",
                (_, false) => "; best play gets at most that",
            };
            return format!(
                "{} {}{limit}\n",
                self.bold("not best play: a strategy found by sampling has a mean of"),
                self.amount(&best.goal)
            );
        }
        let goal = self.bold(&format!("best play: the {aim} mean is"));
        let mut text = format!("{goal} {}\n", self.amount(&best.goal));
        let Some(first) = best.opening.first() else { return text };
        let one_place = best.opening.iter().all(|row| row.place == first.place);
        let heading = match one_place {
            true => format!(
                "{}, line {}: {}",
                if answer.situated { "the choice there" } else { "opening choice" },
                first.place.line,
                answer.source.excerpt(first.place)
            ),
            false if answer.situated => "the choices there".into(),
            false => "opening choices".into(),
        };
        text += &format!("{}\n", text::for_terminal(&heading));
        let is_shared = |variable: &&Variable| {
            best.opening.len() > 1
                && best.opening.iter().all(|row| row.variables.contains(variable))
        };
        let decks = Decks::of(&best.opening);
        let shared = settings(first.variables.iter().filter(is_shared), &decks);
        if !shared.is_empty() {
            text += &format!("  with {}\n", text::for_terminal(&shared));
        }
        let names = best.opening.iter().flat_map(|row| &row.variables).map(|(name, _)| name);
        for name in names.collect::<BTreeSet<_>>() {
            if let Some(whole) = decks.whole(name) {
                text += &format!("  from {}\n", text::for_terminal(&format!("{name} = {whole}")));
            }
        }
        let mut choices: Vec<&Decision> = best.opening.iter().collect();
        choices.sort_by_key(|row| (row.place.start, &row.variables));
        let row = |row: &Decision| {
            let situation =
                match settings(row.variables.iter().filter(|one| !is_shared(one)), &decks) {
                    own if own.is_empty() => own,
                    own => format!("  {own}:"),
                };
            let verb = if row.by_opponent { "the opponent takes" } else { "take" };
            vec![
                if one_place { situation } else { format!("  line {}{situation}", row.place.line) },
                format!("{verb} {}", option(row, row.taken)),
                others(
                    row,
                    best.maximizes,
                    if answer.situated { usize::MAX } else { MOST_OTHER_OPTIONS },
                ),
            ]
        };
        text +=
            &text::columns(&choices.into_iter().map(row).collect::<Vec<_>>(), &[Align::Left; 3]);
        if let more @ 1.. = best.opening_count.saturating_sub(best.opening.len()) {
            text += &format!("  and {} more{}\n", grouped(more as u64), self.hints[1]);
        }
        if best.opening_from_here {
            text += "  Worths leave out what was counted before the choice.\n";
        }
        text
    }
}

fn settings<'a>(variables: impl Iterator<Item = &'a Variable>, decks: &Decks<'_>) -> String {
    let settings: Vec<_> = variables.map(|(name, value)| decks.describe(name, value)).collect();
    text::shortened(&settings.join(", "), 100)
}

fn option(row: &Decision, index: usize) -> String {
    let (value, worth) = &row.options[index];
    let worth = worth.as_ref().map_or("not finite".into(), |worth| worth.with_margin(6));
    format!("{} ({worth})", text::shortened(&value.plain(), 40))
}

/// The options that are not taken, best first.
fn others(row: &Decision, maximizes: bool, most: usize) -> String {
    let sign = if maximizes == row.by_opponent { 1.0 } else { -1.0 };
    let rank = |index: usize| {
        row.options[index].1.as_ref().map_or(f64::INFINITY, |worth| sign * worth.to_f64())
    };
    let mut others: Vec<usize> =
        (0..row.options.len()).filter(|&index| index != row.taken).collect();
    others.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
    let mut listed: Vec<String> =
        others.iter().take(most).map(|&index| option(row, index)).collect();
    if others.len() > listed.len() {
        listed.push(format!("{} more", others.len() - listed.len()));
    }
    if listed.is_empty() { String::new() } else { format!("not {}", listed.join(", ")) }
}
