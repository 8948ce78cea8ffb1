//! Single plays as text, and all of them as a tree.

use super::Report;
use super::cells::is_short;
use crate::chart::{self, Branch};
use crate::figure::Interval;
use crate::text::{self, Align};
use crate::{Answer, Figure, Play, Plays, Roll};

impl Report<'_> {
    pub(super) fn plays(&self, answer: &Answer) -> Option<String> {
        let row = |roll: &Roll| {
            let variables: Vec<_> = roll
                .variables
                .iter()
                .map(|(name, value)| format!("{name} = {}", super::decks::briefly(value)))
                .collect();
            vec![
                format!("  line {}", roll.place.line),
                said(answer, roll),
                text::shortened(&variables.join(", "), 100),
            ]
        };
        let told = |play: &Play| {
            format!(
                "{}, {}\n{}",
                ending(play),
                self.chance(&play.chance),
                text::columns(&play.rolls.iter().map(row).collect::<Vec<_>>(), &[Align::Left; 3])
            )
        };
        Some(
            self.verbatim(match answer.told.as_ref()? {
                Plays::All => self
                    .tree(answer)
                    .iter()
                    .map(|branch| format!("{}{}\n", branch.rails, text::for_terminal(&branch.text)))
                    .collect(),
                Plays::Likeliest { outcome, .. } if answer.plays.is_empty() => {
                    format!("no play ends in {}\n", text::for_terminal(outcome))
                }
                Plays::Likeliest { .. } => {
                    "the likeliest plays that end so:\n".to_string()
                        + &answer.plays.iter().map(told).collect::<String>()
                }
                Plays::Sample { .. } => answer
                    .plays
                    .iter()
                    .map(|play| format!("one play at random {}", told(play)))
                    .collect(),
            }),
        )
    }

    pub(super) fn tree_chart(&self, answer: &Answer) -> Option<chart::Chart> {
        (answer.told == Some(Plays::All)).then(|| chart::tree(&self.tree(answer)))
    }

    fn chance(&self, chance: &Figure) -> String {
        match chance.exact().filter(|exact| is_short(exact)) {
            Some(exact) => format!("chance {exact} ({})", self.percent(chance)),
            None => format!("chance {}", self.percent(chance)),
        }
    }

    fn tree(&self, answer: &Answer) -> Vec<Branch> {
        let mut plays: Vec<&Play> = answer.plays.iter().collect();
        plays.sort_by_key(|play| {
            play.rolls.iter().map(|roll| (roll.place.start, &roll.value)).collect::<Vec<_>>()
        });
        let mut branches = vec![Branch { depth: 0, rails: String::new(), text: "start".into() }];
        self.grow(answer, &plays, 0, "", &mut branches);
        branches
    }

    /// Adds the branches of plays that are alike in their first `depth` rolls.
    fn grow(
        &self,
        answer: &Answer,
        plays: &[&Play],
        depth: usize,
        rails: &str,
        branches: &mut Vec<Branch>,
    ) {
        let total = |plays: &[&Play]| {
            plays.iter().fold(Interval::exactly(0), |sum, play| {
                sum.join(&Interval::of(&play.chance), |a, b| a + b)
            })
        };
        let groups: Vec<_> =
            plays.chunk_by(|a, b| a.rolls.get(depth) == b.rolls.get(depth)).collect();
        for (index, group) in groups.iter().enumerate() {
            let (fork, rail) =
                if index + 1 == groups.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let (roll, share) = (
                group[0].rolls.get(depth),
                total(group).over(&total(plays)).map(|share| share.figure()),
            );
            let share = share.map(|share| {
                if share.exact().is_some_and(is_short) {
                    share.to_string()
                } else {
                    self.percent(&share)
                }
            });
            let mut text = roll
                .map(|roll| format!("{} [{}]  ", said(answer, roll), share.unwrap_or_default()))
                .unwrap_or_default();
            let is_leaf = group.iter().all(|play| play.rolls.len() <= depth + 1);
            if is_leaf {
                text += &format!("{}, {}", ending(group[0]), self.chance(&total(group).figure()));
            }
            branches.push(Branch {
                depth: depth + 1,
                rails: format!("{rails}{fork}"),
                text: text.trim_end().into(),
            });
            if !is_leaf {
                self.grow(answer, group, depth + 1, &format!("{rails}{rail}"), branches);
            }
        }
    }
}

fn said(answer: &Answer, roll: &Roll) -> String {
    format!(
        "{} gives {}",
        answer.source.excerpt(roll.place),
        text::shortened(&roll.value.to_string(), 60)
    )
}

fn ending(play: &Play) -> String {
    play.outcome.as_ref().map_or("is ruled out".into(), |outcome| {
        format!("ends in {}", text::for_terminal(&text::shortened(&outcome.plain(), 60)))
    })
}
